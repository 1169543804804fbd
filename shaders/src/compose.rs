use crate::kernels::{fused, jobs, multibody, wide};
use crate::{BlockLayout, Mapping, Operation, Region, Unrolled, Variant, contract};
use std::borrow::Cow;
use wesl::{CompileOptions, ModulePath, ResolveError, Resolver, Wesl};

const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
/// The module of constants that the composer writes.
const VARIANT: &str = "package::variant";

/// A file with entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(pub(crate) &'static str);

/// An entry point. [`crate::kernels`] has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Kernel {
    pub module: Module,
    pub entry: &'static str,
}

impl Module {
    /// Every file with entry points that belongs to a variant's schedule.
    pub fn all_for(variant: Variant) -> impl Iterator<Item = Self> {
        let other_schedule = if variant.is_wide() { "package::fused::" } else { "package::wide::" };
        let roots = SOURCES.iter().filter(|(_, source)| source.contains("@compute"));
        let has_particles = variant.is_wide() && variant.features.has_particles();
        roots.map(|(name, _)| Self(name)).filter(move |&own| {
            !own.0.starts_with(other_schedule)
                && own.suits_model_of(variant)
                && (has_particles || !own.0.contains("::particles"))
                && (variant.features.has_rest() || !own.0.ends_with("::rest"))
        })
    }

    fn suits_model_of(self, variant: Variant) -> bool {
        let mujoco = variant.features.mujoco;
        match self {
            multibody::unrolled::MODULE => mujoco && variant.unrolled.is_some(),
            fused::unrolled::MODULE => !mujoco && variant.unrolled.is_some(),
            multibody::looped::MODULE | jobs::weights::MODULE => mujoco,
            fused::solve::MODULE
            | wide::narrowphase::MODULE
            | wide::solver::MODULE
            | wide::impacts::MODULE
            | wide::joints::MODULE
            | wide::trees::MODULE => !mujoco,
            _ => true,
        }
    }

    /// The invocations that share an environment.
    fn lanes(self, variant: Variant) -> u32 {
        match variant.mapping {
            _ if self == multibody::looped::MODULE && !variant.has_cpu_plan() => crate::GPU_LANES,
            Mapping::Wide { cpu_plan: true } if self == wide::impacts::MODULE => crate::WORKGROUP,
            Mapping::Wide { .. } if self == wide::impacts::MODULE => 4 * crate::WORKGROUP,
            Mapping::Fused { lanes } if !self.runs_jobs() => lanes,
            _ => 1,
        }
    }

    /// Whether its kernels run between steps, with a job's bindings and with tables that they may write.
    pub fn runs_jobs(self) -> bool {
        self.0.starts_with("package::jobs::")
    }

    /// Whether its kernels are written out for the quads of one scene's trees.
    pub fn is_unrolled(self) -> bool {
        matches!(self, multibody::unrolled::MODULE | fused::unrolled::MODULE)
    }

    /// The rigid step's collision needs to know whether the solver is unrolled, but not for what.
    pub fn specialised_to(self, variant: Variant) -> Variant {
        let unrolled = match self {
            fused::collide::MODULE if !variant.features.mujoco => variant.unrolled.map(|_| Unrolled::SAMPLE),
            _ => variant.unrolled.filter(|_| self.is_unrolled()),
        };
        Variant { unrolled, ..variant }
    }

    pub fn name(self) -> &'static str {
        self.0.trim_start_matches("package::")
    }
}

/// A fault in the WGSL sources.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ComposeError(String);

/// Resolves a module's imports into one plain WGSL text, with only what its entry points reach.
pub fn compose(module: Module, variant: Variant) -> Result<String, ComposeError> {
    let root: ModulePath = module.0.parse().map_err(|error| ComposeError(format!("{error}")))?;
    let variant = module.specialised_to(variant);
    let sources = Sources { constants: variant_constants(variant, module) };
    let mut compiler = Wesl::new("").set_custom_resolver(sources);
    // The composer's own checks take `arena::load` inside a function named `load` for recursion. naga checks the result.
    compiler.set_options(CompileOptions { validate: false, ..Default::default() });
    compiler.set_feature("long_words", variant.long_words).set_feature("jobs", module.runs_jobs());
    compiler.set_feature("atlas_texture", variant.atlas_texture);
    compiler.set_feature("atomic_io", module == jobs::force_sums::MODULE);
    compiler.set_feature("restitution", variant.features.restitution);
    compiler.set_feature("free_bodies", variant.features.has_free_bodies());
    compiler.set_feature("joints", variant.features.joints);
    compiler.set_feature("articulations", variant.features.articulations);
    compiler.set_feature("mujoco", variant.features.mujoco).set_feature("unrolled", variant.unrolled.is_some());
    compiler.set_feature("dedicated", variant.unrolled.is_some_and(|own| own.dedicated));
    compiler.set_feature("lanes", module.lanes(variant) > 1);
    compiler.set_feature("thrusters", variant.features.thrusters);
    compiler.set_feature("convex", variant.features.has_general_shapes());
    compiler.set_feature("parts", variant.features.has_parts());
    compiler.set_feature("media", variant.features.has_media() && !module.runs_jobs());
    let mut composed = compiler.use_sourcemap(false).compile(&root).map_err(|error| ComposeError(error.to_string()))?;
    // The composer's order of imports differs from call to call, and a driver may key its cache on the text.
    composed.syntax.global_declarations.sort_by_cached_key(ToString::to_string);
    Ok(composed.to_string())
}

fn variant_constants(variant: Variant, module: Module) -> String {
    let (blocks, unrolled) = (BlockLayout::of(variant.features), variant.unrolled.unwrap_or(Unrolled::SAMPLE));
    let numbers = [
        ("TILE", variant.tile()),
        ("LANES", module.lanes(variant)),
        ("TEAMS", if module == wide::impacts::MODULE { 1 } else { crate::FUSED_TILE }),
        ("LIST_LANES", variant.list_workgroup().0),
        ("WORKGROUP", crate::WORKGROUP),
        ("COLOURS", crate::COLOURS),
        ("COLOUR_ATTEMPTS", crate::COLOUR_ATTEMPTS),
        ("SCAN_BLOCK", crate::SCAN_BLOCK),
        ("SORT_RUN", crate::SORT_RUN),
        ("WORD_HEADER", crate::WORD_HEADER),
        ("UNROLLED_WORKGROUP", crate::UNROLLED_WORKGROUP),
        ("SWEEPS_FOR_FEW", crate::SWEEPS_FOR_FEW),
        ("MOST_SWEEPS", crate::MOST_SWEEPS),
        ("SEGMENT_WORK_QUADS", crate::SEGMENT_WORK_QUADS),
        ("AXIS_WORK_QUADS", crate::AXIS_WORK_QUADS),
        ("BLOCK_DIMENSIONS", blocks.dimensions),
        ("BLOCK_HEAD_QUADS", blocks.head_quads()),
        ("UNROLLED_SEGMENTS", unrolled.segments),
        ("UNROLLED_AXES", unrolled.axes),
        ("UNROLLED_PATHS", unrolled.paths),
        ("UNROLLED_ENTRIES", unrolled.entries),
        ("UNROLLED_COLLIDERS", unrolled.colliders),
        ("CACHED_BLOCKS", unrolled.cached_blocks),
        ("REGION_COUNT", Region::ALL.len() as u32),
    ];
    let mut text = String::new();
    let operations = Operation::ALL.iter().map(|&operation| (operation.constant(), operation as u32));
    for (name, value) in numbers.into_iter().chain(operations) {
        text += &format!("const {name} = {value}u;\n");
    }
    let switches = [
        ("coloured", variant.coloured()),
        ("overflows", variant.overflows()),
        ("wide", variant.is_wide()),
        ("cpu_plan", variant.mapping == Mapping::Wide { cpu_plan: true }),
        ("free_bodies", variant.features.has_free_bodies()),
        ("surfaces", variant.features.has_surfaces()),
        ("parts", variant.features.has_parts()),
        ("convex", variant.features.has_general_shapes()),
        ("particles", variant.features.has_particles()),
        ("solids", variant.features.has_solids()),
        ("resting", variant.features.has_rest()),
        ("media", variant.features.has_media()),
        // The jobs that reach links go by the articulations' table in either model.
        ("joint_space", variant.features.mujoco && !matches!(module, jobs::trees::MODULE | jobs::drive::MODULE)),
        ("owns_tree", (variant.is_wide() && module != wide::impacts::MODULE) || module.runs_jobs()),
        ("unrolled", variant.unrolled.is_some()),
        ("meets_rounded", unrolled.meets[0]),
        ("meets_mixed", unrolled.meets[1]),
        ("meets_cuboids", unrolled.meets[2]),
        ("in_job", module.runs_jobs()),
    ];
    for (name, value) in variant.features.named().into_iter().chain(switches) {
        text += &format!("const {} = {value};\n", name.to_uppercase());
    }
    for &region in Region::ALL {
        let (name, quads) = (region.constant(), region.quads(variant.features));
        text += &format!("const {name} = {}u;\nconst {name}_QUADS = {quads}u;\n", region as u32);
    }
    text
}

struct Sources {
    constants: String,
}

impl Resolver for Sources {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let name = path.to_string();
        let mut sources = SOURCES.iter().copied().chain([(VARIANT, self.constants.as_str())]);
        let shared = || contract::declarations(name.trim_start_matches("package::"));
        let found =
            sources.find(|(candidate, _)| *candidate == name).map(|(_, own)| Cow::Owned(own.to_owned() + &shared()));
        found.ok_or_else(|| ResolveError::ModuleNotFound(path.clone(), "no such shader file".into()))
    }
}

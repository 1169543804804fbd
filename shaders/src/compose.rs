use crate::{BlockLayout, Mapping, Operation, Region, Unrolled, Variant};
use std::borrow::Cow;
use wesl::{CompileOptions, ModulePath, ResolveError, Resolver, Wesl};

const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
/// The module of constants that the composer writes.
const PLAN: &str = "package::plan";

/// A file with entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(&'static str);

impl Module {
    pub const DERIVE: Self = Self("package::jobs::derive");
    pub const DRIVE: Self = Self("package::jobs::drive");
    pub const PARAMETERS: Self = Self("package::jobs::parameters");
    pub const QUERIES: Self = Self("package::jobs::queries");
    pub const PROBES: Self = Self("package::jobs::probes");
    pub const SENSORS: Self = Self("package::jobs::sensors");
    pub const CONTINUOUS: Self = Self("package::scenery::continuous");
    pub const FORCE_SUMS: Self = Self("package::jobs::force_sums");
    pub const TRANSFER: Self = Self("package::jobs::transfer");
    pub const JOINT_JOBS: Self = Self("package::jobs::joints");
    pub const TREE_JOBS: Self = Self("package::jobs::trees");
    pub const OBSERVE: Self = Self("package::observe::kernels");
    pub const FUSED_COLLIDE: Self = Self("package::fused::collide");
    pub const FUSED_REST: Self = Self("package::fused::rest");
    pub const FUSED_SOLVE: Self = Self("package::fused::solve");
    pub const FUSED_UNROLLED: Self = Self("package::fused::unrolled");
    pub const WIDE_BROADPHASE: Self = Self("package::wide::broadphase");
    pub const WIDE_NARROWPHASE: Self = Self("package::wide::narrowphase");
    pub const WIDE_REST: Self = Self("package::wide::rest");
    pub const WIDE_SOLVER: Self = Self("package::wide::solver");
    pub const WIDE_JOINTS: Self = Self("package::wide::joints");
    pub const WIDE_TREES: Self = Self("package::wide::trees");
    pub const PARTICLE_JOBS: Self = Self("package::jobs::particles");
    pub const PARTICLE_UPKEEP: Self = Self("package::particles::upkeep");
    pub const PARTICLE_COUPLING: Self = Self("package::particles::coupling");
    pub const PARTICLE_SORT: Self = Self("package::particles::sort");
    pub const PARTICLE_SEARCH: Self = Self("package::particles::search");
    pub const PARTICLE_BLEND: Self = Self("package::particles::blend");
    pub const PARTICLE_SURROUNDINGS: Self = Self("package::particles::surroundings");
    pub const PARTICLE_SUBSTEP: Self = Self("package::particles::substep");
    pub const MULTIBODY_LOOPED: Self = Self("package::multibody::looped");
    pub const MULTIBODY_UNROLLED: Self = Self("package::multibody::unrolled");
    pub const WEIGHTS: Self = Self("package::jobs::weights");
    pub const SCAN: Self = Self("package::scan::kernels");
    pub const SORT: Self = Self("package::sort::kernels");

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
            Self::MULTIBODY_UNROLLED => mujoco && variant.unrolled.is_some(),
            Self::FUSED_UNROLLED => !mujoco && variant.unrolled.is_some(),
            Self::MULTIBODY_LOOPED | Self::WEIGHTS => mujoco,
            Self::FUSED_SOLVE | Self::WIDE_NARROWPHASE | Self::WIDE_SOLVER | Self::WIDE_JOINTS | Self::WIDE_TREES => {
                !mujoco
            }
            _ => true,
        }
    }

    /// The invocations that share an environment.
    fn lanes(self, variant: Variant) -> u32 {
        match variant.mapping {
            _ if self == Self::MULTIBODY_LOOPED && !variant.has_cpu_plan() => crate::GPU_LANES,
            Mapping::Fused { lanes } if !self.runs_jobs() => lanes,
            _ => 1,
        }
    }

    /// Whether its kernels run between steps, with a job's bindings and with tables that they may write.
    pub fn runs_jobs(self) -> bool {
        self.0.starts_with("package::jobs::")
    }

    /// Whether its kernels are written out for the rows of one scene's trees.
    pub fn is_unrolled(self) -> bool {
        matches!(self, Self::MULTIBODY_UNROLLED | Self::FUSED_UNROLLED)
    }

    /// The rigid step's collision needs to know whether the solver is unrolled, but not for what.
    pub fn specialised_to(self, variant: Variant) -> Variant {
        let unrolled = match self {
            Self::FUSED_COLLIDE if !variant.features.mujoco => variant.unrolled.map(|_| Unrolled::SAMPLE),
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
pub struct ComposeError(pub(crate) String);

/// Resolves a module's imports into one plain WGSL text, with only what its entry points reach.
pub fn compose(module: Module, variant: Variant) -> Result<String, ComposeError> {
    let root: ModulePath = module.0.parse().map_err(|error| ComposeError(format!("{error}")))?;
    let variant = module.specialised_to(variant);
    let sources = Sources { plan: plan_constants(variant, module) };
    let mut compiler = Wesl::new("").set_custom_resolver(sources);
    // The composer's own checks take `arena::load` inside a function named `load` for recursion. naga checks the result.
    compiler.set_options(CompileOptions { validate: false, ..Default::default() });
    compiler.set_feature("long_words", variant.long_words).set_feature("jobs", module.runs_jobs());
    compiler.set_feature("atlas_texture", variant.atlas_texture);
    compiler.set_feature("atomic_io", module == Module::FORCE_SUMS);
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

fn plan_constants(variant: Variant, module: Module) -> String {
    let (blocks, unrolled) = (BlockLayout::of(variant.features), variant.unrolled.unwrap_or(Unrolled::SAMPLE));
    let numbers = [
        ("TILE", variant.tile()),
        ("LANES", module.lanes(variant)),
        ("TEAMS", crate::FUSED_TILE),
        ("LIST_LANES", variant.list_workgroup().0),
        ("WORKGROUP", crate::WORKGROUP),
        ("COLOURS", crate::COLOURS),
        ("COLOUR_ROUNDS", crate::COLOUR_ROUNDS),
        ("SCAN_BLOCK", crate::SCAN_BLOCK),
        ("SORT_RUN", crate::SORT_RUN),
        ("WORD_HEADER", crate::WORD_HEADER),
        ("UNROLLED_WORKGROUP", crate::UNROLLED_WORKGROUP),
        ("SWEEPS_FOR_FEW", crate::SWEEPS_FOR_FEW),
        ("MOST_SWEEPS", crate::MOST_SWEEPS),
        ("SEGMENT_WORK_ROWS", crate::SEGMENT_WORK_ROWS),
        ("AXIS_WORK_ROWS", crate::AXIS_WORK_ROWS),
        ("BLOCK_DIMENSIONS", blocks.dimensions),
        ("BLOCK_HEAD_ROWS", blocks.head_rows()),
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
        ("batched", variant.mapping == Mapping::Wide { batched: true }),
        ("free_bodies", variant.features.has_free_bodies()),
        ("surfaces", variant.features.has_surfaces()),
        ("parts", variant.features.has_parts()),
        ("convex", variant.features.has_general_shapes()),
        ("particles", variant.features.has_particles()),
        ("solids", variant.features.has_solids()),
        ("resting", variant.features.has_rest()),
        ("media", variant.features.has_media()),
        // The jobs that reach links go by the articulations' table in either model.
        ("joint_space", variant.features.mujoco && !matches!(module, Module::TREE_JOBS | Module::DRIVE)),
        ("owns_tree", variant.is_wide() || module.runs_jobs()),
        ("unrolled", variant.unrolled.is_some()),
        ("meets_rounds", unrolled.meets[0]),
        ("meets_mixed", unrolled.meets[1]),
        ("meets_cuboids", unrolled.meets[2]),
        ("in_job", module.runs_jobs()),
    ];
    for (name, value) in variant.features.named().into_iter().chain(switches) {
        text += &format!("const {} = {value};\n", name.to_uppercase());
    }
    for &region in Region::ALL {
        let (name, rows) = (region.constant(), region.rows(variant.features));
        text += &format!("const {name} = {}u;\nconst {name}_ROWS = {rows}u;\n", region as u32);
    }
    text
}

struct Sources {
    plan: String,
}

impl Resolver for Sources {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let name = path.to_string();
        let mut sources = SOURCES.iter().copied().chain([(PLAN, self.plan.as_str())]);
        let found = sources.find(|(candidate, _)| *candidate == name).map(|(_, source)| Cow::Borrowed(source));
        found.ok_or_else(|| ResolveError::ModuleNotFound(path.clone(), "no such shader file".into()))
    }
}

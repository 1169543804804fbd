//! Specialises a module to a variant: WESL's conditions choose its code, and constants fold away the rest.

use crate::kernels::{jobs, wide};
use crate::module::SOURCES;
use crate::{BlockLayout, Mapping, Module, Operation, Region, Unrolled, Variant, contract};
use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use wesl::syntax::GlobalDeclaration;
use wesl::{CompileOptions, EscapeMangler, Mangler, ModulePath, ResolveError, Resolver, Wesl};

/// The module of constants that the composer writes.
const VARIANT: &str = "package::variant";
const WRITABLE: &str = "var<storage, read_write>";

/// A fault in the WGSL sources.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ComposeError(String);

impl ComposeError {
    fn new(error: impl ToString) -> Self {
        Self(error.to_string())
    }
}

/// Resolving imports is slow, and most variants differ only in their constants, so this keeps what it has resolved.
#[derive(Default)]
pub struct Composer {
    /// Each module with its imports, less the variant's constants. Its first line lists those that it uses: each one's
    /// place among [`constants`], and its name in the text.
    linked: HashMap<(Module, Conditions), String>,
}

/// What `@if` can ask.
type Conditions = Vec<(&'static str, bool)>;

type Outcome = Result<String, ComposeError>;

impl Composer {
    /// Gives one plain WGSL text, with only what the module's entry points reach.
    pub fn compose(&mut self, module: Module, variant: Variant) -> Outcome {
        self.compose_with(module, variant, |_, link| link())
    }

    /// Like `compose`, for a caller that keeps the slow part for later processes. `recall` gets a key, and returns what
    /// it has under that, or else calls its second argument.
    pub fn compose_with(
        &mut self,
        module: Module,
        variant: Variant,
        recall: impl FnOnce(&str, &dyn Fn() -> Outcome) -> Outcome,
    ) -> Outcome {
        let variant = module.specialised_to(variant);
        let constants = constants(module, variant);
        let linked = match self.linked.entry((module, conditions(module, variant))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let key = format!("{} {:?}", env!("FINGERPRINT"), place.key());
                let linked = recall(&key, &|| link(module, &place.key().1, &constants))?;
                place.insert(linked)
            }
        };
        let (used, text) = linked.split_once('\n').unwrap_or_default();
        let value = |entry: &str| {
            let (index, name) = entry.split_once(':')?;
            Some(declaration(name, &constants.get(index.parse::<usize>().ok()?)?.1))
        };
        let whole = String::from_iter(used.split(' ').filter_map(value)) + text;
        // Vulkan promises that a barrier passes writes on only in a buffer that is coherent. WESL cannot parse naga's
        // attribute for that.
        let is_coherent = variant.coherent && module.talks_through_buffers(variant);
        Ok(if is_coherent { whole.replace(WRITABLE, &format!("@coherent {WRITABLE}")) } else { whole })
    }
}

fn declaration(name: &str, value: &str) -> String {
    format!("const {name} = {value};\n")
}

fn link(module: Module, conditions: &Conditions, constants: &[(String, String)]) -> Outcome {
    let path = |name: &str| name.parse::<ModulePath>().map_err(ComposeError::new);
    let sources = Sources { constants: constants.iter().map(|(name, value)| declaration(name, value)).collect() };
    let mut compiler = Wesl::new("").set_custom_resolver(sources);
    // WESL's own checks take `arena::load` inside a function named `load` for recursion. naga checks the result.
    compiler.set_options(CompileOptions { validate: false, ..Default::default() });
    compiler.set_features(conditions.iter().copied());
    let mut syntax = compiler.use_sourcemap(false).compile(&path(module.0)?).map_err(ComposeError::new)?.syntax;

    let variant = path(VARIANT)?;
    let mut places: HashMap<_, _> =
        constants.iter().map(|(name, _)| EscapeMangler.mangle(&variant, name)).zip(0..).collect();
    let mut used = Vec::new();
    syntax.global_declarations.retain(|own| {
        let GlobalDeclaration::Declaration(value) = own.node() else { return true };
        let constant = places.remove_entry(value.ident.name().as_str());
        constant.map(|(name, index)| used.push((index, name))).is_none()
    });
    // WESL's order of imports differs from call to call, and a driver may key its cache on the text.
    syntax.global_declarations.sort_by_cached_key(ToString::to_string);
    used.sort();
    Ok(format!("{}\n{syntax}", String::from_iter(used.iter().map(|(index, name)| format!("{index}:{name} ")))))
}

fn conditions(module: Module, variant: Variant) -> Conditions {
    let features = variant.features;
    vec![
        ("long_words", variant.long_words),
        ("shared_nodes", module.shared_nodes(variant) > 0),
        ("jobs", module.runs_jobs()),
        ("atlas_texture", variant.atlas_texture),
        ("atomic_io", module == jobs::force_sums::MODULE),
        ("restitution", features.restitution),
        ("free_bodies", features.has_free_bodies()),
        ("joints", features.joints),
        ("articulations", features.articulations),
        ("mujoco", features.mujoco),
        ("unrolled", variant.unrolled.is_some()),
        ("dedicated", variant.unrolled.is_some_and(|own| own.dedicated)),
        ("lanes", module.lanes(variant) > 1),
        ("speed_limits", features.speed_limits),
        ("thrusters", features.thrusters),
        ("added_to_links", features.added_to_links),
        ("convex", features.has_general_shapes()),
        ("parts", features.has_parts()),
        ("media", features.has_media() && !module.runs_jobs()),
    ]
}

/// The names and values in the module `variant`.
fn constants(module: Module, variant: Variant) -> Vec<(String, String)> {
    let (blocks, unrolled) = (BlockLayout::of(variant.features), variant.unrolled.unwrap_or(Unrolled::SAMPLE));
    let numbers = [
        ("TILE", variant.tile()),
        ("LANES", module.lanes(variant)),
        ("TEAMS", if module == wide::impacts::MODULE { 1 } else { crate::FUSED_TILE }),
        ("LIST_LANES", variant.list_workgroup().0),
        ("SHARED_NODES", module.shared_nodes(variant)),
        ("MOST_UNDIVIDED", variant.most_undivided()),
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
    let mut all = Vec::new();
    let operations = Operation::ALL.iter().map(|&operation| (operation.constant(), operation as u32));
    for (name, value) in numbers.into_iter().chain(operations) {
        all.push((name.to_string(), format!("{value}u")));
    }
    let switches = [
        ("coloured", variant.coloured()),
        ("overflows", variant.overflows()),
        ("wide", variant.is_wide()),
        ("cpu_plan", variant.mapping == Mapping::Wide { cpu_plan: true }),
        ("packed", variant.packs_contacts()),
        ("pools", !variant.mapping.has_cpu_plan()),
        ("free_bodies", variant.features.has_free_bodies()),
        ("surfaces", variant.features.has_surfaces()),
        ("parts", variant.features.has_parts()),
        ("convex", variant.features.has_general_shapes()),
        ("particles", variant.features.has_particles()),
        ("solids", variant.features.has_solids()),
        ("face_contacts", variant.features.has_face_contacts()),
        ("resting", variant.features.has_rest()),
        ("media", variant.features.has_media()),
        ("joint_space", variant.features.mujoco && !module.goes_by_articulations()),
        ("owns_tree", (variant.is_wide() && module != wide::impacts::MODULE) || module.runs_jobs()),
        ("unrolled", variant.unrolled.is_some()),
        ("meets_rounded", unrolled.meets[0]),
        ("meets_mixed", unrolled.meets[1]),
        ("meets_cuboids", unrolled.meets[2]),
        ("in_job", module.runs_jobs()),
    ];
    for (name, value) in variant.features.named().into_iter().chain(switches) {
        all.push((name.to_uppercase(), value.to_string()));
    }
    for &region in Region::ALL {
        let (name, quads) = (region.constant(), region.quads(variant.features));
        all.push((format!("{name}_QUADS"), format!("{quads}u")));
        all.push((name.to_string(), format!("{}u", region as u32)));
    }
    all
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

use crate::{Mapping, Region, Variant};
use std::borrow::Cow;
use wesl::{CompileOptions, ModulePath, ResolveError, Resolver, Wesl};

const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
/// The module of constants that the composer writes.
const PLAN: &str = "package::plan";

/// A file with entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(&'static str);

impl Module {
    pub const BODIES: Self = Self("package::bodies::kernels");
    pub const FUSED_COLLIDE: Self = Self("package::fused::collide");
    pub const FUSED_SOLVE: Self = Self("package::fused::solve");
    pub const WIDE_BROADPHASE: Self = Self("package::wide::broadphase");
    pub const WIDE_NARROWPHASE: Self = Self("package::wide::narrowphase");
    pub const WIDE_SOLVER: Self = Self("package::wide::solver");
    pub const SCAN: Self = Self("package::scan::kernels");
    pub const SORT: Self = Self("package::sort::kernels");

    /// Every file with entry points that belongs to a variant's schedule.
    pub fn all_for(variant: Variant) -> impl Iterator<Item = Self> {
        let other_schedule = if variant.is_wide() { "package::fused::" } else { "package::wide::" };
        let roots = SOURCES.iter().filter(|(_, source)| source.contains("@compute"));
        roots.filter(move |(name, _)| !name.starts_with(other_schedule)).map(|(name, _)| Self(name))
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
    let mut compiler = Wesl::new("").set_custom_resolver(Sources { plan: plan_constants(variant) });
    // The composer's own checks take `arena::load` inside a function named `load` for recursion. naga checks the result.
    compiler.set_options(CompileOptions { validate: false, ..Default::default() });
    let composed = compiler.set_feature("long_words", variant.long_words).use_sourcemap(false).compile(&root);
    composed.map(|result| result.to_string()).map_err(|error| ComposeError(error.to_string()))
}

fn plan_constants(variant: Variant) -> String {
    let numbers = [
        ("TILE", variant.tile()),
        ("LANES", if let Mapping::Fused { lanes } = variant.mapping { lanes } else { 1 }),
        ("LIST_LANES", variant.list_workgroup().0),
        ("WORKGROUP", crate::WORKGROUP),
        ("COLOURS", crate::COLOURS),
        ("COLOUR_ROUNDS", crate::COLOUR_ROUNDS),
        ("SCAN_BLOCK", crate::SCAN_BLOCK),
        ("SORT_RUN", crate::SORT_RUN),
        ("WORD_HEADER", crate::WORD_HEADER),
        ("BODY_TABLE_ROWS", crate::BODY_TABLE_ROWS),
        ("COLLIDER_TABLE_ROWS", crate::COLLIDER_TABLE_ROWS),
        ("REGION_COUNT", Region::ALL.len() as u32),
    ];
    let mut text = format!("const COLOURED = {};\n", variant.coloured());
    for (name, value) in numbers {
        text += &format!("const {name} = {value}u;\n");
    }
    for (name, value) in variant.features.named() {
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
        let found = sources.find(|(candidate, _)| *candidate == name).map(|(_, source)| source.into());
        found.ok_or_else(|| ResolveError::ModuleNotFound(path.clone(), "no such shader file".into()))
    }
}

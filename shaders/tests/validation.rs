//! Every composed module passes naga with no optional capability that it does not declare, and translates to the
//! language of each back end. It needs no GPU.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Block, Expression, Function, Statement};
use std::collections::HashSet;
use std::error::Error;
use tumble_flatten::Parsed;
use tumble_shaders::{Composer, Features, Mapping, Module, Variant};

/// WGSL's limits in bytes, which Safari enforces, and WebGPU's default one.
const MOST_PRIVATE: u32 = 8192;
const MOST_IN_A_FUNCTION: u32 = 8192;
const MOST_WORKGROUP: u32 = 16_384;

/// The bytes of each entry point's private and workgroup variables, and of the module's largest function's own.
fn memory_of(module: &naga::Module, info: &ModuleInfo) -> Vec<[u32; 3]> {
    let size = |ty: naga::Handle<naga::Type>| module.types[ty].inner.size(module.to_ctx()).next_multiple_of(16);
    let functions =
        module.functions.iter().map(|(_, own)| own).chain(module.entry_points.iter().map(|own| &own.function));
    let locals = functions.map(|own| own.local_variables.iter().map(|(_, local)| size(local.ty)).sum()).max();
    let in_space = |entry, space| {
        let used =
            module.global_variables.iter().filter(|&(handle, _)| !info.get_entry_point(entry)[handle].is_empty());
        used.filter(|(_, global)| global.space == space).map(|(_, global)| size(global.ty)).sum()
    };
    let of_entry =
        |entry| [in_space(entry, AddressSpace::Private), in_space(entry, AddressSpace::WorkGroup), locals.unwrap_or(0)];
    (0..module.entry_points.len()).map(of_entry).collect()
}

#[test]
fn memory_is_counted_where_an_entry_point_reaches_it() {
    let source =
        "var<private> a: array<f32, 100>; var<workgroup> b: array<vec4f, 7>; fn f() { var c: mat4x4f; a[0] = b[1].x; }
        @compute @workgroup_size(1) fn reaches() { f(); } @compute @workgroup_size(1) fn does_not() {}";
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    assert_eq!(memory_of(&module, &info), [[400, 112, 64], [0, 0, 64]]);
}

#[test]
fn a_gpu_gets_coherent_buffers_where_invocations_talk_through_them() {
    let mut composer = Composer::default();
    for variant in
        Variant::samples().filter(|variant| variant.features == Features::ALL_RIGID && variant.unrolled.is_none())
    {
        for module in Module::all_for(variant) {
            let source = composer.compose(module, Variant { coherent: true, ..variant }).unwrap();
            // One lane needs no barrier, and some kernels have theirs in the CPU plan alone.
            let is_alone = variant.mapping == Mapping::Fused { lanes: 1 } && !module.name().starts_with("sort");
            let has_none = is_alone
                || module.runs_jobs()
                || ["wide::colouring", "wide::rest", "wide::trees"].contains(&module.name());
            assert!(
                has_none || source.contains("storageBarrier") == source.contains("@coherent"),
                "{}, {:?}",
                module.name(),
                variant.mapping
            );
        }
    }
}

/// With the oldest versions that wgpu uses.
fn translate(module: &naga::Module, info: &ModuleInfo) -> Result<(), Box<dyn Error>> {
    let (_, metal) = msl::write_string(
        module,
        info,
        &msl::Options { lang_version: (2, 0), ..Default::default() },
        &Default::default(),
    )?;
    metal.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
    let direct = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None)?;
    direct.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(spv::write_vec(module, info, &Default::default(), None).map(drop)?)
}

/// naga's MSL and HLSL put a loop's `continuing` before its body, and work out anew any `let` of the body that it
/// uses: from variables that may have changed since.
fn reads_its_body(function: &Function, block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Block(inner) => reads_its_body(function, inner),
        Statement::If { accept, reject, .. } => reads_its_body(function, accept) || reads_its_body(function, reject),
        Statement::Switch { cases, .. } => cases.iter().any(|case| reads_its_body(function, &case.body)),
        Statement::Loop { body, continuing, break_if } => {
            let made = |block: &Block| {
                Vec::from_iter(block.iter().flat_map(|statement| match statement {
                    Statement::Emit(range) => Vec::from_iter(range.clone()),
                    Statement::Call { result, .. } | Statement::Atomic { result, .. } => Vec::from_iter(*result),
                    _ => Vec::new(),
                }))
            };
            // naga has no public walk over operands, but prints each as its handle.
            let computed = made(continuing).into_iter().map(|handle| &function.expressions[handle]);
            let mut uses = Vec::from_iter(
                computed.filter(|own| !matches!(own, Expression::CallResult(_))).map(|own| format!("{own:?}")),
            );
            uses.push(format!("{break_if:?}"));
            uses.extend(continuing.iter().filter_map(|statement| match statement {
                Statement::Store { pointer, value } => Some(format!("{pointer:?} {value:?}")),
                Statement::Call { arguments, .. } => Some(format!("{arguments:?}")),
                _ => None,
            }));
            let is_used = |handle| uses.iter().any(|text| text.contains(&format!("{handle:?}")));
            made(body).into_iter().any(is_used) || reads_its_body(function, body)
        }
        _ => false,
    })
}

#[test]
fn a_loop_that_ends_by_a_value_of_its_body_is_noticed() {
    for (condition, is_risky) in [("before > 3", true), ("count > 3", false)] {
        let source = format!(
            "fn f() {{ var count = 0; loop {{ let before = count; count++; continuing {{ break if {condition}; }} }} }}"
        );
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        assert_eq!(module.functions.iter().any(|(_, function)| reads_its_body(function, &function.body)), is_risky);
    }
}

#[test]
fn every_module_is_valid_wgsl_and_becomes_msl_hlsl_and_spirv() {
    let (mut entry_points, mut seen, mut composer) = (0, HashSet::new(), Composer::default());
    for variant in Variant::samples().flat_map(|plain| [plain, Variant { long_words: true, ..plain }]) {
        let capabilities = if variant.long_words { Capabilities::SHADER_INT64 } else { Capabilities::empty() };
        for module in Module::all_for(variant) {
            let name = module.name();
            let source = composer.compose(module, variant).unwrap_or_else(|error| panic!("{name}: {error}"));
            if !seen.insert(source.clone()) {
                continue;
            }
            let parsed = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
            let info = Validator::new(ValidationFlags::all(), capabilities)
                .validate(&parsed)
                .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
            let functions = parsed.functions.iter().map(|(_, function)| function);
            for function in functions.chain(parsed.entry_points.iter().map(|entry| &entry.function)) {
                assert!(
                    !reads_its_body(function, &function.body),
                    "{name}: {:?} must end its loop by a var",
                    function.name
                );
            }
            // An unrolled step keeps its trees in private memory, and only a software Vulkan driver gets one.
            for used in memory_of(&parsed, &info).into_iter().filter(|_| !module.is_unrolled()) {
                let fits = used
                    .into_iter()
                    .zip([MOST_PRIVATE, MOST_WORKGROUP, MOST_IN_A_FUNCTION])
                    .all(|(own, most)| own <= most);
                assert!(fits, "{name} has {used:?} bytes of private, workgroup and function memory");
            }
            // Long words are only for software Vulkan drivers, where the physics tests translate them.
            if !variant.long_words {
                translate(&parsed, &info).unwrap_or_else(|error| panic!("{name}: {error}"));
            }
            // An unrolled step can be flattened only with a scene's structure, which the physics tests give it.
            let flattens = variant.long_words && !module.is_unrolled();
            let for_flattening = flattens.then(|| Parsed::new(&source).unwrap());
            for entry in &parsed.entry_points {
                if let Some(whole) = &for_flattening {
                    let flat = whole.flatten(&entry.name, &[]).unwrap_or_else(|error| panic!("{name}: {error}"));
                    let verdict = Validator::new(ValidationFlags::all(), capabilities).validate(&flat);
                    verdict.unwrap_or_else(|error| panic!("{name}: {} when flattened: {error:?}", entry.name));
                }
                assert!(entry.workgroup_size.iter().product::<u32>() <= 256, "{name}: {}", entry.name);
                entry_points += 1;
            }
        }
    }
    assert!(entry_points > 100, "only {entry_points} entry points were checked");
}

#[test]
fn a_module_is_the_same_text_whatever_was_composed_before() {
    let first = Variant::samples().next().unwrap();
    let mut second = first;
    second.features.rolling = false;
    let mut used = Composer::default();
    for module in Module::all_for(first) {
        used.compose(module, first).unwrap();
        let fresh = Composer::default().compose(module, second).unwrap();
        assert!(used.compose(module, second).unwrap() == fresh, "{}", module.name());
    }
}

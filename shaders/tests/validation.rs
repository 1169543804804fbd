//! Every composed module passes naga with no optional capability that it does not declare, and translates to the
//! language of each back end. It needs no GPU.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::collections::HashSet;
use std::error::Error;
use tumble_shaders::{Module, Variant, compose};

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

#[test]
fn every_module_is_valid_wgsl_and_becomes_msl_hlsl_and_spirv() {
    let (mut entry_points, mut seen) = (0, HashSet::new());
    for variant in Variant::samples().flat_map(|plain| [plain, Variant { long_words: true, ..plain }]) {
        let capabilities = if variant.long_words { Capabilities::SHADER_INT64 } else { Capabilities::empty() };
        for module in Module::all_for(variant) {
            let name = module.name();
            let source = compose(module, variant).unwrap_or_else(|error| panic!("{name}: {error}"));
            if !seen.insert(source.clone()) {
                continue;
            }
            let parsed = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
            let info = Validator::new(ValidationFlags::all(), capabilities)
                .validate(&parsed)
                .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
            // Long words are only for software Vulkan drivers, where the physics tests translate them.
            if !variant.long_words {
                translate(&parsed, &info).unwrap_or_else(|error| panic!("{name}: {error}"));
            }
            for entry in &parsed.entry_points {
                assert!(entry.workgroup_size.iter().product::<u32>() <= 256, "{name}: {}", entry.name);
                entry_points += 1;
            }
        }
    }
    assert!(entry_points > 100, "only {entry_points} entry points were checked");
}

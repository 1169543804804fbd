//! Every composed module passes naga with no optional capability that it does not declare. It needs no GPU.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use tumble_shaders::{Module, Variant, compose};

#[test]
fn every_module_is_valid_wgsl() {
    let mut entry_points = 0;
    for variant in Variant::samples().flat_map(|plain| [plain, Variant { long_words: true, ..plain }]) {
        let capabilities = if variant.long_words { Capabilities::SHADER_INT64 } else { Capabilities::empty() };
        for module in Module::all_for(variant) {
            let name = module.name();
            let source = compose(module, variant).unwrap_or_else(|error| panic!("{name}: {error}"));
            let parsed = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
            Validator::new(ValidationFlags::all(), capabilities)
                .validate(&parsed)
                .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
            for entry in &parsed.entry_points {
                assert!(entry.workgroup_size.iter().product::<u32>() <= 256, "{name}: {}", entry.name);
                entry_points += 1;
            }
        }
    }
    assert!(entry_points > 100, "only {entry_points} entry points were checked");
}

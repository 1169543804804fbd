//! The public state of a body, which is the one shared struct that `tumble_shaders::contract` does not declare.

use crate::BodyState;
use std::mem::offset_of;
use tumble_shaders::{Composer, Variant, kernels};

#[test]
fn a_body_state_is_laid_out_as_in_the_shaders() {
    let source = Composer::default().compose(kernels::jobs::drive::MODULE, Variant::samples().next().unwrap()).unwrap();
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    let is_it = |found: &&naga::Type| found.name.as_ref().is_some_and(|name| name.ends_with("bindings_BodyState"));
    let found = module.types.iter().map(|(_, found)| found).find(is_it).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("it is not a struct") };
    let offsets = Vec::from_iter(members.iter().map(|own| (own.name.as_deref().unwrap(), own.offset as usize)));
    let expected = [
        ("position", offset_of!(BodyState, position)),
        ("flags", 12),
        ("rotation", offset_of!(BodyState, rotation)),
        ("linear_velocity", offset_of!(BodyState, linear_velocity)),
        ("angular_velocity", offset_of!(BodyState, angular_velocity)),
    ];
    assert_eq!((*span as usize, offsets), (size_of::<BodyState>(), expected.to_vec()));
}

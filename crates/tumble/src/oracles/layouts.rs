//! The structs that the host shares with the shaders, against naga's layout of them.

use crate::BodyState;
use crate::layout::status::RawStatus;
use crate::pack::joints::rows::JointRows;
use crate::pack::params::Params;
use crate::pack::tables::{BodyRows, ColliderRows};
use crate::runtime::job::Header;
use std::fmt::Debug;
use std::mem::offset_of;
use tumble_shaders::{Features, Module, Region, Variant, compose};

/// The size of a WGSL struct, and each member's name and offset.
fn wgsl_layout(name: &str) -> (usize, Vec<(String, usize)>) {
    let source = compose(Module::DRIVE, Variant::samples().next().unwrap()).unwrap();
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    let named = |found: &&naga::Type| found.name.as_ref().is_some_and(|full| full.ends_with(name));
    let found = module.types.iter().map(|(_, found)| found).find(named).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    (*span as usize, members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect())
}

/// The same for a Rust struct of four-byte fields.
fn word_layout<T: Debug + Default>() -> (usize, Vec<(String, usize)>) {
    let debug = format!("{:#?}", T::default());
    let names = debug.lines().filter_map(|line| Some(line.trim().split_once(':')?.0.to_string()));
    (size_of::<T>(), names.zip((0..).step_by(4)).collect())
}

#[test]
fn structs_match_the_shaders() {
    assert_eq!(wgsl_layout("bindings_Params"), word_layout::<Params>());
    assert_eq!(wgsl_layout("bindings_Status"), word_layout::<RawStatus>());
    assert_eq!(wgsl_layout("job_Job"), word_layout::<Header>());
    let state = [
        ("position", offset_of!(BodyState, position)),
        ("flags", 12),
        ("rotation", offset_of!(BodyState, rotation)),
        ("linear_velocity", offset_of!(BodyState, linear_velocity)),
        ("angular_velocity", offset_of!(BodyState, angular_velocity)),
    ];
    let members = state.map(|(name, offset)| (name.to_string(), offset)).to_vec();
    assert_eq!(wgsl_layout("bindings_BodyState"), (size_of::<BodyState>(), members));
    let bytes = |region: Region| 16 * region.rows(Features::ALL) as usize;
    assert_eq!(size_of::<BodyRows>(), bytes(Region::BodyTable));
    assert_eq!(size_of::<crate::pack::particles::tables::SystemRows>(), bytes(Region::SystemTable));
    assert_eq!(size_of::<crate::pack::rest::RuleRows>(), bytes(Region::RestTable));
    assert_eq!(size_of::<crate::pack::media::MediaRows>(), bytes(Region::MediaTable));
    assert_eq!(size_of::<JointRows>(), bytes(Region::JointTable));
    assert_eq!(size_of::<ColliderRows>(), bytes(Region::ColliderTable));
}

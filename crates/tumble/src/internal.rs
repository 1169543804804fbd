//! What Tumble's other crates and its tests need beyond the public API. None of it is covered by the promise of
//! stability, and nor is any method that the documentation hides. They may change in any release.
#![allow(missing_docs)]

pub use crate::api::query::placements;
pub use crate::pack::atlas::pack_texture;
pub use crate::pack::stage::{Prop, Swarm, opacity, props, swarms, water};
pub use tumble_scene::internal::*;
pub use tumble_shaders::contract::look;
pub use tumble_shaders::shading;

/// The names of all the shaders' features.
pub fn features() -> impl Iterator<Item = &'static str> {
    tumble_shaders::Features::ALL.named().into_iter().map(|(name, _)| name)
}

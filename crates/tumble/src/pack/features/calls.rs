//! The features that a call needs when it changes what a scene would derive: a shape's size, a mass, or a rule.

use crate::Shape;
use crate::pack::topology::SlottedScene;
use tumble_shaders::Features;

/// Adds the features that a write to one body or collider slot needs.
pub type Needs = fn(SlottedScene, u32, &mut Features);

pub fn nothing(_: SlottedScene, _: u32, _: &mut Features) {}

pub fn inertia(_: SlottedScene, _: u32, features: &mut Features) {
    features.full_inertia = true;
}

pub fn added_mass(scene: SlottedScene, index: u32, features: &mut Features) {
    (features.added_mass, features.full_inertia) = (true, true);
    if features.articulations && !features.added_to_links {
        let links = super::joints::links(scene.scene);
        features.added_to_links = scene.slot_map.bodies[index as usize - 1].is_some_and(|own| links.contains(&own));
    }
}

pub fn factors(_: SlottedScene, _: u32, features: &mut Features) {
    (features.factors, features.full_inertia) = (true, true);
}

pub fn sleep(_: SlottedScene, _: u32, features: &mut Features) {
    features.sleeping = true;
}

pub fn merge(_: SlottedScene, _: u32, features: &mut Features) {
    (features.merging, features.merges_vary, features.full_inertia) = (true, true, true);
}

fn has_siblings(scene: SlottedScene, slot: u32) -> bool {
    scene.slot_map.colliders[slot as usize].parent.is_some_and(|body| scene.slots_of(body).nth(1).is_some())
}

/// A collider that is alone on its body scales all its moments alike.
pub fn collider_mass(scene: SlottedScene, slot: u32, features: &mut Features) {
    features.full_inertia |= has_siblings(scene, slot);
}

/// Only a ball that is alone on its body is sure to keep its moments equal.
pub fn collider_size(scene: SlottedScene, slot: u32, features: &mut Features) {
    let is_ball = scene.collider(slot).is_some_and(|collider| matches!(collider.shape, Shape::Ball { .. }));
    features.full_inertia |= scene.parent(slot) != 0 && (!is_ball || has_siblings(scene, slot));
    features.hubs |= scene.parent(slot) != 0 && features.has_free_bodies() && !features.mujoco;
}

/// A capsule with no height counts as a ball until it is given one.
pub fn half_height(scene: SlottedScene, slot: u32, features: &mut Features) {
    collider_size(scene, slot, features);
    features.capsules |= features.rounded_shapes;
}

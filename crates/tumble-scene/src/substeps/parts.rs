//! The bodies that move by themselves, as the rules see them: a mass in a box.

use super::boxes::{corners_of, join, moved, pose};
use crate::{Body, BodyHandle, BodyKind, Scene, Shape};
use glam::{Affine3A, Quat, Vec3};
use std::collections::HashSet;

/// A body with an axis within about 25 degrees of the vertical stands upright, on a slope, and its box is levelled.
const UPRIGHT_COSINE: f32 = 0.9;

/// A dynamic body that is not a link. Places are in axes whose Y is against gravity.
pub struct Part {
    pub handle: BodyHandle,
    pub mass: f32,
    /// The acceleration of its weight.
    pub gravity: f32,
    pub speed: f32,
    pub center: Vec3,
    /// The corners of the box around its solid colliders, as it starts.
    pub low: Vec3,
    pub high: Vec3,
    /// Half of that box in its own axes. It is zero if nothing can touch the body.
    pub half: Vec3,
    pub is_upright: bool,
    /// Whether it has a face to stand on; and whether something may lie within its box.
    pub is_flat: bool,
    pub is_hollow: bool,
    /// The bodies that a joint keeps it from touching.
    pub joined: Vec<BodyHandle>,
}

pub struct Parts {
    pub all: Vec<Part>,
    /// From the world's axes to those of the parts.
    pub upright: Quat,
    pub planar: bool,
}

impl Part {
    fn of(scene: &Scene, handle: BodyHandle, body: &Body, upright: Quat) -> Option<Self> {
        // Validating the body would take longer than all the rules, which a running simulation applies within a frame.
        let mut solid = Vec::from_iter(scene.attached(handle).map(|(_, collider)| collider));
        let properties = crate::mass::of_body(body, &solid, &scene.settings).ok()?;
        solid.retain(|own| !own.sensor && own.effective_groups() != crate::CollisionGroups::NONE);
        let local =
            solid.iter().map(|own| moved(corners_of(&own.shape), pose(own.position, own.rotation))).fold(None, join);
        let placed = Affine3A::from_quat(upright) * pose(body.position, body.rotation);
        let center = placed.transform_point3(properties.center_of_mass);
        let axes = Vec3::AXES.map(|axis| placed.transform_vector3(axis));
        let up = axes.into_iter().find(|axis| axis.y.abs() > UPRIGHT_COSINE).map(|axis| axis * axis.y.signum());
        let level = Affine3A::from_quat(up.map_or(Quat::IDENTITY, |up| Quat::from_rotation_arc(up, Vec3::Y)));
        let levelled = Affine3A::from_translation(center) * level * Affine3A::from_translation(-center) * placed;
        let [low, high] = moved(local, levelled).unwrap_or([center; 2]);
        let is_round =
            |shape: &Shape| matches!(shape, Shape::Ball { .. } | Shape::Capsule { .. } | Shape::Ellipsoid { .. });
        (low.is_finite() && high.is_finite()).then(|| Self {
            handle,
            mass: properties.mass,
            gravity: scene.settings.effective_gravity().length() * body.gravity_scale.abs(),
            speed: body.linear_velocity.length(),
            center,
            low,
            high,
            half: local.map_or(Vec3::ZERO, |[low, high]| 0.5 * (high - low)),
            is_upright: up.is_some(),
            is_flat: solid.iter().any(|own| !is_round(&own.shape)),
            is_hollow: solid.len() > 1
                || solid.iter().any(|own| matches!(own.shape, Shape::Mesh(_) | Shape::Compound(_))),
            joined: Vec::new(),
        })
    }

    pub fn is_solid(&self) -> bool {
        self.half.min_element() > 0.0
    }

    pub fn thickness(&self) -> f32 {
        2.0 * self.half.min_element()
    }
}

impl Parts {
    pub fn of(scene: &Scene) -> Self {
        let up = (-scene.settings.effective_gravity()).try_normalize().unwrap_or(Vec3::Y);
        let planar = scene.settings.planar;
        let upright =
            if planar { Quat::from_rotation_z(up.x.atan2(up.y)) } else { Quat::from_rotation_arc(up, Vec3::Y) };
        let articulated = scene.joints().filter(|(_, joint)| joint.articulated);
        let links = HashSet::<_>::from_iter(articulated.flat_map(|(_, joint)| [joint.parent, joint.child]).flatten());
        let free = scene.bodies().filter(|(handle, body)| body.kind == BodyKind::Dynamic && !links.contains(handle));
        let all = free.filter_map(|(handle, body)| Part::of(scene, handle, body, upright)).collect();
        let mut parts = Self { all, upright, planar };
        for (_, joint) in scene.joints().filter(|(_, joint)| !joint.contacts) {
            for (own, other) in [(joint.parent, joint.child), (joint.child, joint.parent)] {
                parts.find(own).into_iter().for_each(|own| parts.all[own].joined.extend(other));
            }
        }
        parts
    }

    /// The place of a body among the parts, if it is one.
    pub fn find(&self, body: Option<BodyHandle>) -> Option<usize> {
        self.all.binary_search_by_key(&body?.index(), |part| part.handle.index()).ok()
    }
}

//! The bodies that move by themselves, as the rules see them: a mass in a box.

use super::boxes::{corners_of, join, moved, pose};
use super::grids::Bounds;
use crate::{BodyHandle, BodyKind, Scene, Settings, Shape};
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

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
    /// Whether it has no joint; and the bodies that one keeps it from touching.
    pub is_loose: bool,
    pub joined: Vec<BodyHandle>,
}

/// What its joints make of a body.
#[derive(Default, PartialEq)]
struct Ties {
    is_link: bool,
    joined: Vec<BodyHandle>,
}

/// A part's index is its body's.
pub struct Parts {
    slots: Vec<Option<Part>>,
    ties: FxHashMap<BodyHandle, Ties>,
    /// From the world's axes to those of the parts.
    pub upright: Quat,
    pub planar: bool,
}

/// A slot of the parts that has been renewed, with what it held.
pub struct Change {
    pub index: usize,
    pub old: Option<Part>,
}

/// An integer that sorts as the number does.
pub fn rank(number: f32) -> i32 {
    let bits = number.to_bits().cast_signed();
    bits ^ ((bits >> 31) & i32::MAX)
}

impl Part {
    fn of(scene: &Scene, handle: BodyHandle, ties: Option<&Ties>, upright: Quat) -> Option<Self> {
        let is_link = ties.is_some_and(|own| own.is_link);
        let body = scene.body(handle).ok().filter(|own| own.kind == BodyKind::Dynamic && !is_link)?;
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
            is_loose: ties.is_none(),
            joined: ties.map_or(Vec::new(), |own| own.joined.clone()),
        })
    }

    pub fn is_solid(&self) -> bool {
        self.half.min_element() > 0.0
    }

    pub fn thickness(&self) -> f32 {
        2.0 * self.half.min_element()
    }

    pub fn bounds(&self) -> Bounds {
        [self.low, self.high]
    }

    pub fn height(&self) -> f32 {
        self.high.y - self.low.y
    }

    pub fn base_area(&self) -> f32 {
        (self.high - self.low).xz().element_product()
    }
}

impl Parts {
    pub fn new(settings: &Settings) -> Self {
        let (up, planar) = ((-settings.effective_gravity()).try_normalize().unwrap_or(Vec3::Y), settings.planar);
        let upright =
            if planar { Quat::from_rotation_z(up.x.atan2(up.y)) } else { Quat::from_rotation_arc(up, Vec3::Y) };
        Self { slots: Vec::new(), ties: FxHashMap::default(), upright, planar }
    }

    /// Takes up the scene's joints, and returns the bodies whose parts must then be renewed.
    pub fn retie(&mut self, scene: &Scene) -> Vec<BodyHandle> {
        let mut old = std::mem::take(&mut self.ties);
        for (_, joint) in scene.joints() {
            for (own, other) in [(joint.parent, joint.child), (joint.child, joint.parent)] {
                if let Some(ties) = own.map(|own| self.ties.entry(own).or_default()) {
                    ties.is_link |= joint.articulated;
                    ties.joined.extend(other.filter(|_| !joint.contacts));
                }
            }
        }
        let differing = self.ties.iter().filter(|&(body, ties)| old.remove(body).as_ref() != Some(ties));
        let mut bodies = Vec::from_iter(differing.map(|(&body, _)| body));
        bodies.extend(old.into_keys());
        bodies
    }

    pub fn is_tied(&self, body: BodyHandle) -> bool {
        self.ties.contains_key(&body)
    }

    /// Takes up a body as the scene has it now, or its absence.
    pub fn renew(&mut self, scene: &Scene, body: BodyHandle) -> Change {
        let (index, new) = (body.index(), Part::of(scene, body, self.ties.get(&body), self.upright));
        self.slots.resize_with(self.slots.len().max(index + 1), || None);
        Change { index, old: std::mem::replace(&mut self.slots[index], new) }
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Part> {
        self.slots.iter().flatten()
    }

    pub fn get(&self, index: usize) -> Option<&Part> {
        self.slots.get(index)?.as_ref()
    }

    pub fn solid(&self, index: usize) -> Option<&Part> {
        self.get(index).filter(|own| own.is_solid())
    }

    /// The index of a body's part, if it has one.
    pub fn find(&self, body: Option<BodyHandle>) -> Option<usize> {
        body.map(BodyHandle::index).filter(|&index| self.get(index).is_some())
    }
}

impl std::ops::Index<usize> for Parts {
    type Output = Part;

    fn index(&self, index: usize) -> &Part {
        self.get(index).expect("the rules keep only the indices of parts")
    }
}

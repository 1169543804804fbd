//! The parameters that only MuJoCo's contact model reads, as `shaders/multibody/softness.wgsl` has them.

use crate::{Collider, ContactModel, ContactPair, Joint, Scene, Softness};
use bytemuck::{Pod, Zeroable};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SoftnessRows {
    pub solref: [f32; 2],
    pub solimp: [f32; 5],
    /// A collider's `solmix`, a pair's margin or a joint's torque scale.
    pub own: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SoftColliderRows {
    pub softness: SoftnessRows,
    pub margin: f32,
    condim: f32,
    pub spinning_friction: f32,
    pub rolling_friction: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SoftAxisRows {
    pub limits: SoftnessRows,
    pub friction: SoftnessRows,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SoftJointRows {
    softness: SoftnessRows,
    /// A group has room for only as many as its features say.
    axes: [SoftAxisRows; 6],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SoftPairRows {
    softness: SoftnessRows,
    pub friction: [f32; 5],
    condim: f32,
    padding: [u32; 2],
}

impl SoftnessRows {
    fn of(softness: Softness, own: f32) -> Self {
        Self { solref: softness.solref, solimp: softness.solimp, own }
    }
}

impl SoftColliderRows {
    pub fn of(collider: &Collider) -> Self {
        let Collider { softness, solmix, margin, spinning_friction, rolling_friction, .. } = *collider;
        let condim = if collider.lubricated { 1.0 } else { collider.condim.into() };
        Self { softness: SoftnessRows::of(softness, solmix), margin, condim, spinning_friction, rolling_friction }
    }
}

impl SoftJointRows {
    pub fn of(joint: &Joint) -> Self {
        let of_axis = |index: usize| {
            let axis = joint.axes.get(index).copied().unwrap_or_default();
            let [limits, friction] =
                [axis.limit_softness, axis.friction_softness].map(|own| SoftnessRows::of(own, 0.0));
            SoftAxisRows { limits, friction }
        };
        Self { softness: SoftnessRows::of(joint.softness, joint.torque_scale), axes: std::array::from_fn(of_axis) }
    }
}

impl SoftPairRows {
    pub fn of(pair: &ContactPair) -> Self {
        let ContactPair { softness, friction, margin, spinning_friction, rolling_friction, .. } = *pair;
        let (second, second_rolling) =
            (pair.second_friction.unwrap_or(friction), pair.second_rolling_friction.unwrap_or(rolling_friction));
        let friction = [friction, second, spinning_friction, rolling_friction, second_rolling];
        Self { softness: SoftnessRows::of(softness, margin), friction, condim: pair.condim.into(), padding: [0; 2] }
    }
}

/// The rigid model has its pairs in the topology instead.
pub fn pair_count(scene: &Scene) -> u32 {
    if scene.settings.contact_model == ContactModel::Mujoco { scene.contact_pairs.len() as u32 } else { 0 }
}

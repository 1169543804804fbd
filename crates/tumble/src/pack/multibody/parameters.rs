//! The parameters that only MuJoCo's contact model reads, as `shaders/state/softness.wgsl` has them.

use crate::{Collider, ContactModel, ContactPair, Joint, Scene, Softness};
use bytemuck::{Pod, Zeroable};
use tumble_shaders::contract::{SoftAxisParameters, SoftColliderParameters, SoftPairParameters, SoftnessParameters};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SoftJointQuads {
    softness: SoftnessParameters,
    /// A group stores only as many axes as its features say.
    axes: [SoftAxisParameters; 6],
}

fn of_softness(softness: Softness, own: f32) -> SoftnessParameters {
    let [low, high, width, midpoint, power] = softness.solimp;
    SoftnessParameters { solref: softness.solref, impedances: [low, high], width, midpoint, power, own }
}

pub fn of_collider(collider: &Collider) -> SoftColliderParameters {
    let Collider { softness, solmix, margin, spinning_friction, rolling_friction, .. } = *collider;
    let condim = if collider.lubricated { 1.0 } else { collider.condim.into() };
    SoftColliderParameters {
        softness: of_softness(softness, solmix),
        margin,
        condim,
        spinning_friction,
        rolling_friction,
    }
}

impl SoftJointQuads {
    pub fn of(joint: &Joint) -> Self {
        let of_axis = |index: usize| {
            let axis = joint.axes.get(index).copied().unwrap_or_default();
            let [limits, friction] = [axis.limit_softness, axis.friction_softness].map(|own| of_softness(own, 0.0));
            SoftAxisParameters { limits, friction }
        };
        Self { softness: of_softness(joint.softness, joint.torque_scale), axes: std::array::from_fn(of_axis) }
    }
}

pub fn of_pair(pair: &ContactPair) -> SoftPairParameters {
    let ContactPair { softness, friction, margin, spinning_friction, rolling_friction, .. } = *pair;
    let (second, second_rolling) =
        (pair.second_friction.unwrap_or(friction), pair.second_rolling_friction.unwrap_or(rolling_friction));
    let (sliding, turning) = ([friction, second], [spinning_friction, rolling_friction, second_rolling].into());
    SoftPairParameters {
        softness: of_softness(softness, margin),
        sliding,
        turning,
        condim: pair.condim.into(),
        padding: [0.0; 2],
    }
}

/// The number of contact pairs that have parameters. The rigid model has none, since its pairs are in the topology.
pub fn pair_count(scene: &Scene) -> u32 {
    if scene.settings.contact_model == ContactModel::Mujoco { scene.contact_pairs.len() as u32 } else { 0 }
}

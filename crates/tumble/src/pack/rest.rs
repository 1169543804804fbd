//! Each body's rules for sleeping and merging.

use crate::{Body, Merge, Scene, Settings, Sleep};
use bytemuck::{Pod, Zeroable};
use tumble_shaders::Features;

/// A body's rows in `shaders/rest/rules.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RuleRows {
    pub sleep: [f32; 6],
    pub merge: [f32; 5],
    padding: f32,
}

impl RuleRows {
    pub fn of(body: &Body, settings: &Settings) -> Self {
        let (sleep, merge) = (body.effective_sleep(settings), body.effective_merge(settings));
        Self { sleep: pack_sleep(sleep), merge: pack_merge(merge), padding: 0.0 }
    }
}

pub fn pack_sleep(sleep: Sleep) -> [f32; 6] {
    let Sleep { linear_speed, linear_acceleration, angular_speed, angular_acceleration, .. } = sleep;
    [linear_speed, linear_acceleration, angular_speed, angular_acceleration, sleep.steps as f32, sleep.enabled.into()]
}

pub fn pack_merge(merge: Merge) -> [f32; 5] {
    let Merge { linear_acceleration, angular_acceleration, contact_scale, .. } = merge;
    [merge.enabled.into(), merge.unmerge.into(), linear_acceleration, angular_acceleration, contact_scale]
}

pub fn note_features(features: &mut Features, scene: &Scene) {
    features.merging |= scene.bodies().any(|(_, body)| body.effective_merge(&scene.settings).enabled);
    features.full_inertia |= features.merging;
}

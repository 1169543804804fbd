//! Each body's rules for sleeping and merging.

use crate::{Body, Merge, Settings, Sleep};
use tumble_scene::internal::DEEPEST_WAKE;
use tumble_shaders::Features;
use tumble_shaders::contract::{MergeParameters, RestParameters, SleepParameters};

/// If bodies' own wakes are no deeper than this, a step has only so many passes to spread them.
pub const SHALLOW_WAKE: u32 = 3;

/// The passes that start and spread selective wakes. More than the wakes need change nothing.
pub fn wake_stages(settings: &Settings, features: Features) -> u32 {
    let own = features.own_wakes.then_some(if features.deep_wakes { DEEPEST_WAKE } else { SHALLOW_WAKE });
    settings.selective_wake.filter(|wake| wake.enabled).map(|wake| wake.depth).max(own).map_or(0, |depth| depth + 1)
}

pub fn of_body(body: &Body, settings: &Settings) -> RestParameters {
    let (sleep, merge) = (body.effective_sleep(settings), body.effective_merge(settings));
    let (wake_scale, wake_depth) = body.effective_wake(settings).map_or((0.0, 0), |own| (own.scale, own.depth));
    RestParameters { sleep: pack_sleep(sleep), merge: pack_merge(merge), wake_scale, wake_depth, ..Default::default() }
}

pub fn pack_sleep(sleep: Sleep) -> SleepParameters {
    let Sleep { linear_speed, linear_acceleration, angular_speed, angular_acceleration, .. } = sleep;
    let thresholds = [linear_speed, linear_acceleration, angular_speed, angular_acceleration];
    SleepParameters { thresholds, steps: sleep.steps as f32, enabled: sleep.enabled.into() }
}

pub fn pack_merge(merge: Merge) -> MergeParameters {
    let Merge { linear_acceleration, angular_acceleration, contact_scale, .. } = merge;
    let accelerations = [linear_acceleration, angular_acceleration];
    MergeParameters { enabled: merge.enabled.into(), unmerges: merge.unmerge.into(), accelerations, contact_scale }
}

//! Each body's rules for sleeping and merging.

use crate::{Body, Merge, Settings, Sleep};
use tumble_shaders::contract::{MergeParameters, RestParameters, SleepParameters};

pub fn of_body(body: &Body, settings: &Settings) -> RestParameters {
    let (sleep, merge) = (body.effective_sleep(settings), body.effective_merge(settings));
    RestParameters { sleep: pack_sleep(sleep), merge: pack_merge(merge), padding: 0.0 }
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

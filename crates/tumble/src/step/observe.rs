//! The passes that record what is observed.

use super::Step;
use super::pass::Pass;
use crate::layout::config::Config;
use tumble_shaders::{Kernel, kernels};

/// The invocations that share an environment's contacts.
const LANES_ON_A_GPU: u32 = 8;

fn pass(kernel: Kernel, items: u32) -> Pass {
    Pass::new("observe", kernel, items, [0; 3])
}

/// The number of contact slots that are observed; and the larger of that and the number of bodies that are observed.
fn counts(Step { config, layout, .. }: Step) -> (u32, u32) {
    let contacts = if config.observed.contacts { layout.room.contacts.max(1) } else { 0 };
    (
        contacts,
        contacts.max(if config.observed.accelerations || config.observed.events { config.body_slots + 1 } else { 0 }),
    )
}

pub fn before(step: Step) -> Vec<Pass> {
    vec![pass(kernels::observe::kernels::BEFORE_STEP, counts(step).1.max(step.config.features.continuous.into()))]
}

pub fn after(step: Step) -> Vec<Pass> {
    let (contacts, items) = counts(step);
    let events = pass(
        kernels::observe::kernels::FIND_EVENTS,
        if step.config.observed.events { contacts.max(step.config.breakable_joints()) } else { 0 },
    );
    vec![
        pass(kernels::observe::kernels::AFTER_STEP, items),
        events,
        pass(kernels::observe::kernels::PUBLISH_TOUCHES, contacts),
        pass(kernels::observe::tracks::TRACK_CONTACTS, step.config.tracks.count).taking(contacts),
    ]
}

/// Whether one pass after a run of steps records all that is observed, so that the last step need not be taken apart.
pub fn follows_runs(config: &Config) -> bool {
    config.observed.contacts && !config.observed.accelerations
}

pub fn after_runs(config: &Config) -> Vec<Pass> {
    let lanes = if config.mapping.has_cpu_plan() { 1 } else { LANES_ON_A_GPU };
    let pass = Pass::new("observe", kernels::observe::kernels::PUBLISH_BLOCKS, lanes, [lanes, 0, 0]);
    Vec::from_iter(follows_runs(config).then_some(pass))
}

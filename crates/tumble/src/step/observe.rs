//! The passes that record what is observed.

use super::Step;
use super::pass::Pass;
use tumble_shaders::{Kernel, kernels};

fn pass(kernel: Kernel, items: u32) -> Pass {
    Pass::new("observe", kernel, items, [0; 3])
}

/// The number of contact slots that are observed; and the larger of that and the number of bodies that are observed.
fn counts(Step { config, layout, .. }: Step) -> (u32, u32) {
    let contacts = if config.observed.contacts { layout.room.contacts.max(1) } else { 0 };
    (contacts, contacts.max(if config.observed.accelerations { config.body_slots + 1 } else { 0 }))
}

pub fn before(step: Step) -> Vec<Pass> {
    vec![pass(kernels::observe::kernels::BEFORE_STEP, counts(step).1.max(step.config.features.continuous.into()))]
}

pub fn after(step: Step) -> Vec<Pass> {
    let (contacts, items) = counts(step);
    let events = pass(kernels::observe::kernels::FIND_EVENTS, if step.config.observed.events { contacts } else { 0 });
    vec![
        pass(kernels::observe::kernels::AFTER_STEP, items),
        events,
        pass(kernels::observe::kernels::PUBLISH_TOUCHES, contacts),
    ]
}

// Each end effector's record and its target. A reset zeroes the target, which leaves the effector idle.
import package::variant;
import package::common::arena;
import package::common::bindings::params;

fn record(number: u32) -> EffectorRecord {
    return load_effector_record(params.effectors + number * EFFECTOR_RECORD_QUADS);
}

fn driven(own: EffectorRecord, number: u32) -> DrivenAxis {
    return load_driven_axis(own.axes + number);
}

// The target's position in the world, and 1 if there is a target. Its rotation is the next quad.
fn quad(number: u32) -> u32 {
    return arena::start(variant::EFFECTOR_TARGETS) + number * variant::EFFECTOR_TARGETS_QUADS;
}

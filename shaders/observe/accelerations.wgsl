// Where bodies' accelerations are kept, which are finite differences of their velocities. Each body has four quads: its
// mean linear and angular acceleration in the last step, and its two velocities at the start of the step.
import package::variant;
import package::common::arena;

fn quad(index: u32) -> u32 {
    return arena::start(variant::ACCELERATIONS) + index * variant::ACCELERATIONS_QUADS;
}

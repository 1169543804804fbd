// Each body's mean linear and angular acceleration in the last step; then its two velocities before the current one.
import package::variant;
import package::common::arena;

fn quad(index: u32) -> u32 {
    return arena::start(variant::ACCELERATIONS) + index * variant::ACCELERATIONS_QUADS;
}

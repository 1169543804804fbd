// Each body's mean linear and angular acceleration in the last step; then its two velocities before the current one.
import package::plan;
import package::common::arena;

fn row(index: u32) -> u32 {
    return arena::start(plan::ACCELERATIONS) + index * plan::ACCELERATIONS_ROWS;
}

// Pays out or hauls in a distance joint whose upper limit has been changed, so that its load has the velocity with
// which it moves.
//
// A limit that jumped would only push the load back into place. Instead the limits lag behind, and follow at a real
// speed. They follow as fast as they were changed in the step before, so that a steady haul is exact. The rest of the
// lag is made up slowly enough for gravity to stop the load in time, so that a single change does not toss it.
import package::common::{arena, settings};
import package::common::bindings::params;
import package::state::joint_state;

// In m/s², a little less than gravity.
const BRAKING = 8.0f;

struct Winch {
    lag: f32,
    // How fast the lag changes in this step.
    rate: f32,
    // The upper limit as the last step saw it, or 0 if there was none; and how fast it had then been changed.
    limit: f32,
    pace: f32,
}

fn load(slot: u32) -> Winch {
    let quad = arena::load(joint_state::quad(slot, joint_state::WINCH));
    return Winch(quad.x, quad.y, quad.z, quad.w);
}

fn store(slot: u32, own: Winch) {
    arena::store(joint_state::quad(slot, joint_state::WINCH), vec4f(own.lag, own.rate, own.limit, own.pace));
}

fn begin_step(slot: u32, distance: f32) {
    let last = load(slot);
    let limit = joint_state::axis_parameters(joint_state::axis_id(slot, 0u)).limits.y;
    let change = select(limit - last.limit, 0.0, last.limit == 0.0);
    let furthest = params.max_push_speed * settings::time_step;
    // Slack is taken up at once, and so is rope that is let go faster than a winch could.
    var lag = min(last.lag - change, max(distance - limit, 0.0));
    lag = select(lag, 0.0, lag < -furthest);
    let steady = select(0.0, abs(last.pace), last.pace * change > 0.0);
    let braking = BRAKING * params.length_unit;
    let gentle = sqrt(2.0 * braking * max(abs(lag) - steady * settings::time_step, 0.0));
    let wanted = steady + max(gentle - braking * settings::time_step, 0.25 * gentle);
    let speed = min(min(abs(lag) / settings::time_step, wanted), params.max_push_speed);
    store(slot, Winch(lag, -sign(lag) * speed, limit, clamp(change, -furthest, furthest) / settings::time_step));
}

// Called in each substep, once the bodies have moved.
fn advance(slot: u32) {
    var own = load(slot);
    own.lag += own.rate * settings::substep;
    store(slot, own);
}

// What frames and IMUs read between steps.
import package::common::{arena, math, settings};
import package::common::bindings::{states, BodyState};
import package::observe::accelerations;
import package::state::body;

// The state of a frame that is fixed to a body, or to the world.
fn frame_on(index: u32, position: vec3f, rotation: vec4f) -> BodyState {
    var owner = BodyState(vec3f(), 0u, math::NO_ROTATION, vec3f(), vec3f());
    if index != body::WORLD {
        owner = states[body::state_index(index)];
    }
    let arm = math::rotate(owner.rotation, position);
    let velocity = owner.linear_velocity + cross(owner.angular_velocity, arm);
    return BodyState(owner.position + arm, owner.flags, math::compose(owner.rotation, rotation), velocity, owner.angular_velocity);
}

// What an accelerometer reads in a frame that is fixed to a body: the acceleration less gravity, in the frame's axes.
fn accelerometer(index: u32, position: vec3f, rotation: vec4f) -> vec3f {
    let owner = frame_on(index, vec3f(), math::NO_ROTATION);
    let angular = arena::load(accelerations::quad(index) + 1u).xyz;
    // The origin's acceleration is a mean over the step, so the rest is taken halfway through it too.
    let spin = owner.angular_velocity - 0.5 * settings::time_step * angular;
    let halfway = math::compose(math::exponential(-0.5 * settings::time_step * spin), owner.rotation);
    let lever = math::rotate(halfway, position);
    let acceleration = arena::load(accelerations::quad(index)).xyz + cross(angular, lever) + cross(spin, cross(spin, lever));
    return math::rotate(math::conjugate(math::compose(halfway, rotation)), acceleration - settings::gravity);
}

// What IMUs and joint encoders read between steps.
import package::variant;
import package::common::{arena, math, settings};
import package::common::bindings::{states, BodyState};
import package::joints::{coupling, geometry, point};
import package::observe::accelerations;
import package::state::{body, joint_state, joint_graph, node, spatial};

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

// An axis's position, its velocity and its motor's effort.
fn of_axis(axis: u32) -> vec3f {
    let reading = joint_state::reading(axis);
    var motion = vec2f(joint_state::position(reading), reading.z);
    let joint = joint_graph::joint(axis / 8u);
    if variant::COUPLINGS && joint_graph::has(joint, joint_graph::COUPLING) {
        motion = coupling::reading(joint.slot);
    } else if variant::JOINTS && point::is_read_on_demand(joint) {
        let located = geometry::locate(joint, geometry::BETWEEN_STEPS);
        let rates = geometry::rates(located, node::load(joint.parent, node::VELOCITY), node::load(joint.child, node::VELOCITY));
        motion = vec2f(spatial::component(located.position, 3u + axis % 8u), spatial::component(rates, 3u + axis % 8u));
    }
    return vec3f(motion, reading.w);
}

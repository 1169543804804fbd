// External loads on a body, in world axes: a force on its centre of mass, a torque, and the steps left to a steered
// pose. Force and torque lie apart, so that a body with one never fetches the other.
import package::variant;
import package::common::{arena, tables};
import package::state::{body, character, node};

fn force_quad(index: u32) -> u32 {
    return arena::start(variant::FORCES) + index;
}

// The w of this quad holds the steps left to a steered pose.
fn torque_quad(index: u32) -> u32 {
    return arena::start(variant::TORQUES) + index;
}

fn force(index: u32) -> vec3f {
    return arena::load(force_quad(index)).xyz;
}

fn torque(index: u32) -> vec3f {
    return arena::load(torque_quad(index)).xyz;
}

fn set_force(index: u32, value: vec3f) {
    arena::store(force_quad(index), vec4f(value, 0.0));
    body::set_flag(index, body::FORCED, any(value != vec3f()));
}

fn set_torque(index: u32, value: vec3f) {
    arena::store_bits(torque_quad(index), vec4u(bitcast<vec3u>(value), steps_left(index)));
    body::set_flag(index, body::TORQUED, any(value != vec3f()));
}

fn start_quad(index: u32) -> u32 {
    return arena::start(variant::START_FORCE_TABLE) + index;
}

// Resets the force to the scene's starting force, and the torque to zero.
fn restart(index: u32) {
    var start = vec3f();
    if variant::START_FORCES {
        start = arena::load_table(start_quad(index)).xyz;
    }
    set_force(index, start);
    set_torque(index, vec3f());
}

fn steps_left(index: u32) -> u32 {
    return arena::load_bits(torque_quad(index)).w;
}

fn set_steps_left(index: u32, steps: u32) {
    arena::store_bits(torque_quad(index), vec4u(arena::load_bits(torque_quad(index)).xyz, steps));
}

// Whether a steered body reached its pose in the last step. It shows the velocity with which it came, but is at rest.
fn has_arrived(index: u32) -> bool {
    return (body::load(index).flags & body::STEERED) != 0u && steps_left(index) == 0u;
}

// What the force adds to the acceleration of the centre of mass.
fn push(index: u32, owner: body::Body) -> vec3f {
    if (owner.flags & body::FORCED) == 0u {
        return vec3f();
    }
    return node::mobility(owner.node, 1.0).linear * force(index);
}

// What the torque adds to the angular acceleration.
fn twist(index: u32, owner: body::Body) -> vec3f {
    if (owner.flags & body::TORQUED) == 0u {
        return vec3f();
    }
    return node::mobility(owner.node, 1.0).angular * torque(index);
}

fn gravity(index: u32, owner: body::Body) -> vec3f {
    var own = tables::gravity_on(tables::body(index));
    if variant::CHARACTERS && character::parameters(index).is_character != 0.0 {
        own += character::load(index).brace;
    }
    return select(vec3f(), own, owner.kind == body::DYNAMIC);
}

// The acceleration of the centre of mass in free flight.
fn acceleration(index: u32, owner: body::Body) -> vec3f {
    return gravity(index, owner) + push(index, owner);
}

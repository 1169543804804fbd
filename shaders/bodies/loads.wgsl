// What users have asked of a body for the coming steps: a force and a torque, and the steps left to a steered pose.
import package::plan;
import package::bodies::body;
import package::common::{arena, tables};
import package::solver::node;

fn row(index: u32) -> u32 {
    return arena::start(plan::LOADS) + index * plan::LOADS_ROWS;
}

// In world axes, about the centre of mass.
fn load(index: u32) -> node::Motion {
    let first = arena::load(row(index));
    return node::Motion(first.xyz, vec3f(first.w, arena::load(row(index) + 1u).xy));
}

fn store(index: u32, value: node::Motion) {
    arena::store(row(index), vec4f(value.linear, value.angular.x));
    arena::store_front(row(index) + 1u, value.angular.yz);
    body::set_flag(index, body::LOADED, any((value.linear != vec3f()) | (value.angular != vec3f())));
}

fn steps_left(index: u32) -> u32 {
    return arena::load_bits(row(index) + 1u).z;
}

fn set_steps_left(index: u32, steps: u32) {
    arena::store_bits(row(index) + 1u, vec4u(arena::load_bits(row(index) + 1u).xy, steps, 0u));
}

// Of the centre of mass, in free flight.
fn acceleration(index: u32, owner: body::Body) -> vec3f {
    var total = tables::gravity_on(tables::body(index));
    if (owner.flags & body::LOADED) != 0u {
        total += node::mobility(owner.node, 1.0).linear * load(index).linear;
    }
    return select(vec3f(), total, owner.kind == body::DYNAMIC);
}

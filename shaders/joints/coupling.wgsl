// Sequential impulses for one coupling: an axis that is a weighted sum of others, in trees or not.
import package::variant;
import package::common::constants::NONE;
import package::joints::{drive, ends, geometry};
import package::state::{ballast, body, joint_state, joint_graph, node, spatial};
import package::state::manifold::reciprocal;
import package::trees::links;

struct Sums {
    position: f32,
    velocity: f32,
    // The inverse effective mass, if no two terms moved the same body.
    estimate: f32,
    holds: bool,
}

// Reads a term, and then gives it its part of an impulse.
fn visit_term(sums: ptr<function, Sums>, term: joint_graph::CouplingTerm, moment: u32, impulse: f32) {
    let joint = joint_graph::joint(term.axis / 8u);
    var found = vec3f();
    if variant::ARTICULATIONS && term.segment != NONE {
        found = links::read_axis(term.segment);
        (*sums).holds &= body::load(joint.child).enabled;
        if impulse != 0.0 {
            links::push_axis(term.segment, term.weight * impulse);
        }
    } else {
        let at = geometry::locate(joint, moment);
        let a = ends::open(at.a);
        let b = ends::open(at.b);
        let direction = geometry::in_world(at, spatial::unit(term.row));
        let mobility_a = node::change_from(node::mobility(at.a.node, ballast::lightness(at.a.node)), vec3f(), direction);
        let mobility_b = node::change_from(node::mobility(at.b.node, ballast::lightness(at.b.node)), vec3f(), direction);
        found = vec3f(
            joint_state::position(geometry::axis_position(joint, at, term.row).xyxy),
            spatial::component(geometry::rates(at, a.velocity, b.velocity), term.row),
            spatial::inner(node::add(mobility_a, mobility_b), direction),
        );
        (*sums).holds &= geometry::holds(joint, at);
        if impulse != 0.0 {
            ends::apply(at, a, b, ends::effect(at, spatial::scale(direction, term.weight * impulse)));
        }
    }
    (*sums).position += term.weight * found.x;
    (*sums).velocity += term.weight * found.y;
    (*sums).estimate += term.weight * term.weight * found.z;
}

// Terms may share bodies in any way, so the inverse effective mass is measured: read, apply a test impulse, read again,
// and then push. A relaxing sweep reuses it. The phases share one loop body, so the terms are compiled once.
fn visit(joint: joint_graph::Joint, warming: bool, biased: bool, first: bool) {
    let axis = joint_state::axis_id(joint.slot, 0u);
    let terms = joint_graph::record(joint.slot).terms;
    let moment = geometry::moment_of(warming, biased, first);
    var held = joint_state::motion(joint.slot, joint_state::IMPULSES).linear.x;
    var compliance = joint_state::axis_work(axis).w;
    var before = 0.0;
    var probe = 0.0;
    var impulse = 0.0;
    for (var phase = select(2u, 0u, biased && !warming); phase < 4u; phase++) {
        var sums = Sums(0.0, 0.0, 0.0, joint_state::is_enabled(joint.slot));
        for (var index = terms.x; index < terms.y; index++) {
            visit_term(&sums, joint_graph::term(index), moment, impulse);
        }
        impulse = 0.0;
        if phase == 0u {
            before = sums.velocity;
            probe = max(abs(before), 1.0) * reciprocal(sums.estimate);
            impulse = probe;
        } else if phase == 2u && warming {
            drive::begin_step(axis, sums.velocity);
            held = select(0.0, held, sums.holds && !is_lightened(terms));
            impulse = held;
        } else if phase == 2u {
            if biased {
                // Terms that cancel each other leave only rounding.
                compliance = max((sums.velocity - before) * reciprocal(probe), 1e-4 * sums.estimate);
            }
            let asked = drive::Visit(axis, sums.position, 0.0, 0.0, true, true, biased, false);
            let next = select(0.0, drive::solve(asked, held, select(sums.velocity, before, biased), compliance), sums.holds);
            impulse = next - held - probe;
            held = next;
        }
    }
    let impulses = node::Motion(vec3f(held, 0.0, 0.0), vec3f());
    joint_state::set_motion(joint.slot, joint_state::IMPULSES, impulses);
    if !biased && !warming && joint_state::keeps_totals() {
        joint_state::add_to_total(joint.slot, impulses, first);
    }
}

fn is_lightened(terms: vec2u) -> bool {
    var flags = 0u;
    for (var index = terms.x; index < terms.y; index++) {
        let joint = joint_graph::joint(joint_graph::term(index).axis / 8u);
        flags |= body::load(joint.parent).flags | body::load(joint.child).flags;
    }
    return (flags & body::LIGHTENED) != 0u;
}

// A coupling's position and velocity between steps.
fn reading(slot: u32) -> vec2f {
    let terms = joint_graph::record(slot).terms;
    var sum = vec2f();
    for (var index = terms.x; index < terms.y; index++) {
        let term = joint_graph::term(index);
        sum += term.weight * vec2f(joint_state::position(joint_state::reading(term.axis)), joint_state::reading(term.axis).z);
    }
    return sum;
}

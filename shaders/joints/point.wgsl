// A fast path for a plain spherical joint between rigid bodies, of which nets and ropes have thousands: a soft
// point-to-point constraint. It has only three rows, and turns its arms from one substep to the next instead of placing
// its bodies anew.
import package::variant;
import package::common::{arena, math, settings};
import package::common::constants::{FAR, JOINT_BIAS, JOINT_FIRMNESS};
import package::joints::{drive, ends, geometry};
import package::state::{added_mass, body, joint_state, joint_graph, node, rules};

// The joint's quads of work: the two arms, and the change of spin that each node's warm start lacks since the arms last
// turned. The w of the first three is the gap between the anchors, whose x is FAR if the joint does not hold.
const ARM_A = 0u;
const ARM_B = 1u;
const OWED_A = 2u;
const OWED_B = joint_state::AXIS_WORK;

// In place of the gap's x: the joint takes the general path (`solve.wgsl`) in this step.
const PASSED_OVER = -FAR;
// Whether any spherical joint between rigid bodies may need the general path.
const HAS_CHOICE = variant::DRIVES || variant::BALL_LIMITS || variant::RESTING || variant::ADDED_MASS;

fn may_suit(joint: joint_graph::Joint) -> bool {
    return variant::THREE_AXES && joint_graph::is_spherical(joint) && !geometry::is_linked(joint);
}

fn is_plain(index: u32) -> bool {
    let owner = body::load(index);
    let own = rules::of_body(owner);
    return !own.merges && !(own.sleeps && owner.kind == body::DYNAMIC) && !added_mass::applies_to(index);
}

// Whether the joint can take the fast path. Only its own values decide, so that a feature which another environment
// uses does not change how this one rounds.
fn suits(joint: joint_graph::Joint) -> bool {
    if !may_suit(joint) {
        return false;
    }
    var is_idle = !variant::BALL_LIMITS || joint_state::parameters(joint.slot).cone >= FAR;
    for (var row = 3u; variant::DRIVES && row < 6u; row++) {
        is_idle &= drive::is_idle(joint_graph::axis(joint, row));
    }
    return is_idle && (!(variant::RESTING || variant::ADDED_MASS) || (is_plain(joint.parent) && is_plain(joint.child)));
}

// What `suits` said at the warm start. The answer holds until the commit.
fn is_chosen(joint: joint_graph::Joint) -> bool {
    return may_suit(joint) && (!HAS_CHOICE || joint_state::work(joint.slot, ARM_A).w != PASSED_OVER);
}

// Nothing in a step needs the position and velocity of a spherical joint with no drives, so they are measured only when
// asked for.
fn is_read_on_demand(joint: joint_graph::Joint) -> bool {
    return !variant::DRIVES && may_suit(joint);
}

fn keep(slot: u32, arms: mat2x3f, gap: vec3f, owed: mat2x3f) {
    joint_state::set_work(slot, ARM_A, vec4f(arms[0], gap.x));
    joint_state::set_work(slot, ARM_B, vec4f(arms[1], gap.y));
    joint_state::set_work(slot, OWED_A, vec4f(owed[0], gap.z));
    joint_state::set_work(slot, OWED_B, vec4f(owed[1], 0.0));
}

fn gap_of(slot: u32) -> vec3f {
    return vec3f(joint_state::work(slot, ARM_A).w, joint_state::work(slot, ARM_B).w, joint_state::work(slot, OWED_A).w);
}

fn push(index: u32, side: ends::Side, arm: vec3f, impulse: vec3f) {
    if any(side.mobility.linear != vec3f()) || (variant::FACTORS && math::trace(side.mobility.angular) != 0.0) {
        node::store(index, node::VELOCITY, node::add(side.velocity, node::change_from(side.mobility, arm, node::Motion(impulse, vec3f()))));
    }
}

fn warm_start(joint: joint_graph::Joint) {
    let at = geometry::locate(joint, geometry::STEP_START);
    let holds = geometry::holds(joint, at);
    let quad = joint_state::quad(joint.slot, joint_state::IMPULSES);
    let impulse = select(vec3f(), arena::load(quad).xyz, holds && !at.a.lightened && !at.b.lightened);
    let a = ends::open_rigid(joint.parent, 1.0);
    let b = ends::open_rigid(joint.child, 1.0);
    arena::store(quad, vec4f(impulse, 0.0));
    joint_state::clear_total(joint.slot);
    keep(joint.slot, mat2x3f(at.a.arm, at.b.arm), select(vec3f(FAR), at.position.linear, holds), mat2x3f());
    push(joint.parent, a, at.a.arm, -impulse);
    push(joint.child, b, at.b.arm, impulse);
}

fn solve(joint: joint_graph::Joint, biased: bool) {
    let kept = mat3x4f(joint_state::work(joint.slot, ARM_A), joint_state::work(joint.slot, ARM_B), joint_state::work(joint.slot, OWED_A));
    var gap = vec3f(kept[0].w, kept[1].w, kept[2].w);
    if gap.x == FAR {
        return;
    }
    var arms = mat2x3f(kept[0].xyz, kept[1].xyz);
    var a = ends::open_rigid(joint.parent, 1.0);
    var b = ends::open_rigid(joint.child, 1.0);
    let held = arena::load(joint_state::quad(joint.slot, joint_state::IMPULSES)).xyz;
    if biased {
        a.velocity.angular += kept[2].xyz;
        b.velocity.angular += joint_state::work(joint.slot, OWED_B).xyz;
    } else {
        let delta_a = node::load(joint.parent, node::DELTA);
        let delta_b = node::load(joint.child, node::DELTA);
        let turn_a = math::exponential(delta_a.angular);
        let turn_b = math::exponential(delta_b.angular);
        let turned = mat2x3f(math::rotation_change(turn_a, arms[0]), math::rotation_change(turn_b, arms[1]));
        let owed = mat2x3f(a.mobility.angular * cross(held, turned[0]), b.mobility.angular * cross(turned[1], held));
        arms += turned;
        gap += (delta_b.linear - delta_a.linear) + (turned[1] - turned[0]);
        keep(joint.slot, arms, gap, owed);
    }
    let plain = ends::rigid_response(a, arms[0]).linear + ends::rigid_response(b, arms[1]).linear;
    let size = math::trace(plain);
    let rate = node::velocity_at(b.velocity, arms[1]).linear - node::velocity_at(a.velocity, arms[0]).linear;
    let firmness = select(1.0, JOINT_FIRMNESS, biased);
    let response = plain + math::diagonal(vec3f(select(ends::ROUNDING_SHARE, 1e-4, geometry::has_factors(joint)) * size));
    var error = vec3f();
    if biased {
        // The curve of the arms uses the spins that closing the joint would leave, as `solve::closing` explains.
        let closing = select(vec3f(), math::solve(response, rate), size > 0.0);
        let spin_a = a.velocity.angular + a.mobility.angular * cross(arms[0], closing);
        let spin_b = b.velocity.angular - b.mobility.angular * cross(arms[1], closing);
        error = JOINT_BIAS * gap + geometry::curve(spin_b, arms[1]) - geometry::curve(spin_a, arms[0]);
    }
    let excess = firmness * (rate + error * settings::substep_rate) + (1.0 - firmness) * (plain * held);
    let change = select(vec3f(), -math::solve(response, excess), size > 0.0);
    arena::store(joint_state::quad(joint.slot, joint_state::IMPULSES), vec4f(held + change, 0.0));
    push(joint.parent, a, arms[0], -change);
    push(joint.child, b, arms[1], change);
    if !biased && joint_state::keeps_totals() {
        joint_state::add_to_total(joint.slot, node::Motion(held + change, vec3f()), false);
    }
}

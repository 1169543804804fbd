// A short way to solve a plain spherical joint between rigid bodies, of which nets and ropes have thousands. It has
// only three rows, and follows its arms from one substep to the next instead of placing its bodies anew.
import package::variant;
import package::common::{arena, math, settings};
import package::common::constants::{FAR, JOINT_BIAS, JOINT_FIRMNESS};
import package::joints::{ends, geometry};
import package::state::{joint_state, joint_graph, node};

// Its rows of work. The arms, and the change of spin that the nodes' warm start lacks since the arms last turned. The
// first three end in the gap between the anchors, whose x is FAR if the joint does not hold.
const ARM_A = 0u;
const ARM_B = 1u;
const OWED_A = 2u;
const OWED_B = joint_state::AXIS_WORK;

fn suits(joint: joint_graph::Joint) -> bool {
    return variant::THREE_AXES && !(variant::DRIVES || variant::BALL_LIMITS || variant::RESTING || variant::ADDED_MASS) && joint_graph::is_spherical(joint) && !geometry::is_linked(joint);
}

fn keep(slot: u32, arms: mat2x3f, gap: vec3f, owed: mat2x3f) {
    joint_state::set_work(slot, ARM_A, vec4f(arms[0], gap.x));
    joint_state::set_work(slot, ARM_B, vec4f(arms[1], gap.y));
    joint_state::set_work(slot, OWED_A, vec4f(owed[0], gap.z));
    joint_state::set_work(slot, OWED_B, vec4f(owed[1], 0.0));
}

fn open(index: u32, has_turned: bool) -> ends::Side {
    // A fixed body's turn is never written, but it has no inertia to turn either.
    let turn = select(math::NO_ROTATION, arena::load(node::row(index) + node::TURN), has_turned);
    return ends::open_rigid(index, turn, 1.0);
}

fn push(index: u32, side: ends::Side, arm: vec3f, impulse: vec3f) {
    if any(side.mobility.linear != vec3f()) || (variant::FACTORS && math::trace(side.mobility.angular) != 0.0) {
        node::store(index, node::VELOCITY, node::add(side.velocity, node::change_from(side.mobility, arm, node::Motion(impulse, vec3f()))));
    }
}

// How much more spin an impulse gives a body now than before it turned, with its arm and its inertia.
fn owed_spin(side: ends::Side, turn: vec4f, old_arm: vec3f, impulse: vec3f) -> vec3f {
    let now = side.mobility.angular * cross(math::rotate(turn, old_arm), impulse);
    if variant::FULL_INERTIA && !variant::FACTORS {
        return now - math::rotate(math::conjugate(turn), side.mobility.angular * math::rotate(turn, cross(old_arm, impulse)));
    }
    return now - side.mobility.angular * cross(old_arm, impulse);
}

fn warm_start(joint: joint_graph::Joint) {
    let at = geometry::locate(joint, geometry::STEP_START);
    let holds = geometry::holds(joint, at);
    let row = joint_state::row(joint.slot, joint_state::IMPULSES);
    let impulse = select(vec3f(), arena::load(row).xyz, holds && !at.a.lightened && !at.b.lightened);
    let a = open(joint.parent, false);
    let b = open(joint.child, false);
    arena::store(row, vec4f(impulse, 0.0));
    keep(joint.slot, mat2x3f(at.a.arm, at.b.arm), select(vec3f(FAR), at.position.linear, holds), mat2x3f());
    push(joint.parent, a, at.a.arm, -impulse);
    push(joint.child, b, at.b.arm, impulse);
}

fn solve(joint: joint_graph::Joint, biased: bool, first: bool) {
    let kept = mat3x4f(joint_state::work(joint.slot, ARM_A), joint_state::work(joint.slot, ARM_B), joint_state::work(joint.slot, OWED_A));
    var gap = vec3f(kept[0].w, kept[1].w, kept[2].w);
    if gap.x == FAR {
        return;
    }
    var arms = mat2x3f(kept[0].xyz, kept[1].xyz);
    var a = open(joint.parent, !(biased && first));
    var b = open(joint.child, !(biased && first));
    let held = arena::load(joint_state::row(joint.slot, joint_state::IMPULSES)).xyz;
    var error = vec3f();
    if biased {
        a.velocity.angular += kept[2].xyz;
        b.velocity.angular += joint_state::work(joint.slot, OWED_B).xyz;
        error = JOINT_BIAS * gap + geometry::curve(b.velocity.angular, arms[1]) - geometry::curve(a.velocity.angular, arms[0]);
    } else {
        let stride_a = node::load(joint.parent, node::STRIDE);
        let stride_b = node::load(joint.child, node::STRIDE);
        let turn_a = math::exponential(stride_a.angular);
        let turn_b = math::exponential(stride_b.angular);
        let owed = mat2x3f(owed_spin(a, turn_a, arms[0], -held), owed_spin(b, turn_b, arms[1], held));
        let turned = mat2x3f(math::rotation_change(turn_a, arms[0]), math::rotation_change(turn_b, arms[1]));
        arms += turned;
        gap += (stride_b.linear - stride_a.linear) + (turned[1] - turned[0]);
        keep(joint.slot, arms, gap, owed);
    }
    let plain = ends::rigid_response(a, arms[0]).linear + ends::rigid_response(b, arms[1]).linear;
    let size = math::trace(plain);
    let rate = node::velocity_at(b.velocity, arms[1]).linear - node::velocity_at(a.velocity, arms[0]).linear;
    let firmness = select(1.0, JOINT_FIRMNESS, biased);
    let excess = firmness * (rate + error * settings::substep_rate) + (1.0 - firmness) * (plain * held);
    // Factors may leave a direction in which neither body gives.
    let response = plain + math::diagonal(vec3f(select(ends::ROUNDING_SHARE, 1e-4, variant::FACTORS) * size));
    let change = select(vec3f(), -(math::inverse(response) * excess), size > 0.0);
    arena::store(joint_state::row(joint.slot, joint_state::IMPULSES), vec4f(held + change, 0.0));
    push(joint.parent, a, arms[0], -change);
    push(joint.child, b, arms[1], change);
    if !biased && joint_state::keeps_totals() {
        joint_state::add_to_total(joint.slot, node::Motion(held + change, vec3f()), first);
    }
}

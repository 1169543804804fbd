// The Jacobian and the error of a free-form joint: its arms, the directions of its six constraint rows, and its
// position along each.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::common::constants::NONE;
import package::state::{body, cluster, joint_state, joint_graph, node, spatial};

// When a joint is looked at. Between steps, bodies are where they are and their travel is the last step's.
const BETWEEN_STEPS = 0u;
const STEP_START = 1u;
const SUBSTEP_START = 2u;
const SUBSTEP_END = 3u;

// When a sweep or the warm start looks. By leapfrog, bodies have moved before the first sweep.
fn moment_of(warming: bool, biased: bool, first: bool) -> u32 {
    let has_moved = !first || (variant::LEAPFROG && !warming);
    return select(SUBSTEP_END, select(STEP_START, SUBSTEP_START, has_moved), biased || warming);
}

struct End {
    node: u32,
    leader: u32,
    segment: u32,
    gives_way: bool,
    enabled: bool,
    lightened: bool,
    center: vec3f,
    residual: vec3f,
    travel: node::Motion,
    // Since the step began.
    turn: vec4f,
    // From the centre of mass to the anchor.
    arm: vec3f,
    frame: vec4f,
}

struct Located {
    a: End,
    b: End,
    // How far the free rows have moved the child's anchor. Impulses act on the parent that far from its own anchor.
    slide: vec3f,
    linear_axes: mat3x3f,
    angular_axes: mat3x3f,
    // The position along each row. For a locked row, that is its error.
    position: node::Motion,
    // The child's frame in the parent's.
    relative: vec4f,
}

fn end(index: u32, frame: joint_state::JointFrame, moment: u32, lags: bool) -> End {
    let owner = body::load(index);
    let moves = owner.kind != body::FIXED && !owner.asleep;
    let mover = select(owner.leader, index, moment == BETWEEN_STEPS);
    var travel = node::Motion();
    var turn = math::NO_ROTATION;
    if moment != STEP_START && moves {
        travel = node::load(mover, node::TRAVEL);
        if moment != BETWEEN_STEPS {
            turn = arena::load(node::quad(mover) + node::TURN);
        }
    }
    let segment = joint_graph::awake_segment_of(owner);
    if lags && segment == NONE && moves {
        let delta = node::load(mover, node::DELTA);
        travel = node::subtract(travel, delta);
        turn = math::compose(math::exact_exponential(-delta.angular), turn);
    }
    let rotation = math::compose(turn, owner.rotation);
    var center = owner.center;
    var arm = frame.anchor - tables::body(index).center_of_mass;
    if owner.merged && moment != BETWEEN_STEPS {
        center -= cluster::shift(owner);
        arm += cluster::arm(owner);
    }
    return End(
        mover, owner.leader, segment, body::is_pushed(owner), owner.enabled, (owner.flags & body::LIGHTENED) != 0u,
        center, node::residual(mover), travel, turn, math::rotate(rotation, arm), math::compose(rotation, frame.rotation),
    );
}

// A joint that sleeps is not solved, and keeps its impulses.
fn sleeps(joint: joint_graph::Joint) -> bool {
    if !variant::SLEEPING {
        return false;
    }
    let ends = joint_graph::bodies(joint);
    let a = body::load(ends.x);
    let b = body::load(ends.y);
    return (a.asleep || b.asleep) && !body::is_pushed(a) && !body::is_pushed(b);
}

fn is_linked(joint: joint_graph::Joint) -> bool {
    return joint_graph::segment_of(joint.parent) != NONE || joint_graph::segment_of(joint.child) != NONE;
}

fn is_scaled(index: u32) -> bool {
    let own = tables::body(index);
    return body::load(index).kind == body::DYNAMIC && any((own.linear_factor != vec3f(1.0)) | (own.angular_factor != vec3f(1.0)));
}

// The bodies' linear and angular factors (axis locks) may leave a direction in which neither can move.
fn has_factors(joint: joint_graph::Joint) -> bool {
    return variant::FACTORS && (variant::PLANAR || is_scaled(joint.parent) || is_scaled(joint.child));
}

fn locked_rows(joint: joint_graph::Joint, first: u32) -> vec3<bool> {
    return (vec3u(joint.form >> first) & vec3u(1u, 2u, 4u)) != vec3u();
}

// A rotation as a twist about X, and then a swing of X. The swing is a rotation vector.
fn twist_and_swing(rotation: vec4f) -> vec3f {
    let q = rotation * math::side_of(rotation.w);
    let size = length(q.xw);
    let twist = select(vec2f(0.0, 1.0), q.xw / size, size > 1e-6);
    let swing = vec4f(0.0, q.y * twist.y - q.z * twist.x, q.z * twist.y + q.y * twist.x, size);
    return vec3f(math::logarithm(vec4f(twist.x, 0.0, 0.0, twist.y)).x, math::logarithm(swing).yz);
}

// A tree moves its links only at the start of a substep, so a joint with a link is always seen as it was then.
fn locate(joint: joint_graph::Joint, moment: u32) -> Located {
    let lags = moment == SUBSTEP_END && is_linked(joint);
    var at = Located();
    at.a = end(joint.parent, joint_state::parameters(joint.slot).parent, moment, lags);
    at.b = end(joint.child, joint_state::parameters(joint.slot).child, moment, lags);
    let travelled = select(at.b.travel.linear - at.a.travel.linear, vec3f(), moment == BETWEEN_STEPS);
    return with_rows(joint, at, (at.b.center - at.a.center) + (at.b.residual - at.a.residual) + (at.b.arm - at.a.arm) + travelled);
}

// Fills in all but the ends, from their frames and from the offset of the child's anchor.
fn with_rows(joint: joint_graph::Joint, ends: Located, offset: vec3f) -> Located {
    var at = ends;
    let parent = math::axes_of(at.a.frame);
    // Any axes suit a spherical joint, and the world's need no turning.
    at.linear_axes = math::axes_of(select(at.a.frame, math::NO_ROTATION, joint_graph::is_spherical(joint)));
    if variant::DISTANCES && joint_graph::has(joint, joint_graph::DISTANCE) {
        let apart = length(offset);
        at.linear_axes = math::column_last(1u, math::frame_around(select(parent[0], offset / apart, apart > 1e-12)));
    }
    at.position.linear = offset * at.linear_axes;
    at.slide = at.linear_axes * select(at.position.linear, vec3f(), locked_rows(joint, 0u));

    at.relative = math::compose(math::conjugate(at.a.frame), at.b.frame);
    let child = math::axes_of(at.b.frame);
    let hinges = joint_graph::hinges(joint);
    at.angular_axes = parent;
    if variant::THRUSTERS && joint_graph::has(joint, joint_graph::THRUSTER) {
        at.linear_axes = child;
        at.angular_axes = child;
        at.position.linear = vec3f();
    } else if hinges == 1u {
        at.position.angular = twist_and_swing(at.relative);
    } else if variant::THREE_AXES && hinges == 2u {
        let square = cross(parent[0], child[1]);
        at.angular_axes = mat3x3f(parent[0], child[1], square * inverseSqrt(max(dot(square, square), 1e-12)));
        at.position.angular = vec3f(
            math::angle_of(dot(child[1], parent[2]), dot(child[1], parent[1])),
            math::angle_of(dot(parent[0], child[2]), dot(parent[0], child[0])),
            -dot(parent[0], child[1]),
        );
    } else {
        at.position.angular = math::logarithm(at.relative);
        if hinges == 3u {
            at.angular_axes = child;
        }
    }
    return at;
}

fn arm_a(at: Located) -> vec3f {
    return at.a.arm + at.slide;
}

// How much further the end of an arm moves in a substep than its velocity says, because its path is curved.
fn curve(spin: vec3f, arm: vec3f) -> vec3f {
    let turn = spin * settings::substep;
    return cross(turn, cross(turn, arm)) * (0.5 / (1.0 + dot(turn, turn) / 12.0));
}

fn holds(joint: joint_graph::Joint, at: Located) -> bool {
    let can_act = !variant::MERGING || (at.a.leader != at.b.leader && (at.a.gives_way || at.b.gives_way));
    return can_act && at.a.enabled && at.b.enabled && joint_state::is_enabled(joint.slot);
}

// How fast each row's position changes.
fn rates(at: Located, a: node::Motion, b: node::Motion) -> node::Motion {
    let motion = node::subtract(node::velocity_at(b, at.b.arm), node::velocity_at(a, arm_a(at)));
    return node::Motion(motion.linear * at.linear_axes, motion.angular * at.angular_axes);
}

fn in_world(at: Located, impulses: node::Motion) -> node::Motion {
    return node::Motion(at.linear_axes * impulses.linear, at.angular_axes * impulses.angular);
}

// The position of a free row, as `joint_state::position` takes it. A hinge gets the count of whole turns that brings it
// nearest to its last reading plus its bodies' turning since then.
fn axis_position(joint: joint_graph::Joint, at: Located, row: u32) -> vec2f {
    let seen = spatial::component(at.position, row);
    if row < 3u || joint_graph::hinges(joint) == 3u {
        return vec2f(seen, 0.0);
    }
    let last = joint_state::reading(joint_graph::axis(joint, row));
    let turned = node::Motion(vec3f(), (at.b.travel.angular - at.a.travel.angular) * at.angular_axes);
    return vec2f(seen, last.y + round((last.x + spatial::component(turned, row) - seen) / math::TAU));
}

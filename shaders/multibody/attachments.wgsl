// Describes the blocks of free-form joints in MuJoCo's model. An *attachment* is up to two of a joint's blocks: those
// of its locked rows, or two of the four that act along one of its axes.
//
// A weld or a ball is MuJoCo's equality constraint. MuJoCo has no other free-form joints, so the others are made of the
// same soft rows.
import package::variant;
import package::common::math;
import package::common::constants::{FAR, NONE};
import package::joints::{ball, drive, geometry};
import package::multibody::records;
import package::state::{body, joint_state, joint_graph, softness, spatial};
import package::trees::{kinematics, lanes, model};

// A block's span, the last word of its key: whether it acts in all directions, or across or along its own direction.
// ONLY_ALONG is one-sided.
const ALL = 0u;
const ACROSS = 1u;
const ALONG = 2u;
const ONLY_ALONG = 3u;

fn turns(part: u32) -> bool {
    return part == TURNS || (variant::GENERAL_JOINTS && part >= FIRST_OF_ROWS + 4u * 3u);
}

fn row_of(part: u32) -> u32 {
    return (part - FIRST_OF_ROWS) / 4u;
}

// PASSIVE, MOTOR, FRICTION or LIMIT for a part that acts along an axis, and NONE for locked rows.
fn role(part: u32) -> u32 {
    return select(NONE, (part - FIRST_OF_ROWS) % 4u, variant::GENERAL_JOINTS && part >= FIRST_OF_ROWS);
}

// A cone has the softness of its ball's first axis.
fn axis_of(key: vec4u) -> u32 {
    return joint_graph::axis(joint_graph::joint(key.y), select(row_of(key.z), 3u, row_of(key.z) == CONE_ROW));
}

// A frame whose first axis is `direction`.
fn frame_along(direction: vec3f) -> mat3x3f {
    return math::column_last(1u, math::frame_around(direction));
}

// What a block is described with.
struct Part {
    is_there: bool,
    span: u32,
    // As `records::TANGENT` has it.
    direction: vec4f,
    // The errors of its three rows. A part that drives an axis has the axis's position instead.
    errors: vec3f,
}

// Some but not all of three rows are locked. `errors` has 0 for the others.
fn partly_locked(axes: mat3x3f, locked: vec3<bool>, errors: vec3f) -> Part {
    let count = dot(vec3f(locked), vec3f(1.0));
    let direction = axes * vec3f(locked == vec3(count == 1.0));
    let along_rows = (axes * errors) * frame_along(direction);
    return Part(count != 0.0, select(ACROSS, ALONG, count == 1.0), vec4f(direction, 0.0), along_rows);
}

fn limit(limits: vec2f, position: f32, direction: vec3f) -> Part {
    let side = select(1.0, -1.0, position > limits.y);
    let violation = side * (position - clamp(position, limits.x, limits.y));
    let is_equality = limits.x == limits.y;
    return Part(violation < 0.0 || is_equality, select(ONLY_ALONG, ALONG, is_equality), vec4f(select(side, 1.0, is_equality) * direction, 0.0), vec3f(select(violation, position - limits.x, is_equality), 0.0, 0.0));
}

fn of_axis(joint: joint_graph::Joint, at: geometry::Located, part: u32) -> Part {
    let row = row_of(part);
    if role(part) == LIMIT && row >= 3u && joint_graph::hinges(joint) == 3u {
        let found = ball::measure(at.relative);
        let chosen = vec4f(vec4u(row) == vec4u(3u, 4u, 5u, CONE_ROW));
        var limits = vec2f(-FAR, joint_state::parameters(joint.slot).cone);
        if row != CONE_ROW {
            limits = joint_state::axis_parameters(joint_graph::axis(joint, row)).limits;
        }
        return limit(limits, dot(found.angles, chosen), normalize(at.angular_axes * (found.directions * chosen)));
    }
    if row == CONE_ROW {
        return Part();
    }
    let given = drive::parameters(joint_graph::axis(joint, row));
    let position = joint_state::position(geometry::axis_position(joint, at, row).xyxy);
    let unit = geometry::in_world(at, spatial::unit(row));
    if role(part) == LIMIT {
        return limit(given.limits, position, unit.linear + unit.angular);
    }
    let sizes = vec3f(given.armature + given.stiffness + given.damping, given.motor_stiffness + given.motor_damping + abs(given.effort), given.friction);
    return Part(dot(sizes, math::unit_axis(role(part))) > 0.0, ALONG, vec4f(unit.linear + unit.angular, 0.0), vec3f(position, 0.0, 0.0));
}

fn part_of(joint: joint_graph::Joint, a: kinematics::Frame, b: kinematics::Frame, part: u32) -> Part {
    let locked = geometry::locked_rows(joint, select(0u, 3u, part == TURNS));
    if variant::GENERAL_JOINTS && (part >= FIRST_OF_ROWS || !all(locked)) {
        var ends = geometry::Located();
        ends.a.frame = a.rotation;
        ends.b.frame = b.rotation;
        let at = geometry::with_rows(joint, ends, b.position - a.position);
        if part >= FIRST_OF_ROWS {
            return of_axis(joint, at, part);
        }
        let errors = select(at.position.linear, at.position.angular, part == TURNS) * vec3f(locked);
        return partly_locked(math::either(at.linear_axes, at.angular_axes, part == TURNS), locked, errors);
    }
    let turn = math::compose(b.rotation, math::conjugate(a.rotation));
    let short_way = turn * math::side_of(turn.w);
    let scale = softness::of_joint(joint.slot).own;
    return Part(all(locked), ALL, select(vec4f(a.position, 0.0), short_way, part == TURNS), select(b.position - a.position, short_way.xyz * scale, part == TURNS));
}

fn end_of(of_body: u32, frame: joint_state::JointFrame) -> kinematics::Frame {
    return kinematics::frame_on(model::segment_of(of_body), frame.anchor, frame.rotation);
}

fn describe_part(block: u32, key: vec2u, part: Part, point: vec3f, size: f32) {
    if part.is_there && lanes::leads() {
        records::describe(block, vec4u(NONE, key, part.span), vec4f(point, size), vec4f(part.errors, 0.0), part.direction);
    }
}

// Describes the parts `part` and `part + 1` of a joint, from the block `first` on. Returns the block after the last, in
// every lane.
fn describe(slot: u32, part: u32, first: u32) -> u32 {
    let joint = joint_graph::joint(slot);
    if !joint_state::is_enabled(slot) || !body::load(joint.parent).enabled || !body::load(joint.child).enabled {
        return first;
    }
    let a = end_of(joint.parent, joint_state::parameters(slot).parent);
    let b = end_of(joint.child, joint_state::parameters(slot).child);
    let number = select(SLIDES, part, variant::GENERAL_JOINTS);
    let one = part_of(joint, a, b, number);
    let other = part_of(joint, a, b, number + 1u);
    // The two halves of a weld share their impedance.
    let squares = vec2f(dot(one.errors, one.errors), dot(other.errors, other.errors)) * vec2f(f32(one.is_there), f32(other.is_there));
    let sizes = sqrt(select(squares, vec2f(squares.x + squares.y), number == SLIDES));
    describe_part(first, vec2u(slot, number), one, b.position, sizes.x);
    describe_part(first + u32(one.is_there), vec2u(slot, number + 1u), other, b.position, sizes.y);
    return first + u32(one.is_there) + u32(other.is_there);
}

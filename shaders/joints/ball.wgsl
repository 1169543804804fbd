// The limits of a ball joint, by swing-twist decomposition: on its twist, on each component of its swing, and on the
// swing's whole angle (the cone).
import package::common::math;
import package::common::constants::FAR;
import package::joints::{block, drive, geometry};
import package::state::{joint_state, joint_graph};
import package::state::node::Motion;

struct Limits {
    angles: vec4f,
    // The spin, in the child's axes, along which each angle grows.
    directions: mat4x3f,
}

fn measure(relative: vec4f) -> Limits {
    let angles = geometry::twist_and_swing(relative);
    let cone = length(angles.yz);
    // In the parent's axes: the child's X, the axis of its swing, and the spin that would turn that axis about X.
    let x = math::axes_of(relative)[0];
    let about = vec3f(0.0, select(vec2f(1.0, 0.0), angles.yz / cone, cone > 1e-6));
    let aside = cross(x, about) * select(1.0, cone / max(length(x.yz), 0.05 * cone), cone > 1e-3);
    let twist = (x + vec3f(1.0, 0.0, 0.0)) / max(1.0 + x.x, 0.01);
    let directions = mat4x3f(twist, about * about.y - aside * about.z, about * about.z + aside * about.y, about);
    return Limits(vec4f(angles, cone), math::axes_of(math::conjugate(relative)) * directions);
}

// Returns the new impulse.
fn solve_one(rows: ptr<function, block::Block>, limits: vec2f, angle: f32, direction: vec3f, impulse: f32, biased: bool) -> f32 {
    let compliance = dot(direction, (*rows).response.angular * direction);
    let unpushed = dot(direction, (*rows).rates.angular) - compliance * impulse;
    let next = drive::limit_impulse(drive::speeds(limits, angle, true, biased), unpushed, compliance);
    block::push(rows, Motion(vec3f(), direction * (next - impulse)));
    return next;
}

fn solve(rows: ptr<function, block::Block>, joint: joint_graph::Joint, ball: Limits, held: vec4f, biased: bool) -> vec4f {
    let twist = joint_state::axis_parameters(joint_graph::axis(joint, 3u)).limits;
    let about_y = joint_state::axis_parameters(joint_graph::axis(joint, 4u)).limits;
    let about_z = joint_state::axis_parameters(joint_graph::axis(joint, 5u)).limits;
    let cone = vec2f(-FAR, joint_state::parameters(joint.slot).cone);
    return vec4f(
        solve_one(rows, twist, ball.angles.x, ball.directions[0], held.x, biased),
        solve_one(rows, about_y, ball.angles.y, ball.directions[1], held.y, biased),
        solve_one(rows, about_z, ball.angles.z, ball.directions[2], held.z, biased),
        solve_one(rows, cone, ball.angles.w, ball.directions[3], held.w, biased),
    );
}

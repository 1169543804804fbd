// The fluid around one shape, the sums over its submerged part, and the drag and lift on one patch of its surface. All
// is in the shape's own axes.
import package::common::math;
import package::state::node::Motion;

struct Bath {
    // The fluid is where `dot(normal, point)` is under `depth`.
    normal: vec3f,
    depth: f32,
    // The flow past the shape's centre, and the shape's spin.
    flow: vec3f,
    spin: vec3f,
    // Drag, lift and skin drag, each times half the density.
    coefficients: vec3f,
    // From the body's centre of mass to the shape's centre.
    arm: vec3f,
    inverse_mass: f32,
    inverse_inertia: mat3x3f,
}

struct Wetted {
    // The covered volume's first moment about the shape's centre, and that volume.
    displaced: vec4f,
    // The force of drag and lift, and its torque about the body's centre of mass.
    drag: Motion,
    // The rate, per second, at which the drag would take away the relative speed.
    rate: f32,
}

fn is_dragged(bath: Bath) -> bool {
    return any(bath.coefficients != vec3f());
}

// Adds a patch of surface at a point. `area` is its outward normal times its area. Only the side that faces the flow
// feels pressure, so a convex shape's drag follows from its silhouette.
fn add_patch(sum: ptr<function, Wetted>, bath: Bath, point: vec3f, area: vec3f, is_sheet: bool) {
    let flow = bath.flow - cross(bath.spin, point);
    let size = length(area);
    let speed = length(flow);
    let onward = flow / max(speed, 1e-15);
    let normal = area * (select(1.0, -math::side_of(dot(area, flow)), is_sheet) / max(size, 1e-30));
    let along = flow - normal * dot(normal, flow);
    let facing = size * max(-dot(normal, flow), 0.0);
    let strengths = bath.coefficients * vec3f(facing, facing, size * length(along) * select(1.0, 2.0, is_sheet));
    let force = strengths.x * flow + strengths.y * (onward * dot(normal, flow) - normal * speed) + strengths.z * along;
    let arm = bath.arm + point;
    let lever = cross(arm, onward);
    (*sum).drag = Motion((*sum).drag.linear + force, (*sum).drag.angular + cross(arm, force));
    (*sum).rate += (strengths.x + strengths.y + strengths.z) * (bath.inverse_mass + dot(lever, bath.inverse_inertia * lever));
}

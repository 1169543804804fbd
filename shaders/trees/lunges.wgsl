// Estimates how far a link may lunge in a step because its motor has a new command, so that speculative contacts look
// that far ahead. The link's last motion does not show it, and a light finger can cross a whole gripper.
import package::variant;
import package::common::{settings, tables};
import package::state::joint_state;
import package::trees::model;

// How far semi-implicit substeps go from rest, as a share of the acceleration times the square of the step.
const TRAVEL_SHARE = 0.65f;
// The longest lunge of a slide, in extents of the collider.
const MOST_SLIDE = 16.0f;

// The estimate uses only the nearest axis, as if that moved nothing but this link.
fn of_link(link: u32, collider: tables::Collider) -> f32 {
    var segment = model::segment(link);
    while model::kind(segment) == model::WELD && model::climbs(segment) {
        segment = model::segment(segment.parent);
    }
    let slides = model::kind(segment) == model::SLIDE;
    // The limbs of a lone robot get new commands all the time, and have only the ground to meet.
    if !slides && !(variant::FREE_BODIES && model::kind(segment) == model::HINGE) {
        return 0.0;
    }
    let own = joint_state::axis_parameters(segment.axis_id);
    let now = joint_state::reading(segment.axis_id);
    let commands = joint_state::applied_commands(segment.axis_id);
    let wanted = commands.z + own.motor_stiffness * (commands.x - joint_state::position(now)) + own.motor_damping * (commands.y - now.z);
    let given = clamp(wanted, joint_state::min_effort(segment.axis_id, own.max_effort), own.max_effort);
    let dt = settings::time_step;
    let inertia = tables::body(collider.body).mass * select(collider.extent * collider.extent, 1.0, slides) + own.armature;
    let resistance = vec2f(inertia / (TRAVEL_SHARE * dt * dt), max(own.motor_damping / dt, 0.5 * own.motor_stiffness));
    let moved = min(abs(given - now.w) / max(resistance.x, 1e-30), abs(wanted - now.w) / max(max(resistance.x, resistance.y), 1e-30));
    return select(2.0 * collider.extent * min(moved, 1.0), min(moved, MOST_SLIDE * collider.extent), slides);
}

// What a joint's encoder reads between steps.
import package::variant;
import package::joints::{cable, coupling, geometry, point};
import package::state::{joint_graph, joint_state, node, spatial};

// An axis's position, its velocity and its motor's effort.
fn read(axis: u32) -> vec3f {
    let reading = joint_state::reading(axis);
    var motion = vec2f(joint_state::position(reading), reading.z);
    let joint = joint_graph::joint(axis / 8u);
    if joint_graph::is_cable(joint) {
        motion = cable::reading(joint.slot);
    } else if variant::COUPLINGS && joint_graph::has(joint, joint_graph::COUPLING) {
        motion = coupling::reading(joint.slot);
    } else if variant::JOINTS && point::is_read_on_demand(joint) {
        let located = geometry::locate(joint, geometry::BETWEEN_STEPS);
        let rates = geometry::rates(located, node::load(joint.parent, node::VELOCITY), node::load(joint.child, node::VELOCITY));
        motion = vec2f(spatial::component(located.position, 3u + axis % 8u), spatial::component(rates, 3u + axis % 8u));
    }
    return vec3f(motion, reading.w);
}

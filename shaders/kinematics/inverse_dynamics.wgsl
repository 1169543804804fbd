// The forces that a placed tree needs (recursive Newton-Euler), and the inertias of its subtrees. Both go up the tree as in
// the articulated-body algorithm, which gives composite inertias where no freedom gives way.
import package::common::{math, settings, tables};
import package::state::{joint_state, node, spatial};
import package::trees::{dynamics, fluid_inertia, model, work};

// The force and torque that a body needs, about a point of it that is to have an acceleration. `arm` leads from there to
// its centre of mass.
fn needed(own: tables::BodyParameters, moments: mat3x3f, arm: vec3f, spin: vec3f, acceleration: node::Motion, gravity: vec3f) -> node::Motion {
    let at_center = node::velocity_at(acceleration, arm).linear + cross(spin, cross(spin, arm));
    let torque = moments * acceleration.angular + cross(spin, moments * spin);
    return spatial::impulse_about(node::Motion(own.mass * (at_center - gravity), torque), arm);
}

// Finds the force that a segment's link needs if the rate of its freedom changes so fast. Its parent comes first.
// `work::CHANGE` holds the accelerations that those changes cause.
fn weigh(segment: model::Segment, rate_change: f32, scales_gravity: bool) {
    let index = segment.index;
    var change = node::Motion();
    if !model::is_base(segment) {
        change = node::velocity_at(work::motion(segment.parent, work::CHANGE), work::vector(index, work::OFFSET));
        change = node::add(change, model::along(segment, work::vector(index, work::DIRECTION), rate_change));
    }
    work::store_motion(index, work::CHANGE, change);
    if model::has(segment, model::HAS_BODY) {
        let own = tables::body(segment.body);
        work::store(index, work::OWN_ARM, vec4f(own.center_of_mass - segment.anchor, own.mass));
        work::store_tensor(index, work::OWN_MOMENTS, math::symmetric(own.moments, own.products));
        @if(added_to_links) fluid_inertia::take_up(segment);
        dynamics::turn_inertia(index);
        let acceleration = node::add(change, work::motion(index, work::COASTING));
        let gravity = select(settings::gravity, tables::gravity_on(own), scales_gravity);
        let spin = work::motion(index, work::VELOCITY).angular;
        work::store_motion(index, work::IMPULSE, needed(own, work::tensor(index, work::MOMENTS), work::vector(index, work::ARM), spin, acceleration, gravity));
        @if(added_to_links) {
            let arm = work::vector(index, work::ARM);
            var at_center = node::velocity_at(acceleration, arm);
            at_center.linear += cross(spin, cross(spin, arm));
            let load = fluid_inertia::load(index, node::velocity_at(work::motion(index, work::VELOCITY), arm), at_center);
            work::add_motion(index, work::IMPULSE, spatial::scale(spatial::impulse_about(load, arm), -1.0));
        }
    }
}

fn armature(segment: model::Segment) -> f32 {
    return select(0.0, joint_state::given_parameters(segment.axis_id).armature, model::has_freedom(segment));
}

// Hands a segment's subtree up to its parent, and returns it. Its children come first. `mobile` is 1 if its freedom gives way.
fn hand_up(segment: model::Segment, mobile: f32) -> dynamics::Articulated {
    let whole = dynamics::articulated(segment, true);
    dynamics::eliminate(segment, whole, 0.0, armature(segment), mobile);
    return whole;
}

// Places an articulation from its public state, between steps. Origins are then measured from the base body's.
import package::bodies::derive;
import package::common::bindings::BodyState;
import package::state::{joint_state, node};
import package::trees::{kinematics, model, work};

// Loads the base's state and every axis's. Returns the state of the base's body.
fn take_up(base: model::Segment) -> BodyState {
    let shown = derive::public_state(base.body);
    work::store(base.index, work::STATE, vec4f());
    work::store(base.index, work::ORIENTATION, shown.rotation);
    work::store(base.index, work::PIVOT, vec4f());
    work::store_motion(base.index, work::VELOCITY, node::Motion(shown.linear_velocity, shown.angular_velocity));
    for (var index = base.index + 1u; index < base.end; index++) {
        let segment = model::segment(index);
        work::store(index, work::STATE, select(vec4f(), joint_state::reading(segment.axis_id), model::has_freedom(segment)));
    }
    return shown;
}

// Places only the segments that lead to a link.
fn place_path(link: u32) {
    for (var index = model::segment(link).base; index <= link;) {
        let segment = model::segment(index);
        let is_on_path = model::leads_to(segment, link);
        if is_on_path {
            kinematics::place(segment);
        }
        index = select(max(segment.end, index + 1u), index + 1u, is_on_path);
    }
}

// What a unit rate of a placed segment's freedom adds to the velocity at its origin.
fn direction(segment: model::Segment) -> node::Motion {
    return model::along(segment, work::vector(segment.index, work::DIRECTION), 1.0);
}

// The same at a point: a column of that point's Jacobian.
fn column(segment: model::Segment, point: vec3f) -> node::Motion {
    return node::velocity_at(direction(segment), point - work::vector(segment.index, work::ORIGIN));
}

// Jobs with an invocation for each articulation: forward kinematics after a write, and impulses on links by the
// articulated-body algorithm.
import package::variant;
import package::articulation::{following, stages};
import package::common::{math, settings, tables};
import package::common::bindings::states;
import package::common::constants::NONE;
import package::jobs::job::{enter, job, Invocation};
import package::state::{body, joint_state, node, progress};
import package::trees::{fields, model, stepped, work};

fn has_tree(at: Invocation) -> bool {
    let number = enter(at, job.tree_count);
    stepped::own = select(number, 0u, number == NONE);
    return number != NONE;
}

fn follow_tree() {
    following::publish_links(stepped::base(stepped::own));
}

@compute @workgroup_size(variant::WORKGROUP)
fn follow_joints(at: Invocation) {
    if has_tree(at) {
        follow_tree();
    }
}

// Loads the trees, before `drive_bodies` leaves impulses in the links' PUSH.
@compute @workgroup_size(variant::WORKGROUP)
fn open_trees(at: Invocation) {
    if has_tree(at) {
        settings::substep = 0.0;
        stages::take_up();
    }
}

fn keep_velocity(segment: model::Segment) {
    if model::has_freedom(segment) {
        let old = joint_state::reading(segment.axis_id);
        joint_state::set_reading(segment.axis_id, vec4f(old.xy, work::load(segment.index, work::STATE).z, old.w));
    } else if model::is_base(segment) && stepped::floats(segment) {
        let arm = -math::rotate(work::load(segment.index, work::ROTATION), tables::body(segment.body).center_of_mass);
        let change = node::velocity_at(work::motion(segment.index, fields::DOWNWARD), arm);
        states[body::state_index(segment.body)].linear_velocity += change.linear;
        states[body::state_index(segment.body)].angular_velocity += change.angular;
    }
}

// Passes the impulses that `drive_bodies` left on links through the joints, as a substep of no length would.
@compute @workgroup_size(variant::WORKGROUP)
fn push_trees(at: Invocation) {
    if has_tree(at) {
        settings::substep = 0.0;
        stages::place(true, false);
        stages::factor();
        stages::end_sweep(false, false, false);
        for (var index = stepped::indices().x; index < stepped::indices().y; index++) {
            keep_velocity(model::segment(index));
        }
        progress::check_loops_ran();
    }
}

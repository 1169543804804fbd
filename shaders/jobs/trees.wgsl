// Jobs that run over trees, of which there are `job.tree_count`.
import package::plan;
import package::articulation::{kinematics, segments, stages, work};
import package::bodies::{body, derive};
import package::common::{arena, math, progress, settings, tables};
import package::common::bindings::{states, BodyState};
import package::common::constants::NONE;
import package::jobs::job::{enter, job, Invocation};
import package::joints::state;
import package::solver::node;

fn has_tree(at: Invocation) -> bool {
    let number = enter(at, job.tree_count);
    segments::join_crew(select(number, 0u, number == NONE));
    return number != NONE;
}

// Here a root's origin is its body's own.
fn follow(segment: segments::Segment) {
    let index = segment.index;
    let mount = segments::mount(index);
    let base = derive::public_state(segments::mount(segment.root).body);
    var rotation = base.rotation;
    var velocity = node::Motion(base.linear_velocity, base.angular_velocity);
    var origin = vec3f();
    if segments::is_root(segment) {
        // The energy ledger knows nothing of this state.
        arena::store_back(state::row(mount.axis / 8u, state::SWITCH), vec2f());
    } else {
        let reading = select(vec4f(), state::reading(mount.axis), segments::has_axis(segment));
        var turn = mount.direction * reading.x;
        if segments::kind(segment) == segments::BALL {
            let directions = mat3x3f(mount.direction, segments::mount(index + 1u).direction, segments::mount(index + 2u).direction);
            turn = directions * kinematics::shortened(vec3f(reading.x, state::reading(mount.axis + 1u).x, state::reading(mount.axis + 2u).x));
        }
        let placed = kinematics::below_parent(segment, mount.offset, mount.rotation, mount.direction, turn, reading);
        rotation = placed.rotation;
        velocity = placed.velocity;
        origin = work::vector(segment.parent, work::ORIGIN) + placed.offset;
    }
    work::store(index, work::ROTATION, rotation);
    work::store_vector(index, work::ORIGIN, origin);
    work::store_motion(index, work::VELOCITY, velocity);
    if segments::has(segment, segments::HAS_BODY) && !segments::is_root(segment) {
        let arm = -math::rotate(rotation, mount.anchor);
        let flags = body::DYNAMIC | (base.flags & body::ENABLED);
        states[body::state_index(mount.body)] = BodyState(base.position + (origin + arm), flags, rotation, node::velocity_at(velocity, arm).linear, velocity.angular);
    }
}

// Gives the links the public states that their base's and their joints' imply.
@compute @workgroup_size(plan::WORKGROUP)
fn follow_joints(at: Invocation) {
    if has_tree(at) {
        #each down: follow(segment);
    }
}

// Before `drive_bodies` leaves impulses in the links' PUSH.
@compute @workgroup_size(plan::WORKGROUP)
fn open_trees(at: Invocation) {
    if has_tree(at) {
        settings::substep = 0.0;
        stages::take_up(true);
    }
}

fn keep_velocity(segment: segments::Segment) {
    let mount = segments::mount(segment.index);
    if segments::has_axis(segment) {
        let old = state::reading(mount.axis);
        state::set_reading(mount.axis, vec4f(old.xy, work::load(segment.index, work::STATE).z, old.w));
    } else if segments::is_root(segment) && segments::has(segment, segments::FLOATS) {
        let arm = -math::rotate(work::load(segment.index, work::ROTATION), tables::body(mount.body).center_of_mass);
        let change = node::velocity_at(work::motion(segment.index, work::DOWNWARD), arm);
        states[body::state_index(mount.body)].linear_velocity += change.linear;
        states[body::state_index(mount.body)].angular_velocity += change.angular;
    }
}

// Passes those impulses through the joints, as a substep of no length would.
@compute @workgroup_size(plan::WORKGROUP)
fn push_trees(at: Invocation) {
    if has_tree(at) {
        settings::substep = 0.0;
        stages::place(true);
        stages::load();
        stages::end_sweep(false, false, false);
        #each down: keep_velocity(segment);
        progress::check_loops_ran();
    }
}

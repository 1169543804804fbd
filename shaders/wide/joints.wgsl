// The wide schedule's free-form joints: one dispatch for each round of a sweep.
import package::plan;
import package::common::arena;
import package::common::bindings::{arguments, params};
import package::joints::{commit, rounds};
import package::state::progress;
import package::wide::spread;

fn each_joint(at: spread::Invocation, warming: bool) {
    arena::enter(at.group.y);
    let items = spread::items(select(0u, rounds::count(arguments.x), progress::running()), at);
    rounds::visit(arguments.x, items.first, items.end, plan::LIST_LANES, warming, warming || arguments.y != 0u, warming || arguments.z != 0u);
    if items.first < items.end {
        progress::check_loops_ran();
    }
}

// Arguments: the round.
@compute @workgroup_size(plan::LIST_LANES)
fn warm_start_joints(at: spread::Invocation) {
    each_joint(at, true);
}

// Arguments: the round, whether the sweep is biased, and whether this is the first substep.
@compute @workgroup_size(plan::LIST_LANES)
fn solve_joints(at: spread::Invocation) {
    each_joint(at, false);
}

@compute @workgroup_size(plan::WORKGROUP)
fn commit_joints(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < params.joint_slots && progress::running() && progress::counter(progress::FAULTS) == 0u {
        commit::commit(id.x);
    }
}

// The wide schedule's free-form joints, solved by graph-coloured Gauss-Seidel: one dispatch for each colour of a sweep.
import package::variant;
import package::common::arena;
import package::common::bindings::{arguments, params};
import package::joints::{commit, colours};
import package::state::progress;
import package::wide::spread;

fn each_joint(at: spread::Invocation, warming: bool) {
    arena::enter(at.workgroup_index.y);
    let items = spread::items(select(0u, colours::count(arguments.x), progress::running()), at);
    colours::visit(arguments.x, items.first, items.end, variant::LIST_LANES, warming, warming || arguments.y != 0u, warming || arguments.z != 0u);
    if items.first < items.end {
        progress::check_loops_ran();
    }
}

// Arguments: the colour.
@compute @workgroup_size(variant::LIST_LANES)
fn warm_start_joints(at: spread::Invocation) {
    each_joint(at, true);
}

// Arguments: the colour, whether the sweep is biased, and whether this is the first substep.
@compute @workgroup_size(variant::LIST_LANES)
fn solve_joints(at: spread::Invocation) {
    each_joint(at, false);
}

// One joint may raise JOINT_APART while another reads the faults, so the test ignores that fault.
@compute @workgroup_size(variant::WORKGROUP)
fn commit_joints(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < params.joint_slots && progress::running() && (progress::counter(progress::FAULTS) & ~progress::JOINT_APART) == 0u {
        commit::commit(id.x);
    }
}

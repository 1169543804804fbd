// The wide schedule's substeps: one dispatch for each stage over nodes, and one for each colour of a sweep.
// A sweep's first argument is its list, which is empty in an environment that is not running.
import package::plan;
import package::bodies::commit;
import package::colouring::colours;
import package::common::{arena, progress};
import package::common::bindings::{arguments, params};
import package::solver::{integrate, leftover, sweep};

fn has_node(id: vec3u) -> bool {
    arena::enter(id.y);
    return id.x < params.body_slots && progress::running();
}

fn has_contact(id: vec3u) -> bool {
    arena::enter(id.y);
    return id.x < colours::count(arguments.x);
}

@compute @workgroup_size(plan::WORKGROUP)
fn warm_start(@builtin(global_invocation_id) id: vec3u) {
    if has_contact(id) {
        sweep::warm_start(colours::entry(arguments.x, id.x), arguments.x == colours::LEFTOVER);
    }
}

// Arguments: whether this is the first substep.
@compute @workgroup_size(plan::WORKGROUP)
fn integrate_velocities(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) {
        integrate::velocities(id.x, arguments.x != 0u);
    }
}

// Arguments: the list, the kind of sweep, and whether the nodes have moved in this step.
@compute @workgroup_size(plan::WORKGROUP)
fn solve_contacts(@builtin(global_invocation_id) id: vec3u) {
    if has_contact(id) {
        sweep::solve(colours::entry(arguments.x, id.x), arguments.x == colours::LEFTOVER, arguments.y, arguments.z != 0u);
    }
}

// Arguments: whether this is the first substep.
@compute @workgroup_size(plan::WORKGROUP)
fn integrate_positions(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) {
        integrate::positions(id.x, arguments.x != 0u);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn absorb_leftovers(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) {
        leftover::absorb(id.x);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn bounce(@builtin(global_invocation_id) id: vec3u) {
    if has_contact(id) {
        sweep::bounce(colours::entry(arguments.x, id.x), arguments.x == colours::LEFTOVER);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn check_bodies(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) {
        commit::check(id.x);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn commit_bodies(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) && progress::counter(progress::FAULTS) == 0u {
        commit::commit(id.x);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn finish_step(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x == 0u && progress::running() {
        progress::finish_step();
    }
}

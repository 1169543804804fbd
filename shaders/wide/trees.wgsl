// The wide schedule's articulations, by Featherstone's articulated-body algorithm, with an invocation for each tree.
import package::variant;
import package::articulation::{chains, stages};
import package::common::{arena, settings};
import package::common::bindings::arguments;
import package::solver::sweep;
import package::state::progress;
import package::trees::stepped;

fn has_tree(id: vec3u) -> bool {
    arena::enter(id.y);
    stepped::own = min(id.x, stepped::count() - 1u);
    return id.x < stepped::count() && progress::running();
}

fn own_base() -> u32 {
    return stepped::base(stepped::own).index;
}

fn has_awake_tree(id: vec3u) -> bool {
    return has_tree(id) && !stepped::sleeps(own_base());
}

// Arguments: the substep.
@compute @workgroup_size(variant::WORKGROUP)
fn begin_substep(@builtin(global_invocation_id) id: vec3u) {
    if has_awake_tree(id) {
        settings::substep_number = arguments.x;
        if arguments.x == 0u {
            stages::take_up();
            chains::yield_claims(own_base());
        }
        stages::place(arguments.x == 0u, false);
        stages::factor();
        progress::check_loops_ran();
    }
}

// A sweep's first argument is 1 for the chain of contacts that trees share, and 0 for each tree's own chain.
fn has_chain(id: vec3u) -> bool {
    return has_tree(id) && (arguments.x == 0u || id.x == 0u);
}

fn own_chain() -> u32 {
    return select(own_base(), chains::SHARED, arguments.x != 0u);
}

@compute @workgroup_size(variant::WORKGROUP)
fn warm_start_links(@builtin(global_invocation_id) id: vec3u) {
    if has_chain(id) {
        chains::warm_start(own_chain());
        progress::check_loops_ran();
    }
}

// Arguments: whether the chain is the shared one, the kind of sweep, and whether this is the first substep.
@compute @workgroup_size(variant::WORKGROUP)
fn solve_links(@builtin(global_invocation_id) id: vec3u) {
    if has_chain(id) {
        chains::solve(own_chain(), arguments.y);
        if arguments.x == 0u && !stepped::sleeps(own_base()) {
            let biased = arguments.y == sweep::BIASED;
            stages::end_sweep(biased, !biased, arguments.z != 0u);
        }
        progress::check_loops_ran();
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn end_step(@builtin(global_invocation_id) id: vec3u) {
    if has_awake_tree(id) {
        stages::end_step();
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn commit_trees(@builtin(global_invocation_id) id: vec3u) {
    if has_tree(id) && progress::counter(progress::FAULTS) == 0u {
        stages::commit();
    }
}

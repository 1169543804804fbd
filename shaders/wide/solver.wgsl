// The wide schedule's substeps of soft TGS (Erin Catto's soft step), and its commit. There is one dispatch for each
// stage over nodes, and one for each part of a sweep (`colouring/domains.wgsl`).
//
// A sweep's arguments are its part, its kind, and whether the overflow follows in the same workgroup. The lists are
// empty in an environment that is not running.
import package::variant;
import package::colouring::{buckets, colours, domains};
import package::common::{arena, settings};
import package::common::bindings::{arguments, params};
import package::solver::{commit, integrate, lists};
import package::state::progress;
import package::wide::spread;

fn has_node(id: vec3u) -> bool {
    arena::enter(id.y);
    return id.x < params.body_slots && progress::running();
}

fn first_list() -> u32 {
    return select(0u, colours::OVERFLOW, arguments.x == domains::OVERFLOW);
}

fn end_list() -> u32 {
    return colours::OVERFLOW + arguments.z;
}

// An invocation's first item of a list, and the end of its workgroup's.
fn share_of(list: u32, at: spread::Invocation) -> vec2u {
    let span = buckets::span(domains::number(arguments.x, at.workgroup_index.x), list);
    let spread_out = spread::items(span.y - span.x, at);
    return select(vec2u(span.x + at.lane, span.y), span.x + vec2u(spread_out.first, spread_out.end), arguments.x == domains::OVERFLOW);
}

fn end_sweep() {
    if variant::CPU_PLAN && progress::running() {
        progress::check_loops_ran();
    }
}

@compute @workgroup_size(variant::LIST_LANES)
fn warm_start(at: spread::Invocation) {
    arena::enter(at.workgroup_index.y);
    for (var list = first_list(); list < end_list(); list++) {
        let share = share_of(list, at);
        lists::warm_start(list, share.x, share.y, variant::LIST_LANES);
        storageBarrier();
    }
    end_sweep();
}

// Arguments, here and for `integrate_velocities`: the substep.
@compute @workgroup_size(variant::WORKGROUP)
fn gather_fluid(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) {
        settings::substep_number = arguments.x;
        integrate::gather_fluid(id.x, arguments.x == 0u);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn integrate_velocities(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) {
        settings::substep_number = arguments.x;
        integrate::velocities(id.x, arguments.x == 0u);
    }
}

@compute @workgroup_size(variant::LIST_LANES)
fn solve_contacts(at: spread::Invocation) {
    arena::enter(at.workgroup_index.y);
    for (var list = first_list(); list < end_list(); list++) {
        let share = share_of(list, at);
        lists::solve(list, share.x, share.y, variant::LIST_LANES, arguments.y);
        storageBarrier();
    }
    end_sweep();
}

// Arguments: the substep.
@compute @workgroup_size(variant::WORKGROUP)
fn integrate_positions(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) {
        integrate::positions(id.x, arguments.x == 0u, arguments.x + 1u == params.substeps);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn check_bodies(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) && commit::check(id.x) {
        commit::clamp_motion(id.x);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn commit_bodies(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) && progress::counter(progress::FAULTS) == 0u {
        commit::commit(id.x);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn follow_leaders(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) && progress::counter(progress::FAULTS) == 0u {
        commit::follow(id.x);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn finish_step(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x == 0u && progress::is_due() {
        progress::finish_step();
    }
}

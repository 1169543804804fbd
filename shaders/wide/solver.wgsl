// The wide schedule's substeps of soft TGS (Erin Catto's soft step), and its commit. There is one dispatch for each
// stage over nodes, and one for each colour of a sweep. A sweep's first argument is its list, which is empty in an
// environment that is not running.
import package::variant;
import package::colouring::colours;
import package::common::{arena, settings};
import package::common::bindings::{arguments, params};
import package::solver::{commit, integrate, lists};
import package::state::progress;
import package::wide::spread;

fn has_node(id: vec3u) -> bool {
    arena::enter(id.y);
    return id.x < params.body_slots && progress::running();
}

fn each_contact(at: spread::Invocation, action: u32) {
    arena::enter(at.workgroup_index.y);
    var list = arguments.x;
    loop {
        let items = spread::items(colours::count(list), at);
        lists::visit(list, items.first, items.end, variant::LIST_LANES, action, arguments.y);
        continuing {
            spread::finish_part();
            list++;
            break if list > spread::last_part();
        }
    }
}

@compute @workgroup_size(variant::LIST_LANES)
fn warm_start(at: spread::Invocation) {
    each_contact(at, lists::WARM_START);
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

// Arguments: the list, and the kind of sweep.
@compute @workgroup_size(variant::LIST_LANES)
fn solve_contacts(at: spread::Invocation) {
    each_contact(at, lists::SOLVE);
}

// Arguments: the substep.
@compute @workgroup_size(variant::WORKGROUP)
fn integrate_positions(@builtin(global_invocation_id) id: vec3u) {
    if has_node(id) {
        integrate::positions(id.x, arguments.x == 0u);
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

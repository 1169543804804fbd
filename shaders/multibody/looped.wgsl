// The kernels of the step in joint space (MuJoCo's model) for trees of any size, with one or many lanes for each
// environment. Their work is in scratch memory, so a step can be cut into dispatches anywhere.
import package::variant;
import package::common::team;
import package::common::bindings::{arguments, params, statuses};
import package::multibody::{history, stages, sweeps};
import package::state::progress;
import package::trees::{lanes, model, work};

const CONVERGED = 1u << 20u;

// Returns whether this invocation can leave at once, which one that shares barriers cannot.
fn enter(workgroup_index: u32, invocation: u32) -> bool {
    team::enter(workgroup_index, invocation);
    lanes::is_idle = !progress::running();
    @if(lanes) return false;
    @if(!lanes) return lanes::is_idle;
}

// Kept from one dispatch to the next: the first three fields of `sweeps::Counts`, and then `sweeps::Pace::run`, or
// CONVERGED once the sweeps have converged.
fn progress_so_far() -> vec4u {
    return select(vec4u(work::load_quad(0u)), vec4u(0u, 0u, 0u, CONVERGED), lanes::is_idle);
}

// The second quad of the work has the rest of `sweeps::Pace`, and then whether there are stacks.
fn counts_so_far() -> sweeps::Counts {
    let so_far = progress_so_far();
    return sweeps::Counts(so_far.x, so_far.y, so_far.z, !lanes::is_idle && work::load_quad(1u).w != 0.0);
}

fn note_pace(pace: sweeps::Pace, counts: sweeps::Counts) {
    if lanes::leads() {
        work::store_quad(1u, vec4f(pace.change, pace.ratio, pace.least, f32(counts.has_stacks)));
    }
}

fn note_progress(value: vec4u) {
    if lanes::leads() {
        work::store_quad(0u, vec4f(value));
    }
}

// Particles and sleep change what outlasts a step before its end. So such a step asks first for all the room that it
// could need.
@compute @workgroup_size(variant::TEAMS * variant::LANES)
fn reserve(@builtin(workgroup_id) workgroup_index: vec3u, @builtin(local_invocation_index) invocation: u32) {
    if !enter(workgroup_index.x, invocation) && lanes::leads() {
        let most = 4u * progress::contact_count() + 2u * model::header().attachment_count;
        progress::request_capacity(progress::CONTACT_REPORT, most, params.contact_capacity);
    }
}

// Arguments: the evaluation.
@compute @workgroup_size(variant::TEAMS * variant::LANES)
fn prepare(@builtin(workgroup_id) workgroup_index: vec3u, @builtin(local_invocation_index) invocation: u32) {
    if enter(workgroup_index.x, invocation) {
        return;
    }
    var old = history::List(history::OF_THIS_STEP, progress_so_far().x);
    var needed = progress_so_far().z;
    if arguments.x == 0u {
        old = history::List(history::OF_LAST_STEP, progress::counter(progress::OLD_CONTACTS));
        needed = 0u;
        stages::take_up(false);
    }
    let counts = stages::prepare(arguments.x, old);
    note_progress(vec4u(counts.blocks, counts.axes, max(needed, counts.needed), 0u));
    note_pace(sweeps::Pace(), counts);
    if !lanes::is_idle {
        progress::check_loops_ran();
    }
}

// Arguments: the first sweep, and the one after the last. Sweep 0 is the warm start.
@compute @workgroup_size(variant::TEAMS * variant::LANES)
fn sweep(@builtin(workgroup_id) workgroup_index: vec3u, @builtin(local_invocation_index) invocation: u32) {
    if enter(workgroup_index.x, invocation) {
        return;
    }
    let before = progress_so_far();
    let counts = counts_so_far();
    let changes = work::load_quad(1u);
    var pace = sweeps::Pace(f32(before.w), changes.x, changes.y, changes.z, before.w == CONVERGED);
    for (var number = arguments.x; number < arguments.y && lanes::most(u32(!pace.has_converged)) != 0u; number++) {
        pace = sweeps::sweep(counts, number, pace);
    }
    note_progress(vec4u(before.xyz, select(u32(pace.run), CONVERGED, pace.has_converged)));
    note_pace(pace, counts);
    if !lanes::is_idle {
        progress::check_loops_ran();
    }
}

// Arguments: the evaluation.
@compute @workgroup_size(variant::TEAMS * variant::LANES)
fn advance(@builtin(workgroup_id) workgroup_index: vec3u, @builtin(local_invocation_index) invocation: u32) {
    if enter(workgroup_index.x, invocation) {
        return;
    }
    let counts = counts_so_far();
    stages::advance(arguments.x, counts);
    var faults = 0u;
    if arguments.x + 1u == model::header().evaluations {
        faults = stages::check();
    } else {
        stages::remember(history::OF_THIS_STEP, counts);
    }
    // A step that lacks room is taken again, so what comes of it is no fault.
    if !lanes::is_idle && counts.needed <= params.contact_capacity {
        progress::raise(faults);
        progress::check_loops_ran();
    }
}

fn put_down(block_count: u32) {
    stages::remember(history::OF_LAST_STEP, sweeps::Counts(block_count, 0u, 0u, false));
    stages::commit(block_count);
}

@compute @workgroup_size(variant::TEAMS * variant::LANES)
fn commit(@builtin(workgroup_id) workgroup_index: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let leaves = enter(workgroup_index.x, invocation);
    if variant::SLEEPING && team::lane == 0u && lanes::is_idle && progress::is_due() {
        progress::finish_step();
    }
    if leaves {
        return;
    }
    let so_far = progress_so_far();
    let ends_step = lanes::leads();
    let fits = so_far.z <= params.contact_capacity;
    lanes::is_idle |= !fits || progress::counter(progress::FAULTS) != 0u;
    lanes::sync();
    @if(lanes) put_down(so_far.x);
    @if(!lanes) {
        if !lanes::is_idle {
            put_down(so_far.x);
        }
    }
    if ends_step {
        progress::request_contacts(so_far.z);
        if fits {
            statuses[progress::status_index()].contacts = select(so_far.x, progress::counter(progress::OLD_CONTACTS), lanes::is_idle);
            progress::check_loops_ran();
            if !variant::PARTICLES {
                progress::finish_step();
            }
        }
    }
}

// Ends a step that has particles, which are committed after the bodies.
@compute @workgroup_size(variant::TEAMS * variant::LANES)
fn finish_step(@builtin(workgroup_id) workgroup_index: vec3u, @builtin(local_invocation_index) invocation: u32) {
    if !enter(workgroup_index.x, invocation) && lanes::leads() {
        progress::finish_step();
    }
}

// Whole steps in joint space (MuJoCo's model) in one dispatch, with one lane for each environment and its state in
// registers throughout. Only the flattener can compile this kernel.
import package::variant;
import package::common::arena;
import package::common::bindings::{arguments, params, statuses};
import package::multibody::{history, stages, sweeps};
import package::state::{marks, progress};
import package::trees::{integration, model, work};
import package::trees::model::unrolled;

// Keeps the state that a step starts from, or goes back to it.
fn checkpoint(restores: bool) {
    for (var index = 0u; unrolled(index < model::segment_count()); index++) {
        for (var quad = 0u; unrolled(quad < 2u && integration::moves(model::segment(index))); quad++) {
            work::store(index, quad + select(work::SAVED, work::STATE, restores), work::load(index, quad + select(work::STATE, work::SAVED, restores)));
        }
    }
    for (var number = 0u; unrolled(number < model::header().axis_count); number++) {
        let saved = work::of_axis(number, work::SAVED_IMPULSES);
        if restores {
            work::store_axis(number, work::IMPULSES, saved.xyxy);
            work::store_axis(number, work::EFFORT, vec4f(saved.z, vec3f()));
        } else {
            work::store_axis(number, work::SAVED_IMPULSES, vec4f(work::of_axis(number, work::IMPULSES).xy, work::of_axis(number, work::EFFORT).xx));
        }
    }
}

struct Outcome {
    faults: u32,
    // The blocks of the last whole step, and the most that any evaluation has found.
    blocks: u32,
    needed: u32,
}

fn is_sound(outcome: Outcome) -> bool {
    return outcome.faults == 0u && outcome.needed <= params.contact_capacity;
}

fn step(before: Outcome) -> Outcome {
    var outcome = before;
    var old = history::List(history::OF_LAST_STEP, before.blocks);
    checkpoint(false);
    for (var evaluation = 0u; evaluation < model::header().evaluations; evaluation++) {
        let counts = stages::prepare(evaluation, old);
        var number = 0u;
        var pace = sweeps::Pace();
        loop {
            pace = sweeps::sweep(counts, number, pace);
            number++;
            continuing {
                break if pace.has_converged;
            }
        }
        stages::advance(evaluation, counts);
        outcome.needed = max(outcome.needed, counts.needed);
        let is_last = evaluation + 1u == model::header().evaluations;
        if is_last {
            outcome.faults |= stages::check();
        }
        old = history::List(select(history::OF_THIS_STEP, history::OF_LAST_STEP, is_last && is_sound(outcome)), counts.blocks);
        stages::remember(old.which, counts);
    }
    if is_sound(outcome) {
        outcome.blocks = old.count;
    } else {
        checkpoint(true);
    }
    return outcome;
}

// `follows` is as for `stages::take_up`. Returns whether the environment was loaded into the working memory.
fn take_steps(follows: bool) -> bool {
    if !progress::running() {
        if variant::SLEEPING && progress::is_due() {
            progress::finish_step();
        }
        return false;
    }
    let at = progress::status_index();
    // An environment that rejoins in a replay takes only the steps that it has missed.
    let missed = bitcast<i32>(params.replay_until - arguments.y - statuses[at].clock);
    let wanted = select(arguments.x, min(arguments.x, u32(max(missed, 0))), params.replaying != 0u);
    if wanted == 0u {
        return false;
    }
    stages::take_up(follows);
    var outcome = Outcome(progress::counter(progress::FAULTS), progress::counter(progress::OLD_CONTACTS), 0u);
    var taken = 0u;
    loop {
        outcome = step(outcome);
        taken += u32(is_sound(outcome));
        continuing {
            break if taken == wanted || !is_sound(outcome);
        }
    }
    progress::check_loops_ran();
    if taken != 0u && (progress::counter(progress::FAULTS) & progress::CUT_SHORT) == 0u {
        stages::commit(outcome.blocks);
        progress::check_loops_ran();
        progress::count_steps(taken);
        progress::set_counter(progress::OLD_CONTACTS, outcome.blocks);
    }
    progress::request_contacts(outcome.needed);
    // A step that lacked room is taken again, so what came of it is no fault.
    if outcome.needed <= params.contact_capacity {
        progress::raise(outcome.faults);
        statuses[at].faults = progress::counter(progress::FAULTS);
        statuses[at].contacts = outcome.blocks;
        if variant::SLEEPING {
            marks::end_step();
        }
    }
    return true;
}

// A lane takes several environments in turn, so that it takes up the parameters that they share only once.
// Arguments: how many steps, and how many more follow in the same submit.
@compute @workgroup_size(variant::TEAMS)
fn steps(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    var has_parameters = false;
    for (var env = id.x; env < params.env_count; env += variant::TEAMS * workgroups.x) {
        arena::enter(env);
        has_parameters |= take_steps(has_parameters && params.table_stride == 0u && !variant::MOTOR_DYNAMICS);
    }
}

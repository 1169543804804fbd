// The stages of a step that run over trees. Each takes the tree of `segments::crew`, or all of a resident forest.
import package::plan;
import package::articulation::{balance, dynamics, exchange, kinematics, rows, segments};
import package::bodies::commit as body_commit;
import package::joints::state;

fn take_up(starts_step: bool) {
    #each grouped: exchange::take_up(segment, starts_step);
}

fn place(starts_step: bool) {
    #each down: kinematics::place(segment); then balance::settle(segment, starts_step);
}

// Applies forces, and readies the tree for constraints. It must have been placed.
fn load() {
    if plan::PARTICLES && !plan::IN_JOB {
        #each looped: exchange::fetch_link(segment, segments::mount(segment.index));
    }
    @if(media) {
        #each looped: exchange::soak(segment);
    }
    #each down: dynamics::gather_loads(segment); then balance::cancel_bias(segment);
    #each up: dynamics::factor(segment); then balance::open_ledger(segment);
    #each down: dynamics::find_response(segment);
    if (plan::JOINTS || plan::PARTICLES) && !plan::IN_JOB {
        #each looped: exchange::show(segment);
    }
}

// After the contacts and the free-form joints, so that the tree's limits have the last word.
fn solve_rows(biased: bool) {
    if plan::DRIVES {
        #each tour: rows::enter(segment, biased); then rows::leave(segment);
    }
}

// A sweep that is neither biased nor a relax is outside the substeps.
fn end_sweep(biased: bool, relaxed: bool, first: bool) {
    #each down: rows::catch_up(segment, relaxed); then balance::close_ledger(segment, biased);
    if biased {
        #each down: kinematics::advance(segment);
    } else if relaxed && state::keeps_totals() {
        #each down: dynamics::begin_reaction(segment);
        #each up: dynamics::hand_up_reaction(segment);
        #each looped: exchange::add_reaction(segment, first);
    }
}

fn end_step() {
    if plan::RESTITUTION {
        end_sweep(false, false, false);
    }
    place(false);
    check();
}

// Once the tree has been placed for the last time.
fn check() {
    var sums = vec2f();
    #each down: sums += kinematics::finish(segment);
    let means = sums / f32(segments::crew_size());
    body_commit::check_sizes(vec3f(means.x), vec3f(means.y), vec3f());
}

// It follows the commit of the other bodies, since one may be a base.
fn commit() {
    #each looped: exchange::commit(segment);
}

// Between the dispatches of one step.
fn set_aside() {
    #each looped: exchange::set_aside(segment);
}

// The stages of the rigid step that run over trees. `trees/stepped.wgsl` says which trees this invocation takes.
import package::variant;
import package::articulation::{balance, exchange, factors, motion, reactions, rows};
import package::state::{joint_state, node};
import package::trees::{dynamics, fields, kinematics, lanes, model, stepped, work};
import package::trees::model::unrolled;

// What `walk` and `each_segment` do.
const PLACE = 0u;
const GATHER_LOADS = 1u;
const FACTOR = 2u;
const FIND_RESPONSE = 3u;
const TAKE_UP = 4u;
const FLUID_FORCES = 5u;
const SHOW = 6u;
const COMMIT = 7u;
const NOTE_IMPACT = 8u;

// Called before a substep's impacts and again after them, which leaves in IMPACT what they added to PUSH.
fn note_impact(index: u32) {
    work::store_motion(index, fields::IMPACT, node::subtract(work::motion(index, fields::PUSH), work::motion(index, fields::IMPACT)));
}

fn act(action: u32, segment: model::Segment) {
    if !stepped::is_stepped(segment) {
        return;
    }
    switch action {
        case PLACE { kinematics::place(segment); }
        case GATHER_LOADS { factors::gather_loads(segment); }
        case FACTOR { factors::factor(segment); }
        case FIND_RESPONSE { factors::find_response(segment); }
        case TAKE_UP { exchange::take_up(segment); }
        case FLUID_FORCES { @if(media) dynamics::add_fluid_forces(segment, work::vector(segment.base, fields::START_CENTER)); }
        case SHOW { exchange::show(segment); }
        case COMMIT { exchange::commit(segment); }
        case NOTE_IMPACT { @if(restitution) note_impact(segment.index); }
        default {}
    }
}

// Children first to factor, and otherwise parents first. Several lanes go level by level.
fn walk(action: u32) {
    let rises = action == FACTOR;
    @if(lanes) {
        let count = model::header().level_count;
        for (var number = 0u; number < count; number++) {
            let level = model::level(select(number, count - 1u - number, rises));
            for (var quad = level.first + lanes::first(); quad < level.end; quad += variant::LANES) {
                act(action, model::segment(model::listed(quad)));
            }
            lanes::sync();
        }
    }
    @if(!lanes) {
        let span = stepped::indices();
        for (var index = span.x; unrolled(index < span.y); index++) {
            act(action, model::segment(select(index, span.x + span.y - 1u - index, rises)));
        }
    }
}

// In any order, and in a loop even in an unrolled kernel.
fn each_segment(action: u32) {
    let span = stepped::indices();
    for (var index = span.x; index < model::rolled(span.y); index += variant::LANES) {
        act(action, model::segment(index));
    }
    lanes::sync();
}

fn take_up() {
    each_segment(TAKE_UP);
}

// Forward kinematics and loads. Called before each substep, and after the last.
fn place(starts_step: bool, ends_step: bool) {
    walk(PLACE);
    if variant::MEDIA && !variant::IN_JOB && !ends_step {
        each_segment(FLUID_FORCES);
    }
    @if(lanes) each_segment(GATHER_LOADS);
    @if(!lanes) walk(GATHER_LOADS);
    for (var number = stepped::numbers().x; unrolled(number < stepped::numbers().y); number += variant::LANES) {
        if stepped::is_stepped(stepped::base(number)) {
            balance::settle(stepped::base(number), starts_step, ends_step);
        }
    }
    lanes::sync();
}

// Readies the trees for constraints. They must have been placed.
fn factor() {
    walk(FACTOR);
    walk(FIND_RESPONSE);
    if (variant::JOINTS || variant::PARTICLES) && !variant::IN_JOB {
        each_segment(SHOW);
    }
}

// Solves the trees' own rows, after the contacts and the free-form joints so that a tree's limits have the last word. A
// sweep that is neither biased nor relaxing is a pass over impacts.
fn end_sweep(biased: bool, relaxed: bool, is_first: bool) {
    var is_overloaded = false;
    for (var number = stepped::numbers().x; unrolled(number < stepped::numbers().y); number += variant::LANES) {
        let base = stepped::base(number);
        if stepped::is_stepped(base) {
            if biased || variant::DRIVES {
                rows::solve(base, biased);
            }
            let own = rows::catch_up(base, biased, relaxed);
            work::store(base.index, fields::OVERLOADED, vec4f(f32(own)));
            is_overloaded |= own;
            if biased {
                motion::advance(base);
            }
        }
    }
    // Few sweeps need reactions or a new factorisation, so an unrolled kernel has one copy of that code for all trees.
    let end = select(0u, model::rolled(stepped::numbers().y), (!relaxed && is_overloaded) || (relaxed && joint_state::keeps_totals()));
    for (var number = stepped::numbers().x; number < end; number += variant::LANES) {
        let base = stepped::base(number);
        if stepped::is_stepped(base) && relaxed {
            reactions::add_to_totals(base, is_first, false);
        } else if variant::DRIVES && stepped::is_stepped(base) && work::load(base.index, fields::OVERLOADED).x != 0.0 {
            factors::unfold_motors(base);
        }
    }
    lanes::sync();
}

// The trees must have been placed for the last time.
fn finish() {
    for (var number = stepped::numbers().x; unrolled(number < stepped::numbers().y); number += variant::LANES) {
        if stepped::is_stepped(stepped::base(number)) {
            motion::finish(stepped::base(number));
        }
    }
    for (var number = stepped::numbers().x; number < select(0u, stepped::numbers().y, joint_state::keeps_totals()); number += variant::LANES) {
        if stepped::is_stepped(stepped::base(number)) {
            reactions::add_to_totals(stepped::base(number), false, true);
        }
    }
    lanes::sync();
}

fn end_step() {
    place(false, true);
    finish();
}

fn commit() {
    each_segment(COMMIT);
}

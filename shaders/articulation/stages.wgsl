// The stages of the rigid step that run over trees. `trees/stepped.wgsl` says which trees this invocation takes.
import package::variant;
import package::articulation::{balance, exchange, factors, motion, reactions, rows};
import package::state::{joint_state, node};
import package::trees::{dynamics, fields, kinematics, lanes, model, stepped, work};
import package::trees::model::unrolled;

// A *walk* takes parents first, or children first if it `rises`. Several lanes go level by level, and one lane has a single
// level. Each walk has a loop of its own: drivers inline every case of a `switch` before they fold it, which takes seconds.
fn level_count() -> u32 {
    @if(lanes) return model::header().level_count;
    @if(!lanes) return 1u;
}

fn level(number: u32, rises: bool) -> vec2u {
    @if(lanes) {
        let own = model::level(select(number, level_count() - 1u - number, rises));
        return vec2u(own.first + lanes::first(), own.end);
    }
    @if(!lanes) return stepped::indices();
}

fn segment_at(at: u32, span: vec2u, rises: bool) -> model::Segment {
    @if(lanes) return model::segment(model::listed(at));
    @if(!lanes) return model::segment(select(at, span.x + span.y - 1u - at, rises));
}

fn place_segments() {
    for (var number = 0u; unrolled(number < level_count()); number++) {
        let span = level(number, false);
        for (var at = span.x; unrolled(at < span.y); at += variant::LANES) {
            let segment = segment_at(at, span, false);
            if stepped::is_stepped(segment) {
                kinematics::place(segment);
            }
        }
        lanes::sync();
    }
}

fn factor_segments() {
    for (var number = 0u; unrolled(number < level_count()); number++) {
        let span = level(number, true);
        for (var at = span.x; unrolled(at < span.y); at += variant::LANES) {
            let segment = segment_at(at, span, true);
            if stepped::is_stepped(segment) {
                factors::factor(segment);
            }
        }
        lanes::sync();
    }
}

fn find_responses() {
    for (var number = 0u; unrolled(number < level_count()); number++) {
        let span = level(number, false);
        for (var at = span.x; unrolled(at < span.y); at += variant::LANES) {
            let segment = segment_at(at, span, false);
            if stepped::is_stepped(segment) {
                factors::find_response(segment);
            }
        }
        lanes::sync();
    }
}

// The other stages go in any order, and in a loop even in an unrolled kernel.
fn first_index() -> u32 {
    return stepped::indices().x;
}

fn end_index() -> u32 {
    return model::rolled(stepped::indices().y);
}

fn take_up() {
    for (var index = first_index(); index < end_index(); index += variant::LANES) {
        if stepped::is_stepped(model::segment(index)) {
            exchange::take_up(model::segment(index));
        }
    }
    lanes::sync();
}

fn add_fluid_forces() {
    for (var index = first_index(); index < end_index(); index += variant::LANES) {
        if stepped::is_stepped(model::segment(index)) {
            @if(media) dynamics::add_fluid_forces(model::segment(index), work::vector(model::segment(index).base, fields::START_CENTER));
        }
    }
    lanes::sync();
}

// This one stage is written out in an unrolled kernel.
fn gather_loads() {
    for (var index = first_index(); unrolled(index < stepped::indices().y); index += variant::LANES) {
        if stepped::is_stepped(model::segment(index)) {
            factors::gather_loads(model::segment(index));
        }
    }
    lanes::sync();
}

fn show() {
    for (var index = first_index(); index < end_index(); index += variant::LANES) {
        if stepped::is_stepped(model::segment(index)) {
            exchange::show(model::segment(index));
        }
    }
    lanes::sync();
}

// Called before a substep's impacts and again after them, which leaves in IMPACT what they added to PUSH.
fn note_impacts() {
    for (var index = first_index(); index < end_index(); index += variant::LANES) {
        if stepped::is_stepped(model::segment(index)) {
            work::store_motion(index, fields::IMPACT, node::subtract(work::motion(index, fields::PUSH), work::motion(index, fields::IMPACT)));
        }
    }
    lanes::sync();
}

// Forward kinematics and loads. Called before each substep, and after the last.
fn place(starts_step: bool, ends_step: bool) {
    place_segments();
    if variant::MEDIA && !variant::IN_JOB && !ends_step {
        add_fluid_forces();
    }
    gather_loads();
    for (var number = stepped::numbers().x; unrolled(number < stepped::numbers().y); number += variant::LANES) {
        if stepped::is_stepped(stepped::base(number)) {
            balance::settle(stepped::base(number), starts_step, ends_step);
        }
    }
    lanes::sync();
}

// Readies the trees for constraints. They must have been placed.
fn factor() {
    factor_segments();
    find_responses();
    if (variant::JOINTS || variant::PARTICLES) && !variant::IN_JOB {
        show();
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
    for (var index = first_index(); index < end_index(); index += variant::LANES) {
        if stepped::is_stepped(model::segment(index)) {
            exchange::commit(model::segment(index));
        }
    }
    lanes::sync();
}

// The stages of the step in joint space (MuJoCo's model). Each runs over a whole environment, shared among its lanes.
//
// A step is one or more evaluations of the forces: `prepare`, then sweeps until they converge, then `advance`.
import package::variant;
import package::common::{settings};
import package::common::bindings::params;
import package::common::constants::{NONE, RUNAWAY_DISTANCE, RUNAWAY_SPEED};
import package::joints::{commit as joint_commit, point};
import package::multibody::{attachments, axes, blocks, carrying, cone, culling, dedicated, exchange, history, listing, reactions, stacks};
import package::multibody::sweeps::Counts;
import package::state::{joint_state, joint_graph, progress};
import package::trees::{dynamics, integration, kinematics, lanes, model, work};
import package::trees::model::unrolled;

// A *walk* goes level by level: parents first, or children first if it `rises`. Each stage has a loop of its own, since
// drivers inline every case of a `switch` before they fold it, which takes seconds.
fn level(number: u32, rises: bool) -> vec2u {
    let own = model::level(select(number, model::header().level_count - 1u - number, rises));
    return vec2u(own.first, own.end);
}

fn segment_at(span: vec2u, place: u32, rises: bool) -> model::Segment {
    return model::segment(model::listed(select(span.x + place, span.y - 1u - place, rises)));
}

fn place_segments() {
    for (var number = 0u; unrolled(number < model::header().level_count); number++) {
        let span = level(number, false);
        for (var place = lanes::first(); unrolled(place < span.y - span.x); place += variant::LANES) {
            kinematics::place(segment_at(span, place, false));
        }
        lanes::sync();
    }
}

fn factor(damped: bool) {
    for (var number = 0u; unrolled(number < model::header().level_count); number++) {
        let span = level(number, true);
        for (var place = lanes::first(); unrolled(place < span.y - span.x); place += variant::LANES) {
            dynamics::factor(segment_at(span, place, true), damped);
        }
        lanes::sync();
    }
}

fn lower(damped: bool) {
    for (var number = 0u; unrolled(number < model::header().level_count); number++) {
        let span = level(number, false);
        for (var place = lanes::first(); unrolled(place < span.y - span.x); place += variant::LANES) {
            dynamics::lower(segment_at(span, place, false), damped);
        }
        lanes::sync();
    }
}

fn gather_loads(segment: model::Segment) {
    if dynamics::is_pushed(segment) {
        _ = dynamics::gather_loads(segment);
    }
}

fn whiten(segment: model::Segment) {
    if model::has(segment, model::IS_TERM) || (model::has_axis(segment) && (variant::UNROLLED || axes::has_row(segment.axis))) {
        axes::whiten(segment);
    }
}

// Loads an environment into the working memory. `follows` says that this memory still holds another environment, which
// shares its parameters with this one.
fn take_up(follows: bool) {
    var is_alike = follows && !variant::JOINTS;
    for (var index = lanes::first(); index < model::rolled(model::segment_count()); index += variant::LANES) {
        is_alike &= exchange::take_up_segment(model::segment(index), follows);
    }
    for (var number = lanes::first(); number < model::rolled(model::header().axis_count); number += variant::LANES) {
        exchange::take_up_axis(model::axis(number), follows && !variant::JOINTS);
    }
    @if(dedicated) {
        if !is_alike {
            dedicated::take_up_parameters();
        }
        dedicated::take_up_history(progress::counter(progress::OLD_CONTACTS));
    }
    @if(unrolled && !dedicated) {
        for (var slot = 0u; slot < model::rolled(model::header().collider_count) && !is_alike; slot++) {
            culling::take_up(slot);
        }
    }
    lanes::sync();
}

fn apply_forces() {
    let header = model::header();
    @if(media) {
        for (var index = lanes::first(); index < model::rolled(header.segment_count); index += variant::LANES) {
            dynamics::add_fluid_forces(model::segment(index), vec3f());
        }
    }
    for (var number = lanes::first(); unrolled(number < header.single_count); number += variant::LANES) {
        axes::drive(model::axis(number));
    }
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
        gather_loads(model::segment(index));
    }
    lanes::sync();
    for (var number = header.single_count; unrolled(number < header.axis_count && variant::JOINTS && lanes::leads()); number++) {
        axes::drive(model::axis(number));
    }
    lanes::sync();
}

// Finds the response of each axis that has a row. Returns how many a sweep is to visit.
fn prepare_axes() -> u32 {
    let count = model::header().axis_count;
    if !variant::DRIVES && !variant::BALL_LIMITS {
        return 0u;
    }
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
        whiten(model::segment(index));
    }
    lanes::sync();
    var listed = 0u;
    for (var first = 0u; unrolled(first < count); first += variant::LANES) {
        let number = first + lanes::first();
        let is_listed = number < count && (variant::UNROLLED || axes::has_row(number));
        let places = lanes::places(u32(is_listed));
        if is_listed {
            work::store_axis(number, work::RESPONSE, vec4f(axes::response(model::axis(number)), work::of_axis(number, work::RESPONSE).yzw));
            work::store_axis(listed + places.x, work::LISTED, vec4f(f32(number)));
        }
        listed += places.y;
    }
    return listed;
}

fn prepare(evaluation: u32, old: history::List) -> Counts {
    settings::substep_number = evaluation / integration::STAGES;
    if evaluation == 0u {
        for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
            integration::count_steered_step(model::segment(index));
        }
        lanes::sync();
    }
    place_segments();
    var needed = 0u;
    @if(dedicated) { needed = dedicated::collide_pairs(); }
    @if(!dedicated) { needed = listing::all_blocks(); }
    apply_forces();
    factor(false);
    if variant::PARTICLES && evaluation % integration::STAGES == 0u {
        for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
            carrying::begin_substep(model::segment(index));
        }
        lanes::sync();
    }
    var counts = Counts(min(needed, params.contact_capacity), prepare_axes(), needed, false);
    @if(!dedicated) { counts.has_stacks = stacks::exist(counts.blocks); }
    @if(dedicated) dedicated::build_all();
    @if(!dedicated) {
        for (var block = lanes::first(); block < counts.blocks; block += variant::LANES) {
            blocks::build(block, old);
        }
    }
    lanes::sync();
    return counts;
}

fn advance(evaluation: u32, counts: Counts) {
    let is_last = evaluation + 1u == model::header().evaluations;
    @if(dedicated) dedicated::keep_impulses();
    lower(false);
    if variant::REACTIONS {
        if is_last && lanes::leads() {
            reactions::find(counts.blocks);
        }
        lanes::sync();
    }
    // MuJoCo solves its constraints without the implicit damping, and applies that afterwards.
    if variant::IMPLICIT_DAMPING && variant::DRIVES {
        factor(true);
        lower(true);
    }
    if variant::IMPLICIT {
        for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
            dynamics::steady_spin(model::segment(index));
        }
        lanes::sync();
    }
    @if(!dedicated) stacks::hold(counts.blocks, counts.has_stacks);
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
        integration::advance_rate(model::segment(index), evaluation % integration::STAGES);
    }
    lanes::sync();
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
        integration::advance_position(model::segment(index));
    }
    lanes::sync();
    if variant::PARTICLES && (evaluation + 1u) % integration::STAGES == 0u {
        place_segments();
        for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
            carrying::end_substep(model::segment(index));
        }
        lanes::sync();
    }
}

fn remember(which: u32, counts: Counts) {
    @if(dedicated) {
        if which == history::OF_LAST_STEP {
            dedicated::end_step();
        }
    }
    @if(!dedicated) {
        for (var block = lanes::first(); block < counts.blocks; block += variant::LANES) {
            history::remember(which, block);
        }
    }
}

// Returns a step's faults, after its last evaluation.
fn check() -> u32 {
    var is_finite = true;
    var most = vec2f();
    for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
        is_finite &= integration::is_finite(model::segment(index));
        most = max(most, integration::sizes(model::segment(index)));
    }
    let is_wild = most.x > RUNAWAY_SPEED || most.y > RUNAWAY_DISTANCE;
    return select(progress::NOT_FINITE, select(0u, progress::RUNAWAY, is_wild), is_finite);
}

// The efforts of free-form joints' motors are the impulses of their blocks.
fn note_efforts(block_count: u32) {
    for (var number = 0u; number < model::rolled(model::header().attachment_count); number++) {
        let own = model::attachment(number);
        if attachments::role(own.part) == attachments::PASSIVE {
            let axis = attachments::axis_of(vec4u(NONE, own.joint, own.part, 0u));
            let key = vec4u(NONE, own.joint, own.part + attachments::MOTOR, attachments::ALONG);
            let impulse = cone::net(history::find(history::List(history::OF_LAST_STEP, block_count), key, NONE, 0u))[0];
            joint_state::set_reading(axis, vec4f(joint_state::reading(axis).xyz, impulse * settings::substep_rate));
        }
    }
}

// Stores the state that lasts between steps. `remember` must have stored the blocks' impulses.
fn commit(block_count: u32) {
    @if(dedicated) dedicated::list(history::OF_LAST_STEP);
    place_segments();
    for (var index = lanes::first(); index < model::rolled(model::segment_count()); index += variant::LANES) {
        exchange::commit_segment(model::segment(index));
    }
    for (var number = lanes::first(); number < model::rolled(model::header().axis_count); number += variant::LANES) {
        exchange::commit_axis(model::axis(number));
    }
    if variant::GENERAL_JOINTS && lanes::leads() {
        note_efforts(block_count);
    }
    lanes::sync();
    // The axes of free-form joints are measured from their bodies' new state.
    let has_axes = variant::JOINTS && (variant::THRUSTERS || variant::SIX_AXES || variant::GENERAL_JOINTS);
    for (var slot = lanes::first(); has_axes && slot < params.joint_slots; slot += variant::LANES) {
        let joint = joint_graph::joint(slot);
        if (joint.form & (joint_graph::PRESENT | joint_graph::COUPLING | joint_graph::ARTICULATED)) == joint_graph::PRESENT && !point::is_read_on_demand(joint) {
            _ = joint_commit::measure(joint, false);
        }
    }
}

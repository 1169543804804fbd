// Resolves the impacts of a substep, before its forces and its sweeps, by generalised reflections (Smith et al. 2012).
//
// A *reflection* finds the bouncy contacts that are about to hit, and solves them together with all that is rigid:
// joints, and contacts that do not bounce. Other bouncy contacts wait for a later reflection, so an impact runs along a
// line of balls from one to the next. Only what the impact has reached is visited.
import package::variant;
import package::articulation::{chains, stages};
import package::colouring::{colours, overflow};
import package::common::team;
import package::common::bindings::params;
import package::common::constants::NONE;
import package::impacts::{contacts, joints};
import package::impacts::contacts::Pass;
import package::joints::colours as joint_colours;
import package::solver::lists;
import package::state::{body, contact, joint_graph, node, progress, spatial, strikes};
import package::trees::{lanes, model, stepped};

// A line of balls takes three passes for each ball.
const MOST_PASSES = 600u;
const LEAST_PASSES = 4u;
// An extrapolation (`contacts::MOST_LEAP`) leaves a light body with a great speed, which the next passes take out.
const PASSES_AFTER_LEAP = 16u;
// The cost of a visit to a link, in loop iterations.
const LINK_ITERATIONS = 8u;

fn is_due(running: bool) -> bool {
    return running && strikes::load(strikes::DUE) != 0u;
}

fn most_passes() -> u32 {
    var items = progress::contact_count() + params.joint_slots + params.body_slots;
    @if(articulations) {
        items += LINK_ITERATIONS * (items + model::segment_count());
    }
    return clamp(ITERATIONS / (items / variant::LANES + select(4u, 3u * variant::COLOURS, variant::COLOURED)), LEAST_PASSES, MOST_PASSES);
}

fn is_free(index: u32) -> bool {
    let own = body::load(index);
    return variant::FREE_BODIES && own.kind == body::DYNAMIC && body::is_stepped(own) && joint_graph::segment_of(index) == NONE;
}

// In the first substep a node's VELOCITY includes the warm start, and a bounce must not take that for an approach. So
// VELOCITY and UNPUSHED change places while impacts are resolved.
fn swap(index: u32) {
    let velocity = node::load(index, node::VELOCITY);
    node::store(index, node::VELOCITY, node::load(index, node::UNPUSHED));
    node::store(index, node::UNPUSHED, velocity);
}

// Until `end`, each free node's DELTA holds its velocity from before the impacts.
fn begin(is_active: bool, in_first_substep: bool) -> Pass {
    for (var index = team::lane; index < select(0u, params.body_slots, is_active); index += variant::LANES) {
        if is_free(index) {
            overflow::absorb(index);
            if in_first_substep {
                swap(index);
            }
            node::store(index, node::DELTA, node::load(index, node::VELOCITY));
        }
    }
    @if(articulations) stages::note_impacts();
    lanes::sync();
    return Pass(u32(is_active), 0u, true, in_first_substep, false);
}

// A struck node's velocity changed only part of the way through the substep. So its DELTA is left as the correction
// that `integrate::positions` adds to its move.
fn end(is_active: bool, in_first_substep: bool) {
    for (var index = team::lane; index < select(0u, params.body_slots, is_active); index += variant::LANES) {
        let time = strikes::time(index);
        if !is_free(index) {
            strikes::clear(strikes::TIMES + index);
            continue;
        }
        if time != 0.0 {
            let change = node::subtract(node::load(index, node::VELOCITY), node::load(index, node::DELTA));
            node::store(index, node::UNPUSHED, node::add(node::load(index, node::UNPUSHED), change));
            node::store(index, node::DELTA, spatial::scale(change, -time));
        }
        if in_first_substep {
            swap(index);
        }
    }
    @if(articulations) stages::note_impacts();
    if is_active && team::lane == 0u {
        strikes::clear(strikes::BUSY);
        strikes::clear(strikes::SPEED);
        strikes::clear(strikes::PUSHED_LINK);
    }
    lanes::sync();
}

fn each_joint(now: Pass) {
    @if(joints) {
        for (var colour = 0u; colour < joint_graph::header().colour_count; colour++) {
            let runs = select(0u, joint_colours::count(colour), now.number != 0u && !now.detects);
            for (var run = team::lane; run < runs; run += variant::LANES) {
                var slot = joint_colours::first_of(colour, run);
                for (var left = params.joint_slots; slot != NONE && left > 0u; left--) {
                    let joint = joint_graph::joint(slot);
                    joints::visit(joint, now);
                    slot = joint.next;
                }
            }
            lanes::sync();
        }
    }
}

fn each_listed(list_count: u32, now: Pass) {
    contact::by_place = true;
    for (var list = 0u; list < list_count; list++) {
        for (var index = team::lane; index < select(0u, colours::count(list), now.number != 0u); index += variant::LANES) {
            contacts::visit(colours::entry(list, index), lists::context_of(list), now);
        }
        lanes::sync();
    }
    contact::by_place = false;
    if variant::OVERFLOWS {
        let has_pushed = now.number != 0u && !now.detects && colours::count(colours::OVERFLOW) != 0u;
        for (var index = team::lane; index < select(0u, params.body_slots, has_pushed); index += variant::LANES) {
            let before = node::load(index, node::VELOCITY);
            overflow::absorb(index);
            let change = node::subtract(node::load(index, node::VELOCITY), before);
            if spatial::inner(change, change) != 0.0 {
                strikes::strike(index, 0.0);
            }
        }
        lanes::sync();
    }
}

fn each_in_chain(chain: u32, now: Pass) {
    var slot = chains::first(chain);
    for (var left = params.contact_capacity; slot != NONE && left > 0u; left--) {
        var context = chains::context_of(slot, 0.0);
        // An impact has no warm start to flutter with.
        context.is_overflow = false;
        contacts::visit(slot, context, now);
        slot = chains::next(slot);
    }
}

// The shared chain, and then the trees' own.
fn each_chained(now: Pass) {
    for (var stage = 0u; stage < 2u; stage++) {
        let end = select(0u, select(stepped::count(), 1u, stage == 0u), now.number != 0u);
        for (var number = team::lane; number < end; number += variant::LANES) {
            each_in_chain(select(stepped::base(number).index, chains::SHARED, stage == 0u), now);
        }
        lanes::sync();
    }
}

// Whether the trees' limits and motors must now answer.
fn has_pushed_link(now: Pass) -> bool {
    return variant::DRIVES && now.number != 0u && !now.detects && strikes::load(strikes::PUSHED_LINK) == now.number;
}

// The next pass. Its number is 0 if there is none.
fn after(now: Pass) -> Pass {
    let is_busy = strikes::load(strikes::BUSY) == now.number;
    let goes_on = now.number != 0u && (is_busy || !now.detects) && now.number < most_passes();
    return Pass(select(0u, now.number + 1u, goes_on), select(0u, now.age + 1u, is_busy), !is_busy, now.in_first_substep, now.number + PASSES_AFTER_LEAP < most_passes());
}

// Resolves a substep's impacts, in any kernel but the unrolled one. Every lane of the workgroup must call it.
fn resolve(running: bool, list_count: u32, in_first_substep: bool) {
    let is_active = is_due(running);
    lanes::is_idle = false;
    if lanes::most(u32(is_active)) != 0u {
        lanes::is_idle = !is_active;
        var now = begin(is_active, in_first_substep);
        loop {
            each_joint(now);
            @if(free_bodies) each_listed(list_count, now);
            @if(articulations) {
                each_chained(now);
                lanes::is_idle = !has_pushed_link(now);
                if variant::DRIVES {
                    stages::end_sweep(false, false, false);
                }
                lanes::is_idle = !is_active;
            }
            now = after(now);
            continuing {
                break if lanes::most(now.number) == 0u;
            }
        }
        end(is_active, in_first_substep);
        if is_active {
            progress::check_loops_ran();
        }
    }
    lanes::is_idle = !running;
}

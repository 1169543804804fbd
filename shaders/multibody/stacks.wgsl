// Finds stacks of free bodies, and holds them once they have come to rest.
//
// A tall stack of soft contacts is an unstable balance, in which any lean grows. MuJoCo's stands because double precision
// keeps it straight. Here the error of the sweeps would start the lean, so motion that is no larger than that error is dropped.
import package::variant;
import package::common::{settings, tables};
import package::multibody::{blocks, records};
import package::trees::{lanes, model, work};
import package::trees::model::unrolled;

// A stack has at least this many bodies, and this many points of contact between them.
const LEAST_BODIES = 4u;
const LEAST_POINTS = 9.0f;
// A body is still below this share of the speed that its weight gives it in a substep: 0.04 mm/s at MuJoCo's default step.
const STILL_SHARE = 2e-3f;

// An unrolled kernel knows this, and leaves out the rest if it is false.
fn may_form() -> bool {
    return model::header().lone_count >= LEAST_BODIES;
}

fn links_of(key: vec4u) -> vec2u {
    return vec2u(model::segment_of(tables::collider(key.x).body), model::segment_of(tables::collider(key.y).body));
}

fn is_free(link: u32) -> bool {
    return (model::segment(link).form & (model::LONE | model::DRIVEN)) == model::LONE;
}

fn is_between_free_bodies(key: vec4u) -> bool {
    return !blocks::is_attachment(key) && is_free(links_of(key).x) && is_free(links_of(key).y);
}

// Every lane must call it, once the blocks are listed.
fn exist(block_count: u32) -> bool {
    var points = 0.0;
    if may_form() {
        for (var block = lanes::first(); block < block_count; block += variant::LANES) {
            points += f32(is_between_free_bodies(records::load_bits(block, records::KEY)));
        }
    }
    return lanes::sum(vec4f(points)).x >= LEAST_POINTS;
}

fn is_moving(link: u32) -> bool {
    let velocity = work::motion(link, work::VELOCITY);
    return any(velocity.linear != vec3f()) || any(velocity.angular != vec3f());
}

fn note_touches(block_count: u32) {
    for (var index = 0u; index < model::rolled(model::segment_count()); index++) {
        work::store(index, work::TOUCHES, vec4f());
    }
    for (var block = 0u; block < block_count; block++) {
        let key = records::load_bits(block, records::KEY);
        if !blocks::is_attachment(key) {
            let links = links_of(key);
            for (var side = 0u; unrolled(side < 2u); side++) {
                let other = links[1u - side];
                let touch = vec2f(vec2(is_free(other), !is_free(other) && is_moving(other)));
                work::store(links[side], work::TOUCHES, vec4f(max(work::load(links[side], work::TOUCHES).xy, touch), 0.0, 0.0));
            }
        }
    }
}

fn is_stacked(link: u32) -> bool {
    return is_free(link) && work::load(link, work::OWN_MOMENTS).w != 0.0 && work::load(link, work::TOUCHES).x != 0.0;
}

// Slides and spins are compared by their kinetic energy. A body on a support that moves, however slowly, is never still.
fn is_still(link: u32) -> bool {
    let weight = length(work::vector(link, work::LOAD));
    let most = STILL_SHARE * weight * settings::substep * inverseSqrt(work::load(link, work::OWN_ARM).w);
    var still = work::load(link, work::TOUCHES).y == 0.0;
    for (var freedom = 0u; unrolled(freedom < model::FLOATING_FREEDOMS); freedom++) {
        let index = link - freedom;
        still &= abs(work::load(index, work::STATE).z + work::load(index, work::CHANGE).w) <= most * work::load(index, work::GAIN).w;
    }
    return still;
}

fn stop(link: u32) {
    for (var freedom = 0u; unrolled(freedom < model::FLOATING_FREEDOMS); freedom++) {
        let index = link - freedom;
        work::store(index, work::CHANGE, vec4f(work::vector(index, work::CHANGE), -work::load(index, work::STATE).z));
    }
}

// Every lane must call it, once the changes of rate are found. It stops all stacked bodies or none, since stopping a
// part of a stack would push the rest out of line.
fn hold(block_count: u32, has_stacks: bool) {
    let applies = may_form() && has_stacks;
    if applies && lanes::leads() {
        note_touches(block_count);
    }
    lanes::sync();
    var moves = false;
    if applies {
        for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
            moves = moves || (is_stacked(index) && !is_still(index));
        }
    }
    let is_at_rest = lanes::sum(vec4f(f32(moves))).x == 0.0;
    if applies && is_at_rest {
        for (var index = lanes::first(); unrolled(index < model::segment_count()); index += variant::LANES) {
            if is_stacked(index) {
                stop(index);
            }
        }
    }
    lanes::sync();
}

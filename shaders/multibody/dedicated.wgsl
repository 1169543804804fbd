// Contacts of an unrolled kernel with few candidate pairs: each point that could touch has a block of its own.
//
// A block's links and its place are then constants. So its rows cover only its own path, it is never copied, and a
// step reads no table. The rest of the engine sees the usual list of blocks, which is written only when it is needed.
import package::variant;
import package::broadphase::pairs;
import package::common::{arena, math, tables};
import package::common::bindings::params;
import package::common::constants::FAR;
import package::multibody::{blocks, cone, culling, history, listing, records};
import package::narrowphase::collide;
import package::shapes::{convex, parts};
import package::state::{body, node, softness};
import package::trees::{model, work};
import package::trees::model::unrolled;

// The fields of a collider, in its link's frame and from the link's origin: centre and radius, rotation, and size.
const CENTER = 0u;
const ROTATION = 1u;
const SIZE = 2u;

// The fields of a pair, kept at its first block. Two quads of its `softness::Spring`, with the margin; then two of the
// scales, with the inverse weight and the dimensions.
const SPRING = 0u;
const SCALES = 2u;
// The fields of a block start with three quads, as `records.wgsl` has them.
const POINT = 4u;
const NORMAL = 5u;
const TANGENT = 6u;
// Its impulses after the latest evaluation, and after the last whole step.
const LATEST = 7u;
const OF_LAST_STEP = LATEST + records::IMPULSE_QUADS;

var<private> shapes: array<array<vec4f, variant::UNROLLED_COLLIDERS>, 3>;
var<private> held: array<array<vec4f, variant::CACHED_BLOCKS>, OF_LAST_STEP + records::IMPULSE_QUADS>;
// A bit for each block that touches: in this evaluation, and at the end of the last whole step.
var<private> touching: u32;
var<private> touched: u32;

fn touches(block: u32) -> bool {
    return (touching & (1u << block)) != 0u;
}

// A dedicated block's key has its number in place of the point's feature id.
fn key_of(block: u32) -> vec4u {
    return vec4u(model::dedicated(block).owner, model::dedicated(block).other, 0u, block);
}

fn take_up_pair(own: model::Dedicated) {
    let a = tables::collider(own.owner);
    let b = tables::collider(own.other);
    var is_on = a.enabled && b.enabled && body::load(a.body).enabled && body::load(b.body).enabled;
    if listing::host_may_be_wrong() {
        is_on &= pairs::may_collide(a, b);
    }
    let law = blocks::contact_law(a, b, 0.0);
    held[SPRING][own.first] = law.spring.gains;
    held[SPRING + 1u][own.first] = vec4f(law.spring.spline, select(-FAR, softness::margin_between(own.owner, own.other), is_on));
    held[SCALES][own.first] = vec4f(law.scales.linear, law.inverse_weight);
    held[SCALES + 1u][own.first] = vec4f(law.scales.angular, law.dimensions);
}

fn take_up_parameters() {
    for (var slot = 0u; slot < model::rolled(model::header().collider_count); slot++) {
        let collider = tables::collider(slot);
        shapes[CENTER][slot] = vec4f(collider.position - model::segment(culling::candidate(slot).link).anchor, collider.radius);
        shapes[ROTATION][slot] = collider.rotation;
        shapes[SIZE][slot] = vec4f(collider.size, 0.0);
    }
    for (var block = 0u; block < model::rolled(variant::CACHED_BLOCKS); block = model::dedicated(block).end) {
        take_up_pair(model::dedicated(block));
    }
}

// A list that another kernel wrote gives no warm start.
fn take_up_history(count: u32) {
    records::keep_in_memory();
    for (var block = 0u; unrolled(block < variant::CACHED_BLOCKS); block++) {
        for (var number = 0u; unrolled(number < records::IMPULSE_QUADS); number++) {
            held[LATEST + number][block] = vec4f();
        }
    }
    for (var slot = 0u; slot < count; slot++) {
        let quad = history::quad(history::OF_LAST_STEP, slot);
        let key = arena::load_bits(quad);
        let block = min(key.w, variant::CACHED_BLOCKS - 1u);
        if all(key == key_of(block)) {
            for (var number = 0u; unrolled(number < records::IMPULSE_QUADS); number++) {
                held[LATEST + number][block] = arena::load(quad + 1u + number);
            }
        }
    }
}

fn part(slot: u32) -> parts::Part {
    let own = culling::candidate(slot);
    let turned = work::load(own.link, work::ROTATION);
    let center = work::vector(own.link, work::ORIGIN) + math::rotate(turned, shapes[CENTER][slot].xyz);
    let size = shapes[SIZE][slot].xyz;
    let radius = shapes[CENTER][slot].w;
    let shape = convex::Shape(own.shape, center, math::axes_of(math::compose(turned, shapes[ROTATION][slot])), size, radius, vec3u());
    return parts::Part(shape, 0.0, select(math::min3(size) + radius, FAR, own.shape == tables::PLANE));
}

fn scales_of(own: model::Dedicated) -> node::Motion {
    return node::Motion(held[SCALES][own.first].xyz, held[SCALES + 1u][own.first].xyz);
}

// Leaves the description of each point that touches, and returns how many do.
fn collide_pairs() -> u32 {
    touching = 0u;
    for (var first = 0u; unrolled(first < variant::CACHED_BLOCKS); first = model::dedicated(first).end) {
        let own = model::dedicated(first);
        let is_first = collide::goes_first(culling::candidate(own.owner).shape, culling::candidate(own.other).shape);
        let a = listing::Side(part(select(own.other, own.owner, is_first)), vec3f());
        let found = listing::meet(a, part(select(own.owner, own.other, is_first)), is_first, held[SPRING + 1u][first].w);
        for (var block = first; unrolled(block < own.end); block++) {
            let gap = found.manifold.gaps[block - first];
            if gap < 0.0 {
                touching |= 1u << block;
                held[POINT][block] = vec4f(found.origin + found.manifold.points[block - first], gap);
                held[NORMAL][block] = vec4f(found.manifold.normal, found.margin);
                held[TANGENT][block] = vec4f(found.tangent, 0.0);
            }
        }
    }
    return countOneBits(touching);
}

fn impulses(field: u32, block: u32) -> cone::Impulses {
    var values = cone::Impulses();
    for (var word = 0u; unrolled(word < cone::IMPULSES); word++) {
        values[word] = held[field + word / 4u][block][word % 4u];
    }
    return values;
}

fn build(block: u32) {
    let own = model::dedicated(block);
    let at = held[POINT][block];
    let spring = softness::Spring(held[SPRING][own.first], held[SPRING + 1u][own.first].xyz);
    let law = blocks::Law(spring, vec3f(at.w, 0.0, 0.0), at.w, held[SCALES][own.first].w, held[SCALES + 1u][own.first].w, scales_of(own));
    let rows = blocks::contact_rows(vec2u(), at.xyz, held[NORMAL][block].xyz, held[TANGENT][block].xyz, law.scales);
    blocks::assemble(block, key_of(block), rows, law, own.links);
    blocks::warm_start(block, impulses(LATEST, block));
}

fn build_all() {
    for (var block = 0u; unrolled(block < variant::CACHED_BLOCKS); block++) {
        if touches(block) {
            build(block);
        }
    }
}

// After the sweeps, keeps their impulses for the next warm start.
fn keep_impulses() {
    for (var block = 0u; unrolled(block < variant::CACHED_BLOCKS); block++) {
        for (var number = 0u; unrolled(number < records::IMPULSE_QUADS); number++) {
            held[LATEST + number][block] = select(vec4f(), records::solved_quad(block, number), touches(block));
        }
    }
}

fn end_step() {
    touched = touching;
    for (var block = 0u; unrolled(block < variant::CACHED_BLOCKS); block++) {
        for (var number = 0u; unrolled(number < records::IMPULSE_QUADS); number++) {
            held[OF_LAST_STEP + number][block] = held[LATEST + number][block];
        }
    }
}

// Writes one of the lists of `history`, and the records of its blocks if anything will read them.
fn list(which: u32) {
    let is_of_last_step = which == history::OF_LAST_STEP;
    let all_blocks = select(touching, touched, is_of_last_step);
    var left = all_blocks;
    for (var slot = 0u; left != 0u && slot < params.contact_capacity; slot++) {
        let block = firstTrailingBit(left);
        left &= left - 1u;
        let own = model::dedicated(block);
        arena::store_bits(history::quad(which, slot), key_of(block));
        for (var number = 0u; unrolled(number < records::IMPULSE_QUADS); number++) {
            arena::store(history::quad(which, slot) + 1u + number, held[select(LATEST, OF_LAST_STEP, is_of_last_step) + number][block]);
        }
        if !is_of_last_step || params.observes_contacts != 0u {
            let place = countOneBits((all_blocks & ((1u << block) - 1u)) >> own.first);
            records::describe(slot, key_of(block), held[POINT][block], held[NORMAL][block], vec4f(held[TANGENT][block].xyz, f32(place)));
            records::store_scales(slot, scales_of(own));
        }
    }
}

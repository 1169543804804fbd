// Where the blocks of MuJoCo's model are kept. A block is one point of contact, or up to three rows of a free-form
// joint (an *attachment*).
//
// A block's record in scratch describes it, and then has what the sweeps read: its impulses, its `cone::Block` and its
// whitened rows. An unrolled kernel keeps that part of its first few blocks in private memory. It *opens* one block at
// a time by copying it to a *window* there, since a software driver is ten times as fast at a constant address.
import package::variant;
import package::common::arena;
import package::common::bindings::params;
import package::multibody::cone;
import package::state::node::Motion;
import package::trees::{model, work};
import package::trees::model::unrolled;

// The owning collider, the other, the part and the point's feature. An attachment has NONE, its joint, its part and its
// span.
const KEY = 0u;
// The point, midway between the surfaces, and the gap less the margin. An attachment's point is on its child.
const POINT = 1u;
// The normal, from the owner to the other collider, and the margin. An attachment has its error.
const NORMAL = 2u;
// The first tangent. An attachment has a direction. If it spans all three, it has its point on its parent instead; or
// if it turns, the rotation that is its error.
const TANGENT = 3u;
// Two quads: the factor of each row.
const SCALES = 4u;
// The two links; then the depth of the first, and the depth at which the second's path leaves the first's.
const SIDES = 6u;
const SOLVED = 7u;

// Quads from SOLVED on: the impulses after the last sweep, and after the one before.
const IMPULSE_QUADS = (cone::IMPULSES + 3u) / 4u;
const LATEST = 0u;
const EARLIER = IMPULSE_QUADS;
// Offsets in words from SOLVED.
const RESPONSE = 8u * IMPULSE_QUADS;
const GOAL = RESPONSE + cone::PRODUCTS;
const GIVE = GOAL + cone::ROWS;
const FRICTIONS = GIVE + 2u;
const HEAD_QUADS = (FRICTIONS + 4u) / 4u;
const ENTRY_QUADS = (cone::ROWS + 3u) / 4u;
const_assert variant::BLOCK_HEAD_QUADS == SOLVED + HEAD_QUADS;
const_assert variant::CONTACTS_QUADS == 2u + 2u * IMPULSE_QUADS;

@if(unrolled) const WORDS = (4u * HEAD_QUADS + cone::ROWS * variant::UNROLLED_ENTRIES + 3u) / 4u * 4u;
// The window, and then the cached blocks.
@if(unrolled) var<private> cache: array<array<f32, WORDS * (1u + variant::CACHED_BLOCKS)>, 1>;

fn quad(block: u32, field: u32) -> u32 {
    return model::header().block_work + block * model::header().block_quads + field;
}

fn load(block: u32, field: u32) -> vec4f {
    return work::load_quad(quad(block, field));
}

fn store(block: u32, field: u32, value: vec4f) {
    work::store_quad(quad(block, field), value);
}

fn load_bits(block: u32, field: u32) -> vec4u {
    return arena::load_scratch(arena::start(variant::MULTIBODY_WORK) + quad(block, field));
}

fn store_bits(block: u32, field: u32, value: vec4u) {
    arena::store_scratch(arena::start(variant::MULTIBODY_WORK) + quad(block, field), value);
}

fn describe(block: u32, key: vec4u, point: vec4f, normal: vec4f, tangent: vec4f) {
    if block < params.contact_capacity {
        store_bits(block, KEY, key);
        store(block, POINT, point);
        store(block, NORMAL, normal);
        store(block, TANGENT, tangent);
    }
}

fn store_scales(block: u32, scales: Motion) {
    store(block, SCALES, vec4f(scales.linear, 0.0));
    store(block, SCALES + 1u, vec4f(scales.angular, 0.0));
}

// A store at an index that is not constant makes the cache an array in memory. Otherwise each word would be a variable,
// which a software driver copies at every branch that might change it.
@if(unrolled)
fn keep_in_memory() {
    cache[0][model::rolled(1u)] = 0.0;
}

// Where the open block starts in the cache. A dedicated block is at a constant address already.
@if(unrolled)
fn window(block: u32) -> u32 {
    @if(dedicated) return WORDS * (1u + block);
    @if(!dedicated) return 0u;
}

@if(unrolled)
fn window_quad(block: u32, number: u32) -> vec4f {
    let at = window(block) + 4u * number;
    return vec4f(cache[0][at], cache[0][at + 1u], cache[0][at + 2u], cache[0][at + 3u]);
}

// A quad from SOLVED on. The block must be open, here and in `store_solved_quad`.
fn solved_quad(block: u32, number: u32) -> vec4f {
    @if(unrolled) return window_quad(block, number);
    @if(!unrolled) return load(block, SOLVED + number);
}

fn store_solved_quad(block: u32, number: u32, value: vec4f) {
    @if(unrolled) {
        for (var word = 0u; unrolled(word < 4u); word++) {
            cache[0][window(block) + 4u * number + word] = value[word];
        }
    }
    @if(!unrolled) store(block, SOLVED + number, value);
}

// Copies between the window and the block's own place: all that the sweeps read, or only the impulses.
fn copy(block: u32, is_whole: bool, to_window: bool) {
    @if(unrolled && !dedicated) {
        let count = select(RESPONSE, WORDS, is_whole);
        for (var cached = 0u; unrolled(cached < variant::CACHED_BLOCKS); cached++) {
            if block == cached {
                for (var word = 0u; unrolled(word < count); word++) {
                    let own = WORDS * (1u + cached) + word;
                    cache[0][select(own, word, to_window)] = cache[0][select(word, own, to_window)];
                }
            }
        }
        if block >= variant::CACHED_BLOCKS {
            for (var number = 0u; number < model::rolled(count / 4u); number++) {
                if to_window {
                    store_solved_quad(block, number, load(block, SOLVED + number));
                } else {
                    store(block, SOLVED + number, window_quad(block, number));
                }
            }
        }
    }
}

fn open(block: u32) {
    copy(block, true, true);
}

fn close(block: u32) {
    copy(block, true, false);
}

fn open_impulses(block: u32) {
    copy(block, false, true);
}

fn close_impulses(block: u32) {
    copy(block, false, false);
}

fn impulse_quad(values: cone::Impulses, number: u32) -> vec4f {
    var packed = vec4f();
    for (var word = 4u * number; unrolled(word < 4u * number + 4u && word < cone::IMPULSES); word++) {
        packed[word % 4u] = values[word];
    }
    return packed;
}

fn impulses(block: u32, which: u32) -> cone::Impulses {
    var values = cone::Impulses();
    for (var word = 0u; unrolled(word < cone::IMPULSES); word++) {
        values[word] = solved_quad(block, which + word / 4u)[word % 4u];
    }
    return values;
}

fn store_impulses(block: u32, which: u32, values: cone::Impulses) {
    for (var number = 0u; unrolled(number < IMPULSE_QUADS); number++) {
        store_solved_quad(block, which + number, impulse_quad(values, number));
    }
}

fn head_word(block: u32, word: u32) -> f32 {
    return solved_quad(block, word / 4u)[word % 4u];
}

fn head(block: u32) -> cone::Block {
    var own = cone::Block();
    for (var word = 0u; unrolled(word < cone::PRODUCTS); word++) {
        own.response[word] = head_word(block, RESPONSE + word);
    }
    for (var word = 0u; unrolled(word < cone::ROWS); word++) {
        own.goal[word] = head_word(block, GOAL + word);
    }
    own.give = vec2f(head_word(block, GIVE), head_word(block, GIVE + 1u));
    own.frictions = head_word(block, FRICTIONS);
    return own;
}

fn store_head(block: u32, own: cone::Block) {
    var words = array<f32, 4u * HEAD_QUADS>();
    for (var word = 0u; unrolled(word < cone::PRODUCTS); word++) {
        words[RESPONSE + word] = own.response[word];
    }
    for (var word = 0u; unrolled(word < cone::ROWS); word++) {
        words[GOAL + word] = own.goal[word];
    }
    words[GIVE] = own.give.x;
    words[GIVE + 1u] = own.give.y;
    words[FRICTIONS] = own.frictions;
    for (var number = RESPONSE / 4u; unrolled(number < HEAD_QUADS); number++) {
        store_solved_quad(block, number, vec4f(words[4u * number], words[4u * number + 1u], words[4u * number + 2u], words[4u * number + 3u]));
    }
}

// What a unit impulse along each row gives one whitened rate. An unrolled kernel has an entry for every freedom that
// contacts can reach. Any other has two for each depth, one on the path of each link.
fn entry(block: u32, number: u32) -> cone::Vector {
    var values = cone::Vector();
    for (var word = 0u; unrolled(word < cone::ROWS); word++) {
        @if(unrolled) { values[word] = cache[0][window(block) + 4u * HEAD_QUADS + cone::ROWS * number + word]; }
        @if(!unrolled) { values[word] = solved_quad(block, HEAD_QUADS + ENTRY_QUADS * number + word / 4u)[word % 4u]; }
    }
    return values;
}

fn store_entry(block: u32, number: u32, values: cone::Vector) {
    var packed = array<vec4f, ENTRY_QUADS>();
    for (var word = 0u; unrolled(word < cone::ROWS); word++) {
        @if(unrolled) { cache[0][window(block) + 4u * HEAD_QUADS + cone::ROWS * number + word] = values[word]; }
        packed[word / 4u][word % 4u] = values[word];
    }
    for (var part = 0u; unrolled(part < ENTRY_QUADS && !variant::UNROLLED); part++) {
        store_solved_quad(block, HEAD_QUADS + ENTRY_QUADS * number + part, packed[part]);
    }
}

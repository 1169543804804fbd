// Blocks' impulses from one evaluation of the forces to the next, for the warm start.
//
// Each contact slot holds a key and impulses twice: of the last whole step, and of the latest evaluation in this one.
// So a step that stalls or fails leaves the last step's list as it was. Both lists are sorted by collider and part.
import package::variant;
import package::broadphase::pairs;
import package::common::arena;
import package::multibody::{cone, records};
import package::trees::model::unrolled;

const OF_LAST_STEP = 0u;
const OF_THIS_STEP = 1u + records::IMPULSE_QUADS;

struct List {
    // OF_LAST_STEP or OF_THIS_STEP.
    which: u32,
    count: u32,
}

fn quad(which: u32, slot: u32) -> u32 {
    return arena::start(variant::CONTACTS) + slot * variant::CONTACTS_QUADS + which;
}

fn impulses(which: u32, slot: u32) -> cone::Impulses {
    var values = cone::Impulses();
    for (var word = 0u; unrolled(word < cone::IMPULSES); word++) {
        values[word] = arena::load(quad(which, slot) + 1u + word / 4u)[word % 4u];
    }
    return values;
}

// The old impulses of the point with the same feature id. Failing that, those of the pair's point in the same place of
// its list, which are likely to be nearer than none. `guess` is the block's own number, and `place` its number within
// its pair.
fn find(list: List, key: vec4u, guess: u32, place: u32) -> cone::Impulses {
    var slot = guess;
    if guess >= list.count || any(arena::load_bits(quad(list.which, guess)) != key) {
        var low = 0u;
        var high = list.count;
        while low < high {
            let middle = (low + high) / 2u;
            let is_before = pairs::precedes(arena::load_bits(quad(list.which, middle)).xyz, key.xyz);
            low = select(low, middle + 1u, is_before);
            high = select(middle, high, is_before);
        }
        slot = list.count;
        var is_of_pair = true;
        for (var at = low; at < list.count && is_of_pair; at++) {
            let old = arena::load_bits(quad(list.which, at));
            is_of_pair = all(old.xyz == key.xyz);
            slot = select(slot, at, is_of_pair && (old.w == key.w || (slot == list.count && at - low == place && (old.w ^ key.w) > 15u)));
        }
    }
    var values = cone::Impulses();
    if slot < list.count {
        values = impulses(list.which, slot);
    }
    return values;
}

fn remember(which: u32, block: u32) {
    records::open_impulses(block);
    arena::store_bits(quad(which, block), records::load_bits(block, records::KEY));
    for (var number = 0u; unrolled(number < records::IMPULSE_QUADS); number++) {
        arena::store(quad(which, block) + 1u + number, records::solved_quad(block, number));
    }
}

// Workgroup-aggregated atomics. A GPU takes the atomics on one word in turn, so a workgroup first adds up its own in a
// small hash table, and then adds each total once. A word whose entry is taken is added to directly, and in the CPU plan
// all are. Sums are of integers, so neither changes a result.
//
// Every invocation of the workgroup must call `open` and `close`, or `reserve`.
import package::variant;
import package::common::{arena, fixed_point};
import package::common::bindings::words;
import package::common::constants::NONE;

const ENTRY_BITS = 6u;
const ENTRIES = 1u << ENTRY_BITS;
// An entry stands for so many words in a row.
const WIDTH = 6u;
// In a key: the words are three sums of `sums.wgsl`, whose low words carry.
const CARRIES = 0x80000000u;

const_assert ENTRIES <= variant::WORKGROUP;

var<workgroup> claims: array<atomic<u32>, ENTRIES>;
var<workgroup> keys: array<atomic<u32>, ENTRIES>;
var<workgroup> totals: array<atomic<u32>, ENTRIES * WIDTH>;

// The first of some words in the arena, and their entry or NONE.
struct Place {
    at: u32,
    entry: u32,
}

fn open(lane: u32) {
    if variant::POOLS {
        if lane < ENTRIES {
            atomicStore(&claims[lane], 0u);
            atomicStore(&keys[lane], NONE);
            for (var which = 0u; which < WIDTH; which++) {
                atomicStore(&totals[which * ENTRIES + lane], 0u);
            }
        }
        workgroupBarrier();
    }
}

// The first invocation to ask for an entry gets it for good.
fn place_with(at: u32, flags: u32) -> Place {
    if !variant::POOLS {
        return Place(at, NONE);
    }
    let key = arena::word(at) | flags;
    let entry = (key * 0x9e3779b1u) >> (32u - ENTRY_BITS);
    if atomicLoad(&keys[entry]) == NONE && atomicAdd(&claims[entry], 1u) == 0u {
        atomicStore(&keys[entry], key);
    }
    return Place(at, select(NONE, entry, atomicLoad(&keys[entry]) == key));
}

fn place(at: u32) -> Place {
    return place_with(at, 0u);
}

// Returns the total so far, of the entry or else of the word.
fn add(to: Place, which: u32, value: u32) -> u32 {
    if variant::POOLS && to.entry != NONE {
        return atomicAdd(&totals[which * ENTRIES + to.entry], value);
    }
    return atomicAdd(&words[arena::word(to.at + which)], value);
}

fn add_number(to: Place, which: u32, value: f32) {
    let term = fixed_point::from_float(value);
    _ = add(to, which + 1u, fixed_point::with_carry(term, add(to, which, term.x)));
}

// Like `sums::add`.
fn add_vector(at: u32, value: vec3f) {
    let to = place_with(at, CARRIES);
    add_number(to, 0u, value.x);
    add_number(to, 2u, value.y);
    add_number(to, 4u, value.z);
}

fn close(lane: u32) {
    if variant::POOLS {
        workgroupBarrier();
        let key = atomicLoad(&keys[lane % ENTRIES]);
        var carry = 0u;
        for (var which = 0u; which < select(0u, WIDTH, lane < ENTRIES && key != NONE); which++) {
            let total = atomicLoad(&totals[which * ENTRIES + lane]) + carry;
            carry = 0u;
            if total != 0u {
                let old = atomicAdd(&words[(key & ~CARRIES) + which * variant::TILE], total);
                carry = u32((key & CARRIES) != 0u && which % 2u == 0u && old + total < old);
            }
        }
    }
}

// Adds to a list's length, and returns where this invocation's `count` items go.
fn reserve(lane: u32, at: u32, count: u32) -> u32 {
    open(lane);
    var to = Place(at, NONE);
    var first = 0u;
    if count != 0u {
        to = place(at);
        first = add(to, 0u, count);
    }
    if variant::POOLS {
        workgroupBarrier();
        let key = atomicLoad(&keys[lane % ENTRIES]);
        if lane < ENTRIES && key != NONE {
            atomicStore(&totals[lane], atomicAdd(&words[key], atomicLoad(&totals[lane])));
        }
        workgroupBarrier();
        first += select(0u, atomicLoad(&totals[to.entry % ENTRIES]), to.entry != NONE);
    }
    return first;
}

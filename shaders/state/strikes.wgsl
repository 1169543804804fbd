// The words through which the passes of `impacts/` talk to each other within a substep. All are zero between steps.
import package::variant;
import package::common::arena;
import package::common::bindings::words;

// Some contact may bounce in this step.
const DUE = 0u;
// The latest pass that found an impact, or left one unsettled; and the latest that pushed a link.
const BUSY = 1u;
const PUSHED_LINK = 2u;
// The speed of the hardest impact in this substep.
const SPEED = 3u;
// From here on, a word for each node: when in the substep it was last struck, or 0 if it was not.
const TIMES = 4u;

// The time of an impact at the very start of the substep, since 0 means none.
const AT_ONCE = 1e-30f;

fn load(word: u32) -> u32 {
    return arena::load_word(arena::start(variant::STRIKES) + word);
}

fn raise(word: u32, value: u32) {
    atomicMax(&words[arena::word(arena::start(variant::STRIKES) + word)], value);
}

fn clear(word: u32) {
    arena::store_word(arena::start(variant::STRIKES) + word, 0u);
}

fn time(index: u32) -> f32 {
    return bitcast<f32>(load(TIMES + index));
}

// Positive floats are ordered like their bits.
fn strike(index: u32, at: f32) {
    raise(TIMES + index, bitcast<u32>(max(at, AT_ONCE)));
}

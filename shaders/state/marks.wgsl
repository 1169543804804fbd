// What has happened to each body since it was last settled, and which stages of `rest/` the environment needs.
import package::variant;
import package::common::arena;
import package::common::bindings::words;

// A body's marks. It must be awake, and starts to count its still steps anew.
const ROUSED = 1u;
// It must not fall asleep in this step.
const RESTLESS = 2u;
// A call has changed it; has changed where it is or what it touches with; or has struck it, or changed one of its joints.
const EDITED = 4u;
const DETACHED = 8u;
const PUSHED = 16u;
// All its bonds break.
const LEAVES = 32u;
// Its last step was under its thresholds; and that makes enough of them, or it is asleep.
const STILL = 64u;
const DROWSY = 128u;
// Then a bit for each contact or joint through which a selective wake has come to it.
const REACHED = 256u;

// The environment's flags. A call has marked some body.
const DISTURBED = 1u;
// Clusters, or who sleeps, must be worked out anew; and some body's has then changed.
const REGROUP = 2u;
const RESLEEP = 4u;
const CHANGED = 8u;
// Something moves in this step; nothing did in the last.
const ACTIVE = 16u;
const DORMANT = 32u;
// It is dormant, but the next step must find its contacts for those who have begun to observe them.
const UNSEEN = 64u;

// A second word follows: the complement of the fewest still steps among the contacts around it.
fn word(index: u32) -> u32 {
    return arena::start(variant::MARKS) + index * variant::MARKS_QUADS;
}

fn note_still_steps(index: u32, steps: u32) {
    atomicMax(&words[arena::word(word(index) + 1u)], ~steps);
}

fn take_still_steps(index: u32) -> u32 {
    return ~atomicExchange(&words[arena::word(word(index) + 1u)], 0u);
}

fn has(index: u32, marks: u32) -> bool {
    return (arena::load_word(word(index)) & marks) != 0u;
}

fn take(index: u32) -> u32 {
    return atomicExchange(&words[arena::word(word(index))], 0u);
}

// Looking first spares a word that many share.
fn set_bits(offset: u32, bits: u32) {
    if (arena::load_word(offset) & bits) != bits {
        atomicOr(&words[arena::word(offset)], bits);
    }
}

fn mark(index: u32, marks: u32) {
    set_bits(word(index), marks);
}

fn is_raised(flags: u32) -> bool {
    return (arena::load_word(arena::start(variant::REST_FLAGS)) & flags) != 0u;
}

fn raise(flags: u32) {
    set_bits(arena::start(variant::REST_FLAGS), flags);
}

// For a call between steps.
fn disturb(index: u32, marks: u32) {
    if variant::RESTING {
        mark(index, marks);
        raise(DISTURBED);
    }
}

// Until the next call, a step of the environment is only counted.
fn is_dormant() -> bool {
    return arena::load_word(arena::start(variant::REST_FLAGS)) == DORMANT;
}

fn end_step() {
    arena::store_word(arena::start(variant::REST_FLAGS), select(DORMANT, 0u, variant::PARTICLES || is_raised(ACTIVE)));
}

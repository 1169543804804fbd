// Flags for sleeping and merging: what has happened to each body since the last SETTLE stage of `rest/stages.wgsl`, and
// which of those stages the environment needs.
import package::variant;
import package::common::arena;
import package::common::bindings::words;

// A body's marks. A ROUSED body must be awake, and starts to count its still steps anew.
const ROUSED = 1u;
// The body must not fall asleep in this step.
const RESTLESS = 2u;
// What a call has done. EDITED: changed the body. DETACHED: changed where it is or what it touches with. PUSHED: struck
// it, or changed one of its joints.
const EDITED = 4u;
const DETACHED = 8u;
const PUSHED = 16u;
// All the body's bonds break, so it leaves its cluster.
const LEAVES = 32u;
// A STILL body's last step was under its thresholds. A DROWSY one has been still for long enough to sleep, or is
// asleep.
const STILL = 64u;
const DROWSY = 128u;
// The first of a run of bits. Bit n says that a selective wake has come here, and may cross n more contacts or joints.
const REACHED = 256u;

// The environment's flags. DISTURBED says that a call has marked some body.
const DISTURBED = 1u;
// REGROUP asks for the clusters to be found anew, and RESLEEP for the islands. CHANGED says that some body has then
// changed its cluster, fallen asleep or woken.
const REGROUP = 2u;
const RESLEEP = 4u;
const CHANGED = 8u;
// ACTIVE says that something moves in this step, and DORMANT that nothing did in the last.
const ACTIVE = 16u;
const DORMANT = 32u;
// The environment is dormant, but its contacts have begun to be observed, so the next step must find them.
const UNSEEN = 64u;

// The word with a body's marks. The next word has the complement of the fewest still steps among its contacts.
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

// Reading first saves atomic writes to a word that many invocations share.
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

// Marks a body on behalf of a call between steps.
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

// Each character's parameters, its commands, and what it remembers of its last step. Any other body has zeros there.
import package::variant;
import package::common::arena;

// In the last step it stood on its ground; it was climbing onto an edge; it was on its way down to a floor; and it stood still on a
// dynamic body, which it then holds by friction. UNSETTLED lasts only through a step that leaves the surface, as over an edge.
const STANDING = 1u;
const CLIMBING = 2u;
const SINKING = 4u;
const GRIPPING = 8u;
const UNSETTLED = 16u;

struct State {
    walk: vec3f,
    // The speed of a jump that is due.
    jump: f32,
    // The velocity that its ground last gave it.
    carried: vec3f,
    // How far above its sole that ground's point was.
    footing: f32,
    // What the step was to end with, if nothing else acted.
    velocity: vec3f,
    flags: u32,
    // Added to gravity, to speed it up and to hold it on a slope.
    brace: vec3f,
    // The step count that the step will end with. A step that stalls is begun again, and must not walk twice.
    stamp: u32,
}

fn parameters(index: u32) -> CharacterParameters {
    return load_character_parameters(arena::start(variant::CHARACTER_TABLE) + index * variant::CHARACTER_TABLE_QUADS);
}

// The friction of a character's contacts: none, or enough for its steepest slope.
fn friction(index: u32) -> f32 {
    let cosine = parameters(index).cosine;
    return select(0.0, 0.1 + sqrt(1.0 - cosine * cosine) / cosine, (load(index).flags & GRIPPING) != 0u);
}

fn quad(index: u32) -> u32 {
    return arena::start(variant::CHARACTER_STATES) + index * variant::CHARACTER_STATES_QUADS;
}

fn load(index: u32) -> State {
    let first = arena::load(quad(index));
    let second = arena::load(quad(index) + 1u);
    let third = arena::load_bits(quad(index) + 2u);
    let fourth = arena::load_bits(quad(index) + 3u);
    return State(first.xyz, first.w, second.xyz, second.w, bitcast<vec3f>(third.xyz), third.w, bitcast<vec3f>(fourth.xyz), fourth.w);
}

fn store(index: u32, own: State) {
    arena::store(quad(index), vec4f(own.walk, own.jump));
    arena::store(quad(index) + 1u, vec4f(own.carried, own.footing));
    arena::store_bits(quad(index) + 2u, vec4u(bitcast<vec3u>(own.velocity), own.flags));
    arena::store_bits(quad(index) + 3u, vec4u(bitcast<vec3u>(own.brace), own.stamp));
}

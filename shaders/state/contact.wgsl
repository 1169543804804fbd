// The layout of contact slots. Each holds one persistent manifold, or none while its colliders are apart. Slots are
// sorted by their key, which is two colliders and a part, so a pair owns one slot in a run for each part.
//
// In the wide schedule's GPU plan, the sweeps work on *packed* copies in the stash: field by field and in the order of the
// lists, so that neighbouring lanes read neighbouring quads. There a function's `slot` is the place of such a copy.
import package::variant;
import package::common::arena;
import package::common::bindings::params;

// The owning collider, the other collider, the part, and the slack: how far the pair may still move before it needs
// a fresh look.
const KEY = 0u;
// Node A, node B, the feature ids, and the flags.
const HEAD = 1u;
// The normal from A to B, and the friction coefficient.
const NORMAL = 2u;
// Two quads: from each centre of mass to the manifold's origin on that body; then the rolling limit, and the preload
// that `solver/preload.wgsl` describes.
const ARMS = 3u;
// U, V, GAPS and LOADS have one component for each point. U and V place it along the tangents of the normal's frame.
const U = 5u;
const V = 6u;
// The separations, less the preload; then the normal impulses.
const GAPS = 7u;
const LOADS = 8u;
// Two quads of friction impulses. Coulomb friction has each point's along the first tangent, then along the second.
// Simplified friction uses one quad: the two totals, the torque about the origin, and that about the centre of
// friction.
const FRICTION = 9u;
// Two quads: the friction anchors of `narrowphase/anchors.wgsl`.
const ANCHORS = 11u;
// In a scene with rolling resistance: the rolling impulse, in the normal's frame.
const ROLLING = 13u;
// In a scene with surface velocity or restitution: how fast B's surface runs past A's, along the two tangents; then the
// restitution.
const SURFACES = 14u;

// Bits that tag a node's index in the head. A dominant body is dynamic, and yet does not give way.
const GIVES_WAY = 0x80000000u;
const DYNAMIC = 0x40000000u;
// The contact is in the overflow, has no normal impulse, and is not about to close.
const UNLOADED = 0x08000000u;
const NODE_BITS = 0x07ffffffu;
// These two tag only node A. An ANCHORED contact has not slid since its anchors were set. A RETURNING one has crept
// from them, and is going back.
const ANCHORED = 0x20000000u;
const RETURNING = 0x10000000u;
// FLAT tags only node B, and entries of the broadphase's lists. The slot's triangle stands for a flat region.
const FLAT = 0x20000000u;
const MARKS = UNLOADED | ANCHORED | RETURNING | FLAT;

// Quads of the slot's scratch memory, which is free after the broadphase. CREEP is the sliding velocity that a
// RETURNING contact must cancel, and CURVE is what the bend of a link's path adds. A packed copy needs neither
// of their quads.
const CREEP = KEY;
const CURVE = ANCHORS;

// Flags, in the head's last word.
const TOUCHING = 1u;
const SIMPLIFIED = 2u;
// Instead of TOUCHING: the slot has geometry and gaps for this step, but is not solved.
const PASSIVE = 4u;
// With TOUCHING: a side is a link of an articulation.
const LINKED = 8u;
// An IDLE contact's bodies cannot move against each other, so it is left as it is. It is also INSIDE if they are in one
// cluster. Its arms are then from the bodies' own centres, and U holds the rotation that B had.
const IDLE = 16u;
const INSIDE = 32u;
// A is the side of the owning collider.
const OWNER_FIRST = 64u;
// The contact turns with A, or with B (`state/turning.wgsl`). ON_FACE says that this side's surface is flat, so that
// the contact also moves over it.
const TURNS_WITH_A = 0x4000u;
const TURNS_WITH_B = 0x8000u;
const TURNS = TURNS_WITH_A | TURNS_WITH_B;
const ON_FACE = 128u;
// The colour plus one, or 0 for none.
const COLOUR_SHIFT = 8u;
const COLOUR_BITS = 0xf00u;
// In place of a colour: the contact is on a hub, and so belongs in the overflow.
const ON_HUB = COLOUR_BITS;
// In place of a colour: the contact is an impact on an edge, and is solved after the others. If a flush face hides that edge,
// the face has then taken the impact. Going first, the edge would deflect the body.
const LATE = 0xe00u;
// The LASTING bits outlast a manifold. A BONDED contact holds a cluster together, and a BEARING one carried a load when
// a side fell asleep. The top 16 bits count the steps for which the contact has been still.
const BONDED = 0x1000u;
const BEARING = 0x2000u;
const STILL_SHIFT = 16u;
const LASTING = 0xffff3000u;

struct Geometry {
    normal: vec3f,
    friction: f32,
    arm_a: vec3f,
    arm_b: vec3f,
    // The limit on rolling torque for each unit of normal impulse.
    rolling: f32,
    preload: f32,
    u: vec4f,
    v: vec4f,
}

// What the solver has applied in the current substep.
struct Impulses {
    loads: vec4f,
    first: vec4f,
    second: vec4f,
    rolling: vec3f,
}

fn quad(slot: u32) -> u32 {
    return arena::start(variant::CONTACTS) + slot * variant::CONTACTS_QUADS;
}

// Whether contacts are named by the places of their packed copies at present.
var<private> by_place: bool;

fn is_packed() -> bool {
    return variant::PACKED && by_place;
}

fn stash_quad(slot: u32, field: u32) -> u32 {
    return arena::start(variant::STASH) + select(slot * variant::STASH_QUADS + field, field * params.contact_capacity + slot, variant::PACKED);
}

fn load_bits(slot: u32, field: u32) -> vec4u {
    if is_packed() {
        return arena::load_scratch(stash_quad(slot, field));
    }
    return arena::load_bits(quad(slot) + field);
}

fn load(slot: u32, field: u32) -> vec4f {
    return bitcast<vec4f>(load_bits(slot, field));
}

fn store(slot: u32, field: u32, value: vec4f) {
    if is_packed() {
        arena::store_scratch(stash_quad(slot, field), bitcast<vec4u>(value));
    } else {
        arena::store(quad(slot) + field, value);
    }
}

// One of the two pairs of words in a field.
fn store_half(slot: u32, field: u32, half: u32, value: vec2u) {
    if is_packed() {
        arena::store_scratch_half(stash_quad(slot, field), half, value);
    } else {
        arena::store_half(quad(slot) + field, half, value);
    }
}

fn head(slot: u32) -> vec4u {
    return load_bits(slot, HEAD);
}

// The slot that a contact comes from. A packed copy has it in place of the feature ids.
fn home(slot: u32) -> u32 {
    if is_packed() {
        return head(slot).z;
    }
    return slot;
}

fn stashed(slot: u32, field: u32) -> vec4f {
    return bitcast<vec4f>(arena::load_scratch(stash_quad(home(slot), field)));
}

fn stash(slot: u32, field: u32, value: vec4f) {
    arena::store_scratch(stash_quad(home(slot), field), bitcast<vec4u>(value));
}

// The sweeps need neither the key nor the anchors.
fn is_swept(field: u32) -> bool {
    return field < ANCHORS || field >= ROLLING;
}

fn pack(slot: u32, place: u32) {
    let own = head(slot);
    arena::store_scratch(stash_quad(place, HEAD), vec4u(own.xy, slot, own.w));
    for (var field = NORMAL; field < variant::CONTACTS_QUADS; field++) {
        if is_swept(field) {
            arena::store_scratch(stash_quad(place, field), arena::load_bits(quad(slot) + field));
        }
    }
}

// Copies back what the sweeps may have changed. Of its geometry, a contact that does not turn changes only the preload.
fn unpack(place: u32) {
    let own = head(place);
    arena::store_half(quad(own.z) + HEAD, 0u, own.xy);
    for (var field = NORMAL; field < variant::CONTACTS_QUADS; field++) {
        if is_swept(field) && ((own.w & TURNS) != 0u || field >= GAPS || field == ARMS + 1u) {
            arena::store_bits(quad(own.z) + field, load_bits(place, field));
        }
    }
}

fn set_flags(slot: u32, old: vec4u, flags: u32) {
    if flags != old.w {
        arena::store_bits(quad(slot) + HEAD, vec4u(old.xyz, flags));
    }
}

fn geometry(slot: u32) -> Geometry {
    let normal = load(slot, NORMAL);
    let first = load(slot, ARMS);
    let second = load(slot, ARMS + 1u);
    let arm_b = vec3f(first.w, second.xy);
    return Geometry(normal.xyz, normal.w, first.xyz, arm_b, second.z, second.w, load(slot, U), load(slot, V));
}

fn store_geometry(slot: u32, value: Geometry) {
    store(slot, NORMAL, vec4f(value.normal, value.friction));
    store(slot, ARMS, vec4f(value.arm_a, value.arm_b.x));
    store(slot, ARMS + 1u, vec4f(value.arm_b.yz, value.rolling, value.preload));
    store(slot, U, value.u);
    store(slot, V, value.v);
}

fn restitution(slot: u32) -> f32 {
    return load(slot, SURFACES).z;
}

// The true separations, with the preload added back.
fn gaps(slot: u32) -> vec4f {
    return load(slot, GAPS) + geometry(slot).preload;
}

fn impulses(slot: u32, simplified: bool) -> Impulses {
    var value = Impulses(load(slot, LOADS), load(slot, FRICTION), vec4f(), vec3f());
    if !simplified {
        value.second = load(slot, FRICTION + 1u);
    }
    if variant::ROLLING {
        value.rolling = load(slot, ROLLING).xyz;
    }
    return value;
}

fn store_impulses(slot: u32, value: Impulses, simplified: bool) {
    store(slot, LOADS, value.loads);
    store(slot, FRICTION, value.first);
    if !simplified {
        store(slot, FRICTION + 1u, value.second);
    }
    if variant::ROLLING {
        store(slot, ROLLING, vec4f(value.rolling, 0.0));
    }
}

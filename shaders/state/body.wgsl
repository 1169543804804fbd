// The body slots of one environment: the pose as of the last whole step, the kind, and the flags.
// Slot 0 stands for the world, and holds the colliders that have no body. The rest are the users' slots, plus one.
import package::variant;
import package::common::{arena, math, tables};
import package::common::bindings::params;

const FIXED = 0u;
const KINEMATIC = 1u;
const DYNAMIC = 2u;
const KIND_BITS = 3u;
const ENABLED = 4u;
// Users see the flags above, but not the ones below. FORCED and TORQUED say that a user's force or torque acts on the
// body, and STEERED that it is on its way to a target pose.
const FORCED = 8u;
const TORQUED = 16u;
const STEERED = 32u;
// The body's mass or time step has fallen so far since the last step that its contacts' warm start would throw it.
const LIGHTENED = 64u;
const ASLEEP = 128u;
// A MERGED body is in a cluster, and holds its leader's index. It is CARRIED if the leader is another, kinematic body.
const MERGED = 0x80000000u;
const CARRIED = 0x40000000u;
const LEADER_SHIFT = 8u;
const LEADER_BITS = 0x3fffff00u;
const CLUSTER_FLAGS = MERGED | CARRIED | LEADER_BITS;
const PUBLIC_FLAGS = KIND_BITS | ENABLED;
const PRIVATE_FLAGS = ~PUBLIC_FLAGS;
// The bits in which users see ASLEEP and MERGED.
const SHOWN_ASLEEP = 8u;
const SHOWN_MERGED = 16u;

const WORLD = 0u;

struct Body {
    // The centre of mass. The frame's origin is derived from it and never read back, so no rounding builds up.
    center: vec3f,
    rotation: vec4f,
    // A disabled body counts as fixed.
    kind: u32,
    enabled: bool,
    flags: u32,
    // The body's own solver node, and the node through which constraints reach it. They differ only in a cluster.
    node: u32,
    leader: u32,
    asleep: bool,
    merged: bool,
}

struct Placement {
    // From the body's centre of mass, in world axes.
    offset: vec3f,
    axes: mat3x3f,
}

fn quad(index: u32) -> u32 {
    return arena::start(variant::BODIES) + index * variant::BODIES_QUADS;
}

fn load(index: u32) -> Body {
    let first = arena::load_bits(quad(index));
    let enabled = (first.w & ENABLED) != 0u;
    let kind = select(FIXED, first.w & KIND_BITS, enabled);
    let merged = variant::MERGING && (first.w & MERGED) != 0u;
    let leader = select(index, (first.w & LEADER_BITS) >> LEADER_SHIFT, merged);
    return Body(bitcast<vec3f>(first.xyz), arena::load(quad(index) + 1u), kind, enabled, first.w, index, leader, variant::SLEEPING && (first.w & ASLEEP) != 0u, merged);
}

fn store(index: u32, center: vec3f, rotation: vec4f, flags: u32) {
    arena::store_bits(quad(index), vec4u(bitcast<vec3u>(center), flags));
    arena::store(quad(index) + 1u, rotation);
}

fn shown(flags: u32) -> u32 {
    let resting = select(0u, SHOWN_ASLEEP, (flags & ASLEEP) != 0u) | select(0u, SHOWN_MERGED, (flags & MERGED) != 0u);
    return (flags & PUBLIC_FLAGS) | select(0u, resting, variant::RESTING);
}

fn is_carried(owner: Body) -> bool {
    return variant::MERGING && (owner.flags & CARRIED) != 0u;
}

// Whether constraints move the body in this step, alone or with its cluster.
fn is_pushed(owner: Body) -> bool {
    return owner.kind == DYNAMIC && !owner.asleep && !is_carried(owner);
}

// Whether the substeps move the body's own node.
fn is_stepped(owner: Body) -> bool {
    return owner.kind != FIXED && !owner.asleep && (!owner.merged || owner.leader == owner.node);
}

fn set_flag(index: u32, flag: u32, on: bool) {
    let first = arena::load_bits(quad(index));
    let flags = select(first.w & ~flag, first.w | flag, on);
    if flags != first.w {
        arena::store_bits(quad(index), vec4u(first.xyz, flags));
    }
}

fn place(owner: Body, collider: tables::Collider) -> Placement {
    let offset = math::rotate(owner.rotation, collider.position - tables::body(collider.body).center_of_mass);
    return Placement(offset, math::axes_of(math::compose(owner.rotation, collider.rotation)));
}

fn state_index(index: u32) -> u32 {
    return params.first_state + arena::env * (params.body_slots - 1u) + index - 1u;
}

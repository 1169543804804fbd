// The broadphase of an unrolled kernel. Each collider is bounded by a capsule, and tested against all its candidates.
//
// Any other kernel takes its pairs from the schedule's own broadphase.
import package::variant;
import package::common::{math, tables};
import package::common::constants::{FAR, NONE};
import package::narrowphase::geometry::closest_on_segments;
import package::state::{body, softness};
import package::trees::{model, work};
import package::trees::model::unrolled;

// Up to this many pairs are all written out. With more, a loop takes each owner in turn through the same code.
const MOST_UNROLLED_PAIRS = 24u;

// A collider's bounding capsule, in its link's frame and from the link's origin: the centre, and the radius with the
// margin; the axis and the half length. A plane has its normal for an axis.
const OWN_CENTER = 0u;
const OWN_AXIS = 1u;
// A cuboid's rotation in that frame; and its half extents, with the margin.
const OWN_ROTATION = 2u;
const SIZE = 3u;
// The capsule's centre and axis in the world. A cuboid has three more quads, with its own axes.
const CENTER = 4u;
const AXIS = 5u;
const FACES = 6u;
// The bits of the colliders that it is near, in two words.
const NEAR = 9u;

var<private> bounds: array<array<vec4f, variant::UNROLLED_COLLIDERS>, 10>;

struct Candidate {
    link: u32,
    shape: u32,
    // A bit for each collider with which it owns a pair.
    others: vec2u,
    // Whether any collider owns a pair with it.
    is_other: bool,
}

// Bit sets of the owners that have pairs left, and of the colliders that the present owner has yet to meet.
struct Cursor {
    owners: vec2u,
    owner: u32,
    others: vec2u,
}

fn candidate(slot: u32) -> Candidate {
    let own = model::candidate(slot);
    return Candidate(own.link, own.shape % model::IS_OTHER, own.others, own.shape >= model::IS_OTHER);
}

fn bit(slot: u32) -> vec2u {
    return select(vec2u(), vec2u(1u << (slot % 32u)), vec2u(slot / 32u) == vec2u(0u, select(NONE, 1u, variant::UNROLLED_COLLIDERS > 32u)));
}

fn take_up(slot: u32) {
    let collider = tables::collider(slot);
    let own = candidate(slot);
    let margin = select(-FAR, softness::reach_of(slot), collider.enabled && body::load(collider.body).enabled);
    let is_upright = collider.shape == tables::ROUNDED || collider.shape == tables::CYLINDER || collider.shape == tables::CONE;
    var axis = math::unit_axis(select(math::largest_axis(collider.size), 1u, is_upright));
    let radius = select(length(collider.size * (1.0 - axis)), collider.size.x, is_upright) + collider.radius;
    let half = dot(collider.size, axis);
    axis = select(axis, collider.size, tables::is_plane(collider));
    bounds[OWN_CENTER][slot] = vec4f(collider.position - model::segment(own.link).anchor, select(radius, 0.0, tables::is_plane(collider)) + margin);
    bounds[OWN_AXIS][slot] = vec4f(math::rotate(collider.rotation, axis), half);
    bounds[OWN_ROTATION][slot] = collider.rotation;
    bounds[SIZE][slot] = vec4f(collider.size + margin, 0.0);
}

fn place(slot: u32) {
    let link = candidate(slot).link;
    let rotation = work::load(link, work::ROTATION);
    let axes = math::axes_of(rotation);
    bounds[CENTER][slot] = vec4f(work::vector(link, work::ORIGIN) + axes * bounds[OWN_CENTER][slot].xyz, 0.0);
    bounds[AXIS][slot] = vec4f(axes * bounds[OWN_AXIS][slot].xyz, 0.0);
    let faces = math::axes_of(math::compose(rotation, bounds[OWN_ROTATION][slot]));
    for (var face = 0u; unrolled(face < 3u); face++) {
        bounds[FACES + face][slot] = vec4f(faces[face], 0.0);
    }
}

// The owner of a pair is the smaller collider, so it is never a plane that cannot move.
fn may_touch(center: vec3f, axis: vec3f, half: f32, radius: f32, other: u32) -> bool {
    let offset = bounds[CENTER][other].xyz - center;
    let along = bounds[AXIS][other].xyz;
    let reach = radius + bounds[OWN_CENTER][other].w;
    let shape = candidate(other).shape;
    if shape == tables::PLANE {
        return -dot(offset, along) - half * abs(dot(axis, along)) <= reach;
    }
    if shape == tables::CUBOID {
        let faces = mat3x3f(bounds[FACES][other].xyz, bounds[FACES + 1u][other].xyz, bounds[FACES + 2u][other].xyz);
        return math::max3(abs(offset * faces) - half * abs(axis * faces) - bounds[SIZE][other].xyz) <= radius;
    }
    let at = closest_on_segments(offset, axis, half, along, bounds[OWN_AXIS][other].w);
    let apart = offset + along * at.y - axis * at.x;
    return reach >= 0.0 && dot(apart, apart) <= reach * reach;
}

fn begin() -> Cursor {
    let count = model::header().collider_count;
    for (var slot = 0u; unrolled(slot < count); slot++) {
        place(slot);
    }
    var cursor = Cursor();
    for (var owner = 0u; unrolled(owner < select(model::rolled(count), count, model::header().pair_count <= MOST_UNROLLED_PAIRS)); owner++) {
        let others = candidate(owner).others;
        let center = bounds[CENTER][owner].xyz;
        let axis = bounds[AXIS][owner].xyz;
        let half = bounds[OWN_AXIS][owner].w;
        let radius = bounds[OWN_CENTER][owner].w;
        var near = vec2u();
        for (var other = 0u; unrolled(other < count); other++) {
            if candidate(other).is_other && any((others & bit(other)) != vec2u()) {
                near |= select(vec2u(), bit(other), may_touch(center, axis, half, radius, other));
            }
        }
        bounds[NEAR][owner] = vec4f(bitcast<vec2f>(near), 0.0, 0.0);
        cursor.owners |= select(vec2u(), bit(owner), any(near != vec2u()));
    }
    return cursor;
}

fn has_next(cursor: Cursor) -> bool {
    return any((cursor.owners | cursor.others) != vec2u());
}

fn take_lowest(bits: ptr<function, vec2u>) -> u32 {
    let slot = select(firstTrailingBit((*bits).x), 32u + firstTrailingBit((*bits).y), variant::UNROLLED_COLLIDERS > 32u && (*bits).x == 0u);
    *bits ^= bit(slot);
    return slot;
}

// Pairs come in the order of their keys.
fn next(cursor: ptr<function, Cursor>) -> vec3u {
    var owners = (*cursor).owners;
    var others = (*cursor).others;
    if all(others == vec2u()) {
        (*cursor).owner = take_lowest(&owners);
        others = bitcast<vec2u>(bounds[NEAR][(*cursor).owner].xy) & vec2u(NONE, select(0u, NONE, variant::UNROLLED_COLLIDERS > 32u));
    }
    let other = take_lowest(&others);
    *cursor = Cursor(owners, (*cursor).owner, others);
    return vec3u((*cursor).owner, other, 0u);
}

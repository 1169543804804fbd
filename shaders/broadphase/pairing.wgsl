// The midphase: the pairs of parts that two colliders need slots for, in the order of their keys.
//
// One collider, the inner, is searched through its BVH; the outer takes part with each of its convex pieces. So a mesh
// meets a convex shape with its triangles, but a plane or another surface with the pieces that it is decomposed into.
import package::variant;
import package::broadphase::pairs;
import package::common::{arena, math, settings, tables};
import package::common::constants::{ENDLESS, NONE};
import package::shapes::{convex, leaves, parts, triangle};
import package::state::{body, contact, loads, marks, node};

// A key's part is the outer's piece, and below it the inner's leaf.
const LEAF_BITS = 23u;

fn priority(collider: tables::Collider) -> u32 {
    let of_surface = select(2u, 3u, collider.pieces == NONE);
    return select(select(u32(tables::has_parts(collider)), of_surface, tables::is_surface(collider)), 4u, tables::is_plane(collider));
}

fn owner_is_inner(owner: tables::Collider, other: tables::Collider) -> bool {
    return variant::PARTS && priority(owner) > priority(other);
}

// One collider's leaf in a key's part, or NONE if it is convex.
fn leaf_of(collider: tables::Collider, is_inner: bool, part: u32) -> u32 {
    return select(NONE, select(part >> LEAF_BITS, part & ((1u << LEAF_BITS) - 1u), is_inner), tables::has_parts(collider));
}

// A piece in the inner's frame, how far it travels in the step, and how far any point may stray from that course.
struct Sweep {
    shape: convex::Shape,
    travel: vec3f,
    stray: f32,
    // Of a box that holds it, strays and all.
    half: vec3f,
}

fn stays_beyond(sweep: Sweep, axis: vec3f, point: vec3f) -> bool {
    return dot(convex::support(sweep.shape, -axis) - point, axis) + min(dot(sweep.travel, axis), 0.0) > sweep.shape.radius + sweep.stray;
}

fn may_meet(sweep: Sweep, inner: tables::Collider, leaf: u32) -> bool {
    var apart = tables::is_plane(inner) && stays_beyond(sweep, inner.size, vec3f());
    if tables::is_surface(inner) {
        let own = parts::local_triangle(inner, leaf);
        let middle = sweep.shape.center + 0.5 * sweep.travel - own.first;
        let front = triangle::normal_of(own.corners);
        // All that is under a height field's triangle meets it.
        let is_buried = tables::is_height_field(inner) && dot(middle, front) < 0.5 * length(sweep.travel);
        let normal = front * math::side_of(dot(middle, front));
        let nearest = triangle::nearest(own.corners, front, middle);
        let away = (middle - nearest) * inverseSqrt(max(dot(middle - nearest, middle - nearest), 1e-30));
        let highest = math::max3(away * own.corners);
        apart = !is_buried && (stays_beyond(sweep, normal, own.first) || stays_beyond(sweep, away, own.first + away * highest));
    }
    return !apart;
}

fn sweep_of(outer: tables::Collider, inner: tables::Collider, piece: u32) -> Sweep {
    let dt = settings::time_step;
    let mover = body::load(outer.body);
    let holder = body::load(inner.body);
    let frame = body::place(holder, inner);
    let part = parts::part(outer, body::place(mover, outer), select(NONE, piece, tables::has_parts(outer)), true);
    let arm = (mover.center - holder.center) + part.shape.center;
    let own = node::load(mover.node, node::VELOCITY);
    let theirs = node::velocity_at(node::load(holder.node, node::VELOCITY), arm);
    let travel = (own.linear - theirs.linear) * dt;
    let fall = (loads::acceleration(outer.body, mover) - loads::acceleration(inner.body, holder)) * (0.5 * dt * dt);
    let turns = min(vec2f(length(own.angular), length(theirs.angular)) * dt, vec2f(2.0));
    let stray = turns.x * length(part.shape.center) + turns.y * (length(travel) + turns.y * length(arm)) + length(fall)
        + node::swing_margin(mover.node) + node::swing_margin(holder.node) + min(tables::margin(outer), tables::margin(inner));
    var shape = part.shape;
    shape.center = (arm - frame.offset + fall) * frame.axes;
    shape.axes = transpose(frame.axes) * shape.axes;
    let swing = (turns.x + turns.y) * (part.extent - shape.radius);
    let half = min(math::absolute(shape.axes) * shape.size + shape.radius + swing, vec3f(part.extent));
    return Sweep(shape, travel * frame.axes, stray + swing, half + stray);
}

fn note(slot: u32, key: vec3u, first_row: u32, room: u32) {
    if slot < room {
        arena::store_scratch(first_row + slot, vec4u(key, 1u));
    }
}

fn list_parts(pair: vec2u, first_slot: u32, first_row: u32, room: u32) -> u32 {
    let order = select(pair, pair.yx, owner_is_inner(tables::collider(pair.x), tables::collider(pair.y)));
    let outer = tables::collider(order.x);
    let inner = tables::collider(order.y);
    var count = u32(!tables::has_parts(outer));
    if variant::COMPOUNDS && outer.pieces != NONE {
        count = parts::piece_count(outer.pieces);
    }
    var slot = first_slot;
    for (var piece = 0u; piece < count; piece++) {
        let sweep = sweep_of(outer, inner, piece);
        let overhead = vec3f(0.0, select(0.0, ENDLESS, tables::is_height_field(inner)), 0.0);
        var walk = parts::begin(inner, sweep.shape.center - sweep.half, sweep.shape.center + sweep.half + overhead, sweep.travel, 1.0);
        loop {
            let leaf = leaves::next(&walk);
            if leaf == NONE {
                break;
            }
            if may_meet(sweep, inner, leaf) {
                note(slot, vec3u(pair, (piece << LEAF_BITS) | leaf), first_row, room);
                slot++;
            }
        }
    }
    if slot > first_slot && first_slot < room {
        arena::store_scratch(first_row + first_slot, vec4u(arena::load_scratch(first_row + first_slot).xyz, slot - first_slot));
    }
    return slot;
}

// Two members of a cluster that do not touch never will. The pairs are found again once a cluster has changed.
fn is_needless(owner: u32, other: u32, guess: u32) -> bool {
    let a = body::load(tables::collider(owner).body);
    let b = body::load(tables::collider(other).body);
    let changes = marks::DETACHED | marks::EDITED;
    if !a.merged || a.leader != b.leader || marks::has(a.node, changes) || marks::has(b.node, changes) {
        return false;
    }
    let old = pairs::old_slot(vec3u(owner, other, 0u), guess);
    return old == NONE || (contact::head(old).w & (contact::TOUCHING | contact::PASSIVE)) == 0u;
}

// Returns the slot after the pair's last. The keys of slots below `room` go to the rows of scratch from `first_row`,
// the pair's first with their number.
fn list(owner: u32, other: u32, first_slot: u32, first_row: u32, room: u32) -> u32 {
    @if(parts) {
        if tables::has_parts(tables::collider(owner)) || tables::has_parts(tables::collider(other)) {
            return list_parts(vec2u(owner, other), first_slot, first_row, room);
        }
    }
    if variant::MERGING && is_needless(owner, other, first_slot) {
        return first_slot;
    }
    note(first_slot, vec3u(owner, other, 0u), first_row, room);
    return first_slot + 1u;
}

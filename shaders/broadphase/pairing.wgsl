// The midphase: the pairs of parts that two colliders need slots for, in the order of their keys.
//
// One collider, the inner, is searched through its BVH; the outer takes part with each of its convex pieces. So a mesh
// meets a convex shape with its triangles, but a plane or another surface with the pieces that it is decomposed into.
//
// Where all the triangles that a piece may meet lie in one plane, and the piece is clear of that region's edges, the
// first triangle stands for them all as that plane. One manifold then bears the piece squarely, and nothing is handed
// from one triangle to the next.
import package::variant;
import package::broadphase::pairs;
import package::broadphase::pairs::LEAF_BITS;
import package::common::{arena, math, settings, tables};
import package::common::constants::{ENDLESS, NONE};
import package::shapes::{convex, leaves, parts, triangle};
import package::state::{body, contact, loads, marks, node};

// How far a flat region's corners may be from its plane, as a share of the slop.
const FLATNESS = 0.01f;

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

// A piece in the inner collider's frame, how far it travels in the step, and how far any point may stray from that
// course.
struct Sweep {
    shape: convex::Shape,
    travel: vec3f,
    stray: f32,
    // The half extents of a box that holds the piece, however it strays.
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

// The triangle's plane, as a normal on the piece's side and a distance; or zeros, if the piece is behind a one-sided
// mesh.
fn plane_of(sweep: Sweep, inner: tables::Collider, own: triangle::Triangle) -> vec4f {
    let front = triangle::normal_of(own.corners);
    let is_behind = dot(sweep.shape.center - own.first, front) < 0.0 && !tables::is_height_field(inner);
    let normal = front * select(1.0, -f32(triangle::flags(inner.record) & triangle::TWO_SIDED), is_behind);
    return vec4f(normal, dot(normal, own.first));
}

// Whether the triangle lies in `plane`, and the surface stays flat across every edge that the piece may pass.
fn is_flat(sweep: Sweep, own: triangle::Triangle, plane: vec4f, tolerance: f32) -> bool {
    let front = triangle::normal_of(own.corners);
    let heights = plane.xyz * own.corners + (dot(plane.xyz, own.first) - plane.w);
    let out = triangle::outward(own.corners, front);
    var bent = abs(triangle::bends(own.edges, dot(front, plane.xyz) < 0.0)) > vec3f(triangle::BEND_ROUNDING);
    var holds = all(abs(heights) <= vec3f(tolerance)) && any(plane.xyz != vec3f());
    while holds && any(bent) {
        let edge = math::largest_axis(vec3f(bent));
        holds = stays_beyond(sweep, -(out * math::unit_axis(edge)), own.first + own.corners * math::unit_axis(edge));
        bent &= math::unit_axis(edge) == vec3f();
    }
    return holds;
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

fn note(slot: u32, key: vec3u, flags: u32, first_quad: u32, room: u32) {
    if slot < room {
        arena::store_scratch(first_quad + slot, vec4u(key, 1u | flags));
    }
}

fn list_parts(pair: vec2u, first_slot: u32, first_quad: u32, room: u32) -> u32 {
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
        let start = parts::begin(inner, sweep.shape.center - sweep.half, sweep.shape.center + sweep.half + overhead, sweep.travel, 1.0);
        var walk = start;
        // Nothing is listed until the region has turned out not to be flat. The walk then begins again, unless it is
        // still at its first triangle.
        var may_be_flat = tables::is_surface(inner) && !variant::MUJOCO;
        var first = NONE;
        var plane = vec4f();
        loop {
            let leaf = leaves::next(&walk);
            if leaf == NONE {
                break;
            }
            if !may_meet(sweep, inner, leaf) {
                continue;
            }
            if may_be_flat {
                let own = parts::local_triangle(inner, leaf);
                first = min(first, leaf);
                plane = select(plane, plane_of(sweep, inner, own), leaf == first);
                may_be_flat = is_flat(sweep, own, plane, FLATNESS * tables::slop(tables::thickness(outer)));
                if !may_be_flat && leaf != first {
                    walk = start;
                    continue;
                }
            }
            if !may_be_flat {
                note(slot, vec3u(pair, (piece << LEAF_BITS) | leaf), 0u, first_quad, room);
                slot++;
            }
        }
        if may_be_flat && first != NONE {
            note(slot, vec3u(pair, (piece << LEAF_BITS) | first), contact::FLAT, first_quad, room);
            slot++;
        }
    }
    if slot > first_slot && first_slot < room {
        let first = arena::load_scratch(first_quad + first_slot);
        arena::store_scratch(first_quad + first_slot, vec4u(first.xyz, (first.w & contact::FLAT) | (slot - first_slot)));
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

// Lists the slots that two colliders need, and returns the slot after their last. The keys of slots below `room` go to
// scratch, from `first_quad`. The pair's first key comes with its number of slots, and a flat region's with
// `contact::FLAT`.
fn list(owner: u32, other: u32, first_slot: u32, first_quad: u32, room: u32) -> u32 {
    @if(parts) {
        if tables::has_parts(tables::collider(owner)) || tables::has_parts(tables::collider(other)) {
            return list_parts(vec2u(owner, other), first_slot, first_quad, room);
        }
    }
    if variant::MERGING && is_needless(owner, other, first_slot) {
        return first_slot;
    }
    note(first_slot, vec3u(owner, other, 0u), 0u, first_quad, room);
    return first_slot + 1u;
}

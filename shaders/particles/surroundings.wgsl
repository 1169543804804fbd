// The particles' narrowphase: chooses each particle's four nearest walls, which are contact planes, and starts its
// round.
import package::variant;
import package::broadphase::boxes;
import package::common::{math, tables};
import package::common::constants::{ENDLESS, FAR, NONE};
import package::narrowphase::geometry::Tolerances;
import package::particles::{cells, elastic, state, systems, walls};
import package::query::{probes, bvh};
import package::shapes::{convex, leaves, parts, triangle};
import package::shapes::convex::Shape;
import package::state::{body, carriers, node, progress};

// In radii: how far beyond its predicted path a particle looks for walls, since other particles may knock it aside.
const MARGIN = 1.6f;

// A particle's four nearest walls, in the order of their gaps. The w of a plane is its distance from the particle's
// centre.
struct Nearest {
    planes: mat4x4f,
    gaps: vec4f,
    slots: vec4u,
}

// This and the `from_` functions give a wall's normal, and its distance from the particle, which is at the origin.
// `offset` leads from the shape's nearest point to the particle.
fn away(offset: vec3f, fallback: vec3f) -> vec4f {
    let square = dot(offset, offset);
    return vec4f(select(fallback, offset * inverseSqrt(max(square, 1e-30)), square > 1e-30), sqrt(square));
}

fn from_cuboid(shape: Shape) -> vec4f {
    let local = -shape.center * shape.axes;
    let beyond = abs(local) - shape.size;
    let found = away(max(beyond, vec3f()), math::unit_axis(math::largest_axis(beyond)));
    return vec4f(shape.axes * (found.xyz * math::sides_of(local)), found.w + min(math::max3(beyond), 0.0));
}

fn from_triangle(shape: Shape, collider: tables::Collider, up: vec3f) -> vec4f {
    let point = -shape.center;
    let front = triangle::normal_of(shape.axes);
    let height = dot(point, front);
    let is_under = tables::is_height_field(collider) && height < 0.0;
    let out = triangle::outward(shape.axes, select(front, up, is_under));
    let beyond = point * out - vec3f(0.0, dot(shape.axes[1], out[1]), 0.0);
    if is_under {
        return vec4f(front, select(FAR, height, math::max3(beyond) <= 1e-6 * length(shape.axes[1])));
    }
    // Beyond a concave edge, the triangle's face is the wall. A wall at the edge would hide behind the face that the
    // particle is over.
    let bends = triangle::bends(shape.detail, height < 0.0);
    let is_valley = (bends < vec3f(-0.002)) & (triangle::bend_of(beyond, vec3f(abs(height))) > -bends);
    let face = vec4f(front * math::side_of(height), abs(height));
    let found = away(point - triangle::nearest(shape.axes, front, point), face.xyz);
    return select(found, face, all((beyond <= vec3f()) | is_valley));
}

fn from_part(shape: Shape, collider: tables::Collider, up: vec3f, tolerances: Tolerances) -> vec4f {
    var found = vec4f(FAR);
    if convex::is_plane(shape) {
        found = vec4f(shape.axes * shape.size, -dot(shape.center, shape.axes * shape.size));
    } else if variant::CUBOIDS && shape.kind == tables::CUBOID {
        found = from_cuboid(shape);
    } else if variant::ROUNDED_SHAPES && shape.kind == tables::ROUNDED {
        found = away(-shape.center - shape.axes[1] * clamp(-dot(shape.center, shape.axes[1]), -shape.size.y, shape.size.y), shape.axes[0]);
        found.w -= shape.radius;
    } else if convex::is_triangle(shape) {
        found = from_triangle(shape, collider, up);
    } else if variant::CURVES || variant::HULLS {
        let axis = probes::separation(shape, Shape(tables::ROUNDED, vec3f(), math::diagonal(vec3f(1.0)), vec3f(), 0.0, vec3u()), 0.0, tolerances);
        found = vec4f(axis.normal, axis.gap);
    }
    if variant::PLANAR {
        found = vec4f(away(vec3f(found.xy, 0.0), vec3f(0.0, 1.0, 0.0)).xyz, found.w);
    }
    return found;
}

fn swap_if_nearer(list: ptr<function, Nearest>, index: u32, plane: ptr<function, vec4f>, gap: ptr<function, f32>, slot: ptr<function, u32>) {
    let held = (*list).planes[index];
    let held_gap = (*list).gaps[index];
    let held_slot = (*list).slots[index];
    let wins = *gap < held_gap || (*gap == held_gap && *slot < held_slot);
    (*list).planes[index] = select(held, *plane, wins);
    (*list).gaps[index] = min(held_gap, *gap);
    (*list).slots[index] = select(held_slot, *slot, wins);
    *plane = select(*plane, held, wins);
    *slot = select(*slot, held_slot, wins);
    *gap = max(held_gap, *gap);
}

fn insert(list: ptr<function, Nearest>, new_plane: vec4f, new_gap: f32, new_slot: u32) {
    var plane = new_plane;
    var gap = new_gap;
    var slot = new_slot;
    swap_if_nearer(list, 0u, &plane, &gap, &slot);
    swap_if_nearer(list, 1u, &plane, &gap, &slot);
    swap_if_nearer(list, 2u, &plane, &gap, &slot);
    swap_if_nearer(list, 3u, &plane, &gap, &slot);
}

// Adds a wall to the list, and drops those that it hides. A part whose nearest point is on or behind another's plane
// only continues that surface.
fn offer(list: ptr<function, Nearest>, plane: vec4f, gap: f32, slot: u32, tie: f32) {
    let old = *list;
    let cosines = vec4f(plane.xyz, 0.0) * old.planes;
    let distances = transpose(old.planes)[3];
    let is_held = old.gaps < vec4f(FAR);
    if any(is_held & (old.gaps <= vec4f(gap)) & (plane.w * cosines >= distances - tie) & (cosines > vec4f())) {
        return;
    }
    let gaps = select(old.gaps, vec4f(FAR), (distances * cosines >= vec4f(plane.w - tie)) & (cosines > vec4f()));
    *list = Nearest(mat4x4f(plane, vec4f(), vec4f(), vec4f()), vec4f(gap, FAR, FAR, FAR), vec4u(slot));
    insert(list, old.planes[0], gaps.x, old.slots.x);
    insert(list, old.planes[1], gaps.y, old.slots.y);
    insert(list, old.planes[2], gaps.z, old.slots.z);
    insert(list, old.planes[3], gaps.w, old.slots.w);
}

fn offer_collider(list: ptr<function, Nearest>, slot: u32, own: state::Particle, system: systems::System, base_reach: f32) {
    let collider = tables::collider(slot);
    let owner = carriers::posed(collider.body);
    var placement = body::place(owner, collider);
    placement.offset += owner.center - own.position;
    let surface = node::velocity_at(carriers::motion(collider.body, carriers::VELOCITY), own.position - owner.center).linear;
    let reach = base_reach + collider.contact_offset + 1.5 * distance(own.velocity, surface) * state::round_time();
    let tie = 0.002 * systems::radius(system, own.is_solid);
    let center = -placement.offset * placement.axes;
    let overhead = vec3f(0.0, select(0.0, ENDLESS, tables::is_height_field(collider)), 0.0);
    var walk = parts::begin(collider, center - reach, center + reach + overhead, vec3f(), 1.0);
    var leaf = leaves::next(&walk);
    while leaf != NONE {
        let shape = parts::walked(collider, placement, leaf).shape;
        let plane = from_part(shape, collider, placement.axes[1], Tolerances(reach, 5.0 * tie));
        if plane.w < reach {
            offer(list, plane, plane.w - system.rest_offset - collider.rest_offset, slot, tie);
        }
        leaf = leaves::next(&walk);
    }
}

// The four lowest slots from `least` whose colliders may reach a box, in rising order and then NONE.
fn colliders_near(box: boxes::Box, least: u32) -> vec4u {
    var slots = vec4u(NONE);
    var walk = bvh::begin(box, vec3f(), 1.0);
    while !bvh::is_over(walk) {
        let slot = bvh::visit(&walk);
        slots = min(slots, max(vec4u(0u, slots.xyz), vec4u(select(NONE, slot, slot >= least))));
    }
    return slots;
}

// Which walls are kept depends on the order in which they are offered, so colliders go by slot, not by the BVH's order.
fn nearest_to(own: state::Particle, system: systems::System) -> Nearest {
    var list = Nearest(mat4x4f(), vec4f(FAR), vec4u());
    let reach = max(system.contact_offset, system.rest_offset + max(MARGIN * systems::radius(system, own.is_solid), system.lattice.wall_range));
    let box = boxes::widen(boxes::Box(own.position, own.position), reach + 1.5 * length(own.velocity) * state::round_time());
    var least = 0u;
    loop {
        var slots = colliders_near(box, least);
        least = slots.w + 1u;
        while slots.x != NONE {
            if tables::groups_meet(system.collision_groups, tables::collider(slots.x).collision_groups) {
                offer_collider(&list, slots.x, own, system, reach);
            }
            slots = vec4u(slots.yzw, NONE);
        }
        continuing {
            break if least == 0u;
        }
    }
    return list;
}

@compute @workgroup_size(variant::WORKGROUP)
fn find_walls(@builtin(global_invocation_id) id: vec3u) {
    if !state::enter(id) {
        return;
    }
    cells::clear(id.x);
    var own = state::load(id.x);
    if own.tag == NONE {
        return;
    }
    let system = systems::load(own.tag);
    var count = 0u;
    if state::is_joined(own.tag) && state::joins(own.tag).pin != NONE {
        let holder = elastic::load_pin_record(state::joins(own.tag).pin).body;
        walls::store_mobility(id.x, carriers::join(holder, own.position - carriers::vector(holder, carriers::CENTER), vec3f()));
    } else {
        var list = nearest_to(own, system);
        var nearer = mat4x4f();
        for (; list.gaps.x < FAR; count++) {
            let cover = vec4f(list.planes[0].xyz, 0.0) * nearer;
            walls::store(id.x, count, own.position, list.planes[0].xyz, list.gaps.x, list.slots.x, saturate(1.0 + math::min4(-cover)));
            nearer = mat4x4f(list.planes[0], nearer[0], nearer[1], nearer[2]);
            list = Nearest(mat4x4f(list.planes[1], list.planes[2], list.planes[3], vec4f()), vec4f(list.gaps.yzw, FAR), list.slots.yzww);
        }
    }
    own.tag = (own.tag & ((1u << state::WALLS_SHIFT) - 1u)) | (count << state::WALLS_SHIFT);
    state::store(id.x, systems::predicted(system, own));
    progress::check_loops_ran();
}

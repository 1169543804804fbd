// The particles' narrowphase: chooses each particle's four nearest walls, which are contact planes, and starts its
// round.
import package::variant;
import package::broadphase::boxes;
import package::common::{arena, math, pool, tables};
import package::common::constants::{ENDLESS, FAR, NONE};
import package::narrowphase::geometry::Tolerances;
import package::particles::{cells, clearance, lists, pins, seepage, state, systems, walls};
import package::query::bvh;
import package::shapes::{leaves, parts};
import package::state::{body, carriers, node, progress};

// In radii: how far beyond its predicted path a particle looks for walls, since other particles may knock it aside.
const MARGIN = 1.6f;
// A body's walls are looked for this much further, to find the rim of one that is about to settle (`seepage.wgsl`).
const RIM_MARGIN = 0.5f;
// In radii: distances that differ by less count as equal.
const TIE = 0.002f;

// A particle's four nearest walls, in the order of their gaps. The w of a plane is its distance from the particle's
// centre.
struct Nearest {
    planes: mat4x4f,
    gaps: vec4f,
    slots: vec4u,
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

// A collider as its carrier has it, placed from a point; and a walk over those of its parts that may come near that point.
struct Vicinity {
    collider: tables::Collider,
    placement: body::Placement,
    reach: f32,
    walk: leaves::Walk,
}

// The walk also covers `spread` around the point.
fn vicinity(slot: u32, own: state::Particle, base_reach: f32, spread: f32) -> Vicinity {
    let collider = tables::collider(slot);
    let owner = carriers::posed(collider.body);
    var placement = body::place(owner, collider);
    placement.offset += owner.center - own.position;
    let surface = node::velocity_at(carriers::motion(collider.body, carriers::VELOCITY), own.position - owner.center).linear;
    let reach = base_reach + collider.contact_offset + 1.5 * distance(own.velocity, surface) * state::round_time();
    let center = -placement.offset * placement.axes;
    let overhead = vec3f(0.0, select(0.0, ENDLESS, tables::is_height_field(collider)), 0.0);
    return Vicinity(collider, placement, reach, parts::begin(collider, center - (reach + spread), center + (reach + spread) + overhead, vec3f(), 1.0));
}

fn rim_margin(own: state::Particle, system: systems::System) -> f32 {
    return select(RIM_MARGIN * system.fluid_radius, 0.0, own.is_solid);
}

fn offer_collider(list: ptr<function, Nearest>, slot: u32, own: state::Particle, system: systems::System, base_reach: f32) {
    let near = vicinity(slot, own, base_reach + select(0.0, rim_margin(own, system), tables::collider(slot).body != body::WORLD), 0.0);
    let tie = TIE * systems::radius(system, own.is_solid);
    var walk = near.walk;
    var leaf = leaves::next(&walk);
    while leaf != NONE {
        let shape = parts::walked(near.collider, near.placement, leaf).shape;
        let plane = clearance::from_part(shape, near.collider, near.placement.axes[1], Tolerances(near.reach, 5.0 * tie));
        if plane.w < near.reach {
            offer(list, plane, plane.w - system.rest_offset - near.collider.rest_offset, slot, tie);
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

// Each search visits every collider that is near, so without a bound their time would be quadratic.
const MOST_SEARCHES = 256u;

// Which walls are kept depends on the order in which they are offered, so colliders go by slot, not by the BVH's order.
fn nearest_to(own: state::Particle, system: systems::System) -> Nearest {
    var list = Nearest(mat4x4f(), vec4f(FAR), vec4u());
    let reach = max(system.contact_offset, system.rest_offset + max(MARGIN * systems::radius(system, own.is_solid), system.lattice.wall_range));
    let box = boxes::widen(boxes::Box(own.position, own.position), reach + rim_margin(own, system) + 1.5 * length(own.velocity) * state::round_time());
    var least = 0u;
    var searches = 0u;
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
            searches++;
            break if least == 0u || searches == MOST_SEARCHES;
        }
    }
    if least != 0u {
        arena::store_word(lists::crowded_word(), 1u);
    }
    return list;
}

// Finds and stores a particle's walls, and returns their number.
fn choose_walls(index: u32, own: state::Particle, system: systems::System) -> u32 {
    var list = nearest_to(own, system);
    if !own.is_solid {
        seepage::note_rim(own.position, list.planes, list.gaps, list.slots, system);
    }
    var nearer = mat4x4f();
    var count = 0u;
    for (; list.gaps.x < FAR; count++) {
        let cover = vec4f(list.planes[0].xyz, 0.0) * nearer;
        walls::store(index, count, own, list.planes[0].xyz, list.gaps.x, list.slots.x, saturate(1.0 + math::min4(-cover)), system);
        nearer = mat4x4f(list.planes[0], nearer[0], nearer[1], nearer[2]);
        list = Nearest(mat4x4f(list.planes[1], list.planes[2], list.planes[3], vec4f()), vec4f(list.gaps.yzw, FAR), list.slots.yzww);
    }
    return count;
}

fn find_walls_of(id: vec3u) {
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
    let holder = pins::load(own.tag).body;
    if holder != NONE {
        walls::store_mobility(id.x, carriers::join(holder, own.position - carriers::vector(holder, carriers::CENTER), vec3f(), 1.0));
    } else {
        count = choose_walls(id.x, own, system);
    }
    own.tag = (own.tag & ((1u << state::WALLS_SHIFT) - 1u)) | (count << state::WALLS_SHIFT);
    state::store(id.x, systems::predicted(system, own));
    progress::check_loops_ran();
}

@compute @workgroup_size(variant::WORKGROUP)
fn find_walls(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    pool::open(lane);
    find_walls_of(id);
    pool::close(lane);
}

// Scene queries: ray casts and overlap tests, through a BVH of colliders that the job builds first. Items are the
// probes, and `job.records` leads to the frame and the filters that they share.
import package::variant;
import package::broadphase::boxes;
import package::common::{arena, math, tables};
import package::common::bindings::{params, states};
import package::common::constants::{FAR, NONE};
import package::jobs::job::{enter, job, put, put_vector, quaternion, row, row_start, value_start, vector, word, Invocation, LIST_HEADER};
import package::query::{probes, bvh};
import package::shapes::convex::Shape;
import package::state::body;

// From `job.records` to the record in use, for a job that has several.
var<private> record_offset: u32;
var<private> probe_number: u32;

fn record() -> ProbeRecord {
    return load_probe_record(job.records + record_offset);
}

@compute @workgroup_size(variant::WORKGROUP)
fn build_leaves(at: Invocation) {
    let index = enter(at, bvh::count(0u));
    if index != NONE {
        bvh::build_leaf(index, false);
    }
}

fn build(at: Invocation, level: u32) {
    let index = enter(at, bvh::count(level));
    if index != NONE {
        bvh::build_node(level, index);
    }
}

// Each level of the BVH has its own entry point, since all the kernels of a job have the same arguments.
@compute @workgroup_size(variant::WORKGROUP)
fn build_level_1(at: Invocation) { build(at, 1u); }
@compute @workgroup_size(variant::WORKGROUP)
fn build_level_2(at: Invocation) { build(at, 2u); }
@compute @workgroup_size(variant::WORKGROUP)
fn build_level_3(at: Invocation) { build(at, 3u); }
@compute @workgroup_size(variant::WORKGROUP)
fn build_level_4(at: Invocation) { build(at, 4u); }

// Where a probe's numbers start.
fn input(place: u32) -> u32 {
    return job.inputs + row * job.input_stride + place * job.width;
}

struct Frame {
    origin: vec3f,
    rotation: vec4f,
}

fn enter_probe(at: Invocation) -> u32 {
    probe_number = enter(at, job.item_count);
    return probe_number;
}

// The body that carries the probe, or NONE.
fn carrier_of_probe() -> u32 {
    if record().probes_each == 0u {
        return record().carrier;
    }
    return word(job.records + record().carriers + probe_number / record().probes_each);
}

fn frame() -> Frame {
    let outer = carrier_frame();
    let origin = outer.origin + math::rotate(outer.rotation, record().position);
    return Frame(origin, math::compose(outer.rotation, record().rotation));
}

fn carrier_frame() -> Frame {
    let carrier = carrier_of_probe();
    if carrier == NONE {
        return Frame(vec3f(), math::NO_ROTATION);
    }
    let state = states[body::state_index(carrier)];
    let up = record().upright;
    let twist = vec4f(up * dot(up, state.rotation.xyz), state.rotation.w);
    let heading = select(vec4f(up, 0.0), twist * inverseSqrt(max(dot(twist, twist), 1e-12)), dot(twist, twist) > 1e-12);
    return Frame(state.position, select(state.rotation, heading, any(up != vec3f())));
}

fn is_seen(collider: tables::Collider) -> bool {
    let groups = record().collision_groups;
    let excluded = (word(job.records + record_offset + PROBE_RECORD_WORDS + collider.body / 32u) >> (collider.body % 32u)) & 1u;
    return excluded == 0u && collider.body != carrier_of_probe() && (all(groups == vec2u(NONE)) || tables::groups_meet(groups, collider.collision_groups))
        && (!collider.sensor || record().sees_sensors != 0u)
        && (record().only_fixed == 0u || body::load(collider.body).kind == body::FIXED);
}

fn placed_from(collider: tables::Collider, origin: vec3f) -> body::Placement {
    let owner = body::load(collider.body);
    var placement = body::place(owner, collider);
    placement.offset += owner.center - origin;
    return placement;
}

struct Hit {
    normal: vec3f,
    distance: f32,
    // The collider's slot, or NONE for a miss.
    collider: u32,
}

// The nearest hit of a ray. A ray that is not finite, or has no direction, misses.
fn cast_ray(origin: vec3f, direction: vec3f, range: f32) -> Hit {
    var walk = bvh::begin(boxes::Box(origin, origin), direction, min(range, 1e18));
    var best = Hit(vec3f(), range, NONE);
    let is_sound = math::is_finite(origin) && math::is_finite(direction) && dot(direction, direction) > 1e-24 && range >= 0.0;
    while is_sound && !bvh::is_over(walk) {
        let slot = bvh::visit(&walk);
        if slot != NONE && is_seen(tables::collider(slot)) {
            let hit = probes::ray(tables::collider(slot), placed_from(tables::collider(slot), origin), direction, walk.limit);
            if hit.w < FAR && (hit.w < best.distance || slot < best.collider) {
                best = Hit(hit.xyz, hit.w, slot);
                walk.limit = hit.w;
            }
        }
    }
    return best;
}

@compute @workgroup_size(variant::WORKGROUP)
fn cast_rays(at: Invocation) {
    let place = enter_probe(at);
    if place == NONE {
        return;
    }
    let carried = frame();
    let origin = carried.origin + math::rotate(carried.rotation, vector(input(place)));
    let direction = math::rotate(carried.rotation, vector(input(place) + 3u));
    let hit = cast_ray(origin, direction, bitcast<f32>(word(input(place) + 6u)));
    let normal = hit.normal / max(math::max3(abs(hit.normal)), 1e-36);
    put_hit(Hit(normalize(normal) * -math::side_of(dot(normal, direction)), hit.distance, hit.collider), origin + direction * hit.distance);
}

fn put_hit(hit: Hit, point: vec3f) {
    put(value_start, bitcast<u32>(hit.distance));
    put(value_start + 1u, hit.collider);
    if hit.collider != NONE {
        put_vector(value_start + 2u, hit.normal);
        put_vector(value_start + 5u, point);
    }
}

// A word for each probe: how many colliders it overlaps, and then where its entries start.
fn tally(place: u32) -> u32 {
    return job.workspace + row * (job.item_count + 1u) + place;
}

// A probe of 3 words is a point, and one of 10 is a box.
@compute @workgroup_size(variant::WORKGROUP)
fn find_overlaps(at: Invocation) {
    let place = enter_probe(at);
    if place == NONE {
        return;
    }
    let carried = frame();
    let center = carried.origin + math::rotate(carried.rotation, vector(input(place)));
    var half = vec3f();
    var rotation = math::NO_ROTATION;
    if job.width > 3u {
        rotation = normalize(quaternion(input(place) + 3u));
        half = abs(vector(input(place) + 7u));
    }
    list_overlaps(place, center, Shape(tables::CUBOID, vec3f(), math::axes_of(math::compose(carried.rotation, rotation)), half, 0.0, vec3u()));
}

// Runs twice: to count a probe's overlaps, and after `sum_overlaps` to list them.
fn list_overlaps(place: u32, center: vec3f, probe: Shape) {
    let reach = math::absolute(probe.axes) * probe.size + probe.radius;
    let lists = word(tally(job.item_count)) != 0u;
    var entry = select(0u, word(tally(place)), lists);
    var walk = bvh::begin(boxes::Box(center - reach, center + reach), vec3f(), 1.0);
    while math::is_finite(center) && math::is_finite(reach) && !bvh::is_over(walk) {
        let slot = bvh::visit(&walk);
        if slot == NONE || !is_seen(tables::collider(slot)) {
            continue;
        }
        if probes::overlaps(tables::collider(slot), placed_from(tables::collider(slot), center), probe, params.slop) {
            if lists && entry < job.result_capacity {
                put(row_start + LIST_HEADER + 2u * entry, place);
                put(row_start + LIST_HEADER + 2u * entry + 1u, slot);
            }
            entry++;
        }
    }
    put(tally(place), entry);
}

// An exclusive prefix sum of the probes' counts. It takes four at a time, to stay within the loop iterations that Mesa
// 22 allows.
@compute @workgroup_size(variant::WORKGROUP)
fn sum_overlaps(at: Invocation) {
    if enter(at, 1u) == NONE {
        return;
    }
    var total = 0u;
    for (var place = 0u; place < job.item_count; place += 4u) {
        total = start_entries(place + 3u, start_entries(place + 2u, start_entries(place + 1u, start_entries(place, total))));
    }
    put(row_start, total);
    put(tally(job.item_count), 1u);
}

fn start_entries(place: u32, total: u32) -> u32 {
    if place >= job.item_count {
        return total;
    }
    let count = word(tally(place));
    put(tally(place), total);
    return total + count;
}

// The scene queries whose probes are convex shapes, and the nearest point. They share the BVH, the frames and the filters
// of `probes.wgsl`. A probe may be of a kind that the scene lacks, so this file is compiled for every convex shape.
import package::variant;
import package::broadphase::boxes::Box;
import package::common::{math, tables};
import package::common::bindings::params;
import package::common::constants::{FAR, NONE};
import package::jobs::job::{quaternion, vector, word, Invocation};
import package::jobs::probes;
import package::query::{bvh, casts};
import package::shapes::parts;
import package::shapes::convex::Shape;

// The search for the nearest point starts within so many slops, and widens by this factor.
const FIRST_REACH = 50.0f;
const WIDENING = 3.0f;

// The shape is about the origin, and `center` is where that lies in the world.
struct Posed {
    shape: Shape,
    center: vec3f,
}

fn posed(place: u32) -> Posed {
    let own = probes::record();
    let carried = probes::frame();
    let axes = math::axes_of(math::compose(carried.rotation, normalize(quaternion(probes::input(place) + 3u))));
    let center = carried.origin + math::rotate(carried.rotation, vector(probes::input(place))) + axes * own.center;
    return Posed(Shape(own.shape, vec3f(), axes, own.size, own.radius, parts::detail_of(own.shape, own.shape_record, 1.0)), center);
}

struct Best {
    meeting: casts::Meeting,
    collider: u32,
}

// The order of the BVH must not decide a tie.
fn nearer(best: Best, found: casts::Meeting, slot: u32) -> Best {
    if found.distance < best.meeting.distance || (found.distance == best.meeting.distance && found.distance < FAR && slot < best.collider) {
        return Best(found, slot);
    }
    return best;
}

fn put_best(best: Best, origin: vec3f, range: f32) {
    probes::put_hit(probes::Hit(best.meeting.normal, select(best.meeting.distance, range, best.collider == NONE), best.collider), origin + best.meeting.point);
}

@compute @workgroup_size(variant::WORKGROUP)
fn cast_shapes(at: Invocation) {
    let place = probes::enter_probe(at);
    if place == NONE {
        return;
    }
    let own = posed(place);
    let direction = math::rotate(probes::frame().rotation, vector(probes::input(place) + 7u));
    let range = bitcast<f32>(word(probes::input(place) + 10u));
    let reach = math::absolute(own.shape.axes) * own.shape.size + own.shape.radius;
    let is_sound = math::is_finite(own.center) && math::is_finite(reach) && math::is_finite(direction) && dot(direction, direction) > 1e-24 && range >= 0.0;
    var walk = bvh::begin(Box(own.center - reach, own.center + reach), direction, min(range, 1e18));
    var best = Best(casts::MISS, NONE);
    while is_sound && !bvh::is_over(walk) {
        let slot = bvh::visit(&walk);
        if slot != NONE && probes::is_seen(tables::collider(slot)) {
            let collider = tables::collider(slot);
            best = nearer(best, casts::at_collider(collider, probes::placed_from(collider, own.center), own.shape, direction, walk.limit, params.slop), slot);
            walk.limit = min(walk.limit, best.meeting.distance);
        }
    }
    put_best(best, own.center, range);
}

@compute @workgroup_size(variant::WORKGROUP)
fn find_shape_overlaps(at: Invocation) {
    let place = probes::enter_probe(at);
    if place != NONE {
        let own = posed(place);
        probes::list_overlaps(place, own.center, own.shape);
    }
}

// The BVH is not walked nearest first, so a search that began with its whole range would look at every triangle.
@compute @workgroup_size(variant::WORKGROUP)
fn find_nearest_points(at: Invocation) {
    let place = probes::enter_probe(at);
    if place == NONE {
        return;
    }
    let carried = probes::frame();
    let origin = carried.origin + math::rotate(carried.rotation, vector(probes::input(place)));
    let range = min(probes::record().range, 1e10);
    var best = Best(casts::MISS, NONE);
    var reach = 0.0;
    for (var widening = 0u; widening < 64u && math::is_finite(origin) && best.collider == NONE && (reach < range || widening == 0u); widening++) {
        reach = min(max(WIDENING * reach, FIRST_REACH * params.slop), range);
        var walk = bvh::begin(Box(origin - reach, origin + reach), vec3f(), 1.0);
        while !bvh::is_over(walk) {
            let slot = bvh::visit(&walk);
            if slot != NONE && probes::is_seen(tables::collider(slot)) {
                let collider = tables::collider(slot);
                best = nearer(best, casts::nearest_of_collider(collider, probes::placed_from(collider, origin), min(reach, best.meeting.distance), params.slop), slot);
            }
        }
    }
    put_best(best, origin, probes::record().range);
}

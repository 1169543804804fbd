// Matches a slot's old points to those of its new manifold, so that their impulses give the warm start.
import package::common::{arena, math};
import package::common::bindings::params;
import package::common::constants::{FAR, TIE_SHARE};
import package::narrowphase::geometry::REDUCED;
import package::state::{contact, manifold};

fn point_ids(ids: u32) -> vec4u {
    return (vec4u(ids) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(15u);
}

// Column i says where the impulses of old point i go: to the new point with its id, or failing that in equal parts to
// the `heirs` that matched nothing. So a change of features does not drop the load for a step.
fn routes(old_ids: u32, old_used: vec4<bool>, new_ids: u32, new_used: vec4<bool>, heirs: vec4<bool>) -> mat4x4f {
    let old = select(vec4u(16u), point_ids(old_ids), old_used & vec4<bool>(((old_ids ^ new_ids) & ~REDUCED) >> 16u == 0u));
    let fresh = select(vec4u(17u), point_ids(new_ids), new_used);
    let a = vec4f(fresh == vec4u(old.x));
    let b = vec4f(fresh == vec4u(old.y));
    let c = vec4f(fresh == vec4u(old.z));
    let d = vec4f(fresh == vec4u(old.w));
    let open = vec4f(heirs & (a + b + c + d == vec4f()));
    let spread = open / max(math::sum4(open), 1.0);
    return mat4x4f(
        a + spread * (1.0 - math::sum4(a)),
        b + spread * (1.0 - math::sum4(b)),
        c + spread * (1.0 - math::sum4(c)),
        d + spread * (1.0 - math::sum4(d)),
    );
}

// What `bearing.wgsl` needs of the old manifold.
struct Past {
    points: mat4x3f,
    used: vec4<bool>,
    ids: u32,
    normal: vec3f,
    // The centre of pressure, and how many points bore the load.
    pressed: vec3f,
    bearing: f32,
    // It was reduced, and bore a load without sliding.
    rests: bool,
}

// `center_a` and `center_b` are where the sides' nodes now are. The points move with the side that gives way, or else
// with the smaller.
fn past(slot: u32, head: vec4u, center_a: vec3f, center_b: vec3f) -> Past {
    let old = contact::geometry(slot);
    let loads = contact::load(slot, contact::LOADS);
    let gives_way = (head.xy & vec2u(contact::GIVES_WAY)) != vec2u();
    let with_a = select(gives_way.x, dot(old.arm_b, old.arm_b) > dot(old.arm_a, old.arm_a), gives_way.x == gives_way.y);
    let origin = select(center_b + old.arm_b, center_a + old.arm_a, with_a);
    let points = mat4x3f(origin, origin, origin, origin) + math::frame_around(old.normal) * transpose(mat3x4f(old.u, old.v, vec4f()));
    let used = contact::load(slot, contact::GAPS) < vec4f(0.5 * FAR);
    let bearing = math::sum4(vec4f(loads > vec4f()));
    let rests = (head.z & REDUCED) != 0u && (head.x & contact::ANCHORED) != 0u && bearing >= 2.0 && all(used.xyz);
    return Past(points, used, head.z, old.normal, points * (loads * manifold::reciprocal(math::sum4(loads))), bearing, rests);
}

// The least change to the loads on the chosen points that gives them this total, and no moment about u = v = 0.
fn rebalanced(loads: vec4f, chosen: vec4f, u: vec4f, v: vec4f, total: f32) -> vec4f {
    let spread = vec3f(math::sum4(chosen), dot(chosen, u * u), dot(chosen, v * v));
    let matrix = math::symmetric(spread + 1e-4, vec3f(dot(chosen, u), dot(chosen, v), dot(chosen, u * v)));
    let change = math::solve(matrix, vec3f(total - math::sum4(loads), -dot(loads, u), -dot(loads, v)));
    return max(loads + chosen * (change.x + change.y * u + change.z * v), vec4f());
}

// Shifts the loads so that they act at `center`. Without this, points that move about in their overlap would jolt the
// bodies.
fn centred(loads: vec4f, geometry: contact::Geometry, touch: vec4<bool>, center: vec2f) -> vec4f {
    let total = math::sum4(loads);
    let per_size = inverseSqrt(dot(geometry.u, geometry.u) + dot(geometry.v, geometry.v) + 1e-30);
    let u = (geometry.u - center.x) * per_size;
    let v = (geometry.v - center.y) * per_size;
    let first = rebalanced(loads, vec4f(touch), u, v, total);
    let second = rebalanced(first, vec4f(touch & (first > vec4f())), u, v, total);
    return select(loads, second * (total * manifold::reciprocal(math::sum4(second))), math::sum4(vec4f(touch)) > 1.0 && any(second > vec4f()));
}

// The warm start for the new manifold. Call this before the slot is overwritten, with the old `head`. If `keeps_center`,
// the loads act at `center`, along the new tangents.
fn impulses(slot: u32, head: vec4u, geometry: contact::Geometry, gaps: vec4f, ids: u32, slop: f32, keeps_center: bool, center: vec2f) -> contact::Impulses {
    if (head.w & contact::TOUCHING) == 0u {
        return contact::Impulses();
    }
    let was_simplified = (head.w & contact::SIMPLIFIED) != 0u;
    let old = contact::impulses(slot, was_simplified);
    let old_normal = arena::load(contact::quad(slot) + contact::NORMAL).xyz;
    let turn = transpose(math::frame_around(geometry.normal)) * math::frame_around(old_normal);
    let heirs = gaps <= vec4f(min(math::min4(gaps), 0.0) + slop);
    let route = routes(head.z, old.loads > vec4f(), ids, gaps < vec4f(FAR), heirs) * f32(turn[2].z > 0.5);
    var loads = route * old.loads;
    if keeps_center {
        loads = centred(loads, geometry, gaps <= vec4f(max(math::min4(gaps), 0.0) + TIE_SHARE * slop), center);
    }
    let kept = math::sum4(loads) * manifold::reciprocal(math::sum4(old.loads));

    var first = route * old.first;
    var second = route * old.second;
    var twist = 0.0;
    if was_simplified {
        let shares = loads * manifold::reciprocal(math::sum4(old.loads));
        first = shares * old.first.x;
        second = shares * old.first.y;
        twist = kept * old.first.w;
    }
    var carried = contact::Impulses(
        loads,
        first * turn[0].x + second * turn[1].x,
        first * turn[0].y + second * turn[1].y,
        turn * old.rolling * kept,
    );
    if params.simplified_friction != 0u {
        let force = vec2f(math::sum4(carried.first), math::sum4(carried.second));
        let center = manifold::center_of_friction(geometry.u, geometry.v, loads);
        carried.first = vec4f(force, twist + manifold::moment(center, force), twist);
    }
    return carried;
}

// The preload (`solver/preload.wgsl`) that the new manifold inherits. Call this before the slot is overwritten, with the old
// `head`.
fn preload(slot: u32, head: vec4u, normal: vec3f) -> f32 {
    let old = contact::geometry(slot);
    return select(0.0, old.preload, (head.w & contact::TOUCHING) != 0u && dot(old.normal, normal) > 0.5);
}

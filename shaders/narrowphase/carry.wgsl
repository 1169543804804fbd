// Matches a slot's old points to those of its new manifold, so that their impulses give the warm start.
import package::common::{arena, math};
import package::common::bindings::params;
import package::common::constants::FAR;
import package::state::{contact, manifold};

fn point_ids(ids: u32) -> vec4u {
    return (vec4u(ids) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(15u);
}

// Column i says where the impulses of old point i go: to the new point with its id, or failing that in equal parts to
// the `heirs` that matched nothing. So a change of features does not drop the load for a step.
fn routes(old_ids: u32, old_used: vec4<bool>, new_ids: u32, new_used: vec4<bool>, heirs: vec4<bool>) -> mat4x4f {
    let old = select(vec4u(16u), point_ids(old_ids), old_used & vec4<bool>((old_ids >> 16u) == (new_ids >> 16u)));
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

// The warm start for the new manifold. Call this before the slot is overwritten, with the old `head`.
fn impulses(slot: u32, head: vec4u, geometry: contact::Geometry, gaps: vec4f, ids: u32, slop: f32) -> contact::Impulses {
    if (head.w & contact::TOUCHING) == 0u {
        return contact::Impulses();
    }
    let was_simplified = (head.w & contact::SIMPLIFIED) != 0u;
    let old = contact::impulses(slot, was_simplified);
    let old_normal = arena::load(contact::quad(slot) + contact::NORMAL).xyz;
    let turn = transpose(math::frame_around(geometry.normal)) * math::frame_around(old_normal);
    let heirs = gaps <= vec4f(min(math::min4(gaps), 0.0) + slop);
    let route = routes(head.z, old.loads > vec4f(), ids, gaps < vec4f(FAR), heirs) * f32(turn[2].z > 0.5);
    let loads = route * old.loads;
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

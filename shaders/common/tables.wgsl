// The scene's topology and parameters, as the host packs them.
import package::plan;
import package::common::bindings::{params, tables, unpack};
import package::common::constants::{FAR, MARGIN_SHARE};
import package::common::math;

// A ball or a capsule: everything within `radius` of a segment along Y.
const ROUND = 0u;
const CUBOID = 1u;
const PLANE = 2u;

struct BodyParameters {
    center_of_mass: vec3f,
    mass: f32,
    // The diagonal of the inertia, then its xy, xz and yz.
    moments: vec3f,
    gravity_scale: f32,
    products: vec3f,
    // How far from the centre of mass turning can move a surface. A centred ball's is 0.
    reach: f32,
    linear_factor: vec3f,
    linear_damping: f32,
    angular_factor: vec3f,
    angular_damping: f32,
    dominance: i32,
}

struct Collider {
    body: u32,
    shape: u32,
    memberships: u32,
    accepted_groups: u32,
    // Half extents, or a plane's normal.
    size: vec3f,
    radius: f32,
    position: vec3f,
    // The radius of a ball around the shape.
    extent: f32,
    rotation: vec4f,
    friction: f32,
    restitution: f32,
    rolling_resistance: f32,
    // The rule for friction in the low byte, and for restitution in the next.
    combine_rules: u32,
}

fn bits(row: u32) -> vec4u {
    return unpack(tables[row]);
}

fn floats(row: u32) -> vec4f {
    return bitcast<vec4f>(bits(row));
}

fn body(index: u32) -> BodyParameters {
    let at = index * plan::BODY_TABLE_ROWS;
    let a = floats(at);
    let b = floats(at + 1u);
    let c = floats(at + 2u);
    let d = floats(at + 3u);
    let e = floats(at + 4u);
    return BodyParameters(a.xyz, a.w, b.xyz, b.w, c.xyz, c.w, d.xyz, d.w, e.xyz, e.w, bitcast<i32>(bits(at + 5u).x));
}

fn collider(index: u32) -> Collider {
    let at = params.collider_table + index * plan::COLLIDER_TABLE_ROWS;
    let ids = bits(at);
    let size = floats(at + 1u);
    let place = floats(at + 2u);
    let material = bits(at + 4u);
    let coefficients = bitcast<vec3f>(material.xyz);
    return Collider(
        ids.x, ids.y, ids.z, ids.w, size.xyz, size.w, place.xyz, place.w, floats(at + 3u),
        coefficients.x, coefficients.y, coefficients.z, material.w,
    );
}

// Fused: where each collider's candidates start, then the candidates. Wide: the moving colliders, then the fixed.
fn candidate(index: u32) -> u32 {
    let row = bits(params.candidate_table + index / 4u);
    let pair = select(row.xy, row.zw, (index & 2u) != 0u);
    return select(pair.x, pair.y, (index & 1u) != 0u);
}

fn gravity_on(parameters: BodyParameters) -> vec3f {
    let gravity = vec3f(params.gravity_x, params.gravity_y, params.gravity_z) * parameters.gravity_scale;
    return select(gravity, gravity * parameters.linear_factor, plan::FACTORS);
}

fn is_plane(of_collider: Collider) -> bool {
    return plan::PLANES && of_collider.shape == PLANE;
}

// The smallest half extent.
fn thickness(of_collider: Collider) -> f32 {
    return select(math::min3(of_collider.size) + of_collider.radius, FAR, is_plane(of_collider));
}

fn margin(of_collider: Collider) -> f32 {
    return min(params.margin, MARGIN_SHARE * of_collider.extent);
}

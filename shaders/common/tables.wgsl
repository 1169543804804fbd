// Reads the scene's topology, and the parameters of its bodies and colliders, as the host packs them.
import package::variant;
import package::common::bindings::{params, tables, unpack};
import package::common::constants::{ENDLESS, FAR, MARGIN_SHARE, NONE, SLOP_SHARE};
import package::common::{arena, math, settings};

struct Collider {
    // The fields up to `pieces` come from the `ColliderRecord`, which all environments share.
    slot: u32,
    body: u32,
    shape: u32,
    sensor: bool,
    lubricated: bool,
    friction_rule: u32,
    restitution_rule: u32,
    priority: i32,
    collision_groups: vec2u,
    solver_groups: vec2u,
    rank: u32,
    next: u32,
    record: u32,
    pieces: u32,
    // The collider's parameters start here. The size is half extents, or a plane's normal.
    size: vec3f,
    radius: f32,
    // The radius of a ball around the shape.
    extent: f32,
    position: vec3f,
    enabled: bool,
    rotation: vec4f,
    friction: f32,
    restitution: f32,
    rolling_resistance: f32,
    density: f32,
    surface_velocity: vec3f,
    // Both offsets apply to particles. `contact_offset` comes from the `ColliderRecord`.
    rest_offset: f32,
    contact_offset: f32,
    // Of its records in the atlas. It is 1 unless the collider has variants.
    scale: f32,
}

fn body_quad(index: u32) -> u32 {
    return arena::start(variant::BODY_TABLE) + index * variant::BODY_TABLE_QUADS;
}

fn collider_quad(index: u32) -> u32 {
    return arena::start(variant::COLLIDER_TABLE) + index * variant::COLLIDER_TABLE_QUADS;
}

fn body(index: u32) -> BodyParameters {
    return load_body_parameters(body_quad(index));
}

fn record_of(index: u32) -> ColliderRecord {
    return load_collider_record(COLLIDER_RECORD_QUADS * index);
}

fn choice_quad(index: u32) -> u32 {
    return arena::start(variant::VARIANT_CHOICES) + index;
}

fn choice(index: u32) -> VariantChoice {
    return load_variant_choice(choice_quad(index));
}

fn variant_of(fixed: ColliderRecord, chosen: VariantChoice) -> VariantRecord {
    return load_variant_record(fixed.record + VARIANT_RECORD_QUADS * min(u32(chosen.variant), fixed.pieces - 1u));
}

fn collider(index: u32) -> Collider {
    var fixed = record_of(index);
    let form = fixed.form;
    var shape = form & SHAPE_BITS;
    var scale = 1.0;
    if variant::VARIANTS && (form & HAS_VARIANTS) != 0u {
        let chosen = variant_of(fixed, choice(index));
        scale = choice(index).scale;
        shape = chosen.shape;
        fixed.record = chosen.record;
        fixed.pieces = chosen.pieces;
        fixed.extent = chosen.extent * scale;
    }
    let own = load_collider_parameters(collider_quad(index));
    var size = vec4f(own.size, own.radius);
    var extent = select(length(size.xyz) + size.w, ENDLESS, variant::PLANES && shape == PLANE);
    if variant::CURVES {
        let has_rim = shape == CYLINDER || shape == CONE;
        extent = select(select(extent, math::max3(size.xyz), shape == ELLIPSOID), length(size.yw), has_rim);
        // A capsule may have no height, so a call can also give a cylinder or a cone none.
        size = select(size, vec4f(size.w, max(size.y, 1e-4 * size.w), size.w, 0.0), has_rim);
    }
    extent = select(extent, fixed.extent, (variant::HULLS || variant::PARTS) && shape >= HULL);
    return Collider(
        index, fixed.body, shape, variant::PASSIVE && (form & IS_SENSOR) != 0u, (form & IS_LUBRICATED) != 0u,
        (form >> FRICTION_RULE_SHIFT) & 15u, (form >> RESTITUTION_RULE_SHIFT) & 15u, bitcast<i32>(form) >> PRIORITY_SHIFT,
        fixed.collision_groups, fixed.solver_groups, fixed.rank, fixed.next, fixed.record, fixed.pieces,
        size.xyz, size.w, extent, own.position, own.enabled != 0.0, own.rotation,
        own.friction, own.restitution, own.rolling_resistance, own.density, own.surface_velocity, own.rest_offset, fixed.contact_offset, scale,
    );
}

fn topology_quad(index: u32) -> vec4u {
    return unpack(tables[index]);
}

fn topology_word(index: u32) -> u32 {
    @if(long_words) return u32(tables[index / 4u][(index / 2u) & 1u] >> (32u * (index & 1u)));
    @if(!long_words) return tables[index / 4u][index & 3u];
}

// The first of a body's linked colliders, or NONE. The world's colliders are not linked.
fn first_collider(of_body: u32) -> u32 {
    return topology_word(params.first_colliders + of_body);
}

// A walk over a body's colliders. It counts its links, so that it ends whatever memory holds.
struct Colliders {
    slot: u32,
    left: u32,
}

fn colliders_of(of_body: u32) -> Colliders {
    return Colliders(first_collider(of_body), params.collider_count);
}

fn has_more(walk: Colliders) -> bool {
    return walk.slot != NONE && walk.left != 0u;
}

fn after(walk: Colliders) -> Colliders {
    return Colliders(collider(walk.slot).next, walk.left - 1u);
}

// A word of the broadphase's list. The fused schedule's has where each collider's candidates start, then the
// candidates. The wide schedule's has the moving colliders, then the fixed.
fn candidate(index: u32) -> u32 {
    return topology_word(params.candidate_table + index);
}

fn groups_meet(a: vec2u, b: vec2u) -> bool {
    return all((a & b.yx) != vec2u());
}

// The rules in order of precedence: average, min, multiply, max.
fn combine(a: f32, b: f32, rule_a: u32, rule_b: u32) -> f32 {
    let rule = max(rule_a, rule_b);
    return select(select(0.5 * (a + b), min(a, b), rule == 1u), select(a * b, max(a, b), rule == 3u), rule >= 2u);
}

fn gravity_on(parameters: BodyParameters) -> vec3f {
    let gravity = settings::gravity * parameters.gravity_scale;
    return select(gravity, gravity * parameters.linear_factor, variant::FACTORS);
}

fn is_plane(of_collider: Collider) -> bool {
    return variant::PLANES && of_collider.shape == PLANE;
}

fn has_parts(of_collider: Collider) -> bool {
    return variant::PARTS && of_collider.shape >= COMPOUND;
}

// A mesh or a height field.
fn is_surface(of_collider: Collider) -> bool {
    return variant::SURFACES && of_collider.shape >= MESH;
}

fn is_height_field(of_collider: Collider) -> bool {
    return variant::HEIGHT_FIELDS && of_collider.shape == HEIGHT_FIELD;
}

// How far from the collider's centre turning can move its surface.
fn core_extent(of_collider: Collider) -> f32 {
    return select(of_collider.extent, length(of_collider.size), of_collider.shape < PLANE);
}

// The smallest half extent.
fn thickness(of_collider: Collider) -> f32 {
    return select(math::min3(of_collider.size) + of_collider.radius, FAR, is_plane(of_collider) || is_surface(of_collider));
}

// The overlap that a pair of colliders is allowed, given the thickness of the thinner.
fn slop(least_thickness: f32) -> f32 {
    return min(params.slop, SLOP_SHARE * least_thickness);
}

fn margin(of_collider: Collider) -> f32 {
    return min(params.margin, MARGIN_SHARE * of_collider.extent);
}

// Whether the body's inertia differs from one axis to another by more than rounding. The host, which decides on the
// feature, uses a tighter bound.
fn has_full_inertia(own: BodyParameters) -> bool {
    return variant::FULL_INERTIA && any(max(abs(own.moments - own.moments.yzx), abs(own.products)) > vec3f(2e-6 * own.moments.x));
}

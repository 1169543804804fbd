// A body's mass, centre of mass, inertia and reach, from its colliders. `Scene::mass_properties` states the rules.
import package::variant;
import package::common::{arena, math, tables};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::shapes::atlas;

// Water, in kg/m³.
const DEFAULT_DENSITY = 1000.0f;
// Moments that agree to this share are made equal, which spares the body the gyroscopic term.
const EVEN_SHARE = 1e-6f;

// Mass properties in the collider's frame, for a unit of mass. In 2D the volume is an area, and all three moments are
// equal.
struct Solid {
    volume: f32,
    center: vec3f,
    moments: vec3f,
    products: vec3f,
}

fn measure_flat(collider: tables::Collider) -> vec4f {
    let half = select(vec2f(collider.radius, collider.size.y), collider.size.xy, collider.shape == tables::CUBOID);
    let r = collider.radius;
    let areas = vec2f(4.0 * half.x * half.y, math::PI * r * r);
    let moments = vec2f(dot(half, half) / 3.0, 0.5 * r * r + half.y * (half.y + 8.0 / (3.0 * math::PI) * r));
    return select(vec4f(vec3f(dot(areas, moments) / (areas.x + areas.y)), areas.x + areas.y), vec4f(), collider.shape == tables::PLANE);
}

fn measure_curved(collider: tables::Collider) -> Solid {
    let square = collider.size * collider.size;
    let volume = math::PI * collider.size.x * collider.size.y * collider.size.z;
    switch collider.shape {
        case tables::CYLINDER { return Solid(2.0 * volume, vec3f(), vec3f(0.25, 0.5, 0.25) * square.x + vec3f(1.0, 0.0, 1.0) * square.y / 3.0, vec3f()); }
        case tables::CONE { return Solid(2.0 / 3.0 * volume, vec3f(0.0, -0.5 * collider.size.y, 0.0), vec3f(0.15, 0.3, 0.15) * square.x + vec3f(0.15, 0.0, 0.15) * square.y, vec3f()); }
        default { return Solid(4.0 / 3.0 * volume, vec3f(), 0.2 * (square.yzx + square.zxy), vec3f()); }
    }
}

fn measure(collider: tables::Collider) -> Solid {
    if (variant::HULLS || variant::PARTS) && collider.record != NONE {
        let own = atlas::mass(collider.record);
        let square = collider.scale * collider.scale;
        return Solid(own.volume * square * select(collider.scale, 1.0, variant::PLANAR), own.center * collider.scale, own.moments * square, own.products * square);
    }
    if variant::CURVES && collider.shape > tables::PLANE {
        return measure_curved(collider);
    }
    let plain = select(measure_plain(collider), measure_flat(collider), variant::PLANAR);
    return Solid(plain.w, vec3f(), plain.xyz, vec3f());
}

// The collider's centre of mass, in the body's frame.
fn center_of(collider: tables::Collider) -> vec3f {
    return collider.position + math::rotate(collider.rotation, measure(collider).center);
}

// The principal moments for a unit of mass, and the volume.
fn measure_plain(collider: tables::Collider) -> vec4f {
    let half = collider.size;
    if collider.shape == tables::CUBOID {
        let square = half * half;
        return vec4f((square.yzx + square.zxy) / 3.0, 8.0 * half.x * half.y * half.z);
    }
    let r = collider.radius;
    let length = 2.0 * half.y + 4.0 / 3.0 * r;
    let shaft = 2.0 * half.y / length;
    let ball = 0.4 * r * r;
    let along = ball + shaft * (0.1 * r * r);
    let across = ball + shaft * (half.y * half.y / 3.0 - 0.15 * r * r) + (1.0 - shaft) * half.y * (half.y + 0.75 * r);
    return select(vec4f(across, along, across, math::PI * r * r * length), vec4f(), collider.shape == tables::PLANE);
}

// The collider's mass, then its mass at the default density, which counts if the whole body would weigh nothing.
fn weights(collider: tables::Collider) -> vec2f {
    let unit = params.length_unit;
    let solid = collider.enabled && (!collider.sensor || collider.density > 0.0);
    return select(vec2f(), measure(collider).volume * vec2f(collider.density, DEFAULT_DENSITY / unit / unit / select(unit, 1.0, variant::PLANAR)), solid);
}

// The collider's inertia about `center` for a unit of mass, by the parallel axis theorem.
fn inertia_of(collider: tables::Collider, center: vec3f) -> mat3x3f {
    // What the moments have in common is kept out of the rotation, so that a turned cube stays exactly even.
    let solid = measure(collider);
    let moments = solid.moments;
    let arm = center_of(collider) - center;
    if variant::PLANAR {
        return math::diagonal(moments + dot(arm, arm));
    }
    let least = math::min3(moments);
    let axes = math::axes_of(collider.rotation);
    let lever = math::skew(arm);
    return math::diagonal(vec3f(least)) + axes * math::symmetric(moments - least, solid.products) * transpose(axes) - lever * lever;
}

// A body that is not dynamic turns about its origin, unless it has been given a centre.
fn derive(index: u32, dynamic: bool) {
    var totals = vec2f();
    var firsts = mat2x3f();
    for (var walk = tables::colliders_of(index); tables::has_more(walk); walk = tables::after(walk)) {
        let collider = tables::collider(walk.slot);
        let weight = weights(collider);
        totals += weight;
        firsts += mat2x3f(center_of(collider) * weight.x, center_of(collider) * weight.y);
    }
    let weighed = totals.x > 0.0;
    let is_solid = weighed || totals.y > 0.0;
    let total = select(1.0, select(totals.y, totals.x, weighed), is_solid);
    let solid_center = select(firsts[1], firsts[0], weighed) / total;

    let old = tables::body(index);
    let center = select(select(vec3f(), solid_center, dynamic), old.center_of_mass, (old.given & tables::GIVEN_CENTER) != 0u);
    let mass = select(total, old.mass, (old.given & tables::GIVEN_MASS) != 0u);
    var inertia = math::diagonal(vec3f(f32(!is_solid)));
    var reach = 0.0;
    for (var walk = tables::colliders_of(index); tables::has_more(walk); walk = tables::after(walk)) {
        let collider = tables::collider(walk.slot);
        let weight = weights(collider);
        inertia += inertia_of(collider, solid_center) * (select(weight.y, weight.x, weighed) / total);
        reach = max(reach, select(0.0, distance(collider.position, center) + tables::core_extent(collider), collider.enabled));
    }
    var moments = vec3f(inertia[0].x, inertia[1].y, inertia[2].z) * mass;
    var products = vec3f(inertia[0].y, inertia[0].z, inertia[1].z) * mass;
    if (old.given & tables::GIVEN_INERTIA) != 0u {
        moments = old.moments;
        products = old.products;
    }
    let even = math::max3(max(abs(moments - moments.x), abs(products))) <= EVEN_SHARE * moments.x;
    var own = old;
    own.center_of_mass = center;
    own.mass = mass;
    own.moments = select(moments, moments.xxx, even);
    own.products = select(products, vec3f(), even);
    own.reach = reach;
    tables::store_body_parameters(tables::body_quad(index), own);
}

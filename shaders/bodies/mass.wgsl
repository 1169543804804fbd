// A body's mass, centre of mass, inertia and reach, from its colliders. `Scene::mass_properties` states the rules.
import package::common::{arena, math, tables};
import package::common::bindings::params;
import package::common::constants::{ENDLESS, NONE};

// Water, in kg/m³.
const DEFAULT_DENSITY = 1000.0f;
// Moments that agree to this share are made equal, which spares the body the gyroscopic term.
const EVEN_SHARE = 1e-6f;

// The principal moments for a unit of mass, and the volume.
fn measure(collider: tables::Collider) -> vec4f {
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
    return select(vec2f(), measure(collider).w * vec2f(collider.density, DEFAULT_DENSITY / unit / unit / unit), solid);
}

// For a unit of mass, about `center`.
fn inertia_of(collider: tables::Collider, center: vec3f) -> mat3x3f {
    // What the moments have in common is kept out of the rotation, so that a turned cube stays exactly even.
    let moments = measure(collider).xyz;
    let least = math::min3(moments);
    let axes = math::axes_of(collider.rotation);
    let lever = math::skew(collider.position - center);
    return math::diagonal(vec3f(least)) + axes * math::diagonal(moments - least) * transpose(axes) - lever * lever;
}

// A body that is not dynamic turns about its origin, unless it has been given a centre.
fn derive(index: u32, dynamic: bool) {
    var totals = vec2f();
    var firsts = mat2x3f();
    for (var at = tables::first_collider(index); at != NONE; at = tables::collider(at).next) {
        let collider = tables::collider(at);
        let weight = weights(collider);
        totals += weight;
        firsts += mat2x3f(collider.position * weight.x, collider.position * weight.y);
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
    for (var at = tables::first_collider(index); at != NONE; at = tables::collider(at).next) {
        let collider = tables::collider(at);
        let weight = weights(collider);
        inertia += inertia_of(collider, solid_center) * (select(weight.y, weight.x, weighed) / total);
        let core = select(length(collider.size), ENDLESS, tables::is_plane(collider));
        reach = max(reach, select(0.0, distance(collider.position, center) + core, collider.enabled));
    }
    var moments = vec3f(inertia[0].x, inertia[1].y, inertia[2].z) * mass;
    var products = vec3f(inertia[0].y, inertia[0].z, inertia[1].z) * mass;
    if (old.given & tables::GIVEN_INERTIA) != 0u {
        moments = old.moments;
        products = old.products;
    }
    let even = math::max3(max(abs(moments - moments.x), abs(products))) <= EVEN_SHARE * moments.x;
    let row = tables::body_row(index);
    arena::store_table(row, vec4f(center, mass));
    arena::store_table(row + 1u, vec4f(select(moments, moments.xxx, even), old.gravity_scale));
    arena::store_table(row + 2u, vec4f(select(products, vec3f(), even), reach));
}

// Where the contacts of a cloth's faces are kept, and how they reach its particles. `face_contacts.wgsl` solves them.
import package::variant;
import package::common::{arena, tables};
import package::common::bindings::params;
import package::particles::state;

// The point of a face that is nearest to a collider.
struct Point {
    // Barycentric. They are all 0 if the face has no point.
    weights: vec3f,
    tag: u32,
}

fn corners(face: u32) -> vec3u {
    return tables::topology_quad(params.particle_faces + face).xyz;
}

fn point_quad(face: u32) -> u32 {
    return arena::start(variant::FACE_POINTS) + face;
}

fn point(face: u32) -> Point {
    let bits = arena::load_scratch(point_quad(face));
    return Point(bitcast<vec3f>(bits.xyz), bits.w);
}

fn store_point(face: u32, value: Point) {
    arena::store_scratch(point_quad(face), vec4u(bitcast<vec3u>(value.weights), value.tag));
}

// What the walls did to a face in its last substep, as mass times distance: with a change of velocity, and without. The
// first outlasts the step, since it is the next substep's first guess.
struct Load {
    push: vec3f,
    shift: vec3f,
}

fn push_quad(face: u32) -> u32 {
    return arena::start(variant::FACE_IMPULSES) + face;
}

fn load(face: u32) -> Load {
    return Load(arena::load(push_quad(face)).xyz, bitcast<vec3f>(arena::load_scratch(point_quad(params.face_count + face)).xyz));
}

fn store_load(face: u32, value: Load) {
    arena::store(push_quad(face), vec4f(value.push, 0.0));
    arena::store_scratch(point_quad(params.face_count + face), vec4u(bitcast<vec3u>(value.shift), 0u));
}

// A particle's shares of its faces' last pushes, and the sum of its weights in their points.
fn corner_load(id: u32) -> vec4f {
    return bitcast<vec4f>(arena::load_scratch(arena::start(variant::CORNER_LOADS) + id));
}

// Adds up a particle's shares of its faces' loads, and stores them as its `corner_load`.
fn sum_at_corner(tag: u32) -> Load {
    let list = state::joins(tag);
    var sums = Load();
    var weights = 0.0;
    for (var at = list.first + list.count; at < list.first + list.count + list.faces; at++) {
        let face = tables::topology_word(at) - params.particle_faces;
        let weight = dot(point(face).weights, vec3f(corners(face) == vec3u(state::id_of(tag))));
        if weight > 0.0 {
            let own = load(face);
            sums = Load(sums.push + own.push * weight, sums.shift + own.shift * weight);
            weights += weight;
        }
    }
    arena::store_scratch(arena::start(variant::CORNER_LOADS) + state::id_of(tag), bitcast<vec4u>(vec4f(sums.push, weights)));
    return sums;
}

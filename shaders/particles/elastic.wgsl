// Cloth and soft bodies. Every corner of an element works out its own share of the element's correction.
//
// It is one Jacobi pass of XPBD a substep (Macklin et al. 2016), with the compliance lowered by the softness that a
// single pass adds. So a stiffness is exact if the substep can resolve it, and otherwise the most that is stable.
import package::variant;
import package::common::{arena, tables};
import package::particles::{pins, sets, state, systems};

// The coefficients of a sheet's force in air, for the flow across it and for the flow along its two sides.
const PLATE_DRAG = 1.2f;
const SKIN_DRAG = 0.02f;

fn floats(quad: u32) -> vec4f {
    return bitcast<vec4f>(tables::topology_quad(quad));
}

fn position(id: u32) -> vec3f {
    return state::place(arena::load_word(state::rank_word(id))).xyz;
}

// What a vector has beyond a length, as a share of itself.
fn excess(vector: vec3f, rest_length: f32) -> f32 {
    return 1.0 - rest_length * inverseSqrt(max(dot(vector, vector), 1e-30));
}

// Here and below, `scale` is the set's stiffness times the squared substep.
fn of_edges(own: state::Particle, list: state::Joins, scale: f32) -> vec3f {
    var sum = vec3f();
    for (var quad = list.first_edge; quad < list.first_edge + list.edge_count; quad++) {
        let edge = load_edge(quad);
        let span = position(edge.other_end) - own.position;
        let strain = excess(span, edge.rest_length);
        // The many strands from a pin in the world would shake a particle that is free to move.
        if !variant::PINS_VARY || edge.kind != ANCHORED_STRAND || pins::is_as_described(edge.other_end) {
            sum += span * (select(max(strain, 0.0), strain, edge.kind == SPRING) * min(scale, edge.limit));
        }
    }
    return sum;
}

// A hinge's correction of one corner. A weighted sum of the corners is the curvature (Bergou et al. 2006).
fn of_hinge(quad: u32, edges: mat3x3f, own: vec4f, scale: f32) -> vec3f {
    let hinge = load_hinge(quad + 1u);
    let curvature = edges * hinge.weights.yzw;
    return curvature * (-excess(curvature, hinge.rest_curvature) * hinge.stiffness * min(scale, hinge.limit) * dot(hinge.weights, own));
}

// A tetrahedron's correction of one corner, with the stable neo-Hookean material (Smith et al. 2018).
fn of_tetrahedron(quad: u32, edges: mat3x3f, own: vec4f, scale: f32) -> vec3f {
    let element = load_tetrahedron(quad + 1u);
    let gradients = mat3x3f(element.second, element.third, element.fourth);
    let strain = edges * transpose(gradients);
    let cofactors = mat3x3f(cross(strain[1], strain[2]), cross(strain[2], strain[0]), cross(strain[0], strain[1]));
    let swelling = clamp(dot(strain[0], cofactors[0]) - 1.0, -1.0, 1.0);
    let stress = strain * element.shear + cofactors * ((element.shear + element.lame) * swelling - element.shear);
    return stress * (gradients * (own.xxx - own.yzw)) * min(scale, element.limit);
}

// How far the wind moves a particle of cloth, which bears a third of each of its faces. The force on a flat plate is
// along its normal, so a face that meets the flow at an angle has lift as well as drag.
fn blown(own: state::Particle, list: state::Joins, system: systems::System) -> vec3f {
    let h = state::substep();
    let flow = system.wind - own.velocity;
    var across = vec3f();
    var area = 0.0;
    for (var at = list.first + list.count; at < list.first + list.count + list.faces; at++) {
        let ids = tables::topology_quad(tables::topology_word(at));
        let first = position(ids.x);
        let face = cross(position(ids.y) - first, position(ids.z) - first) / 6.0;
        let size = max(length(face), 1e-30);
        across += face * (dot(face, flow) / size);
        area += size;
    }
    // Dividing keeps the air from driving a light cloth past its own speed.
    let rate = 0.5 * system.air_density * length(flow) * own.inverse_mass * h;
    return (PLATE_DRAG * across + SKIN_DRAG * area * flow) * (rate * h / (1.0 + rate * PLATE_DRAG * area));
}

// How far its elements and the wind move a particle.
fn push(own: state::Particle, system: systems::System) -> vec3f {
    let h = state::substep();
    let list = state::joins(own.tag);
    let material = sets::parameters(sets::number_of(state::id_of(own.tag)));
    var sum = of_edges(own, list, material.stretch_stiffness * h * h);
    for (var at = list.first; at < list.first + list.count; at++) {
        let word = tables::topology_word(at);
        let quad = (word >> QUAD_SHIFT) & 0xfffffffu;
        let corner = vec4f(vec4u(word & 3u) == vec4u(0u, 1u, 2u, 3u));
        let ids = tables::topology_quad(quad);
        let first = position(ids.x);
        let edges = mat3x3f(position(ids.y) - first, position(ids.z) - first, position(ids.w) - first);
        if word >> KIND_SHIFT == HINGE {
            sum += of_hinge(quad, edges, corner, material.bend_stiffness * h * h);
        } else {
            sum += of_tetrahedron(quad, edges, corner, material.youngs_modulus * h * h);
        }
    }
    sum *= own.inverse_mass;
    if system.has_wind && list.faces != 0u {
        sum += blown(own, list, system);
    }
    return sum;
}

// Cloth and soft bodies. Every corner of an element works out its own share of the element's correction.
//
// It is one Jacobi pass of XPBD a substep (Macklin et al. 2016), with the compliance lowered by the softness that a
// single pass adds. So a stiffness is exact if the substep can resolve it, and otherwise the most that is stable.
import package::variant;
import package::common::{arena, tables};
import package::particles::{state, systems};

// The coefficients of a sheet's force in air, for the flow across it and for the flow along its two sides.
const PLATE_DRAG = 1.2f;
const SKIN_DRAG = 0.02f;

fn floats(quad: u32) -> vec4f {
    return bitcast<vec4f>(tables::topology_quad(quad));
}

fn position(id: u32) -> vec3f {
    return state::place(arena::load_word(state::rank_word(id))).xyz;
}

fn pull(stretch: vec3f, spring: Spring, h: f32) -> vec3f {
    let strain = 1.0 - spring.rest_length * inverseSqrt(max(dot(stretch, stretch), 1e-30));
    return stretch * (select(strain, max(strain, 0.0), spring.only_pulls != 0u) * min(spring.stiffness * h * h, spring.limit));
}

// A tetrahedron's correction of one corner, with the stable neo-Hookean material (Smith et al. 2018).
fn of_tetrahedron(quad: u32, edges: mat3x3f, own: vec4f, h: f32) -> vec3f {
    let element = load_tetrahedron(quad + 1u);
    let gradients = mat3x3f(element.second, element.third, element.fourth);
    let strain = edges * transpose(gradients);
    let cofactors = mat3x3f(cross(strain[1], strain[2]), cross(strain[2], strain[0]), cross(strain[0], strain[1]));
    let swelling = clamp(dot(strain[0], cofactors[0]) - 1.0, -1.0, 1.0);
    let stress = strain * element.shear + cofactors * ((element.shear + element.lame) * swelling - element.shear);
    return stress * (gradients * (own.xxx - own.yzw)) * min(h * h, element.limit);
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
    var sum = vec3f();
    for (var at = list.first; at < list.first + list.count; at++) {
        let word = tables::topology_word(at);
        let quad = (word >> QUAD_SHIFT) & 0xfffffffu;
        let corner = vec4f(vec4u(word & 3u) == vec4u(0u, 1u, 2u, 3u));
        let ids = tables::topology_quad(quad);
        let first = position(ids.x);
        let edge = position(ids.y) - first;
        if word >> KIND_SHIFT == EDGE {
            sum += pull(edge, load_spring(quad + 1u), h) * (corner.x - corner.y);
            continue;
        }
        let edges = mat3x3f(edge, position(ids.z) - first, position(ids.w) - first);
        if word >> KIND_SHIFT == HINGE {
            // A weighted sum of the corners, which is the curvature (Bergou et al. 2006).
            let weights = floats(quad + 2u);
            sum -= pull(edges * weights.yzw, load_spring(quad + 1u), h) * dot(weights, corner);
        } else {
            sum += of_tetrahedron(quad, edges, corner, h);
        }
    }
    sum *= own.inverse_mass;
    if system.has_wind {
        sum += blown(own, list, system);
    }
    return sum;
}

// Cloth and soft bodies. Every corner of an element works out its own share of the element's correction.
//
// It is one Jacobi pass of XPBD a substep (Macklin et al. 2016), with the compliance lowered by the softness that a
// single pass adds. So a stiffness is exact if the substep can resolve it, and otherwise the most that is stable.
import package::variant;
import package::common::{arena, tables};
import package::common::bindings::params;
import package::particles::state;

fn joins(tag: u32) -> Joins {
    return load_joins(params.particle_joins + state::id_of(tag));
}

fn floats(quad: u32) -> vec4f {
    return bitcast<vec4f>(tables::topology_quad(quad));
}

fn position(id: u32) -> vec3f {
    return state::place(arena::load_word(state::rank_word(id))).xyz;
}

fn pull(stretch: vec3f, spring: Spring, h: f32) -> vec3f {
    return stretch * ((1.0 - spring.rest_length * inverseSqrt(max(dot(stretch, stretch), 1e-30))) * min(spring.stiffness * h * h, spring.limit));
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

// How far its elements move a particle.
fn push(own: state::Particle) -> vec3f {
    let h = state::substep();
    let list = joins(own.tag);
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
    return sum * own.inverse_mass;
}

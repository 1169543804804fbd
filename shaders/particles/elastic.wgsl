// Cloth and soft bodies. Every corner of an element works out its own share of the element's correction.
//
// It is one Jacobi pass of XPBD a substep (Macklin et al. 2016), with the compliance lowered by the softness that a
// single pass adds. So a stiffness is exact if the substep can resolve it, and otherwise the most that is stable.
import package::variant;
import package::common::{arena, tables};
import package::common::bindings::params;
import package::particles::state;

// An element's word: its kind, its first row, and the particle's corner.
const EDGE = 0u;
const HINGE = 1u;

// A particle's first such word, their number, and the row of its pin or NONE.
fn joins(tag: u32) -> vec4u {
    return tables::topology_row(params.particle_joins + state::id_of(tag));
}

fn floats(row: u32) -> vec4f {
    return bitcast<vec4f>(tables::topology_row(row));
}

fn position(id: u32) -> vec3f {
    return state::place(arena::load_word(state::rank_word(id))).xyz;
}

// `spring` is the rest length, the stiffness, and the most that the stiffness times the squared substep may be.
fn pull(stretch: vec3f, spring: vec4f, h: f32) -> vec3f {
    return stretch * ((1.0 - spring.x * inverseSqrt(max(dot(stretch, stretch), 1e-30))) * min(spring.y * h * h, spring.z));
}

// Stable neo-Hookean (Smith et al. 2018). Each row has the gradient of a corner's shape function, and then Lame's two
// parameters times the volume, and the most that the squared substep may be.
fn of_tetrahedron(row: u32, edges: mat3x3f, own: vec4f, h: f32) -> vec3f {
    let a = floats(row + 1u);
    let b = floats(row + 2u);
    let c = floats(row + 3u);
    let gradients = mat3x3f(a.xyz, b.xyz, c.xyz);
    let strain = edges * transpose(gradients);
    let cofactors = mat3x3f(cross(strain[1], strain[2]), cross(strain[2], strain[0]), cross(strain[0], strain[1]));
    let swelling = clamp(dot(strain[0], cofactors[0]) - 1.0, -1.0, 1.0);
    let stress = strain * a.w + cofactors * ((a.w + b.w) * swelling - a.w);
    return stress * (gradients * (own.xxx - own.yzw)) * min(h * h, c.w);
}

// How far its elements move a particle.
fn push(own: state::Particle) -> vec3f {
    let h = state::substep();
    let list = joins(own.tag);
    var sum = vec3f();
    for (var at = list.x; at < list.x + list.y; at++) {
        let word = tables::topology_word(at);
        let row = (word >> 2u) & 0xfffffffu;
        let corner = vec4f(vec4u(word & 3u) == vec4u(0u, 1u, 2u, 3u));
        let ids = tables::topology_row(row);
        let first = position(ids.x);
        let edge = position(ids.y) - first;
        if word >> 30u == EDGE {
            sum += pull(edge, floats(row + 1u), h) * (corner.x - corner.y);
            continue;
        }
        let edges = mat3x3f(edge, position(ids.z) - first, position(ids.w) - first);
        if word >> 30u == HINGE {
            // A weighted sum of the corners, which is the curvature (Bergou et al. 2006).
            let weights = floats(row + 2u);
            sum -= pull(edges * weights.yzw, floats(row + 1u), h) * dot(weights, corner);
        } else {
            sum += of_tetrahedron(row, edges, corner, h);
        }
    }
    return sum * own.inverse_mass;
}

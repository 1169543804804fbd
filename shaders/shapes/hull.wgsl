// Support mapping of convex hulls, in their own frame. No search here visits more than a few vertices.
//
// Each cell of a cube map of directions lists the vertices that can be furthest in its directions. Each vertex links to
// its *fan*, the normals of its faces. Each normal links to the vertex's place in that face's *ring* of corners.
import package::common::math;
import package::common::constants::FAR;
import package::shapes::atlas;

// No hull has a list this long. The bound ends a search whatever memory holds.
const LONGEST_LIST = 1u << 20u;

struct Pick {
    vector: vec3f,
    link: u32,
}

fn furthest_of(first_quad: u32, direction: vec3f) -> Pick {
    var best = Pick();
    var most = -FAR;
    var at = first_quad;
    var was_last = false;
    loop {
        let quad = atlas::bits(at);
        let vector = bitcast<vec3f>(quad.xyz);
        let along = dot(vector, direction);
        best = Pick(select(best.vector, vector, along > most), select(best.link, quad.w & ~LAST, along > most));
        most = max(most, along);
        at++;
        was_last = (quad.w & LAST) != 0u || at - first_quad == LONGEST_LIST;
        continuing {
            break if was_last;
        }
    }
    return best;
}

fn vertex(record: u32, side: u32, direction: vec3f) -> Pick {
    let axis = math::largest_axis(abs(direction));
    let d = math::axis_last(axis, direction);
    let cell = min(vec2u(saturate(0.5 + 0.5 * d.xy / max(abs(d.z), 1e-30)) * f32(side)), vec2u(side - 1u));
    let index = ((2u * axis + u32(d.z < 0.0)) * side + cell.y) * side + cell.x;
    return furthest_of(atlas::word(record + atlas::HEADER, index), direction);
}

// Among the faces at the support vertex, the one whose normal is nearest the direction.
fn face(record: u32, side: u32, direction: vec3f) -> Pick {
    // A direction that is not a number picks no vertex. The cube map's first list then stands in for a fan.
    let fan = vertex(record, side, direction).link;
    return furthest_of(max(fan, record + atlas::HEADER + (6u * side * side + 3u) / 4u), direction);
}

// A corner's place in its ring, and the ring's length.
fn place_in_ring(quad: u32) -> vec2u {
    let link = atlas::bits(quad).w;
    return vec2u(link & 0xffffu, link >> 16u);
}

fn face_count(record: u32) -> u32 {
    return atlas::hull(record).face_count;
}

// The first quad of the faces' planes. Each plane is a normal, and the distance along it.
fn first_plane(record: u32) -> u32 {
    return atlas::hull(record).first_plane;
}

// The axis of least penetration, by the expanding polytope algorithm (EPA; van den Bergen 2001). Its arrays make it
// slow, so it runs only where `search.wgsl` may have found a wrong local minimum, and that search then refines its
// answer.
import package::common::math;
import package::common::constants::FAR;
import package::shapes::convex;
import package::shapes::convex::Shape;

const CORNERS = 28u;
const FACES = 2u * CORNERS - 4u;

struct Polytope {
    corners: array<vec3f, CORNERS>,
    // For each corner, a bit for every corner to which it has an open edge.
    open: array<u32, CORNERS>,
    // Three corners, a byte each; and the outward normal with the distance along it.
    faces: array<u32, FACES>,
    planes: array<vec4f, FACES>,
    face_count: u32,
}

// An edge that is opened from both sides is not on the horizon, the rim of the hole.
fn open_edge(p: ptr<function, Polytope>, start: u32, end: u32) {
    let opposite = (*p).open[end] & (1u << start);
    (*p).open[end] ^= opposite;
    (*p).open[start] |= select(0u, 1u << end, opposite == 0u);
}

fn add_face(p: ptr<function, Polytope>, a: u32, b: u32, c: u32) {
    let first = (*p).corners[a];
    let normal = cross((*p).corners[b] - first, (*p).corners[c] - first);
    let size = length(normal);
    let at = min((*p).face_count, FACES - 1u);
    (*p).faces[at] = a | (b << 8u) | (c << 16u);
    (*p).planes[at] = select(vec4f(0.0, 0.0, 0.0, FAR), vec4f(normal, dot(normal, first)) / max(size, 1e-30), size > 1e-30);
    (*p).face_count = at + 1u;
}

// Replaces the faces that a new corner sees.
fn grow(p: ptr<function, Polytope>, newest: u32, rounding: f32) {
    var index = 0u;
    while index < (*p).face_count {
        if dot((*p).planes[index], vec4f((*p).corners[newest], -1.0)) > rounding {
            let face = (vec3u((*p).faces[index]) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
            open_edge(p, face.x, face.y);
            open_edge(p, face.y, face.z);
            open_edge(p, face.z, face.x);
            (*p).face_count--;
            (*p).faces[index] = (*p).faces[(*p).face_count];
            (*p).planes[index] = (*p).planes[(*p).face_count];
        } else {
            index++;
        }
    }
    var start = 0u;
    while start < newest {
        let open = (*p).open[start];
        if open != 0u {
            add_face(p, start, countTrailingZeros(open), newest);
            (*p).open[start] = open & (open - 1u);
        }
        start += u32((open & (open - 1u)) == 0u);
    }
}

fn nearest_plane(p: ptr<function, Polytope>) -> vec4f {
    var nearest = vec4f(0.0, 1.0, 0.0, FAR);
    for (var index = 0u; index < (*p).face_count; index++) {
        nearest = select(nearest, (*p).planes[index], (*p).planes[index].w < nearest.w);
    }
    return nearest;
}

// The direction from a segment towards the origin, or failing that any direction square to the segment.
fn off_segment(first: vec3f, second: vec3f) -> vec3f {
    let along = normalize(second - first);
    let inward = along * dot(first, along) - first;
    return select(math::frame_around(along)[0], normalize(inward), dot(inward, inward) > 1e-8 * dot(first, first));
}

// Returns the best axis that EPA has tried. The polytope starts as a triangle with two faces.
fn axis(a: Shape, b: Shape, guess: vec3f, tie: f32) -> vec3f {
    var p = Polytope();
    var best = vec4f(guess, FAR);
    var plane = vec4f(guess, -FAR);
    for (var count = 0u; count < CORNERS && best.w - plane.w > 0.1 * tie; count++) {
        let direction = plane.xyz;
        let corner = convex::support(a, direction) - convex::support(b, -direction) + direction * (a.radius + b.radius);
        best = select(best, vec4f(direction, dot(corner, direction)), dot(corner, direction) < best.w);
        p.corners[count] = corner;
        if count < 2u {
            plane = vec4f(select(-guess, off_segment(p.corners[0], corner), count == 1u), -FAR);
            continue;
        }
        if count == 2u {
            add_face(&p, 0u, 1u, 2u);
            add_face(&p, 0u, 2u, 1u);
        } else {
            grow(&p, count, 1e-6 * math::max3(abs(corner)));
        }
        plane = nearest_plane(&p);
    }
    return best.xyz;
}

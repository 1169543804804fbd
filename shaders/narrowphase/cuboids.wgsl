// Two cuboids, by the separating axis test. All fifteen axes cost less than loading a cached one would save.
import package::common::math;
import package::common::constants::{FAR, GRAZE_TIES, SHARED_FACE_NORMAL};
import package::narrowphase::clip;
import package::narrowphase::geometry::{closest_on_segments, single_point, Manifold, Tolerances};
import package::shapes::convex;
import package::shapes::convex::Shape;

const EDGE_FEATURE = 1u << 24u;

// The separations along the cross products of one edge of B with each edge of A, all in A's frame. `width_b` is B's
// extent along each, before normalising.
fn edge_gaps(half_a: vec3f, a_to_b: vec3f, edge: vec3f, width_b: vec3f) -> vec3f {
    let sine2 = edge.yzx * edge.yzx + edge.zxy * edge.zxy;
    let width_a = half_a.yzx * abs(edge.zxy) + half_a.zxy * abs(edge.yzx);
    let gaps = (abs(cross(edge, a_to_b)) - width_a - width_b) * inverseSqrt(max(sine2, vec3f(1e-3)));
    return select(vec3f(-FAR), gaps, sine2 > vec3f(1e-3));
}

// Clips the incident cuboid's nearest face against the given face of the reference, which is B if `flipped`.
fn face_contact(reference: Shape, incident: Shape, axis: u32, flipped: bool, tolerances: Tolerances) -> Manifold {
    var frame = math::column_last(axis, reference.axes);
    let half = math::axis_last(axis, reference.size);
    let side = math::side_of(dot(incident.center - reference.center, frame[2]));
    frame[2] *= side;
    let origin = reference.center + frame[2] * half.z;

    let turned = transpose(frame) * incident.axes;
    let facing = math::largest_axis(abs(vec3f(turned[0].z, turned[1].z, turned[2].z)));
    let edges = math::column_last(facing, turned);
    let size = math::axis_last(facing, incident.size);
    let back = math::side_of(edges[2].z);
    let center = (incident.center - origin) * frame - edges[2] * (back * size.z);
    let found = clip::overlap(half.xy, center, edges[0] * size.x, edges[1] * size.y, tolerances);

    let local = transpose(found.points);
    let heights = select(local[2], vec4f(), (local[2] >= vec4f(FAR)) | vec4<bool>(flipped));
    let points = mat4x3f(origin, origin, origin, origin) + frame * transpose(mat3x4f(local[0], local[1], heights));
    let faces = axis | (u32(side > 0.0) << 2u) | (facing << 3u) | (u32(back > 0.0) << 5u) | (u32(flipped) << 6u);
    return Manifold(select(frame[2], -frame[2], flipped), 0.0, points, local[2], found.ids | (faces << 16u));
}

fn edge_contact(a: Shape, b: Shape, axis_a: u32, axis_b: u32, gap: f32, tie: f32) -> Manifold {
    let only_a = math::unit_axis(axis_a);
    let only_b = math::unit_axis(axis_b);
    let along_a = a.axes * only_a;
    let along_b = b.axes * only_b;
    let square = normalize(cross(along_a, along_b));
    let normal = square * math::side_of(dot(square, b.center - a.center));
    let middle_a = a.center + a.axes * (math::sides_of(normal * a.axes) * a.size * (1.0 - only_a));
    let middle_b = b.center - b.axes * (math::sides_of(normal * b.axes) * b.size * (1.0 - only_b));
    let at = closest_on_segments(middle_b - middle_a, along_a, dot(only_a, a.size), along_b, dot(only_b, b.size));
    let point = middle_b + along_b * at.y;
    var contact = single_point(normal, point, gap);
    // Edges that are apart, and end before they cross, will not meet along this normal.
    if gap > -tie && distance(point - normal * gap, middle_a + along_a * at.x) > 2.0 * tie {
        contact.gaps.x = FAR;
    }
    contact.ids |= EDGE_FEATURE | (axis_a << 16u) | (axis_b << 18u);
    return contact;
}

// The separation along each of the fifteen axes.
struct Gaps {
    faces_a: vec3f,
    faces_b: vec3f,
    // A column for each edge of B; and the largest in each.
    all_edges: mat3x3f,
    edges: vec3f,
}

fn gaps_between(a: Shape, b: Shape) -> Gaps {
    let turn = transpose(a.axes) * b.axes;
    let spread = math::absolute(turn);
    let a_to_b = (b.center - a.center) * a.axes;
    let faces_a = abs(a_to_b) - a.size - spread * b.size;
    let faces_b = abs(a_to_b * turn) - b.size - a.size * spread;
    let edges_x = edge_gaps(a.size, a_to_b, turn[0], spread[2] * b.size.y + spread[1] * b.size.z);
    let edges_y = edge_gaps(a.size, a_to_b, turn[1], spread[0] * b.size.z + spread[2] * b.size.x);
    let edges_z = edge_gaps(a.size, a_to_b, turn[2], spread[1] * b.size.x + spread[0] * b.size.y);
    let edges = vec3f(math::max3(edges_x), math::max3(edges_y), math::max3(edges_z));
    return Gaps(faces_a, faces_b, mat3x3f(edges_x, edges_y, edges_z), edges);
}

fn best_edge_contact(a: Shape, b: Shape, gaps: Gaps, tie: f32) -> Manifold {
    let axis_b = math::largest_axis(gaps.edges);
    let axis_a = math::largest_axis(math::choose(axis_b, gaps.all_edges[0], gaps.all_edges[1], gaps.all_edges[2]));
    return edge_contact(a, b, axis_a, axis_b, math::max3(gaps.edges), tie);
}

fn collide(a: Shape, b: Shape, tolerances: Tolerances) -> Manifold {
    let gaps = gaps_between(a, b);
    let edge_gap = math::max3(gaps.edges);
    let flipped = math::max3(gaps.faces_b) > math::max3(gaps.faces_a) + tolerances.tie;
    let faces = select(gaps.faces_a, gaps.faces_b, flipped);
    let face_gap = math::max3(faces);
    if max(face_gap, edge_gap) > tolerances.reach {
        return Manifold(vec3f(), max(face_gap, edge_gap), mat4x3f(), vec4f(FAR), 0u);
    }
    // Cuboids that are clear along two axes meet at most edge to edge, like diagonal neighbours in a wall, and get no
    // points.
    let second_gap = math::max3(min(faces, faces.yzx));
    if second_gap > -GRAZE_TIES * tolerances.tie && edge_gap <= face_gap + tolerances.tie {
        let reference = convex::either(a, b, flipped).axes * math::unit_axis(math::largest_axis(faces));
        return Manifold(reference * math::side_of(dot(reference, b.center - a.center)), face_gap, mat4x3f(), vec4f(FAR), 0u);
    }
    var contact = face_contact(convex::either(a, b, flipped), convex::either(b, a, flipped), math::largest_axis(faces), flipped, tolerances);
    contact.distance = face_gap;
    let deepest = math::min4(contact.gaps);
    if edge_gap > face_gap + tolerances.tie || (deepest >= FAR && edge_gap > face_gap - tolerances.tie) {
        let edge = best_edge_contact(a, b, gaps, tolerances.tie);
        // Faces that meet at a slight tilt cross at their edges, but would rock on the one point.
        let cosine = dot(edge.normal, contact.normal);
        if cosine < SHARED_FACE_NORMAL || abs(deepest * cosine - edge_gap) > 2.0 * tolerances.tie {
            return edge;
        }
        contact.normal = edge.normal;
        contact.distance = edge_gap;
        contact.gaps = select(contact.gaps * cosine, contact.gaps, contact.gaps >= vec4f(FAR));
    }
    return contact;
}

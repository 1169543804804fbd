// Buoyancy and drag on cuboids, hulls and meshes. Each triangle is clipped at the fluid's surface. What is below adds a
// signed tetrahedron with its apex on that surface, so the cut needs no lid. In 2D the shapes are prisms, and count for
// a unit of their depth.
import package::variant;
import package::common::{math, tables};
import package::media::wetted::{add_patch, is_dragged, Bath, Wetted};
import package::shapes::{atlas, hull, triangle};
import package::shapes::convex::{scale, Shape};

// The number of triangles. A hull has one for each corner of a face, and the first two of each face are empty.
fn count(shape: Shape, record: u32) -> u32 {
    let stored = select(atlas::surface(record).triangle_count, atlas::hull(record).corner_count, shape.kind == tables::HULL);
    return select(stored, 12u, shape.kind == tables::CUBOID);
}

// A triangle's corners, counter-clockwise from outside.
fn corners(shape: Shape, record: u32, index: u32) -> mat3x3f {
    if variant::MESHES && shape.kind == tables::MESH {
        let own = triangle::of_mesh(record, index);
        return mat3x3f(own.first, own.first + own.corners[1], own.first + own.corners[2]) * scale(shape);
    }
    if variant::HULLS && shape.kind == tables::HULL {
        let quad = hull::first_plane(record) + hull::face_count(record) + index;
        let place = hull::place_in_ring(quad).x;
        return mat3x3f(atlas::floats(quad - place).xyz, atlas::floats(quad - min(place, 1u)).xyz, atlas::floats(quad).xyz) * scale(shape);
    }
    let axis = index / 4u;
    let side = select(1.0, -1.0, (index & 2u) != 0u);
    let half = select(1.0, -1.0, (index & 1u) != 0u);
    let middle = math::unit_axis(axis) * shape.size * side;
    let u = math::unit_axis((axis + 1u) % 3u) * shape.size * half;
    let v = math::unit_axis((axis + 2u) % 3u) * shape.size * (half * side);
    return mat3x3f(middle - u - v, middle + u - v, middle + u + v);
}

fn add_triangle(sum: ptr<function, Wetted>, bath: Bath, wet: mat3x3f, weight: f32, is_sheet: bool) {
    let area = cross(wet[1] - wet[0], wet[2] - wet[0]) * (0.5 * weight);
    let apex = bath.normal * bath.depth;
    let total = wet[0] + wet[1] + wet[2];
    (*sum).displaced += vec4f(0.25 * (total + apex), 1.0) * select(dot(area, wet[0] - apex) / 3.0, 0.0, is_sheet);
    let is_lid = variant::PLANAR && abs(area.z) > length(area.xy);
    if is_dragged(bath) && any(area != vec3f()) && !is_lid {
        add_patch(sum, bath, total / 6.0 + 0.5 * wet[0], area / 3.0, is_sheet);
        add_patch(sum, bath, total / 6.0 + 0.5 * wet[1], area / 3.0, is_sheet);
        add_patch(sum, bath, total / 6.0 + 0.5 * wet[2], area / 3.0, is_sheet);
    }
}

// A mesh that is not closed is a sheet: it displaces nothing, and is dragged from both sides.
fn wetted_part(shape: Shape, record: u32, bath: Bath) -> Wetted {
    var sum = Wetted();
    let is_sheet = variant::MESHES && shape.kind == tables::MESH && (triangle::flags(record) & triangle::CLOSED) == 0u;
    let weight = select(1.0, 0.5 / shape.size.z, variant::PLANAR);
    // Each triangle has two iterations, since clipping can leave a quadrilateral.
    for (var index = 0u; index < 2u * count(shape, record); index++) {
        let whole = corners(shape, record, index / 2u);
        let depths = bath.depth - bath.normal * whole;
        let under = depths > vec3f();
        let is_tip = dot(vec3u(under), vec3u(1u)) == 1u;
        // The corner that is alone on its side comes last.
        let lone = math::largest_axis(select(-depths, depths, is_tip));
        let p = math::column_last(lone, whole);
        let d = math::axis_last(lone, depths);
        let shares = select(d.z / select(d.z - d.xy, vec2f(1.0), d.zz == d.xy), vec2f(), all(under));
        let first = mix(p[2], p[0], shares.x);
        let second = mix(p[2], p[1], shares.y);
        let of_rest = math::either(mat3x3f(first, p[0], p[1]), mat3x3f(first, p[1], second), (index & 1u) != 0u);
        if any(under) {
            add_triangle(&sum, bath, math::either(of_rest, mat3x3f(p[2], first, second), is_tip), weight, is_sheet);
        }
        index += u32((index & 1u) == 0u && (is_tip || all(under) || !any(under)));
    }
    return sum;
}

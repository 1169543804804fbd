// The convex parts of colliders: the collider itself, a compound's pieces, or a surface's triangles.
import package::variant;
import package::common::{math, tables};
import package::common::constants::{FAR, NONE};
import package::shapes::{atlas, leaves, triangle};
import package::shapes::convex::Shape;
import package::state::body::Placement;

struct Part {
    shape: Shape,
    // The part's bounding radius, and its smallest half extent. A triangle has those of its whole surface.
    extent: f32,
    thickness: f32,
}

fn piece_count(record: u32) -> u32 {
    return atlas::compound(record).piece_count;
}

fn piece_of(record: u32, leaf: u32) -> atlas::Piece {
    return atlas::load_piece(atlas::compound(record).first_piece + atlas::PIECE_QUADS * leaf);
}

fn detail_of(kind: u32, record: u32, scale: f32) -> vec3u {
    var detail = vec3u(0u, 0u, select(0u, bitcast<u32>(scale), variant::VARIANTS));
    if variant::HULLS && kind == tables::HULL {
        detail = vec3u(record, atlas::hull(record).side, detail.z);
    }
    return detail;
}

fn whole(collider: tables::Collider, placement: Placement) -> Part {
    let shape = Shape(collider.shape, placement.offset, placement.axes, collider.size, collider.radius, detail_of(collider.shape, collider.record, collider.scale));
    return Part(shape, collider.extent, tables::thickness(collider));
}

fn piece(record: u32, scale: f32, placement: Placement, leaf: u32) -> Part {
    var own = piece_of(record, leaf);
    if variant::VARIANTS {
        own.position *= scale;
        own.size *= scale;
        own.radius *= scale;
        own.extent *= scale;
    }
    let center = placement.offset + placement.axes * own.position;
    let shape = Shape(own.shape, center, placement.axes * math::axes_of(own.rotation), own.size, own.radius, detail_of(own.shape, own.record, scale));
    return Part(shape, own.extent, math::min3(own.size) + own.radius);
}

// A triangle of a mesh or a height field, in the collider's frame.
fn local_triangle(collider: tables::Collider, leaf: u32) -> triangle::Triangle {
    if tables::is_height_field(collider) {
        return triangle::of_height_field(collider.record, leaf);
    }
    if variant::MESHES {
        let own = triangle::of_mesh(collider.record, leaf);
        return triangle::Triangle(own.first * collider.scale, own.corners * collider.scale, own.edges);
    }
    return triangle::Triangle();
}

fn facet(collider: tables::Collider, placement: Placement, leaf: u32) -> Part {
    let own = local_triangle(collider, leaf);
    let sides = vec3f(f32(triangle::flags(collider.record) & triangle::TWO_SIDED));
    let center = placement.offset + placement.axes * own.first;
    return Part(Shape(tables::TRIANGLE, center, placement.axes * own.corners, sides, 0.0, own.edges), collider.extent, FAR);
}

// A leaf of NONE is the whole collider. A mesh's leaves are its triangles, unless it acts `by_pieces`.
fn part(collider: tables::Collider, placement: Placement, leaf: u32, by_pieces: bool) -> Part {
    var result = whole(collider, placement);
    if variant::PARTS && leaf != NONE {
        if tables::is_surface(collider) && !by_pieces {
            result = facet(collider, placement, leaf);
        } else if variant::COMPOUNDS {
            result = piece(collider.pieces, collider.scale, placement, leaf);
        }
    }
    return result;
}

// The kind of shape that `part` would return.
fn kind_of(collider: tables::Collider, leaf: u32, by_pieces: bool) -> u32 {
    var kind = collider.shape;
    if variant::PARTS && leaf != NONE {
        kind = tables::TRIANGLE;
        if variant::COMPOUNDS && (by_pieces || !tables::is_surface(collider)) {
            kind = piece_of(collider.pieces, leaf).shape;
        }
    }
    return kind;
}

// Starts a walk over the parts that a moving box in the collider's frame may meet. A convex collider gives leaf 0.
fn begin(collider: tables::Collider, low: vec3f, high: vec3f, travel: vec3f, limit: f32) -> leaves::Walk {
    var walk = leaves::Walk();
    walk.height = NONE;
    walk.found = 1u;
    if tables::has_parts(collider) {
        walk = leaves::begin(collider.record, tables::is_height_field(collider), low / collider.scale, high / collider.scale, travel / collider.scale, limit);
    }
    return walk;
}

fn walked(collider: tables::Collider, placement: Placement, leaf: u32) -> Part {
    return part(collider, placement, select(NONE, leaf, tables::has_parts(collider)), false);
}

// The radius with which a shape rolls, or 0 if it has flat sides.
fn roundness(kind: u32, size: vec3f, radius: f32) -> f32 {
    let curved = select(math::min3(size), size.x, kind == tables::CYLINDER);
    return select(radius, curved, variant::CURVES && kind >= tables::CYLINDER && kind <= tables::ELLIPSOID);
}

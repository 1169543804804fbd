// Chooses the side that a contact turns with in a step, which `state/turning.wgsl` calls its reference.
import package::variant;
import package::common::{math, settings, tables};
import package::shapes::parts::Part;
import package::state::{contact, node, turning};

// A normal this near to a face's is that face's.
const FACE_COSINE = 0.9999f;
// A contact does not turn if its path bends by less than this share of the slop in a step: its anchors make up for
// that.
const LEAST_BEND = 5e-3f;
// Nor does a contact turn between free bodies that tumble over each other, unless the reference is this many times as
// large as the other, or turns by more than this many radians in a step.
const CARRIER_SIZE = 1.5f;
const FAST_TURN = 0.15f;
// How surely a shape gives the normal: a face, a hull, or an edge or a curved side.
const FACE = 1e4f;
const HULL = 1e2f;
const EDGE = 1.0f;

// A ball gives no normal, and nor does the side of a shape that rolls: neither surface moves as the body turns.
fn claim(part: Part, normal: vec3f, spin: vec3f) -> f32 {
    let shape = part.shape;
    if (variant::PLANES && shape.kind == tables::PLANE) || (variant::SURFACES && shape.kind == tables::TRIANGLE) {
        return 1e6 * FACE;
    }
    let facing = abs(normal * shape.axes);
    if variant::CUBOIDS && shape.kind == tables::CUBOID {
        return select(EDGE, FACE, math::max3(facing) > FACE_COSINE);
    }
    if variant::HULLS && shape.kind == tables::HULL {
        return HULL;
    }
    let has_axis = shape.size.y > 0.0 && shape.kind != tables::ELLIPSOID;
    let rolling = dot(spin, shape.axes[1]);
    let of_side = select(0.0, EDGE, has_axis && 4.0 * rolling * rolling <= dot(spin, spin));
    return select(of_side, FACE, variant::CURVES && has_axis && shape.kind != tables::ROUNDED && facing.y > FACE_COSINE);
}

struct Choice {
    // The contact's TURNS and ON_FACE flags, which it gets only if it `turns`.
    flags: u32,
    turns: bool,
}

// Between equal claims, the larger shape wins. `are_free` is whether both bodies are dynamic, and neither is a link.
fn choose(a: Part, b: Part, geometry: contact::Geometry, spin_a: vec3f, spin_b: vec3f, are_free: bool, slop: f32) -> Choice {
    let claims = vec2f(claim(a, geometry.normal, spin_a), claim(b, geometry.normal, spin_b));
    let with_a = claims.x > claims.y || (claims.x == claims.y && a.extent >= b.extent);
    let turn = select(spin_b, spin_a, with_a) * settings::time_step;
    let bend = 0.5 * dot(turn, turn) * length(select(geometry.arm_b, geometry.arm_a, with_a));
    let best = max(claims.x, claims.y);
    let flags = select(contact::TURNS_WITH_B, contact::TURNS_WITH_A, with_a) | select(0u, contact::ON_FACE, best > EDGE);
    let extents = select(vec2f(b.extent, a.extent), vec2f(a.extent, b.extent), with_a);
    let tumbles = are_free && extents.x < CARRIER_SIZE * extents.y && dot(turn, turn) < FAST_TURN * FAST_TURN;
    return Choice(flags, best > 0.0 && bend > LEAST_BEND * slop && !tumbles);
}

// Takes a new contact back to the middle of the last substep, from which the solver will turn it. A was moved by
// `advance` to find it, but on a face the solver follows that travel itself.
fn first_geometry(found: contact::Geometry, flags: u32, gap: f32, advance: vec3f, a: node::Motion, b: node::Motion) -> contact::Geometry {
    var turn = turning::during(found, flags, gap, a, b, -0.5 * settings::substep);
    if (flags & contact::ON_FACE) != 0u {
        turn.slide += (advance - found.normal * dot(advance, found.normal)) * select(-1.0, 1.0, (flags & contact::TURNS_WITH_A) != 0u);
    }
    let turned = turning::rigidly(found, flags, turn);
    return turning::with_twisted_points(turned, turning::twist(math::frame_around(found.normal), turn, math::frame_around(turned.normal)));
}

// Slides a contact that does not turn over its reference face, by the travel of A past B before they meet. Otherwise
// the impact would push the bodies at two different places, and change their angular momentum.
fn at_impact(found: contact::Geometry, flags: u32, travel: vec3f) -> contact::Geometry {
    let slide = select(vec3f(), travel - found.normal * dot(travel, found.normal), (flags & contact::ON_FACE) != 0u);
    var moved = found;
    moved.arm_a -= select(vec3f(), slide, (flags & contact::TURNS_WITH_A) != 0u);
    moved.arm_b += select(vec3f(), slide, (flags & contact::TURNS_WITH_B) != 0u);
    return moved;
}

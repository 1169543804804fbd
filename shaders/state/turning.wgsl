// Carries a contact along with a body that turns, within a step.
//
// The *reference* is the side whose surface gives the normal. The normal and both arms turn with it, so the contact is
// solved as if that side stood still. The other side's own turning moves nothing, or a rolling ball would lift its
// contact. The geometry is always that of the middle of a substep, in which a point that sticks moves along its chord.
import package::common::math;
import package::state::{contact, node};

struct Turn {
    rotation: vec4f,
    // How far the contact moves over the reference's face.
    slide: vec3f,
}

// How the contact turns and slides over `time`, at whose end the sides have the velocities `a` and `b`.
fn during(geometry: contact::Geometry, flags: u32, gap: f32, a: node::Motion, b: node::Motion, time: f32) -> Turn {
    let with_a = (flags & contact::TURNS_WITH_A) != 0u;
    let turn = select(b.angular, a.angular, with_a) * time;
    let a_to_b = geometry.arm_a - geometry.arm_b + geometry.normal * gap;
    let rotation = math::exponential(turn);
    let moved = (math::rotate(math::conjugate(rotation), b.linear - a.linear) * time - cross(turn, a_to_b)) * select(-1.0, 1.0, with_a);
    let slide = moved - geometry.normal * dot(moved, geometry.normal);
    return Turn(rotation, select(vec3f(), slide, (flags & contact::ON_FACE) != 0u));
}

// Turns the normal and the arms. The points stay in the turned old frame, which differs by a `twist` from the frame
// around the new normal.
fn rigidly(geometry: contact::Geometry, flags: u32, turn: Turn) -> contact::Geometry {
    let with_a = (flags & contact::TURNS_WITH_A) != 0u;
    var turned = geometry;
    turned.normal = normalize(math::rotate(turn.rotation, geometry.normal));
    turned.arm_a = math::rotate(turn.rotation, geometry.arm_a + select(vec3f(), turn.slide, with_a));
    turned.arm_b = math::rotate(turn.rotation, geometry.arm_b + select(turn.slide, vec3f(), with_a));
    return turned;
}

// The cosine and sine that take tangents from a frame, once it has turned, to another with the same normal.
fn twist(old: mat3x3f, turn: Turn, frame: mat3x3f) -> vec2f {
    return (math::rotate(turn.rotation, old[0]) * frame).xy;
}

fn twisted(tangents: vec2f, by: vec2f) -> vec2f {
    return vec2f(by.x * tangents.x - by.y * tangents.y, by.y * tangents.x + by.x * tangents.y);
}

fn with_twisted_points(geometry: contact::Geometry, by: vec2f) -> contact::Geometry {
    var result = geometry;
    result.u = by.x * geometry.u - by.y * geometry.v;
    result.v = by.y * geometry.u + by.x * geometry.v;
    return result;
}

fn twisted_impulses(impulses: contact::Impulses, by: vec2f, simplified: bool) -> contact::Impulses {
    var result = impulses;
    if simplified {
        result.first = vec4f(twisted(impulses.first.xy, by), impulses.first.zw);
    } else {
        result.first = by.x * impulses.first - by.y * impulses.second;
        result.second = by.y * impulses.first + by.x * impulses.second;
    }
    result.rolling = vec3f(twisted(impulses.rolling.xy, by), impulses.rolling.z);
    return result;
}

// What a contact sensor makes of the last step's touches, and what it remembers of earlier steps.
import package::variant;
import package::common::{arena, tables};
import package::common::constants::{COLLIDER, FAR};
import package::observe::touches;

// The quads of a sensor's track. TIMERS has the time in the air and in contact, and then the last of each that has ended.
// The x of STEPS is the step count that the track has reached. The force of step n is at HISTORY + n % length.
const TIMERS = 0u;
const STEPS = 1u;
const HISTORY = 2u;
const_assert HISTORY == TRACK_HEADER_QUADS;

struct Sum {
    points: f32,
    force: vec3f,
    // Of the deepest touch.
    distance: f32,
    point: vec3f,
    normal: vec3f,
}

fn nothing() -> Sum {
    return Sum(0.0, vec3f(), FAR, vec3f(), vec3f());
}

// A touch's two colliders as parties, and then their bodies.
fn parties(slot: u32) -> vec4u {
    let colliders = arena::load_bits(touches::quad(slot) + touches::KEY).xy;
    return vec4u(colliders | vec2u(COLLIDER), tables::collider(colliders.x).body, tables::collider(colliders.y).body);
}

// Which of a touch's two sides is this party.
fn sides_that_are(party: u32, of_touch: vec4u) -> vec2<bool> {
    return (of_touch.xy == vec2u(party)) | (of_touch.zw == vec2u(party));
}

// Adds a touch, given which of its sides are the sensor's own and which it is against.
fn add(before: Sum, slot: u32, own: vec2<bool>, against: vec2<bool>) -> Sum {
    let counts = own & against.yx;
    var sum = before;
    if any(counts) && touches::is_touching(arena::load_bits(touches::quad(slot) + touches::KEY)) {
        let point = arena::load(touches::quad(slot) + touches::POINT);
        let normal = arena::load(touches::quad(slot) + touches::NORMAL);
        sum.points += max(normal.w, 1.0);
        sum.force += arena::load(touches::quad(slot) + touches::FORCE).xyz * (f32(counts.y) - f32(counts.x));
        if point.w < sum.distance {
            sum = Sum(sum.points, sum.force, point.w, point.xyz, select(-normal.xyz, normal.xyz, counts.x));
        }
    }
    return sum;
}

fn track_quad(track: u32, field: u32) -> u32 {
    return arena::start(variant::CONTACT_TRACKS) + track + field;
}

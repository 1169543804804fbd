// The straight pieces that ropes and cables are drawn as. Each span has ROPE_PIECES, of which the last few go round its sheave.
import package::bodies::derive;
import package::common::math;
import package::common::constants::FAR;
import package::joints::sheaves;
import package::looks::shading::ROPE_PIECES;
import package::state::{body, joint_graph, joint_state, water};

const ARC_PIECES = 5u;

struct Piece {
    first: vec3f,
    last: vec3f,
    is_on: bool,
}

// A rope is a cable with two points.
fn point_of(joint: joint_graph::Joint, number: u32) -> joint_graph::CablePoint {
    if joint_graph::is_cable(joint) {
        return joint_graph::cable_point(joint.slot, number);
    }
    let frames = joint_state::parameters(joint.slot);
    return joint_graph::CablePoint(select(frames.parent.anchor, frames.child.anchor, number == 1u), select(joint.parent, joint.child, number == 1u), vec3f(), 0.0, vec3f(), 0u);
}

fn unswivelled(joint: joint_graph::Joint, number: u32) -> sheaves::Wheel {
    let own = point_of(joint, number);
    let shown = derive::public_state(own.body);
    return sheaves::Wheel(shown.position + math::rotate(shown.rotation, own.position), math::rotate(shown.rotation, own.axis), own.radius);
}

fn wheel_of(joint: joint_graph::Joint, number: u32) -> sheaves::Wheel {
    let own = unswivelled(joint, number);
    if sheaves::swivels(own) {
        return sheaves::swivelled(own, unswivelled(joint, number - 1u).center, unswivelled(joint, number + 1u).center);
    }
    return own;
}

// A span, and the wheel that it leads to.
struct Stretch {
    span: sheaves::Span,
    wheel: sheaves::Wheel,
    wrap: f32,
}

// A slack span hangs as a parabola of about its length.
fn along(own: Stretch, paid_out: f32, pieces: u32) -> vec3f {
    let straight = ROPE_PIECES - select(0u, ARC_PIECES, own.wheel.radius > 0.0);
    let arc = math::exact_exponential(own.wheel.axis * (own.wrap * f32(max(pieces, straight) - straight) / f32(ARC_PIECES)));
    let share = f32(min(pieces, straight)) / f32(straight);
    let way = own.span.direction * own.span.length;
    let level = length(cross(way, water::up())) / max(paid_out, 1e-20);
    let sag = sqrt(max(paid_out * paid_out - dot(way, way), 0.0)) * mix(0.5, 0.433, min(level, 1.0));
    return own.wheel.center + math::rotate(arc, own.span.meets) - way * (1.0 - share) - water::up() * (4.0 * sag * share * (1.0 - share));
}

fn piece(slot: u32, number: u32) -> Piece {
    let joint = joint_graph::joint(slot);
    let count = max(joint_graph::point_count(joint), 2u);
    var is_on = joint_state::is_enabled(slot);
    var own = Stretch();
    var arriving = sheaves::Span();
    var spans = 0.0;
    var arcs = 0.0;
    for (var at = 0u; at < count; at++) {
        let point = point_of(joint, at);
        let wheel = wheel_of(joint, at);
        var leaving = sheaves::Span();
        if at + 1u < count {
            leaving = sheaves::span(wheel, wheel_of(joint, at + 1u));
        }
        let wrap = sheaves::wrap(wheel, arriving, leaving);
        if at == number / ROPE_PIECES + 1u {
            own = Stretch(arriving, wheel, wrap);
        }
        is_on &= (derive::public_state(point.body).flags & body::ENABLED) != 0u;
        spans += leaving.length;
        arcs += wheel.radius * wrap;
        arriving = leaving;
    }
    let axis = joint_state::given_parameters(joint_state::axis_id(slot, 0u));
    let is_elastic = axis.stiffness > 0.0 && joint_graph::record(slot).is_rope != 0u;
    let limit = select(axis.limits.y, min(axis.limits.y, axis.rest_position), is_elastic);
    // The spans share the slack. A taut rope is a little short or long, which the square root would magnify. One that runs free
    // is straight.
    let free = select(spans, limit - arcs, limit < FAR && joint_graph::record(slot).is_rope != 0u);
    let paid_out = 0.999 * free * select(1.0 / f32(count - 1u), own.span.length / spans, spans > 0.0);
    return Piece(along(own, paid_out, number % ROPE_PIECES), along(own, paid_out, number % ROPE_PIECES + 1u), is_on);
}

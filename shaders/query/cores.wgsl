// A body's *core* is the ball inside it that stands for it in continuous collision. It is so small that it meets
// nothing while the contacts do their work.
import package::variant;
import package::broadphase::pairs;
import package::common::{arena, exceptions, tables};
import package::common::constants::{FAR, NONE};
import package::shapes::{atlas, convex, parts};
import package::state::body;

// The swept ball's radius, and the travel that sets off a sweep, as a share of the inner radius.
const SHARE = 0.5f;

struct Core {
    // From the centre of mass.
    center: vec3f,
    inner_radius: f32,
    // The collider that the ball is in, or NONE.
    collider: u32,
}

// A ball inside a collider: its centre, from the centre of mass, and its radius.
fn of_collider(collider: tables::Collider, owner: body::Body) -> vec4f {
    var leaf = NONE;
    if variant::COMPOUNDS && collider.pieces != NONE {
        leaf = atlas::compound(collider.pieces).bulkiest;
    }
    let part = parts::part(collider, body::place(owner, collider), leaf, true);
    let size = part.shape.size;
    var core = vec4f(vec3f(), part.thickness);
    if convex::is_hull(part.shape) {
        let own = atlas::mass(part.shape.detail.x);
        core = vec4f(own.center, own.inner_radius) * convex::scale(part.shape);
    } else if variant::CURVES && part.shape.kind == tables::CONE {
        let radius = 2.0 * size.x * size.y / (size.x + length(vec2f(size.x, 2.0 * size.y)));
        core = vec4f(0.0, radius - size.y, 0.0, radius);
    }
    return vec4f(part.shape.center + part.shape.axes * core.xyz, core.w);
}

// A body's core, which lies in its thickest collider.
fn of_body(owner: body::Body) -> Core {
    var core = Core(vec3f(), 0.0, NONE);
    for (var walk = tables::colliders_of(owner.node); tables::has_more(walk); walk = tables::after(walk)) {
        let collider = tables::collider(walk.slot);
        let own = of_collider(collider, owner);
        if exceptions::may_touch(collider) && !collider.sensor && own.w > core.inner_radius && own.w < FAR {
            core = Core(own.xyz, own.w, walk.slot);
        }
    }
    return core;
}

fn is_stopped_by(core: Core, other: tables::Collider) -> bool {
    let own = tables::collider(core.collider);
    return pairs::may_collide(own, other) && !pairs::is_passive(own, other);
}

fn is_swept(index: u32) -> bool {
    return (tables::body(index).given & tables::CONTINUOUS) != 0u && body::load(index).kind == body::DYNAMIC;
}

// What a body's sweep has found: how far to move it back, and the share of its step that this undoes. For a link, the
// move is only what remains once its tree has gone back by that share.
fn setback(index: u32) -> vec4f {
    return bitcast<vec4f>(arena::load_scratch(index));
}

fn set_setback(index: u32, found: vec4f) {
    arena::store_scratch(index, bitcast<vec4u>(found));
}

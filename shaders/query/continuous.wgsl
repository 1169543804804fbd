// Continuous collision, after a step. Contacts look ahead along the velocities at its start, so a body that is struck or
// deflected within it can pass a wall that they never saw. Here a ball inside the body is swept along the path that it
// really took, and the body is put back where that ball met something. It keeps its velocity, for the next step's
// contacts to slide or bounce. A ball that small meets nothing while the contacts do their work.
import package::variant;
import package::broadphase::{boxes, pairs};
import package::common::{arena, exceptions, math, tables};
import package::common::bindings::{arguments, params, states};
import package::common::constants::{FAR, NONE};
import package::query::{probes, bvh};
import package::shapes::{atlas, convex, parts};
import package::state::{body, node, progress};

// Of the inner radius: the default radius, and the default threshold.
const CORE_SHARE = 0.5f;

// A ball inside a collider: its centre, from the centre of mass, and its radius.
fn core_of(collider: tables::Collider, owner: body::Body) -> vec4f {
    var leaf = NONE;
    if variant::COMPOUNDS && collider.pieces != NONE {
        leaf = atlas::compound(collider.pieces).bulkiest;
    }
    let part = parts::part(collider, body::place(owner, collider), leaf, true);
    let size = part.shape.size;
    var core = vec4f(vec3f(), part.thickness);
    if convex::is_hull(part.shape) {
        let own = atlas::mass(part.shape.detail.x);
        core = vec4f(own.center, own.inner_radius);
    } else if variant::CURVES && part.shape.kind == tables::CONE {
        let radius = 2.0 * size.x * size.y / (size.x + length(vec2f(size.x, 2.0 * size.y)));
        core = vec4f(0.0, radius - size.y, 0.0, radius);
    }
    return vec4f(part.shape.center + part.shape.axes * core.xyz, core.w);
}

fn is_continuous(index: u32) -> bool {
    return (tables::body(index).given & tables::CONTINUOUS) != 0u && body::load(index).kind == body::DYNAMIC;
}

// How far the body must be moved back.
fn setback(index: u32) -> vec3f {
    let owner = body::load(index);
    var core = vec4f();
    var thickest = NONE;
    for (var at = tables::first_collider(index); at != NONE; at = tables::collider(at).next) {
        let collider = tables::collider(at);
        let own = core_of(collider, owner);
        if exceptions::may_touch(collider) && !collider.sensor && own.w > core.w && own.w < FAR {
            core = own;
            thickest = at;
        }
    }
    let given = tables::body(index).sweep;
    let sizes = select(given, vec2f(CORE_SHARE * core.w), given < vec2f());
    let moved = node::load(index, node::TRAVEL);
    let path = moved.linear - math::rotation_change(math::exponential(-moved.angular), core.xyz);
    if thickest == NONE || length(path) <= sizes.y {
        return vec3f();
    }
    let tie = 0.005 * core.w;
    let start = owner.center + core.xyz - path;
    var walk = bvh::begin(boxes::widen(boxes::Box(start, start), sizes.x + tie), path, 1.0);
    var first = vec2(1.0, f32(NONE));
    var back = vec3f();
    while !bvh::is_over(walk) {
        let slot = bvh::visit(&walk);
        if slot == NONE {
            continue;
        }
        let collider = tables::collider(slot);
        if !pairs::may_collide(tables::collider(thickest), collider) || pairs::is_passive(tables::collider(thickest), collider) {
            continue;
        }
        // Seen from the other body, which is where it has ended.
        let other = body::load(collider.body);
        let theirs = node::load(other.node, node::TRAVEL);
        let end = (owner.center - other.center) + core.xyz;
        let began = math::rotate(math::exponential(theirs.angular), end - path + theirs.linear);
        var placement = body::place(other, collider);
        placement.offset -= began;
        let share = probes::sweep(collider, placement, sizes.x, end - began, tie);
        // The order of the BVH must not decide a tie.
        if share < first.x || (share == first.x && f32(slot) < first.y) {
            first = vec2f(share, f32(slot));
            // Another such body goes back along its own path.
            back = (share - 1.0) * select(end - began, path, is_continuous(collider.body));
        }
    }
    return back;
}

// Arguments: the level.
@compute @workgroup_size(variant::WORKGROUP)
fn build_query_bvh(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if progress::has_stepped() && index < bvh::count(arguments.x) {
        if arguments.x == 0u {
            bvh::build_leaf(index, true);
        } else {
            bvh::build_node(arguments.x, index);
        }
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn sweep_bodies(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if progress::has_stepped() && index < params.body_slots && is_continuous(index) {
        arena::store_scratch(index, bitcast<vec4u>(vec4f(setback(index), 0.0)));
        progress::check_loops_ran();
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn set_back_bodies(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if !progress::has_stepped() || index >= params.body_slots || !is_continuous(index) {
        return;
    }
    let back = bitcast<vec3f>(arena::load_scratch(index).xyz) * vec3f(1.0, 1.0, f32(!variant::PLANAR));
    if any(back != vec3f()) {
        let owner = body::load(index);
        body::store(index, owner.center + back, owner.rotation, owner.flags);
        states[body::state_index(index)].position += back;
        node::set_motion_bound(index, FAR);
    }
}

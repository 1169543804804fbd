// Continuous collision detection by motion clamping, after a step. A ball inside a body, its *core*, is swept along the
// path that the body really took, and the body is put back where the ball met something. It keeps its velocity, for the
// next step's contacts to slide or bounce. Any body that strays from the path that its contacts foresaw gets a lighter
// form of this, in `solver/clamping.wgsl`. `articulation/rewind.wgsl` puts links back.
import package::variant;
import package::broadphase::boxes;
import package::common::{arena, math, tables};
import package::common::bindings::{arguments, params, states};
import package::common::constants::{FAR, NONE};
import package::query::{bvh, cores, probes};
import package::state::{body, joint_graph, node, progress};
import package::trees::stepped;

// The base of the body's tree, or NONE.
fn tree_of(index: u32) -> u32 {
    if !variant::CONTINUOUS_LINKS {
        return NONE;
    }
    return stepped::base_of(joint_graph::segment_of(index));
}

fn sweep(index: u32) -> vec4f {
    let owner = body::load(index);
    let core = cores::of_body(owner);
    let given = tables::body(index).sweep;
    let sizes = select(given, vec2f(cores::SHARE * core.inner_radius), given < vec2f());
    let moved = node::load(index, node::TRAVEL);
    let path = moved.linear - math::rotation_change(math::exponential(-moved.angular), core.center);
    if core.collider == NONE || length(path) <= sizes.y {
        return vec4f();
    }
    let tree = tree_of(index);
    let tie = 0.005 * core.inner_radius;
    let start = owner.center + core.center - path;
    var walk = bvh::begin(boxes::widen(boxes::Box(start, start), sizes.x + tie), path, 1.0);
    var first = vec2(1.0, f32(NONE));
    var back = vec3f();
    while !bvh::is_over(walk) {
        let slot = bvh::visit(&walk);
        if slot == NONE {
            continue;
        }
        let collider = tables::collider(slot);
        if !cores::is_stopped_by(core, collider) {
            continue;
        }
        // The sweep is relative to the other body, in the pose with which that ended the step.
        let other = body::load(collider.body);
        let theirs = node::load(other.node, node::TRAVEL);
        let end = (owner.center - other.center) + core.center;
        let began = math::rotate(math::exponential(theirs.angular), end - path + theirs.linear);
        var placement = body::place(other, collider);
        placement.offset -= began;
        let share = probes::sweep(collider, placement, sizes.x, end - began, tie);
        // The order of the BVH must not decide a tie.
        if share < first.x || (share == first.x && f32(slot) < first.y) {
            first = vec2f(share, f32(slot));
            // If the other body has continuous collision too, each goes back along its own path.
            back = (share - 1.0) * select(end - began, path, cores::is_swept(collider.body) || (tree != NONE && tree == tree_of(collider.body)));
        }
    }
    let undone = 1.0 - first.x;
    return vec4f(select(back + undone * path, back, tree == NONE), undone);
}

// Arguments: the level of the BVH to build.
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
    if progress::has_stepped() && index < params.body_slots && cores::is_swept(index) {
        cores::set_setback(index, sweep(index));
        progress::check_loops_ran();
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn set_back_bodies(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if !progress::has_stepped() || index >= params.body_slots || !cores::is_swept(index) || tree_of(index) != NONE {
        return;
    }
    let back = cores::setback(index).xyz * vec3f(1.0, 1.0, f32(!variant::PLANAR));
    if any(back != vec3f()) {
        let owner = body::load(index);
        body::store(index, owner.center + back, owner.rotation, owner.flags);
        states[body::state_index(index)].position += back;
        node::set_motion_bound(index, FAR);
    }
}

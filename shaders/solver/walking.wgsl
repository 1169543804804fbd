// Gives each character its velocity before a step. It is a dynamic body without friction, so the step's contacts then
// slide it along walls, and let it push and be pushed.
import package::variant;
import package::common::{arena, settings, tables};
import package::common::bindings::{arguments, params, states};
import package::common::constants::{FAR, NONE};
import package::query::{bvh, ground};
import package::query::ground::{level, Ground, Walker};
import package::state::{body, character, node, progress, water};

fn at_most(vector: vec3f, size: f32) -> vec3f {
    return vector * min(size / max(length(vector), 1e-30), 1.0);
}

// How fast it rises over its ground. It comes down no faster than it would fall, or walk down its steepest slope
// or stairs.
fn rising(own: Walker, now: Ground, next: Ground, speed: f32, last: f32) -> f32 {
    if next.collider == NONE {
        return min(last, 0.0);
    }
    // The contact keeps its own gap, and a character that pressed into a slope would slide down it.
    let lift = next.lift - select(0.0, now.lift, ground::touches(own, now));
    let downhill = select(0.0, speed * max(sqrt(1.0 - own.cosine * own.cosine) / own.cosine, own.step_height / own.radius), next.has_floor);
    return max(lift / settings::time_step, min(last - length(settings::gravity) * settings::time_step, -downhill));
}

// It stops just short of a wall, which would throw it upwards. The riser under an edge that it can climb is no wall.
fn is_barred(own: Walker, next: Ground) -> bool {
    let touch = own.radius * ground::TOUCH;
    return next.wall_lift > max(max(next.lift, -touch) - touch, next.edge_lift + 0.1 * touch);
}

fn walk(own: Walker) {
    var state = character::load(own.index);
    let given = character::parameters(own.index);
    let up = water::up();
    var motion = node::load(own.index, node::VELOCITY);
    var search = ground::under(own, state);
    var now = Ground();
    var next = Ground();
    var stands = false;
    // The level velocity over the ground, and what the step adds to it. That comes as a force, since a kick would budge a
    // crate that is too heavy to push.
    var going = vec3f();
    var change = vec3f();
    // It searches under itself, then where it is going, and again if a slope has turned it aside. The searches share one loop
    // body, so that they are compiled once.
    for (var phase = 0u; phase < 3u; phase++) {
        next = ground::find(own, search);
        if phase == 0u {
            now = next;
            stands = ground::stands(own, state, now);
            var carried = state.carried;
            if stands {
                carried = ground::carried(own, now);
            }
            going = level(motion.linear - select(carried, state.carried, (state.flags & character::STANDING) != 0u));
            change = at_most(level(state.walk) - going, select(given.air_acceleration, given.acceleration, stands) * settings::time_step);
            state.carried = carried;
            search.base = select(search.base, dot(now.point, up), stands && ground::touches(own, now));
            search.rise = max(own.step_height + own.radius * ground::SKIN, 2.0 * length(going + change) * settings::time_step);
            search.drop = own.snap;
        } else if phase == 1u && is_barred(own, next) {
            going -= next.wall * select(0.0, min(dot(going, next.wall), 0.0), stands);
            change -= next.wall * min(dot(change, next.wall), 0.0);
        } else {
            break;
        }
        search.shift = (going + change * (0.5 + 0.5 / f32(params.substeps))) * settings::time_step;
    }
    var upward = dot(motion.linear - state.carried, up);
    let holds = stands && state.jump == 0.0;
    // Bracing would drive a tilted raft along. So once it has stopped on a dynamic body, it is left to friction.
    let is_idle = all(level(state.walk) == vec3f()) && ((state.flags & character::GRIPPING) != 0u || length(going + change) <= 1e-3 * length(change));
    if holds && is_idle && ground::touches(own, now) && dot(now.normal, up) >= own.cosine && body::load(tables::collider(now.collider).body).kind == body::DYNAMIC {
        let footing = dot(now.point, up) + own.radius;
        character::store(own.index, character::State(state.walk, 0.0, state.carried, footing, motion.linear, character::STANDING | character::GRIPPING, vec3f(), progress::steps() + 1u));
        node::set_motion_bound(own.index, FAR);
        return;
    }
    state.brace = change / settings::time_step;
    state.flags = 0u;
    state.footing = 0.0;
    if holds {
        upward = rising(own, now, next, length(going + change), upward);
        // Of its weight there remains what presses on the ground.
        let gravity = tables::gravity_on(tables::body(own.index));
        state.brace += select(vec3f(), now.normal * dot(now.normal, gravity), ground::touches(own, now)) - gravity;
    }
    if holds && next.collider != NONE {
        let departure = dot(search.shift + up * (upward * settings::time_step), next.surface);
        let is_stepping = abs(departure) > 0.1 * own.radius * ground::TOUCH;
        state.flags |= select(0u, character::UNSETTLED, is_stepping);
        let climbs = is_stepping && upward > 0.0;
        let sinks = next.has_floor && upward * settings::time_step > next.lift + own.radius * ground::TOUCH;
        state.flags |= character::STANDING | select(0u, character::CLIMBING, climbs) | select(0u, character::SINKING, sinks);
        state.footing = dot(next.point, up) - upward * settings::time_step + own.radius;
    }
    motion.linear = state.carried + going + up * select(upward, state.jump, stands && !holds);
    if variant::PLANAR {
        motion.linear.z = 0.0;
        state.brace.z = 0.0;
    }
    state.velocity = motion.linear + change;
    state.jump = 0.0;
    state.stamp = progress::steps() + 1u;
    character::store(own.index, state);
    set_velocity(own.index, motion);
}

fn set_velocity(index: u32, motion: node::Motion) {
    node::store(index, node::VELOCITY, motion);
    node::store(index, node::UNPUSHED, motion);
    node::set_motion_bound(index, FAR);
}

// After a step over an edge, it keeps its pace: neither its rise nor the edge's push is to carry it on.
@compute @workgroup_size(variant::WORKGROUP)
fn settle_characters(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if arena::env >= params.env_count || index >= params.body_slots {
        return;
    }
    var state = character::load(index);
    if (state.flags & character::UNSETTLED) != 0u && state.stamp == progress::steps() {
        let motion = node::load(index, node::VELOCITY);
        let rise = dot(state.velocity - state.carried, water::up());
        state.velocity -= water::up() * max(rise, 0.0);
        state.flags &= ~character::UNSETTLED;
        character::store(index, state);
        set_velocity(index, node::Motion(state.velocity, motion.angular));
        states[body::state_index(index)].linear_velocity += state.velocity - motion.linear;
    }
}

// Arguments: the level of the BVH to build.
@compute @workgroup_size(variant::WORKGROUP)
fn build_ground_bvh(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if progress::running() && index < bvh::count(arguments.x) {
        if arguments.x == 0u {
            bvh::build_leaf(index, false);
        } else {
            bvh::build_node(arguments.x, index);
        }
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn walk_characters(@builtin(global_invocation_id) id: vec3u) {
    let index = arena::enter_item(id);
    if !progress::running() || index >= params.body_slots || character::parameters(index).is_character == 0.0 {
        return;
    }
    let own = ground::walker(index);
    if own.collider == NONE {
        character::store(index, character::State(character::load(index).walk, 0.0, vec3f(), 0.0, vec3f(), 0u, vec3f(), 0u));
    } else if character::load(index).stamp != progress::steps() + 1u {
        walk(own);
        progress::check_loops_ran();
    }
}

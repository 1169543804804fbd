// Jobs that only read. docs/gpu-buffers.md has the layout of each result; `io` starts out zeroed there.
import package::plan;
import package::bodies::body;
import package::broadphase::boxes;
import package::common::{arena, math, progress, settings, tables};
import package::common::bindings::{states, statuses};
import package::common::constants::NONE;
import package::jobs::job::{enter, enter_item, job, put, put_row, put_vector, row_start, value_start, word, Invocation, LIST_HEADER};
import package::joints::{coupling, geometry, linkage, point, state};
import package::rest::cluster;
import package::shapes::{convex, parts};
import package::solver::{node, spatial};
import package::observe::{accelerations, events, touches};

fn furthest(shape: convex::Shape, side: f32) -> vec3f {
    let axes = math::diagonal(vec3f(side));
    return vec3f(convex::support(shape, axes[0]).x, convex::support(shape, axes[1]).y, convex::support(shape, axes[2]).z);
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_bounds(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        let collider = tables::collider(index);
        let owner = body::load(collider.body);
        let placement = body::place(owner, collider);
        var bounds = boxes::around(collider, owner.center, placement);
        if plan::CONVEX && collider.shape >= tables::CONE && collider.shape <= tables::HULL {
            let shape = parts::whole(collider, placement).shape;
            bounds = boxes::Box(owner.center + furthest(shape, -1.0), owner.center + furthest(shape, 1.0));
        }
        put_vector(value_start, bounds.low);
        put_vector(value_start + 3u, bounds.high);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_masses(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        let parameters = tables::body(index);
        let inertia = math::symmetric(parameters.moments, parameters.products);
        put(value_start, bitcast<u32>(parameters.mass));
        put_vector(value_start + 1u, parameters.center_of_mass);
        put_vector(value_start + 4u, inertia[0]);
        put_vector(value_start + 7u, inertia[1]);
        put_vector(value_start + 10u, inertia[2]);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_clusters(at: Invocation) {
    let index = enter_item(at);
    if index != NONE && body::load(index).merged {
        let leader = body::load(body::load(index).leader);
        let whole = arena::load(cluster::row(leader.node, cluster::CENTER));
        put_vector(value_start, leader.center + math::rotate(leader.rotation, whole.xyz));
        put(value_start + 3u, bitcast<u32>(whole.w));
        put(value_start + 4u, leader.node);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_accelerations(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        put_vector(value_start, arena::load(accelerations::row(index)).xyz);
        put_vector(value_start + 3u, arena::load(accelerations::row(index) + 1u).xyz);
    }
}

// Items are bodies. `job.flags` leads to each IMU's position and rotation, seven words.
@compute @workgroup_size(plan::WORKGROUP)
fn export_imus(at: Invocation) {
    let place = enter(at, job.item_count);
    if place == NONE {
        return;
    }
    let index = word(job.items + place);
    let mount = job.flags + 7u * place;
    let owner = states[body::state_index(index)];
    let arm = math::rotate(owner.rotation, bitcast<vec3f>(vec3u(word(mount), word(mount + 1u), word(mount + 2u))));
    let rotation = math::compose(owner.rotation, bitcast<vec4f>(vec4u(word(mount + 3u), word(mount + 4u), word(mount + 5u), word(mount + 6u))));
    let angular = arena::load(accelerations::row(index) + 1u).xyz;
    // The origin's acceleration is a mean over the step, so the rest is taken halfway through it too.
    let spin = owner.angular_velocity - 0.5 * settings::time_step * angular;
    let back = math::exponential(-0.5 * settings::time_step * spin);
    let lever = math::rotate(back, arm);
    let acceleration = arena::load(accelerations::row(index)).xyz + cross(angular, lever) + cross(spin, cross(spin, lever));
    put_vector(value_start, math::rotate(math::conjugate(math::compose(back, rotation)), acceleration - settings::gravity));
    put_vector(value_start + 3u, math::rotate(math::conjugate(rotation), owner.angular_velocity));
    put_row(value_start + 6u, bitcast<vec4u>(rotation));
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_axes(at: Invocation) {
    let axis = enter_item(at);
    if axis != NONE {
        let reading = state::reading(axis);
        var motion = vec2f(state::position(reading), reading.z);
        let joint = linkage::joint(axis / 8u);
        if plan::COUPLINGS && linkage::has(joint, linkage::COUPLING) {
            motion = coupling::reading(joint.slot);
        } else if plan::JOINTS && point::suits(joint) {
            let located = geometry::locate(joint, geometry::BETWEEN_STEPS);
            let rates = geometry::rates(located, node::load(joint.parent, node::VELOCITY), node::load(joint.child, node::VELOCITY));
            motion = vec2f(spatial::component(located.position, 3u + axis % 8u), spatial::component(rates, 3u + axis % 8u));
        }
        put_vector(value_start, vec3f(motion, reading.w));
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_joint_forces(at: Invocation) {
    let slot = enter_item(at);
    if slot != NONE {
        let reaction = state::motion(slot, state::REACTION);
        put_vector(value_start, reaction.linear);
        put_vector(value_start + 3u, reaction.angular);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_joint_switches(at: Invocation) {
    let slot = enter_item(at);
    if slot != NONE {
        put(value_start, u32(state::is_enabled(slot)));
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_contacts(at: Invocation) {
    let slot = enter(at, job.item_count);
    if slot == 0u {
        put(row_start, touches::count());
    }
    if slot != NONE && slot < touches::count() {
        for (var row = 0u; row < plan::TOUCHES_ROWS; row++) {
            put_row(LIST_HEADER + value_start + 4u * row, arena::load_bits(touches::row(slot) + row));
        }
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn export_events(at: Invocation) {
    let index = enter(at, job.item_count);
    if index == 0u {
        put(row_start, events::waiting());
    }
    if index != NONE && index < events::waiting() {
        put_row(LIST_HEADER + value_start, arena::load_bits(events::row(events::count(events::TAKEN) + index)));
    }
}

// How many of the simulation's latest steps an unread event may be from.
@compute @workgroup_size(plan::WORKGROUP)
fn export_event_age(at: Invocation) {
    if enter(at, 1u) != NONE && events::waiting() != 0u {
        let status = statuses[progress::status_index()];
        let oldest = arena::load_bits(events::row(events::count(events::TAKEN))).z;
        put(row_start, (job.time - status.clock) + (status.steps - oldest) + 1u);
    }
}

// Drops the events that `export_events` had room for.
@compute @workgroup_size(plan::WORKGROUP)
fn take_events(at: Invocation) {
    if enter(at, 1u) != NONE {
        events::take(job.item_count);
    }
}

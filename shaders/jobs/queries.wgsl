// Jobs that read results out: bounds, masses, joints, IMUs, contacts and events. docs/gpu-buffers.md has the layout of
// each result. The results' part of `io` starts out zeroed.
import package::variant;
import package::broadphase::boxes;
import package::common::{arena, math, tables};
import package::common::constants::NONE;
import package::jobs::job::{enter, enter_item, job, load_mount, put, put_quad, put_vector, row_start, value_start, vector, word, Invocation, LIST_HEADER, MOUNT_WORDS};
import package::joints::encoder;
import package::observe::{accelerations, events, readings, touches};
import package::shapes::{convex, parts};
import package::state::{body, cluster, joint_state};

fn furthest(shape: convex::Shape, side: f32) -> vec3f {
    let axes = math::diagonal(vec3f(side));
    return vec3f(convex::support(shape, axes[0]).x, convex::support(shape, axes[1]).y, convex::support(shape, axes[2]).z);
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_bounds(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        let collider = tables::collider(index);
        let owner = body::load(collider.body);
        let placement = body::place(owner, collider);
        var bounds = boxes::around(collider, owner.center, placement);
        if variant::CONVEX && collider.shape >= tables::CONE && collider.shape <= tables::HULL {
            let shape = parts::whole(collider, placement).shape;
            bounds = boxes::Box(owner.center + furthest(shape, -1.0), owner.center + furthest(shape, 1.0));
        }
        put_vector(value_start, bounds.low);
        put_vector(value_start + 3u, bounds.high);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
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

@compute @workgroup_size(variant::WORKGROUP)
fn export_clusters(at: Invocation) {
    let index = enter_item(at);
    if index != NONE && body::load(index).merged {
        let leader = body::load(body::load(index).leader);
        let whole = arena::load(cluster::quad(leader.node, cluster::CENTER));
        put_vector(value_start, leader.center + math::rotate(leader.rotation, whole.xyz));
        put(value_start + 3u, bitcast<u32>(whole.w));
        put(value_start + 4u, leader.node);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_accelerations(at: Invocation) {
    let index = enter_item(at);
    if index != NONE {
        put_vector(value_start, arena::load(accelerations::quad(index)).xyz);
        put_vector(value_start + 3u, arena::load(accelerations::quad(index) + 1u).xyz);
    }
}

// `job.records` leads to each IMU's mount.
@compute @workgroup_size(variant::WORKGROUP)
fn export_imus(at: Invocation) {
    let place = enter(at, job.item_count);
    if place == NONE {
        return;
    }
    let mount = load_mount(job.records + MOUNT_WORDS * place);
    let own = readings::frame_on(mount.body, mount.position, mount.rotation);
    put_vector(value_start, readings::accelerometer(mount.body, mount.position, mount.rotation));
    put_vector(value_start + 3u, math::rotate(math::conjugate(own.rotation), own.angular_velocity));
    put_quad(value_start + 6u, bitcast<vec4u>(own.rotation));
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_axes(at: Invocation) {
    let axis = enter_item(at);
    if axis != NONE {
        put_vector(value_start, encoder::read(axis));
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_joint_forces(at: Invocation) {
    let slot = enter_item(at);
    if slot != NONE {
        let reaction = joint_state::motion(slot, joint_state::REACTION);
        put_vector(value_start, reaction.linear);
        put_vector(value_start + 3u, reaction.angular);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_joint_switches(at: Invocation) {
    let slot = enter_item(at);
    if slot != NONE {
        put(value_start, u32(joint_state::is_enabled(slot)));
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_contacts(at: Invocation) {
    let slot = enter(at, job.item_count);
    if slot == 0u {
        put(row_start, touches::count());
    }
    if slot != NONE && slot < touches::count() {
        for (var quad = 0u; quad < variant::TOUCHES_QUADS; quad++) {
            put_quad(LIST_HEADER + value_start + 4u * quad, arena::load_bits(touches::quad(slot) + quad));
        }
        // The public layout has padding in the place of the number of points, and after the force.
        put(LIST_HEADER + value_start + 4u * touches::NORMAL + 3u, 0u);
        put(LIST_HEADER + value_start + 4u * touches::FORCE + 3u, 0u);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_events(at: Invocation) {
    let index = enter(at, job.item_count);
    if index == 0u {
        put(row_start, events::waiting());
    }
    if index != NONE && index < events::waiting() {
        for (var quad = 0u; 4u * quad < job.item_stride; quad++) {
            put_quad(LIST_HEADER + value_start + 4u * quad, arena::load_bits(events::quad(events::count(events::TAKEN) + index) + quad));
        }
    }
}

// Renames what unread events name, before its slot is used again. `job.records` leads to `job.key_count` triples: whether
// it is a joint, its slot, and its new number. The items are invocations that share the events.
@compute @workgroup_size(variant::WORKGROUP)
fn rename_in_events(at: Invocation) {
    let first = enter(at, job.item_count);
    for (var index = first; first != NONE && index < events::count(events::HELD); index += job.item_count) {
        var own = arena::load_bits(events::quad(index));
        for (var record = job.records; record < job.records + 3u * job.key_count; record += 3u) {
            let is_named = (own.xy == vec2u(word(record + 1u))) & vec2((word(record) != 0u) == ((own.w & events::BREAK) != 0u));
            own = vec4u(select(own.xy, vec2u(word(record + 2u)), is_named), own.zw);
        }
        arena::store_bits(events::quad(index), own);
    }
}

// Drops the events that `export_events` had room for.
@compute @workgroup_size(variant::WORKGROUP)
fn take_events(at: Invocation) {
    if enter(at, 1u) != NONE {
        events::take(job.item_count);
    }
}

// What sensors measure at a site. The record's words are the mounts of the site and of its reference, and then a touch
// sensor's zone. Its list has the joint that holds the site's body, if one does.
import package::common::{arena, math, tables};
import package::common::bindings::BodyState;
import package::common::constants::FAR;
import package::jobs::job::{load_mount, put_vector, quaternion, Mount, MOUNT_WORDS};
import package::jobs::records;
import package::jobs::records::Record;
import package::observe::{accelerations, readings, touches};
import package::state::joint_state;

fn site_of(record: Record) -> Mount {
    return load_mount(records::tail(record));
}

fn frame(mount: Mount) -> BodyState {
    return readings::frame_on(mount.body, mount.position, mount.rotation);
}

fn in_axes_of(own: BodyState, value: vec3f) -> vec3f {
    return math::rotate(math::conjugate(own.rotation), value);
}

// The force and the torque of the joint that holds the site's body, about the site and in its axes.
fn held_by_joint(record: Record, site: BodyState) -> mat2x3f {
    if record.count == 0u {
        return mat2x3f();
    }
    let slot = records::listed(record, 0u);
    let reaction = joint_state::motion(slot, joint_state::REACTION);
    let anchor = readings::frame_on(site_of(record).body, joint_state::parameters(slot).child.anchor, math::NO_ROTATION).position;
    return mat2x3f(in_axes_of(site, reaction.linear), in_axes_of(site, reaction.angular + cross(anchor - site.position, reaction.linear)));
}

// Whether a half line meets a rounded box. Its distance from the box is convex, so bisection finds the nearest point.
fn meets_zone(origin: vec3f, direction: vec3f, zone: vec4f) -> bool {
    var reach = length(origin) + length(zone.xyz);
    var point = origin;
    for (var iteration = 0u; iteration < 20u && zone.w < FAR; iteration++) {
        reach *= 0.5;
        let next = point + direction * reach;
        point = select(point, next, dot(next - clamp(next, -zone.xyz, zone.xyz), direction) < 0.0);
    }
    return distance(point, clamp(point, -zone.xyz, zone.xyz)) <= zone.w + 2.0 * reach;
}

fn pressure(record: Record, site: BodyState) -> f32 {
    var sum = 0.0;
    var slot = 0u;
    for (; slot < touches::count(); slot++) {
        let key = arena::load_bits(touches::quad(slot) + touches::KEY);
        let is_own = vec2u(tables::collider(key.x).body, tables::collider(key.y).body) == vec2u(site_of(record).body);
        if touches::is_touching(key) && any(is_own) {
            let normal = arena::load(touches::quad(slot) + touches::NORMAL).xyz;
            let point = in_axes_of(site, arena::load(touches::quad(slot) + touches::POINT).xyz - site.position);
            let counts = meets_zone(point, in_axes_of(site, select(-normal, normal, is_own.x)), quaternion(records::tail(record) + 2u * MOUNT_WORDS));
            sum += select(0.0, dot(arena::load(touches::quad(slot) + touches::FORCE).xyz, normal), counts);
        }
    }
    // Mesa 22 may end the loop early, and a part of the sum must not pass for the whole.
    return select(sum, -1.0, slot < touches::count());
}

fn measure(record: Record) {
    let mount = site_of(record);
    let site = frame(mount);
    let seen_from = frame(load_mount(records::tail(record) + MOUNT_WORDS));
    let apart = site.position - seen_from.position;
    var value = vec3f();
    switch record.kind {
        case records::POSITION { value = in_axes_of(seen_from, apart); }
        case records::ROTATION {
            let rotation = math::compose(math::conjugate(seen_from.rotation), site.rotation);
            value = rotation.xyz;
            records::put_number(record.place + 3u, rotation.w);
        }
        case records::DIRECTION { value = in_axes_of(seen_from, math::axes_of(site.rotation)[0]); }
        case records::LINEAR_VELOCITY {
            value = in_axes_of(seen_from, site.linear_velocity - seen_from.linear_velocity - cross(seen_from.angular_velocity, apart));
        }
        case records::ANGULAR_VELOCITY { value = in_axes_of(seen_from, site.angular_velocity - seen_from.angular_velocity); }
        case records::ACCELEROMETER { value = readings::accelerometer(mount.body, mount.position, mount.rotation); }
        case records::ANGULAR_ACCELERATION { value = arena::load(accelerations::quad(mount.body) + 1u).xyz; }
        case records::GYRO { value = in_axes_of(site, site.angular_velocity); }
        case records::VELOCIMETER { value = in_axes_of(site, site.linear_velocity); }
        case records::FORCE, records::TORQUE {
            let held = held_by_joint(record, site);
            value = select(held[0], held[1], record.kind == records::TORQUE);
        }
        default { value.x = pressure(record, site); }
    }
    if record.kind == records::TOUCH {
        records::put_number(record.place, value.x);
    } else {
        put_vector(record.place, value);
    }
}

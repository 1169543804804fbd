// The job that reads sensors: frames, IMUs, joint forces, touch, range finders and centres of mass. An item is where a
// sensor's record starts in `io`.
import package::variant;
import package::common::{arena, math, tables};
import package::common::bindings::BodyState;
import package::common::constants::{FAR, NONE};
import package::jobs::job::{enter_item, load_mount, put, row_start, word, Invocation, Mount, MOUNT_WORDS};
import package::jobs::probes::cast_ray;
import package::observe::{readings, touches};
import package::state::{body, joint_state};

fn site_of(record: u32) -> Mount {
    return load_mount(record + SENSOR_RECORD_WORDS);
}

fn reference_of(record: u32) -> Mount {
    return load_mount(record + SENSOR_RECORD_WORDS + MOUNT_WORDS);
}

fn listed(record: u32, number: u32) -> u32 {
    return word(record + SENSOR_RECORD_WORDS + 2u * MOUNT_WORDS + number);
}

fn frame(mount: Mount) -> BodyState {
    return readings::frame_on(mount.body, mount.position, mount.rotation);
}

fn in_axes_of(own: BodyState, value: vec3f) -> vec3f {
    return math::rotate(math::conjugate(own.rotation), value);
}

// The force and the torque of the joint that holds the site's body, about the site and in its axes.
fn held_by_joint(record: u32, site: BodyState) -> mat2x3f {
    if load_sensor_record(record).list_length == 0u {
        return mat2x3f();
    }
    let slot = listed(record, 0u);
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

fn pressure(record: u32, site: BodyState) -> f32 {
    var sum = 0.0;
    var slot = 0u;
    for (; slot < touches::count(); slot++) {
        let key = arena::load_bits(touches::quad(slot) + touches::KEY);
        let is_own = vec2u(tables::collider(key.x).body, tables::collider(key.y).body) == vec2u(site_of(record).body);
        if touches::is_touching(key) && any(is_own) {
            let normal = arena::load(touches::quad(slot) + touches::NORMAL).xyz;
            let point = in_axes_of(site, arena::load(touches::quad(slot) + touches::POINT).xyz - site.position);
            let counts = meets_zone(point, in_axes_of(site, select(-normal, normal, is_own.x)), load_sensor_record(record).zone);
            sum += select(0.0, dot(arena::load(touches::quad(slot) + touches::FORCE).xyz, normal), counts);
        }
    }
    // Mesa 22 may end the loop early, and a part of the sum must not pass for the whole.
    return select(sum, -1.0, slot < touches::count());
}

// The centre of mass of the listed bodies, its velocity, and their angular momentum about it.
fn as_a_whole(record: u32) -> mat3x3f {
    // Sums about the first body stay precise far from the origin.
    let first = readings::frame_on(listed(record, 0u), vec3f(), math::NO_ROTATION);
    var mass = 0.0;
    var sums = mat3x3f();
    for (var number = 0u; number < load_sensor_record(record).list_length; number++) {
        let own = tables::body(listed(record, number));
        let center = readings::frame_on(listed(record, number), own.center_of_mass, math::NO_ROTATION);
        let arm = center.position - first.position;
        let velocity = center.linear_velocity - first.linear_velocity;
        let spin = math::rotate(center.rotation, math::symmetric(own.moments, own.products) * in_axes_of(center, center.angular_velocity));
        mass += own.mass;
        sums += mat3x3f(own.mass * arm, own.mass * velocity, spin + own.mass * cross(arm, velocity));
    }
    let share = 1.0 / max(mass, 1e-30);
    return mat3x3f(first.position + sums[0] * share, first.linear_velocity + sums[1] * share, sums[2] - cross(sums[0] * share, sums[1]));
}

fn measure(record: u32) -> vec4f {
    let kind = load_sensor_record(record).kind;
    let site = frame(site_of(record));
    let seen_from = frame(reference_of(record));
    let apart = site.position - seen_from.position;
    var value = vec3f();
    switch kind {
        case POSITION { value = in_axes_of(seen_from, apart); }
        case ROTATION { return math::compose(math::conjugate(seen_from.rotation), site.rotation); }
        case DIRECTION { value = in_axes_of(seen_from, math::axes_of(site.rotation)[0]); }
        case LINEAR_VELOCITY {
            value = in_axes_of(seen_from, site.linear_velocity - seen_from.linear_velocity - cross(seen_from.angular_velocity, apart));
        }
        case ANGULAR_VELOCITY { value = in_axes_of(seen_from, site.angular_velocity - seen_from.angular_velocity); }
        case ACCELEROMETER { value = readings::accelerometer(site_of(record).body, site_of(record).position, site_of(record).rotation); }
        case GYRO { value = in_axes_of(site, site.angular_velocity); }
        case VELOCIMETER { value = in_axes_of(site, site.linear_velocity); }
        case FORCE, TORQUE {
            let held = held_by_joint(record, site);
            value = select(held[0], held[1], kind == TORQUE);
        }
        case TOUCH { value.x = pressure(record, site); }
        case AXIS_POSITION, AXIS_VELOCITY, AXIS_EFFORT {
            value.x = dot(readings::of_axis(listed(record, 0u)), math::unit_axis(kind - AXIS_POSITION));
        }
        case CENTER_OF_MASS, CENTER_VELOCITY, ANGULAR_MOMENTUM { value = as_a_whole(record) * math::unit_axis(kind - CENTER_OF_MASS); }
        default {}
    }
    return vec4f(value, 0.0);
}

fn report(record: u32, measured: vec4f) {
    let own = load_sensor_record(record);
    var value = clamp(measured * own.gain + own.offset, vec4f(-own.cutoff), vec4f(own.cutoff));
    for (var number = 0u; number < own.width; number++) {
        put(row_start + own.place + number, bitcast<u32>(value.x));
        value = value.yzwx;
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn read_sensors(at: Invocation) {
    let record = enter_item(at);
    if record != NONE && load_sensor_record(record).kind != RANGE {
        report(record, measure(record));
    }
}

// Range finders have their own kernel, since rays take long to compile and need the BVH of colliders.
@compute @workgroup_size(variant::WORKGROUP)
fn read_ranges(at: Invocation) {
    let record = enter_item(at);
    if record != NONE && load_sensor_record(record).kind == RANGE {
        let site = frame(site_of(record));
        let hit = cast_ray(site.position, math::axes_of(site.rotation)[0], FAR, site_of(record).body);
        report(record, vec4f(select(hit.distance, -1.0, hit.collider == NONE)));
    }
}

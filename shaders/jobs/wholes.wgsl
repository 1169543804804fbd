// Readings of several bodies, which are the record's list: their centre of mass, and what is taken about it.
import package::common::{arena, math, tables};
import package::common::constants::NONE;
import package::jobs::job::{put_vector, vector, word};
import package::jobs::records;
import package::jobs::records::Record;
import package::observe::{contact_sums, readings, touches};

// The centre of mass, its velocity, and the angular momentum about it.
fn as_a_whole(record: Record) -> mat3x3f {
    // Sums about the first body stay precise far from the origin.
    let first = readings::frame_on(records::listed(record, 0u), vec3f(), math::NO_ROTATION);
    var mass = 0.0;
    var sums = mat3x3f();
    for (var number = 0u; number < record.count; number++) {
        let own = tables::body(records::listed(record, number));
        let center = readings::frame_on(records::listed(record, number), own.center_of_mass, math::NO_ROTATION);
        let arm = center.position - first.position;
        let velocity = center.linear_velocity - first.linear_velocity;
        let own_spin = math::rotate(math::conjugate(center.rotation), center.angular_velocity);
        let spin = math::rotate(center.rotation, math::symmetric(own.moments, own.products) * own_spin);
        mass += own.mass;
        sums += mat3x3f(own.mass * arm, own.mass * velocity, spin + own.mass * cross(arm, velocity));
    }
    let share = 1.0 / max(mass, 1e-30);
    return mat3x3f(first.position + sums[0] * share, first.linear_velocity + sums[1] * share, sums[2] - cross(sums[0] * share, sums[1]));
}

fn put_velocities(record: Record, center: vec3f) {
    for (var number = 0u; number < record.count; number++) {
        let own = readings::frame_on(records::listed(record, number), vec3f(), math::NO_ROTATION);
        put_vector(record.place + 6u * number, own.angular_velocity);
        put_vector(record.place + 6u * number + 3u, own.linear_velocity + cross(own.angular_velocity, center - own.position));
    }
}

fn put_inertias(record: Record, center: vec3f) {
    for (var number = 0u; number < record.count; number++) {
        let own = tables::body(records::listed(record, number));
        let frame = readings::frame_on(records::listed(record, number), own.center_of_mass, math::NO_ROTATION);
        let arm = frame.position - center;
        let axes = math::axes_of(frame.rotation);
        let central = axes * math::symmetric(own.moments, own.products) * transpose(axes);
        let at = record.place + 10u * number;
        put_vector(at, vec3f(central[0].x, central[1].y, central[2].z) + own.mass * (dot(arm, arm) - arm * arm));
        put_vector(at + 3u, vec3f(central[0].y, central[0].z, central[1].z) - own.mass * arm.xxy * arm.yzz);
        put_vector(at + 6u, own.mass * arm);
        records::put_number(at + 9u, own.mass);
    }
}

// The record's words are each body slot's number in the list, or NONE. The row starts out zeroed.
fn add_wrenches(record: Record, center: vec3f) {
    var half = 0u;
    for (; half < 2u * touches::count(); half++) {
        let slot = half / 2u;
        let is_second = half % 2u == 1u;
        let bodies = contact_sums::parties(slot).zw;
        let number = word(records::tail(record) + select(bodies.x, bodies.y, is_second));
        if number != NONE {
            let force = arena::load(touches::quad(slot) + touches::FORCE).xyz * select(-1.0, 1.0, is_second);
            let at = record.place + 6u * number;
            put_vector(at, vector(at) + cross(arena::load(touches::quad(slot) + touches::POINT).xyz - center, force));
            put_vector(at + 3u, vector(at + 3u) + force);
        }
    }
    if half < 2u * touches::count() {
        records::refuse();
    }
}

fn measure(record: Record) {
    if record.kind == records::CENTER_VELOCITY || record.kind == records::ANGULAR_MOMENTUM {
        put_vector(record.place, as_a_whole(record) * math::unit_axis(record.kind - records::CENTER_OF_MASS));
        return;
    }
    // This second call loads only what a position needs.
    let center = as_a_whole(record)[0];
    switch record.kind {
        case records::SPATIAL_VELOCITIES { put_velocities(record, center); }
        case records::SPATIAL_INERTIAS { put_inertias(record, center); }
        case records::CONTACT_WRENCHES { add_wrenches(record, center); }
        default { put_vector(record.place, center); }
    }
}

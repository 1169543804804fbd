// Contact sensors. The record's list has the parties of its own side and then those of the other, and a `ContactRecord`
// follows.
import package::common::arena;
import package::common::constants::NONE;
import package::jobs::job::put_vector;
import package::jobs::records;
import package::jobs::records::Record;
import package::observe::{contact_sums, touches};
import package::state::progress;

fn sides_among(record: Record, first: u32, end: u32, of_touch: vec4u) -> vec2<bool> {
    var sides = vec2(first == end);
    for (var number = first; number < end; number++) {
        sides |= contact_sums::sides_that_are(records::listed(record, number), of_touch);
    }
    return sides;
}

fn offer_number(record: Record, offset: u32, value: f32) {
    if offset != NONE {
        records::put_number(record.place + offset, value);
    }
}

fn offer_vector(record: Record, offset: u32, value: vec3f) {
    if offset != NONE {
        put_vector(record.place + offset, value);
    }
}

fn read_track(record: Record, own: ContactRecord) {
    let timers = arena::load(contact_sums::track_quad(own.track, contact_sums::TIMERS));
    offer_number(record, own.air_time, timers.x);
    offer_number(record, own.contact_time, timers.y);
    offer_number(record, own.last_air_time, timers.z);
    offer_number(record, own.last_contact_time, timers.w);
    for (var age = 0u; age < own.history; age++) {
        let entry = (progress::steps() % own.history + own.history - age) % own.history;
        put_vector(record.place + own.force_history + 3u * age, arena::load(contact_sums::track_quad(own.track, contact_sums::HISTORY + entry)).xyz);
    }
}

fn measure(record: Record) {
    let own = load_contact_record(records::tail(record));
    var sum = contact_sums::nothing();
    var slot = 0u;
    for (; slot < touches::count(); slot++) {
        let parties = contact_sums::parties(slot);
        sum = contact_sums::add(sum, slot, sides_among(record, 0u, own.own_count, parties), sides_among(record, own.own_count, record.count, parties));
    }
    if slot < touches::count() {
        records::refuse();
    }
    offer_number(record, own.found, sum.points);
    offer_vector(record, own.force, sum.force);
    offer_number(record, own.distance, select(0.0, sum.distance, sum.points > 0.0));
    offer_vector(record, own.point, sum.point);
    offer_vector(record, own.normal, sum.normal);
    if own.track != NONE {
        read_track(record, own);
    }
}

// The job that gathers readings into a row for each environment. `records.wgsl` says how its kernels share the work.
import package::variant;
import package::common::{arena, math, random};
import package::common::bindings::statuses;
import package::common::constants::{FAR, NONE};
import package::jobs::{contact_sensors, probes, records, sensors, wholes};
import package::jobs::job::{job, key, put, row_start, vector, word};
import package::jobs::records::{Record, Team};
import package::joints::encoder;
import package::state::progress;

const INFINITY = 0x7f800000u;

// The list has axes.
fn read_axes(record: Record) {
    for (var number = 0u; number < record.count; number++) {
        let all = encoder::read(records::listed(record, number));
        records::put_number(record.place + number, select(select(all.z, all.y, record.kind == records::AXIS_VELOCITY), all.x, record.kind == records::AXIS_POSITION));
    }
}

// The list has words of the parameter arena.
fn read_parameters(record: Record) {
    for (var number = 0u; number < record.count; number++) {
        let at = records::listed(record, number);
        let quad = arena::load_table_bits(at / 4u);
        let pair = select(quad.xy, quad.zw, at % 4u >= 2u);
        let bits = select(pair.x, pair.y, at % 2u == 1u);
        put(record.place + number, select(bits, (bits & 0x80000000u) | INFINITY, abs(bitcast<f32>(bits)) >= FAR));
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn read_sensors(at: Team) {
    let run = records::run_of(at, job.items);
    if !records::enter(at) {
        return;
    }
    for (var start = run.x; start < run.y;) {
        let record = records::load(start);
        if record.kind < records::AXIS_POSITION {
            sensors::measure(record);
        } else if record.kind < records::CENTER_OF_MASS {
            read_axes(record);
        } else if record.kind < records::CONTACT {
            wholes::measure(record);
        } else if record.kind == records::CONTACT {
            contact_sensors::measure(record);
        } else if record.kind == records::PARAMETERS {
            read_parameters(record);
        } else if record.kind == records::CONSTANTS {
            for (var number = 0u; number < record.count; number++) {
                put(record.place + number, records::listed(record, number));
            }
        } else {
            let status = statuses[progress::status_index()];
            records::put_number(record.place, f32(select(status.faults, status.steps, record.kind == records::STEPS)));
        }
        start = record.end;
    }
}

// Rays have their own kernel, since they take long to compile and need the BVH of colliders. The list has rays of seven
// words. Then comes where their `ProbeRecord` is, and what a miss reads unless that is NONE.
@compute @workgroup_size(variant::WORKGROUP)
fn read_rays(at: Team) {
    let run = records::run_of(at, job.ray_runs);
    if !records::enter(at) {
        return;
    }
    for (var start = run.x; start < run.y;) {
        let record = records::load(start);
        probes::record_offset = word(records::tail(record));
        let miss = word(records::tail(record) + 1u);
        let carried = probes::frame();
        for (var ray = 0u; ray < record.count; ray += 7u) {
            let range = records::listed(record, ray + 6u);
            let origin = carried.origin + math::rotate(carried.rotation, vector(record.list + ray));
            let hit = probes::cast_ray(origin, math::rotate(carried.rotation, vector(record.list + ray + 3u)), bitcast<f32>(range));
            put(record.place + ray / 7u, select(bitcast<u32>(hit.distance), select(miss, range, miss == NONE), hit.collider == NONE));
        }
        start = record.end;
    }
}

// Applies what a sensor and a reading do to the numbers that have been measured. The list is an `Adjustment`.
@compute @workgroup_size(variant::WORKGROUP)
fn adjust_readings(at: Team) {
    let run = records::run_of(at, job.adjustment_runs);
    if !records::enter(at) {
        return;
    }
    for (var start = run.x; start < run.y;) {
        let record = records::load(start);
        let own = load_adjustment(record.list);
        for (var place = record.place; place < record.place + own.width; place++) {
            var value = clamp(bitcast<f32>(word(place)) * own.gain + own.offset, -own.cutoff, own.cutoff);
            if own.reach != 0.0 || own.deviation != 0.0 {
                value += random::noise(key(), place - row_start, progress::steps(), own.reach, own.deviation);
            }
            records::put_number(place, clamp(value * own.scale, own.bounds.x, own.bounds.y));
        }
        start = record.end;
    }
}

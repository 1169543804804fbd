// The records of a job that gathers readings. Each says what to put where in an environment's row, and is followed by the
// words that its kind needs.
//
// An invocation takes one environment through a *run* of records. All of a workgroup has the same run, so its lanes never
// part ways, and a software driver loads each record once for all of them.
import package::variant;
import package::common::bindings::statuses;
import package::common::constants::NONE;
import package::jobs::job::{enter_row, job, put, row_start, word};
import package::state::progress;

struct Team {
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

struct Record {
    kind: u32,
    // Where in `io` its numbers go.
    place: u32,
    // Where its list is, and how long. Its other words follow that.
    list: u32,
    count: u32,
    end: u32,
}

// `runs` leads to the number of runs, and then to where each starts and the last ends.
fn run_of(at: Team, runs: u32) -> vec2u {
    let tiles = (job.env_count + variant::WORKGROUP - 1u) / variant::WORKGROUP;
    let number = min((at.id.x + at.id.y * at.workgroups.x) / tiles, word(runs));
    return vec2u(word(runs + 1u + number), word(runs + 1u + min(number + 1u, word(runs))));
}

// Enters the invocation's environment, and returns whether it has one.
fn enter(at: Team) -> bool {
    let tiles = (job.env_count + variant::WORKGROUP - 1u) / variant::WORKGROUP;
    return enter_row((at.id.x + at.id.y * at.workgroups.x) % tiles * variant::WORKGROUP + at.lane, 0u) != NONE;
}

fn load(at: u32) -> Record {
    let own = load_reading_record(at);
    return Record(own.kind, row_start + own.place, at + READING_RECORD_WORDS, own.count, at + max(own.size, 1u));
}

fn listed(record: Record, number: u32) -> u32 {
    return word(record.list + number);
}

fn tail(record: Record) -> u32 {
    return record.list + record.count;
}

fn put_number(at: u32, value: f32) {
    put(at, bitcast<u32>(value));
}

// Freezes the environment. Mesa 22 may end a loop early, and a part of a sum must not pass for the whole.
fn refuse() {
    statuses[progress::status_index()].faults = progress::CUT_SHORT;
}

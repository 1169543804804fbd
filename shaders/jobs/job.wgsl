// A job is one call between steps: some kernels over (chosen environment, item), with its lists and values in `io`.
// A position in `io` of 0 means that there is no such thing.
import package::variant;
import package::common::arena;
import package::common::bindings::{params, statuses};
import package::common::constants::NONE;
import package::state::progress;

@group(1) @binding(0) var<uniform> job: JobHeader;
// A software driver makes atomic accesses one lane at a time, so only kernels that add things up have them.
@if(atomic_io) @group(1) @binding(1) var<storage, read_write> io: array<atomic<u32>>;
@if(!atomic_io) @group(1) @binding(1) var<storage, read_write> io: array<u32>;

struct Invocation {
    @builtin(global_invocation_id) id: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
}

var<private> row: u32;
var<private> row_start: u32;
var<private> value_start: u32;

fn word(at: u32) -> u32 {
    @if(atomic_io) return atomicLoad(&io[at]);
    @if(!atomic_io) return io[at];
}

fn vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(word(at), word(at + 1u), word(at + 2u)));
}

fn quaternion(at: u32) -> vec4f {
    return vec4f(vector(at), bitcast<f32>(word(at + 3u)));
}

fn put(at: u32, value: u32) {
    @if(atomic_io) atomicStore(&io[at], value);
    @if(!atomic_io) { io[at] = value; }
}

fn put_vector(at: u32, value: vec3f) {
    put(at, bitcast<u32>(value.x));
    put(at + 1u, bitcast<u32>(value.y));
    put(at + 2u, bitcast<u32>(value.z));
}

fn put_quad(at: u32, value: vec4u) {
    put(at, value.x);
    put(at + 1u, value.y);
    put(at + 2u, value.z);
    put(at + 3u, value.w);
}

// Whether the job applies to this environment now. A stalled environment misses a job, and gets it in the replay, which
// skips the jobs from before the step in which it stalled.
fn takes_part() -> bool {
    let status = statuses[progress::status_index()];
    let missed = status.resumed != 0u && progress::is_later(job.time, status.resumed_at);
    return job.reads != 0u || (status.stalled == 0u && (params.replaying == 0u || missed));
}

// Enters the invocation's environment. Returns its place among the `count` that each has, or NONE if it has no work.
fn enter(at: Invocation, count: u32) -> u32 {
    let flat = at.id.x + at.id.y * at.workgroups.x * variant::WORKGROUP;
    return enter_row(flat / count, flat % count);
}

// The row's key for random numbers.
fn key() -> vec2u {
    return vec2u(word(job.keys + 2u * row), word(job.keys + 2u * row + 1u));
}

// Enters the chosen environment with this number. Returns `place`, or NONE if there is no work there.
fn enter_row(number: u32, place: u32) -> u32 {
    row = number;
    if row >= job.env_count {
        return NONE;
    }
    var env = job.first_env + row;
    if job.env_list != 0u {
        env = word(job.env_list + 2u * row);
        row = word(job.env_list + 2u * row + 1u);
    }
    if env - params.first_env >= params.env_count || (job.mask != 0u && word(job.mask + row) == 0u) {
        return NONE;
    }
    arena::enter(env - params.first_env);
    row_start = job.values + row * job.row_stride;
    value_start = row_start + place * job.item_stride;
    return select(NONE, place, takes_part());
}

// Like `enter`, over a list in `io`. Returns the invocation's entry, which is NONE for an empty slot.
fn enter_list(at: Invocation, count: u32, list: u32) -> u32 {
    return entry(list, enter(at, count));
}

fn entry(list: u32, place: u32) -> u32 {
    if place == NONE || list == 0u {
        return place;
    }
    return word(list + place);
}

fn enter_item(at: Invocation) -> u32 {
    return enter_list(at, job.item_count, job.items);
}

// Points `value_start` at another item's value. This and `move_to_item` serve an invocation that takes several items.
fn move_to_value(place: u32) {
    value_start = row_start + place * job.item_stride;
}

fn move_to_item(place: u32) -> u32 {
    move_to_value(place);
    return entry(job.items, place);
}

fn enter_body(at: Invocation) -> u32 {
    return enter_list(at, job.body_count, job.bodies);
}

// Reads and checks the value that a job has for an invocation's item. The host has checked its own values, but not
// those from a GPU buffer.
import package::common::math;
import package::common::bindings::statuses;
import package::common::constants::NONE;
import package::jobs::job::{job, value_start, word};
import package::state::progress;

fn bits(index: u32) -> u32 {
    return word(value_start + index);
}

fn number(index: u32) -> f32 {
    let raw = bits(index);
    return select(bitcast<f32>(raw), f32(raw), job.whole != 0u);
}

fn vector(index: u32) -> vec3f {
    return vec3f(number(index), number(index + 1u), number(index + 2u));
}

fn raw_quaternion() -> vec4f {
    return vec4f(vector(job.quaternion), number(job.quaternion + 3u));
}

// The value's quaternion, normalised. One that has unit length already is left alone, so that a state which was read is
// written back exactly.
fn quaternion() -> vec4f {
    let q = raw_quaternion();
    return select(normalize(q), q, abs(dot(q, q) - 1.0) < 1e-6);
}

fn refuse() {
    if statuses[progress::status_index()].faults == 0u {
        statuses[progress::status_index()].faults = progress::INVALID_INPUT;
    }
}

// Whether the value is finite and within its range. If it is not, this freezes the environment.
fn is_sound() -> bool {
    var sound = true;
    for (var rest = job.checked; rest != 0u; rest &= rest - 1u) {
        let x = number(countTrailingZeros(rest));
        sound &= math::is_finite(vec3f(x)) && x >= job.low && x <= job.high && (x == 0.0 || ((job.zeros >> countTrailingZeros(rest)) & 1u) == 0u);
    }
    if job.quaternion != NONE {
        sound &= dot(raw_quaternion(), raw_quaternion()) >= 1e-18;
    }
    if !sound {
        refuse();
    }
    return sound;
}

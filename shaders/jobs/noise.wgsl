// The kernel that adds noise to a job's values, before any other reads them.
import package::variant;
import package::common::random;
import package::common::constants::NONE;
import package::jobs::job::{enter, job, key, put, row_start, word, Invocation};

// `job.spreads` leads to the reach and the deviation of each word of a row.
fn add_to_word(place: u32) {
    let spread = bitcast<vec2f>(vec2u(word(job.spreads + 2u * place), word(job.spreads + 2u * place + 1u)));
    if any(spread != vec2f()) {
        put(row_start + place, bitcast<u32>(bitcast<f32>(word(row_start + place)) + random::noise(key(), place, 0u, spread.x, spread.y)));
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn add_noise(at: Invocation) {
    let place = enter(at, job.row_stride);
    if place != NONE {
        add_to_word(place);
    }
}

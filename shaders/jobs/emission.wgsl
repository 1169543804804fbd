// The job that emits particles at given points, by stream compaction. Its items are the emissions, and each takes the next of
// the particles that are off among `job.particle_count` from `job.first_item`.
//
// A row's workspace holds the number that are off before each block and after the last, and then each emission's particle.
import package::variant;
import package::common::bindings::statuses;
import package::common::constants::NONE;
import package::jobs::job::{enter, job, put, row, word, Invocation};
import package::jobs::values;
import package::particles::state;
import package::state::progress;

// The word of an emission that has its lifetime.
const LIFETIME = 6u;

fn block_count() -> u32 {
    return (job.particle_count + BLOCK - 1u) / BLOCK;
}

fn block_word(block: u32) -> u32 {
    return job.workspace + row * (block_count() + 1u + job.item_count) + block;
}

fn choice_word(emission: u32) -> u32 {
    return block_word(block_count() + 1u + emission);
}

@compute @workgroup_size(variant::WORKGROUP)
fn count_spares(at: Invocation) {
    let block = enter(at, block_count());
    if block == NONE {
        return;
    }
    var count = 0u;
    for (var place = block * BLOCK; place < min((block + 1u) * BLOCK, job.particle_count); place++) {
        count += u32(!state::is_on(job.first_item + place));
    }
    put(block_word(block + 1u), count);
}

@compute @workgroup_size(variant::WORKGROUP)
fn sum_spares(at: Invocation) {
    if enter(at, 1u) == NONE {
        return;
    }
    var sum = 0u;
    put(block_word(0u), 0u);
    for (var block = 1u; block <= block_count(); block++) {
        sum += word(block_word(block));
        put(block_word(block), sum);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn choose_spares(at: Invocation) {
    let emission = enter(at, job.item_count);
    if emission == NONE {
        return;
    }
    var chosen = NONE;
    if emission < word(block_word(block_count())) {
        var bracket = vec2u(0u, block_count());
        while bracket.y - bracket.x > 1u {
            let middle = (bracket.x + bracket.y) / 2u;
            bracket = select(vec2u(bracket.x, middle), vec2u(middle, bracket.y), word(block_word(middle)) <= emission);
        }
        var passed = word(block_word(bracket.x));
        for (var place = bracket.x * BLOCK; passed <= emission && place < (bracket.x + 1u) * BLOCK; place++) {
            chosen = job.first_item + place;
            passed += u32(!state::is_on(chosen));
        }
    }
    put(choice_word(emission), chosen);
}

@compute @workgroup_size(variant::WORKGROUP)
fn place_spares(at: Invocation) {
    let emission = enter(at, job.item_count);
    if emission == NONE || !values::is_sound() || values::number(LIFETIME) == 0.0 {
        return;
    }
    let id = word(choice_word(emission));
    if values::number(LIFETIME) < 0.0 {
        values::refuse();
    } else if id == NONE {
        statuses[progress::status_index()].notices |= progress::OUT_OF_PARTICLES;
    } else {
        state::keep(id, state::fresh(values::vector(0u), values::vector(3u), true));
        state::set_lifetime(id, values::number(LIFETIME));
    }
}

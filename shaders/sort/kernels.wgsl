// A stable LSD radix sort in each environment, by digits of four bits. Each invocation owns a run of items and a column
// of counts, so nothing is shared and ties keep their order. The host dispatches a prefix sum of the counts between the
// two kernels.
//
// Arguments: the number of items, and the digit.
import package::variant;
import package::common::arena;
import package::common::bindings::arguments;
import package::sort::radix;

fn run_count() -> u32 {
    return (arguments.x + variant::SORT_RUN - 1u) / variant::SORT_RUN;
}

fn count_word(digit: u32, run: u32) -> u32 {
    return arena::start(variant::SORT_COUNTS) + digit * run_count() + run;
}

// Counts each item of a run under its digit. After the prefix sum, the count before an item is its new place.
fn tally(run: u32, place: bool) {
    let side = arguments.y % 2u;
    for (var index = run * variant::SORT_RUN; index < min((run + 1u) * variant::SORT_RUN, arguments.x); index++) {
        let item = radix::load(side, index);
        let word = count_word((item.x >> (4u * arguments.y)) & 15u, run);
        let before = arena::load_word(word);
        arena::store_word(word, before + 1u);
        if place {
            radix::store(1u - side, before, item);
        }
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn count_digits(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < run_count() {
        for (var digit = 0u; digit < 16u; digit++) {
            arena::store_word(count_word(digit, id.x), 0u);
        }
        tally(id.x, false);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn place_items(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < run_count() {
        tally(id.x, true);
    }
}

// An exclusive prefix sum over words of each environment, in place. A workgroup scans a block and notes its total;
// the host then dispatches the same scan over the totals, and adds them back. No workgroup waits for another.
// Sums stop at the largest u32 instead of wrapping, so a count that is far too large cannot pass for a small one.
//
// Arguments: the offset of the words, their number, and the offset of the blocks' totals.
import package::variant;
import package::common::arena;
import package::common::bindings::arguments;

const RUN = variant::SCAN_BLOCK / variant::WORKGROUP;

var<workgroup> run_totals: array<u32, variant::WORKGROUP>;

fn add(a: u32, b: u32) -> u32 {
    return a + min(b, ~a);
}

@compute @workgroup_size(variant::WORKGROUP)
fn scan_blocks(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    arena::enter(id.y);
    let first = id.x * RUN;
    let end = min(first + RUN, arguments.y);
    var total = 0u;
    for (var index = first; index < end; index++) {
        total = add(total, arena::load_word(arguments.x + index));
    }
    run_totals[lane] = total;
    workgroupBarrier();
    var sum = 0u;
    for (var earlier = 0u; earlier < lane; earlier++) {
        sum = add(sum, run_totals[earlier]);
    }
    if lane + 1u == variant::WORKGROUP {
        arena::store_word(arguments.z + id.x / variant::WORKGROUP, add(sum, total));
    }
    for (var index = first; index < end; index++) {
        let value = arena::load_word(arguments.x + index);
        arena::store_word(arguments.x + index, sum);
        sum = add(sum, value);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn add_block_starts(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    let block = id.x / variant::WORKGROUP;
    let start = arena::load_word(arguments.z + block);
    let end = min((block + 1u) * variant::SCAN_BLOCK, arguments.y);
    for (var index = block * variant::SCAN_BLOCK + id.x % variant::WORKGROUP; index < end; index += variant::WORKGROUP) {
        arena::store_word(arguments.x + index, add(arena::load_word(arguments.x + index), start));
    }
}

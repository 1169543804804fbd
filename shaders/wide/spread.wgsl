// Shares out a list whose length only the GPU knows, among workgroups that were dispatched for its capacity.
//
// In the GPU plan an invocation gets at most one item. In the CPU plan it gets a few dozen: lavapipe spends as long
// starting an invocation as skipping a contact, and gives each thread an equal run of the workgroups, so those must
// be few and evenly filled.
import package::variant;
import package::common::bindings::arguments;

struct Invocation {
    @builtin(workgroup_id) workgroup_index: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

// Every LIST_LANES-th item from `first`, up to `end`.
struct Items {
    first: u32,
    end: u32,
}

fn items(count: u32, at: Invocation) -> Items {
    let turns = ((count + variant::LIST_LANES - 1u) / variant::LIST_LANES + at.workgroups.x - 1u) / at.workgroups.x;
    let first = at.workgroup_index.x * turns * variant::LIST_LANES;
    return Items(first + at.lane, min(count, first + turns * variant::LIST_LANES));
}

// A dispatch takes one part of a series: an attempt at colouring or a stage, which is its first argument. If
// it has only one workgroup an environment, its third argument is how many further parts it takes. This returns the
// last.
fn last_part() -> u32 {
    return arguments.x + select(0u, arguments.z, variant::CPU_PLAN);
}

fn finish_part() {
    if variant::CPU_PLAN {
        storageBarrier();
    }
}

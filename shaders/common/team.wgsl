// A *team* is the lanes that share one environment. A workgroup is a tile of environments, and the environment varies
// fastest, so that neighbouring invocations do the same work on neighbouring words.
//
// Every lane must reach every `sync`, so an idle environment runs its loops with a count of 0.
import package::variant;
import package::common::arena;

var<private> lane: u32;
// The environment's index within the workgroup.
var<private> number: u32;
var<workgroup> offers: array<u32, variant::TEAMS>;

fn enter(tile: u32, invocation: u32) {
    number = invocation % variant::TEAMS;
    arena::enter(tile * variant::TEAMS + number);
    lane = select(invocation / variant::TEAMS, 0u, variant::LANES == 1u);
}

fn sync() {
    if variant::LANES > 1u {
        storageBarrier();
        @if(shared_nodes) workgroupBarrier();
    }
}

// The largest value that any environment's first lane offers. It is uniform, so it can bound a loop that syncs.
fn largest(value: u32) -> u32 {
    if lane == 0u {
        offers[number] = value;
    }
    let o = workgroupUniformLoad(&offers);
    const LAST = variant::TEAMS - 1u;
    let low = max(max(o[0], o[1 & LAST]), max(o[2 & LAST], o[3 & LAST]));
    return max(low, max(max(o[4 & LAST], o[5 & LAST]), max(o[6 & LAST], o[7 & LAST])));
}

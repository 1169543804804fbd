// Software prefetch: draws a tile's quads into a CPU's cache before they are needed.
//
// A software driver's ordinary load covers two cache lines, and waits for them before the next can start. Here each
// lane asks for a different line, in order, so that many are on their way at once.
import package::variant;
import package::common::arena;
import package::common::bindings::{kept, params, unpack};
import package::state::progress;

// The quads in a cache line.
const LINE = 4u;
const STRIDE = LINE * variant::TILE;

fn word(at: u32) -> u32 {
    return unpack(kept[at]).x;
}

fn quads(region: u32, count: u32) -> u32 {
    let within = arena::env % variant::TILE;
    let first = arena::kept_base - within + arena::start(region) * variant::TILE;
    var seen = 0u;
    for (var at = first + LINE * within; at < first + count * variant::TILE; at += 4u * STRIDE) {
        seen |= word(at) | word(at + STRIDE) | word(at + 2u * STRIDE) | word(at + 3u * STRIDE);
    }
    return seen;
}

// Prefetches bodies, nodes and contacts, with the joints for the solver or else the boxes. Only software drivers have
// `long_words`, so a GPU skips it.
fn tile(for_solver: bool) {
    @if(long_words) {
        let of_boxes = params.collider_count * variant::BOXES_QUADS;
        let seen = quads(variant::BODIES, params.body_slots * variant::BODIES_QUADS) | quads(variant::NODES, params.body_slots * variant::NODES_QUADS)
            | quads(select(variant::BOXES, variant::JOINT_STATES, for_solver), select(of_boxes, params.joint_slots * variant::JOINT_STATES_QUADS, for_solver))
            | quads(variant::CONTACTS, progress::contact_count() * variant::CONTACTS_QUADS);
        // There is always a substep, but the compiler cannot know, and so keeps the loads.
        if params.substeps == 0u {
            progress::raise(seen);
        }
    }
}

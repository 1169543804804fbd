// The wide schedule's narrowphase.
import package::variant;
import package::articulation::chains;
import package::broadphase::pairs;
import package::colouring::colours;
import package::common::arena;
import package::common::bindings::arguments;
import package::common::constants::NONE;
import package::narrowphase::update;
import package::state::progress;
import package::wide::spread;

// Arguments: in a scene that sleeps or merges, whether this is the second pass, which alone adds contacts to the
// solver's lists.
@compute @workgroup_size(variant::LIST_LANES)
fn update_contacts(at: spread::Invocation) {
    arena::enter(at.workgroup_index.y);
    let items = spread::items(select(0u, progress::contact_count(), progress::running()), at);
    let again = variant::RESTING && arguments.x != 0u;
    let stale = progress::pairs_are_stale() && !again;
    for (var slot = items.first; slot < items.end; slot += variant::LIST_LANES) {
        if stale {
            pairs::adopt(slot);
        }
        let head = update::update(slot, again);
        if variant::RESTING && !again {
            continue;
        }
        if colours::are_sorted() {
            colours::set_list(slot, NONE);
        }
        if chains::takes(head) {
            chains::enlist(slot, head);
        } else {
            colours::enlist(slot, head);
        }
    }
    if variant::CONVEX {
        progress::check_loops_ran();
    }
}

// The broadphase of small environments, by brute force: each collider tests a sorted list that the host made for it.
import package::variant;
import package::broadphase::{boxes, pairing, pairs};
import package::common::tables;
import package::common::bindings::params;

// Counts the slots that a collider's pairs need, and returns the slot after its last. If `fill`, it also lists those
// that fit.
fn scan(owner: u32, first_slot: u32, fill: bool) -> u32 {
    let box = boxes::load(owner);
    var slot = first_slot;
    for (var at = tables::candidate(owner); at < tables::candidate(owner + 1u); at++) {
        let other = tables::candidate(at);
        var paired = boxes::overlap(box, boxes::load(other));
        // The host has ruled out all that it can, which is everything unless kinds change or joints can switch off.
        if (variant::JOINTS || params.kinds_vary != 0u) && paired {
            paired = pairs::may_collide(tables::collider(owner), tables::collider(other));
        }
        if paired {
            slot = pairing::list(owner, other, slot, pairs::found_quad(0u), select(0u, params.contact_capacity, fill));
        }
    }
    return slot;
}

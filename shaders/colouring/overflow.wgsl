// Contacts that found no colour are solved by Jacobi iteration with mass splitting: side by side, each against a share
// of its nodes' mass. Their velocity changes add up in 32.32 fixed point, which gives the same sum in any order.
//
// So are those on a *hub*, a light body with room for a heavy load of parts. Solved in turn, each part would see what the
// earlier ones did but not the later. With the warm start, that asymmetry makes the hub flutter.
import package::variant;
import package::common::{arena, math, sums};
import package::common::bindings::words;
import package::state::{contact, node, progress};

// A node's words: the total weight of such contacts, then the low and high word of six sums.
fn offset(index: u32) -> u32 {
    return arena::start(variant::OVERFLOW) + index * variant::OVERFLOW_ROWS;
}

fn total_weight(index: u32) -> u32 {
    return arena::load_word(offset(index));
}

fn inverse_mass(tagged: u32) -> f32 {
    return select(0.0, node::spare(tagged & contact::NODE_BITS, node::VELOCITY).x, (tagged & contact::GIVES_WAY) != 0u);
}

// How much of a push between the two it is this node that gives. With equal shares, the one contact that carries a
// loaded tray would be as soft as any of the parts on it.
fn weight(own: u32, other: u32) -> u32 {
    return 1u + u32(1000.0 * inverse_mass(own) / (inverse_mass(own) + inverse_mass(other)));
}

// These two take nodes as a contact's head has them. The first must give way.
fn join(own: u32, other: u32) {
    atomicAdd(&words[arena::word(offset(own & contact::NODE_BITS))], weight(own, other));
}

fn share(own: u32, other: u32) -> f32 {
    return f32(weight(own, other)) / f32(total_weight(own & contact::NODE_BITS));
}

fn clear(index: u32) {
    arena::store_word(offset(index), 0u);
}

fn contribute(index: u32, change: node::Motion) {
    if !math::is_finite(change.linear + change.angular) {
        progress::raise(progress::NOT_FINITE);
    }
    sums::add(offset(index) + 1u, change.linear);
    sums::add(offset(index) + 7u, change.angular);
}

// Every stage over nodes that follows a sweep starts with this.
fn absorb(index: u32) {
    if variant::OVERFLOWS && total_weight(index) != 0u {
        let change = node::Motion(sums::take(offset(index) + 1u), sums::take(offset(index) + 7u));
        node::store(index, node::VELOCITY, node::add(node::load(index, node::VELOCITY), change));
    }
}

// Contacts that found no colour are solved by Jacobi iteration with mass splitting: side by side, each against a share
// of its nodes' mass. Their velocity changes add up in 32.32 fixed point, which gives the same sum in any order.
//
// Contacts on a *hub*, a light body with room for a heavy load of parts, are solved so too. Solved in turn, each part
// would see what the earlier ones did but not the later. With the warm start, that asymmetry makes the hub flutter.
import package::variant;
import package::common::{arena, math, settings, sums};
import package::common::bindings::words;
import package::state::{contact, node, progress};

// A node's words: the total weight of its overflow contacts, the low and high word of six sums, and how many of the
// contacts are *firm*, which means against a body that does not give way.
const FIRM_COUNT = 13u;

fn offset(index: u32) -> u32 {
    return arena::start(variant::OVERFLOW) + index * variant::OVERFLOW_QUADS;
}

fn total_weight(index: u32) -> u32 {
    return arena::load_word(offset(index));
}

fn inverse_mass(tagged: u32) -> f32 {
    return select(0.0, node::spare(tagged & contact::NODE_BITS, node::VELOCITY).x, (tagged & contact::GIVES_WAY) != 0u);
}

// A contact's weight in the splitting of its `own` node's mass: that node's share of the pair's inverse mass. With
// equal weights, the one contact that carries a loaded tray would be as soft as any of the parts on it. Unloaded
// speculative contacts get little, since the walls of a mug make dozens of them.
fn weight(own: u32, other: u32) -> u32 {
    let most = select(1000.0, 30.0, (own & contact::UNLOADED) != 0u && (other & contact::GIVES_WAY) != 0u);
    return 1u + u32(most * inverse_mass(own) / (inverse_mass(own) + inverse_mass(other)));
}

// `join` and `share` take tagged nodes, as in a contact's head, and `own` must give way. A node's firm contacts have
// one weight between them, or the many pieces that a mug stands on would leave little for what lies in it.
fn join(own: u32, other: u32) {
    let at = offset(own & contact::NODE_BITS);
    if (other & contact::GIVES_WAY) != 0u || atomicAdd(&words[arena::word(at + FIRM_COUNT)], 1u) == 0u {
        atomicAdd(&words[arena::word(at)], weight(own, other));
    }
}

fn share(own: u32, other: u32) -> f32 {
    let index = own & contact::NODE_BITS;
    let among = select(arena::load_word(offset(index) + FIRM_COUNT), 1u, (other & contact::GIVES_WAY) != 0u);
    return f32(weight(own, other)) / (f32(total_weight(index)) * f32(among));
}

fn speed_at_surface(tagged: u32) -> f32 {
    return length(node::load(tagged & contact::NODE_BITS, node::VELOCITY).angular) * node::reach(tagged & contact::NODE_BITS);
}

// Adds a contact's weights to its nodes for this step.
fn admit(slot: u32) {
    let quad = contact::quad(slot);
    let old = contact::head(slot).xy;
    let drift = distance(node::load(old.x & contact::NODE_BITS, node::VELOCITY).linear, node::load(old.y & contact::NODE_BITS, node::VELOCITY).linear);
    let reach = (drift + speed_at_surface(old.x) + speed_at_surface(old.y)) * settings::time_step;
    let is_unloaded = math::min4(arena::load(quad + contact::GAPS)) > reach && all(arena::load(quad + contact::LOADS) == vec4f());
    let ends = (old & vec2u(~contact::UNLOADED)) | vec2u(select(0u, contact::UNLOADED, is_unloaded));
    arena::store_half(quad + contact::HEAD, 0u, ends);
    if (ends.x & contact::GIVES_WAY) != 0u {
        join(ends.x, ends.y);
    }
    if (ends.y & contact::GIVES_WAY) != 0u {
        join(ends.y, ends.x);
    }
}

fn clear(index: u32) {
    arena::store_word(offset(index), 0u);
    arena::store_word(offset(index) + FIRM_COUNT, 0u);
}

fn contribute(index: u32, change: node::Motion) {
    if !node::is_finite(change) {
        progress::raise(progress::NOT_FINITE);
    }
    sums::add(offset(index) + 1u, change.linear);
    sums::add(offset(index) + 7u, change.angular);
}

// Adds the summed changes to a node's velocity. Every stage over nodes that follows a sweep starts with this.
fn absorb(index: u32) {
    if variant::OVERFLOWS && total_weight(index) != 0u {
        let change = node::Motion(sums::take(offset(index) + 1u), sums::take(offset(index) + 7u));
        node::store(index, node::VELOCITY, node::add(node::load(index, node::VELOCITY), change));
    }
}

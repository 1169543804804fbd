// Finds the two bodies of a contact. In a scene that merges, the contact's head names only their clusters' leaders.
import package::variant;
import package::broadphase::pairs;
import package::common::{arena, tables};
import package::state::{body, cluster, contact};

fn colliders(slot: u32) -> vec2u {
    return arena::load_bits(contact::quad(slot) + contact::KEY).xy;
}

// The bodies of sides A and B, in that order.
fn bodies(slot: u32, head: vec4u) -> vec2u {
    if !variant::MERGING {
        return head.xy & vec2u(contact::NODE_BITS);
    }
    let pair = colliders(slot);
    let owners = vec2u(tables::collider(pair.x).body, tables::collider(pair.y).body);
    return select(owners.yx, owners, (head.w & contact::OWNER_FIRST) != 0u);
}

// The bodies of a broadphase pair. The step in joint space has no contacts before it starts, so the pairs, which reach
// as far as the step can, stand for them. A pair that is not solved gives the world twice.
fn of_pair(slot: u32) -> vec2u {
    let key = arena::load_scratch(pairs::found_quad(slot));
    let a = tables::collider(key.x);
    let b = tables::collider(key.y);
    return select(vec2u(a.body, b.body), vec2u(body::WORLD), pairs::is_passive(a, b));
}

// The contact's geometry, with arms from the bodies' own centres instead of their clusters'.
fn geometry(slot: u32, head: vec4u, a: body::Body, b: body::Body) -> contact::Geometry {
    var own = contact::geometry(slot);
    if variant::MERGING && (head.w & contact::INSIDE) == 0u {
        own.arm_a -= cluster::shift(a);
        own.arm_b -= cluster::shift(b);
    }
    return own;
}

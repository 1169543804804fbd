// The two bodies of a contact, whose head names only their leaders.
import package::plan;
import package::bodies::body;
import package::common::{arena, tables};
import package::narrowphase::contact;
import package::rest::cluster;

fn colliders(slot: u32) -> vec2u {
    return arena::load_bits(contact::row(slot) + contact::KEY).xy;
}

// A and B.
fn bodies(slot: u32, head: vec4u) -> vec2u {
    if !plan::MERGING {
        return head.xy & vec2u(contact::NODE_BITS);
    }
    let pair = colliders(slot);
    let owners = vec2u(tables::collider(pair.x).body, tables::collider(pair.y).body);
    return select(owners.yx, owners, (head.w & contact::OWNER_FIRST) != 0u);
}

// With arms from the bodies' own centres.
fn geometry(slot: u32, head: vec4u, a: body::Body, b: body::Body) -> contact::Geometry {
    var own = contact::geometry(slot);
    if plan::MERGING && (head.w & contact::INSIDE) == 0u {
        own.arm_a -= cluster::shift(a);
        own.arm_b -= cluster::shift(b);
    }
    return own;
}

// The joints' part of the topology, as the host packs it: a header, two rows for each joint slot, a row for each body
// slot, the articulations' table (`trees/model.wgsl`), and then lists.
// What it shares with the host is declared in `src/contract`.
import package::variant;
import package::common::tables;
import package::common::bindings::params;
import package::common::constants::NONE;
import package::state::joint_state;
import package::state::body::Body;

struct Joint {
    slot: u32,
    parent: u32,
    child: u32,
    form: u32,
    // The next joint of its run, or NONE.
    next: u32,
}

struct Header {
    colour_count: u32,
    // The word at which it is listed where each colour's runs are.
    colours: u32,
}

// A term of a coupling: its axis, that axis's row, its segment or NONE, and its weight.
struct Term {
    axis: u32,
    row: u32,
    segment: u32,
    weight: f32,
}

fn header() -> Header {
    let row = tables::topology_row(params.joint_graph);
    return Header(row.x, row.y);
}

fn joint(slot: u32) -> Joint {
    let row = tables::topology_row(params.joint_graph + 1u + 2u * slot);
    return Joint(slot, row.x, row.y, row.z, row.w);
}

// The first row of a coupling's terms, or of a thruster's thrust, and the row after the last; then how many axes the joint has.
fn details(slot: u32) -> vec3u {
    return tables::topology_row(params.joint_graph + 2u + 2u * slot).xyz;
}

fn term(index: u32) -> Term {
    let row = tables::topology_row(index);
    return Term(row.x, row.y, row.z, bitcast<f32>(row.w));
}

// The body's segment or NONE, the first body of those that it is welded to, and the rows of its exclusions.
fn body_row(index: u32) -> u32 {
    return params.joint_graph + 1u + 2u * params.joint_slots + index;
}

// NONE unless a tree moves the body.
fn segment_of(body: u32) -> u32 {
    if !variant::ARTICULATIONS {
        return NONE;
    }
    return tables::topology_row(body_row(body)).x;
}

// One that sleeps stands firm, like any other body.
fn awake_segment_of(owner: Body) -> u32 {
    return select(segment_of(owner.node), NONE, owner.asleep);
}

// The parent and the child; for a coupling, those of its first term.
fn bodies(of_joint: Joint) -> vec2u {
    var plain = of_joint;
    if variant::COUPLINGS && has(of_joint, COUPLING) {
        plain = joint(term(details(of_joint.slot).x).axis / 8u);
    }
    return vec2u(plain.parent, plain.child);
}

fn has(of_joint: Joint, flag: u32) -> bool {
    return (of_joint.form & flag) != 0u;
}

// How many of its rows turn freely. They come first among the angular rows.
fn hinges(of_joint: Joint) -> u32 {
    return (of_joint.form >> HINGE_SHIFT) & 3u;
}

// Whether its linear rows are locked, and only those.
fn is_spherical(of_joint: Joint) -> bool {
    return (of_joint.form & ((1u << HINGE_SHIFT) - 1u)) == 7u;
}

fn has_axis(of_joint: Joint, row: u32) -> bool {
    return ((of_joint.form >> (AXIS_SHIFT + 3u * row)) & 7u) != NO_AXIS;
}

fn axis(of_joint: Joint, row: u32) -> u32 {
    return joint_state::axis_id(of_joint.slot, (of_joint.form >> (AXIS_SHIFT + 3u * row)) & 7u);
}

// Whether a joint rules out contacts between two bodies. For a contact pair, only welds do.
fn keeps_apart(a: u32, b: u32, is_paired: bool) -> bool {
    if !variant::JOINTS && !variant::ARTICULATIONS {
        return false;
    }
    let first = tables::topology_row(body_row(a));
    let second = tables::topology_row(body_row(b));
    // Both list it, and one may be a hub.
    let swap = second.w - second.z < first.w - first.z;
    let list = select(first.zw, second.zw, swap);
    var apart = first.y == second.y;
    for (var at = list.x; at < list.y && !is_paired; at++) {
        let entry = tables::topology_row(at);
        apart |= entry.x == select(b, a, swap) && joint_state::is_enabled(entry.y);
    }
    return apart;
}

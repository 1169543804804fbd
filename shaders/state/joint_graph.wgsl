// The joints' part of the topology, as the host packs it: a header, a record for each joint slot, one for each body
// slot, the articulations' table (`trees/model.wgsl`), and then lists.
import package::variant;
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

fn header() -> JointGraphHeader {
    return load_joint_graph_header(params.joint_graph);
}

fn record(slot: u32) -> JointRecord {
    return load_joint_record(params.joint_graph + JOINT_GRAPH_HEADER_QUADS + JOINT_RECORD_QUADS * slot);
}

fn joint(slot: u32) -> Joint {
    let own = record(slot);
    return Joint(slot, own.parent, own.child, own.form, own.next);
}

fn term(quad: u32) -> CouplingTerm {
    return load_coupling_term(quad);
}

// The quad of a body's `BodyJoints`.
fn body_quad(index: u32) -> u32 {
    return params.joint_graph + JOINT_GRAPH_HEADER_QUADS + JOINT_RECORD_QUADS * params.joint_slots + index;
}

// The body's segment in its tree, or NONE if no tree moves it.
fn segment_of(body: u32) -> u32 {
    if !variant::ARTICULATIONS {
        return NONE;
    }
    return load_body_joints(body_quad(body)).segment;
}

// Like `segment_of`, but NONE for a sleeping link, which stands firm like any other sleeping body.
fn awake_segment_of(owner: Body) -> u32 {
    return select(segment_of(owner.node), NONE, owner.asleep);
}

fn is_cable(of_joint: Joint) -> bool {
    return variant::CABLES && (of_joint.form & CABLE) == CABLE;
}

fn cable(slot: u32) -> CableRecord {
    return load_cable_record(record(slot).terms.y);
}

// How many ends and sheaves a cable has. Any other joint has none.
fn point_count(of_joint: Joint) -> u32 {
    if !is_cable(of_joint) {
        return 0u;
    }
    return cable(of_joint.slot).point_count;
}

fn cable_point(slot: u32, number: u32) -> CablePoint {
    var own = load_cable_point(record(slot).terms.y + CABLE_RECORD_QUADS + CABLE_POINT_QUADS * number);
    own.position = select(own.position, joint_state::parameters(slot).parent.anchor, number == 0u);
    own.position = select(own.position, joint_state::parameters(slot).child.anchor, number + 1u == cable(slot).point_count);
    return own;
}

// The parent and the child. A coupling has those of its first term, and a cable has a body that it moves as its child.
fn bodies(of_joint: Joint) -> vec2u {
    if is_cable(of_joint) {
        return vec2u(of_joint.parent, cable(of_joint.slot).mover);
    }
    var plain = of_joint;
    if variant::COUPLINGS && has(of_joint, COUPLING) {
        plain = joint(term(record(of_joint.slot).terms.x).axis / 8u);
    }
    return vec2u(plain.parent, plain.child);
}

fn has(of_joint: Joint, flag: u32) -> bool {
    return (of_joint.form & flag) != 0u;
}

// How many of the joint's six rows turn freely. They come first among the angular rows.
fn hinges(of_joint: Joint) -> u32 {
    return (of_joint.form >> HINGE_SHIFT) & 3u;
}

// Whether the joint's linear rows are locked, and only those.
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
    let first = load_body_joints(body_quad(a));
    let second = load_body_joints(body_quad(b));
    // Both bodies list the joint, and one may have very many, so search the shorter list.
    let swap = second.exclusions.y - second.exclusions.x < first.exclusions.y - first.exclusions.x;
    let list = select(first.exclusions, second.exclusions, swap);
    var apart = first.weld == second.weld;
    for (var at = list.x; at < list.y && !is_paired; at++) {
        let entry = load_joint_exclusion(at);
        apart |= entry.other == select(b, a, swap) && joint_state::is_enabled(entry.joint);
    }
    return apart;
}

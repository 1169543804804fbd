// The structure of an environment's trees, as the host packs it.
//
// A tree is a run of segments, depth first: a base, which has a pose and no freedom, and then one for each axis or
// weld. A link is the body of the last segment of its joints.
//
// There are two such tables. One has the articulations, and serves the rigid step and the jobs. The other serves the
// step in joint space. It has every body in a tree, and a base that can move is followed by three slides and three
// spins along the world's axes.
//
// When the flattener is given this table, it writes out each loop whose test goes through `unrolled`, and all that is
// read here folds into constants. Any other compiler sees loops over a table.
import package::variant;
import package::common::tables;
import package::common::bindings::params;
import package::common::constants::NONE;
import package::state::joint_graph;
import package::state::node::Motion;

const FLOATING_FREEDOMS = 6u;

struct Segment {
    index: u32,
    parent: u32,
    // The index after the last segment of its subtree.
    end: u32,
    form: u32,
    // How many freedoms lead to it, with its own, and where they are listed from the base down.
    depth: u32,
    path: u32,
    // From the parent's origin in the parent's axes, at position 0.
    offset: vec3f,
    body: u32,
    rotation: vec4f,
    // These two are in the link's frame. A segment has its link's axes, and its origin at the anchor.
    direction: vec3f,
    anchor: vec3f,
    // Its number among the axes, or NONE.
    axis: u32,
    base: u32,
    // The number of its freedom among those that are REACHED.
    entry: u32,
    // Its `joint_state::axis_id`. A weld has its joint's first id, and an articulation's base has its first child's.
    axis_id: u32,
}

struct Axis {
    number: u32,
    kind: u32,
    // Its `joint_state::axis_id`.
    id: u32,
    // The quad of its first term, and how many it has. A thruster has its link, and then a `LinkThrust`.
    terms: u32,
    term_count: u32,
}

// A block of `multibody/dedicated.wgsl`. Such blocks are in the order of their keys.
struct Dedicated {
    owner: u32,
    other: u32,
    links: vec2u,
    // Its pair's first block, and the one after its last.
    first: u32,
    end: u32,
}

fn unrolled(goes_on: bool) -> bool {
    return goes_on;
}

fn known_quad(index: u32) -> vec4u {
    return tables::topology_quad(select(joint_graph::body_quad(params.body_slots), params.multibody, variant::JOINT_SPACE) + index);
}

// Returns `count` in a way that no compiler can fold, for a loop that must not be unrolled.
fn rolled(count: u32) -> u32 {
    return count * min(params.substeps, 1u);
}

fn header() -> TreeHeader {
    return load_tree_header(0u);
}

fn segment_count() -> u32 {
    return header().segment_count;
}

fn segment(index: u32) -> Segment {
    let own = load_segment_record(TREE_HEADER_QUADS + SEGMENT_RECORD_QUADS * index);
    return Segment(
        index, own.parent, own.end, own.form, own.depth, own.path, own.offset, own.body, own.rotation,
        own.direction, own.anchor, own.axis, own.base, own.entry, own.axis_id,
    );
}

// A list of segments has a quad for each, since only whole quads fold into constants.
fn listed(quad: u32) -> u32 {
    return known_quad(quad).x;
}

fn level(number: u32) -> Level {
    return load_level(header().levels + number);
}

fn on_path(path: u32, depth: u32) -> u32 {
    return listed(header().paths + path + depth);
}

fn segment_of(body: u32) -> u32 {
    return listed(header().bodies + body);
}

fn axis(number: u32) -> Axis {
    let own = load_axis_record(header().axes + number);
    return Axis(number, own.kind, own.id, own.terms, own.term_count);
}

fn term(of_axis: Axis, number: u32) -> AxisTerm {
    return load_axis_term(of_axis.terms + number);
}

fn attachment(number: u32) -> Attachment {
    return load_attachment(header().attachments + number);
}

fn candidate(slot: u32) -> CandidateRecord {
    return load_candidate_record(header().colliders + slot);
}

fn dedicated(block: u32) -> Dedicated {
    let own = load_dedicated_record(header().colliders + header().collider_count + block);
    return Dedicated(own.owner, own.other, vec2u(candidate(own.owner).link, candidate(own.other).link), own.first, own.end);
}

fn kind(own: Segment) -> u32 {
    return own.form & KIND_BITS;
}

fn has(own: Segment, flag: u32) -> bool {
    return (own.form & flag) != 0u;
}

// Whether a walk towards the base can go on from a segment. Parents come first, so it ends whatever memory holds.
fn climbs(own: Segment) -> bool {
    return !is_base(own) && own.parent < own.index;
}

fn is_base(own: Segment) -> bool {
    return kind(own) == BASE;
}

fn has_freedom(own: Segment) -> bool {
    return kind(own) >= SLIDE;
}

fn has_axis(own: Segment) -> bool {
    return own.axis != NONE;
}

fn leads_to(own: Segment, index: u32) -> bool {
    return index - own.index < own.end - own.index;
}

// What a rate of the segment's freedom, which is along `direction`, adds to the velocity at its origin.
fn along(own: Segment, direction: vec3f, rate: f32) -> Motion {
    return Motion(select(vec3f(), direction * rate, kind(own) == SLIDE), select(vec3f(), direction * rate, kind(own) >= SPIN));
}

// The structure of an environment's trees, as the host packs it.
//
// A tree is a run of segments, depth first: a base, which has a pose and no freedom, and then one for each axis or weld.
// A link is the body of the last segment of its joints.
//
// There are two such tables. That of the articulations serves the rigid step and the jobs. That of the step in joint
// space has every body in a tree, and there a base that can move is followed by three slides and three spins along the
// world's axes.
//
// A loop whose test goes through `unrolled` is written out by the flattener when it is given these rows, and all that is
// read here then folds into constants. Any other compiler sees loops over a table.
// What it shares with the host is declared in `src/contract`.
import package::variant;
import package::common::tables;
import package::common::bindings::params;
import package::common::constants::NONE;
import package::state::joint_graph;
import package::state::node::Motion;

const FLOATING_FREEDOMS = 6u;

struct Header {
    segment_count: u32,
    // Segments of one level do not depend on each other. A single lane has them all in one level, in their order.
    level_count: u32,
    axis_count: u32,
    // Axes of the kind SINGLE come first.
    single_count: u32,
    // The rows at which lists start.
    levels: u32,
    axes: u32,
    bodies: u32,
    paths: u32,
    attachments: u32,
    attachment_count: u32,
    colliders: u32,
    collider_count: u32,
    // Of the forces, in a step.
    evaluations: u32,
    impratio: f32,
    // The most freedoms between a base and a link.
    depth: u32,
    // The candidate pairs of colliders.
    pair_count: u32,
    // The rows of scratch at which each of these starts.
    axis_work: u32,
    path_work: u32,
    block_work: u32,
    block_rows: u32,
    // Only of the articulations: how many bases there are, and the row at which they are listed.
    tree_count: u32,
    trees: u32,
}

struct Segment {
    index: u32,
    parent: u32,
    // The index after the last that is below it.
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
    // As `state/joint_state.wgsl` names it. A weld has its joint's first, and an articulation's base has its first child's.
    axis_id: u32,
}

struct Axis {
    number: u32,
    kind: u32,
    // As `state/joint_state.wgsl` names it.
    id: u32,
    // The row of its first term, and how many it has. A thruster has its link, and then rows of force and torque.
    terms: u32,
    term_count: u32,
}

struct Term {
    segment: u32,
    weight: f32,
}

// A block of `dedicated.wgsl`. Those are in the order of their keys.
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

fn known_row(index: u32) -> vec4u {
    return tables::topology_row(select(joint_graph::body_row(params.body_slots), params.multibody, variant::JOINT_SPACE) + index);
}

// A count that no compiler can know, for a loop that must stay one.
fn rolled(count: u32) -> u32 {
    return count * min(params.substeps, 1u);
}

fn header() -> Header {
    let a = known_row(0u);
    let b = known_row(1u);
    let c = known_row(2u);
    let d = known_row(3u);
    let e = known_row(4u);
    let f = known_row(5u);
    return Header(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w, d.x, bitcast<f32>(d.y), d.z, d.w, e.x, e.y, e.z, e.w, f.x, f.y);
}

fn segment_count() -> u32 {
    return known_row(0u).x;
}

fn segment(index: u32) -> Segment {
    let at = HEADER_ROWS + SEGMENT_ROWS * index;
    let a = known_row(at);
    let b = known_row(at + 1u);
    let c = known_row(at + 3u);
    let d = known_row(at + 4u);
    let e = known_row(at + 5u);
    return Segment(
        index, a.x, a.y, a.z, a.w, e.x, bitcast<vec3f>(b.xyz), b.w, bitcast<vec4f>(known_row(at + 2u)),
        bitcast<vec3f>(c.xyz), bitcast<vec3f>(d.xyz), c.w, d.w, e.y, e.z,
    );
}

// The rows that list the segments of a level: the first, and the one after the last.
fn level(number: u32) -> vec2u {
    return known_row(header().levels + number).xy;
}

fn on_path(path: u32, depth: u32) -> u32 {
    return known_row(header().paths + path + depth).x;
}

fn segment_of(body: u32) -> u32 {
    return known_row(header().bodies + body).x;
}

fn axis(number: u32) -> Axis {
    let row = known_row(header().axes + number);
    return Axis(number, row.x, row.y, row.z, row.w);
}

fn term(of_axis: Axis, number: u32) -> Term {
    let row = known_row(of_axis.terms + number);
    return Term(row.x, bitcast<f32>(row.y));
}

fn dedicated(block: u32) -> Dedicated {
    let at = header().colliders;
    let row = known_row(at + header().collider_count + block);
    return Dedicated(row.x, row.y, vec2u(known_row(at + row.x).x, known_row(at + row.y).x), row.z, row.w);
}

fn kind(own: Segment) -> u32 {
    return own.form & KIND_BITS;
}

fn has(own: Segment, flag: u32) -> bool {
    return (own.form & flag) != 0u;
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

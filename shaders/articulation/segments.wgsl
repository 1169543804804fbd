// A tree is a run of segments, depth first: its root, and then one for each axis or weld. A link is the body of the
// last segment of its joints.
//
// Each algorithm is written once, as what it does at one segment, and an `#each` line walks it over the trees. The
// composer turns that line into a loop, or for a resident forest into straight-line calls with constant segments:
//
//   #each down: step(segment); then finish(segment);    parents first; `finish` gets each tree's root
//   #each looped: ...                                   the same, but a loop even for a resident forest
//   #each grouped: ...                                  the same in a few loops, each over a `group`
//   #each up: ...                                       children first
//   #each tour: enter(segment); then leave(segment);    `leave` follows all that is below the segment
//   #each path_down link: ...                           from the root to a segment, and perhaps others too
//   #each path_up link: ...                             from a segment to its root
import package::plan;
import package::bodies::body;
import package::common::bindings::params;
import package::common::constants::NONE;
import package::common::tables;
import package::joints::linkage;
import package::solver::node::Motion;

// Kinds. A ball is three segments, whose axes are the child's and of which the first takes the whole rotation.
const ROOT = 0u;
const WELD = 1u;
const SLIDE = 2u;
const HINGE = 3u;
const BALL = 4u;
const LAST_OF_BALL = 6u;
const KIND_BITS = 7u;

// Flags. The tree's base is dynamic; the segment has a body of its own; its parent has a later child; it ends a joint.
const FLOATS = 8u;
const HAS_BODY = 16u;
const HAS_SIBLING = 32u;
const ENDS_JOINT = 64u;

const ROWS = 5u;

struct Segment {
    index: u32,
    // A root is its own parent.
    parent: u32,
    root: u32,
    // The index after the last that is below it.
    end: u32,
    form: u32,
}

// A segment has the axes of its link, and its origin at its joint's anchor. A root's is at its centre of mass.
struct Mount {
    // From the parent's origin in the parent's axes, at position 0. Below a root, it is from that body's own origin.
    offset: vec3f,
    // Its link, or the base.
    body: u32,
    rotation: vec4f,
    // These two are in the link's frame.
    direction: vec3f,
    anchor: vec3f,
    // A root has its first child's.
    axis: u32,
}

// The tree that this invocation walks. One invocation walks all of a resident forest, which counts as tree 0.
var<private> crew: u32;
// The first segment that the present walk can reach, and the one after the last.
const NO_GROUP = vec2u(0u, NONE);
var<private> group: vec2u = NO_GROUP;

fn row(index: u32) -> u32 {
    return linkage::body_row(params.body_slots) + ROWS * index;
}

fn load(index: u32) -> Segment {
    let shape = tables::topology_row(row(index));
    return Segment(index, shape.x, shape.y, shape.z, shape.w);
}

fn mount(index: u32) -> Mount {
    let a = tables::topology_row(row(index) + 1u);
    let b = tables::topology_row(row(index) + 3u);
    let rotation = bitcast<vec4f>(tables::topology_row(row(index) + 2u));
    let anchor = bitcast<vec3f>(tables::topology_row(row(index) + 4u).xyz);
    return Mount(bitcast<vec3f>(a.xyz), a.w, rotation, bitcast<vec3f>(b.xyz), anchor, b.w);
}

fn crew_count() -> u32 {
    return select(linkage::header().tree_count, 1u, plan::RESIDENT);
}

fn crew_size() -> u32 {
    return select(load(crew).end - crew, plan::RESIDENT_SEGMENTS, plan::RESIDENT);
}

fn join_crew(number: u32) {
    crew = select(tables::topology_word(linkage::header().trees + number), 0u, plan::RESIDENT);
}

// A tree sleeps as a whole, and its last segment always has a link.
fn sleeps(root: u32) -> bool {
    return plan::SLEEPING && body::load(mount(load(root).end - 1u).body).asleep;
}

// The root of a segment's tree, or NONE for NONE.
fn root_of(index: u32) -> u32 {
    return select(load(select(index, 0u, index == NONE)).root, NONE, index == NONE);
}

fn kind(segment: Segment) -> u32 {
    return segment.form & KIND_BITS;
}

fn has(segment: Segment, flag: u32) -> bool {
    return (segment.form & flag) != 0u;
}

fn is_root(segment: Segment) -> bool {
    return kind(segment) == ROOT;
}

fn has_axis(segment: Segment) -> bool {
    return kind(segment) >= SLIDE;
}

fn is_in_group(segment: Segment) -> bool {
    return segment.index >= group.x && segment.index < group.y;
}

fn leads_to(segment: Segment, index: u32) -> bool {
    return index - segment.index < segment.end - segment.index;
}

// What a rate along the segment's axis adds to the velocity at its origin.
fn along(segment: Segment, axis: vec3f, rate: f32) -> Motion {
    return Motion(select(vec3f(), axis * rate, kind(segment) == SLIDE), select(vec3f(), axis * rate, kind(segment) >= HINGE));
}

fn plus_along(segment: Segment, base: Motion, axis: vec3f, rate: f32) -> Motion {
    let linear = select(base.linear, fma(axis, vec3f(rate), base.linear), kind(segment) == SLIDE);
    return Motion(linear, select(base.angular, fma(axis, vec3f(rate), base.angular), kind(segment) >= HINGE));
}

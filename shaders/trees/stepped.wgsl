// Which of the rigid model's articulations each invocation steps.
//
// They are trees of `model.wgsl`, which this folder places and factors. `articulation/` couples them to the
// substeps of the rigid solver. A base is one segment here, which has its body if it floats.
//
// In the wide schedule and in jobs, an invocation owns one tree. In the fused schedule, an environment's lanes share
// all.
import package::variant;
import package::common::constants::NONE;
import package::state::body;
import package::trees::{lanes, model};

var<private> own: u32;

fn count() -> u32 {
    return model::header().tree_count;
}

fn base(number: u32) -> model::Segment {
    return model::segment(model::listed(model::header().trees + number));
}

fn first_lane() -> u32 {
    return select(lanes::first(), lanes::IDLE, lanes::is_idle);
}

// The first tree that this invocation takes, and the end of them. It goes on in strides of `variant::LANES`.
fn numbers() -> vec2u {
    return select(vec2u(first_lane(), count()), vec2u(own, own + 1u), variant::OWNS_TREE);
}

// The first segment that this invocation takes, and the end of them.
fn indices() -> vec2u {
    if variant::OWNS_TREE {
        return vec2u(base(own).index, base(own).end);
    }
    return vec2u(first_lane(), model::segment_count());
}

// A body that can stand for the tree, since its last segment always has one.
fn last_link(of_base: u32) -> u32 {
    return model::segment(model::segment(of_base).end - 1u).body;
}

// A tree sleeps as a whole.
fn sleeps(of_base: u32) -> bool {
    return variant::SLEEPING && body::load(last_link(of_base)).asleep;
}

// An unrolled kernel steps even a sleeping tree, and drops the result. An invocation that owns a sleeping tree has
// returned before this.
fn is_stepped(segment: model::Segment) -> bool {
    return variant::UNROLLED || variant::OWNS_TREE || !sleeps(segment.base);
}

// The base of a segment's tree, or NONE if `index` is NONE.
fn base_of(index: u32) -> u32 {
    return select(model::segment(select(index, 0u, index == NONE)).base, NONE, index == NONE);
}

fn floats(segment: model::Segment) -> bool {
    return model::has(segment, model::IN_FLOATING_TREE);
}

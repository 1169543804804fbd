// Island sleeping, by union-find. An island is all that contacts and joints connect. That of a body which
// wakes selectively is only its tree or its cluster. An island sleeps if every member is ready to.
import package::variant;
import package::rest::{review, sets, sides};
import package::state::{body, contact, joint_state, joint_graph, marks, rules};

fn connect(pair: vec2u) {
    if body::load(pair.x).kind == body::DYNAMIC && body::load(pair.y).kind == body::DYNAMIC {
        sets::join(pair.x, pair.y, sets::ISLAND);
    }
}

fn join_contact(slot: u32) {
    if variant::MUJOCO {
        connect(sides::of_pair(slot));
        return;
    }
    let head = contact::head(slot);
    if (head.w & (contact::TOUCHING | contact::BONDED)) == 0u {
        return;
    }
    let pair = sides::bodies(slot, head);
    if (head.w & select(contact::TOUCHING, contact::BONDED, review::parts_islands(pair))) != 0u {
        connect(pair);
    }
}

fn holds(joint: joint_graph::Joint) -> bool {
    return joint_graph::has(joint, joint_graph::PRESENT) && joint_state::is_enabled(joint.slot);
}

// A coupling joins all the bodies of its terms, and a cable those of its sheaves.
fn join_joint(slot: u32) {
    let joint = joint_graph::joint(slot);
    if !holds(joint) || (review::parts_islands(joint_graph::bodies(joint)) && !joint_graph::has(joint, joint_graph::ARTICULATED | joint_graph::COUPLING)) {
        return;
    }
    let ends = joint_graph::bodies(joint);
    let first = select(ends.x, ends.y, body::load(ends.y).kind == body::DYNAMIC);
    connect(ends);
    let terms = joint_graph::record(slot).terms;
    for (var index = terms.x; variant::COUPLINGS && index < terms.y; index++) {
        let term = joint_graph::joint(joint_graph::term(index).axis / 8u);
        connect(vec2u(first, term.parent));
        connect(vec2u(first, term.child));
    }
    for (var number = 1u; number < joint_graph::point_count(joint); number++) {
        connect(vec2u(first, joint_graph::cable_point(slot, number).body));
    }
}

// Starts a selective wake. Crossing an island adds nothing to its depth, so the island's root keeps its marks.
fn start_wake(index: u32) {
    if body::load(index).kind == body::DYNAMIC && marks::has(index, marks::ROUSED) {
        marks::mark(sets::root(index, sets::ISLAND), marks::REACHED << rules::of_body(body::load(index)).wake_depth);
    }
}

// A reset rouses every body that starts awake, and that is no wake for those that start asleep beside it.
fn may_pass(way: vec2u) -> bool {
    return body::load(way.x).asleep || !review::is_laid_down(body::load(way.y));
}

// Takes the wakes that have `depth` connections left across one of them.
fn spread(pair: vec2u, depth: u32) {
    if body::load(pair.x).kind != body::DYNAMIC || body::load(pair.y).kind != body::DYNAMIC {
        return;
    }
    let roots = vec2u(sets::root(pair.x, sets::ISLAND), sets::root(pair.y, sets::ISLAND));
    let reached = marks::REACHED << depth;
    if marks::has(roots.x, reached) && may_pass(pair) {
        marks::mark(roots.y, reached >> 1u);
    }
    if marks::has(roots.y, reached) && may_pass(pair.yx) {
        marks::mark(roots.x, reached >> 1u);
    }
}

fn spread_contact(slot: u32, depth: u32) {
    let head = contact::head(slot);
    if (head.w & contact::TOUCHING) != 0u {
        spread(sides::bodies(slot, head), depth);
    }
}

fn spread_joint(slot: u32, depth: u32) {
    let joint = joint_graph::joint(slot);
    if holds(joint) {
        spread(joint_graph::bodies(joint), depth);
    }
}

fn vote(index: u32) {
    let stays_up = marks::has(index, marks::ROUSED | marks::RESTLESS | ~(marks::REACHED - 1u)) || !marks::has(index, marks::DROWSY);
    if body::load(index).kind == body::DYNAMIC && stays_up {
        sets::judge(sets::root(index, sets::ISLAND), sets::AWAKE);
    }
}

fn sleeps(owner: body::Body) -> bool {
    if !variant::SLEEPING || !marks::is_raised(marks::RESLEEP) {
        return owner.asleep;
    }
    return owner.kind == body::DYNAMIC && !sets::is_judged(sets::root(owner.node, sets::ISLAND), sets::AWAKE);
}

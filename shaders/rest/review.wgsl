// The sleep and merge tests. They mark the bodies that must wake, may sleep or must leave their clusters, and bond the
// contacts that have been still.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::rest::{sets, sides};
import package::state::{body, carriers, cluster, contact, joint_state, joint_graph, marks, node, rules, water};

fn is_selective(index: u32) -> bool {
    return params.wake_stages != 0u && rules::of_body(body::load(index)).wake_scale != 0.0;
}

// Whether either of two bodies wakes selectively, so that they are not of one island.
fn parts_islands(pair: vec2u) -> bool {
    return is_selective(pair.x) || is_selective(pair.y);
}

// Whether a call has placed the body and then put it to sleep. What it touched before, or finds there, does not wake it.
fn is_laid_down(owner: body::Body) -> bool {
    return owner.asleep && marks::has(owner.node, marks::DETACHED);
}

// Whether a call has changed the body in a way that must wake its neighbours, and that its own waking would not pass
// on.
fn has_shifted(owner: body::Body) -> bool {
    return marks::has(owner.node, select(marks::DETACHED | marks::EDITED, marks::DETACHED, owner.kind == body::DYNAMIC));
}

// Wakes both sides of a contact if a call has moved or removed either. It runs before the broadphase drops such
// contacts. A collider that was removed shows as disabled.
fn recall_contact(slot: u32) {
    let pair = sides::colliders(slot);
    // In joint space a slot holds a block, which touches unless it is a joint's.
    if variant::MUJOCO && pair.x == NONE {
        return;
    }
    let head = contact::head(slot);
    let owners = select(sides::bodies(slot, head), vec2u(tables::collider(pair.x).body, tables::collider(pair.y).body), variant::MUJOCO);
    let is_gone = !tables::collider(pair.x).enabled || !tables::collider(pair.y).enabled;
    if (variant::MUJOCO || (head.w & contact::TOUCHING) != 0u) && (is_gone || has_shifted(body::load(owners.x)) || has_shifted(body::load(owners.y))) {
        marks::mark(owners.x, select(marks::ROUSED, 0u, is_laid_down(body::load(owners.x))));
        marks::mark(owners.y, select(marks::ROUSED, 0u, is_laid_down(body::load(owners.y))));
    }
}

fn keep_awake(owner: body::Body) {
    if owner.kind == body::DYNAMIC {
        marks::mark(owner.node, select(marks::RESTLESS, marks::ROUSED, owner.asleep));
    }
    if owner.asleep {
        marks::raise(marks::RESLEEP);
    }
}

fn leave(owner: body::Body) {
    marks::mark(owner.node, marks::LEAVES);
    if owner.merged {
        marks::raise(marks::REGROUP);
    }
}

fn is_in_waves(owner: body::Body) -> bool {
    var reached = false;
    for (var walk = tables::colliders_of(owner.node); water::has_waves() && tables::has_more(walk); walk = tables::after(walk)) {
        let collider = tables::collider(walk.slot);
        reached |= water::may_reach(owner.center + body::place(owner, collider).offset, collider.extent);
    }
    return reached;
}

fn feels_particles(index: u32) -> bool {
    return variant::PARTICLES && carriers::feels(index) && any(carriers::motion(index, carriers::TOTAL).linear != vec3f());
}

// Whether the body accelerates enough to leave its cluster. What a kinematic leader is about to do counts already, so
// that its cargo slides on when it stops at once.
fn is_shaken(owner: body::Body, own: rules::Rules, motion: vec4f) -> bool {
    var accelerations = motion.yw;
    if body::is_carried(owner) {
        accelerations = rules::motion(rules::History(cluster::motion(owner, node::VELOCITY), node::load(owner.node, node::VELOCITY))).yw;
        accelerations = max(accelerations, motion.yw);
    }
    return any(accelerations > own.accelerations);
}

fn review_body(index: u32) {
    sets::clear(index);
    let owner = body::load(index);
    let own = rules::of_body(owner);
    let motion = rules::motion(rules::history(index, vec3f()));
    let is_touched = feels_particles(index);
    let is_loaded = (owner.flags & (body::FORCED | body::TORQUED)) != 0u || is_touched;
    if variant::MERGING {
        let is_wet = variant::MEDIA && rules::fluid_acceleration(index) > own.thresholds.y;
        let breaks_out = owner.kind == body::DYNAMIC && own.unmerges
            && (is_loaded || is_wet || marks::has(index, marks::PUSHED) || is_shaken(owner, own, motion));
        if select(owner.merged, breaks_out || is_touched || marks::has(index, marks::DETACHED), own.merges) {
            leave(owner);
        } else if owner.merged && owner.kind == body::DYNAMIC && marks::has(index, marks::EDITED) {
            marks::raise(marks::REGROUP);
        }
        if owner.merged && owner.leader == index {
            cluster::clear_load(index, cluster::STEADY);
        }
    }
    if !variant::SLEEPING || owner.kind != body::DYNAMIC {
        return;
    }
    if is_loaded || (variant::WATER && is_in_waves(owner)) || (body::is_carried(owner) && rules::is_driven(body::load(owner.leader))) {
        keep_awake(owner);
    }
    let is_still = all(motion <= own.thresholds);
    let is_drowsy = owner.asleep || (own.sleeps && is_still && rules::still_steps(index) + 1u >= own.steps);
    marks::mark(index, select(0u, marks::STILL, is_still) | select(0u, marks::DROWSY, is_drowsy));
    if is_drowsy != owner.asleep || marks::has(index, marks::ROUSED) {
        marks::raise(marks::RESLEEP);
    }
}

// Whether a body that wakes selectively is up, and not about to sleep. Its island does not take in its neighbours.
fn is_up_alone(owner: body::Body) -> bool {
    if owner.kind != body::DYNAMIC || owner.asleep || !is_selective(owner.node) {
        return false;
    }
    let own = rules::of_body(owner);
    return !own.sleeps || rules::still_steps(owner.node) < own.steps;
}

// Keeps a body awake if the other side of a contact or a joint disturbs it. `theirs` is the other's motion there.
fn stir(owner: body::Body, other: body::Body, theirs: vec4f) {
    let is_choosy = is_selective(owner.node);
    var is_felt = !is_choosy && is_up_alone(other);
    if is_choosy {
        let own = rules::of_body(owner);
        is_felt = any(theirs > own.thresholds * own.wake_scale);
    }
    if is_felt || rules::is_driven(other) || (owner.asleep && has_shifted(other) && !is_laid_down(owner)) {
        keep_awake(owner);
    } else if owner.asleep && !is_choosy && !rules::stands_still(other) {
        marks::raise(marks::RESLEEP);
    }
}

fn stir_both(ends: vec2u) {
    let a = body::load(ends.x);
    let b = body::load(ends.y);
    if a.enabled && b.enabled {
        stir(a, b, rules::motion(rules::history(ends.y, vec3f())));
        stir(b, a, rules::motion(rules::history(ends.x, vec3f())));
    }
}

fn review_joint(slot: u32) {
    let joint = joint_graph::joint(slot);
    if !variant::SLEEPING || !joint_graph::has(joint, joint_graph::PRESENT) || !joint_state::is_enabled(slot) {
        return;
    }
    let ends = joint_graph::bodies(joint);
    stir_both(ends);
    for (var number = 1u; number < joint_graph::point_count(joint); number++) {
        stir_both(vec2u(joint_graph::cable_point(slot, number).body, ends.y));
    }
    // A motor may turn slower than any threshold.
    for (var number = 0u; variant::DRIVES && number < joint_graph::record(slot).axis_count; number++) {
        if joint_state::commands(joint_state::axis_id(slot, number)).y != 0.0 {
            keep_awake(body::load(ends.x));
            keep_awake(body::load(ends.y));
        }
    }
}

// Returns the contact's BEARING flag, and wakes both sides if a contact with that flag has opened. Under selective
// waking, a support could otherwise leave too slowly to be felt.
fn check_bearing(slot: u32, head: vec4u, a: body::Body, b: body::Body, is_closed: bool) -> u32 {
    if !a.asleep && !b.asleep {
        return select(0u, contact::BEARING, is_closed && any(arena::load(contact::quad(slot) + contact::LOADS) > vec4f()));
    }
    if (head.w & contact::BEARING) != 0u && !is_closed && !is_laid_down(a) && !is_laid_down(b) {
        keep_awake(a);
        keep_awake(b);
    }
    return select(0u, select(head.w & contact::BEARING, contact::BEARING, is_laid_down(a) || is_laid_down(b)), is_closed);
}

fn strike(owner: body::Body, own: rules::Rules, relative: vec4f) {
    if owner.kind == body::DYNAMIC && own.merges && own.unmerges && any(relative > own.thresholds * own.contact_scale) {
        leave(owner);
    }
}

fn is_held(owner: body::Body) -> bool {
    return owner.kind == body::KINEMATIC || body::is_carried(owner);
}

// Returns the contact's count of still steps, and whether that bonds it.
fn count_still(head: vec4u, a: body::Body, b: body::Body, relative: vec4f, is_closed: bool, will_close: bool) -> u32 {
    let first = rules::of_body(a);
    let second = rules::of_body(b);
    if will_close {
        strike(a, first, relative);
        strike(b, second, relative);
    }
    let may_bond = is_closed && first.merges && second.merges && !(is_held(a) && is_held(b));
    let count = select(0u, min((head.w >> contact::STILL_SHIFT) + 1u, rules::MOST_STEPS), may_bond && all(relative <= min(first.thresholds, second.thresholds)));
    if count == 0u {
        return 0u;
    }
    // Merging half of a stack would put a heavy body on light ones, and jolt them. So a contact waits for those around
    // it, for up to as long again. Their lowest count spreads one contact further in each step.
    let least = min(count, min(rules::least_still_steps(a.node), rules::least_still_steps(b.node)) + 1u);
    marks::note_still_steps(a.node, least);
    marks::note_still_steps(b.node, least);
    let steps = max(first.steps, second.steps);
    let bonds = least >= steps || count >= min(2u * steps, rules::MOST_STEPS);
    if bonds {
        marks::raise(marks::REGROUP);
    }
    return (count << contact::STILL_SHIFT) | select(0u, contact::BONDED, bonds);
}

fn review_contact(slot: u32) {
    if variant::MUJOCO {
        stir_both(sides::of_pair(slot));
        return;
    }
    let head = contact::head(slot);
    let touching = (head.w & contact::TOUCHING) != 0u;
    let is_quiet = (head.w & contact::IDLE) != 0u && !marks::is_raised(marks::DISTURBED);
    if is_quiet || (head.w & contact::INSIDE) != 0u || (!touching && (head.w & contact::LASTING) == 0u) {
        return;
    }
    let owners = sides::bodies(slot, head);
    let a = body::load(owners.x);
    let b = body::load(owners.y);
    var lasting = 0u;
    var is_closed = false;
    if touching {
        let geometry = sides::geometry(slot, head, a, b);
        let of_a = rules::history(owners.x, geometry.arm_a);
        let of_b = rules::history(owners.y, geometry.arm_b);
        let between = rules::relative(of_a, of_b);
        let pair = sides::colliders(slot);
        let slop = tables::slop(min(tables::thickness(tables::collider(pair.x)), tables::thickness(tables::collider(pair.y))));
        let gap = math::min4(contact::gaps(slot));
        let runs = variant::SURFACE_VELOCITY && any(arena::load(contact::quad(slot) + contact::SURFACES).xy != vec2f());
        is_closed = gap <= slop;
        if variant::SLEEPING {
            stir(a, b, rules::motion(of_b));
            stir(b, a, rules::motion(of_a));
        }
        if variant::SLEEPING && runs {
            keep_awake(a);
            keep_awake(b);
        }
        if variant::MERGING {
            let will_close = gap <= slop + settings::time_step * max(dot(between.now.linear, geometry.normal), 0.0);
            lasting = count_still(head, a, b, rules::motion(between), is_closed && !runs, will_close);
        }
    }
    if variant::SLEEPING && parts_islands(owners) {
        lasting |= check_bearing(slot, head, a, b, is_closed);
    }
    contact::set_flags(slot, head, (head.w & ~contact::LASTING) | lasting);
}

// The order of the stages that decide which bodies sleep and which merge. The first comes before the broadphase. The
// others come between the narrowphase and the solver, so that a body which is struck gives way in that same step.
import package::variant;
import package::bodies::derive;
import package::common::{settings, tables};
import package::common::bindings::{params, states};
import package::common::constants::REARRANGED;
import package::rest::{islands, regroup, review};
import package::state::{body, cluster, loads, marks, node, progress, rules};

// Without merging, LEAD and WEIGH are left out.
const RECALL = 0u;
const REVIEW = 1u;
const JOIN = 2u;
const VOTE = 3u;
const LEAD = 4u;
const WEIGH = 5u;
const SETTLE = 6u;
// Under selective waking these follow JOIN: START_WAKE once, and then SPREAD once for each level of depth, downwards.
const START_WAKE = 7u;
const SPREAD = 8u;

struct Stage {
    kind: u32,
    depth: u32,
    regroups: bool,
    resleeps: bool,
    // A stage's items are bodies, then joints, then contacts. `ends` has where each of the three runs ends.
    ends: vec3u,
}

fn kind_of(number: u32) -> u32 {
    let waking = select(0u, params.wake_stages, variant::SLEEPING);
    if number > JOIN && number <= JOIN + waking {
        return select(SPREAD, START_WAKE, number == JOIN + 1u);
    }
    let plain = select(number, number - waking, number > JOIN);
    return select(plain, SETTLE, !variant::MERGING && plain == LEAD);
}

// A stage with nothing to do has no items.
fn stage(number: u32, running: bool) -> Stage {
    let kind = kind_of(number);
    let regroups = variant::MERGING && marks::is_raised(marks::REGROUP);
    let resleeps = variant::SLEEPING && marks::is_raised(marks::RESLEEP);
    var counts = vec3u(params.body_slots, select(0u, params.joint_slots, variant::JOINTS || variant::ARTICULATIONS), progress::contact_count());
    var wanted = vec3(true, false, false);
    switch kind {
        case RECALL {
            wanted = vec3(false, false, variant::SLEEPING && marks::is_raised(marks::DISTURBED));
            counts.z = progress::counter(progress::OLD_CONTACTS);
        }
        case REVIEW { wanted = vec3(true); }
        case JOIN { wanted = vec3(false, resleeps, resleeps || regroups); }
        case START_WAKE { wanted.x = resleeps; }
        case SPREAD { wanted = vec3(false, resleeps, resleeps); }
        case VOTE { wanted.x = resleeps || regroups; }
        case LEAD, WEIGH { wanted.x = regroups; }
        default {}
    }
    counts = select(vec3u(), counts, wanted & vec3(running));
    return Stage(kind, JOIN + params.wake_stages + 1u - number, regroups, resleeps, vec3u(counts.x, counts.x + counts.y, counts.x + counts.y + counts.z));
}

// Turns a leader's node into its cluster's, and has each member hand over its loads.
fn take_part(owner: body::Body, is_reformed: bool) {
    let index = owner.node;
    var velocity = node::velocity_at(node::load(index, node::VELOCITY), -cluster::shift(owner));
    if is_reformed && owner.leader == index {
        velocity = regroup::combine(owner);
    }
    if !body::is_pushed(owner) {
        return;
    }
    if owner.leader == index {
        derive::store_mobility_of(index, cluster::parameters(owner), body::DYNAMIC, owner.rotation, velocity);
        node::store(index, node::UNPUSHED, velocity);
    }
    let parameters = tables::body(index);
    if (owner.flags & (body::FORCED | body::TORQUED)) != 0u || parameters.gravity_scale != 1.0 {
        let weight = settings::gravity * (parameters.mass * (parameters.gravity_scale - 1.0));
        cluster::add_load(owner, cluster::STEADY, node::Motion(loads::force(index) + weight, loads::torque(index)));
    }
}

fn settle(index: u32) {
    let before = body::load(index);
    let given = marks::take(index);
    let is_reformed = regroup::is_reformed(index);
    let sleeps = islands::sleeps(before);
    var flags = (before.flags & ~body::ASLEEP) | select(0u, body::ASLEEP, sleeps);
    if is_reformed {
        flags = (flags & ~body::CLUSTER_FLAGS) | regroup::entry(before);
        progress::set_counter(progress::PAIRS_STALE, progress::NEXT_STEP_TOO);
    }
    if is_reformed || sleeps != before.asleep {
        body::store(index, before.center, before.rotation, flags);
        states[body::state_index(index)].flags = body::shown(flags);
        node::set_motion_bound(index, REARRANGED);
        marks::raise(marks::CHANGED);
    }
    if sleeps && !before.asleep {
        rules::bring_to_rest(index);
    }
    let owner = body::load(index);
    if !rules::stands_still(owner) {
        marks::raise(marks::ACTIVE);
    }
    if !(sleeps && before.asleep) {
        let goes_on = (given & (marks::STILL | marks::ROUSED)) == marks::STILL && !before.asleep;
        rules::remember(index, node::load(index, node::VELOCITY), select(0u, rules::still_steps(index) + 1u, goes_on));
    }
    if variant::MERGING {
        rules::set_least_still_steps(index, marks::take_still_steps(index));
    }
    if owner.merged {
        take_part(owner, is_reformed);
    }
}

fn at_body(now: Stage, index: u32) {
    switch now.kind {
        case REVIEW { review::review_body(index); }
        case START_WAKE { islands::start_wake(index); }
        case VOTE {
            if now.resleeps {
                islands::vote(index);
            }
            if now.regroups {
                regroup::find_carrier(index);
            }
        }
        case SETTLE { settle(index); }
        default {
            if variant::MERGING && now.kind == LEAD {
                regroup::choose_leader(index);
            } else if variant::MERGING {
                regroup::weigh(index);
            }
        }
    }
}

fn at_joint(now: Stage, slot: u32) {
    switch now.kind {
        case REVIEW { review::review_joint(slot); }
        case JOIN { islands::join_joint(slot); }
        default { islands::spread_joint(slot, now.depth); }
    }
}

fn at_contact(now: Stage, slot: u32) {
    switch now.kind {
        case RECALL { review::recall_contact(slot); }
        case REVIEW { review::review_contact(slot); }
        case JOIN {
            if now.regroups {
                regroup::join_contact(slot);
            }
            if now.resleeps {
                islands::join_contact(slot);
            }
        }
        default { islands::spread_contact(slot, now.depth); }
    }
}

// Takes every `stride`th item from `first`, up to `end`.
fn visit(now: Stage, first: u32, end: u32, stride: u32) {
    var item = first;
    for (; item < min(end, now.ends.x); item += stride) {
        at_body(now, item);
    }
    for (; (variant::JOINTS || variant::ARTICULATIONS) && item < min(end, now.ends.y); item += stride) {
        at_joint(now, item - now.ends.x);
    }
    for (; item < end; item += stride) {
        at_contact(now, item - now.ends.y);
    }
    if first < end {
        progress::check_loops_ran();
    }
}

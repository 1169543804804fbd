// Gauss-Seidel over a tree's own constraint rows: limits, speed limits, friction, saturated motors and gyroscopic
// torques. One depth-first *tour* solves them all in turn. It hands velocity down and impulses up, so that each row
// sees the earlier ones at a cost that does not grow with the depth.
import package::variant;
import package::articulation::{balance, gyroscopic, motors};
import package::joints::drive;
import package::state::{joint_state, node, spatial};
import package::trees::{fields, links, model, work};
import package::trees::model::unrolled;

// A motor may ask for a hundred times its axis's highest speed, and one tour leaves a few percent of that excess. So
// tours repeat while an axis that may be at its highest speed changes by more than this share of it.
const SPEED_TOLERANCE = 0.005f;
const MOST_TOURS = 24u;

// What a visit does to an axis.
struct Change {
    impulse: f32,
    // As shares of its highest speed: its speed, and how much that changed.
    shares: vec2f,
}

fn solve_axis(segment: model::Segment, velocity: f32, biased: bool) -> Change {
    let index = segment.index;
    let compliance = work::load(index, fields::RECOIL).w;
    let given = work::load(index, fields::MOTOR);
    let limits = work::load(index, fields::LIMITS);
    let old = work::load(index, fields::IMPULSES);
    let relief = motors::relief(index, velocity);
    let law = drive::Drive(vec2f(), select(given.xy, vec2f(), motors::is_folded(index)), fields::motor_range(index), given.w, limits.xy);
    let position = joint_state::position(work::load(index, work::STATE));
    let of_limits = drive::speeds(law.limits, position, model::kind(segment) != model::SLIDE, biased);
    let allowed = drive::within_speed(of_limits, fields::max_speed(index));
    let found = drive::impulses(law, allowed, velocity + compliance * (relief - old.x - old.y), compliance);
    let change = found.x + relief - old.x - old.y;
    work::store(index, fields::IMPULSES, vec4f(found.x - found.y, found.y + relief, old.zw));
    work::store(index, fields::LIMITS, vec4f(limits.xyz, change));
    return Change(change, abs(vec2f(velocity + compliance * change, compliance * change)) / fields::max_speed(index));
}

// Returns the `shares` of its axis's change.
fn enter(segment: model::Segment, biased: bool, is_first: bool) -> vec2f {
    let index = segment.index;
    var own = links::gained(segment, work::motion(segment.parent, fields::DOWNWARD));
    var torque = node::Motion();
    var change = Change();
    if biased && is_first && gyroscopic::applies_to(segment) {
        torque.angular = gyroscopic::solve(segment, own.velocity.angular);
        own.velocity = node::add(own.velocity, spatial::apply(fields::response(index), torque));
    }
    if variant::DRIVES && model::has_freedom(segment) {
        let along = model::along(segment, work::vector(index, work::DIRECTION), work::load(index, fields::RECOIL).w);
        let answer = node::subtract(along, work::motion(index, fields::RECOIL));
        let rate = work::load(index, work::STATE).z + own.rate + dot(answer.angular, torque.angular);
        change = solve_axis(segment, rate, biased);
        own.velocity = spatial::plus_scaled(own.velocity, answer, change.impulse);
    }
    work::store_motion(index, fields::DOWNWARD, own.velocity);
    work::store_motion(index, fields::UPWARD, torque);
    return change.shares;
}

fn leave(segment: model::Segment, has_sibling: bool) {
    let along = select(0.0, work::load(segment.index, fields::LIMITS).w, variant::DRIVES && model::has_freedom(segment));
    let remainder = links::absorb(segment, work::motion(segment.index, fields::UPWARD), along, true);
    if !model::is_base(segment) {
        work::add_motion(segment.parent, fields::UPWARD, remainder);
    }
    if has_sibling {
        work::add_motion(segment.parent, fields::DOWNWARD, spatial::apply(fields::response(segment.parent), remainder));
    }
}

// A segment is entered before all that is below it, and left afterwards. Returns whether the speed limits may not hold
// yet.
fn tour(base: model::Segment, biased: bool, is_first: bool) -> bool {
    var shares = vec2f();
    var index = base.index;
    var enters = true;
    while unrolled(index < base.end) {
        let segment = model::segment(index);
        if enters {
            shares = max(shares, enter(segment, biased, is_first));
        }
        let leaves = !enters || segment.end == index + 1u;
        let has_sibling = segment.end < model::segment(segment.parent).end;
        if leaves {
            leave(segment, has_sibling);
        }
        enters = !leaves || has_sibling || model::is_base(segment);
        index = select(segment.parent, select(index + 1u, segment.end, leaves), enters);
    }
    return shares.y > SPEED_TOLERANCE && shares.x + shares.y > 1.0;
}

@if(!speed_limits)
fn solve(base: model::Segment, biased: bool) {
    _ = tour(base, biased, true);
}

@if(speed_limits)
fn solve(base: model::Segment, biased: bool) {
    var tours = 0u;
    loop {
        tours = select(MOST_TOURS, tours + 1u, tour(base, biased, tours == 0u));
        continuing {
            break if tours == MOST_TOURS;
        }
    }
}

// Hands down all that a sweep has changed. Returns whether a motor must unfold.
fn catch_up(base: model::Segment, before_move: bool, ends_substep: bool) -> bool {
    var is_overloaded = false;
    var totals = balance::Gains();
    for (var index = base.index; unrolled(index < base.end); index++) {
        let segment = model::segment(index);
        let own = links::gained(segment, work::motion(segment.parent, fields::DOWNWARD));
        work::store_motion(index, fields::DOWNWARD, own.velocity);
        work::add_motion(index, work::VELOCITY, own.velocity);
        if model::is_base(segment) {
            work::store_motion(index, fields::PENDING, node::Motion());
        } else if model::has_freedom(segment) {
            work::store_whitened(index, 0.0);
            work::store(index, work::STATE, work::load(index, work::STATE) + vec4f(0.0, 0.0, own.rate, 0.0));
            is_overloaded |= variant::DRIVES && motors::must_unfold(index);
            if ends_substep {
                motors::end_substep(index);
            }
        }
        balance::note_gain(&totals, segment, own.velocity);
    }
    balance::close_ledger(base, totals, before_move);
    return is_overloaded;
}

// A tree's own rows: limits, friction, and motors at their limits. One tour solves them all in turn, handing velocity
// down and impulses up, so that each sees the earlier ones at a cost that does not grow with the depth.
import package::articulation::{balance, links, segments, work};
import package::joints::{drive, state};
import package::solver::{node, spatial};

// A motor that is in the inertia and far stiffer than its load leaves this much of a relieving impulse to be felt.
const LEAST_RELIEF = 1e-3f;

// Returns the change of the axis's impulse.
fn solve_axis(segment: segments::Segment, velocity: f32, biased: bool) -> f32 {
    let index = segment.index;
    let compliance = work::load(index, work::AXIS).w;
    let given = work::load(index, work::DRIVE);
    let limits = work::load(index, work::LIMITS);
    let old = work::load(index, work::IMPULSES);
    let folded = limits.z != 0.0;
    // A motor in the inertia has a row only to take back what a blow pushes it past its limit by.
    let felt = max(1.0 - given.y * compliance, LEAST_RELIEF);
    let unrelieved = given.x - given.y * velocity + old.y * (1.0 - felt);
    let relief = select(0.0, (clamp(unrelieved, -given.z, given.z) - unrelieved) / felt, folded);
    let law = drive::Drive(vec2f(), select(given.xy, vec2f(), folded), given.z, given.w, limits.xy);
    let position = state::position(work::load(index, work::STATE));
    let allowed = drive::speeds(law.limits, position, segments::kind(segment) != segments::SLIDE, biased);
    let found = drive::impulses(law, allowed, velocity + compliance * (relief - old.x - old.y), compliance);
    work::store(index, work::IMPULSES, vec4f(found.x - found.y, found.y + relief, old.zw));
    return found.x + relief - old.x - old.y;
}

fn enter(segment: segments::Segment, biased: bool) {
    let index = segment.index;
    var own = links::gained(segment, work::motion(segment.parent, work::DOWNWARD));
    if segments::has_axis(segment) {
        let impulse = solve_axis(segment, work::load(index, work::STATE).z + own.rate, biased);
        let axis = work::load(index, work::AXIS);
        let answer = node::subtract(segments::along(segment, axis.xyz, axis.w), work::motion(index, work::RECOIL));
        own.velocity = spatial::plus_scaled(own.velocity, answer, impulse);
        work::store(index, work::CHANGE, vec4f(work::load(index, work::CHANGE).x, impulse, 0.0, 0.0));
    }
    work::store_motion(index, work::DOWNWARD, own.velocity);
    work::store_motion(index, work::UPWARD, node::Motion());
}

fn leave(segment: segments::Segment) {
    let rest = links::absorb(segment, work::motion(segment.index, work::UPWARD), work::load(segment.index, work::CHANGE).y);
    if !segments::is_root(segment) {
        work::add_motion(segment.parent, work::UPWARD, rest);
    }
    if segments::has(segment, segments::HAS_SIBLING) {
        work::add_motion(segment.parent, work::DOWNWARD, spatial::apply(work::matrix(segment.parent), rest));
    }
}

// Hands down all that a sweep has changed, and adds up the totals.
fn catch_up(segment: segments::Segment, ends_substep: bool) {
    let index = segment.index;
    let own = links::gained(segment, work::motion(segment.parent, work::DOWNWARD));
    work::store_motion(index, work::DOWNWARD, own.velocity);
    work::add_motion(index, work::VELOCITY, own.velocity);
    work::store_motion(index, work::CHANGE, node::Motion());
    if segments::has_axis(segment) {
        let now = work::load(index, work::STATE) + vec4f(0.0, 0.0, own.rate, 0.0);
        work::store(index, work::STATE, now);
        if ends_substep {
            let given = work::load(index, work::DRIVE);
            let old = work::load(index, work::IMPULSES);
            let motor = clamp(old.y + work::load(index, work::LIMITS).z * (given.x - given.y * now.z), -given.z, given.z);
            work::store(index, work::IMPULSES, vec4f(old.x, motor, old.z, old.w + motor));
        }
    }
    balance::weigh(segment);
    balance::note_work(segment);
}

// Advances the state by the changes of rate that an evaluation has found: semi-implicit Euler, or one of the four
// stages of the classic Runge-Kutta method.
import package::variant;
import package::common::{math, settings};
import package::common::bindings::params;
import package::state::{joint_state, node};
import package::trees::{kinematics, model, work};

const STAGES = select(1u, 4u, variant::RUNGE_KUTTA);
// The state that a substep starts from. Euler has only one stage, and so needs no copy.
const START = select(work::STATE, work::START, variant::RUNGE_KUTTA);

fn moves(segment: model::Segment) -> bool {
    return model::has_freedom(segment) || model::has(segment, model::FLOATS);
}

// Gives a freedom its next rate, and notes how far from the start its next position is.
fn advance_rate(segment: model::Segment, stage: u32) {
    let index = segment.index;
    let now = work::load(index, work::STATE);
    if variant::RUNGE_KUTTA && moves(segment) {
        work::store(index, START, select(work::load(index, START), now, stage == 0u));
        if model::is_base(segment) {
            work::store(index, START + 1u, select(work::load(index, START + 1u), work::load(index, work::ORIENTATION), stage == 0u));
        }
    }
    if !model::has_freedom(segment) {
        return;
    }
    let change = work::load(index, work::CHANGE).w;
    var sums = vec2f();
    var taken = vec2f(now.z + change, change);
    if variant::RUNGE_KUTTA {
        let slope = vec2f(now.z, change);
        sums = select(work::load(index, work::SLOPES).xy, vec2f(), stage == 0u) + slope * select(1.0 / 3.0, 1.0 / 6.0, stage == 0u || stage == 3u);
        taken = select(slope * select(0.5, 1.0, stage == 2u), sums, stage == 3u);
    }
    work::store_vector(index, work::SLOPES, vec3f(sums, settings::substep * taken.x));
    work::store(index, work::STATE, vec4f(now.xy, work::load(index, START).z + taken.y, now.w));
}

fn set_position(index: u32, position: vec2f) {
    work::store(index, work::STATE, vec4f(position, work::load(index, work::STATE).zw));
}

// Every rate must have advanced first.
fn advance_position(segment: model::Segment) {
    let index = segment.index;
    let kind = model::kind(segment);
    if variant::JOINT_SPACE && model::has(segment, model::FLOATS) {
        if kind == model::BASE {
            let start = work::load(index, START);
            let turn = math::exponential(kinematics::of_ball(index + 4u, work::SLOPES, 2u));
            let step = kinematics::of_ball(index + 1u, work::SLOPES, 2u) + kinematics::of_ball(index + 1u, START, 0u);
            let residual = node::residual_of(start.xyz, step);
            work::store(index, work::STATE, vec4f(start.xyz + step, start.w));
            set_position(index + 1u, vec2f(residual.x, 0.0));
            set_position(index + 2u, vec2f(residual.y, 0.0));
            set_position(index + 3u, vec2f(residual.z, 0.0));
            work::store(index, work::ORIENTATION, normalize(math::compose(turn, work::load(index, START + 1u))));
        }
    } else if kind == model::SLIDE || kind == model::HINGE {
        let start = work::load(index, START);
        let position = start.x + work::load(index, work::SLOPES).z;
        set_position(index, select(vec2f(position, 0.0), joint_state::wound(position, start.y), kind == model::HINGE));
    } else if kind == model::BALL {
        let before = math::exact_exponential(kinematics::shortened(kinematics::of_ball(index, START, 0u)));
        let turn = math::logarithm(normalize(math::compose(before, math::exponential(kinematics::of_ball(index, work::SLOPES, 2u)))));
        set_position(index, vec2f(turn.x, 0.0));
        set_position(index + 1u, vec2f(turn.y, 0.0));
        set_position(index + 2u, vec2f(turn.z, 0.0));
    }
}

// Called as a step begins. A body that is steered to a pose stops there, one step after it arrives, so that the
// velocity with which it came can be read.
fn count_steered_step(segment: model::Segment) {
    if model::is_base(segment) && model::has(segment, model::STEERABLE) {
        let now = work::load(segment.index, work::STATE);
        work::store(segment.index, work::STATE, vec4f(now.xyz, max(now.w - 1.0, 0.0)));
        for (var freedom = 1u; model::unrolled(freedom <= model::FLOATING_FREEDOMS); freedom++) {
            let own = work::load(segment.index + freedom, work::STATE);
            work::store(segment.index + freedom, work::STATE, vec4f(own.xy, select(own.z, 0.0, now.w == 1.0), own.w));
        }
    }
}

// The segment's speed and its distance from 0, for the fault check. A state that is not finite makes one of them so.
fn sizes(segment: model::Segment) -> vec2f {
    let now = abs(work::load(segment.index, work::STATE));
    if !moves(segment) {
        return vec2f();
    }
    if model::is_base(segment) {
        return vec2f(abs(work::load(segment.index, work::ORIENTATION).w), (now.x + now.y + now.z) / params.length_unit);
    }
    return vec2f(now.z, select(now.x, 0.0, model::has(segment, model::FLOATS))) * select(1.0, 1.0 / params.length_unit, model::kind(segment) == model::SLIDE);
}

fn is_finite(segment: model::Segment) -> bool {
    let now = work::load(segment.index, work::STATE).xyz;
    if model::is_base(segment) {
        return !moves(segment) || (math::is_finite(now) & math::is_finite(work::load(segment.index, work::ORIENTATION).www));
    }
    return !moves(segment) || math::is_finite(vec3f(now.zz, select(now.x, 0.0, model::has(segment, model::FLOATS))));
}

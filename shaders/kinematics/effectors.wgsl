// The pass before a step that turns end effectors' targets into their motors' commands. An articulation's base, and its
// other joints, are taken to move as they do now.
import package::variant;
import package::common::{arena, math, settings};
import package::common::bindings::params;
import package::kinematics::{inverse_dynamics, placing, reaching};
import package::state::{effector_state, motor_state, node, progress, spatial};
import package::trees::{dynamics, kinematics, model, work};

// For differential IK: the share of the way back to its posture that a freedom would go, if the pose did not matter.
const POSTURE_SHARE = 0.1f;
// For operational space: what is added to the inverse inertia at the site, as a share of its trace. It bounds the efforts
// near a singular pose.
const SINGULAR_SHARE = 2e-4f;
// A spring's frequency times the time step. It is explicit, so a stiffer one would be unstable.
const MOST_PHASE = 0.5f;

// The largest errors that the springs pull on, in reaches and in radians. They bound the site's speed (Khatib 1986).
const MOST_STRETCH = 0.2f;
const MOST_TWIST = 0.5f;

// Marks the freedoms that the effector drives. The z of each is how far it is from its posture.
fn choose(own: effector_state::EffectorRecord, base: model::Segment) {
    for (var index = base.index; index < base.end; index++) {
        work::store(index, reaching::STEP, vec4f());
    }
    for (var number = 0u; number < own.axis_count; number++) {
        let segment = segment_of(own, number, base);
        let away = motor_state::steering(segment.axis_id).w - reaching::position(segment);
        work::store(segment.index, reaching::STEP, vec4f(1.0, 0.0, away * select(POSTURE_SHARE, 1.0, own.mode == motor_state::BY_EFFORT), 0.0));
    }
}

fn segment_of(own: effector_state::EffectorRecord, number: u32, base: model::Segment) -> model::Segment {
    return model::segment(base.index + effector_state::driven(own, number).segment);
}

// The acceleration that a damped spring asks for.
fn spring(stiffness: f32, ratio: f32, away: vec3f, velocity: vec3f) -> vec3f {
    let frequency = min(sqrt(stiffness), MOST_PHASE / settings::time_step);
    return frequency * frequency * away - min(2.0 * ratio * frequency, 1.0 / settings::time_step) * velocity;
}

// How the posture's spring would accelerate a freedom.
fn towards_posture(own: effector_state::EffectorRecord, segment: model::Segment) -> f32 {
    let step = work::load(segment.index, reaching::STEP);
    let pull = spring(own.posture_stiffness, own.damping_ratio, step.zzz, work::load(segment.index, work::STATE).zzz).x;
    return select(0.0, pull * step.x, own.mode == motor_state::BY_EFFORT);
}

// The inverse inertia at the site. The tree must have been factored.
fn response(chain: reaching::Chain, arm: vec3f) -> node::Response {
    var sum = node::Response();
    for (var row = 0u; row < model::rolled(6u); row++) {
        var remainder = spatial::impulse_about(spatial::unit(row), arm);
        for (var segment = model::segment(chain.link); model::climbs(segment); segment = model::segment(segment.parent)) {
            let handed = dynamics::hand_up(segment, remainder, 0.0);
            let earlier = spatial::either(work::motion(segment.index, work::LOAD), node::Motion(), row == 0u);
            let whitened = spatial::plus_scaled(earlier, spatial::unit(row), handed.whitened);
            work::store_motion(segment.index, work::LOAD, whitened);
            let counted = spatial::either(node::Motion(), node::Motion(whitened.linear, whitened.angular * chain.turns), row == 5u);
            sum = spatial::plus_outer(sum, counted, counted);
            remainder = handed.remainder;
        }
    }
    return sum;
}

// The part of an error that the chain can make good. Pulling on the rest, beyond its reach or its limits, would shake it.
fn feasible(chain: reaching::Chain, error: node::Motion) -> node::Motion {
    let stretch = MOST_STRETCH * chain.reach;
    let aim = node::Motion(error.linear * (stretch / max(length(error.linear), stretch)), error.angular * (MOST_TWIST / max(length(error.angular), MOST_TWIST)));
    reaching::find_steps(chain, aim);
    var lacking = aim;
    for (var segment = model::segment(chain.link); model::climbs(segment); segment = model::segment(segment.parent)) {
        let step = work::load(segment.index, reaching::STEP);
        lacking = spatial::plus_scaled(lacking, placing::column(segment, reaching::site(chain).position), -step.x * step.w);
    }
    // The damping of those steps leaves a little even where nothing is amiss.
    let left = reaching::in_reaches(chain, lacking);
    let whole = reaching::in_reaches(chain, aim);
    let share = sqrt(spatial::inner(left, left)) / (sqrt(spatial::inner(whole, whole)) + 0.02);
    return spatial::plus_scaled(aim, lacking, -saturate(4.0 * share - 0.6));
}

// The force at the site that gives it its springs' acceleration, beside what the posture does.
fn force_at_site(own: effector_state::EffectorRecord, chain: reaching::Chain, error: node::Motion) -> node::Motion {
    let arm = reaching::site(chain).position - work::vector(chain.link, work::ORIGIN);
    let velocity = node::velocity_at(work::motion(chain.link, work::VELOCITY), arm);
    let given = node::add(kinematics::coasting_at(chain.link, arm), node::velocity_at(work::motion(chain.link, work::CHANGE), arm));
    let linear = spring(own.stiffness, own.damping_ratio, error.linear, velocity.linear) - given.linear;
    let angular = spring(own.angular_stiffness, own.damping_ratio, error.angular, velocity.angular) - given.angular;
    var inverse = response(chain, arm);
    let traces = vec2f(math::trace(inverse.linear), math::trace(inverse.angular));
    // Either part may be nothing but rounding, and then borrows from the other.
    let least = SINGULAR_SHARE * (traces + SINGULAR_SHARE * traces.yx * vec2f(chain.reach * chain.reach, 1.0 / (chain.reach * chain.reach))) + 1e-20;
    inverse.linear += math::diagonal(vec3f(least.x));
    inverse.angular += math::diagonal(vec3f(least.y));
    return reaching::solve(inverse, node::Motion(linear, angular * chain.turns));
}

fn drive(number: u32) {
    let own = effector_state::record(number);
    let chain = reaching::chain_to(own.body, own.position, own.rotation, own.reach, own.turns);
    let base = model::segment(model::segment(chain.link).base);
    let origin = placing::take_up(base).position;
    choose(own, base);
    for (var index = base.index; index < base.end; index++) {
        kinematics::place(model::segment(index));
        inverse_dynamics::weigh(model::segment(index), towards_posture(own, model::segment(index)), true);
    }
    // The first pass finds the efforts of inverse dynamics. The second factors the mass matrix of the chosen freedoms.
    for (var passes = 0u; passes < select(1u, 2u, own.mode == motor_state::BY_EFFORT); passes++) {
        for (var index = base.end - 1u; index > base.index; index--) {
            let segment = model::segment(index);
            let whole = inverse_dynamics::hand_up(segment, f32(passes) * work::load(index, reaching::STEP).x);
            if passes == 0u {
                let effort = spatial::inner(placing::direction(segment), whole.impulse) + inverse_dynamics::armature(segment) * towards_posture(own, segment);
                work::store(index, work::EARLIER, vec4f(effort));
            }
        }
    }
    let goal = kinematics::Frame(arena::load(effector_state::quad(number)).xyz - origin, arena::load(effector_state::quad(number) + 1u));
    let error = reaching::error(chain, goal);
    var force = node::Motion();
    if own.mode == motor_state::BY_EFFORT {
        force = force_at_site(own, chain, feasible(chain, error));
    } else {
        reaching::find_steps(chain, error);
    }
    for (var axis = 0u; axis < own.axis_count; axis++) {
        let segment = segment_of(own, axis, base);
        let range = effector_state::driven(own, axis).range;
        var command = vec2f(0.0, work::load(segment.index, work::EARLIER).x);
        if own.mode == motor_state::BY_EFFORT {
            command.y = clamp(command.y + spatial::inner(placing::column(segment, reaching::site(chain).position), force), range.x, range.y);
        } else {
            command.x = clamp(reaching::stepped(segment), range.x, range.y);
        }
        motor_state::steer(segment.axis_id, own.mode, command, motor_state::steering(segment.axis_id).w);
    }
}

// Effectors on one tree share its working memory, so one invocation takes all of an environment's.
@compute @workgroup_size(variant::WORKGROUP)
fn drive_effectors(@builtin(global_invocation_id) id: vec3u) {
    if arena::enter_item(id) == 0u && progress::is_due() {
        for (var number = 0u; number < params.effector_count; number++) {
            if arena::load(effector_state::quad(number)).w != 0.0 {
                drive(number);
            }
        }
        progress::check_loops_ran();
    }
}

// Integrates a tree's joint positions through a substep by semi-implicit Euler, and checks it at the end of a step.
import package::articulation::balance;
import package::common::{math, settings};
import package::common::bindings::params;
import package::joints::drive;
import package::solver::commit;
import package::state::{node, spatial};
import package::trees::{fields, integration, model, work};
import package::trees::model::unrolled;

fn advance_base(index: u32, velocity: node::Motion) {
    let h = settings::substep;
    work::store(index, work::ORIENTATION, normalize(math::compose(math::exponential(h * velocity.angular), work::load(index, work::ORIENTATION))));
    work::store_vector(index, work::STATE, work::vector(index, work::STATE) + work::vector(index, fields::SHIFT) + h * velocity.linear);
}

fn advance_axis(segment: model::Segment, scale: f32) {
    let now = work::load(segment.index, work::STATE) * vec4f(1.0, 1.0, scale, 1.0);
    work::store(segment.index, work::STATE, now);
    // Whatever excess `rows::solve` has left, the axis moves no faster than its speed limit.
    let rate = drive::within_speed(vec2f(now.z), fields::max_speed(segment.index)).x;
    work::store_vector(segment.index, work::SLOPES, vec3f(0.0, 0.0, settings::substep * rate));
    // A ball turns once it has all three rates.
    if model::kind(segment) < model::BALL || model::kind(segment) == model::LAST_OF_BALL {
        integration::advance_position(model::segment(segment.index - select(0u, 2u, model::kind(segment) == model::LAST_OF_BALL)));
    }
}

// The links stay where they were placed until the next substep.
fn advance(base: model::Segment) {
    let h = settings::substep;
    let scale = work::load(base.index, fields::LEDGER).w;
    var drift = vec3f();
    if balance::keeps_momentum(base) {
        drift = balance::center_velocity(base.index);
        work::store_vector(base.index, fields::DESTINATION, work::vector(base.index, fields::DESTINATION) + h * drift);
    }
    for (var index = base.index; unrolled(index < base.end); index++) {
        let segment = model::segment(index);
        var velocity = spatial::scale(work::motion(index, work::VELOCITY), scale);
        velocity.linear += (1.0 - scale) * drift;
        work::store_motion(index, work::VELOCITY, velocity);
        if model::is_base(segment) {
            advance_base(index, velocity);
        } else if model::has_freedom(segment) {
            advance_axis(segment, scale);
        }
        if model::has(segment, model::HAS_BODY) {
            work::store_motion(index, fields::DELTA, spatial::scale(fields::at_center(index, velocity), h));
            work::store_vector(index, fields::SPUN, work::vector(index, fields::SPUN) + h * velocity.angular);
        }
    }
}

// Gives the links their last velocities, and raises any fault. The tree must have been placed for the last time.
fn finish(base: model::Segment) {
    var sums = vec2f();
    var fastest = 0.0;
    var is_finite = true;
    for (var index = base.index; unrolled(index < base.end); index++) {
        let segment = model::segment(index);
        if model::has(segment, model::HAS_BODY) {
            balance::take_correction(segment);
            let velocity = fields::at_center(index, work::motion(index, work::VELOCITY));
            let carried = node::velocity_at(work::motion(base.index, work::VELOCITY), fields::center(index) - work::vector(base.index, work::ORIGIN));
            fastest = max(fastest, length(velocity.linear - carried.linear));
            is_finite &= node::is_finite(work::motion(index, work::VELOCITY)) & math::is_finite(work::load(index, work::ROTATION).xyw);
            is_finite &= math::is_finite(work::vector(index, work::ORIGIN)) & math::is_finite(work::vector(base.index, fields::SHIFT));
            let speeds = abs(velocity.linear) / params.length_unit + abs(velocity.angular) + abs(work::load(index, work::ROTATION).w);
            let distances = abs(fields::center(index) + work::vector(base.index, fields::SHIFT)) / params.length_unit;
            sums += vec2f(speeds.x + speeds.y + speeds.z, distances.x + distances.y + distances.z);
        }
    }
    work::store(base.index, fields::FASTEST, vec4f(fastest));
    let means = sums / f32(base.end - base.index);
    commit::check_sizes(is_finite, vec3f(means.x), vec3f(means.y));
}

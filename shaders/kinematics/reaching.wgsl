// One step of damped least squares towards a pose, within the joints' limits. Lengths count in the chain's *reach*, so that
// a radian weighs the same for a robot of any size.
import package::common::math;
import package::kinematics::placing;
import package::state::{joint_graph, joint_state, node, spatial};
import package::trees::{kinematics, model, work};

// For each segment on the path. x: 1 if its freedom is one of the chain's. y: 1 while no limit holds it. z: the step that it
// would take if the pose did not matter. w: its step.
const STEP = work::DRIVE;

// The damping is this, plus a share of the squared error (Sugihara 2011).
const LEAST_DAMPING = 3e-5f;
const DAMPING_SHARE = 0.2f;
// The largest error that one step aims at.
const LONGEST_AIM = 0.5f;
// How often a step is found again, without the freedoms that it would take past a limit.
const LIMIT_PASSES = 3u;

struct Chain {
    // The site's segment, and its frame on that link.
    link: u32,
    position: vec3f,
    rotation: vec4f,
    reach: f32,
    // 1 if the rotation counts, and otherwise 0.
    turns: f32,
}

fn site(chain: Chain) -> kinematics::Frame {
    return kinematics::frame_on(chain.link, chain.position, chain.rotation);
}

// From the site to a goal, whose position is from the base body's.
fn error(chain: Chain, goal: kinematics::Frame) -> node::Motion {
    let now = site(chain);
    return node::Motion(goal.position - now.position, chain.turns * math::logarithm(math::compose(goal.rotation, math::conjugate(now.rotation))));
}

fn in_reaches(chain: Chain, motion: node::Motion) -> node::Motion {
    return node::Motion(motion.linear / chain.reach, motion.angular * chain.turns);
}

fn position(segment: model::Segment) -> f32 {
    return joint_state::position(work::load(segment.index, work::STATE));
}

// Solves a positive definite system by Cholesky's method in blocks, which stays precise near a singular pose.
fn solve(m: node::Response, given: node::Motion) -> node::Motion {
    let rows = transpose(m.coupling);
    let lever = mat3x3f(math::solve(m.linear, rows[0]), math::solve(m.linear, rows[1]), math::solve(m.linear, rows[2]));
    let linear = math::solve(m.linear, given.linear);
    let angular = math::solve(m.angular - m.coupling * lever, given.angular - m.coupling * linear);
    return node::Motion(linear - lever * angular, angular);
}

fn is_chosen(segment: model::Segment) -> bool {
    return work::load(segment.index, STEP).x != 0.0;
}

// The unit of a freedom's position.
fn unit(chain: Chain, segment: model::Segment) -> f32 {
    return select(1.0, chain.reach, model::kind(segment) == model::SLIDE);
}

// Finds each chosen freedom's step. The path must have been placed.
fn find_steps(chain: Chain, error: node::Motion) {
    let point = site(chain).position;
    var aim = in_reaches(chain, error);
    aim = spatial::scale(aim, LONGEST_AIM / max(sqrt(spatial::inner(aim, aim)), LONGEST_AIM));
    let damping = math::diagonal(vec3f(LEAST_DAMPING + DAMPING_SHARE * spatial::inner(aim, aim)));
    var is_held = true;
    for (var number = 0u; number < LIMIT_PASSES && is_held; number++) {
        var normal = node::Response(damping, damping, mat3x3f());
        var left = aim;
        for (var segment = model::segment(chain.link); model::climbs(segment); segment = model::segment(segment.parent)) {
            let own = work::load(segment.index, STEP);
            let column = spatial::scale(in_reaches(chain, placing::column(segment, point)), own.x);
            let is_free = own.y != 0.0 || number == 0u;
            let free = spatial::scale(column, select(0.0, unit(chain, segment), is_free));
            normal = spatial::plus_outer(normal, free, free);
            left = spatial::plus_scaled(left, column, -select(own.w, own.z, is_free));
        }
        let pull = solve(normal, left);
        is_held = false;
        for (var segment = model::segment(chain.link); model::climbs(segment); segment = model::segment(segment.parent)) {
            let own = work::load(segment.index, STEP);
            if own.x != 0.0 && (own.y != 0.0 || number == 0u) {
                let size = unit(chain, segment);
                let wanted = own.z + size * size * spatial::inner(in_reaches(chain, placing::column(segment, point)), pull);
                let room = joint_state::given_parameters(segment.axis_id).limits - position(segment);
                let step = clamp(wanted, room.x, room.y);
                is_held |= step != wanted;
                work::store(segment.index, STEP, vec4f(1.0, f32(step == wanted), own.z, step));
            }
        }
    }
}

// A ball's three positions are a rotation vector, which turns by its steps and stays within its cone.
fn stepped_ball(first: model::Segment) -> vec3f {
    let axes = kinematics::ball_axes(first.index);
    let now = math::exact_exponential(axes * kinematics::shortened(kinematics::of_ball(first.index, work::STATE, 0u)));
    var next = normalize(math::compose(now, math::exponential(axes * kinematics::of_ball(first.index, STEP, 3u))));
    let swung = math::rotate(next, axes[0]);
    let swing = cross(axes[0], swung);
    let excess = math::angle_of(length(swing), dot(axes[0], swung)) - joint_state::parameters(first.axis_id / 8u).cone;
    if excess > 0.0 && any(swing != vec3f()) {
        next = math::compose(math::exact_exponential(-excess * normalize(swing)), next);
    }
    return math::logarithm(next) * axes;
}

// Where a chosen freedom's step takes it.
fn stepped(segment: model::Segment) -> f32 {
    var next = position(segment) + work::load(segment.index, STEP).w;
    if model::kind(segment) >= model::BALL {
        let number = model::kind(segment) - model::BALL;
        next = dot(stepped_ball(model::segment(segment.index - number)), math::unit_axis(number));
    }
    let limits = joint_state::given_parameters(segment.axis_id).limits;
    return clamp(next, limits.x, limits.y);
}

// The chain to a frame on a body.
fn chain_to(body: u32, position: vec3f, rotation: vec4f, reach: f32, turns: f32) -> Chain {
    return Chain(joint_graph::segment_of(body), position, rotation, reach, turns);
}

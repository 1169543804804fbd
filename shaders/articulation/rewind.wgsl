// Continuous collision for articulations. A link cannot be put back by itself, so its whole tree goes back to the moment
// of the step at which the first of its cores met something. It keeps its velocities.
import package::variant;
import package::articulation::following;
import package::bodies::derive;
import package::common::{arena, math, tables};
import package::common::bindings::states;
import package::common::constants::REARRANGED;
import package::query::cores;
import package::state::{body, joint_state, node, progress};
import package::trees::{kinematics, model, stepped};

// From `rewind_trees` to `place_trees`, the last link of a tree that goes back has this motion bound.
const REWOUND = 2.0 * REARRANGED;

// An axis's reading as the step began.
fn start_quad(axis: u32) -> u32 {
    return arena::start(variant::AXIS_STARTS) + axis / 8u * variant::AXIS_STARTS_QUADS + axis % 8u;
}

fn position_at_start(index: u32) -> vec2f {
    return arena::load(start_quad(model::segment(index).axis_id)).xy;
}

fn position_now(index: u32) -> vec2f {
    return joint_state::reading(model::segment(index).axis_id).xy;
}

fn set_position(index: u32, position: vec2f) {
    let axis = model::segment(index).axis_id;
    joint_state::set_reading(axis, vec4f(position, joint_state::reading(axis).zw));
}

@compute @workgroup_size(variant::WORKGROUP)
fn note_starts(@builtin(global_invocation_id) id: vec3u) {
    let number = arena::enter_item(id);
    if number < stepped::count() && progress::is_due() {
        for (var index = stepped::base(number).index; index < stepped::base(number).end; index++) {
            let segment = model::segment(index);
            if model::has_freedom(segment) {
                arena::store(start_quad(segment.axis_id), joint_state::reading(segment.axis_id));
            }
        }
    }
}

fn rewind_ball(index: u32, undone: f32) {
    let before = vec3f(position_at_start(index).x, position_at_start(index + 1u).x, position_at_start(index + 2u).x);
    let after = math::exact_exponential(vec3f(position_now(index).x, position_now(index + 1u).x, position_now(index + 2u).x));
    let back = math::logarithm(math::compose(math::conjugate(after), math::exact_exponential(kinematics::shortened(before))));
    let turn = math::logarithm(normalize(math::compose(after, math::exact_exponential(undone * back))));
    set_position(index, vec2f(turn.x, 0.0));
    set_position(index + 1u, vec2f(turn.y, 0.0));
    set_position(index + 2u, vec2f(turn.z, 0.0));
}

// `undone` is the share of the step's motion to take back.
fn rewind_axis(segment: model::Segment, undone: f32) {
    let kind = model::kind(segment);
    if kind == model::BALL {
        rewind_ball(segment.index, undone);
    } else if kind == model::SLIDE || kind == model::HINGE {
        let now = position_now(segment.index);
        let position = now.x + undone * dot(position_at_start(segment.index) - now, vec2f(1.0, math::TAU));
        set_position(segment.index, select(vec2f(position, 0.0), joint_state::wound(position, now.y), kind == model::HINGE));
    }
}

fn rewind_base(index: u32, undone: f32, shift: vec3f) {
    let owner = body::load(index);
    let travel = node::load(index, node::TRAVEL);
    let rotation = normalize(math::compose(math::exact_exponential(-undone * travel.angular), owner.rotation));
    let arm = -math::rotate(rotation, tables::body(index).center_of_mass);
    states[body::state_index(index)].position = owner.center - undone * travel.linear + shift + arm;
    states[body::state_index(index)].rotation = rotation;
    states[body::state_index(index)].linear_velocity = node::velocity_at(node::load(index, node::VELOCITY), arm).linear;
}

@compute @workgroup_size(variant::WORKGROUP)
fn rewind_trees(@builtin(global_invocation_id) id: vec3u) {
    let number = arena::enter_item(id);
    if !progress::has_stepped() || number >= stepped::count() {
        return;
    }
    let base = stepped::base(number);
    var first = vec4f();
    for (var index = base.index; index < base.end; index++) {
        let segment = model::segment(index);
        if model::has(segment, model::HAS_BODY) && cores::is_swept(segment.body) && cores::setback(segment.body).w > first.w {
            first = cores::setback(segment.body);
        }
    }
    if first.w == 0.0 {
        return;
    }
    for (var index = base.index + 1u; index < base.end; index++) {
        rewind_axis(model::segment(index), first.w);
    }
    if stepped::floats(base) {
        rewind_base(base.body, first.w, first.xyz * vec3f(1.0, 1.0, f32(!variant::PLANAR)));
    }
    node::set_motion_bound(stepped::last_link(base.index), REWOUND);
}

// This is a pass of its own, as the trees' working memory lies where the setbacks do.
@compute @workgroup_size(variant::WORKGROUP)
fn place_trees(@builtin(global_invocation_id) id: vec3u) {
    let number = arena::enter_item(id);
    if !progress::has_stepped() || number >= stepped::count() || node::motion_bound(stepped::last_link(stepped::base(number).index)) != REWOUND {
        return;
    }
    let base = stepped::base(number);
    following::publish_links(base);
    for (var index = base.index; index < base.end; index++) {
        if model::has(model::segment(index), model::HAS_BODY) {
            derive::from_state(model::segment(index).body, false);
        }
    }
    progress::check_loops_ran();
}

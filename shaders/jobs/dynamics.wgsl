// Readings of Jacobians, the mass matrix and the bias forces, in the order of MuJoCo's `qvel`. The first kernel prepares
// every tree, and the second then only reads it.
//
// A record's list has each free body that is in no tree, followed by its first column. Then comes a `DynamicsRecord`.
import package::variant;
import package::bodies::derive;
import package::common::{math, settings, tables};
import package::common::bindings::params;
import package::common::constants::NONE;
import package::jobs::job::{enter, job, put_vector, word, Invocation};
import package::jobs::records;
import package::jobs::records::{put_number, Record, Team};
import package::kinematics::{inverse_dynamics, placing};
import package::state::{joint_graph, joint_state, node, progress, spatial};
import package::trees::{dynamics, kinematics, model, stepped, work};

// Where the numbers go, and what the record says of them.
var<private> place: u32;
var<private> own: DynamicsRecord;

@compute @workgroup_size(variant::WORKGROUP)
fn prepare_trees(at: Invocation) {
    let number = enter(at, job.tree_count);
    if number == NONE {
        return;
    }
    let base = stepped::base(number);
    _ = placing::take_up(base);
    for (var index = base.index; index < base.end; index++) {
        kinematics::place(model::segment(index));
        // As in MuJoCo, what a body's gravity scale adds is no bias but a force of its own.
        inverse_dynamics::weigh(model::segment(index), 0.0, false);
    }
    for (var index = base.end - 1u; index > base.index; index--) {
        _ = inverse_dynamics::hand_up(model::segment(index), 0.0);
    }
}

// The first of a segment's columns, or NONE if it has none.
fn column_of(segment: model::Segment) -> u32 {
    return word(own.columns + segment.index);
}

// The motion for a unit of one of a free body's six velocities.
fn free_direction(rotation: vec4f, number: u32) -> node::Motion {
    return node::Motion(spatial::unit(number).linear, math::rotate(rotation, spatial::unit(number).angular));
}

fn put_column(column: u32, motion: node::Motion) {
    for (var line = 0u; line < 6u; line++) {
        put_number(place + line * own.width + column, spatial::component(motion, line));
    }
}

fn jacobian() {
    var column = own.free_column;
    var owner = derive::public_state(own.body);
    var arm = math::rotate(owner.rotation, own.position);
    let link = joint_graph::segment_of(own.body);
    if link != NONE {
        arm = kinematics::frame_on(link, own.position, math::NO_ROTATION).position;
        var segment = model::segment(link);
        for (; model::climbs(segment); segment = model::segment(segment.parent)) {
            if model::has_freedom(segment) {
                put_column(column_of(segment), placing::column(segment, arm));
            }
        }
        column = column_of(segment);
        owner = derive::public_state(segment.body);
    }
    for (var number = 0u; number < 6u && column != NONE; number++) {
        put_column(column + number, node::velocity_at(free_direction(owner.rotation, number), arm));
    }
}

fn put_both(first: u32, second: u32, value: f32) {
    put_number(place + first * own.width + second, value);
    put_number(place + second * own.width + first, value);
}

// The entries among a free body's own six columns, from the inertia and the bias force about its origin.
fn put_free(kind: u32, column: u32, rotation: vec4f, whole: dynamics::Articulated) {
    if kind == records::BIAS_FORCES {
        put_vector(place + column, whole.impulse.linear);
        put_vector(place + column + 3u, math::rotate(math::conjugate(rotation), whole.impulse.angular));
        return;
    }
    for (var number = 0u; number < 6u; number++) {
        put_against_free(column + number, column, rotation, spatial::apply(whole.inertia, free_direction(rotation, number)));
    }
}

fn put_against_free(column: u32, free_column: u32, rotation: vec4f, momentum: node::Motion) {
    let turned = node::Motion(momentum.linear, math::rotate(math::conjugate(rotation), momentum.angular));
    for (var number = 0u; number < 6u; number++) {
        put_both(column, free_column + number, spatial::component(turned, number));
    }
}

// A freedom's entries with itself and with all that carry it (the composite rigid body algorithm).
fn put_inertias(of_segment: model::Segment, inertia: node::Response) {
    let column = column_of(of_segment);
    var momentum = spatial::apply(inertia, placing::direction(of_segment));
    var armature = inverse_dynamics::armature(of_segment);
    var segment = of_segment;
    for (; model::climbs(segment); segment = model::segment(segment.parent)) {
        if model::has_freedom(segment) {
            put_both(column, column_of(segment), spatial::inner(placing::direction(segment), momentum) + armature);
        }
        momentum = spatial::impulse_about(momentum, work::vector(segment.index, work::OFFSET));
        armature = 0.0;
    }
    if column_of(segment) != NONE {
        put_against_free(column, column_of(segment), work::load(segment.index, work::ROTATION), momentum);
    }
}

fn add_coupled_armatures() {
    for (var slot = 0u; slot < params.joint_slots; slot++) {
        let terms = select(vec2u(), joint_graph::record(slot).terms, joint_graph::has(joint_graph::joint(slot), joint_graph::COUPLING));
        let count = terms.y - terms.x;
        for (var pair = 0u; pair < count * count; pair++) {
            let first = joint_graph::term(terms.x + pair / count);
            let second = joint_graph::term(terms.x + pair % count);
            if first.segment != NONE && second.segment != NONE {
                let at = place + word(own.columns + first.segment) * own.width + word(own.columns + second.segment);
                put_number(at, bitcast<f32>(word(at)) + joint_state::given_parameters(joint_state::axis_id(slot, 0u)).armature * first.weight * second.weight);
            }
        }
    }
}

fn of_lone_body(index: u32) -> dynamics::Articulated {
    let shown = derive::public_state(index);
    let body = tables::body(index);
    let axes = math::axes_of(shown.rotation);
    let arm = axes * body.center_of_mass;
    let moments = axes * math::symmetric(body.moments, body.products) * transpose(axes);
    let inertia = node::Response(math::diagonal(vec3f(body.mass)), spatial::plus_point(moments, body.mass, arm), math::skew(body.mass * arm));
    return dynamics::Articulated(inertia, inverse_dynamics::needed(body, moments, arm, shown.angular_velocity, node::Motion(), settings::gravity));
}

fn of_every_freedom(record: Record) {
    for (var number = 0u; number < record.count; number += 2u) {
        let index = records::listed(record, number);
        put_free(record.kind, records::listed(record, number + 1u), derive::public_state(index).rotation, of_lone_body(index));
    }
    for (var index = 0u; index < own.segment_count; index++) {
        let segment = model::segment(index);
        if column_of(segment) == NONE {
            continue;
        }
        let whole = dynamics::articulated(segment, true);
        if model::is_base(segment) {
            put_free(record.kind, column_of(segment), work::load(index, work::ROTATION), whole);
        } else if record.kind == records::BIAS_FORCES {
            put_number(place + column_of(segment), spatial::inner(placing::direction(segment), whole.impulse));
        } else {
            put_inertias(segment, whole.inertia);
        }
    }
    if variant::COUPLINGS && record.kind == records::MASS_MATRIX {
        add_coupled_armatures();
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn read_dynamics(at: Team) {
    let run = records::run_of(at, job.dynamics_runs);
    if !records::enter(at) {
        return;
    }
    for (var start = run.x; start < run.y;) {
        let record = records::load(start);
        place = record.place;
        own = load_dynamics_record(records::tail(record));
        if record.kind == records::JACOBIAN {
            jacobian();
        } else {
            of_every_freedom(record);
        }
        start = record.end;
    }
    progress::check_loops_ran();
}

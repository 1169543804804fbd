// All that passes between a tree and the rest of the step's memory.
//
// These run in loops even for a resident forest. A software driver turns each load and store into dozens of branches,
// and with hundreds of those in straight-line code, among all of a tree's live values, it compiles for minutes.
import package::plan;
import package::articulation::{segments, work};
import package::articulation::work::{ALL, LINKS, ROOTS};
import package::bodies::{body, commit as body_commit, loads};
import package::common::{arena, math, settings, tables};
import package::common::constants::NONE;
import package::joints::{drive, linkage, state};
import package::media::forces;
import package::particles::carriers;
import package::solver::{integrate, node, spatial};

// From a link's centre at the start of the step to where it has been placed.
fn travel_of(segment: segments::Segment, start: body::Body) -> vec3f {
    let index = segment.index;
    let from_root = work::pick(ROOTS, segment.root, work::TRAVEL).xyz + work::pick(LINKS, index, work::ORIGIN).xyz + work::pick(LINKS, index, work::ARM).xyz;
    return (body::load(segments::mount(segment.root).body).center - start.center) + from_root;
}

fn soak(segment: segments::Segment) {
    let index = segment.index;
    var impulse = node::Motion();
    if segments::has(segment, segments::HAS_BODY) {
        var posed = body::load(segments::mount(index).body);
        posed.center += travel_of(segment, posed);
        posed.rotation = work::pick(LINKS, index, work::ROTATION);
        let velocity = node::velocity_at(work::pick_motion(LINKS, index, work::VELOCITY), work::pick(LINKS, index, work::ARM).xyz);
        impulse = spatial::scale(forces::on_body(posed, velocity, tables::body(posed.node)), settings::substep);
    }
    work::put(LINKS, index, work::FLUID, vec4f(impulse.linear, 0.0));
    work::put(LINKS, index, work::FLUID + 1u, vec4f(impulse.angular, 0.0));
}

fn fetch_link(segment: segments::Segment, mount: segments::Mount) {
    let index = segment.index;
    let parameters = tables::body(mount.body);
    var force = node::Motion(parameters.mass * tables::gravity_on(parameters), vec3f());
    if (body::load(mount.body).flags & (body::FORCED | body::TORQUED)) != 0u {
        force = node::add(force, node::Motion(loads::force(mount.body), loads::torque(mount.body)));
    }
    if plan::PARTICLES && !plan::IN_JOB {
        force = spatial::plus_scaled(force, carriers::motion(mount.body, carriers::LOAD), settings::substep_rate);
    }
    var damping = vec2f();
    if plan::DAMPING {
        damping = vec2f(integrate::kept_by_damping(parameters.linear_damping), integrate::kept_by_damping(parameters.angular_damping)) - 1.0;
    }
    work::put(LINKS, index, work::OWN_ARM, vec4f(parameters.center_of_mass - mount.anchor, parameters.mass));
    work::put(LINKS, index, work::OWN_MOMENTS, vec4f(parameters.moments, 0.0));
    work::put(LINKS, index, work::OWN_MOMENTS + 1u, vec4f(parameters.products, 0.0));
    work::put(LINKS, index, work::LOAD, vec4f(force.linear * settings::substep, damping.x));
    work::put(LINKS, index, work::LOAD + 1u, vec4f(force.angular * settings::substep, damping.y));
}

fn fetch_parameters(segment: segments::Segment) {
    let index = segment.index;
    let mount = segments::mount(index);
    var offset = mount.offset;
    if segment.parent == segment.root {
        offset -= tables::body(segments::mount(segment.root).body).center_of_mass;
    }
    work::put(ALL, index, work::REST_OFFSET, vec4f(offset, 0.0));
    work::put(ALL, index, work::REST_ROTATION, mount.rotation);
    work::put(ALL, index, work::DIRECTION, vec4f(mount.direction, 0.0));
    fetch_link(segment, mount);
    let parameters = drive::parameters(mount.axis);
    work::put(ALL, index, work::AXIS_PARAMETERS, parameters.limits);
    work::put(ALL, index, work::AXIS_PARAMETERS + 1u, parameters.spring);
    work::put(ALL, index, work::AXIS_PARAMETERS + 2u, parameters.gains);
    work::put(ALL, index, work::AXIS_PARAMETERS + 3u, parameters.commands);
}

fn fetch_state(segment: segments::Segment) {
    let mount = segments::mount(segment.index);
    var base = mat4x4f();
    if segments::is_root(segment) {
        let velocity = node::load(mount.body, node::VELOCITY);
        let ledger = vec4f(arena::load(state::row(mount.axis / 8u, state::SWITCH)).zw, 0.0, 1.0);
        base = mat4x4f(body::load(mount.body).rotation, vec4f(velocity.linear, 0.0), vec4f(velocity.angular, 0.0), ledger);
    }
    let root = select(NONE, segment.index, segments::is_root(segment));
    work::put(ROOTS, root, work::ROTATION, base[0]);
    work::put(ROOTS, root, work::VELOCITY, base[1]);
    work::put(ROOTS, root, work::VELOCITY + 1u, base[2]);
    work::put(ROOTS, root, work::LEDGER, base[3]);
    let moving = select(NONE, segment.index, segments::has_axis(segment));
    let reading = state::reading(mount.axis);
    work::put(ALL, moving, work::STATE, reading);
    work::put(ALL, moving, work::IMPULSES, vec4f(vec2f(state::commands(mount.axis).w, reading.w) * settings::substep, 0.0, 0.0));
}

fn take_back_rows(index: u32, first: u32) {
    work::put(ALL, index, first, bitcast<vec4f>(arena::load_scratch(work::scratch_row(index, first))));
    work::put(ALL, index, first + 1u, bitcast<vec4f>(arena::load_scratch(work::scratch_row(index, first + 1u))));
}

// At the start of a step, and for a resident forest of every dispatch. Registers start as zeros.
fn take_up(segment: segments::Segment, starts_step: bool) {
    fetch_parameters(segment);
    if !plan::RESIDENT {
        work::store_motion(segment.index, work::PUSH, node::Motion());
        work::store_vector(segment.index, work::SPUN, vec3f());
        work::store_vector(segment.index, work::DESTINATION, vec3f());
    }
    if starts_step {
        fetch_state(segment);
    } else if plan::RESIDENT && plan::SPLIT_STEP {
        take_back_rows(segment.index, 0u);
        take_back_rows(segment.index, 2u);
        take_back_rows(segment.index, 4u);
        take_back_rows(segment.index, 6u);
        take_back_rows(segment.index, 8u);
    }
}

fn set_aside_rows(index: u32, first: u32) {
    arena::store_scratch(work::scratch_row(index, first), bitcast<vec4u>(work::pick(ALL, index, first)));
    arena::store_scratch(work::scratch_row(index, first + 1u), bitcast<vec4u>(work::pick(ALL, index, first + 1u)));
}

// Leaves the ten rows that outlast a substep for the next dispatch.
fn set_aside(segment: segments::Segment) {
    set_aside_rows(segment.index, 0u);
    set_aside_rows(segment.index, 2u);
    set_aside_rows(segment.index, 4u);
    set_aside_rows(segment.index, 6u);
    set_aside_rows(segment.index, 8u);
}

// Tells joints and particles how far a link has come since the step began, and how its path bends in this substep. That goes in the
// field of the unpushed velocity, for which a link has no use.
fn show(segment: segments::Segment) {
    let index = segment.index;
    let start = body::load(segments::mount(index).body);
    if !segments::has(segment, segments::HAS_BODY) || start.asleep {
        return;
    }
    node::store(start.node, node::TRAVEL, node::Motion(travel_of(segment, start), work::pick(LINKS, index, work::SPUN).xyz));
    arena::store(node::row(start.node) + node::TURN, math::compose(work::pick(LINKS, index, work::ROTATION), math::conjugate(start.rotation)));
    node::store(start.node, node::UNPUSHED, work::pick_motion(LINKS, index, work::STRIDE));
}

// Once UPWARD holds the impulse that each segment has had from its parent.
fn add_reaction(segment: segments::Segment, first: bool) {
    if segments::has(segment, segments::ENDS_JOINT) {
        let joint = linkage::joint(segments::mount(segment.index).axis / 8u);
        state::add_to_total(joint.slot, work::pick_motion(ALL, segment.index, work::UPWARD), first && !linkage::has(joint, linkage::IN_ROUNDS));
    }
}

// The base has been committed by now, unless this is the base.
fn commit_link(segment: segments::Segment, link: u32, before: body::Body) {
    let index = segment.index;
    let arm = work::pick(LINKS, index, work::ARM).xyz;
    let place = work::pick(LINKS, index, work::ORIGIN).xyz + arm;
    let moved = select(vec3f(), work::pick(ROOTS, index, work::TRAVEL).xyz, segments::is_root(segment));
    let center = body::load(segments::mount(segment.root).body).center + (place + moved);
    let rotation = work::pick(LINKS, index, work::ROTATION);
    let velocity = node::velocity_at(work::pick_motion(LINKS, index, work::VELOCITY), arm);
    let travel = node::Motion(center - before.center, work::pick(LINKS, index, work::SPUN).xyz);
    let reach = tables::body(link).reach;
    body::store(link, center, rotation, before.flags & ~body::LIGHTENED);
    node::store(link, node::VELOCITY, velocity);
    node::store_with_spare(link, node::TRAVEL, travel, vec2f(body_commit::surprise_of(velocity, travel, reach), reach));
    node::set_leeway(link, settings::time_step * work::pick(ROOTS, segment.root, work::FASTEST).x);
    body_commit::publish(link, before.flags, center, rotation, velocity);
}

// Puts down the state between steps.
fn commit(segment: segments::Segment) {
    let index = segment.index;
    let mount = segments::mount(index);
    let before = body::load(mount.body);
    // A resident forest steps even its sleeping trees, and that is dropped here.
    if !before.enabled || segments::sleeps(segment.root) {
        return;
    }
    if segments::has(segment, segments::HAS_BODY) {
        commit_link(segment, mount.body, before);
    }
    if segments::is_root(segment) {
        arena::store_back(state::row(mount.axis / 8u, state::SWITCH), work::pick(ROOTS, index, work::LEDGER).xy);
    } else if segments::has_axis(segment) {
        let impulses = work::pick(ALL, index, work::IMPULSES);
        state::set_reading(mount.axis, vec4f(work::pick(ALL, index, work::STATE).xyz, impulses.w / settings::time_step));
        arena::store_back(state::axis_row(mount.axis, state::COMMANDS), vec2f(state::commands(mount.axis).z, impulses.x * settings::substep_rate));
    }
}

// The second half of a fused step: the substeps of soft TGS (Erin Catto's soft step) from `arguments.x` up to
// `arguments.y`. The warm start comes before the first substep, and the commit after the last.
import package::variant;
import package::articulation::stages;
import package::colouring::colours;
import package::common::{settings, team};
import package::common::bindings::{arguments, params};
import package::fused::{prefetch, trees};
import package::impacts::reflections;
import package::joints::{colours as joint_colours, commit as joint_commit};
import package::solver::{commit, integrate, lists, sweep};
import package::state::{body, joint_graph, node, progress};
import package::trees::lanes;

// One past the last list that holds a contact, in any environment of the workgroup.
fn lists_in_use(running: bool) -> u32 {
    if !variant::COLOURED {
        return 1u + u32(variant::OVERFLOWS);
    }
    var end = 0u;
    if running && team::lane == 0u {
        for (var list = 0u; list <= colours::OVERFLOW; list++) {
            end = select(end, list + 1u, colours::count(list) != 0u);
        }
    }
    return team::largest(end);
}

// Takes the velocities into workgroup memory, or puts them back.
fn move_velocities(nodes: u32, inwards: bool) {
    for (var index = team::lane; index < min(nodes, variant::SHARED_NODES); index += variant::LANES) {
        if inwards {
            node::store(index, node::VELOCITY, node::load_from_arena(index, node::VELOCITY));
        } else {
            node::store_in_arena(index, node::VELOCITY, node::load(index, node::VELOCITY));
        }
    }
}

fn solve_contacts(list_count: u32, running: bool, kind: u32) {
    @if(free_bodies) {
        for (var list = 0u; list < list_count; list++) {
            lists::solve(list, team::lane, select(0u, colours::count(list), running), variant::LANES, kind);
            team::sync();
        }
    }
    @if(articulations) trees::solve_contacts(kind);
}

fn each_joint(running: bool, warming: bool, biased: bool, first_substep: bool) {
    @if(joints) {
        for (var colour = 0u; colour < joint_graph::header().colour_count; colour++) {
            joint_colours::visit(colour, team::lane, select(0u, joint_colours::count(colour), running), variant::LANES, warming, biased, first_substep);
            team::sync();
        }
    }
}

fn warm_start(list_count: u32, running: bool) {
    each_joint(running, true, true, true);
    @if(free_bodies) {
        for (var list = 0u; list < list_count; list++) {
            lists::warm_start(list, team::lane, select(0u, colours::count(list), running), variant::LANES);
            team::sync();
        }
    }
    @if(articulations) trees::warm_start();
}

fn commit_joints(sound: bool) {
    @if(articulations) trees::commit(sound);
    @if(joints || articulations) {
        if joint_commit::is_needed() {
            for (var slot = team::lane; slot < select(0u, params.joint_slots, sound); slot += variant::LANES) {
                joint_commit::commit(slot);
            }
        }
        team::sync();
    }
}

fn finish(running: bool, nodes: u32) {
    @if(articulations) stages::end_step();
    commit::check_each(team::lane, nodes);
    if running {
        progress::check_loops_ran();
    }
    team::sync();
    let sound = select(0u, nodes, progress::counter(progress::FAULTS) == 0u);
    for (var index = team::lane; index < sound; index += variant::LANES) {
        commit::commit(index);
    }
    team::sync();
    if variant::MERGING {
        for (var index = team::lane; index < sound; index += variant::LANES) {
            commit::follow(index);
        }
        team::sync();
    }
    commit_joints(sound != 0u);
    if select(running, progress::is_due(), variant::RESTING) && team::lane == 0u {
        progress::check_loops_ran();
        progress::finish_step();
    }
}

@compute @workgroup_size(variant::TILE * variant::LANES)
fn solve(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) invocation: u32) {
    team::enter(tile.x, invocation);
    let running = progress::running();
    @if(articulations) { lanes::is_idle = !running; }
    if variant::LANES == 1u && running {
        prefetch::tile(true);
    }
    let nodes = select(0u, params.body_slots, running);
    @if(shared_nodes) {
        move_velocities(nodes, true);
        team::sync();
    }
    let list_count = lists_in_use(running);
    @if(!articulations) {
        if arguments.x == 0u {
            warm_start(list_count, running);
        }
    }
    // Both halves of a substep share one loop body, so that the contact solver is compiled once.
    for (var half = 2u * arguments.x; half < 2u * arguments.y; half++) {
        let biased = half % 2u == 0u;
        settings::substep_number = half / 2u;
        @if(articulations) {
            if biased {
                trees::begin_substep(half == 0u);
            }
            if half == 0u {
                warm_start(list_count, running);
            }
        }
        @if(restitution) {
            if biased {
                reflections::resolve(running, list_count, half == 0u);
            }
        }
        if variant::MERGING && variant::MEDIA {
            for (var index = team::lane; index < select(0u, nodes, biased); index += variant::LANES) {
                integrate::gather_fluid(index, half == 0u);
            }
            team::sync();
        }
        for (var index = body::WORLD + 1u + team::lane; variant::FREE_BODIES && index < nodes; index += variant::LANES) {
            if biased {
                integrate::velocities(index, half == 0u);
            } else {
                integrate::positions(index, half == 1u, half + 1u == 2u * params.substeps);
            }
        }
        team::sync();
        let relax = select(sweep::RELAX, sweep::LAST_RELAX, half + 1u == 2u * params.substeps);
        each_joint(running, false, biased, half < 2u);
        solve_contacts(list_count, running, select(relax, sweep::BIASED, biased));
        @if(articulations) stages::end_sweep(biased, !biased, half < 2u);
    }
    if arguments.y == params.substeps {
        finish(running, nodes);
    } else if running {
        progress::check_loops_ran();
    }
    @if(shared_nodes) {
        team::sync();
        move_velocities(nodes, false);
    }
}

// The second half of a fused step, the substeps of soft TGS, written out for one scene's trees. It is like
// `solve.wgsl`, but keeps the trees in registers throughout, and has all contacts in one chain. Only the flattener can
// compile it.
//
// The loops are arranged for the compiler: the sweeps share one body, and what a substep works out before them is not
// carried between iterations or out of any loop.
import package::variant;
import package::articulation::{chains, stages};
import package::common::{arena, settings};
import package::common::bindings::params;
import package::fused::prefetch;
import package::impacts::{contacts, reflections};
import package::joints::{colours as joint_colours, commit as joint_commit};
import package::solver::{commit, integrate, sweep};
import package::state::{body, joint_graph, progress};

// The sweeps of a substep. There may be any number of passes over impacts.
const IMPACTS = 0u;
const BIASED = 1u;
const RELAX = 2u;

fn each_joint(warming: bool, biased: bool, first: bool) {
    @if(joints) {
        for (var colour = 0u; colour < joint_graph::header().colour_count; colour++) {
            joint_colours::visit(colour, 0u, joint_colours::count(colour), 1u, warming, biased, first);
        }
    }
}

fn each_contact(warming: bool, kind: u32) {
    var number = 0u;
    loop {
        let chain = select(0u, chains::SHARED, variant::OVERFLOWS && number != 0u);
        if warming {
            chains::warm_start(chain);
        } else {
            chains::solve(chain, kind);
        }
        number++;
        continuing {
            break if !variant::OVERFLOWS || number == 2u;
        }
    }
}

fn solve_constraints(biased: bool, first: bool, last: bool) {
    for (var index = 0u; variant::MERGING && variant::MEDIA && biased && index < params.body_slots; index++) {
        integrate::gather_fluid(index, first);
    }
    for (var index = body::WORLD + 1u; variant::FREE_BODIES && index < params.body_slots; index++) {
        if biased {
            integrate::velocities(index, first);
        } else {
            integrate::positions(index, first, last);
        }
    }
    each_joint(false, biased, first);
    each_contact(false, select(select(sweep::RELAX, sweep::LAST_RELAX, last), sweep::BIASED, biased));
}

fn substep(first: bool, last: bool) {
    stages::factor();
    if first {
        each_joint(true, true, true);
        each_contact(true, 0u);
    }
    var stage = BIASED;
    var now = contacts::Pass();
    @if(restitution) {
        if reflections::is_due(true) {
            stage = IMPACTS;
            now = reflections::begin(true, first);
        }
    }
    loop {
        let is_impact = variant::RESTITUTION && stage == IMPACTS;
        if is_impact {
            @if(restitution) {
                reflections::each_joint(now);
                for (var number = 0u; number <= u32(variant::OVERFLOWS); number++) {
                    reflections::each_in_chain(select(0u, chains::SHARED, number != 0u), now);
                }
            }
        } else {
            solve_constraints(stage == BIASED, first, last);
        }
        if !is_impact || reflections::has_pushed_link(now) {
            stages::end_sweep(stage == BIASED, stage == RELAX, first);
        }
        if is_impact {
            now = reflections::after(now);
            if now.number == 0u {
                @if(restitution) reflections::end(true, first);
            }
        }
        stage += u32(!is_impact || now.number == 0u);
        continuing {
            break if stage > RELAX;
        }
    }
}

fn finish() {
    @if(free_bodies) commit::check_each(0u, params.body_slots);
    progress::check_loops_ran();
    if progress::counter(progress::FAULTS) == 0u {
        for (var index = 0u; index < params.body_slots; index++) {
            commit::commit(index);
        }
        for (var index = 0u; variant::MERGING && index < params.body_slots; index++) {
            commit::follow(index);
        }
        stages::commit();
        for (var slot = 0u; joint_commit::is_needed() && slot < params.joint_slots; slot++) {
            joint_commit::commit(slot);
        }
    }
    progress::check_loops_ran();
    progress::finish_step();
}

@compute @workgroup_size(variant::UNROLLED_WORKGROUP)
fn solve(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.x);
    if !progress::running() {
        if variant::RESTING && progress::is_due() {
            progress::finish_step();
        }
        return;
    }
    prefetch::tile(true);
    stages::take_up();
    for (var number = 0u; number <= params.substeps; number++) {
        settings::substep_number = number;
        stages::place(number == 0u, number == params.substeps);
        if number == params.substeps {
            stages::finish();
        } else {
            substep(number == 0u, number + 1u == params.substeps);
        }
    }
    finish();
}

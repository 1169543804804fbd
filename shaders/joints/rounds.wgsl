// Runs a sweep over part of a round, for either schedule. The host sorts the free-form joints into rounds of runs: one
// invocation solves a run in turn, and no two runs of a round move the same body or tree.
import package::plan;
import package::common::tables;
import package::common::constants::NONE;
import package::joints::{coupling, geometry, point, solve, thruster};
import package::state::linkage;

fn start(round: u32) -> u32 {
    return tables::topology_word(linkage::header().rounds + round);
}

fn count(round: u32) -> u32 {
    return start(round + 1u) - start(round);
}

fn act(joint: linkage::Joint, warming: bool, biased: bool, first_substep: bool) {
    @if(thrusters) {
        if linkage::has(joint, linkage::THRUSTER) {
            thruster::visit(joint, warming, biased, first_substep);
            return;
        }
    }
    if plan::COUPLINGS && linkage::has(joint, linkage::COUPLING) {
        coupling::visit(joint, warming, biased, first_substep);
    } else if point::suits(joint) {
        if warming {
            point::warm_start(joint);
        } else {
            point::solve(joint, biased, first_substep);
        }
    } else if warming {
        solve::warm_start(joint);
    } else {
        solve::solve(joint, biased, first_substep);
    }
}

// `first_substep` must be set for a warm start.
fn visit(round: u32, first: u32, end: u32, stride: u32, warming: bool, biased: bool, first_substep: bool) {
    if first >= end {
        return;
    }
    var index = first;
    var slot = tables::topology_word(start(round) + index);
    loop {
        let joint = linkage::joint(slot);
        if !geometry::sleeps(joint) {
            act(joint, warming, biased, first_substep);
        }
        index += select(0u, stride, joint.next == NONE);
        slot = select(joint.next, tables::topology_word(start(round) + min(index, end - 1u)), joint.next == NONE);
        continuing {
            break if index >= end;
        }
    }
}

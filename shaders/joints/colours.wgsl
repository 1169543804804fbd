// Runs a Gauss-Seidel sweep over part of a colour of free-form joints, for either schedule. The host sorts the joints
// into colours of *runs*: one invocation solves a run in turn, and no two runs of a colour move the same body or tree.
import package::variant;
import package::common::tables;
import package::common::constants::NONE;
import package::common::bindings::params;
import package::joints::{cable, coupling, geometry, point, solve, thruster};
import package::state::joint_graph;

fn start(colour: u32) -> u32 {
    return tables::topology_word(joint_graph::header().colours + colour);
}

fn count(colour: u32) -> u32 {
    return start(colour + 1u) - start(colour);
}

// The first slot of a run.
fn first_of(colour: u32, run: u32) -> u32 {
    return tables::topology_word(start(colour) + run);
}

fn act(joint: joint_graph::Joint, warming: bool, biased: bool, first_substep: bool) {
    @if(thrusters) {
        if joint_graph::has(joint, joint_graph::THRUSTER) {
            thruster::visit(joint, warming, biased, first_substep);
            return;
        }
    }
    if joint_graph::is_cable(joint) {
        cable::visit(joint, warming, biased, first_substep);
    } else if variant::COUPLINGS && joint_graph::has(joint, joint_graph::COUPLING) {
        coupling::visit(joint, warming, biased, first_substep);
    } else if warming {
        if point::suits(joint) {
            point::warm_start(joint);
        } else {
            solve::warm_start(joint);
        }
    } else if point::is_chosen(joint) {
        point::solve(joint, biased);
    } else {
        solve::solve(joint, biased, first_substep);
    }
}

// `first_substep` must be set for a warm start.
fn visit(colour: u32, first: u32, end: u32, stride: u32, warming: bool, biased: bool, first_substep: bool) {
    if first >= end {
        return;
    }
    var index = first;
    var slot = first_of(colour, index);
    var visits = 0u;
    loop {
        let joint = joint_graph::joint(slot);
        if !geometry::sleeps(joint) {
            act(joint, warming, biased, first_substep);
        }
        index += select(0u, stride, joint.next == NONE);
        slot = select(joint.next, first_of(colour, min(index, end - 1u)), joint.next == NONE);
        continuing {
            visits++;
            break if index >= end || visits == params.joint_slots;
        }
    }
}

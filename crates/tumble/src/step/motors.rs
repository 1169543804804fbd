//! The passes that work out motors' commands: end effectors, and then the motors' dynamics.

use super::Step;
use super::pass::Pass;
use tumble_shaders::kernels;

pub fn passes(Step { config, topology, .. }: Step) -> Vec<Pass> {
    let joints = if config.features.motor_dynamics { config.joint_slots } else { 0 };
    let effectors =
        Pass::new("effectors", kernels::kinematics::effectors::DRIVE_EFFECTORS, config.listed.effectors.min(1), [0; 3]);
    vec![
        effectors.taking(4 * config.listed.effectors * topology.joint_graph.segment_count),
        Pass::new("motors", kernels::joints::motor_dynamics::APPLY_DYNAMICS, joints, [0; 3]),
    ]
}

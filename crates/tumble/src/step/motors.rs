//! The pass that applies motors' dynamics.

use super::pass::Pass;
use crate::layout::config::Config;
use tumble_shaders::kernels;

pub fn passes(config: &Config) -> Vec<Pass> {
    let joints = if config.features.motor_dynamics { config.joint_slots } else { 0 };
    vec![Pass::new("motors", kernels::joints::motor_dynamics::APPLY_DYNAMICS, joints, [0; 3])]
}

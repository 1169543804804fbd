//! Which jobs run as one dispatch of `shaders/jobs/chain.wgsl`.

use crate::Gpu;
use crate::layout::config::Config;
use crate::runtime::buffers::Buffers;
use tumble_shaders::contract::chain;
use tumble_shaders::kernels::jobs::{derive, drive, joints, noise, transfer, trees};
use tumble_shaders::{Kernel, WORKGROUP};

/// The slots of bodies and colliders that one invocation may have to go through.
const MOST_SLOTS: u32 = 256;

const BITS: [(Kernel, u32); 10] = [
    (noise::ADD_NOISE, chain::ADD_NOISE),
    (transfer::CLEAR_REGIONS, chain::CLEAR_REGIONS),
    (drive::RESTART_BODIES, chain::RESTART_BODIES),
    (joints::RESTART_JOINTS, chain::RESTART_JOINTS),
    (drive::DRIVE_BODIES, chain::DRIVE_BODIES),
    (joints::WRITE_AXES, chain::WRITE_AXES),
    (trees::FOLLOW_JOINTS, chain::FOLLOW_JOINTS),
    (derive::DERIVE_BODIES, chain::DERIVE_BODIES),
    (derive::DERIVE_BOXES, chain::DERIVE_BOXES),
    (derive::DERIVE_FIXED_BOXES, chain::DERIVE_FIXED_BOXES),
];

/// Whether chains are worth their compilation: in a batch of small environments on a CPU, which resets some of them at
/// every step.
pub fn pays(gpu: &Gpu, config: &Config, envs: usize) -> bool {
    let is_small = config.body_slots + config.collider_slots <= MOST_SLOTS && gpu.loop_budget().is_none();
    envs >= WORKGROUP as usize && is_small && config.mapping.has_cpu_plan()
}

/// The bits of a job's kernels, if a chain can stand for them all.
pub fn bits(buffers: &Buffers, kernels: impl ExactSizeIterator<Item = Kernel>) -> Option<u32> {
    if kernels.len() < 2 || !pays(&buffers.gpu, &buffers.config, buffers.shared.env_count) {
        return None;
    }
    kernels.into_iter().try_fold(0, |earlier, kernel| {
        BITS.iter().find(|&&(own, bit)| own == kernel && bit > earlier).map(|(_, bit)| earlier | bit)
    })
}

//! The passes that build the tree of `shaders/scenery`, and those of continuous collision.

use crate::config::Config;
use crate::job::Task;
use crate::pipelines::Kernel;
use crate::program::Pass;
use tumble_shaders::Module;

const MOST_ROOTS: u32 = 16;
const JOB_KERNELS: [&str; 5] = ["build_leaves", "build_level_1", "build_level_2", "build_level_3", "build_level_4"];

/// Each level with its nodes.
pub fn levels(config: &Config) -> impl Iterator<Item = (u32, u32)> {
    let above = |&nodes: &u32| (nodes > MOST_ROOTS).then(|| nodes.div_ceil(8));
    (0..).zip(std::iter::successors(Some(config.collider_slots), above).take(JOB_KERNELS.len()))
}

/// Without particles it is used only between steps, and so shares the rows of every other region of scratch.
pub fn scratch_rows(config: &Config) -> u64 {
    u64::from(config.body_slots) + 1 + levels(config).map(|(_, nodes)| 2 * u64::from(nodes)).sum::<u64>()
}

pub fn build(task: &mut Task, config: &Config) {
    levels(config).for_each(|(level, nodes)| task.run(Module::PROBES, JOB_KERNELS[level as usize], nodes));
}

/// What follows a step that has bodies with continuous collision.
pub fn sweeps(config: &Config) -> Vec<Pass> {
    let pass = |entry, items, level| Pass::new("ccd", Kernel(Module::CONTINUOUS, entry), items, [level, 0, 0]);
    let tree = levels(config).map(|(level, nodes)| pass("build_scenery", nodes, level));
    let bodies = ["sweep_bodies", "set_back_bodies"].map(|entry| pass(entry, config.body_slots + 1, 0));
    tree.chain(bodies).filter(|_| config.features.continuous).collect()
}

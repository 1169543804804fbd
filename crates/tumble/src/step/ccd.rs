//! The passes of continuous collision detection.

use crate::device::pipelines::Kernel;
use crate::layout::config::Config;
use crate::layout::hierarchies::query_levels;
use crate::step::pass::Pass;
use tumble_shaders::Module;

/// What follows a step that has bodies with continuous collision.
pub fn passes(config: &Config) -> Vec<Pass> {
    let pass = |entry, items, level| Pass::new("ccd", Kernel(Module::CONTINUOUS, entry), items, [level, 0, 0]);
    let tree = query_levels(config).map(|(level, nodes)| pass("build_scenery", nodes, level));
    let bodies = ["sweep_bodies", "set_back_bodies"].map(|entry| pass(entry, config.body_slots + 1, 0));
    tree.chain(bodies).filter(|_| config.features.continuous).collect()
}

//! The passes of continuous collision detection.

use crate::layout::config::Config;
use crate::layout::hierarchies::query_levels;
use crate::step::pass::Pass;
use tumble_shaders::kernels;

/// What follows a step that has bodies with continuous collision.
pub fn passes(config: &Config) -> Vec<Pass> {
    let pass = |kernel, items, level| Pass::new("ccd", kernel, items, [level, 0, 0]);
    let tree =
        query_levels(config).map(|(level, nodes)| pass(kernels::scenery::continuous::BUILD_SCENERY, nodes, level));
    let bodies = [kernels::scenery::continuous::SWEEP_BODIES, kernels::scenery::continuous::SET_BACK_BODIES]
        .map(|kernel| pass(kernel, config.body_slots + 1, 0));
    tree.chain(bodies).filter(|_| config.features.continuous).collect()
}

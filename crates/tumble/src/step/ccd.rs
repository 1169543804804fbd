//! The passes of continuous collision detection.

use crate::layout::config::Config;
use crate::layout::hierarchies::query_levels;
use crate::step::pass::Pass;
use tumble_shaders::kernels;

/// What follows a step that has bodies with continuous collision.
pub fn passes(config: &Config) -> Vec<Pass> {
    let pass = |kernel, items, level| Pass::new("ccd", kernel, items, [level, 0, 0]);
    let bvh =
        query_levels(config).map(|(level, nodes)| pass(kernels::query::continuous::BUILD_QUERY_BVH, nodes, level));
    let bodies = [kernels::query::continuous::SWEEP_BODIES, kernels::query::continuous::SET_BACK_BODIES]
        .map(|kernel| pass(kernel, config.body_slots + 1, 0));
    bvh.chain(bodies).filter(|_| config.features.continuous).collect()
}

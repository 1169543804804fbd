//! The passes that set characters' velocities.

use crate::layout::config::Config;
use crate::layout::hierarchies::query_levels;
use crate::step::pass::Pass;
use tumble_shaders::kernels::solver::walking;

/// Up to three searches for the ground.
const VISITS_A_CHARACTER: u32 = 64;

pub fn before(config: &Config) -> Vec<Pass> {
    let pass = |kernel, items, level| Pass::new("characters", kernel, items, [level, 0, 0]);
    let bvh = query_levels(config).map(|(level, nodes)| pass(walking::BUILD_GROUND_BVH, nodes, level));
    let walk = pass(walking::WALK_CHARACTERS, config.body_slots + 1, 0).taking(VISITS_A_CHARACTER);
    bvh.chain([walk]).filter(|_| config.features.characters).collect()
}

pub fn after(config: &Config) -> Vec<Pass> {
    let settle = Pass::new("characters", walking::SETTLE_CHARACTERS, config.body_slots + 1, [0; 3]);
    Vec::from_iter(config.features.characters.then_some(settle))
}

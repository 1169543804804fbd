//! The passes of continuous collision detection.

use super::Step;
use crate::layout::hierarchies::query_levels;
use crate::step::pass::Pass;
use tumble_shaders::Kernel;
use tumble_shaders::kernels::articulation::rewind;
use tumble_shaders::kernels::query::continuous;

fn over_trees(Step { config, topology, .. }: Step, kernels: &[Kernel]) -> Vec<Pass> {
    let graph = &topology.joint_graph;
    let pass = |&kernel| Pass::new("ccd", kernel, graph.tree_count, [0; 3]).taking(graph.segment_count);
    kernels.iter().filter(|_| config.features.continuous_links).map(pass).collect()
}

pub fn before(step: Step) -> Vec<Pass> {
    over_trees(step, &[rewind::NOTE_STARTS])
}

pub fn after(step: Step) -> Vec<Pass> {
    let pass = |kernel, items, level| Pass::new("ccd", kernel, items, [level, 0, 0]);
    let bvh = query_levels(step.config).map(|(level, nodes)| pass(continuous::BUILD_QUERY_BVH, nodes, level));
    let bodies =
        [continuous::SWEEP_BODIES, continuous::SET_BACK_BODIES].map(|own| pass(own, step.config.body_slots + 1, 0));
    let trees = over_trees(step, &[rewind::REWIND_TREES, rewind::PLACE_TREES]);
    bvh.chain(bodies).chain(trees).filter(|_| step.config.features.continuous).collect()
}

//! The passes that particles add to the wide schedule.

use super::Step;
use crate::device::pipelines::Kernel;
use crate::layout::config::Config;
use crate::layout::hierarchies;
use crate::layout::registry::Layout;
use crate::step::pass::Pass;
use crate::step::scan;
use tumble_shaders::{Module, Region};

const ENDS_ROUND: u32 = 1;
const ENDS_SUBSTEP: u32 = 2;
const ENDS_STEP: u32 = 4;

fn over_particles(config: &Config, label: &'static str, module: Module, entry: &'static str) -> Pass {
    Pass::new(label, Kernel(module, entry), config.particles.count, [0; 3])
}

fn coupling(entry: &'static str, items: u32, argument: u32) -> Pass {
    Pass::new("coupling", Kernel(Module::PARTICLE_COUPLING, entry), items, [argument, 0, 0])
}

fn search(config: &Config, layout: &Layout) -> Vec<Pass> {
    let sort = |entry| over_particles(config, "cells", Module::PARTICLE_SORT, entry);
    let mut passes = vec![sort("count_particles")];
    let [cells, totals] = [Region::Cells, Region::ScanTotals].map(|region| layout.start(region));
    passes.extend(scan::passes("cells", cells, config.particles.cells + 1, totals));
    passes.extend(["fill_cells", "order_particles"].map(sort));
    let lists = ["find_neighbours", "find_mutual", "keep_mutual"];
    passes.extend(lists.map(|entry| over_particles(config, "neighbours", Module::PARTICLE_SEARCH, entry)));
    let blends = ["find_fields", "blend_neighbours"].into_iter().skip(usize::from(!config.features.fluid_fields));
    passes.extend(blends.map(|entry| over_particles(config, "blending", Module::PARTICLE_BLEND, entry)));
    passes.push(over_particles(config, "walls", Module::PARTICLE_SURROUNDINGS, "find_walls"));
    passes
}

/// What follows the bodies' move in one of their substeps.
pub fn substep(Step { config, layout, params, .. }: Step, substep: u32) -> Vec<Pass> {
    let (sizes, substeps, mut passes) = (config.particles, params.substeps, Vec::new());
    let carriers = if config.body_slots > 0 { config.body_slots + 1 } else { 0 };
    for round in 0..sizes.rounds {
        let is_first = (substep, round) == (0, 0);
        if is_first {
            passes.push(over_particles(config, "particles", Module::PARTICLE_UPKEEP, "take_up_particles"));
        }
        if round == 0 {
            passes.push(coupling("take_up_carriers", carriers.max(is_first.into()), is_first.into()));
        }
        let levels = hierarchies::query_levels(config).filter(|_| is_first || carriers > 0);
        passes.extend(levels.map(|(level, nodes)| coupling("build_surroundings", nodes, level)));
        passes.extend(search(config, layout));
        for within in 0..sizes.round_substeps {
            let left = [sizes.round_substeps - within, sizes.rounds - round, substeps - substep];
            let ends = [ENDS_ROUND, ENDS_SUBSTEP, ENDS_STEP].into_iter().zip(left).take_while(|&(_, left)| left == 1);
            let ends = ends.map(|(flag, _)| flag).sum();
            let arguments = [ends, (substep * sizes.rounds + round) * sizes.round_substeps + within, 0];
            for (label, entry) in [("pushes", "gather_pushes"), ("moves", "move_particles")] {
                passes.push(Pass { arguments, ..over_particles(config, label, Module::PARTICLE_SUBSTEP, entry) });
            }
            passes.push(Pass { arguments, ..coupling("move_carriers", carriers, 0) });
        }
    }
    passes
}

/// Once the bodies have been committed.
pub fn commit(Step { config, layout, .. }: Step) -> Vec<Pass> {
    let upkeep = |entry| over_particles(config, "particles", Module::PARTICLE_UPKEEP, entry);
    let mut passes = vec![upkeep("commit_particles")];
    if config.particles.has_emitters {
        let [vacancies, totals] = [Region::CellMembers, Region::ScanTotals].map(|region| layout.start(region));
        passes.push(upkeep("open_emitters"));
        passes.extend(scan::passes("particles", vacancies, config.particles.count, totals));
        passes.push(upkeep("emit_particles"));
    }
    passes
}

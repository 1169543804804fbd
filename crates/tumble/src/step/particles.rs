//! The passes that particles add to the wide schedule.

use super::Step;
use crate::layout::config::Config;
use crate::layout::constants::MAX_ITEMS;
use crate::layout::hierarchies;
use crate::layout::registry::Layout;
use crate::step::pass::Pass;
use crate::step::{scan, sort};
use tumble_shaders::contract::particle_substep::{ENDS_ROUND, ENDS_STEP, ENDS_SUBSTEP};
use tumble_shaders::{Kernel, Region, kernels};

/// A fluid's least viscosity is slight, so one pass over the neighbours gives it for this many rounds.
const ROUNDS_A_CALMING: u32 = 4;
/// What a pass over a particle's neighbours or walls takes.
const PARTICLE_VISITS: u32 = 4;

fn over_particles(config: &Config, label: &'static str, kernel: Kernel) -> Pass {
    Pass::new(label, kernel, config.particles.count, [0; 3]).taking(PARTICLE_VISITS)
}

/// There may be more faces than one dispatch covers. The last argument is its first.
fn over_faces(config: &Config, kernel: Kernel, [ends, number, _]: [u32; 3]) -> impl Iterator<Item = Pass> {
    let (faces, most) = (config.colliding_faces(), MAX_ITEMS as u32);
    let from =
        move |first| Pass::new("faces", kernel, most.min(faces - first), [ends, number, first]).taking(PARTICLE_VISITS);
    (0..faces).step_by(most as usize).map(from)
}

fn coupling(kernel: Kernel, items: u32, argument: u32) -> Pass {
    Pass::new("coupling", kernel, items, [argument, 0, 0])
}

/// `calming` is the number of rounds for which this one gives a fluid its least viscosity.
fn search(config: &Config, layout: &Layout, calming: u32) -> Vec<Pass> {
    let of_cells = |kernel| over_particles(config, "cells", kernel);
    let mut passes = vec![of_cells(kernels::particles::sort::COUNT_PARTICLES)];
    let [cells, totals] = [Region::Cells, Region::ScanTotals].map(|region| layout.start(region));
    passes.extend(scan::passes("cells", cells, config.particles.cells + 1, totals));
    passes.extend([
        of_cells(kernels::particles::sort::FILL_CELLS),
        sort::long_runs(
            "cells",
            kernels::sort::long_runs::SORT_MEMBERS,
            cells,
            config.particles.cells,
            config.particles.count,
        ),
        of_cells(kernels::particles::sort::ORDER_PARTICLES),
    ]);
    let lists = [
        kernels::particles::search::FIND_NEIGHBOURS,
        kernels::particles::search::FIND_MUTUAL,
        kernels::particles::search::KEEP_MUTUAL,
    ];
    passes.extend(lists.map(|kernel| over_particles(config, "neighbours", kernel)));
    let blends = [kernels::particles::blend::FIND_FIELDS, kernels::particles::blend::BLEND_NEIGHBOURS]
        .into_iter()
        .skip(usize::from(!config.features.fluid_fields));
    passes
        .extend(blends.map(|kernel| Pass { arguments: [calming, 0, 0], ..over_particles(config, "blending", kernel) }));
    passes.push(over_particles(config, "walls", kernels::particles::surroundings::FIND_WALLS));
    if config.features.fluids && config.body_slots > 0 {
        passes.push(coupling(kernels::particles::coupling::REVIEW_SEALS, config.body_slots + 1, 0));
    }
    if config.colliding_faces() > 0 {
        passes.extend(over_faces(config, kernels::particles::face_contacts::FIND_FACE_POINTS, [0; 3]));
        passes.push(over_particles(config, "faces", kernels::particles::face_contacts::SUM_CORNER_LOADS));
    }
    passes
}

/// The particles' rounds in one of the bodies' substeps, which follow the bodies' move.
pub fn substep(Step { config, layout, params, .. }: Step, substep: u32) -> Vec<Pass> {
    let (sizes, substeps, mut passes) = (config.particles, params.substeps, Vec::new());
    let carriers = if config.body_slots > 0 { config.body_slots + 1 } else { 0 };
    for round in 0..sizes.rounds {
        let is_first = (substep, round) == (0, 0);
        if is_first {
            passes.push(over_particles(config, "particles", kernels::particles::lifecycle::TAKE_UP_PARTICLES));
        }
        if round == 0 {
            passes.push(coupling(
                kernels::particles::coupling::TAKE_UP_CARRIERS,
                carriers.max(is_first.into()),
                is_first.into(),
            ));
        }
        let levels = hierarchies::query_levels(config).filter(|_| is_first || carriers > 0);
        passes.extend(
            levels.map(|(level, nodes)| coupling(kernels::particles::coupling::BUILD_SURROUNDINGS, nodes, level)),
        );
        let number = substep * sizes.rounds + round;
        let calming = (substeps * sizes.rounds - number).min(ROUNDS_A_CALMING);
        passes.extend(search(config, layout, if number.is_multiple_of(ROUNDS_A_CALMING) { calming } else { 0 }));
        for within in 0..sizes.round_substeps {
            let left = [sizes.round_substeps - within, sizes.rounds - round, substeps - substep];
            let ends = [ENDS_ROUND, ENDS_SUBSTEP, ENDS_STEP].into_iter().zip(left).take_while(|&(_, left)| left == 1);
            let ends = ends.map(|(flag, _)| flag).sum();
            let arguments = [ends, number * sizes.round_substeps + within, 0];
            let of_each = |label, kernel| Pass { arguments, ..over_particles(config, label, kernel) };
            passes.push(of_each("pushes", kernels::particles::substep::GATHER_PUSHES));
            passes.extend(over_faces(config, kernels::particles::face_contacts::MEET_FACE_WALLS, arguments));
            passes.push(of_each("moves", kernels::particles::substep::MOVE_PARTICLES));
            passes.push(Pass { arguments, ..coupling(kernels::particles::coupling::MOVE_CARRIERS, carriers, 0) });
        }
    }
    passes
}

/// Finds the light bodies that bear a heavy load of particles.
pub fn renew_ballast(Step { config, .. }: Step) -> Vec<Pass> {
    let is_needed = config.particles.count > 0 && config.body_slots > 0;
    Vec::from_iter(is_needed.then(|| coupling(kernels::particles::coupling::RENEW_BALLAST, config.body_slots + 1, 0)))
}

/// Commits the particles and runs the emitters, once the bodies have been committed.
pub fn commit(Step { config, layout, .. }: Step) -> Vec<Pass> {
    let of_each = |kernel| over_particles(config, "particles", kernel);
    let mut passes = vec![of_each(kernels::particles::lifecycle::COMMIT_PARTICLES)];
    if config.particles.has_emitters {
        let [vacancies, totals] = [Region::CellMembers, Region::ScanTotals].map(|region| layout.start(region));
        passes.push(of_each(kernels::particles::lifecycle::OPEN_EMITTERS));
        passes.extend(scan::passes("particles", vacancies, config.particles.count, totals));
        passes.push(of_each(kernels::particles::lifecycle::EMIT_PARTICLES));
    }
    passes
}

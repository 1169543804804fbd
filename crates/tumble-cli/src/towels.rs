//! The `towels` benchmark: one step of a cloth that is draping over a ball, in each environment.

use std::collections::BTreeSet;
use std::time::Instant;
use tumble::internal::catalogue::{TOWEL_BALL, TOWEL_EDGE};
use tumble::{Gpu, Query, Simulation};

const WARM_UP: u64 = 18;

pub struct Outcome {
    pub milliseconds: f64,
    /// The mean over the edges of how much longer they are than at rest.
    pub stretch: f32,
    pub objection: Option<String>,
}

/// The environments are all alike, so one takes most of the steps that are not timed and the others copy it.
pub fn run(gpu: &Gpu, sim: &mut Simulation) -> anyhow::Result<Outcome> {
    let mut first = Simulation::from_snapshot(gpu, &sim.snapshot(0)?)?;
    first.step(WARM_UP - 1 - sim.steps())?;
    sim.restore_into(.., &first.snapshot(0)?)?;
    sim.step(1).and_then(|()| sim.wait())?;
    let started = Instant::now();
    sim.step(1).and_then(|()| sim.wait())?;
    let milliseconds = started.elapsed().as_secs_f64() * 1e3;

    let scene = sim.groups()[0].scene().clone();
    let Some((towel, set)) = scene.particle_sets().next() else { anyhow::bail!("there is no towel") };
    let answer = sim.query(sim.env_count() - 1, &Query::particles(towel))?;
    let points = Vec::from_iter(answer.values().iter().map(|particle| particle.position));
    let ends = set.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let edges = BTreeSet::from_iter(ends.map(|[a, b]| [a.min(b) as usize, a.max(b) as usize]));
    let strain = |&[a, b]: &[usize; 2]| points[a].distance(points[b]) / set.points[a].distance(set.points[b]) - 1.0;
    let stretch = edges.iter().map(|edge| strain(edge).max(0.0)).sum::<f32>() / edges.len() as f32;
    let top = points.iter().map(|point| point.y).fold(f32::MIN, f32::max);
    let objection = match () {
        () if !(0.0..2.0 * TOWEL_EDGE).contains(&(top - 2.0 * TOWEL_BALL)) => {
            Some(format!("the towel does not lie on the ball: its top is at {top}"))
        }
        () if stretch >= 0.01 => Some(format!("the mean stretch is {stretch}, not under 0.01")),
        () => None,
    };
    Ok(Outcome { milliseconds, stretch, objection })
}

//! The `dam` benchmarks: the first simulated second of a dam break.

use std::time::{Duration, Instant};
use tumble::{Particle, Query, Simulation, glam::Vec3};

const STEPS: u32 = 60;
/// The dam whose mean height is known.
const STANDARD_COUNT: usize = 32_768;

pub struct Outcome {
    pub milliseconds: f64,
    /// The mean over particles and steps of what the density exceeds the rest density by.
    pub compression: f32,
    pub mean_height: f32,
    pub objection: Option<String>,
}

/// The side of the cube with the nearest number of particles.
pub fn side(particles: usize) -> usize {
    ((particles as f64).cbrt().round() as usize).max(1)
}

/// The simulation has taken its first step. Reading the particles to check them is not timed.
pub fn run(sim: &mut Simulation, tank: Vec3) -> anyhow::Result<Outcome> {
    let sets = Vec::from_iter(sim.groups()[0].scene().particle_sets().map(|(handle, set)| (handle, set.count())));
    let &[(water, count)] = &sets[..] else { anyhow::bail!("a dam has one set of particles") };
    let mut time = Duration::ZERO;
    let (mut compression, mut mean_height, mut outside) = (0.0, 0.0, 0);
    for _ in 1..STEPS {
        let started = Instant::now();
        sim.step(1).and_then(|()| sim.wait())?;
        time += started.elapsed();
        let answer = sim.query(.., &Query::particles(water))?;
        let particles = answer.values();
        let mean = |of: fn(&Particle) -> f32| {
            (particles.iter().map(of).map(f64::from).sum::<f64>() / particles.len() as f64) as f32
        };
        compression += mean(|particle| particle.compression.max(0.0)) / (STEPS - 1) as f32;
        mean_height = mean(|particle| particle.position.y);
        let is_outside =
            |particle: &&Particle| particle.position.min_element() < 0.0 || particle.position.cmpgt(tank).any();
        outside = outside.max(particles.iter().filter(is_outside).count());
    }
    let objection = match () {
        () if outside > 0 => Some(format!("{outside} particles have left the tank")),
        () if compression >= 0.02 => Some(format!("the mean compression is {compression}, not under 0.02")),
        () if count == STANDARD_COUNT && !(0.21..=0.25).contains(&mean_height) => {
            Some(format!("the mean height is {mean_height}, not 0.21 to 0.25"))
        }
        () => None,
    };
    Ok(Outcome { milliseconds: time.as_secs_f64() * 1e3 / f64::from(STEPS - 1), compression, mean_height, objection })
}

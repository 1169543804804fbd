//! Checks that results repeat to the bit, that buffers grow without loss, and that a fault stays in its environment.

use super::answers::{BODIES, OBSERVED};
use super::trial::Trial;
use anyhow::{Context, Result};
use tumble::glam::Vec3;
use tumble::internal::catalogue;
use tumble::{BodyState, Fault, Scene, Simulation, State};

/// The bodies collide in the first of these, and each later run takes the second.
const STEPS: u64 = 20;
const LATER_STEPS: u64 = 4;
const ENVS: usize = 19;
/// These start alike, and every other environment differently.
const TWINS: [usize; 4] = [0, 7, 8, ENVS - 1];

/// Every bit of an environment's poses and velocities.
fn bits(state: &State, env: usize) -> Result<Vec<u32>> {
    let numbers = |body: &BodyState| {
        let vectors = [body.position, body.linear_velocity, body.angular_velocity];
        vectors.into_iter().flat_map(|vector| vector.to_array()).chain(body.rotation.to_array())
    };
    Ok(state.bodies(env)?.iter().flat_map(numbers).map(f32::to_bits).collect())
}

/// How many environments have the same bits in both.
fn alike(pairs: impl Iterator<Item = (usize, usize)>, a: &State, b: &State) -> Result<usize> {
    pairs.map(|(in_a, in_b)| Ok(usize::from(bits(a, in_a)? == bits(b, in_b)?))).sum()
}

fn stepped(sim: &mut Simulation, steps: u64) -> Result<State> {
    sim.step(steps)?;
    Ok(sim.read()?)
}

pub fn repeats(trial: &mut Trial) -> Result<()> {
    // It has the kernels that `bodies` has compiled. Its bodies are thrown together, so that any difference grows.
    let scene = Scene::from_toml(BODIES)?;
    // An impact in that heap would take a software adapter a minute.
    let bouncer = scene.find_body("bouncer");
    let start = |envs, contacts| {
        let builder = OBSERVED.into_iter().fold(trial.builder(&scene, envs), |builder, each| builder.observe(each));
        let builder = builder.contact_capacity(contacts).starting_state(|env, body, state| {
            if Some(body) == bouncer {
                return;
            }
            let (index, seed) = (body.index(), if TWINS.contains(&env) { 0 } else { env });
            state.position = 0.9 * Vec3::new((index % 3) as f32, (1 + index / 9) as f32, (index / 3 % 3) as f32);
            state.linear_velocity = 0.3 * catalogue::topple_kick(seed, index).0 - 2.0 * state.position;
        });
        builder.build(trial.gpu)
    };
    let (mut roomy, mut cramped) = (start(ENVS, 200)?, start(ENVS, 4)?);
    let (alone, batch) = (stepped(&mut start(1, 200)?, STEPS)?, stepped(&mut roomy, STEPS)?);
    let grown = stepped(&mut cramped, STEPS)?;
    let snapshot = cramped.snapshot(..)?;
    let later = stepped(&mut roomy, LATER_STEPS)?;

    let stone = scene.find_body("stone").context("there is no stone")?;
    cramped.set_force(5, stone, 1e10 * Vec3::Y)?;
    let faulty = stepped(&mut cramped, LATER_STEPS)?;
    cramped.restore(&snapshot)?;
    let restored = stepped(&mut cramped, LATER_STEPS)?;

    let each = || (0..ENVS).map(|env| (env, env));
    trial.count(
        "twins in a batch that equal a lone run",
        alike(TWINS.into_iter().map(|env| (0, env)), &alone, &batch)?,
        TWINS.len(),
    );
    trial.count(
        "environments in all that equal it",
        alike((0..ENVS).map(|env| (0, env)), &alone, &batch)?,
        TWINS.len(),
    );
    trial.count("batches that had to grow", usize::from(cramped.groups()[0].contact_capacity() > 4), 1);
    trial.count("environments that growth left the same", alike(each(), &batch, &grown)?, ENVS);
    trial.count("runaways that are frozen", usize::from(faulty.faults().eq([(5, Fault::Runaway)])), 1);
    trial.count("those kept at their last good step", alike([(5, 5)].into_iter(), &batch, &faulty)?, 1);
    trial.count("environments that the runaway left the same", alike(each(), &later, &faulty)?, ENVS - 1);
    trial.count("environments that go on alike from a snapshot", alike(each(), &later, &restored)?, ENVS);
    Ok(())
}

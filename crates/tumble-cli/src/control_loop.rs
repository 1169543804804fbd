//! The `control` benchmark: what an RL loop adds to the bare step.

use std::time::Instant;
use tumble::glam::Vec3;
use tumble::internal::catalogue;
use tumble::{Gpu, Simulation};

const WARM_UP: usize = 60;
const TURNS: usize = 101;
/// Each environment is reset once in so many steps.
const EPISODE: usize = 50;
/// Different sets of forces, used in turn.
const ACTIONS: usize = 4;
/// Newtons for each m/s of a `topple` kick.
const FORCE_SCALE: f32 = 100.0;

/// Median milliseconds.
pub struct Times {
    pub controlled: f64,
    pub bare: f64,
    /// Buffers and bind groups made after the warm-up.
    pub created: u64,
}

fn timed(work: impl FnOnce() -> Result<(), tumble::Error>) -> Result<f64, tumble::Error> {
    let started = Instant::now();
    work().map(|()| started.elapsed().as_secs_f64() * 1e3)
}

/// The two take turns step by step, so that a busy spell of the machine hits both.
pub fn compare(gpu: &Gpu, controlled: &mut Simulation, bare: &mut Simulation) -> Result<Times, tumble::Error> {
    let (envs, bodies) = (controlled.env_count(), controlled.groups()[0].body_slots());
    let actions: [Vec<Vec3>; ACTIONS] = std::array::from_fn(|set| {
        let force = |index| catalogue::topple_kick(set * envs + index / bodies, index % bodies).0 * FORCE_SCALE;
        (0..envs * bodies).map(force).collect()
    });
    let mut turn = |turn: usize| {
        let done = Vec::from_iter((0..envs).map(|env| (7 * env + turn).is_multiple_of(EPISODE)));
        let with_control = timed(|| {
            controlled.set_force(.., .., &actions[turn % ACTIONS])?;
            controlled.step(1)?;
            controlled.reset(done)?;
            controlled.read().map(drop)
        })?;
        Ok::<_, tumble::Error>((with_control, timed(|| bare.step(1).and_then(|()| bare.wait()))?))
    };
    (0..WARM_UP).try_for_each(|number| turn(number).map(drop))?;
    let before = gpu.resources_created();
    let times: (Vec<f64>, Vec<f64>) = (WARM_UP..WARM_UP + TURNS).map(turn).collect::<Result<_, _>>()?;
    let [controlled, bare] =
        [times.0, times.1].map(|mut times| *times.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1);
    Ok(Times { controlled, bare, created: gpu.resources_created() - before })
}

//! A control loop over a batch of four-legged robots: random actions, joint readings, and resets of those that tip.

use tumble::glam::Vec3;
use tumble::{Error, Gpu, Query, Simulation, catalogue};

const ROBOTS: usize = 256;

fn main() -> Result<(), Error> {
    let scene = catalogue::ant_on_ground();
    let mut sim = Simulation::new(&Gpu::new()?, &scene, ROBOTS)?;
    sim.set_armature(.., .., Vec::from_iter((0..8 * ROBOTS).map(|_| 0.8 + 0.4 * fastrand::f32())))?;
    let (mut tipped, mut work) = (0, 0.0);
    for _ in 0..100 {
        sim.set_actions(.., Vec::from_iter((0..8 * ROBOTS).map(|_| 2.0 * fastrand::f32() - 1.0)))?;
        sim.step(5)?;
        let joints = sim.query(.., &Query::joint_states(..))?;
        work += joints.values().iter().map(|axis| (axis.effort * axis.velocity).abs() * 0.05).sum::<f32>();

        let state = sim.read()?;
        let has_tipped = |env| Ok((state.bodies(env)?[0].rotation * Vec3::Y).y < 0.0);
        let done = (0..ROBOTS).map(has_tipped).collect::<Result<Vec<bool>, Error>>()?;
        tipped += done.iter().filter(|&&done| done).count();
        sim.reset(done)?;
    }
    println!(
        "{ROBOTS} robots tipped over {tipped} times in 5 s, and each did about {:.0} J of work",
        work / ROBOTS as f32
    );
    Ok(())
}

//! A lorry whose load is one body with its chassis while it drives, and spills when it brakes hard.

use tumble::{Gpu, Query, Simulation, catalogue};

fn main() -> Result<(), tumble::Error> {
    let (scene, wheels, crates) = catalogue::lorry();
    let mut sim = Simulation::new(&Gpu::new()?, &scene, 1)?;
    for tick in 0..120 {
        // It stands for 2 s, gathers speed gently, and locks its wheels at 8 s.
        let speed = if tick < 80 { 0.1 * (tick - 20).max(0) as f32 } else { 0.0 };
        sim.set_target_velocity(.., &wheels, -speed / 0.5)?;
        sim.step(6)?;
        if tick % 10 == 9 {
            let (state, groups) = (sim.read()?, sim.query(0, &Query::merged_groups(&crates))?);
            let heaviest = groups.values().iter().flatten().map(|group| group.mass).fold(0.0, f32::max);
            let mut spilt = 0;
            for &each in &crates {
                spilt += usize::from(state.body(0, each)?.position.y < 0.8);
            }
            println!("{:2} s: {speed:.1} m/s, largest group {heaviest:4.0} kg, {spilt} crates spilt", (tick + 1) / 10);
        }
    }
    Ok(())
}

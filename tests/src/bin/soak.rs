//! Runs a million steps with resets, spawns and snapshots, and fails if memory grows. It takes another count as its
//! argument.

use std::process::ExitCode;
use tumble::glam::vec3;
use tumble::{Error, Gpu, Observation, Query, Simulation, Snapshot, catalogue};
use tumble_tests::{body_at, cube};

const STEPS_A_ROUND: u64 = 100;
const REPORTS: u64 = 10;
/// What the process may gain between its second report and its last.
const MOST_GROWTH_KIB: u64 = 2048;

/// Zero on a system that does not say.
fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.trim_end_matches("kB").trim().parse().ok()).unwrap_or(0)
}

fn round(sim: &mut Simulation, number: u64) -> Result<(), Error> {
    let env = number as usize % sim.env_count();
    let thrown = sim.add_body(.., body_at(vec3(0.3, 3.0, 0.1), cube(0.2)).linear_velocity(vec3(0.0, -4.0, 0.0)))?;
    sim.step(STEPS_A_ROUND / 2)?;
    let saved = Snapshot::from_bytes(&sim.snapshot(..)?.to_bytes()?)?;
    sim.step(STEPS_A_ROUND / 2 - 1)?;
    sim.restore(&saved)?;
    sim.remove_body(thrown)?;
    sim.step(1)?;
    sim.query(.., &Query::events())?;
    sim.reset(env)
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let steps = std::env::args().nth(1).map_or(Ok(1_000_000), |text| text.parse::<u64>())?;
    let (gpu, rounds) = (Gpu::new()?, steps.div_ceil(STEPS_A_ROUND * REPORTS));
    let mut sim = Simulation::builder(&catalogue::pyramid(2), 4).observe(Observation::Events).build(&gpu)?;
    let mut reports = Vec::new();
    for report in 1..=REPORTS {
        (0..rounds).try_for_each(|number| round(&mut sim, number))?;
        let (on_gpu, resident, frozen) = (sim.gpu_bytes(), resident_kib(), sim.read()?.faults().count());
        println!("{} steps: {on_gpu} bytes on the GPU, {resident} KiB resident", report * rounds * STEPS_A_ROUND);
        reports.push((on_gpu, resident, frozen));
    }
    let (early, last) = (reports[1], reports[reports.len() - 1]);
    let is_flat = last.0 == early.0 && last.1 <= early.1 + MOST_GROWTH_KIB;
    let is_sound = reports.iter().all(|report| report.2 == 0);
    println!("memory {}; {}", if is_flat { "is flat" } else { "grew" }, if is_sound { "no faults" } else { "faults" });
    Ok(if is_flat && is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

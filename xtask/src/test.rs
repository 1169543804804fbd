//! Runs the tests.
//!
//! A software driver compiles one pipeline at a time for each device, and keeps them all: many gigabytes for the physics
//! tests. So those run in shards, each a process with a device of its own, two at a time.

use crate::adapter::{Driver, Profile};
use crate::shell::cargo;
use crate::{PRODUCT, python};
use anyhow::{Result, anyhow, ensure};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread::ScopedJoinHandle;

const SHARDS: usize = 8;
/// A full run compiles more pipelines. Two of the usual shards can then exhaust 23 GB.
const FULL_SHARDS: usize = 16;
const WORKERS: usize = 2;
/// The starts of the names of tests that run few kernels for long, and so gain from the driver's optimiser. All others
/// spend most of their time compiling.
const LONG_RUNNING: [&str; 7] = [
    "coupling::",
    "flows::",
    "fluids::",
    "grains::",
    "growth::",
    "soft_constraints::a_straight_tower",
    "soft_constraints::a_tower",
];
const FULL: (&str, &str) = ("TUMBLE_FULL_TESTS", "1");

pub fn all(arguments: &[&str]) -> Result<()> {
    let (flags, filters): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|word| word.starts_with('-'));
    let is_full = flags.contains(&"--full");
    let driver = match (flags.contains(&"--distribution-driver"), is_full) {
        (true, true) => Driver::distribution()?,
        (true, false) => Driver::distribution()?.with_narrow_vectors()?,
        (false, true) => Driver::find(Profile::Test)?.with_gpu_shaders(),
        (false, false) => Driver::find(Profile::Test)?.with_narrow_vectors()?.without_threads(),
    };
    let usual = if is_full { driver.clone() } else { driver.clone().without_optimiser() };
    let physics = |driver: &Driver| command(driver, &["--test", "physics"], is_full);
    let listing = physics(&usual).arg("--list").args(&filters).stderr(Stdio::inherit()).output()?;
    ensure!(listing.status.success(), "the tests do not build");
    let listing = String::from_utf8(listing.stdout)?;
    let names = Vec::from_iter(listing.lines().filter_map(|line| line.strip_suffix(": test")));

    let mut rest = command(&usual, &[], is_full);
    rest.args(&filters).args(names.iter().flat_map(|name| ["--skip", name]));
    let (long, short): (Vec<&str>, Vec<&str>) =
        names.iter().partition(|name| !is_full && LONG_RUNNING.iter().any(|start| name.starts_with(start)));
    // Neighbours in the list share most of their pipelines.
    let size = names.len().div_ceil(if is_full { FULL_SHARDS } else { SHARDS }).max(12);
    let shards = [(&driver, &long), (&usual, &short)].into_iter().flat_map(|(driver, names)| {
        names.chunks(size).map(move |names| {
            let mut shard = physics(driver);
            shard.arg("--exact").args(names);
            shard
        })
    });
    let has_python = filters.is_empty() || filters.contains(&"python");
    let mut python = has_python.then(|| python::tests(&usual, flags.contains(&"--extras"))).transpose()?;
    python.iter_mut().for_each(|python| _ = python.envs(is_full.then_some(FULL)));
    let commands = python.into_iter().chain([rest]).chain(shards).collect();
    let statuses = side_by_side(commands, |command| Ok(command.status()?))?;
    ensure!(statuses.iter().all(|status| status.success()), "some tests failed");
    Ok(())
}

/// `cargo test`, ready for the harness's own arguments.
pub fn command(driver: &Driver, targets: &[&str], is_full: bool) -> Command {
    let mut command = driver.apply(cargo());
    command.args(["test", "--no-fail-fast"]).args(PRODUCT).args(targets).arg("--").envs(is_full.then_some(FULL));
    command
}

/// The results come in no fixed order.
pub fn side_by_side<T: Send>(commands: Vec<Command>, run: fn(&mut Command) -> Result<T>) -> Result<Vec<T>> {
    let queue = Mutex::new(commands.into_iter());
    let work = || Vec::from_iter(std::iter::from_fn(|| queue.lock().ok()?.next()).map(|mut command| run(&mut command)));
    std::thread::scope(|scope| {
        let workers = [(); WORKERS].map(|()| scope.spawn(work));
        let results =
            |worker: ScopedJoinHandle<_>| worker.join().unwrap_or_else(|_| vec![Err(anyhow!("a worker panicked"))]);
        workers.into_iter().flat_map(results).collect()
    })
}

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

const SHARDS: usize = 6;
const WORKERS: usize = 2;
const FULL: (&str, &str) = ("TUMBLE_FULL_TESTS", "1");

pub fn all(arguments: &[&str]) -> Result<()> {
    let (flags, filters): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|word| word.starts_with('-'));
    let is_full = flags.contains(&"--full");
    let driver = match (flags.contains(&"--distribution-driver"), is_full) {
        (true, true) => Driver::distribution()?,
        (true, false) => Driver::distribution()?.compiling_quickly()?,
        (false, true) => Driver::find(Profile::Test)?,
        (false, false) => Driver::find(Profile::Test)?.compiling_quickly()?.without_threads(),
    };
    let command = |targets: &[&str]| command(&driver, targets, is_full);
    let physics = || command(&["--test", "physics"]);
    let listing = physics().arg("--list").args(&filters).stderr(Stdio::inherit()).output()?;
    ensure!(listing.status.success(), "the tests do not build");
    let listing = String::from_utf8(listing.stdout)?;
    let names = Vec::from_iter(listing.lines().filter_map(|line| line.strip_suffix(": test")));

    let mut rest = command(&[]);
    rest.args(&filters).args(names.iter().flat_map(|name| ["--skip", name]));
    // Neighbours in the list share most of their pipelines.
    let shards = names.chunks(names.len().div_ceil(SHARDS).max(12)).map(|names| {
        let mut shard = physics();
        shard.arg("--exact").args(names);
        shard
    });
    let has_python = filters.is_empty() || filters.contains(&"python");
    let mut python = has_python.then(|| python::tests(&driver, flags.contains(&"--extras"))).transpose()?;
    python.iter_mut().for_each(|python| _ = python.envs(is_full.then_some(FULL)));
    let commands = python.into_iter().chain(shards).chain([rest]).collect();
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

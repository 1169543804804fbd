//! Runs the tests.
//!
//! A software driver compiles one pipeline at a time for each device, and keeps them all: many gigabytes for the physics
//! tests. So those run in shards, each a process with a device of its own, two at a time.

use crate::adapter::{Driver, Profile};
use crate::shell::{cargo, run};
use crate::{PRODUCT, python};
use anyhow::{Result, ensure};
use std::process::Stdio;
use std::sync::Mutex;

const SHARDS: usize = 6;
const WORKERS: usize = 2;

pub fn all(arguments: &[&str]) -> Result<()> {
    let (flags, filters): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|word| word.starts_with('-'));
    let driver =
        if flags.contains(&"--distribution-driver") { Driver::distribution()? } else { Driver::find(Profile::Test)? };
    let command = |targets: &[&str]| {
        let mut command = driver.apply(cargo());
        command.args(["test", "--no-fail-fast"]).args(PRODUCT).args(targets).arg("--");
        command
    };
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
    let python = has_python.then(|| python::tests(&driver, flags.contains(&"--extras"))).transpose()?;
    let queue = Mutex::new(Vec::from_iter(python.into_iter().chain(shards).chain([rest])).into_iter());
    let work = || {
        let mut outcome = Ok(());
        while let Some(mut command) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            command.envs(flags.contains(&"--full").then_some(("TUMBLE_FULL_TESTS", "1")));
            outcome = outcome.and(run(&mut command).map_err(|_| anyhow::anyhow!("some tests failed")));
        }
        outcome
    };
    std::thread::scope(|scope| {
        let workers = [(); WORKERS].map(|()| scope.spawn(work));
        workers.into_iter().try_for_each(|worker| worker.join().unwrap_or_else(|_| anyhow::bail!("a worker panicked")))
    })
}

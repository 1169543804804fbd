//! Snapshot files, with their frames made right again so that the damage reaches what is inside.

use crate::harness::{Sample, contents, fuzz};
use fastrand::Rng;
use std::path::Path;
use tumble::Snapshot;

/// The magic and the version, and then the checksum and the length.
const FRAME: [usize; 2] = [12, 24];
/// More than the slots, settings and features that follow the scene.
const SETTINGS_BYTES: usize = 160;

fn read(path: &Path, _: &mut Rng) -> Result<(), String> {
    let snapshot = Snapshot::load(path).map_err(|error| error.to_string())?;
    let bytes = snapshot.to_bytes().unwrap();
    assert!(Snapshot::from_bytes(&bytes).unwrap().to_bytes().unwrap() == bytes);
    Ok(())
}

fn reframed(mut file: Vec<u8>) -> Vec<u8> {
    let inside = &file[FRAME[1]..];
    let frame = [&crc32fast::hash(inside).to_le_bytes()[..], &(inside.len() as u64).to_le_bytes()].concat();
    file[FRAME[0]..FRAME[1]].copy_from_slice(&frame);
    file
}

/// Its whole contents, the scene's text, the counts before that, and the settings after it.
fn parts(fixture: &str) -> [Sample; 4] {
    let file = contents(&format!("tests/tests/fixtures/{fixture}.snapshot"));
    let start = file.windows(7).position(|word| word == b"version").unwrap();
    let end = start + bytemuck::pod_read_unaligned::<u32>(&file[start - 4..start]) as usize;
    [FRAME[1]..file.len(), start..end, FRAME[1]..start, end..end + SETTINGS_BYTES].map(|part| {
        let file = file.clone();
        Sample::new("saved.snapshot", &file[part.clone()]).packed(move |damaged| {
            let mut whole = [&file[..part.start], damaged, &file[part.end..]].concat();
            if part.start == start {
                whole[start - 4..start].copy_from_slice(&(damaged.len() as u32).to_le_bytes());
            }
            reframed(whole)
        })
    })
}

#[test]
fn snapshot() {
    let fixtures = ["version-1", "version-1-joints", "version-1-particles", "version-1-water"];
    fuzz("snapshot", 400, fixtures.into_iter().flat_map(parts).collect(), read);
}

#[test]
fn snapshot_of_version_2() {
    let fixtures = ["version-2", "version-2-joints", "version-2-particles", "version-2-water"];
    fuzz("snapshot-2", 400, fixtures.into_iter().flat_map(parts).collect(), read);
}

#[test]
fn counts_that_no_run_can_have_are_refused() {
    // It has one environment: their count and its index, then the steps, the count of parts, and the only part.
    let file = contents("tests/tests/fixtures/version-1.snapshot");
    let (steps, part) = (FRAME[1] + 8, FRAME[1] + 20);
    let events = file.windows(6).position(|word| word == b"STATES").unwrap() - 12;
    let patched = |at: usize, new: &[u8]| [&file[..at], new, &file[at + new.len()..]].concat();
    let (envs, parts) = (bytemuck::bytes_of(&[2, 1, 1]), bytemuck::bytes_of(&2));
    let twice = [&file[..FRAME[1]], envs, &file[steps..steps + 8], parts, &file[part..], &file[part..]].concat();
    for (damaged, expected) in [
        (patched(steps, &[0xff; 8]), "it has taken 18446744073709551615 steps"),
        (patched(events, &[0xff; 4]), "it has room for more contacts or events than any device"),
        (twice, "its environments do not add up"),
    ] {
        let message = Snapshot::from_bytes(&reframed(damaged)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn a_device_is_not_read() {
    assert!(Snapshot::load("/dev/null").unwrap_err().to_string().contains("it is not a file"));
}

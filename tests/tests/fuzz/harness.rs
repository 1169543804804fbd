//! Feeds a reader damaged files, and keeps the one that breaks it.

use crate::mutator::Mutator;
use fastrand::Rng;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use tumble::Scene;
use tumble_tests::length;

/// A case that takes longer has hung, even unoptimised on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);
/// How many times as many cases a full run has.
const FULL: usize = 8;

/// Puts damaged contents in their container, with the right lengths and checksums.
type Pack = Box<dyn Fn(&[u8]) -> Vec<u8> + Send>;

/// A sound file.
pub struct Sample {
    name: &'static str,
    contents: Vec<u8>,
    /// The file that is read, and leads to this one.
    root: &'static str,
    pack: Pack,
    is_target: bool,
}

impl Sample {
    pub fn new(name: &'static str, contents: impl Into<Vec<u8>>) -> Self {
        Self { name, contents: contents.into(), root: name, pack: Box::new(<[u8]>::to_vec), is_target: true }
    }

    /// From its path in the repository.
    pub fn at(path: &'static str) -> Self {
        Self::new(path.rsplit('/').next().unwrap(), contents(path))
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, root: name, ..self }
    }

    pub fn used_by(self, root: &'static str) -> Self {
        Self { root, ..self }
    }

    pub fn packed(self, pack: impl Fn(&[u8]) -> Vec<u8> + Send + 'static) -> Self {
        Self { pack: Box::new(pack), ..self }
    }

    /// It is there only for the others to name.
    pub fn spared(self) -> Self {
        Self { is_target: false, ..self }
    }

    fn write(&self, folder: &Path, contents: &[u8]) {
        let path = folder.join(self.name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, (self.pack)(contents)).unwrap();
    }
}

pub fn contents(path: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

/// Reads a file, with choices from the generator, and checks what it gets. A refusal is its message.
type Reader = fn(&Path, &mut Rng) -> Result<(), String>;

pub fn fuzz(format: &str, quick_cases: usize, samples: Vec<Sample>, read: Reader) {
    let seed = std::env::var("TUMBLE_SEED").map_or(0, |seed| seed.parse().expect("TUMBLE_SEED must be a whole number"));
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{format}-{}", std::process::id()));
    let (cases, (progress, reports)) = (length(quick_cases, FULL * quick_cases), channel());
    // A stack overflow prints nothing but the thread's name. Each case is on disk before it is read, so it outlasts that.
    let name = format!("TUMBLE_SEED={seed}, input in {}", folder.display());
    let files = folder.clone();
    let work = move || {
        samples.iter().for_each(|sample| sample.write(&files, &sample.contents));
        let targets = Vec::from_iter(samples.iter().filter(|sample| sample.is_target));
        for sample in &targets {
            read(&files.join(sample.root), &mut Rng::with_seed(0)).unwrap();
        }
        let (mut seeds, mut accepted) = (Rng::with_seed(seed), 0);
        for case in 0..cases {
            let mut mutator = Mutator { rng: seeds.fork() };
            let [sample, donor] = [(); 2].map(|()| mutator.rng.choice(&targets).unwrap());
            let damaged = mutator.mutate(&sample.contents, &donor.contents);
            sample.write(&files, &damaged);
            progress.send(format!("case {case}, a damaged {} read through {}", sample.name, sample.root)).unwrap();
            match read(&files.join(sample.root), &mut mutator.rng) {
                Ok(()) => accepted += usize::from(damaged != sample.contents),
                Err(message) => check_refusal(&message, &files),
            }
            sample.write(&files, &sample.contents);
        }
        accepted
    };
    let worker = std::thread::Builder::new().name(name.clone()).spawn(work).unwrap();
    let mut last = String::from("a sound sample");
    loop {
        match reports.recv_timeout(PATIENCE) {
            Ok(case) => last = case,
            Err(RecvTimeoutError::Timeout) => panic!("{last}, hangs: {name}"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let accepted = worker.join().unwrap_or_else(|_| panic!("{last}, fails: {name}"));
    std::fs::remove_dir_all(folder).unwrap();
    println!("{format}: {accepted} of {cases} damaged files were accepted");
    assert!((cases / 20..cases * 8 / 10).contains(&accepted), "too few were accepted, or too few refused");
}

fn check_refusal(message: &str, folder: &Path) {
    assert!(message.contains(folder.to_str().unwrap()), "the error names no file: {message}");
}

/// What every reader promises of a scene that it accepts.
pub fn check_scene(scene: &Scene) {
    scene.validate().unwrap();
    for (body, _) in scene.bodies() {
        let weight = scene.mass_properties(body).unwrap();
        assert!(
            weight.mass.is_finite() && weight.center_of_mass.is_finite() && weight.inertia.is_finite(),
            "{weight:?}"
        );
    }
    let text = scene.to_toml().unwrap();
    let again = Scene::from_toml(&text).unwrap_or_else(|error| panic!("its scene file is refused: {error}"));
    if again != *scene {
        let rewritten = again.to_toml().unwrap();
        let change = text.lines().zip(rewritten.lines()).find(|(before, after)| before != after);
        panic!("its scene file reads back as another scene: {change:?}");
    }
}

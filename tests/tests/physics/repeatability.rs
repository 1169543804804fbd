use crate::prelude::*;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

/// The `marked` environments start alike, and every other differently.
fn shaken(arrangement: Arrangement, scene: &Scene, envs: usize, marked: &[usize], steps: u64) -> State {
    let kick = |env: usize, body: BodyHandle, state: &mut BodyState| {
        state.linear_velocity =
            catalogue::topple_kick(if marked.contains(&env) { 0 } else { env + 1 }, body.index()).0 * 0.3;
    };
    arrangement.start_varied(scene, envs, kick).steps(steps).0
}

#[test]
fn an_environment_gives_the_same_bits_alone_and_at_any_index_of_any_batch() {
    let (scene, steps) = (heap(14), length(30, 120));
    let most = length(512, 4096);
    let batches: [(usize, Vec<usize>); 3] = [
        (7, vec![0, 3, 6]),
        (65, (0..65).step_by(3).chain([64]).collect()),
        (most, vec![0, 1, most / 2 - 1, 301, most - 1]),
    ];
    for arrangement in ARRANGEMENTS {
        let alone = bits(&shaken(arrangement, &scene, 1, &[0], steps), 0);
        for (envs, marked) in &batches {
            let batch = shaken(arrangement, &scene, *envs, marked, steps);
            for env in 0..*envs {
                assert_eq!(bits(&batch, env) == alone, marked.contains(&env), "environment {env} of {envs}");
            }
        }
    }
}

#[test]
fn a_device_with_no_optional_feature_gives_the_same_bits() {
    let (plain, scene) = (device_with(wgpu::Features::empty(), wgpu::Limits::default()), heap(14));
    for arrangement in ARRANGEMENTS {
        let mut sim = arrangement.builder(&scene, 1).build(&plain).unwrap();
        assert!(matches!(sim.profile(1), Err(Error::Device(_))));
        sim.step(60).unwrap();
        assert_eq!(bits(&sim.read().unwrap(), 0), bits(&arrangement.start(&scene).steps(60).0, 0));
    }
}

#[test]
fn how_steps_are_shared_between_calls_does_not_matter() {
    let scene = heap(14);
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start(&scene);
        for steps in [1, 0, 7, 20, 2] {
            run.sim.step(steps).unwrap();
            run.sim.read_bounds(..).unwrap();
        }
        assert_eq!(bits(&run.steps(30).0, 0), bits(&arrangement.start(&scene).steps(60).0, 0));
    }
}

/// A software driver fixes its thread count when it loads, so the test runs itself again for each count.
#[test]
fn the_number_of_driver_threads_does_not_matter() {
    if std::env::var_os("TUMBLE_PRINT_HASH").is_some() {
        let mut hasher = DefaultHasher::new();
        for (arrangement, bodies, envs) in
            [(ARRANGEMENTS[0], 14, 40), (ARRANGEMENTS[1], 14, 40), (ARRANGEMENTS[2], 400, 1)]
        {
            let state = shaken(arrangement, &heap(bodies), envs, &[], 90);
            (0..envs).for_each(|env| bits(&state, env).hash(&mut hasher));
        }
        return println!("hash {}", hasher.finish());
    }
    let hashes = ["1", "2", "7"].map(|threads| {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["the_number_of_driver_threads_does_not_matter", "--nocapture"])
            .envs([("TUMBLE_PRINT_HASH", "1"), ("LP_NUM_THREADS", threads)])
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        printed.lines().find(|line| line.starts_with("hash ")).expect(&printed).to_string()
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
}

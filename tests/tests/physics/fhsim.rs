//! FhSim scenarios against their closed forms.

use crate::prelude::*;

const EXAMPLE: &str = include_str!("../../../examples/scenes/fhsim-spring.xml");

fn load(text: &str) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.xml"), text).unwrap();
    tumble_import::Importer::new().strict(true).load(folder.path().join("a.xml")).unwrap().scene
}

#[test]
fn a_pushed_point_mass_follows_its_parabola_for_30_seconds_and_again_after_a_reset() {
    let scene = load(&EXAMPLE.replace("4.5003, 6", "30"));
    let (probe, mut run) = (scene.find_body("Probe").unwrap(), ARRANGEMENTS[0].start(&scene));
    for times in [&[1.0, 2.0, 4.0, 30.0][..], &[1.0]] {
        for (before, &time) in [0.0].iter().chain(times).zip(times) {
            let state = run.seconds(time - before).of(probe);
            let expected = vec3(0.3 * time * time, 2.0 + 1.5 * time, 0.5 * G * time * time);
            assert_near_vector(time, state.position, expected, 1e-3 * expected.length());
            assert_near("x", state.position.x, expected.x, 1e-3 * expected.x);
        }
        run.sim.reset(..).unwrap();
    }
}

#[test]
fn two_masses_on_a_spring_swing_about_their_centre() {
    let wired = EXAMPLE.replace("Body/3DBody", "Body/Mass").replace("3,0,0", "Line.ForceA");
    let wired =
        wired.replace("PosA=\"0,0,0", "PosA=\"Probe.Pos").replace("0,2,0", "0,0,-0.5").replace("0,1.5,0", "0,0,0");
    let scene = load(&wired);
    let [weight, probe] = ["Weight", "Probe"].map(|name| scene.find_body(name).unwrap());
    let (mut run, rate) = (ARRANGEMENTS[0].start(&scene), (18f32 * (1.0 / 2.0 + 1.0 / 5.0)).sqrt());
    for time in 1..=6 {
        let state = run.seconds(1.0);
        let (weight, probe) = (state.of(weight).position.z, state.of(probe).position.z);
        assert_near("length", weight - probe, 1.0 + 0.5 * (rate * time as f32).cos(), 1e-3);
        assert_near("centre", (2.0 * weight + 5.0 * probe) / 7.0, -0.5 / 7.0, 1e-4);
    }
}

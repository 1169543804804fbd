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
            assert_near_vector(time, state.position, expected, 1e-6 * expected.length());
            assert_near_vector(time, state.linear_velocity, vec3(0.6 * time, 1.5, G * time), 1e-5 * time);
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

#[test]
fn a_spring_keeps_within_the_file_s_tolerance() {
    for (stiffness, tolerance, arrangements) in [(18.0, 1e-4, key_arrangements()), (5e4, 1e-2, vec![ARRANGEMENTS[0]])] {
        let tolerances = format!("HMax=\"0.002\" AbsTol=\"{tolerance}\" RelTol=\"{tolerance}\"");
        let text = EXAMPLE.replace("HMax=\"0.002\"", &tolerances).replace("\"18\"", &format!("\"{stiffness}\""));
        let scene = load(&text.replace("Weight.Vel=\"0,0,0", "Weight.Vel=\"0,0,1"));
        let (weight, rate) = (scene.find_body("Weight").unwrap(), f64::sqrt(stiffness / 2.0));
        let sag = 9.81 / (rate * rate);
        for arrangement in arrangements {
            let mut run = arrangement.start(&scene);
            for time in 1..=6 {
                let (state, (sin, cos)) = (run.seconds(1.0).of(weight), (rate * f64::from(time)).sin_cos());
                let expected = [1.0 + sag * (1.0 - cos) + sin / rate, sag * rate * sin + cos];
                let sizes = [sag.hypot(1.0 / rate), (sag * rate).hypot(1.0)];
                for ((found, expected), size) in
                    [state.position.z, state.linear_velocity.z].into_iter().zip(expected).zip(sizes)
                {
                    assert_near((stiffness, time), found, expected as f32, tolerance * (1.0 + size as f32));
                }
            }
        }
    }
}

#[test]
fn by_leapfrog_a_stack_stands_and_a_pendulum_stays_joined() {
    let mut scene = Scene::with_settings(Settings::default().leapfrog(true));
    scene.add_collider(slab());
    let [_, _, top] = [0.25, 0.8, 1.4].map(|y| scene.add_body(body_at(y * Vec3::Y, cube(0.25))));
    let bob = scene.add_body(body_at(vec3(4.0, 3.0, 0.0), cube(0.1)));
    scene.add_joint(Joint::revolute(None, bob, Vec3::Z).child_anchor(Vec3::NEG_X));
    let mut run = ARRANGEMENTS[0].start(&scene);
    for _ in 0..12 {
        let own = run.steps(10).of(bob);
        assert_near_vector("the pivot", own.position - own.rotation * Vec3::X, vec3(3.0, 3.0, 0.0), 1e-3);
    }
    assert_near_vector("the top", run.steps(0).of(top).position, 1.25 * Vec3::Y, 5e-3);
}

#[test]
fn a_pendulum_on_a_stiff_spring_keeps_its_energy() {
    let text = EXAMPLE.replace("\"18\"", "\"20000\"").replace("Weight.Pos=\"0,0,1", "Weight.Pos=\"1,0,0");
    let scene = load(&text);
    let (weight, mut run) = (scene.find_body("Weight").unwrap(), ARRANGEMENTS[0].start(&scene));
    assert_eq!(run.steps(0).of(weight).position, Vec3::X);
    for time in 1..=5 {
        let own = run.seconds(1.0).of(weight);
        let stored = 0.5 * 1e4 * (own.position.length() - 1.0).powi(2);
        assert_near(time, 0.5 * own.linear_velocity.length_squared() + stored, G * own.position.z, 1e-3 * G);
    }
}

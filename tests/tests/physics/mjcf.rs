//! MJCF models in motion. `fixtures/mjcf/mujoco.json` is what `benches/peers/mujoco_models.py` prints for the files there.

use crate::prelude::*;
use serde_json::Value;
use tumble_import::Imported;
use tumble_tests::mujoco::Comparison;

/// Its kernels serve robots of any shape.
const ANY_ROBOT: Arrangement = Arrangement(Schedule::Wide, Plan::Cpu);

fn path(name: &str) -> String {
    format!("{}/tests/fixtures/mjcf/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn compare(name: &str, arrangement: Arrangement, check: impl FnOnce(Comparison)) {
    let recorded: Value = serde_json::from_str(include_str!("../fixtures/mjcf/mujoco.json")).unwrap();
    let models = recorded["models"].as_array().unwrap();
    let figures = models.iter().find(|model| model["path"].as_str().unwrap().ends_with(name)).unwrap();
    check(Comparison { imported: &tumble_import::load(path(name)).unwrap(), figures, arrangement: Some(arrangement) });
}

fn load(contents: &str) -> Imported {
    let file = tempfile::Builder::new().suffix(".xml").tempfile().unwrap();
    std::fs::write(&file, format!("<mujoco>{contents}</mujoco>")).unwrap();
    tumble_import::Importer::new().strict(true).load(&file).unwrap()
}

#[test]
fn masses_and_inertias_agree_with_mujoco() {
    for name in ["weights.xml", "arm.xml", "drop.xml"] {
        compare(name, ANY_ROBOT, |model| assert_near(name, model.mass_error(), 0.0, 1e-4));
    }
}

#[test]
fn an_arm_and_its_sensors_agree_with_mujoco_in_flight() {
    for arrangement in length(vec![ANY_ROBOT], ARRANGEMENTS.to_vec()) {
        compare("arm.xml", arrangement, |model| {
            assert_near("pose", model.pose_error(), 0.0, 1e-4);
            let (error, mut sim) = model.fly();
            assert_near("flight", error, 0.0, 0.01);
            let sensors = model.sensor_errors(&mut sim);
            assert_eq!(sensors.len(), model.figures["flight"]["sensors"].as_object().unwrap().len());
            assert!(sensors.iter().all(|(_, error)| *error < 0.01), "{sensors:?}");
        });
    }
}

#[test]
fn a_drone_in_thick_air_and_bodies_with_margins_agree_with_mujoco() {
    compare("drop.xml", ANY_ROBOT, |model| {
        assert_near("flight", model.fly().0, 0.0, 0.01);
        let [own, theirs] = model.heights("rest").unwrap();
        assert_near("height at rest", own, theirs, 0.001);
    });
}

#[test]
fn one_step_in_contact_agrees_with_mujoco_for_both_cones() {
    for name in ["walker.xml", "gadget.xml", "sledge.xml"] {
        for (number, arrangement) in key_arrangements().into_iter().enumerate() {
            let cones = [FrictionCone::Pyramidal, FrictionCone::Elliptic];
            for cone in length(vec![cones[(number + usize::from(name == "gadget.xml")) % 2]], cones.to_vec()) {
                let what = (name, arrangement, cone);
                compare(name, arrangement, |model| assert_near(what, model.step_error(cone).unwrap(), 0.0, 0.02));
            }
        }
    }
}

#[test]
fn models_fly_and_settle_as_in_mujoco_from_their_own_start() {
    for name in ["walker.xml", "gadget.xml", "sledge.xml"] {
        for arrangement in length(&ARRANGEMENTS[..1], &ARRANGEMENTS).iter().copied() {
            compare(name, arrangement, |model| {
                assert_near((name, "flight"), model.fly().0, 0.0, 0.01);
                for trial in ["early", "rest"] {
                    let [own, theirs] = model.heights(trial).unwrap();
                    assert_near((name, trial), own, theirs, 0.001);
                }
            });
        }
    }
}

#[test]
fn a_keyframe_gives_the_motors_their_commands() {
    let scene = tumble_import::load(path("drop.xml")).unwrap().scene;
    let mut run = ANY_ROBOT.start_batch(&scene, 2);
    run.sim.reset_to_keyframe(1, "idling").unwrap();
    run.steps(1);
    let efforts = run.sim.query(.., &Query::joint_states(..)).unwrap();
    assert_near("as it starts", efforts.values()[0].effort, 0.0, 1e-4);
    assert_near("at the keyframe", efforts.values()[1].effort, 3.0, 1e-4);
}

#[test]
fn a_damped_hinge_in_degrees_ignores_a_range_that_is_switched_off() {
    let body = "<inertial pos='0 0 0' mass='1' diaginertia='1 1 1'/><joint damping='2' range='-1 1' limited='false'/>";
    let scene = load(&format!("<worldbody><body>{body}</body></worldbody>")).scene;
    let (hinge, mut run) = (scene.axes().next().unwrap(), ANY_ROBOT.start(&scene));
    run.sim.set_joint_velocity(.., hinge, 1.0).unwrap();
    run.steps(500);
    let decay = (-2.0f32).exp();
    assert_near("velocity", run.axis(hinge).velocity, decay, 0.02 * decay);
    assert_near("angle", run.axis(hinge).position, 0.5 * (1.0 - decay), 0.01 * (1.0 - decay));
}

#[test]
fn both_spellings_of_a_free_joint_have_six_degrees_of_freedom() {
    let body = |(x, joint)| format!("<body pos='{x} 0 0'>{joint}<geom size='.1'/></body>");
    let bodies = [(0, "<freejoint/>"), (5, "<joint type='free'/>")].map(body).concat();
    let Imported { scene, coordinates, .. } = load(&format!("<worldbody>{bodies}</worldbody>"));
    assert_eq!(Vec::from_iter(coordinates.iter().map(|own| own.velocities())), [6, 6]);
    let (velocity, spin, mut run) = (vec3(1.0, 2.0, 3.0), vec3(0.3, -0.2, 0.5), ANY_ROBOT.start(&scene));
    run.sim.set_linear_velocity(.., .., velocity).and(run.sim.set_angular_velocity(.., .., spin)).unwrap();
    let state = run.seconds(1.0);
    for (handle, body) in scene.bodies() {
        assert_near_vector("travel", state.of(handle).position - body.position, velocity - 0.5 * G * Vec3::Z, 0.02);
        assert_near_vector("turn", state.of(handle).rotation.to_scaled_axis(), spin, 1e-3);
    }
}

//! MJCF models in motion. `fixtures/mjcf/mujoco.json` is what `benches/peers/mujoco_models.py` prints for the files there.

use crate::prelude::*;
use serde_json::Value;
use tumble_import::{Coordinate, Imported};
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

/// `qvel` after some seconds under constant controls.
fn velocities_after(contents: &str, controls: &[f32], seconds: f32) -> Vec<f32> {
    let imported = load(contents);
    let mut run = ANY_ROBOT.start(&imported.scene);
    if !controls.is_empty() {
        run.sim.set_actions(.., controls.to_vec()).unwrap();
    }
    let state = run.seconds(seconds);
    let velocities = imported.coordinates.iter().flat_map(|&coordinate| match coordinate {
        Coordinate::Free(body) => {
            let own = state.of(body);
            [own.linear_velocity, own.rotation.inverse() * own.angular_velocity].map(|part| part.to_array()).concat()
        }
        Coordinate::Ball(joint) => run.axes(joint).iter().map(|axis| axis.velocity).collect(),
        Coordinate::Axis(axis) => vec![run.axis(axis).velocity],
        _ => unreachable!(),
    });
    velocities.collect()
}

#[track_caller]
fn assert_as_in_mujoco(found: Vec<f32>, expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(&own, &theirs)| assert_near("qvel", own, theirs, 1e-3 + 2e-3 * theirs.abs()));
}

#[test]
fn a_joint_that_starts_beyond_its_limit_comes_back_as_in_mujoco() {
    let model = "<option gravity='0 0 0' timestep='0.01' integrator='RK4'/><worldbody><body>
        <joint range='30 70' armature='1' damping='1'/><geom type='capsule' fromto='0 0 0 .4 0 0' size='.08' density='5'/>
        </body></worldbody>";
    assert_as_in_mujoco(velocities_after(model, &[], 0.1), &[8.910192]);
}

#[test]
fn a_free_joint_with_damping_and_armature_falls_as_in_mujoco() {
    let model = "<default><joint damping='5' armature='1'/></default><worldbody><body pos='0 0 1' euler='20 30 0'>
        <joint type='free'/><geom type='box' size='.1 .05 .02' pos='.2 0 0'/></body></worldbody>";
    assert_as_in_mujoco(velocities_after(model, &[], 0.5), &[0.00442, 0.000873, -1.169848, 0.0, 0.185897, -0.078117]);
}

#[test]
fn actuators_on_free_joints_balls_and_shared_hinges_act_as_in_mujoco() {
    let model = "<worldbody>
        <body pos='0 0 1' euler='20 30 0'><freejoint name='f'/><geom type='box' size='.1 .05 .08' pos='.05 0 0'/></body>
        <body pos='1 0 1'><joint name='h' axis='0 1 0' ref='10'/><geom size='.1' pos='.2 0 0'/></body>
        <body pos='2 0 1'><joint name='b' type='ball'/><geom type='box' size='.1 .05 .08'/></body>
        <body pos='3 0 1'><joint name='s' type='slide'/><geom size='.1'/></body></worldbody>
        <actuator><motor joint='f' gear='0 0 30 .02 0 0'/><motor jointinparent='f' gear='1 0 0 0 0 .05'/>
        <position joint='h' kp='20' kv='1' forcerange='-3 3'/><position joint='h' kp='10' gear='2'/>
        <motor joint='b' gear='.03 .02 0'/><pid joint='s' kp='100' kv='20' input='pos vel ff'/></actuator>";
    let expected = [
        -0.119435, -0.19063, -0.008812, -3.32524, -7.186096, -7.298738, -1.771736, 1.577843, 0.568575, -0.089524,
        0.027295,
    ];
    assert_as_in_mujoco(velocities_after(model, &[1.0, 2.0, 1.0, -0.5, 1.0, 0.3, 0.2, 9.0], 0.5), &expected);
}

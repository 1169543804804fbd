//! The importer's `base` and `drive`.

use crate::{actuator_names, assert_has, load_files_with};
use tumble_import::{Base, Coordinate, Drive, Error, Imported, Importer};
use tumble_scene::{ActuatorKind, BodyKind};

/// A robot with these joints to the world, and a loose ball.
fn load(importer: Importer, base_joints: &str, rest: &str) -> Result<Imported, Error> {
    let model = format!(
        "<mujoco><default><geom size='.1'/></default><worldbody><body pos='0 0 1'>{base_joints}<geom/>
           <body><joint name='hip' range='0 90' ref='45'/><geom/><body><joint name='knee'/><geom/></body></body></body>
         <body><freejoint/><geom/></body></worldbody>{rest}</mujoco>"
    );
    load_files_with(importer, &[("model.xml", model.as_bytes())])
}

fn kinds(imported: &Imported) -> Vec<BodyKind> {
    imported.scene.bodies().map(|(_, body)| body.kind).collect()
}

#[test]
fn a_fixed_base_loses_its_joints_and_their_numbers_and_loose_objects_stay_free() {
    let in_a_plane = "<joint type='slide' axis='1 0 0'/><joint type='slide'/><joint axis='0 1 0'/>";
    for (joints, numbers) in [("<freejoint/>", "1 2 3 1 0 0 0"), (in_a_plane, "1 2 3"), ("", "")] {
        let key = format!("<keyframe><key qpos='{numbers} 0 .5'/></keyframe>");
        let fixed = load(Importer::new().base(Base::Fixed).strict(true), joints, &key).unwrap();
        assert_eq!(kinds(&fixed), [BodyKind::Fixed, BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Dynamic]);
        assert!(matches!(fixed.coordinates[..], [Coordinate::Axis(_), Coordinate::Axis(_), Coordinate::Free(_)]));
        assert_eq!(fixed.scene.keyframes().next().unwrap().1.axes().last().unwrap().1, [0.5, 0.0]);
    }
}

#[test]
fn a_floating_base_gains_a_free_joint_or_is_refused() {
    let floating = || Importer::new().base(Base::Floating);
    let freed = load(floating(), "", "<keyframe><key qpos='0 .5'/></keyframe>").unwrap();
    assert_eq!((kinds(&freed), freed.coordinates.len()), (vec![BodyKind::Dynamic; 4], 4));
    assert_eq!(freed.scene.keyframes().next().unwrap().1.axes().last().unwrap().1, [0.5, 0.0]);
    assert_has(load(floating(), "<joint/>", "").unwrap_err(), "no robot has a base to float");
}

#[test]
fn a_drive_takes_the_places_and_the_strengths_of_the_files_actuators() {
    let rest = "<actuator><motor name='k' joint='knee' gear='30' ctrlrange='-1 1'/>
        <position name='h' joint='hip' kp='5' forcerange='-7 7'/></actuator><keyframe><key qpos='1 .5' ctrl='1 1'/></keyframe>";
    let with = |drive, rest| load(Importer::new().drive(drive).strict(true), "", rest).unwrap().scene;
    let servos = with(Drive::Position { stiffness: 80.0, damping: 4.0 }, rest);
    assert_eq!(actuator_names(&servos), "k h");
    let motors =
        servos.joints().map(|(_, joint)| joint.axes[0].motor).map(|own| [own.stiffness, own.damping, own.max_effort]);
    assert!(motors.eq([[80.0, 4.0, 7.0], [80.0, 4.0, 30.0]]));
    // Actions are in the file's `qpos`.
    let (hip, quarter) = (&servos.actuators[1], std::f32::consts::FRAC_PI_4);
    assert_eq!((hip.kind, hip.range, hip.command(quarter)), (ActuatorKind::Position, [0.0, 2.0 * quarter], 0.0));
    let held = Vec::from_iter(servos.keyframes().next().unwrap().1.commands().map(|(.., value)| value));
    assert_eq!(held, [1.0 - quarter, 0.5]);

    let efforts = with(Drive::Effort, rest);
    assert!(efforts.actuators.iter().map(|own| own.command(1e3)).eq([30.0, 7.0]));
    assert_eq!(actuator_names(&with(Drive::Velocity { damping: 2.0 }, "")), "hip knee");
    let none = with(Drive::None, rest);
    assert!(none.actuators.is_empty() && none.joints().all(|(_, joint)| joint.axes[0].motor.stiffness == 0.0));
}

#[test]
fn among_single_bodies_only_the_driven_one_or_the_only_one_is_a_robot() {
    let drone = "<body><freejoint/><geom size='.1'/><site name='rotor'/></body>";
    let (ball, motor) = ("<body><freejoint/><geom size='.1'/></body>", "<actuator><motor site='rotor'/></actuator>");
    let fixed = |bodies: &[&str], rest| {
        let model = format!("<mujoco><worldbody>{}</worldbody>{rest}</mujoco>", bodies.concat());
        load_files_with(Importer::new().base(Base::Fixed), &[("model.xml", model.as_bytes())])
    };
    assert_eq!(kinds(&fixed(&[ball, drone], motor).unwrap()), [BodyKind::Dynamic, BodyKind::Fixed]);
    assert_eq!(kinds(&fixed(&[ball], "").unwrap()), [BodyKind::Fixed]);
    assert_has(fixed(&[ball, drone], "").unwrap_err(), "no robot has a base to fix");
}

#[test]
fn a_drive_keeps_the_places_of_actuators_that_it_cannot_use_unless_it_can_use_none() {
    let with = |actuators| {
        let rest = format!("<actuator>{actuators}</actuator>");
        load(Importer::new().drive(Drive::Effort), "", &rest).unwrap()
    };
    let twice = with("<motor name='a' joint='hip'/><motor name='b' joint='hip'/><muscle name='c' joint='knee'/>");
    let acts = twice.scene.actuators.iter().map(|own| own.kind == ActuatorKind::Effort);
    assert!(acts.eq([true, false, true]) && twice.warnings.len() == 1);
    assert_has(&twice.warnings[0], "an earlier actuator drives its axis");
    assert_eq!(actuator_names(&with("<adhesion name='hip' body='world'/>").scene), "hip knee");
}

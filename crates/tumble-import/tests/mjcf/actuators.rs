//! Actuators' gains, and the places of actuators and sensors. The values are those that MuJoCo 4.2 gives.

use crate::{WEIGHT, actuator_names, assert_has, load, try_load};
use tumble_scene::{ActuatorKind, SensorKind};

fn on_hinge(defaults: &str, rest: &str) -> String {
    format!(
        "<default>{defaults}</default><worldbody><body name='b'><joint name='j'/><site name='s'/>
        <camera name='c' resolution='4 3'/>{WEIGHT}</body></worldbody>{rest}"
    )
}

#[test]
fn a_class_has_one_actuator_default() {
    for (defaults, actuator, gains) in [
        ("<position kp='100'/><velocity kv='5'/>", "<position joint='j'/>", [1.0, 0.0]),
        ("<position kp='100'/><velocity kv='5'/>", "<general joint='j'/>", [0.0, 5.0]),
        ("<velocity kv='5'/><position kp='100'/>", "<velocity joint='j'/>", [0.0, 1.0]),
        ("<position kp='100' kv='3'/>", "<motor joint='j'/>", [0.0, 0.0]),
        (
            "<position kp='9' kv='2'/><default class='c'><velocity/></default>",
            "<position joint='j' class='c'/>",
            [9.0, 2.0],
        ),
        ("<general gainprm='4' biastype='affine' biasprm='1 -2 -3'/>", "<position joint='j'/>", [4.0, 3.0]),
        ("<muscle/>", "<position joint='j'/>", [1.0, 0.0]),
    ] {
        let scene = load(&on_hinge(defaults, &format!("<actuator>{actuator}</actuator>"))).scene;
        let motor = scene.joints().next().unwrap().1.axes[0].motor;
        assert_eq!([motor.stiffness, motor.damping], gains, "{defaults} {actuator}");
        assert_eq!(scene.actuators[0].offset, 0.0);
    }
}

#[test]
fn an_actuator_that_cannot_be_honoured_keeps_its_controls() {
    let imported = try_load(&on_hinge(
        "",
        "<actuator><muscle name='a' joint='j' ctrlrange='0 1'/><dcmotor name='b' joint='j' input='pos ff'/>
           <motor name='c' joint='j' gear='2'/><adhesion name='d' body='b'/><motor name='e' joint='j' gear='-3'/></actuator>
         <keyframe><key ctrl='9 9 9 5 9 1'/></keyframe>",
    ))
    .unwrap();
    let scene = &imported.scene;
    assert_eq!(actuator_names(scene), "a b b:ff c d e");
    let acts = scene.actuators.iter().map(|actuator| actuator.kind != ActuatorKind::Idle);
    assert!(acts.eq([false, false, false, true, false, true]) && scene.actuators[0].range == [0.0, 1.0]);
    assert_eq!(Vec::from_iter(scene.keyframes().next().unwrap().1.commands().map(|(.., value)| value)), [7.0]);
    assert_eq!(imported.warnings.len(), 3);
    imported.warnings.iter().for_each(|warning| assert_has(warning, "so it takes its action and does nothing"));
}

#[test]
fn a_sensor_that_cannot_be_honoured_keeps_its_readings() {
    let grid = "<config key='size' value='7 5'/><config key='nchannel' value='3'/>";
    for (sensor, width) in [
        ("<clock/>", 1),
        ("<framelinacc objtype='site' objname='s'/>", 3),
        ("<framequat objtype='camera' objname='c'/>", 4),
        ("<fromto body1='b' body2='world'/>", 6),
        ("<contact body1='b' num='6' data='force dist normal'/>", 42),
        ("<rangefinder camera='c' data='dist point'/>", 48),
        ("<user dim='5'/>", 5),
        ("<tactile geom='g' mesh='pad'/>", 60),
        (&format!("<plugin plugin='mujoco.sensor.touch_grid' objtype='site' objname='s'>{grid}</plugin>"), 105),
    ] {
        let rest = format!(
            "<asset><mesh name='pad' builtin='plate' params='4 5'/></asset><sensor>{sensor}<gyro site='s'/></sensor>"
        );
        let imported = try_load(&on_hinge("", &rest)).unwrap();
        let kinds = Vec::from_iter(imported.scene.sensors.iter().map(|own| (own.kind, own.width())));
        assert_eq!(
            (kinds, imported.warnings.len()),
            (vec![(SensorKind::Blank, width), (SensorKind::Gyro, 3)], 1),
            "{sensor}"
        );
        assert_has(&imported.warnings[0], "so it reads zeros");
    }
}

#[test]
fn an_empty_or_reversed_range_is_no_limit() {
    let scene =
        load(&on_hinge("<joint range='10 10'/>", "<actuator><motor joint='j' ctrlrange='2 1'/></actuator>")).scene;
    assert!(!scene.joints().next().unwrap().1.axes[0].is_limited() && scene.actuators[0].range[1].is_infinite());
}

#[test]
fn a_joints_limit_and_sensor_warn_of_what_comes_through_a_tendon() {
    let rest = "<tendon><fixed name='t'><joint joint='j' coef='1'/></fixed></tendon>
        <actuator><motor tendon='t'/></actuator><sensor><jointactuatorfrc joint='j'/></sensor>";
    let warnings = try_load(&on_hinge("<joint actuatorfrcrange='-1 1'/>", rest)).unwrap().warnings;
    assert_has(&warnings[0], "the actuatorfrcrange of its tendon's joints does not limit it");
    assert_has(&warnings[1], "it leaves out the actuators that reach its joint through a tendon");
}

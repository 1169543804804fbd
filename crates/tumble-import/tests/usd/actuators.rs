//! Drives as actuators, caps on speed, and the importer's `drive` and `base`.

use crate::*;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use tumble_import::{Base, Drive};
use tumble_scene::ActuatorKind::{self, Effort, Idle, Position, Velocity};
use tumble_scene::BodyKind;

const NONE: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];
const A_TO_B: &str = "rel physics:body0 = </r/a>; rel physics:body1 = </r/b>";
const WELD: &str = "def PhysicsFixedJoint \"weld\" { rel physics:body1 = </r/a> }";

fn robot(joints: &str) -> String {
    let boxes = String::from_iter("abc".chars().map(|name| format!("def Cube \"{name}\" SOLID {{}}\n")));
    format!(
        "def \"r\" (apiSchemas = [\"PhysicsArticulationRootAPI\"]) {{ {boxes} {joints} }}\ndef Cube \"prop\" SOLID {{}}"
    )
}

fn hinge(name: &str, rest: &str) -> String {
    let schemas = r#"["PhysicsDriveAPI:angular", "PhysxJointAPI", "PhysxJointAxisAPI:angular"]"#;
    format!("def PhysicsRevoluteJoint \"{name}\" (apiSchemas = {schemas}) {{ {rest} }}\n")
}

fn columns(scene: &Scene) -> Vec<(&str, ActuatorKind, [f32; 2])> {
    scene.actuators.iter().map(|own| (own.name.as_deref().unwrap(), own.kind, own.range)).collect()
}

#[test]
fn an_action_has_the_range_of_what_it_sets() {
    let bounds = "float physics:lowerLimit = -45; float physics:upperLimit = 90
        float physxJoint:maxJointVelocity = 180; float drive:angular:physics:maxForce = 5";
    // The ends of the second are swapped, which must not mirror its range.
    for ends in [A_TO_B, "rel physics:body0 = </r/a>"] {
        for (gain, kind, range) in [
            ("float drive:angular:physics:stiffness = 1", Position, [-FRAC_PI_4, FRAC_PI_2]),
            ("float drive:angular:physics:damping = 1", Velocity, [-PI, PI]),
            ("", Effort, [-5.0, 5.0]),
        ] {
            let scene = clean(&robot(&hinge("j", &format!("{ends}; {bounds}; {gain}"))));
            assert_eq!(columns(&scene), [("/r/j", kind, range)]);
        }
    }
}

#[test]
fn a_cap_on_speed_is_in_degrees_or_in_the_files_lengths() {
    let cap = |joint_text: String| joint(&clean(&robot(&joint_text)), "/r/j").axes[0].max_speed;
    let [whole, own] = ["physxJoint", "physxJointAxis:angular"].map(|of| format!("float {of}:maxJointVelocity"));
    assert_eq!(cap(hinge("j", &format!("{A_TO_B}; {whole} = 90"))), FRAC_PI_2);
    assert_eq!(cap(hinge("j", &format!("{A_TO_B}; {whole} = 90; {own} = 180"))), PI);
    assert_eq!(cap(hinge("j", &format!("{A_TO_B}; {whole} = 1000000"))), f32::INFINITY);
    let slider =
        format!("def PhysicsPrismaticJoint \"j\" (apiSchemas = [\"PhysxJointAPI\"]) {{ {A_TO_B}; {whole} = 6000 }}");
    assert_eq!(cap(slider), 6000.0);
}

#[test]
fn a_drive_that_cannot_act_keeps_its_place() {
    let locked = r#"def PhysicsJoint "six" (apiSchemas = ["PhysicsDriveAPI:rotZ", "PhysicsDriveAPI:rotX", "PhysicsLimitAPI:rotX"]) {
        rel physics:body1 = </prop>; float limit:rotX:physics:low = 1; float limit:rotX:physics:high = -1
    }"#;
    let joints =
        [&hinge("lost", "rel physics:body1 = </gone>"), locked, "def MjcActuator \"other\" {}", &hinge("last", A_TO_B)];
    let idle = "it keeps its place among the actions";
    let scene = warned(&robot(&joints.concat()), &["names /gone, and there is no such prim", idle, idle, idle]);
    let expected =
        [("/r/lost", Idle), ("/r/six:rotX", Idle), ("/r/six:rotZ", Effort), ("/r/other", Idle), ("/r/last", Effort)];
    assert_eq!(columns(&scene), expected.map(|(name, kind)| (name, kind, NONE)));
}

#[test]
fn the_importers_drive_replaces_those_of_the_file() {
    let driven = "float drive:angular:physics:stiffness = 9; float drive:angular:physics:maxForce = 5
        float physics:lowerLimit = 45; float physics:upperLimit = 90";
    let passive = "def PhysicsPrismaticJoint \"k\" { rel physics:body0 = </r/b>; rel physics:body1 = </r/c> }";
    let stage = robot(&[WELD, &hinge("j", &format!("{A_TO_B}; {driven}")), passive].concat());
    let with = |drive| load_with(Importer::new().strict(true).drive(drive), &stage).unwrap().scene;
    let motor = |scene: &Scene| joint(scene, "/r/j").axes[0].motor;

    let scene = with(Drive::Position { stiffness: 200.0, damping: 10.0 });
    assert_eq!(columns(&scene), [("/r/j", Position, [FRAC_PI_4, FRAC_PI_2]), ("/r/k", Position, NONE)]);
    assert_eq!(motor(&scene), tumble_scene::Motor::position(FRAC_PI_4, 200.0, 10.0).max_effort(5.0));
    assert_eq!(columns(&with(Drive::Effort)), [("/r/j", Effort, [-5.0, 5.0]), ("/r/k", Effort, NONE)]);
    assert_eq!(motor(&with(Drive::Velocity { damping: 3.0 })).damping, 3.0);
    let scene = with(Drive::None);
    assert_eq!((scene.actuators.len(), motor(&scene).stiffness), (0, 0.0));
    assert_refused(load_with(Importer::new().drive(Drive::Effort), &robot(WELD)), "drive (--drive) cannot act");
}

/// The dynamic bodies, and the parent of each joint.
fn with_base(base: Base, stage: &str) -> (String, Vec<Option<usize>>) {
    let scene = load_with(Importer::new().strict(true).base(base), stage).unwrap().scene;
    assert!(scene.joints().all(|(_, joint)| joint.articulated));
    let dynamic = scene.bodies().filter(|(_, body)| body.kind == BodyKind::Dynamic);
    let names = Vec::from_iter(dynamic.map(|(_, body)| body.name.as_deref().unwrap().rsplit('/').next().unwrap()));
    (names.join(" "), scene.joints().map(|(_, joint)| joint.parent.map(|parent| parent.index())).collect())
}

#[test]
fn the_importers_base_holds_or_frees_an_articulation() {
    let arm = hinge("j", A_TO_B) + &hinge("k", "rel physics:body0 = </r/b>; rel physics:body1 = </r/c>");
    let (floating, held) = (("a b c prop".into(), vec![Some(0), Some(1)]), ("b c prop".into(), vec![Some(0), Some(1)]));
    let (free, welded) = (robot(&arm), robot(&[&arm, WELD].concat()));
    let kinematic = free.replace("\"a\" SOLID {", "\"a\" SOLID { bool physics:kinematicEnabled = 1");
    let on_free_joint = welded.replace("PhysicsFixedJoint", "PhysicsJoint");
    let root = "(apiSchemas = [\"PhysicsArticulationRootAPI\"])";
    let rooted_in_weld = welded.replace(root, "").replace("\"weld\"", &format!("\"weld\" {root}"));
    for stage in [&free, &welded, &kinematic, &rooted_in_weld] {
        assert_eq!(with_base(Base::Floating, stage), floating);
    }
    for stage in [&free, &kinematic, &on_free_joint] {
        assert_eq!(with_base(Base::Fixed, stage), held);
    }
    assert_eq!(with_base(Base::Fixed, &welded), with_base(Base::FromFile, &welded));
    let drone = "def Cube \"drone\" (apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsCollisionAPI\", \"PhysicsArticulationRootAPI\"]) {}";
    assert_eq!(with_base(Base::Fixed, drone).0, "");
}

#[test]
fn a_base_that_cannot_act_is_refused() {
    let with = |base, stage: &str| load_with(Importer::new().base(base), stage);
    assert_refused(with(Base::Fixed, "def Cube \"box\" SOLID {}"), "base (--fixed-base) cannot act: no dynamic body");
    let pendulum = robot(&hinge("j", "rel physics:body1 = </r/a>"));
    assert_refused(with(Base::Floating, &pendulum), "base (--floating-base) cannot act: the joint /r/j moves");
}

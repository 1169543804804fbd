use crate::*;
use std::f32::consts::{FRAC_PI_2, PI};
use tumble_scene::{ActuatorKind, JointKind};

const A_TO_B: &str = "rel physics:body0 = </w/a>; rel physics:body1 = </w/b>";
const ROOT: &str = r#"(apiSchemas = ["PhysicsArticulationRootAPI"])"#;

/// Three boxes at the origin and some joints, under a prim with these schemas.
fn stage(schemas: &str, joints: &str) -> String {
    let boxes = String::from_iter("abc".chars().map(|name| format!("def Cube \"{name}\" SOLID {{}}\n")));
    format!(
        "class \"Boxes\" {{ {boxes} }}\ndef \"w\" (references = </W>) {{ {joints} }}\nclass \"W\" (references = </Boxes>; {}) {{}}",
        schemas.trim_matches(['(', ')'])
    )
}

fn alone(kind: &str, schemas: &str, properties: &str) -> Scene {
    clean(&stage("", &format!("def {kind} \"j\" (apiSchemas = [{schemas}]) {{ {A_TO_B}; {properties} }}")))
}

#[test]
fn an_angular_drive_is_given_per_degree() {
    let drive = "float drive:angular:physics:stiffness = 1; float drive:angular:physics:damping = 2
        float drive:angular:physics:targetPosition = 90; float drive:angular:physics:targetVelocity = 180
        float drive:angular:physics:maxForce = 7";
    let scene = alone("PhysicsRevoluteJoint", "\"PhysicsDriveAPI:angular\"", drive);
    let motor = joint(&scene, "/w/j").axes[0].motor;
    println!("figure\tstiffness\t{}\t57.30\t0.0057", motor.stiffness);
    assert_near(motor.stiffness, 57.30);
    assert_near(motor.damping, 114.59);
    assert_eq!([motor.target_position, motor.target_velocity, motor.max_effort], [FRAC_PI_2, PI, 7.0]);
    assert_eq!((scene.actuators[0].name.as_deref(), scene.actuators[0].kind), (Some("/w/j"), ActuatorKind::Position));
    let scene = alone("PhysicsPrismaticJoint", "\"PhysicsDriveAPI:linear\"", &drive.replace("angular", "linear"));
    let motor = joint(&scene, "/w/j").axes[0].motor;
    assert_eq!([motor.stiffness, motor.target_position], [1.0, 90.0]);
}

#[test]
fn frames_follow_the_axis_and_the_scale_of_the_prim_that_is_named() {
    let scene = clean(&stage(
        "",
        r#"over "b" { def Xform "tip" {
            double3 xformOp:translate = (0, 0, 1); float3 xformOp:scale = (2, 2, 2)
            token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
        } }
        def PhysicsRevoluteJoint "j" {
            rel physics:body1 = </w/b/tip>
            token physics:axis = "Y"
            point3f physics:localPos0 = (4, 5, 6); point3f physics:localPos1 = (1, 0, 0)
            quatf physics:localRot1 = (1, 1, 0, 0)
            float physics:breakForce = 9; float physics:breakTorque = 3.4028235e38
        }"#,
    ));
    let hinge = joint(&scene, "/w/j");
    assert_eq!((hinge.parent, hinge.child), (None, scene.find_body("/w/b")));
    assert_near_vector(hinge.parent_anchor.unwrap(), (4.0, 5.0, 6.0));
    assert_near_vector(hinge.child_anchor.unwrap(), (2.0, 0.0, 1.0));
    assert_near_vector(hinge.direction, Vec3::Z);
    assert_near_vector(hinge.rest_rotation.unwrap() * hinge.direction, Vec3::Y);
    assert_eq!([hinge.break_force, hinge.break_torque], [Some(9.0), None]);
}

#[test]
fn limits_choose_the_kind_and_the_axes() {
    let limit = |row: &str, low: &str, high: &str| {
        format!("float limit:{row}:physics:low = {low}; float limit:{row}:physics:high = {high}\n")
    };
    let limits = limit("transX", "1", "-1")
        + &limit("transY", "-inf", "2")
        + &limit("rotX", "1", "-1")
        + &limit("rotZ", "-90", "90");
    let schemas = ["transX", "transY", "rotX", "rotZ"].map(|row| format!("\"PhysicsLimitAPI:{row}\"")).join(", ");
    let scene = alone("PhysicsJoint", &schemas, &limits);
    let six = joint(&scene, "/w/j");
    assert_eq!(six.kind, JointKind::SixAxis { free: [false, true, true, false, true, true] });
    assert_eq!([six.axes[0].limits, six.axes[3].limits], [[f32::NEG_INFINITY, 2.0], [-FRAC_PI_2, FRAC_PI_2]]);

    let cone = "float physics:coneAngle0Limit = 90; float physics:coneAngle1Limit = 90";
    assert_eq!(joint(&alone("PhysicsSphericalJoint", "", cone), "/w/j").cone, Some(FRAC_PI_2));
    let rod = alone("PhysicsDistanceJoint", "", "float physics:minDistance = 1; float physics:maxDistance = 2");
    assert_eq!(joint(&rod, "/w/j").axes[0].limits, [1.0, 2.0]);
    let locked = alone("PhysicsRevoluteJoint", "", "float physics:lowerLimit = 1; float physics:upperLimit = -1");
    assert_eq!(joint(&locked, "/w/j").axes[0].limits, [0.0; 2]);
}

#[test]
fn a_root_makes_a_tree_and_a_loop_is_closed_free_form() {
    let hinge = |name: &str, from: &str, to: &str| {
        format!("def PhysicsRevoluteJoint \"{name}\" {{ rel physics:body0 = [{from}]; rel physics:body1 = [{to}] }}\n")
    };
    let joints =
        [("ab", "</w/a>", "</w/b>"), ("cb", "</w/c>", "</w/b>"), ("base", "</w/a>", ""), ("end", "", "</w/c>")];
    let joints = String::from_iter(joints.map(|(name, from, to)| hinge(name, from, to)));
    assert!(clean(&stage("", &joints)).joints().all(|(_, joint)| !joint.articulated));
    let scene = clean(&stage(ROOT, &joints));
    assert_eq!(Vec::from_iter(scene.joints().map(|(_, joint)| joint.articulated)), [true, true, true, false]);
    // Its ends are swapped, and its axis with them, so that its angle keeps its sign.
    let reversed = joint(&scene, "/w/cb");
    assert_eq!(reversed.child, scene.find_body("/w/c"));
    assert_near_vector(reversed.direction, Vec3::NEG_X);
}

#[test]
fn links_start_as_their_bodies_do_unless_the_joint_has_a_state() {
    let posed = r#"over "b" {
        float xformOp:rotateZ = 200; token[] xformOpOrder = ["xformOp:rotateZ"]
        vector3f physics:angularVelocity = (0, 0, 90)
    }"#;
    let start = |schemas: &str, rest: &str| {
        let hinge = format!(
            "def PhysicsRevoluteJoint \"j\" (apiSchemas = [{schemas}]) {{ {A_TO_B}; token physics:axis = \"Z\"; {rest} }}"
        );
        let axis = joint(&clean(&stage(ROOT, &[posed, &hinge].concat())), "/w/j").axes[0];
        [axis.start_position, axis.start_velocity].map(|radians| radians.to_degrees().round())
    };
    assert_eq!(start("", ""), [-160.0, 90.0]);
    assert_eq!(start("", "float physics:lowerLimit = 0; float physics:upperLimit = 270"), [200.0, 90.0]);
    assert_eq!(start("\"PhysicsJointStateAPI:angular\"", "float state:angular:physics:position = 10"), [10.0, 0.0]);
}

#[test]
fn a_mimic_is_a_gear_between_degrees_and_lengths() {
    let joints = format!(
        r#"def PhysicsPrismaticJoint "rack" {{ {A_TO_B} }}
        def PhysicsRevoluteJoint "pinion" (apiSchemas = ["PhysxMimicJointAPI:rotX"]) {{
            rel physics:body1 = </w/c>
            rel physxMimicJoint:rotX:referenceJoint = </w/rack>
            float physxMimicJoint:rotX:gearing = -180; float physxMimicJoint:rotX:offset = 90
        }}"#
    );
    let scene = clean(&stage(ROOT, &joints));
    let gear = joint(&scene, "/w/pinion:mimic:rotX");
    assert_eq!(Vec::from_iter(gear.kind.terms().iter().map(|term| term.1)), [1.0, -PI]);
    assert_eq!(gear.axes[0].limits, [-FRAC_PI_2; 2]);
}

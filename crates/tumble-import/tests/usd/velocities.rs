//! The right values are from PhysX's reader, in `PhysicsBody.cpp`.

use crate::*;
use glam::vec3;
use std::f32::consts::FRAC_PI_2;

/// Its X is the world's Y, and is stretched 4 times.
const TURNED: &str = r#"float xformOp:rotateZ = 90; float3 xformOp:scale = (4, 1, 1)
    token[] xformOpOrder = ["xformOp:rotateZ", "xformOp:scale"]"#;
const KINEMATIC: &str = "bool physics:kinematicEnabled = 1";

fn surface_in_world(scene: &Scene) -> Vec3 {
    body(scene, "/it").rotation * collider(scene, "/it").rotation * collider(scene, "/it").surface_velocity
}

#[test]
fn velocities_are_those_of_the_centre_of_mass_in_the_worlds_axes() {
    let moving = "vector3f physics:velocity = (5, 0, 0); vector3f physics:angularVelocity = (57.29578, 0, 0)";
    let scene =
        clean(&format!("def Cube \"it\" SOLID {{ {TURNED}; {moving}; point3f physics:centerOfMass = (1, 0, 0) }}"));
    assert_near_vector(body(&scene, "/it").angular_velocity, Vec3::X);
    // The centre is at (0, 4, 0), and the spin carries it upwards.
    assert_near_vector(body(&scene, "/it").linear_velocity, (5.0, 0.0, -4.0));
}

#[test]
fn a_body_can_ask_for_its_own_axes() {
    rules().iter().for_each(|scene| assert_near_vector(body(scene, "/Bodies/thrown").linear_velocity, Vec3::Y));
    for (metadata, property) in [
        ("customData = { bool \"physics:localSpaceVelocities\" = 1 }", ""),
        ("", "bool physics:localSpaceVelocities = 1"),
    ] {
        let scene = clean(&format!(
            r#"def Cube "it" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]; {metadata}) {{
                {}; {property}
                vector3f physics:velocity = (1, 0, 0); vector3f physics:angularVelocity = (90, 0, 0)
            }}"#,
            TURNED.replace("(4, 1, 1)", "(2, 2, 2)")
        ));
        assert_near_vector(body(&scene, "/it").linear_velocity, 2.0 * Vec3::Y);
        assert_near_vector(body(&scene, "/it").angular_velocity, FRAC_PI_2 * Vec3::Y);
    }
}

#[test]
fn a_kinematic_bodys_velocity_is_that_of_its_surface() {
    let scene =
        clean(&format!("def Cube \"it\" SOLID {{ {TURNED}; {KINEMATIC}; vector3f physics:velocity = (1, 0, 0) }}"));
    assert_eq!(body(&scene, "/it").linear_velocity, Vec3::ZERO);
    assert_near_vector(surface_in_world(&scene), Vec3::X);
}

#[test]
fn a_surface_velocity_in_the_bodys_axes_is_scaled_with_it() {
    for (option, expected) in [
        ("", vec3(0.0, 4.0, 0.0)),
        ("bool physxSurfaceVelocity:surfaceVelocityLocalSpace = 0", Vec3::X),
        ("bool physxSurfaceVelocity:surfaceVelocityEnabled = 0", Vec3::ZERO),
    ] {
        let scene = clean(&format!(
            r#"def Cube "it" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysxSurfaceVelocityAPI"]) {{
                {TURNED}; {KINEMATIC}; {option}
                vector3f physxSurfaceVelocity:surfaceVelocity = (1, 0, 0); vector3f physics:velocity = (0, 0, 7)
            }}"#
        ));
        assert_near_vector(surface_in_world(&scene), expected);
    }
}

#[test]
fn a_roller_turns_and_any_other_kinematic_body_stays() {
    for (kind, about, spin, warning) in [
        ("Cylinder", "(0, 0, 90)", FRAC_PI_2 * Vec3::Z, "the whole body turns"),
        ("Cylinder", "(90, 0, 0)", Vec3::ZERO, "it is ignored"),
        ("Cube", "(0, 0, 90)", Vec3::ZERO, "it is ignored"),
    ] {
        let stage = format!("def {kind} \"it\" SOLID {{ {KINEMATIC}; vector3f physics:angularVelocity = {about} }}");
        assert_near_vector(body(&warned(&stage, &[warning]), "/it").angular_velocity, spin);
    }
}

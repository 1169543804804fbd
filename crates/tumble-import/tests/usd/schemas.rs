//! Properties without their schemas, and values that USD's own readers put up with.

use crate::*;

const JOINED: &str = "rel physics:body1 = </box>";

#[test]
fn a_property_acts_only_with_its_schema() {
    let solid = r#""PhysicsRigidBodyAPI", "PhysicsCollisionAPI","#;
    let tetrahedron = "point3f[] points = [(0,0,0), (1,0,0), (0,1,0), (0,0,1)]; int[] faceVertexCounts = [3, 3, 3, 3]
        int[] faceVertexIndices = [0,2,1, 0,1,3, 0,3,2, 1,2,3]";
    let (root, rod) =
        ("\"PhysicsArticulationRootAPI\",", "float physics:minDistance = 1; float physics:maxDistance = 1");
    let (hinge, to_other) = ("PhysicsRevoluteJoint", format!("{JOINED}; rel physics:body0 = </other>"));
    let rod = format!("{JOINED}; {rod}");
    for (kind, schemas, rest, schema, property) in [
        ("PhysicsScene", "", "", "PhysxSceneAPI", "uint physxScene:timeStepsPerSecond = 500"),
        ("Cube", solid, "", "PhysxRigidBodyAPI", "bool physxRigidBody:disableGravity = 1"),
        ("Cube", solid, "", "PhysxCollisionAPI", "float physxCollision:contactOffset = 0.5"),
        ("Cube", solid, "", "PhysxSurfaceVelocityAPI", "float3 physxSurfaceVelocity:surfaceVelocity = (1, 0, 0)"),
        ("Cube", solid, "", "PhysicsMassAPI", "float physics:mass = 3"),
        ("Cube", solid, "", "PhysicsFilteredPairsAPI", "rel physics:filteredPairs = </box>"),
        ("Cube", "", "", "PhysicsRigidBodyAPI", "bool physics:kinematicEnabled = 1"),
        ("Mesh", solid, tetrahedron, "PhysicsMeshCollisionAPI", "token physics:approximation = \"boundingSphere\""),
        ("Material", "", "", "PhysicsMaterialAPI", "float physics:dynamicFriction = 0.1"),
        (
            "Material",
            "\"PhysicsMaterialAPI\",",
            "",
            "PhysxMaterialAPI",
            "token physxMaterial:frictionCombineMode = \"max\"",
        ),
        (hinge, "", JOINED, "PhysxJointAPI", "float physxJoint:armature = 2"),
        (hinge, "", JOINED, "PhysxJointAPI", "float physxJoint:maxJointVelocity = 2"),
        (hinge, "", JOINED, "PhysxJointAxisAPI:angular", "float physxJointAxis:angular:dynamicFrictionEffort = 2"),
        (hinge, "", JOINED, "PhysicsDriveAPI:angular", "float drive:angular:physics:stiffness = 2"),
        (hinge, root, JOINED, "PhysicsJointStateAPI:angular", "float state:angular:physics:position = 20"),
        (hinge, root, &to_other, "PhysxArticulationAPI", "bool physxArticulation:enabledSelfCollisions = 0"),
        ("PhysicsJoint", "", JOINED, "PhysicsLimitAPI:rotX", "float limit:rotX:physics:high = 20"),
        (
            "PhysicsDistanceJoint",
            "",
            &rod,
            "PhysxPhysicsDistanceJointAPI",
            "bool physxPhysicsDistanceJoint:springEnabled = 1",
        ),
    ] {
        let stage = |more: &str, property: &str| {
            format!(
                r#"def Cube "box" SOLID {{ rel material:binding = </it> }} def Cube "other" SOLID {{}}
                def {kind} "it" (apiSchemas = [{schemas} {more}]) {{ {rest}; {property} }}"#
            )
        };
        let name = property.split(' ').nth(1).unwrap();
        let without =
            warned(&stage("", property), &[&format!("{schema} is not applied, so these are ignored: {name}")]);
        assert_eq!(without, clean(&stage("", "")), "{name}");
        assert_ne!(without, load(&stage(&format!("{schema:?}"), property)).unwrap().scene, "{name}");
    }
}

#[test]
fn a_cap_that_is_not_honoured_is_named_in_any_units() {
    let stage = |meters: &str, cap: &str| {
        let schemas = r#"apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysxRigidBodyAPI"]"#;
        format!("#usda 1.0\n(metersPerUnit = {meters})\ndef Cube \"a\" ({schemas}) {{ float physxRigidBody:{cap} }}")
    };
    for (meters, cap) in [
        ("0.001", "maxLinearVelocity = 6000"),
        ("0.01", "maxLinearVelocity = 1e5"),
        ("1", "maxContactImpulse = 10000"),
        ("1", "maxAngularVelocity = 1000"),
    ] {
        warned(&stage(meters, cap), &[cap.split(' ').next().unwrap()]);
    }
    for cap in ["maxLinearVelocity = inf", "maxContactImpulse = 1e32", "maxAngularVelocity = 5729.58"] {
        clean(&stage("0.001", cap));
    }
}

#[test]
fn a_scene_that_is_not_stepped_is_named() {
    let stage = |how: &str| {
        format!("def PhysicsScene \"s\" (apiSchemas = [\"PhysxSceneAPI\"]) {{ token physxScene:updateType = {how:?} }}")
    };
    warned(&stage("Disabled"), &["physxScene:updateType is Disabled"]);
    clean(&stage("Asynchronous"));
}

#[test]
fn a_negative_amount_is_none() {
    let weigh =
        |given: &str, warning| weight(&warned(&format!("def Cube \"a\" SOLID {{ {given} }}"), &[warning]), "/a");
    assert_near(weigh("float physics:mass = -1; float physics:density = 500", "physics:mass is -1").mass, 4000.0);
    assert_near(weigh("float physics:density = -1", "physics:density is -1").mass, 8000.0);
    let bare = weigh("float physics:mass = 3; float3 physics:diagonalInertia = (-1, -1, -1)", "no moment is positive");
    assert_near_vector(bare.inertia.diagonal(), Vec3::splat(2.0));
    let material = r#"def Material "m" (apiSchemas = ["PhysicsMaterialAPI"]) {
            float physics:dynamicFriction = -1; float physics:restitution = 1.5
        }
        def Sphere "a" SOLID { rel material:binding = </m>; double radius = -2 }"#;
    let scene = warned(material, &["physics:dynamicFriction is -1", "lowered to 1"]);
    let ball = collider(&scene, "/a");
    assert_eq!((ball.friction, ball.restitution, &ball.shape), (0.0, 1.0, &tumble_scene::Shape::Ball { radius: 2.0 }));
}

use crate::*;
use glam::{Mat3, vec3};
use tumble_scene::{BodyKind, CollisionGroups, CombineRule, Damping, Shape};

#[test]
fn unstated_units_are_centimetres_with_y_up() {
    let scene = clean("#usda 1.0\ndef Cube \"box\" SOLID { double size = 10 }");
    assert_eq!(scene.settings.length_unit, 100.0);
    assert_near_vector(scene.settings.effective_gravity(), (0.0, -981.0, 0.0));
    assert_near(weight(&scene, "/box").mass, 1.0);
}

#[test]
fn the_first_physics_scene_sets_gravity_and_the_step_and_masses_become_kilograms() {
    let scene = warned(
        r#"#usda 1.0
        (kilogramsPerUnit = 0.001)
        def PhysicsScene "moon" (apiSchemas = ["PhysxSceneAPI"]) {
            vector3f physics:gravityDirection = (2, 0, 0)
            float physics:gravityMagnitude = 162
            uint physxScene:timeStepsPerSecond = 200
        }
        def PhysicsScene "other" {}
        def Cube "far" SOLID { rel physics:simulationOwner = </other> }
        def Cube "box" SOLID { float physics:mass = 500; rel physics:simulationOwner = </moon> }"#,
        &["only the first physics scene", "\"/far\": physics:simulationOwner is /other"],
    );
    assert_eq!((scene.settings.gravity, scene.settings.time_step), (Some(162.0 * Vec3::X), 0.005));
    assert_eq!((scene.bodies().count(), weight(&scene, "/box").mass), (1, 0.5));
}

#[test]
fn bodies_have_their_kind_and_physxs_settings() {
    let scene = clean(
        r#"def Cube "box" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysxRigidBodyAPI"]) {
            float physxRigidBody:linearDamping = 0.5
            int physxRigidBody:lockedPosAxis = 4
        }
        def Cube "lift" SOLID { bool physics:kinematicEnabled = 1 }
        def Cube "wall" SOLID { bool physics:rigidBodyEnabled = 0 }"#,
    );
    let moving = body(&scene, "/box");
    assert_eq!((moving.linear_damping, moving.linear_factor), (Damping::Rate(0.5), vec3(1.0, 1.0, 0.0)));
    assert_eq!(["/lift", "/wall"].map(|path| body(&scene, path).kind), [BodyKind::Kinematic, BodyKind::Fixed]);
}

#[test]
fn mass_follows_the_precedence_of_the_schema() {
    let weigh = |material: &str, of_body: &str, of_collider: &str| {
        let scene = clean(&format!(
            r#"def Material "stuff" (apiSchemas = ["PhysicsMaterialAPI"]) {{ {material} }}
            def Xform "body" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {{
                rel material:binding:physics = </stuff>
                {of_body}
                def Cube "box" (apiSchemas = ["PhysicsCollisionAPI", "PhysicsMassAPI"]) {{ {of_collider} }}
            }}"#
        ));
        weight(&scene, "/body")
    };
    let [two, three, four] = [2, 3, 4].map(|density| format!("float physics:density = {density}"));
    let [five, six] = [5, 6].map(|mass| format!("float physics:mass = {mass}"));
    assert_near(weigh("", "", "").mass, 8000.0);
    assert_near(weigh(&two, "", "").mass, 16.0);
    assert_near(weigh(&two, &three, "").mass, 24.0);
    assert_near(weigh(&two, &three, &four).mass, 32.0);
    assert_near(weigh(&two, &three, &format!("{four}; {five}")).mass, 5.0);
    assert_near_vector(weigh(&two, &six, &five).inertia.diagonal(), (4.0, 4.0, 4.0));
    let shifted = weigh("", &format!("{six}; point3f physics:centerOfMass = (1, 0, 0)"), "");
    assert_near_vector(shifted.inertia.diagonal(), (4.0, 10.0, 10.0));
    let turned = "float3 physics:diagonalInertia = (2, 3, 4); quatf physics:principalAxes = (1, 0, 0, 1)";
    assert_near_vector(weigh("", turned, "").inertia.diagonal(), (3.0, 2.0, 4.0));
    let bare = warned(r#"def "ghost" (apiSchemas = ["PhysicsRigidBodyAPI"]) {}"#, &["neither a mass nor a collider"]);
    assert_eq!(weight(&bare, "/ghost").mass, 1.0);
}

#[test]
fn a_disabled_collider_has_no_mass_and_a_disabled_body_is_a_part_of_the_one_around_it() {
    for scene in rules() {
        assert_eq!(scene.find_body("/Bodies/nested/part"), None);
        let whole = weight(&scene, "/Bodies/nested");
        assert_eq!((whole.mass, whole.center_of_mass), (2000.0, Vec3::X));
        assert_eq!(collider(&scene, "/Bodies/nested/off").collision_groups, CollisionGroups::NONE);
    }
}

#[test]
fn moments_without_axes_lie_along_those_of_the_colliders() {
    let turn = Mat3::from_rotation_z(30f32.to_radians());
    let expected = turn * Mat3::from_diagonal(vec3(200.0, 400.0, 500.0)) * turn.transpose();
    rules().iter().for_each(|scene| assert!(weight(scene, "/Bodies/turned").inertia.abs_diff_eq(expected, 1e-3)));
    let plank = |given: &str| {
        let scene = clean(&format!(
            r#"def Xform "a" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {{
                float physics:mass = 3; {given}
                def Cube "plank" (apiSchemas = ["PhysicsCollisionAPI"]) {{
                    float xformOp:rotateZ = 30; float3 xformOp:scale = (3, 2, 1)
                    token[] xformOpOrder = ["xformOp:rotateZ", "xformOp:scale"]
                }}
            }}"#
        ));
        weight(&scene, "/a").inertia.diagonal()
    };
    // A body that says all else needs no collider, and axes alone turn the colliders' moments.
    assert_near_vector(
        plank("float3 physics:diagonalInertia = (2, 4, 5); float3 physics:centerOfMass = (0, 0, 0)"),
        (2.0, 4.0, 5.0),
    );
    assert_near_vector(plank("quatf physics:principalAxes = (1, 0, 0, 1)"), (10.0, 5.0, 13.0));
}

#[test]
fn a_collider_is_simulated_where_its_body_is() {
    let scene = clean(
        r#"def Xform "a" (apiSchemas = ["PhysicsRigidBodyAPI"]) {
            def Cube "box" (apiSchemas = ["PhysicsCollisionAPI"]) { rel physics:simulationOwner = </other> }
        }"#,
    );
    assert_eq!(weight(&scene, "/a").mass, 8000.0);
}

#[test]
fn points_collide_as_balls() {
    let scene = clean("def Points \"a\" SOLID { point3f[] points = [(0, 0, 0), (9, 0, 0)]; float[] widths = [2, 4] }");
    assert_near(weight(&scene, "/a").mass, 12_000.0 * std::f32::consts::PI);
    assert_near_vector(weight(&scene, "/a").center_of_mass, 8.0 * Vec3::X);
}

#[test]
fn primitives_take_their_axis_and_scale() {
    let scaled = |kind: &str, own: &str, scale: &str| {
        let ops = format!("float3 xformOp:scale = {scale}; token[] xformOpOrder = [\"xformOp:scale\"]");
        let scene = clean(&format!("def {kind} \"it\" SOLID {{ {own}; {ops} }}"));
        let collider = collider(&scene, "/it");
        (collider.shape.clone(), body(&scene, "/it").rotation * collider.rotation * Vec3::Y)
    };
    assert_eq!(scaled("Cube", "double size = 1", "(2, -4, 6)").0, Shape::Cuboid { half_extents: vec3(1.0, 2.0, 3.0) });
    assert_eq!(scaled("Sphere", "", "(1, 2, 3)").0, Shape::Ellipsoid { radii: vec3(1.0, 2.0, 3.0) });
    for (kind, own, scale, shape, along) in [
        ("Capsule", "", "(2, 2, 2)", Shape::Capsule { half_height: 1.0, radius: 1.0 }, Vec3::Z),
        ("Cylinder", "token axis = \"X\"", "(3, 2, 2)", Shape::Cylinder { half_height: 3.0, radius: 2.0 }, Vec3::X),
        ("Cone", "", "(1, 1, -2)", Shape::Cone { half_height: 2.0, radius: 1.0 }, Vec3::NEG_Z),
        ("Cone", "", "(-1, 1, 2)", Shape::Cone { half_height: 2.0, radius: 1.0 }, Vec3::Z),
    ] {
        let (found, axis) = scaled(kind, own, scale);
        assert_eq!(found, shape);
        assert_near_vector(axis, along);
    }
}

const MESH: &str = r#"(apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"])"#;
/// A prism 1 high over an L of area 3, whose ends are concave faces.
const ELL: &str = "point3f[] points = [(2, 0, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0),
        (2, 0, 1), (2, 1, 1), (1, 1, 1), (1, 2, 1), (0, 2, 1), (0, 0, 1)]
    int[] faceVertexCounts = [6, 6, 4, 4, 4, 4, 4, 4]
    int[] faceVertexIndices = [0, 5, 4, 3, 2, 1, 6, 7, 8, 9, 10, 11,
        0, 1, 7, 6, 1, 2, 8, 7, 2, 3, 9, 8, 3, 4, 10, 9, 4, 5, 11, 10, 5, 0, 6, 11]";

#[test]
fn meshes_are_approximated_as_asked_and_copies_share_them() {
    for (approximation, shape, volume) in [
        ("none", "mesh", 3.0),
        ("convexHull", "hull", 3.5),
        ("boundingCube", "cuboid", 4.0),
        ("boundingSphere", "ball", 14.1372),
    ] {
        let scene = clean(&format!(
            r#"def Mesh "a" {MESH} {{ {ELL}; token physics:approximation = "{approximation}" }}
            def "b" (references = </a>) {{ float xformOp:rotateX = 33; token[] xformOpOrder = ["xformOp:rotateX"] }}"#
        ));
        let [first, second] = ["/a", "/b"].map(|path| &collider(&scene, path).shape);
        assert_eq!((first.name(), first.identity()), (shape, second.identity()));
        let found = weight(&scene, "/a").mass / 1000.0;
        assert!((found - volume).abs() < 1e-4, "{approximation}: {found}");
    }
    let shape = |how: &str| {
        let scene = clean(&format!("def Mesh \"a\" {MESH} {{ {ELL}; token physics:approximation = {how:?} }}"));
        collider(&scene, "/a").shape.clone()
    };
    let Shape::Mesh(mesh) = shape("none") else { panic!() };
    assert_eq!(shape("convexDecomposition"), mesh.decompose(&Default::default()).unwrap().into());
    let stray = format!("def Mesh \"a\" SOLID {{ {} }}", ELL.replace("6, 11]", "6, 12]"));
    assert_refused(load(&stray), ":6: prim \"/a\": faceVertexIndices has 12; there are 12 points");
}

#[test]
fn the_nearest_material_binding_wins_unless_one_above_is_stronger() {
    let material = |name: &str, rest: &str| {
        format!("def Material \"{name}\" (apiSchemas = [\"PhysicsMaterialAPI\", \"PhysxMaterialAPI\"]) {{ {rest} }}\n")
    };
    let prims = r#"def PhysicsScene "scene" { rel material:binding:physics = </ice> }
        def Cube "plain" SOLID {}
        def "weak" { rel material:binding:physics = </ice>
            def Cube "box" SOLID { rel material:binding:physics = </rubber> } }
        def "strong" { rel material:binding = </rubber> (bindMaterialAs = "strongerThanDescendants")
            def Cube "box" SOLID { rel material:binding = </ice> } }"#;
    let ice = material("ice", "float physics:dynamicFriction = 0.1; float physics:staticFriction = 0.2");
    let rubber = "float physics:dynamicFriction = 1; float physics:restitution = 0.75
        token physxMaterial:frictionCombineMode = \"max\"";
    let scene = warned(&[&ice, &material("rubber", rubber), prims].concat(), &["physics:staticFriction is 0.2"]);
    assert_eq!(["/plain", "/weak/box", "/strong/box"].map(|path| collider(&scene, path).friction), [0.1, 1.0, 1.0]);
    let bouncy = collider(&scene, "/weak/box");
    assert_eq!((bouncy.restitution, bouncy.friction_combine), (0.75, Some(CombineRule::Max)));
}

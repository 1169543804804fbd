//! The ways of binding a material. `cargo xtask usd` checks `rules.usda` against usd-core.

use crate::*;
use tumble_scene::Shape;

const MATERIALS: &str = r#"def Material "ice" (apiSchemas = ["PhysicsMaterialAPI"]) { float physics:dynamicFriction = 0.02 }
    def Material "mud" (apiSchemas = ["PhysicsMaterialAPI"]) { float physics:dynamicFriction = 0.9; float physics:density = 2 }
    def Material "paint" {}"#;

/// A cube 1 wide, whose face 5 is the top.
fn mesh(schemas: &str, rest: &str) -> String {
    format!(
        r#"{MATERIALS}
        def Mesh "m" (apiSchemas = ["PhysicsCollisionAPI", {schemas}]) {{
            point3f[] points = [(0,0,0), (0,0,1), (0,1,0), (0,1,1), (1,0,0), (1,0,1), (1,1,0), (1,1,1)]
            int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
            int[] faceVertexIndices = [0,1,3,2, 4,6,7,5, 0,4,5,1, 2,3,7,6, 0,2,6,4, 1,5,7,3]
            {rest}
        }}"#
    )
}

fn subset(name: &str, faces: &str, material: &str) -> String {
    format!("def GeomSubset \"{name}\" {{ int[] indices = [{faces}]; rel material:binding = </{material}> }}\n")
}

/// The name, the friction and the triangles of each collider.
fn pieces(scene: &Scene) -> Vec<(&str, f32, usize)> {
    let count = |own: &Collider| if let Shape::Mesh(mesh) = &own.shape { mesh.triangles().len() } else { 0 };
    scene.colliders().map(|(.., own)| (own.name.as_deref().unwrap(), own.friction, count(own))).collect()
}

#[test]
fn collections_bind_in_their_order_and_over_a_direct_binding_beside_them() {
    for scene in rules() {
        let frictions = ["leg/foot", "sole", "leg/shin", "plain", "own"];
        let frictions = frictions.map(|name| collider(&scene, &format!("/Bound/{name}")).friction);
        assert_eq!(frictions, [1.0, 1.0, 0.25, 0.125, 0.125]);
    }
}

#[test]
fn a_prim_can_reorder_its_bindings() {
    let stage = std::fs::read_to_string(fixture("rules.usda")).unwrap();
    let order = "reorder properties = [\"material:binding:collection:physics:Rule10\"]; rel favourite";
    assert_eq!(collider(&load(&stage.replace("rel favourite", order)).unwrap().scene, "/Bound/sole").friction, 0.25);
}

#[test]
fn a_collection_without_a_purpose_binds_too_and_a_strong_one_beats_descendants() {
    let friction = |binding: &str, own: &str| {
        let stage = format!(
            r#"{MATERIALS} def "w" (apiSchemas = ["CollectionAPI:c"]) {{
                bool collection:c:includeRoot = 1
                rel material:binding:collection:c = [</w.collection:c>, </ice>] {binding}
                def Cube "box" SOLID {{ {own} }}
            }}"#
        );
        collider(&clean(&stage), "/w/box").friction
    };
    let strong = r#"(bindMaterialAs = "strongerThanDescendants")"#;
    assert_eq!(friction("", ""), 0.02);
    assert_eq!(friction("", "rel material:binding = </mud>"), 0.9);
    assert_eq!(friction(strong, "rel material:binding = </mud>"), 0.02);
    assert_eq!(friction(strong, "rel material:binding:physics = </mud>"), 0.9);
}

#[test]
fn a_binding_that_cannot_act_says_so() {
    let by_collection = "rel material:binding:collection:physics:c = [</box.collection:c>, </ice>]";
    for (schemas, binding, warning) in [
        ("", "rel material:binding:physics = [</ice>, </mud>]".into(), "must lead to one material"),
        ("\"PhysicsMaterialAPI\"", "rel material:binding:physics = </box>".into(), "only on a prim of type Material"),
        ("", format!("{by_collection}; rel collection:c:includes = </box>"), "whose CollectionAPI is applied"),
        (
            "\"CollectionAPI:c\"",
            format!("{by_collection}; pathExpression collection:c:membershipExpression = \"/b*\""),
            "membershipExpression is not supported",
        ),
    ] {
        let stage =
            format!("{MATERIALS} def Cube \"box\" (apiSchemas = [\"PhysicsCollisionAPI\", {schemas}]) {{ {binding} }}");
        assert_eq!(collider(&warned(&stage, &[warning]), "/box").friction, 0.5);
    }
}

#[test]
fn the_scenes_material_gives_friction_but_no_density() {
    let scene = clean(&format!(
        "{MATERIALS} def PhysicsScene \"s\" {{ rel material:binding:physics = </mud> }} def Cube \"box\" SOLID {{}}"
    ));
    assert_eq!((collider(&scene, "/box").friction, weight(&scene, "/box").mass), (0.9, 8000.0));
}

#[test]
fn faces_with_a_material_of_their_own_become_a_collider() {
    let subsets = subset("top", "5", "ice") + &subset("sides", "0, 1", "mud") + &subset("drawn", "2", "paint");
    let scene = clean(&mesh("", &subsets));
    assert_eq!(pieces(&scene), [("/m", 0.5, 6), ("/m/top", 0.02, 2), ("/m/sides", 0.9, 4)]);
    let Shape::Mesh(top) = &collider(&scene, "/m/top").shape else { panic!() };
    let [a, b, c] = top.triangles()[0].map(|corner| top.vertices()[corner as usize]);
    assert_eq!((a.z, (b - a).cross(c - a)), (1.0, Vec3::Z));

    let kinematic = clean(&mesh("\"PhysicsRigidBodyAPI\"", &format!("bool physics:kinematicEnabled = 1\n{subsets}")));
    assert_eq!(pieces(&kinematic).len(), 3);
    assert_near(weight(&kinematic, "/m").mass, 1000.0);
    assert_refused(load(&mesh("", &subset("top", "6", "ice"))), "\"/m/top\": indices has 6; the mesh has 6 faces");
}

#[test]
fn a_dynamic_mesh_or_a_hull_has_one_material() {
    let hull = "token physics:approximation = \"convexHull\"\n";
    for (schema, rest, triangles) in [("\"PhysicsRigidBodyAPI\"", "", 12), ("\"PhysicsMeshCollisionAPI\"", hull, 0)] {
        let scene = warned(&mesh(schema, &[rest, &subset("top", "5", "ice")].concat()), &["its material is ignored"]);
        assert_eq!(pieces(&scene), [("/m", 0.5, triangles)]);
        let scene = clean(&mesh(schema, &[rest, &subset("all", "0, 1, 2, 3, 4, 5", "ice")].concat()));
        assert_eq!(pieces(&scene), [("/m", 0.02, triangles)]);
    }
}

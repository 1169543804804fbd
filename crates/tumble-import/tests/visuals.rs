//! What only pictures need.

use glam::{Vec3, vec3};
use tumble_import::{Imported, Importer};
use tumble_scene::{Scene, Shape};

const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// Also checks that visuals change nothing else, and that a scene file keeps them.
fn load(name: &str, text: &str) -> Imported {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::write(folder.path().join("part.obj"), TETRAHEDRON).unwrap();
    let [plain, drawn] =
        [false, true].map(|wanted| Importer::new().visuals(wanted).load(folder.path().join(name)).unwrap());
    assert_eq!(Scene::from_toml(&drawn.scene.to_toml().unwrap()).unwrap(), drawn.scene);
    let mut stripped = drawn.scene.clone();
    stripped.visuals.clear();
    stripped.materials.clear();
    drawn.scene.bodies().for_each(|(body, _)| stripped.body_mut(body).unwrap().visuals.clear());
    for (collider, ..) in drawn.scene.colliders() {
        let own = stripped.collider_mut(collider).unwrap();
        (own.color, own.material) = (None, None);
    }
    assert_eq!(stripped, plain.scene);
    drawn
}

fn colors(scene: &Scene) -> Vec<Option<[f32; 4]>> {
    scene.colliders().map(|(.., collider)| collider.color).collect()
}

fn farthest(shape: &Shape) -> f32 {
    let Shape::Mesh(mesh) = shape else { panic!("{shape:?} is no mesh") };
    mesh.vertices().iter().map(|vertex| vertex.length()).fold(0.0, f32::max)
}

#[test]
fn mjcf_draws_the_groups_that_mujoco_does() {
    let text = r#"<mujoco>
      <asset><mesh file="part.obj" scale="2 2 2"/><material name="red" rgba="1 0 0 1"/></asset>
      <worldbody>
        <geom size="1" pos="0 0 5" contype="0" conaffinity="0"/>
        <body><freejoint/>
          <geom type="mesh" mesh="part" pos="1 2 3" contype="0" conaffinity="0" group="2" material="red"/>
          <geom size="0.5" group="3"/>
          <geom size="0.2" rgba="0 0 1 0.5" material="red"/>
        </body>
        <body><freejoint/><geom size="0.5" group="3"/></body>
      </worldbody></mujoco>"#;
    let scene = load("robot.xml", text).scene;
    let [(None, lamp), (Some(_), part)] = Vec::from_iter(scene.all_visuals())[..] else { panic!("{scene:?}") };
    assert_eq!((&lamp.shape, lamp.position), (&Shape::Ball { radius: 1.0 }, 5.0 * Vec3::Z));
    assert_eq!(
        (farthest(&part.shape), part.position, part.material.as_deref(), scene.materials[0].color),
        (2.0, vec3(1.0, 2.0, 3.0), Some("red"), [1.0, 0.0, 0.0, 1.0])
    );
    // The last body would have nothing left to show.
    assert_eq!(colors(&scene), [Some([0.0; 4]), Some([0.0, 0.0, 1.0, 0.5]), None]);
}

#[test]
fn urdf_visuals_follow_merged_links_and_a_missing_one_is_a_warning() {
    let text = r#"<robot name="r"><material name="green"><color rgba="0 1 0 1"/></material>
      <link name="base">
        <visual><geometry><mesh filename="absent.stl"/></geometry></visual>
        <collision><geometry><sphere radius="1"/></geometry></collision>
      </link>
      <link name="tool">
        <visual><origin xyz="0 0 1"/><geometry><mesh filename="part.obj" scale="3 3 3"/></geometry><material name="green"/></visual>
        <collision><geometry><sphere radius="1"/></geometry></collision>
      </link>
      <joint name="j" type="fixed"><parent link="base"/><child link="tool"/><origin xyz="2 0 0"/></joint></robot>"#;
    let Imported { scene, warnings, .. } = load("robot.urdf", text);
    let [(body, part)] = Vec::from_iter(scene.all_visuals())[..] else { panic!("{scene:?}") };
    assert_eq!((body, farthest(&part.shape), part.position), (scene.find_body("base"), 3.0, vec3(2.0, 0.0, 1.0)));
    assert_eq!((part.color, colors(&scene)), (Some([0.0, 1.0, 0.0, 1.0]), vec![None, Some([0.0; 4])]));
    assert!(
        warnings.iter().any(|warning| warning.line == Some(3) && warning.message.contains("absent.stl")),
        "{warnings:?}"
    );
}

#[test]
fn usd_draws_what_is_visible_in_its_display_colour() {
    let text = r#"#usda 1.0
(metersPerUnit = 1)
def Xform "Cart" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {
    double3 xformOp:translate = (5, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Cube "Hull" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
        uniform token purpose = "guide"
    }
    def Sphere "Shell" {
        color3f[] primvars:displayColor = [(1, 0.2140, 0)]
        double3 xformOp:translate = (0, 1, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Sphere "Ghost" {
        token visibility = "invisible"
    }
}"#;
    let scene = load("cart.usda", text).scene;
    let [(Some(_), shell)] = Vec::from_iter(scene.all_visuals())[..] else { panic!("{scene:?}") };
    assert_eq!((shell.position, colors(&scene)), (Vec3::Y, vec![Some([0.0; 4])]));
    assert!(glam::Vec4::from(shell.color.unwrap()).abs_diff_eq(glam::vec4(1.0, 0.5, 0.0, 1.0), 1e-3), "{shell:?}");
}

#[test]
fn a_scene_files_visuals_go_with_their_assembly_and_are_checked() {
    let text = r#"version = 1
settings = { planar = true }
[[assembly]]
name = "sign"
position = [3, 0]
visual = { shape = "cone", radius = 1, half_height = 1, position = [0, 1, 0], color = [1, 1, 0] }"#;
    let scene = Scene::from_toml(text).unwrap();
    assert_eq!((scene.visuals[0].position, scene.visuals[0].color), (vec3(3.0, 1.0, 0.0), Some([1.0, 1.0, 0.0, 1.0])));
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    let error = Scene::from_toml(&text.replace("[1, 1, 0]", "[1, 2, 0]")).unwrap_err().to_string();
    assert!(error.contains("visual") && error.contains("color is 2"), "{error}");
}

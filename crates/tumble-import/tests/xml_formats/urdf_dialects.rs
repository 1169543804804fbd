//! What the tools that read URDF add to it, or let pass.

use super::folder::*;
use tumble_import::{Base, Importer};
use tumble_scene::glam::{Vec3, vec3};
use tumble_scene::{BodyKind, Fit, Scene, Shape};

const LIMIT: &str = "<limit lower='-3' upper='3' effort='100' velocity='0.5'/>";

fn mesh_link(attributes: &str) -> String {
    link(
        "a",
        &format!(
            "<inertial><density value='6'/></inertial><collision><geometry><mesh {attributes}/></geometry></collision>"
        ),
    )
}

/// It weighs `height` at a density of 6.
fn wedge(height: f32) -> String {
    format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 {height}\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
}

#[test]
fn a_joints_velocity_caps_its_speed() {
    for (kind, limit, expected) in [
        ("revolute", LIMIT, 0.5),
        ("prismatic", LIMIT, 0.5),
        ("continuous", "<limit velocity='7'/>", 7.0),
        ("continuous", "<limit velocity='0'/>", f32::INFINITY),
        ("continuous", "<limit velocity='1e30'/>", f32::INFINITY),
        ("continuous", "", f32::INFINITY),
    ] {
        let scene = scene(&robot(&[&unit_link("a"), &unit_link("b"), &joint(kind, "a", "b", limit)]));
        assert_eq!(joint_of(&scene, "b").axes[0].max_speed, expected);
    }
}

#[test]
fn ros2_control_gives_the_starting_state() {
    let interface = |name, value| {
        format!("<state_interface name='{name}'><param name='initial_value'>{value}</param></state_interface>")
    };
    let arm = |entries: &str| {
        let follower = format!("{LIMIT}<mimic joint='a' multiplier='-2' offset='0.5'/>");
        let joints = [("a", LIMIT), ("b", &follower), ("c", LIMIT)];
        let joints = joints.map(|(name, inner)| unit_link(name) + &joint("revolute", "world", name, inner));
        robot(&[&link("world", ""), &joints.concat(), &format!("<ros2_control>{entries}</ros2_control>")])
    };
    let leader =
        format!("<joint name='a'>{}{}</joint>", interface("position", " 1.0 "), interface("velocity", "0.125"));
    let coupled = "<joint name='c'><param name='mimic'>a</param><param name='multiplier'>3</param></joint>";
    let servos = tumble_import::Drive::Position { stiffness: 1.0, damping: 1.0 };
    let scene = load_with(Importer::new().strict(true).drive(servos), &arm(&(leader + coupled))).unwrap().scene;
    let starts = ["a", "b", "c"].map(|name| joint_of(&scene, name).axes[0]);
    let expected = [(1.0, 0.125), (-1.5, -0.25), (3.0, 0.375)];
    assert_eq!(starts.map(|axis| (axis.start_position, axis.start_velocity)), expected);
    assert_eq!(starts[0].motor.target_position, 1.0);
    warned(&arm(&format!("<joint name='z'>{}</joint>", interface("position", "1"))), "no hinge or slider");
    warned(&arm(&format!("<joint name='c'>{}</joint>", interface("position", "4"))), "outside its limits");
    assert_refused(&arm(&format!("<joint name='a'>{}</joint>", interface("position", "1,5"))), "decimal comma");
}

#[test]
fn a_decimal_comma_is_refused_by_name() {
    let posed = |xyz: &str| robot(&[&link("a", &inertial(1.0, &format!("xyz='{xyz}'"), [1.0; 3]))]);
    for xyz in ["0,5 0", "1 -2,5", "0,5 0 0", "0,5 0,5 0,5", "1,5e-3 0", "1,5"] {
        assert_refused(&posed(xyz), "decimal comma");
    }
    for xyz in ["0,5,0", "0, 5, 0", "0,5, 0", "0.0,5.0 0", "0 ,5 ,0"] {
        assert_eq!(mass_of(&scene(&posed(xyz)), "a").center_of_mass, vec3(0., 5., 0.), "{xyz}");
    }
    assert_refused(&robot(&[&unit_link("a").replace("value='1'", "value='1,5'")]), "decimal comma");
    assert_refused(&robot(&[&mesh_link("filename='a.obj' scale='0,001'")]), "decimal comma");
    assert_refused(&robot(&[&link("a", "<contact><restitution value='0,5'/></contact>")]), "decimal comma");
    assert_refused(&SPRING.replace("3,0,0", "3,5 0"), "decimal comma");
    let (before, after) = SPRING.split_once("TOutput=\"").unwrap();
    for times in ["0:0,5:10", "0,5 1", "0, 1,5, 2"] {
        assert_refused(&format!("{before}TOutput=\"{times}\"{}", after.split_once('"').unwrap().1), "decimal comma");
    }
}

#[test]
fn a_density_weighs_the_collision_shapes() {
    let brick = "<collision><origin xyz='1 0 0'/><geometry><box size='1 2 3'/></geometry></collision>";
    let weighed = |inner: &str| {
        let inertial = format!("<inertial><density value='2'/>{inner}</inertial>");
        let own = mass_of(&scene(&robot(&[&link("a", &(inertial + brick))])), "a");
        (own.mass, own.center_of_mass, own.inertia.diagonal())
    };
    assert_eq!(weighed(""), (12.0, Vec3::X, vec3(13., 10., 5.)));
    assert_eq!(weighed("<origin xyz='0 1 0'/>"), (12.0, Vec3::Y, vec3(13., 10., 5.)));
    assert_eq!(weighed("<inertia ixx='1' iyy='1' izz='1'/>"), (12.0, Vec3::X, Vec3::ONE));
    assert_eq!(weighed("<mass value='3'/><inertia ixx='1' iyy='1' izz='1'/>"), (3.0, Vec3::ZERO, Vec3::ONE));
}

#[test]
fn a_stray_xacro_element_is_skipped_and_a_template_is_refused() {
    let text = robot(&["<xacro:include filename='a.gazebo'/>", &unit_link("a")]);
    assert_eq!(warned(&text, "a.xml:2: xacro:include: it is not expanded"), scene(&robot(&[&unit_link("a")])));
    let template = tumble_import::load(Folder::new().write("a.urdf.xacro", text));
    assert!(template.unwrap_err().to_string().contains("this is a xacro template"));
}

#[test]
fn the_world_need_not_be_declared() {
    let parts = [unit_link("a"), joint("revolute", "world", "a", LIMIT)].concat();
    assert_eq!(scene(&robot(&[&parts])), scene(&robot(&[&link("world", ""), &parts])));
}

#[test]
fn the_choice_of_base_acts_or_is_refused() {
    let hinged = robot(&[&unit_link("a"), &joint("revolute", "world", "a", LIMIT)]);
    let refusal = load_with(Importer::new().base(Base::Floating), &hinged).unwrap_err().to_string();
    assert!(refusal.contains("base (--floating-base)"), "{refusal}");
    let on_frame = robot(&[&link("odom", ""), &unit_link("a"), &joint("floating", "odom", "a", "")]);
    let held = load_with(Importer::new().base(Base::Fixed), &on_frame).unwrap().scene;
    assert!(held.bodies().all(|(_, body)| body.kind == BodyKind::Fixed));
}

#[test]
fn meshes_are_found_from_an_asset_root_or_a_meshdir() {
    let folder = Folder::new();
    for (path, height) in [("assets/arm/meshes/a.obj", 2.), ("assets/arm/urdf/parts/a.obj", 3.), ("other/b.obj", 4.)] {
        folder.write(path, wedge(height));
    }
    for (compiler, filename, mass) in [
        ("", "parts/a.obj", 3.),
        ("", "meshes/a.obj", 2.),
        ("", "arm/meshes/a.obj", 2.),
        ("", "b.obj", 4.),
        ("meshdir='../meshes'", "a.obj", 2.),
        ("assetdir='parts'", "a.obj", 3.),
        ("meshdir='../meshes'", "parts/a.obj", 3.),
        ("meshdir='../meshes' strippath='true'", "parts/a.obj", 2.),
        ("meshdir='parts'", "package://gone/visual/a.obj", 3.),
    ] {
        let text = robot(&[
            &mesh_link(&format!("filename='{filename}'")),
            &format!("<mujoco><compiler {compiler}/></mujoco>"),
        ]);
        let importer = Importer::new().strict(true).package_path(folder.path("other"));
        let scene = importer.load(folder.write("assets/arm/urdf/a.urdf", text)).unwrap().scene;
        assert!((mass_of(&scene, "a").mass - mass).abs() < 1e-5, "{compiler} {filename}");
    }
}

#[test]
fn a_gltf_mesh_is_turned_from_y_up_to_z_up_and_then_scaled() {
    let folder = Folder::new();
    let corners = [[0f32, 0., 0.], [1., 0., 0.], [0., 2., 0.], [0., 0., 3.]];
    let triangles = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3].map(|corner| corners[corner]);
    folder.write("a.bin", Vec::from_iter(triangles.as_flattened().iter().flat_map(|number| number.to_le_bytes())));
    let gltf = serde_json::json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 144}], "buffers": [{"byteLength": 144, "uri": "a.bin"}],
    });
    folder.write("a.GLTF", gltf.to_string());
    let shown = "<visual><geometry><mesh filename='a.GLTF' scale='1 10 100'/></geometry></visual></link>";
    let path =
        folder.write("a.urdf", robot(&[&mesh_link("filename='a.GLTF' scale='1 10 100'").replace("</link>", shown)]));
    // The centre of a tetrahedron is the mean of its corners.
    let expected = vec3(1., -30., 200.) / 4.0;
    for fit in [Fit::Hull, Fit::Mesh] {
        let scene: Scene = Importer::new().visuals(true).mesh_fit(fit).load(&path).unwrap().scene;
        assert!(mass_of(&scene, "a").center_of_mass.abs_diff_eq(expected, 1e-3));
        let visual = &scene.bodies().next().unwrap().1.visuals[0];
        let Shape::Mesh(mesh) = &visual.shape else { panic!("{visual:?}") };
        let mean = mesh.vertices().iter().sum::<Vec3>() / 4.0;
        assert!((visual.position + visual.rotation * mean).abs_diff_eq(expected, 1e-3));
    }
}

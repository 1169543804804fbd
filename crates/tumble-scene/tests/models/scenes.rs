//! Models in scene files.

use super::files::{Folder, brick};
use super::fitting::assert_shape;
use super::solids::Solid;
use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::{BodyKind, Scene, SceneError, Shape};

/// The scene lies beside a folder of models, which is not the working directory.
fn load(text: &str) -> Result<Scene, SceneError> {
    let folder = Folder::new();
    let wheel = Solid::ring(100.0, 200.0, 350.0, 12).posed(vec3(1000., 0., 0.), Quat::from_rotation_x(0.5));
    folder.write("parts/wheel.stl", wheel.binary_stl());
    folder.write("parts/cut.stl", &wheel.binary_stl()[..200]);
    let ball = Solid::ball(0.5, 8, 0.0).posed(3.0 * Vec3::Y, Quat::IDENTITY);
    folder.write("parts/toy.obj", format!("o base\n{}o head\n{}", brick().obj(), ball.obj()));
    Scene::load(folder.write("scene.toml", format!("version = 1\n{text}")))
}

#[test]
fn a_table_places_the_frame_of_its_model() {
    let model = r#"shape = "model", file = "parts/wheel.stl", scale = 0.001"#;
    let pose = "position = [0, 5, 0], rotation = { axis = [0, 0, 1], degrees = 90 }";
    let scene = load(&format!(
        r#"shape = {{ name = "wheel", {model} }}
        collider = [
            {{ {model}, {pose} }},
            {{ shared = "wheel", {pose} }},
            {{ shape = "compound", part = {{ {model}, {pose} }} }},
        ]"#
    ));
    for (.., collider) in scene.unwrap().colliders() {
        let (shape, position, rotation) = match &collider.shape {
            Shape::Compound(compound) => compound.parts()[0].clone(),
            shape => (shape.clone(), collider.position, collider.rotation),
        };
        assert_shape(&shape, "cylinder", &[0.1, 0.35]);
        assert!(position.abs_diff_eq(vec3(0., 6., 0.), 1e-4), "{position}");
        assert!((rotation * Vec3::Y).abs_diff_eq(vec3(-0.5_f32.cos(), 0., 0.5_f32.sin()), 1e-4));
    }
}

#[test]
fn equal_fits_are_shared_and_written_without_their_file() {
    let body = |keys: &str| format!("[[body]]\ncollider = {{ shape = \"model\", {keys} }}\n");
    let bodies = [
        r#"file = "parts/wheel.stl", fit = "hull""#,
        r#"file = "parts/../parts/wheel.stl", fit = "hull", scale = [1, 1, 1], friction = 1"#,
        r#"file = "parts/wheel.stl", fit = "hull", scale = [-1, 1, 1]"#,
        r#"file = "parts/wheel.stl", fit = "mesh", two_sided = true"#,
        r#"file = "parts/wheel.stl", fit = "decomposition", resolution = 16, concavity = 0, max_hulls = 3"#,
        r#"file = "parts/wheel.stl", fit = "cuboid""#,
    ];
    let scene = load(&bodies.map(body).concat()).unwrap();
    let shapes = Vec::from_iter(scene.colliders().map(|(.., collider)| &collider.shape));
    assert!(shapes[0].identity() == shapes[1].identity() && shapes[0] != shapes[2]);
    assert!(matches!(shapes[3], Shape::Mesh(mesh) if mesh.is_two_sided()));
    assert!(matches!(shapes[4], Shape::Compound(compound) if compound.parts().len() == 3));
    assert_eq!(Scene::from_standalone_toml(&scene.to_toml().unwrap()).unwrap(), scene);
}

#[test]
fn an_assembly_has_the_nodes_of_its_model_and_can_join_them() {
    let scene = load(
        r#"[[assembly]]
        name = "toy"
        file = "parts/toy.obj"
        position = [1, 0, 0]
        density = 10
        joint = { name = "neck", kind = "spherical", parent = "base", child = "head" }
        [[assembly]]
        name = "statue"
        file = "parts/toy.obj"
        kind = "fixed"
        fit = "mesh""#,
    )
    .unwrap();
    let shapes = Vec::from_iter(scene.colliders().map(|(.., collider)| collider.shape.name()));
    assert_eq!(shapes, ["cuboid", "ball", "mesh", "mesh"]);
    let [base, head] = ["toy/base", "statue/head"].map(|name| scene.find_body(name).unwrap());
    assert_eq!((scene.body(base).unwrap().position, scene.mass_properties(base).unwrap().mass), (Vec3::X, 60.0));
    assert_eq!(scene.body(head).unwrap().kind, BodyKind::Fixed);
    assert!(scene.find_joint("toy/neck").is_some());
}

#[test]
fn an_error_names_the_line_and_the_model() {
    let (collider, toy) = ("[[collider]]\nshape = \"model\"\n", "file = \"parts/toy.obj\"\n");
    let assembly = format!("[[assembly]]\nname = \"a\"\n{toy}");
    for (text, line, cause) in [
        (format!("{collider}file = \"parts/cut.stl\""), 4, "cut.stl: it is truncated"),
        (format!("{collider}file = \"gone.glb\""), 4, "gone.glb: "),
        (format!("{collider}{toy}fit = \"hul\""), 5, "did you mean \"hull\"?"),
        (format!("{collider}{toy}scale = [1, 0, 1]"), 5, "not zero"),
        (format!("{collider}{toy}max_hulls = 3"), 5, "unless fit = \"decomposition\""),
        (format!("{collider}{toy}fit = \"decomposition\"\nresolution = 1"), 6, "8 to 256"),
        (format!("{assembly}friction = -1"), 5, "must not be negative"),
        (format!("{assembly}body = {{ name = \"head\" }}"), 5, "another body has that name"),
        (format!("settings.planar = true\n{assembly}"), 5, "planar"),
    ] {
        let message = load(&text).unwrap_err().to_string();
        assert!(message.contains(&format!("scene.toml:{line}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_standalone_scene_reads_no_file() {
    let folder = Folder::new();
    let file = format!("file = '{}'", folder.write("brick.obj", brick().obj()).display());
    for table in ["[[collider]]\nshape = 'model'", "[[shape]]\nname = 'a'\nshape = 'model'", "[[assembly]]\nname = 'a'"]
    {
        let text = format!("version = 1\n{table}\n{file}");
        assert!(Scene::from_toml(&text).is_ok());
        assert!(Scene::from_standalone_toml(&text).unwrap_err().to_string().contains("must stand alone"));
    }
}

#[test]
fn a_scene_from_windows_reads_as_the_clean_one() {
    let folder = Folder::new();
    folder.write("my parts/brick.STL", brick().binary_stl());
    let clean = "version = 1\n[[body]]\nname = 'pièce'\ncollider = { shape = 'model', file = 'my parts/brick.STL' }\n";
    let saved = format!("\u{feff}{}", clean.replace('/', "\\").replace('\n', "\r\n"));
    let saved = folder.write("saved.TOML", super::files::utf16(&saved, u16::to_le_bytes));
    assert_eq!(Scene::load(saved).unwrap(), Scene::load(folder.write("clean.toml", clean)).unwrap());
}

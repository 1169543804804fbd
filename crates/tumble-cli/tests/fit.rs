//! `tumble fit`, run as a user runs it.

use serde_json::{Value, json};
use std::f32::consts::{PI, TAU};
use std::process::Command;
use tumble::glam::{Quat, Vec3, vec3};
use tumble::{Scene, Shape};

/// A prism about Y as OBJ, turned and shifted, with indices that count back so that texts can be joined.
fn prism(half_height: f32, radius: f32, sides: i32, shift: Vec3) -> String {
    let mut text = String::new();
    for height in [-half_height, half_height] {
        for (sine, cosine) in (0..sides).map(|side| (side as f32 * TAU / sides as f32).sin_cos()) {
            let Vec3 { x, y, z } = shift + Quat::from_rotation_x(0.6) * vec3(radius * sine, height, radius * cosine);
            text += &format!("v {x} {y} {z}\n");
        }
    }
    let ends = [(0..sides).rev().collect(), (sides..2 * sides).collect()];
    let walls = (0..sides).map(|at| vec![at, (at + 1) % sides, sides + (at + 1) % sides, sides + at]);
    for face in walls.chain(ends) {
        text += &format!("f{}\n", String::from_iter(face.iter().map(|index| format!(" {}", index - 2 * sides))));
    }
    text
}

/// A folder that holds a wheel in millimetres and a cart of two nodes.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("wheel.obj", &prism(100.0, 350.0, 24, vec3(1000., 2000., 0.)));
        let (tray, wheel) = (prism(0.1, 1.0, 4, Vec3::Y), prism(0.1, 0.3, 16, Vec3::ZERO));
        folder.write("cart.obj", &format!("o tray\n{tray}o wheel\n{wheel}"));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    /// The exit code, the output and the errors.
    fn fit(&self, arguments: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tumble"));
        let output = command.current_dir(&self.0).arg("fit").args(arguments.split(' ')).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), out, errors)
    }

    fn bodies(&self, arguments: &str) -> Value {
        let (code, out, errors) = self.fit(&format!("{arguments} --json"));
        assert_eq!((code, out.lines().count()), (0, 1), "{errors}");
        serde_json::from_str::<Value>(&out).unwrap()["bodies"].take()
    }
}

#[track_caller]
fn assert_near(value: &Value, expected: f32) {
    assert!((value.as_f64().unwrap() as f32 / expected - 1.0).abs() < 0.02, "{value} is not {expected}");
}

#[test]
fn it_prints_the_choice_and_its_error() {
    let (code, out, errors) = Folder::new().fit("wheel.obj --scale 0.001");
    assert_eq!((code, errors.as_str()), (0, ""));
    assert!(out.starts_with("wheel.obj: cylinder, half_height 0.1, radius 0.35; error 1.1%\n"), "{out}");
    assert!(["position [1, 2, 0]", "runners-up  cuboid", "mass 76.9", "inertia"].iter().all(|part| out.contains(part)));
}

#[test]
fn json_holds_the_sizes_the_runners_up_and_the_masses() {
    let folder = Folder::new();
    let wheel = &folder.bodies("wheel.obj --scale -0.001,0.001,0.001 --density 500")[0];
    assert_eq!((&wheel["name"], &wheel["collider"]["shape"]), (&json!("wheel"), &json!("cylinder")));
    assert_near(&wheel["collider"]["radius"], 0.35);
    assert_near(&wheel["collider"]["position"][0], -1.0);
    assert_near(&wheel["collider"]["error"], 0.0114);
    assert_near(&wheel["collider_mass"]["mass"], 500.0 * PI * 0.35 * 0.35 * 0.2);
    assert_near(&wheel["model_mass"]["center_of_mass"][1], 2.0);
    assert_eq!(wheel["closed"], true);
    assert_eq!(wheel["runners_up"].as_array().unwrap().len(), 5);
    assert_eq!(folder.bodies("wheel.obj --as hull")[0]["collider"]["vertices"], 48);
    assert_eq!(folder.bodies("cart.obj --as decomposition --resolution 16 --max-hulls 2")[0]["collider"]["hulls"], 2);
}

#[test]
fn nodes_become_the_bodies_of_a_scene_file() {
    let folder = Folder::new();
    let bodies = folder.bodies("cart.obj --nodes --out cart.toml");
    assert_eq!([&bodies[0]["collider"]["shape"], &bodies[1]["collider"]["shape"]], ["cuboid", "cylinder"]);
    let scene = Scene::load(folder.0.path().join("cart.toml")).unwrap();
    let mass = scene.mass_properties(scene.find_body("wheel").unwrap()).unwrap().mass;
    assert_near(&bodies[1]["collider_mass"]["mass"], mass);

    assert_eq!(folder.fit("cart.obj --as mesh --two-sided --out cart.toml").0, 0);
    let scene = Scene::load(folder.0.path().join("cart.toml")).unwrap();
    assert!(matches!(&scene.colliders().next().unwrap().2.shape, Shape::Mesh(mesh) if mesh.is_two_sided()));
}

#[test]
fn a_bad_model_gives_1_and_bad_usage_2_and_neither_touches_the_output() {
    let folder = Folder::new();
    folder.write("old.toml", "old");
    folder.write("flat.obj", "o lid\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write("cut.stl", "solid\nfacet normal 0 0 1\n");
    for (arguments, expected, cause) in [
        ("gone.stl", 1, "gone.stl: "),
        ("cut.stl", 1, "cut.stl: it is truncated"),
        ("flat.obj --nodes", 1, "flat.obj: node \"lid\": it is flat"),
        ("wheel.obj --as torus", 2, "cylinder"),
        ("wheel.obj --scale 1,2", 2, "X,Y,Z"),
        ("wheel.obj --density -1", 2, "positive"),
        ("wheel.obj --max-hulls 4", 2, "--as decomposition"),
    ] {
        let (code, out, errors) = folder.fit(&format!("{arguments} --out old.toml"));
        assert!(code == expected && out.is_empty() && errors.contains(cause), "{arguments}: {code}, {errors}");
    }
    assert_eq!(std::fs::read_to_string(folder.0.path().join("old.toml")).unwrap(), "old");
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 5);
}

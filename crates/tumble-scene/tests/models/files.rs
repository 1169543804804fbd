//! Reading each format, whole and damaged.

use super::fitting::assert_shape;
use super::solids::{Gltf, Solid};
use serde_json::{Value, json};
use std::path::PathBuf;
use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::{Fit, Mesh, Model, Scene, SceneError, Shape};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Model, SceneError> {
        Model::load(self.write(name, bytes))
    }
}

pub fn brick() -> Solid {
    Solid::cuboid(vec3(0.5, 1.0, 1.5))
}

fn mesh(model: &Model) -> Mesh {
    let Shape::Mesh(mesh) = model.fit(&Fit::Mesh).unwrap().collider.shape else { panic!() };
    mesh
}

/// Each triangle's normal, as long as its area.
fn areas(model: &Model) -> Vec<Vec3> {
    let mesh = mesh(model);
    let corners = mesh.triangles().iter().map(|triangle| triangle.map(|index| mesh.vertices()[index as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

pub fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn names(model: &Model) -> Vec<String> {
    model.nodes().map(|node| node.name).collect()
}

#[test]
fn every_format_gives_the_same_solid() {
    let (folder, solid) = (Folder::new(), brick().posed(vec3(1., 2., 3.), Quat::from_rotation_z(0.5)));
    let (gltf, stl, obj) = (solid.gltf(), solid.ascii_stl("brick"), solid.obj());
    folder.write("data/a b.bin", &gltf.buffer);
    let files: [(&str, Vec<u8>); 15] = [
        ("binary.STL", solid.binary_stl()),
        ("padded.stl", [solid.binary_stl(), vec![0; 77]].concat()),
        ("ascii.stl", stl.clone().into()),
        (
            "windows.stl",
            format!("\u{feff}{}", stl.to_uppercase().replace("BRICK", "pièce").replace('\n', "\r\n")).into(),
        ),
        ("nameless.stl", stl.replace(" brick", "").replace("normal 0", "normal -1.#IND").into()),
        ("plain.obj", obj.clone().into()),
        ("collapsed.obj", format!("{obj}f 1 2\nl 1 2\n").replace('\n', "\r").into()),
        (
            "dressed.Obj",
            [b"# \xe9\nmtllib gone.mtl\nusemtl\nvt 0\n", obj.replace(" -8", " -8/9/9").as_bytes()].concat(),
        ),
        ("wrapped.obj", obj.replace('\n', " # note\r\n").replace("f ", "f \\\r\n").into()),
        ("embedded.gltf", gltf.embedded().into()),
        ("external.gltf", gltf.external("data/a%20b.bin").into()),
        ("binary.GLB", gltf.glb()),
        ("wide.stl", utf16(&format!("\u{feff}{stl}"), u16::to_le_bytes)),
        ("wide.obj", utf16(&format!("\u{feff}{}", obj.replace('\n', "\r\n")), u16::to_be_bytes)),
        ("wide.gltf", utf16(&format!("\u{feff}{}", gltf.embedded()), u16::to_le_bytes)),
    ];
    for (name, bytes) in files {
        let model = folder.load(name, bytes).unwrap();
        assert_shape(&model.fit(&Fit::Cuboid).unwrap().collider.shape, "cuboid", &[0.5, 1.0, 1.5]);
        let properties = model.mass_properties(1.0).unwrap();
        assert!((properties.mass - 6.0).abs() < 1e-4, "{name}");
        assert!(properties.center_of_mass.abs_diff_eq(vec3(1., 2., 3.), 1e-5), "{name}");
    }
}

#[test]
fn concave_polygons_strips_and_fans_keep_their_area_and_their_side() {
    let folder = Folder::new();
    let corner = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\n";
    let square = [Vec3::ZERO, Vec3::X, Vec3::Y, vec3(1., 1., 0.)];
    let drawn = |mode: u8, indices| Gltf::new(&square, indices).set("/meshes/0/primitives/0/mode", json!(mode));
    for (name, bytes, area) in [
        ("corner.obj", format!("{corner}f 1 2 3 4 5 6").into_bytes(), 3.0),
        ("reversed.obj", format!("{corner}f 1 6 5 4 3 2").into_bytes(), -3.0),
        ("strip.glb", drawn(5, &[0, 1, 2, 3]).glb(), 1.0),
        ("fan.glb", drawn(6, &[0, 1, 3, 2]).glb(), 1.0),
        ("mirrored.glb", drawn(6, &[0, 1, 3, 2]).set("/nodes/0/scale", json!([-2, 1, 1])).glb(), 2.0),
    ] {
        let areas = areas(&folder.load(name, bytes).unwrap());
        assert!(
            areas.iter().all(|each| each.z * area > 0.0) && areas.iter().sum::<Vec3>().z == area,
            "{name}: {areas:?}"
        );
    }
}

#[test]
fn sparse_and_quantised_positions_are_read() {
    let mut gltf = Gltf::new(&[], &[0, 1, 2]).set("/extensionsRequired", json!(["KHR_mesh_quantization"]));
    gltf.buffer.extend([1, 2, 127, 0, 0, 0, -127_i8 as u8, 0]);
    let sparse = json!({
        "count": 2, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 2},
    });
    let accessor = json!({"componentType": 5120, "normalized": true, "count": 3, "type": "VEC3", "sparse": sparse});
    let gltf = gltf.set("/accessors/0", accessor).set("/buffers/0/byteLength", json!(14));
    let gltf = gltf.set("/bufferViews/0", json!({"buffer": 0, "byteOffset": 6, "byteLength": 8}));
    assert_eq!(areas(&Folder::new().load("small.glb", gltf.glb()).unwrap()), [vec3(0., 0., -0.5)]);
}

#[test]
fn objects_groups_and_solids_are_nodes() {
    let (folder, obj) = (Folder::new(), brick().obj());
    for (name, text, expected) in [
        ("objects.obj", format!("o a\ng red\n{obj}g blue\n{obj}o b c\n{obj}o a\n{obj}"), ["a", "b c"]),
        ("groups.obj", format!("o all\ng a\n{obj}g b\n{obj}"), ["a", "b"]),
        ("partly.obj", format!("{obj}g b\n{obj}"), ["unnamed", "b"]),
        ("solids.stl", brick().ascii_stl("Part 1").repeat(2), ["Part 1", "Part 1#2"]),
    ] {
        assert_eq!(names(&folder.load(name, text).unwrap()), expected);
    }
}

#[test]
fn an_assembly_has_a_body_at_each_named_node() {
    let quarter = Quat::from_rotation_y(90_f32.to_radians());
    let nodes = json!([
        {"name": "cart", "translation": [0, 5, 0], "rotation": quarter.to_array(), "children": [1, 2, 3, 4]},
        {"mesh": 0, "translation": [0, 1, 0]},
        {"name": "wheel", "mesh": 0, "translation": [4, 0, 0], "scale": [1, -2, 1]},
        {"name": "wheel", "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -4, 0, 0, 1]},
        {"name": "camera"},
    ]);
    let model = Folder::new().load("cart.glb", brick().gltf().set("/nodes", nodes).glb()).unwrap();
    assert_eq!(names(&model), ["cart", "wheel", "wheel#2"]);
    assert!((model.mass_properties(1.0).unwrap().mass - 24.0).abs() < 1e-3);
    let mut scene = Scene::new();
    let parts = model.scaled(vec3(1., 1., -2.)).unwrap().assembly(&Fit::Cuboid).unwrap();
    scene.add_assembly("a", &parts, Vec3::X, Quat::IDENTITY).unwrap();
    for (name, position, offset, half_extents) in [
        ("a/cart", vec3(1., 5., 0.), Vec3::Y, vec3(1., 1., 1.5)),
        ("a/wheel", vec3(1., 5., 8.), Vec3::ZERO, vec3(1., 2., 1.5)),
        ("a/wheel#2", vec3(1., 5., -8.), Vec3::ZERO, vec3(1., 1., 1.5)),
    ] {
        let handle = scene.find_body(name).unwrap();
        let (body, collider) = (scene.body(handle).unwrap(), scene.colliders_of(handle).unwrap()[0]);
        assert!(body.position.abs_diff_eq(position, 1e-5) && body.rotation.abs_diff_eq(quarter, 1e-6), "{body:?}");
        let collider = scene.collider(collider).unwrap();
        let Shape::Cuboid { half_extents: found } = collider.shape else { panic!() };
        assert!(found.abs_diff_eq(half_extents, 1e-4) && collider.position.abs_diff_eq(offset, 1e-4), "{collider:?}");
    }
}

#[test]
fn an_error_names_the_file_and_the_cause() {
    let (folder, gltf, stl) = (Folder::new(), brick().gltf(), brick().ascii_stl(""));
    let altered = |pointer, value: Value| gltf.clone().set(pointer, value).glb();
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    let mut boastful = brick().binary_stl();
    boastful[80..84].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    folder.write("short.bin", &gltf.buffer[..100]);
    let cases: Vec<(&str, Vec<u8>, &str)> = vec![
        ("a.stl", brick().binary_stl()[..84 + 7 * 50].into(), "truncated: its header promises 12 triangles"),
        ("a.stl", [brick().binary_stl(), vec![1; 50]].concat(), "promises 12 triangles, but it holds 13"),
        ("a.stl", boastful, "promises 4000000000 triangles"),
        ("a.stl", stl[..400].into(), "truncated"),
        ("a.stl", stl.replacen("-5e-1", "wide", 1).into(), "line 4: "),
        ("a.stl", Vec::new(), "empty"),
        ("a.ply", stl.into(), "must end in .stl"),
        ("a.obj", format!("{triangle}f 1 2 3").into(), "it is flat"),
        ("a.obj", format!("{triangle}f 1 2 4\nf 1 2 3").into(), "line 4: index 4 is out of range"),
        ("a.obj", format!("{triangle}f 0 1 2").into(), "index 0 is out of range"),
        ("a.obj", format!("{triangle}f 1 2 -4").into(), "index -4 is out of range"),
        ("a.obj", format!("{triangle}f 1 2").into(), "line 4: it is truncated"),
        ("a.obj", format!("{triangle}v 1 2").into(), "line 4: a vertex needs three numbers"),
        ("a.obj", format!("{triangle}v nan 0 0\nf 1 2 3 4").into(), "must be finite"),
        ("a.obj", triangle.into(), "no triangles"),
        ("a.glb", gltf.glb()[..200].into(), "truncated"),
        ("a.glb", Gltf::new(&[Vec3::X], &[0, 0, 7]).glb(), "index 7 is out of range"),
        ("a.glb", altered("/nodes/0/children", json!([0])), "cycle"),
        ("a.glb", altered("/accessors/0/count", json!(u64::MAX)), "its count is"),
        ("a.glb", altered("/nodes/0/name", json!("x".repeat(1025))), "node 0: its name has 1025 bytes"),
        ("a.glb", altered("/accessors/0/count", json!(9)), "run past the end"),
        ("a.glb", altered("/extensionsRequired", json!(["KHR_draco_mesh_compression"])), "extension KHR_draco"),
        ("a.gltf", gltf.embedded()[..300].into(), "truncated"),
        ("a.gltf", gltf.external("short.bin").into(), "truncated: it holds 100 of its 168 bytes"),
        ("a.gltf", gltf.external("gone.bin").into(), "gone.bin: "),
        ("a.gltf", gltf.external(".").into(), "not a file"),
        ("a.gltf", gltf.external("scheme://nowhere.invalid/a.bin").into(), "must be a local path"),
    ];
    for (name, bytes, cause) in cases {
        let message = folder.load(name, bytes).and_then(|model| model.fit(&Fit::Hull)).unwrap_err().to_string();
        assert!(message.contains(&format!("{name}: ")) && message.contains(cause), "{message} lacks {cause}");
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let (folder, gltf) = (Folder::new(), brick().gltf());
    let try_out = |name, bytes: &[u8]| folder.load(name, bytes).and_then(|model| model.mass_properties(1.0)).is_ok();
    let texts = [("a.stl", brick().ascii_stl("").into()), ("a.obj", brick().obj().into())];
    for (name, bytes) in [("a.stl", brick().binary_stl()), ("a.glb", gltf.glb())].into_iter().chain(texts) {
        for at in (0..bytes.len() - 12).step_by(bytes.len() / 150 + 1) {
            assert!(!try_out(name, &bytes[..at]) || name == "a.obj", "{name} cut at {at}");
            try_out(name, &[&bytes[..at], &[[0xff, b'9', 0, b' '][at % 4]], &bytes[at + 1..]].concat());
        }
    }
    fn leaves(value: &Value, pointer: String) -> Vec<String> {
        match value {
            Value::Array(items) => {
                (0..).zip(items).flat_map(|(at, item)| leaves(item, format!("{pointer}/{at}"))).collect()
            }
            Value::Object(items) => {
                items.iter().flat_map(|(key, item)| leaves(item, format!("{pointer}/{key}"))).collect()
            }
            _ => vec![pointer],
        }
    }
    for pointer in leaves(&gltf.json, String::new()) {
        for value in [0, 1, 7, 5120, u32::MAX.into(), u64::MAX] {
            try_out("a.glb", &gltf.clone().set(&pointer, json!(value)).glb());
        }
    }
}

//! STL, OBJ, COLLADA and glTF, and the fits that are made from them.

use crate::harness::{Sample, check_scene, contents, fuzz};
use fastrand::Rng;
use std::path::Path;
use tumble::{Decomposition, Fit, Model, Scene};

pub const CORNERS: [[f32; 3]; 4] = [[0., 0., 0.], [1., 0., 0.], [0., 2., 0.], [0., 0., 3.]];
pub const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
pub const OBJ: &str = "tests/tests/fuzz/samples/parts.obj";

fn read(path: &Path, rng: &mut Rng) -> Result<(), String> {
    let model = Model::load(path).map_err(|error| error.to_string())?;
    let mut coarse = Decomposition::default();
    (coarse.resolution, coarse.max_hulls) = (8, 3);
    // Fitting takes far longer than reading, so most cases take the quick fits.
    let slow = [Fit::Best, Fit::Hull, Fit::Decomposition(coarse)];
    let fit = slow.get(rng.usize(..24)).unwrap_or(&Fit::Mesh);
    if let Ok(weight) = model.mass_properties(1000.0) {
        assert!(weight.mass > 0.0 && weight.center_of_mass.is_finite() && weight.inertia.is_finite(), "{weight:?}");
    }
    let mut scene = Scene::new();
    match rng.bool() {
        true => drop(scene.add_body(model.body(fit).map_err(|error| error.to_string())?)),
        false => scene = model.assembly(fit).map_err(|error| error.to_string())?,
    }
    // A model has no units yet, so it may be too large or too light for a body.
    if scene.validate().is_ok() {
        check_scene(&scene);
    }
    Ok(())
}

pub fn binary_stl() -> Vec<u8> {
    let mut bytes = [&[0; 80][..], &4_u32.to_le_bytes()].concat();
    for face in FACES {
        bytes.extend([&[0; 12], bytemuck::bytes_of(&face.map(|corner| CORNERS[corner as usize])), &[0; 2]].concat());
    }
    bytes
}

#[test]
fn stl() {
    let vertex = |corner: u32| CORNERS[corner as usize].map(|value| value.to_string()).join(" ");
    let facet = |face: [u32; 3]| {
        let vertices = face.map(|corner| format!("vertex {}\n", vertex(corner))).concat();
        format!("facet normal 0 0 1\nouter loop\n{vertices}endloop\nendfacet\n\n")
    };
    let text = format!("solid wedge\n\n{}endsolid wedge\n", FACES.map(facet).concat());
    let wide = |text: &[u8]| [0xff, 0xfe].into_iter().chain(text.iter().flat_map(|&byte| [byte, 0])).collect();
    let samples = vec![
        Sample::new("binary.stl", binary_stl()),
        Sample::new("two.stl", text.repeat(2)),
        Sample::new("wide.stl", text).packed(wide),
    ];
    fuzz("stl", 200, samples, read);
}

#[test]
fn obj() {
    fuzz("obj", 200, vec![Sample::at(OBJ)], read);
}

#[test]
fn collada() {
    fuzz("collada", 200, vec![Sample::at("tests/tests/fuzz/samples/parts.dae")], read);
}

fn glb(json: &[u8], buffer: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8], data: &[u8]| {
        let length = data.len().next_multiple_of(4);
        [&(length as u32).to_le_bytes(), kind, data, &b"   "[..length - data.len()]].concat()
    };
    let chunks = [chunk(b"JSON", json), chunk(b"BIN\0", buffer)].concat();
    [b"glTF", bytemuck::bytes_of(&[2, 12 + chunks.len() as u32]), &chunks].concat()
}

#[test]
fn gltf() {
    let json = String::from_utf8(contents("tests/tests/fuzz/samples/parts.gltf")).unwrap();
    let buffer = [bytemuck::bytes_of(&CORNERS), bytemuck::bytes_of(&FACES)].concat();
    let inner = json.replace(r#""uri": "parts.bin", "#, "");
    // Most damage to JSON breaks its syntax or an index, so the poses get a share of their own.
    let pose = r#""translation": [0, 5, 0], "rotation": [0, 0.6, 0, 0.8]"#;
    let [before, after] = <[&str; 2]>::from(json.split_once(pose).unwrap()).map(|text| text.as_bytes().to_vec());
    let samples = vec![
        Sample::new("posed.gltf", pose).packed(move |pose| [&before, pose, &after].concat()),
        Sample::new("parts.gltf", json),
        Sample::new("parts.bin", buffer.clone()).used_by("parts.gltf"),
        Sample::new("whole.glb", glb(inner.as_bytes(), &buffer)),
        Sample::new("inner.glb", inner).packed(move |json| glb(json, &buffer)),
    ];
    fuzz("gltf", 300, samples, read);
}

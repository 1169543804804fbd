//! The files that describe a whole scene.

use crate::harness::{Sample, check_scene, contents, fuzz};
use crate::models::{CORNERS, FACES, OBJ, binary_stl};
use fastrand::Rng;
use std::path::Path;
use tumble::Scene;
use tumble_import::{Base, Importer};

fn read(path: &Path, rng: &mut Rng) -> Result<(), String> {
    let mut importer = Importer::new().visuals(rng.bool());
    // A format that refused an option would never be read.
    if path.extension().is_some_and(|extension| extension == "urdf") {
        importer = importer.keep_fixed_links(rng.bool()).self_collision(rng.bool());
    }
    if !path.ends_with("fhsim-spring.xml") {
        importer = importer.base(rng.choice([Base::FromFile, Base::Fixed, Base::Floating]).unwrap());
    }
    importer.load(path).map(|imported| check_scene(&imported.scene)).map_err(|error| error.to_string())
}

fn samples<const N: usize>(paths: [&'static str; N], others: impl IntoIterator<Item = Sample>) -> Vec<Sample> {
    paths.map(Sample::at).into_iter().chain(others).collect()
}

#[test]
fn scene_file() {
    let paths = [
        "crates/tumble-scene/tests/fixtures/version-1.toml",
        "crates/tumble-scene/tests/fixtures/version-1-joints.toml",
        "crates/tumble-scene/tests/fixtures/version-1-particles.toml",
        "crates/tumble-scene/tests/fixtures/version-1-planar.toml",
        "crates/tumble-scene/tests/fixtures/version-1-sensors.toml",
        "crates/tumble-scene/tests/fixtures/version-1-shapes.toml",
        "crates/tumble-scene/tests/fixtures/version-1-water.toml",
        "examples/scenes/crane.toml",
        "tests/tests/fuzz/samples/assemblies.toml",
    ];
    // The importer would validate the scene itself, and so hide what the reader lets through.
    fuzz("toml", 600, samples(paths, [Sample::at(OBJ).spared()]), |path, _| {
        Scene::load(path).map(|scene| check_scene(&scene)).map_err(|error| error.to_string())
    });
}

#[test]
fn mjcf() {
    let mut image = Vec::new();
    let mut encoder = png::Encoder::new(&mut image, 3, 2);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header().unwrap().write_image_data(&[5, 5, 9, 5, 6, 5]).unwrap();
    let heights = [bytemuck::bytes_of(&[2, 2]), bytemuck::bytes_of(&[0_f32, 1., 2., 1.])].concat();
    let mesh = [bytemuck::bytes_of(&[4, 0, 0, 4]), bytemuck::bytes_of(&CORNERS), bytemuck::bytes_of(&FACES)].concat();
    let assets = [
        Sample::new("map.png", image).packed(with_png_checksums),
        Sample::new("map.bin", heights),
        Sample::new("wedge.msh", mesh),
        Sample::new("wedge.stl", binary_stl()),
        Sample::at("tests/tests/fuzz/samples/included.xml"),
    ];
    let paths = [
        "tests/tests/fixtures/mjcf/arm.xml",
        "tests/tests/fixtures/mjcf/drop.xml",
        "tests/tests/fixtures/mjcf/weights.xml",
        "tests/tests/fuzz/samples/assets.xml",
        "tests/tests/fuzz/samples/constraints.xml",
    ];
    fuzz("mjcf", 400, samples(paths, assets.map(|asset| asset.used_by("assets.xml"))), read);
}

fn with_png_checksums(image: &[u8]) -> Vec<u8> {
    let (mut image, mut at) = (image.to_vec(), 8);
    while let Some(&length) = image.get(at..).and_then(|rest| rest.first_chunk()) {
        let end = at + 8 + u32::from_be_bytes(length) as usize;
        let Some((chunk, checksum)) = image.get_mut(at + 4..end + 4).and_then(|all| all.split_last_chunk_mut()) else {
            break;
        };
        (*checksum, at) = (crc32fast::hash(chunk).to_be_bytes(), end + 4);
    }
    image
}

#[test]
fn urdf() {
    let paths = ["examples/scenes/arm.urdf", "tests/tests/fuzz/samples/robot.urdf"];
    fuzz("urdf", 300, samples(paths, [Sample::at(OBJ).spared()]), read);
}

#[test]
fn fhsim() {
    fuzz("fhsim", 200, samples(["examples/scenes/fhsim-spring.xml"], []), read);
}

#[test]
fn usda() {
    let paths = [
        "crates/tumble-import/tests/fixtures/usd/cell.usda",
        "crates/tumble-import/tests/fixtures/usd/grains.usda",
        "tests/tests/fuzz/samples/joints.usda",
        "tests/tests/fuzz/samples/shapes.usda",
    ];
    let parts = [
        Sample::at("crates/tumble-import/tests/fixtures/usd/parts/arm.usda").named("parts/arm.usda"),
        Sample::at("crates/tumble-import/tests/fixtures/usd/parts/room.usda").named("parts/room.usda"),
    ];
    fuzz("usda", 400, samples(paths, parts.map(|part| part.used_by("cell.usda"))), read);
}

const PACKAGE: &str = "crates/tumble-import/tests/fixtures/usd/cell.usdz";

#[test]
fn usdc() {
    // A package is a zip archive without compression, so each layer lies whole after its header.
    let (package, mut at) = (contents(PACKAGE), 0);
    let field = |at: usize| usize::from(u16::from_le_bytes([package[at], package[at + 1]]));
    let layers = ["cell.usdc", "parts/room.usdc", "parts/arm.usdc"].map(|name| {
        let start = at + 30 + field(at + 26) + field(at + 28);
        at = start + field(at + 18);
        Sample::new(name, &package[start..at]).used_by("cell.usdc")
    });
    fuzz("usdc", 400, layers.into(), read);
}

#[test]
fn usdz() {
    // Damage within a layer only fails its checksum, so half the cases have theirs in the archive's directory.
    let package = contents(PACKAGE);
    let (layers, directory) = package.split_at(package.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap());
    let layers = layers.to_vec();
    let directory = Sample::new("directory.usdz", directory).packed(move |directory| [&layers, directory].concat());
    fuzz("usdz", 150, samples([PACKAGE], [directory]), read);
}

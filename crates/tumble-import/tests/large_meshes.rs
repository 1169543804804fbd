//! Meshes with too many triangles, and files that ask for too many scaled copies of one.

use std::path::Path;

const TRIANGLES: usize = 20_000;
/// The first is no copy, so the copies have 10,020,000 triangles: just past the limit.
const SCALES: usize = 502;
const WEDGE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";
const FACES: &str = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn load(folder: &Path, name: &str, text: String) -> Result<(), String> {
    std::fs::write(folder.join(name), text).unwrap();
    tumble_import::load(folder.join(name)).map(drop).map_err(|error| error.to_string())
}

/// A file of each format, with a collider at each scale.
fn files(scales: impl Iterator<Item = usize> + Clone) -> Vec<(&'static str, String)> {
    let each =
        |item: &dyn Fn(usize, usize) -> String| String::from_iter((0..).zip(scales.clone()).map(|(n, s)| item(n, s)));
    let toml = each(&|_, s| format!("[[body.collider]]\nshape = 'model'\nfile = 'a.obj'\nfit = 'hull'\nscale = {s}\n"));
    let assemblies = each(&|n, s| format!("[[assembly]]\nname = 'a{n}'\nfile = './a.obj'\nscale = [1, 1, {s}]\n"));
    let urdf =
        each(&|_, s| format!("<collision><geometry><mesh filename='a.obj' scale='{s}'/></geometry></collision>"));
    let assets = each(&|n, s| format!("<mesh name='m{n}' file='a.obj' scale='{s} 1 1'/>"));
    let geoms = each(&|n, _| format!("<geom type='mesh' mesh='m{n}'/>"));
    let prims = each(&|n, s| {
        let scale = format!("float3 xformOp:scale = ({s}, 1, 1)\nuniform token[] xformOpOrder = [\"xformOp:scale\"]");
        format!("def Mesh \"m{n}\" (inherits = </rock>; apiSchemas = [\"PhysicsCollisionAPI\"]) {{\n{scale}\n}}\n")
    });
    let rock = format!(
        "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\nint[] faceVertexCounts = {:?}\nint[] faceVertexIndices = {:?}",
        [3].repeat(TRIANGLES),
        [0, 1, 2].repeat(TRIANGLES)
    );
    vec![
        ("a.usda", format!("#usda 1.0\nclass Mesh \"rock\" {{\n{rock}\n}}\n{prims}")),
        ("a.xml", format!("<mujoco><asset>{assets}</asset><worldbody>{geoms}</worldbody></mujoco>")),
        ("a.toml", format!("version = 1\n[[body]]\n{toml}")),
        ("b.toml", format!("version = 1\n{assemblies}")),
        ("a.urdf", format!("<robot><link name='a'>{urdf}</link></robot>")),
    ]
}

#[test]
fn too_many_scaled_copies_are_refused_and_uses_at_one_scale_are_not_copies() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.obj"), WEDGE.to_owned() + &FACES.repeat(TRIANGLES / 4)).unwrap();
    for (name, text) in files(1..=SCALES) {
        let refusal = load(folder.path(), name, text).unwrap_err();
        assert!(refusal.contains("20000 triangles is used at 502 scales"), "{name}: {refusal}");
    }
    for (name, text) in files((0..SCALES).map(|index| 1 + index % 2)) {
        load(folder.path(), name, text).unwrap();
    }
}

#[test]
fn a_model_of_too_many_triangles_is_refused_before_they_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let stl = folder.path().join("a.stl");
    std::fs::write(&stl, [&[0; 80][..], &4_000_001u32.to_le_bytes()].concat()).unwrap();
    std::fs::File::options().write(true).open(&stl).unwrap().set_len(84 + 50 * 4_000_001).unwrap();
    let refusal = tumble_scene::Model::load(stl).unwrap_err().to_string();
    assert!(refusal.contains("it has 4000001 triangles; a model may have up to 4,000,000"), "{refusal}");
    let obj = folder.path().join("a.obj");
    std::fs::write(&obj, WEDGE.to_owned() + &format!("f{}\n", " 1".repeat(10_000)).repeat(401)).unwrap();
    let refusal = tumble_scene::Model::load(obj).unwrap_err().to_string();
    assert!(refusal.contains("it has 4009198 triangles"), "{refusal}");
}

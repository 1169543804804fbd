//! Includes, meshes and height fields.

use crate::{assert_has, load, load_files};
use tumble_scene::glam::{Vec3, vec3};
use tumble_scene::{Scene, Shape};

const WEDGE: &[u8] = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn mass(scene: &Scene) -> f32 {
    scene.mass_properties(scene.bodies().next().unwrap().0).unwrap().mass
}

#[test]
fn includes_and_meshes_are_found_however_their_paths_are_spelled() {
    let main = br#"<mujoco><compiler meshdir="my parts\"/><include file="sub\robot.xml"/></mujoco>"#;
    let robot = br#"<mujoco><asset><mesh file="a\Wedge.OBJ" scale="-1 2 3"/></asset>
        <worldbody><body><include file="geom.xml"/></body></worldbody></mujoco>"#;
    let geom = "\u{feff}<mujocoinclude>\r\n<geom type='mesh' mesh='Wedge' density='.5e1'/></mujocoinclude>";
    let wide = Vec::from_iter(geom.encode_utf16().flat_map(u16::to_le_bytes));
    let files =
        [("A.XML", &main[..]), ("sub/robot.xml", robot), ("sub/geom.xml", &wide), ("my parts/a/Wedge.OBJ", WEDGE)];
    let imported = load_files(&files).unwrap();
    assert_eq!((mass(&imported.scene), imported.warnings), (5.0, vec![]));
}

#[test]
fn cycles_and_floods_of_includes_are_refused() {
    let including =
        |name: &str, times| format!("<mujoco>\n{}</mujoco>", format!("<include file='{name}'/>").repeat(times));
    let cycle =
        load_files(&[("a.xml", including("b.xml", 1).as_bytes()), ("b.xml", including("./a.xml", 1).as_bytes())]);
    assert_has(cycle.as_ref().unwrap_err(), "b.xml:2: include: ");
    assert_has(cycle.unwrap_err(), "cycle");
    for (depth, times, expected) in [(20, 9, "at most 10000 files"), (40, 1, "at most 32 deep")] {
        let file = |level| {
            (format!("{level}.xml"), including(&format!("{}.xml", level + 1), times * usize::from(level < depth)))
        };
        let files = Vec::from_iter((0..=depth).map(file));
        let files = Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.as_bytes())));
        assert_has(load_files(&files).unwrap_err(), expected);
    }
}

#[test]
fn a_missing_mesh_is_an_error_only_if_it_collides() {
    let with = |geom: &str| {
        let body = format!("<body><geom size='1' mass='2'/><geom type='mesh' mesh='gone' {geom}/></body>");
        crate::try_load(&format!("<asset><mesh file='gone.stl'/></asset><worldbody>{body}</worldbody>"))
    };
    assert_has(with("").unwrap_err(), "gone.stl");
    assert_has(&with("contype='0' conaffinity='0' mass='0'").unwrap().warnings[0], "visual mesh is missing");
    assert_has(&with("contype='0' conaffinity='0'").unwrap().warnings[0], "lacks this geom's mass");
}

#[test]
fn a_binary_mesh_weighs_what_its_text_does() {
    let model = b"<mujoco><asset><mesh file='w.msh'/></asset><worldbody><body><geom type='mesh' mesh='w' density='6'/></body></worldbody></mujoco>";
    let points =
        [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|point| point.to_array().map(f32::to_bits));
    let words = [4, 0, 0, 4].into_iter().chain(points).chain([0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]);
    let bytes = Vec::from_iter(words.flat_map(u32::to_le_bytes));
    assert_eq!(mass(&load_files(&[("m.xml", model), ("w.msh", &bytes)]).unwrap().scene), 1.0);
    assert_has(load_files(&[("m.xml", model), ("w.msh", &bytes[..40])]).unwrap_err(), "binary mesh format");
}

#[test]
fn a_margin_grows_a_hull() {
    let corners = String::from_iter((0..8).map(|i| format!("{} {} {} ", i & 1, i >> 1 & 1, i >> 2)));
    let asset = format!("<asset><mesh name='cube' vertex='{corners}'/></asset>");
    let scene = load(&format!("{asset}<worldbody><geom type='mesh' mesh='cube' margin='.1'/></worldbody>")).scene;
    let Shape::Hull(hull) = &scene.colliders().next().unwrap().2.shape else { panic!() };
    assert!(hull.vertices().iter().all(|vertex| (vertex - 0.5).abs().abs_diff_eq(Vec3::splat(0.6), 1e-6)));
}

#[test]
fn a_height_field_has_its_peak_where_a_map_would_in_every_format() {
    let mut image = Vec::new();
    let mut encoder = png::Encoder::new(&mut image, 3, 2);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header().unwrap().write_image_data(&[5, 5, 9, 5, 5, 5]).unwrap();
    let words = [2, 3].into_iter().chain([5.0, 5.0, 5.0, 5.0, 5.0, 9.0].map(f32::to_bits));
    let binary = Vec::from_iter(words.flat_map(u32::to_le_bytes));
    for source in ["nrow='2' ncol='3' elevation='5 5 9  5 5 5'", "file='map.png'", "file='map.bin'"] {
        let asset = format!("<asset><hfield name='map' size='3 2 .5 1' {source}/></asset>");
        let model = format!("<mujoco>{asset}<worldbody><geom type='hfield' hfield='map'/></worldbody></mujoco>");
        let scene =
            load_files(&[("m.xml", model.as_bytes()), ("map.png", &image), ("map.bin", &binary)]).unwrap().scene;
        let collider = scene.colliders().next().unwrap().2;
        let Shape::HeightField(field) = &collider.shape else { panic!() };
        assert_eq!(field.heights(), [0.0, 0.0, 0.5, 0.0, 0.0, 0.0]);
        let peak = collider.rotation * vec3(0.5 * field.size().x, 0.5, -0.5 * field.size().y);
        assert!(peak.abs_diff_eq(vec3(3.0, 2.0, 0.5), 1e-5), "{peak}");
    }
}

fn with_mesh(attributes: &str) -> String {
    format!(
        "<asset><mesh name='m' {attributes}/></asset><worldbody><body><freejoint/><geom type='mesh' mesh='m'/></body></worldbody>"
    )
}

/// The masses are MuJoCo 4.2's.
#[test]
fn built_in_meshes_weigh_what_they_do_in_mujoco() {
    for (kind, params, expected) in [
        ("box", "3 3 4 .1 .2 .3", 72.0),
        ("cylinder", "5 4 2 .1 .2 .3", 54.3836),
        ("ellipsoid", "3 3 4 .1 .2 .3", 30.5766),
        ("sphere", "2", 4047.04),
        ("hemisphere", "4", 1973.02),
        ("cone", "7 .4", 2845.87),
        ("supersphere", "8 3 2.5", 670.065),
        ("supertorus", "11 .3 .6 1.4", 2402.99),
        ("wedge", "5 4 40 30 .5", 52.8593),
    ] {
        let found = mass(&load(&with_mesh(&format!("builtin='{kind}' params='{params}'"))).scene);
        assert!((found / expected - 1.0).abs() < 1e-5, "{kind}: {found}");
    }
    assert_has(crate::try_load(&with_mesh("builtin='sphere' params='9'")).unwrap_err(), "a whole number from 0 to 4");
}

#[test]
fn an_obj_file_is_weighed_by_its_first_object_and_collides_as_all_its_vertices() {
    let wedge = std::str::from_utf8(WEDGE).unwrap();
    for (obj, weight, corners) in [
        (format!("o first\n{wedge}o second\nv 2 2 2\nf 2 3 -1\nf 3 4 5\n"), 1.0 / 6.0, 5),
        (format!("{wedge}v 1 1 1\n"), 1.0 / 6.0, 5),
        ("v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 1\n".into(), 1.0 / 3.0, 4),
    ] {
        let model = format!("<mujoco>{}</mujoco>", with_mesh("file='m.obj'"));
        let scene = load_files(&[("model.xml", model.as_bytes()), ("m.obj", obj.as_bytes())]).unwrap().scene;
        let Shape::Hull(hull) = &scene.colliders().next().unwrap().2.shape else { panic!() };
        assert!((mass(&scene) - 1000.0 * weight).abs() < 1e-3 && hull.vertices().len() == corners, "{obj}");
    }
}

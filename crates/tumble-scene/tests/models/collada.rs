//! COLLADA's faces, transforms and faults.

use super::files::{Folder, utf16};
use tumble_scene::glam::vec3;

const QUADS: [[u32; 4]; 6] = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
const SHOWN: &str = r##"<instance_geometry url="#cube"/>"##;

/// A cube from 0 to 10 cm, with faces of the given kind.
fn file(kind: &str, nodes: &str) -> String {
    // Each corner has a normal's index before its own.
    let list = |corners: &[u32]| corners.iter().map(|corner| format!("77 {corner} ")).collect::<String>();
    let lists = |order: fn([u32; 4]) -> [u32; 4]| QUADS.map(|quad| format!("<p>{}</p>", list(&order(quad)))).concat();
    let faces = match kind {
        "triangles" => format!("<p>{}</p>", list(QUADS.map(|[a, b, c, d]| [a, b, c, a, c, d]).as_flattened())),
        "polylist" => format!("<vcount>4 4 4 4 4 4</vcount><p>{}</p>", list(QUADS.as_flattened())),
        "tristrips" => lists(|[a, b, c, d]| [a, b, d, c]),
        _ => lists(|quad| quad),
    };
    format!(
        r##"<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema"><asset><unit meter="0.01"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="cube"><mesh><source id="points">
<float_array>0 0 0 10 0 0 0 10 0 10 10 0 0 0 10 10 0 10 0 10 10 1e1 10 10</float_array>
<technique_common><accessor stride="3"/></technique_common></source>
<vertices id="corners"><input semantic="POSITION" source="#points"/></vertices>
<{kind} material="gone"><input semantic="NORMAL" offset="0"/><input semantic="VERTEX" offset="1"/>{faces}</{kind}>
</mesh></geometry></library_geometries>
<library_nodes><node id="part">{SHOWN}</node></library_nodes>
<library_visual_scenes><visual_scene id="all">
<node id="top">{nodes}</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#all"/></scene></COLLADA>"##
    )
}

#[test]
fn every_kind_of_face_gives_the_same_solid_in_metres() {
    for kind in ["triangles", "polylist", "polygons", "tristrips", "trifans"] {
        let model =
            Folder::new().load("a.DAE", utf16(&format!("\u{feff}{}", file(kind, SHOWN)), u16::to_le_bytes)).unwrap();
        let solid = model.mass_properties(1000.0).unwrap();
        assert!(model.is_closed() && (solid.mass - 1.0).abs() < 1e-5, "{kind}");
        assert!(solid.center_of_mass.abs_diff_eq(vec3(0.05, 0.05, 0.05), 1e-6), "{kind}");
    }
}

#[test]
fn transforms_apply_from_the_innermost() {
    let nodes = r##"<matrix>1 0 0 100 0 1 0 0 0 0 1 0 0 0 0 1</matrix>
        <node><translate>0 0 50</translate><rotate>0 0 1 90</rotate><scale>-2 1 1</scale><instance_node url="#part"/></node>"##;
    let solid = Folder::new().load("a.dae", file("polylist", nodes)).unwrap().mass_properties(1000.0).unwrap();
    assert!((solid.mass - 2.0).abs() < 1e-4 && solid.center_of_mass.abs_diff_eq(vec3(0.95, -0.1, 0.55), 1e-5));
}

#[test]
fn a_fault_is_named_and_no_damage_panics() {
    let (folder, good) = (Folder::new(), file("polylist", SHOWN));
    for (text, cause) in [
        (file("polylist", r##"<instance_node url="#top"/>"##), "cycle"),
        (
            file("polylist", &format!("<node name='{}'>{SHOWN}</node>", "x".repeat(1025))),
            "node: its name has 1025 bytes",
        ),
        (good.replace("77 7 ", "77 8 "), "line 7: p: index 8 is out of range"),
        (good.replace("4 4 4 4 4 4", "4 4 4 4 4 5"), "line 7: p: its corners do not make whole faces"),
        (good.replace("1e1", "ten"), "line 4: float_array: \"ten\""),
        (good.replace("#points", "#gone"), "\"#gone\", which is not in this file"),
    ] {
        let message = folder.load("a.dae", text).unwrap_err().to_string();
        assert!(message.contains("a.dae: ") && message.contains(cause), "{message} lacks {cause}");
    }
    for at in (0..good.len()).step_by(3) {
        assert!(folder.load("a.dae", &good[..at]).is_err());
        drop(folder.load("a.dae", [&good[..at], ["0", " ", "9", "-"][at % 4], &good[at + 1..]].concat()));
    }
}

#[test]
fn a_cycle_does_not_read_a_long_transform_again_each_time_round() {
    let nodes = format!(r##"<scale>1 1 {}1</scale><instance_node url="#top"/>"##, " ".repeat(100_000));
    let started = std::time::Instant::now();
    let message = Folder::new().load("a.dae", file("polylist", &nodes)).unwrap_err().to_string();
    assert!(message.contains("nodes form a cycle") && started.elapsed().as_secs() < 30, "{message}");
}

//! Files as people save them, bad ones, and what draws a warning.

use crate::*;

#[test]
fn encodings_comments_and_odd_paths_change_nothing() {
    let read = |name| std::fs::read_to_string(fixture(name)).unwrap();
    let messy = |text: String| {
        let text = text.replace("\n{", " // opens\n/* a\nblock */ {").replace(" = ", "\t=  ").replace("0.05", "5e-2");
        text.replace(" 0.2", " .2")
            .replace("@./parts/", "@my parts\\")
            .replace(".usda@", ".USDA@")
            .replace('\n', "\r\n")
    };
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let [cell, room, arm] =
            ["cell.usda", "parts/room.usda", "parts/arm.usda"].map(|name| encode(&messy(read(name))));
        let files = [("A Cell.USD", &cell[..]), ("my parts/room.USDA", &room), ("my parts/arm.USDA", &arm)];
        assert_eq!(load_files(&files).unwrap().scene, strictly(&fixture("cell.usda")));
    }
}

#[test]
fn errors_give_the_file_line_prim_and_cause() {
    for (contents, expected) in [
        ("\nfloat physics:mass = 1,5", r#":4: prim "/a": expected a property, a prim or '}', and found ','"#),
        ("\n\nfloat physics:mass = heavy", r#":5: prim "/a": expected a value, and found "heavy""#),
        ("\nfloat physics:mass = nan", r#":4: prim "/a": physics:mass has nan"#),
        ("\nvector3f physics:velocity = (1, 2)", ":4: prim \"/a\": physics:velocity has 2 numbers; it must have 3"),
        ("\ndouble radius = 0", r#":3: prim "/a": radius is 0.0; it must be positive"#),
        ("token[] xformOpOrder = [\"xformOp:spin\"]", "\"xformOp:spin\", which is not a transform op"),
        ("string note = \"open", "the closing \" is missing"),
        ("def \"b\" {} def \"b\" {}", "prim \"/a/b\": its parent already has a prim of that name"),
    ] {
        assert_refused(load(&format!("def Sphere \"a\" SOLID {{{contents}\n}}")), expected);
    }
    assert_refused(load("#usda 1.0\n(metersPerUnit = 0)"), ":2: metersPerUnit must be a number");
    assert_refused(load_files(&[("stage.usd", b"version https")]), "stage.usd:1: it is not USD");
}

#[test]
fn damaged_files_never_end_the_process() {
    let package = std::fs::read(fixture("cell.usdz")).unwrap();
    let find = |mark: &[u8], from: usize| from + package[from..].windows(mark.len()).position(|at| at == mark).unwrap();
    let start = package.windows(8).rposition(|at| at == b"PXR-USDC").unwrap();
    let binary = &package[start..find(b"PK\x01\x02", start)];
    let [text, rules] = ["parts/arm.usda", "rules.usdc"].map(|name| std::fs::read(fixture(name)).unwrap());
    for (whole, stride, joints) in [(binary, 1, 2), (&text[..], 3, 2), (&rules[..], 5, 0)] {
        assert_eq!(load_files(&[("arm.usd", whole)]).unwrap().scene.joints().count(), joints);
        let mut refused = 0;
        for at in (0..whole.len()).step_by(stride) {
            let mut damaged = whole.to_vec();
            damaged[at] ^= 0x55;
            refused +=
                [&damaged[..], &whole[..at]].iter().filter(|bytes| load_files(&[("arm.usd", bytes)]).is_err()).count();
        }
        assert!(refused > whole.len() / stride, "{refused}");
    }
}

#[test]
fn settings_of_the_back_end_and_of_drawing_pass() {
    clean(
        r#"def PhysicsScene "scene" (apiSchemas = ["PhysxSceneAPI"]) {
            bool physxScene:enableGPUDynamics = 0
            uint physxScene:gpuHeapCapacity = 1024
        }
        def Cube "box" SOLID {
            color3f[] primvars:displayColor = [(1, 0, 0)]
            int physxRigidBody:solverPositionIterationCount = 8
            float physxRigidBody:maxLinearVelocity = inf
        }
        def Camera "eye" { double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 1: (1, 0, 0) } }"#,
    );
}

#[test]
fn physics_that_is_not_honoured_is_named_once() {
    let scene = warned(
        r#"class Cube "Box" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysxForceAPI", "PhysxRigidBodyAPI"]) {
            float physxRigidBody:maxLinearVelocity = 2
            float physics:mass = 3
        }
        def "a" (references = </Box>) {}
        def "b" (references = </Box>) {}
        def Cube "lift" SOLID {
            double3 xformOp:translate.timeSamples = { 5: (0, 0, 2), 0: (0, 0, 1) }
            token[] xformOpOrder = ["xformOp:translate"]
        }
        def PhysxPhysicsGearJoint "gear" {}
        def PointInstancer "many" { def Cube "one" SOLID {} }"#,
        &[
            ":10: prim \"/lift\": xformOp:translate is animated",
            "PhysicsMassAPI is not applied, so these are ignored: physics:mass (2 prims in all)",
            "ignored: PhysxForceAPI, physxRigidBody:maxLinearVelocity (2 prims in all)",
            ":13: prim \"/gear\": PhysxPhysicsGearJoint is not supported",
            "PointInstancer",
        ],
    );
    assert_eq!(body(&scene, "/lift").position.z, 1.0);
}

#[test]
fn a_spline_stays_at_its_first_knot() {
    for name in ["rules.usda", "rules.usdc"] {
        let Imported { scene, warnings, .. } = tumble_import::load(fixture(name)).unwrap();
        assert_eq!(body(&scene, "/Bodies/lift").position, glam::vec3(5.0, 3.0, 7.0));
        let expected = ["X", "Y"].map(|axis| format!("xformOp:translate{axis} is animated; it keeps its first value"));
        assert_eq!(Vec::from_iter(warnings.into_iter().map(|warning| warning.message)), expected);
    }
}

#[test]
fn a_fault_in_a_mesh_that_is_only_drawn_is_a_warning() {
    let mesh = "def Mesh \"a\" { point3f[] points = [(0, 0, 0)]; int[] faceVertexIndices = [4] }";
    let warnings = load_with(Importer::new().visuals(true), mesh).unwrap().warnings;
    assert_eq!(warnings[0].message, "it is not drawn: faceVertexIndices has 4; there are 1 points");
}

//! `cargo xtask usd` checks the fixtures against usd-core.

use crate::*;
use std::f32::consts::PI;
use tumble_scene::Shape;

#[test]
fn each_kind_of_arc_has_its_strength() {
    let scene = strictly(&fixture("cell.usda"));
    // The class is overridden in the layer that refers to the arm.
    assert_near(weight(&scene, "/Cell/left/arm/upper").mass, 500.0 * PI * 0.05 * 0.05 * (0.3 + 0.2 / 3.0));
    assert_eq!(["left", "right"].map(|side| weight(&scene, &format!("/Cell/{side}/crate")).mass), [7.0, 2.0]);
    assert_near(joint(&scene, "/Cell/right/arm/elbow").axes[0].limits[1], 100f32.to_radians());
    // A variant brings a payload, and an instance takes no override.
    assert_eq!(collider(&scene, "/Cell/left/arm/lower/tool/shape").shape, Shape::Ball { radius: 0.1 });
    assert_eq!(scene.find_collider("/Cell/right/arm/lower/tool/shape"), None);
    assert_eq!(scene.find_joint("/Cell/right/leash"), None);
    assert_eq!(collider(&scene, "/Cell/floor").position.z, -0.5);
    assert_eq!(scene.bodies().count(), 8);
}

#[test]
fn relationships_lead_into_their_own_copy() {
    let scene = strictly(&fixture("cell.usda"));
    for (path, parent, child) in [
        ("/Cell/left/leash", "/Cell/left/arm/lower", "/Cell/left/crate"),
        ("/Cell/right/arm/elbow", "/Cell/right/arm/upper", "/Cell/right/arm/lower"),
    ] {
        let joint = joint(&scene, path);
        assert_eq!([joint.parent, joint.child], [parent, child].map(|body| scene.find_body(body)));
    }
}

#[test]
fn transform_ops_act_from_the_last_to_the_first() {
    let scene = strictly(&fixture("cell.usda"));
    assert_near_vector(body(&scene, "/Cell/right/crate").position, (3.0, 3.0, 0.2));
    assert_near_vector(body(&scene, "/Cell/shelf/marker").position, (0.0, -3.0, 1.0));
    let scene = clean(
        r#"def Xform "base" {
            double3 xformOp:translate:pivot = (1, 0, 0)
            float3 xformOp:rotateZYX = (90, 0, 90)
            double xformOp:scaleX = 3
            token[] xformOpOrder =
                ["xformOp:translate:pivot", "xformOp:rotateZYX", "xformOp:scaleX", "!invert!xformOp:translate:pivot"]
            def Cube "box" SOLID {}
        }"#,
    );
    // (-3, 0, 0) turns about Z to -Y, and then about X to -Z.
    assert_near_vector(body(&scene, "/base/box").position, (1.0, 0.0, -3.0));
}

/// `cell.usdz` holds the three text layers as usd-core saves them in binary.
#[test]
fn a_package_of_binary_layers_equals_its_text() {
    let [text, binary] = ["cell.usda", "cell.usdz"].map(|name| strictly(&fixture(name)));
    assert_eq!(text.colliders().count(), binary.colliders().count());
    for (handle, own) in text.bodies() {
        let path = own.name.as_deref().unwrap();
        assert_near_vector(body(&binary, path).position, own.position);
        assert_near_vector(body(&binary, path).rotation * Vec3::ONE, own.rotation * Vec3::ONE);
        assert_near(weight(&binary, path).mass, text.mass_properties(handle).unwrap().mass);
    }
    let axes = |scene: &Scene| Vec::from_iter(scene.joints().map(|(_, own)| (own.name.clone(), own.axes.len())));
    assert_eq!(axes(&text), axes(&binary));
}

#[test]
fn a_class_that_refers_to_a_file_can_be_inherited() {
    let root = r#"#usda 1.0
        class "Kind" (references = @part.usda@</Part>) {}
        def "one" (inherits = </Kind>; references = @part.usda@</Part>) {}
        def "two" (inherits = </Kind>) {}"#;
    let part = format!("#usda 1.0\ndef \"Part\" {{ def Cube \"box\" {SOLID} {{}} }}");
    let scene = load_files(&[("root.usda", root.as_bytes()), ("part.usda", part.as_bytes())]).unwrap().scene;
    assert_eq!(Vec::from_iter(scene.bodies().filter_map(|(_, body)| body.name.as_deref())), ["/one/box", "/two/box"]);
}

#[test]
fn cycles_are_refused() {
    assert_refused(load(r#"def "a" { def "b" (references = </a>) {} }"#), ":3: prim \"/a/b\": its arc to /a in");
    assert_refused(load("class \"a\" (inherits = </b>) {}\nclass \"b\" (inherits = </a>) {}"), "makes a cycle");
    assert_refused(load("#usda 1.0\n(subLayers = [@./stage.usda@])"), "the sublayer @./stage.usda@ makes a cycle");
    let refer = |file: &str| format!("#usda 1.0\n(defaultPrim = \"a\")\ndef \"a\" (payload = @{file}@) {{}}");
    let (first, second) = (refer("b.usda"), refer("a.usda"));
    assert_refused(load_files(&[("a.usda", first.as_bytes()), ("b.usda", second.as_bytes())]), "makes a cycle");
    let through_variants = |name: &str, other: &str| {
        let choice = r#"(variantSets = "v"; variants = { string v = "on" })"#;
        format!("class \"{name}\" {choice} {{ variantSet \"v\" = {{ \"on\" (references = </{other}>) {{}} }} }}\n")
    };
    assert_refused(load(&(through_variants("a", "b") + &through_variants("b", "a"))), "makes a cycle");
}

#[test]
fn an_arc_that_leads_nowhere_is_left_out() {
    for (arc, warning) in [
        ("references = @gone.usd@", ":3: prim \"/a\": @gone.usd@ is left out: there is no file"),
        ("payload = @omniverse://library/lamp.usd@", "it is not a local file"),
        ("references = </b>", "its arc to /b is left out"),
        ("references = @stage.usda@", "it has no defaultPrim"),
    ] {
        let scene = warned(&format!("def \"a\" ({arc}) {{ def Cube \"box\" SOLID {{}} }}"), &[warning]);
        assert!(scene.find_body("/a/box").is_some());
    }
    warned("#usda 1.0\n(subLayers = [@gone.usda@])", &[":2: @gone.usda@ is left out"]);
    let files = [("a.usda", &b"#usda 1.0\ndef \"a\" (references = @b.mtlx@) {}"[..]), ("b.mtlx", b"<materialx/>")];
    assert!(load_files(&files).unwrap().warnings[0].message.contains("only USD files"));
    let fault =
        "def Sphere \"a\" (references = @gone.usd@; apiSchemas = [\"PhysicsCollisionAPI\"]) { double radius = 0 }";
    assert!(load(fault).unwrap_err().warnings()[0].message.contains("@gone.usd@"));
}

#[test]
fn an_arc_can_lead_into_a_package() {
    let package = std::fs::read(fixture("cell.usdz")).unwrap();
    let root = b"#usda 1.0\ndef \"a\" (references = @cell.usdz[parts/arm.usdc]@) {}";
    let Imported { scene, warnings, .. } = load_files(&[("a.usda", root), ("cell.usdz", &package)]).unwrap();
    assert_eq!((scene.joints().count(), warnings), (2, Vec::new()));
}

#[test]
fn prims_can_be_reordered() {
    for scene in rules() {
        let names = Vec::from_iter(scene.bodies().map(|(_, body)| &body.name.as_deref().unwrap()["/Bodies/".len()..]));
        assert_eq!(names, ["turned", "thrown", "lift", "nested"]);
    }
}

#[test]
fn expansion_and_nesting_beyond_the_limits_are_refused_at_once() {
    let levels = |level: &dyn Fn(usize) -> String| String::from_iter((0..30).map(level)) + "class \"L30\" {}";
    let children =
        |below| String::from_iter((0..10).map(|at| format!("def \"c{at}\" (references = </L{below}>) {{}}\n")));
    let wide = levels(&|at| format!("class \"L{at}\" {{ {} }}\n", children(at + 1)));
    assert_refused(load(&format!("def \"top\" (references = </L0>) {{}}\n{wide}")), "more than 2000000 prims");
    let forked = levels(&|at| format!("class \"L{at}\" (references = </L{0}>; inherits = </L{0}>) {{}}\n", at + 1));
    assert_refused(load(&forked), "a prim may have 10000 arcs");
    assert_refused(load(&"def \"a\" {".repeat(100_000)), "nested more than 128 deep");
    assert_refused(load(&format!("def \"a\" {{ int[] b = {}", "[".repeat(100_000))), "nested more than 128 deep");
}

#[test]
fn what_copies_multiply_besides_prims_has_limits_too() {
    let copies = |leaf: String, levels: usize| {
        let children =
            |below| String::from_iter((0..10).map(|at| format!("def \"c{at}\" (references = </L{below}>) {{}}\n")));
        let classes = String::from_iter((1..=levels).map(|at| format!("class \"L{at}\" {{ {} }}\n", children(at - 1))));
        let top = format!("def \"top\" (references = </L{levels}>) {{}}\ndef PhysxParticleSystem \"system\" {{}}");
        load(&format!("class \"L0\" {{ {leaf} }}\n{classes}{top}"))
    };
    let many = |each: fn(usize) -> String| String::from_iter((0..1000).map(each));
    assert_refused(copies(format!("def \"{}\" {{}}", "x".repeat(10_000)), 5), "more than 512 MiB of paths");
    assert_refused(copies(many(|at| format!("over \"o{at}\" {{}}")), 5), "more than 50000000 opinions");
    let schemas = format!("def \"a\" (apiSchemas = [{}]) {{}}", many(|at| format!("\"s{at}\",")));
    assert_refused(copies(schemas, 5), "more than 50000000 opinions and schemas");
    let points =
        format!("rel physxParticle:particleSystem = </system>; point3f[] points = [{}]", "(0, 0, 0),".repeat(5000));
    let set = format!("def Points \"a\" (apiSchemas = [\"PhysxParticleSetAPI\"]) {{ {points} }}");
    assert_refused(copies(set, 3), "/a\": the stage has more than 4000000 particles");
}

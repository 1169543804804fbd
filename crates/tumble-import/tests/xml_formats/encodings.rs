//! From bytes to text, in every format.

use super::folder::*;
use tumble_import::{Imported, Importer};

const WEDGE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// `text` with bytes in place of each `~`.
fn spliced(text: &str, bytes: &[u8]) -> Vec<u8> {
    Vec::from_iter(text.split('~').map(str::as_bytes)).join(bytes)
}

fn first_name(imported: &Imported) -> &str {
    imported.scene.bodies().next().unwrap().1.name.as_deref().unwrap()
}

#[test]
fn the_declared_encoding_is_read() {
    // The bytes are from Python's codecs.
    for (label, bytes, name) in [
        ("GB2312", &b"\xb5\xd7\xd7\xf9"[..], "底座"),
        ("ISO-8859-1", b"Tr\xe4ger", "Träger"),
        ("shift_jis", b"\x95\x5c", "表"),
        ("windows-1251", b"\xf0\xf3\xea\xe0", "рука"),
        // .NET's string writers declare this, whatever the file is then saved as.
        ("utf-16", "Träger".as_bytes(), "Träger"),
    ] {
        for before in ["", "\n<!-- ~ -->\n"] {
            let text = format!("{before}<?xml version='1.0' encoding='{label}'?>{}", robot(&[&unit_link("~")]));
            let imported = Importer::new().strict(true).load(Folder::new().write("a.urdf", spliced(&text, bytes)));
            assert_eq!(first_name(&imported.unwrap()), name);
        }
    }
    let marked = format!("\u{feff}<?xml version='1.0' encoding='GBK'?>{}", robot(&[&unit_link("Träger")]));
    assert!(scene(&marked).find_body("Träger").is_some());
    warned(
        &format!("<?xml version='1.0' encoding='Klingon'?>{}", robot(&[&unit_link("a")])),
        "\"Klingon\" is not known",
    );
}

#[test]
fn a_stray_byte_draws_a_warning_with_its_line_and_harms_nothing_else() {
    let link = unit_link("Träger");
    let body = "<worldbody><body name='Träger'><freejoint/><geom size='1'/></body></worldbody>";
    let prim = "def Cube \"Träger\" (prepend apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsCollisionAPI\"]) {}";
    let obj = format!("#\n#\n# 90~\n{WEDGE}");
    let mesh = "<collision><geometry><mesh filename='b.obj'/></geometry></collision></link>";
    let toml = "version = 1\n[[body]]\nname = 'Träger'\n[[body.collider]]\n";
    let asset = format!("<mujoco><asset><mesh file='b.obj'/></asset>{body}</mujoco>");
    let cases: [&[(&str, String)]; 8] = [
        // A replacement character that was written as such is no fault, and a lone CR ends a line.
        &[("a.urdf", format!("<robot><!-- \u{fffd} -->\r\n{link}\r<!-- 90~ --></robot>"))],
        &[("a.xml", format!("<mujoco>\n{body}\n<!-- 90~ --></mujoco>"))],
        &[("a.xml", "<mujoco><include file='b.xml'/></mujoco>".into()), ("b.xml", format!("<m>\n{body}\n90~</m>"))],
        &[("a.usda", format!("#usda 1.0\n\n# 90~\n{prim}"))],
        &[("a.toml", format!("#\n#\n# 90~\n{toml}shape = 'ball'\nradius = 1"))],
        &[("a.toml", format!("{toml}shape = 'model'\nfile = 'b.obj'")), ("b.obj", obj.clone())],
        &[
            ("a.urdf", robot(&[&link.replace("</link>", &mesh.replace("</link>", "").repeat(2)), "</link>"])),
            ("b.obj", obj.clone()),
        ],
        &[("a.xml", asset.replace("size='1'", "type='mesh' mesh='b'")), ("b.obj", obj.clone())],
    ];
    for files in cases {
        let folder = Folder::new();
        let mut load = |bytes| {
            let paths = Vec::from_iter(files.iter().map(|(name, text)| folder.write(name, spliced(text, bytes))));
            tumble_import::load(&paths[0]).unwrap()
        };
        let [clean, stray] = [&b""[..], b"\xb0"].map(&mut load);
        assert!(stray.scene == clean.scene && first_name(&stray).ends_with("Träger"));
        assert_eq!(stray.warnings.len(), clean.warnings.len() + 1, "{files:?}");
        let expected = format!("{}:3: 0xB0 is not valid UTF-8", files.last().unwrap().0);
        assert!(stray.warnings[0].to_string().contains(&expected), "{:?}", stray.warnings);
    }
}

#[test]
fn an_error_comes_with_the_warnings_so_far() {
    let unmarked = Vec::from_iter(ARM.encode_utf16().flat_map(u16::to_le_bytes));
    for (name, bytes, warning) in [
        ("a.urdf", spliced(&robot(&[&unit_link("~"), &unit_link("~")]), b"\xe4"), "a.urdf:2: 0xE4 is not valid UTF-8"),
        ("a.urdf", robot(&["<lnik name='a'/>", "<joint/>"]).into(), "a.urdf:2: lnik \"a\": it is not supported"),
        ("a.urdf", unmarked, "as UTF-16 has without a byte-order mark"),
        ("a.xml", b"<mujoco><wheel/><actuator><motor joint='j'/></actuator></mujoco>".into(), "a.xml:1: wheel"),
        ("a.toml", b"version = 1\n\xa0".into(), "a.toml:2: 0xA0"),
        ("a.usda", b"#usda 1.0\ndef \xa0".into(), "a.usda:2: 0xA0"),
    ] {
        let error = tumble_import::load(Folder::new().write(name, bytes)).unwrap_err();
        assert!(error.warnings().iter().any(|each| each.to_string().contains(warning)), "{error}");
        assert!(error.to_string().split_once("\nwarning: ").unwrap().1.contains(warning));
    }
}

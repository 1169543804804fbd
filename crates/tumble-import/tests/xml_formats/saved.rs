//! Files as people save them, and files that are beyond the limits.

use super::folder::*;

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn every_way_of_saving_gives_the_clean_scene() {
    for (name, clean) in [("a b.URDF", ARM), ("a b.XML", SPRING)] {
        let bare = clean.trim_start_matches("<?xml version=\"1.0\"?>");
        let windows = format!("\u{feff}<?xml version='1.0' encoding='UTF-16'?>{}", bare.replace('\n', "\r\n"));
        for bytes in [
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
            windows.clone().into(),
            format!("\n\n <!-- a -- b, <!ENTITY -->\n<?xml version='1.0'?><!DOCTYPE robot>{bare}\0").into(),
            [b"<!-- caf\xe9 -->", bare.replace("=\"", " =\n\t\"").replace("\"0.", "\".").as_bytes()].concat(),
        ] {
            let imported = tumble_import::load(Folder::new().write(name, bytes)).unwrap();
            assert_eq!((imported.scene, imported.warnings), (scene(clean), Vec::new()));
        }
    }
    let undeclared = ARM.replace("</robot>", "<gazebo><sensor:camera/></gazebo></robot>");
    assert_eq!(scene(&undeclared), scene(ARM));
    assert_refused("\r\n\r\n<?xml version='1.0'?>\r\n<robot>\r\n<link/></robot>", "a.xml:5: link: ");
}

#[test]
fn what_is_beyond_a_limit_is_refused() {
    let deep =
        |levels| robot(&[&unit_link("a"), "<material>", &"<a>".repeat(levels), &"</a>".repeat(levels), "</material>"]);
    scene(&deep(1022));
    assert_refused(&deep(200_000), "a.xml:4: it has more than 1024 levels of nesting");
    assert_refused("<!DOCTYPE r [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><robot name='&b;'/>", "declares entities");
    let attributes = (0..2000).map(|index| format!("a{index}='' ")).collect::<String>();
    assert_refused(&format!("<robot {attributes}/>"), "more than 1024 attributes");
    let path = Folder::new();
    std::fs::File::create(path.path("huge.urdf")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(tumble_import::load(path.path("huge.urdf")).unwrap_err().to_string().contains("larger than 1 GiB"));
    let unknown = tumble_import::load(path.write("a.sdf", "<sdf/>")).unwrap_err().to_string();
    assert!(unknown.contains("must end in .toml"), "{unknown}");
}

#[test]
fn no_damage_causes_a_panic() {
    for good in [ARM, SPRING] {
        for at in (0..good.trim_end().len()).step_by(7) {
            assert!(load(&good[..at]).is_err());
            drop(load(&[&good[..at], ["0", "é", "-", "e30", "<", "\""][at % 6], &good[at + 1..]].concat()));
        }
    }
}

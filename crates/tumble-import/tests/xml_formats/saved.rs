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
            [b"<!-- a -->", bare.replace("=\"", " =\n\t\"").replace("\"0.", "\".").as_bytes()].concat(),
        ] {
            let imported = tumble_import::load(Folder::new().write(name, bytes)).unwrap();
            assert_eq!((imported.scene, imported.warnings), (scene(clean), Vec::new()));
        }
    }
    let undeclared = ARM.replace("</robot>", "<gazebo><sensor:camera/></gazebo></robot>");
    assert_eq!(scene(&undeclared), scene(ARM));
    assert_refused("\r\n\r\n<?xml version='1.0'?>\r\n<robot>\r\n<link/></robot>", "a.xml:5: link: ");
}

/// tinyxml2 reads each of these.
#[test]
fn xml_is_read_as_leniently_as_mujoco_and_ros_read_it() {
    let clean = robot(&[&unit_link("a")]);
    for messy in [
        clean.replace("' i", "'i"),
        clean.replace("<link", "< link").replace("</link>", "</link\n>"),
        clean.replace("<link", "a & b &c; <!- note -> <! note > <![CDATA[<]]> <?php ?><link"),
        format!("<!DOCTYPE robot [ <!ELEMENT robot ANY> <!ENTITY unused 'a'> ] >{clean}"),
        format!("\u{feff}\u{feff}text before {clean} text & after </robot> <"),
    ] {
        assert_eq!(scene(&messy), scene(&clean), "{messy}");
    }
    for (written, name) in [
        ("a & b", "a & b"),
        ("a&b&amp;c;&#228;&#x3c;&nbsp;&#x;&", "a&b&c;ä<&nbsp;&#x;&"),
        ("&amp;lt;", "&lt;"),
        ("a<b>\"", "a<b>\""),
    ] {
        assert!(scene(&robot(&[&unit_link(written)])).find_body(name).is_some(), "{written}");
    }
    assert_eq!(
        warned(&format!("{clean}\n<link name='b'/>"), "a.xml:4: link: it follows the end of <robot>"),
        scene(&clean)
    );
    for (broken, cause) in [
        ("<link name='a' name='b'/>", "in <link>, name is given twice"),
        ("<link name='a',mass='1'/>", "in <link>, \",mass\" is not a name"),
        ("<link name=a/>", "in <link>, expected name=\"value\""),
        ("<link></joint>", "expected </link>, and found </joint>"),
        ("<!-- open", "<!-- is never closed"),
        ("<>", "a < starts no tag"),
    ] {
        assert_refused(&robot(&[broken]), &format!("a.xml:2: not valid XML: {cause}"));
    }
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

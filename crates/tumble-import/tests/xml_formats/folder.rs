//! Files for the tests, and the pieces of robots.

use std::path::PathBuf;
use tumble_import::{Error, Imported, Importer};
use tumble_scene::{Joint, MassProperties, Scene};

pub const ARM: &str = include_str!("../../../../examples/scenes/arm.urdf");
pub const SPRING: &str = include_str!("../../../../examples/scenes/fhsim-spring.xml");

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }
}

pub fn load_with(importer: Importer, text: &str) -> Result<Imported, Error> {
    importer.load(Folder::new().write("a.xml", text))
}

pub fn load(text: &str) -> Result<Imported, Error> {
    load_with(Importer::new(), text)
}

/// There must be no warning.
pub fn scene(text: &str) -> Scene {
    load_with(Importer::new().strict(true), text).unwrap().scene
}

#[track_caller]
pub fn assert_refused(text: &str, cause: &str) {
    let message = load(text).unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

/// There must be just the one warning, which a strict importer refuses.
#[track_caller]
pub fn warned(text: &str, expected: &str) -> Scene {
    let Imported { scene, warnings, .. } = load(text).unwrap();
    assert!(warnings.len() == 1 && warnings[0].to_string().contains(expected), "{warnings:?} lacks {expected:?}");
    assert!(load_with(Importer::new().strict(true), text).unwrap_err().to_string().contains(expected));
    scene
}

/// Each part is on a line of its own, from line 2.
pub fn robot(parts: &[&str]) -> String {
    format!("<robot name='r'>\n{}\n</robot>", parts.join("\n"))
}

pub fn inertial(mass: f64, origin: &str, [x, y, z]: [f64; 3]) -> String {
    format!("<inertial><origin {origin}/><mass value='{mass}'/><inertia ixx='{x}' iyy='{y}' izz='{z}'/></inertial>")
}

pub fn link(name: &str, inner: &str) -> String {
    format!("<link name='{name}'>{inner}</link>")
}

pub fn unit_link(name: &str) -> String {
    link(name, &inertial(1.0, "", [1.0; 3]))
}

/// It is named after its child.
pub fn joint(kind: &str, parent: &str, child: &str, inner: &str) -> String {
    format!("<joint name='{child}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>{inner}</joint>")
}

pub fn mass_of(scene: &Scene, body: &str) -> MassProperties {
    scene.mass_properties(scene.find_body(body).unwrap()).unwrap()
}

pub fn joint_of<'a>(scene: &'a Scene, name: &str) -> &'a Joint {
    scene.joint(scene.find_joint(name).unwrap()).unwrap()
}

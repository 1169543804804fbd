//! An option acts, or is refused by name.

use super::folder::*;
use tumble_import::{Base, Drive, Importer};
use tumble_scene::Fit;

#[test]
fn an_option_that_a_format_does_not_take_is_refused() {
    let (folder, new) = (Folder::new(), Importer::new);
    let files = [("a.toml", "version = 1"), ("a.xml", SPRING), ("b.xml", "<mujoco/>"), ("a.usda", "#usda 1.0")];
    let files = files.map(|(name, text)| folder.write(name, text));
    for (importer, name, refusers) in [
        (new().base(Base::Fixed), "base (--fixed-base)", &files[..2]),
        (new().base(Base::Floating), "base (--floating-base)", &files[..2]),
        (new().drive(Drive::Effort), "drive", &files[..2]),
        (new().keep_fixed_links(true), "keep_fixed_links", &files),
        (new().self_collision(false), "self_collision", &files),
        (new().mesh_fit(Fit::Hull), "mesh_fit", &files),
        (new().package_path("."), "package_path", &files),
    ] {
        importer.load(folder.write("arm.urdf", ARM)).unwrap();
        for file in refusers {
            let message = importer.load(file).unwrap_err().to_string();
            assert!(message.contains(&format!("the option {name}")), "{message}");
        }
    }
    for file in files {
        new().base(Base::FromFile).ros_package_path().load(file).unwrap();
    }
}

//! Saving a scene replaces a file's contents, and nothing else.

use tumble_scene::{Body, Scene};

fn scene() -> Scene {
    let mut scene = Scene::new();
    scene.add_body(Body::dynamic().name("a"));
    scene
}

#[test]
fn a_scene_file_can_be_loaded_edited_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["scene.toml", "SCENE.TOML", "scene", "scene.v2"] {
        let path = folder.path().join(name);
        scene().save(&path).unwrap();
        let mut edited = Scene::load(&path).unwrap();
        edited.add_body(Body::dynamic().name("b"));
        edited.save(&path).unwrap();
        assert_eq!(Scene::load(&path).unwrap(), edited);
    }
}

#[test]
fn a_refusal_leaves_the_older_file() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["ant.xml", "arm.URDF", "cell.usda", "rock.obj"] {
        let path = folder.path().join(name);
        std::fs::write(&path, "older").unwrap();
        assert!(scene().save(&path).unwrap_err().to_string().contains("choose a name that ends in .toml"));
        assert_eq!(std::fs::read(&path).unwrap(), b"older");
    }
    assert!(scene().save(folder.path()).unwrap_err().to_string().ends_with("it is a folder"));
    assert!(scene().save(folder.path().join("no/such.toml")).is_err());
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 4);
}

#[cfg(unix)]
#[test]
fn links_and_modes_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let mode = |name| path(name).metadata().unwrap().permissions().mode() & 0o777;
    for name in ["private.toml", "shared.toml", "ant.xml"] {
        std::fs::write(path(name), "older\n".repeat(1000)).unwrap();
    }
    std::fs::set_permissions(path("private.toml"), PermissionsExt::from_mode(0o600)).unwrap();
    std::fs::hard_link(path("shared.toml"), path("twin.toml")).unwrap();
    for (link, target) in [("link.toml", "private.toml"), ("ant.toml", "ant.xml"), ("circle.toml", "circle.toml")] {
        symlink(target, path(link)).unwrap();
    }
    ["link.toml", "twin.toml", "new.toml"].into_iter().for_each(|name| scene().save(path(name)).unwrap());
    ["private.toml", "shared.toml"].into_iter().for_each(|name| assert_eq!(Scene::load(path(name)).unwrap(), scene()));
    assert!(path("link.toml").is_symlink());
    assert_eq!([mode("private.toml"), mode("new.toml")], [0o600, mode("ant.xml")]);
    assert!(scene().save(path("ant.toml")).is_err() && scene().save(path("circle.toml")).is_err());
}

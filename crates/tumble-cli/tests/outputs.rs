//! Outputs lose no data, and names stay text in them.

mod common;

use common::Folder;
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

/// A body on a hinge, and a drop of fluid.
const SCENE: &str = r#"version = 1
[[body]]
name = "arm"
[[joint]]
kind = "revolute"
child = "arm"
[[particle_system]]
[[particles]]
points = [[0, 9, 0]]
"#;
const TETRAHEDRON: &str = "mtllib rock.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

impl Folder {
    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn names(&self) -> Vec<String> {
        let name = |entry: std::io::Result<std::fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
        let mut names = Vec::from_iter(std::fs::read_dir(&self.0).unwrap().map(name));
        names.sort();
        names
    }

    #[track_caller]
    fn assert_bad_usage(&self, arguments: &str, expected: &str) {
        let outcome = self.run(arguments);
        assert!(outcome.code == 2 && outcome.errors.contains(expected), "{arguments}: {}", outcome.errors);
    }

    /// Starts the command, and returns once it has printed a line.
    fn start(&self, arguments: &str) -> (std::process::Child, impl BufRead + use<>) {
        let mut child = self.command(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let mut out = BufReader::new(child.stdout.take().unwrap());
        assert!(out.read_line(&mut String::new()).unwrap() > 0);
        (child, out)
    }
}

#[test]
fn a_reader_that_leaves_early_stops_nothing_but_its_own_output() {
    let folder = Folder::with(SCENE);
    folder.write("j.csv", "older");
    // That is far more than a pipe holds.
    let (mut child, _) = folder.start("run scene.toml --envs 200 --steps 40 --out - --joints j.csv --surface s.obj");
    assert!(child.wait().unwrap().success());
    assert_eq!(String::from_utf8(folder.read("j.csv")).unwrap().lines().count(), 1 + 41 * 200);
    assert!(folder.read("s.obj").starts_with(b"v "));
    let (mut endless, _) = folder.start("run scene.toml --envs 200 --steps 1000000000 --out -");
    assert!(endless.wait().unwrap().success());

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut unread = folder.command("run scene.toml --steps 1 --surface t.obj");
    assert!(unread.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert!(folder.read("t.obj").starts_with(b"v "));
}

#[test]
fn a_run_that_is_killed_leaves_nothing_new() {
    let folder = Folder::with(SCENE);
    folder.write("j.npz", "older");
    let run =
        "run scene.toml --envs 200 --steps 1000000000 --out run.usda --joints j.npz --particles - --surface s.obj";
    let (mut child, _out) = folder.start(run);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((folder.names(), folder.read("j.npz")), (vec!["j.npz".into(), "scene.toml".into()], b"older".into()));
}

#[test]
fn no_output_overwrites_a_file_that_the_input_refers_to() {
    let folder = Folder::with(&format!("{SCENE}[[collider]]\nshape = \"model\"\nfile = \"parts/rock.obj\""));
    let mjcf = r#"<mujoco><compiler meshdir="parts" texturedir="art"/><include file="more.toml"/>
        <asset><mesh file="rock.obj"/><texture name="wood" file="wood.png"/></asset></mujoco>"#;
    let urdf = r#"<robot name="r"><link name="a"><visual><geometry><mesh filename="parts/rock.obj"/></geometry>
        <material name="m"><texture filename="art/wood.png"/></material></visual></link></robot>"#;
    let usd = r#"#usda 1.0
        (subLayers = [@parts/layer.usda@])
        def "a" { asset texture = @art/wood.png@; variantSet "v" = { "off" (payload = @unused.usda@) {} } }"#;
    let files = [
        ("robot.xml", mjcf),
        ("robot.urdf", urdf),
        ("stage.usda", usd),
        ("parts/layer.usda", "#usda 1.0"),
        ("unused.usda", "#usda 1.0"),
        ("more.toml", "<mujoco/>"),
        ("parts/rock.obj", TETRAHEDRON),
        ("parts/rock.mtl", "newmtl rock\nmap_Kd -s 2 2 1 ../art/moss.png"),
        ("art/wood.png", "a texture"),
        ("art/moss.png", "another"),
    ];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    std::fs::hard_link(folder.0.path().join("parts/rock.obj"), folder.0.path().join("linked.toml")).unwrap();
    for arguments in [
        "run scene.toml --surface scene.toml",
        "run scene.toml --surface ./art/../parts/rock.obj",
        "run robot.xml --surface parts/rock.obj",
        "run robot.urdf --surface parts/rock.obj",
        "run stage.usda --out stage.usda",
        "run stage.usda --out parts/layer.usda",
        "run stage.usda --out unused.usda",
        "render scene.toml --out art/moss.png",
        "render robot.xml --out art/wood.png",
        "render robot.urdf --out art/wood.png",
        "render stage.usda --out art/wood.png",
        "convert scene.toml ./scene.toml",
        "convert robot.xml more.toml",
        "fit parts/rock.obj --out linked.toml",
    ] {
        folder.assert_bad_usage(arguments, "would overwrite the input");
    }
    folder.assert_bad_usage("run scene.toml --surface robot.xml", "--surface writes an OBJ file");
    folder.assert_bad_usage("view robot.xml --out robot.xml", "choose a name that ends in .toml");
    folder.assert_bad_usage("view --fixed-base", "--fixed-base needs a scene to read");
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), text.as_bytes()));
}

#[test]
fn two_outputs_cannot_go_to_one_place() {
    let folder = Folder::with(SCENE);
    folder.write("sub/old.csv", "older");
    std::fs::hard_link(folder.0.path().join("sub/old.csv"), folder.0.path().join("same.csv")).unwrap();
    for outputs in [
        "--out - --joints -",
        "--out a.csv --joints ./a.csv",
        "--joints a.npz --particles sub/../a.npz",
        "--out a.csv --surface a.csv",
        "--out sub/old.csv --joints same.csv",
    ] {
        folder.assert_bad_usage(&format!("run scene.toml {outputs}"), "must not go to the same place");
    }
    let redirected = std::fs::File::options().append(true).open(folder.0.path().join("same.csv")).unwrap();
    let outcome = folder.command("run scene.toml --out - --joints same.csv").stdout(redirected).output().unwrap();
    assert_eq!((outcome.status.code(), folder.read("same.csv")), (Some(2), b"older".into()));
}

#[cfg(unix)]
#[test]
fn links_and_pipes_are_written_through() {
    use std::os::unix::fs::{FileTypeExt, symlink};
    let folder = Folder::with(SCENE);
    let path = |name| folder.0.path().join(name);
    symlink("later.csv", path("link.csv")).unwrap();
    folder.assert_bad_usage("run scene.toml --out link.csv --joints later.csv", "must not go to the same place");
    assert!(std::process::Command::new("mkfifo").arg(path("pipe.npz")).status().unwrap().success());
    let pipe = path("pipe.npz");
    let reader = std::thread::spawn(|| std::fs::read(pipe).unwrap());
    folder.output("run scene.toml --steps 2 --out link.csv --joints pipe.npz");
    assert!(path("link.csv").is_symlink() && folder.read("later.csv").starts_with(b"time,env,body"));
    assert!(path("pipe.npz").metadata().unwrap().file_type().is_fifo());
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(reader.join().unwrap())).unwrap();
    let times = std::io::Read::bytes(BufReader::new(archive.by_name("time.npy").unwrap())).map(Result::unwrap);
    assert!(Vec::from_iter(times).ends_with(&(2.0f32 / 60.0).to_le_bytes()));
}

fn with_names(names: &[&str]) -> Folder {
    Folder::with(&String::from_iter(
        ["version = 1\n".into()].into_iter().chain(names.iter().map(|name| format!("[[body]]\nname = \"{name}\"\n"))),
    ))
}

#[test]
fn a_name_is_never_a_formula() {
    let names = ["=1+1", "+a", "-a", "@SUM(A1)", " =a", "\\ta", "'=a", "=a,b", "a-b", "'a", "a;b"];
    let fields = ["'=1+1", "'+a", "'-a", "'@SUM(A1)", "' =a", "\"'\ta\"", "''=a", "\"'=a,b\"", "a-b", "'a", "\"a;b\""];
    let csv = with_names(&names).output("run scene.toml --steps 0 --out -");
    let expected = fields.map(|field| format!("0.0,0,{field},0.0,0.0,0.0,0.0,0.0,0.0,1.0,0.0,0.0,0.0,0.0,0.0,0.0"));
    assert_eq!(Vec::from_iter(csv.lines().skip(1)), expected);
}

#[test]
fn nothing_that_is_printed_holds_a_names_control_codes() {
    const NAME: &str = "a\u{1b}[2J\u{9b}\u{7f}\u{202e}b";
    const SHOWN: &str = r"a\u{1b}[2J\u{9b}\u{7f}\u{202e}b";
    let folder = with_names(&[r"a\u001b[2J\u009b\u007f\u202eb"]);
    folder.write("warns.usda", &format!("#usda 1.0\ndef \"a\" (references = @{NAME}.usd@) {{}}"));
    folder.write("fails.usda", &format!("#usda 1.0\n\"{NAME}\""));
    folder.write(
        "fails.toml",
        &format!("version = 1\n[[collider]]\nshape = 'model'\nfile = \"{}\"", r"a\u001b[2J\u009b\u007f\u202eb"),
    );
    for arguments in [
        "inspect scene.toml",
        "run scene.toml --steps 0",
        "run scene.toml --steps 0 --out -",
        "inspect warns.usda",
        "inspect warns.usda --strict",
        "inspect fails.usda",
        "inspect fails.toml",
    ] {
        let outcome = folder.run(arguments);
        let printed = outcome.out + &outcome.errors;
        assert!(
            printed.contains(SHOWN) && !printed.contains(['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}']),
            "{printed:?}"
        );
    }
    let json = folder.output("inspect scene.toml --json");
    assert!(json.trim_end().chars().all(|letter| (' '..='~').contains(&letter)));
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["bodies"][0]["name"], NAME);
    assert!(with_names(&[r"a\nb"]).output("inspect scene.toml").contains(r"a\nb"));
}

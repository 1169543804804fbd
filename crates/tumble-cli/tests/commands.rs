//! The command, run as a user runs it.

mod common;

use common::Folder;
use serde_json::{Value, json};
use std::io::Read;
use std::path::Path;
use tumble::{Gpu, Scene, Simulation};

const SCENE: &str = r#"version = 1
[[collider]]
shape = "plane"
[[body]]
name = "ball, red"
position = [0, 3, 0]
angular_velocity = [0, 0, 1]
collider = { shape = "ball", radius = 0.5 }
[[body]]
position = [5, 0.1, 0]
mass = 12
collider = { shape = "cuboid", half_extents = [0.5, 0.1, 0.3], position = [1, 0, 0] }
"#;

/// Asks for the backend of another operating system.
const NO_ADAPTER: [(&str, &str); 1] = [("WGPU_BACKEND", if cfg!(windows) { "metal" } else { "dx12" })];

#[test]
fn run_prints_a_summary() {
    let summary = Folder::with(SCENE).output("run scene.toml --envs 3 --seconds 2 --strict");
    for expected in
        ["2 bodies, 3 colliders, in 3 environments", "adapter", "120 steps", "steps a second", "ball, red", "0.500"]
    {
        assert!(summary.contains(expected), "{summary}");
    }
}

#[test]
fn csv_and_npz_hold_the_first_every_nth_and_last_step_to_the_bit() {
    let folder = Folder::with(SCENE);
    let run = "run scene.toml --envs 2 --steps 10 --every 4 --dt 0.01 --substeps 2 --out";
    let csv = folder.output(&format!("{run} -"));
    assert_eq!(folder.output(&format!("{run} out.csv")) + &folder.output(&format!("{run} out.npz")), "");
    assert_eq!(folder.read("out.csv"), csv.as_bytes());
    let lines: Vec<&str> = csv.lines().collect();
    assert_eq!(lines[0], "time,env,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz");
    assert_eq!(lines[1], "0.0,0,\"ball, red\",0.0,3.0,0.0,0.0,0.0,0.0,1.0,0.0,0.0,0.0,0.0,0.0,1.0");
    assert!(lines[16].starts_with("0.1,1,body1,"), "{}", lines[16]);
    let times = lines[1..].iter().step_by(4).map(|line| line.split(',').next().unwrap());
    assert_eq!(Vec::from_iter(times), ["0.0", "0.04", "0.08", "0.1"]);

    let mut scene = Scene::from_toml(SCENE).unwrap();
    (scene.settings.time_step, scene.settings.substeps) = (0.01, 2);
    let mut sim = Simulation::new(&Gpu::new().unwrap(), &scene, 1).unwrap();
    sim.step(10).unwrap();
    let ball = sim.read().unwrap().body(0, scene.find_body("ball, red").unwrap()).unwrap();
    let numbers: Vec<f32> = lines[15].split(',').skip(4).map(|field| field.parse().unwrap()).collect();
    assert_eq!((&numbers[..3], &numbers[3..7]), (&ball.position.to_array()[..], &ball.rotation.to_array()[..]));
    assert!((numbers[8] + 0.981).abs() < 1e-5);

    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(folder.read("out.npz"))).unwrap();
    assert_eq!(archive.len(), 6);
    let mut array = Vec::new();
    archive.by_name("position.npy").unwrap().read_to_end(&mut array).unwrap();
    let (header, data) = array.split_at(10 + usize::from(array[8]));
    assert!(String::from_utf8_lossy(header).contains("'shape': (4,2,2,3,)") && header.len().is_multiple_of(64));
    assert_eq!(bytemuck::pod_collect_to_vec::<u8, f32>(data)[42..45], numbers[..3]);
}

#[test]
fn joints_are_written_and_listed() {
    let joint = "[[joint]]\nkind = 'cylindrical'\nchild = 0\ndirection = [0, 1, 0]\naxis = [{}, { motor.effort = 2 }]";
    let folder = Folder::with(&format!("version = 1\n[[body]]\n{joint}"));
    let csv = folder.output("run scene.toml --envs 2 --seconds 1 --every 60 --joints - --out bodies.npz");
    let rows = Vec::from_iter(csv.lines().map(|line| Vec::from_iter(line.split(','))));
    assert_eq!((rows.len(), rows[0].join(",").as_str()), (9, "time,env,joint,axis,position,velocity"));
    for (row, axis, acceleration) in [(&rows[7], "0", -9.81), (&rows[8], "1", 2.0)] {
        let [position, velocity] = [4, 5].map(|column| row[column].parse::<f32>().unwrap() / acceleration);
        assert!(
            row[..4] == ["1.0", "1", "joint0", axis] && (position - 0.5).abs() < 3e-3 && (velocity - 1.0).abs() < 1e-4
        );
    }
    folder.output("run scene.toml --envs 2 --seconds 1 --every 60 --joints joints.npz");
    let (mut zip, mut bytes) =
        (zip::ZipArchive::new(std::io::Cursor::new(folder.read("joints.npz"))).unwrap(), Vec::new());
    zip.by_name("velocity.npy").unwrap().read_to_end(&mut bytes).unwrap();
    assert!(
        String::from_utf8_lossy(&bytes).contains("(2,2,2,)")
            && bytes.ends_with(&rows[8][5].parse::<f32>().unwrap().to_le_bytes())
    );
    assert_eq!(folder.run("run scene.toml --joints - --out -").code, 2);
    let report: Value = serde_json::from_str(&folder.output("inspect scene.toml --json")).unwrap();
    assert_eq!([&report["joints"][0]["kind"], &report["joints"][0]["child"]], ["cylindrical", "body0"]);
}

#[test]
fn a_run_starts_from_a_keyframe() {
    let folder =
        Folder::with(&format!("{SCENE}[[keyframe]]\nname = 'high'\nstate = {{ body = 1, position = [5, 8, 0] }}"));
    assert!(folder.output("run scene.toml --steps 0 --keyframe high --out -").contains("0.0,0,body1,5.0,8.0,0.0,"));
    let outcome = folder.run("run scene.toml --keyframe low");
    assert!(outcome.code == 1 && outcome.errors.contains("it must be one of [\"high\"]"), "{}", outcome.errors);
}

#[test]
fn exit_codes_tell_failures_apart_and_an_older_output_survives() {
    let folder = Folder::with(&SCENE.replace("mass = 12", "mas = 12"));
    std::fs::write(folder.0.path().join("out.csv"), "older").unwrap();
    std::fs::write(folder.0.path().join("good.toml"), SCENE).unwrap();
    std::fs::write(folder.0.path().join("wild.toml"), "version = 1\n[[body]]\ngravity_scale = 1e6").unwrap();
    for (arguments, code, expected) in [
        ("run scene.toml --out out.csv", 1, "scene.toml:11: body 1: unknown key \"mas\"; did you mean \"mass\"?"),
        ("run missing.toml --out out.csv", 1, "missing.toml"),
        ("run good.toml --envs 99999999999 --out out.csv", 1, "max_buffer_size"),
        ("run good.toml --out nowhere/out.csv", 1, "cannot write nowhere/out.csv"),
        ("bench stack --size 1", 1, "neither a file nor one of stacks"),
        ("run good.toml --dt 0", 2, "positive"),
        ("run good.toml --envs 0", 2, "--envs"),
        ("run good.toml --steps 1 --seconds 1", 2, "cannot be used with"),
        ("run good.toml --out out.txt", 2, ".csv or .npz"),
        ("run wild.toml --seconds 1", 3, "environment 0 is frozen after 6 steps"),
    ] {
        let outcome = folder.run(arguments);
        assert!(
            outcome.code == code && outcome.errors.contains(expected),
            "{arguments}: {} {}",
            outcome.code,
            outcome.errors
        );
    }
    assert_eq!(folder.read("out.csv"), b"older");
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 4);
}

#[test]
fn with_no_adapter_inspect_works_and_the_rest_say_how_to_get_one() {
    let folder = Folder::with(SCENE);
    for arguments in ["adapters", "run scene.toml", "bench stacks --size 1"] {
        let outcome = folder.run_with(arguments, &NO_ADAPTER);
        assert!(outcome.code == 1 && outcome.errors.contains("mesa-vulkan-drivers"), "{}", outcome.errors);
    }
    let report: Value = serde_json::from_str(&folder.run_with("inspect scene.toml --json", &NO_ADAPTER).out).unwrap();
    let body = &report["bodies"][1];
    assert_eq!([&body["name"], &body["kind"], &body["mass"]], [&json!("body1"), &json!("dynamic"), &json!(12.0)]);
    assert_eq!([&body["center_of_mass"], &body["position"]], [&json!([1.0, 0.0, 0.0]), &json!([5.0, 0.1, 0.0])]);
    assert!((body["inertia"][1][1].as_f64().unwrap() - 1.36).abs() < 1e-6);
    assert_eq!([&report["joints"], &report["particle_sets"], &report["warnings"]], [&json!([]); 3]);
}

#[test]
fn the_contact_model_is_chosen_as_a_file_is_read() {
    let folder = Folder::with(SCENE);
    std::fs::write(folder.0.path().join("a.xml"), r#"<mujoco><option cone="elliptic" integrator="RK4"/></mujoco>"#)
        .unwrap();
    let choices = |arguments: &str| {
        let report: Value = serde_json::from_str(&folder.output(&format!("inspect --json {arguments}"))).unwrap();
        json!([report["contact_model"], report["cone"], report["integrator"]])
    };
    assert_eq!(choices("a.xml --contact-model mujoco"), json!(["mujoco", "elliptic", "rk4"]));
    assert_eq!(choices("a.xml --contact-model rigid"), json!(["rigid", null, null]));
    folder.output("convert scene.toml soft.toml --contact-model mujoco");
    assert!(folder.output("inspect soft.toml").contains("mujoco contact model, pyramidal cone, euler integrator"));
    assert!(folder.output("inspect soft.toml --contact-model rigid").contains("rigid contact model, coulomb friction"));
    assert_eq!(folder.run_with("inspect scene.toml --contact-model soft", &[]).code, 2);
}

#[test]
fn particles_are_inspected_and_written() {
    let folder = Folder::with(
        "version = 1\n[[particle_system]]\n[[particles]]\nname = \"rain\"\npoints = [[0, 9, 0], [1, 9, 0]]\nspare = 1",
    );
    let set = &serde_json::from_str::<Value>(&folder.output("inspect scene.toml --json")).unwrap()["particle_sets"][0];
    assert_eq!([&set["name"], &set["count"]], [&json!("rain"), &json!(3)]);
    assert!((set["particle_mass"].as_f64().unwrap() - 0.2096).abs() < 1e-4);
    let table = folder.output("run scene.toml --envs 2 --seconds 1 --every 60 --particles - --surface drops.obj");
    let rows = Vec::from_iter(table.lines());
    assert_eq!(
        (rows.len(), rows[0], rows[2]),
        (9, "time,env,set,index,x,y,z,vx,vy,vz", "0.0,0,rain,1,1.0,9.0,0.0,0.0,0.0,0.0")
    );
    assert!((rows[8].split(',').nth(8).unwrap().parse::<f32>().unwrap() + 9.81).abs() < 0.01, "{table}");
    let surface = tumble::Model::load(folder.0.path().join("drops.obj")).unwrap();
    assert!(surface.is_closed() && (surface.mass_properties(1.0).unwrap().center_of_mass.y - 4.095).abs() < 0.03);
}

#[test]
fn bench_saves_baselines_and_fails_on_a_regression() {
    let folder = Folder::with(SCENE);
    let path = folder.0.path().join("times.json");
    let read = || serde_json::from_slice::<Value>(&std::fs::read(&path).unwrap()).unwrap();
    for size in [2, 3, 2] {
        folder.output(&format!("bench stacks --size {size} --save times.json"));
    }
    assert_eq!(Vec::from_iter(read()["runs"].as_array().unwrap().iter().map(|run| run["size"].clone())), [3, 2]);

    // The fixture's times are beyond any adapter's, one each way.
    std::fs::write(&path, include_str!("fixtures/baseline-version-1.json")).unwrap();
    let before = read();
    let slower = folder.run("bench stacks --size 2 --baseline times.json --save times.json --json");
    assert_eq!((slower.code, &serde_json::from_str::<Value>(&slower.out).unwrap()["regressed"]), (4, &json!(true)));
    assert!(slower.errors.contains("slower than its baseline") && slower.errors.contains("the baseline's adapter"));
    assert_eq!(read(), before);
    assert_eq!(folder.run("bench stacks --size 2 --baseline times.json --threshold 9e8").code, 0);
    // As Windows editors save it.
    std::fs::write(&path, format!("\u{feff}{before}")).unwrap();
    assert!(folder.run("bench stacks --size 3 --baseline times.json").out.contains("-100.0% against the baseline"));

    for (arguments, code, message) in [
        ("--size 4 --baseline times.json", 1, "times.json: it has no run of \"stacks\" at size 4"),
        ("--size 2 --baseline none.json", 1, "none.json: it cannot be read as a baseline"),
        ("--size 2 --save scene.toml", 1, "scene.toml: it cannot be read as a baseline"),
        ("--size 2 --baseline times.json --threshold NaN", 2, "not negative"),
    ] {
        let outcome = folder.run(&format!("bench stacks {arguments}"));
        assert!(outcome.code == code && outcome.errors.contains(message), "{}", outcome.errors);
    }
}

#[test]
fn bench_reports_every_scene() {
    let folder = Folder::with(SCENE);
    for (arguments, top) in [
        ("stacks --size 9", Some(4.5)),
        ("topple --size 9 --plan gpu", None),
        ("pile --size 6", Some(5.5)),
        ("churn --size 100 --friction simplified", None),
        ("churn_hulls --size 27", None),
        ("churn_cylinders --size 27", None),
        ("terrain_coarse --size 2", None),
        ("rays --size 2", None),
        ("dam --size 512", None),
        ("dams --size 2", None),
        ("towels --size 1", None),
        ("joint_grid --size 10", Some(0.0)),
        ("ant --size 3", None),
        ("scene.toml --size 2", Some(0.5)),
    ] {
        let line = folder.output(&format!("bench {arguments} --json --profile"));
        let report: Value = serde_json::from_str(&line).unwrap();
        assert_eq!((line.lines().count(), &report["engine"], &report["correct"]), (1, &json!("tumble"), &json!(true)));
        for key in ["size", "ms_per_step", "first_step_s", "substeps", "gpu_bytes", "dispatches"] {
            assert!(report[key].as_f64().unwrap() > 0.0, "{line}");
        }
        assert!(report["adapter"].is_string() && report["passes"][1]["ms"].is_number(), "{line}");
        assert!(top.is_none_or(|top| (report["top"].as_f64().unwrap() - top).abs() < 0.02), "{line}");
    }
}

#[test]
fn every_example_scene_runs() {
    let scenes = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/scenes")).unwrap();
    // The examples of other formats have tests of their own.
    let scenes = scenes.map(|scene| scene.unwrap().path()).filter(|path| path.extension().unwrap() == "toml");
    let run = |scene| Folder::with(&std::fs::read_to_string(scene).unwrap()).output("run scene.toml");
    assert!(scenes.map(run).filter(|summary| summary.contains("300 steps")).count() >= 2);
}

#[test]
fn an_fhsim_file_decides_the_output_times_even_between_steps() {
    let folder = Folder::with("");
    std::fs::write(folder.0.path().join("a.xml"), include_str!("../../../examples/scenes/fhsim-spring.xml")).unwrap();
    let rows = |flags: &str, body: &str| {
        let csv = folder.output(&format!("run a.xml --strict --out -{flags}"));
        let numbers = |line: &str| Vec::from_iter(line.split(',').filter_map(|word| word.parse::<f64>().ok()));
        Vec::from_iter(csv.lines().filter(|line| line.contains(body)).map(numbers))
    };
    let weight = rows("", "Weight");
    assert_eq!(Vec::from_iter(weight.iter().map(|row| row[0])), [0., 1., 2., 3., 4., 4.5003, 6.]);
    for row in weight {
        assert!((row[4] - (1.0 + 1.09 * (1.0 - (3.0 * row[0]).cos()))).abs() < 2e-3, "{row:?}");
    }
    // The probe keeps its speed along Y, so it tells the time that has really passed.
    let probe = rows(" --dt 0.4 --gravity 0,0,-1", "Probe");
    assert!(probe.iter().all(|row| ((row[3] - 2.0) / 1.5 - row[0]).abs() < 2e-5) && probe[6][4] < -17.0, "{probe:?}");
    assert_eq!(rows(" --seconds 0.01", "Probe").len(), 6);
    let (scenario, table) = (folder.0.path().join("a.xml"), folder.0.path().join("modeloutput.csv"));
    let asking = std::fs::read_to_string(&scenario).unwrap().replace("HMax", "FileOutput='objects:all' HMax");
    std::fs::write(scenario, asking).unwrap();
    let printed = folder.output("run a.xml --out -");
    assert!(!table.exists() && folder.output("run a.xml --strict").contains("wrote    modeloutput.csv"));
    assert_eq!(std::fs::read_to_string(table).unwrap(), printed);
}

#[test]
fn a_urdf_file_is_inspected_and_converted_with_its_warnings() {
    let folder = Folder::with("");
    let arm = include_str!("../../../examples/scenes/arm.urdf").replace("</robot>", "<cable/></robot>");
    std::fs::write(folder.0.path().join("arm.urdf"), arm).unwrap();
    let inspect = |arguments: &str| {
        let outcome = folder.run_with(&format!("inspect --json {arguments}"), &NO_ADAPTER);
        (serde_json::from_str::<Value>(&outcome.out).unwrap(), outcome.errors)
    };
    let flags = "--keep-fixed-links --drive position:100,5";
    let (report, errors) = inspect(&format!("arm.urdf {flags}"));
    assert_eq!(errors, format!("warning: {}\n", report["warnings"][0].as_str().unwrap()));
    assert!(errors.contains("arm.urdf:") && errors.contains("cable"));
    assert_eq!((&report["bodies"][3]["name"], &report["actuators"][0]["kind"]), (&json!("palm"), &json!("position")));
    assert_eq!(inspect("arm.urdf --floating-base").0["bodies"][0]["kind"], "dynamic");

    folder.output(&format!("convert arm.urdf arm.toml {flags}"));
    assert_eq!(inspect("arm.toml").0["bodies"], report["bodies"]);
    for command in ["run arm.urdf", "inspect arm.urdf", "convert arm.urdf scene.toml", "bench arm.urdf --size 1"] {
        let outcome = folder.run(&format!("{command} --strict"));
        assert!(outcome.code == 1 && outcome.errors.contains("cable"), "{command}");
    }
    assert_eq!((folder.read("scene.toml"), folder.run("convert arm.toml arm.urdf").code), (Vec::new(), 2));
}

/// `cargo xtask usd` opens such files with usd-core.
#[test]
fn a_run_in_usd_has_the_poses_of_its_csv() {
    let folder = Folder::with(SCENE);
    let run = "run scene.toml --envs 2 --steps 5 --every 2";
    folder.output(&format!("{run} --out run.usda"));
    let stage = String::from_utf8(folder.read("run.usda")).unwrap();
    let csv = folder.output(&format!("{run} --out -"));
    let last = Vec::from_iter(csv.lines().last().unwrap().split(',').skip(3).map(|text| text.parse::<f32>().unwrap()));
    let (_, second) = stage.split_once("\"env_1\"").unwrap();
    assert!(second.contains(&format!("5: ({}, {}, {}),", last[0], last[1], last[2])), "{stage}");
    assert!(second.contains(&format!("5: ({}, {}, {}, {}),", last[6], last[3], last[4], last[5])), "{stage}");
    assert!(
        stage.contains("timeCodesPerSecond = 60\n") && stage.contains("\"ball__red\" (displayName = \"ball, red\"")
    );
    folder.output("inspect run.usda --strict");
    assert_eq!(folder.run(&format!("{run} --joints joints.usda")).code, 2);
}

#[test]
fn render_shows_a_fall_in_a_gif_and_a_grid_in_a_png() {
    let folder = Folder::with(&SCENE.replace("radius = 0.5", "radius = 0.5, color = [1, 0, 0]"));
    let is_red = |pixel: &[u8]| pixel[0] / 3 > pixel[1].max(pixel[2]);
    let level = "--target 0,2,0 --distance 10 --azimuth 0 --elevation 0";
    let outcome = folder.run(&format!("render scene.toml --out fall.GIF --seconds 0.5 --fps 4 --size 160x200 {level}"));
    assert_eq!((outcome.code, &*outcome.errors), (0, ""));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(std::fs::File::open(folder.0.path().join("fall.GIF")).unwrap()).unwrap();
    let frames = Vec::from_iter(frames.into_iter().map(Result::unwrap));
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.delay)), [25; 3]);
    for (frame, time) in frames.iter().zip([0.0, 0.25, 0.5]) {
        let rows = Vec::from_iter(
            (0..).zip(frame.buffer.chunks(4)).filter(|(_, pixel)| is_red(pixel)).map(|(at, _)| at / 160),
        );
        let (row, height) = (f64::from(rows.iter().sum::<i32>()) / rows.len() as f64, 1.0 - 0.5 * 9.81 * time * time);
        assert!((row - (99.5 - 100.0 * height / (10.0 * 0.35f64.tan()))).abs() < 1.5, "row {row} at {time} s");
    }

    assert_eq!(
        folder.run("render scene.toml --out grid.png --envs 6 --size 400x300 --azimuth 0 --elevation 90").code,
        0
    );
    let file = std::io::BufReader::new(std::fs::File::open(folder.0.path().join("grid.png")).unwrap());
    let mut pixels = vec![0; 400 * 300 * 3];
    png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
    let runs = |line: Vec<bool>| line.chunk_by(|a, b| a == b).filter(|run| run[0]).count();
    let at = |row: usize, column: usize| is_red(&pixels[3 * (400 * row + column)..]);
    let columns = runs((0..400).map(|column| (0..300).any(|row| at(row, column))).collect());
    assert_eq!((columns, runs((0..300).map(|row| (0..400).any(|column| at(row, column))).collect())), (3, 2));

    for (flags, code, words) in [
        ("--out a.jpg", 2, ".png or .gif"),
        ("--out a.png --size 0x9", 2, "800x600"),
        ("--out a.png --follow nobody", 1, "nobody"),
        ("--out a.png --distance 0", 1, "distance"),
        ("--out a.png --size 60000x9", 1, "width"),
    ] {
        let outcome = folder.run(&format!("render scene.toml {flags}"));
        assert!(outcome.code == code && outcome.errors.contains(words), "{flags}: {}", outcome.errors);
    }
    assert!(!folder.0.path().join("a.png").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn view_without_a_display_points_to_render() {
    let outcome = Folder::with(SCENE).run_with("view scene.toml", &[("DISPLAY", "")]);
    assert!(outcome.code == 1 && outcome.errors.contains("no display"), "{}", outcome.errors);
    assert!(outcome.errors.contains("tumble render scene.toml"));
}

#[test]
fn bench_refuses_a_files_flags_for_a_built_in_scene() {
    let outcome = Folder::with(SCENE).run("bench ant --size 1 --fixed-base");
    assert!(outcome.code != 0 && outcome.errors.contains("--fixed-base is for files"));
}

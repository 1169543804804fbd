//! FhSim's objects, wiring and times.

use super::folder::*;
use tumble_import::Importer;
use tumble_scene::glam::{Vec3, vec3};
use tumble_scene::{Scene, Shape};

#[test]
fn objects_become_point_masses_and_springs() {
    let built = scene(&SPRING.replace("Body/3DBody\" Name=\"Weight", "Body/Mass\" Name=\"Weight"));
    let [weight, probe] = ["Weight", "Probe"].map(|name| built.body(built.find_body(name).unwrap()).unwrap());
    assert_eq!((weight.gravity_scale, probe.gravity_scale, probe.mass), (0.0, 1.0, Some(5.0)));
    assert_eq!((probe.position, probe.linear_velocity, probe.force), (2. * Vec3::Y, 1.5 * Vec3::Y, 3. * Vec3::X));
    let line = joint_of(&built, "Line");
    assert_eq!((line.parent, line.axes[0].stiffness, line.axes[0].rest_position), (None, 18.0, 1.0));
    assert_eq!((built.settings.time_step, built.settings.effective_gravity()), (0.002, 9.81 * Vec3::Z));
    assert_eq!(Scene::from_toml(&built.to_toml().unwrap()).unwrap(), built);
    assert_eq!(scene(&SPRING.replace("Body/3D", "Ball/3D").replace("\"base", "\"fhsim_base")), scene(SPRING));
    let upright = load_with(Importer::new().gravity(vec3(0., 0., -9.8)), SPRING).unwrap().scene;
    assert_eq!(upright.settings.effective_gravity().z, -9.8);
}

#[test]
fn output_times_mix_ranges_spaces_and_repeats() {
    let times = |written| load(&SPRING.replace("0:1:4, 4.5003, 6", written)).unwrap().output_times;
    assert_eq!(times("0, 0:1:3, 30"), [0., 1., 2., 3., 30.]);
    assert_eq!(times(" 7 ,0 : .1 : 0.3,,2:3, 2e0 "), [0., 0.1, 0.2, 0.3, 2., 3., 7.]);
    assert_eq!(scene(&SPRING.replace("HMax=\"0.002", "HMax =\"1e-4")).settings.time_step, 1e-4);
}

#[test]
fn what_is_guessed_or_ignored_draws_a_warning() {
    let light = warned(&SPRING.replace(" Mass=\"5\"", ""), "a.xml:6: Lib \"Probe\": it has no Mass");
    assert_eq!(mass_of(&light, "Probe").mass, 1.0);
    warned(&SPRING.replace("Stiffness", "Damping='3' Stiffness"), "Damping is not supported");
    warned(&SPRING.replace("\"18\"", "\"1e9\""), "too fast to follow");
    warned(
        &SPRING.replace("HMax", "AbsTol='1e-9' RelTol='1e-9' HMax"),
        "may not keep within AbsTol and RelTol for 6 s",
    );
    let swung = SPRING.replace("Weight.Vel=\"0,0,0", "Weight.Vel=\"1,0,0");
    warned(&swung.replace("HMax", "AbsTol='1e-2' HMax"), "also swings sideways");
    assert_eq!(warned(&SPRING.replace("Line.ForceB", "0,0,0"), "no body takes its force").joints().count(), 0);
}

#[test]
fn an_error_names_the_line_the_element_and_the_cause() {
    for (good, bad, cause) in [
        ("Cable/LinearSpring", "Net/Trawl", "a.xml:5: Lib \"Line\": the SimObject \"Net/Trawl\" is not supported"),
        ("Mass=\"5\"", "Mass=\"0\"", "a.xml:6: Lib \"Probe\": Mass is 0 kg"),
        ("Name=\"Probe\"", "Name=\"Line\"", "another object has that name"),
        ("Probe.Force", "Probe.Torque", "a.xml:10: Connection: Probe.Torque: the inputs of \"Probe\" are Force"),
        ("Probe.Vel", "Ship.Vel", "there is no object named \"Ship\""),
        ("3,0,0", "3,0", "it must be three numbers"),
        ("3,0,0", "Weight.Vel", "Probe.Force must be three numbers, or a spring's force"),
        ("Line.ForceB", "Line.ForceA", "so Line.PosA must be Weight.Pos"),
        ("Line.PosA=\"0,0,0\"", "Line.PosA=\"Probe.Pos\"", "only one takes its force"),
        ("Line.PosA=\"0,0,0\"", "", "Line.PosA is not connected"),
        ("0:1:4", "0:0:4", "a.xml:16: Engine: TOutput has \"0:0:4\""),
        ("0:1:4", "0:1e-9:1e9", "more than 10000000 times"),
    ] {
        assert_refused(&SPRING.replace(good, bad), cause);
    }
}

#[test]
fn masses_are_drawn_by_their_meshes_materials_and_scales() {
    let folder = Folder::new();
    folder.write("buoy.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let drawn = |given: &str| {
        let path = folder.write("a.xml", SPRING.replace("Material=\"Simple/Red\"", given));
        let imported = Importer::new().visuals(true).load(path).unwrap();
        let own = imported.scene.body(imported.scene.find_body("Probe").unwrap()).unwrap().visuals[0].clone();
        (own.shape, own.color.map(|own| own[0] > 4.0 * own[2]), imported.warnings.len())
    };
    assert_eq!(drawn("Material='Simple/Red' Scale='3'"), (Shape::Ball { radius: 1.5 }, Some(true), 0));
    assert_eq!(
        drawn("Material='Simple/Blue' Mesh='fhCube.mesh'"),
        (Shape::Cuboid { half_extents: Vec3::splat(0.5) }, Some(false), 0)
    );
    assert_eq!(drawn("Material='Rust' Mesh='trawler.mesh'"), (Shape::Ball { radius: 0.5 }, None, 2));
    assert!(
        matches!(drawn("Mesh='buoy.mesh' Scale='2'"), (Shape::Mesh(own), None, 0) if own.vertices().contains(&(2.0 * Vec3::X)))
    );
}

#[test]
fn results_go_to_a_table_in_the_working_folder() {
    for (given, file, warnings) in [
        ("", None, 0),
        ("FileOutput='objects:all'", Some("modeloutput.csv"), 0),
        ("FileOutput='objects:Probe'", Some("modeloutput.csv"), 1),
        ("FileOutput='0' OutputFile='fall.csv'", None, 0),
        ("FileOutput='fall.csv'", Some("fall.csv"), 0),
        ("OutputFile='..\\out/fall.npz'", Some("fall.npz"), 1),
        ("OutputFile='.profile'", Some("modeloutput.csv"), 1),
    ] {
        let imported = load(&SPRING.replace("HMax", &format!("{given} HMax"))).unwrap();
        assert_eq!((imported.output_file, imported.warnings.len()), (file.map(Into::into), warnings), "{given}");
    }
}

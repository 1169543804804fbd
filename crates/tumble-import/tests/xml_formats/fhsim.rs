//! FhSim's objects, wiring and times.

use super::folder::*;
use tumble_import::Importer;
use tumble_scene::Scene;
use tumble_scene::glam::{Vec3, vec3};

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

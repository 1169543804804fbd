//! The rules for sleeping and merging, the water, the air and added mass, as a scene holds them.

mod common;

use common::{faults, refused, round_trip};
use tumble_scene::glam::{Mat3, Vec3, vec3};
use tumble_scene::*;

const FIXTURE: &str = include_str!("fixtures/version-1-water.toml");

fn fixture() -> Scene {
    let sleep = Sleep::on().linear_speed(0.02).linear_acceleration(0.05).angular_speed(0.04).angular_acceleration(0.3);
    let merge = Merge::off().contact_scale(6.0);
    let settings = Settings::default()
        .sleep(sleep.steps(20))
        .selective_wake(SelectiveWake::new(2).scale(4.0))
        .merge(merge)
        .water(Water::new(1.5).density(1025.0).current(0.5 * Vec3::X).waves(Waves::new(0.3, 20.0, Vec3::Z)))
        .air(Air::new(1.2).wind(7.0 * Vec3::X).by_inertia(true).viscosity(2e-5));
    let mut scene = Scene::with_settings(settings);
    let strapped = merge.enabled(true).unmerge(false).linear_acceleration(8.0).angular_acceleration(12.0);
    let cargo = Body::dynamic().name("cargo").force(9.0 * Vec3::Z).sleep(sleep.steps(90)).merge(strapped);
    scene.add_body(cargo.collider(Collider::ball(0.5)));
    let fin = Body::dynamic().name("fin").sleep(sleep.steps(20).enabled(false));
    let blade = Collider::ball(0.25).collision(false).buoyancy(false).drag(0.4).lift(3.0).skin_drag(0.01);
    scene.add_body(fin.added_mass(AddedMass::diagonal(vec3(1.0, 2.0, 3.0), vec3(4.0, 5.0, 6.0))).collider(blade));
    let coupling = Mat3::from_cols(Vec3::ZERO, Vec3::ZERO, 2.0 * Vec3::X);
    let added = AddedMass::from_blocks(Mat3::IDENTITY * 9.0, coupling, Mat3::IDENTITY * 3.0).unwrap();
    scene.add_body(Body::dynamic().name("screw").added_mass(added));
    scene
}

#[test]
fn the_fixture_reads_whole_and_round_trips() {
    assert_eq!(Scene::from_toml(FIXTURE).unwrap(), fixture());
    round_trip(&fixture());
}

#[test]
fn faults_name_their_line_and_item() {
    faults(
        FIXTURE,
        &[
            ("steps = 20", "steps = 0", "sleep.steps is 0; it must be 1 to 65535"),
            ("linear_speed = 0.02", "linear_sped = 1", r#"did you mean "linear_speed""#),
            ("depth = 2", "depth = 24", "it must be 0 to 23"),
            ("contact_scale = 6", "contact_scale = -1", "merge.contact_scale is -1"),
            ("density = 1025", "density = -1", "water.density is -1"),
            ("wavelength = 20", "wavelength = 0", "water.waves.wavelength is 0"),
            ("[0, 0, 1]", "[0, 1, 0]", "it must have a part square to gravity"),
            ("by_inertia = true", "by_inertia = false", "it has no effect unless by_inertia is true"),
            ("steps = 90", "steps = 70000", r#"body "cargo": sleep.steps is 70000"#),
            ("sleep = false", "sleep = 3", "true, false or a table"),
            ("sleep = false", "merge = true", "added mass cannot merge"),
            ("[1, 2, 3, 4, 5, 6]", "[1, 2, 3]", "three masses and three moments"),
            ("[1, 2, 3, 4, 5, 6]", "[-70, 2, 3, 4, 5, 6]", "it must be positive definite"),
            ("drag = 0.4", "drag = -1", "drag is -1"),
            ("[9, 0, 0, 0, 0, 2]", "[9, 0, 0, 0, 0, 1]", "it must be symmetric, but [0][5] is 1 and [5][0] is 2"),
        ],
    );
}

/// With 1 kg and unit inertia, the total is positive definite while the coupling is under 1.
#[test]
fn added_mass_may_be_anything_that_leaves_the_total_positive_definite() {
    let coupled = |coupling: f32| {
        let mut scene = Scene::new();
        let added = AddedMass::from_blocks(Mat3::ZERO, Mat3::IDENTITY * coupling, Mat3::ZERO).unwrap();
        scene.add_body(Body::dynamic().added_mass(added));
        scene.validate()
    };
    coupled(0.99).unwrap();
    refused(coupled(1.01), "it must be positive definite");
}

#[test]
fn links_neither_merge_nor_have_added_mass() {
    let linked = |body: Body| {
        let mut scene = Scene::with_settings(Settings::default().merge(Merge::on()));
        let link = scene.add_body(body);
        scene.add_joint(Joint::revolute(None, link, Vec3::Z).articulated(true));
        scene.validate()
    };
    linked(Body::dynamic()).unwrap();
    refused(linked(Body::dynamic().merge(Merge::on())), "a body in an articulation cannot merge");
    linked(Body::dynamic().added_mass(AddedMass::diagonal(Vec3::ONE, Vec3::ONE))).unwrap();
}

#[test]
fn a_body_s_rule_for_waking_takes_what_it_leaves_out_from_the_scene_s() {
    let text = "version = 1\nsettings.selective_wake = { depth = 2, scale = 5 }\n\
        body = [{ selective_wake = { depth = 1 } }, { selective_wake = true }, { selective_wake = false }]";
    let scene = Scene::from_toml(text).unwrap();
    let rules = Vec::from_iter(scene.bodies().map(|(_, own)| own.effective_wake(&scene.settings)));
    assert_eq!(rules, [Some(1), Some(2), None].map(|depth| depth.map(|own| SelectiveWake::new(own).scale(5.0))));
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
}

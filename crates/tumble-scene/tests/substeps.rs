use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::{Body, Collider, ContactModel, Joint, Motor, Scene, Settings, catalogue};

fn cube(at: Vec3, half: f32) -> Body {
    Body::dynamic().position(at).collider(Collider::cuboid(half, half, half))
}

fn column(settings: Settings, half: f32, count: u32, up: Quat) -> Scene {
    let mut scene = Scene::with_settings(settings);
    for level in 0..count {
        scene.add_body(
            cube(up * Vec3::Y * (2 * level + 1) as f32 * half, half).rotation(up).name(format!("level {level}")),
        );
    }
    scene
}

#[test]
fn the_benchmarks_keep_four() {
    for scene in [catalogue::pyramid(5), catalogue::pile(36), catalogue::churn(5000), catalogue::ant_on_ground()] {
        assert_eq!(scene.substeps().to_string(), "4 substeps, the default");
    }
}

#[test]
fn a_column_gets_as_many_as_it_is_slender_in_any_unit_and_direction() {
    let plain = column(Settings::default(), 0.05, 10, Quat::IDENTITY).substeps();
    assert_eq!(plain.reason, "so that the stack on body \"level 0\" stands");
    let turn = Quat::from_rotation_x(1.0);
    let alike = [
        column(Settings::default().length_unit(100.0), 5.0, 10, Quat::IDENTITY),
        column(Settings::default().gravity(turn * Vec3::Y * -9.81), 0.05, 10, turn),
        column(Settings::default().time_step(1.0 / 120.0), 0.0125, 10, Quat::IDENTITY),
    ];
    alike.iter().for_each(|scene| assert_eq!(scene.substeps(), plain));
    assert!(column(Settings::default(), 0.05, 20, Quat::IDENTITY).substeps().count > 2 * plain.count);
    let endless = column(Settings::default(), 0.005, 100, Quat::IDENTITY).substeps();
    assert!(endless.count == 256 && endless.reason.starts_with("the most by default"), "{endless}");
}

#[test]
fn a_given_number_is_kept_through_a_file_and_so_is_the_lack_of_one() {
    let cases = [
        (Settings::default().substeps(4), true),
        (Settings::default().contact_model(ContactModel::Mujoco), true),
        (Settings::default(), false),
    ];
    for (settings, is_four) in cases {
        let scene = column(settings, 0.05, 10, Quat::IDENTITY);
        assert_eq!(scene.substeps().count == 4, is_four);
        assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap().substeps(), scene.substeps());
    }
}

#[test]
fn joints_ask_for_their_loads_and_motors_unless_they_are_articulated() {
    for articulated in [false, true] {
        let mut hanging = Scene::new();
        let [link, load] =
            [(-0.1, 0.1), (-0.2, 50.0)].map(|(y, mass)| hanging.add_body(cube(vec3(y, 0.0, 0.0), 0.04).mass(mass)));
        hanging.add_joint(Joint::spherical(None, link).articulated(articulated));
        hanging.add_joint(Joint::spherical(link, load).articulated(articulated));
        let mut gripping = Scene::with_settings(Settings::default().gravity(Vec3::ZERO));
        let [_, finger] = [0.0, 0.03].map(|x| gripping.add_body(cube(x * Vec3::X, 0.01)));
        gripping
            .add_joint(Joint::prismatic(None, finger, Vec3::X).motor(Motor::effort(-10.0)).articulated(articulated));
        for (scene, reason) in [(hanging, "stays closed"), (gripping, "stops at body 0")] {
            assert_eq!(scene.substeps().reason.contains(reason), !articulated, "{}", scene.substeps());
        }
    }
}

#[test]
fn a_column_that_starts_with_gaps_is_a_stack_and_a_hanging_chain_is_none() {
    let (mut dropped, mut chain, mut last) = (Scene::new(), Scene::new(), None);
    for level in 0..10 {
        dropped.add_body(cube(0.2 * level as f32 * Vec3::Y, 0.05));
        let link = chain.add_body(cube(-0.1 * level as f32 * Vec3::Y, 0.05));
        chain.add_joint(Joint::spherical(last.replace(link), link).child_anchor(0.05 * Vec3::Y));
    }
    assert_eq!(dropped.substeps().count, column(Settings::default(), 0.05, 10, Quat::IDENTITY).substeps().count);
    assert!(!chain.substeps().reason.contains("stack"), "{}", chain.substeps());
}

#[test]
fn bodies_at_one_place_are_no_stack() {
    let mut scene = Scene::new();
    (0..5000).for_each(|_| _ = scene.add_body(cube(Vec3::ZERO, 0.5)));
    assert_eq!(scene.substeps().count, 4);
}

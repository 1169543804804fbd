mod common;

use common::{faults, refused, round_trip};
use std::f32::consts::PI;
use tumble_scene::glam::{Mat3, Quat, Vec2, Vec3, vec2};
use tumble_scene::planar::{Body2d, BodyState2d, Collider2d, Joint2d};
use tumble_scene::*;

const FIXTURE: &str = include_str!("fixtures/version-1-planar.toml");

fn fixture() -> Scene {
    let mut scene = Scene::with_settings(Settings::default().planar(true).gravity(-5.0 * Vec3::Y));
    let slope = Collider2d::new(Shape::Plane { normal: vec2(0.1, 1.0).extend(0.0) });
    scene.add_collider(slope.surface_velocity(2.0 * Vec2::X));
    scene.add_collider(Collider2d::polyline(&[vec2(-5.0, 2.0), Vec2::ZERO, vec2(5.0, 2.0)]).unwrap());
    let cart = Body2d::dynamic()
        .name("cart")
        .position(vec2(1.0, 2.0))
        .angle(0.3)
        .linear_velocity(vec2(3.0, 4.0))
        .angular_velocity(-1.5)
        .center_of_mass(0.1 * Vec2::X)
        .inertia(12.0)
        .linear_factor(vec2(1.0, 0.5))
        .angular_factor(0.0);
    let cart = scene.add_body(cart.collider(Collider2d::rectangle(1.0, 0.25).density(40.0)));
    let fin = Collider2d::polygon(&[Vec2::Y, Vec2::X, Vec2::ZERO]).unwrap();
    scene.attach_collider(cart, fin.position(0.25 * Vec2::Y).angle(PI / 2.0)).unwrap();
    let wheel = scene.add_body(Body2d::dynamic().name("wheel").collider(Collider2d::ball(0.3)));
    let walker = scene.add_body(Body2d::dynamic().name("walker").collider(Collider2d::capsule(0.4, 0.1)));
    scene.add_joint(Joint2d::revolute(cart, wheel).parent_anchor(vec2(-1.0, -2.0)).rest_angle(0.5).limits(-1.0, 1.0));
    scene.add_joint(Joint2d::prismatic(None, cart, Vec2::ONE));
    scene.add_joint(Joint2d::free(walker));
    let spun = BodyState2d::default().position(7.0 * Vec2::Y).angle(-2.0).angular_velocity(9.0);
    scene.set_keyframe("spun", Keyframe::new().body(wheel, spun.into()));
    scene
}

#[test]
fn the_fixture_reads_whole_and_is_written_in_2d() {
    assert_eq!(Scene::from_toml(FIXTURE).unwrap(), fixture());
    let text = round_trip(&fixture()).to_toml().unwrap();
    for line in ["position = [1.0, 2.0]", "angle = 0.3", "rest_angle = 0.5", "inertia = 12.0", "angular_factor = 0.0"] {
        assert!(text.lines().any(|written| written == line), "{line}: {text}");
    }
    assert!(!text.contains("rotation") && text.matches("direction").count() == 1, "{text}");
}

#[test]
fn what_2d_cannot_spell_still_round_trips() {
    let mut scene = Scene::planar();
    for i in 0..40 {
        let turn = Quat::from_rotation_z(i as f32 * 0.37);
        scene.add_assembly(&format!("copy {i}"), &fixture(), Vec3::X, turn).unwrap();
    }
    let odd = Body::dynamic().linear_factor(Vec3::X).inertia(Mat3::from_diagonal(Vec3::new(1.0, 2.0, 3.0)));
    let odd = scene.add_body(odd.rotation(Quat::from_xyzw(0.0, 0.0, 3.0, 4.0)));
    scene.add_joint(Joint::revolute(None, odd, Vec3::NEG_Z));
    round_trip(&scene);
}

#[test]
fn faults_name_their_line_and_item() {
    faults(
        FIXTURE,
        &[
            ("[0, -5]", "[0, -5, 1]", "settings: gravity is [0.0, -5.0, 1.0]; in a planar scene its z must be 0"),
            ("[0.1, 1]", "[0, 1, 1]", "collider 0: normal is"),
            ("[2, 0]", "[2, 0, 1]", "collider 0: surface_velocity is"),
            ("[1, 2]", "[1, 2, 3]", r#"body "cart": position is"#),
            ("[1, 2]", "1", "it must be two numbers, [x, y]"),
            ("angle = 0.3", "angle = inf", "a finite number of radians"),
            ("angle = 0.3", "rotation = [1, 0, 0, 1]", "in a planar scene it must be about Z"),
            ("angle = 0.3", "rotation = 0.3", "give an angle instead"),
            ("linear_velocity = [3, 4]", "rotation = [0, 0, 0, 1]", r#"since "angle" is given"#),
            ("[3, 4]", "[3, 4, 5]", "linear_velocity is"),
            ("-1.5", "[1, 0, 0]", "angular_velocity is [1.0, 0.0, 0.0]"),
            ("-1.5", "[1, 0]", "it must be a number"),
            ("[0.1, 0]", "[0, 0, 1]", "center_of_mass is"),
            ("inertia = 12", "inertia = [[2, 0, 1], [0, 2, 0], [1, 0, 2]]", "Z must be a principal axis"),
            ("\"rectangle\"", "\"cuboid\"", "a planar scene takes a ball"),
            ("shape = \"polygon\"", "shape = \"polyline\"", "must be fixed or kinematic"),
            ("\"revolute\"", "\"spherical\"", "joint 0: kind is \"spherical\""),
            ("[-1, -2]", "[-1, -2, 1]", "joint 0: parent_anchor is"),
            ("rest_angle = 0.5", "rest_rotation = [0, 1, 0, 1]", "rest_rotation is"),
            ("rest_angle = 0.5", "direction = [1, 0]", "it must be along Z"),
            ("direction = [1, 1]", "direction = [1, 1, 1]", "joint 1: direction is"),
            ("\"about_z\"", "\"about_x\"", "can only slide in XY and turn about Z"),
            ("[0, 7]", "[0, 7, 1]", r#"keyframe "spun": body "wheel": position is"#),
        ],
    );
    let lifted = "version = 1\nsettings.planar = true\n[[assembly]]\nname = 'a'\nposition = [0, 0, 1]";
    refused(Scene::from_toml(lifted), r#"line 5: assembly "a": position"#);
}

#[test]
fn dimensions_do_not_mix() {
    let (mut flat, mut spatial) = (Scene::planar(), Scene::new());
    refused(flat.add_assembly("a", &spatial, Vec3::ZERO, Quat::IDENTITY), "planar is false; the scene's is true");
    refused(flat.add_assembly("a", &fixture(), Vec3::ZERO, Quat::from_rotation_x(0.1)), "it must be about Z");
    flat.add_assembly("a", &fixture(), Vec3::ZERO, Quat::IDENTITY).unwrap();
    refused(flat.transform_assembly("a", Vec3::Z, Quat::IDENTITY), "its z must be 0");
    flat.add_collider(Collider::cone(1.0, 1.0).name("hat"));
    refused(flat.validate(), r#"collider "hat": shape is "cone""#);
    spatial.add_body(Body2d::dynamic().collider(Collider2d::rectangle(1.0, 1.0)));
    refused(spatial.validate(), r#"body 0: collider 0: shape is "rectangle"; it is 2D"#);
}

#[test]
fn an_articulation_must_be_rooted() {
    let mut scene = Scene::planar();
    let [torso, leg] = ["torso", "leg"].map(|name| scene.add_body(Body2d::dynamic().name(name)));
    scene.add_joint(Joint2d::revolute(torso, leg).articulated(true));
    refused(scene.validate(), r#"parent is body "torso"; in a planar scene the base of an articulation cannot float"#);
    scene.add_joint(Joint2d::free(torso));
    round_trip(&scene);
}

#[test]
fn angles_are_read_back_within_half_a_turn() {
    for (given, read) in [(0.5, 0.5), (-3.0, -3.0), (4.0, 4.0 - 2.0 * PI), (7.0, 7.0 - 2.0 * PI)] {
        assert!((BodyState::from(BodyState2d::default().angle(given)).planar().angle - read).abs() < 1e-6);
    }
}

#[test]
fn flows_take_two_numbers_and_one_velocity_serves_all_particles() {
    let text = "version = 1
        settings = { planar = true, air = { density = 1, wind = [3, 4] }, water = { current = [1, 2] } }
        particle_system = { spacing = 0.1 }
        particles = { points = [[0, 0], [1, 0]], velocities = [5, 6] }";
    let scene = Scene::from_toml(text).unwrap();
    assert_eq!(scene.settings.air.unwrap().wind.to_array(), [3.0, 4.0, 0.0]);
    assert_eq!(scene.settings.water.unwrap().current.to_array(), [1.0, 2.0, 0.0]);
    let (_, set) = scene.particle_sets().next().unwrap();
    assert_eq!(Vec::from_iter(set.velocities.iter().map(|velocity| velocity.to_array())), [[5.0, 6.0, 0.0]]);
}

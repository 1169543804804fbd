//! A scene adopts the settings of an assembly that it has not set itself.

use std::f32::consts::FRAC_PI_2;
use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::*;

const DOWN: Vec3 = vec3(0.0, 0.0, -9.81);

fn robot() -> Scene {
    let settings = Settings::default().gravity(DOWN).time_step(0.002).substeps(1).air(Air::new(1.2).wind(Vec3::Y));
    let settings = settings.contact_model(ContactModel::Mujoco).impratio(100.0).friction_combine(CombineRule::Max);
    let mut scene = Scene::with_settings(settings.sleep(Sleep::on()));
    scene.add_body(Body::dynamic().name("trunk"));
    scene
}

fn add(scene: &mut Scene, name: &str, contents: &Scene, turn: Quat) -> Vec<String> {
    scene.add_assembly(name, contents, Vec3::X, turn).unwrap().warnings
}

#[test]
fn unset_settings_are_adopted_whatever_the_pose() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::ball(1.0));
    for (name, turn) in [("tilted", Quat::from_rotation_x(0.5)), ("turned", Quat::from_rotation_z(2.0))] {
        assert_eq!(add(&mut scene, name, &robot(), turn), [""; 0]);
        assert_eq!(scene.settings, robot().settings);
    }
    // One with no settings of its own has no conflict either.
    assert_eq!(add(&mut scene, "plain", &Scene::new(), Quat::IDENTITY), [""; 0]);
    assert_eq!(scene.settings, robot().settings);
}

#[test]
fn a_scene_keeps_what_it_has_set_and_warns_of_each_conflict() {
    let mut by_methods = Scene::with_settings(Settings::default().contact_model(ContactModel::Rigid).substeps(4));
    by_methods.settings.time_step = 0.01;
    let by_file = "version = 1\nsettings = { contact_model = 'rigid', substeps = 4, time_step = 0.01 }";
    let saved = by_methods.to_toml().unwrap();
    for mut scene in [by_methods, Scene::from_toml(by_file).unwrap(), Scene::from_toml(&saved).unwrap()] {
        assert_eq!(
            add(&mut scene, "robot", &robot(), Quat::IDENTITY),
            [
                "assembly \"robot\": time_step is 0.002, but the scene keeps its own, which is 0.01",
                "assembly \"robot\": substeps is 1, but the scene keeps its own, which is 4",
                "assembly \"robot\": contact_model is \"mujoco\", but the scene keeps its own, which is \"rigid\"",
            ]
        );
        assert_eq!(scene.settings, robot().settings.contact_model(ContactModel::Rigid).substeps(4).time_step(0.01));
    }
}

#[test]
fn a_later_assembly_does_not_change_what_an_earlier_one_was_tuned_with() {
    let (mut scene, mut other) = (Scene::new(), robot());
    other.settings.cone = FrictionCone::Elliptic;
    add(&mut scene, "first", &robot(), Quat::IDENTITY);
    let warnings = add(&mut scene, "second", &other, Quat::IDENTITY);
    assert!(matches!(&warnings[..], [only] if only.contains("cone is \"elliptic\"")), "{warnings:?}");
    assert_eq!(scene.settings, robot().settings);
}

#[test]
fn a_robot_that_is_stood_upright_brings_its_gravity_and_wind_in_the_new_axes() {
    let mut on_the_moon = robot();
    on_the_moon.settings.gravity = Some(-1.62 * Vec3::Z);
    for (contents, down) in [(robot(), -9.81), (on_the_moon, -1.62)] {
        let mut scene = Scene::new();
        for name in ["first", "second"] {
            assert_eq!(add(&mut scene, name, &contents, Quat::from_rotation_x(-FRAC_PI_2)), [""; 0]);
            assert!(scene.settings.effective_gravity().abs_diff_eq(down * Vec3::Y, 1e-6));
            assert!(scene.settings.air.unwrap().wind.abs_diff_eq(-Vec3::Z, 1e-6));
        }
    }
}

#[test]
fn only_an_empty_scene_adopts_a_unit_or_a_plane_and_a_refusal_adopts_nothing() {
    let contents = Scene::with_settings(Settings::default().length_unit(100.0).planar(true).substeps(8));
    let mut scene = Scene::new();
    assert!(scene.add_assembly("a", &contents, Vec3::Z, Quat::IDENTITY).is_err());
    assert_eq!(scene, Scene::new());
    add(&mut scene, "a", &contents, Quat::IDENTITY);
    assert_eq!(scene.settings, contents.settings);

    let mut scene = Scene::new();
    scene.add_body(Body::dynamic());
    let refusal = scene.add_assembly("a", &contents, Vec3::ZERO, Quat::IDENTITY).unwrap_err().to_string();
    assert!(refusal.contains("length_unit is 100.0; the scene's is 1"), "{refusal}");
    assert_eq!(scene.settings, Settings::default());
}

#[test]
fn a_floor_does_not_become_a_wall() {
    for (normal, gravity, warnings) in [(Vec3::Y, -9.81 * Vec3::Y, 1), (Vec3::Z, DOWN, 0)] {
        let mut scene = Scene::new();
        scene.add_collider(Collider::new(Shape::Plane { normal }));
        let drawn = add(&mut scene, "dog", &robot(), Quat::IDENTITY);
        assert_eq!(
            (scene.settings.effective_gravity(), scene.settings.time_step, drawn.len()),
            (gravity, 0.002, warnings)
        );
        assert!(drawn.iter().all(|warning| warning.contains("which its floor was made for")));
    }
}

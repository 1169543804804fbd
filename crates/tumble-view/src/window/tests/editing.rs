//! Running a scene, and editing its values.

use super::User;
use crate::Viewer;
use crate::window::edit::{BodyEdit, Edit};
use crate::window::handles::Tool;
use crate::window::overlays::{ellipsoid, rest_color};
use crate::window::selection::Selection;
use eframe::egui::{self, Color32, Event, Key, Modifiers};
use tumble::glam::{Quat, Vec3, vec3};
use tumble::{Body, BodyHandle, BodyKind, Collider, Joint, Motor, Query, Scene, Sleep};

/// A box of 2 kg on the ground, and an assembly with a servo.
pub fn scene() -> (Scene, BodyHandle) {
    let (mut scene, mut door) = (tumble::catalogue::ground(), Scene::new());
    let body =
        Body::dynamic().name("crate").position(0.5 * Vec3::Y).mass(2.0).collider(Collider::cuboid(0.8, 0.5, 0.3));
    let handle = scene.add_body(body);
    let leaf = door.add_body(Body::dynamic().name("leaf").mass(1.0).collider(Collider::cuboid(0.3, 0.3, 0.3)));
    let hinge =
        door.add_joint(Joint::revolute(None, leaf, Vec3::Y).name("hinge").motor(Motor::position(0.0, 50.0, 5.0)));
    door.actuators.push(tumble::Actuator::position(hinge));
    scene.add_assembly("door", &door, vec3(-3.0, 1.0, 0.0), Quat::IDENTITY).unwrap();
    (scene, handle)
}

#[test]
fn it_keeps_real_time_at_any_frame_rate_and_pauses_steps_and_resets() {
    let mut user = User::new(Viewer::new(scene().0));
    user.wait(2, 0.02);
    for (frames, seconds) in [(30, 0.004), (3, 0.1)] {
        let before = user.studio.session.seconds();
        user.wait(frames, seconds);
        assert!((user.studio.session.seconds() - before - frames as f64 * seconds).abs() <= 1.0 / 60.0);
    }
    user.press(Key::Space, Modifiers::NONE);
    let paused_at = user.studio.session.seconds();
    user.wait(2, 5.0);
    user.click("Step");
    assert!((user.studio.session.seconds() - paused_at - 1.0 / 60.0).abs() < 1e-6);
    user.press(Key::R, Modifiers::NONE);
    assert_eq!(user.studio.session.seconds(), 0.0);
}

#[test]
fn the_pointer_lifts_a_body_in_the_chosen_environment_alone() {
    let (scene, body) = scene();
    let mut user = User::new(Viewer::new(scene).env_count(3));
    user.enter(user.text("0", 0), "2");
    let (from, to) = (user.seen(vec3(0.0, 1.0, 0.0)), user.seen(vec3(0.0, 2.0, 0.0)));
    user.button(from, true);
    user.frame(0.0, vec![Event::PointerMoved(to)]);
    user.wait(25, 1.0 / 30.0);
    let state = user.studio.session.sim.read().unwrap();
    let heights = [0, 2].map(|env| state.body(env, body).unwrap().position.y);
    assert!((heights[0] - 0.5).abs() < 0.01 && (heights[1] - 1.5).abs() < 0.15, "{heights:?}");
    assert!(user.studio.session.history.is_saved());
}

#[test]
fn fields_and_handles_change_the_simulation_and_the_saved_scene_alike() {
    let ((scene, body), folder) = (scene(), tempfile::tempdir().unwrap());
    let path = folder.path().join("edited.toml");
    let mut user = User::new(Viewer::new(scene).paused(true).save_path(&path));
    let at = user.seen(vec3(0.0, 0.5, 0.3));
    user.drag(at, at);
    assert_eq!(user.studio.selection, Some(Selection::Body(body)));

    user.set("Mass", "7");
    user.set("Spin, °/s", "180");
    user.set("Friction", "0.9");
    user.slide(0.5 * Vec3::Y, Vec3::Y, 0.5);
    user.studio.handles.tool = Tool::CenterOfMass;
    user.wait(1, 0.0);
    let center = user.studio.session.state(Some(body)).position;
    user.slide(center, Vec3::X, 0.2);
    user.studio.handles.tool = Tool::Inertia;
    user.wait(1, 0.0);
    let own = user.studio.session.mass(body).unwrap();
    let ((radii, axes), center) = (ellipsoid(&own), center + own.center_of_mass);
    user.drag(user.seen(center + axes * Vec3::Z * radii.z), user.seen(center + axes * Vec3::Z * (radii.z + 0.3)));
    user.press(Key::S, Modifiers::COMMAND);
    assert_eq!(user.studio.problem, None);

    let saved = Scene::load(&path).unwrap();
    let (handle, live) = (saved.find_body("crate").unwrap(), user.studio.session.state(Some(body)));
    let (described, own) = (saved.body(handle).unwrap(), user.studio.session.mass(body).unwrap());
    assert!(
        live.position.abs_diff_eq(Vec3::Y, 0.03) && described.position.abs_diff_eq(live.position, 1e-5),
        "{live:?}"
    );
    assert!(live.angular_velocity.abs_diff_eq(std::f32::consts::PI * Vec3::X, 1e-5));
    assert_eq!((own.mass, described.mass, described.angular_velocity), (7.0, Some(7.0), live.angular_velocity));
    assert!(own.center_of_mass.abs_diff_eq(0.2 * Vec3::X, 0.02), "{own:?}");
    assert!(ellipsoid(&own).0.abs_diff_eq(radii + 0.3 * Vec3::Z, 0.03), "{own:?}");
    assert!(saved.mass_properties(handle).unwrap().inertia.abs_diff_eq(own.inertia, 1e-4));
    assert_eq!(saved.collider(saved.colliders_of(handle).unwrap()[0]).unwrap().friction, 0.9);

    user.click("Compute");
    assert!((user.studio.session.mass(body).unwrap().mass - 960.0).abs() < 0.01);
    user.drag(user.text("Reset", 1), user.text("Reset", 1));
    assert_eq!(user.studio.session.mass(body).unwrap().mass, 1.0);
    user.click("fixed");
    let fixed = user.studio.session.state(Some(body));
    assert_eq!((fixed.kind(), fixed.angular_velocity), (BodyKind::Fixed, Vec3::ZERO));
    assert!(fixed.position.abs_diff_eq(live.position, 1e-5));
}

#[test]
fn an_assembly_moves_with_its_anchors_and_a_slider_turns_its_servo() {
    let (scene, _) = scene();
    let (leaf, hinge) = (scene.find_body("door/leaf").unwrap(), scene.find_joint("door/hinge").unwrap());
    let mut user = User::new(Viewer::new(scene));
    let rows = Vec::from_iter(user.studio.tree.rows.iter().map(|row| format!("{} {}", row.depth, row.label)));
    assert_eq!(rows, ["0 Scene", "1 door", "2 leaf", "3 cuboid", "2 hinge", "1 cuboid", "1 crate", "2 cuboid"]);
    user.click("door");
    user.slide(vec3(-3.0, 1.0, 0.0), Vec3::Y, 0.5);
    // The slider's number is just before its name.
    user.enter(user.places("door/hinge")[0].left_center() - egui::vec2(25.0, 0.0), "45");
    assert_eq!(user.studio.problem, None);
    user.wait(12, 0.1);
    let angle = user.studio.session.sim.query(0, &Query::joint_states(hinge)).unwrap().values()[0].position;
    assert!((angle.to_degrees() - 45.0).abs() < 1.0, "{angle}");
    assert!(user.studio.session.state(Some(leaf)).position.abs_diff_eq(vec3(-3.0, 1.5, 0.0), 0.04));
}

#[test]
fn a_refused_edit_changes_nothing_and_overlays_show_contacts_and_rest() {
    let (scene, body) = scene();
    let mut user = User::new(Viewer::new(scene.clone()));
    let session = &mut user.studio.session;
    assert!(session.apply(&[Edit::Body(body, BodyEdit::Mass(0.0))]).unwrap_err().to_string().contains("mass"));
    assert!(session.save("scene.xml".as_ref()).is_err());
    assert!(session.scene == scene && session.mass(body).unwrap().mass == 2.0);

    session.apply(&[Edit::Body(body, BodyEdit::Sleep(Sleep::on()))]).unwrap();
    for overlay in ["Bounding boxes", "Contacts", "Joint frames", "Inertia ellipsoids", "Centres of mass"] {
        user.click(overlay);
    }
    user.wait(2, 0.02);
    assert_eq!([Color32::RED, Color32::DARK_RED, Color32::MAGENTA].map(|color| user.dots(color)), [2, 0, 1]);
    user.studio.session.sim.step(60).unwrap();
    user.wait(1, 0.02);
    assert_eq!([Color32::RED, Color32::DARK_RED].map(|color| user.dots(color)), [1, 1]);
    assert_eq!(rest_color(&user.studio.session.state(Some(body))), Color32::DARK_RED);
    assert_eq!(user.studio.problem, None);
}

#[test]
fn a_keyframe_keeps_its_commands_through_a_rebuild_and_takes_edits() {
    let (mut scene, body) = scene();
    let hinge = scene.find_joint("door/hinge").unwrap();
    let aside = tumble::BodyState::default().position(vec3(2.0, 0.5, 0.0));
    scene.set_keyframe(
        "ajar",
        tumble::Keyframe::new().body(body, aside).command(hinge, tumble::ActuatorKind::Position, 0.5),
    );
    let session = &mut User::new(Viewer::new(scene).keyframe("ajar")).studio.session;
    session.apply(&[Edit::Body(body, BodyEdit::Pose(vec3(4.0, 0.5, 0.0), Quat::IDENTITY))]).unwrap();
    session.apply(&[Edit::Assembly("door".into(), Vec3::Y, Quat::IDENTITY)]).unwrap();
    session.sim.step(90).unwrap();
    assert!((session.sim.query(0, &Query::joint_states(hinge)).unwrap().values()[0].position - 0.5).abs() < 0.01);
    session.reset().unwrap();
    assert_eq!(session.state(Some(body)).position.x, 4.0);
}

#[test]
fn a_click_selects_in_a_planar_scene() {
    let text = "version = 1\nsettings = { planar = true }\n[[collider]]\nshape = \"plane\"\n\
        [[body]]\nposition = [0, 1]\ncollider = { shape = \"rectangle\", half_extents = [1, 1] }\n\
        [[body]]\nname = \"wheel\"\nposition = [3, 1]\ncollider = { shape = \"ball\", radius = 1 }";
    let scene = Scene::from_toml(text).unwrap();
    let (block, wheel) = (scene.bodies().next().map(|(handle, _)| handle), scene.find_body("wheel"));
    let mut user = User::new(Viewer::new(scene).paused(true));
    for (point, expected) in [(vec3(-0.3, 0.7, 0.0), block), (vec3(3.3, 0.7, 0.0), wheel), (vec3(1.5, 2.5, 0.0), None)]
    {
        user.drag(user.seen(point), user.seen(point));
        assert_eq!(user.studio.selection, expected.map(Selection::Body), "{point}");
    }
}

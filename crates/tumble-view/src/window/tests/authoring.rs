//! Making and removing things, undoing that, and the ways of watching a run.

use super::User;
use super::editing::scene;
use crate::Viewer;
use crate::window::selection::Selection;
use crate::window::sizes::{primitives, reach, resized};
use eframe::egui::{Event, Key, Modifiers, vec2};
use std::path::Path;
use std::time::Duration;
use tumble::glam::{Quat, Vec3, vec3};
use tumble::{Collider, Damping, Fit, Model, Scene, Shape};

const BOAT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/models/paddle-boat.gltf");

impl User {
    fn scene(&self) -> &Scene {
        &self.studio.session.scene
    }

    fn geometry(&self, name: &str) -> &Collider {
        self.scene().collider(self.scene().find_collider(name).unwrap()).unwrap()
    }

    fn open(&mut self, path: &str) {
        self.press(Key::O, Modifiers::COMMAND);
        self.frame(0.0, vec![Event::Text(path.into())]);
        self.press(Key::Enter, Modifiers::NONE);
        self.wait(1, 0.0);
    }

    fn pick(&mut self, menu: &str, item: &str) {
        self.choose(menu);
        self.choose(item);
    }

    fn pick_beside(&mut self, label: &str, item: &str) {
        self.tick(label);
        self.choose(item);
    }

    /// Saves, and checks that the file is the scene.
    fn save(&mut self) {
        assert_eq!(self.studio.problem, None);
        let folder = tempfile::tempdir().unwrap();
        self.studio.save_path = folder.path().join("machine.toml").display().to_string();
        self.press(Key::S, Modifiers::COMMAND);
        let saved = Scene::load(Path::new(&self.studio.save_path)).unwrap();
        assert!(saved == *self.scene(), "{saved:#?}\n{:#?}", self.scene());
    }
}

fn with_boat() -> User {
    User::new(Viewer::new(Scene::new()).paused(true).model("boat", Model::load_with_looks(BOAT).unwrap()))
}

#[test]
fn a_model_becomes_parts_with_every_fit_and_all_of_it_is_undone_and_redone() {
    let mut user = User::new(Viewer::new(Scene::new()).paused(true));
    user.open("no such file.glb");
    assert!(user.studio.problem.as_ref().unwrap().contains("no such file.glb"));
    user.open(BOAT);
    user.set("Scale", "2");
    let mut scenes = vec![user.scene().clone()];
    let mut step = |user: &mut User, act: &dyn Fn(&mut User)| {
        act(user);
        user.save();
        assert!(scenes.last() != Some(user.scene()), "step {}", scenes.len());
        scenes.push(user.scene().clone());
    };
    step(&mut user, &|user| user.click("Make a part of each node"));
    let wheel = user.scene().find_body("wheel").unwrap();
    assert_eq!(user.scene().body(wheel).unwrap().position, vec3(-4.0, 0.4, 0.0));
    // The raked bow leaves out a twelfth of the box.
    user.text("error 8.3%", 0);
    user.click("hull (cuboid)");
    // The hull has two materials, and so two open meshes, which must close up again.
    for fit in ["hull", "mesh", "decomposition"] {
        user.pick_beside("Geometry", fit);
        step(&mut user, &|user| user.click("Fit to the model"));
        let mass = user.scene().mass_properties(user.scene().find_body("hull").unwrap()).unwrap().mass;
        assert!((mass - 8.0 * 1650.0).abs() < 1.0 && user.places("0.0%").len() == 1, "{fit}: {mass}");
    }
    user.choose("wheel");
    step(&mut user, &|user| user.pick("Join to", "hull"));
    for kind in ["spherical", "rope", "universal", "spring", "prismatic"] {
        step(&mut user, &|user| user.pick_beside("Kind", kind));
    }
    step(&mut user, &|user| user.tick("Highest"));
    user.choose("funnel");
    step(&mut user, &|user| user.press(Key::Delete, Modifiers::NONE));
    assert_eq!((user.scene().bodies().count(), &user.studio.selection), (2, &None));
    user.click("funnel");
    user.pick_beside("Geometry", "cuboid");
    step(&mut user, &|user| user.pick("Add to a part", "wheel"));
    assert!(user.geometry("funnel").position.abs_diff_eq(vec3(4.6, 0.7, 0.0), 1e-4));
    step(&mut user, &|user| user.pick("Add a part", "capsule"));
    step(&mut user, &|user| user.pick("Add a geometry", "ball"));
    user.click("Scene");
    step(&mut user, &|user| user.click("Add a ground"));
    user.choose("hull");
    step(&mut user, &|user| user.click("Delete"));
    assert_eq!((user.scene().joints().count(), user.scene().materials.len()), (0, 1));

    for before in scenes.iter().rev().skip(1) {
        user.press(Key::Z, Modifiers::COMMAND);
        assert!(user.scene() == before && !user.studio.session.history.is_saved());
    }
    for after in &scenes[1..] {
        user.press(Key::Z, Modifiers::COMMAND | Modifiers::SHIFT);
        assert!(user.scene() == after);
    }
    assert!(user.studio.session.history.is_saved() && user.studio.problem.is_none());
}

#[test]
fn knobs_move_turn_and_resize_a_geometry_and_one_drag_is_one_undo() {
    let (mut scene, part) = scene();
    let (geometry, turn) = (scene.colliders_of(part).unwrap()[0], Quat::from_rotation_y(0.4));
    (scene.body_mut(part).unwrap().rotation, scene.collider_mut(geometry).unwrap().name) = (turn, Some("box".into()));
    let mut user = User::new(Viewer::new(scene).paused(true));
    user.click("crate");
    user.click("Alone");
    // Its own X runs as the world's does in the usual view.
    assert!(user.studio.lens.unwrap().shot.axes[0].abs_diff_eq(turn * Quat::from_rotation_y(0.5) * Vec3::X, 1e-5));
    user.click("box (cuboid)");
    user.slide(0.5 * Vec3::Y, turn * Vec3::X, 0.2);
    let moved = user.geometry("box").clone();
    assert!(moved.position.abs_diff_eq(0.2 * Vec3::X, 0.02), "{moved:?}");

    let center = 0.5 * Vec3::Y + turn * moved.position;
    user.click("Size");
    user.button(user.seen(center + 0.5 * Vec3::Y), true);
    for height in [0.6, 0.7, 0.8] {
        user.frame(0.0, vec![Event::PointerMoved(user.seen(center + height * Vec3::Y))]);
    }
    user.button(user.seen(center + 0.8 * Vec3::Y), false);
    assert!(reach(&user.geometry("box").shape).unwrap().abs_diff_eq(vec3(0.8, 0.8, 0.3), 0.02));
    user.click("Undo");
    assert_eq!(*user.geometry("box"), moved);

    user.click("Pose");
    let radius = 0.65 * super::ARM * user.studio.lens.unwrap().scale_at(center);
    let on_ring = |angle: f32| center + turn * Quat::from_rotation_z(angle) * Vec3::X * radius;
    let [from, to] = [0.0, 0.25].map(|more| user.seen(on_ring(std::f32::consts::FRAC_PI_4 + more)));
    user.drag(from, to);
    assert!(user.geometry("box").rotation.angle_between(Quat::from_rotation_z(0.25)) < 0.03);
    user.save();
}

#[test]
fn every_shape_is_resized_to_what_is_asked() {
    let wheel = Model::load(BOAT).unwrap().nodes().nth(1).unwrap().model;
    let fitted = [Fit::Hull, Fit::Mesh, Fit::Decomposition(Default::default())]
        .map(|fit| wheel.fit(&fit).unwrap().collider.shape);
    for shape in primitives(0.3, false).into_iter().chain(fitted) {
        for (axis, factor) in [(0, 1.7), (1, 0.8), (2, 0.4)] {
            let mut wanted = reach(&shape).unwrap();
            wanted[axis] *= factor;
            let got = reach(&resized(&shape, wanted).unwrap()).unwrap();
            assert!((got[axis] / wanted[axis] - 1.0).abs() < 1e-5, "{shape:?}: {got} for {wanted}");
        }
    }
}

#[test]
fn the_fields_of_a_part_and_of_its_geometry_are_saved_and_act() {
    let mut user = with_boat();
    user.click("hull");
    user.click("Make a part");
    user.set("Density", "400");
    user.click("hull (cuboid)");
    user.tick("Collision");
    user.tick("Lift");
    user.tick("Drag");
    let own = user.geometry("hull");
    assert_eq!((own.collision, own.buoyancy, own.drag, own.lift), (false, true, 0.0, 1.0));
    assert!(matches!(own.shape, Shape::Cuboid { .. }));
    user.click("Scene");
    user.tick("Water");
    user.tap(user.text("hull", 1));
    let Some(Selection::Body(part)) = user.studio.selection else { panic!("no part is selected") };
    for title in ["Mass", "Material", "Added mass"] {
        user.click(title);
    }
    let columns = |user: &User, row: &str, column: usize| {
        let y = user.text(row, 1).y;
        let fields = user.shapes.iter().filter_map(|shape| match shape {
            eframe::egui::Shape::Text(text) => Some(text.pos + text.galley.rect.center().to_vec2()),
            _ => None,
        });
        fields.filter(|at| (at.y - y).abs() < 5.0 && at.x > user.text(row, 1).x).nth(column).unwrap()
    };
    user.enter(columns(&user, "y", 1), "900");
    user.enter(columns(&user, "z", 0), "30");
    let rows = user.scene().body(part).unwrap().added_mass.unwrap().rows();
    assert_eq!((rows[1][1], rows[2][0], rows[0][2]), (900.0, 30.0, 30.0));

    // It weighs 720 kg and displaces 900 at the start.
    user.click("Step");
    let rise = user.studio.session.state(Some(part)).linear_velocity.y * 60.0;
    assert!((rise / (9.81 * 180.0 / (720.0 + 900.0)) - 1.0).abs() < 0.01, "{rise}");

    user.press(Key::R, Modifiers::NONE);
    user.click("Awake");
    user.set("Position", "0.5");
    assert!(user.scene().body(part).unwrap().asleep && user.studio.session.state(Some(part)).is_asleep());
    user.save();
    user.set("Velocity", "2");
    for title in ["Added mass", "Factors and damping", "Continuous collision"] {
        user.click(title);
    }
    user.set("Linear factor", "0");
    user.set("Angular damping", "0.3");
    user.tap(user.text("a fraction a second", 1));
    user.tick("CCD");
    user.tick("Own radius");
    user.enter(user.beside("Own radius") + vec2(35.0, 0.0), "0.07");
    user.save();
    let own = user.scene().body(part).unwrap();
    assert_eq!((own.asleep, own.linear_velocity.x, own.linear_factor), (false, 2.0, vec3(0.0, 1.0, 1.0)));
    assert_eq!((own.angular_damping, own.ccd, own.ccd_radius), (Damping::Fraction(0.3), true, Some(0.07)));
}

#[test]
fn a_slow_change_arrives_in_a_later_frame_and_a_refused_one_changes_nothing() {
    let mut user = with_boat();
    user.studio.session.patience = Duration::ZERO;
    user.click("Make one part");
    while user.studio.is_busy() {
        std::thread::sleep(Duration::from_millis(50));
        user.wait(1, 0.0);
    }
    user.studio.session.patience = Duration::MAX;
    user.wait(2, 0.0);
    let before = user.scene().clone();
    user.choose("boat (cuboid)");
    user.set("Half size", "0");
    assert!(user.studio.problem.as_ref().unwrap().contains("half_extents") && *user.scene() == before);
    user.click("Undo");
    assert_eq!((user.scene().bodies().count(), &user.studio.problem), (0, &None));
}

#[test]
fn a_fall_is_followed_and_plotted_in_slow_motion_and_empty_panels_take_no_room() {
    let (mut scene, part) = scene();
    scene.body_mut(part).unwrap().position.y = 30.0;
    let mut user = User::new(Viewer::new(scene).paused(true));
    let room = |user: &User| user.studio.lens.unwrap().rect.size();
    let whole = room(&user);
    user.click("crate");
    assert!(room(&user).x < whole.x - 300.0 && room(&user).y == whole.y);
    user.pick("Plot", "velocity y");
    user.click("Follow");
    user.enter(user.text("1.000", 0), "0.25");
    user.click("Run");
    user.wait(20, 0.1);
    let session = &user.studio.session;
    assert!((session.seconds() - 0.5).abs() <= 1.0 / 60.0, "{}", session.seconds());
    assert!(user.seen(session.state(Some(part)).position).distance(user.studio.lens.unwrap().rect.center()) < 0.1);
    let points = &user.studio.plots.traces[0].1;
    assert!(points.len() > 15 && points.iter().all(|[time, speed]| (speed + 9.81 * time).abs() < 1e-3), "{points:?}");
    user.press(Key::Delete, Modifiers::NONE);
    user.wait(2, 0.0);
    assert_eq!((room(&user), &user.studio.problem), (whole, &None));
}

#[test]
fn nodes_with_no_poses_get_frames_of_their_own_and_a_flat_one_a_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut user) = (folder.path().join("plain.obj"), User::new(Viewer::new(Scene::new()).paused(true)));
    let solid = "o a/b\nv 4 0 0\nv 6 0 0\nv 4 2 0\nv 4 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    std::fs::write(&path, format!("{solid}o decal\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 5 6 7\n")).unwrap();
    user.open(path.to_str().unwrap());
    user.tick("Z is up");
    user.pick_beside("Geometry", "hull");
    user.click("Make a part of each node");
    user.save();
    let (scene, part) = (user.scene(), user.scene().find_body("a_b").unwrap());
    let (own, center) = (scene.body(part).unwrap(), scene.mass_properties(part).unwrap().center_of_mass);
    assert!(own.position.abs_diff_eq(vec3(5.0, 1.0, -1.0), 1e-5), "{own:?}");
    assert!((own.position + own.rotation * center).abs_diff_eq(vec3(4.5, 0.5, -0.5), 1e-4));
    assert!(matches!(user.geometry("decal").shape, Shape::Mesh(_)));
}

#[test]
fn a_joint_of_another_kind_leaves_its_actuator_and_its_keyframe_behind() {
    let (mut scene, part) = scene();
    let (hinge, aside) = (scene.find_joint("door/hinge").unwrap(), tumble::BodyState::default().position(Vec3::Y));
    scene.set_keyframe(
        "ajar",
        tumble::Keyframe::new().body(part, aside).command(hinge, tumble::ActuatorKind::Position, 0.5),
    );
    let mut user = User::new(Viewer::new(scene).keyframe("ajar").paused(true));
    user.click("hinge");
    user.pick_beside("Kind", "fixed");
    user.save();
    assert!(user.scene().actuators.is_empty());
    let (_, kept) = user.scene().keyframes().next().unwrap();
    assert_eq!((kept.bodies().count(), kept.commands().count()), (1, 0));
}

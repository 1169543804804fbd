use crate::prelude::*;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, expected: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

#[test]
fn bad_bodies_are_refused_by_name_field_and_value() {
    let arm = || Body::dynamic().name("arm");
    let skewed = Mat3::from_cols(Vec3::X, vec3(0.5, 1.0, 0.0), Vec3::Z);
    for (body, expected) in [
        (arm().position(vec3(0.0, f32::NAN, 0.0)), "position is [0.0, NaN, 0.0]; it must be finite"),
        (arm().angular_velocity(Vec3::INFINITY), "angular_velocity is [inf, inf, inf]"),
        (arm().mass(-0.3), "mass is -0.3; it must be positive"),
        (arm().mass(0.0), "mass is 0.0"),
        (arm().mass(f32::NAN), "mass is NaN"),
        (arm().rotation(Quat::from_array([0.0; 4])), "rotation is [0.0, 0.0, 0.0, 0.0]"),
        (arm().inertia(skewed), "inertia is [[1.0, 0.5, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]; it must be symmetric"),
        (arm().inertia(Mat3::ZERO), "inertia is [[0.0"),
        (arm().linear_damping(Damping::Fraction(1.5)), "linear_damping is 1.5; it must be from 0 to 1"),
        (arm().angular_factor(Vec3::NEG_X), "angular_factor is [-1.0"),
        (Body::fixed().name("arm").linear_velocity(Vec3::X), "linear_velocity is [1.0, 0.0, 0.0]; a fixed body cannot"),
        (arm().collider(cube(1.0)).collider(Collider::ball(-1.0)), "collider 1: radius is -1.0"),
        (arm().collider(cube(1.0).name("tip").friction(f32::NAN)), "collider \"tip\": friction is NaN"),
        (arm().collider(Collider::plane()), "collider 0: shape is \"plane\""),
        (arm().collider(cube(1.0).density(0.0)), "mass is 0; give the body a mass"),
    ] {
        let mut scene = Scene::new();
        scene.add_body(body);
        assert_refused(Simulation::new(gpu(), &scene, 1), &format!("body \"arm\": {expected}"));
    }
}

#[test]
fn bad_settings_and_options_are_refused() {
    for (settings, expected) in [
        (Settings::default().time_step(0.0), "settings: time_step is 0.0; it must be positive"),
        (Settings::default().substeps(0), "settings: substeps is 0"),
        (Settings::default().gravity(Vec3::NAN), "settings: gravity is [NaN"),
        (Settings::default().length_unit(-1.0), "settings: length_unit is -1.0"),
        (Settings::default().contact_margin(-1.0), "settings: contact_margin is -1.0"),
    ] {
        assert_refused(Simulation::new(gpu(), &Scene::with_settings(settings), 1), expected);
    }
    let scene = catalogue::pyramid(5);
    assert_refused(Simulation::new(gpu(), &scene, 0), "environments is 0");
    assert_refused(Simulation::new(gpu(), &scene, usize::MAX), "max_buffer_size");
    assert_refused(ARRANGEMENTS[0].builder(&catalogue::pyramid(30), 1).build(gpu()), "schedule is fused");
    let spoil = |env, _, state: &mut BodyState| state.position.z = if env == 2 { f32::NAN } else { 0.0 };
    assert_refused(
        Simulation::builder(&scene, 4).starting_state(spoil).build(gpu()),
        "environment 2: body 0: position",
    );
}

#[test]
fn foreign_handles_and_indices_out_of_range_are_refused_and_change_nothing() {
    let (mut scene, other) = (catalogue::pyramid(2), catalogue::pyramid(2));
    let [own, foreign] = [&scene, &other].map(|scene| scene.bodies().next().unwrap().0);
    let stale = scene.add_body(Body::dynamic());
    scene.remove_body(stale).unwrap();
    assert_eq!(scene.add_body(Body::dynamic()).index(), stale.index());
    let mut sim = Simulation::new(gpu(), &scene, 4).unwrap();
    let late = scene.add_body(Body::dynamic());
    let (state, bounds) = (sim.read().unwrap(), sim.read_bounds(..).unwrap());
    for handle in [foreign, stale, late] {
        assert_refused(state.body(0, handle), "from another scene");
        assert_refused(bounds.body(0, handle), "from another scene");
    }
    assert_refused(bounds.collider(0, other.colliders().next().unwrap().0), "from another scene");
    assert_refused(state.body(4, own), "index is 4; it must be below 4");
    assert_refused(state.status(usize::MAX), "it must be below 4");
    assert_refused(sim.read_envs([0, 9]), "index is 9");
    assert_refused(sim.read_bounds(0..usize::MAX), "it must be below 4");
    assert_eq!(bits(&sim.read().unwrap(), 3), bits(&state, 3));
}

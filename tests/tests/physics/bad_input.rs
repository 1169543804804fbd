use crate::prelude::*;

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
        "environment 2: body 0: the state is [0.0, 0.5, NaN",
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

#[test]
fn bad_calls_between_steps_are_refused_and_change_nothing() {
    let mut scene = catalogue::pyramid(2);
    let (a, b) = (nth_body(&scene, 0), nth_body(&scene, 1));
    let wall = scene.add_body(Body::fixed().name("wall").position(9.0 * Vec3::X));
    let sheet = scene.attach_collider(wall, Collider::cuboid(0.1, 1.0, 1.0).name("sheet")).unwrap();
    let foreign = nth_body(&catalogue::pyramid(1), 0);
    let [mut run, mut untouched] = [(); 2].map(|()| ARRANGEMENTS[0].start_batch(&scene, 3));
    let sim = &mut run.sim;
    let (one, last_bad) = (Vec3::ONE, [Vec3::ONE, Vec3::ONE, Vec3::NAN]);
    assert_refused(
        sim.set_force(.., a, last_bad),
        "environment 2: body 0: the force is [NaN, NaN, NaN]; it must be finite",
    );
    assert_refused(sim.set_linear_velocity(1, a, Vec3::INFINITY), "environment 1: body 0: the linear velocity is [inf");
    assert_refused(sim.set_pose(.., a, (one, Quat::from_array([0.0; 4]))), "a quaternion must not be zero");
    assert_refused(sim.set_mass(.., a, [1.0, -0.3, 1.0]), "environment 1: body 0: mass is -0.3");
    assert_refused(sim.set_inertia(.., a, Mat3::from_cols(one, one, one)), "positive definite");
    assert_refused(
        sim.set_restitution(.., sheet, 1.5),
        "collider \"sheet\": restitution is 1.5; it must be finite, and from 0 to 1",
    );
    assert_refused(sim.set_time_step(2, 0.0), "environment 2: settings: time_step is 0.0");
    assert_refused(sim.set_radius(.., sheet, 1.0), "shape is cuboid; only a ball, a capsule, a cylinder or a cone has");
    assert_refused(sim.apply_impulse(.., [a, wall], one), "body \"wall\": kind is fixed; only a dynamic body");
    assert_refused(sim.set_next_pose(.., a, (one, Quat::IDENTITY), 1), "only a kinematic body");
    assert_refused(
        sim.apply_impulse(.., [a, b], [one; 5]),
        "the number of values is 5; it must be 1, or 2 for the items, or 6",
    );
    assert_refused(sim.apply_impulse(.., [a, b, a], one), "listed only once");
    assert_refused(sim.apply_impulse([1, 1], a, one), "index is 1; it must be listed only once");
    assert_refused(sim.apply_impulse([0, 3], a, one), "index is 3; it must be below 3");
    assert_refused(sim.apply_impulse(.., [a, foreign], one), "from another scene");
    assert_refused(sim.apply_impulse(.., a, &upload(&[one; 4])), "its size is 48 bytes; it must be 36");
    assert_refused(sim.reset([true; 2]), "the mask: its length is 2; it must be 3");
    assert_refused(sim.reset(&upload(&[1u32; 2])), "the mask: its size is 8 bytes; it must be 12");
    assert_refused(sim.read_envs(&upload(&[1u32; 3])), "it must be on the host");
    assert_refused(sim.reset_to_keyframe(.., "fallen"), "the name is \"fallen\"; the scene has no keyframes");
    assert_refused(sim.query(.., &Query::contacts()), "call observe(Observation::Contacts)");
    assert_refused(sim.add_body(.., Body::dynamic().name("new").mass(-1.0)), "body \"new\": mass is -1.0");
    assert_refused(sim.add_body(.., Body::dynamic().name("wall")), "another body has that name");
    assert_refused(sim.attach_collider(.., a, Collider::plane()), "a plane is endless");
    assert_refused(sim.remove_body(foreign), "from another scene");
    assert_refused(sim.copy_env(3, ..), "it must be below 3");
    let uniform =
        wgpu::BufferDescriptor { label: None, size: 12, usage: wgpu::BufferUsages::UNIFORM, mapped_at_creation: false };
    assert_refused(sim.reset(&gpu().device().create_buffer(&uniform)), "it must include COPY_SRC");
    assert!(*sim.groups()[0].scene() == scene);
    let (after, expected) = (run.steps(20).0, untouched.steps(20).0);
    assert!((0..3).all(|env| bits(&after, env) == bits(&expected, env)));
}

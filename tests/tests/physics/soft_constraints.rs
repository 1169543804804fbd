//! MuJoCo's contact model against the closed forms of the "Computation" chapter of MuJoCo's documentation.

use crate::prelude::*;

/// Its impedance is the same at any depth.
fn flat(solref: [f32; 2], impedance: f32) -> Softness {
    Softness::default().solref(solref).solimp([impedance, impedance, 0.001, 0.5, 2.0])
}

/// How far gravity pulls a row of flat softness from its goal, whatever the mass that it holds.
fn sag(Softness { solref: [first, second], solimp }: Softness) -> f32 {
    G * (1.0 - solimp[0]) * if first > 0.0 { (first * second).powi(2) } else { -first.recip() }
}

#[test]
fn a_ball_of_any_size_and_mass_sinks_as_far_as_its_softness_says() {
    let (own, floor) = (flat([0.05, 1.0], 0.5), flat([0.02, 1.2], 0.8));
    let mut scene = soft_scene(FrictionCone::Elliptic);
    scene.add_collider(Collider::plane().softness(floor).margin(0.001));
    // A mean by solmix, a direct solref, which is not mixed, a priority and a margin.
    let cases = [
        (0.03, 0.002, own, 1.0, 0, 0.0, sag(flat([0.035, 1.1], 0.65))),
        (0.4, 900.0, own, 3.0, 0, 0.0, sag(flat([0.0425, 1.05], 0.575))),
        (0.1, 1.0, flat([-700.0, -60.0], 0.8), 1.0, 0, 0.0, sag(flat([-700.0, -60.0], 0.8))),
        (0.1, 7.0, own, 0.1, 1, 0.0, sag(own)),
        (0.2, 0.3, floor, 1.0, 0, 0.02, sag(floor) - 0.02),
    ];
    let balls =
        Vec::from_iter(cases.iter().zip(0..).map(|(&(radius, mass, softness, solmix, priority, margin, _), x)| {
            let ball = Collider::ball(radius).softness(softness).solmix(solmix).priority(priority).margin(margin);
            scene.add_body(body_at(vec3(x as f32, radius + 0.05, 0.0), ball).mass(mass))
        }));
    for arrangement in ARRANGEMENTS {
        let mut sim = arrangement.builder(&scene, 1).observe(Observation::Contacts).build(gpu()).unwrap();
        sim.step(1500).unwrap();
        let (state, forces) = (sim.read().unwrap(), sim.query(0, &Query::contact_forces(&balls)).unwrap());
        for ((&ball, (radius, mass, .., depth)), force) in balls.iter().zip(cases).zip(forces.values()) {
            let height = state.body(0, ball).unwrap().position.y;
            assert_near(("depth", mass), radius + 0.001 - height, depth, 0.01 * depth.abs());
            assert_near(("force", mass), force.y, mass * G, 0.005 * mass * G);
        }
    }
}

#[test]
fn each_environment_sags_by_the_parameters_that_it_was_given() {
    let (usual, given) = (flat([0.02, 1.0], 0.9), flat([0.06, 0.9], 0.6));
    let mut scene = soft_scene(FrictionCone::Elliptic);
    scene.add_collider(Collider::plane().softness(usual));
    let ball = scene.add_body(Body::dynamic().position(0.1 * Vec3::Y));
    let skin = scene.attach_collider(ball, Collider::ball(0.1).softness(usual)).unwrap();
    let slider = scene.add_body(lump(vec3(1.0, 1.0, 0.0), 1.0, 0.1));
    let rider = scene.add_body(lump(vec3(1.2, 1.0, 0.0), 2.0, 0.1));
    scene.add_joint(Joint::fixed(slider, rider).articulated(true));
    let bob = scene.add_body(lump(vec3(2.0, 1.0, 0.0), 3.0, 0.1));
    let rail = Joint::prismatic(None, slider, Vec3::Y).articulated(true).limits(0.0, 1.0).limit_softness(usual);
    let [rail, hook] = [rail, Joint::spherical(None, bob).softness(usual)].map(|joint| scene.add_joint(joint));
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 3);
        let sim = &mut run.sim;
        sim.set_solref(1, skin, given.solref).and(sim.set_solimp(1, skin, given.solimp)).unwrap();
        sim.set_solmix(1, skin, 1e6).and(sim.set_margin(2, skin, 0.03)).unwrap();
        sim.set_limit_solref(1..3, rail, given.solref).and(sim.set_limit_solimp(1..3, rail, given.solimp)).unwrap();
        sim.set_joint_solref(1, hook, given.solref).and(sim.set_joint_solimp(1, hook, given.solimp)).unwrap();
        // The row stiffens with the inertia that it holds, and the weight stays the same.
        sim.set_armature(2, rail, 6.0).unwrap();
        sim.reset(..).unwrap();
        let state = run.seconds(3.0);
        let [usual, given] = [usual, given].map(sag);
        for (env, expected) in [[usual; 3], [given; 3], [usual - 0.03, given / 3.0, usual]].into_iter().enumerate() {
            for ((body, start), sag) in [(ball, 0.1), (slider, 1.0), (bob, 1.0)].into_iter().zip(expected) {
                assert_near((env, body), start - state.at(env, body).position.y, sag, 0.01 * sag.abs());
            }
        }
    }
}

#[test]
fn a_box_slides_down_a_slope_by_coulombs_law_in_any_direction() {
    let mut scene = soft_scene(FrictionCone::Elliptic);
    scene.add_collider(Collider::plane().friction(0.3));
    let slab = scene.add_body(body_at(0.02 * Vec3::Y, Collider::cuboid(0.3, 0.02, 0.2).friction(0.3)));
    let slopes = [(0.2f32, 0.0f32), (0.45, 0.0), (0.45, 0.6), (0.6, 2.2)];
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, slopes.len());
        let downhill = |heading: f32| vec3(heading.cos(), 0.0, heading.sin());
        let gravity = slopes.map(|(slope, heading)| G * (slope.sin() * downhill(heading) - slope.cos() * Vec3::Y));
        run.sim.set_gravity(.., gravity).unwrap();
        let state = run.seconds(2.0);
        for (env, (slope, heading)) in slopes.into_iter().enumerate() {
            let speed = 2.0 * G * (slope.sin() - 0.3 * slope.cos()).max(0.0);
            let velocity = state.at(env, slab).linear_velocity.with_y(0.0);
            assert_near_vector((slope, heading), velocity, speed * downhill(heading), 0.02 * speed + 0.01);
        }
    }
}

#[test]
fn friction_brakes_a_spinning_ball_a_rolling_one_and_a_wheel() {
    let mut scene = soft_scene(FrictionCone::Elliptic);
    scene.add_collider(Collider::plane().condim(1).spinning_friction(0.0).rolling_friction(0.0));
    let ball = |x, condim| body_at(vec3(x, 0.1, 0.0), Collider::ball(0.1).condim(condim).friction(1.0));
    let top = scene.add_body(ball(0.0, 4).angular_velocity(20.0 * Vec3::Y));
    let roller = scene.add_body(ball(1.0, 6).linear_velocity(Vec3::Z).angular_velocity(10.0 * Vec3::X));
    let wheel = scene.add_body(lump(vec3(2.0, 1.0, 0.0), 1.0, 0.25));
    let axle = scene.add_joint(Joint::revolute(None, wheel, Vec3::X).articulated(true).start_velocity(8.0));
    let skins = [top, roller].map(|body| scene.colliders_of(body).unwrap()[0]);
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 2);
        let sim = &mut run.sim;
        sim.set_spinning_friction(.., skins[0], [0.002, 0.004]).unwrap();
        sim.set_rolling_friction(.., skins[1], [0.003, 0.006]).unwrap();
        sim.set_joint_friction(.., axle, [0.5, 1.0]).unwrap();
        let state = run.seconds(1.0);
        for (env, scale) in [(0, 1.0), (1, 2.0)] {
            let spin = scale * 0.002 * G / (0.4 * 0.01);
            assert_near("the top's loss", 20.0 - state.at(env, top).angular_velocity.y, spin, 0.03 * spin);
            let speed = scale * 0.003 * G / (1.4 * 0.1);
            assert_near("the roller's loss", 1.0 - state.at(env, roller).linear_velocity.z, speed, 0.03 * speed);
            assert_near("the wheel's loss", 8.0 - state.at(env, wheel).angular_velocity.x, scale * 2.0, 0.01);
        }
    }
}

#[test]
fn a_ball_that_is_guided_exactly_along_a_floor_does_not_rub() {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    scene.add_collider(Collider::plane().friction(1.0));
    let wheels = Vec::from_iter((1..6).map(|size| {
        let (place, radius) = (3.0 * size as f32 * Vec3::X, 0.137 * size as f32);
        let ball = Collider::ball(radius).position(vec3(0.3, radius, 0.1));
        let body = scene.add_body(body_at(place, ball));
        scene.add_joint(Joint::revolute(None, body, Vec3::Y).articulated(true).contacts(true).start_velocity(2.0))
    }));
    let mut run = ARRANGEMENTS[0].start(&scene);
    run.seconds(2.0);
    run.axes(&wheels).iter().for_each(|axis| assert_near("its spin", axis.velocity, 2.0, 1e-3));
}

#[test]
fn each_environment_has_its_own_contact_pairs_even_after_another_pair_has_gone() {
    let mut scene = soft_scene(FrictionCone::Elliptic);
    scene.settings.gravity = Some(vec3(0.6, -0.8, 0.0) * G);
    let floor = scene.add_collider(Collider::plane());
    let [spare, ball] = [0.0, 1.0].map(|z| scene.add_body(Body::dynamic().position(vec3(0.0, 0.1, z))));
    let [_, skin] = [spare, ball].map(|body| {
        let skin = scene.attach_collider(body, Collider::ball(0.1)).unwrap();
        scene.contact_pairs.push(ContactPair::new(floor, skin).friction(1.0));
        skin
    });
    let given = flat([0.05, 1.0], 0.7);
    let sim = &mut WIDE.start_batch(&scene, 3).sim;
    sim.set_pair_friction(1, (skin, floor), [0.0; 5]).unwrap();
    sim.set_pair_solref(2, .., given.solref).and(sim.set_pair_solimp(2, .., given.solimp)).unwrap();
    sim.set_pair_margin(2, (floor, skin), 0.05).and(sim.set_pair_friction(2, .., [0.0; 5])).unwrap();
    assert_refused(sim.set_pair_margin(0, (skin, skin), 0.0), "no such contact pair");
    sim.remove_body(spare).unwrap();
    let saved = Snapshot::from_bytes(&sim.snapshot(..).unwrap().to_bytes().unwrap()).unwrap();
    sim.set_pair_friction(.., .., [0.1; 5]).and(sim.restore(&saved)).unwrap();
    let state = Moment(sim.step(500).and_then(|()| sim.read()).unwrap());
    assert_near("rolling", state.at(0, ball).linear_velocity.x, 0.6 * G / 1.4, 0.03);
    assert_near("sliding", state.at(1, ball).linear_velocity.x, 0.6 * G, 0.01);
    assert_near("height", state.at(2, ball).position.y, 0.15 - 0.8 * sag(given), 1e-4);
}

/// Each block is turned out of line by up to `askew`, and may end at up to `speed`. A software driver takes ten times as
/// long over the GPU plan, which therefore runs for 5 s at most.
fn assert_tower_stands(wood: Softness, askew: f32, seconds: f32, speed: f32) {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    scene.add_collider(Collider::plane().friction(1.0).softness(wood));
    let blocks = Vec::from_iter((0..54).map(|index| {
        let (layer, across) = ((index / 3) as f32, (index % 3 - 1) as f32);
        let turn = Quat::from_rotation_y(layer * std::f32::consts::FRAC_PI_2 + askew * (index as f32).sin());
        let position = turn * vec3(0.0, 0.0075 + 0.015 * layer, 0.026 * across);
        let block = Collider::cuboid(0.0375, 0.0075, 0.0125).density(600.0).friction(1.0).softness(wood);
        scene.add_body(body_at(position, block).rotation(turn))
    }));
    for arrangement in length(vec![WIDE], key_arrangements()) {
        let seconds = if arrangement.1 == Plan::Gpu { seconds.min(5.0) } else { seconds };
        let state = arrangement.start(&scene).seconds(seconds);
        for &block in &blocks {
            let moved = state.of(block).position - scene.body(block).unwrap().position;
            assert_near("the drift", moved.with_y(0.0).length(), 0.0, 0.002);
            assert_near("the speed", state.of(block).linear_velocity.length(), 0.0, speed);
        }
    }
}

#[test]
fn a_tower_of_54_toy_blocks_stands() {
    assert_tower_stands(Softness::default().solref([0.01, 1.0]), 0.004, length(1.0, 5.0), 0.005);
}

/// Any lean of so soft a tower grows fourfold each second. MuJoCo's stands for 20 s.
#[test]
fn a_straight_tower_stands_at_the_default_softness() {
    assert_tower_stands(Softness::default(), 0.0, length(1.0, 20.0), 1e-7);
}

/// Returns its top cube.
fn add_column(scene: &mut Scene, count: usize, half: f32) -> BodyHandle {
    let place = |level: usize| (2 * level + 1) as f32 * half * Vec3::Y;
    (0..count)
        .map(|level| scene.add_body(body_at(place(level), cube(half).friction(1.0))))
        .reduce(|_, top| top)
        .unwrap()
}

/// The heights are MuJoCo 4.2's after 20 s. A lean would grow there too, by half or twofold each second.
#[test]
fn straight_columns_stand_as_high_as_in_mujoco() {
    for (count, half, height) in [(6, 0.01, 0.107265), (9, 0.025, 0.419837)] {
        let mut scene = soft_scene(FrictionCone::Pyramidal);
        scene.add_collider(Collider::plane().friction(1.0));
        let top = add_column(&mut scene, count, half);
        for arrangement in length(vec![WIDE], key_arrangements()) {
            let place = arrangement
                .start(&scene)
                .seconds(if arrangement.1 == Plan::Gpu { 5.0 } else { length(2.0, 20.0) })
                .of(top)
                .position;
            assert_near_vector("the top", place, height * Vec3::Y, 2e-5);
        }
    }
}

#[test]
fn a_column_at_rest_still_yields_to_a_slight_push() {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    scene.add_collider(Collider::plane().condim(1).priority(1));
    let top = add_column(&mut scene, 4, 0.1);
    let mut run = WIDE.start(&scene);
    run.seconds(1.0);
    let acceleration = 0.002 * G;
    let mass = 4.0 * scene.mass_properties(top).unwrap().mass;
    run.sim.set_force(0, top, mass * acceleration * Vec3::X).unwrap();
    assert_near("the speed", run.seconds(1.0).of(top).linear_velocity.x, acceleration, 0.05 * acceleration);
}

#[test]
fn a_column_at_rest_goes_along_with_a_support_that_barely_moves() {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    let table = scene.add_body(Body::kinematic().collider(slab().friction(1.0)));
    let top = add_column(&mut scene, 4, 0.1);
    let mut run = WIDE.start(&scene);
    let start = run.seconds(2.0).of(top).position.x;
    run.sim.set_linear_velocity(0, table, 2e-5 * Vec3::X).unwrap();
    assert_near("the travel", run.seconds(2.0).of(top).position.x - start, 4e-5, 4e-6);
}

/// Cubes that are turned against each other touch at eight points in MuJoCo 4.2, where the top one sinks by 1.40 mm.
#[test]
fn a_twisted_column_sags_as_in_mujoco() {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    scene.add_collider(Collider::plane().friction(1.0));
    let cubes = [0.0, 1.0, 2.0, 3.0, 4.0].map(|level: f32| {
        let body = body_at((2.0 * level + 1.0) * 0.025 * Vec3::Y, cube(0.025).friction(1.0));
        scene.add_body(body.rotation(Quat::from_rotation_y(level * std::f32::consts::FRAC_PI_4)))
    });
    for arrangement in length(vec![WIDE], key_arrangements()) {
        assert_near("the sag", 0.225 - arrangement.start(&scene).seconds(1.0).of(cubes[4]).position.y, 1.40e-3, 2e-5);
    }
}

#[test]
fn jaws_squeeze_steadily_and_hold_a_load_at_any_number_of_substeps() {
    for substeps in length(vec![1, 4], vec![1, 2, 4, 8]) {
        let mut scene = soft_scene(FrictionCone::Elliptic);
        (scene.settings.substeps, scene.settings.impratio) = (substeps, 10.0);
        let pad = Collider::cuboid(0.004, 0.018, 0.011).friction(0.7).priority(1).softness(flat([0.004, 1.0], 0.97));
        let cube = scene.add_body(body_at(Vec3::ZERO, cube(0.02)).rotation(Quat::from_rotation_x(0.03)));
        let jaws = [-1.0, 1.0].map(|side| {
            let jaw = scene.add_body(body_at(0.024 * side * Vec3::X, pad.clone()).mass(0.1));
            (jaw, scene.add_joint(Joint::prismatic(None, jaw, -side * Vec3::X).articulated(true)))
        });
        scene.add_joint(Joint::gear(jaws[0].1, jaws[1].1, 1.0, 0.0));
        let mut sim = Simulation::builder(&scene, 1).observe(Observation::Contacts).build(gpu()).unwrap();
        sim.set_motor_effort(0, jaws[0].1, 92.0).and(sim.step(250)).unwrap();
        sim.set_force(0, cube, -30.0 * Vec3::Y).and(sim.step(50)).unwrap();
        let start = sim.read().unwrap().body(0, cube).unwrap().position;
        for _ in 0..20 {
            sim.step(13).unwrap();
            let force = sim.query(0, &Query::contact_forces(jaws[1].0)).unwrap().values()[0];
            assert_near(("the squeeze", substeps), force.x, 46.0, 0.5);
        }
        assert_near_vector("the slip", sim.read().unwrap().body(0, cube).unwrap().position, start, 0.012);
    }
}

#[test]
fn water_floats_a_light_slab_and_a_hinged_arm_and_stalls_lose_nothing() {
    let (mut scene, _, water) = pool(ParticleSystem::with_spacing(0.02), vec3(0.56, 0.12, 0.24));
    scene.settings.contact_model = ContactModel::Mujoco;
    let slab = scene.add_body(body_at(vec3(0.12, 0.17, 0.12), Collider::cuboid(0.08, 0.04, 0.08).density(250.0)));
    let stone = scene.add_body(body_at(vec3(0.29, 0.17, 0.12), cube(0.04).density(3000.0)));
    let float = scene.add_body(body_at(vec3(0.45, 0.17, 0.12), Collider::cuboid(0.06, 0.04, 0.08).density(500.0)));
    scene.add_joint(Joint::revolute(None, float, Vec3::X).child_anchor(-2.0 * Vec3::Z).articulated(true));
    let [cramped, roomy] = [0, 200].map(|room| {
        let mut sim =
            WIDE.builder(&scene, 1).contact_capacity(room).observe(Observation::Contacts).build(gpu()).unwrap();
        sim.step(180).unwrap();
        let lift = (0..30).map(|_| {
            sim.step(1).unwrap();
            sim.query(0, &Query::particle_forces(slab)).unwrap().values()[0].force.y / 30.0
        });
        assert_near("the lift", lift.sum(), 0.512 * G, 0.05 * 0.512 * G);
        (sim.read().unwrap(), sim.query(0, &Query::particles(water)).unwrap().values().len())
    });
    assert!(bits(&cramped.0, 0) == bits(&roomy.0, 0));
    let level = (roomy.1 as f32 * 0.02f32.powi(3) + 0.000512 + 0.000512 + 0.000768) / (0.56 * 0.24);
    let state = Moment(roomy.0);
    assert_near("the slab's draught", level - (state.of(slab).position.y - 0.04), 0.02, 0.01);
    assert_near("the arm's", level - (state.of(float).position.y - 0.04), 0.04, 0.01);
    assert_near("the stone", state.of(stone).position.y, 0.04, 0.024);
    assert_near("the slab's speed", state.of(slab).linear_velocity.length(), 0.0, 0.05);
}

#[test]
fn what_the_other_model_has_is_refused_by_name_and_changes_nothing() {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    let floor = scene.add_collider(Collider::plane());
    let ball = scene.add_body(body_at(Vec3::Y, Collider::ball(0.1)));
    let mut sim = Simulation::new(gpu(), &scene, 2).unwrap();
    let before = sim.snapshot(..).unwrap().to_bytes().unwrap();
    assert_refused(sim.set_restitution(0, floor, 0.5), "restitution");
    assert_refused(sim.add_joint(.., Joint::rope(None, ball, 2.0).break_force(9.0).name("leash")), "\"leash\"");
    assert_refused(sim.add_body(.., body_at(Vec3::ONE, Collider::ball(0.1).rolling_resistance(0.1))), "rolling");
    assert_refused(sim.set_solref(1, floor, [0.02, -1.0]), "both must be positive");
    assert_refused(sim.set_solimp(1, floor, [0.9, f32::NAN, 0.1, 0.5, 2.0]), "finite");
    assert!(sim.snapshot(..).unwrap().to_bytes().unwrap() == before);

    scene.settings.contact_model = ContactModel::Rigid;
    assert_refused(Simulation::new(gpu(), &scene, 1).unwrap().set_margin(0, floor, 0.1), "only \"mujoco\" has margin");
}

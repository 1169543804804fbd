use crate::prelude::*;

#[test]
fn a_resting_box_reads_its_weight_and_a_lifted_one_nothing() {
    for substeps in [1, 4, 8] {
        let mut scene = Scene::with_settings(Settings::default().substeps(substeps));
        scene.add_collider(slab());
        let body = scene.add_body(body_at(0.25 * Vec3::Y, cube(0.25)).mass(2.0));
        for mut run in runs(&scene) {
            run.sim.observe(Observation::Contacts).unwrap();
            let force = |run: &mut Run, steps| {
                run.sim.step(steps).unwrap();
                run.sim.query(0, &Query::contact_forces(body)).unwrap().values()[0]
            };
            assert_near_vector("at rest", force(&mut run, 120), 19.62 * Vec3::Y, 0.005 * 19.62);
            run.sim.set_force(.., body, 40.0 * Vec3::Y).unwrap();
            force(&mut run, 4);
            for _ in 0..3 {
                assert_eq!(force(&mut run, 4), Vec3::ZERO);
            }
        }
    }
}

#[test]
fn contacts_and_pair_forces_balance_a_stack_on_a_slope() {
    let gravity = vec3(1.0, -G, 0.0);
    let mut scene = Scene::with_settings(Settings::default().gravity(gravity));
    let ground = scene.add_collider(slab());
    let lower = scene.add_body(body_at(0.5 * Vec3::Y, cube(0.5)).mass(3.0));
    let upper = scene.add_body(body_at(1.25 * Vec3::Y, cube(0.25)).mass(2.0));
    let [below, above] = [lower, upper].map(|body| scene.colliders_of(body).unwrap()[0]);
    for mut run in friction_runs(&scene) {
        run.sim.observe(Observation::Contacts).unwrap();
        run.steps(120);
        let pairs: [(Party, Party); 5] = [
            (upper.into(), lower.into()),
            (lower.into(), above.into()),
            (ground.into(), below.into()),
            (upper.into(), ground.into()),
            (upper.into(), lower.into()),
        ];
        let between = pollster::block_on(run.sim.query_async(.., &Query::forces_between(pairs))).unwrap();
        let net = run.sim.query(.., &Query::contact_forces(..)).unwrap();
        let found = [between.values(), net.values()].concat();
        assert_eq!(found.len(), 7);
        for (force, mass) in found.into_iter().zip([-2.0, 2.0, 5.0, 0.0, -2.0, -3.0, -2.0]) {
            assert_near_vector(mass, force, mass * gravity, 0.02);
        }

        let contacts = run.sim.query(0, &Query::contacts()).unwrap();
        assert_eq!(contacts.values().len(), 2);
        // The centre of pressure is where the line of gravity through the centre of the load meets the surface.
        for (support, load, mass, height, lever) in [(ground, below, 5.0, 0.0, 0.8), (below, above, 2.0, 1.0, 0.25)] {
            let contact = contacts
                .values()
                .iter()
                .find(|found| [support, load].iter().all(|one| found.colliders.contains(one)))
                .unwrap();
            let side = if contact.colliders[1] == load { 1.0 } else { -1.0 };
            assert_eq!(contact.bodies, contact.colliders.map(|collider| scene.parent(collider).unwrap()));
            assert_near_vector("normal", contact.normal * side, Vec3::Y, 2e-3);
            assert_near_vector("force", contact.force * side, -mass * gravity, 0.02);
            assert_near_vector("point", contact.point, vec3(lever / G, height, 0.0), 5e-3);
            assert!((-2e-3..=0.0).contains(&contact.distance) && !contact.is_sensor);
        }
    }
}

#[test]
fn forces_and_accelerations_account_for_every_change_of_momentum() {
    let mut scene = heap(14);
    let bodies = Vec::from_iter(scene.bodies().map(|(body, _)| body));
    // With the centre at the origin, the origin's acceleration is the centre's.
    bodies.iter().for_each(|&body| scene.body_mut(body).unwrap().center_of_mass = Some(Vec3::ZERO));
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start(&scene);
        let mut before = run.steps(3);
        run.sim.observe(Observation::Contacts).unwrap();
        run.sim.observe(Observation::Accelerations).unwrap();
        let mut hardest = 0.0f32;
        for _ in 0..50 {
            let after = run.steps(1);
            let forces = run.sim.query(0, &Query::contact_forces(..)).unwrap();
            let accelerations = run.sim.query(0, &Query::accelerations(..)).unwrap();
            for ((&body, force), found) in bodies.iter().zip(forces.values()).zip(accelerations.values()) {
                let (old, new) = (before.of(body), after.of(body));
                let expected = *force / scene.mass_properties(body).unwrap().mass - G * Vec3::Y;
                assert_near_vector(
                    "from the force",
                    60.0 * (new.linear_velocity - old.linear_velocity),
                    expected,
                    0.01,
                );
                assert_near_vector("linear", found.linear, expected, 0.01);
                assert_near_vector(
                    "angular",
                    found.angular,
                    60.0 * (new.angular_velocity - old.angular_velocity),
                    0.01,
                );
                hardest = hardest.max(expected.length());
            }
            before = after;
        }
        assert!(hardest > 100.0, "nothing hit");
        assert!(bits(&before.0, 0) == bits(&arrangement.start(&scene).steps(53).0, 0), "observing changed the result");
    }
}

#[test]
fn a_step_that_was_not_observed_gives_no_reading() {
    const UNOBSERVED: &str = "its last step is not observed; take a step first";
    let mut scene = Scene::new();
    scene.add_collider(slab());
    let body = scene.add_body(body_at(0.25 * Vec3::Y, cube(0.25)).mass(2.0));
    let force = |sim: &mut Simulation, env| sim.query(env, &Query::contact_forces(..)).map(|answer| answer.values()[0]);
    let sim = &mut ARRANGEMENTS[0].start_batch(&scene, 3).sim;
    let blind = sim.step(60).and_then(|()| sim.snapshot(0)).unwrap();
    sim.reset(2).and(sim.observe(Observation::Contacts)).and(sim.observe(Observation::Accelerations)).unwrap();
    assert_refused(force(sim, 1), &format!("environment 1: {UNOBSERVED}"));
    assert_refused(sim.query(.., &Query::contacts()), UNOBSERVED);
    assert_refused(sim.query(0, &Query::accelerations(body)), UNOBSERVED);
    assert_refused(sim.query_into(0, &Query::contact_forces(body), upload(&[Vec3::ONE]).slice(..)), UNOBSERVED);
    assert_eq!(force(sim, 2).unwrap(), Vec3::ZERO);

    let saved = Snapshot::from_bytes(&sim.snapshot([2, 0]).unwrap().to_bytes().unwrap()).unwrap();
    let revived = &mut Simulation::from_snapshot(gpu(), &saved).unwrap();
    assert_eq!(force(revived, 0).unwrap(), Vec3::ZERO);
    assert_refused(force(revived, 1), UNOBSERVED);
    sim.copy_env(0, 2).and(sim.reset(1)).unwrap();
    assert_refused(force(sim, 2), UNOBSERVED);
    assert_eq!(force(sim, 1).unwrap(), Vec3::ZERO);

    sim.step(1).and(sim.restore_into(1, &blind)).unwrap();
    assert_near_vector("weight", force(sim, 0).unwrap(), 2.0 * G * Vec3::Y, 0.1);
    assert_refused(force(sim, 1), UNOBSERVED);
}

#[test]
fn a_body_that_fell_asleep_unobserved_reads_its_weight_after_one_step() {
    for mut scene in [Scene::new(), soft_scene(FrictionCone::Pyramidal)] {
        scene.settings.sleep = Sleep::on();
        scene.add_collider(Collider::plane());
        let body = scene.add_body(body_at(0.1 * Vec3::Y, cube(0.1)).mass(1.0));
        for (mut run, mut unobserved) in key_runs(&scene).zip(key_runs(&scene)) {
            assert!(run.steps(500).of(body).is_asleep());
            run.sim.observe(Observation::Contacts).unwrap();
            for _ in 0..2 {
                assert!(run.steps(1).of(body).is_asleep());
                let force = run.sim.query(0, &Query::contact_forces(body)).unwrap().values()[0];
                assert_near_vector("weight", force, G * Vec3::Y, 0.02 * G);
            }
            unobserved.steps(502);
            let [found, expected] = [&mut run, &mut unobserved].map(|own| {
                own.sim.apply_impulse(.., body, Vec3::X).unwrap();
                bits(&own.steps(20).0, 0)
            });
            assert!(found == expected, "observing changed the result");
        }
    }
}

#[test]
fn joints_that_fell_asleep_unobserved_bear_their_loads_beside_a_body_that_is_awake() {
    for mut scene in [Scene::new(), soft_scene(FrictionCone::Pyramidal)] {
        scene.settings.sleep = Sleep::on();
        let hung = [true, false].map(|articulated| {
            let bob = scene.add_body(lump(f32::from(articulated) * Vec3::X, 2.0, 0.01));
            (bob, scene.add_joint(Joint::spherical(None, bob).child_anchor(Vec3::Y).articulated(articulated)))
        });
        scene.add_body(lump(9.0 * Vec3::Z, 1.0, 1.0));
        for mut run in key_runs(&scene) {
            let state = run.seconds(2.0);
            assert!(hung.iter().all(|&(bob, _)| state.of(bob).is_asleep()));
            run.sim.observe(Observation::JointForces).unwrap();
            run.steps(1);
            for own in run.sim.query(0, &Query::joint_forces(..)).unwrap().values() {
                assert_near_vector("load", own.force, 2.0 * G * Vec3::Y, 0.02 * G);
            }
        }
    }
}

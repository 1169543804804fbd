//! Readings: many things in one row, with one submit and one wait.

use crate::prelude::*;

#[test]
fn a_row_has_what_the_separate_queries_give() {
    let scene = catalogue::ant_on_ground();
    let torso = nth_body(&scene, 0);
    let scan =
        Probes::height_scan([5, 4], Vec2::splat(0.3), 9.0).on(torso).upright(scene.settings.up()).only_fixed(true);
    let readings = [
        Reading::joint_positions(..),
        Reading::joint_velocities(..).scale(0.5).clip(-0.2, 0.3),
        Reading::ray_distances(scan.clone()),
        Reading::contact_wrenches(..),
        Reading::of_bodies("mass", ..),
        Reading::steps(),
    ];
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 70);
        run.sim.observe(Observation::Contacts).unwrap();
        run.sim.set_mass(.., torso, Values::noisy(&[1.0], Noise::uniform([0.5]), 3)).unwrap();
        run.sim.set_actions(.., Values::noisy(&[0.0], Noise::uniform([0.1]), 4)).unwrap();
        run.steps(60);
        let (query, widths) = (Query::readings(readings.clone()), run.sim.groups()[0].widths(&readings).unwrap());
        let (rows, target) =
            (run.sim.query(.., &query).unwrap(), upload(&vec![0f32; 70 * widths.iter().sum::<usize>()]));
        run.sim.query_into(.., &query, target.slice(..)).unwrap();
        assert_eq!(download::<f32>(&target), rows.values());
        for env in [0, 69] {
            let mut rest = rows.env(env).unwrap();
            let parts = Vec::from_iter(widths.iter().map(|&width| rest.split_off(..width).unwrap()));
            let axes = run.sim.query(env, &Query::joint_states(..)).unwrap();
            assert_eq!(parts[0], Vec::from_iter(axes.values().iter().map(|axis| axis.position)));
            assert_eq!(
                parts[1],
                Vec::from_iter(axes.values().iter().map(|axis| (0.5 * axis.velocity).clamp(-0.2, 0.3)))
            );
            let hits = run.sim.query(env, &Query::ray_hits(scan.clone())).unwrap();
            parts[2]
                .iter()
                .zip(hits.values())
                .for_each(|(&own, hit)| assert_near("a ray", own, hit.unwrap().distance, 1e-6));
            let forces = run.sim.query(env, &Query::contact_forces(..)).unwrap();
            assert!(forces.values().iter().any(|force| force.length() > 0.1));
            for (wrench, &force) in parts[3].chunks(6).zip(forces.values()) {
                assert_near_vector("a force", Vec3::from_slice(&wrench[3..]), force, 1e-3);
            }
            let masses = run.sim.query(env, &Query::mass_properties(..)).unwrap();
            assert_eq!(parts[4], Vec::from_iter(masses.values().iter().map(|own| own.mass)));
            assert_eq!(parts[5], [60.0]);
        }
    }
}

#[test]
fn a_scan_looks_down_whichever_axis_is_up() {
    for up in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_Y] {
        let mut scene = Scene::with_settings(Settings::default().gravity(-9.0 * up + 0.5));
        scene.add_collider(Collider::new(Shape::Plane { normal: up }));
        let drone =
            scene.add_body(Body::kinematic().position(2.0 * up).rotation(Quat::from_scaled_axis(vec3(0.2, 0.3, 0.4))));
        let scan = Probes::height_scan([3, 2], Vec2::ONE, 5.0).on(drone).upright(up);
        let query = Query::readings(
            [scan, Probes::lidar(4, &[0.0], 5.0).posed(up, Quat::IDENTITY)].map(Reading::ray_distances),
        );
        let distances = Simulation::new(gpu(), &scene, 1).unwrap().query(0, &query).unwrap();
        distances.values()[..6].iter().for_each(|&distance| assert_near("the height", distance, 2.0, 1e-5));
        assert_eq!(distances.values()[6..], [5.0; 4]);
    }
}

/// The counts are a device's, so this has one to itself.
#[test]
fn held_calls_share_one_submit_and_one_wait_and_outlast_growth() {
    let (scene, own) = (heap(12), device_with(gpu().device().features(), wgpu::Limits::default()));
    let query = Query::sensors(scene.bodies().map(|(body, _)| Sensor::new(SensorKind::Position, body)));
    let [held, plain] = [true, false].map(|holds| {
        let mut sim = Simulation::builder(&scene, 3).contact_capacity(if holds { 1 } else { 200 }).build(&own).unwrap();
        sim.hold_submits(holds).unwrap();
        let (mut rows, mut fewest) = (Vec::new(), [u64::MAX; 2]);
        for turn in 0..20 {
            let before = own.traffic();
            sim.set_force(.., .., Values::noisy(&[Vec3::ZERO], Noise::normal([9.0]), turn)).unwrap();
            sim.step(3).unwrap();
            sim.reset(Vec::from_iter((turn == 12).then_some(1))).unwrap();
            rows.extend_from_slice(sim.query(.., &query).unwrap().values());
            fewest = [0, 1].map(|count| fewest[count].min(own.traffic()[count] - before[count]));
        }
        assert!(sim.groups()[0].contact_capacity() > 4);
        (rows, fewest)
    });
    assert!(held.0 == plain.0);
    assert!(held.1[0] == 1 && held.1[1] <= 1 && plain.1[0] == 3, "{:?} and {:?}", held.1, plain.1);
}

#[test]
fn a_bad_reading_is_refused_by_name() {
    let scene = catalogue::pyramid(2);
    let (mut sim, body) = (Simulation::new(gpu(), &scene, 2).unwrap(), nth_body(&scene, 0));
    for (reading, cause) in [
        (Reading::of_bodies("friction", ..), "must be one of mass"),
        (Reading::contact_wrenches(..), "not observed"),
        (Reading::spatial_inertias([body, body]), "list it once"),
        (Reading::steps().clip(1.0, 0.0), "clip"),
        (Reading::steps().scale(f32::NAN), "scale"),
        (Reading::steps().noise(Noise::uniform([1.0, 2.0])), "spreads"),
        (Reading::ray_distances(Probes::per_env(1, vec![Ray::new(Vec3::ZERO, Vec3::X, 1.0); 2])), "the same"),
    ] {
        assert_refused(sim.query(.., &Query::readings([reading])), cause);
    }
}

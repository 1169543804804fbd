//! Contact sensors: what they count, the forces that they sum, and the times that they keep.

use crate::prelude::*;
use ContactReading::*;

fn both_models() -> [Scene; 2] {
    [Scene::with_settings(Settings::default().time_step(0.005)), soft_scene(FrictionCone::Elliptic)]
}

fn read(run: &mut Run, contacts: Contacts) -> Vec<f32> {
    run.sim.query(0, &Query::sensors([Sensor::contact(contacts)])).unwrap().values().to_vec()
}

#[test]
fn each_side_of_a_stack_feels_what_it_is_against() {
    for mut scene in both_models() {
        let floor = scene.add_collider(Collider::plane());
        let lower = scene.add_body(body_at(0.1 * Vec3::Y, cube(0.1)).mass(3.0));
        let ball = scene.add_body(body_at(vec3(0.02, 0.25, 0.0), Collider::ball(0.05)).mass(1.0));
        let skin = scene.colliders_of(ball).unwrap()[0];
        for mut run in key_runs(&scene) {
            run.sim.observe(Observation::Contacts).unwrap();
            run.seconds(0.6);
            for (contacts, found, weight) in [
                (Contacts::of([lower]).against([floor]), 4.0, 4.0),
                (Contacts::of([lower]).against([skin]), 1.0, -1.0),
                (Contacts::of([lower]), 5.0, 3.0),
                (Contacts::of([lower, ball]), 5.0, 4.0),
                (Contacts::of([floor]).against([ball]), 0.0, 0.0),
                (Contacts::default().against([ball]), 1.0, -1.0),
            ] {
                let values = read(&mut run, contacts);
                assert_eq!(values[0], found);
                assert_near_vector("the force", Vec3::from_slice(&values[1..]), weight * G * Vec3::Y, 0.05);
            }
            let values = read(&mut run, Contacts::of([skin]).readings([Normal, Distance, Point]));
            assert_near_vector("the normal", Vec3::from_slice(&values), -Vec3::Y, 2e-3);
            assert_near("the distance", values[3], 0.0, 1e-3);
            assert_near_vector("the point", Vec3::from_slice(&values[4..]), vec3(0.02, 0.2, 0.0), 2e-3);
            let untracked = Query::sensors([Sensor::contact(Contacts::of([ball]).readings([AirTime]))]);
            assert_refused(run.sim.query(0, &untracked), "add it to the scene");
        }
    }
}

#[test]
fn times_and_forces_are_kept_at_every_step_of_a_long_call() {
    for mut scene in both_models() {
        let floor = scene.add_collider(Collider::plane());
        let ball = scene.add_body(body_at((0.1 + 0.5 * G * 0.04) * Vec3::Y, Collider::ball(0.1)).mass(2.0));
        let timers =
            Contacts::of([ball]).against([floor]).readings([AirTime, ContactTime, LastAirTime, LastContactTime]);
        let history = Contacts::of([ball]).readings([ForceHistory]).history(64);
        scene.sensors.extend([timers.clone(), history.clone()].map(Sensor::contact));
        assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
        let step = scene.settings.time_step;
        for mut run in key_runs(&scene) {
            let assert_times = |run: &mut Run, expected: [f32; 4]| {
                let times = read(run, timers.clone()).into_iter().zip(expected);
                times.for_each(|(time, expected)| assert_near("a time", time, expected, 2.01 * step));
            };
            run.seconds(0.1);
            assert_times(&mut run, [0.1, 0.0, 0.0, 0.0]);
            let early = run.sim.snapshot(..).unwrap().to_bytes().unwrap();
            let landed = run.seconds(0.2).of(ball);
            assert_times(&mut run, [0.0, 0.1, 0.2, 0.0]);
            // The history reaches back to before the landing, so it has all the impulse.
            let forces = read(&mut run, history.clone());
            let impulse = forces.iter().skip(1).step_by(3).sum::<f32>() * step;
            assert_near("the impulse", impulse, 2.0 * (0.3 * G + landed.linear_velocity.y), 0.01);
            assert_eq!(forces[..3], read(&mut run, Contacts::of([ball]).readings([Force])));
            assert_eq!(forces[3 * 63 + 1], 0.0);

            run.sim.set_linear_velocity(.., ball, 3.0 * Vec3::Y).unwrap();
            run.seconds(0.2);
            assert_times(&mut run, [0.2, 0.0, 0.2, 0.1]);
            run.sim.restore(&Snapshot::from_bytes(&early).unwrap()).unwrap();
            run.seconds(0.2);
            assert_eq!(read(&mut run, history.clone()), forces);
            run.sim.reset(..).unwrap();
            assert_eq!(read(&mut run, timers.clone()), [0.0; 4]);
            assert_refused(run.sim.remove_collider(floor), "tracked by a contact sensor");
            assert_refused(run.sim.remove_body(ball), "tracked by a contact sensor");
        }
    }
}

#[test]
fn time_in_contact_goes_on_through_growth_and_sleep() {
    for mut scene in both_models() {
        scene.settings.sleep = Sleep::on();
        scene.add_collider(Collider::plane());
        let cubes = Vec::from_iter((0..6).map(|at| scene.add_body(body_at(vec3(at as f32, 0.1, 0.0), cube(0.1)))));
        scene.sensors.push(Sensor::contact(Contacts::of([cubes[5]]).readings([ContactTime])));
        let mut sim = ARRANGEMENTS[2].builder(&scene, 1).contact_capacity(1).build(gpu()).unwrap();
        for _ in 0..3 {
            sim.step((0.5 / scene.settings.time_step).round() as u64).and_then(|()| sim.wait()).unwrap();
        }
        assert!(sim.read().unwrap().body(0, cubes[5]).unwrap().is_asleep());
        assert_near("the time", sim.query(0, &Query::sensors(&scene.sensors)).unwrap().values()[0], 1.5, 0.011);
    }
}

/// Contacts alone are recorded once after a run of steps. With accelerations, the last step is taken by itself.
#[test]
fn contacts_after_a_run_of_steps_are_those_of_its_last_step_through_growth() {
    let mut scene = catalogue::ant_on_ground();
    scene.settings.contact_model = ContactModel::Mujoco;
    let query = Query::readings([Reading::contact_wrenches(..)]);
    let [cramped, apart] = [(1, Observation::Contacts), (60, Observation::Accelerations)].map(|(room, other)| {
        let builder = Arrangement(Schedule::Fused, Plan::Cpu).builder(&scene, 11).contact_capacity(room);
        let mut sim =
            builder.starting_state(|env, _, state| state.position.y += 0.1 * env as f32).build(gpu()).unwrap();
        [Observation::Contacts, other].into_iter().for_each(|own| sim.observe(own).unwrap());
        let mut turn = |steps| {
            sim.step(steps).and_then(|()| sim.step(2)).unwrap();
            sim.query(.., &query).unwrap().values().to_vec()
        };
        Vec::from_iter([1, 5, 3, 20, 7, 4, 40].map(&mut turn))
    });
    assert!(cramped == apart && apart[6].iter().filter(|&&own| own.abs() > 0.1).count() > 22);
}

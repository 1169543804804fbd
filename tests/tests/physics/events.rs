use crate::prelude::*;

fn take_events(run: &mut Run) -> Vec<Event> {
    run.sim.query(0, &Query::events()).unwrap().values().to_vec()
}

fn about(events: &[Event], collider: ColliderHandle) -> Vec<(EventKind, u32)> {
    events.iter().filter(|event| event.colliders.contains(&collider)).map(|event| (event.kind, event.step)).collect()
}

#[test]
fn sensors_and_solver_groups_detect_without_pushing() {
    use EventKind::{Begin, End};
    let mut scene = weightless();
    let gate = scene.add_collider(cube(0.5).position(2.0 * Vec3::X).sensor(true));
    let ghost = scene.add_collider(cube(0.5).position(5.0 * Vec3::X).solver_groups(CollisionGroups::NONE));
    let beam = scene.add_collider(Collider::cuboid(0.005, 1.0, 1.0).position(vec3(10.5, 0.0, 9.0)).sensor(true));
    let door = scene.add_collider(cube(0.5).position(vec3(2.0, 0.0, 5.0)).sensor(true));
    let runner = scene.add_body(body_at(Vec3::ZERO, Collider::ball(0.225)).linear_velocity(3.0 * Vec3::X));
    scene.add_body(body_at(9.0 * Vec3::Z, Collider::ball(0.02)).linear_velocity(60.0 * Vec3::X));
    scene.add_body(Body::kinematic().position(5.0 * Vec3::Z).linear_velocity(3.0 * Vec3::X).collider(cube(0.225)));
    for mut run in runs(&scene) {
        run.sim.observe(Observation::Events).unwrap();
        run.steps(40);
        let inside = run.sim.query(0, &Query::contacts()).unwrap();
        assert_eq!(inside.values().len(), 2);
        assert!(
            inside
                .values()
                .iter()
                .all(|contact| contact.is_sensor && contact.force == Vec3::ZERO && contact.distance < -0.2)
        );
        assert_eq!(run.steps(90).of(runner).linear_velocity, 3.0 * Vec3::X);

        // At 5 cm a step, the runner overlaps the gate from 1.275 m to 2.725 m.
        let events = take_events(&mut run);
        assert_eq!(about(&events, gate), [(Begin, 26), (End, 55)]);
        assert_eq!(about(&events, door), [(Begin, 26), (End, 55)]);
        assert_eq!(about(&events, ghost), [(Begin, 86), (End, 115)]);
        assert_eq!(about(&events, beam), [(Begin, 11), (End, 12)]);
        assert!(events.iter().all(|event| event.is_sensor != event.colliders.contains(&ghost)));
        assert!(events.is_sorted_by_key(|event| event.step) && take_events(&mut run).is_empty());
    }
}

#[test]
fn one_long_call_loses_no_event() {
    let scene = heap(27);
    for arrangement in key_arrangements() {
        let start = |room| {
            arrangement.builder(&scene, 2).contact_capacity(room).observe(Observation::Events).build(gpu()).unwrap()
        };
        let (mut long, mut short) = (start(0), start(500));
        long.step(90).unwrap();
        let (mut expected, mut touching) = (Vec::new(), Vec::new());
        for step in 1..=90 {
            short.step(1).unwrap();
            let events = short.query(.., &Query::events()).unwrap();
            let now = Vec::from_iter(
                short.query(1, &Query::contacts()).unwrap().values().iter().map(|contact| contact.colliders),
            );
            let of_kind = |kind| {
                Vec::from_iter(
                    events
                        .env(1)
                        .unwrap()
                        .iter()
                        .filter(|event| (event.kind, event.step) == (kind, step))
                        .map(|event| event.colliders),
                )
            };
            let only_in = |a: &[_], b: &[_]| Vec::from_iter(a.iter().copied().filter(|pair| !b.contains(pair)));
            assert_eq!(of_kind(EventKind::Begin), only_in(&now, &touching));
            assert_eq!(of_kind(EventKind::End), only_in(&touching, &now));
            expected.extend_from_slice(events.env(1).unwrap());
            touching = now;
        }
        assert!(expected.len() > 150, "only {} events", expected.len());
        for env in [1, 0] {
            assert!(long.query(env, &Query::events()).unwrap().values() == expected, "{arrangement:?}");
        }
    }
}

#[test]
fn a_contact_at_rest_ends_only_when_a_collider_goes() {
    let mut scene = catalogue::ground();
    let bodies = [0.0, 2.0, 4.0, 6.0].map(|x| scene.add_body(body_at(vec3(x, 0.5, 0.0), cube(0.5))));
    let colliders = bodies.map(|body| scene.colliders_of(body).unwrap()[0]);
    for mut run in runs(&scene) {
        run.sim.observe(Observation::Events).unwrap();
        run.sim.step(30).unwrap();
        let mut events = take_events(&mut run);
        run.sim.set_position(.., bodies[0], 9.0 * Vec3::Y).unwrap();
        run.sim.step(1).unwrap();
        run.sim.set_enabled(.., bodies[1], false).unwrap();
        run.sim.remove_body(bodies[2]).unwrap();
        run.sim.step(1).unwrap();
        // This takes only the first event. The rest must still name the removed collider, whose slot goes to the new one.
        let first = upload(&[0u32; 8]);
        run.sim.query_into(.., &Query::events(), first.slice(..)).unwrap();
        assert_eq!(download::<u32>(&first), [3, 0, 0, 0, 1, 0, 31, 0]);
        run.sim.add_body(.., body_at(Vec3::splat(50.0), cube(0.5))).unwrap();
        let slots = Vec::from_iter(
            run.sim.groups()[0].scene().colliders().map(|own| run.sim.groups()[0].collider_id(own.0).unwrap()),
        );
        assert!(slots.contains(&3), "unread events hold the slot: {slots:?}");
        run.sim.step(20).unwrap();
        events.extend(take_events(&mut run));
        let whole = [(EventKind::Begin, 1), (EventKind::End, 32)];
        assert_eq!(colliders.map(|collider| about(&events, collider)), [&whole[..1], &whole, &whole, &whole[..1]]);
    }
}

/// The ball's pairs come and go ahead of the sleeper's in the list, which moves the sleeper's contact slot.
#[test]
fn a_sleeper_stays_in_its_sensor_while_other_pairs_come_and_go() {
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::ZERO).sleep(Sleep::on()));
    scene.add_body(body_at(5.0 * Vec3::Z, Collider::ball(0.1)).linear_velocity(2.0 * Vec3::X));
    for post in 2..5 {
        scene.add_collider(cube(0.2).position(vec3(1.5 * post as f32, 0.0, 5.31)));
    }
    let zone = scene.add_collider(cube(1.0).sensor(true));
    let sleeper = scene.add_body(body_at(0.9 * Vec3::X, Collider::ball(0.3)));
    for mut run in key_runs(&scene) {
        run.sim.observe(Observation::Events).unwrap();
        assert!(run.seconds(1.0).of(sleeper).is_asleep());
        for _ in 0..30 {
            run.seconds(0.1);
            let contacts = run.sim.query(0, &Query::contacts()).unwrap();
            assert_eq!(contacts.values().len(), 1);
            assert_near("the depth", contacts.values()[0].distance, -0.4, 1e-4);
        }
        assert_eq!(about(&take_events(&mut run), zone), [(EventKind::Begin, 1)]);
    }
}

#[test]
fn events_tell_where_and_how_hard_pass_thresholds_and_include_breaks() {
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::ZERO).event_threshold(1.0));
    scene.add_collider(Collider::plane().user_data(u64::MAX));
    let thrown = [(0.0, 3.0, None), (2.0, 0.5, None), (4.0, 0.5, Some(0.1)), (6.0, 9.0, Some(f32::INFINITY))];
    for (number, (x, speed, threshold)) in (1..).zip(thrown) {
        let mut ball = Collider::ball(0.25).user_data(number);
        ball.event_threshold = threshold;
        scene.add_body(
            body_at(vec3(x, 0.353, 1.0), ball).mass(2.0).linear_velocity(-speed * Vec3::Y).user_data(number << 40),
        );
    }
    let pulled = scene.add_body(lump(vec3(0.0, 5.0, 9.0), 1.0, 1.0).force(50.0 * Vec3::X).user_data(7));
    let weld = scene.add_joint(Joint::fixed(None, pulled).child_anchor(0.5 * Vec3::Z).break_force(20.0));
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    for mut run in runs(&scene) {
        run.sim.observe(Observation::Events).unwrap();
        run.steps(30);
        let events = take_events(&mut run);
        let [broken, hard, soft] = events[..] else { panic!("{events:#?}") };
        assert_eq!(
            (broken.kind, broken.joint, broken.body_data, broken.step),
            (EventKind::Break, Some(weld), [0, 7], 1)
        );
        assert_near_vector("where it broke", broken.point, vec3(0.0, 5.0, 9.5), 0.01);
        assert_near_vector("how it pulled", broken.normal * broken.impulse, -50.0 / 60.0 * Vec3::X, 0.05);
        for (own, number, x, speed) in [(hard, 1, 0.0, 3.0), (soft, 3, 4.0, 0.5)] {
            assert_eq!(
                (own.kind, own.collider_data, own.body_data),
                (EventKind::Begin, [number, u64::MAX], [number << 40, 0])
            );
            assert_near_vector("the point", own.point, vec3(x, 0.0, 1.0), 0.005);
            assert_near_vector("the normal", own.normal, Vec3::NEG_Y, 1e-5);
            assert_near("the speed", own.speed, speed, 1e-3);
            assert_near("the impulse", own.impulse, 2.0 * speed, 0.05 * speed);
        }
    }
}

#[test]
fn an_events_point_is_where_the_two_met_however_far_they_go_on_in_that_step() {
    let mut scene = weightless();
    scene.add_collider(Collider::plane());
    scene.add_collider(Collider::cuboid(1.0, 1.0, 1.0).position(vec3(0.0, 9.0, 0.0)).sensor(true));
    let mut places = Vec::new();
    for (velocity, restitution) in
        [(vec3(0.0, -30.0, 0.0), 0.9), (vec3(30.0, -3.0, 0.0), 0.0), (vec3(-11.0, -17.0, 0.0), 0.6)]
    {
        for steps in [2.1, 2.55, 2.93] {
            places.push(vec3(0.0, 0.0, 2.0 * places.len() as f32));
            let start = places[places.len() - 1] + 0.25 * Vec3::Y - velocity * steps / 60.0;
            let ball = Collider::ball(0.25).restitution(restitution);
            scene.add_body(body_at(start, ball).linear_velocity(velocity).user_data(places.len() as u64));
        }
    }
    places.push(vec3(-1.0, 9.0, 0.3));
    let bullet = body_at(vec3(-12.0, 9.0, 0.3), Collider::ball(0.25)).linear_velocity(300.0 * Vec3::X);
    scene.add_body(bullet.user_data(places.len() as u64));
    for mut run in runs(&scene) {
        run.sim.observe(Observation::Events).unwrap();
        run.steps(5);
        let events = take_events(&mut run);
        let begun = Vec::from_iter(events.iter().filter(|own| own.kind == EventKind::Begin));
        assert_eq!(begun.len(), places.len(), "{events:#?}");
        for own in begun {
            let number = own.body_data[0].max(own.body_data[1]) as usize;
            assert_near_vector(own, own.point, places[number - 1], 0.005);
        }
        events.iter().filter(|own| !own.is_sensor).for_each(|own| assert_near(own, own.point.y, 0.0, 0.005));
    }
}

#[test]
fn unread_events_keep_the_user_data_of_removed_bodies_through_a_snapshot_file() {
    let mut sim = ARRANGEMENTS[0].builder(&catalogue::ground(), 1).build(gpu()).unwrap();
    sim.observe(Observation::Events).unwrap();
    for number in [41, 42, 43] {
        let ball = body_at(0.25 * Vec3::Y, Collider::ball(0.25).user_data(number << 50)).user_data(number);
        let ball = sim.add_body(.., ball).unwrap();
        sim.step(1).and_then(|()| sim.remove_body(ball)).and_then(|()| sim.step(1)).unwrap();
    }
    let saved = tumble::Snapshot::from_bytes(&sim.snapshot(..).unwrap().to_bytes().unwrap()).unwrap();
    let mut loaded = Simulation::from_snapshot(gpu(), &saved).unwrap();
    loaded.add_body(.., body_at(5.0 * Vec3::Y, Collider::ball(0.25)).user_data(44)).unwrap();
    let events = loaded.query(0, &Query::events()).unwrap();
    let data = Vec::from_iter(events.values().iter().map(|own| (own.body_data[0], own.collider_data[0] >> 50)));
    assert_eq!(data, [41, 41, 42, 42, 43, 43].map(|number| (number, number)));
}

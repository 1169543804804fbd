//! The layouts that docs/gpu-buffers.md promises.

use crate::prelude::*;

#[test]
fn values_and_masks_from_buffers_act_like_those_from_the_host() {
    let scene = heap(14);
    let bodies = [nth_body(&scene, 5), nth_body(&scene, 0)];
    let mask = [true, false, true, true, false];
    let numbers = |count: usize| Vec::from_iter((0..count).map(|index| 0.3 + 0.01 * index as f32));
    let [mut host, mut device] = [(); 2].map(|()| ARRANGEMENTS[0].start_batch(&scene, 5));

    let poses = Vec::from_iter(numbers(70).chunks(7).map(|row| (Vec3::from_slice(row), Quat::from_slice(&row[3..]))));
    host.sim.set_pose(mask, bodies, poses).unwrap();
    host.sim.set_torque([4, 1], bodies, bytemuck::cast_slice::<f32, Vec3>(&numbers(12))).unwrap();
    host.sim.set_mass(.., bodies, numbers(10)).unwrap();
    host.sim.set_kind(2..4, bodies[0], [BodyKind::Kinematic, BodyKind::Fixed]).unwrap();
    host.sim.set_enabled(0..2, bodies[1], [false, true]).unwrap();
    let source = host.steps(5).0;
    host.sim.reset_to(3, .., source.bodies(0).unwrap()).unwrap();

    let padded = upload(&[vec![f32::NAN], numbers(12)].concat());
    device.sim.set_pose(&upload(&mask.map(u32::from)), bodies, &upload(&numbers(70))).unwrap();
    device.sim.set_torque([4, 1], bodies, padded.slice(4..)).unwrap();
    gpu().queue().write_buffer(&padded, 0, &[0xff; 52]);
    device.sim.set_mass(.., bodies, &upload(&numbers(10))).unwrap();
    device.sim.set_kind(2..4, bodies[0], &upload(&[1u32, 0])).unwrap();
    device.sim.set_enabled(0..2, bodies[1], &upload(&[0u32, 7])).unwrap();
    device.steps(5);
    let states = device.sim.groups()[0].state_buffer().clone();
    device.sim.reset_to(Envs::masked(3..4, upload(&[1u32]).slice(..)), .., states.slice(..14 * 64)).unwrap();

    let (expected, found) = (host.steps(20).0, device.steps(20).0);
    let (shown, statuses) =
        (download::<BodyState>(&states), download::<[u32; 8]>(device.sim.groups()[0].status_buffer()));
    for env in 0..5 {
        assert!(bits(&found, env) == bits(&expected, env), "environment {env}");
        assert_eq!(&shown[14 * env..][..14], found.bodies(env).unwrap());
        assert_eq!(
            statuses[env][..4],
            [if env == 3 { 20 } else { 25 }, 0, found.status(env).unwrap().contact_slots, 0]
        );
    }
}

#[test]
fn queries_into_buffers_agree_with_those_to_the_host() {
    let scene = heap(14);
    let [mut host, mut device] = [(); 2].map(|()| {
        let builder = ARRANGEMENTS[0].builder(&scene, 4).starting_state(kick).contact_capacity(200);
        let mut sim = builder.observe(Observation::Events).observe(Observation::Accelerations).build(gpu()).unwrap();
        sim.step(40).and_then(|()| sim.wait()).map(|()| sim).unwrap()
    });
    let ids = |sim: &Simulation, pair: [ColliderHandle; 2]| pair.map(|one| sim.groups()[0].collider_id(one).unwrap());

    let target = upload(&[Vec3::NAN; 28]);
    device.query_into([3, 1], &Query::contact_forces(..), target.slice(..)).unwrap();
    let forces = host.query(.., &Query::contact_forces(..)).unwrap();
    assert_eq!(download::<Vec3>(&target), [forces.env(3).unwrap(), forces.env(1).unwrap()].concat());
    device.query_into(2, &Query::accelerations(..), target.slice(..)).unwrap();
    let accelerations = host.query(2, &Query::accelerations(..)).unwrap();
    assert_eq!(
        download::<Vec3>(&target),
        Vec::from_iter(accelerations.values().iter().flat_map(|one| [one.linear, one.angular]))
    );
    assert_refused(device.query_into(.., &Query::contact_forces(..), target.slice(..)), "it must be 672");

    let target = upload(&[0u32; 4 + 100 * 16]);
    device.query_into(2, &Query::contacts(), target.slice(..)).unwrap();
    let words = download::<u32>(&target);
    let touching = Vec::from_iter(words[4..].chunks(16).take(words[0] as usize).filter(|entry| entry[3] & 1 == 1));
    let contacts = host.query(2, &Query::contacts()).unwrap();
    assert!(touching.len() == contacts.values().len() && touching.len() > 8);
    for (entry, contact) in touching.into_iter().zip(contacts.values()) {
        let expected = [contact.point.extend(contact.distance), contact.normal.extend(0.0), contact.force.extend(0.0)];
        assert_eq!((&entry[..2], &entry[4..]), (&ids(&host, contact.colliders)[..], bytemuck::cast_slice(&expected)));
    }

    // With room for five, the rest wait for the next call.
    let events = host.query(2, &Query::events()).unwrap();
    let word = |event: &Event| {
        [&ids(&host, event.colliders)[..], &[event.step, u32::from(event.kind == EventKind::Begin)]].concat()
    };
    let (mut expected, mut found) = (Vec::from_iter(events.values().iter().map(word)), Vec::new());
    while found.len() < expected.len() {
        device.query_into(2, &Query::events(), target.slice(..16 * 6)).unwrap();
        let rows = download::<[u32; 4]>(&target);
        assert_eq!(rows[0][0] as usize, expected.len() - found.len());
        found.extend(rows[1..6].iter().take(rows[0][0] as usize).map(|row| row.to_vec()));
    }
    expected.sort();
    found.sort();
    assert!(found == expected && found.len() > 10);
    let left = device.query(.., &Query::events()).unwrap();
    assert_eq!([1, 2].map(|env| left.env(env).unwrap().is_empty()), [false, true]);
}

#[test]
fn a_control_loop_creates_no_buffer_or_bind_group() {
    // Its own handle to the shared device counts only what this test makes.
    let counted = Gpu::from_device(gpu().device().clone(), gpu().queue().clone()).unwrap();
    let mut sim =
        Simulation::builder(&catalogue::pyramid(2), 500).observe(Observation::Contacts).build(&counted).unwrap();
    let states = sim.groups()[0].state_buffer().clone();
    let (torques, mask, forces) = (upload(&[Vec3::Y; 1500]), upload(&[1u32; 500]), upload(&[Vec3::ZERO; 1500]));
    let totals = Vec::from_iter((0..20).map(|turn| {
        sim.set_force(.., .., vec![Vec3::X; 1500]).unwrap();
        sim.set_torque(.., .., &torques).unwrap();
        sim.step(2).unwrap();
        sim.query_into(.., &Query::contact_forces(..), forces.slice(..)).unwrap();
        sim.reset(turn..2 * turn + 1).unwrap();
        sim.reset(&mask).unwrap();
        sim.set_friction(turn, .., 0.4).unwrap();
        sim.read().unwrap();
        counted.resources_created()
    }));
    assert!(totals[0] > 0 && totals[1..].iter().all(|&total| total == totals[1]), "{totals:?}");
    assert!(*sim.groups()[0].state_buffer() == states, "the state buffer has moved");
}

#[test]
fn a_destroyed_buffer_is_an_error_that_harms_nothing() {
    let scene = catalogue::pyramid(2);
    let (mut run, gone) = (ARRANGEMENTS[0].start(&scene), upload(&[Vec3::X; 3]));
    gone.destroy();
    assert_refused(run.sim.apply_impulse(.., .., &gone), "destroyed");
    assert_refused(run.sim.add_body(gone.slice(..4), Body::dynamic()), "destroyed");
    assert!(*run.sim.groups()[0].scene() == scene);
    run.sim.reset(..).unwrap();
    assert_eq!(bits(&run.steps(9).0, 0), bits(&ARRANGEMENTS[0].start(&scene).steps(9).0, 0));
}

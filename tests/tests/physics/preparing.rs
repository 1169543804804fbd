//! What is declared ahead compiles nothing later, and can be done inside a recording.

use crate::prelude::*;

fn own_device() -> Gpu {
    device_with(wgpu::Features::SHADER_INT64, wgpu::Limits::default())
}

fn bouncy(at: Vec3) -> Body {
    body_at(at, Collider::capsule(0.1, 0.2).restitution(0.5))
}

/// One frame of a game, in which things come and go.
fn play(sim: &mut Simulation, frame: usize, spawned: &mut Vec<BodyHandle>) -> Result<(), Error> {
    let scene = sim.groups()[0].scene();
    let (first, top) = (nth_body(scene, 0), nth_body(scene, 5));
    let collider = scene.colliders_of(first)?[0];
    match frame {
        1..=6 => spawned.push(sim.add_body(.., bouncy(vec3(0.1 * frame as f32, 2.5 + 0.7 * frame as f32, 0.1)))?),
        8 => sim.add_joint(.., Joint::spherical(spawned[0], spawned[1])).map(drop)?,
        9 => sim.set_friction(.., collider, 0.1)?,
        10 => sim.set_half_extents(.., collider, Vec3::splat(0.45))?,
        11 => sim.set_kind(.., top, BodyKind::Kinematic)?,
        12 => sim.set_mass(.., first, 3.0)?,
        14 => sim.remove_body(spawned[1])?,
        16 => spawned.push(sim.add_body(.., bouncy(vec3(3.0, 0.4, 0.0)))?),
        _ => {}
    }
    sim.step(3)
}

fn needs() -> Needs {
    let mut pair = Scene::new();
    let [a, b] = [0.0, 1.0].map(|y| pair.add_body(bouncy(y * Vec3::Y)));
    pair.add_joint(Joint::spherical(a, b));
    Needs::new().prefab(&pair).setters().room(8, 8, 2).query(&Query::events())
}

#[test]
fn a_prepared_level_compiles_nothing_and_its_recorded_edits_give_the_bits_of_submitted_ones() {
    let (scene, needs) = (catalogue::pyramid(3), needs());
    for arrangement in key_arrangements() {
        let (device, mut reports) = (own_device(), Vec::new());
        let builder = |slots| arrangement.builder(&scene, 2).needs(&needs).contact_capacity(slots);
        let reporting = builder(1).on_progress(|own| reports.push(own.fraction()));
        let mut recorded = pollster::block_on(reporting.build_async(&device)).unwrap();
        assert!(reports.len() > 2 && reports.is_sorted() && reports.last() == Some(&1.0), "{reports:?}");
        let (mut submitted, compiled) = (builder(200).build(&device).unwrap(), device.pipelines_compiled());
        let (mut spawned, mut tickets) = ([Vec::new(), Vec::new()], Vec::new());
        for frame in 0..25 {
            let mut commands = device.device().create_command_encoder(&Default::default());
            let mut recording = recorded.record(&mut commands).unwrap();
            play(&mut recording, frame, &mut spawned[0]).unwrap();
            tickets.push(recording.request(1, &Query::events()).unwrap());
            drop(recording);
            device.queue().submit([commands.finish()]);
            play(&mut submitted, frame, &mut spawned[1]).unwrap();
        }
        let [own, expected] = [&mut recorded, &mut submitted].map(|sim| sim.read().unwrap());
        assert_eq!(bits(&own, 1), bits(&expected, 1), "{arrangement:?}");
        assert_eq!(device.pipelines_compiled(), compiled);
        tickets.push(recorded.request(1, &Query::events()).unwrap());
        let gist = |own: &Event| (own.kind, own.step, own.point);
        let late = Vec::from_iter(tickets.into_iter().flat_map(|own| own.take().unwrap().values().to_vec()));
        let all = submitted.query(1, &Query::events()).unwrap();
        assert!(late.len() > 10 && late.iter().map(gist).eq(all.values().iter().map(gist)), "{arrangement:?}");
    }
}

#[test]
fn a_preparation_changes_nothing_until_the_step_at_which_it_is_applied() {
    let (scene, device) = (catalogue::pyramid(3), own_device());
    let outcomes = [0, 9].map(|early| {
        let mut sim = ARRANGEMENTS[0].builder(&scene, 2).starting_state(kick).build(&device).unwrap();
        sim.step(early).unwrap();
        let preparation = sim.prepare(&needs()).unwrap();
        sim.step(10 - early).unwrap();
        pollster::block_on(preparation.ready()).unwrap();
        let (compiled, mut spawned) = (device.pipelines_compiled(), Vec::new());
        sim.apply(preparation).unwrap();
        (0..18).try_for_each(|frame| play(&mut sim, frame, &mut spawned)).unwrap();
        assert_eq!(device.pipelines_compiled(), compiled);
        bits(&sim.read().unwrap(), 1)
    });
    assert_eq!(outcomes[0], outcomes[1]);
}

#[test]
fn a_ticket_tells_of_its_own_moment_and_outlives_its_simulation() {
    let mut scene = weightless();
    let ball = scene.add_body(body_at(Vec3::ZERO, Collider::ball(0.5)).linear_velocity(6.0 * Vec3::X));
    let mut sim = ARRANGEMENTS[0].builder(&scene, 3).build(gpu()).unwrap();
    sim.step(10).unwrap();
    let rays = Query::ray_hits(Probes::new([Ray::new(9.0 * Vec3::X, Vec3::NEG_X, 99.0)]));
    let (state, hits) = (sim.request_state([2, 0]).unwrap(), sim.request(1, &rays).unwrap());
    sim.step(10).and_then(|()| sim.remove_body(ball)).unwrap();
    sim.add_body(.., body_at(Vec3::ZERO, Collider::ball(0.5))).unwrap();
    drop(sim);
    assert_near("the position", state.take().unwrap().body(2, ball).unwrap().position.x, 1.0, 1e-5);
    let hit = pollster::block_on(hits.take_async()).unwrap().env(1).unwrap()[0].unwrap();
    assert_eq!(hit.body, Some(ball));
    assert_near("the distance", hit.distance, 7.5, 1e-5);
}

#[test]
fn a_dropped_encoder_loses_its_steps_and_writes_and_keeps_its_additions() {
    let (scene, needs) = (catalogue::pyramid(3), needs());
    for arrangement in key_arrangements() {
        let outcomes = [true, false].map(|drops| {
            let mut sim = arrangement.builder(&scene, 2).needs(&needs).starting_state(kick).build(gpu()).unwrap();
            sim.step(5).unwrap();
            if drops {
                let mut commands = gpu().device().create_command_encoder(&Default::default());
                let mut recording = sim.record(&mut commands).unwrap();
                recording.set_linear_velocity(.., .., 9.0 * Vec3::Y).and_then(|()| recording.step(4)).unwrap();
                recording.add_body(.., bouncy(4.0 * Vec3::Y)).unwrap();
                let ticket = recording.request_state(..).unwrap();
                drop(recording);
                drop(commands);
                assert!(matches!(ticket.take(), Err(Error::EncoderDropped)));
            } else {
                sim.add_body(.., bouncy(4.0 * Vec3::Y)).unwrap();
            }
            sim.step(40).unwrap();
            (sim.steps(), bits(&sim.read().unwrap(), 1))
        });
        assert_eq!(outcomes[0], outcomes[1], "{arrangement:?}");
    }
}

#[test]
fn shaders_and_pipelines_are_kept_in_a_folder_and_spoilt_ones_are_made_again() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), catalogue::pyramid(2));
    let run = || {
        let device = device_with(wgpu::Features::PIPELINE_CACHE, wgpu::Limits::default());
        device.keep_shaders_in(folder.path()).unwrap();
        let mut sim = ARRANGEMENTS[0].builder(&scene, 1).starting_state(kick).build(&device).unwrap();
        sim.step(9).unwrap();
        bits(&sim.read().unwrap(), 0)
    };
    let first = run();
    let files = Vec::from_iter(folder.path().read_dir().unwrap().map(|own| own.unwrap().path()));
    assert!(!files.is_empty() && run() == first);
    files.iter().for_each(|file| std::fs::write(file, "spoilt").unwrap());
    assert_eq!(run(), first);
}

/// Records some calls and a step, and waits for them.
fn frame<T>(sim: &mut Simulation, calls: impl FnOnce(&mut Simulation) -> Result<T, Error>) -> Result<T, Error> {
    let mut commands = gpu().device().create_command_encoder(&Default::default());
    let mut recording = sim.record(&mut commands)?;
    let outcome = calls(&mut recording);
    let ticket = recording.step(1).and_then(|()| recording.request_state(0))?;
    drop(recording);
    gpu().queue().submit([commands.finish()]);
    assert!(!ticket.take()?.status(0)?.is_behind);
    outcome
}

fn on_the_ground(place: usize) -> Body {
    body_at(vec3(2.0 * place as f32, 0.3, 9.0), Collider::capsule(0.1, 0.2))
}

#[test]
fn declared_room_holds_its_bodies_and_their_contacts_after_fixed_colliders_have_had_it() {
    let (mut scene, needs) = (catalogue::pyramid(3), needs());
    let walls = [1.0, 2.0].map(|x| scene.add_collider(cube(0.4).position(vec3(x, 0.0, -9.0))));
    for arrangement in key_arrangements() {
        let mut sim = arrangement.builder(&scene, 2).needs(&needs).build(gpu()).unwrap();
        let wall = |sim: &mut Simulation, at| sim.add_collider(.., cube(0.4).position(vec3(at as f32, 0.0, 20.0)));
        let added = frame(&mut sim, |sim| (0..8).map(|at| wall(sim, at)).collect::<Result<Vec<_>, _>>()).unwrap();
        assert_refused(frame(&mut sim, |sim| wall(sim, 9)), "no collider slot free");
        frame(&mut sim, |sim| added.iter().chain(&walls).try_for_each(|&own| sim.remove_collider(own))).unwrap();
        let spawn = |sim: &mut Simulation, at| sim.add_body(.., on_the_ground(at));
        let mut bodies = frame(&mut sim, |sim| (0..8).map(|at| spawn(sim, at)).collect::<Result<Vec<_>, _>>()).unwrap();
        assert_refused(frame(&mut sim, |sim| spawn(sim, 8)), "no body slot free");

        // The level's own walls have left slots in the fixed BVH, which a body with two colliders now needs.
        sim.remove_body(bodies.remove(0)).unwrap();
        let pair =
            on_the_ground(9).position(vec3(-5.0, 0.6, 9.0)).collider(Collider::capsule(0.1, 0.2).position(Vec3::X));
        bodies.push(sim.add_body(.., pair).unwrap());
        sim.step(30).unwrap();
        let state = sim.read().unwrap();
        bodies.iter().for_each(|&own| assert_near(own, state.body(1, own).unwrap().position.y, 0.3, 0.01));
    }
}

#[test]
fn new_hulls_come_and_go_for_ever_in_recordings() {
    let rock = |radius| body_at(radius * Vec3::Y, Collider::new(box_hull(Vec3::splat(radius))));
    let (scene, needs) = (catalogue::ground(), Needs::new().body(rock(0.2)).room(5, 5, 0));
    let mut sim = ARRANGEMENTS[0].builder(&scene, 1).needs(&needs).build(gpu()).unwrap();
    let mut alive = std::collections::VecDeque::new();
    for number in 0..400 {
        if alive.len() == 4 {
            let (oldest, radius) = alive.pop_front().unwrap();
            assert_near(number, sim.read().unwrap().body(0, oldest).unwrap().position.y, radius, 2e-3);
            sim.remove_body(oldest).unwrap();
        }
        let radius = 0.2 + 0.05 * (number % 7) as f32;
        let own = rock(radius).position(vec3(2.0 * (number % 5) as f32, radius, 0.0));
        alive.push_back((frame(&mut sim, |sim| sim.add_body(.., own)).unwrap(), radius));
    }
}

#[test]
fn a_declared_query_outlives_its_body_and_may_name_one_scene_of_several() {
    let (scene, other) = (catalogue::pyramid(3), catalogue::pyramid(2));
    let top = nth_body(&scene, 5);
    let needs = Needs::new().room(3, 3, 0).query(&Query::contact_forces(top));
    let mut sim = ARRANGEMENTS[0].builder(&scene, 1).scene(&other, 1).build(gpu()).unwrap();
    let preparation = sim.prepare(&needs).unwrap();
    sim.remove_body(top).and_then(|()| sim.apply(preparation)).unwrap();
    assert!(sim.groups()[1].observes(Observation::Contacts));
    assert!(sim.prepare(&needs).is_err());
}

#[test]
fn an_encoder_that_is_dropped_after_a_later_one_is_named_as_the_cause() {
    let mut sim = ARRANGEMENTS[0].builder(&catalogue::pyramid(2), 1).build(gpu()).unwrap();
    let [mut first, mut second] = [(); 2].map(|()| gpu().device().create_command_encoder(&Default::default()));
    [&mut first, &mut second].into_iter().try_for_each(|own| sim.record(own)?.step(1)).unwrap();
    gpu().queue().submit([second.finish()]);
    drop(first);
    assert_refused(sim.read(), "dropped after later calls");
}

use crate::prelude::*;

/// Water and sand that fall on a box and a flag, with an emitter and a drain.
fn medley() -> (Scene, ParticleSystemHandle, [ParticleSetHandle; 3]) {
    let drained = ParticleSystem::with_spacing(0.04).drain(Drain::new(Vec3::ZERO, Vec3::splat(0.06)));
    let (mut scene, system, water) = pool(drained, vec3(0.4, 0.12, 0.4));
    scene.add_body(body_at(vec3(0.2, 0.2, 0.2), cube(0.06).density(400.0)));
    let poured =
        ParticleSet::granular(system).spare(20).emitter(Emitter::new(vec3(0.1, 0.3, 0.1), -Vec3::Y, 0.04, 1.0));
    let sand = block(&mut scene, poured, vec3(0.15, 0.27, 0.15), Vec3::splat(0.12));
    let flag = scene.add_particle_set(ParticleSet::new(system, Cloth::default().into()));
    scene.add_sheet(flag, vec3(0.1, 0.42, 0.1), [0.2 * Vec3::X, 0.2 * Vec3::Z]).unwrap();
    (with_every_particle(&scene), system, [water, sand, flag])
}

fn everything(run: &mut Run, env: usize) -> (Vec<Particle>, Vec<u32>) {
    let sets = Vec::from_iter(run.sim.groups()[0].scene().particle_sets().map(|(set, _)| set));
    (sets.into_iter().flat_map(|set| run.particles_in(env, set)).collect(), bits(&run.steps(0).0, env))
}

#[test]
fn particles_repeat_to_the_bit_through_batches_growth_resets_and_snapshots() {
    let (scene, _, [water, ..]) = medley();
    let mut alone = WIDE.start(&scene);
    alone.steps(15);
    let (halfway, saved) = (everything(&mut alone, 0), alone.sim.snapshot(0).unwrap().to_bytes().unwrap());
    alone.steps(15);
    let end = everything(&mut alone, 0);
    assert!(end != halfway);

    let mut batch = WIDE.start(&scene);
    batch.sim = WIDE.builder(&scene, 3).contact_capacity(0).build(gpu()).unwrap();
    batch.sim.set_particle_velocities([0, 1], water, Vec3::Y).unwrap();
    batch.steps(15);
    assert!(everything(&mut batch, 2) == halfway && everything(&mut batch, 1) != halfway);
    batch.sim.reset([false, true, false]).unwrap();
    batch.sim.restore(&Snapshot::from_bytes(&saved).unwrap()).unwrap();
    batch.steps(15);
    assert!(everything(&mut batch, 1) == halfway);
    assert!(everything(&mut batch, 0) == end && everything(&mut batch, 2) == end);

    alone.sim = Simulation::from_snapshot(gpu(), &Snapshot::from_bytes(&saved).unwrap()).unwrap();
    alone.steps(15);
    assert!(everything(&mut alone, 0) == end);
}

#[test]
fn particles_are_written_and_read_in_their_own_order() {
    let mut scene = weightless();
    let system = scene.add_particle_system(ParticleSystem::new());
    scene.add_particle_set(ParticleSet::fluid(system).points([-Vec3::ONE]));
    let places = Vec::from_iter((0..50).map(|index| vec3((index * 7 % 50) as f32, 0.0, (index % 3) as f32)));
    let set = scene.add_particle_set(ParticleSet::fluid(system).points(vec![Vec3::ZERO; 50]).mass(100.0));
    let mut run = WIDE.start_batch(&scene, 2);
    let speeds = Vec::from_iter((0..100).map(|index| index as f32 * 0.01 * Vec3::Y));
    run.sim.set_particle_positions(.., set, &places).unwrap();
    run.sim.set_particle_velocities(.., set, &upload(&speeds)).unwrap();
    run.sim.set_particle_forces(1, (set, 10..20), 4.0 * Vec3::Z).unwrap();
    run.sim.set_particles_enabled(1, (set, 49..50), false).unwrap();
    run.seconds(0.5);
    let target = upload(&[0f32; 800]);
    run.sim.query_into(.., &Query::particles(set), target.slice(..)).unwrap();
    for (index, row) in download::<[f32; 8]>(&target).into_iter().enumerate() {
        let (pushed, time) = (f32::from((60..70).contains(&index)) * Vec3::Z, if index == 99 { 0.0 } else { 0.5 });
        assert_near_vector(
            index,
            Vec3::from_slice(&row),
            places[index % 50] + time * speeds[index] + 0.25 * pushed,
            2e-3,
        );
        assert_near_vector(index, Vec3::from_slice(&row[4..]), speeds[index] + pushed, 1e-4);
        assert_eq!(row[3].to_bits(), u32::from(index != 99));
    }
    run.sim.reset(1).unwrap();
    run.sim
        .set_particle_positions(1, set, &places)
        .and_then(|()| run.sim.set_particle_wind(0, system, Vec3::X))
        .unwrap();
    run.sim.set_particle_max_velocity(0, system, 0.25).unwrap();
    run.steps(5);
    assert!(run.particles_in(1, set).iter().all(|particle| particle.enabled && particle.velocity == Vec3::ZERO));
    assert!(
        run.particles_in(0, set)
            .iter()
            .all(|particle| particle.velocity.x > 0.0 && particle.velocity.length() < 0.2501)
    );
    run.sim.set_particle_system_enabled(0, system, false).unwrap();
    assert!(run.particles_in(0, set) == run.particles_after(0.1, set));
}

#[test]
fn an_emitter_sends_its_flow_and_takes_back_what_is_drained() {
    let mut scene = weightless();
    let tap = scene
        .add_body(Body::kinematic().position(Vec3::Y).rotation(Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2)));
    let system = scene.add_particle_system(
        ParticleSystem::with_spacing(0.02).drain(Drain::new(vec3(1.0, 1.0, 0.0), Vec3::splat(0.5))),
    );
    let water = scene.add_particle_set(
        ParticleSet::fluid(system).spare(400).emitter(Emitter::new(Vec3::ZERO, Vec3::Y, 0.03, 2.0).body(tap)),
    );
    let mut run = WIDE.start_batch(&scene, 3);
    run.sim.set_emitter_speed(1..3, water, [0.5, 0.0]).unwrap();
    for (seconds, lengths) in [(0.2, [0.4, 0.1, 0.0]), (2.0, [0.5, 0.5, 0.0])] {
        run.seconds(seconds);
        for (env, (length, speed)) in lengths.into_iter().zip([2.0, 0.5, 0.0]).enumerate() {
            let stream = Vec::from_iter(run.particles_in(env, water).into_iter().filter(|particle| particle.enabled));
            assert_near("the stream", stream.len() as f32, 9.0 * length / 0.02, 9.0);
            stream.iter().for_each(|particle| assert_near_vector(env, particle.velocity, speed * Vec3::X, 0.05));
        }
    }
}

#[test]
fn bad_calls_for_particles_are_refused_and_a_blow_up_stays_home() {
    let (scene, system, [water, sand, flag]) = medley();
    assert_refused(
        Simulation::builder(&scene, 1).schedule(Schedule::Fused).build(gpu()),
        "particles needs the wide one",
    );
    let mut run = WIDE.start_batch(&scene, 3);
    let (before, sim) = (everything(&mut run, 0), &mut run.sim);
    assert_refused(
        sim.set_particle_positions(.., (water, 2..4), [Vec3::ZERO, Vec3::NAN]),
        "particle set 0: particle 3: the position",
    );
    assert_refused(sim.set_particle_forces(.., (water, 0..301), Vec3::X), "it must be within 0..300");
    assert_refused(sim.set_particles_enabled(.., flag, false), "only fluid and grains");
    assert_refused(sim.set_emitter_speed(.., water, 1.0), "only an emitter has a speed");
    assert_refused(
        sim.set_particle_material(.., system, ParticleMaterial::default().viscosity(-1.0)),
        "only its gravity scale",
    );
    assert_refused(sim.query(.., &Query::particles(medley().2[0])), "particle set 0 is from another scene");
    assert!(everything(&mut run, 0) == before);

    run.sim.set_particle_velocities(0, (water, 0..1), &upload(&[Vec3::NAN])).unwrap();
    run.sim.set_particle_velocities(1, (sand, 26..27), 1e8 * Vec3::Y).unwrap();
    let written = run.particles_in(1, flag);
    let state = run.sim.step(2).and_then(|()| run.sim.read()).unwrap();
    assert_eq!(Vec::from_iter(state.faults()), [(0, Fault::InvalidInput), (1, Fault::Runaway)]);
    assert!(run.particles_in(1, flag) == written && run.particles_in(2, flag) != written);
}

#[test]
fn a_million_particles_fit_webgpus_default_limits() {
    let (scene, water) = catalogue::dam(length(30, 100)).unwrap();
    let mut run = WIDE.start(&scene);
    let particles = run.particles_after(1.0 / 60.0, water);
    assert!(!run.steps(0).0.status(0).unwrap().neighborhood_capped);
    assert_near("the top's fall", particles[particles.len() - 1].velocity.y, -G / 60.0, 1e-3);
}

/// A grain with a radius of 1 cm rests on a dynamic hull of 1 kg, whose top is at 0.1 m, and a drop has fallen from
/// (1, 9, 0) for half a second.
#[test]
fn a_snapshot_of_version_1_opens_whole() {
    let snapshot = Snapshot::from_bytes(include_bytes!("../fixtures/version-1-particles.snapshot")).unwrap();
    let mut sim = Simulation::from_snapshot(gpu(), &snapshot).unwrap();
    let scene = sim.groups()[0].scene().clone();
    let force = sim.query(0, &Query::particle_forces(scene.find_body("block").unwrap())).unwrap().values()[0].force;
    assert_near_vector("the grain's weight", force, -0.008 * G * Vec3::Y, 1e-3);
    sim.step(30).unwrap();
    let [grain, drop] = ["grain", "drop"]
        .map(|name| sim.query(0, &Query::particles(scene.find_particle_set(name).unwrap())).unwrap().values()[0]);
    assert_near_vector("the grain", grain.position, 0.11 * Vec3::Y, 1e-3);
    assert_near_vector("the drop", drop.position, vec3(1.0, 9.0 - 0.5 * G, 0.0), 0.01);
}

//! Particles are listed, pinned, emitted, added and removed while running.

use crate::prelude::*;

/// Lone particles, each of which flies freely.
fn scattered(count: usize) -> Vec<Vec3> {
    (0..count).map(|index| vec3(index as f32, 0.0, 0.0)).collect()
}

fn drops(count: usize, spare: usize) -> (Scene, ParticleSystemHandle, ParticleSetHandle) {
    let mut scene = weightless();
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.1));
    scene.add_particle_set(ParticleSet::fluid(system).points([-Vec3::ONE]));
    let set = scene.add_particle_set(ParticleSet::fluid(system).points(scattered(count)).spare(spare));
    (scene, system, set)
}

fn enabled(run: &mut Run, env: usize, set: ParticleSetHandle) -> Vec<usize> {
    run.particles_in(env, set).iter().enumerate().filter(|(_, own)| own.enabled).map(|(index, _)| index).collect()
}

#[test]
fn particles_are_written_and_read_by_a_list_of_indices() {
    let (scene, _, set) = drops(9, 0);
    let mut run = WIDE.start_batch(&scene, 2);
    run.sim.set_particle_velocities(1, (set, [7, 2]), [Vec3::Y, Vec3::Z]).unwrap();
    run.seconds(0.5);
    let answer = run.sim.query(.., &Query::particles((set, vec![2, 0, 7, 2]))).unwrap();
    let moved = [vec3(2.0, 0.0, 0.5), Vec3::ZERO, vec3(7.0, 0.5, 0.0), vec3(2.0, 0.0, 0.5)];
    for (own, expected) in answer.values().iter().zip([moved.map(|at| at * Vec3::X), moved].concat()) {
        assert_near_vector("the position", own.position, expected, 1e-4);
    }
    assert_eq!(answer.values().len(), 8);
    assert_refused(run.sim.set_particle_forces(.., (set, [3, 1, 3]), Vec3::X), "particle 3: the index is repeated");
    assert_refused(run.sim.query(.., &Query::particles((set, [9]))), "it must be within 0..9");
}

#[test]
fn particles_are_emitted_at_points_live_for_their_time_and_are_used_again() {
    let (scene, _, set) = drops(600, 3);
    let mut run = WIDE.start_batch(&scene, 2);
    run.sim.set_particles_enabled(1, (set, [5, 300]), false).unwrap();
    let emission = |(y, lifetime)| Emission::new(y * Vec3::Y, Vec3::Z).lifetime(lifetime);
    let rows = [(1.0, 0.25), (2.0, f32::INFINITY), (3.0, 0.0), (4.0, 0.5), (5.0, 0.25), (6.0, 0.5)].map(emission);
    run.sim.emit_particles(.., set, 3, rows).unwrap();
    run.steps(14);
    for (env, index, y) in [(0, 600, 1.0), (0, 601, 2.0), (1, 5, 4.0), (1, 300, 5.0), (1, 600, 6.0)] {
        assert_near_vector((env, index), run.particles_in(env, set)[index].position, vec3(0.0, y, 14.0 / 60.0), 1e-4);
    }
    let counts = |run: &mut Run| [0, 1].map(|env| enabled(run, env, set).len());
    assert_eq!(counts(&mut run), [602, 601]);
    let saved = Snapshot::from_bytes(&run.sim.snapshot(..).unwrap().to_bytes().unwrap()).unwrap();
    run.sim = Simulation::from_snapshot(gpu(), &saved).unwrap();
    let set = run.sim.groups()[0].scene().particle_sets().last().unwrap().0;
    let counts = |run: &mut Run| [0, 1].map(|env| enabled(run, env, set).len());
    run.steps(1);
    assert_eq!(counts(&mut run), [601, 600]);
    run.steps(15);
    assert_eq!(counts(&mut run), [601, 598]);

    let row = |x: f32| [x, 9.0, 0.0, 0.0, 0.0, 0.0, 1e9];
    run.sim.emit_particles(.., set, 3, &upload(&[0.0, 1.0, 2.0, 0.0, 1.0, 2.0].map(row))).unwrap();
    let short = |run: &mut Run| [0, 1].map(|env| run.steps(1).0.status(env).unwrap().out_of_particles);
    assert_eq!((short(&mut run), counts(&mut run)), ([true, false], [603, 601]));
    assert_refused(run.sim.emit_particles(.., set, 604, rows[0]), "the set has only 603 particles");
    assert_refused(run.sim.emit_particles(.., set, 1, rows[0].lifetime(-1.0)), "its lifetime must not be negative");
    run.sim.reset(..).unwrap();
    assert_eq!((short(&mut run), counts(&mut run)), ([false; 2], [600; 2]));
}

#[test]
fn an_emitter_with_a_lifetime_makes_a_stream_of_that_length() {
    let mut scene = weightless();
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    let tap = Emitter::new(Vec3::ZERO, Vec3::X, 0.0, 1.2).lifetime(0.5);
    let set = scene.add_particle_set(ParticleSet::fluid(system).spare(40).emitter(tap));
    let stream = Vec::from_iter(WIDE.start(&scene).particles_after(2.0, set).into_iter().filter(|own| own.enabled));
    assert_near("the particles", stream.len() as f32, 30.0, 1.0);
    assert_near("the length", most(&stream, |own| own.position.x), 0.6, 0.025);
}

#[test]
fn each_environment_pins_its_own_particles_carries_them_and_lets_them_go() {
    let mut scene = Scene::new();
    let hand = scene.add_body(Body::kinematic().position(Vec3::Z).rotation(Quat::from_rotation_y(1.0)));
    let system = ParticleSystem::with_spacing(0.04).material(ParticleMaterial::default().damping(4.0));
    let cloth = light_sheet(&mut scene, system, Vec3::ZERO, [0.3 * Vec3::X, -0.3 * Vec3::Y], |point| point.y > -1e-3);
    let points = scene.particle_set(cloth).unwrap().points.clone();
    let mut run = WIDE.start_batch(&with_every_particle(&scene), 4);
    run.sim.observe(Observation::Contacts).unwrap();
    run.sim.release_particles(1..4, cloth).unwrap();
    let flags = Vec::from_iter(
        [3, 8].into_iter().flat_map(|held| (0..points.len()).map(move |index| u32::from(index == held))),
    );
    run.sim.set_particles_pinned(1..3, cloth, hand, &upload(&flags)).unwrap();
    run.sim.set_particles_pinned(0, cloth, hand, false).unwrap();
    run.sim.set_linear_velocity(.., hand, 0.2 * Vec3::Y).unwrap();
    run.seconds(2.0);
    assert_near_vector("the scene's pin", run.particles_in(0, cloth)[3].position, points[3], 1e-5);
    for (env, held) in [(1, 3), (2, 8)] {
        let particles = run.particles_in(env, cloth);
        assert_near_vector("the pin", particles[held].position, points[held] + 0.4 * Vec3::Y, 1e-3);
        let stretch = |(own, point): (&Particle, &Vec3)| {
            own.position.distance(particles[held].position) - point.distance(points[held])
        };
        assert_near("the stretch", particles.iter().zip(&points).map(stretch).fold(0.0, f32::max), 0.0, 0.003);
        // Damping adds 4 / s times the speed to gravity.
        let pull = run.sim.query(env, &Query::particle_forces(hand)).unwrap().values()[0].force.y;
        assert_near("the pull", -pull / (0.09 * LIGHT), G + 0.8, 0.3);
    }
    let falling = |run: &mut Run, env| -mean(&run.particles_in(env, cloth), |own| own.velocity).y;
    assert_near("the fall", falling(&mut run, 3), G / 4.0, 0.02);
    run.sim.reset(1).unwrap();
    run.sim.remove_body(hand).unwrap();
    run.seconds(1.5);
    assert_near_vector("after a reset", run.particles_in(1, cloth)[3].position, points[3], 1e-5);
    assert_near("without its holder", falling(&mut run, 2), G / 4.0, 0.02);
    assert_refused(run.sim.pin_particles(.., cloth, hand), "body 0");
    let water = run.sim.groups()[0].scene().particle_sets().nth(1).unwrap().0;
    assert_refused(run.sim.pin_particles(.., water, None), "only cloth and soft bodies can be pinned");
}

#[test]
fn sets_come_and_go_and_the_others_keep_their_states_and_parameters() {
    let (scene, system, set) = drops(5, 0);
    let first = scene.particle_sets().next().unwrap().0;
    let mut run = WIDE.start_batch(&scene, 2);
    run.sim.set_particle_forces(1, (set, 2..3), Vec3::Y).unwrap();
    run.sim.set_particle_max_velocity(0, system, 0.5).unwrap();
    run.sim.set_particle_velocities(0, set, Vec3::Z).unwrap();
    run.seconds(0.5);
    run.sim.remove_particle_set(first).unwrap();
    assert_refused(run.sim.query(.., &Query::particles(first)), "particle set 0");
    // It takes the place of the removed set, before the one that stays.
    let tap = Emitter::new(5.0 * Vec3::Y, Vec3::X, 0.0, 0.4);
    let sand = ParticleSet::granular(system).points([-2.0 * Vec3::Y; 1]).velocity(0.4 * Vec3::X).spare(9).emitter(tap);
    let sand = run.sim.add_particle_set(1, sand).unwrap();
    run.seconds(0.5);
    assert_near_vector("capped", run.particles_in(0, set)[4].position, vec3(4.0, 0.0, 0.5), 1e-3);
    assert_near_vector("pushed", run.particles_in(1, set)[2].position, vec3(2.0, 0.5, 0.0), 5e-3);
    assert_near_vector("the new grain", run.particles_in(1, sand)[0].position, vec3(0.2, -2.0, 0.0), 1e-3);
    assert!(enabled(&mut run, 0, sand).is_empty() && enabled(&mut run, 1, sand).len() >= 3);
    run.sim.reset(..).unwrap();
    assert_eq!([0, 1].map(|env| enabled(&mut run, env, sand)), [vec![], vec![0]]);

    let before = run.particles_in(1, set);
    assert_refused(run.sim.add_particle_set(.., ParticleSet::fluid(system).points([Vec3::NAN])), "points");
    assert_refused(run.sim.remove_particle_set(first), "particle set 0");
    assert!(run.particles_in(1, set) == before && run.sim.groups()[0].scene().particle_sets().count() == 2);
}

#[test]
fn a_scene_with_no_particles_gets_a_cloth_and_loses_it_again() {
    let mut scene = Scene::new();
    scene.add_collider(slab());
    let crate_ = scene.add_body(body_at(0.1 * Vec3::Y, cube(0.1)));
    let mut run = WIDE.start(&scene);
    run.sim = Simulation::new(gpu(), &scene, 2).unwrap();
    run.steps(5);
    let system = run.sim.add_particle_system(.., ParticleSystem::with_spacing(0.04)).unwrap();
    let towel = ParticleSet::new(system, Cloth::default().into()).mass(0.01);
    let towel =
        run.sim.groups()[0].scene().woven(towel, vec3(-0.09, 0.3, -0.09), [0.18 * Vec3::X, 0.18 * Vec3::Z]).unwrap();
    let added = run.sim.add_particle_set(0, towel.clone()).unwrap();
    assert_near("the towel", mean(&run.particles_after(0.7, added), |own| own.position).y, 0.22, 2e-3);
    assert!(enabled(&mut run, 1, added).is_empty());
    run.sim.remove_particle_system(system).unwrap();
    let saved = Snapshot::from_bytes(&run.sim.snapshot(..).unwrap().to_bytes().unwrap()).unwrap();
    run.sim.restore(&saved).unwrap();
    assert_near_vector("the crate", run.steps(5).of(crate_).position, 0.1 * Vec3::Y, 1e-3);

    let mut fused = Simulation::builder(&scene, 1).schedule(Schedule::Fused).build(gpu()).unwrap();
    let system = fused.add_particle_system(.., ParticleSystem::new()).unwrap();
    assert_refused(fused.add_particle_set(.., ParticleSet::fluid(system).spare(1)), "particles needs the wide one");
}

#[test]
fn each_environment_has_its_own_stiffness() {
    let mut scene = Scene::new();
    let system = scene
        .add_particle_system(ParticleSystem::with_spacing(0.04).material(ParticleMaterial::default().damping(12.0)));
    let bar = ParticleSet::new(system, SoftBody::new(2e5).poissons_ratio(0.0).into());
    let bar = scene.filled(bar, Collider::cuboid(0.03, 0.3, 0.03).position(-0.3 * Vec3::Y)).unwrap();
    let bar = scene.add_particle_set(bar.pin(None, |point| point.y > -1e-3));
    let mut run = WIDE.start_batch(&with_every_particle(&scene), 2);
    let moduli = [2e5, 5e4];
    run.sim.set_youngs_modulus(.., bar, moduli).unwrap();
    assert_refused(run.sim.set_youngs_modulus(.., .., 1e8), "the substeps resolve at most");
    assert_refused(run.sim.set_stretch_stiffness(.., .., 10.0), "only a cloth that the scene gives one");
    run.seconds(1.5);
    for (env, modulus) in moduli.into_iter().enumerate() {
        let stretch = 1000.0 * G * 0.36 / (2.0 * modulus);
        assert_near(
            "the stretch",
            most(&run.particles_in(env, bar), |own| -own.position.y) - 0.6,
            stretch,
            0.1 * stretch,
        );
    }
}

#[test]
fn a_keyframe_places_particles_and_switches_the_rest_off() {
    let (mut scene, _, set) = drops(2, 2);
    let keyframe =
        |count| Keyframe::new().particles(set, scattered(count).iter().map(|at| at + Vec3::Y).collect(), vec![Vec3::Z]);
    scene.set_keyframe("few", keyframe(1));
    scene.set_keyframe("many", keyframe(3));
    let scene = Scene::from_toml(&scene.to_toml().unwrap()).unwrap();
    let (mut run, set) = (WIDE.start_batch(&scene, 3), scene.particle_sets().last().unwrap().0);
    run.sim.reset_to_keyframe(0, "few").and_then(|()| run.sim.reset_to_keyframe(1, "many")).unwrap();
    run.seconds(0.5);
    assert_eq!([0, 1, 2].map(|env| enabled(&mut run, env, set).len()), [1, 3, 2]);
    assert_near_vector("the last", run.particles_in(1, set)[2].position, vec3(2.0, 1.0, 0.5), 1e-4);
    let mut scene = scene;
    scene.set_keyframe("too many", Keyframe::new().particles(set, scattered(5), Vec::new()));
    assert_refused(Simulation::new(gpu(), &scene, 1), "there must be at most 4");
}

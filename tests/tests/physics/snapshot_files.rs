//! Snapshot files that another release wrote: older versions, other caches, other features and other fields.

use crate::prelude::*;

/// The checksum and the length start here, and the contents here.
const FRAME: [usize; 2] = [12, 24];

fn reframed(mut file: Vec<u8>) -> Vec<u8> {
    let inside = &file[FRAME[1]..];
    let frame = [&crc32fast::hash(inside).to_le_bytes()[..], &(inside.len() as u64).to_le_bytes()].concat();
    file[FRAME[0]..FRAME[1]].copy_from_slice(&frame);
    file
}

/// A file of one group ends with the key of its caches: their version, and then the hash of their layout.
fn with_other_key(file: &[u8], from_end: usize) -> Vec<u8> {
    let mut file = file.to_vec();
    let at = file.len() - from_end;
    file[at] ^= 0x80;
    reframed(file)
}

fn encoded(name: &str) -> Vec<u8> {
    [&(name.len() as u32).to_le_bytes(), name.as_bytes()].concat()
}

/// Where the bytes after the name of a feature or a field start.
fn after(file: &[u8], name: &str) -> usize {
    let name = encoded(name);
    file.windows(name.len()).position(|bytes| bytes == name).unwrap() + name.len()
}

fn renamed(file: &[u8], old: &str, new: &str) -> Vec<u8> {
    let end = after(file, old);
    reframed([&file[..end - encoded(old).len()], &encoded(new), &file[end..]].concat())
}

fn file_of(sim: &mut Simulation) -> Vec<u8> {
    sim.snapshot(..).unwrap().to_bytes().unwrap()
}

/// It goes through a file once more, as it would if this release passed it on.
fn without_caches(file: &[u8]) -> Snapshot {
    let snapshot = Snapshot::from_bytes(&Snapshot::from_bytes(file).unwrap().to_bytes().unwrap()).unwrap();
    assert!(!snapshot.has_caches());
    snapshot
}

fn reopened(file: &[u8]) -> Simulation {
    Simulation::from_snapshot(gpu(), &without_caches(file)).unwrap()
}

fn particles(sim: &mut Simulation) -> Vec<Particle> {
    let sets = Vec::from_iter(sim.groups()[0].scene().particle_sets().map(|(set, _)| set));
    sets.into_iter().flat_map(|set| sim.query(.., &Query::particles(set)).unwrap().values().to_vec()).collect()
}

/// All that can be read but merged groups and handles, as text that has every bit. It takes the unread events.
fn readings(sim: &mut Simulation) -> Vec<String> {
    let (state, mut lines) = (sim.read().unwrap(), Vec::new());
    for &env in state.envs() {
        let flags = state.bodies(env).unwrap().iter().map(|body| (body.kind(), body.is_enabled(), body.is_asleep()));
        let Status { steps, fault, .. } = state.status(env).unwrap();
        lines.push(format!("{:?}", (bits(&state, env), Vec::from_iter(flags), steps, fault)));
    }
    macro_rules! note {
        ($query:expr, $part:expr) => {
            lines.extend(sim.query(.., &$query).unwrap().values().iter().map($part).map(|part| format!("{part:?}")))
        };
        ($($query:expr);*) => { $(note!($query, |value| value);)* };
    }
    note!(Query::mass_properties(..); Query::accelerations(..); Query::contact_forces(..));
    note!(Query::contacts(), |contact| (contact.point, contact.normal, contact.distance, contact.force));
    note!(Query::events(), |event| (event.kind, event.step, event.bodies.map(|body| body.map(|body| body.index()))));
    if sim.groups()[0].scene().joints().count() > 0 {
        note!(Query::joint_states(..); Query::joints_enabled(..); Query::joint_forces(..));
    }
    if sim.groups()[0].scene().particle_sets().count() > 0 {
        note!(Query::particle_forces(..));
    }
    lines.extend(particles(sim).iter().map(|particle| format!("{particle:?}")));
    lines
}

#[track_caller]
fn assert_same_readings(one: &mut Simulation, other: &mut Simulation) {
    let (one, other) = (readings(one), readings(other));
    assert_eq!(one.iter().zip(&other).find(|(one, other)| one != other), None);
    assert_eq!(one.len(), other.len());
}

/// Steps both, and compares where their bodies and particles are.
#[track_caller]
fn assert_near_futures(sims: [&mut Simulation; 2], steps: u64, tolerance: f32) {
    let [one, other] = sims.map(|sim| {
        let state = sim.step(steps).and_then(|()| sim.read()).unwrap();
        assert_eq!(state.faults().next(), None);
        let bodies = state.envs().iter().flat_map(|&env| state.bodies(env).unwrap()).map(|body| body.position);
        Vec::from_iter(bodies.chain(particles(sim).iter().map(|particle| particle.position)))
    });
    let furthest = one.iter().zip(&other).map(|(one, other)| one.distance(*other)).fold(0.0, f32::max);
    assert_near("the furthest apart", furthest, 0.0, tolerance);
}

#[track_caller]
fn assert_survives_without_caches(sim: &mut Simulation, steps: u64, tolerance: f32) {
    let file = file_of(sim);
    assert!(Snapshot::from_bytes(&file).unwrap().has_caches());
    let twin = &mut reopened(&with_other_key(&file, 1));
    assert_same_readings(sim, twin);
    assert_near_futures([sim, twin], steps, tolerance);
    // After a reset only the starts and the parameters matter, and all of those must have survived to the bit.
    for sim in [&mut *sim, twin] {
        sim.reset(..).and_then(|()| sim.step(30)).unwrap();
    }
    assert_same_readings(sim, twin);
}

fn observing(arrangement: Arrangement, scene: &Scene) -> Simulation {
    let mut sim = arrangement.start_varied(scene, 2, |env, _, state| state.position.y += 0.01 * env as f32).sim;
    for observation in [Observation::Events, Observation::Accelerations, Observation::JointForces] {
        sim.observe(observation).unwrap();
    }
    sim
}

/// Every parameter of bodies and colliders is randomised in environment 1, and some bodies are driven.
fn driven_heap(arrangement: Arrangement) -> Simulation {
    let mut scene = heap(9);
    let lift = scene.add_body(Body::kinematic().position(vec3(5.0, 1.0, 0.0)).collider(cube(0.2)));
    let bodies = Vec::from_iter(scene.bodies().map(|(body, _)| body));
    let collider = |body: usize| scene.colliders_of(bodies[body]).unwrap()[0];
    let mut sim = observing(arrangement, &scene);
    sim.set_gravity(1, vec3(0.5, -8.0, 0.0)).unwrap();
    sim.set_time_step(1, 0.015).unwrap();
    sim.set_mass(1, bodies[0], 7.0).unwrap();
    sim.set_center_of_mass(1, bodies[1], 0.03 * Vec3::X).unwrap();
    sim.set_inertia(1, bodies[2], Mat3::from_cols_array(&[2.0, 0.5, 0.0, 0.5, 3.0, 0.1, 0.0, 0.1, 4.0])).unwrap();
    sim.set_linear_damping(1, bodies[3], 2.0).unwrap();
    sim.set_angular_damping(1, bodies[4], 3.0).unwrap();
    sim.set_gravity_scale(1, bodies[5], 0.5).unwrap();
    sim.set_friction(1, .., 0.3).unwrap();
    sim.set_restitution(1, collider(0), 0.7).unwrap();
    sim.set_rolling_resistance(1, collider(4), 0.1).unwrap();
    sim.set_surface_velocity(1, collider(6), 0.3 * Vec3::X).unwrap();
    sim.set_density(1, collider(3), 3000.0).unwrap();
    sim.set_radius(1, collider(0), 0.2).unwrap();
    sim.set_half_height(1, collider(1), 0.1).unwrap();
    sim.set_half_extents(1, collider(2), vec3(0.1, 0.2, 0.15)).unwrap();
    sim.set_collider_enabled(1, collider(7), false).unwrap();
    sim.set_enabled(0, bodies[5], false).unwrap();
    sim.set_kind(0, bodies[6], BodyKind::Kinematic).unwrap();
    sim.set_force(.., bodies[2], 300.0 * Vec3::X).unwrap();
    sim.set_torque(.., bodies[4], 10.0 * Vec3::Z).unwrap();
    sim.remove_body(bodies[8]).unwrap();
    sim.set_next_pose(.., lift, (vec3(5.0, 5.0, 0.0), Quat::IDENTITY), 43).unwrap();
    sim.step(40).unwrap();
    sim
}

/// A robot and a pendulum. Every parameter of their axes is randomised in environment 1.
fn driven_joints(arrangement: Arrangement) -> Simulation {
    let mut scene = catalogue::ant_on_ground();
    let hinges = Vec::from_iter(scene.axes());
    let [bob, load] = [4.0, 6.0].map(|x| scene.add_body(body_at(Vec3::splat(x), Collider::ball(0.1))));
    let ball = scene.add_joint(Joint::spherical(None, bob).child_anchor(Vec3::X));
    let weld = scene.add_joint(Joint::fixed(None, load));
    let mut sim = observing(arrangement, &scene);
    sim.set_joint_limits(1, hinges[0], (-0.05, 0.05)).unwrap();
    sim.set_joint_friction(1, hinges[1], 0.2).unwrap();
    sim.set_armature(1, hinges[2], 0.3).unwrap();
    sim.set_joint_stiffness(1, hinges[3], 20.0).unwrap();
    sim.set_rest_position(1, hinges[3], 0.2).unwrap();
    sim.set_joint_damping(1, ball.axis(2), 3.0).unwrap();
    sim.set_motor_stiffness(1, hinges[4], 50.0).unwrap();
    sim.set_motor_damping(1, hinges[4], 2.0).unwrap();
    sim.set_max_effort(1, hinges[4], 4.0).unwrap();
    sim.set_target_position(.., hinges[4], 0.3).unwrap();
    sim.set_target_velocity(.., hinges[4], 0.5).unwrap();
    sim.set_motor_effort(.., hinges[0], 5.0).unwrap();
    sim.set_joint_enabled(1, weld, false).unwrap();
    sim.step(40).unwrap();
    // Its frames are taken from where the bodies are, and it is off in the other environment.
    sim.add_joint(1, Joint::spherical(bob, load)).unwrap();
    sim.step(2).unwrap();
    sim
}

#[test]
fn bodies_and_their_parameters_survive_without_caches() {
    for arrangement in key_arrangements() {
        assert_survives_without_caches(&mut driven_heap(arrangement), 6, 0.01);
    }
}

#[test]
fn joints_and_their_parameters_survive_without_caches() {
    for arrangement in key_arrangements() {
        assert_survives_without_caches(&mut driven_joints(arrangement), 10, 0.01);
    }
}

#[test]
fn soft_constraints_and_their_parameters_survive_without_caches() {
    let scene =
        tumble_import::load(format!("{}/tests/fixtures/mjcf/gadget.xml", env!("CARGO_MANIFEST_DIR"))).unwrap().scene;
    let (sim, curve) = (&mut observing(WIDE, &scene), [0.6, 0.8, 0.01, 0.4, 3.0]);
    sim.set_solref(1, .., [0.03, 0.9]).and(sim.set_solimp(1, .., curve)).and(sim.set_solmix(1, .., 2.0)).unwrap();
    sim.set_margin(1, .., 0.002).and(sim.set_spinning_friction(1, .., 0.03)).unwrap();
    sim.set_rolling_friction(1, .., 0.002).and(sim.set_armature(1, .., 0.01)).unwrap();
    sim.set_joint_solref(1, .., [0.04, 1.0]).and(sim.set_joint_solimp(1, .., curve)).unwrap();
    sim.set_limit_solref(1, .., [0.05, 1.0]).and(sim.set_limit_solimp(1, .., curve)).unwrap();
    sim.set_friction_solref(1, .., [0.06, 1.0]).and(sim.set_friction_solimp(1, .., curve)).unwrap();
    sim.set_joint_friction(1, .., 0.01).and(sim.step(40)).unwrap();
    assert_survives_without_caches(sim, 20, 1e-3);
}

#[test]
fn particles_and_their_parameters_survive_without_caches() {
    let (mut scene, system, water) = pool(ParticleSystem::with_spacing(0.04), vec3(0.2, 0.08, 0.2));
    scene.add_body(body_at(vec3(0.1, 0.13, 0.1), cube(0.04).density(400.0)));
    let emitter = Emitter::new(vec3(0.1, 0.6, 0.1), Vec3::Y, 0.02, 1.0);
    let sand = scene.add_particle_set(ParticleSet::granular(system).spare(20).emitter(emitter));
    let mut sim = observing(WIDE, &scene);
    sim.set_particle_material(1, system, ParticleMaterial::default().viscosity(0.05).damping(0.5)).unwrap();
    sim.set_particle_max_velocity(1, system, 1.5).unwrap();
    sim.set_particle_wind(1, system, Vec3::X).unwrap();
    sim.set_emitter_speed(1, sand, 1.4).unwrap();
    sim.set_particle_forces(0, water, 0.1 * Vec3::X).unwrap();
    sim.step(12).unwrap();
    assert_survives_without_caches(&mut sim, 4, 0.005);
}

#[test]
fn water_and_added_mass_survive_without_caches() {
    let mut scene = Scene::with_settings(Settings::default().water(Water::new(0.0)).air(Air::new(1.2)));
    let buoy = scene.add_body(body_at(Vec3::ZERO, cube(0.3).density(400.0)).angular_velocity(Vec3::ONE));
    let mut sim = observing(ARRANGEMENTS[0], &scene);
    let coupled = std::array::from_fn(|row| std::array::from_fn(|column| 0.01 * ((row + 1) * (column + 1)) as f32));
    sim.set_added_mass(1, buoy, AddedMass::new(coupled).unwrap()).unwrap();
    sim.set_water_level(1, 0.1).unwrap();
    sim.set_water_density(1, 900.0).unwrap();
    sim.set_current(1, Vec3::X).unwrap();
    sim.set_wave_amplitude(1, 0.2).unwrap();
    sim.set_wavelength(1, 6.0).unwrap();
    sim.set_wave_direction(1, Vec3::Z).unwrap();
    sim.set_air_density(1, 5.0).unwrap();
    sim.set_air_wind(1, 9.0 * Vec3::Z).unwrap();
    sim.step(40).unwrap();
    assert_survives_without_caches(&mut sim, 30, 1e-4);
}

#[test]
fn sleepers_stay_asleep_without_caches_until_their_support_goes() {
    let mut scene = Scene::with_settings(Settings::default().sleep(Sleep::on().steps(20)).merge(Merge::on()));
    let shelf = scene.add_body(Body::fixed().collider(slab()));
    let cubes = add_column(&mut scene, Vec3::ZERO, 3);
    for arrangement in key_arrangements() {
        let mut sim = observing(arrangement, &scene);
        sim.set_sleep(1, &cubes[..], Sleep::on().steps(90)).unwrap();
        sim.set_merge(1, &cubes[..], Merge::default()).unwrap();
        let letters = |sim: &mut Simulation, steps| {
            let state = Moment(sim.step(steps).and_then(|()| sim.read()).unwrap());
            let cubes = [1, 2, 3].map(|index| nth_body(sim.groups()[0].scene(), index));
            [0, 1].map(|env| state.letters(env, &cubes))
        };
        assert_eq!(letters(&mut sim, 80), ["zzz", "www"]);
        let twin = &mut reopened(&with_other_key(&file_of(&mut sim), 1));
        assert_same_readings(&mut sim, twin);
        assert_eq!(letters(twin, 5), ["sss", "www"]);
        assert_eq!(twin.query(.., &Query::events()).unwrap().values(), []);
        assert_eq!(letters(twin, 150), ["sss", "sss"]);

        sim.set_position(0, shelf, -9.0 * Vec3::Y).unwrap();
        assert_survives_without_caches(&mut sim, 20, 0.005);
    }
}

#[test]
fn a_snapshot_without_caches_restores_into_a_running_simulation() {
    let mut sim = ARRANGEMENTS[0].start_varied(&heap(9), 3, kick).sim;
    sim.set_friction(1, .., 0.1).and_then(|()| sim.step(30)).unwrap();
    let snapshot = without_caches(&with_other_key(&sim.snapshot(1).unwrap().to_bytes().unwrap(), 8));
    let mut alone = Simulation::from_snapshot(gpu(), &snapshot).unwrap();
    let before = sim.step(20).and_then(|()| sim.read()).unwrap();
    sim.restore_into([0, 2], &snapshot).unwrap();
    assert_eq!(bits(&sim.read().unwrap(), 1), bits(&before, 1));
    let [found, expected] = [&mut sim, &mut alone].map(|sim| sim.step(30).and_then(|()| sim.read()).unwrap());
    assert_eq!([0, 2].map(|env| bits(&found, env)), [0, 0].map(|env| bits(&expected, env)));
}

#[test]
fn an_unknown_or_a_missing_feature_costs_only_the_caches() {
    // A call has switched belts on, and the scene has cuboids.
    for (old, new) in [("belts", "of_a_later_release"), ("cuboids", "planes")] {
        let sim = &mut driven_heap(ARRANGEMENTS[0]);
        sim.set_surface_velocity(.., .., Vec3::ZERO).unwrap();
        let twin = &mut reopened(&renamed(&file_of(sim), old, new));
        assert_same_readings(sim, twin);
        assert_near_futures([sim, twin], 6, 0.01);
    }
}

#[test]
fn a_missing_field_takes_the_value_in_the_scene() {
    let sim = &mut driven_heap(ARRANGEMENTS[0]);
    let twin = &mut reopened(&renamed(&file_of(sim), "collider.density", "collider.of_a_later_release"));
    let body = nth_body(sim.groups()[0].scene(), 3);
    let collider = sim.groups()[0].scene().colliders_of(body).unwrap()[0];
    sim.set_density(1, collider, 1000.0).unwrap();
    for sim in [&mut *sim, twin] {
        sim.reset(..).and_then(|()| sim.step(30)).unwrap();
    }
    assert_same_readings(sim, twin);
}

#[test]
fn fields_and_caches_of_the_wrong_size_are_refused() {
    let file = file_of(&mut ARRANGEMENTS[0].start(&heap(9)).sim);
    // A field's name is followed by its items and its width.
    for at in [0, 4].map(|offset| after(&file, "body.mass") + offset) {
        let mut damaged = file.clone();
        damaged[at] += 1;
        assert_refused(Snapshot::from_bytes(&reframed(damaged)), "damaged: the size of its field body.mass");
    }
    assert_refused(Snapshot::from_bytes(&renamed(&file, "body.force", "body.torque")), "have the same name");
    // The last block has the four counters, as quads, and its length is before them.
    let (length, key) = (file.len() - 8 - 4 * 16 - 4, file.len() - 8);
    let short = [&file[..length], &15u32.to_le_bytes(), &file[length + 4..key - 4], &file[key..]].concat();
    assert_refused(Snapshot::from_bytes(&reframed(short)), "damaged: the size of its caches");
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}.snapshot", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Each fixture of version 2 here is what the migration first made of its twin, whose contents other tests check.
#[test]
fn version_1_migrates_to_the_fixtures_of_version_2() {
    for kind in ["", "-joints", "-particles", "-water"] {
        let [old, new] = [1, 2].map(|version| {
            Snapshot::from_bytes(&fixture(&format!("version-{version}{kind}"))).unwrap().to_bytes().unwrap()
        });
        assert!(old == new, "{kind}");
    }
}

/// The fixtures are what the two functions made. A parameter whose name had changed would fall back to the scene's.
#[test]
fn version_2_keeps_its_parameters() {
    let (heap, joints) = (driven_heap(ARRANGEMENTS[0]), driven_joints(ARRANGEMENTS[0]));
    for (name, mut sim) in [("version-2-driven-heap", heap), ("version-2-driven-joints", joints)] {
        let mut saved = Simulation::from_snapshot(gpu(), &Snapshot::from_bytes(&fixture(name)).unwrap()).unwrap();
        assert_eq!(saved.read().unwrap().status(1).unwrap().steps, sim.read().unwrap().status(1).unwrap().steps);
        sim.reset(..).and_then(|()| saved.reset(..)).unwrap();
        assert_near_futures([&mut sim, &mut saved], 25, 1e-3);
    }
}

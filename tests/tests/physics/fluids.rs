use crate::prelude::*;
use tumble::glam::Vec3Swizzles;

#[test]
fn water_in_a_tank_keeps_its_depth_and_is_calm() {
    let width = length(0.06, 0.2);
    for time_step in [1.0 / 60.0, 1.0 / 120.0] {
        let (mut scene, _, water) = pool(ParticleSystem::with_spacing(0.01), vec3(width, 0.4, width));
        scene.settings.time_step = time_step;
        let particles = WIDE.start(&scene).particles_after(length(3.0, 10.0), water);
        assert_near("the depth", 2.0 * mean(&particles, |particle| particle.position).y, 0.4, 0.012);
        assert_near("the surface", most(&particles, |particle| particle.position.y) + 0.005, 0.4, 0.012);
        assert_near("the speed", rms_speed(&particles), 0.0, 0.02);
    }
}

#[test]
fn a_wide_tank_that_has_been_stirred_comes_to_rest() {
    let (mut scene, _, water) =
        pool(ParticleSystem::with_spacing(0.02), length(vec3(0.24, 0.2, 0.24), vec3(0.4, 0.4, 0.4)));
    let set = scene.particle_set_mut(water).unwrap();
    set.velocities =
        set.points.iter().map(|&point| 0.1 * (997.0 * point.yzx() + 631.0 * point.zxy()).map(f32::sin)).collect();
    assert_near("the speed", rms_speed(&WIDE.start(&scene).particles_after(length(3.0, 8.0), water)), 0.0, 0.02);
}

#[test]
fn a_shallow_block_that_drains_into_a_pipe_keeps_its_volume() {
    let (mut scene, level) = (Scene::new(), length(0.9, 1.5));
    scene.add_collider(Collider::plane());
    let top = level + 0.1;
    for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        let edge = |(radius, height): (f32, f32)| {
            [-1.0, 1.0].map(|end| radius * (side + end * side.cross(Vec3::Y)) + height * Vec3::Y)
        };
        let corners = [(0.06, 0.0), (0.06, top), (0.36, top + 0.2)].map(edge);
        scene.add_collider(mesh_of(corners.as_flattened(), &[[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]]));
    }
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    let water = scene.add_particle_set(ParticleSet::fluid(system));
    scene.fill(water, Collider::cylinder(0.1, 0.25).position((top + 0.3) * Vec3::Y)).unwrap();
    scene.particle_set_mut(water).unwrap().points.truncate((1800.0 * level) as usize);
    let particles = WIDE.start(&with_every_shape(&scene)).particles_after(7.0 * level, water);
    // Some of it splashes over the funnel.
    let particles = Vec::from_iter(particles.into_iter().filter(|own| own.position.xz().abs().max_element() < 0.06));
    assert!(particles.len() as f32 > 0.9 * 1800.0 * level);
    let level = particles.len() as f32 / 1800.0;
    assert_near("the level", 2.0 * mean(&particles, |particle| particle.position).y, level, 0.03 * level);
}

#[test]
fn an_overturned_cup_empties_whatever_its_friction() {
    let (mut scene, cup, water) = filled_cup(0.0, false);
    scene.collider_mut(scene.colliders_of(cup).unwrap()[0]).unwrap().friction = 1.0;
    scene.particle_system_mut(scene.particle_set(water).unwrap().system).unwrap().material.friction = 1.0;
    let mut run = WIDE.start(&scene);
    run.sim.set_next_pose(.., cup, (Vec3::ZERO, Quat::from_rotation_z(2.0)), 40).unwrap();
    let particles = run.particles_after(2.5, water);
    let left = particles.iter().filter(|particle| particle.position.y > -0.3).count();
    assert_near("the share left", left as f32 / particles.len() as f32, 0.0, 0.005);
}

#[test]
fn water_that_has_been_stirred_keeps_its_volume() {
    let (mut scene, system, _) = pool(ParticleSystem::with_spacing(0.02), vec3(0.24, 0.08, 0.2));
    block(&mut scene, ParticleSet::fluid(system), vec3(0.03, 0.14, 0.01), vec3(0.12, 0.32, 0.18));
    let mut run = WIDE.start(&scene);
    run.seconds(length(3.0, 10.0));
    let particles = Vec::from_iter(scene.particle_sets().flat_map(|(set, _)| run.particles_in(0, set)));
    let depth = particles.len() as f32 * 0.02f32.powi(3) / (0.24 * 0.2);
    assert_near("the depth", 2.0 * mean(&particles, |particle| particle.position).y, depth, 0.03 * depth);
}

#[test]
fn a_block_that_is_dropped_never_gains_energy() {
    let (mut scene, system, pond) = pool(ParticleSystem::with_spacing(0.02), vec3(0.5, 0.02, 0.5));
    scene.remove_particle_set(pond).unwrap();
    let water = block(&mut scene, ParticleSet::fluid(system), vec3(0.15, 0.5, 0.15), Vec3::splat(0.2));
    let (mut run, mut least) = (WIDE.start(&scene), f32::MAX);
    for step in 0..length(90, 300) {
        let particles = run.particles_after(1.0 / 60.0, water);
        let energy = 0.5 * rms_speed(&particles).powi(2) + G * mean(&particles, |particle| particle.position).y;
        assert_near(("gain", step), (energy - least).max(0.0) / (0.6 * G), 0.0, 0.02);
        assert!(energy <= 0.6 * G, "step {step}: {energy}");
        least = least.min(energy);
    }
    assert!(least < 0.2 * 0.6 * G);
}

/// A cup 0.1 m wide, with a wall so thick, and water in it to 0.13 m. A quick run has fewer and larger particles.
fn filled_cup(wall: f32, has_lid: bool) -> (Scene, BodyHandle, ParticleSetHandle) {
    let (outer, top) = (0.05 + wall, if has_lid { 0.0 } else { 0.05 });
    let inside = [(top, 0.18), (0.05, 0.18), (0.05, 0.0), (0.0, 0.0)];
    let outside = [(0.0, -wall), (outer, -wall), (outer, 0.18 + wall), (top, 0.18 + wall)];
    let profile = if wall > 0.0 { [outside, inside].concat() } else { inside.to_vec() };
    let mut scene = Scene::new();
    let cup = scene.add_body(Body::kinematic().collider(lathe(&profile)));
    let system = scene.add_particle_system(ParticleSystem::with_spacing(length(0.01, 0.005)));
    let water = scene.add_particle_set(ParticleSet::fluid(system));
    scene.fill(water, Collider::cylinder(0.08, 0.047).position(0.08 * Vec3::Y)).unwrap();
    scene.particle_set_mut(water).unwrap().points.truncate(length(1000, 8000));
    (with_every_shape(&scene), cup, water)
}

fn assert_in_cup(particles: &[Particle], cup: Vec3) {
    let is_out = |particle: &&Particle| {
        let at = particle.position - cup;
        at.with_y(0.0).length() > 0.05 || !(0.0..0.18).contains(&at.y)
    };
    assert_eq!((particles.len(), particles.iter().find(is_out)), (length(1000, 8000), None));
}

#[test]
fn none_gets_out_of_a_thin_cup() {
    for wall in [0.002, 0.0] {
        let (scene, _, water) = filled_cup(wall, false);
        assert_in_cup(&WIDE.start(&scene).particles_after(length(1.0, 10.0), water), Vec3::ZERO);
    }
}

#[test]
fn water_travels_with_a_closed_cup() {
    let (scene, cup, water) = filled_cup(0.0, true);
    let mut run = WIDE.start(&scene);
    for step in 1..=84 {
        run.sim.set_linear_velocity(.., cup, 5.0 * step as f32 / 60.0 * Vec3::X).unwrap();
        run.sim.step(1).unwrap();
    }
    let particles = run.particles_after(length(1.0, 3.0), water);
    assert_in_cup(&particles, run.steps(0).of(cup).position);
    assert_near_vector("the water", mean(&particles, |particle| particle.velocity), 7.0 * Vec3::X, 0.07);
}

/// Weightless blocks of water, each in an environment with one of these materials.
fn drops(size: Vec3, materials: &[ParticleMaterial], flow: impl Fn(Vec3) -> Vec3) -> (Run, ParticleSetHandle) {
    let mut scene = weightless();
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.01));
    let water = block(&mut scene, ParticleSet::fluid(system), -0.5 * size, size);
    let set = scene.particle_set_mut(water).unwrap();
    set.velocities = set.points.iter().copied().map(flow).collect();
    let mut run = WIDE.start_batch(&scene, materials.len());
    run.sim.set_particle_material(.., system, materials).unwrap();
    (run, water)
}

#[test]
fn viscosity_damps_a_shear_wave_at_its_rate() {
    let (wave, water) = (std::f32::consts::PI / 0.08, ParticleMaterial::default());
    let shape = |at: Vec3| (wave * at.y).sin();
    let viscosities = [1e-3, 2e-3];
    let (mut run, set) =
        drops(vec3(0.24, 0.08, 0.16), &viscosities.map(|own| water.viscosity(own)), |at| 0.01 * shape(at) * Vec3::X);
    run.seconds(0.2);
    for (env, viscosity) in viscosities.into_iter().enumerate() {
        let middle = Vec::from_iter(
            run.particles_in(env, set).into_iter().filter(|particle| particle.position.with_y(0.0).length() < 0.04),
        );
        let amplitude = 2.0 * mean(&middle, |particle| particle.velocity * shape(particle.position)).x;
        let decay = viscosity * wave * wave * 0.2;
        assert_near("the decay", (0.01 / amplitude).ln(), decay, 0.1 * decay);
    }
}

#[test]
fn a_drop_stops_on_a_rough_floor_but_runs_down_a_gentle_slope() {
    let mut scene = Scene::new();
    let tilt = Quat::from_rotation_z(-0.1);
    scene.add_collider(slab().friction(1.0));
    scene.add_collider(Collider::cuboid(5.0, 0.5, 5.0).position(9.0 * Vec3::Y).rotation(tilt).friction(1.0));
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.01));
    let drops = ParticleSet::fluid(system).points([0.005 * Vec3::Y, 9.0 * Vec3::Y + tilt * (0.505 * Vec3::Y)]);
    let drops = scene.add_particle_set(drops.velocities(vec![Vec3::X, Vec3::ZERO]));
    scene.particle_system_mut(system).unwrap().depth = Some(0.1);
    let particles = WIDE.start(&with_every_particle(&scene)).particles_after(2.0, drops);
    assert_near("on the floor", particles[0].velocity.length(), 0.0, 1e-3);
    assert!(particles[1].velocity.x > 0.03, "{:?}", particles[1]);
}

#[test]
fn water_from_a_tap_keeps_its_volume_however_high_it_stands() {
    let (mut scene, system, pond) = pool(ParticleSystem::with_spacing(0.02), vec3(0.1, 0.02, 0.1));
    scene.remove_particle_set(pond).unwrap();
    let level = length(0.8, 1.6);
    let tap = Emitter::new(vec3(0.05, level + 0.2, 0.05), Vec3::NEG_Y, 0.04, 1.0);
    let water = scene.add_particle_set(ParticleSet::fluid(system).spare((1250.0 * level) as usize).emitter(tap));
    let particles = WIDE.start(&scene).particles_after(2.5 * level + 2.0, water);
    assert_near("the level", 2.0 * mean(&particles, |particle| particle.position).y, level, 0.03 * level);
}

#[test]
fn tension_rounds_a_drop_cohesion_holds_it_and_confinement_feeds_an_eddy() {
    let water = ParticleMaterial::default().viscosity(1e-3);
    let materials = [water, water.surface_tension(3.0)];
    let (mut run, set) = drops(vec3(0.12, 0.06, 0.06), &materials, |_| Vec3::ZERO);
    run.seconds(2.0);
    let slenderness = [0, 1].map(|env| {
        let particles = run.particles_in(env, set);
        assert_near_vector("momentum", mean(&particles, |particle| particle.velocity), Vec3::ZERO, 1e-4);
        let squares = mean(&particles, |particle| particle.position * particle.position);
        (squares.x / squares.y).sqrt()
    });
    assert!(slenderness[0] > 1.95 && slenderness[1] < 1.3, "{slenderness:?}");

    let (mut run, set) =
        drops(Vec3::splat(0.06), &[ParticleMaterial::default(), ParticleMaterial::default().cohesion(5.0)], |at| {
            2.0 * at
        });
    run.seconds(0.5);
    let [loose, held] = [0, 1].map(|env| most(&run.particles_in(env, set), |particle| particle.position.x));
    assert!(loose > 0.049 && held < 0.03, "{loose} and {held}");

    let eddy = |at: Vec3| Vec3::Y.cross(at) * (-at.with_y(0.0).length_squared() / 9e-4).exp();
    let (mut run, set) = drops(vec3(0.14, 0.04, 0.14), &[water, water.vorticity_confinement(3.0)], eddy);
    run.seconds(0.3);
    let [plain, fed] = [0, 1].map(|env| rms_speed(&run.particles_in(env, set)));
    assert!(fed > 1.05 * plain, "{fed} and {plain}");
}

#[test]
fn water_and_sand_settle_in_two_dimensions() {
    let mut scene = Scene::planar();
    let tank = [vec2(0.0, 1.0), Vec2::ZERO, vec2(0.4, 0.0), vec2(0.4, 1.0), vec2(0.01, 1.0)];
    scene.add_collider(planar::Collider2d::polyline(&tank).unwrap());
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    let sets = [ParticleSet::fluid(system), ParticleSet::granular(system).density(2500.0)]
        .map(|set| scene.add_particle_set(set));
    scene.fill(sets[0], planar::Collider2d::rectangle(0.1, 0.2).position(vec2(0.1, 0.2))).unwrap();
    scene.fill(sets[1], planar::Collider2d::rectangle(0.04, 0.04).position(vec2(0.3, 0.3))).unwrap();
    assert_near("a particle's mass", scene.particle_mass(sets[0]).unwrap(), 0.4, 1e-5);
    let mut run = WIDE.start(&scene);
    let [water, sand] = [(8.0, sets[0]), (0.0, sets[1])].map(|(seconds, set)| run.particles_after(seconds, set));
    let all = [water, sand.clone()].concat();
    assert!(all.iter().all(|particle| particle.position.z == 0.0 && particle.velocity.z == 0.0));
    assert_near("the depth", 2.0 * mean(&all, |particle| particle.position).y, 0.216, 0.015);
    // Sand that did not sink would be level with the whole. The shape of its heap is chaotic, by a spacing in height.
    let [of_sand, of_all] = [&sand, &all].map(|particles| mean(particles, |particle| particle.position).y);
    assert!(of_sand < of_all - 0.02, "{of_sand} {of_all}");
}

use crate::prelude::*;

#[test]
fn a_slab_floats_at_its_draught_and_a_heavy_cube_sinks() {
    let spacing = length(0.02, 0.01);
    let (mut scene, _, water) = pool(ParticleSystem::with_spacing(spacing), vec3(0.4, 0.12, 0.32));
    let slab = scene.add_body(body_at(vec3(0.15, 0.17, 0.16), Collider::cuboid(0.1, 0.05, 0.1).density(500.0)));
    let stone = scene.add_body(body_at(vec3(0.33, 0.16, 0.16), cube(0.04).density(3000.0)));
    let mut run = WIDE.start(&with_every_shape(&scene));
    run.sim.observe(Observation::Contacts).unwrap();
    let particles = run.particles_after(length(3.0, 6.0), water);
    let level = (particles.len() as f32 * spacing.powi(3) + 0.002 + 0.08f32.powi(3)) / (0.4 * 0.32);
    let state = run.steps(0);
    assert_near("the draught", level - (state.of(slab).position.y - 0.05), 0.05, 0.01);
    assert_near("the stone", state.of(stone).position.y, 0.04, 1.2 * spacing);
    let lift = (0..30).map(|_| {
        run.steps(1);
        run.sim.query(0, &Query::particle_forces(slab)).unwrap().values()[0].force.y / 30.0
    });
    assert_near("the lift", lift.sum(), 19.62, 0.05 * 19.62);
}

#[test]
fn light_bodies_float_quietly_and_coupling_can_be_less() {
    let (mut scene, ..) = pool(ParticleSystem::with_spacing(0.02), vec3(0.48, 0.1, 0.16));
    let mut float = |x, density, coupling| {
        let plank = Collider::cuboid(0.05, 0.02, 0.05).density(density);
        scene.add_body(body_at(vec3(x, 0.13, 0.08), plank).particle_coupling(coupling))
    };
    let foam = float(0.08, 100.0, ParticleCoupling::TwoWay);
    let others = [(0.24, ParticleCoupling::OneWay), (0.4, ParticleCoupling::None)]
        .map(|(x, coupling)| float(x, 100.0, coupling));
    let after = WIDE.start(&with_every_shape(&scene)).seconds(3.0);
    assert_near("the foam", after.of(foam).position.y, 0.121, 0.006);
    assert_near("its speed", after.of(foam).linear_velocity.length(), 0.0, 0.05);
    others.iter().for_each(|&body| assert_near(body, after.of(body).position.y, 0.02, 1e-3));
}

#[test]
fn a_light_cup_on_a_table_carries_its_water() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    let walls = [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z].map(|side| {
        let half = Vec3::splat(0.085) - 0.0825 * side.abs();
        Collider::cuboid(half.x, half.y, half.z).position(0.0825 * side + 0.085 * Vec3::Y)
    });
    let base = body_at(Vec3::ZERO, Collider::cuboid(0.085, 0.0025, 0.085).position(0.0025 * Vec3::Y));
    let cup = scene.add_body(walls.into_iter().fold(base, Body::collider).mass(0.3));
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    let water = block(&mut scene, ParticleSet::fluid(system), vec3(-0.08, 0.005, -0.08), vec3(0.16, 0.12, 0.16));
    let mut run = WIDE.start(&with_every_shape(&scene));
    run.sim.observe(Observation::Contacts).unwrap();
    let particles = run.particles_after(4.0, water);
    assert_near_vector("the cup", run.steps(0).of(cup).position, Vec3::ZERO, 1e-3);
    assert_near("the water's speed", rms_speed(&particles), 0.0, 0.02);
    let weight = (0.3 + 3.072) * G;
    assert_near(
        "the table's force",
        run.sim.query(0, &Query::contact_forces(cup)).unwrap().values()[0].y,
        weight,
        0.05 * weight,
    );
}

#[test]
fn momentum_is_kept_when_particles_strike_bodies() {
    let mut scene = weightless();
    let bodies = [(cube(0.06), 0.03), (Collider::ball(0.04).density(50.0), 0.15)]
        .map(|(shape, y)| scene.add_body(body_at(vec3(0.2, y, 0.0), shape)));
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    let sets =
        [(ParticleSet::fluid(system), 0.0), (ParticleSet::granular(system).density(2000.0), -0.1)].map(|(set, x)| {
            block(&mut scene, set.velocity((1.0 - 5.0 * x) * Vec3::X), vec3(x, 0.0, -0.04), vec3(0.08, 0.16, 0.08))
        });
    let mut run = WIDE.start(&with_every_particle(&scene));
    let mut momentum = |steps| {
        let of_bodies = totals(&scene, &run.steps(steps), &bodies).0;
        let of_set = |set| {
            run.particles_in(0, set).iter().map(|particle| particle.velocity).sum::<Vec3>()
                * scene.particle_mass(set).unwrap()
        };
        (of_bodies, of_bodies + sets.map(of_set).iter().sum::<Vec3>())
    };
    let start = momentum(0).1;
    (0..10).for_each(|_| assert_near_vector("the total", momentum(3).1, start, 1e-3 * start.length()));
    assert!(momentum(0).0.x > 0.1 * start.x);
}

#[test]
fn water_turns_a_wheel_and_sand_carries_a_foot() {
    let mut scene = Scene::new();
    let system =
        scene.add_particle_system(ParticleSystem::with_spacing(0.02).drain(Drain::new(-Vec3::Y, vec3(9.0, 0.5, 9.0))));
    let paddles = (0..3).map(|turn| {
        Collider::cuboid(0.2, 0.005, 0.06).rotation(Quat::from_rotation_z(turn as f32 * std::f32::consts::FRAC_PI_3))
    });
    let mut wheels = Vec::new();
    for (z, articulated) in [(1.0, false), (2.0, true)] {
        let wheel = scene.add_body(paddles.clone().fold(Body::dynamic().position(z * Vec3::Z), Body::collider));
        wheels.push(scene.add_joint(Joint::revolute(None, wheel, Vec3::Z).articulated(articulated)));
        scene.add_particle_set(ParticleSet::fluid(system).spare(200).emitter(Emitter::new(
            vec3(-0.13, 0.3, z),
            -Vec3::Y,
            0.03,
            0.6,
        )));
    }
    for wall in catalogue::tank(Vec3::splat(0.2)).map(|wall| wall.collision_groups(CollisionGroups::new(2, 2))) {
        scene.add_collider(wall);
    }
    scene.particle_system_mut(system).unwrap().collision_groups = CollisionGroups::new(1, 1);
    let beach = scene.add_particle_system(
        ParticleSystem::with_spacing(0.02).material(ParticleMaterial::default().friction(0.6)).depth(0.5),
    );
    block(&mut scene, ParticleSet::granular(beach).density(2500.0), Vec3::ZERO, vec3(0.2, 0.1, 0.2));
    let thigh = scene.add_body(lump(vec3(0.1, 0.4, 0.1), 4.0, 0.02));
    let foot = scene.add_body(body_at(vec3(0.1, 0.13, 0.1), Collider::cuboid(0.05, 0.02, 0.05)).mass(0.1));
    scene.add_joint(Joint::prismatic(None, thigh, Vec3::Y).articulated(true));
    scene.add_joint(Joint::fixed(thigh, foot).articulated(true));
    for (body, _) in scene.clone().bodies().take(2) {
        for collider in scene.colliders_of(body).unwrap().to_vec() {
            scene.collider_mut(collider).unwrap().collision_groups = CollisionGroups::new(1, 1);
        }
    }
    let mut run = WIDE.start(&scene);
    run.sim.observe(Observation::Contacts).unwrap();
    let after = run.seconds(2.0);
    let spins = Vec::from_iter(wheels.into_iter().map(|wheel| run.axis(wheel).position));
    assert!(spins[0] > 2.0, "{spins:?}");
    assert_near("the articulated wheel", spins[1], spins[0], 0.15 * spins[0]);
    assert_near("the foot", after.of(foot).position.y, 0.105, 0.02);
    assert_near("its speed", after.of(foot).linear_velocity.y, 0.0, 5e-3);
    assert_near(
        "its load",
        run.sim.query(0, &Query::particle_forces(foot)).unwrap().values()[0].force.y,
        4.1 * G,
        0.05 * 4.1 * G,
    );
}

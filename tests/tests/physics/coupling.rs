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

/// A tank of water, with room in it for some bodies. Each is a shape, its centre, and the half extents that it clears.
fn immersed(spacing: f32, size: Vec3, bodies: &[(Collider, Vec3)]) -> (Run, Vec<BodyHandle>) {
    let (mut scene, _, water) = pool(ParticleSystem::with_spacing(spacing), size);
    let is_clear = |point: &Vec3| {
        bodies.iter().all(|(collider, center)| match collider.shape {
            Shape::Ball { radius } => point.distance(*center) > radius + 0.5 * spacing,
            Shape::Cuboid { half_extents } => ((point - center).abs() - half_extents).max_element() > 0.3 * spacing,
            _ => unreachable!(),
        })
    };
    scene.particle_set_mut(water).unwrap().points.retain(is_clear);
    let handles = bodies.iter().map(|(collider, center)| scene.add_body(body_at(*center, collider.clone()))).collect();
    (WIDE.start(&with_every_shape(&scene)), handles)
}

#[test]
fn from_mid_water_a_lighter_ball_rises_and_a_heavier_one_sinks() {
    let cases = [(0.02, 3.0, [800.0, 1250.0]), (0.008, 3.6, [850.0, 1200.0]), (0.07, 2.5, [700.0, 1400.0])];
    for (spacing, radius, densities) in length(&cases[..1], &cases[..]) {
        let (size, radius) = (spacing * vec3(26.0, 14.0, 14.0), radius * spacing);
        let ball = |(x, density)| (Collider::ball(radius).density(density), size * vec3(x, 0.5, 0.5));
        let (mut run, balls) = immersed(*spacing, size, &[(0.25, densities[0]), (0.75, densities[1])].map(ball));
        let state = run.seconds((spacing / 0.02).sqrt() * length(2.0, 3.0));
        let [light, heavy] = [0, 1].map(|number| state.of(balls[number]).position.y);
        assert!(light >= size.y - spacing - radius, "at a spacing of {spacing}, the light ball is at {light}");
        assert_near(("the heavy ball", spacing), heavy, radius, *spacing);
    }
}

#[test]
fn a_light_box_that_lies_flat_on_the_floor_floats_up_and_a_heavy_one_stays() {
    let cases =
        [(0.02, vec3(2.0, 1.5, 2.0), 750.0), (0.01, vec3(3.0, 1.0, 3.0), 500.0), (0.05, vec3(3.0, 2.0, 2.0), 80.0)];
    for &(spacing, half, density) in length(&cases[..1], &cases[..]) {
        let (size, half) = (spacing * vec3(24.0, 10.0, 12.0), spacing * half);
        let lying = |(x, density)| {
            (Collider::cuboid(half.x, half.y, half.z).density(density), vec3(x * size.x, half.y, 0.503 * size.z))
        };
        let (mut run, boxes) = immersed(spacing, size, &[(0.251, density), (0.749, 1400.0)].map(lying));
        let state = run.seconds((spacing / 0.02).sqrt() * 4.0);
        let floating = size.y + half.y * (1.0 - 2.0 * density / 1000.0);
        assert_near(("the light box", spacing), state.of(boxes[0]).position.y, floating, spacing);
        assert_near(("the heavy box", spacing), state.of(boxes[1]).position.y, half.y, 0.05 * spacing);
    }
}

/// A square cup on the origin, with so many times its mass of water in it. Returns the water's weight too.
fn loaded_cup(spacing: f32, ratio: f32) -> (Scene, BodyHandle, ParticleSetHandle, f32) {
    let (mut scene, unit) = (Scene::new(), spacing / 0.02);
    let walls = [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z].map(|side| {
        let half = unit * (Vec3::splat(0.085) - 0.0825 * side.abs());
        Collider::cuboid(half.x, half.y, half.z).position(unit * (0.0825 * side + 0.085 * Vec3::Y))
    });
    let base = Collider::cuboid(0.085 * unit, 0.0025 * unit, 0.085 * unit).position(0.0025 * unit * Vec3::Y);
    let mass = 3.072 * unit.powi(3);
    let cup = scene.add_body(walls.into_iter().fold(body_at(Vec3::ZERO, base), Body::collider).mass(mass / ratio));
    let system = scene.add_particle_system(ParticleSystem::with_spacing(spacing));
    let water =
        block(&mut scene, ParticleSet::fluid(system), unit * vec3(-0.08, 0.005, -0.08), unit * vec3(0.16, 0.12, 0.16));
    (scene, cup, water, mass * G)
}

#[test]
fn a_light_cup_on_a_table_carries_its_water_and_is_still() {
    for (spacing, ratio) in [(0.02, 10.0), (0.02, 50.0), (0.007, 50.0), (0.05, 200.0)] {
        let (mut scene, cup, water, weight) = loaded_cup(spacing, ratio);
        scene.add_collider(Collider::plane());
        let mut run = WIDE.start(&with_every_shape(&scene));
        run.sim.observe(Observation::Contacts).unwrap();
        let particles = run.particles_after(length(2.5, 6.0), water);
        assert_near_vector(("the cup", spacing, ratio), run.steps(0).of(cup).position, Vec3::ZERO, 1e-3);
        assert_near(("the water's speed", spacing, ratio), rms_speed(&particles), 0.0, 0.02);
        let force = run.sim.query(0, &Query::contact_forces(cup)).unwrap().values()[0].y;
        assert_near(("the table's force", spacing, ratio), force / weight, 1.0 + 1.0 / ratio, 0.05);
    }
}

/// The ballast that steadies such a cup adds about a tenth to the inertia, over the whole push.
#[test]
fn a_light_cup_of_water_on_a_slippery_table_is_pushed_as_their_masses_say() {
    let (mut scene, cup, water, weight) = loaded_cup(0.02, 50.0);
    scene.add_collider(slippery(Collider::plane()));
    let (mut run, mass) = (WIDE.start(&with_every_shape(&scene)), weight / G * 1.02);
    run.seconds(1.0);
    run.sim.set_force(.., cup, 0.5 * mass * Vec3::X).unwrap();
    run.seconds(1.0);
    run.sim.set_force(.., cup, Vec3::ZERO).unwrap();
    let speed = mean(&run.particles_after(2.0, water), |particle| particle.velocity);
    assert_near_vector("the water", speed, 0.5 * Vec3::X, 0.06);
    assert_near_vector("the cup", run.steps(0).of(cup).linear_velocity, speed, 0.05);
}

#[test]
fn a_light_bucket_of_water_hangs_still_from_a_joint() {
    for articulated in [false, true] {
        let (mut scene, cup, water, _) = loaded_cup(0.02, 50.0);
        scene.add_joint(Joint::spherical(None, cup).parent_anchor(0.3 * Vec3::Y).articulated(articulated));
        let mut run = WIDE.start(&scene);
        assert_near(
            ("the water's speed", articulated),
            rms_speed(&run.particles_after(length(3.0, 8.0), water)),
            0.0,
            0.02,
        );
        assert_near_vector(("the bucket", articulated), run.steps(0).of(cup).position, Vec3::ZERO, 3e-3);
    }
}

#[test]
fn a_light_bucket_of_water_gains_no_energy_as_it_swings_or_bobs() {
    let swing = |cup, _| Joint::spherical(None, cup).parent_anchor(0.5 * Vec3::Y);
    let spring = |cup, mass: f32| Joint::prismatic(None, cup, Vec3::Y).stiffness(900.0 * mass);
    for (joint, direction) in [(&swing as &dyn Fn(_, _) -> _, Vec3::X), (&spring, Vec3::Y)] {
        let (mut scene, cup, water, weight) = loaded_cup(0.02, 50.0);
        scene.add_joint(joint(cup, weight / G));
        scene.particle_set_mut(water).unwrap().velocities = vec![0.3 * direction.with_y(0.0)];
        let mut run = WIDE.start(&scene);
        let [early, _, late] = [(); 3].map(|()| {
            let places = Vec::from_iter((0..length(80, 160)).map(|_| run.steps(1).of(cup).position.dot(direction)));
            places.iter().fold(f32::MIN, |a, &b| a.max(b)) - places.iter().fold(f32::MAX, |a, &b| a.min(b))
        });
        assert!(late <= early, "along {direction}, the swing grows from {early} to {late} m");
    }
}

#[test]
fn in_mujocos_model_too_a_light_cup_of_water_is_still() {
    let (mut scene, cup, water, _) = loaded_cup(0.02, 50.0);
    scene.settings = soft_scene(FrictionCone::Pyramidal).settings;
    scene.add_collider(Collider::plane());
    let mut run = WIDE.start(&scene);
    assert_near("the water's speed", rms_speed(&run.particles_after(length(1.5, 5.0), water)), 0.0, 0.02);
    assert_near_vector("the cup", run.steps(0).of(cup).position, Vec3::ZERO, 1e-3);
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

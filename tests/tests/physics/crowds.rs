//! Environments too large for one workgroup, and runs too long to sort by rank.

use crate::prelude::*;

const WIDE_PLANS: [Arrangement; 2] = [ARRANGEMENTS[2], ARRANGEMENTS[3]];

/// Balls of two sizes that rush together from a lattice, far from the origin. A large one spans several domains.
fn swarm() -> Scene {
    let (mut scene, mut rng) = (weightless(), fastrand::Rng::with_seed(3));
    for index in 0..2197 {
        let cell = vec3((index % 13) as f32, (index / 13 % 13) as f32, (index / 169) as f32) - 6.0;
        let jitter = 0.02 * vec3(rng.f32(), rng.f32(), rng.f32());
        let ball = Collider::ball(if index % 3 == 0 { 0.09 } else { 0.1 });
        scene.add_body(body_at(vec3(-40.0, 3.0, 0.0) + 0.22 * cell + jitter, ball).linear_velocity(-0.4 * cell));
    }
    let hammer = body_at(vec3(-40.0, 3.0, 3.0), Collider::ball(1.5).density(50.0));
    scene.add_body(hammer.linear_velocity(-6.0 * Vec3::Z));
    scene
}

#[test]
fn a_swarm_keeps_its_momentum_and_its_bits_whatever_room_it_has() {
    let scene = swarm();
    let bodies = Vec::from_iter(scene.bodies().map(|(body, _)| body));
    for arrangement in WIDE_PLANS {
        let mut run = arrangement.start(&scene);
        let (before, .., energy) = totals(&scene, &run.steps(0), &bodies);
        // The crowd thins again later.
        assert!(run.steps(10).0.status(0).unwrap().contact_slots > 5000);
        let state = run.steps(length(0, 50));
        // A node that two workgroups wrote at once would lose an impulse.
        let (after, .., left) = totals(&scene, &state, &bodies);
        assert_near_vector("momentum", after, before, 1e-5 * before.length());
        assert!(left < 0.8 * energy, "{left} of {energy}");
        // Spare slots make more domains.
        let mut roomy =
            arrangement.builder(&scene, 2).spare_slots(3000, 3000).contact_capacity(60_000).build(gpu()).unwrap();
        roomy.step(length(10, 60)).unwrap();
        let own = bits(&state.0, 0);
        assert!(bits(&roomy.read().unwrap(), 1)[..own.len()] == own, "{arrangement:?}");
    }
}

#[test]
fn a_slab_rests_on_thousands_of_fixed_balls() {
    let mut scene = Scene::new();
    let count = 39 * 39;
    // The order of their slots is not that in which the broadphase meets them.
    for cell in (0..count).map(|index| index * 700 % count) {
        let place = vec3((cell % 39) as f32 - 19.0, -0.4, (cell / 39) as f32 - 19.0);
        scene.add_collider(Collider::ball(0.4).position(place));
    }
    let slab = scene.add_body(body_at(0.5 * Vec3::Y, Collider::cuboid(20.0, 0.5, 20.0)).mass(100.0));
    for arrangement in WIDE_PLANS {
        let mut sim = arrangement
            .builder(&scene, 1)
            .observe(Observation::Events)
            .observe(Observation::Contacts)
            .build(gpu())
            .unwrap();
        sim.step(20).unwrap();
        // Events come from a search of the sorted slots, so one out of order would begin again in each step.
        assert_eq!(sim.query(0, &Query::events()).unwrap().values().len(), count, "{arrangement:?}");
        let force = sim.query(0, &Query::contact_forces(slab)).unwrap().values()[0];
        assert_near("the weight", force.y, 100.0 * G, 10.0);
    }
}

#[test]
fn thousands_of_particles_at_one_point_part_alike_in_every_environment() {
    let mut scene = weightless();
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.1).substeps(4));
    let counts = [1025, 3000, length(2048, 20_000)];
    let sets = [0, 1, 2].map(|index| {
        let points = vec![vec3(0.03 + 5.0 * index as f32, 0.03, 0.03); counts[index]];
        let velocities = Vec::from_iter((0..counts[index]).map(|id| 1e-5 * id as f32 * Vec3::X));
        scene.add_particle_set(ParticleSet::fluid(system).points(points).velocities(velocities))
    });
    for arrangement in length(vec![WIDE], WIDE_PLANS.to_vec()) {
        let mut run = arrangement.start_batch(&with_every_particle(&scene), 2);
        run.steps(1);
        for (set, count) in sets.into_iter().zip(counts) {
            let particles = run.particles_in(0, set);
            assert!(particles == run.particles_in(1, set));
            // A particle that the sort had lost would not have moved, and one that it had doubled would add momentum.
            let momentum = particles.iter().map(|particle| f64::from(particle.velocity.x)).sum::<f64>() as f32;
            assert_near("momentum", momentum, 0.5e-5 * (count * (count - 1)) as f32, 1e-4 * count as f32);
            let start = scene.particle_set(set).unwrap().points[0];
            assert!(particles[count / 2..].iter().all(|particle| particle.position != start));
        }
    }
}

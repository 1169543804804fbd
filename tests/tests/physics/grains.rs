use crate::prelude::*;

#[test]
fn two_grains_stack_at_their_rest_offsets_and_other_systems_pass_through() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane().rest_offset(0.01));
    let systems = [(); 2].map(|()| scene.add_particle_system(ParticleSystem::new()));
    let pair = scene.add_particle_set(ParticleSet::granular(systems[0]).points([0.1 * Vec3::Y, 0.25 * Vec3::Y]));
    let stranger = scene.add_particle_set(ParticleSet::granular(systems[1]).points([0.5 * Vec3::Y]));
    let mut run = WIDE.start(&with_every_particle(&scene));
    let [lower, upper] = run.particles_after(1.5, pair)[..] else { panic!() };
    assert_near("the lower", lower.position.y, 0.0595, 0.02 * 0.0595);
    assert_near("the upper", upper.position.distance(lower.position), 0.099, 0.02 * 0.099);
    assert_near("the stranger", run.particles_in(0, stranger)[0].position.y, 0.0595, 1e-4);
}

#[test]
fn grains_fall_slide_and_drift_as_their_material_says() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::cuboid(50.0, 0.5, 1.0).position(-0.5 * Vec3::Y).friction(0.4));
    let (plain, system) = (ParticleMaterial::default(), ParticleSystem::with_spacing(0.02));
    let high = 100.0 * Vec3::Y;
    let cases = [
        (system.clone(), high, Vec3::ZERO, -G * Vec3::Y),
        (system.clone().enabled(false), high, Vec3::X, Vec3::X),
        (system.clone().material(plain.gravity_scale(-0.5)), high, Vec3::ZERO, 0.5 * G * Vec3::Y),
        (system.clone().material(plain.damping(2.0)), high, Vec3::ZERO, -0.5 * G * (1.0 - (-2.0f32).exp()) * Vec3::Y),
        (system.clone().max_velocity(3.0), high, Vec3::ZERO, -3.0 * Vec3::Y),
        (system.clone(), 0.01 * Vec3::Y, 5.0 * Vec3::X, (5.0 - 0.3 * G) * Vec3::X),
        (system.clone().material(plain.adhesion(2.0 * G)), -1.01 * Vec3::Y, Vec3::ZERO, Vec3::ZERO),
        (system.clone().collision_groups(CollisionGroups::NONE), Vec3::Y, Vec3::ZERO, -G * Vec3::Y),
        // Drag is 0.282 pi r^2 u^2, so 1 / u grows by 0.282 pi r^2 / m = 0.0111 a second.
        (
            system.material(plain.gravity_scale(0.0)).wind(20.0 * Vec3::Z),
            high,
            Vec3::ZERO,
            (20.0 - 1.0 / 0.061_074) * Vec3::Z,
        ),
    ];
    let sets = cases.clone().map(|(system, start, velocity, _)| {
        let system = scene.add_particle_system(system);
        scene.add_particle_set(ParticleSet::granular(system).points([start]).velocity(velocity))
    });
    let mut run = WIDE.start(&with_every_particle(&scene));
    run.seconds(1.0);
    for (case, (set, (.., expected))) in sets.into_iter().zip(cases).enumerate() {
        assert_near_vector(case, run.particles_in(0, set)[0].velocity, expected, 0.01);
    }
    assert_near("the fall", run.particles_in(0, sets[0])[0].position.y, 100.0 - 0.5 * G, 0.005 * 0.5 * G);
    assert_eq!(run.particles_in(0, sets[1])[0].position, high);
}

/// In degrees, above the first layer: that of a cone with the same mean height and distance from the axis, which are a
/// quarter of its height and half its radius.
fn slope(grains: &[Particle], spacing: f32) -> f32 {
    let heap = Vec::from_iter(grains.iter().copied().filter(|grain| grain.position.y > 1.2 * spacing));
    let middle = mean(&heap, |grain| grain.position);
    let radius = mean(&heap, |grain| Vec3::splat((grain.position - middle).with_y(0.0).length())).x;
    (2.0 * (middle.y - spacing) / radius).atan().to_degrees()
}

#[test]
fn poured_sand_stands_at_the_angle_of_its_friction_and_does_not_creep() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane().friction(1.0));
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    let (count, nozzle) = (length(1200, 3000), Emitter::new(length(0.3, 0.4) * Vec3::Y, -Vec3::Y, 0.04, 0.7));
    let sand = scene.add_particle_set(ParticleSet::granular(system).spare(count).emitter(nozzle));
    let frictions = length(vec![0.4, 0.7], vec![0.35, 0.5, 0.8]);
    let mut run = WIDE.start_batch(&with_every_particle(&scene), frictions.len());
    let materials = Vec::from_iter(frictions.iter().map(|&friction| ParticleMaterial::default().friction(friction)));
    run.sim.set_particle_material(.., system, &materials).unwrap();
    let [poured, later] = [count as f32 / 400.0 + 1.5, length(3.0, 30.0)].map(|seconds| {
        run.seconds(seconds);
        Vec::from_iter((0..frictions.len()).map(|env| run.particles_in(env, sand)))
    });
    assert!(poured.iter().flatten().all(|grain| grain.enabled));
    for (env, friction) in frictions.into_iter().enumerate() {
        assert_near(("the angle", friction), slope(&poured[env], 0.02), friction.atan().to_degrees(), 6.0);
        assert_near("the creep", slope(&later[env], 0.02) - slope(&poured[env], 0.02), 0.0, length(0.1, 1.0));
    }
    let slopes = Vec::from_iter(later.iter().map(|heap| slope(heap, 0.02)));
    assert!(slopes[0] > 10.0 && slopes.windows(2).all(|pair| pair[1] > pair[0] + 2.0), "{slopes:?}");
}

#[test]
fn coincident_particles_part_calmly_and_a_full_neighbourhood_is_only_a_notice() {
    for kind in [ParticleKind::Fluid, ParticleKind::Granular] {
        for count in [2, 150] {
            let mut scene = weightless();
            let system = scene.add_particle_system(ParticleSystem::new());
            let set = scene.add_particle_set(ParticleSet::new(system, kind.clone()).points(vec![Vec3::ONE; count]));
            let mut run = WIDE.start(&with_every_particle(&scene));
            assert_eq!(run.steps(1).0.status(0).unwrap().neighborhood_capped, count > 97);
            let particles = run.particles_after(6.0, set);
            assert!(!run.steps(0).0.status(0).unwrap().neighborhood_capped);
            assert_near((&kind, count), most(&particles, |particle| particle.velocity.length()), 0.0, 1.5);
            assert_near_vector("momentum", mean(&particles, |particle| particle.velocity), Vec3::ZERO, 1e-3);
            let pairs = particles
                .iter()
                .enumerate()
                .flat_map(|(at, a)| particles[..at].iter().map(|b| a.position.distance(b.position)));
            assert!(pairs.fold(f32::MAX, f32::min) > if kind == ParticleKind::Fluid { 0.02 } else { 0.095 });
        }
    }
}

#[test]
fn particles_rest_on_every_shape_and_fast_ones_stop_at_a_thin_wall() {
    let field = HeightField::new(4, &[0.5; 16], Vec2::ONE).unwrap();
    let halves = [-0.25, 0.25].map(|x| (Collider::cuboid(0.25, 0.5, 0.5).shape, x * Vec3::X, Quat::IDENTITY));
    let shapes = [
        Collider::ball(0.5),
        Collider::capsule(0.2, 0.3),
        cube(0.5),
        Collider::cylinder(0.5, 0.3),
        Collider::cone(0.5, 0.4).rotation(Quat::from_rotation_x(std::f32::consts::PI)),
        Collider::ellipsoid(0.7, 0.5, 0.6),
        Collider::new(box_hull(Vec3::splat(0.5))),
        Collider::new(Compound::new(halves).unwrap()),
        box_mesh(Vec3::splat(0.5)),
        Collider::new(field),
    ];
    let mut scene = Scene::new();
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.02));
    let tops = Vec::from_iter((0..shapes.len()).map(|place| vec3(2.0 * place as f32, 0.51, 0.0)));
    for (shape, top) in shapes.into_iter().zip(&tops) {
        scene.add_collider(shape.position(top.with_y(0.0)));
    }
    let dropped = scene
        .add_particle_set(ParticleSet::granular(system).points(tops.iter().map(|top| *top + vec3(1e-3, 0.2, 0.0))));
    let sheet = [vec3(0.0, -50.0, -9.0), vec3(0.0, 9.0, -9.0), vec3(0.0, 0.0, 9.0)];
    scene.add_collider(mesh_of(&sheet, &[[0, 1, 2]]).position(-5.0 * Vec3::X));
    let shots = scene.add_particle_set(ParticleSet::fluid(system).points([vec3(-4.0, 0.0, 0.0), vec3(-6.0, 0.0, 1.0)]));
    let mut run = WIDE.start(&with_every_particle(&scene));
    run.sim.set_particle_velocities(.., shots, [-200.0 * Vec3::X, 200.0 * Vec3::X]).unwrap();
    for (particle, top) in run.particles_after(0.8, dropped).iter().zip(tops) {
        assert_near_vector(top, particle.position, top + 1e-3 * Vec3::X, 1e-3);
    }
    for (shot, side) in run.particles_in(0, shots).iter().zip([1.0, -1.0]) {
        assert_near("a shot", shot.position.x, -5.0 + 0.01 * side, 1e-3);
    }
}

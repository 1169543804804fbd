use crate::prelude::*;

#[test]
fn a_soft_bar_stretches_under_its_own_weight() {
    let mut scene = Scene::new();
    let system = scene
        .add_particle_system(ParticleSystem::with_spacing(0.04).material(ParticleMaterial::default().damping(12.0)));
    let bars = [(1e5, 0.0), (4e5, 0.3)].map(|(modulus, ratio)| {
        let soft = ParticleSet::new(system, SoftBody::new(modulus).poissons_ratio(ratio).into());
        let bar = scene.add_particle_set(soft);
        scene.fill(bar, box_mesh(vec3(0.03, 0.3, 0.03)).position(vec3(ratio, -0.3, 0.0))).unwrap();
        let set = scene.particle_set_mut(bar).unwrap();
        *set = set.clone().pin(None, |point| point.y > -1e-3);
        (bar, 1000.0 * G * 0.36 / (2.0 * modulus))
    });
    let mut run = WIDE.start(&with_every_particle(&scene));
    run.seconds(1.5);
    for (bar, stretch) in bars {
        assert_near(
            "the stretch",
            most(&run.particles_in(0, bar), |particle| -particle.position.y) - 0.6,
            stretch,
            0.1 * stretch,
        );
    }
}

#[test]
fn a_hammock_holds_sand_and_water() {
    let mut scene = Scene::new();
    let system = scene
        .add_particle_system(ParticleSystem::with_spacing(0.02).material(ParticleMaterial::default().friction(0.5)));
    let loads = [(ParticleSet::granular(system), 0.0), (ParticleSet::fluid(system), 1.0)].map(|(load, x)| {
        let (middle, cloth) = (x * Vec3::X, ParticleSet::new(system, Cloth::default().into()));
        let at_rim = |point: Vec3| (point - middle).abs().max_element() > 0.179;
        let hammock =
            sheet(&mut scene, cloth, middle - vec3(0.18, 0.0, 0.18), [0.36 * Vec3::X, 0.36 * Vec3::Z], at_rim);
        // It is cut as a bowl, so that nothing runs off its sides.
        let sag = |point: &mut Vec3| {
            point.y = -0.08 * (1.0 - ((point.x - x) / 0.18).powi(2)) * (1.0 - (point.z / 0.18).powi(2))
        };
        scene.particle_set_mut(hammock).unwrap().points.iter_mut().for_each(sag);
        block(&mut scene, load, middle + vec3(-0.06, -0.02, -0.06), vec3(0.12, 0.08, 0.12))
    });
    let mut run = WIDE.start(&with_every_particle(&scene));
    run.seconds(length(1.5, 10.0));
    for load in loads {
        let particles = run.particles_in(0, load);
        assert_near("the lowest", most(&particles, |particle| -particle.position.y), 0.075, 0.025);
    }
}

#[test]
fn cloth_bends_as_a_beam_and_lies_on_itself() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane().position(-Vec3::Y));
    let system = scene
        .add_particle_system(ParticleSystem::with_spacing(0.04).material(ParticleMaterial::default().damping(10.0)));
    let stiff = ParticleSet::new(system, Cloth::default().bend_stiffness(0.2).into()).mass(0.12);
    let beam = sheet(&mut scene, stiff, -0.03 * Vec3::X, [0.33 * Vec3::X, 0.3 * Vec3::Z], |point| point.x < 1e-3);
    let layered = [true, false].map(|collides| {
        let corner = vec3(1.0 + f32::from(collides), -0.97, 0.0);
        let cloth = sheet(
            &mut scene,
            ParticleSet::new(system, Cloth::default().self_collision(collides).into()),
            corner,
            [0.15 * Vec3::X, 0.15 * Vec3::Z],
            |_| false,
        );
        scene.add_sheet(cloth, corner + 0.08 * Vec3::Y, [0.15 * Vec3::X, 0.15 * Vec3::Z]).unwrap();
        cloth
    });
    let mut run = WIDE.start(&with_every_particle(&scene));
    // A cantilever sags by w L^4 / 8 D. Its particles stand for strips that reach half a cell beyond both ends.
    let sag = 0.12 * G / (0.36 * 0.3) * 0.315f32.powi(4) / (8.0 * 0.2);
    assert_near("the sag", most(&run.particles_after(2.0, beam), |particle| -particle.position.y), sag, 0.3 * sag);
    let tops = layered.map(|cloth| most(&run.particles_in(0, cloth), |particle| particle.position.y) + 1.0);
    assert!(tops[0] > 0.045 && tops[1] < 0.021, "{tops:?}");
}

#[test]
fn a_body_hangs_from_cloth_and_rests_on_a_soft_block() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    let system = scene
        .add_particle_system(ParticleSystem::with_spacing(0.04).material(ParticleMaterial::default().damping(5.0)));
    let weight = scene.add_body(lump(vec3(1.0, 0.7, 0.0), 2.0, 0.01));
    let strap = ParticleSet::new(system, Cloth::default().into());
    let strap = scene.woven(strap, vec3(0.94, 0.7, 0.0), [0.12 * Vec3::X, 0.3 * Vec3::Y]).unwrap();
    scene.add_particle_set(strap.pin(None, |point| point.y > 0.999).pin(weight, |point| point.y < 0.701));
    block(&mut scene, ParticleSet::new(system, SoftBody::new(1e5).into()), vec3(-0.06, 0.02, -0.06), Vec3::splat(0.12));
    let lid = scene.add_body(body_at(0.18 * Vec3::Y, Collider::cuboid(0.1, 0.02, 0.1)).mass(5.0));
    let mut run = WIDE.start(&with_every_particle(&scene));
    run.sim.observe(Observation::Contacts).unwrap();
    let after = run.seconds(2.0);
    assert_near_vector("the weight", after.of(weight).position, vec3(1.0, 0.69, 0.0), 0.01);
    let squeeze = (5.0 + 0.5 * 1.728) * G * 0.12 / (1e5 * 0.0144);
    assert_near("the lid", after.of(lid).position.y, 0.18 - squeeze, 0.2 * squeeze);
    let pull = run.sim.query(0, &Query::particle_forces(weight)).unwrap().values()[0].force;
    assert_near_vector("the strap's pull", pull, 2.0 * G * Vec3::Y, 0.5);
    assert_refused(run.sim.remove_body(weight), "its role is holding particle set 0");
}

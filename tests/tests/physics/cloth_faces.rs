//! Cloth collides by its triangles, so nothing gets between its particles.

use crate::prelude::*;

const SPACING: f32 = 0.02;

/// A level square about the Y axis, with so many cells a side, whose particles may be far apart.
fn square(scene: &mut Scene, side: f32, cells: u32, height: f32, friction: f32) -> ParticleSetHandle {
    let material = ParticleMaterial::default().friction(friction);
    let system = scene.add_particle_system(ParticleSystem::with_spacing(SPACING).material(material));
    let point = |at: u32| {
        (side * (vec3((at % (cells + 1)) as f32, 0.0, (at / (cells + 1)) as f32) / cells as f32 - 0.5)).with_y(height)
    };
    let halves = |at: u32| [[at, at + 1, at + cells + 1], [at + 1, at + cells + 2, at + cells + 1]];
    let triangles = (0..cells * (cells + 1)).filter(|at| at % (cells + 1) != cells).flat_map(halves).collect();
    let set = ParticleSet::new(system, Cloth::default().triangles(triangles).into());
    scene.add_particle_set(set.points((0..(cells + 1).pow(2)).map(point)).mass(LIGHT * side * side))
}

/// The height of the cloth where it crosses an upright line, at its highest.
fn height_over(scene: &Scene, set: ParticleSetHandle, particles: &[Particle], at: Vec3) -> Option<f32> {
    let crossing = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| particles[corner as usize].position - at.with_y(0.0));
        let areas = vec3(b.cross(c).y, c.cross(a).y, a.cross(b).y);
        let weights = areas / areas.element_sum();
        (weights.min_element() >= -1e-4).then(|| weights.dot(vec3(a.y, b.y, c.y)))
    };
    scene.particle_set(set).unwrap().triangles().iter().filter_map(crossing).reduce(f32::max)
}

#[test]
fn cloth_that_is_dropped_on_a_blade_or_a_needle_hangs_from_it() {
    let needle = Collider::capsule(0.5, 0.001).position(vec3(0.002, -0.501, 0.001));
    let blade = Collider::cuboid(0.0005, 0.5, 0.5).position(vec3(0.002, -0.5, 0.0));
    let fin = mesh_of(&[vec3(0.002, 0.0, -0.5), vec3(0.002, 0.0, 0.5), vec3(0.002, -1.0, 0.0)], &[[0, 1, 2]]);
    for (name, shape) in [("needle", needle), ("blade", blade), ("fin", fin)] {
        for (cells, drop) in length(vec![(5, 0.1), (19, 0.02)], vec![(5, 0.1), (9, 0.5), (19, 0.02), (19, 0.3)]) {
            let mut scene = Scene::new();
            scene.add_collider(shape.clone().friction(1.0));
            let cloth = square(&mut scene, 0.3, cells, drop, 1.0);
            let mut run = WIDE.start(&with_every_particle(&scene));
            let particles = run.particles_after(length(0.7, 1.5), cloth);
            let height = height_over(&scene, cloth, &particles, vec3(0.002, 0.0, 0.001));
            assert!(height.is_some_and(|own| own > 0.4 * SPACING), "{name}, {cells} cells, from {drop} m: {height:?}");
        }
    }
}

#[test]
fn a_small_weight_rests_within_one_triangle_and_its_pins_bear_it() {
    for mass in [0.03, 0.2] {
        let mut scene = Scene::new();
        let cloth = square(&mut scene, 0.5, 5, 0.0, 1.0);
        let frame = scene.add_body(Body::kinematic());
        let set = scene.particle_set_mut(cloth).unwrap();
        *set = set.clone().pin(frame, |point| point.abs().max_element() > 0.249);
        scene.particle_system_mut(scene.particle_set(cloth).unwrap().system).unwrap().material.damping = 5.0;
        let weight = scene.add_body(body_at(vec3(-0.015, 0.03, -0.015), cube(0.008).friction(1.0)).mass(mass));
        let mut run = WIDE.start(&with_every_particle(&scene));
        run.sim.observe(Observation::Contacts).unwrap();
        let particles = run.particles_after(2.5, cloth);
        let at = run.steps(0).of(weight).position;
        // In the dip that it makes, it may rest on a face or on its corners.
        let clearance = at.y - height_over(&scene, cloth, &particles, at).unwrap() - 0.5 * SPACING;
        assert!((0.0065..0.008 * 3f32.sqrt()).contains(&clearance), "{mass} kg is {clearance} m above the cloth");
        let loads = (0..30).map(|_| {
            run.steps(1);
            run.sim.query(0, &Query::particle_forces(frame)).unwrap().values()[0].force.y / 30.0
        });
        assert_near("the pins' load", -loads.sum::<f32>(), (mass + 0.25 * LIGHT) * G, 0.1 * mass * G);
    }
}

/// With no friction, nothing can hold the cloth on a finger that points downhill.
#[test]
fn cloth_slides_off_thin_open_fingers() {
    let mut scene = Scene::new();
    let tilt = Quat::from_rotation_x(0.35);
    for x in [-0.021, 0.018] {
        // Each has a raised tip, which would fit the dimples between the particles.
        scene.add_collider(slippery(
            Collider::cuboid(0.001, 0.001, 0.001).position(vec3(x, -0.012, 0.0)).rotation(tilt),
        ));
        scene.add_collider(slippery(
            Collider::cuboid(0.001, 0.001, 0.2)
                .position(vec3(x, -0.012, 0.0) - tilt * vec3(0.0, 0.0, 0.2))
                .rotation(tilt),
        ));
    }
    let sides = [0.18 * Vec3::X, tilt * (0.18 * Vec3::Z)];
    let cloth =
        light_sheet(&mut scene, ParticleSystem::with_spacing(SPACING), -0.5 * sides[0] - 0.8 * sides[1], sides, |_| {
            false
        });
    let particles = WIDE.start(&with_every_particle(&scene)).particles_after(1.2, cloth);
    assert!(most(&particles, |own| own.position.y) < -0.5, "it hangs at {}", most(&particles, |own| own.position.y));
}

#[test]
fn pads_that_are_smaller_than_its_triangles_pinch_cloth() {
    let mut scene = Scene::new();
    let cloth = square(&mut scene, 0.3, 3, 0.0, 1.0);
    let at = vec3(-0.017, 0.0, -0.017);
    let fingers = [Vec3::Y, Vec3::NEG_Y].map(|side| {
        let pad = Collider::cuboid(0.004, 0.002, 0.004).friction(1.0);
        let finger = scene.add_body(body_at(at - 0.0125 * side, pad).mass(0.05).gravity_scale(0.0));
        scene.add_joint(Joint::prismatic(None, finger, side).damping(20.0).motor(Motor::effort(4.0)).articulated(true));
        finger
    });
    let mut run = WIDE.start(&with_every_particle(&scene));
    let particles = run.particles_after(1.0, cloth);
    let [lower, upper] = fingers.map(|finger| run.steps(0).of(finger).position.y);
    assert_near("the gap", upper - lower - 0.004, SPACING, 0.15 * SPACING);
    assert_near(
        "the cloth",
        height_over(&scene, cloth, &particles, at).unwrap(),
        0.5 * (lower + upper),
        0.15 * SPACING,
    );
}

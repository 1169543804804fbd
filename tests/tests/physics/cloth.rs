//! Cloth keeps its length, catches the wind, and is held by fingers.

use crate::prelude::*;

#[test]
fn cloth_of_any_size_hangs_from_an_edge_or_a_corner_without_stretching() {
    for (side, spacing) in
        length(vec![(0.3, 0.03), (1.0, 0.05)], vec![(0.1, 0.01), (0.3, 0.03), (1.0, 0.02), (5.0, 0.15)])
    {
        for sides in [[Vec3::X, Vec3::NEG_Y], [vec3(0.6, -0.8, 0.0), vec3(-0.8, -0.6, 0.0)]] {
            let mut scene = Scene::new();
            let cloth = light_sheet(
                &mut scene,
                ParticleSystem::with_spacing(spacing),
                Vec3::ZERO,
                sides.map(|own| own * side),
                |point| point.y > -0.1 * spacing,
            );
            let rest = scene.particle_set(cloth).unwrap().points.last().unwrap().length();
            let drop = side * -(sides[0].y + sides[1].y);
            let mut run = WIDE.start(&with_every_particle(&scene));
            let mut stretch = 0.0f32;
            for _ in 0..length(30, 120) {
                let particles = run.particles_after(1.0 / 60.0, cloth);
                let (far, lowest) =
                    (particles.last().unwrap().position, most(&particles, |particle| -particle.position.y));
                stretch = stretch.max(if sides[0].y == 0.0 { lowest / drop } else { far.length() / rest } - 1.0);
            }
            assert_near(("stretch", side, sides), stretch, 0.0, 0.01);
        }
    }
}

#[test]
fn a_flag_keeps_its_length_and_flutters() {
    for wind in length(vec![8.0], vec![5.0, 12.0, 25.0]) {
        let mut scene = Scene::new();
        let system = ParticleSystem::with_spacing(length(0.08, 0.05)).wind(vec3(wind, 0.0, wind / 16.0));
        let flag = light_sheet(&mut scene, system, Vec3::ZERO, [1.2 * Vec3::X, 0.8 * Vec3::Y], |point| point.x < 1e-3);
        let mut run = WIDE.start(&with_every_particle(&scene));
        run.seconds(length(1.5, 4.0));
        let frames = Vec::from_iter((0..45).map(|_| run.particles_after(1.0 / 30.0, flag)));
        let reach = most(&frames.concat(), |particle| particle.position.with_y(0.0).length());
        assert!((1.0..1.01 * 1.2).contains(&reach), "at {wind} m/s it reaches {reach} m");
        let corner = Vec::from_iter(frames.iter().map(|frame| *frame.last().unwrap()));
        let swing = most(&corner, |particle| particle.position.z) + most(&corner, |particle| -particle.position.z);
        assert!(swing > 0.03, "at {wind} m/s it swings by {swing} m");
    }
}

/// A square plate that faces a flow has a drag coefficient of about 1.2, and the force on a plate is along its normal.
#[test]
fn air_presses_on_a_sheet_along_its_normal() {
    for degrees in [90.0f32, 40.0] {
        let (mut scene, wind) = (weightless(), 0.5 * Vec3::X);
        let along = Quat::from_rotation_z(-degrees.to_radians()) * Vec3::X;
        let cloth = light_sheet(
            &mut scene,
            ParticleSystem::with_spacing(0.05).wind(wind),
            Vec3::ZERO,
            [along, Vec3::Z],
            |_| false,
        );
        let particles = WIDE.start(&with_every_particle(&scene)).particles_after(1.0 / 60.0, cloth);
        let force = 60.0 * LIGHT * mean(&particles, |particle| particle.velocity);
        let expected = 0.5 * 1.2 * 1.2 * wind.length() * wind.reject_from(along);
        assert_near_vector(("force", degrees), force, expected, 0.06 * expected.length());
    }
}

#[test]
fn a_gripper_pinches_cloth_carries_it_and_lets_it_go() {
    // Those with a stiffness are servos, which saturate as they close.
    let fingers: [(f32, f32, f32); _] = [
        (1.0, 0.05, 0.0),
        (10.0, 0.02, 5e3),
        (60.0, 0.2, 0.0),
        (10.0, 0.02, 0.0),
        (2.0, 0.01, 300.0),
        (5.0, 0.02, 1e3),
    ];
    for &(effort, mass, stiffness) in length(&fingers[..4], &fingers[..]) {
        let mut scene = Scene::new();
        let system = ParticleSystem::with_spacing(0.02).material(ParticleMaterial::default().friction(1.0));
        let cloth = light_sheet(&mut scene, system, vec3(-0.15, 0.02, 0.0), [0.3 * Vec3::X, -0.3 * Vec3::Y], |_| false);
        let hand = scene.add_body(lump(Vec3::ZERO, 1.0, 0.01));
        let rail = Joint::prismatic(None, hand, vec3(0.6, 0.8, 0.0)).motor(Motor::velocity(0.1, 1e4));
        scene.add_joint(rail.articulated(true));
        let fingers = [Vec3::Z, Vec3::NEG_Z].map(|side| {
            let pad = Collider::cuboid(0.02, 0.02, 0.005).friction(1.0);
            let finger = scene.add_body(body_at(-0.0155 * side, pad).mass(mass));
            let slide = Joint::prismatic(hand, finger, side).articulated(true);
            scene.add_joint(match stiffness {
                0.0 => slide.damping(5.0 * effort).motor(Motor::effort(effort)),
                _ => slide.motor(Motor::position(0.008, stiffness, 2.0 * (stiffness * mass).sqrt()).max_effort(effort)),
            })
        });
        let points = &scene.particle_set(cloth).unwrap().points;
        let held = (0..points.len()).min_by(|&a, &b| points[a].length().total_cmp(&points[b].length())).unwrap();
        let mut run = WIDE.start(&scene);
        let mut in_hand = |seconds| run.particles_after(seconds, cloth)[held].position - run.steps(0).of(hand).position;
        let gripped = in_hand(0.3);
        assert_near_vector(("grip", effort), gripped, points[held], 3e-3);
        assert_near_vector(("slip", effort), in_hand(length(1.0, 5.0)), gripped, 2e-4);
        let gap = 0.021 - fingers.map(|finger| run.axis(finger).position).iter().sum::<f32>();
        assert_near(("gap", effort), gap, 0.02, 2e-3);
        match stiffness {
            0.0 => run.sim.set_motor_effort(.., fingers, -effort).unwrap(),
            _ => run.sim.set_target_position(.., fingers, -0.02).unwrap(),
        }
        let fall = mean(&run.particles_after(0.5, cloth), |particle| particle.velocity).y;
        assert!(fall < -3.5, "{effort} N: the cloth falls at {fall} m/s");
    }
}

#[test]
fn a_heavy_box_that_starts_sunk_into_cloth_rises_gently_and_rests_on_it() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    light_sheet(
        &mut scene,
        ParticleSystem::with_spacing(0.02),
        vec3(-0.1, 0.008, -0.1),
        [0.2 * Vec3::X, 0.2 * Vec3::Z],
        |_| false,
    );
    let load = scene.add_body(body_at(0.066 * Vec3::Y, cube(0.05)).mass(20.0));
    let mut run = WIDE.start(&with_every_particle(&scene));
    let highest = (0..60).map(|_| run.steps(1).of(load).position.y).fold(0.0, f32::max);
    assert_near("the highest", highest, 0.07, 5e-4);
    assert_near_vector("the box", run.steps(0).of(load).position, 0.07 * Vec3::Y, 5e-4);
}

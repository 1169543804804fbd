use crate::prelude::*;

#[test]
fn bodies_keep_their_velocity_however_they_were_added() {
    let (velocity, axis) = (vec3(1.0, 2.0, 3.0), vec3(2.0, -1.0, 2.0) / 3.0);
    let moving = |body: Body, x: f32| body.position(Vec3::X * x).linear_velocity(velocity).angular_velocity(2.0 * axis);
    let mut scene = Scene::from_toml(
        "version = 1\nsettings.gravity = [0, 0, 0]\n\
         [[body]]\nlinear_velocity = [1, 2, 3]\nangular_velocity = [1.3333334, -0.6666667, 1.3333334]",
    )
    .unwrap();
    scene.add_body(moving(Body::dynamic().collider(Collider::ball(0.5)), 5.0));
    scene.add_body(moving(Body::dynamic().mass(3.0).inertia(Mat3::IDENTITY * 0.1), 10.0));
    scene.add_body(moving(Body::kinematic().collider(Collider::cuboid(0.1, 0.2, 0.3)), 15.0));
    let bare = scene.add_body(moving(Body::dynamic(), 20.0));
    scene.attach_collider(bare, cube(0.5)).unwrap();
    let removed = scene.add_body(Body::fixed());
    let changed = scene.add_body(Body::fixed());
    *scene.body_mut(changed).unwrap() = moving(Body::dynamic(), 25.0);
    scene.remove_body(removed).unwrap();
    for mut run in runs(&scene) {
        let after = run.seconds(1.0);
        for (handle, body) in scene.bodies() {
            assert_near_vector(handle, after.of(handle).position - body.position, velocity, 1e-3 * velocity.length());
            assert_near_vector(handle, after.of(handle).rotation.to_scaled_axis(), 2.0 * axis, 2e-3);
        }
    }
}

#[test]
fn gravity_acts_by_its_scale_and_only_on_enabled_dynamic_bodies() {
    let gravity = vec3(1.0, 0.0, -4.0);
    let mut scene = Scene::with_settings(Settings::default().gravity(gravity));
    let cases = [
        (Body::dynamic(), 1.0),
        (Body::dynamic().gravity_scale(-0.5), -0.5),
        (Body::dynamic().enabled(false).linear_velocity(Vec3::ZERO), 0.0),
        (Body::kinematic(), 0.0),
        (Body::fixed(), 0.0),
    ]
    .map(|(body, scale)| (scene.add_body(body), scale));
    for mut run in runs(&scene) {
        let after = run.seconds(2.0);
        for (body, scale) in cases {
            assert_near_vector(scale, after.of(body).linear_velocity, gravity * scale * 2.0, 1e-3);
            // The integrator runs half a substep ahead.
            assert_near_vector(scale, after.of(body).position, gravity * scale * (2.0 + 1.0 / 240.0), 1e-3);
        }
    }
}

#[test]
fn a_body_turns_about_its_centre_of_mass_and_reports_its_own_origin() {
    let mut scene = weightless();
    let spin = std::f32::consts::FRAC_PI_2 * Vec3::Z;
    let off_centre = Body::dynamic().collider(Collider::ball(0.2).position(Vec3::X));
    let body = scene.add_body(off_centre.angular_velocity(spin).linear_velocity(spin.cross(-Vec3::X)));
    for mut run in runs(&scene) {
        let after = run.seconds(1.0).of(body);
        assert_near_vector("origin", after.position, vec3(1.0, -1.0, 0.0), 1e-4);
        assert_near_vector("velocity", after.linear_velocity, spin.cross(-Vec3::Y), 1e-4);
    }
}

#[test]
fn fast_wheels_turn_by_the_right_angle() {
    let mut scene = weightless();
    let wheel = |speed: f32| {
        Body::dynamic().inertia(Mat3::from_diagonal(vec3(1.0, 1.0, 2.0))).angular_velocity(speed * Vec3::Z)
    };
    let wheels = [100.0, 600.0, 2000.0].map(|speed| (scene.add_body(wheel(speed)), speed));
    for mut run in runs(&scene) {
        let after = run.seconds(0.5);
        for (body, speed) in wheels {
            assert_near_vector(speed, after.of(body).angular_velocity, speed * Vec3::Z, 1e-4 * speed);
            assert_near_vector(
                speed,
                after.of(body).rotation * Vec3::X,
                Quat::from_rotation_z(0.5 * speed) * Vec3::X,
                1e-4 * speed,
            );
        }
    }
}

/// Spins a 12 kg box of 0.2 x 0.6 x 1.0 m, once as it is and once inside a body whose axes are not the box's, and
/// checks energy and momentum at every sample. Returns how often the spin about `axis` changed sign.
fn tumbles(arrangement: Arrangement, spin: Vec3, axis: Vec3, seconds: f32) -> [usize; 2] {
    let moments = vec3(1.36, 1.04, 0.4);
    let mut scene = weightless();
    let bodies = [Quat::IDENTITY, Quat::from_scaled_axis(vec3(0.3, -0.8, 0.5))].map(|turn| {
        let collider = Collider::cuboid(0.1, 0.3, 0.5).rotation(turn).collision_groups(CollisionGroups::NONE);
        (
            scene.add_body(
                Body::dynamic().mass(12.0).rotation(turn.inverse()).angular_velocity(spin).collider(collider),
            ),
            turn,
        )
    });
    let (energy, momentum) = (0.5 * spin.dot(moments * spin), moments * spin);
    let mut run = arrangement.start(&scene);
    let mut flips = [0; 2];
    for _ in 0..(seconds * 10.0) as usize {
        let now = run.seconds(0.1);
        for ((body, turn), flips) in bodies.into_iter().zip(&mut flips) {
            let frame = now.of(body).rotation * turn;
            let own_spin = frame.inverse() * now.of(body).angular_velocity;
            let kept = 0.5 * own_spin.dot(moments * own_spin) / energy;
            assert_near("energy", kept, 1.0, if kept > 1.0 { 0.01 } else { 0.05 });
            assert_near_vector("momentum", frame * (moments * own_spin), momentum, 0.01 * momentum.length());
            *flips += usize::from((own_spin.dot(axis) < 0.0) == (*flips % 2 == 0));
        }
    }
    flips
}

#[test]
fn a_box_spun_about_its_middle_axis_flips_and_keeps_energy_and_momentum() {
    for arrangement in ARRANGEMENTS {
        for flips in tumbles(arrangement, vec3(2.0, 20.0, 2.0), Vec3::Y, 10.0) {
            assert_near("flips", flips as f32, 16.0, 1.0);
        }
    }
}

#[test]
fn a_box_spun_about_its_long_axis_never_flips() {
    for arrangement in ARRANGEMENTS {
        assert_eq!(tumbles(arrangement, vec3(0.5, 0.5, 20.0), Vec3::Z, length(5.0, 60.0)), [0, 0]);
    }
}

#[test]
fn both_damping_conventions() {
    use Damping::{Fraction, Rate};
    let mut scene = weightless();
    let moving = Body::dynamic().linear_velocity(Vec3::X).angular_velocity(Vec3::Y);
    let cases = [(Fraction(0.0), 1.0), (Fraction(0.5), 0.5), (Fraction(1.0), 0.0), (Rate(2.0), (-2.0f32).exp())].map(
        |(damping, kept)| {
            (
                scene.add_body(moving.clone().linear_damping(damping)),
                scene.add_body(moving.clone().angular_damping(damping)),
                kept,
            )
        },
    );
    for mut run in runs(&scene) {
        let first = run.steps(1);
        assert_near(
            "stopped at once",
            first.of(cases[2].0).linear_velocity.x + first.of(cases[2].1).angular_velocity.y,
            0.0,
            1e-30,
        );
        let after = run.steps(59);
        for (slowed, unspun, kept) in cases {
            assert_near("speed", after.of(slowed).linear_velocity.x, kept, 0.01 * kept);
            assert_near("spin", after.of(unspun).angular_velocity.y, kept, 0.01 * kept);
            assert_eq!((after.of(slowed).angular_velocity, after.of(unspun).linear_velocity), (Vec3::Y, Vec3::X));
        }
    }
}

#[test]
fn linear_factors_scale_forces_and_impulses() {
    let factor = vec3(1.0, 0.0, 0.5);
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::splat(2.0)));
    let pulled = scene.add_body(Body::dynamic().linear_factor(factor));
    // A frictionless hit along the diagonal: the striker's loss of momentum is the impulse.
    let ball = |at: Vec3| body_at(at, Collider::ball(0.5).friction(0.0)).mass(1.0).gravity_scale(0.0);
    let struck = scene.add_body(ball(Vec3::ZERO).linear_factor(factor));
    let striker = scene.add_body(ball(Vec3::splat(-0.6)).linear_velocity(Vec3::ONE));
    for mut run in runs(&scene) {
        let after = run.seconds(1.0);
        assert_near_vector("under a force", after.of(pulled).linear_velocity, 2.0 * factor, 2e-3);
        let impulse = Vec3::ONE - after.of(striker).linear_velocity;
        assert_near("impulse", impulse.x, 2.0 / 3.0, 0.02);
        assert_near_vector(
            "under an impulse",
            after.of(struck).linear_velocity,
            impulse * factor,
            1e-3 * impulse.length(),
        );
    }
}

#[test]
fn angular_factors_scale_an_off_centre_hit() {
    let mut scene = weightless();
    let cases = [0.0, 0.5, 1.0].map(|factor| {
        let at = Vec3::Z * 10.0 * factor;
        let struck = body_at(at, cube(0.5).friction(0.0)).mass(6.0).angular_factor(vec3(1.0, 1.0, factor));
        let striker =
            body_at(at + vec3(-0.6, 0.3, 0.0), Collider::ball(0.1).friction(0.0)).mass(1.0).linear_velocity(Vec3::X);
        (scene.add_body(struck), scene.add_body(striker), factor)
    });
    for mut run in runs(&scene) {
        let after = run.steps(1);
        for (struck, striker, factor) in cases {
            // The cube's moment is 1.
            let impulse = 1.0 / (1.0 + 1.0 / 6.0 + factor * 0.09);
            assert_near("impulse", 1.0 - after.of(striker).linear_velocity.x, impulse, 1e-3);
            assert_near_vector(
                factor,
                after.of(struck).angular_velocity,
                -0.3 * impulse * factor * Vec3::Z,
                3e-4 * factor + 1e-6,
            );
        }
    }
}

#[test]
fn an_unbalanced_rotor_on_locked_axes_keeps_its_spin() {
    let mut scene = weightless();
    let askew = Collider::cuboid(0.1, 0.3, 0.5).rotation(Quat::from_scaled_axis(vec3(0.3, -0.8, 0.5)));
    let rotor =
        scene.add_body(Body::dynamic().collider(askew).angular_factor(Vec3::Z).angular_velocity(20.0 * Vec3::Z));
    for mut run in runs(&scene) {
        assert_near_vector("spin", run.seconds(2.0).of(rotor).angular_velocity, 20.0 * Vec3::Z, 0.02);
    }
}

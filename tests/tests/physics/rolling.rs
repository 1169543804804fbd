use crate::prelude::*;

fn rolling_ball(speed: f32, collider: Collider) -> Body {
    body_at(0.25 * Vec3::Y, collider).linear_velocity(speed * Vec3::X).angular_velocity(-speed / 0.25 * Vec3::Z)
}

#[test]
fn a_fast_ball_rolls_level() {
    let mut scene = catalogue::ground();
    let ball = scene.add_body(rolling_ball(5.0, Collider::ball(0.25)));
    for mut run in friction_runs(&scene) {
        let after = run.seconds(0.5).of(ball);
        assert_near("height", after.position.y, 0.25, 1e-3);
        assert_near("vertical speed", after.linear_velocity.y, 0.0, 0.01);
    }
}

#[test]
fn rolling_resistance_stops_a_ball_and_nothing_else_does() {
    let mut scene = catalogue::ground();
    let resisted = scene.add_body(rolling_ball(1.0, Collider::ball(0.25).rolling_resistance(0.05)));
    let free = scene.add_body(rolling_ball(1.0, Collider::ball(0.25)).position(vec3(0.0, 0.25, 5.0)));
    for mut run in friction_runs(&scene) {
        let after = run.seconds(length(3.2, 10.0));
        assert_near("distance", after.of(resisted).position.x, 1.427, 0.03 * 1.427);
        assert_near("speed at the end", after.of(resisted).linear_velocity.length(), 0.0, 1e-3);
        assert_near("free speed", after.of(free).linear_velocity.x, 1.0, 0.005);
    }
}

#[test]
fn a_ball_and_a_capsule_roll_down_a_slope_as_their_inertia_says() {
    let slope = 0.3f32;
    let mut scene = Scene::with_settings(Settings::default().gravity(G * vec3(slope.sin(), -slope.cos(), 0.0)));
    scene.add_collider(Collider::plane());
    let ball = scene.add_body(body_at(0.25 * Vec3::Y, Collider::ball(0.25)));
    let lying = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let capsule = scene.add_body(body_at(vec3(0.0, 0.25, 3.0), Collider::capsule(0.5, 0.25)).rotation(lying));
    // The shaft has three quarters of the capsule's mass.
    let capsule_inertia = 0.75 * 0.5 + 0.25 * 0.4;
    for mut run in friction_runs(&scene) {
        let after = run.seconds(1.0);
        for (body, inertia) in [(ball, 0.4), (capsule, capsule_inertia)] {
            assert_near_vector(
                inertia,
                after.of(body).linear_velocity,
                G * slope.sin() / (1.0 + inertia) * Vec3::X,
                0.01,
            );
        }
    }
}

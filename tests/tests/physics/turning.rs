//! Contacts on bodies that turn, and static friction's memory.

use crate::prelude::*;

/// Where one body is in another's frame.
fn seen_from(carrier: BodyState, load: BodyState) -> Vec3 {
    carrier.rotation.inverse() * (load.position - carrier.position)
}

/// A stack sways on a carrier that accelerates. So each place in the last 3 s is compared with the mean of an early 3 s.
fn check_stay(mut run: Run, pairs: &[[BodyHandle; 2]], seconds: f32) {
    let watch = |run: &mut Run| Vec::from_iter((0..30).map(|_| run.seconds(0.1)));
    run.seconds(1.0);
    let early = watch(&mut run);
    run.seconds(seconds - 6.0);
    let late = watch(&mut run);
    for &[carrier, load] in pairs {
        let place = |state: &Moment| seen_from(state.of(carrier), state.of(load));
        let mean = early.iter().map(place).sum::<Vec3>() / early.len() as f32;
        late.iter().for_each(|state| assert_near_vector(("drift", load), place(state), mean, 1e-3));
    }
}

#[test]
fn a_box_stays_where_it_is_on_a_turntable() {
    let mut scene = Scene::new();
    let cases = [(2.0, 1.0, 0.25), (0.3, 3.0, 0.05), (0.02, 15.0, 0.01), (10.0, 0.05, 1.2)];
    let pairs = Vec::from_iter((0..).zip(cases).map(|(lane, (radius, spin, half))| {
        let (at, spin) = (5.0 * lane as f32 * Vec3::Y, spin * Vec3::Y);
        let deck = Collider::cuboid(1.5 * radius + half, 0.05, 1.5 * radius + half).friction(0.8);
        let table = Body::kinematic().position(at - 0.05 * Vec3::Y).angular_velocity(spin).collider(deck);
        let load = body_at(at + vec3(radius, half, 0.0), cube(half).friction(0.8)).angular_velocity(spin);
        [scene.add_body(table), scene.add_body(load.linear_velocity(spin.cross(radius * Vec3::X)))]
    }));
    runs(&scene).for_each(|run| check_stay(run, &pairs, length(7.0, 33.0)));
}

#[test]
fn a_stack_stays_on_a_driven_table_a_shaken_tray_and_a_swing() {
    let (mut scene, mut pairs) = (Scene::new(), Vec::new());
    for (lane, (articulated, kind)) in
        [false, true].into_iter().flat_map(|own| [0, 1, 2].map(|kind| (own, kind))).enumerate()
    {
        let at = 5.0 * lane as f32 * Vec3::Z;
        let deck = Collider::cuboid(0.7, 0.05, 0.7).friction(0.8);
        let carrier = scene.add_body(body_at(at - 0.05 * Vec3::Y, deck).mass(50.0));
        let joint = match kind {
            0 => Joint::revolute(None, carrier, Vec3::Y).motor(Motor::velocity(2.5, 40.0)),
            1 => Joint::prismatic(None, carrier, Vec3::X).stiffness(2000.0).rest_position(0.07),
            _ => Joint::revolute(None, carrier, Vec3::Z).child_anchor(vec3(0.4, 1.5, 0.0)),
        };
        scene.add_joint(joint.articulated(articulated));
        for height in [0.05, 0.15] {
            pairs.push([carrier, scene.add_body(body_at(at + vec3(0.0, height, 0.4), cube(0.05).friction(0.8)))]);
        }
    }
    key_runs(&scene).for_each(|run| check_stay(run, &pairs, length(7.0, 33.0)));
}

#[test]
fn a_box_that_is_tapped_along_or_put_aside_is_not_pulled_back() {
    let mut scene = catalogue::ground();
    let [tapped, placed] = [0.0, 2.0].map(|z| scene.add_body(body_at(vec3(0.0, 0.25, z), cube(0.25)).mass(1.0)));
    for mut run in runs(&scene) {
        let start = run.seconds(0.2).of(placed).position;
        run.sim.set_position(.., placed, start + 1e-3 * Vec3::X).unwrap();
        for _ in 0..10 {
            run.sim.apply_impulse(.., tapped, 0.2 * Vec3::X).unwrap();
            run.steps(10);
        }
        // Each slide lacks half a substep's travel, since friction acts before each move.
        let slide = 0.2f32.powi(2) / (2.0 * 0.5 * G) - 0.2 / 480.0;
        let after = run.seconds(1.0);
        assert_near("tapped", after.of(tapped).position.x, 10.0 * slide, 0.5 * slide);
        assert_near("placed", after.of(placed).position.x - start.x, 1e-3, 2e-5);
    }
}

#[test]
fn a_bat_sends_a_ball_off_square_to_itself() {
    let (mut scene, mut balls) = (weightless(), Vec::new());
    for (lane, (spin, start)) in
        [10.0, 25.0].into_iter().flat_map(|spin| [30f32, 37.0, 44.0, 51.0].map(|at| (spin, at))).enumerate()
    {
        let (at, lively) = (lane as f32 * Vec3::Z, |shape: Collider| shape.restitution(0.8).friction(0.0));
        let bat = Body::kinematic().position(at).rotation(Quat::from_rotation_z(-start.to_radians()));
        let blade = Collider::cuboid(0.15, 0.005, 0.05).position(0.15 * Vec3::X);
        scene.add_body(bat.angular_velocity(spin * Vec3::Z).collider(lively(blade)));
        balls.push((
            scene.add_body(body_at(at + vec3(0.2, 0.025, 0.0), lively(Collider::ball(0.02)))),
            1.8 * spin * 0.2,
        ));
    }
    for mut run in runs(&scene) {
        let after = run.seconds(0.2);
        for &(ball, speed) in &balls {
            assert_near_vector(("velocity", ball), after.of(ball).linear_velocity, speed * Vec3::Y, 0.02 * speed);
        }
    }
}

/// Some of these meet the ball just as a substep ends.
#[test]
fn a_bat_hits_as_hard_at_any_moment_of_a_step() {
    let (mut scene, lively) = (weightless(), |shape: Collider| shape.restitution(0.8).friction(0.0));
    let blade = Collider::cuboid(0.15, 0.005, 0.05).position(0.15 * Vec3::X);
    let bat = scene.add_body(Body::kinematic().collider(lively(blade)));
    let ball = scene.add_body(body_at(vec3(0.2, 0.025, 0.0), lively(Collider::ball(0.02))));
    let spin = |env: usize| if env < 60 { 30.0 } else { 50.0 };
    for arrangement in other_arrangements() {
        let mut run = arrangement.start_varied(&scene, 120, |env, body, state| {
            if body == bat {
                state.rotation = Quat::from_rotation_z(-(45.0 + 0.25 * (env % 60) as f32).to_radians());
                state.angular_velocity = spin(env) * Vec3::Z;
            }
        });
        let after = run.steps(4);
        for (env, speed) in (0..120).map(|env| (env, 1.8 * spin(env) * 0.2)) {
            assert_near_vector(("velocity", env), after.at(env, ball).linear_velocity / speed, Vec3::Y, 0.04);
        }
    }
}

//! Impacts that pass along touching bodies and through joints.

use crate::prelude::*;

fn elastic(shape: Collider) -> Collider {
    shape.restitution(1.0).friction(0.0)
}

#[test]
fn an_elastic_ball_hands_its_speed_along_a_row() {
    let (mut scene, mut balls) = (weightless(), Vec::new());
    // The radius, the gap, the speed, the balls that come and those that wait.
    let rows = [(0.05, 0.0, 2.0, 1, 2), (0.05, 0.001, 2.0, 1, 6), (0.05, 0.01, 10.0, 1, 4), (0.0125, 0.0, 0.6, 2, 3)];
    for (lane, (radius, gap, speed, coming, waiting)) in rows.into_iter().enumerate() {
        for place in 0..coming + waiting {
            let comes = place < coming;
            let x = if comes {
                (2 * (place - coming)) as f32 * radius - 0.21
            } else {
                (place - coming) as f32 * (2.0 * radius + gap)
            };
            let ball = body_at(vec3(x, 0.0, lane as f32), elastic(Collider::ball(radius)));
            let handle = scene.add_body(ball.linear_velocity(speed * f32::from(comes) * Vec3::X));
            balls.push((handle, speed * f32::from(place >= waiting), speed));
        }
    }
    for mut run in runs(&scene) {
        let after = run.seconds(0.6);
        for &(ball, expected, speed) in &balls {
            assert_near_vector(("velocity", ball), after.of(ball).linear_velocity, expected * Vec3::X, 0.005 * speed);
        }
    }
}

#[test]
fn a_hanging_cradle_swings_only_at_its_ends() {
    let mut scene = Scene::new();
    let cradles = [false, true].map(|articulated| {
        [0, 1, 2, 3, 4].map(|place| {
            let pivot = vec3(0.05 * place as f32, 0.0, f32::from(articulated));
            let hanging = Quat::from_rotation_z(if place == 0 { -0.5 } else { 0.0 }) * vec3(0.0, -0.3, 0.0);
            let ball = scene.add_body(body_at(pivot + hanging, elastic(Collider::ball(0.025))));
            scene.add_joint(Joint::revolute(None, ball, Vec3::Z).parent_anchor(pivot).articulated(articulated));
            ball
        })
    });
    for mut run in key_runs(&scene) {
        run.seconds(0.4);
        let states = Vec::from_iter((0..24).map(|_| run.steps(1)));
        for (place, &ball) in cradles.iter().flat_map(|balls| balls.iter().enumerate()) {
            let swings = states.iter().map(|state| (state.of(ball).position.x - 0.05 * place as f32).abs());
            let expected = if place == 4 { 0.3 * 0.5f32.sin() } else { 0.0 };
            assert_near(("swing", ball), swings.fold(0.0, f32::max), expected, 2e-3);
        }
    }
}

#[test]
fn a_ball_comes_back_from_a_light_bar_that_is_welded_to_the_world() {
    let mut scene = weightless();
    let balls = [0.001, 0.08, 1.0, 20.0].map(|mass| {
        let at = scene.bodies().count() as f32 * Vec3::Z;
        let bar = scene.add_body(body_at(at + 0.15 * Vec3::X, elastic(Collider::cuboid(0.15, 0.01, 0.02))).mass(0.1));
        let weld = scene.add_joint(Joint::fixed(None, bar).child_anchor(-0.15 * Vec3::X));
        let ball = body_at(at + vec3(0.2, 0.2, 0.0), elastic(Collider::ball(0.0135))).mass(mass);
        (scene.add_body(ball.linear_velocity(-2.0 * Vec3::Y)), weld, mass)
    });
    for mut run in key_runs(&scene) {
        run.sim.observe(Observation::JointForces).unwrap();
        let mut impulses = [0.0; 4];
        for _ in 0..12 {
            run.steps(1);
            let forces = run.sim.query(0, &Query::joint_forces(balls.map(|own| own.1))).unwrap();
            impulses.iter_mut().zip(forces.values()).for_each(|(sum, own)| *sum += own.force.y / 60.0);
        }
        let after = run.steps(0);
        for ((ball, _, mass), impulse) in balls.into_iter().zip(impulses) {
            assert_near(("speed", mass), after.of(ball).linear_velocity.y, 2.0, 0.02);
            assert_near(("the weld's impulse", mass), impulse, 4.0 * mass, 0.08 * mass);
        }
    }
}

#[test]
fn a_bar_of_several_welded_pieces_gives_no_more_than_one() {
    let mut scene = weightless();
    let balls = [(2, 0.08), (3, 1.0), (5, 0.08)].map(|(pieces, mass)| {
        let (at, half, mut last) = (pieces as f32 * Vec3::Z, 0.15 / pieces as f32, None);
        for piece in 0..pieces {
            let shape = elastic(Collider::cuboid(half, 0.01, 0.02));
            let body = scene.add_body(body_at(at + (2 * piece + 1) as f32 * half * Vec3::X, shape).mass(half / 1.5));
            scene.add_joint(Joint::fixed(last.replace(body), body).child_anchor(-half * Vec3::X));
        }
        let ball = body_at(at + vec3(0.27, 0.2, 0.0), elastic(Collider::ball(0.0135))).mass(mass);
        scene.add_body(ball.linear_velocity(-2.0 * Vec3::Y))
    });
    for mut run in key_runs(&scene) {
        run.sim.observe(Observation::JointForces).unwrap();
        let after = run.steps(12);
        balls.into_iter().for_each(|ball| assert_near(("speed", ball), after.of(ball).linear_velocity.y, 2.0, 0.02));
    }
}

#[test]
fn a_ball_bounces_off_a_resting_crate_as_off_the_ground() {
    let mut scene = catalogue::ground();
    let pairs = [0.1, 3.0, 20.0].map(|mass| {
        let lively = Collider::ball(0.05).restitution(0.8).restitution_combine(CombineRule::Max);
        let support = scene.add_body(body_at(vec3(mass, 0.1, 0.0), Collider::cuboid(0.2, 0.1, 0.2)).mass(1.0));
        (support, scene.add_body(body_at(vec3(mass + 0.05, 1.25, 0.0), lively).mass(mass)))
    });
    for mut run in key_runs(&scene) {
        run.seconds(0.4);
        let states = Vec::from_iter((0..40).map(|_| run.steps(1)));
        let highest =
            |body, from: usize| states[from..].iter().map(|state| state.of(body).position.y).fold(0.0, f32::max);
        for (support, ball) in pairs {
            assert_near(("rise", ball), highest(ball, 6) - 0.25, 0.64, 0.01);
            assert_near(("the crate", support), highest(support, 0), 0.1, 1e-3);
        }
    }
}

use crate::prelude::*;

const RADIUS: f32 = 0.1;

fn drop_height(env: usize) -> f32 {
    1.9 + 0.0131 * env as f32
}

/// The heights above their resting height at which each body peaks, in each environment.
fn apexes(run: &mut Run, envs: usize, seconds: f32) -> Vec<Vec<Vec<f32>>> {
    let mut before = run.steps(0).0;
    let mut found = vec![vec![Vec::new(); before.bodies(0).unwrap().len()]; envs];
    for _ in 0..(seconds * 60.0) as usize {
        let now = run.steps(1).0;
        for (env, bodies) in found.iter_mut().enumerate() {
            for ((then, now), peaks) in before.bodies(env).unwrap().iter().zip(now.bodies(env).unwrap()).zip(bodies) {
                if then.linear_velocity.y > 0.0 && now.linear_velocity.y <= 0.0 {
                    peaks.push(then.position.y.max(now.position.y) - RADIUS);
                }
            }
        }
        before = now;
    }
    found
}

fn dropped(arrangement: Arrangement, scene: &Scene) -> Run {
    arrangement.start_varied(scene, 16, |env, _, state| state.position.y = drop_height(env) + RADIUS)
}

#[test]
fn a_ball_rises_by_the_square_of_its_restitution() {
    let restitutions = [0.3, 0.5, 0.8, 0.95];
    for substeps in [1, 4, 8] {
        let mut scene = Scene::with_settings(Settings::default().substeps(substeps));
        for restitution in restitutions {
            let at = Vec3::X * 100.0 * restitution;
            scene.add_collider(cube(1.0).position(at - Vec3::Y).restitution(restitution));
            scene.add_body(body_at(at, Collider::ball(RADIUS).restitution(restitution)));
        }
        for arrangement in ARRANGEMENTS {
            for (env, balls) in apexes(&mut dropped(arrangement, &scene), 16, 1.4).into_iter().enumerate() {
                for (peaks, e) in balls.into_iter().zip(restitutions) {
                    assert_near((env, e), peaks[0], e * e * drop_height(env), 0.05);
                }
            }
        }
    }
}

#[test]
fn a_perfect_ball_neither_gains_nor_loses_height() {
    let bounces = length(4, 20);
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane().restitution(1.0));
    scene.add_body(body_at(Vec3::ZERO, Collider::ball(RADIUS).restitution(1.0)));
    for arrangement in ARRANGEMENTS {
        for (env, balls) in apexes(&mut dropped(arrangement, &scene), 16, 1.34 * bounces as f32).into_iter().enumerate()
        {
            let peaks = &balls[0][..bounces];
            assert!(peaks.iter().all(|&peak| peak <= 1.01 * drop_height(env)), "{peaks:?}");
            assert_near("the last apex", peaks[bounces - 1], drop_height(env), 0.05 * drop_height(env));
        }
    }
}

#[test]
fn a_box_that_lands_flat_bounces_straight_up() {
    let mut scene = Scene::new();
    scene.add_collider(slab().restitution(0.7));
    let body = scene.add_body(body_at(Vec3::ZERO, cube(RADIUS).restitution(0.7)));
    for arrangement in ARRANGEMENTS {
        let mut run = dropped(arrangement, &scene);
        let found = apexes(&mut run, 16, 1.2);
        let state = run.steps(0).0;
        for (env, bodies) in found.iter().enumerate() {
            assert_near("apex", bodies[0][0], 0.49 * drop_height(env), 0.05);
            assert_near("spin", state.body(env, body).unwrap().angular_velocity.length(), 0.0, 0.1);
        }
    }
}

#[test]
fn restitutions_combine_by_the_stronger_rule() {
    use CombineRule::{Average, Max, Min, Multiply};
    let mut scene = weightless();
    scene.settings.restitution_combine = Multiply;
    let rules = [
        (None, None, 0.4),
        (Some(Average), Some(Average), 0.65),
        (Some(Average), Some(Min), 0.5),
        (Some(Min), None, 0.4),
        (None, Some(Max), 0.8),
    ];
    let mut balls = Vec::new();
    for (index, (wall_rule, ball_rule, expected)) in rules.into_iter().enumerate() {
        let at = Vec3::Z * 5.0 * index as f32;
        let (mut wall, mut ball) = (cube(1.0).position(at).restitution(0.5), Collider::ball(0.5).restitution(0.8));
        (wall.restitution_combine, ball.restitution_combine) = (wall_rule, ball_rule);
        scene.add_collider(wall);
        balls.push((scene.add_body(body_at(at + 2.0 * Vec3::X, ball).linear_velocity(-4.0 * Vec3::X)), expected));
    }
    for mut run in runs(&scene) {
        let after = run.seconds(0.5);
        for &(ball, expected) in &balls {
            assert_near("restitution", after.of(ball).linear_velocity.x / 4.0, expected, 0.02 * expected);
        }
    }
}

#[test]
fn only_impacts_above_the_threshold_bounce() {
    for (threshold, rebounds) in [(0.25, [0.0, 0.3]), (0.0, [0.05, 0.3]), (1.0, [0.0, 0.0])] {
        let mut scene = weightless();
        scene.settings.restitution_threshold = threshold;
        scene.add_collider(Collider::plane().restitution(1.0));
        let balls = [0.05, 0.3].map(|speed| {
            let ball = body_at(vec3(10.0 * speed, 0.53, 0.0), Collider::ball(0.5).restitution(1.0));
            scene.add_body(ball.linear_velocity(-speed * Vec3::Y))
        });
        for mut run in runs(&scene) {
            let after = run.seconds(1.0);
            for (ball, rebound) in balls.into_iter().zip(rebounds) {
                assert_near(threshold, after.of(ball).linear_velocity.y, rebound, 1e-3);
            }
        }
    }
}

#[test]
fn billiard_balls_part_along_the_line_of_their_centres_at_impact() {
    let mut scene = weightless();
    let ball = || Collider::ball(0.03).restitution(1.0).friction(0.0);
    let cue = scene.add_body(body_at(vec3(-0.3, 0.03, 0.0), ball()).linear_velocity(3.0 * Vec3::X));
    let object = scene.add_body(body_at(Vec3::ZERO, ball()));
    let normal = vec3(0.75f32.sqrt(), -0.5, 0.0);
    for arrangement in ARRANGEMENTS {
        let shift = |env: usize, body, state: &mut BodyState| {
            state.position.x -= if body == cue { 0.005 * env as f32 } else { 0.0 }
        };
        let after = arrangement.start_varied(&scene, 10, shift).seconds(0.3).0;
        for env in 0..10 {
            let passed_on = 3.0 * normal.x * normal;
            assert_near_vector(env, after.body(env, object).unwrap().linear_velocity, passed_on, 0.06);
            assert_near_vector(env, after.body(env, cue).unwrap().linear_velocity, 3.0 * Vec3::X - passed_on, 0.06);
        }
    }
}

#[test]
fn a_ball_that_lands_just_as_a_substep_ends_bounces() {
    let mut scene = weightless();
    scene.add_collider(Collider::plane().restitution(0.9));
    let mut balls = Vec::new();
    for speed in [3.0, 7.5, 30.0] {
        for substeps in 5..=16 {
            let start = vec3(balls.len() as f32, 0.25 + speed * substeps as f32 / 240.0, 0.0);
            let ball = body_at(start, Collider::ball(0.25).restitution(0.9)).linear_velocity(-speed * Vec3::Y);
            balls.push((scene.add_body(ball), speed));
        }
    }
    for mut run in runs(&scene) {
        let state = run.steps(6);
        for &(ball, speed) in &balls {
            assert_near((ball, speed), state.of(ball).linear_velocity.y, 0.9 * speed, 1e-3 * speed);
        }
    }
}

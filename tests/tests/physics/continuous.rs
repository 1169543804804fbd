use crate::prelude::*;

const OFFSETS: usize = 32;

fn thin_walls() -> [Collider; 3] {
    let half = vec3(0.005, 30.0, 30.0);
    let field = HeightField::new(21, &[0.005; 441], Vec2::splat(60.0)).unwrap();
    let upright = Collider::new(field).rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    [Collider::cuboid(half.x, half.y, half.z), box_mesh(half), upright].map(slippery)
}

#[test]
fn a_bullet_never_crosses_a_thin_wall_and_slides_along_it() {
    let velocity = |case: usize| {
        let (speed, angle) = ([50.0, 100.0, 200.0][case % 3], [0f32, 45.0, 75.0][case / 3].to_radians());
        speed * vec3(angle.cos(), angle.sin(), 0.0)
    };
    for wall in thin_walls() {
        let mut scene = weightless();
        scene.add_collider(wall.clone());
        let bullet = scene.add_body(Body::dynamic().ccd(true).collider(slippery(cube(0.025))));
        let (scene, offsets) = (with_every_shape(&scene), length(4, OFFSETS));
        for arrangement in key_arrangements() {
            let mut run = arrangement.start_varied(&scene, 9 * offsets, |env, body, state| {
                if body == bullet {
                    let ahead = (1.0 + (env / 9) as f32 / offsets as f32) / 60.0;
                    (state.position, state.linear_velocity) =
                        (0.37 * Vec3::Z - velocity(env % 9) * ahead, velocity(env % 9));
                }
            });
            let after = run.steps(6);
            for env in 0..9 * offsets {
                let (case, body, start) = ((wall.shape.name(), env), after.at(env, bullet), velocity(env % 9));
                assert!(body.position.x < -0.025, "{case:?}: {body:?}");
                assert_near(case, body.linear_velocity.y, start.y, 0.02 * start.y.max(10.0));
            }
        }
    }
}

#[test]
fn fast_balls_meet_head_on_and_bounce_as_their_restitution_says() {
    let mut scene = weightless();
    let mut pair = |z, restitution| {
        [-1.0, 1.0].map(|side| {
            let ball = body_at(vec3(2.0 * side, 0.0, z), Collider::ball(0.05).restitution(restitution));
            scene.add_body(ball.ccd(true).linear_velocity(-100.0 * side * Vec3::X))
        })
    };
    let (dead, lively) = (pair(0.0, 0.0), pair(1.0, 0.8));
    let scene = with_every_shape(&scene);
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_varied(&scene, 8, |env, _, state| state.position.x *= 1.0 + 0.1 * env as f32);
        for step in 1..=6 {
            let state = run.steps(1);
            for env in 0..8 {
                let gap = |[left, right]: [BodyHandle; 2]| {
                    state.at(env, right).position.x - state.at(env, left).position.x - 0.1
                };
                assert!(gap(dead) > -0.005 && gap(lively) > -0.005);
                if step == 6 {
                    assert_near("gap", gap(dead), 0.0, 0.005);
                    assert_near("speed", state.at(env, dead[0]).linear_velocity.length(), 0.0, 0.5);
                    assert_near("rebound", state.at(env, lively[1]).linear_velocity.x, 80.0, 1.0);
                }
            }
        }
    }
}

/// Contacts cannot foresee these, so it takes the sweep.
#[test]
fn what_is_struck_within_a_step_stops_at_the_wall_only_with_ccd() {
    let targets =
        [Collider::ball(0.05), cube(0.05), Collider::cone(0.05, 0.05), Collider::new(box_hull(Vec3::splat(0.05)))];
    for wall in thin_walls() {
        let mut scene = weightless();
        let mut cases = Vec::new();
        // A height field would lift back what had crossed it, so that one is left out.
        let options = [(true, None), (false, None), (true, Some(10.0))]
            .into_iter()
            .take(if wall.shape.name() == "height_field" { 1 } else { 3 });
        for (lane, (target, (ccd, threshold))) in
            options.flat_map(|option| targets.iter().map(move |target| (target, option))).enumerate()
        {
            let mut body = body_at(vec3(-0.4, 0.0, 2.0 * lane as f32), target.clone()).ccd(ccd).mass(0.1);
            body.ccd_threshold = threshold;
            let bat =
                Body::kinematic().position(body.position - 0.2 * Vec3::X).collider(Collider::cuboid(0.05, 0.3, 0.3));
            cases.push((
                scene.add_body(body),
                scene.add_body(bat.linear_velocity(90.0 * Vec3::X)),
                ccd && threshold.is_none(),
            ));
        }
        scene.add_collider(wall);
        for mut run in shape_runs(&scene) {
            run.steps(1);
            run.sim.set_enabled(.., Vec::from_iter(cases.iter().map(|case| case.1)), false).unwrap();
            let after = run.steps(4);
            for &(body, _, is_held) in &cases {
                assert_eq!(after.of(body).position.x < 0.0, is_held, "{body:?}: {:?}", after.of(body));
            }
        }
    }
}

#[test]
fn ccd_changes_nothing_while_contacts_do_their_work() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::new(catalogue::terrain(60, 1.0).unwrap()));
    let bodies = [Collider::ball(0.2), cube(0.2)].map(|shape| {
        let at = vec3(-15.0, catalogue::terrain_height(-15.0, 0.0) + 0.4, scene.bodies().count() as f32);
        scene.add_body(body_at(at, shape.friction(0.0)).linear_velocity(12.0 * Vec3::X))
    });
    let mut swept = scene.clone();
    bodies.iter().for_each(|&body| swept.body_mut(body).unwrap().ccd = true);
    for (mut plain, mut swept) in shape_runs(&scene).zip(shape_runs(&swept)) {
        assert!(bits(&plain.seconds(1.5).0, 0) == bits(&swept.seconds(1.5).0, 0));
    }
}

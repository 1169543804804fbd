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

/// Contacts cannot foresee these, so it takes a sweep. Only a threshold that turns that off lets them pass.
#[test]
fn what_is_struck_within_a_step_stops_at_the_wall() {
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
                threshold.is_none(),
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

#[test]
fn no_ball_is_knocked_through_a_thin_wall() {
    let (mut scene, mut rng) = (weightless(), fastrand::Rng::with_seed(5));
    scene.add_collider(Collider::cuboid(0.005, 30.0, 30.0));
    for lane in 0..36 {
        let (at, speed) =
            (vec3(-0.035 - 0.15 * rng.f32(), (lane / 6) as f32, (lane % 6) as f32), [8.0, 10.0, 20.0][lane % 3]);
        let ball = Collider::ball(0.03).restitution([0.0, 1.0][lane / 18]);
        let behind = vec3(-0.06 - 0.3 * rng.f32(), 0.018 * rng.f32() - 0.009, 0.0);
        scene.add_body(body_at(at, ball.clone()));
        scene.add_body(body_at(at + behind, ball).mass([0.1, 0.3, 3.0][lane / 3 % 3]).linear_velocity(speed * Vec3::X));
    }
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_varied(&scene, 16, |env, _, state| state.position.x -= 0.011 * env as f32);
        for _ in 0..12 {
            let state = run.steps(1).0;
            let beyond = (0..16).flat_map(|env| state.bodies(env).unwrap()).filter(|body| body.position.x > 0.0);
            assert_eq!(beyond.count(), 0);
        }
    }
}

#[test]
fn a_heavy_bat_that_follows_through_leaves_the_ball_on_its_own_side() {
    let (mut scene, mut balls) = (weightless(), Vec::new());
    scene.add_collider(Collider::cuboid(0.005, 30.0, 30.0));
    for lane in 0..36 {
        let (speed, bounce) = ([3.0, 5.0, 8.0][lane % 3], [0.5, 1.0][lane / 18]);
        let lively = |shape: Collider| shape.restitution(bounce).restitution_combine(CombineRule::Max);
        let at = vec3(-0.03 - 0.02 * (lane / 3 % 6) as f32, (lane / 6) as f32, (lane % 6) as f32);
        balls.push(scene.add_body(body_at(at, lively(Collider::ball(0.02))).mass(0.05)));
        let bat = body_at(at - 0.2 * Vec3::X, lively(Collider::cuboid(0.02, 0.1, 0.1))).mass(1.0);
        scene.add_body(bat.linear_velocity(speed * Vec3::X));
    }
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_varied(&scene, 8, |env, _, state| state.position.x -= 0.007 * env as f32);
        let after = run.seconds(0.3);
        assert!((0..8).all(|env| balls.iter().all(|&ball| after.at(env, ball).position.x < 0.0)));
    }
}

#[test]
fn cards_and_needles_that_tumble_come_to_rest_on_a_mesh() {
    let (mut scene, mut rng) = (Scene::new(), fastrand::Rng::with_seed(1));
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, z)| 50.0 * vec3(x, 0.0, z));
    scene.add_collider(mesh_of(&corners, &[[0, 2, 1], [0, 3, 2]]));
    let halves =
        [vec3(0.043, 0.001, 0.027), vec3(0.043, 0.00015, 0.027), vec3(0.002, 0.002, 0.1), vec3(0.3, 0.002, 0.2)];
    for (lane, half) in halves.into_iter().enumerate() {
        scene.add_body(body_at(vec3(6.0 * lane as f32, 0.0, 1.0), Collider::cuboid(half.x, half.y, half.z)));
    }
    let (scene, envs) = (with_every_shape(&scene), length(32, 256));
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_varied(&scene, envs, |_, body, state| {
            if body.index() < halves.len() {
                state.position.y = 0.7 + 2.0 * rng.f32();
                state.rotation = Quat::from_array([(); 4].map(|()| rng.f32() - 0.5)).normalize();
            }
        });
        let after = run.seconds(2.5);
        for (env, (lane, half)) in (0..envs).flat_map(|env| halves.into_iter().enumerate().map(move |own| (env, own))) {
            let height = after.at(env, nth_body(&scene, lane)).position.y;
            assert!(height > 0.0 && height < 1.01 * half.length(), "{half} in {env} ends at {height}");
        }
    }
}

#[test]
fn a_struck_vehicle_and_a_fast_arm_stay_on_their_side_of_a_thin_wall() {
    let (scene, swept, tail) = {
        let mut scene = weightless();
        scene.add_collider(Collider::cuboid(0.005, 3.0, 30.0));
        let ball = |at| body_at(at, Collider::ball(0.05)).mass(1.0);
        let [nose, tail] = [-0.5, -0.8].map(|x| scene.add_body(ball(x * Vec3::X).ccd(true)));
        scene.add_joint(Joint::revolute(tail, nose, Vec3::Z).articulated(true));
        let hammer = ball(-1.2 * Vec3::X).mass(4.0).linear_velocity(200.0 * Vec3::X);
        scene.add_body(hammer.ccd(true));
        let tip = scene.add_body(ball(vec3(-0.4, 0.0, 9.0)).ccd(true));
        scene.add_joint(Joint::revolute(None, tip, Vec3::Z).child_anchor(-4.0 * Vec3::Y).articulated(true));
        scene.add_body(ball(vec3(-0.8, 0.0, 9.0)).linear_velocity(150.0 * Vec3::X).ccd(true));
        (scene, [nose, tip], tail)
    };
    for arrangement in key_arrangements() {
        let mut run =
            arrangement.start_varied(&scene, 8, |env, _, state| state.linear_velocity *= 0.5 + 0.1 * env as f32);
        for step in 0..8 {
            let state = run.steps(1);
            for env in 0..8 {
                let places = swept.map(|own| state.at(env, own).position);
                assert!(places.iter().all(|own| own.x < 0.0), "step {step} of {env}: {places:?}");
                assert_near("the arm", places[1].distance(vec3(-0.4, -4.0, 9.0)), 4.0, 1e-3);
                assert_near("the hitch", places[0].distance(state.at(env, tail).position), 0.3, 1e-3);
            }
        }
    }
    // A threshold that no step reaches leaves them to their contacts, which did not foresee the blows.
    let mut run = ARRANGEMENTS[0].start(&scene);
    run.sim.set_ccd_threshold(.., swept, 100.0).and_then(|()| run.sim.set_ccd_radius(.., swept, 0.01)).unwrap();
    let after = run.steps(2);
    assert!(swept.iter().all(|&own| after.of(own).position.x > 0.0), "{:?}", swept.map(|own| after.of(own).position));
}

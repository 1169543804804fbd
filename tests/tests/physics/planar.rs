use crate::prelude::*;
use tumble::planar::{Body2d, BodyState2d, Collider2d, Joint2d};

fn at(x: f32, y: f32, collider: Collider2d) -> Body2d {
    Body2d::dynamic().position(vec2(x, y)).collider(collider)
}

fn pentagon() -> Collider2d {
    Collider2d::polygon(&[vec2(-0.3, -0.2), vec2(0.3, -0.2), vec2(0.35, 0.1), vec2(0.0, 0.3), vec2(-0.35, 0.1)])
        .unwrap()
}

fn shapes() -> [Collider2d; 4] {
    [
        Collider2d::ball(0.2),
        Collider2d::rectangle(0.3, 0.2),
        Collider2d::capsule(0.2, 0.2).angle(std::f32::consts::FRAC_PI_2),
        pentagon(),
    ]
}

/// With every shape and a joint, switched off, so that these scenarios share their pipelines.
fn planar_scene() -> Scene {
    let mut scene = Scene::planar();
    let spare = scene.add_body(shapes().into_iter().fold(Body2d::dynamic().enabled(false), Body2d::collider));
    scene.add_joint(Joint2d::revolute(None, spare).limits(-1.0, 1.0).enabled(false));
    let line = Collider2d::polyline(&[Vec2::ZERO, Vec2::X]).unwrap();
    scene.add_body(Body2d::fixed().enabled(false).collider(line).collider(Collider2d::ground()));
    scene
}

fn assert_in_plane(state: &State) {
    for body in state.envs().iter().flat_map(|&env| state.bodies(env).unwrap()) {
        let outside = [body.position.z, body.linear_velocity.z, body.rotation.x, body.rotation.y];
        assert!(outside == [0.0; 4] && body.angular_velocity.truncate() == Vec2::ZERO, "{body:?}");
    }
}

#[test]
fn a_disc_rolls_down_a_slope_at_two_thirds() {
    let (slope, mut scene) = (0.3f32, planar_scene());
    let (down, up) = (Vec2::from_angle(-slope), Vec2::from_angle(-slope).perp());
    let line = Collider2d::polyline(&Vec::from_iter((-2..40).map(|at| 0.25 * at as f32 * down))).unwrap();
    let floors = [
        (Collider2d::ground().angle(-slope), 0.0),
        (line, 0.0),
        (Collider2d::rectangle(20.0, 0.5).angle(-slope), -0.5),
    ];
    let discs = Vec::from_iter((0..).zip(floors).map(|(level, (floor, sunk))| {
        scene.add_collider(floor.position((3.0 * level as f32 + sunk) * up));
        scene.add_body(Body2d::dynamic().position((3.0 * level as f32 + 0.25) * up).collider(Collider2d::ball(0.25)))
    }));
    for mut run in key_runs(&scene) {
        let (after, speed) = (run.seconds(2.0), 2.0 * 2.0 / 3.0 * G * slope.sin());
        for &disc in &discs {
            assert_near_vector(disc, after.of(disc).linear_velocity, (speed * down).extend(0.0), 0.005 * speed);
            assert_near(disc, after.of(disc).planar().angular_velocity, -speed / 0.25, 0.02 * speed);
        }
        assert_in_plane(&after.0);
    }
}

#[test]
fn shapes_weigh_by_area_and_rest_on_each_other() {
    let mut scene = planar_scene();
    let bases =
        [Collider2d::rectangle(0.5, 0.2), Collider2d::polygon(&[-Vec2::Y, vec2(0.5, 0.2), vec2(-0.5, 0.2)]).unwrap()];
    let line = Collider2d::polyline(&[-0.5, -0.1, 0.05, 0.5].map(|x| vec2(x, 0.2))).unwrap();
    let mut bodies = Vec::new();
    for base in bases.into_iter().chain([line]) {
        for shape in shapes() {
            let x = 2.0 * bodies.len() as f32;
            scene.add_collider(base.clone().position(vec2(x, 0.0)));
            bodies.push(scene.add_body(at(x, 0.402, shape.density(10.0))));
        }
    }
    for mut run in key_runs(&scene) {
        let after = run.seconds(1.0);
        for (place, &body) in bodies.iter().enumerate() {
            assert_near_vector(place, after.of(body).position, vec3(2.0 * place as f32, 0.4, 0.0), 2e-3);
        }
        let weighed = run.sim.query(0, &Query::mass_properties(&bodies[..4])).unwrap();
        let disc = std::f32::consts::PI * 0.04;
        for ((found, area), &body) in weighed.values().iter().zip([disc, 0.24, disc + 0.16, 0.265]).zip(&bodies) {
            assert_near("mass", found.mass, 10.0 * area, 1e-5);
            assert_near("moment", found.inertia.z_axis.z, scene.mass_properties(body).unwrap().inertia.z_axis.z, 1e-6);
        }
    }
}

#[test]
fn nothing_leaves_the_plane_in_a_tumbling_batch() {
    let mut scene = planar_scene();
    let bowl = Vec::from_iter((-8..=8).map(|at| 0.3 * at as f32).map(|x| vec2(x, 0.12 * x.powi(4))));
    scene.add_collider(Collider2d::polyline(&bowl).unwrap());
    let placed = shapes().into_iter().cycle().take(12).enumerate();
    let bodies = Vec::from_iter(
        placed.map(|(k, shape)| scene.add_body(at(0.85 * (k % 3) as f32 - 0.9, 0.6 + 0.85 * (k / 3) as f32, shape))),
    );
    scene.add_joint(Joint2d::revolute(bodies[0], bodies[1]));
    let scene = Scene::from_toml(&scene.to_toml().unwrap()).unwrap();
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_varied(&scene, 4, |env, body, state| {
            if body.index() > 3 {
                let (linear, angular) = catalogue::topple_kick(env, body.index());
                *state = state.planar().linear_velocity(0.5 * linear.truncate()).angular_velocity(angular.z).into();
            }
        });
        let body = nth_body(&scene, 13);
        run.sim
            .set_force(.., body, vec2(50.0, 0.0))
            .and_then(|()| run.sim.set_pose(1, body, (vec2(0.0, 4.5), 0.7)))
            .unwrap();
        assert_refused(run.sim.set_linear_velocity(.., body, Vec3::Z), "the scene is planar");
        assert_refused(run.sim.set_torque(.., body, Vec3::X), "the scene is planar");
        let after = run.seconds(length(2.0, 20.0));
        assert_in_plane(&after.0);
        for body in (0..4).flat_map(|env| &after.0.bodies(env).unwrap()[2..]) {
            let BodyState2d { position, .. } = body.planar();
            assert!(position.y > 0.19 + 0.12 * position.x.powi(4), "{position} is under the bowl");
        }
        let hits = run.sim.query(0, &Query::ray_hits(Probes::new([Ray::new(-Vec3::Y, Vec3::Y, 5.0)]))).unwrap();
        assert_near("a ray from below", hits.values()[0].unwrap().distance, 1.0, 1e-5);
    }
}

#[test]
fn hinges_and_sliders_work_with_either_solver() {
    for articulated in [false, true] {
        let mut scene = planar_scene();
        let swung = 5f32.to_radians();
        let bob = scene.add_body(at(swung.sin(), -swung.cos(), Collider2d::ball(0.01)));
        let hinge = scene.add_joint(Joint2d::revolute(None, bob).parent_anchor(Vec2::ZERO).articulated(articulated));
        let block = scene.add_body(at(3.0, 0.0, Collider2d::rectangle(0.2, 0.1)));
        let slider = Joint2d::prismatic(None, block, Vec2::from_angle(-0.2)).limits(-1.0, 2.0);
        let slider = scene.add_joint(slider.articulated(articulated));
        // A hopper that falls on its side, driven all the while.
        scene.add_collider(Collider2d::ground().position(-3.0 * Vec2::Y));
        let [torso, leg] = [-2.0, -2.6].map(|y| scene.add_body(at(8.0, y, Collider2d::capsule(0.2, 0.08))));
        articulated.then(|| scene.add_joint(Joint2d::free(torso)));
        let knee = Joint2d::revolute(torso, leg).child_anchor(0.3 * Vec2::Y).motor(Motor::position(1.0, 5000.0, 100.0));
        scene.add_joint(knee.articulated(articulated));
        for arrangement in length(&ARRANGEMENTS[..1], &ARRANGEMENTS) {
            let mut run = arrangement.start(&scene);
            run.seconds(1.0);
            assert_near("half a period", run.axis(hinge).position, -2.0 * swung, 0.002);
            assert_near("sliding", run.axis(slider).velocity, G * 0.2f32.sin(), 0.01);
            let after = run.seconds(1.5);
            assert_near("the limit", run.axis(slider).position, 2.0, 0.005);
            assert!((-2.93..-2.5).contains(&after.of(torso).position.y), "{:?}", after.of(torso));
            assert_in_plane(&after.0);
        }
    }
}

#[test]
fn a_rectangle_takes_new_half_extents() {
    let scene_with = |half: Vec2| {
        let mut scene = planar_scene();
        scene.add_collider(Collider2d::ground());
        let plank = scene.add_body(at(0.0, 2.0, Collider2d::rectangle(half.x, half.y)).angle(0.1));
        scene.add_body(at(0.0, 4.0, Collider2d::ball(0.2)));
        (scene, plank)
    };
    let (half, (scene, plank)) = (vec2(2.0, 0.75), scene_with(Vec2::splat(0.05)));
    let (described, same_plank) = scene_with(half);
    let skin = scene.colliders_of(plank).unwrap()[0];
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 2);
        assert_refused(run.sim.set_half_extents(0, skin, Vec3::ONE), "the scene is planar, so its Z must be 0");
        assert_refused(run.sim.set_half_extents(0, skin, Vec2::X), "it must be finite, and from 1e-9");
        run.sim.set_half_extents(0, skin, half).unwrap();
        run.sim.set_half_extents(1, skin, &upload(&[half.extend(0.0)])).unwrap();
        let (state, expected) = (run.seconds(2.0), arrangement.start(&described).seconds(2.0).of(same_plank));
        for env in 0..2 {
            let mass = run.sim.query(env, &Query::mass_properties(plank)).unwrap().values()[0];
            assert_near("mass", mass.mass, 6000.0, 0.01);
            assert_near("moment", mass.inertia.z_axis.z, 2000.0 * half.length_squared(), 0.05);
            assert_near("height", state.at(env, plank).position.y, half.y, 5e-3);
            assert_near_vector("position", state.at(env, plank).position, expected.position, 1e-4);
        }
    }
}

use crate::prelude::*;

/// A cube at rest on a slope that falls towards `heading`, and the direction downhill.
fn add_cube_on_slope(scene: &mut Scene, at: Vec3, degrees: f32, heading: f32) -> (BodyHandle, Vec3) {
    let tilt = Quat::from_rotation_y(heading) * Quat::from_rotation_z(-degrees.to_radians());
    scene.add_collider(Collider::cuboid(20.0, 0.5, 1.0).position(at - tilt * (0.5 * Vec3::Y)).rotation(tilt));
    (scene.add_body(body_at(at + tilt * (0.25 * Vec3::Y), cube(0.25)).rotation(tilt)), tilt * Vec3::X)
}

#[test]
fn a_cube_on_a_gentle_slope_does_not_creep() {
    let mut scene = Scene::new();
    let (body, downhill) = add_cube_on_slope(&mut scene, Vec3::ZERO, 20.0, 0.0);
    for mut run in friction_runs(&scene) {
        let start = run.steps(0).of(body).position;
        assert_near("creep", (run.seconds(length(3.0, 60.0)).of(body).position - start).dot(downhill), 0.0, 1e-4);
    }
}

#[test]
fn a_cube_on_a_steep_slope_slides_alike_on_every_heading() {
    let mut scene = Scene::new();
    let cubes = [0.0, 0.4, 0.8].map(|heading| add_cube_on_slope(&mut scene, Vec3::Z * 120.0 * heading, 35.0, heading));
    for mut run in friction_runs(&scene) {
        let seconds = length(2.0, 4.0);
        let (start, end) = (run.steps(0), run.seconds(seconds));
        for (body, downhill) in cubes {
            let acceleration = 2.0 * (end.of(body).position - start.of(body).position) / (seconds * seconds);
            assert_near_vector("acceleration", acceleration, 1.609 * downhill, 0.02 * 1.609);
        }
    }
}

#[test]
fn a_launched_cube_stops_at_the_same_distance_on_every_heading_without_tipping() {
    let mut scene = Scene::with_settings(Settings::default().time_step(0.005));
    scene.add_collider(slab());
    let body = scene.add_body(body_at(0.05 * Vec3::Y, cube(0.05)));
    let direction = |env: usize| Quat::from_rotation_y(0.2 * env as f32) * Vec3::X;
    for scene in with_each_friction_model(&scene) {
        for arrangement in ARRANGEMENTS {
            let mut run =
                arrangement.start_varied(&scene, 8, |env, _, state| state.linear_velocity = 6.0 * direction(env));
            for _ in 0..26 {
                let now = run.steps(10).0;
                for env in 0..8 {
                    let up = now.body(env, body).unwrap().rotation * Vec3::Y;
                    assert_near_vector(("up", env), up, Vec3::Y, 0.5f32.to_radians());
                }
            }
            let end = run.steps(0).0;
            for env in 0..8 {
                assert_near_vector(
                    ("distance", env),
                    end.body(env, body).unwrap().position.with_y(0.0),
                    3.670 * direction(env),
                    0.0367,
                );
            }
        }
    }
}

#[test]
fn frictions_combine_by_the_stronger_rule() {
    use CombineRule::{Average, Max, Min, Multiply};
    let mut scene = Scene::with_settings(Settings::default().friction_combine(Average));
    scene.add_collider(slab().friction(0.5));
    let cubes = [(Average, 0.45), (Min, 0.4), (Multiply, 0.2), (Max, 0.5)].map(|(rule, friction)| {
        let body = body_at(vec3(0.0, 0.25, 40.0 * friction), cube(0.25).friction(0.4).friction_combine(rule));
        (scene.add_body(body.linear_velocity(5.0 * Vec3::X)), friction)
    });
    for mut run in friction_runs(&scene) {
        let after = run.seconds(0.5);
        for (body, friction) in cubes {
            assert_near("friction", (5.0 - after.of(body).linear_velocity.x) / (0.5 * G), friction, 0.02 * friction);
        }
    }
}

#[test]
fn a_spinning_box_is_braked_at_its_corners() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    let body = scene.add_body(body_at(0.1 * Vec3::Y, Collider::cuboid(0.5, 0.1, 0.5)).angular_velocity(15.0 * Vec3::Y));
    let braking = 0.5 * G * 0.5f32.sqrt() * 6.0;
    for mut run in friction_runs(&scene) {
        assert_near("spin", run.seconds(0.5).of(body).angular_velocity.y, 15.0 - 0.5 * braking, 0.01 * braking);
        assert_near("spin at the end", run.seconds(0.5).of(body).angular_velocity.length(), 0.0, 1e-3);
    }
}

#[test]
fn a_light_capsule_does_not_slip_from_a_firm_grip() {
    // Each pad is pressed inwards by its own gravity: the scene's leans along x, and the pads move only along x.
    let gravity = vec3(1.0, -G, 0.0);
    let mut scene = Scene::with_settings(Settings::default().gravity(gravity));
    let capsule = scene.add_body(
        body_at(Vec3::ZERO, Collider::capsule(0.02, 0.004).friction(0.7))
            .mass(0.045)
            .linear_factor(vec3(0.0, 1.0, 1.0)),
    );
    let pads = [-1.0, 1.0].map(|side| {
        let pad = body_at(side * 0.009 * Vec3::X, Collider::cuboid(0.005, 0.015, 0.01).friction(0.7)).mass(0.05);
        scene.add_body(pad.gravity_scale(-side * 12.0 / 0.05).linear_factor(Vec3::X).angular_factor(Vec3::ZERO))
    });
    for mut run in friction_runs(&scene) {
        let after = run.seconds(length(2.0, 60.0));
        assert_near("slip", after.of(capsule).position.length(), 0.0, 1e-4);
        for pad in pads {
            assert_near("pad", after.of(pad).position.x.abs(), 0.009, 5e-4);
        }
    }
}

#[test]
fn the_model_switches_while_running_without_a_slip() {
    let mut scene = Scene::new();
    let (held, downhill) = add_cube_on_slope(&mut scene, Vec3::ZERO, 25.0, 0.3);
    // Sliding and spinning at once is where the models differ: at each point the two share one limit.
    scene.add_collider(Collider::plane().position(-20.0 * Vec3::Y));
    let puck = body_at(vec3(0.0, -19.9, 50.0), Collider::cuboid(0.5, 0.1, 0.5));
    let puck = scene.add_body(puck.linear_velocity(3.0 * Vec3::X).angular_velocity(20.0 * Vec3::Y));
    for mut run in runs(&scene) {
        let start = run.steps(6).of(held).position;
        for model in [FrictionModel::Simplified, FrictionModel::Coulomb].repeat(2) {
            let speed = run.steps(0).of(puck).linear_velocity.x;
            run.sim.set_friction_model(model).unwrap();
            let after = run.steps(6);
            let friction = (speed - after.of(puck).linear_velocity.x) / (0.1 * G);
            match model {
                FrictionModel::Simplified => assert_near("friction at the centre", friction, 0.5, 0.01),
                _ => assert!(friction < 0.1, "spinning corners gave {friction}"),
            }
            assert_near("slip", (after.of(held).position - start).dot(downhill), 0.0, 2e-5);
        }
    }
}

#[test]
fn a_kinematic_platform_carries_its_load() {
    let mut scene = Scene::new();
    let velocity = vec3(0.5, 0.2, 0.0);
    let platform =
        scene.add_body(Body::kinematic().linear_velocity(velocity).collider(Collider::cuboid(2.0, 0.1, 2.0)));
    let load = scene.add_body(body_at(0.35 * Vec3::Y, cube(0.25)));
    for mut run in friction_runs(&scene) {
        let after = run.seconds(1.0);
        assert_near_vector("platform", after.of(platform).position, velocity, 1e-5);
        assert_near_vector("load", after.of(load).linear_velocity, velocity, 0.005);
    }
}

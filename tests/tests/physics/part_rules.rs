//! Factors and damping while running, and Bullet's habits.

use crate::prelude::*;

#[test]
fn factors_that_a_call_sets_scale_forces_in_that_environment_and_survive_a_snapshot_file() {
    let mut scene = Scene::new();
    let body = scene.add_body(lump(Vec3::ZERO, 2.0, 4.0));
    for arrangement in key_arrangements() {
        let mut sim = arrangement.start_batch(&scene, 2).sim;
        sim.set_linear_factor(1, body, vec3(0.5, 0.0, 1.0)).unwrap();
        sim.set_angular_factor(1, body, vec3(0.0, 1.0, 3.0)).unwrap();
        assert_refused(sim.set_linear_factor(1, body, Vec3::NEG_ONE), "linear_factor");
        assert_refused(sim.set_ccd_radius(1, body, 0.1), "only a body with ccd is swept");
        let file = sim.snapshot(..).unwrap().to_bytes().unwrap();
        let mut sim = Simulation::from_snapshot(gpu(), &Snapshot::from_bytes(&file).unwrap()).unwrap();
        let body = nth_body(sim.groups()[0].scene(), 0);
        sim.set_force(.., body, Vec3::splat(2.0)).and_then(|()| sim.set_torque(.., body, Vec3::splat(0.4))).unwrap();
        let state = sim.step(60).and_then(|()| sim.read()).unwrap();
        let expected = [(vec3(1.0, 1.0 - G, 1.0), Vec3::splat(0.1)), (vec3(0.5, 0.0, 1.0), vec3(0.0, 0.1, 0.3))];
        for (env, (velocity, spin)) in expected.into_iter().enumerate() {
            assert_near_vector(env, state.body(env, body).unwrap().linear_velocity, velocity, 1e-3);
            assert_near_vector(env, state.body(env, body).unwrap().angular_velocity, spin, 1e-3);
        }
    }
}

#[test]
fn a_scene_that_is_like_bullet_multiplies_materials_and_takes_damping_as_a_fraction() {
    let text = "version = 1\nsettings = { like_bullet = true }\n\
        [[collider]]\nshape = 'plane'\nfriction = 0.8\nrestitution = 0.5\n\
        [[body]]\nposition = [0, 0.5, 0]\nlinear_velocity = [6, 0, 0]\n\
        collider = { shape = 'cuboid', half_extents = [1, 0.5, 1], friction = 0.25 }\n\
        [[body]]\nposition = [0, 0.55, 5]\nlinear_velocity = [0, -10, 0]\ngravity_scale = 0\n\
        collider = { shape = 'ball', radius = 0.5, restitution = 0.6 }\n\
        [[body]]\nlinear_velocity = [1, 0, 0]\nangular_velocity = { degrees = [0, 90, 0] }\ngravity_scale = 0\n\
        linear_damping = 0.75\nangular_damping = { rate = 2 }";
    let scene = Scene::from_toml(text).unwrap();
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    let [block, ball, drifter] = [0, 1, 2].map(|own| nth_body(&scene, own));
    let mut run = ARRANGEMENTS[0].start_batch(&scene, 4);
    run.sim.set_linear_damping(1..4, drifter, [0.002, 0.4, 1.0]).unwrap();
    assert_refused(run.sim.set_linear_damping(.., drifter, 1.5), "linear_damping");
    let after = run.seconds(1.0);
    assert_near("the block", after.of(block).linear_velocity.x, 6.0 - 0.2 * G, 0.02);
    assert_near("the ball", after.of(ball).linear_velocity.y, 3.0, 0.05);
    assert_near("the spin", after.of(drifter).angular_velocity.y, 90f32.to_radians() * (-2f32).exp(), 1e-4);
    for (env, kept) in [0.25, 0.998, 0.6, 0.0].into_iter().enumerate() {
        assert_near(env, after.at(env, drifter).linear_velocity.x, kept, 5e-5);
    }
}

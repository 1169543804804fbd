//! The scenes of docs/limits.md.

use crate::prelude::*;

fn crowd(bodies: usize) -> Scene {
    let mut scene = weightless();
    (0..bodies).for_each(|_| _ = scene.add_body(body_at(Vec3::ZERO, Collider::ball(0.1))));
    scene
}

#[test]
fn thousands_of_bodies_at_one_point_are_refused_by_the_limit_that_they_pass() {
    let mut sim = Simulation::new(gpu(), &crowd(length(2000, 5000)), 1).unwrap();
    assert_refused(sim.step(1).and_then(|()| sim.read()), "contacts needs");
    let state = sim.read().unwrap();
    assert_eq!((state.status(0).unwrap().fault, state.status(0).unwrap().steps), (Some(Fault::NoRoom), 0));
}

#[test]
fn a_hundred_bodies_at_one_point_part_and_keep_their_momentum() {
    // Their schedule is the wide one. One fused lane would pass Mesa 22's limit on loops.
    for mut run in [Plan::Cpu, Plan::Gpu].map(|plan| Arrangement(Schedule::Wide, plan).start(&crowd(100))) {
        let state = run.seconds(length(3.0, 10.0)).0;
        let bodies = state.bodies(0).unwrap();
        let pairs = (0..100).flat_map(|a| (0..a).map(move |b| bodies[a].position.distance(bodies[b].position)));
        assert_near("overlap", 0.2 - pairs.fold(0.2, f32::min), 0.0, 0.01);
        let mean = bodies.iter().map(|body| body.linear_velocity).sum::<Vec3>() / 100.0;
        assert_near_vector("mean velocity", mean, Vec3::ZERO, 1e-3);
    }
}

#[test]
fn millimetre_and_hundred_metre_bodies_land_and_rest_at_default_settings() {
    for size in [0.001, 100.0] {
        let mut scene = Scene::new();
        scene.add_collider(Collider::plane());
        let shapes = [cube(0.5 * size), Collider::ball(0.5 * size)];
        let bodies =
            [0, 1].map(|at| scene.add_body(body_at(size * vec3(3.0 * at as f32, 0.7, 0.0), shapes[at].clone())));
        for mut run in key_runs(&scene) {
            let after = run.seconds(4.0);
            for (body, x) in bodies.into_iter().zip([0.0, 3.0]) {
                assert_near_vector(("place in sizes", size), after.of(body).position / size, vec3(x, 0.5, 0.0), 0.03);
            }
        }
    }
}

#[test]
fn a_scene_ten_kilometres_out_stands_and_moves_to_the_millimetre() {
    let (mut scene, far) = (Scene::new(), vec3(1e4, 0.0, -1e4));
    scene.add_collider(Collider::cuboid(20.0, 0.5, 20.0).position(far - 0.5 * Vec3::Y));
    let column = add_column(&mut scene, far, 4);
    let slider = scene.add_body(body_at(far + vec3(2.0, 0.25, 0.0), cube(0.25)).linear_velocity(3.0 * Vec3::X));
    for mut run in key_runs(&scene) {
        let after = run.seconds(length(2.0, 20.0));
        assert_near_vector("top", after.of(column[3]).position - far, 1.75 * Vec3::Y, 0.005);
        assert_near("slide", after.of(slider).position.x - far.x - 2.0, 9.0 / G, 0.02 * 9.0 / G);
    }
}

#[test]
fn slow_motion_is_kept_far_from_the_origin() {
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::ZERO).time_step(0.002));
    let cases = [(100.0, 0.001), (1000.0, 0.01), (10_000.0, 0.1)];
    let mut movers = Vec::new();
    for (distance, speed) in cases {
        let kinds = [Body::dynamic(), Body::kinematic(), Body::dynamic()].into_iter().enumerate();
        let [_, _, base] = <[_; 3]>::try_from(Vec::from_iter(kinds.map(|(lane, body)| {
            let body = body.position(vec3(distance, lane as f32, 0.0)).linear_velocity(speed * Vec3::X);
            movers.push((scene.add_body(body.collider(Collider::ball(0.1))), distance, speed));
            movers[movers.len() - 1].0
        })))
        .unwrap();
        let link = scene.add_body(body_at(vec3(distance, 3.0, 0.0), Collider::ball(0.1)));
        scene.add_joint(Joint::revolute(base, link, Vec3::Y).articulated(true));
    }
    let mut soft = scene.clone();
    soft.settings.contact_model = ContactModel::Mujoco;
    for mut run in key_runs(&scene).chain(key_runs(&soft)) {
        let after = run.seconds(2.0);
        for &(body, distance, speed) in &movers {
            assert_near((body, distance), (after.of(body).position.x - distance) / (2.0 * speed), 1.0, 0.01);
        }
    }
}

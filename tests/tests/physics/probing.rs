use crate::prelude::*;

fn distances(run: &mut Run, env: usize, rays: Probes<Ray>) -> Vec<Option<f32>> {
    let answer = run.sim.query(env, &Query::ray_hits(rays)).unwrap();
    answer.values().iter().map(|hit| hit.map(|hit| (hit.distance * 1e3).round() / 1e3)).collect()
}

#[test]
fn rays_see_their_own_environment_as_it_is_now_through_their_filter() {
    let mut scene = weightless();
    let mut at = |x: f32, body: Body, collider: Collider| scene.add_body(body.position(x * Vec3::X).collider(collider));
    let own = at(0.0, Body::dynamic(), Collider::ball(0.5));
    at(2.0, Body::fixed(), Collider::ball(0.5).sensor(true));
    let mover =
        at(4.0, Body::kinematic().linear_velocity(Vec3::X), cube(0.5).collision_groups(CollisionGroups::new(1, 1)));
    let other = at(8.0, Body::dynamic(), Collider::cylinder(0.5, 0.5));
    at(10.0, Body::fixed(), box_mesh(Vec3::splat(0.5)));
    let ahead = || Probes::new([Ray::new(Vec3::ZERO, Vec3::X, 20.0)]);
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&with_every_shape(&scene), 3);
        run.sim.set_position(1, mover, 3.0 * Vec3::X).and_then(|()| run.sim.set_enabled(2, mover, false)).unwrap();
        assert_eq!([0, 1, 2].map(|env| distances(&mut run, env, ahead().on(own))[0]), [3.5, 2.5, 7.5].map(Some));
        run.seconds(0.5);
        for (rays, expected) in [
            (ahead(), 0.0),
            (ahead().on(own), 4.0),
            (ahead().on(own).sensors(true), 1.5),
            (ahead().on(own).groups(CollisionGroups::new(2, !0)), 7.5),
            (ahead().exclude([own, mover, other]), 9.5),
            (ahead().only_fixed(true), 9.5),
            (ahead().on(mover).posed(Vec3::X, Quat::from_rotation_y(std::f32::consts::PI)), 5.0),
        ] {
            assert_eq!(distances(&mut run, 0, rays), [Some(expected)]);
        }
        let inside = Probes::new([vec3(10.2, 0.1, 0.0), vec3(9.0, 0.0, 0.0), vec3(4.9, 0.0, 0.0)]);
        let found = run.sim.query(0..2, &Query::point_overlaps(inside)).unwrap();
        let probes = |env| Vec::from_iter(found.env(env).unwrap().iter().map(|overlap| overlap.probe));
        assert_eq!([probes(0), probes(1)], [vec![0, 2], vec![0]]);
    }
}

#[test]
fn patterns_measure_a_room() {
    let mut scene = weightless();
    scene.add_collider(Collider::plane());
    scene.add_collider(Collider::new(Shape::Plane { normal: Vec3::X }).position(-3.0 * Vec3::X));
    scene.add_collider(Collider::cuboid(0.1, 0.25, 0.1).position(vec3(0.5, 0.25, -1.0)));
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let level = scene.add_body(Body::kinematic().position(2.0 * Vec3::Y).rotation(quarter));
    let tilted =
        scene.add_body(Body::kinematic().position(2.0 * Vec3::Y).rotation(quarter * Quat::from_rotation_x(0.4)));
    let mut run = shape_runs(&scene).next().unwrap();
    let rings = distances(&mut run, 0, Probes::lidar(4, &[0.0, -30f32.to_radians()], 3.9).on(level));
    assert_eq!(rings, [None, Some(3.0), None, None, None, Some(3.464), None, None]);
    let scan = distances(&mut run, 0, Probes::height_scan([3, 2], Vec2::ONE, 5.0).on(tilted).upright(Vec3::Y));
    assert_eq!(scan, [2.0, 2.0, 2.0, 2.0, 2.0, 1.5].map(Some));
    // The wall is square to the camera, so it has one depth. The lowest row sees the floor.
    let image = distances(&mut run, 0, Probes::depth_image([2, 3], 2.0 * 1.5f32.atan(), 9.0).on(level));
    assert_eq!(image, [3.0, 3.0, 3.0, 3.0, 2.0, 2.0].map(Some));
}

#[test]
fn rays_come_from_a_buffer_and_hits_go_to_one() {
    let mut scene = weightless();
    let ground = scene.add_collider(Collider::plane());
    let mut run = ARRANGEMENTS[0].start_batch(&with_every_shape(&scene), 3);
    let rays = upload(&[1.0, f32::NAN, 7.0].map(|height| [0.5, height, 0.0, 0.0, -2.0, 0.0, 3.0f32]));
    let hits = upload(&[[9f32; 8]; 3]);
    run.sim.query_into(.., &Query::ray_hits(Probes::per_env(1, &rays)), hits.slice(..)).unwrap();
    let id = run.sim.groups()[0].collider_id(ground).unwrap();
    let found = download::<[f32; 8]>(&hits);
    assert_eq!(found[0], [0.5, f32::from_bits(id), 0.0, 1.0, 0.0, 0.5, 0.0, 0.0]);
    assert!(found[1..].iter().all(|miss| miss[0] == 3.0 && miss[1].to_bits() == u32::MAX));

    let list = upload(&[[9u32; 6]; 3]);
    let points = Probes::new([Vec3::Y, -Vec3::Y, -2.0 * Vec3::Y]);
    run.sim.query_into(.., &Query::point_overlaps(points), list.slice(..)).unwrap();
    assert_eq!(download::<[u32; 6]>(&list), [[2, 0, 0, 0, 1, id]; 3]);

    let down = Ray::new(Vec3::ZERO, -Vec3::Y, 1.0);
    for (rays, envs, reason) in [
        (Probes::new([down, Ray::new(Vec3::ZERO, Vec3::ZERO, 1.0)]), vec![0], "probe 1: its value"),
        (Probes::new([Ray::new(Vec3::ZERO, Vec3::X, -1.0)]), vec![0], "its range must not be negative"),
        (Probes::per_env(2, [down; 3]), vec![0, 1], "it must be 4, for 2 rows of 2"),
        (Probes::per_env(1, [down; 2]), vec![1, 1], "it must be listed only once"),
        (Probes::new([down]).upright(Vec3::Y), vec![0], "they must be on a body"),
        (Probes::depth_image([4, 4], 60.0, 1.0), vec![0], "finite"),
    ] {
        assert_refused(run.sim.query(envs, &Query::ray_hits(rays)), reason);
    }
    assert!(run.sim.query(.., &Query::ray_hits(Probes::new([]))).unwrap().values().is_empty());
}

#[test]
fn each_probe_can_be_on_a_body_of_its_own() {
    let mut scene = catalogue::ground();
    let bodies = [1.0, 2.5, 4.5].map(|y| scene.add_body(Body::kinematic().position(y * Vec3::Y).collider(cube(0.25))));
    let mut sim = ARRANGEMENTS[0].start(&scene).sim;
    let rays = Probes::new([Vec3::ZERO, Vec3::X].map(|at| Ray::new(at, Vec3::NEG_Y, 9.0)).repeat(3));
    let hits = sim.query(0, &Query::ray_hits(rays.clone().on_each(bodies))).unwrap();
    for (hit, expected) in hits.values().iter().zip([1.0, 1.0, 1.25, 2.5, 1.75, 4.5]) {
        assert_near("the distance", hit.unwrap().distance, expected, 1e-5);
    }
    assert_refused(sim.query(0, &Query::ray_hits(rays.on_each([bodies[0]; 4]))), "a multiple of their 4 bodies");
    let poses = Probes::new([(Vec3::ZERO, Quat::IDENTITY)]);
    assert_refused(sim.query(0, &Query::shape_overlaps(Collider::plane().shape, poses.clone())), "convex and finite");
    assert_refused(sim.query(0, &Query::shape_overlaps(Shape::Ball { radius: -1.0 }, poses)), "radius");
}

#[test]
fn a_box_that_is_cast_along_a_grid_gets_the_normal_of_its_floor() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::new(HeightField::new(7, &[0.0; 49], Vec2::splat(6.0)).unwrap()));
    for x in [9.0, 10.0, 11.0] {
        scene.add_collider(cube(0.5).position(vec3(x, -0.5, 0.0)));
    }
    let places = (0..25).map(|at| 0.5 * vec3((at % 5) as f32, 6.0, (at / 5) as f32)).chain([vec3(10.0, 3.0, 0.0)]);
    let casts = Probes::new(places.map(|at| Cast::new(at, Quat::IDENTITY, Vec3::NEG_Y, 9.0)));
    let mut sim = ARRANGEMENTS[0].start(&scene).sim;
    for shape in [cube(0.5).shape, Collider::cylinder(0.5, 0.5).shape] {
        for hit in sim.query(0, &Query::shape_hits(shape, casts.clone())).unwrap().values() {
            assert_near_vector("the normal", hit.unwrap().normal, Vec3::Y, 1e-4);
            assert_near("the distance", hit.unwrap().distance, 2.5, 1e-4);
        }
    }
}

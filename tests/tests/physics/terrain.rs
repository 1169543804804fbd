use crate::prelude::*;

/// Level ground of 0.5 m cells, from x = -2 and z = -2: a mesh, one that is not welded, one whose every other cell
/// is split so that edges meet in a T, and a height field.
fn level_floors() -> [Collider; 4] {
    let field = HeightField::new(53, &[0.0; 53 * 25], vec2(26.0, 12.0)).unwrap();
    let (vertices, triangles) = catalogue::triangles_of(&field);
    let corners = |triangle: &[u32; 3]| triangle.map(|index| vertices[index as usize]);
    let split = |(index, [a, b, c]): (usize, [Vec3; 3])| match index % 4 {
        0 => vec![a, a.midpoint(b), c, a.midpoint(b), b, c],
        _ => vec![a, b, c],
    };
    let loose = |points: Vec<Vec3>| {
        mesh_of(&points, &Vec::from_iter((0..points.len() as u32 / 3).map(|at| [0, 1, 2].map(|k| 3 * at + k))))
    };
    [
        mesh_of(&vertices, &triangles),
        loose(triangles.iter().flat_map(corners).collect()),
        loose(triangles.iter().map(corners).enumerate().flat_map(split).collect()),
        Collider::new(field),
    ]
    .map(|floor| floor.position(vec3(11.0, 0.0, 4.0)))
}

#[test]
fn nothing_catches_on_the_inner_edges_of_level_ground() {
    let heading = Quat::from_rotation_y(-17f32.to_radians()) * Vec3::X;
    let mut scene = Scene::new();
    let mut movers = Vec::new();
    for (level, floor) in level_floors().into_iter().enumerate() {
        // The height field is solid for 2 m below its surface.
        let base = 3.0 * level as f32 * Vec3::Y;
        scene.add_collider(floor.clone().position(floor.position + base));
        let sliders = [cube(0.25), Collider::cylinder(0.25, 0.2), Collider::capsule(0.1, 0.15)].map(slippery);
        for (lane, shape) in [Collider::ball(0.25)].into_iter().chain(sliders).enumerate() {
            let (start, spin) =
                (base + vec3(0.0, 0.25, lane as f32 - 1.0), Vec3::Y.cross(heading) * 20.0 * f32::from(lane == 0));
            let body = body_at(start, shape).linear_velocity(5.0 * heading).angular_velocity(spin);
            movers.push((scene.add_body(body), start.y, (level, lane)));
        }
    }
    for mut run in shape_runs(&scene) {
        run.seconds(0.5);
        for _ in 0..length(45, 240) {
            let state = run.steps(1);
            // A capsule on its end would topple at last.
            for &(body, height, case) in
                movers.iter().filter(|mover| mover.2.1 < 3 || state.0.status(0).unwrap().steps < 60)
            {
                let body = state.of(body);
                assert_near(("height", case), body.position.y, height, 1e-3);
                assert_near(
                    ("heading", case),
                    body.linear_velocity.with_y(0.0).angle_between(heading).to_degrees(),
                    0.0,
                    0.1,
                );
                assert_near(("speed", case), body.linear_velocity.length(), 5.0, 0.05);
            }
        }
    }
}

#[test]
fn nothing_catches_on_the_seams_between_flush_colliders() {
    let half = vec3(0.5, 0.5, 2.0);
    let tiles = [Collider::cuboid(half.x, half.y, half.z), Collider::new(box_hull(half)), box_mesh(half)];
    let mut scene = Scene::new();
    let mut movers = Vec::new();
    for (level, tile) in tiles.into_iter().enumerate() {
        let base = 3.0 * level as f32 * Vec3::Y;
        for x in 0..22 {
            scene.add_collider(tile.clone().position(base + vec3(x as f32, -0.5, 0.0)));
        }
        let shapes = [
            cube(0.25),
            Collider::ball(0.25),
            Collider::cylinder(0.25, 0.2),
            Collider::new(box_hull(Vec3::splat(0.25))),
        ];
        for (lane, shape) in shapes.into_iter().enumerate() {
            let start = base + vec3(0.0, 0.25, lane as f32 - 1.5);
            movers.push((
                scene.add_body(body_at(start, slippery(shape)).linear_velocity(5.0 * Vec3::X)),
                start,
                (level, lane),
            ));
        }
    }
    for mut run in shape_runs(&scene) {
        let steps = length(60, 240);
        for _ in 0..steps {
            let state = run.steps(1);
            movers.iter().for_each(|&(body, start, case)| {
                assert_near(("height", case), state.of(body).position.y, start.y, 2e-3)
            });
        }
        let (state, expected) = (run.steps(0), 5.0 * steps as f32 / 60.0);
        movers.iter().for_each(|&(body, _, case)| {
            assert_near(("distance", case), state.of(body).position.x, expected, 0.01 * expected)
        });
    }
}

#[test]
fn real_edges_still_hold() {
    let mut scene = Scene::new();
    let ridge =
        [vec3(-1.0, -1.0, -1.0), vec3(-1.0, -1.0, 1.0), -Vec3::Z, Vec3::Z, vec3(1.0, -1.0, -1.0), vec3(1.0, -1.0, 1.0)];
    for x in [0.0, 1.0] {
        scene.add_collider(mesh_of(&ridge, &[[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]]).position(x * Vec3::X));
    }
    let plank = scene.add_body(body_at(vec3(0.5, 0.1, 0.5), Collider::cuboid(0.8, 0.05, 0.2)));
    let pole = Collider::cylinder(0.8, 0.05).rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let pole = scene.add_body(body_at(vec3(0.5, 0.1, -0.5), pole));
    // A box that slides down a cliff, leaning on it, must not be thrown up on to its top.
    scene.add_collider(box_mesh(Vec3::ONE).position(vec3(10.0, -1.0, 0.0)));
    let faller = scene.add_body(body_at(vec3(11.2005, 0.1, 0.9), slippery(cube(0.2))).linear_velocity(-0.3 * Vec3::X));
    // A groove between two tiles holds a ball that sags into it by only 1 mm.
    for x in [-0.522, 0.522] {
        scene.add_collider(cube(0.5).position(vec3(20.0 + x, -0.5, 0.0)));
    }
    let ball = scene.add_body(body_at(vec3(20.0, 0.25, 0.0), Collider::ball(0.25)));
    for mut run in shape_runs(&scene) {
        // The blow tips it, which can turn some of its 0.3 m/s upward.
        assert_near("the fall", run.seconds(0.5).of(faller).linear_velocity.y, -0.5 * G, 0.15);
        let after = run.seconds(0.5);
        assert_near_vector("the plank", after.of(plank).position, vec3(0.5, 0.05, 0.5), 1e-3);
        assert_near_vector("the pole", after.of(pole).position, vec3(0.5, 0.05, -0.5), 2e-3);
        assert_near("the ball", after.of(ball).position.y, (0.25f32.powi(2) - 0.022f32.powi(2)).sqrt(), 3e-4);
    }
}

#[test]
fn a_ball_rolls_through_a_valley_without_sinking_or_gaining_energy() {
    let heights = Vec::from_iter((0..41 * 3).map(|at| 0.05 * (0.25 * ((at % 41) as f32 - 20.0)).powi(2)));
    let mut scene = Scene::new();
    scene.add_collider(Collider::new(HeightField::new(41, &heights, vec2(10.0, 2.0)).unwrap()));
    let ball = scene.add_body(body_at(vec3(-4.0, 1.08, 0.3), Collider::ball(0.25)));
    for mut run in shape_runs(&scene) {
        let mut furthest = 0f32;
        for _ in 0..length(120, 600) {
            let Vec3 { x, y, .. } = run.steps(2).of(ball).position;
            let clearance = (y - 0.05 * x * x) / (1.0 + 0.01 * x * x).sqrt();
            assert!(clearance > 0.248 && y < 1.081, "{clearance} m above the ground at {x}");
            furthest = furthest.max(x);
        }
        assert!(furthest > 3.6, "it only climbed to {furthest}");
    }
}

#[test]
fn uneven_ground_lifts_what_moves_along_inside_it() {
    let heights = Vec::from_iter((0..41 * 41).map(|index| 0.02 * (index % 3) as f32));
    let mut scene = Scene::new();
    scene.add_collider(Collider::new(HeightField::new(41, &heights, Vec2::splat(20.0)).unwrap()));
    let ball =
        scene.add_body(body_at(vec3(-3.0, -1.5, 0.1), Collider::ball(0.25)).linear_velocity(vec3(5.0, 0.0, 1.0)));
    for mut run in shape_runs(&scene) {
        assert_near("height", run.seconds(1.0).of(ball).position.y, 0.27, 0.1);
    }
}

#[test]
fn sides_decide_what_passes_and_ground_lifts_what_is_buried() {
    let sheet = Mesh::new(&[vec3(-1.0, 0.0, -1.0), vec3(0.0, 0.0, 2.0), vec3(2.0, 0.0, -1.0)], &[[0, 1, 2]]).unwrap();
    let mut scene = Scene::new();
    let surfaces = [
        Shape::from(sheet.clone()),
        sheet.two_sided(true).into(),
        HeightField::new(5, &[0.0; 25], Vec2::splat(2.0)).unwrap().into(),
    ];
    let balls =
        Vec::from_iter(surfaces.into_iter().zip([(0.0, 4.0), (5.0, 4.0), (10.0, 0.0)]).map(|(surface, (x, speed))| {
            scene.add_collider(Collider::new(surface).position(x * Vec3::X));
            scene.add_body(body_at(vec3(x + 0.1, -0.3, 0.1), Collider::ball(0.1)).linear_velocity(speed * Vec3::Y))
        }));
    for mut run in shape_runs(&scene) {
        let after = run.seconds(1.2);
        assert_near("through the back, and on to the front", after.of(balls[0]).position.y, 0.1, 1e-3);
        assert!(after.of(balls[1]).position.y < -3.0);
        assert_near("buried", after.of(balls[2]).position.y, 0.1, 1e-3);
    }
}

#[test]
fn a_pair_has_one_event_and_one_force_however_many_triangles_it_crosses() {
    let mut scene = Scene::new();
    let [.., floor] = level_floors();
    scene.add_collider(floor);
    let body =
        scene.add_body(body_at(0.26 * Vec3::Y, slippery(cube(0.25))).mass(2.0).linear_velocity(vec3(4.0, 0.0, 1.0)));
    for mut run in shape_runs(&scene) {
        run.sim.observe(Observation::Events).unwrap();
        run.seconds(0.7);
        assert_near("the force", run.sim.query(0, &Query::contact_forces(body)).unwrap().values()[0].y, 2.0 * G, 0.2);
        run.sim.set_linear_velocity(.., body, 5.0 * Vec3::Y).unwrap();
        run.steps(5);
        let events = run.sim.query(0, &Query::events()).unwrap();
        assert_eq!(Vec::from_iter(events.values().iter().map(|event| event.kind)), [EventKind::Begin, EventKind::End]);
    }
}

#[test]
fn a_cube_that_lands_flat_on_fine_level_ground_neither_hops_nor_shifts() {
    let field = HeightField::new(61, &[0.0; 61 * 61], Vec2::splat(4.8)).unwrap();
    let (vertices, triangles) = catalogue::triangles_of(&field);
    let (mut scene, mut cubes) = (Scene::new(), Vec::new());
    for (lane, floor) in [mesh_of(&vertices, &triangles), Collider::new(field)].into_iter().enumerate() {
        scene.add_collider(floor.position(6.0 * lane as f32 * Vec3::Z));
        for place in [0.0, 1.0, 2.0] {
            let at = vec3(1.1 * place - 1.33, 0.7 + 0.2 * place, 6.0 * lane as f32 + 0.013 * place);
            cubes.push((
                scene.add_body(body_at(at, cube(0.2)).rotation(Quat::from_rotation_y(0.3 * place))),
                at.with_y(0.2),
            ));
        }
    }
    for mut run in shape_runs(&scene) {
        run.seconds(0.45);
        for _ in 0..30 {
            let state = run.steps(1);
            cubes.iter().for_each(|&(body, rest)| assert_near_vector(body, state.of(body).position, rest, 1e-3));
        }
    }
}

#[test]
fn a_ball_that_lands_beside_a_seam_is_not_deflected() {
    let (half, mut scene, mut balls) = (vec3(0.5, 0.2, 4.0), Scene::new(), Vec::new());
    let tiles = [Collider::cuboid(half.x, half.y, half.z), Collider::new(box_hull(half))];
    for (row, tile) in tiles.into_iter().enumerate() {
        let seam = 3.0 * row as f32;
        for x in [-half.x, half.x] {
            scene.add_collider(tile.clone().position(vec3(seam + x, -half.y, 0.0)));
        }
        let drops = [-0.05, -0.01, 0.005, 0.03].into_iter().flat_map(|x| [(x, 1.0, 0.0), (x, 4.0, 0.0), (x, 0.5, 0.8)]);
        for (lane, (x, height, restitution)) in drops.enumerate() {
            let ball = Collider::ball(0.1).restitution(restitution).restitution_combine(CombineRule::Max);
            balls.push(scene.add_body(body_at(vec3(seam + x, height, 0.5 * lane as f32 - 3.0), ball)));
        }
    }
    for mut run in shape_runs(&scene) {
        let after = run.seconds(1.2);
        balls.iter().for_each(|&ball| assert_near(("aside", ball), after.of(ball).linear_velocity.x, 0.0, 0.01));
    }
}

#[test]
fn a_ball_that_just_clears_the_rim_of_a_mesh_keeps_its_speed() {
    let (mut scene, mut balls) = (weightless(), Vec::new());
    let corners = [vec3(0.0, 0.0, -4.0), vec3(0.0, 0.0, 4.0), vec3(-4.0, 0.0, 4.0), vec3(-4.0, 0.0, -4.0)];
    scene.add_collider(mesh_of(&corners, &[[0, 2, 1], [0, 3, 2]]));
    let passes = [1.0, 2.0, 4.0, 5.5].into_iter().flat_map(|speed| [0.001, 0.003, 0.01].map(|clear| (speed, clear)));
    for (lane, (speed, clear)) in passes.enumerate() {
        let ball = body_at(vec3(0.1 + clear, 0.3, 0.5 * lane as f32 - 3.0), Collider::ball(0.1));
        balls.push((scene.add_body(ball.linear_velocity(-speed * Vec3::Y)), speed));
    }
    for mut run in shape_runs(&scene) {
        let after = run.seconds(0.5);
        for &(ball, speed) in &balls {
            assert_near_vector(("velocity", ball), after.of(ball).linear_velocity / speed, Vec3::NEG_Y, 1e-3);
        }
    }
}

//! Trees in reduced coordinates: their dynamics, and their contacts.

use crate::prelude::*;

fn bodies_of(scene: &Scene) -> Vec<BodyHandle> {
    scene.bodies().map(|(handle, _)| handle).collect()
}

#[test]
fn random_trees_accelerate_as_in_mujoco() {
    const STEP: f32 = 1e-4;
    let fixture: serde_json::Value = serde_json::from_str(include_str!("../fixtures/random-trees.json")).unwrap();
    for (number, tree) in fixture["trees"].as_array().unwrap().iter().enumerate() {
        let mut scene = Scene::from_toml(tree["scene"].as_str().unwrap()).unwrap();
        scene.settings = Settings::default().time_step(STEP).substeps(1);
        let numbers =
            |key: &str| Vec::from_iter(tree[key].as_array().unwrap().iter().map(|x| x.as_f64().unwrap() as f32));
        // Each tree has kernels of its own in the fused schedule.
        for arrangement in
            key_arrangements().into_iter().filter(|each| each.0 == Schedule::Wide || length(number == 1, true))
        {
            let (mut run, base) = (arrangement.start(&scene), nth_body(&scene, 0));
            let mut velocities = |steps| {
                let body = run.steps(steps).of(base);
                let of_base = [body.linear_velocity, body.angular_velocity].map(|velocity| velocity.to_array());
                let of_axes = run.axes(..).into_iter().map(|axis| axis.velocity);
                Vec::from_iter(of_base.into_iter().flatten().take(numbers("base").len()).chain(of_axes))
            };
            let (before, after, expected) = (velocities(0), velocities(1), [numbers("base"), numbers("axes")].concat());
            assert_eq!(after.len(), expected.len());
            let errors = before.iter().zip(after).zip(&expected).map(|((a, b), wanted)| (b - a) / STEP - wanted);
            let size = |squares: f32| squares.sqrt();
            let relative = size(errors.map(|x| x * x).sum()) / size(expected.iter().map(|x| x * x).sum());
            assert_near(("tree", number), relative, 0.0, 1e-3);
        }
    }
}

/// Links of 0.1 m and 0.1 kg along X.
fn chain(
    scene: &mut Scene,
    from: Option<BodyHandle>,
    start: Vec3,
    links: usize,
    shape: impl Fn(usize, Body) -> Body,
) -> Vec<BodyHandle> {
    let mut bodies = Vec::new();
    for link in 0..links {
        let body = scene.add_body(shape(link, lump(start + (0.05 + 0.1 * link as f32) * Vec3::X, 0.1, 1e-4)));
        let hinge = Joint::revolute(bodies.last().copied().or(from), body, Vec3::Z).child_anchor(-0.05 * Vec3::X);
        scene.add_joint(hinge.articulated(true));
        bodies.push(body);
    }
    bodies
}

#[test]
fn long_chains_with_heavy_ends_neither_stretch_nor_gain_energy() {
    let mut scene = Scene::new();
    let heavy = |last: usize| {
        move |link, body: Body| if link == last { body.mass(10.0).inertia(Mat3::IDENTITY * 0.01) } else { body }
    };
    let chains =
        [chain(&mut scene, None, Vec3::ZERO, 30, heavy(29)), chain(&mut scene, None, Vec3::ZERO, 128, heavy(128))];
    for mut run in key_runs(&scene) {
        let (readings, mut lowest, mut gained) = (length(15, 60), [0f32; 2], [0f32; 2]);
        for _ in 0..readings {
            let state = run.steps(10);
            for (number, links) in chains.iter().enumerate() {
                let end = |link: BodyHandle, x: f32| state.of(link).position + state.of(link).rotation * (x * Vec3::X);
                let gaps = links.windows(2).map(|pair| end(pair[0], 0.05).distance(end(pair[1], -0.05)));
                assert!(gaps.sum::<f32>() + end(links[0], -0.05).length() < 2e-4);
                let mass: f32 = links.iter().map(|&link| scene.mass_properties(link).unwrap().mass).sum();
                let (_, _, center, energy) = totals(&scene, &state, links);
                // With all its energy it comes back to exactly 0, from 2.7 m below.
                assert!(center.y < 0.005, "it has swung higher than it started: {center}");
                lowest[number] = lowest[number].min(center.y);
                // A single reading catches the links in mid-quiver, so it is the mean that counts.
                gained[number] += (energy / (mass * G) + center.y) / readings as f32;
            }
        }
        assert!(lowest[0] < -2.5 && lowest[1] < -5.0, "{lowest:?}");
        assert_near("energy", gained[0] / -lowest[0], 0.0, 0.1);
        // The long one cracks like a whip, too fast for the substeps to follow, and that costs it energy.
        assert!(gained[1] < 0.0, "{gained:?}");
    }
}

#[test]
fn whipping_chains_neither_swing_higher_nor_move_faster_than_their_fall_allows() {
    let mut scene = Scene::new();
    let chains = [(30, 1.0), (20, 10.0), (10, 10.0), (25, 0.3)].map(|(links, mass)| {
        let end = |body: Body| body.mass(mass).inertia(Mat3::IDENTITY * 0.001 * mass);
        chain(&mut scene, None, Vec3::ZERO, links, |link, body| if link + 1 == links { end(body) } else { body })
    });
    let mut run = WIDE.start(&scene);
    for _ in 0..120 {
        let state = run.steps(5);
        for links in &chains {
            let (_, _, center, kinetic) = totals(&scene, &state, links);
            assert!(center.y < 0.005, "a chain of {} is at {center}", links.len());
            let weight = G * links.iter().map(|&link| scene.mass_properties(link).unwrap().mass).sum::<f32>();
            let (gained, fall) = (kinetic + weight * center.y, weight * 0.05 * links.len() as f32);
            assert!(gained < 0.1 * fall, "a chain of {} has gained {} of its fall", links.len(), gained / fall);
        }
    }
}

/// Its links are 3,000 times lighter than its load, and would quiver at over 100 Hz.
#[test]
fn a_load_on_a_long_wire_swings_as_a_pendulum_at_any_number_of_substeps() {
    let (links, link, load, angle) = (40, 0.25, 2000.0, 0.1f32);
    let (mut scene, along, mut last) = (Scene::new(), vec3(angle.sin(), -angle.cos(), 0.0), None);
    for index in 0..=links {
        let (collider, mass, half) = if index < links {
            (Collider::capsule(0.115, 0.01), 0.6, 0.5 * link)
        } else {
            (Collider::ball(link), load, link)
        };
        let body = body_at(along * (index as f32 * link + half), collider).rotation(Quat::from_rotation_z(angle));
        let body = scene.add_body(body.mass(mass));
        scene.add_joint(Joint::spherical(last.replace(body), body).child_anchor(half * Vec3::Y).articulated(true));
    }
    let (wire, whole) = (links as f32 * link, (links + 1) as f32 * link);
    let inertia = load * (whole * whole + 0.4 * link * link) + 24.0 * wire * wire / 3.0;
    let period =
        std::f32::consts::TAU * (inertia / (G * (load * whole + 12.0 * wire))).sqrt() * (1.0 + angle * angle / 16.0);
    for substeps in length(vec![4], vec![1, 4, 32]) {
        scene.settings.substeps = substeps;
        for mut run in key_runs(&scene) {
            let mut swing = |periods| run.seconds(periods * period).of(last.unwrap()).position.x / (whole * along.x);
            assert_near("after a period", swing(1.0), 1.0, 0.01);
            assert_near("a quarter later", swing(0.25), 0.0, 0.03);
        }
    }
}

#[test]
fn a_flailing_robot_keeps_its_momentum() {
    let mut scene = catalogue::ant_on_ground();
    (scene.settings.gravity, scene.settings.time_step) = (Some(Vec3::ZERO), 0.002);
    let bodies = bodies_of(&scene);
    scene.body_mut(bodies[0]).unwrap().position.y = 5.0;
    for mut run in key_runs(&scene) {
        let (mut rng, (.., start, _)) = (fastrand::Rng::with_seed(1), totals(&scene, &run.steps(0), &bodies));
        let mut fastest = 0f32;
        for _ in 0..length(10, 100) {
            run.sim.set_actions(.., [(); 8].map(|()| 2.0 * rng.f32() - 1.0)).unwrap();
            let (linear, angular, center, energy) = totals(&scene, &run.steps(25), &bodies);
            assert_near_vector("momentum", linear, Vec3::ZERO, 1e-3);
            assert_near_vector("angular momentum", angular - center.cross(linear), Vec3::ZERO, 1e-3);
            assert_near_vector("centre", center, start, 0.01);
            fastest = fastest.max(energy);
        }
        assert!(fastest > 0.3, "only {fastest} J");
    }
}

#[test]
fn a_tumbling_tree_keeps_its_energy_and_takes_impulses_through_its_joints() {
    let mut scene = weightless();
    let base = scene.add_body(lump(Vec3::ZERO, 0.3, 2e-3));
    let links = chain(&mut scene, Some(base), Vec3::ZERO, 3, |_, body| body);
    let bodies = bodies_of(&scene);
    for mut run in key_runs(&scene) {
        let (impulse, point) = (vec3(0.02, 0.1, 0.15), vec3(0.3, 0.0, 0.0));
        run.sim.apply_impulse_at_point(.., links[2], (impulse, point)).unwrap();
        let state = run.steps(0);
        let (.., start) = totals(&scene, &state, &bodies);
        let tip = state.of(links[2]);
        // All its energy is the work of the impulse.
        let at_point = tip.linear_velocity + tip.angular_velocity.cross(point - tip.position);
        assert_near("work", start, 0.5 * impulse.dot(at_point), 1e-3 * start);
        for seconds in [0.0, length(2.0, 10.0)] {
            let (linear, angular, _, energy) = totals(&scene, &run.seconds(seconds), &bodies);
            assert_near_vector("momentum", linear, impulse, 1e-4);
            assert_near_vector("angular momentum", angular, point.cross(impulse), 2e-4);
            assert_near("energy", energy / start, 1.0, 0.05);
        }
    }
}

/// A sled of two links, the second on a free slide above the first. Each is a 1 kg box 0.2 m high.
fn sled(scene: &mut Scene, at: Vec3) -> [BodyHandle; 2] {
    let part = |at| body_at(at, Collider::cuboid(0.3, 0.1, 0.3)).mass(1.0);
    let parts = [at, at + 0.3 * Vec3::Y].map(|at| scene.add_body(part(at)));
    scene.add_joint(Joint::prismatic(parts[0], parts[1], Vec3::Y).contacts(true).articulated(true));
    parts
}

/// With one tower each tree has its own chain of contacts. With eleven they all carry one plank.
#[test]
fn links_rest_on_the_ground_on_themselves_on_other_trees_and_under_free_bodies() {
    for (count, arrangement) in
        [(1, 0), (11, 1), (11, 2)].into_iter().chain(length(vec![], vec![(1, 1), (11, 0), (11, 3)]))
    {
        let mut scene = catalogue::ground();
        let mut towers = Vec::new();
        for tower in 0..count {
            let foot = vec3(0.7 * tower as f32, 0.1, 0.0);
            towers.push([sled(&mut scene, foot), sled(&mut scene, foot + 0.55 * Vec3::Y)].concat());
        }
        let middle = 0.35 * (towers.len() - 1) as f32;
        let plank =
            body_at(vec3(middle, 1.2, 0.0), Collider::cuboid(middle + 0.2, 0.05, 0.2)).mass(towers.len() as f32);
        let plank = scene.add_body(plank);
        let mut run = ARRANGEMENTS[arrangement].start_batch(&scene, 9);
        run.sim.observe(Observation::Contacts).unwrap();
        let state = run.seconds(2.0);
        assert_near("plank", state.of(plank).position.y, 0.85, 0.005);
        for (level, &link) in towers.iter().flat_map(|tower| tower.iter().enumerate()) {
            assert_near(level, state.of(link).position.y, 0.1 + 0.2 * level as f32, 0.005);
            assert_near_vector(level, state.of(link).linear_velocity, Vec3::ZERO, 0.005);
        }
        let ground = scene.colliders().next().unwrap().0;
        let feet = run.sim.query(0, &Query::forces_between(towers.iter().map(|tower| (tower[0], ground)))).unwrap();
        let weight = 5.0 * G * towers.len() as f32;
        assert_near("weight", feet.values().iter().map(|force| force.y).sum(), weight, 0.005 * weight);
        assert!((1..9).all(|env| bits(&state.0, env) == bits(&state.0, 0)));
    }
}

#[test]
fn links_slide_bounce_and_roll_like_free_bodies() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane().restitution_combine(CombineRule::Max));
    let mut on_rails = |at: Vec3, collider, turns, speed| {
        let body = scene.add_body(body_at(at, collider).mass(2.0));
        let joint = Joint::six_axis(None, body, [true, true, false, false, false, turns]).articulated(true);
        scene.add_joint(joint.axis(0, JointAxis::new().start_velocity(speed)));
        body
    };
    let block = on_rails(vec3(0.0, 0.1, 0.0), cube(0.1), false, 3.0);
    let ball = on_rails(vec3(0.0, 2.25, 2.0), Collider::ball(0.25).restitution(0.8), false, 0.0);
    let wheel = on_rails(vec3(0.0, 0.25, 4.0), Collider::ball(0.25), true, 7.0);
    for mut run in key_runs(&scene) {
        run.seconds(0.8);
        let apex = (0..40).map(|_| run.steps(1).of(ball).position.y).fold(0.0, f32::max);
        assert_near("apex", apex - 0.25, 0.64 * 2.0, 0.05);
        let state = run.steps(0);
        assert_near("slide", state.of(block).position.x, 9.0 / G, 0.02 * 9.0 / G);
        assert_near_vector("roll", state.of(wheel).linear_velocity, 5.0 * Vec3::X, 0.03);
        assert_near("height", state.of(wheel).position.y, 0.25, 1e-3);
    }
}

#[test]
fn a_gripper_on_a_moving_base_lifts_a_box() {
    let mut scene = catalogue::ground();
    let palm = scene.add_body(Body::kinematic().position(0.3 * Vec3::Y));
    let load = scene.add_body(body_at(0.05 * Vec3::Y, cube(0.05).friction(0.8)).mass(0.5));
    let fingers = [1.0, -1.0].map(|side| {
        let pad = Collider::cuboid(0.01, 0.03, 0.03).friction(0.8);
        let finger = scene.add_body(body_at(vec3(0.08 * side, 0.06, 0.0), pad).mass(0.2));
        scene.add_joint(Joint::prismatic(palm, finger, -side * Vec3::X).damping(20.0).articulated(true))
    });
    scene.add_joint(Joint::gear(fingers[0], fingers[1], 1.0, 0.0));
    scene.joint_mut(fingers[0]).unwrap().axes[0].motor = Motor::position(0.1, 1e3, 10.0).max_effort(20.0);
    for mut run in key_runs(&scene) {
        run.seconds(0.5);
        run.sim.set_linear_velocity(.., palm, vec3(0.1, 0.2, 0.0)).unwrap();
        assert_near_vector("box", run.seconds(1.5).of(load).position, vec3(0.15, 0.35, 0.0), 0.004);
        let fingers = run.axes(fingers);
        assert_near("grip", fingers[0].effort, 20.0, 1e-3);
        assert_near("mimic", fingers[1].position, fingers[0].position, 1e-4);
        assert_near("pads", fingers[0].position, 0.02, 1e-3);
    }
}

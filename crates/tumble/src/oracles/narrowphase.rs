use super::*;
use crate::{Body, Scene, Settings};
use parry3d::query;
use parry3d::shape::SupportMap;

const ENVS: usize = 1500;
const MARGIN: f32 = 0.02;
/// A few times the lengths that the narrowphase treats as a tie.
const TOLERANCE: f32 = 2.5e-3;

struct Manifold {
    /// From the first body to the second.
    normal: Vec3,
    /// A point on each body, and the gap.
    points: Vec<([Vec3; 2], f32)>,
}

fn manifold(kept: &Dump, env: usize, centers: [Vec3; 2]) -> Option<Manifold> {
    let floats = |row| kept.floats(env, Region::Contacts, 0, row);
    let [node_a, _, _, flags] = kept.bits(env, Region::Contacts, 0, 1);
    let a = usize::from(node_a & 3 == 2);
    let normal = Vec3::from_slice(&floats(2));
    let (arm_a, arm_b) = kept.vectors(env, Region::Contacts, 0, 3);
    (flags & 1 == 1).then(|| {
        let (first, second) = (normal + 0.0).any_orthonormal_pair();
        let (u, v, gaps) = (floats(5), floats(6), floats(7));
        let point = |i: usize| {
            let offset = first * u[i] + second * v[i];
            let on = [centers[a] + arm_a + offset, centers[1 - a] + arm_b + offset];
            ([on[a], on[1 - a]], gaps[i])
        };
        Manifold {
            normal: if a == 0 { normal } else { -normal },
            points: (0..4).filter(|&i| gaps[i] < 1e20).map(point).collect(),
        }
    })
}

/// How far a shape reaches along a direction. A plane ends only along its normal.
fn reach(shape: &SharedShape, pose: &Pose, direction: Vec3) -> f32 {
    match shape.as_support_map() {
        Some(convex) => SupportMap::support_point(convex, pose, direction).dot(direction),
        None if direction.dot(pose.rotation * Vec3::Y) > 0.9999 => pose.translation.dot(direction),
        None => f32::INFINITY,
    }
}

/// parry's iterative search is good to only a few millimetres on curved shapes, so a capsule goes in as its core.
fn signed_distance(shapes: &[SharedShape; 2], poses: &[Pose; 2]) -> f32 {
    let between = |a: &SharedShape, b: &SharedShape| {
        query::contact(&poses[0], &**a, &poses[1], &**b, 10.0).unwrap().unwrap().dist
    };
    let [(a, radius_a), (b, radius_b)] = shapes.each_ref().map(|shape| match shape.as_capsule() {
        Some(capsule) => (SharedShape::new(capsule.segment), capsule.radius),
        None => (shape.clone(), 0.0),
    });
    let cores = between(&a, &b);
    if cores > 1e-3 { cores - radius_a - radius_b } else { between(&shapes[0], &shapes[1]) }
}

/// Random poses, moved until the shapes are between 15 mm apart and 60 mm deep. Every fourth is sunk further, and
/// every third has its axes lined up or nearly so, where ties are.
fn random_poses(rng: &mut Rng, env: usize, shapes: &[SharedShape; 2]) -> [Pose; 2] {
    let first = Pose::from_parts(random_vector(rng), random_rotation(rng));
    let quarter_turns =
        Quat::from_scaled_axis(Vec3::AXES[rng.usize(..3)] * rng.u32(..4) as f32 * std::f32::consts::FRAC_PI_2);
    let tilt = Quat::from_scaled_axis(random_vector(rng) * [0.0, 1e-3, 0.03][rng.usize(..3)]);
    let rotation = if env.is_multiple_of(3) { first.rotation * quarter_turns * tilt } else { random_rotation(rng) };
    let mut second = Pose::from_parts(first.translation + random_vector(rng).normalize() * (0.3 + rng.f32()), rotation);
    let found = query::contact(&first, &*shapes[0], &second, &*shapes[1], 10.0).unwrap().unwrap();
    let gap = if env % 4 == 1 { -0.4 * rng.f32() } else { 0.015 - 0.075 * rng.f32() };
    second.translation += found.normal1 * (gap - found.dist);
    [first, second]
}

fn check(colliders: [Collider; 2], seed: u64) {
    let names = colliders.each_ref().map(|collider| collider.shape.name());
    let shapes = colliders.each_ref().map(parry_shape);
    let rng = &mut Rng::with_seed(seed);
    let poses: Vec<_> = (0..ENVS).map(|env| random_poses(rng, env, &shapes)).collect();
    // With no gravity and no push-out nothing moves, so the manifolds are still as found when the step ends.
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::ZERO).max_push_speed(0.0));
    scene.add_body(Body::kinematic().collider(colliders[0].clone()));
    scene.add_body(Body::dynamic().collider(colliders[1].clone()));
    let mut sim = Simulation::builder(&scene, ENVS)
        .starting_state(|env, body, state| {
            let pose = poses[env][body.index()];
            (state.position, state.rotation) = (pose.translation, pose.rotation);
        })
        .build(&GPU)
        .unwrap();
    sim.step(1).unwrap();
    let state = sim.read().unwrap();
    let kept = Dump::of(&sim, Arena::Kept);

    let mut several_points = 0;
    for (env, poses) in poses.iter().enumerate() {
        let expected = signed_distance(&shapes, poses);
        let case = format!("{names:?}, environment {env}, parry's distance {}", expected);
        let paired = state.status(env).unwrap().contact_slots == 1;
        let Some(found) = paired.then(|| manifold(&kept, env, poses.map(|pose| pose.translation))).flatten() else {
            // Cuboids that face each other with corners or parallel edges have no face in common until they touch.
            let limit = if names == ["cuboid"; 2] { -TOLERANCE } else { MARGIN - TOLERANCE };
            assert!(expected > limit, "{case}: no contact");
            continue;
        };
        let least = found.points.iter().map(|(_, gap)| *gap).fold(f32::INFINITY, f32::min);
        let along_normal = -reach(&shapes[1], &poses[1], -found.normal) - reach(&shapes[0], &poses[0], found.normal);
        // Between cuboids that are apart, the best of 15 axes is only a lower bound on the distance.
        let approximate = names == ["cuboid"; 2] && expected > 0.0;
        let tolerance = if approximate { expected + TOLERANCE } else { TOLERANCE + 0.005 * expected.abs() };
        // A normal is right if the shapes are as far apart along it as along any; that holds at ties too.
        assert!((along_normal - expected).abs() < tolerance, "{case}: {along_normal} along the normal");
        assert!((least - expected).abs() < tolerance, "{case}: the least gap is {least}");
        // Faces that cross at their edges take the edges' normal, up to 25 degrees from theirs, which shifts the points.
        let of_a_face = poses.iter().any(|pose| (pose.rotation.inverse() * found.normal).abs().max_element() > 0.9999);
        let crossed = names == ["cuboid"; 2] && !of_a_face;
        let shift = if crossed { least.abs() * 25f32.to_radians().tan() } else { 0.0 };
        for (on, gap) in found.points.iter().filter(|(_, gap)| gap.abs() < MARGIN) {
            // Further points borrow the deepest one's normal, which may be a tenth of a radian from their own.
            let borrowed = if *gap > least { 0.1 * 0.2 } else { 0.0 };
            for side in 0..2 {
                let off = shapes[side].distance_to_point(&poses[side], on[side], false);
                assert!(
                    off < 2.0 * TOLERANCE + (gap - least) + borrowed + shift,
                    "{case}: a point is {off} off the surface of shape {side}"
                );
            }
        }
        several_points += usize::from(found.points.len() > 1);
    }
    assert_eq!(several_points > ENVS / 50, !names.contains(&"ball"), "{names:?}: {several_points} had several points");
}

#[test]
fn every_pair_of_shapes_agrees_with_parry() {
    let firsts =
        [Collider::ball(0.35), Collider::capsule(0.5, 0.2), Collider::cuboid(0.3, 0.5, 0.7), Collider::plane()];
    let seconds = [Collider::ball(0.2), Collider::capsule(0.4, 0.12), Collider::cuboid(0.6, 0.25, 0.4)];
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(|second| [first.clone(), second.clone()]));
    for (seed, colliders) in (0..).zip(pairs) {
        check(colliders, seed);
    }
}

use super::*;
use crate::{Body, Mesh, Scene, Settings};
use parry3d::query;
use parry3d::shape::SupportMap;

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
    let floats = |quad| kept.floats(env, Region::Contacts, 0, quad);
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

/// Whether the second is no more than a graze beyond the plane of one of the first's own axes, or the converse.
fn only_grazes(shapes: &[SharedShape; 2], poses: &[Pose; 2]) -> bool {
    let faces = |side: usize| match shapes[side].as_convex_polyhedron() {
        Some(hull) if hull.faces().len() <= 24 => hull.faces().iter().map(|face| face.normal).collect(),
        _ if shapes[side].as_ball().is_some() || shapes[side].as_capsule().is_some() => Vec::new(),
        _ => Vec::from_iter(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis])),
    };
    [0, 1].into_iter().any(|own| {
        let gap =
            |axis: Vec3| -reach(&shapes[1 - own], &poses[1 - own], -axis) - reach(&shapes[own], &poses[own], axis);
        shapes[own].as_halfspace().is_none()
            && faces(own).into_iter().any(|face| gap(poses[own].rotation * face) > -TOLERANCE)
    })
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

/// Returns what is wrong.
fn check(colliders: [Collider; 2], envs: usize, is_general: bool, seed: u64) -> Vec<String> {
    let names = colliders.each_ref().map(|collider| collider.shape.name());
    let shapes = colliders.each_ref().map(parry_shape);
    let rng = &mut Rng::with_seed(seed);
    let poses: Vec<_> = (0..envs).map(|env| random_poses(rng, env, &shapes)).collect();
    // With no gravity and no push-out nothing moves, so the manifolds are still as found when the step ends.
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::ZERO).max_push_speed(0.0));
    scene.add_body(Body::kinematic().collider(colliders[0].clone()));
    scene.add_body(Body::dynamic().collider(colliders[1].clone()));
    if is_general {
        catalogue::every_shape(&mut scene).unwrap();
    }
    let mut sim = Simulation::builder(&scene, envs)
        .starting_state(|env, body, state| {
            if let Some(pose) = poses[env].get(body.index()) {
                (state.position, state.rotation) = (pose.translation, pose.rotation);
            }
        })
        .build(&GPU)
        .unwrap();
    sim.step(1).unwrap();
    let state = sim.read().unwrap();
    let kept = Dump::of(&sim, Arena::Kept);

    let center = scene.mass_properties(scene.bodies().nth(1).unwrap().0).unwrap().center_of_mass;
    let (mut several_points, mut failures) = (0, Vec::new());
    macro_rules! expect {
        ($holds:expr, $($message:tt)*) => {
            let holds: bool = $holds;
            failures.extend((!holds).then(|| format!($($message)*)));
        };
    }
    for (env, poses) in poses.iter().enumerate() {
        let expected = signed_distance(&shapes, poses);
        let case = format!("{names:?}, environment {env}, parry's distance {}", expected);
        let paired = state.status(env).unwrap().contact_slots == 1;
        let Some(found) = paired.then(|| manifold(&kept, env, [poses[0].translation, poses[1] * center])).flatten()
        else {
            // Cuboids that face each other with corners or parallel edges have no face in common until they touch.
            let limit =
                if names == ["cuboid"; 2] || only_grazes(&shapes, poses) { -TOLERANCE } else { MARGIN - TOLERANCE };
            expect!(expected > limit, "{case}: no contact");
            continue;
        };
        let least = found.points.iter().map(|(_, gap)| *gap).fold(f32::INFINITY, f32::min);
        let along_normal = -reach(&shapes[1], &poses[1], -found.normal) - reach(&shapes[0], &poses[0], found.normal);
        // On curves parry stops short, so its own normal is the thing to match or beat.
        let theirs = query::contact(&poses[0], &*shapes[0], &poses[1], &*shapes[1], 10.0).unwrap().unwrap().normal1;
        let along_theirs = -reach(&shapes[1], &poses[1], -theirs) - reach(&shapes[0], &poses[0], theirs);
        expect!(
            (along_normal - expected).abs() < 0.012 + expected.abs() * 0.02 || names == ["cuboid"; 2],
            "{case}: far from it"
        );
        let expected = if is_general { along_normal.max(along_theirs) } else { expected };
        let case = format!("{case}, {along_theirs} along its normal");
        // Between cuboids that are apart, the best of 15 axes is only a lower bound on the distance.
        let approximate = names == ["cuboid"; 2] && expected > 0.0;
        let tolerance = if approximate { expected + TOLERANCE } else { TOLERANCE + 0.005 * expected.abs() };
        // A normal is right if the shapes are as far apart along it as along any; that holds at ties too.
        expect!((along_normal - expected).abs() < tolerance, "{case}: {along_normal} along the normal");
        expect!((least - expected).abs() < tolerance, "{case}: the least gap is {least}");
        // Faces that cross at their edges take the edges' normal, up to 25 degrees from theirs, which shifts the points.
        let of_a_face = poses.iter().any(|pose| (pose.rotation.inverse() * found.normal).abs().max_element() > 0.9999);
        let crossed = names == ["cuboid"; 2] && !of_a_face;
        let mut shift = if crossed { least.abs() * 25f32.to_radians().tan() } else { 0.0 };
        // A face's normal wins a tie of 0.1 mm, which is this far beyond its edge on a curve with a radius of 1.2 m.
        if names.contains(&"ellipsoid") {
            shift = (2.0 * 1.2 * 1e-4f32).sqrt();
        }
        for (on, gap) in found.points.iter().filter(|(_, gap)| gap.abs() < MARGIN) {
            // Further points borrow the deepest one's normal, which may be a tenth of a radian from their own.
            let borrowed = if *gap > least { 0.1 * 0.2 } else { 0.0 };
            for side in 0..2 {
                let off = shapes[side].distance_to_point(&poses[side], on[side], false);
                expect!(
                    off < 2.0 * TOLERANCE + (gap - least) + borrowed + shift,
                    "{case}: a point is {off} off the surface of shape {side}"
                );
            }
        }
        several_points += usize::from(found.points.len() > 1);
    }
    let is_smooth = names.contains(&"ball") || names.contains(&"ellipsoid");
    expect!((several_points > 0) != is_smooth, "{names:?}: {several_points} had several points");
    failures
}

#[test]
fn every_pair_of_shapes_agrees_with_parry() {
    let firsts =
        [Collider::ball(0.35), Collider::capsule(0.5, 0.2), Collider::cuboid(0.3, 0.5, 0.7), Collider::plane()];
    let seconds = [Collider::ball(0.2), Collider::capsule(0.4, 0.12), Collider::cuboid(0.6, 0.25, 0.4)];
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(|second| [first.clone(), second.clone()]));
    let failures = Vec::from_iter((0..).zip(pairs).flat_map(|(seed, colliders)| check(colliders, 1500, false, seed)));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_pair_without_a_closed_form_agrees_with_parry() {
    let rng = &mut Rng::with_seed(1);
    let corners = [Vec3::new(-0.9, 0.0, -0.5), Vec3::new(0.1, 0.0, 1.0), Vec3::new(0.8, 0.0, -0.3)];
    let triangle = Collider::new(Mesh::new(&corners, &[[0, 1, 2]]).unwrap().two_sided(true));
    let solids = |rng: &mut Rng, size: f32| {
        [
            Collider::ball(0.7 * size),
            Collider::capsule(size, 0.4 * size),
            Collider::cuboid(0.6 * size, size, 1.3 * size),
            Collider::cylinder(0.8 * size, size),
            Collider::cone(size, 0.9 * size),
            Collider::ellipsoid(1.2 * size, 0.6 * size, 0.9 * size),
            random_hull(rng, 6, Vec3::splat(1.3 * size)),
            random_hull(rng, 200, size * Vec3::new(1.0, 0.7, 1.2)),
        ]
    };
    let (firsts, seconds) = (solids(rng, 0.5).into_iter().chain([triangle, Collider::plane()]), solids(rng, 0.35));
    let mut failures = Vec::new();
    for (a, first) in firsts.enumerate() {
        for (b, second) in seconds.iter().enumerate().filter(|&(b, _)| b > 2 || (3..9).contains(&a)) {
            failures.extend(check([first.clone(), second.clone()], 96, true, (100 * a + b) as u64));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

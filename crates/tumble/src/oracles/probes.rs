use super::*;
use crate::{Body, Cast, Compound, Mesh, Probes, Query, Ray, Scene, Volume};
use glam::Vec2;
use parry3d::query;

const ENVS: usize = 6;
const PROBES: usize = 400;

/// Every kind of shape on bodies of their own, and enough balls for a BVH of three levels.
fn scene(rng: &mut Rng, balls: usize) -> Scene {
    let field = catalogue::terrain(24, 0.3).unwrap();
    let (vertices, triangles) = catalogue::triangles_of(&field);
    let parts = [
        Collider::cone(0.4, 0.3),
        Collider::ball(0.3),
        random_hull(rng, 12, Vec3::splat(0.4)),
        Collider::cuboid(0.1, 0.5, 0.2),
    ];
    let parts = parts.into_iter().cycle().take(7).map(|part| (part.shape, random_vector(rng), random_rotation(rng)));
    let colliders = [
        Collider::new(Compound::new(parts.collect::<Vec<_>>()).unwrap()),
        Collider::capsule(0.7, 0.3),
        Collider::cuboid(0.4, 0.8, 0.6),
        Collider::cylinder(0.5, 0.7),
        Collider::cone(0.8, 0.6),
        Collider::ellipsoid(0.9, 0.4, 0.6),
        random_hull(rng, 60, Vec3::new(0.9, 0.6, 0.7)),
        Collider::new(Mesh::new(&vertices, &triangles).unwrap()),
    ];
    let mut scene = Scene::new();
    for collider in colliders.into_iter().chain(vec![Collider::ball(0.25); balls]) {
        scene.add_body(
            Body::kinematic().collider(collider.position(0.3 * random_vector(rng)).rotation(random_rotation(rng))),
        );
    }
    scene.add_collider(Collider::plane().position(-3.5 * Vec3::Y));
    scene.add_collider(Collider::new(field).position(-2.5 * Vec3::Y).rotation(Quat::from_rotation_y(0.4)));
    scene
}

type Placed = Vec<(crate::ColliderHandle, SharedShape, Pose)>;

/// The scene in random poses, with each environment's colliders as parry has them.
fn start(rng: &mut Rng, schedule: Schedule) -> (Simulation, Vec<Placed>) {
    let scene = scene(rng, if schedule == Schedule::Fused { 2 } else { 140 });
    let scatter = |_, body: crate::BodyHandle, state: &mut BodyState| {
        let spread = if body.index() < 10 { 2.0 } else { 5.0 };
        (state.position, state.rotation) = (spread * random_vector(rng), random_rotation(rng));
    };
    let mut sim = Simulation::builder(&scene, ENVS).schedule(schedule).starting_state(scatter).build(&GPU).unwrap();
    let (state, shapes) =
        (sim.read().unwrap(), Vec::from_iter(scene.colliders().map(|(.., collider)| parry_shape(collider))));
    let placed = |env| {
        let place = |((handle, body, collider), shape): ((_, Option<_>, _), &SharedShape)| {
            (handle, shape.clone(), parry_pose(body.map(|body| state.body(env, body).unwrap()), collider))
        };
        scene.colliders().zip(&shapes).map(place).collect()
    };
    (sim, (0..ENVS).map(placed).collect())
}

#[test]
fn ray_hits_agree_with_parry() {
    let rng = &mut Rng::with_seed(3);
    for schedule in [Schedule::Fused, Schedule::Wide] {
        let (mut sim, placed) = start(rng, schedule);
        let ray = |index: usize| {
            let origin = random_vector(rng) * if index.is_multiple_of(7) { 40.0 } else { 3.0 };
            let aimed = (2.5 * random_vector(rng) - origin).normalize();
            let direction = if index.is_multiple_of(5) { Vec3::AXES[index % 3] * aimed.signum() } else { aimed };
            Ray::new(origin, direction, if index.is_multiple_of(3) { 3.0 } else { f32::INFINITY })
        };
        let rays = Vec::from_iter((0..ENVS * PROBES).map(ray));
        let answer = sim.query(.., &Query::ray_hits(Probes::per_env(PROBES, &rays))).unwrap();
        let (mut struck, mut doubtful) = (std::collections::HashSet::new(), 0);
        for (index, (ray, hit)) in rays.iter().zip(answer.values()).enumerate() {
            let theirs = query::Ray::new(ray.origin, ray.direction);
            let hits = placed[index / PROBES].iter().filter_map(|(handle, shape, pose)| {
                Some((*handle, shape.cast_ray_and_get_normal(pose, &theirs, ray.range.min(1e9), true)?))
            });
            let expected = hits.min_by(|a, b| a.1.time_of_impact.total_cmp(&b.1.time_of_impact));
            let case = format!("{schedule:?}, {ray:?}: {hit:?}, not {expected:?}");
            assert_eq!(hit.is_some(), expected.is_some(), "{case}");
            let Some((hit, (collider, expected))) = hit.zip(expected) else { continue };
            struck.insert(collider.index());
            assert!(
                hit.point.distance(ray.origin + ray.direction * hit.distance) < 1e-4 * (1.0 + hit.distance),
                "{case}"
            );
            // The error along a ray grows as it grazes.
            let error = (hit.distance - expected.time_of_impact).abs() * hit.normal.dot(ray.direction).abs();
            assert!(error < 1e-3 + 1e-5 * hit.distance && (hit.collider == collider || hit.distance == 0.0), "{case}");
            // At an edge, either face's normal is right.
            doubtful += usize::from(hit.distance > 0.0 && hit.normal.dot(expected.normal.normalize()).abs() < 0.995);
            assert!(hit.normal.dot(ray.direction) <= 0.0 && hit.normal.is_normalized(), "{case}");
        }
        assert!(
            doubtful <= 4 && (0..10).all(|collider| struck.contains(&collider)),
            "{doubtful} normals differ; {struck:?}"
        );
    }
}

#[test]
fn overlaps_agree_with_parry() {
    let rng = &mut Rng::with_seed(4);
    let (mut sim, placed) = start(rng, Schedule::Wide);
    let volume = |index: usize| {
        let half = random_vector(rng).abs() * [0.0, 0.4, 3.0][index % 3];
        Volume::cuboid(2.2 * random_vector(rng), random_rotation(rng), half)
    };
    let boxes = Vec::from_iter((0..120).map(volume));
    let answer = sim.query(.., &Query::box_overlaps(Probes::new(boxes.clone()))).unwrap();
    let points = Probes::new(boxes.iter().step_by(3).map(|volume| volume.position));
    let of_points = sim.query(.., &Query::point_overlaps(points)).unwrap();
    for (env, placed) in placed.iter().enumerate() {
        let found = Vec::from_iter(answer.env(env).unwrap().iter().map(|overlap| (overlap.probe, overlap.collider)));
        assert!(found.len() > 136, "the list never had to grow");
        let pointlike =
            found.iter().filter(|(probe, _)| probe % 3 == 0).map(|&(probe, collider)| (probe / 3, collider));
        assert!(pointlike.eq(of_points.env(env).unwrap().iter().map(|overlap| (overlap.probe, overlap.collider))));
        for (probe, volume) in boxes.iter().enumerate() {
            for (handle, shape, pose) in placed {
                let meets = |margin: f32| {
                    let half = (volume.half_extents + margin).max(Vec3::splat(1e-6));
                    let own = Pose::from_parts(volume.position, volume.rotation);
                    query::intersection_test(&own, &parry3d::shape::Cuboid::new(half), pose, &**shape)
                        .unwrap()
                        .intersecting
                };
                let is_terrain = handle.index() == placed[1].0.index();
                let is_under = is_terrain
                    && volume.position.y < -2.0
                    && Vec2::new(volume.position.x, volume.position.z).length() < 5.0;
                let is_found = found.contains(&(probe, *handle));
                assert!(
                    if is_found { meets(2e-3) || is_under } else { !meets(-2e-3) },
                    "{volume:?}, {handle:?}: {is_found}"
                );
            }
        }
    }
}

fn convex_probes(rng: &mut Rng) -> [Collider; 7] {
    [
        Collider::ball(0.15),
        Collider::capsule(0.4, 0.1),
        Collider::cuboid(0.3, 0.02, 0.5),
        Collider::cylinder(0.2, 0.3),
        Collider::cone(0.3, 0.2),
        Collider::ellipsoid(0.1, 0.3, 0.2),
        random_hull(rng, 20, Vec3::new(0.2, 0.5, 0.3)),
    ]
}

/// On the many faces that stand for an ellipsoid, parry's search stops millimetres early. So that has its closed form: the
/// nearest point is `p r² / (t + r²)`, for the t that puts it on the surface.
fn gap_to(point: Vec3, shape: &SharedShape, pose: &Pose) -> f32 {
    if shape.as_convex_polyhedron().is_none_or(|hull| hull.points().len() < 1000) {
        return shape.distance_to_point(pose, point, true);
    }
    let (local, radii) = (pose.inverse() * point, shape.compute_local_aabb().half_extents());
    let nearest = |t: f32| local * radii * radii / (t + radii * radii);
    let halve = |[low, high]: [f32; 2], _| match 0.5 * (low + high) {
        middle if (nearest(middle) / radii).length() > 1.0 => [middle, high],
        middle => [low, middle],
    };
    nearest((0..40).fold([0.0, 100.0], halve)[0]).distance(local)
}

/// The gap from a shape to each collider, by parry.
fn gaps<'a>(
    placed: &'a Placed,
    pose: Pose,
    shape: &'a SharedShape,
) -> impl Iterator<Item = (crate::ColliderHandle, f32)> {
    placed
        .iter()
        .map(move |(handle, theirs, at)| (*handle, query::distance(&pose, &**shape, at, &**theirs).unwrap().distance))
}

#[test]
fn casts_and_overlaps_of_convex_shapes_agree_with_parry() {
    let rng = &mut Rng::with_seed(5);
    let (mut sim, placed) = start(rng, Schedule::Fused);
    let (mut struck, mut overlapping) = (std::collections::HashSet::new(), 0);
    for probe in convex_probes(rng) {
        let shape = parry_shape(&probe);
        let cast = |index: usize| {
            let from =
                (random_vector(rng) * if index.is_multiple_of(4) { 20.0 } else { 3.0 }).with_y(3.0 * rng.f32() - 1.0);
            let way = (2.5 * random_vector(rng) - from).normalize();
            Cast::new(from, random_rotation(rng), way, if index.is_multiple_of(3) { 2.0 } else { 60.0 })
        };
        let casts = Vec::from_iter((0..24).map(cast));
        let hits = sim.query(.., &Query::shape_hits(probe.shape.clone(), Probes::new(casts.clone()))).unwrap();
        let poses = Probes::new(casts.iter().map(|own| (own.position, own.rotation)));
        let overlaps = sim.query(.., &Query::shape_overlaps(probe.shape.clone(), poses)).unwrap();
        for (env, placed) in placed.iter().enumerate() {
            for (number, (cast, hit)) in casts.iter().zip(hits.env(env).unwrap()).enumerate() {
                let at = |distance: f32| Pose::from_parts(cast.position + cast.direction * distance, cast.rotation);
                let options = query::ShapeCastOptions::with_max_time_of_impact(cast.range);
                let theirs = placed.iter().filter_map(|(_, other, pose)| {
                    query::cast_shapes(&at(0.0), cast.direction, &*shape, pose, Vec3::ZERO, &**other, options).unwrap()
                });
                let expected = theirs.map(|own| own.time_of_impact).min_by(f32::total_cmp);
                let case = format!("{}, {cast:?}: {hit:?}, not {expected:?}", probe.shape.name());
                assert_eq!(hit.is_some(), expected.is_some(), "{case}");
                if let Some((hit, expected)) = hit.zip(expected) {
                    struck.insert(hit.collider.index());
                    assert!((hit.distance - expected).abs() * hit.normal.dot(cast.direction).abs() < 2e-3, "{case}");
                    let (_, other, pose) = placed.iter().find(|own| own.0 == hit.collider).unwrap();
                    let off =
                        [(&shape, at(hit.distance)), (other, *pose)].map(|(own, pose)| gap_to(hit.point, own, &pose));
                    assert!(hit.distance == 0.0 || off[0].max(off[1]) < 5e-3, "{case}: {off:?}");
                }
                for (collider, gap) in gaps(placed, at(0.0), &shape) {
                    let is_found =
                        overlaps.env(env).unwrap().iter().any(|own| (own.probe, own.collider) == (number, collider));
                    assert!(if is_found { gap < 1e-3 } else { gap > 0.0 }, "{case}: {collider:?} is {gap} away");
                    overlapping += usize::from(is_found);
                }
            }
        }
    }
    assert!(overlapping > 50 && (0..10).all(|collider| struck.contains(&collider)), "{overlapping}, {struck:?}");
}

#[test]
fn nearest_points_agree_with_parry() {
    let rng = &mut Rng::with_seed(6);
    let (mut sim, placed) = start(rng, Schedule::Fused);
    let point = |index: usize| (random_vector(rng) * [3.0, 3.0, 9.0][index % 3]).with_y(7.0 * rng.f32() - 1.2);
    let points = Vec::from_iter((0..150).map(point));
    for range in [f32::INFINITY, 0.8] {
        let answer = sim.query(.., &Query::nearest_points(Probes::new(points.clone()), range)).unwrap();
        for (env, placed) in placed.iter().enumerate() {
            for (&point, found) in points.iter().zip(answer.env(env).unwrap()) {
                let away = |from, (_, shape, pose): &(_, SharedShape, Pose)| gap_to(from, shape, pose);
                let expected = placed.iter().map(|own| away(point, own)).fold(f32::INFINITY, f32::min);
                let case = format!("{point}: {found:?}, not {expected}");
                let Some(found) = found else {
                    assert!(expected > range - 1e-3, "{case}");
                    continue;
                };
                assert!((found.distance - expected).abs() < 1e-3 && found.distance <= range, "{case}");
                assert!((found.point + found.normal * found.distance).distance(point) < 1e-3, "{case}");
                assert!(away(found.point, placed.iter().find(|own| own.0 == found.collider).unwrap()) < 2e-3, "{case}");
            }
        }
    }
}

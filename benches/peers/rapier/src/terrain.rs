//! The `terrain` and `rays` scenes.
use crate::{cube, dynamic, faceted_ball, kicks};
use rapier3d::prelude::*;
use rayon::prelude::*;
use std::time::Instant;

const CELLS: u32 = 500;
const WIDTH: f32 = 250.0;

fn height(at: Vector) -> f32 {
    (0.25 * at.x).sin() * (0.25 * at.z).cos() + 0.05 * (1.7 * at.x + 0.6 * at.z).sin() * (1.3 * at.z).cos()
}

fn mesh() -> ColliderBuilder {
    let (side, place) = (CELLS + 1, |index: u32| WIDTH * (index as f32 / CELLS as f32 - 0.5));
    let vertices = (0..side * side).map(|at| Vector::new(place(at % side), 0.0, place(at / side)));
    let cells = (0..side * CELLS).filter(|at| at % side != CELLS);
    let triangles = cells.flat_map(|at| [[at, at + side, at + 1], [at + side + 1, at + 1, at + side]]);
    let raised = vertices.map(|at| at.with_y(height(at))).collect();
    ColliderBuilder::trimesh_with_flags(raised, triangles.collect(), TriMeshFlags::FIX_INTERNAL_EDGES).expect("a mesh")
}

/// They share one mesh.
pub fn worlds(count: usize) -> Vec<PhysicsWorld> {
    let (ground, cylinder) = (mesh(), ColliderBuilder::cylinder(0.2, 0.25));
    let shapes =
        [ColliderBuilder::ball(0.25), ColliderBuilder::capsule_y(0.15, 0.15), cube(0.2), cylinder, faceted_ball()];
    let world = |env| {
        let mut random = kicks(env, 3.0);
        let motions = Vec::from_iter((0..16).map(|_| (random(), random())));
        let mut world = PhysicsWorld::new();
        world.colliders.insert(ground.clone());
        for (body, &(velocity, spin)) in motions[..15].iter().enumerate() {
            let at = motions[15].0 * WIDTH / 12.0 + Vector::new((body % 5) as f32 - 2.0, 0.0, (body / 5) as f32 - 1.0);
            let moving = dynamic(at.with_y(height(at) + 0.5)).linvel(velocity.with_y(0.0)).angvel(spin);
            world.insert(moving, shapes[body % 5].clone());
        }
        world
    };
    (0..count).map(world).collect()
}

pub fn assert_on_ground(world: &PhysicsWorld) {
    for (_, body) in world.bodies.iter() {
        let above = body.translation().y - height(body.translation());
        assert!((0.0..1.0).contains(&above), "a body is {above} m above the ground");
    }
}

/// Casts the lidar of the first body in every world, and returns the best time of ten in milliseconds.
pub fn time_rays(worlds: &[PhysicsWorld]) -> f64 {
    let directions = Vec::from_iter((0..256).map(|ray| {
        let (sine, cosine) = (5.0 * (ray / 32) as f32 - 40.0).to_radians().sin_cos();
        Rotation::from_rotation_y(std::f32::consts::TAU * (ray % 32) as f32 / 32.0) * Vector::new(cosine, sine, 0.0)
    }));
    let cast = |world: &PhysicsWorld| {
        let (handle, body) = world.bodies.iter().next().expect("a body");
        let heading = Rotation::from_xyzw(0.0, body.rotation().y, 0.0, body.rotation().w).normalize();
        let pipeline = world.query_pipeline_with_filter(QueryFilter::new().exclude_rigid_body(handle));
        Vec::from_iter(directions.iter().map(|&direction| {
            let ray = Ray::new(body.translation() + Vector::Y, heading * direction);
            let (collider, hit) = pipeline.cast_ray_and_get_normal(&ray, 20.0, true)?;
            Some((collider, ray.point_at(hit.time_of_impact), hit.normal))
        }))
    };
    for world in worlds {
        for (ray, hit) in cast(world).into_iter().enumerate() {
            let is_right = hit.map_or(ray >= 32, |(collider, point, _)| {
                let highest = if world.colliders[collider].parent().is_some() { 1.5 } else { 0.03 };
                (-0.03..highest).contains(&(point.y - height(point)))
            });
            assert!(is_right, "ray {ray} ends in the wrong place: {hit:?}");
        }
    }
    let time = |_| {
        let start = Instant::now();
        std::hint::black_box(worlds.par_iter().map(cast).collect::<Vec<_>>());
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..10).map(time).fold(f64::MAX, f64::min)
}

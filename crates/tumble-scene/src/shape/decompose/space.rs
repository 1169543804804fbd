//! The empty space about a mesh, and how far a hull may reach into it.

use super::Decomposition;
use super::plane::area_of;
use crate::Mesh;
use crate::shape::bounds::Bounds;
use glam::{DVec3, Vec3};
use parry3d::partitioning::BvhNode;
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;

/// Added to a ray's direction. In a symmetric mesh it would otherwise meet an edge exactly, and could slip through.
const ASKEW: DVec3 = DVec3::new(0.0041, 0.0027, 0.0015);
/// Further than any two points of the mesh are apart.
pub const FAR: f64 = 2.0;

/// Its frame is centred on the mesh, and has the diagonal of the bounding box as its unit, since parry's tolerances
/// are absolute.
pub struct Space {
    surface: TriMesh,
    bounds: Bounds,
    /// If not, the mesh is a sheet with empty space on both sides.
    pub is_solid: bool,
    /// How far rounding may have moved a vertex off the plane of its face.
    pub rounding: f64,
    /// A hull may reach this far into any gap.
    pub least_depth: f64,
    breadth: f64,
    concavity: f64,
}

/// Where a ray meets the surface.
pub struct Hit {
    pub distance: f64,
    /// The triangle's.
    pub normal: DVec3,
}

/// How a point lies in a cavity.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    /// Its distance from the surface.
    pub depth: f64,
    /// How much more that is than a hull may have, or else 0.
    pub excess: f64,
}

/// The line between two points that are about as far apart as any.
pub fn span(points: &[DVec3]) -> DVec3 {
    let farthest = |from: DVec3| {
        let order = |a: &DVec3, b: &DVec3| a.distance_squared(from).total_cmp(&b.distance_squared(from));
        points.iter().copied().max_by(order).unwrap_or(from)
    };
    let end = farthest(points[0]);
    farthest(end) - end
}

impl Space {
    pub fn new(mesh: &Mesh, parameters: &Decomposition) -> Self {
        let bounds = Bounds::of(mesh.vertices().iter().copied());
        let mut points = Vec::from_iter(mesh.vertices().iter().map(|&vertex| into_frame(bounds, vertex)));
        let surface = TriMesh::new(points.iter().map(|point| point.as_vec3()).collect(), mesh.triangles().to_vec());
        let length = span(&points);
        points.iter_mut().for_each(|point| *point = point.reject_from(length));
        let (breadth, rounding) = (span(&points).length(), bounds.noise() / bounds.diagonal());
        Self {
            surface: surface.expect("a mesh has a triangle"),
            bounds,
            is_solid: mesh.0.is_solid,
            rounding,
            least_depth: (0.5 * breadth / f64::from(parameters.resolution)).max(2.0 * rounding),
            breadth,
            concavity: parameters.concavity.into(),
        }
    }

    pub fn of_vertex(&self, vertex: Vec3) -> DVec3 {
        into_frame(self.bounds, vertex)
    }

    pub fn to_vertex(&self, point: DVec3) -> Vec3 {
        (self.bounds.center() + point * self.bounds.diagonal()).as_vec3()
    }

    fn area(&self, triangle: u32) -> DVec3 {
        area_of(&self.surface.triangle(triangle).vertices().map(|vertex| vertex.as_dvec3()))
    }

    pub fn cast(&self, from: DVec3, direction: DVec3, limit: f64) -> Option<Hit> {
        let ray = Ray::new(from.as_vec3(), direction.as_vec3());
        let hit = self.surface.cast_local_ray_and_get_normal(&ray, limit as f32, false)?;
        Some(Hit { distance: hit.time_of_impact.into(), normal: self.area(hit.subshape).normalize_or_zero() })
    }

    /// From the nearest point of the surface, if that is within `limit`.
    pub fn offset(&self, point: DVec3, limit: f64) -> Option<DVec3> {
        let nearest = self.surface.project_local_point_with_max_dist(point.as_vec3(), false, limit as f32)?;
        Some(point - nearest.point.as_dvec3())
    }

    /// Whether a point is in the solid. It counts all crossings of a ray, so parts may overlap.
    pub fn is_inside(&self, point: DVec3) -> bool {
        let ray = Ray::new(point.as_vec3(), ASKEW.normalize().as_vec3());
        let near = self.surface.bvh().leaves(|node: &BvhNode| node.cast_ray(&ray, FAR as f32) < f32::MAX);
        let crossed = near.filter(|&triangle| self.surface.triangle(triangle).intersects_local_ray(&ray, FAR as f32));
        self.is_solid && crossed.map(|triangle| self.area(triangle).dot(ASKEW).signum()).sum::<f64>() > 0.0
    }

    /// Nothing, for a point in the solid. Where parts overlap it can miss that, and [`Space::is_inside`] must tell.
    pub fn reach(&self, point: DVec3) -> Reach {
        let offset = self.offset(point, FAR).unwrap_or_default();
        let (depth, onward) = (offset.length(), (offset.normalize_or_zero() + ASKEW).normalize());
        if depth < 0.25 * self.least_depth {
            return Reach::default();
        }
        let width = match self.cast(point, onward, FAR) {
            Some(hit) if self.is_solid && hit.normal.dot(onward) > 0.0 => return Reach::default(),
            Some(hit) => self.breadth.min(depth + hit.distance),
            None => self.breadth,
        };
        Reach { depth, excess: (depth - self.least_depth.max(self.concavity * width)).max(0.0) }
    }
}

fn into_frame(bounds: Bounds, vertex: Vec3) -> DVec3 {
    (vertex.as_dvec3() - bounds.center()) / bounds.diagonal()
}

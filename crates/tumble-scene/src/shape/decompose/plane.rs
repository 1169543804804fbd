//! Planes, and polygons that are cut by them.

use glam::DVec3;

pub type Triangle = [DVec3; 3];

/// Along the normal, and as long as twice the area.
pub fn area_of(&[a, b, c]: &Triangle) -> DVec3 {
    (b - a).cross(c - a)
}

#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The part of a convex polygon that is not in front. Corners within `rounding` of the plane count as on it.
    pub fn clip(&self, polygon: &[DVec3], rounding: f64) -> Vec<DVec3> {
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (start, end) = (self.height(from), self.height(to));
            if start <= rounding {
                kept.push(from);
            }
            if start.min(end) < -rounding && start.max(end) > rounding {
                kept.push(from.lerp(to, start / (start - end)));
            }
        }
        kept
    }

    /// What is behind, and what is in front. A triangle in the plane goes to the side that its solid is on, or
    /// behind if it bounds none.
    pub fn split(&self, triangles: &[Triangle], rounding: f64, is_solid: bool) -> [Vec<Triangle>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        for triangle in triangles {
            let (a, b, c) = (self.height(triangle[0]), self.height(triangle[1]), self.height(triangle[2]));
            match (a.min(b).min(c) < -rounding, a.max(b).max(c) > rounding) {
                (false, false) => {
                    sides[usize::from(is_solid && area_of(triangle).dot(self.normal) < 0.0)].push(*triangle)
                }
                (true, false) => sides[0].push(*triangle),
                (false, true) => sides[1].push(*triangle),
                (true, true) => {
                    for (side, plane) in sides.iter_mut().zip([*self, self.flipped()]) {
                        let polygon = plane.clip(triangle, rounding);
                        side.extend(polygon[1..].windows(2).map(|edge| [polygon[0], edge[0], edge[1]]));
                    }
                }
            }
        }
        sides
    }
}

/// The corners of the region behind all the planes, with repeats. It is taken to end about `reach` from the origin.
pub fn corners(planes: &[Plane], reach: f64) -> Vec<DVec3> {
    let face = |(index, plane): (usize, &Plane)| {
        let (u, v) = plane.normal.any_orthonormal_pair();
        let square = [u + v, v - u, -u - v, u - v].map(|arm| plane.normal * plane.offset + arm * reach);
        let others = planes[..index].iter().chain(&planes[index + 1..]);
        others.fold(square.to_vec(), |polygon, other| other.clip(&polygon, 0.0))
    };
    planes.iter().enumerate().flat_map(face).collect()
}

//! Whether points lie in a shape.

use super::bounds::Bounds;
use super::{Mesh, Shape};
use crate::validate::Problem;
use glam::{DVec2, DVec3, Quat, Vec3, Vec3Swizzles, vec3};

pub(crate) struct Inside {
    /// The lowest and the highest corner of a box around it.
    pub bounds: [Vec3; 2],
    test: Box<dyn Fn(Vec3) -> bool>,
}

impl Inside {
    pub fn of(shape: &Shape) -> Result<Self, Problem> {
        let centred = |half: Vec3, test: Box<dyn Fn(Vec3) -> bool>| Self { bounds: [-half, half], test };
        Ok(match *shape {
            Shape::Ball { radius } => Self::of(&Shape::Ellipsoid { radii: Vec3::splat(radius) })?,
            Shape::Ellipsoid { radii } => centred(radii, Box::new(move |point| (point / radii).length() <= 1.0)),
            Shape::Cuboid { half_extents } => centred(half_extents, Box::new(|_| true)),
            Shape::Rectangle { half_extents } => centred(half_extents.extend(0.0), Box::new(|_| true)),
            Shape::Capsule { half_height, radius } => {
                let test = move |point: Vec3| point.with_y((point.y.abs() - half_height).max(0.0)).length() <= radius;
                centred(radius + half_height * Vec3::Y, Box::new(test))
            }
            Shape::Cylinder { half_height, radius } | Shape::Cone { half_height, radius } => {
                let taper = if matches!(shape, Shape::Cone { .. }) { 0.5 } else { 0.0 };
                let test =
                    move |point: Vec3| point.xz().length() <= radius * (1.0 - taper * (1.0 + point.y / half_height));
                centred(vec3(radius, half_height, radius), Box::new(test))
            }
            Shape::Hull(ref hull) => {
                let plane = |face: &[u32]| {
                    let corners = Vec::from_iter(face.iter().map(|&corner| hull.vertices()[corner as usize]));
                    let areas = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
                    (corners[0], areas.sum())
                };
                Self::behind(hull.faces().map(plane).collect(), hull.vertices().iter().copied())
            }
            Shape::Polygon(ref polygon) => {
                let corners = polygon.points().iter().map(|point| point.extend(0.0));
                let edges = corners.clone().zip(corners.clone().cycle().skip(1));
                Self::behind(edges.map(|(start, end)| (start, (end - start).cross(Vec3::Z))).collect(), corners)
            }
            Shape::Compound(ref compound) => {
                let parts =
                    compound.parts().iter().map(|(shape, at, turn)| Ok((Self::of(shape)?, *at, turn.normalize())));
                Self::union(parts.collect::<Result<_, _>>()?)
            }
            Shape::Mesh(ref mesh) if mesh.is_closed() => Self::enclosed(mesh),
            _ => return Err(Problem::new("shape", shape.name(), "it must be bounded and closed, to have an inside")),
        })
    }

    pub fn contains(&self, point: Vec3) -> bool {
        point.clamp(self.bounds[0], self.bounds[1]) == point && (self.test)(point)
    }

    fn around(points: impl IntoIterator<Item = Vec3>, test: impl Fn(Vec3) -> bool + 'static) -> Self {
        let bounds = Bounds::of(points);
        Self { bounds: [bounds.min.as_vec3(), bounds.max.as_vec3()], test: Box::new(test) }
    }

    fn behind(planes: Vec<(Vec3, Vec3)>, corners: impl Iterator<Item = Vec3>) -> Self {
        Self::around(corners, move |point| planes.iter().all(|&(on, normal)| (point - on).dot(normal) <= 0.0))
    }

    fn union(parts: Vec<(Self, Vec3, Quat)>) -> Self {
        let corners = Vec::from_iter(parts.iter().flat_map(|(part, at, turn)| {
            let side = |bits: usize, axis: usize| part.bounds[bits >> axis & 1][axis];
            (0..8).map(move |bits| *at + *turn * vec3(side(bits, 0), side(bits, 1), side(bits, 2)))
        }));
        Self::around(corners, move |point| {
            parts.iter().any(|(part, at, turn)| part.contains(turn.inverse() * (point - *at)))
        })
    }

    /// Counts the crossings of a ray along Z, among the triangles of one column of a grid.
    fn enclosed(mesh: &Mesh) -> Self {
        let bounds = Bounds::of(mesh.vertices().iter().copied());
        let side = mesh.triangles().len().isqrt().clamp(1, 64);
        let column = move |point: DVec2| {
            let cell = ((point - bounds.min.xy()) / bounds.size().xy() * side as f64).as_uvec2();
            cell.to_array().map(|cell| (cell as usize).min(side - 1))
        };
        let mut columns = vec![Vec::new(); side * side];
        for (index, triangle) in mesh.triangles().iter().enumerate() {
            let own = Bounds::of(triangle.map(|corner| mesh.vertices()[corner as usize]));
            let [low, high] = [own.min, own.max].map(|corner| column(corner.xy()));
            for y in low[1]..=high[1] {
                columns[y * side..][low[0]..=high[0]].iter_mut().for_each(|column| column.push(index as u32));
            }
        }
        let held = mesh.clone();
        Self::around(mesh.vertices().iter().copied(), move |point| {
            // A lattice would otherwise send its rays exactly through edges.
            let start = point.as_dvec3() + bounds.size() * DVec3::new(1.3e-9, 0.7e-9, 0.0);
            let crossing = |&index: &u32| {
                let [a, b, c] =
                    held.triangles()[index as usize].map(|at| held.vertices()[at as usize].as_dvec3() - start);
                let shares = DVec3::new(b.cross(c).z, c.cross(a).z, a.cross(b).z);
                let sign = i32::from(shares.min_element() > 0.0) - i32::from(shares.max_element() < 0.0);
                sign * i32::from(f64::from(sign) * shares.dot(DVec3::new(a.z, b.z, c.z)) > 0.0)
            };
            let [x, y] = column(start.xy());
            columns[y * side + x].iter().map(crossing).sum::<i32>() != 0
        })
    }
}

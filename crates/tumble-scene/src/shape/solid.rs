//! The volume, centre and inertia of each shape, in double precision.
#![allow(missing_docs, reason = "it is reached only through `internal`")]

use super::Shape;
use super::bounds::Bounds;
use crate::pose::Pose;
use glam::{DMat3, DQuat, DVec2, DVec3, Vec2, Vec3};
use std::f64::consts::PI;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    pub mass: f64,
    pub center: DVec3,
    /// About the centre.
    pub inertia: DMat3,
}

pub fn outer(arm: DVec3) -> DMat3 {
    DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}

/// The inertia of a body with these second moments.
pub fn inertia_of(moments: DMat3) -> DMat3 {
    DMat3::IDENTITY * moments.diagonal().element_sum() - moments
}

pub fn turned(inertia: DMat3, rotation: DQuat) -> DMat3 {
    let axes = DMat3::from_quat(rotation);
    axes * inertia * axes.transpose()
}

impl Solid {
    pub const NOTHING: Self = Self { mass: 0.0, center: DVec3::ZERO, inertia: DMat3::ZERO };

    /// At unit density, in the shape's frame. If `planar`, the mass is the area, and the inertia the moment about Z
    /// three times over. Shapes of the other dimension weigh nothing.
    pub fn of(shape: &Shape, planar: bool) -> Self {
        if planar { Self::of_area(shape) } else { Self::of_volume(shape) }
    }

    fn of_volume(shape: &Shape) -> Self {
        // `spread` is the mean square of each coordinate.
        let centered = |mass: f64, spread: DVec3| Self {
            mass,
            center: DVec3::ZERO,
            inertia: inertia_of(DMat3::from_diagonal(spread * mass)),
        };
        let squares = |half_height: f32, radius: f32| Vec3::new(radius, half_height, radius).as_dvec3().map(|x| x * x);
        let cylinder = |half_height: f32, radius: f32| 2.0 * PI * f64::from(radius).powi(2) * f64::from(half_height);
        match *shape {
            Shape::Ball { radius } => Self::capsule(0.0, radius.into()),
            Shape::Capsule { half_height, radius } => Self::capsule(half_height.into(), radius.into()),
            Shape::Cuboid { half_extents } => {
                let half = half_extents.as_dvec3();
                centered(8.0 * half.element_product(), half * half / 3.0)
            }
            Shape::Cylinder { half_height, radius } => {
                centered(cylinder(half_height, radius), squares(half_height, radius) / DVec3::new(4.0, 3.0, 4.0))
            }
            Shape::Cone { half_height, radius } => Self {
                center: DVec3::new(0.0, -0.5 * f64::from(half_height), 0.0),
                ..centered(cylinder(half_height, radius) / 3.0, 0.15 * squares(half_height, radius))
            },
            Shape::Ellipsoid { radii } => {
                let radii = radii.as_dvec3();
                centered(4.0 / 3.0 * PI * radii.element_product(), radii * radii / 5.0)
            }
            Shape::Hull(ref hull) => hull.0.solid,
            Shape::Mesh(ref mesh) => mesh.0.solid,
            Shape::Compound(ref compound) => compound.0.solid,
            Shape::Plane { .. } | Shape::HeightField(_) => Self::NOTHING,
            Shape::Rectangle { .. } | Shape::Polygon(_) | Shape::Polyline(_) => Self::NOTHING,
        }
    }

    fn capsule(half_height: f64, radius: f64) -> Self {
        let square = radius * radius;
        let (shaft, caps) = (2.0 * PI * square * half_height, 4.0 / 3.0 * PI * square * radius);
        let along = (shaft / 2.0 + 0.4 * caps) * square;
        let across = shaft * (square / 4.0 + half_height * half_height / 3.0)
            + caps * (0.4 * square + half_height * (half_height + 0.75 * radius));
        Self { mass: shaft + caps, center: DVec3::ZERO, inertia: DMat3::from_diagonal([across, along, across].into()) }
    }

    fn of_area(shape: &Shape) -> Self {
        let stadium = |half_height: f64, radius: f64| {
            let (shaft, caps) = (4.0 * half_height * radius, PI * radius * radius);
            let moment = shaft * (half_height * half_height + radius * radius) / 3.0
                + caps * (radius * radius / 2.0 + half_height * (half_height + 8.0 * radius / (3.0 * PI)));
            Self::flat(shaft + caps, DVec2::ZERO, moment)
        };
        match *shape {
            Shape::Ball { radius } => stadium(0.0, radius.into()),
            Shape::Capsule { half_height, radius } => stadium(half_height.into(), radius.into()),
            Shape::Rectangle { half_extents } => {
                let half = half_extents.as_dvec2();
                let area = 4.0 * half.element_product();
                Self::flat(area, DVec2::ZERO, area * half.length_squared() / 3.0)
            }
            Shape::Polygon(ref polygon) => polygon.0.solid,
            _ => Self::NOTHING,
        }
    }

    fn flat(area: f64, center: DVec2, moment: f64) -> Self {
        Self { mass: area, center: center.extend(0.0), inertia: DMat3::IDENTITY * moment }
    }

    /// With its moment about Z for every axis.
    pub fn flattened(self) -> Self {
        Self::flat(self.mass, self.center.truncate(), self.inertia.z_axis.z)
    }

    /// Of a counter-clockwise outline.
    pub(super) fn polygon(points: &[Vec2]) -> Self {
        let vertices = Vec::from_iter(points.iter().map(|point| point.extend(0.0)));
        let fan = Vec::from_iter((2..points.len() as u32).map(|corner| [0, corner - 1, corner]));
        Self::shell(&vertices, &fan, 1.0).flattened()
    }

    /// Of what closed triangles enclose: a signed tetrahedron for each.
    pub(super) fn enclosed(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self::integrate(vertices, triangles, 4.0, |[a, b, c]| a.dot(b.cross(c)) / 6.0)
    }

    pub(super) fn shell(vertices: &[Vec3], triangles: &[[u32; 3]], thickness: f64) -> Self {
        Self::integrate(vertices, triangles, 3.0, |[a, b, c]| 0.5 * thickness * (b - a).cross(c - a).length())
    }

    /// Sums simplices of 3 or 4 corners, where the fourth is the middle of the vertices.
    fn integrate(vertices: &[Vec3], triangles: &[[u32; 3]], corners: f64, weigh: impl Fn([DVec3; 3]) -> f64) -> Self {
        let origin = Bounds::of(vertices.iter().copied()).center();
        let (mut mass, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| vertices[corner as usize].as_dvec3() - origin);
            let weight = weigh([a, b, c]);
            mass += weight;
            first += (a + b + c) * weight;
            second += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * weight;
        }
        if mass <= 0.0 {
            return Self::NOTHING;
        }
        let center = first / (corners * mass);
        let inertia = inertia_of(second / (corners * (corners + 1.0)) - outer(center) * mass);
        Self { mass, center: origin + center, inertia }
    }

    pub fn posed(self, pose: Pose) -> Self {
        Self { center: pose.point(self.center), inertia: turned(self.inertia, pose.rotation), ..self }
    }

    pub fn times(self, density: f64) -> Self {
        Self { mass: self.mass * density, inertia: self.inertia * density, ..self }
    }

    pub fn inertia_about(self, point: DVec3) -> DMat3 {
        self.inertia + inertia_of(outer(self.center - point)) * self.mass
    }

    /// Parts that weigh nothing are where the first is.
    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = Vec::from_iter(parts);
        let mass: f64 = parts.iter().map(|part| part.mass).sum();
        if mass <= 0.0 {
            return parts.first().copied().unwrap_or(Self::NOTHING);
        }
        let center = parts.iter().map(|part| part.center * (part.mass / mass)).sum::<DVec3>();
        Self { mass, center, inertia: parts.iter().map(|part| part.inertia_about(center)).sum() }
    }
}

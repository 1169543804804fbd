//! Mass properties in double precision.

use super::pose::Pose;
use glam::{DMat3, DQuat, DVec3};
use std::ops::Add;

#[derive(Clone, Copy)]
pub struct Solid {
    pub mass: f64,
    pub center: DVec3,
    /// About the centre.
    pub inertia: DMat3,
}

fn outer(arm: DVec3) -> DMat3 {
    DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}

/// The inertia of a body with these second moments.
fn inertia_of(moments: DMat3) -> DMat3 {
    DMat3::IDENTITY * moments.diagonal().element_sum() - moments
}

pub fn turned(inertia: DMat3, rotation: DQuat) -> DMat3 {
    let axes = DMat3::from_quat(rotation);
    axes * inertia * axes.transpose()
}

/// How the triangles of a mesh are weighed.
#[derive(Clone, Copy, PartialEq)]
pub enum Weighing {
    /// The volume that they enclose.
    Exact,
    /// Each adds the pyramid between it and the centre, whichever way it faces. A concave mesh comes out too heavy.
    Legacy,
    /// Their area.
    Shell,
}

impl Solid {
    pub const NOTHING: Self = Self { mass: 0.0, center: DVec3::ZERO, inertia: DMat3::ZERO };

    pub fn times(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, inertia: self.inertia * factor, ..self }
    }

    pub fn posed(self, pose: Pose) -> Self {
        Self { center: pose.point(self.center), inertia: turned(self.inertia, pose.rotation), ..self }
    }

    pub fn inertia_about(self, point: DVec3) -> DMat3 {
        self.inertia + inertia_of(outer(self.center - point)) * self.mass
    }

    /// The principal moments from the largest down, and the rotation of their axes.
    pub fn principal(self) -> (DVec3, DQuat) {
        tumble_scene::internal::principal_axes(self.inertia)
    }

    /// At unit density.
    pub fn of_triangles(triangles: impl Iterator<Item = [DVec3; 3]> + Clone, weighing: Weighing) -> Self {
        let weight = |[a, b, c]: [DVec3; 3], weighing| match weighing {
            Weighing::Exact => a.dot(b.cross(c)) / 6.0,
            Weighing::Legacy => a.dot(b.cross(c)).abs() / 6.0,
            Weighing::Shell => (b - a).cross(c - a).length() / 2.0,
        };
        // A simplex with its apex at the origin has four corners, and a bare triangle three.
        let corners = |weighing| if weighing == Weighing::Shell { 3.0 } else { 4.0 };
        let seen_from = |apex: DVec3| triangles.clone().map(move |triangle| triangle.map(|corner| corner - apex));
        let centroid = |apex: DVec3, weighing| {
            let (mut total, mut moment) = (0.0, DVec3::ZERO);
            for triangle in seen_from(apex) {
                let share = weight(triangle, weighing);
                (total, moment) = (total + share, moment + share * triangle.iter().sum::<DVec3>());
            }
            if total == 0.0 { apex } else { apex + moment / (total * corners(weighing)) }
        };
        let center = centroid(centroid(DVec3::ZERO, Weighing::Shell), weighing);
        let (mut mass, mut moments) = (0.0, DMat3::ZERO);
        for triangle @ [a, b, c] in seen_from(center) {
            let share = weight(triangle, weighing);
            mass += share;
            moments += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * share;
        }
        let inertia = inertia_of(moments / (corners(weighing) * (corners(weighing) + 1.0)));
        // A mirrored mesh faces inwards.
        Self { mass, center, inertia }.times(mass.signum())
    }
}

impl Add for Solid {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        if mass <= 0.0 {
            return self;
        }
        let center = (self.center * self.mass + other.center * other.mass) / mass;
        Self { mass, center, inertia: self.inertia_about(center) + other.inertia_about(center) }
    }
}

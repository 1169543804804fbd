//! The mass properties of a mesh, in each of the ways that MuJoCo has.

use glam::{DMat3, DVec3};
use tumble_scene::internal::{Solid, inertia_of, outer};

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

/// At unit density.
pub fn weigh(triangles: impl Iterator<Item = [DVec3; 3]> + Clone, weighing: Weighing) -> Solid {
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
    Solid { mass, center, inertia }.times(mass.signum())
}

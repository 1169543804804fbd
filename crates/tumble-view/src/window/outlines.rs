//! Geometries as lines, since a part's model hides them.

use super::lens::Lens;
use super::session::Session;
use eframe::egui::{Color32, Painter};
use std::f32::consts::TAU;
use tumble::glam::{Quat, Vec2, Vec3, vec3};
use tumble::internal::{box_corners, dimensions};
use tumble::{ColliderHandle, Error, Shape};

/// More would hide each other, and slow the frame.
const MOST_LINES: usize = 9000;
pub const SELECTED: Color32 = Color32::from_rgb(255, 150, 0);
const SEGMENTS: usize = 32;

type Line = [Vec3; 2];

pub fn closed(corners: &[Vec3]) -> impl Iterator<Item = Line> {
    (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]])
}

pub fn box_edges(low: Vec3, high: Vec3) -> impl Iterator<Item = Line> {
    let corners = box_corners(low, high);
    let edges = (0..8).flat_map(|bits| [1, 2, 4].map(|bit| [bits, bits | bit])).filter(|[from, to]| from != to);
    edges.map(move |ends| ends.map(|end| corners[end]))
}

/// The unit circle about an axis, with each point moved.
fn ring(axis: usize, moved: impl Fn(Vec3) -> Vec3) -> Vec<Line> {
    let point = |segment: usize| {
        let (sin, cos) = (TAU * (segment as f32 + 0.5) / SEGMENTS as f32).sin_cos();
        moved(cos * Vec3::AXES[(axis + 1) % 3] + sin * Vec3::AXES[(axis + 2) % 3])
    };
    closed(&Vec::from_iter((0..SEGMENTS).map(point))).collect()
}

fn lines(shape: &Shape) -> Vec<Line> {
    let (size, radius) = dimensions(shape).unwrap_or_default();
    let (sides, top) = ([Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|own| own * size), size.y * Vec3::Y);
    let flat = |points: &[Vec2]| Vec::from_iter(points.iter().map(|own| own.extend(0.0)));
    match shape {
        Shape::Cuboid { .. } => box_edges(-size, size).collect(),
        Shape::Rectangle { .. } => box_edges(-size.with_z(0.0), size.with_z(0.0)).collect(),
        Shape::Ellipsoid { .. } => (0..3).flat_map(|axis| ring(axis, |own| own * size)).collect(),
        Shape::Ball { .. } | Shape::Capsule { .. } => {
            let along = [0, 2].map(|axis| ring(axis, |own| own * radius + own.y.signum() * top));
            [along, [top, -top].map(|end| ring(1, |own| own * radius + end))].concat().concat()
        }
        Shape::Cylinder { .. } => {
            let [upper, lower] = [top, -top].map(|end| ring(1, |own| own * size + end));
            [upper, lower, sides.map(|own| [own + top, own - top]).into()].concat()
        }
        Shape::Cone { .. } => [ring(1, |own| own * size - top), sides.map(|own| [top, own - top]).into()].concat(),
        Shape::Hull(hull) => {
            let edges = hull.faces().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
            edges
                .filter(|(from, to)| from < to)
                .map(|(&from, &to)| [from, to].map(|end| hull.vertices()[end as usize]))
                .collect()
        }
        Shape::Mesh(mesh) => {
            let some = mesh.triangles().iter().step_by((3 * mesh.triangles().len()).div_ceil(MOST_LINES));
            some.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
                .map(|own| own.map(|end| mesh.vertices()[end as usize]))
                .collect()
        }
        Shape::Compound(compound) => {
            compound.parts().iter().flat_map(|(part, position, rotation)| posed(part, *position, *rotation)).collect()
        }
        Shape::Polygon(polygon) => closed(&flat(polygon.points())).collect(),
        Shape::Polyline(line) => flat(line.points()).windows(2).map(|pair| [pair[0], pair[1]]).collect(),
        Shape::HeightField(field) => {
            let half = 0.5 * vec3(field.size().x, 0.0, field.size().y);
            box_edges(-half, half).collect()
        }
        _ => Vec::new(),
    }
}

fn posed(shape: &Shape, position: Vec3, rotation: Quat) -> impl Iterator<Item = Line> + use<> {
    lines(shape).into_iter().map(move |line| line.map(|end| position + rotation * end))
}

pub fn draw(painter: &Painter, lens: &Lens, session: &Session, geometries: &[ColliderHandle]) -> Result<(), Error> {
    let mut all = Vec::new();
    for &handle in geometries.iter().take(MOST_LINES) {
        let (own, part) = (session.scene.collider(handle)?, session.state(session.scene.parent(handle)?));
        all.extend(posed(
            &own.shape,
            part.position + part.rotation * own.position,
            part.rotation * own.rotation.normalize(),
        ));
    }
    let stride = all.len().div_ceil(MOST_LINES).max(1);
    all.into_iter().step_by(stride).for_each(|line| lens.line(painter, line, (1.5, SELECTED)));
    Ok(())
}

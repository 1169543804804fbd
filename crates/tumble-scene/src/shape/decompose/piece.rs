//! The part of a mesh that lies in a convex cell.

use super::envelope::Envelope;
use super::intrusion::Intrusion;
use super::plane::{self, Plane, Triangle};
use super::samples;
use super::space::{FAR, Space};
use crate::Mesh;
use glam::DVec3;

pub struct Piece {
    pub triangles: Vec<Triangle>,
    /// The cell is behind these. A merged piece has none, and is not cut again.
    walls: Vec<Plane>,
    /// The corners of the cell that are in the solid, where no triangle stands for them.
    buried: Vec<DVec3>,
    pub envelope: Envelope,
    /// Where its hull reaches too far into empty space, if it does.
    pub intrusion: Option<Intrusion>,
}

impl Piece {
    pub fn whole(mesh: &Mesh, space: &Space) -> Self {
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| space.of_vertex(mesh.vertices()[corner as usize]));
        Self::in_cell(mesh.triangles().iter().map(corners).collect(), Vec::new(), space)
    }

    fn in_cell(triangles: Vec<Triangle>, walls: Vec<Plane>, space: &Space) -> Self {
        let buried = if space.is_solid { buried_corners(&walls, space) } else { Vec::new() };
        let envelope = Envelope::of(samples::thinned(&triangles).into_iter().flatten().chain(buried.iter().copied()));
        let intrusion = Intrusion::find(&triangles, &envelope, space);
        Self { triangles, walls, buried, envelope, intrusion }
    }

    /// `None` if all of it is on one side.
    pub fn split(&self, plane: Plane, space: &Space) -> Option<[Self; 2]> {
        let [behind, ahead] = plane.split(&self.triangles, space.rounding, space.is_solid);
        let side = |triangles, wall| Self::in_cell(triangles, [&self.walls[..], &[wall]].concat(), space);
        (!behind.is_empty() && !ahead.is_empty()).then(|| [side(behind, plane), side(ahead, plane.flipped())])
    }

    /// The two as one, with the hull of both.
    pub fn joined(&self, other: &Self, envelope: Envelope, space: &Space) -> Self {
        let triangles = [&self.triangles[..], &other.triangles].concat();
        let intrusion = Intrusion::find(&triangles, &envelope, space);
        Self { triangles, walls: Vec::new(), buried: [&self.buried[..], &other.buried].concat(), envelope, intrusion }
    }

    /// Those of which it is the hull, with repeats.
    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        self.triangles.as_flattened().iter().chain(&self.buried).copied()
    }
}

fn buried_corners(walls: &[Plane], space: &Space) -> Vec<DVec3> {
    let (corners, margin) = (plane::corners(walls, FAR), 2.0 * space.rounding);
    let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
    let is_roomy = walls.iter().all(|wall| wall.height(middle) < -margin);
    let tested = |corner: DVec3| {
        if space.offset(corner, margin).is_none() {
            return Some(corner);
        }
        // On the surface, the solid may be all across a wall. A point just within the cell tells.
        let near = walls.iter().filter(|wall| wall.height(corner) > -margin);
        let shares = near.map(|wall| (wall.height(corner) + margin) / (wall.height(corner) - wall.height(middle)));
        is_roomy.then(|| corner.lerp(middle, shares.fold(0.0, f64::max)))
    };
    corners.into_iter().filter_map(tested).filter(|&point| space.is_inside(point)).collect()
}

//! Fills shapes with particles.

use super::{MOST_PARTICLES, ParticleKind, ParticleSet, deformable};
use crate::Collider;
use crate::shape::Inside;
use crate::validate::{self, Planar, Problem};
use glam::{Quat, UVec3, Vec3, vec3};

/// A shape with its pose.
pub(crate) struct Interior {
    inside: Inside,
    position: Vec3,
    rotation: Quat,
    /// The corners of its bounding box, in its own frame.
    pub(super) low: Vec3,
    high: Vec3,
}

impl Interior {
    pub fn of(region: &Collider, planar: Planar) -> Result<Self, Problem> {
        planar.shape(region.shape.name())?;
        validate::shape(&region.shape)?;
        planar.pose(region.position, region.rotation)?;
        let inside = Inside::of(&region.shape)?;
        let [low, high] = inside.bounds.map(|corner| if planar.0 { corner.with_z(0.0) } else { corner });
        Ok(Self { inside, position: region.position, rotation: region.rotation.normalize(), low, high })
    }

    pub(super) fn size(&self) -> Vec3 {
        self.high - self.low
    }

    pub(super) fn contains(&self, local: Vec3) -> bool {
        self.inside.contains(local)
    }

    pub fn holds(&self, point: Vec3) -> bool {
        self.contains(self.rotation.inverse() * (point - self.position))
    }

    pub(super) fn to_world(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }
}

/// The cells of a box, in layers along Y.
pub(super) fn grid(counts: Vec3) -> Result<impl Iterator<Item = UVec3>, Problem> {
    let reason = "that is too many points; an environment holds 4,000,000 particles";
    validate::require(counts.element_product() <= 4.0 * MOST_PARTICLES as f32, "fill", counts.to_array(), reason)?;
    let counts = counts.as_uvec3();
    let cell = move |at: u32| UVec3::new(at % counts.x, at / (counts.x * counts.z), at / counts.x % counts.z);
    Ok((0..counts.element_product()).map(cell))
}

/// Grains that stood exactly on each other would never fall, so their layers are shifted by up to a quarter spacing.
fn lattice(interior: &Interior, spacing: f32, staggered: bool) -> Result<Vec<Vec3>, Problem> {
    let counts = (interior.size() / spacing + 1e-3).floor().max(Vec3::ONE);
    let first = 0.5 * (interior.low + interior.high - (counts - 1.0) * spacing);
    let sway =
        if staggered { 0.5 * vec3(f32::from(counts.x > 1.0), 0.0, f32::from(counts.z > 1.0)) } else { Vec3::ZERO };
    let shift = |layer: u32| sway * ((layer as f32 * vec3(0.755, 0.0, 0.57) + 0.5).fract() - 0.5);
    let points = grid(counts)?.map(|cell| first + spacing * (cell.as_vec3() + shift(cell.y)));
    Ok(points.filter(|&point| interior.contains(point)).map(|point| interior.to_world(point)).collect())
}

impl ParticleSet {
    pub(crate) fn fill(&mut self, region: &Collider, radius: f32, planar: Planar) -> Result<(), Problem> {
        let (interior, first) = (Interior::of(region, planar)?, self.points.len() as u32);
        let (points, tetrahedra) = match self.kind {
            ParticleKind::Cloth(_) => {
                return Err(Problem::new("kind", "cloth", "it comes in sheets, and fills nothing"));
            }
            ParticleKind::Soft(_) => deformable::tetrahedra(&interior, radius)?,
            ref kind => (lattice(&interior, 2.0 * radius, *kind == ParticleKind::Granular)?, Vec::new()),
        };
        validate::require(!points.is_empty(), "fill", region.shape.name(), "it is too thin to hold a particle")?;
        let total = self.count().saturating_add(points.len());
        validate::require(total <= MOST_PARTICLES, "fill", total, "an environment holds 4,000,000 particles")?;
        if let ParticleKind::Soft(soft) = &mut self.kind {
            soft.tetrahedra.extend(tetrahedra.into_iter().map(|corners| corners.map(|place| first + place)));
        }
        self.points.extend(points);
        Ok(())
    }
}

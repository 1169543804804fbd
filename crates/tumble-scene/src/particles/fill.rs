//! Fills shapes with particles.

use super::{MOST_PARTICLES, ParticleKind, ParticleSet, TOO_MANY, deformable};
use crate::Collider;
use crate::shape::Inside;
use crate::validate::{self, Planar, Problem};
use glam::{Quat, UVec3, Vec3, vec3};
use std::rc::Rc;

const SAMPLES: u32 = 4096;
const COUNT: &str = "the number of particles";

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
#[derive(Clone, Copy)]
pub(super) struct Grid(pub UVec3);

impl Grid {
    pub fn new(counts: Vec3) -> Result<Self, Problem> {
        let fits = counts.element_product() <= 4.0 * MOST_PARTICLES as f32;
        validate::require(fits, "the grid of particles", counts.to_array(), TOO_MANY)?;
        Ok(Self(counts.as_uvec3()))
    }

    fn cell(self, at: u32) -> UVec3 {
        UVec3::new(at % self.0.x, at / (self.0.x * self.0.z), at / self.0.x % self.0.z)
    }

    /// The cells that pass a test. Each makes at least one particle, beside the `held` that there are.
    pub fn select(
        self,
        held: usize,
        is_inside: impl Fn(UVec3) -> bool,
    ) -> Result<impl Iterator<Item = UVec3> + Clone, Problem> {
        let total = self.0.element_product();
        // A test against a mesh is slow, so a sample refuses what is far too large. The steps are the golden ratio's.
        if held + total as usize > MOST_PARTICLES && total > SAMPLES {
            let sample =
                (0..SAMPLES).map(|index| (f64::from(index) * 0.618_033_988_749_895).fract() * f64::from(total));
            let hits = sample.filter(|&at| is_inside(self.cell(at as u32))).count();
            let estimate = (hits as u64 * u64::from(total) / u64::from(SAMPLES)) as usize;
            // Five standard deviations of the sample, at the most.
            let fits = held + estimate <= MOST_PARTICLES + total as usize / 25;
            validate::require(fits, COUNT, format_args!("about {}", held + estimate), TOO_MANY)?;
        }
        let inside = Rc::<[bool]>::from_iter((0..total).map(|at| is_inside(self.cell(at))));
        check_count(held + inside.iter().filter(|&&is_inside| is_inside).count())?;
        Ok((0..total).filter(move |&at| inside[at as usize]).map(move |at| self.cell(at)))
    }
}

pub(super) fn check_count(total: usize) -> Result<(), Problem> {
    validate::require(total <= MOST_PARTICLES, COUNT, total, TOO_MANY)
}

/// Grains that stood exactly on each other would never fall, so their layers are shifted by up to a quarter spacing.
fn lattice(interior: &Interior, spacing: f32, staggered: bool, held: usize) -> Result<Vec<Vec3>, Problem> {
    let counts = (interior.size() / spacing + 1e-3).floor().max(Vec3::ONE);
    let first = 0.5 * (interior.low + interior.high - (counts - 1.0) * spacing);
    let sway =
        if staggered { 0.5 * vec3(f32::from(counts.x > 1.0), 0.0, f32::from(counts.z > 1.0)) } else { Vec3::ZERO };
    let shift = |layer: u32| sway * ((layer as f32 * vec3(0.755, 0.0, 0.57) + 0.5).fract() - 0.5);
    let point = |cell: UVec3| first + spacing * (cell.as_vec3() + shift(cell.y));
    let cells = Grid::new(counts)?.select(held, |cell| interior.contains(point(cell)))?;
    Ok(cells.map(|cell| interior.to_world(point(cell))).collect())
}

impl ParticleSet {
    /// `others` counts the particles of the other sets.
    pub(crate) fn fill(
        &mut self,
        region: &Collider,
        radius: f32,
        planar: Planar,
        others: usize,
    ) -> Result<(), Problem> {
        let (interior, first) = (Interior::of(region, planar)?, self.points.len() as u32);
        let held = self.count().saturating_add(others);
        check_count(held)?;
        let (points, mut tetrahedra) = match self.kind {
            ParticleKind::Cloth(_) => {
                return Err(Problem::new("kind", "cloth", "it comes in sheets, and fills nothing"));
            }
            ParticleKind::Soft(_) => deformable::tetrahedra(&interior, radius, held)?,
            ref kind => (lattice(&interior, 2.0 * radius, *kind == ParticleKind::Granular, held)?, Vec::new()),
        };
        validate::require(!points.is_empty(), "shape", region.shape.name(), "it is too thin to hold a particle")?;
        if let ParticleKind::Soft(soft) = &mut self.kind {
            tetrahedra.as_flattened_mut().iter_mut().for_each(|place| *place += first);
            if soft.tetrahedra.is_empty() { soft.tetrahedra = tetrahedra } else { soft.tetrahedra.extend(tetrahedra) }
        }
        self.points.extend(points);
        Ok(())
    }
}

use super::fill::{Grid, Interior, check_count};
use super::{MOST_PARTICLES, ParticleKind, ParticleSet, TOO_MANY};
use crate::validate::{self, Problem, Range};
use crate::{Collider, ParticleSetHandle, Scene, SceneError};
use glam::{UVec3, Vec3};

/// In radii of a solid particle: the longest edge that is made. Fluid and grains find no way between such particles.
pub const LONGEST_EDGE: f32 = 1.5;

properties! {
    /// A sheet that resists stretching and bending. It is at rest as the scene has it. Each field has a method of the same
    /// name that sets it.
    ///
    /// ```
    /// use tumble_scene::{Cloth, ParticleSet, ParticleSystem, Scene, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let system = scene.add_particle_system(ParticleSystem::with_spacing(0.1));
    /// let towel = scene.add_particle_set(ParticleSet::new(system, Cloth::default().bend_stiffness(1e-3).into()));
    /// scene.add_sheet(towel, Vec3::Y, [Vec3::X, Vec3::Z])?;
    /// assert_eq!(scene.particle_set(towel)?.count(), 15 * 15);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Cloth {
        /// Places among the set's points.
        pub triangles: Vec<[u32; 3]> = Vec::new(),
    }
    fn with_defaults();
    table cloth_properties, prefix "" {
        /// The stiffness of each edge, as a force for a unit of stretch. Unset, it is as stiff as the substeps allow.
        stretch_stiffness: Option<f32> = None, Positive => set_stretch_stiffness(f32, Force);
        /// The bending moment for a unit of width and of curvature.
        bend_stiffness: f32 = 0.0, NotNegative => set_bend_stiffness(f32, Force);
        /// Whether its particles collide with each other, apart from those that touch at rest.
        self_collision: bool = true, Any;
    }
}

impl Default for Cloth {
    fn default() -> Self {
        Self::with_defaults()
    }
}

impl Cloth {
    setters! {
        /// Sets the triangles.
        triangles: Vec<[u32; 3]>,
    }

    cloth_properties!(builder_method);
}

properties! {
    /// An elastic solid, at rest as the scene has it. It weighs by the volume of its tetrahedra. Each field has a method of
    /// the same name that sets it.
    ///
    /// ```
    /// use tumble_scene::{Collider, ParticleSet, ParticleSystem, Scene, SoftBody};
    ///
    /// let mut scene = Scene::new();
    /// let system = scene.add_particle_system(ParticleSystem::with_spacing(0.1));
    /// let jelly = scene.add_particle_set(ParticleSet::new(system, SoftBody::new(2e4).into()));
    /// scene.fill(jelly, Collider::cuboid(0.1, 0.1, 0.1))?;
    /// let mass = scene.particle_mass(jelly)? * scene.particle_set(jelly)?.count() as f32;
    /// assert!((mass - 8.).abs() < 1e-3);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct SoftBody {
        /// Places among the set's points.
        pub tetrahedra: Vec<[u32; 4]> = Vec::new(),
    }
    fn with_defaults();
    table soft_body_properties, prefix "" {
        /// Stress over strain, in the scene's units.
        youngs_modulus: f32 = 0.0, Positive => set_youngs_modulus(f32, Force);
        /// Poisson's ratio, from 0 to 0.49.
        poissons_ratio: f32 = 0.3, Poisson;
        /// Whether its particles collide with each other, apart from those that touch at rest.
        self_collision: bool = true, Any;
    }
}

impl SoftBody {
    /// A solid with no tetrahedra yet, and a Poisson's ratio of 0.3.
    pub fn new(youngs_modulus: f32) -> Self {
        Self::with_defaults().youngs_modulus(youngs_modulus)
    }

    setters! {
        /// Sets the tetrahedra.
        tetrahedra: Vec<[u32; 4]>,
    }

    soft_body_properties!(builder_method);
}

impl From<Cloth> for ParticleKind {
    fn from(cloth: Cloth) -> Self {
        Self::Cloth(cloth)
    }
}

impl From<SoftBody> for ParticleKind {
    fn from(soft: SoftBody) -> Self {
        Self::Soft(soft)
    }
}

/// Cuts the cells of a grid whose centres are inside into five tetrahedra each. Neighbours are mirrored, so that their
/// faces match.
pub(super) fn tetrahedra(interior: &Interior, radius: f32, held: usize) -> Result<(Vec<Vec3>, Vec<[u32; 4]>), Problem> {
    let cells = (interior.size() / (LONGEST_EDGE * radius) - 1e-3).ceil().max(Vec3::ONE);
    let cell_size = interior.size() / cells;
    let grid = Grid::new(cells)?;
    let inside = grid.select(held, |cell| interior.contains(interior.low + (cell.as_vec3() + 0.5) * cell_size))?;
    let nodes_of = |cell: UVec3| -> [UVec3; 8] {
        std::array::from_fn(|bits| cell + ((UVec3::splat(bits as u32) >> UVec3::new(0, 1, 2) ^ cell) & 1))
    };
    // The nodes are numbered first, so that too many are refused before any tetrahedron is made.
    let nodes = grid.0 + 1;
    let slot = |node: UVec3| ((node.y * nodes.z + node.z) * nodes.x + node.x) as usize;
    let (mut points, mut numbers, mut cell_count) = (Vec::new(), vec![0u32; nodes.element_product() as usize], 0);
    for cell in inside.clone() {
        for node in nodes_of(cell) {
            if numbers[slot(node)] == 0 {
                points.push(interior.to_world(interior.low + node.as_vec3() * cell_size));
                numbers[slot(node)] = points.len() as u32;
            }
        }
        check_count(held + points.len())?;
        cell_count += 1;
    }
    let mut made = Vec::with_capacity(5 * cell_count);
    for cell in inside {
        let corners = nodes_of(cell).map(|node| numbers[slot(node)] - 1);
        let five = [[0, 1, 2, 4], [3, 1, 2, 7], [5, 1, 4, 7], [6, 2, 4, 7], [1, 2, 4, 7]];
        made.extend(five.map(|tetrahedron| tetrahedron.map(|corner| corners[corner])));
    }
    Ok((points, made))
}

pub(crate) fn weave(
    corner: Vec3,
    sides: [Vec3; 2],
    radius: f32,
    held: usize,
) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), Problem> {
    Range::Any.vector("corner", corner)?;
    validate::points("sides", sides.map(|side| side.to_array()).into_iter())?;
    let is_wide = sides[0].cross(sides[1]).length() > 1e-3 * sides[0].length() * sides[1].length();
    validate::require(is_wide, "sides", sides.map(|side| side.to_array()), "they must span an area")?;
    let cells = sides.map(|side| (side.length() / (LONGEST_EDGE * radius) - 1e-3).ceil().max(1.0));
    let fits = (cells[0] + 1.0) * (cells[1] + 1.0) <= MOST_PARTICLES.saturating_sub(held) as f32;
    validate::require(fits, "the grid of particles", cells.map(|cells| cells + 1.0), TOO_MANY)?;
    let [columns, rows] = cells.map(|cells| cells as u32 + 1);
    let point =
        |at: u32| corner + sides[0] * (at % columns) as f32 / cells[0] + sides[1] * (at / columns) as f32 / cells[1];
    // Diagonals that all lean one way would make it drape askew.
    let halves = |at: u32| match [at, at + 1, at + columns, at + columns + 1] {
        [a, b, c, d] if (at % columns + at / columns).is_multiple_of(2) => [[a, b, d], [a, d, c]],
        [a, b, c, d] => [[a, b, c], [b, d, c]],
    };
    let triangles = (0..columns * (rows - 1)).filter(|at| at % columns != columns - 1).flat_map(halves);
    Ok(((0..columns * rows).map(point).collect(), triangles.collect()))
}

impl Scene {
    /// Adds a parallelogram to a set of cloth, from one corner and the two sides that start there. Its points come row
    /// after row, and are close enough to hold fluid and sand.
    pub fn add_sheet(&mut self, set: ParticleSetHandle, corner: Vec3, sides: [Vec3; 2]) -> Result<(), SceneError> {
        self.grow_set(set, |set, radius, _, others| set.add_sheet(corner, sides, radius, others))
    }

    /// Fills a posed shape that has an inside: with a lattice of fluid or grains at their spacing, or with the
    /// tetrahedra of a soft body. The collider's material does not matter.
    pub fn fill(&mut self, set: ParticleSetHandle, region: impl Into<Collider>) -> Result<(), SceneError> {
        self.grow_set(set, |set, radius, planar, others| set.fill(&region.into(), radius, planar, others))
    }

    /// Like [`Scene::add_sheet`], for a set that is not in the scene yet, such as one for a running simulation.
    pub fn woven(&self, set: ParticleSet, corner: Vec3, sides: [Vec3; 2]) -> Result<ParticleSet, SceneError> {
        self.grown(set, |set, radius, _, others| set.add_sheet(corner, sides, radius, others))
    }

    /// Like [`Scene::fill`], for a set that is not in the scene yet, such as one for a running simulation.
    pub fn filled(&self, set: ParticleSet, region: impl Into<Collider>) -> Result<ParticleSet, SceneError> {
        self.grown(set, |set, radius, planar, others| set.fill(&region.into(), radius, planar, others))
    }
}

impl ParticleSet {
    /// `others` counts the particles of the other sets.
    pub(crate) fn add_sheet(
        &mut self,
        corner: Vec3,
        sides: [Vec3; 2],
        radius: f32,
        others: usize,
    ) -> Result<(), Problem> {
        let held = self.count().saturating_add(others);
        let ParticleKind::Cloth(cloth) = &mut self.kind else {
            return Err(Problem::new("kind", self.kind.name(), "only cloth comes in sheets"));
        };
        let ((points, triangles), first) = (weave(corner, sides, radius, held)?, self.points.len() as u32);
        cloth.triangles.extend(triangles.into_iter().map(|triangle| triangle.map(|place| first + place)));
        self.points.extend(points);
        Ok(())
    }
}

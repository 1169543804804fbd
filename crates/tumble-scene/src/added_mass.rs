use crate::validate::{Check, Problem, require};
use crate::{MassProperties, SceneError};
use glam::{Mat3, Vec3};

/// The inertia of the fluid that a body has to move: a symmetric 6 x 6 tensor about its centre of mass, in its axes.
/// The first three rows are linear and the last three angular. It adds no weight, and acts in and out of the water.
///
/// ```
/// use tumble_scene::{AddedMass, Body, glam::{Vec3, vec3}};
///
/// let torpedo = Body::dynamic().mass(30.).added_mass(AddedMass::diagonal(vec3(1., 28., 28.), vec3(0., 4., 4.)));
/// assert_eq!(torpedo.added_mass.map(|added| added.rows()[1][1]), Some(28.));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AddedMass {
    rows: [[f32; 6]; 6],
}

impl AddedMass {
    /// An added mass from six rows, which must be finite and symmetric.
    pub fn new(rows: [[f32; 6]; 6]) -> Result<Self, SceneError> {
        let added = Self { rows };
        added.check().map(|()| added).map_err(|problem| problem.of("body".into()))
    }

    /// From its blocks. `coupling` turns a spin into linear momentum, and its transpose a velocity into angular.
    pub fn from_blocks(mass: Mat3, coupling: Mat3, inertia: Mat3) -> Result<Self, SceneError> {
        let blocks = [[mass, coupling], [coupling.transpose(), inertia]];
        Self::new(std::array::from_fn(|i| std::array::from_fn(|j| blocks[i / 3][j / 3].col(j % 3)[i % 3])))
    }

    /// A mass along each axis, and a moment about each.
    pub fn diagonal(masses: Vec3, moments: Vec3) -> Self {
        let entry = |i: usize, j: usize| if i == j { [masses, moments][i / 3][i % 3] } else { 0.0 };
        Self { rows: std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j))) }
    }

    /// The six rows of the tensor.
    pub fn rows(&self) -> [[f32; 6]; 6] {
        self.rows
    }

    pub(crate) fn unchecked(rows: [[f32; 6]; 6]) -> Self {
        Self { rows }
    }

    pub(crate) fn check(&self) -> Check {
        let rows = self.rows;
        let is_usable = rows.as_flattened().iter().all(|entry| entry.abs() <= 1e24);
        require(is_usable, "added_mass", rows, "it must be finite, and at most 1e24")?;
        let differs = |&(i, j): &(usize, usize)| {
            let size = (rows[i][i].abs().sqrt() * rows[j][j].abs().sqrt()).max(rows[i][j].abs());
            (rows[i][j] - rows[j][i]).abs() > 1e-5 * size
        };
        let Some((i, j)) = (0..6).flat_map(|i| (i..6).map(move |j| (i, j))).find(differs) else { return Ok(()) };
        let reason = format!("it must be symmetric, but [{i}][{j}] is {} and [{j}][{i}] is {}", rows[i][j], rows[j][i]);
        Err(Problem::new("added_mass", rows, &reason))
    }

    /// Why it cannot be added to a body's own mass.
    #[doc(hidden)]
    pub fn objection(&self, own: &MassProperties) -> Option<&'static str> {
        let rigid = |i: usize, j: usize| match (i / 3, j / 3) {
            (0, 0) if i == j => own.mass,
            (1, 1) => own.inertia.col(j - 3)[i - 3],
            _ => 0.0,
        };
        let mut total: [[f64; 6]; 6] =
            std::array::from_fn(|i| std::array::from_fn(|j| f64::from(self.rows[i][j]) + f64::from(rigid(i, j))));
        for pivot in 0..6 {
            // What is left of an entry must stand clear of the rounding in the solver's 32-bit floats.
            if total[pivot][pivot] <= 1e-5 * f64::from(rigid(pivot, pivot).max(self.rows[pivot][pivot])) {
                return Some("with the body's own mass and inertia it must be positive definite");
            }
            let above = total[pivot];
            for row in &mut total[pivot + 1..] {
                let share = row[pivot] / above[pivot];
                row.iter_mut().zip(above).for_each(|(entry, above)| *entry -= share * above);
            }
        }
        None
    }
}

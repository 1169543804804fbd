//! The inertia that an actuator feels in the reference pose while all other joints give way. A damping ratio needs it.

use glam::DVec3;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use tumble_scene::AxisHandle;
use tumble_scene::internal::Solid;

/// The work of factoring grows with the square of this.
pub const DEEPEST: usize = 512;

/// One degree of freedom.
pub struct Degree {
    /// For a unit rate, in the world: the spin, and the velocity at the origin.
    pub motion: [DVec3; 2],
    /// All that it moves.
    pub moved: Solid,
    pub armature: f64,
}

#[derive(Default)]
pub struct MassMatrix {
    /// Each with the one above it.
    degrees: Vec<(Degree, Option<usize>)>,
    of_axes: HashMap<AxisHandle, usize>,
    /// The last one that moves each body.
    of_bodies: HashMap<usize, usize>,
    /// The sparse LᵀDL factors, as in Featherstone's "Rigid Body Dynamics Algorithms": each row has its entry of D, and
    /// then those of L for its ancestors, the nearest first. There are none if a chain is too deep.
    factors: OnceCell<Option<Vec<Vec<f64>>>>,
}

impl MassMatrix {
    /// Bodies must come before their joints, and parents before children.
    pub fn add_body(&mut self, body: usize, parent: usize) {
        self.of_bodies.extend(self.of_bodies.get(&parent).map(|&last| (body, last)));
    }

    pub fn add(&mut self, body: usize, axis: Option<AxisHandle>, degree: Degree) {
        let index = self.degrees.len();
        self.of_axes.extend(axis.map(|axis| (axis, index)));
        self.degrees.push((degree, self.of_bodies.insert(body, index)));
    }

    /// It, and then its ancestors.
    fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&own| self.degrees[own].1)
    }

    fn row(&self, index: usize) -> Option<Vec<f64>> {
        let Degree { motion: [spin, velocity], moved, armature } = self.degrees[index].0;
        let linear = moved.mass * (velocity + spin.cross(moved.center));
        let angular = moved.inertia * spin + moved.center.cross(linear);
        let motions = self.lineage(index).take(DEEPEST + 1).map(|other| self.degrees[other].0.motion);
        let mut row = Vec::from_iter(motions.map(|[spin, velocity]| spin.dot(angular) + velocity.dot(linear)));
        row[0] += armature;
        (row.len() <= DEEPEST).then_some(row)
    }

    fn factor(&self) -> Option<Vec<Vec<f64>>> {
        let mut rows = (0..self.degrees.len()).map(|index| self.row(index)).collect::<Option<Vec<_>>>()?;
        for index in (0..rows.len()).rev() {
            let mut own = std::mem::take(&mut rows[index]);
            own[0] = own[0].max(1e-15);
            for (place, above) in self.lineage(index).enumerate().skip(1) {
                let share = own[place] / own[0];
                rows[above].iter_mut().zip(&own[place..]).for_each(|(entry, mine)| *entry -= share * mine);
                own[place] = share;
            }
            rows[index] = own;
        }
        Some(rows)
    }

    /// Along a weighted sum of axes; unless one is not a hinge or a slide, or a chain is too deep.
    pub fn inertia(&self, terms: &[(AxisHandle, f32)]) -> Option<f64> {
        let rows = self.factors.get_or_init(|| self.factor()).as_ref()?;
        let (mut efforts, mut compliance) = (BTreeMap::<usize, f64>::new(), 0.0);
        for (axis, weight) in terms {
            *efforts.entry(*self.of_axes.get(axis)?).or_default() += f64::from(*weight);
        }
        while let Some((index, effort)) = efforts.pop_last() {
            compliance += effort * effort / rows[index][0];
            for (above, share) in self.lineage(index).zip(&rows[index]).skip(1) {
                *efforts.entry(above).or_default() -= share * effort;
            }
        }
        (compliance > 0.0).then(|| compliance.recip())
    }
}

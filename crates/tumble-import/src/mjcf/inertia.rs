//! Each body's mass and inertia, as MuJoCo's compiler works them out.

use super::Reader;
use super::bodies::Body;
use super::item::Item;
use super::pose::read_pose;
use crate::report::Error;
use glam::{DMat3, DVec3};
use tumble_scene::internal::{Pose, Solid, principal_axes, turned};

/// A body of the scene must weigh something. These are far below the links of a hand, in kg and kg m².
const LEAST_MASS: f64 = 1e-9;
const LEAST_MOMENT: f64 = 1e-13;
/// A smaller moment beside the largest would be lost in single precision.
const LEAST_MOMENT_SHARE: f64 = 1e-6;

fn with_moments(solid: Solid, change: impl FnOnce(DVec3) -> DVec3) -> Solid {
    let (moments, rotation) = principal_axes(solid.inertia);
    let changed = change(moments);
    if changed == moments { solid } else { Solid { inertia: turned(DMat3::from_diagonal(changed), rotation), ..solid } }
}

/// With a trace of mass and inertia where it has none, as a body that only marks a frame does.
pub fn usable(solid: Solid) -> Solid {
    let floor = |moments: DVec3| moments.max(DVec3::splat(LEAST_MOMENT.max(LEAST_MOMENT_SHARE * moments.x)));
    Solid { mass: solid.mass.max(LEAST_MASS), ..with_moments(solid, floor) }
}

impl Reader<'_> {
    fn given(&self, item: Item, frame: Pose) -> Result<Solid, Error> {
        item.required("mass")?;
        let inertia = match item.exactly("fullinertia")? {
            Some(_) if item.has("diaginertia") => return Err(item.error("give diaginertia or fullinertia, not both")),
            Some([xx, yy, zz, xy, xz, yz]) => DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]),
            None => DMat3::from_diagonal(item.vector("diaginertia", DVec3::ZERO)?),
        };
        let solid = Solid { mass: item.amount("mass", 0.0)?, center: DVec3::ZERO, inertia };
        Ok(solid.posed(frame * read_pose(item)?))
    }

    fn weigh(&self, body: &Body) -> Result<Solid, Error> {
        let compiler = body.item.compiler();
        let given = body.inertial.map(|(item, frame)| self.given(item, frame)).transpose()?;
        let mut solid = Solid::NOTHING;
        if compiler.inertia_from_geoms == "true" || compiler.inertia_from_geoms == "auto" && given.is_none() {
            for &geom in &body.geoms {
                solid = Solid::sum([solid, self.geoms[geom].solid(self)?]);
            }
        }
        solid = given.filter(|_| solid.mass == 0.0).unwrap_or(solid);
        if given.is_none() && solid.mass == 0.0 && compiler.least_mass > 0.0 {
            // MuJoCo puts the bound's mass at the body's `pos`, which it takes to be in the body's own frame.
            solid.center = body.item.vector("pos", DVec3::ZERO)?;
        }
        solid.mass = solid.mass.max(compiler.least_mass);
        if compiler.least_inertia > 0.0 {
            solid = with_moments(solid, |moments| moments.max(DVec3::splat(compiler.least_inertia)));
        }
        let (moments, blamed) = (principal_axes(solid.inertia).0, body.inertial.map_or(body.item, |(item, _)| item));
        let rounding = 1e-6 * moments.x.abs();
        if moments.z < -rounding {
            return Err(blamed.error(format!("the principal moments are {moments}; none may be negative")));
        }
        if moments.y + moments.z < moments.x - rounding {
            if !compiler.balance_inertia {
                let cause = "none may exceed the sum of the others, unless the compiler has balanceinertia";
                return Err(blamed.error(format!("the principal moments are {moments}; {cause}")));
            }
            solid.inertia = DMat3::IDENTITY * (moments.element_sum() / 3.0);
        }
        Ok(solid)
    }

    pub fn weigh_bodies(&mut self) -> Result<(), Error> {
        for index in 1..self.bodies.len() {
            self.bodies[index].solid = self.weigh(&self.bodies[index])?;
        }
        let total: f64 = self.bodies.iter().map(|body| body.solid.mass).sum();
        let wanted = self.tree.root().compiler().total_mass;
        if wanted > 0.0 && total > 0.0 {
            self.bodies.iter_mut().for_each(|body| body.solid = body.solid.times(wanted / total));
        }
        let mut has_mass = vec![false; self.bodies.len()];
        self.bodies.iter().for_each(|body| has_mass[body.weld] |= body.solid.mass > 0.0);
        match self.bodies.iter().find(|body| !body.joints.is_empty() && !has_mass[body.weld]) {
            Some(body) => Err(body.item.error("it has a joint but no mass; give it an inertial or a geom")),
            None => Ok(()),
        }
    }

    /// Each body with all that hangs from it, in the world.
    pub fn subtrees(&self) -> Vec<Solid> {
        let mut sums = Vec::from_iter(self.bodies.iter().map(|body| body.solid.posed(body.pose)));
        for (index, body) in self.bodies.iter().enumerate().skip(1).rev() {
            sums[body.parent] = Solid::sum([sums[body.parent], sums[index]]);
        }
        sums
    }
}

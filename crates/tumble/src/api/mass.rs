//! Mass properties as a whole, and added mass, while running.

use crate::api::write::{Field, Targets};
use crate::pack::features::calls;
use crate::runtime::job::Effect;
use crate::{AddedMass, BodyHandle, Envs, Error, Items, MassProperties, Query, Simulation, Values};
use tumble_shaders::Operation;

/// # Mass properties
///
/// Like [`Simulation::set_mass`], these outlast resets.
impl Simulation {
    /// Derives bodies' mass, centre of mass and inertia from their colliders, in place of any that were given.
    pub fn recompute_mass(&mut self, envs: impl Into<Envs>, bodies: impl Into<Items<BodyHandle>>) -> Result<(), Error> {
        let field = Field::new("the mass", Operation::ForgetMass, Effect::Mass);
        self.randomise::<f32>(envs.into(), Targets::Bodies(bodies.into()), 0.0.into(), field, calls::inertia)
    }

    /// Gives bodies the [default](MassProperties::default) mass properties: 1 kg and unit inertia, at their origins.
    pub fn reset_mass(&mut self, envs: impl Into<Envs>, bodies: impl Into<Items<BodyHandle>>) -> Result<(), Error> {
        let (envs, bodies, default) = (envs.into(), bodies.into(), MassProperties::default());
        self.set_inertia(envs.clone(), bodies.clone(), default.inertia)?;
        self.set_center_of_mass(envs.clone(), bodies.clone(), default.center_of_mass)?;
        self.set_mass(envs, bodies, default.mass)
    }

    /// Gives all the chosen bodies the same hydrodynamic added mass, after which they no longer merge. The call waits
    /// for the queued steps, to check the value against their present masses. If a later change of mass leaves the
    /// total not positive definite, the environment freezes.
    pub fn set_added_mass(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        added: AddedMass,
    ) -> Result<(), Error> {
        let (envs, bodies) = (envs.into(), bodies.into());
        let field = Field { range: (-1e24, 1e24), ..Field::new("added_mass", Operation::AddedMass, Effect::Mass) };
        for (index, chosen) in self.parts(&self.select(envs.clone())?) {
            let chosen = Vec::from_iter(chosen.pairs().map(|(env, _)| self.groups[index].first_env + env));
            let masses = self.query(&chosen[..], &Query::mass_properties(bodies.clone()))?;
            let group = &self.groups[index];
            let items = group.body_indices(&bodies)?;
            for (own, &item) in masses.values().iter().zip(items.iter().cycle()).filter(|(own, _)| own.mass > 0.0) {
                let Some(reason) = added.objection(own) else { continue };
                return Err(Error::invalid(
                    group.body_label(item),
                    "added_mass",
                    format!("{:?}", added.rows()),
                    reason,
                ));
            }
        }
        self.randomise::<AddedMass>(envs, Targets::Bodies(bodies), Values::from(added), field, calls::added_mass)
    }
}

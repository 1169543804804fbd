//! PhysX's particle systems and sets.

use super::Builder;
use super::offsets::{self, Phases};
use crate::report::Error;
use crate::usd::prim::Prim;
use glam::DVec3;
use std::collections::HashMap;
use tumble_scene::{
    CollisionGroups, ParticleKind, ParticleMaterial, ParticleSet, ParticleSystem, ParticleSystemHandle,
};

pub const SYSTEM: &str = "physxParticle:particleSystem";
const MATERIAL: &str = "PhysxPBDMaterialAPI";
/// A scene's own limit, which copies of a set must meet before they fill the memory.
pub const MOST_PARTICLES: usize = 4_000_000;
/// A scene's own limit too.
const MOST_NEIGHBOURS: u32 = 512;
const FLUID: &str = "physxParticle:fluid";
/// What each of PhysX's coefficients is taken as.
const COEFFICIENTS: [(&str, &str); 5] = [
    ("viscosity", "a kinematic viscosity, in square units a second"),
    ("vorticityConfinement", "a gain, of which 1 is lively"),
    ("surfaceTension", "a force for each unit of length"),
    ("cohesion", "an acceleration"),
    ("adhesion", "an acceleration"),
];

fn material(prim: Prim) -> Result<ParticleMaterial, Error> {
    let mut material = ParticleMaterial::default();
    for (name, field) in [
        ("friction", &mut material.friction),
        ("particleFrictionScale", &mut material.particle_friction_scale),
        ("damping", &mut material.damping),
        ("viscosity", &mut material.viscosity),
        ("vorticityConfinement", &mut material.vorticity_confinement),
        ("surfaceTension", &mut material.surface_tension),
        ("cohesion", &mut material.cohesion),
        ("adhesion", &mut material.adhesion),
        ("gravityScale", &mut material.gravity_scale),
    ] {
        let read = if name == "gravityScale" { Prim::number } else { Prim::amount };
        let key = format!("physxPBDMaterial:{name}");
        *field = read(prim, &key)?.map_or(*field, |given| given as f32);
        if let Some((_, meaning)) = COEFFICIENTS.iter().find(|(own, _)| *own == name && *field != 0.0) {
            let message = "in PhysX that is a coefficient of the solver, with no unit to convert from";
            prim.warn(&key, format!("{name} is {field}; {message}, and here it is {meaning}"));
        }
    }
    Ok(material)
}

impl<'a> Builder<'a> {
    fn particle_density(&self, material: Option<Prim>) -> Result<Option<f32>, Error> {
        let density = material.map(|material| material.positive("physxPBDMaterial:density")).transpose()?;
        Ok(density.flatten().map(|density| (density * self.kilograms) as f32))
    }

    fn system(&self, prim: Prim<'a>, of_scene: Option<Prim<'a>>, phases: Phases) -> Result<ParticleSystem, Error> {
        let mut system = ParticleSystem::new().name(prim.path()).enabled(prim.flag("particleSystemEnabled", true)?);
        offsets::read(prim, phases, self.scene.settings.length_unit, &mut system)?;
        system.max_velocity = prim.positive("maxVelocity")?.filter(|&given| given < 1e9).map(|given| given as f32);
        system.max_neighborhood = prim.number("maxNeighborhood")?.map_or(system.max_neighborhood, |most| most as u32);
        if system.max_neighborhood > MOST_NEIGHBOURS {
            prim.warn("maxNeighborhood", format!("maxNeighborhood is lowered to {MOST_NEIGHBOURS}"));
            system.max_neighborhood = MOST_NEIGHBOURS;
        }
        system.wind = prim.vector("wind")?.filter(|wind| *wind != DVec3::ZERO).map(|wind| wind.as_vec3());
        if !prim.flag("nonParticleCollisionEnabled", true)? {
            system.collision_groups = CollisionGroups::NONE;
        }
        let own = self.bound(prim, MATERIAL)?;
        system.density = self.particle_density(own)?;
        system.material = own.or(of_scene).map(material).transpose()?.unwrap_or_default();
        Ok(system)
    }

    fn set(&self, prim: Prim, system: ParticleSystemHandle) -> Result<ParticleSet, Error> {
        let is_fluid = prim.flag(FLUID, true)?;
        let set = ParticleSet::new(system, if is_fluid { ParticleKind::Fluid } else { ParticleKind::Granular });
        // The points that are drawn may be a smoothed copy of those that were simulated.
        let mut points = prim.vectors("physxParticle:simulationPoints")?;
        if points.is_empty() {
            points = prim.vectors(if prim.type_name() == "Points" { "points" } else { "positions" })?;
        }
        let (world, velocities) = (prim.world()?, prim.vectors("velocities")?);
        if !velocities.is_empty() && velocities.len() != points.len() {
            let message = format!("has {} entries; there are {} points", velocities.len(), points.len());
            return Err(prim.error("velocities", message));
        }
        let mut set = set
            .name(prim.path())
            .points(points.into_iter().map(|point| world.transform_point3(point).as_vec3()))
            .velocities(velocities.into_iter().map(|velocity| world.transform_vector3(velocity).as_vec3()).collect());
        let given = self.given_amount(prim)?;
        set.density = given.density.map(|density| density as f32);
        set.mass = given.mass.filter(|_| set.count() > 0).map(|mass| mass as f32);
        Ok(set)
    }

    pub fn add_particles(&mut self) -> Result<(), Error> {
        let of_scene = self.physics_scene.map(|scene| self.bound(scene, MATERIAL)).transpose()?.flatten();
        self.scene.settings.particle_density = self.particle_density(of_scene)?;
        let (mut systems, mut idle, mut total) = (HashMap::new(), HashMap::new(), 0);
        let (sets, mut phases) =
            (self.prims_where(|prim| prim.has("PhysxParticleSetAPI")), HashMap::<_, Phases>::new());
        for set in &sets {
            if let Ok(Some(system)) = set.target(SYSTEM) {
                let own = phases.entry(system.index).or_default();
                *(if set.flag(FLUID, true)? { &mut own.fluid } else { &mut own.solid }) = true;
            }
        }
        for cloth in self.prims_where(|prim| prim.has("PhysxParticleClothAPI")) {
            cloth
                .target(SYSTEM)
                .into_iter()
                .flatten()
                .for_each(|own| phases.entry(own.index).or_default().solid = true);
        }
        for prim in self.prims_where(|prim| prim.type_name() == "PhysxParticleSystem") {
            let system = self.system(prim, of_scene, phases.remove(&prim.index).unwrap_or_default())?;
            systems.insert(prim.index, self.scene.add_particle_system(system));
        }
        for prim in sets {
            let is_points = ["Points", "PointInstancer"].contains(&prim.type_name());
            let Some(mut system) = prim
                .target(SYSTEM)
                .ok()
                .flatten()
                .and_then(|own| systems.get(&own.index).copied())
                .filter(|_| is_points)
            else {
                prim.warn(
                    SYSTEM,
                    "a particle set must be Points or a PointInstancer, in a simulated system; it is left out",
                );
                prim.pass_all();
                continue;
            };
            // Only a system can be switched off, so a set that is off joins a copy of its own that is.
            if !prim.flag("physxParticle:particleEnabled", true)? {
                let own = self.scene.particle_system(system)?;
                let copy = own.clone().name(format!("{}:off", own.name.as_deref().unwrap_or_default())).enabled(false);
                system = *idle.entry(system).or_insert_with(|| self.scene.add_particle_system(copy));
            }
            let set = self.set(prim, system)?;
            total += set.count();
            if total > MOST_PARTICLES {
                return Err(prim.place().error(format!("the stage has more than {MOST_PARTICLES} particles")));
            }
            self.scene.add_particle_set(set);
        }
        self.add_deformables(&systems)
    }
}

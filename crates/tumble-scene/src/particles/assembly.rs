//! Particles in assemblies.

use crate::assembly::Rename;
use crate::{Assembly, BodyHandle, ParticleSet, ParticleSystem, Scene};
use glam::{Quat, Vec3};
use std::collections::HashMap;

impl Scene {
    pub(crate) fn absorb_particles(
        &mut self,
        source: &Scene,
        rename: Rename,
        body: &dyn Fn(BodyHandle) -> BodyHandle,
        members: &mut Assembly,
    ) {
        let mut systems = HashMap::new();
        for (handle, system) in source.particle_systems() {
            let Some(name) = rename("particle_system", handle.index(), &system.name) else { continue };
            let copy = self.add_particle_system(ParticleSystem { name, ..system.clone() });
            systems.insert(handle, copy);
            members.particle_systems.push(copy);
        }
        for (handle, set) in source.particle_sets() {
            let Some(name) = rename("particles", handle.index(), &set.name) else { continue };
            let mut copy =
                ParticleSet { name, system: *systems.get(&set.system).unwrap_or(&set.system), ..set.clone() };
            let holders =
                copy.pins.iter_mut().map(|pin| &mut pin.body).chain(copy.emitter.as_mut().map(|own| &mut own.body));
            holders.for_each(|holder| *holder = holder.map(body));
            let copy = self.add_particle_set(copy);
            members.particle_sets.push(copy);
            for (name, keyframe) in source.keyframes() {
                let listed = keyframe.particles.get(&handle).map(|state| (copy, state.clone()));
                self.keyframes.entry(name.into()).or_default().particles.extend(listed);
            }
        }
    }

    pub(crate) fn transform_particles(&mut self, members: &Assembly, shift: Vec3, turn: Quat) {
        for &handle in &members.particle_systems {
            for drain in self.particle_system_mut(handle).into_iter().flat_map(|system| &mut system.drains) {
                (drain.position, drain.rotation) = (shift + turn * drain.position, turn * drain.rotation);
            }
        }
        for &handle in &members.particle_sets {
            let transform = |points: &mut [Vec3], velocities: &mut [Vec3]| {
                points.iter_mut().for_each(|point| *point = shift + turn * *point);
                velocities.iter_mut().for_each(|velocity| *velocity = turn * *velocity);
            };
            let listed = self.keyframes.values_mut().filter_map(|keyframe| keyframe.particles.get_mut(&handle));
            listed.for_each(|[points, velocities]| transform(points, velocities));
            let Ok(set) = self.particle_set_mut(handle) else { continue };
            transform(&mut set.points, &mut set.velocities);
            if let Some(emitter) = set.emitter.as_mut().filter(|emitter| emitter.body.is_none()) {
                (emitter.position, emitter.direction) = (shift + turn * emitter.position, turn * emitter.direction);
            }
        }
    }
}

//! The calls that write particles and their parameters.

use crate::api::write::{Field, LARGEST, Targets, Write, range_of};
use crate::layout::config::Config;
use crate::layout::constants::NONE;
use crate::runtime::data::Data;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{
    Emitter, Envs, Error, Items, ParticleMaterial, ParticleSetHandle, ParticleSystem, ParticleSystemHandle, Simulation,
    Value, Values,
};
use glam::Vec3;
use std::mem::offset_of;
use std::ops::Range;
use tumble_shaders::Operation;
use tumble_shaders::contract::{MaterialParameters, SystemParameters, meaning};

/// A choice of particles from one set, in the set's order. It converts from the set's handle, or from
/// `(handle, range of indices)`.
#[derive(Clone, Debug)]
pub struct Particles {
    set: ParticleSetHandle,
    range: Option<Range<usize>>,
}

impl From<ParticleSetHandle> for Particles {
    fn from(set: ParticleSetHandle) -> Self {
        Self { set, range: None }
    }
}

impl From<(ParticleSetHandle, Range<usize>)> for Particles {
    fn from((set, range): (ParticleSetHandle, Range<usize>)) -> Self {
        Self { set, range: Some(range) }
    }
}

impl Particles {
    /// The chosen particles' ids among all the particles of the group.
    pub(crate) fn ids(&self, group: &Group) -> Result<Range<u32>, Error> {
        let count = group.scene.particle_set(self.set)?.count();
        let range = self.range.clone().unwrap_or(0..count);
        if range.start > range.end || range.end > count {
            let reason = format!("it must be within 0..{count}");
            return Err(Error::invalid(group.scene.set_label(self.set), "the range", format!("{range:?}"), reason));
        }
        let earlier = group.scene.particle_sets().take_while(|(set, _)| *set != self.set);
        let first = earlier.map(|(_, set)| set.count()).sum::<usize>();
        Ok((first + range.start) as u32..(first + range.end) as u32)
    }

    pub(crate) fn label(&self, group: &Group, id: u32) -> String {
        let first = Self::from(self.set).ids(group).map_or(0, |ids| ids.start);
        format!("{}: particle {}", group.scene.set_label(self.set), id - first)
    }
}

impl Group {
    /// The place in `all` of each chosen handle. A scene with no particles has no quads to write, and gets `NONE`.
    fn numbers<H: PartialEq + Copy>(&self, all: Vec<H>, chosen: &[H]) -> Vec<u32> {
        let number =
            |handle| all.iter().position(|known| known == handle).filter(|_| self.buffers.config.particles.count > 0);
        chosen.iter().map(|handle| number(handle).map_or(NONE, |number| number as u32)).collect()
    }

    pub(super) fn system_numbers(&self, systems: &Items<ParticleSystemHandle>) -> Result<Vec<u32>, Error> {
        let all = Vec::from_iter(self.scene.particle_systems().map(|(handle, _)| handle));
        let chosen = systems.0.clone().unwrap_or(all.clone());
        chosen.iter().try_for_each(|&system| self.scene.particle_system(system).map(drop))?;
        Ok(self.numbers(all, &chosen))
    }

    /// The number of each chosen set that has an emitter. A choice of `..` gives `NONE` for the other sets.
    pub(super) fn emitter_numbers(&self, sets: &Items<ParticleSetHandle>) -> Result<Vec<u32>, Error> {
        let all = Vec::from_iter(self.scene.particle_sets().map(|(handle, _)| handle));
        for &set in sets.0.iter().flatten() {
            if self.scene.particle_set(set)?.emitter.is_none() {
                return Err(Error::invalid(
                    self.scene.set_label(set),
                    "emitter",
                    "unset",
                    "only an emitter has a speed",
                ));
            }
        }
        let chosen = sets.0.as_ref().unwrap_or(&all);
        let emits = |&set| self.scene.particle_set(set).is_ok_and(|own| own.emitter.is_some());
        let numbers = self.numbers(all.clone(), chosen).into_iter().zip(chosen);
        Ok(numbers.map(|(number, set)| if emits(set) { number } else { NONE }).collect())
    }

    /// Refuses to remove a body that holds pins or an emitter, since the particles' tables name it.
    pub(super) fn check_holds_no_particles(&self, body: crate::BodyHandle) -> Result<(), Error> {
        match self.scene.particle_sets().find(|(_, set)| set.bodies().any(|holder| holder == body)) {
            Some((set, _)) => {
                let item = self.body_label(crate::pack::slot_map::body_index(body));
                Err(Error::invalid(
                    item,
                    "its role",
                    format!("holding {}", self.scene.set_label(set)),
                    "switch it off instead",
                ))
            }
            None => Ok(()),
        }
    }
}

const fn of_system(name: &'static str, offset: usize, range: (f32, f32)) -> Field {
    Field { first_word: offset as u32 / 4, range, ..Field::new(name, Operation::SystemParameter, Effect::Nothing) }
}

fn material_objection(numbers: &[f32]) -> Option<&'static str> {
    let signed = offset_of!(MaterialParameters, gravity_scale) / 4;
    let is_wrong = |(index, &number): (usize, &f32)| index != signed && number < 0.0;
    numbers.iter().enumerate().any(is_wrong).then_some("only its gravity scale may be negative")
}

macro_rules! of_particles {
    ($($(#[$doc:meta])* $name:ident($type:ty) => $field:literal, $operation:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            particles: impl Into<Particles>,
            values: impl Into<Values<$type>>,
        ) -> Result<(), Error> {
            let field = Field::new($field, Operation::$operation, Effect::Nothing);
            self.write_particles(envs.into(), particles.into(), values.into(), field)
        }
    )*};
}

macro_rules! of_systems {
    ($($(#[$doc:meta])* $name:ident($type:ty) => $field:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            systems: impl Into<Items<ParticleSystemHandle>>,
            values: impl Into<Values<$type>>,
        ) -> Result<(), Error> {
            self.vary_particles::<$type>(envs.into(), Targets::Systems(systems.into()), values.into(), $field)
        }
    )*};
}

/// The setter for a line of [`ParticleSystem`]'s table.
macro_rules! system_setter {
    ($doc:tt $field:ident: $type:tt $form:tt []) => {};
    ([$($doc:tt)*] $field:ident: $type:tt $form:tt [$name:ident($value:ty, Force, $packed:ident)]) => {
        of_systems! {
            #[doc = concat!("Sets particle systems' `", stringify!($field), "`.")]
            $($doc)*
            $name($value) =>
                of_system(stringify!($field), offset_of!(SystemParameters, $packed), range_of!(ParticleSystem.$field));
        }
    };
}

/// # Particles
///
/// These calls are made like those that [drive bodies](Simulation::set_force). What they set for a system or an emitter
/// outlasts resets. [`crate::Query::particles`] reads them.
///
/// ```
/// use tumble::{Gpu, Query, Simulation, catalogue, glam::Vec3};
///
/// let (scene, water) = catalogue::dam(8)?;
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 2)?;
/// sim.set_particle_velocities(1, (water, 0..10), Vec3::X)?;
/// assert_eq!(sim.query(1, &Query::particles(water))?.values()[9].velocity, Vec3::X);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    of_particles! {
        /// Teleports particles to positions in the world. Where they overlap, they make room gently.
        set_particle_positions(Vec3) => "the position", Position;
        /// Sets particles' velocities.
        set_particle_velocities(Vec3) => "the velocity", LinearVelocity;
        /// Sets a force on each particle, which acts until it is changed or reset.
        set_particle_forces(Vec3) => "the force", Force;
        /// Switches particles of fluid or grains on or off. One that is off stays where it is, until an emitter reuses
        /// it.
        set_particles_enabled(bool) => "enabled", Enabled;
    }

    tumble_scene::particle_system_properties!(system_setter);

    of_systems! {
        /// Sets particle systems' materials.
        set_particle_material(ParticleMaterial) => Field {
            meaning: meaning::MATERIAL,
            objects: Some(material_objection),
            ..of_system("the material", offset_of!(SystemParameters, material), (-LARGEST, LARGEST))
        };
        /// Sets the velocity of the air that drags on particle systems' particles.
        set_particle_wind(Vec3) => Field {
            switch_word: offset_of!(SystemParameters, has_wind) as u32 / 4,
            ..of_system("wind", offset_of!(SystemParameters, wind), range_of!(ParticleSystem.wind))
        };
    }

    /// Sets the speed at which the emitters of particle sets send particles out. A speed of 0 shuts an emitter.
    pub fn set_emitter_speed(
        &mut self,
        envs: impl Into<Envs>,
        sets: impl Into<Items<ParticleSetHandle>>,
        values: impl Into<Values<f32>>,
    ) -> Result<(), Error> {
        let field =
            Field { range: range_of!(Emitter.speed), ..Field::new("speed", Operation::SetParameter, Effect::Nothing) };
        self.vary_particles(envs.into(), Targets::Emitters(sets.into()), values.into(), field)
    }

    fn write_particles<T: Value>(
        &mut self,
        envs: Envs,
        particles: Particles,
        values: Values<T>,
        field: Field,
    ) -> Result<(), Error> {
        let set = particles.set;
        let needs = |group: &Group, items: &[u32], config: &mut Config| {
            config.features.particle_loads |= field.operation == Operation::Force && !items.is_empty();
            let kind = &group.scene.particle_set(set)?.kind;
            if field.operation == Operation::Enabled && kind.is_deformable() {
                let reason = "only fluid and grains can be switched off one by one";
                return Err(Error::invalid(group.scene.set_label(set), "kind", kind.name(), reason));
            }
            Ok(())
        };
        let field = Field { range: if T::FORM.whole { (0.0, f32::MAX) } else { field.range }, ..field };
        self.write(
            envs,
            Write { targets: Targets::Particles(particles), data: values.0, form: T::FORM, field, needs: &needs },
        )
    }

    fn vary_particles<T: Value>(
        &mut self,
        envs: Envs,
        targets: Targets,
        values: Values<T>,
        field: Field,
    ) -> Result<(), Error> {
        let lacks_fields = |own: &MaterialParameters| own.vorticity_confinement == 0.0 && own.surface_tension == 0.0;
        let has_fields = field.meaning == meaning::MATERIAL
            && !matches!(&values.0, Data::Host(words) if bytemuck::cast_slice(words).iter().all(lacks_fields));
        let field = Field { range: if T::FORM.whole { (0.0, f32::MAX) } else { field.range }, ..field };
        let needs = |_: &Group, items: &[u32], config: &mut Config| {
            config.varied |= !items.is_empty();
            config.features.fluid_fields |= has_fields && config.features.fluids;
            Ok(())
        };
        self.write(envs, Write { targets, data: values.0, form: T::FORM, field, needs: &needs })
    }
}

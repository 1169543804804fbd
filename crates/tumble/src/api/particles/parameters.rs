//! The calls that set the parameters of particle systems and sets.

use crate::api::values::Encode;
use crate::api::write::{Field, LARGEST, Scope, Targets, Write, range_of};
use crate::layout::config::Config;
use crate::layout::constants::NONE;
use crate::pack::particles::tables::of_set;
use crate::runtime::data::Data;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{Cloth, Emitter, ParticleKind, ParticleMaterial, ParticleSystem, SoftBody};
use crate::{Envs, Error, Items, ParticleSetHandle, ParticleSystemHandle, Simulation, Value, Values};
use glam::Vec3;
use std::mem::offset_of;
use tumble_shaders::Operation;
use tumble_shaders::contract::{MaterialParameters, SetParameters, SystemParameters, meaning};

const fn of_system(name: &'static str, offset: usize, range: (f32, f32)) -> Field {
    Field { first_word: offset as u32 / 4, range, ..Field::new(name, Operation::SystemParameter, Effect::Nothing) }
}

fn material_objection(numbers: &[f32]) -> Option<&'static str> {
    let signed = offset_of!(MaterialParameters, gravity_scale) / 4;
    let is_wrong = |(index, &number): (usize, &f32)| index != signed && number < 0.0;
    numbers.iter().enumerate().any(is_wrong).then_some("only its gravity scale may be negative")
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
            self.vary_systems::<$type>(envs.into(), Targets::Systems(systems.into()), values.into(), $field)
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

/// The setter for a line of the table of something that a set has, and `$lacks` says why a set has none.
macro_rules! set_setter {
    ($item:ident, $lacks:expr, $reason:literal; $doc:tt $field:ident []) => {};
    ($item:ident, $lacks:expr, $reason:literal; [$($doc:tt)*] $field:ident [$name:ident($value:ty, Force, $packed:ident)]) => {
        #[doc = concat!("Sets the `", stringify!($field), "` of particle sets' [`", stringify!($item), "`].")]
        $($doc)*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            sets: impl Into<Items<ParticleSetHandle>>,
            values: impl Into<Values<$value>>,
        ) -> Result<(), Error> {
            let field = Field {
                first_word: offset_of!(SetParameters, $packed) as u32 / 4,
                range: range_of!($item.$field),
                scope: Scope::Sets($lacks, $reason),
                ..Field::new(stringify!($field), Operation::SetParameter, Effect::Nothing)
            };
            self.vary_sets(envs.into(), sets.into(), values.into(), field)
        }
    };
}

macro_rules! emitter_setter {
    ($doc:tt $field:ident: $type:tt $form:tt $setter:tt) => {
        set_setter!(Emitter, |set| set.emitter.is_none().then_some(["emitter", "unset"]), "only an emitter has a speed and a lifetime"; $doc $field $setter);
    };
}

/// A cloth has hinges, or lacks strands, only if the scene gives it that stiffness.
macro_rules! cloth_setter {
    ($doc:tt $field:ident: $type:tt $form:tt $setter:tt) => {
        set_setter!(
            Cloth,
            |set| match &set.kind {
                ParticleKind::Cloth(own) => (own.$field == Cloth::default().$field).then_some([stringify!($field), "unset"]),
                other => Some(["kind", other.name()]),
            },
            "only a cloth that the scene gives one can have it changed"; $doc $field $setter
        );
    };
}

macro_rules! soft_body_setter {
    ($doc:tt $field:ident: $type:tt $form:tt $setter:tt) => {
        set_setter!(SoftBody, |set| (!matches!(set.kind, ParticleKind::Soft(_))).then(|| ["kind", set.kind.name()]), "only a soft body has a Young's modulus"; $doc $field $setter);
    };
}

fn word_of(parameters: SetParameters, field: &Field) -> f32 {
    bytemuck::cast_slice(&[parameters])[field.first_word as usize]
}

impl Group {
    /// The greatest value of a stiffness that the group's substeps resolve, or else the scene's own. It is infinite for any
    /// other field.
    fn stiffest(&self, number: u32, field: &Field) -> f32 {
        let budget = word_of(self.buffers.topology.particles.budgets[number as usize], field);
        let described =
            self.scene.particle_sets().nth(number as usize).map_or(0.0, |(_, set)| word_of(of_set(set), field));
        let rate = self.particle_substeps() as f32 / self.scene.settings.time_step;
        if budget > 0.0 { described.max(budget * rate * rate) } else { f32::INFINITY }
    }
}

/// # Particle systems' and sets' parameters
///
/// A stiffness that the particles' substeps cannot resolve is refused. Those follow from the scene, so describe the
/// stiffest case there, and randomise downwards.
impl Simulation {
    tumble_scene::emitter_properties!(emitter_setter);
    tumble_scene::cloth_properties!(cloth_setter);
    tumble_scene::soft_body_properties!(soft_body_setter);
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

    fn vary_systems<T: Value>(
        &mut self,
        envs: Envs,
        targets: Targets,
        values: Values<T>,
        field: Field,
    ) -> Result<(), Error> {
        let lacks_fields = |own: &MaterialParameters| own.vorticity_confinement == 0.0 && own.surface_tension == 0.0;
        let has_fields = field.meaning == meaning::MATERIAL
            && !matches!(&values.0, Data::Host(words) if bytemuck::cast_slice(words).iter().all(lacks_fields));
        let needs = |_: &Group, items: &[u32], config: &mut Config| {
            config.varied |= !items.is_empty();
            config.features.fluid_fields |= has_fields && config.features.fluids;
            Ok(())
        };
        self.write(
            envs,
            Write { targets, data: values.0, form: T::FORM, field: field.for_form(T::FORM), needs: &needs },
        )
    }

    fn vary_sets(
        &mut self,
        envs: Envs,
        sets: Items<ParticleSetHandle>,
        values: Values<f32>,
        mut field: Field,
    ) -> Result<(), Error> {
        let (targets, mut highest) = (Targets::Sets(sets), field.range.0);
        for (index, part) in self.parts(&self.select(envs.clone())?) {
            let group = &self.groups[index];
            let numbers = group.resolve(&targets, &field)?;
            for (place, &number) in numbers.iter().enumerate().filter(|&(_, &number)| number != NONE) {
                let most = group.stiffest(number, &field);
                highest = highest.max(most);
                let Data::Host(words) = &values.0 else { continue };
                // The number of values is checked later. If it is right, this is each row's value.
                let value = |row: usize| {
                    words.get((row * numbers.len() + place) % words.len().max(1)).copied().map(f32::from_bits)
                };
                if let Some(value) = part.pairs().filter_map(|(_, row)| value(row)).find(|&value| value > most) {
                    let reason = format!(
                        "the substeps resolve at most {most}; give the scene the stiffest value, or more substeps"
                    );
                    return Err(Error::invalid(group.label(&targets, number), field.name, value, reason));
                }
            }
        }
        if !matches!(values.0, Data::Host(_)) {
            field.range.1 = field.range.1.min(highest);
        }
        let is_lifetime = 4 * field.first_word as usize == offset_of!(SetParameters, lifetime);
        let needs = |_: &Group, items: &[u32], config: &mut Config| {
            config.varied |= !items.is_empty();
            config.features.lifetimes_run |= is_lifetime && !items.is_empty();
            Ok(())
        };
        self.write(envs, Write { targets, data: values.0, form: f32::FORM, field, needs: &needs })
    }
}

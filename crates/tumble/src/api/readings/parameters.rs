//! Reads parameters back, by the names of their setters.

use super::gathering::Gathering;
use crate::pack::joints::rows::{FAR, of_dynamics};
use crate::{AxisHandle, BodyHandle, ColliderHandle, Error, Items, MotorDynamics};
use std::mem::offset_of;
use std::ops::Range;
use tumble_shaders::Operation;
use tumble_shaders::contract::{Adjustment, Words, reading};
use tumble_shaders::contract::{
    AxisParameters, BodyParameters, ColliderParameters, MotorParameters, SettingParameters, VariantChoice,
};

#[derive(Clone, Debug)]
pub enum Owners {
    Bodies(Items<BodyHandle>),
    Colliders(Items<ColliderHandle>),
    Axes(Items<AxisHandle>),
    Environment,
}

/// A setter's name, the operation that has its table, and its words in an item there.
type Place = (&'static str, Operation, Range<usize>);

/// The parameters of a body that its collider with variants holds, and their words there.
const CHOICES: [(&str, usize); 2] =
    [("variant", offset_of!(VariantChoice, variant) / 4), ("scale", offset_of!(VariantChoice, scale) / 4)];

/// The places of the named fields of a struct of the contract, and of all that have a setter in the tables after `with`.
macro_rules! places {
    ($operation:ident in $type:ty, with $($table:ident),*: $($name:ident = $field:ident),*) => {{
        let all = [$(places!(@one $operation $type, $name, $field)),*].into_iter();
        $(let all = all.chain({
            let mut own = Vec::new();
            places!(@table own $operation $type, $table);
            own
        });)*
        Vec::<Place>::from_iter(all)
    }};
    (@table $own:ident $operation:ident $type:ty, $table:ident) => {
        macro_rules! line {
            ($doc:tt $field:ident: $kind:tt $form:tt []) => {};
            ($doc:tt $field:ident: $kind:tt $form:tt [$name:ident($value:ty, $effect:ident, $packed:ident)]) => {
                $own.extend([places!(@one $operation $type, $name, $packed)]);
            };
        }
        tumble_scene::$table!(line);
    };
    (@one $operation:ident $type:ty, $name:ident, $field:ident) => {{
        let (start, size) = (offset_of!($type, $field), size_of_val(&<$type>::default().$field));
        (stringify!($name).trim_start_matches("set_"), Operation::$operation, start / 4..(start + size) / 4)
    }};
}

impl Owners {
    fn places(&self) -> Vec<Place> {
        match self {
            Self::Bodies(_) => {
                places!(BodyParameter in BodyParameters, with body_properties: mass = mass, center_of_mass = center_of_mass)
            }
            Self::Colliders(_) => {
                places!(ColliderParameter in ColliderParameters, with collider_properties: radius = radius)
            }
            Self::Axes(_) => [
                places!(AxisParameter in AxisParameters, with axis_properties, motor_properties: joint_limits = limits),
                places!(MotorParameter in MotorParameters, with motor_dynamics_properties: ),
            ]
            .concat(),
            Self::Environment => places!(Setting in SettingParameters, with: gravity = gravity, time_step = time_step),
        }
    }
}

impl Gathering<'_> {
    pub(super) fn add_parameter(&mut self, name: &str, owners: &Owners, adjustment: Adjustment) -> Result<(), Error> {
        if let (Owners::Bodies(bodies), Some(word)) = (owners, CHOICES.iter().find(|own| own.0 == name)) {
            let quads = self.body_indices(bodies)?.into_iter().map(|body| self.group.choice_quad(body));
            let list = quads.map(|quad| Ok(4 * quad? + word.1 as u32)).collect::<Result<Vec<_>, Error>>()?;
            return self.measure_each(reading::PARAMETERS, &list, adjustment);
        }
        let (group, places) = (self.group, owners.places());
        let found = places.iter().find(|place| place.0 == name);
        let Some((table, (_, operation, words))) = found.and_then(|place| Some((place.1.table()?, place))) else {
            let reason = format!("it must be one of {}", Vec::from_iter(places.iter().map(|place| place.0)).join(", "));
            return Err(Error::invalid("reading", "the parameter", format!("{name:?}"), reason));
        };
        let items = match owners {
            Owners::Bodies(bodies) => self.body_indices(bodies)?,
            Owners::Colliders(colliders) => group.collider_slots(colliders)?,
            Owners::Axes(axes) => group.axis_ids(axes)?,
            Owners::Environment => vec![0],
        };
        let features = group.buffers.config.features;
        if *operation == Operation::MotorParameter && !features.motor_dynamics {
            let unused = of_dynamics(MotorDynamics::default());
            let endless = |&word: &u32| if f32::from_bits(word) < FAR { word } else { f32::INFINITY.to_bits() };
            let value = Vec::from_iter(unused.words()[words.clone()].iter().map(endless));
            return self.measure_each(reading::CONSTANTS, &value.repeat(items.len()), adjustment);
        }
        let (start, quads) = (group.buffers.layout.start(table.region), table.region.quads(features));
        let quad = |item: u32| match table.axis_quads {
            Some((before, each)) => start + item / 8 * quads + before + item % 8 * each,
            None => start + item * quads,
        };
        let list = items.into_iter().flat_map(|item| words.clone().map(move |word| 4 * quad(item) + word as u32));
        self.measure_each(reading::PARAMETERS, &Vec::from_iter(list), adjustment)
    }
}

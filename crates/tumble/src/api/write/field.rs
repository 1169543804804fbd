//! What can be written, and which values it takes.

use crate::pack::joints::joint_graph::Role;
use crate::runtime::data::Form;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::runtime::mirror::Gain;
use crate::{Body, BodyKind, Error, Joint, ParticleSet, Shape};
use glam::{DMat3, Vec4};
use std::mem::offset_of;
use tumble_shaders::Operation;
use tumble_shaders::contract::{BodyParameters, meaning};

/// The largest magnitude of most values, as in a scene.
pub const LARGEST: f32 = 1e9;

/// The bounds that a property's table gives it: `range_of!(Body.mass)`.
macro_rules! range_of {
    ($item:ident.$field:ident) => {{
        let (low, high) =
            const { tumble_scene::internal::property($item::PROPERTIES, stringify!($field)).range.bounds() };
        (low, high.min(tumble_shaders::contract::numbers::FAR))
    }};
}
pub(crate) use range_of;

/// An item's property, its value, and why that bars the write.
type Bar = (&'static str, &'static str, &'static str);

/// Which items a field applies to, with the reason that an error gives for any other item.
#[derive(Clone, Copy)]
pub enum Scope {
    Any,
    Kinds(&'static [BodyKind], &'static str),
    Shapes(fn(&Shape) -> bool, &'static str),
    /// A property, and why a body cannot have it.
    Bodies(&'static str, fn(&Body) -> Option<&'static str>),
    /// The particle sets that have something. The function gives the property that says otherwise, and its value.
    Sets(fn(&ParticleSet) -> Option<[&'static str; 2]>, &'static str),
    /// The joints that pass a test of whether they are articulated.
    Joints(fn(&Joint) -> bool, &'static str),
    /// The items for which a function gives no property, value and reason that say otherwise.
    Unless(fn(&Group, u32) -> Option<Bar>),
    /// The axes that have a position, which a thruster's lacks.
    Positions,
}

type Objection = fn(&[f32]) -> Option<&'static str>;

/// A property that a call writes: its name, its valid values, and what the job must do.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub operation: Operation,
    /// The range of each number in a value.
    pub range: (f32, f32),
    /// What else a value must satisfy: given its numbers, it says what is wrong with them.
    pub objects: Option<Objection>,
    /// These go to the job's fields of the same names.
    pub first_word: u32,
    pub meaning: u32,
    pub given: u32,
    pub switch_word: u32,
    pub command: u32,
    pub step_count: u32,
    pub holder: u32,
    pub effect: Effect,
    pub scope: Scope,
    /// The lowest role in an articulation that the field refuses, and the reason that the error gives.
    pub refuses: Option<(Role, &'static str)>,
    /// Whether the environments are reset first.
    pub resets: bool,
    /// Whether the field changes the inverse weights of MuJoCo's contact model, though it changes no mass.
    pub weighs: bool,
    /// Whether motors whose dynamics have yet to begin then start from their present commands.
    pub holds_commands: bool,
    /// The gain through which the field acts on an axis, and the reason that the error gives where there is none.
    pub acts_by: Option<(Gain, &'static str)>,
}

impl Field {
    pub const fn new(name: &'static str, operation: Operation, effect: Effect) -> Self {
        Self {
            name,
            operation,
            range: (-LARGEST, LARGEST),
            objects: None,
            first_word: 0,
            meaning: meaning::PLAIN,
            given: 0,
            switch_word: 0,
            command: 0,
            step_count: 0,
            holder: 0,
            effect,
            scope: Scope::Any,
            refuses: None,
            resets: false,
            weighs: false,
            holds_commands: false,
            acts_by: None,
        }
    }

    /// A scene that is like Bullet takes damping as a fraction.
    pub fn in_group(self, group: &Group) -> Self {
        let dampings = [offset_of!(BodyParameters, linear_damping), offset_of!(BodyParameters, angular_damping)];
        let is_damping =
            self.operation == Operation::BodyParameter && dampings.contains(&(4 * self.first_word as usize));
        match is_damping && group.scene.settings.like_bullet {
            true => Self { range: (0.0, 1.0), meaning: meaning::FRACTION, ..self },
            false => self,
        }
    }

    /// A value's form, with the words that would take a planar scene out of its plane.
    pub fn form_in(&self, group: &Group, form: Form) -> Form {
        use Operation::{AngularImpulse, AngularVelocity, Torque};
        match self.operation {
            _ if !group.scene.settings.planar => form,
            // A rectangle has two half extents, and the job works out the depth of its prism.
            _ if self.meaning == meaning::HALF_EXTENTS => Form { checked: 0b011, zeros: 0b100, ..form },
            _ if self.meaning == meaning::ABOUT_AXES => Form { zeros: 0b011, ..form },
            AngularImpulse | AngularVelocity | Torque => Form { zeros: 0b011, ..form },
            _ => Form { zeros: form.off_plane, ..form },
        }
    }

    /// Whether the field is in the parameter tables, and so outlasts resets.
    pub fn is_parameter(&self) -> bool {
        self.operation.table().is_some()
    }

    /// Any whole number serves as a flag.
    pub fn for_form(self, form: Form) -> Self {
        Self { range: if form.whole { (0.0, f32::MAX) } else { self.range }, ..self }
    }

    fn objection(&self, form: Form, words: &[u32]) -> Option<String> {
        let (low, high) = self.range;
        let number = |index: usize| if form.whole { words[index] as f32 } else { f32::from_bits(words[index]) };
        let numbers = || (0..words.len()).filter(|index| form.checked >> index & 1 == 1).map(number);
        if form.whole && !numbers().all(|number| (low..=high).contains(&number)) {
            return Some(format!("it must be from {low} to {high}"));
        }
        if !numbers().all(|number| (low..=high).contains(&number)) {
            let bound =
                |bound: f32| if bound == 0.0 || bound == 1.0 { format!("{bound}") } else { format!("{bound:e}") };
            return Some(format!("it must be finite, and from {} to {}", bound(low), bound(high)));
        }
        if (0..words.len()).any(|index| form.zeros >> index & 1 == 1 && number(index) != 0.0) {
            let rule = if self.meaning == meaning::HALF_EXTENTS {
                "its Z must be 0"
            } else {
                "it must move along X and Y and turn about Z only"
            };
            return Some(format!("the scene is planar, so {rule}"));
        }
        let quaternion =
            form.quaternion.map(|start| Vec4::from_array([0, 1, 2, 3].map(|index| number(start as usize + index))));
        if quaternion.is_some_and(|quaternion| quaternion.length_squared() < 1e-18) {
            return Some("a quaternion must not be zero".into());
        }
        if self.operation == Operation::Limits && (number(0) > number(1) || number(0) > LARGEST || number(1) < -LARGEST)
        {
            return Some("the lower must not be above the upper, nor either beyond 1e9 on the other's side".into());
        }
        if let Some(reason) = self.objects.and_then(|objects| objects(bytemuck::cast_slice(words))) {
            return Some(reason.into());
        }
        (self.operation == Operation::Inertia
            && !is_inertia(DMat3::from_cols_array(&std::array::from_fn(|index| number(index).into()))))
        .then(|| "it must be symmetric and positive definite, with moments of at least 1e-24".into())
    }

    /// A quick look at many plain values. If it says no, they must be checked one by one.
    pub fn accepts_all(&self, form: Form, words: &[u32]) -> bool {
        let (low, high) = self.range;
        let is_plain = !form.whole
            && form.zeros == 0
            && form.quaternion.is_none()
            && self.objects.is_none()
            && !matches!(self.operation, Operation::Inertia | Operation::Limits);
        is_plain && words.iter().map(|&word| f32::from_bits(word)).fold(true, |all, x| all & (x >= low) & (x <= high))
    }

    /// Checks one value. `item` names what it is for.
    pub fn check(&self, form: Form, words: &[u32], item: impl FnOnce() -> String) -> Result<(), Error> {
        let Some(reason) = self.objection(form, words) else { return Ok(()) };
        let numbers = Vec::from_iter(
            (0..words.len())
                .filter(|index| (form.checked | form.zeros) >> index & 1 == 1)
                .map(|index| f32::from_bits(words[index])),
        );
        let value = match numbers[..] {
            [_] if form.whole => words[0].to_string(),
            [only] => format!("{only:?}"),
            _ => format!("{numbers:?}"),
        };
        Err(Error::invalid(item(), self.name, value, reason))
    }
}

fn is_inertia(tensor: DMat3) -> bool {
    let minor = tensor.x_axis.x * tensor.y_axis.y - tensor.x_axis.y * tensor.y_axis.x;
    tensor.abs_diff_eq(tensor.transpose(), 1e-5 * tensor.diagonal().max_element())
        && tensor.diagonal().min_element() >= 1e-24
        && minor > 0.0
        && tensor.determinant() > 0.0
}

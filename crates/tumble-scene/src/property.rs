//! Tables of properties. An item's table gives each of its plain fields one line:
//!
//! ```text
//! /// What it means.
//! name: Type = default, Range[, planar Form][, keys ["in", "the_file"]][ => set_name(Type, Effect[, packed])];
//! ```
//!
//! From that line come the field, its builder methods in 3D and 2D, its key in the scene file, its check, and Python's
//! typed keyword. The part after `=>` also gives a running simulation a setter, and packs the value into a field of
//! the shaders' contract, under whose name snapshots hold it. That is `packed`, or else the field of the same name. The
//! effect says what else a change does:
//!
//! | Effect | For | It also |
//! |---|---|---|
//! | `Force` | any | does nothing: the next step just reads it |
//! | `Motion` | bodies, colliders and media | wakes the body, or every body, and renews its contacts |
//! | `Mass` | bodies and colliders | derives the mass properties again |
//! | `Spring`, `SpringRest` | axes and motors | needs an axis with a position; needs a stiffness |
//! | `Curve` | motors | needs a finite effort |
//! | `Inertia` | axes | derives the inverse weights of MuJoCo's model again |

use crate::file::Stored;
use crate::validate::{Checked, Range};
use std::any::Any;

/// The lowest and the highest value. Builder methods take them as two arguments.
pub(crate) type Interval = [f32; 2];

/// One line of a table.
pub struct Property {
    /// That of its field.
    pub name: &'static str,
    /// What errors call it, such as `motor.stiffness`.
    pub label: &'static str,
    /// As the table spells it, without any `Option`.
    pub type_name: &'static str,
    /// Whether it is an `Option`, and so unset by default.
    pub is_optional: bool,
    /// In the scene file. Most have one, which is the name.
    pub keys: &'static [&'static str],
    /// Of each number in it.
    pub range: Range,
    /// How a 2D scene gives it.
    pub planar: PlanarForm,
}

/// Which components of a vector a 2D scene gives.
#[derive(Clone, Copy, PartialEq)]
pub enum PlanarForm {
    /// X and Y; Z must be 0. Values that are not vectors have this form too, and are the same in 2D.
    Linear,
    /// Z alone; the others must be 0.
    Angular,
    /// Like `Linear` and `Angular`, but what is left out is 1.
    LinearFactor,
    AngularFactor,
    /// The 2D builders have no method for it, and it need not lie in the plane.
    Absent,
}

impl PlanarForm {
    pub(crate) fn is_angular(self) -> bool {
        matches!(self, Self::Angular | Self::AngularFactor)
    }

    /// The value of the components that are left out.
    pub(crate) fn filler(self) -> f32 {
        if matches!(self, Self::LinearFactor | Self::AngularFactor) { 1.0 } else { 0.0 }
    }
}

/// The line of a table with this name. In a constant, a wrong name fails the build.
pub const fn property(table: &'static [Property], name: &str) -> &'static Property {
    match table {
        [first, ..] if first.name.eq_ignore_ascii_case(name) => first,
        [_, rest @ ..] => property(rest, name),
        [] => panic!("no property has that name"),
    }
}

/// The value of any property.
pub(crate) trait Value: Any + Checked + Stored {
    fn equals(&self, other: &dyn Value) -> bool;

    /// `other` must be of the same property.
    fn assign(&mut self, other: &dyn Value);
}

impl<T: Any + Checked + Stored + Copy + PartialEq> Value for T {
    fn equals(&self, other: &dyn Value) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn assign(&mut self, other: &dyn Value) {
        *self = (other as &dyn Any).downcast_ref().copied().unwrap_or(*self);
    }
}

/// An item that has a table.
pub(crate) trait Properties {
    fn values(&self) -> impl Iterator<Item = (&'static Property, &dyn Value)>;

    fn values_mut(&mut self) -> impl Iterator<Item = (&'static Property, &mut dyn Value)>;
}

/// The first of some tokens.
macro_rules! first {
    ($first:tt $($rest:tt)*) => {
        $first
    };
}

/// Defines a struct. Its braces hold the fields that need code of their own wherever they are read, written or checked,
/// each with its default. The arguments of `with_defaults`, the constructor, may stand for those.
///
/// The table follows, with the name of a macro that replays it: `body_properties!(each)` calls `each!` for every line.
macro_rules! properties {
    (
        $(#[$attribute:meta])*
        pub struct $item:ident {
            $($(#[$other_doc:meta])* $visibility:vis $other:ident: $other_type:ty = $other_default:expr,)*
        }
        fn with_defaults($($argument:ident: $argument_type:ty),*);
        table $table:ident, prefix $prefix:literal {$(
            $(#[$doc:meta])*
            $field:ident: $type:tt $(<$inner:tt>)? = $default:expr, $range:expr
            $(, planar $form:ident)? $(, keys $keys:tt)? $(=> $setter:ident($value:tt, $effect:ident $(, $packed:ident)?))?;
        )*}
    ) => {
        $(#[$attribute])*
        pub struct $item {
            $($(#[$other_doc])* $visibility $other: $other_type,)*
            $($(#[$doc])* pub $field: $type $(<$inner>)?,)*
        }

        impl $item {
            #[doc(hidden)]
            pub const PROPERTIES: &[$crate::property::Property] = {
                use $crate::property::PlanarForm::*;
                use $crate::validate::Range::*;
                &[$($crate::property::Property {
                    name: stringify!($field),
                    label: concat!($prefix, stringify!($field)),
                    type_name: [$(stringify!($inner),)? stringify!($type)][0],
                    is_optional: !stringify!($($inner)?).is_empty(),
                    keys: &first!($($keys)? [stringify!($field)]),
                    range: $range,
                    planar: first!($($form)? Linear),
                }),*]
            };

            fn with_defaults($($argument: $argument_type),*) -> Self {
                Self { $($other: $other_default,)* $($field: $default,)* }
            }
        }

        impl $crate::property::Properties for $item {
            fn values(&self) -> impl Iterator<Item = (&'static $crate::property::Property, &dyn $crate::property::Value)> {
                Self::PROPERTIES.iter().zip([$(&self.$field as &dyn $crate::property::Value),*])
            }

            fn values_mut(
                &mut self,
            ) -> impl Iterator<Item = (&'static $crate::property::Property, &mut dyn $crate::property::Value)> {
                Self::PROPERTIES.iter().zip([$(&mut self.$field as &mut dyn $crate::property::Value),*])
            }
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! $table {
            ($each:ident) => {$(
                $crate::table_line! {
                    $each [$(#[$doc])*] $field: [$($inner)? $type] [$($form)?] [$($setter($value, $effect $(, $packed)?))?]
                }
            )*};
        }
    };
}

/// Passes a line of a table to `$each!`, with the name of its packed field filled in.
#[doc(hidden)]
#[macro_export]
macro_rules! table_line {
    ($each:ident $doc:tt $field:ident: $type:tt $form:tt [$setter:ident($value:tt, $effect:ident)]) => {
        $each! { $doc $field: $type $form [$setter($value, $effect, $field)] }
    };
    ($each:ident $($line:tt)*) => {
        $each! { $($line)* }
    };
}

/// The builder method for a line of a table.
macro_rules! builder_method {
    ([$($doc:tt)*] $field:ident: [Interval] $form:tt $setter:tt) => {
        #[doc = concat!("Sets `", stringify!($field), "`.")]
        $($doc)*
        #[must_use]
        pub fn $field(mut self, lower: f32, upper: f32) -> Self {
            self.$field = [lower, upper];
            self
        }
    };
    ([$($doc:tt)*] $field:ident: [$type:tt $($option:tt)?] $form:tt $setter:tt) => {
        setters! {
            #[doc = concat!("Sets `", stringify!($field), "`.")]
            $($doc)*
            $field: $type
        }
    };
}

/// Defines builder methods that each set the field of the same name.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty),* $(,)?) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}

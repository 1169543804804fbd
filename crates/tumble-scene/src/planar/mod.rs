//! Builders for 2D scenes, in `Vec2` and one angle.
//!
//! 2D is the XY plane, and angles are radians, counter-clockwise about Z. Each builder converts into its 3D
//! counterpart, which is what a [planar scene](crate::Scene::planar) holds.
//!
//! ```
//! use tumble_scene::planar::{Body2d, Collider2d, Joint2d};
//! use tumble_scene::{Scene, glam::vec2};
//!
//! let mut scene = Scene::planar();
//! scene.add_collider(Collider2d::ground());
//! let plank = scene.add_body(Body2d::dynamic().position(vec2(0., 1.)).collider(Collider2d::rectangle(2., 0.1)));
//! scene.add_joint(Joint2d::revolute(None, plank).limits(-0.4, 0.4));
//! assert_eq!(scene.mass_properties(plank)?.mass, 800.);
//! # Ok::<(), tumble_scene::SceneError>(())
//! ```

/// Defines builder methods that each call the 3D one after `as`, or else that of the same name. What follows `=>`
/// converts the argument.
macro_rules! forward {
    ($($(#[$doc:meta])* $name:ident $(as $inner:ident)? ($($argument:ident: $type:ty),*) $(=> $value:expr)?;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(self, $($argument: $type),*) -> Self {
            Self(forward!(@call self.0, [$($inner)? $name], [$($value)?], $($argument),*))
        }
    )*};
    (@call $built:expr, [$name:ident $($outer:ident)?], [$value:expr], $argument:ident) => { $built.$name($value) };
    (@call $built:expr, [$name:ident], [], $($argument:ident),*) => { $built.$name($($argument),*) };
}

/// The 2D builder's method for a line of a table of [properties](crate::property).
macro_rules! planar_method {
    ($doc:tt $field:ident: $type:tt [Absent] $setter:tt) => {};
    ($doc:tt $field:ident: [Vec3 $($option:tt)?] [] $setter:tt) => {
        planar_method! { @documented $doc $field($field: Vec2) => $field.extend(0.0) }
    };
    ($doc:tt $field:ident: [Vec3 $($option:tt)?] [Angular] $setter:tt) => {
        planar_method! { @documented $doc $field($field: f32) => Vec3::ZERO.with_z($field) }
    };
    ($doc:tt $field:ident: [Vec3] [LinearFactor] $setter:tt) => {
        planar_method! { @documented $doc $field($field: Vec2) => $field.extend(1.0) }
    };
    ($doc:tt $field:ident: [Vec3] [AngularFactor] $setter:tt) => {
        planar_method! { @documented $doc $field($field: f32) => Vec3::ONE.with_z($field) }
    };
    ($doc:tt $field:ident: [Mat3 $($option:tt)?] [] $setter:tt) => {
        planar_method! { @documented $doc $field(moment: f32) => Mat3::from_diagonal(Vec3::splat(moment)) }
    };
    ($doc:tt $field:ident: [Interval] [] $setter:tt) => {
        planar_method! { @documented $doc $field(lower: f32, upper: f32) }
    };
    ($doc:tt $field:ident: [$type:tt $($option:tt)?] [] $setter:tt) => {
        planar_method! { @documented $doc $field($field: $type) }
    };
    (@documented [$($doc:tt)*] $field:ident $($signature:tt)*) => {
        forward! {
            #[doc = concat!("Sets `", stringify!($field), "`.")]
            $($doc)*
            $field $($signature)*;
        }
    };
}

mod body;
mod collider;
mod joint;
mod state;

pub use body::Body2d;
pub use collider::Collider2d;
pub use joint::Joint2d;
pub use state::BodyState2d;

use glam::{DQuat, Quat};

/// Rounded from double precision, so that an angle in a file gives the same bits with any maths library.
pub(crate) fn rotation_of(angle: f32) -> Quat {
    DQuat::from_rotation_z(angle.into()).as_quat()
}

/// Up to a whole turn either way, since a quaternion and its negative differ by one.
pub(crate) fn angle_of(rotation: Quat) -> f32 {
    (2.0 * f64::from(rotation.z).atan2(rotation.w.into())) as f32
}

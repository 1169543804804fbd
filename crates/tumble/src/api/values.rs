//! What calls write: to which items, and which values.

use crate::planar::BodyState2d;
use crate::runtime::data::{Data, Form};
use crate::{AddedMass, Emission, Merge, ParticleMaterial, ParticleSetHandle, ParticleSystemHandle, Sleep};
use crate::{AxisHandle, BodyHandle, BodyKind, BodyState, Cast, ColliderHandle, JointHandle, Ray, Volume};
use crate::{Keys, Noise};
use glam::{Mat3, Quat, Vec2, Vec3};
use std::marker::PhantomData;

/// A choice of bodies, colliders, joints, axes, particle systems or sets; or by their places in the scene's lists, of end
/// effectors, cameras, lights or materials. It converts from a handle, from a slice,
/// array or vector of them, or from `..`.
///
/// `..` is every body slot by [`BodyHandle::index`], as in [`crate::State::bodies`], and skips those that a call does
/// not apply to; a write that this leaves with none is refused. For colliders it is all of them, in the order of
/// [`crate::Scene::colliders`], and likewise for joints and [axes](crate::Scene::axes). In a choice of axes, a joint
/// stands for all of its own.
///
/// ```no_run
/// # let scene = tumble::catalogue::pyramid(2);
/// # let mut sim = tumble::Simulation::new(&tumble::Gpu::new()?, &scene, 1)?;
/// let bodies = Vec::from_iter(scene.bodies().map(|(body, _)| body));
/// sim.set_mass(.., bodies[0], 2.)?;
/// sim.set_mass(.., &bodies[1..], 3.)?;
/// sim.set_gravity_scale(.., .., 0.5)?;
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Items<H>(pub(crate) Option<Vec<H>>);

impl<H> From<std::ops::RangeFull> for Items<H> {
    fn from(_: std::ops::RangeFull) -> Self {
        Self(None)
    }
}

macro_rules! items_from {
    ($($handle:ty),*) => {$(
        items_from!($handle: |one: $handle| vec![one]; |list: Vec<$handle>| list; |list: &Vec<$handle>| list.clone();
            |list: &[$handle]| list.into(); const N: |list: [$handle; N]| list.into(););
    )*};
    ($handle:ty: $($(const $length:ident:)? |$value:ident: $type:ty| $list:expr;)*) => {$(
        impl$(<const $length: usize>)? From<$type> for Items<$handle> {
            fn from($value: $type) -> Self {
                Self(Some($list))
            }
        }
    )*};
}

items_from!(BodyHandle, ColliderHandle, JointHandle, AxisHandle, ParticleSystemHandle, ParticleSetHandle);
items_from!((ColliderHandle, ColliderHandle), usize);

/// The index of an axis that stands for all its joint's.
pub const EVERY_AXIS: usize = usize::MAX;

fn axes_of(joints: &[JointHandle]) -> Vec<AxisHandle> {
    joints.iter().map(|joint| joint.axis(EVERY_AXIS)).collect()
}

items_from!(AxisHandle: |one: JointHandle| axes_of(&[one]); |list: Vec<JointHandle>| axes_of(&list);
    |list: &Vec<JointHandle>| axes_of(list); |list: &[JointHandle]| axes_of(list);
    const N: |list: [JointHandle; N]| axes_of(&list););

pub trait Encode: Copy {
    const FORM: Form;

    fn encode(&self, words: &mut Vec<u32>);
}

/// A type that calls take values of. In a GPU buffer its numbers lie side by side as `f32`, with no padding; `u32`, `bool`
/// and [`BodyKind`] are one `u32`, and [`BodyState`] has its own 64 bytes.
pub trait Value: Encode {}

macro_rules! values {
    ($($type:ty: $form:expr, |$value:pat_param| [$($part:expr),*];)*) => {$(
        impl Value for $type {}

        impl Encode for $type {
            const FORM: Form = $form;

            fn encode(&self, words: &mut Vec<u32>) {
                let $value = *self;
                $(words.extend_from_slice(bytemuck::cast_slice(&[$part]));)*
            }
        }
    )*};
}

values! {
    f32: Form::floats(1), |number| [number];
    bool: Form { whole: true, ..Form::floats(1).without_noise() }, |flag| [u32::from(flag)];
    u32: Form { whole: true, ..Form::floats(1).without_noise() }, |number| [number];
    Quat: Form { quaternion: Some(0), ..Form::floats(4) }, |rotation| [rotation];
    BodyKind: Form { whole: true, ..Form::floats(1).without_noise() }, |kind| [kind as u32];
    (f32, f32): Form::floats(2), |(first, second)| [first, second];
    [f32; 2]: Form::floats(2), |numbers| [numbers];
    [f32; 5]: Form::floats(5), |numbers| [numbers];
    Vec3: Form { off_plane: 0b100, ..Form::floats(3) }, |vector| [vector];
    Mat3: Form::floats(9).without_noise(), |matrix| [matrix];
    (Vec3, Vec3): Form { off_plane: 0b10_0100, ..Form::floats(6) }, |(vector, point)| [vector, point];
    (Vec3, Quat): Form { quaternion: Some(3), off_plane: 0b001_1100, ..Form::floats(7) }, |(position, rotation)| [position, rotation];
    Emission: Form { off_plane: 0b010_0100, ..Form::floats(7) }, |own| [own.position, own.velocity, own.finite_lifetime()];
    Ray: Form::floats(7), |ray| [ray.origin, ray.direction, ray.range];
    Cast: Form { quaternion: Some(3), ..Form::floats(11) }, |cast| [cast.position, cast.rotation, cast.direction, cast.range];
    Volume: Form { quaternion: Some(3), ..Form::floats(10) }, |volume| [volume.position, volume.rotation, volume.half_extents];
    ParticleMaterial: Form::floats(ParticleMaterial::PROPERTIES.len() as u32).without_noise(), |material| [crate::pack::particles::tables::of_material(material)];
    Sleep: Form::floats(6).without_noise(), |rule| [crate::pack::rest::pack_sleep(rule)];
    Merge: Form::floats(5).without_noise(), |rule| [crate::pack::rest::pack_merge(rule)];
    AddedMass: Form::floats(24).without_noise(), |added| [crate::pack::added_mass::pack(added)];
    BodyState: Form::BODY_STATE, |state| [state];
}

/// The values that a call writes to its chosen items and environments. They convert from:
///
/// - one value, which every chosen item gets in every chosen environment;
/// - a slice, array or vector with a value for each item, which every environment gets;
/// - one with such a row for each [environment](crate::Envs), row after row;
/// - a `&wgpu::Buffer` or a `wgpu::BufferSlice` with the usage `COPY_SRC` that holds exactly such rows of [`Value`]s.
///
/// [`Values::noisy`] makes random ones. In a planar scene, a `Vec2`, a `(Vec2, angle)` and a [`BodyState2d`] serve for a vector, a pose and a state.
///
/// A buffer is read when the call is made, in the queue's order, and may be overwritten straight after.
///
/// ```no_run
/// # let scene = tumble::catalogue::pyramid(2);
/// # let mut sim = tumble::Simulation::new(&tumble::Gpu::new()?, &scene, 3)?;
/// # let bodies = Vec::from_iter(scene.bodies().map(|(body, _)| body));
/// # let (left, right) = (bodies[0], bodies[1]);
/// sim.set_mass(0..3, [left, right], 1.)?;
/// sim.set_mass(0..3, [left, right], [1., 2.])?;
/// sim.set_mass(0..3, [left, right], [1., 2., 3., 4., 5., 6.])?;
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Values<T>(pub(crate) Data, PhantomData<T>);

impl<T: Value> Values<T> {
    /// Values of the host, to which the device adds noise. They and both ends of a uniform noise are checked by the call. A
    /// normal draw that is out of range [freezes](crate::Fault::InvalidInput) its environment. A quaternion is normalised
    /// after the draw, and the numbers of a [`BodyState`] are its position, rotation and two velocities.
    ///
    /// ```
    /// use tumble::{Gpu, Noise, Query, Simulation, Values, catalogue};
    ///
    /// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::pyramid(2), 64)?;
    /// sim.set_mass(.., .., Values::noisy(&[2.], Noise::uniform([0.5]), 7))?;
    /// assert!(sim.query(.., &Query::mass_properties(..))?.values().iter().all(|own| (own.mass - 2.).abs() < 0.5));
    /// # Ok::<(), tumble::Error>(())
    /// ```
    pub fn noisy(values: &[T], noise: Noise, keys: impl Into<Keys>) -> Self {
        Self(Data::Noisy(words_of(values), Box::new((noise, keys.into()))), PhantomData)
    }
}

fn words_of<T: Value>(values: &[T]) -> Vec<u32> {
    let mut words = Vec::with_capacity(values.len() * T::FORM.width as usize);
    values.iter().for_each(|value| value.encode(&mut words));
    words
}

impl<T: Value> From<&[T]> for Values<T> {
    fn from(values: &[T]) -> Self {
        Self(Data::Host(words_of(values)), PhantomData)
    }
}

macro_rules! values_from {
    ($($(const $length:ident:)? |$value:ident: $type:ty| $converted:expr;)*) => {$(
        impl<T: Value $(, const $length: usize)?> From<$type> for Values<T> {
            fn from($value: $type) -> Self {
                $converted
            }
        }
    )*};
}

values_from! {
    |one: T| Self::from(&[one][..]);
    |list: Vec<T>| Self::from(&list[..]);
    |list: &Vec<T>| Self::from(&list[..]);
    const N: |list: [T; N]| Self::from(&list[..]);
    |buffer: &wgpu::Buffer| Self(Data::Device(buffer.into()), PhantomData);
    |slice: wgpu::BufferSlice<'_>| Self(Data::Device(slice.into()), PhantomData);
}

/// The values of planar scenes convert to those that calls take.
macro_rules! values_from_planar {
    ($($planar:ty => $full:ty, $widen:expr;)*) => {$(
        values_from_planar!($planar => $full, $widen; $planar, |one| [one]);
        values_from_planar!($planar => $full, $widen; Vec<$planar>, |list| list);
        values_from_planar!($planar => $full, $widen; &[$planar], |list| list.to_vec());
    )*};
    ($planar:ty => $full:ty, $widen:expr; $type:ty, |$value:ident| $list:expr) => {
        impl From<$type> for Values<$full> {
            fn from($value: $type) -> Self {
                Self::from(Vec::from_iter($list.into_iter().map($widen)))
            }
        }
    };
}

values_from_planar! {
    Vec2 => Vec3, |vector: Vec2| vector.extend(0.0);
    (Vec2, f32) => (Vec3, Quat), |(position, angle): (Vec2, f32)| (position.extend(0.0), Quat::from_rotation_z(angle));
    BodyState2d => BodyState, BodyState::from;
}

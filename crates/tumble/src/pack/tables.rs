//! Packs a scene's parameters as `shaders/common/tables.wgsl` reads them. What follows from them is left for the GPU to
//! derive.

use crate::pack::atlas::Atlas;
use glam::{Mat3, Vec3};
use tumble_scene::internal::Range;
use tumble_scene::{Body, Collider, Damping, ParticleCoupling, Scene, Settings};
use tumble_shaders::contract::body::{CONTINUOUS, ONE_WAY, STARTS_ASLEEP, UNCOUPLED};
pub use tumble_shaders::contract::body::{GIVEN_CENTER, GIVEN_INERTIA, GIVEN_MASS};
use tumble_shaders::contract::numbers::FAR;
use tumble_shaders::contract::{
    BodyParameters, CharacterParameters, ColliderParameters, SettingParameters, VariantChoice,
};

/// A plain property as the shaders hold it.
pub trait Packed<T> {
    fn packed(self) -> T;
}

impl Packed<f32> for f32 {
    fn packed(self) -> f32 {
        self.clamp(-FAR, FAR)
    }
}

impl Packed<Vec3> for Vec3 {
    fn packed(self) -> Vec3 {
        self
    }
}

impl Packed<f32> for Damping {
    fn packed(self) -> f32 {
        self.rate().min(Range::Rate.bounds().1)
    }
}

impl<T: Default> Packed<T> for Option<T> {
    fn packed(self) -> T {
        self.unwrap_or_default()
    }
}

impl Packed<f32> for bool {
    fn packed(self) -> f32 {
        self.into()
    }
}

/// Copies each property that has a setter in its table to its field of the contract.
macro_rules! pack_plain {
    ($table:ident, $item:ident => $record:ident) => {{
        macro_rules! line {
            ($doc:tt $field:ident: $type:tt $form:tt []) => {};
            ($doc:tt $field:ident: $type:tt $form:tt [$name:ident($value:ty, $effect:ident, $packed:ident)]) => {
                $record.$packed = $crate::pack::tables::Packed::packed($item.$field);
            };
        }
        tumble_scene::$table!(line);
    }};
}
pub(crate) use pack_plain;

pub fn of_settings(settings: &Settings) -> SettingParameters {
    SettingParameters { gravity: settings.effective_gravity(), time_step: settings.time_step }
}

pub fn of_body(body: &Body, settings: &Settings) -> BodyParameters {
    let [sliding, turning] = if settings.planar { [Vec3::new(1.0, 1.0, 0.0), Vec3::Z] } else { [Vec3::ONE; 2] };
    let inertia = body.inertia.map_or(Mat3::ZERO, |given| given * 0.5 + given.transpose() * 0.5);
    let given = |is_given: bool, flag| if is_given { flag } else { 0 };
    let mut packed = BodyParameters {
        center_of_mass: body.center_of_mass.unwrap_or_default(),
        mass: body.mass.unwrap_or_default(),
        moments: inertia.diagonal(),
        products: Vec3::new(inertia.x_axis.y, inertia.x_axis.z, inertia.y_axis.z),
        linear_factor: body.linear_factor * sliding,
        angular_factor: if body.character.is_some() { Vec3::ZERO } else { body.angular_factor * turning },
        dominance: body.dominance.into(),
        given: given(body.mass.is_some(), GIVEN_MASS)
            | given(body.center_of_mass.is_some(), GIVEN_CENTER)
            | given(body.inertia.is_some(), GIVEN_INERTIA)
            | given(body.ccd, CONTINUOUS)
            | given(body.asleep, STARTS_ASLEEP)
            | given(body.particle_coupling == ParticleCoupling::None, UNCOUPLED)
            | given(body.particle_coupling == ParticleCoupling::OneWay, ONE_WAY),
        sweep: [body.ccd_radius, body.ccd_threshold].map(|given| given.unwrap_or(-1.0)),
        ..BodyParameters::default()
    };
    pack_plain!(body_properties, body => packed);
    packed
}

pub fn of_character(body: &Body, settings: &Settings) -> CharacterParameters {
    body.character.map_or_else(CharacterParameters::default, |own| CharacterParameters {
        is_character: 1.0,
        cosine: own.max_slope.cos(),
        step_height: own.step_height.unwrap_or(-1.0),
        snap: own.snap.unwrap_or(-1.0),
        acceleration: own.acceleration * settings.length_unit,
        air_acceleration: own.air_acceleration * settings.length_unit,
        padding: [0.0; 2],
    })
}

pub fn of_collider(collider: &Collider, settings: &Settings, atlas: &Atlas) -> ColliderParameters {
    if let Some(first) = collider.variants().first() {
        return of_collider(&collider.as_variant(first, settings.planar), settings, atlas);
    }
    let geometry = atlas.geometry(&collider.shape);
    let (size, radius) = geometry.size_and_radius();
    let mut packed = ColliderParameters {
        size,
        radius,
        position: collider.position + collider.rotation.normalize() * geometry.center,
        enabled: 1.0,
        rotation: collider.rotation.normalize().to_array(),
        rest_offset: collider.rest_offset,
        ..ColliderParameters::default()
    };
    pack_plain!(collider_properties, collider => packed);
    packed.density = density(collider, settings);
    packed
}

fn density(collider: &Collider, settings: &Settings) -> f32 {
    collider.density.unwrap_or(if collider.sensor { 0.0 } else { settings.default_density() as f32 })
}

/// The first variant, at its own size.
pub fn first_choice(collider: &Collider, settings: &Settings) -> VariantChoice {
    VariantChoice { variant: 0.0, scale: 1.0, density: density(collider, settings), padding: 0.0 }
}

/// The width of a typical collider, or more if the sorting grid's 1,024 cells would not span the scene.
pub fn cell_size(scene: &Scene, atlas: &Atlas) -> f32 {
    let mut extents = Vec::from_iter(scene.colliders().map(|(.., collider)| atlas.geometry(&collider.shape).extent));
    extents.sort_by(f32::total_cmp);
    let places =
        scene.bodies().map(|(_, body)| body.position).chain(scene.colliders().map(|(.., collider)| collider.position));
    let span = places.map(|place| place.abs().max_element()).fold(0.0, f32::max);
    extents.get(extents.len() / 2).map_or(1.0, |typical| typical.max(span / 512.0))
}

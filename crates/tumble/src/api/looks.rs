//! The colours, textures, lights and cameras of chosen environments.

use crate::api::write::{Field, LARGEST, Listed, Scope, Targets, Write};
use crate::layout::config::Config;
use crate::runtime::data::Form;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{BodyHandle, ColliderHandle, Envs, Error, Items, Simulation, Value, Values};
use glam::{Quat, Vec3};
use std::mem::offset_of;
use tumble_shaders::Operation;
use tumble_shaders::contract::{CameraLook, LightLook, LookVector, MaterialLook};

const SHARES: (f32, f32) = (0.0, 1.0);
const ANY: (f32, f32) = (-LARGEST, LARGEST);

/// A value, and the word that says that it is set.
macro_rules! look {
    ($name:literal, $operation:ident, $record:ident: $($value:ident).+, $($switch:ident).+, $range:expr) => {
        Field {
            first_word: offset_of!($record, $($value).+) as u32 / 4,
            switch_word: offset_of!($record, $($switch).+) as u32 / 4,
            range: $range,
            ..Field::new($name, Operation::$operation, Effect::Nothing)
        }
    };
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($items:ident: $handle:ty, $type:ty) => $targets:expr, $field:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(
            &mut self,
            envs: impl Into<Envs>,
            $items: impl Into<Items<$handle>>,
            values: impl Into<Values<$type>>,
        ) -> Result<(), Error> {
            let $items = $items.into();
            self.write_look::<$type>(envs.into(), $targets, values.into(), $field)
        }
    )*};
}

const SHOWN: Scope = Scope::Unless(|group, slot| {
    let is_hidden = group.slotted().collider(slot)?.color.is_some_and(|color| color[3] == 0.0);
    is_hidden.then_some((
        "its opacity",
        "0",
        "visuals are drawn in its place, so set its body's colour or their material's",
    ))
});
const PLACED: Scope = Scope::Unless(|group, light| {
    group.scene.lights[light as usize].position.is_none().then_some(("position", "unset", "a sun has none"))
});
const AIMED: Scope = Scope::Unless(|group, camera| {
    group.scene.cameras[camera as usize].looks_at.map(|_| ("looks_at", "set", "that decides how it is turned"))
});
const PERSPECTIVE: Scope = Scope::Unless(|group, camera| {
    group.scene.cameras[camera as usize]
        .orthographic_height
        .map(|_| ("orthographic_height", "set", "its rays are parallel"))
});

/// # Randomising looks
///
/// These are like the calls that [randomise bodies](Simulation::set_mass), and outlast resets. They change only what cameras
/// and pictures show. A surface's colour is red, green and blue in sRGB, and its opacity stays. Where several are set, a
/// collider's comes first, then its body's, and then its material's.
///
/// ```no_run
/// # let scene = tumble::catalogue::pyramid(2);
/// # let mut sim = tumble::Simulation::new(&tumble::Gpu::new()?, &scene, 64)?;
/// use tumble::{Noise, Values, glam::Vec3};
///
/// sim.set_color(.., .., Values::noisy(&[Vec3::splat(0.5)], Noise::uniform([0.5]), 7))?;
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    setters! {
        /// Sets colliders' colours.
        set_color(colliders: ColliderHandle, Vec3) => Targets::Colliders(colliders),
            Field { scope: SHOWN, ..look!("color", ColliderColor, LookVector: value, is_set, SHARES) };
        /// Sets the colour of all that is drawn of bodies.
        set_body_color(bodies: BodyHandle, Vec3) => Targets::Bodies(bodies),
            look!("color", BodyColor, LookVector: value, is_set, SHARES);
        /// Sets materials' colours.
        set_material_color(materials: usize, Vec3) => Targets::Listed(Listed::Materials, materials),
            look!("color", MaterialLook, MaterialLook: color.value, color.is_set, SHARES);
        /// Sets lights' linear colours.
        set_light_color(lights: usize, Vec3) => Targets::Listed(Listed::Lights, lights),
            look!("color", LightLook, LightLook: color.value, color.is_set, (0.0, LARGEST));
        /// Sets lights' positions, in their bodies' frames.
        set_light_position(lights: usize, Vec3) => Targets::Listed(Listed::Lights, lights),
            Field { scope: PLACED, ..look!("position", LightLook, LightLook: position.value, position.is_set, ANY) };
        /// Sets the way that lights shine, in their bodies' frames.
        set_light_direction(lights: usize, Vec3) => Targets::Listed(Listed::Lights, lights), Field {
            objects: Some(|way| (Vec3::from_slice(way).length() < 1e-9).then_some("it must not be zero")),
            ..look!("direction", LightLook, LightLook: direction.value, direction.is_set, ANY)
        };
        /// Sets cameras' positions, in their bodies' frames.
        set_camera_position(cameras: usize, Vec3) => Targets::Listed(Listed::Cameras, cameras),
            look!("position", CameraLook, CameraLook: position.value, position.is_set, ANY);
        /// Sets cameras' rotations, in their bodies' frames.
        set_camera_rotation(cameras: usize, Quat) => Targets::Listed(Listed::Cameras, cameras),
            Field { scope: AIMED, ..look!("rotation", CameraLook, CameraLook: rotation, has_rotation, ANY) };
        /// Sets cameras' vertical fields of view, in radians. A camera with intrinsics zooms to that.
        set_field_of_view(cameras: usize, f32) => Targets::Listed(Listed::Cameras, cameras), Field {
            scope: PERSPECTIVE,
            ..look!("field_of_view", CameraLook, CameraLook: field_of_view, has_field_of_view, (1e-3, 3.1))
        };
    }

    /// Gives materials other textures, by their places among the scene's.
    pub fn set_material_texture(
        &mut self,
        envs: impl Into<Envs>,
        materials: impl Into<Items<usize>>,
        textures: impl Into<Values<u32>>,
    ) -> Result<(), Error> {
        let envs = envs.into();
        let counts = self
            .parts(&self.select(envs.clone())?)
            .into_iter()
            .map(|(index, _)| self.groups[index].scene.textures.len());
        let last = counts.min().unwrap_or(usize::MAX).checked_sub(1);
        let last =
            last.ok_or_else(|| Error::invalid("texture", "the scene's number of them", 0, "add some to the scene"))?;
        let field = look!("texture", MaterialLook, MaterialLook: texture, has_texture, (0.0, last as f32));
        self.write_look(envs, Targets::Listed(Listed::Materials, materials.into()), textures.into(), field)
    }

    fn write_look<T: Value>(
        &mut self,
        envs: Envs,
        targets: Targets,
        values: Values<T>,
        field: Field,
    ) -> Result<(), Error> {
        let needs = |_: &Group, items: &[u32], config: &mut Config| {
            config.varied |= !items.is_empty();
            config.features.looks_vary |= !items.is_empty();
            Ok(())
        };
        // Looks are in 3D whatever the scene.
        self.write(
            envs,
            Write { targets, data: values.0, form: Form { off_plane: 0, ..T::FORM }, field, needs: &needs },
        )
    }
}

//! What cameras, lights, materials and textures must satisfy.

use super::{Check, Planar, Range, label, new_name, pose, properties, require};
use crate::{CameraSensor, Light, Material, Scene, SceneError};
use std::collections::HashSet;
use std::f32::consts::PI;

/// They are in 3D whatever the scene.
const IN_SPACE: Planar = Planar(false);

pub(crate) fn material(material: &Material, has_texture: impl Fn(&str) -> bool) -> Check {
    properties(material, IN_SPACE)?;
    Range::Positive.numbers("repeat", material.repeat)?;
    material.texture.iter().try_for_each(|name| require(has_texture(name), "texture", name, "no texture has that name"))
}

impl Scene {
    pub(crate) fn check_camera(&self, camera: &CameraSensor) -> Check {
        camera.site.body.into_iter().try_for_each(|body| self.check_body_handle("body", body))?;
        camera.looks_at.into_iter().try_for_each(|body| self.check_body_handle("looks_at", body))?;
        pose(camera.site.position, camera.site.rotation).and_then(|()| properties(camera, IN_SPACE))?;
        let angle = camera.field_of_view.unwrap_or_default();
        require(angle < PI, "field_of_view", angle, "it is in radians, and must be below half a turn")?;
        let lenses =
            [camera.intrinsics.is_some(), camera.field_of_view.is_some(), camera.orthographic_height.is_some()];
        let reason = "give only one of field_of_view, intrinsics and orthographic_height";
        let field = if lenses[0] { "intrinsics" } else { "orthographic_height" };
        require(lenses.iter().filter(|&&is_given| is_given).count() < 2, field, format_args!("set"), reason)?;
        camera
            .resolution
            .into_iter()
            .flatten()
            .try_for_each(|side| Range::Count(1, 1 << 14).whole("resolution", side))?;
        if let Some(numbers) = camera.intrinsics {
            Range::Any.numbers("intrinsics", numbers)?;
            require(numbers[0].min(numbers[1]) >= 1e-3, "intrinsics", numbers, "fx and fy must be positive")?;
            require(camera.resolution.is_some(), "intrinsics", numbers, "they need the resolution that they are for")?;
        }
        let [near, far] = camera.depths(self.settings.length_unit);
        require(near < far, "far", far, &format!("it must be beyond near, which is {near}"))
    }

    #[doc(hidden)]
    pub fn validate_camera(&self, camera: &CameraSensor) -> Result<(), SceneError> {
        self.check_camera(camera)
            .map_err(|problem| problem.of(label("camera", camera.name.as_deref(), self.cameras.len())))
    }

    pub(crate) fn check_light(&self, light: &Light) -> Check {
        light.body.into_iter().try_for_each(|body| self.check_body_handle("body", body))?;
        properties(light, IN_SPACE)?;
        let Some(cone) = light.cone else { return Ok(()) };
        require(cone <= PI, "cone", cone, "it is in radians, and must be at most half a turn")?;
        require(light.position.is_some(), "cone", cone, "a sun has none, so give the light a position")
    }

    pub(crate) fn validate_looks(&self) -> Result<(), SceneError> {
        properties(&self.sky, IN_SPACE).map_err(|problem| problem.of("sky".into()))?;
        let [mut cameras, mut lights, mut textures, mut materials] = [(); 4].map(|()| HashSet::new());
        let add = |kind, number, name: &Option<String>, taken: &mut HashSet<String>, check: Check| {
            new_name(kind, name, taken).and(check).map_err(|problem| problem.of(label(kind, name.as_deref(), number)))
        };
        for (number, own) in self.cameras.iter().enumerate() {
            add("camera", number, &own.name, &mut cameras, self.check_camera(own))?;
        }
        for (number, own) in self.lights.iter().enumerate() {
            add("light", number, &own.name, &mut lights, self.check_light(own))?;
        }
        for own in &self.textures {
            add("texture", 0, &Some(own.name.clone()), &mut textures, own.check())?;
        }
        for own in &self.materials {
            add("material", 0, &Some(own.name.clone()), &mut materials, material(own, |name| textures.contains(name)))?;
        }
        let check = |kind, name: &Option<String>, number, material: &Option<String>| {
            let is_known = |name| require(materials.contains(name), "material", name, "no material has that name");
            material.iter().try_for_each(is_known).map_err(|problem| problem.of(label(kind, name.as_deref(), number)))
        };
        self.colliders()
            .try_for_each(|(handle, _, own)| check("collider", &own.name, handle.index(), &own.material))?;
        let of_variants = self.colliders().flat_map(|(.., own)| own.variants()).flat_map(|own| &own.visuals);
        let mut visuals = self.all_visuals().map(|(_, own)| own).chain(of_variants).enumerate();
        visuals.try_for_each(|(number, own)| check("visual", &own.name, number, &own.material))
    }
}

//! The materials of a glTF file, as far as a colour, a texture and highlights can show them.

use super::accessors::Accessors;
use super::left_out;
use crate::model::{Finish, Paint};
use crate::{Material, TextWarning, Texture, Wrap};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::Root;
use gltf::json::material::AlphaMode;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::texture::{Info, WrappingMode};
use gltf::json::validation::Checked::Valid;
use std::collections::HashMap;
use std::path::Path;

fn to_srgb(linear: Vec3) -> Vec3 {
    linear.map(|part| {
        let part = if part > 0.0 { part.min(1.0) } else { 0.0 };
        if part < 0.003_130_8 { 12.92 * part } else { (1.055 * part.powf(1.0 / 2.4) - 0.055).min(1.0) }
    })
}

/// The colour, the texture and the smoothness, in whichever of the two models a material uses.
fn surface(own: &gltf::json::Material) -> (Vec4, Option<&Info>, f32) {
    let usual = &own.pbr_metallic_roughness;
    match own.extensions.as_ref().and_then(|all| all.pbr_specular_glossiness.as_ref()) {
        Some(own) => (own.diffuse_factor.0.into(), own.diffuse_texture.as_ref(), own.glossiness_factor.0),
        None => (usual.base_color_factor.0.into(), usual.base_color_texture.as_ref(), 1.0 - usual.roughness_factor.0),
    }
}

fn image(root: &Root, index: usize, accessors: &mut Accessors, stem: &str) -> Result<Texture, String> {
    // The crate gives this index to a texture whose only image is an extension's.
    if index == u32::MAX as usize {
        return Err("a texture has no PNG or JPEG image; EXT_texture_webp and the like are not read".into());
    }
    let bytes = root.images.get(index).ok_or("it is out of range".into()).and_then(|own| accessors.image(own));
    let decode = |bytes| Texture::from_encoded(format!("{stem}{index}"), bytes).map_err(|cause| cause.to_string());
    bytes.and_then(decode).map_err(|cause| format!("image {index}: {cause}"))
}

pub fn finishes(root: &Root, accessors: &mut Accessors, path: &Path, warnings: &mut Vec<TextWarning>) -> Vec<Finish> {
    let (mut textures, stem) = (HashMap::new(), path.file_stem().unwrap_or_default().to_string_lossy());
    let finish = |(number, own): (usize, &gltf::json::Material)| {
        let (color, info, smoothness) = surface(own);
        let (used, smoothness) = (info.and_then(|info| root.get(info.index)), smoothness.clamp(0.0, 1.0));
        let load = |&index: &usize| {
            image(root, index, accessors, &stem).inspect_err(|cause| warnings.push(left_out(path, cause))).ok()
        };
        let texture = used.and_then(|own| textures.entry(own.source.value()).or_insert_with_key(load).clone());
        let least = own.alpha_cutoff.map_or(0.5, |own| own.0);
        let (opacity, cutoff) = match own.alpha_mode {
            Valid(AlphaMode::Blend) => (color.w.clamp(0.0, 1.0), None),
            Valid(AlphaMode::Mask) if color.w < least => (0.0, None),
            Valid(AlphaMode::Mask) if least > 0.0 => (1.0, Some(least / color.w)),
            _ => (1.0, Some(0.0)),
        };
        // A material has one colour, so it takes on that of an even glow.
        let glow = if own.emissive_texture.is_none() { Vec3::from(own.emissive_factor.0) } else { Vec3::ZERO };
        let (glow, color) = (glow.max(Vec3::ZERO).min(Vec3::ONE), color.truncate().max(glow));
        let mut material = Material::new(own.name.clone().unwrap_or_else(|| format!("{stem}{number}")))
            .color(to_srgb(color).extend(opacity).into())
            .specular(smoothness)
            .shininess(smoothness * smoothness)
            .emission(glow.max_element() / color.max_element().max(f32::MIN_POSITIVE));
        material.cutoff = cutoff.filter(|_| texture.as_ref().is_some_and(|own| !own.is_opaque()));
        if let Some(sampler) = used.and_then(|own| root.get(own.sampler?)) {
            material.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        Finish { material, texture, is_two_sided: own.double_sided }
    };
    root.materials.iter().enumerate().map(finish).collect()
}

pub fn paints(
    root: &Root,
    primitive: &Primitive,
    triangles: &[[u32; 3]],
    accessors: &mut Accessors,
) -> Result<Vec<Paint>, String> {
    let info = primitive.material.and_then(|index| surface(root.get(index)?).1);
    let moved = info.and_then(|info| info.extensions.as_ref()?.texture_transform.as_ref());
    let set = moved.and_then(|own| own.tex_coord).or(info.map(|own| own.tex_coord)).unwrap_or(0);
    let transform = moved.map_or(Affine2::IDENTITY, |own| {
        Affine2::from_scale_angle_translation(own.scale.0.into(), -own.rotation.0, own.offset.0.into())
    });
    let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
    let places = attribute(Semantic::TexCoords(set)).map(|own| accessors.coordinates(own)).transpose()?;
    let colors = attribute(Semantic::Colors(0)).map(|own| accessors.colors(own)).transpose()?;
    let place =
        |all: &[Vec2], corner| transform.transform_point2(all.get(corner as usize).copied().unwrap_or_default());
    let color = |all: &[Vec3], corner| to_srgb(all.get(corner as usize).copied().unwrap_or(Vec3::ONE));
    let paint = |corners: &[u32; 3]| Paint {
        finish: primitive.material.map(|index| index.value()),
        coordinates: places.as_ref().map(|all| corners.map(|corner| place(all, corner))),
        colors: colors.as_ref().map(|all| corners.map(|corner| Paint::bytes(color(all, corner)))),
    };
    Ok(triangles.iter().map(paint).collect())
}

//! The materials of a glTF file, as far as a colour, a texture and highlights can show them.

use super::accessors::Accessors;
use super::left_out;
use crate::model::{Finish, Paint};
use crate::{Material, TextWarning, Texture};
use gltf::json::Root;
use gltf::json::material::AlphaMode;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use std::collections::HashMap;
use std::path::Path;

fn to_srgb(linear: f32) -> f32 {
    let linear = if linear > 0.0 { linear.min(1.0) } else { 0.0 };
    if linear < 0.003_130_8 { 12.92 * linear } else { (1.055 * linear.powf(1.0 / 2.4) - 0.055).min(1.0) }
}

pub fn finishes(root: &Root, accessors: &mut Accessors, path: &Path, warnings: &mut Vec<TextWarning>) -> Vec<Finish> {
    let (mut textures, stem) = (HashMap::new(), path.file_stem().unwrap_or_default().to_string_lossy());
    let finish = |(number, own): (usize, &gltf::json::Material)| {
        let surface = &own.pbr_metallic_roughness;
        let source = surface.base_color_texture.as_ref().and_then(|info| Some(root.get(info.index)?.source.value()));
        let mut load = |&index: &usize| {
            let bytes = root.images.get(index).ok_or("it is out of range".into()).and_then(|own| accessors.image(own));
            let read = bytes.and_then(|bytes| {
                Texture::from_encoded(format!("{stem}{index}"), bytes).map_err(|cause| cause.to_string())
            });
            read.inspect_err(|cause| warnings.push(left_out(path, format_args!("image {index}: {cause}")))).ok()
        };
        let texture = source.and_then(|index| textures.entry(index).or_insert_with_key(&mut load).clone());
        let [red, green, blue, opacity] = surface.base_color_factor.0;
        let opacity = if own.alpha_mode == Valid(AlphaMode::Blend) { opacity.clamp(0.0, 1.0) } else { 1.0 };
        let smoothness = (1.0 - surface.roughness_factor.0).clamp(0.0, 1.0);
        let material = Material::new(own.name.clone().unwrap_or_else(|| format!("{stem}{number}")))
            .color([to_srgb(red), to_srgb(green), to_srgb(blue), opacity])
            .specular(smoothness)
            .shininess(smoothness * smoothness);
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
    let material = primitive.material.and_then(|index| root.get(index));
    let set = material
        .and_then(|own| own.pbr_metallic_roughness.base_color_texture.as_ref())
        .map_or(0, |info| info.tex_coord);
    let places = primitive
        .attributes
        .get(&Valid(Semantic::TexCoords(set)))
        .map(|&own| accessors.coordinates(own))
        .transpose()?;
    let paint = |corners: &[u32; 3]| Paint {
        finish: primitive.material.map(|index| index.value()),
        coordinates: places
            .as_ref()
            .map(|all| corners.map(|corner| all.get(corner as usize).copied().unwrap_or_default())),
    };
    Ok(triangles.iter().map(paint).collect())
}

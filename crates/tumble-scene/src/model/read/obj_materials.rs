//! An OBJ file with its texture coordinates, and the materials of its MTL files.

use super::left_out;
use super::obj::triangulate;
use crate::model::{Finish, Paint, Piece};
use crate::text::{decode, read_file};
use crate::{Material, TextWarning, Texture};
use glam::{Affine2, Vec2, Vec3};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn beside(file: &Path, written: &str) -> PathBuf {
    file.with_file_name(written.trim().replace('\\', "/"))
}

/// A map's scale and offset, and the name of its file, which follows its options and may have spaces.
fn map_options(mut rest: &str) -> (Affine2, &str) {
    let (mut scale, mut offset) = ([1.0; 2], [0.0; 2]);
    fn word(text: &str) -> Option<(&str, &str)> {
        text.split_once(char::is_whitespace).map(|(first, rest)| (first, rest.trim_start()))
    }
    while let Some((option, after)) = word(rest).filter(|own| own.0.starts_with('-')) {
        let most = if ["-o", "-s", "-t", "-mm"].contains(&option) { 3 } else { 1 };
        rest = after;
        for place in 0..most {
            let Some((value, after)) = word(rest) else { break };
            match (option, value.parse::<f32>()) {
                ("-s", Ok(number)) if place < 2 => scale[place] = number,
                ("-o", Ok(number)) if place < 2 => offset[place] = number,
                (_, Err(_)) if place > 0 => break,
                _ => {}
            }
            rest = after;
        }
    }
    (Affine2::from_scale_angle_translation(scale.into(), 0.0, offset.into()), rest)
}

/// Its geometry has been read, and is sound.
pub fn read(
    path: &Path,
    text: &str,
    finishes: &mut Vec<Finish>,
    warnings: &mut Vec<TextWarning>,
) -> Result<Vec<Piece>, String> {
    let noted = RefCell::new(warnings);
    let library = |name: &Path| {
        let file = beside(path, &name.to_string_lossy());
        let text = read_file(&file).map(|bytes| decode(&file, &bytes, &mut noted.borrow_mut()));
        let read = text.map_err(|cause| cause.to_string());
        let read = read.and_then(|text| tobj::load_mtl_buf(&mut text.as_bytes()).map_err(|cause| cause.to_string()));
        let (mut materials, names) = read.unwrap_or_else(|cause| {
            noted.borrow_mut().push(left_out(path, format_args!("{}: {cause}", file.display())));
            Default::default()
        });
        for written in
            materials.iter_mut().flat_map(|own| [&mut own.diffuse_texture, &mut own.dissolve_texture]).flatten()
        {
            let name = map_options(written).1;
            *written = format!("{}{}", &written[..written.len() - name.len()], beside(&file, name).display());
        }
        Ok((materials, names))
    };
    let options =
        tobj::LoadOptions { single_index: true, ignore_lines: true, ignore_points: true, ..Default::default() };
    let (models, materials) = match tobj::load_obj_buf(&mut text.as_bytes(), &options, library) {
        Ok(loaded) => loaded,
        Err(cause) => {
            noted.borrow_mut().push(left_out(path, cause));
            return super::obj::read(text);
        }
    };
    let (mut textures, mut transforms) = (HashMap::new(), Vec::new());
    for own in materials.unwrap_or_default() {
        transforms.push(own.diffuse_texture.as_deref().map_or(Affine2::IDENTITY, |own| map_options(own).0));
        let load = |written: &String| {
            let file = map_options(written).1;
            let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
            Texture::load(name, file).inspect_err(|cause| noted.borrow_mut().push(left_out(path, cause))).ok()
        };
        let masked = |(file, mask): &(Option<String>, Option<String>)| {
            let mask = mask.as_ref().filter(|&own| Some(own) != file.as_ref()).and_then(load);
            let white = || Texture::from_pixels(&mask.as_ref()?.name, [1, 1], &[[255; 3]]).ok();
            let texture = file.as_ref().and_then(load).or_else(white)?;
            Some(mask.iter().fold(texture, Texture::masked))
        };
        let texture = textures.entry((own.diffuse_texture, own.dissolve_texture)).or_insert_with_key(masked).clone();
        // Maya writes black beside a texture that takes the colour's place.
        let [red, green, blue] = own.diffuse.filter(|&own| texture.is_none() || own != [0.0; 3]).unwrap_or([1.0; 3]);
        let share = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let mut material = Material::new(own.name).color([red, green, blue, own.dissolve.unwrap_or(1.0)].map(share));
        material.specular = own.specular.map_or(material.specular, |parts| share(Vec3::from(parts).max_element()));
        material.shininess = own.shininess.map_or(material.shininess, |exponent| share(exponent / 128.0));
        finishes.push(Finish { material, texture, is_two_sided: false });
    }
    Ok(models.into_iter().map(|own| piece(own, &transforms)).collect())
}

fn piece(tobj::Model { name, mesh }: tobj::Model, transforms: &[Affine2]) -> Piece {
    let vertices = Vec::from_iter(mesh.positions.chunks_exact(3).map(Vec3::from_slice));
    let (mut corners, mut triangles) = (mesh.indices.as_slice(), Vec::new());
    for count in mesh.face_arities.iter().map(|&count| count as usize).chain(std::iter::repeat(3)) {
        let Some((polygon, rest)) = corners.split_at_checked(count) else { break };
        if count >= 3 {
            triangulate(&vertices, polygon, &mut triangles);
        }
        corners = rest;
    }
    let transform = mesh.material_id.and_then(|place| transforms.get(place)).unwrap_or(&Affine2::IDENTITY);
    let places = mesh.texcoords.chunks_exact(2).map(|own| transform.transform_point2(Vec2::from_slice(own)));
    // OBJ counts from the bottom of an image.
    let places = Vec::from_iter(places.map(|own| own.with_y(1.0 - own.y)));
    let colors = Vec::from_iter(mesh.vertex_color.chunks_exact(3).map(|own| Paint::bytes(Vec3::from_slice(own))));
    let paint = |corners: &[u32; 3]| Paint {
        finish: mesh.material_id,
        coordinates: (places.len() == vertices.len()).then(|| corners.map(|corner| places[corner as usize])),
        colors: (colors.len() == vertices.len()).then(|| corners.map(|corner| colors[corner as usize])),
    };
    Piece { paints: Arc::new(triangles.iter().map(paint).collect()), ..Piece::new(&name, vertices, triangles) }
}

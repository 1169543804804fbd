//! An OBJ file with its texture coordinates, and the materials of its MTL files.

use super::left_out;
use super::obj::triangulate;
use crate::model::{Finish, Paint, Piece};
use crate::text::{decode, read_file};
use crate::{Material, TextWarning, Texture};
use glam::{Vec2, Vec3};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn beside(file: &Path, written: &str) -> PathBuf {
    file.with_file_name(written.trim().replace('\\', "/"))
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
        for written in materials.iter_mut().filter_map(|own| own.diffuse_texture.as_mut()) {
            // Options come before the name, which may have spaces if there are none.
            let name = written.rsplit(' ').next().filter(|_| written.starts_with('-')).unwrap_or(written);
            *written = beside(&file, name).to_string_lossy().into();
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
    let mut textures = HashMap::new();
    for own in materials.unwrap_or_default() {
        let load = |file: &String| {
            let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
            Texture::load(name, file).inspect_err(|cause| noted.borrow_mut().push(left_out(path, cause))).ok()
        };
        let texture = own.diffuse_texture.and_then(|file| textures.entry(file).or_insert_with_key(load).clone());
        // Exporters write a colour beside a texture that takes its place.
        let [red, green, blue] = own.diffuse.filter(|_| texture.is_none()).unwrap_or([1.0; 3]);
        let share = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let mut material = Material::new(own.name).color([red, green, blue, own.dissolve.unwrap_or(1.0)].map(share));
        material.specular = own.specular.map_or(material.specular, |parts| share(Vec3::from(parts).max_element()));
        material.shininess = own.shininess.map_or(material.shininess, |exponent| share(exponent / 128.0));
        finishes.push(Finish { material, texture, is_two_sided: false });
    }
    Ok(models.into_iter().map(piece).collect())
}

fn piece(tobj::Model { name, mesh }: tobj::Model) -> Piece {
    let vertices = Vec::from_iter(mesh.positions.chunks_exact(3).map(Vec3::from_slice));
    let (mut corners, mut triangles) = (mesh.indices.as_slice(), Vec::new());
    for count in mesh.face_arities.iter().map(|&count| count as usize).chain(std::iter::repeat(3)) {
        let Some((polygon, rest)) = corners.split_at_checked(count) else { break };
        if count >= 3 {
            triangulate(&vertices, polygon, &mut triangles);
        }
        corners = rest;
    }
    // OBJ counts from the bottom of an image.
    let places = Vec::from_iter(mesh.texcoords.chunks_exact(2).map(|own| Vec2::new(own[0], 1.0 - own[1])));
    let paint = |corners: &[u32; 3]| Paint {
        finish: mesh.material_id,
        coordinates: (places.len() == vertices.len()).then(|| corners.map(|corner| places[corner as usize])),
    };
    Piece { paints: Arc::new(triangles.iter().map(paint).collect()), ..Piece::new(&name, vertices, triangles) }
}

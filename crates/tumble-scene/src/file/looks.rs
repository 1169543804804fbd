//! Cameras, lights, materials, textures and the sky, from and to TOML.

use super::directory::Directory;
use super::output::{Output, changed_fields};
use super::read_joints::name;
use super::read_models::Models;
use super::read_shapes::pair;
use super::table::{Fault, Field, Table};
use super::write_joints::Names;
use crate::validate::{self, Planar, label, new_name, require};
use crate::{CameraSensor, Light, Material, Scene, Site, Sky, Texture, Wrap};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Vec3;
use std::collections::HashSet;

pub fn sky(field: Field) -> Result<Sky, Fault> {
    let (mut table, mut sky) = (field.table().ok_or_else(|| field.expected("a table, [sky]"))?, Sky::default());
    table.properties(&mut sky)?;
    table.finish()?;
    table.check(validate::properties(&sky, Planar(false))).map(|()| sky)
}

const WRAPS: [&str; 2] = ["wrap_u", "wrap_v"];

fn required_name(table: &mut Table, kind: &str, index: usize, taken: &mut HashSet<String>) -> Result<String, Fault> {
    table.item = label(kind, None, index);
    let name = table.require("name", |field| field.string())?;
    table.check(require(taken.insert(name.clone()), "name", &name, &format!("another {kind} has that name")))?;
    table.item = label(kind, Some(&name), index);
    Ok(name)
}

fn texture(table: &mut Table, name: &str, models: &Models) -> Result<Texture, Fault> {
    let Some(path) = table.get("file", |field| models.image_path(field))? else {
        let expected = |field: Field| field.expected("a PNG or JPEG file in Base64");
        let bytes = table.require("data", |field| STANDARD.decode(field.string()?).map_err(|_| expected(field)))?;
        return table.check(Texture::decoded(name, bytes));
    };
    let offset = table.offset_of("file", None);
    Texture::load(name, path).map_err(|cause| Fault { offset, message: format!("{}: {cause}", table.item) })
}

/// They come before the colliders and visuals that name them.
pub fn read_materials(scene: &mut Scene, [textures, materials]: [Vec<Table>; 2], models: &Models) -> Result<(), Fault> {
    let mut images = HashSet::from_iter(scene.textures.iter().map(|own| own.name.clone()));
    for (index, mut table) in textures.into_iter().enumerate() {
        let name = required_name(&mut table, "texture", index, &mut images)?;
        let mut own = texture(&mut table, &name, models)?;
        table.set("cube", &mut own.cube, |field| field.boolean())?;
        table.finish().and(table.check(own.check()))?;
        scene.textures.push(own);
    }
    let mut names = HashSet::from_iter(scene.materials.iter().map(|own| own.name.clone()));
    for (index, mut table) in materials.into_iter().enumerate() {
        let mut own = Material::new(required_name(&mut table, "material", index, &mut names)?);
        table.set("texture", &mut own.texture, |field| field.string())?;
        table.set("repeat", &mut own.repeat, pair)?;
        for (key, wrap) in WRAPS.into_iter().zip(&mut own.wrap) {
            table.set(key, wrap, |field| field.choice(&Wrap::ALL, Wrap::name))?;
        }
        table.properties(&mut own)?;
        table.finish().and(table.check(validate::material(&own, |name| images.contains(name))))?;
        scene.materials.push(own);
    }
    Ok(())
}

fn camera(table: &mut Table, directory: &Directory) -> Result<CameraSensor, Fault> {
    let mut camera = CameraSensor::new(Site::on(table.get("body", |field| directory.bodies.find(field))?));
    table.set("position", &mut camera.site.position, |field| field.vector())?;
    camera.site.rotation = table.rotation()?.unwrap_or_default();
    table.set("looks_at", &mut camera.looks_at, |field| directory.bodies.find(field))?;
    table.set("resolution", &mut camera.resolution, |field| {
        let sides =
            || <[Field; 2]>::try_from(field.items()?).ok().map(|both| both.map(|side| side.integer::<u32>("").ok()));
        let both = sides().and_then(|[width, height]| Some([width?, height?]));
        both.ok_or_else(|| field.expected("two whole numbers, [width, height]"))
    })?;
    table.set("intrinsics", &mut camera.intrinsics, |field| {
        field.numbers::<4>().ok_or_else(|| field.expected("four numbers, [fx, fy, cx, cy]"))
    })?;
    table.properties(&mut camera).map(|()| camera)
}

pub fn read_mounted(scene: &mut Scene, directory: &Directory, [cameras, lights]: [Vec<Table>; 2]) -> Result<(), Fault> {
    let mut names = HashSet::from_iter(scene.cameras.iter().filter_map(|own| own.name.clone()));
    for (index, mut table) in cameras.into_iter().enumerate() {
        table.planar = Planar(false);
        let own = CameraSensor { name: name(&mut table, "camera", index)?, ..camera(&mut table, directory)? };
        table.finish().and(table.check(new_name("camera", &own.name, &mut names).and(scene.check_camera(&own))))?;
        scene.cameras.push(own);
    }
    let mut names = HashSet::from_iter(scene.lights.iter().filter_map(|own| own.name.clone()));
    for (index, mut table) in lights.into_iter().enumerate() {
        table.planar = Planar(false);
        let mut own = Light { name: name(&mut table, "light", index)?, ..Light::new(-scene.settings.up()) };
        table.set("body", &mut own.body, |field| directory.bodies.find(field))?;
        table.properties(&mut own)?;
        table.finish().and(table.check(new_name("light", &own.name, &mut names).and(scene.check_light(&own))))?;
        scene.lights.push(own);
    }
    Ok(())
}

pub fn write_materials(out: &mut Output, scene: &Scene) {
    for texture in &scene.textures {
        out.table("texture");
        out.put("name", &texture.name);
        texture.cube.then(|| out.put("cube", &true));
        out.entry("data", &format!("\"{}\"", STANDARD.encode(texture.encoded())));
    }
    for material in &scene.materials {
        out.table("material");
        out.put("name", &material.name);
        let wraps = WRAPS.into_iter().zip(material.wrap).filter(|own| own.1 != Wrap::Repeat);
        wraps.for_each(|(key, wrap)| out.put(key, &wrap.name().to_string()));
        changed_fields!(out, material, Material::new(""), Material { texture, repeat } and properties);
    }
}

pub fn write_mounted(out: &mut Output, scene: &Scene, names: &Names) {
    let planar = std::mem::take(&mut out.planar);
    if scene.sky != Sky::default() {
        out.text += "\n[sky]\n";
        out.properties(&scene.sky, &Sky::default());
    }
    for camera in &scene.cameras {
        out.table("camera");
        super::sensors::write_frame(out, &camera.site, names);
        camera.looks_at.into_iter().for_each(|body| names.body(out, "looks_at", body));
        camera.resolution.iter().for_each(|sides| out.entry("resolution", &format!("{sides:?}")));
        changed_fields!(out, camera, CameraSensor::new(Site::default()), CameraSensor { name, intrinsics } and properties);
    }
    for light in &scene.lights {
        out.table("light");
        light.body.into_iter().for_each(|body| names.body(out, "body", body));
        changed_fields!(out, light, Light::new(Vec3::NAN), Light { name } and properties);
    }
    out.planar = planar;
}

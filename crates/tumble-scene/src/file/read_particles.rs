//! From TOML to particle systems and sets.

use super::directory::{Directory, Index};
use super::read_shapes::{Shapes, list};
use super::table::{Fault, Field, Table};
use crate::particles::{Interior, MOST_PARTICLES, MOST_SYSTEMS, TOO_MANY};
use crate::validate::{self, label};
use crate::{
    Cloth, Collider, Drain, Emitter, Keyframe, ParticleKind, ParticleSet, ParticleSystem, Pin, Scene, SoftBody,
};
use glam::Vec3;

/// Reads an item's name, which no other of its kind may have.
fn name(table: &mut Table, noun: &str, index: usize, is_taken: impl Fn(&str) -> bool) -> Result<Option<String>, Fault> {
    table.item = label(noun, None, index);
    let name = table.get("name", |field| field.string())?;
    if let Some(name) = &name {
        table.check(validate::require(!is_taken(name), "name", name, &format!("another {noun} has that name")))?;
    }
    table.item = label(noun, name.as_deref(), index);
    Ok(name)
}

/// The tables under a key, which errors name after their parent.
fn children<'a>(table: &mut Table<'a>, key: &'static str) -> Result<Vec<Table<'a>>, Fault> {
    let mut tables = table.tables(key)?;
    tables.iter_mut().for_each(|child| child.item = format!("{}: {key}", table.item));
    Ok(tables)
}

pub fn systems(scene: &mut Scene, tables: Vec<Table>) -> Result<(), Fault> {
    for (index, mut table) in (scene.particle_systems().count()..).zip(tables) {
        let name = name(&mut table, "particle system", index, |name| scene.find_particle_system(name).is_some())?;
        let number = scene.particle_systems().count();
        table.check(validate::require(
            number < MOST_SYSTEMS,
            "their number",
            number + 1,
            "a scene holds 32 particle systems",
        ))?;
        let base = match table.get("spacing", |field| field.number())? {
            Some(spacing) => table.check(
                validate::Range::Positive.number("spacing", spacing).map(|()| ParticleSystem::with_spacing(spacing)),
            )?,
            None => ParticleSystem::new(),
        };
        let mut system = ParticleSystem { name, ..base };
        table.properties(&mut system)?;
        for mut child in children(&mut table, "drain")? {
            let position = child.get("position", |field| field.vector())?.unwrap_or_default();
            let drain = Drain::new(position, child.require("half_extents", |field| field.vector())?);
            system.drains.push(drain.rotation(child.rotation()?.unwrap_or_default()));
            child.finish()?;
        }
        table.finish()?;
        table.check(validate::particle_system(&system, &scene.settings))?;
        scene.add_particle_system(system);
    }
    Ok(())
}

fn vectors(field: Field) -> Result<Vec<Vec3>, Fault> {
    list(field, if field.planar.0 { "two numbers" } else { "three numbers" }, |entry| entry.vector().ok())
}

fn velocities(field: Field) -> Result<Vec<Vec3>, Fault> {
    field.vector().map(|for_all| vec![for_all]).or_else(|_| vectors(field))
}

fn places(field: Field) -> Result<Vec<u32>, Fault> {
    list(field, "a place among the points, counted from 0", |entry| entry.integer("").ok())
}

fn elements<const N: usize>(field: Field) -> Result<Vec<[u32; N]>, Fault> {
    list(field, &format!("a list of {N} places among the points"), |entry| places(entry).ok()?.try_into().ok())
}

fn kind(table: &mut Table) -> Result<ParticleKind, Fault> {
    let word = table.get("kind", |field| field.choice(&["fluid", "granular", "cloth", "soft"], |word| word))?;
    Ok(match word {
        Some("granular") => ParticleKind::Granular,
        Some("cloth") => {
            let mut cloth = Cloth::default();
            table.set("triangles", &mut cloth.triangles, elements::<3>)?;
            table.properties(&mut cloth)?;
            cloth.into()
        }
        Some("soft") => {
            let mut soft = SoftBody::new(table.require("youngs_modulus", |field| field.number())?);
            table.set("tetrahedra", &mut soft.tetrahedra, elements::<4>)?;
            table.properties(&mut soft)?;
            soft.into()
        }
        _ => ParticleKind::Fluid,
    })
}

fn region(table: &mut Table, shapes: &mut Shapes) -> Result<Collider, Fault> {
    let (shape, position, rotation) = shapes.read(table)?;
    table.finish().map(|()| Collider::new(shape).position(position).rotation(rotation))
}

fn emitter(field: Field, directory: &Directory) -> Result<Emitter, Fault> {
    let mut table = field.table().ok_or_else(|| field.expected("a table"))?;
    table.planar = field.planar;
    let mut emitter = Emitter::new(Vec3::ZERO, Vec3::ZERO, 0.0, 0.0);
    emitter.body = table.get("body", |field| directory.bodies.find(field))?;
    table.properties(&mut emitter)?;
    ["direction", "radius", "speed"].into_iter().try_for_each(|key| table.require(key, |_| Ok(())))?;
    table.finish().map(|()| emitter)
}

fn pin(mut table: Table, set: &ParticleSet, directory: &Directory, shapes: &mut Shapes) -> Result<Pin, Fault> {
    let body = table.get("body", |field| directory.bodies.find(field))?;
    if let Some(points) = table.get("points", places)? {
        return table.finish().map(|()| Pin { points, body });
    }
    let within = region(&mut table, shapes)?;
    let interior = table.check(Interior::of(&within, table.planar))?;
    let held = (0..).zip(&set.points).filter(|(_, point)| interior.holds(**point));
    Ok(Pin { points: held.map(|(place, _)| place).collect(), body })
}

/// `made` counts the particles of the whole file, since a few words can fill a large volume.
pub fn sets(scene: &mut Scene, tables: Vec<Table>, shapes: &mut Shapes, made: &mut usize) -> Result<(), Fault> {
    let systems = Index::of("particle system", scene.particle_systems().map(|(handle, system)| (handle, &system.name)));
    let only = scene.particle_systems().next().filter(|_| scene.particle_systems().count() == 1).map(|(only, _)| only);
    let directory = Directory::of(scene);
    for (index, mut table) in (scene.particle_sets().count()..).zip(tables) {
        let name = name(&mut table, "particle set", index, |name| scene.find_particle_set(name).is_some())?;
        let handle = match table.get("system", |field| systems.find(field))?.or(only) {
            Some(handle) => handle,
            None => table.require("system", |field| systems.find(field))?,
        };
        let system = scene.particle_system(handle).cloned().unwrap_or_default();
        let mut set = ParticleSet { name, ..ParticleSet::new(handle, kind(&mut table)?) };
        table.set("points", &mut set.points, vectors)?;
        table.set("velocities", &mut set.velocities, velocities)?;
        table.set("spare", &mut set.spare, |field| field.integer::<usize>("from 0"))?;
        table.properties(&mut set)?;
        table.set("emitter", &mut set.emitter, |field| emitter(field, &directory))?;
        let [fills, sheets, pins] = ["fill", "sheet", "pin"].map(|key| children(&mut table, key));
        table.finish()?;
        let (radius, before) = (set.radius(system.offsets(scene.settings.length_unit)), *made);
        let mut count = |table: &Table, set: &ParticleSet| {
            *made = before.saturating_add(set.count());
            table.check(validate::require(
                *made <= MOST_PARTICLES,
                if set.spare > set.points.len() { "spare" } else { "points" },
                *made,
                TOO_MANY,
            ))
        };
        count(&table, &set)?;
        for mut child in fills? {
            let region = region(&mut child, shapes)?;
            child.check(set.fill(&region, radius, child.planar, before))?;
            count(&child, &set)?;
        }
        for mut child in sheets? {
            let corner = child.require("corner", |field| field.vector())?;
            let sides = child
                .require("sides", |field| vectors(field)?.try_into().map_err(|_| field.expected("two vectors")))?;
            child.finish()?;
            child.check(set.add_sheet(corner, sides, radius, before))?;
            count(&child, &set)?;
        }
        let mut pinned = 0;
        for child in pins? {
            let pin = pin(child, &set, &directory, shapes)?;
            pinned += pin.points.len();
            set.pins.push(pin);
            // Then the check below finds a point that is pinned twice, before more pins fill the memory.
            if pinned > set.points.len() {
                break;
            }
        }
        table.check(validate::particle_set(&set, &system, &scene.settings))?;
        scene.add_particle_set(set);
    }
    Ok(())
}

/// Adds an entry to a keyframe, whose label the table has.
pub fn keyframe_entry(
    mut table: Table,
    scene: &Scene,
    directory: &Directory,
    keyframe: Keyframe,
) -> Result<Keyframe, Fault> {
    let (handle, set) = table.require("set", |field| {
        let handle = directory.particle_sets.find(field)?;
        let set = scene.particle_set(handle).ok().filter(|_| !keyframe.particles.contains_key(&handle));
        Ok((handle, set.ok_or_else(|| field.expected("listed only once"))?))
    })?;
    table.item += &format!(": {}", scene.set_label(handle));
    let (points, velocities) =
        (table.require("points", vectors)?, table.get("velocities", velocities)?.unwrap_or_default());
    table.finish()?;
    table.check(validate::particle_state(set, &points, &velocities, table.planar))?;
    Ok(keyframe.particles(handle, points, velocities))
}

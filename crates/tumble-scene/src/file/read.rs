//! From TOML to a checked scene.

use super::directory::Directory;
use super::node::Entries;
use super::read_colliders::{self, collider};
use super::read_shapes::Shapes;
use super::table::{Fault, Field, Table};
use super::{Library, VERSION, exceptions, looks, read_joints, read_particles, sensors, values};
use crate::property::PlanarForm;
use crate::validate::{self, Planar, label};
use crate::{
    ActuatorKind, Body, BodyHandle, BodyKind, BodyState, Keyframe, Merge, ParticleKind, ParticleSet, SelectiveWake,
};
use crate::{Scene, Sensor, Settings, Sleep, Subject, TextWarning, mass};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

/// Copies of copies grow exponentially, so a short file could otherwise exhaust the memory.
const MOST_COPIED: usize = 1_000_000;
const LONGEST_ASSEMBLY_NAME: usize = 100;

pub fn scene(
    entries: Entries,
    folder: Option<&Path>,
    library: &Library,
    warnings: &mut Vec<TextWarning>,
) -> Result<Scene, Fault> {
    let mut root = Table::root(entries);
    root.get("version", version)?.ok_or_else(|| Fault {
        offset: 0,
        message: format!("the key \"version\" is missing; start the file with: version = {VERSION}"),
    })?;
    let settings = root.get("settings", settings)?.unwrap_or_default();
    root.planar = Planar(settings.planar);
    let mut empty = Scene::with_settings(settings);
    root.set("sky", &mut empty.sky, looks::sky)?;
    let mut shapes = Shapes::new(folder, library);
    let mut made = Made::default();
    let declared = shapes.models.count_copies(&root).and_then(|()| shapes.declare(root.tables("shape")?));
    let scene = declared.and_then(|()| contents(root, empty, &mut shapes, &mut made));
    warnings.append(&mut shapes.models.warnings);
    let scene = scene?;
    // Items were checked as they were read, but placing them has since moved and renamed them.
    if let Some(&(_, first)) = made.assemblies.first() {
        scene.validate().map_err(|cause| {
            let message = cause.to_string();
            let holder = made.assemblies.iter().find(|(name, _)| message.contains(&format!("\"{name}/")));
            Fault { offset: holder.map_or(first, |&(_, offset)| offset), message }
        })?;
    }
    Ok(scene)
}

/// Adds the items of some tables to a valid scene, as if they ended its file.
pub fn more(scene: Scene, entries: Entries) -> Result<Scene, Fault> {
    let mut root = Table::root(entries);
    root.planar = Planar(scene.settings.planar);
    let mut made = Made { earlier_joints: scene.joints().count(), ..Made::default() };
    contents(root, scene, &mut Shapes::new(Some(Path::new("")), &Library::new()), &mut made)
}

/// What the file has made so far: items, by placing assemblies, and particles.
#[derive(Default)]
struct Made {
    copied: usize,
    particles: usize,
    /// Those of the scene that the tables are added to, after which errors number theirs.
    earlier_joints: usize,
    /// The name and the offset of each in the last list to be finished, which in the end is the outermost.
    assemblies: Vec<(String, usize)>,
}

/// Adds the items of the file or of an assembly.
fn contents(mut table: Table, mut scene: Scene, shapes: &mut Shapes, made: &mut Made) -> Result<Scene, Fault> {
    let keys = ["collider", "body", "assembly", "joint", "actuator", "imu", "keyframe"];
    let [colliders, bodies, assemblies, joints, actuators, imus, keyframes] = keys.map(|key| table.tables(key));
    let [systems, sets, visuals] = ["particle_system", "particles", "visual"].map(|key| table.tables(key));
    let [exclusions, pairs, sites, sensors, effectors] =
        ["exclusion", "contact_pair", "site", "sensor", "effector"].map(|key| table.tables(key));
    let [textures, materials, cameras, lights] =
        ["texture", "material", "camera", "light"].map(|key| table.tables(key));
    table.finish()?;
    looks::read_materials(&mut scene, [textures?, materials?], &shapes.models)?;
    for (index, table) in colliders?.into_iter().enumerate() {
        let loose = collider(table, index, None, (&mut scene, shapes))?;
        scene.add_collider(loose);
    }
    let visuals = read_colliders::visuals(visuals?, "", &mut scene, shapes)?;
    scene.visuals.extend(visuals);
    let mut names = HashSet::from_iter(scene.bodies().filter_map(|(_, body)| body.name.clone()));
    for (index, table) in bodies?.into_iter().enumerate() {
        let own = body(table, index, &mut scene, &mut names, shapes)?;
        scene.add_body(own);
    }
    place_assemblies(&mut scene, assemblies?, names, shapes, made)?;
    read_particles::systems(&mut scene, systems?)?;
    read_particles::sets(&mut scene, sets?, shapes, &mut made.particles)?;
    let mut directory = Directory::of(&scene);
    read_joints::joints(&mut scene, &mut directory, made.earlier_joints, joints?, actuators?)?;
    read_joints::imus(&mut scene, &directory, imus?)?;
    exceptions::read_exclusions(&mut scene, &directory, exclusions?)?;
    exceptions::read_pairs(&mut scene, pairs?)?;
    sensors::read_sites(&mut scene, &directory, sites?)?;
    sensors::read_sensors(&mut scene, &directory, sensors?)?;
    super::effectors::read(&mut scene, &directory, effectors?)?;
    looks::read_mounted(&mut scene, &directory, [cameras?, lights?])?;
    let (mut names, links) = (HashSet::new(), scene.links());
    for (index, mut table) in keyframes?.into_iter().enumerate() {
        table.item = label("keyframe", None, index);
        let name = table.require("name", |field| field.string())?;
        table.check(validate::require(names.insert(name.clone()), "name", &name, "another keyframe has that name"))?;
        table.item = label("keyframe", Some(&name), index);
        let own = keyframe(table, &scene, &directory, &links)?;
        let merged = scene.keyframes.entry(name).or_default();
        merged.states.extend(own.states);
        merged.axes.extend(own.axes);
        merged.commands.extend(own.commands);
        merged.particles.extend(own.particles);
    }
    Ok(scene)
}

/// `bodies` holds the names that are taken.
fn place_assemblies(
    scene: &mut Scene,
    tables: Vec<Table>,
    bodies: HashSet<String>,
    shapes: &mut Shapes,
    made: &mut Made,
) -> Result<(), Fault> {
    let implied = HashSet::<&str>::from_iter(bodies.iter().filter_map(|name| Some(name.split_once('/')?.0)));
    let (mut placed, mut offsets) = (HashMap::<String, Rc<Scene>>::new(), Vec::new());
    for (index, mut table) in tables.into_iter().enumerate() {
        table.item = label("assembly", None, index);
        let name = table.require("name", |field| field.string())?;
        let is_plain = !name.is_empty() && !name.contains('/') && name.len() <= LONGEST_ASSEMBLY_NAME;
        table.check(validate::require(is_plain, "name", &name, "it must have 1 to 100 bytes, and no slash"))?;
        let is_new = !placed.contains_key(&name) && !implied.contains(name.as_str());
        table.check(validate::require(is_new, "name", &name, "another assembly has that name"))?;
        table.item = label("assembly", Some(&name), index);
        let position = table.get("position", |field| field.vector())?.unwrap_or_default();
        let turn = table.rotation()?.unwrap_or_default();
        table.check(table.planar.pose(position, turn))?;
        let original = table.get("copy", |field| {
            placed.get(&field.string()?).cloned().ok_or_else(|| field.expected("an earlier assembly beside this one"))
        })?;
        let (offset, item) = (table.offset_of("name", None), table.item.clone());
        let held = match original {
            Some(original) => table.finish().map(|()| original)?,
            None => {
                let nodes = nodes(&mut table, &scene.settings, shapes)?;
                Rc::new(contents(table, nodes, shapes, made)?)
            }
        };
        made.copied += items(&held);
        if made.copied > MOST_COPIED {
            return Err(Fault { offset, message: format!("{item}: assemblies make more than {MOST_COPIED} items") });
        }
        scene.place(&name, &held, (position, turn.normalize()));
        if scene.particle_systems().count() > crate::particles::MOST_SYSTEMS {
            return Err(Fault { offset, message: format!("{item}: assemblies make more than 32 particle systems") });
        }
        offsets.push((name.clone(), offset));
        placed.insert(name, held);
    }
    made.assemblies = offsets;
    Ok(())
}

/// What a copy costs. An item with a long name or long lists counts as several.
fn items(scene: &Scene) -> usize {
    let named = |name: Option<&str>| 1 + name.map_or(0, str::len) / 256;
    let of_set = |set: &ParticleSet| {
        let elements = match &set.kind {
            ParticleKind::Cloth(cloth) => cloth.triangles.len(),
            ParticleKind::Soft(soft) => soft.tetrahedra.len(),
            _ => 0,
        };
        let pinned = set.pins.iter().map(|pin| 1 + pin.points.len()).sum::<usize>();
        named(set.name.as_deref()) + set.count() + (elements + pinned) / 16
    };
    let listed = |sensor: &Sensor| if let Subject::Bodies(bodies) = &sensor.subject { bodies.len() } else { 0 };
    let entries = |each: &Keyframe| {
        let particles = each.particle_sets().map(|(_, points, _)| 1 + points.len() / 16).sum::<usize>();
        each.states.len() + each.axes.len() + each.commands.len() + particles
    };
    let counts: [usize; _] = [
        scene.bodies().map(|(_, body)| named(body.name.as_deref())).sum(),
        scene.colliders().map(|(.., collider)| named(collider.name.as_deref())).sum(),
        scene
            .joints()
            .map(|(_, joint)| {
                named(joint.name.as_deref()) + (joint.kind.terms().len() + 4 * joint.kind.sheaves().len()) / 16
            })
            .sum(),
        scene.actuators.iter().map(|actuator| named(actuator.name.as_deref())).sum(),
        scene.effectors.iter().map(|own| named(own.name.as_deref()) + own.joints.len()).sum(),
        scene.imus.iter().map(|imu| named(imu.name.as_deref())).sum(),
        scene.sites.iter().map(|site| named(site.name.as_deref())).sum(),
        scene.sensors.iter().map(|sensor| named(sensor.name.as_deref()) + listed(sensor)).sum(),
        scene.keyframes().map(|(name, keyframe)| named(Some(name)) + entries(keyframe)).sum(),
        scene.particle_sets().map(|(_, set)| of_set(set)).sum(),
        scene.exclusions.iter().map(|exclusion| exclusion.bodies.len().max(1)).sum(),
        scene.contact_pairs.len() + scene.shapes().count() - scene.colliders().count(),
        scene.cameras.len() + scene.lights.len() + scene.materials.len() + scene.textures.len(),
    ];
    counts.iter().sum()
}

/// The bodies of an assembly's model, if it has one.
fn nodes(table: &mut Table, settings: &Settings, shapes: &mut Shapes) -> Result<Scene, Fault> {
    let mut scene = Scene::with_settings(settings.clone());
    let Some(path) = table.get("file", |field| shapes.models.path(field))? else { return Ok(scene) };
    let kind = table.get("kind", body_kind)?.unwrap_or(BodyKind::Dynamic);
    for mut body in shapes.models.bodies(table, &path)?.iter().cloned() {
        body.kind = kind;
        for collider in &mut body.colliders {
            table.properties(collider)?;
            table.check(validate::collider(collider, Some(kind), table.planar))?;
        }
        table.check(validate::pose(body.position, body.rotation))?;
        table.check(mass::of_body(&body, &Vec::from_iter(&body.colliders), settings))?;
        scene.add_body(body);
    }
    Ok(scene)
}

fn keyframe(
    mut table: Table,
    scene: &Scene,
    directory: &Directory,
    links: &HashSet<BodyHandle>,
) -> Result<Keyframe, Fault> {
    let (states, axes, commands) = (table.tables("state")?, table.tables("axis")?, table.tables("command")?);
    let particles = table.tables("particles")?;
    table.finish()?;
    let mut keyframe = Keyframe::new();
    for mut entry in states {
        entry.item = table.item.clone();
        let (handle, body) = entry.require("body", |field| {
            let handle = directory.bodies.find(field)?;
            let body = scene.body(handle).ok().filter(|_| !keyframe.states.contains_key(&handle));
            Ok((handle, body.ok_or_else(|| field.expected("listed only once"))?))
        })?;
        entry.item += &format!(": {}", scene.body_label(handle));
        let mut state = BodyState::of(body);
        entry.set("position", &mut state.position, |field| field.vector())?;
        state.rotation = entry.rotation()?.unwrap_or(state.rotation);
        entry.set("linear_velocity", &mut state.linear_velocity, |field| field.vector())?;
        entry.set("angular_velocity", &mut state.angular_velocity, |field| field.vector_as(PlanarForm::Angular))?;
        entry.finish()?;
        entry.check(validate::state(&state, body.kind, entry.planar).and(validate::posable(handle, links)))?;
        keyframe = keyframe.body(handle, state);
    }
    for mut entry in axes {
        entry.item = table.item.clone();
        let axis = directory.axis(&mut entry)?;
        entry.item += &format!(": {}", scene.axis_label(axis));
        let [mut position, mut velocity] = [0.0; 2];
        entry.set_numbers([("position", &mut position), ("velocity", &mut velocity)])?;
        entry.finish()?;
        let is_new = !keyframe.axes.contains_key(&axis);
        entry.check(validate::require(is_new, "joint", format_args!("repeated"), "an axis is listed only once"))?;
        entry.check(validate::axis_state(scene, axis, [position, velocity]))?;
        keyframe = keyframe.axis(axis, position, velocity);
    }
    for mut entry in commands {
        entry.item = table.item.clone();
        let axis = directory.axis(&mut entry)?;
        entry.item += &format!(": {}", scene.axis_label(axis));
        let kind = entry.require("kind", |field| field.choice(&ActuatorKind::ALL, ActuatorKind::name))?;
        let value = entry.require("value", |field| field.number())?;
        entry.finish()?;
        let is_new = !keyframe.commands.contains_key(&(axis, kind));
        entry.check(validate::require(is_new, "kind", format_args!("repeated"), "a command is listed only once"))?;
        entry.check(validate::command(scene, axis, value))?;
        keyframe = keyframe.command(axis, kind, value);
    }
    for mut entry in particles {
        entry.item = table.item.clone();
        keyframe = read_particles::keyframe_entry(entry, scene, directory, keyframe)?;
    }
    Ok(keyframe)
}

fn version(field: Field) -> Result<(), Fault> {
    match field.integer::<i64>("from 1")? {
        1..=VERSION => Ok(()),
        _ => Err(field.expected(&format!("{VERSION} for this release of Tumble; a later file needs a later release"))),
    }
}

fn settings(field: Field) -> Result<Settings, Fault> {
    let mut table = field.table().ok_or_else(|| field.expected("a table, [settings]"))?;
    let mut settings = Settings::default();
    table.set("planar", &mut settings.planar, |field| field.boolean())?;
    table.planar = Planar(settings.planar);
    table.properties(&mut settings)?;
    table.finish()?;
    for key in Settings::PROPERTIES.iter().map(|property| property.name) {
        table.get(key, |_| Ok(()))?.into_iter().for_each(|()| settings.mark_set(key));
    }
    table.check(validate::settings(&settings))?;
    Ok(settings)
}

fn body(
    mut table: Table,
    index: usize,
    scene: &mut Scene,
    names: &mut HashSet<String>,
    shapes: &mut Shapes,
) -> Result<Body, Fault> {
    let (mut body, settings) = (Body::dynamic(), &scene.settings);
    table.item = label("body", None, index);
    table.set("name", &mut body.name, |field| field.string())?;
    table.check(validate::unique_name(&body, names))?;
    table.item = label("body", body.name.as_deref(), index);
    table.set("kind", &mut body.kind, body_kind)?;
    body.rotation = table.rotation()?.unwrap_or(body.rotation);
    table.properties(&mut body)?;
    for (key, damping) in values::dampings(&mut body).into_iter().filter(|_| settings.like_bullet) {
        let plain = table.get(key, |field| Ok(field.number().ok()))?.flatten();
        *damping = plain.filter(|&own| own != 0.0).map_or(*damping, crate::Damping::Fraction);
    }
    let usual_wake = settings.selective_wake.unwrap_or(SelectiveWake::off());
    table.set("selective_wake", &mut body.selective_wake, |field| {
        values::rule(field, usual_wake, SelectiveWake::enabled)
    })?;
    table.set("sleep", &mut body.sleep, |field| values::rule(field, settings.sleep, Sleep::enabled))?;
    table.set("merge", &mut body.merge, |field| values::rule(field, settings.merge, Merge::enabled))?;
    let (colliders, visuals) = (table.tables("collider")?, table.tables("visual")?);
    table.finish()?;
    body.visuals = read_colliders::visuals(visuals, &format!("{}: ", table.item), scene, shapes)?;
    table.check(validate::body(&body, table.planar))?;
    for (index, child) in colliders.into_iter().enumerate() {
        body.colliders.push(collider(child, index, Some((&table.item, body.kind)), (scene, shapes))?);
    }
    let colliders = Vec::from_iter(&body.colliders);
    table.check(crate::character::check(&body, &colliders))?;
    table.check(validate::varied_body(&body, &colliders).and(mass::of_body(&body, &colliders, &scene.settings)))?;
    Ok(body)
}

fn body_kind(field: Field) -> Result<BodyKind, Fault> {
    field.choice(&[BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed], BodyKind::name)
}

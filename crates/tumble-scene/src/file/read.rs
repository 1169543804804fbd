//! From TOML to a checked scene.

use super::directory::Directory;
use super::read_shapes::Shapes;
use super::table::{Fault, Field, Table};
use super::{Library, VERSION, exceptions, media, read_joints, read_particles, rest, sensors, soft};
use crate::soft::OWN_KEYS;
use crate::validate::{self, Planar, label};
use crate::{ActuatorKind, Merge, ParticleCoupling, Scene, Sensor, Settings, Sleep, Subject, Visual, mass};
use crate::{Body, BodyHandle, BodyKind, BodyState, Collider, CombineRule, Damping, FrictionModel, Keyframe};
use crate::{ContactModel, FrictionCone, Integrator, ParticleKind, ParticleSet, TextWarning};
use glam::{Mat3, Vec3};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use toml::de::DeTable;

/// Copies of copies grow exponentially, so a short file could otherwise exhaust the memory.
const MOST_COPIED: usize = 1_000_000;
const LONGEST_ASSEMBLY_NAME: usize = 100;

pub fn scene(
    text: &str,
    folder: Option<&Path>,
    library: &Library,
    warnings: &mut Vec<TextWarning>,
) -> Result<Scene, Fault> {
    let document = DeTable::parse(text).map_err(|error| Fault {
        offset: error.span().map_or(0, |span| span.start),
        message: format!("not valid TOML: {}", error.message()),
    })?;
    let mut root = Table::root(text, document.get_ref());
    root.get("version", version)?.ok_or_else(|| Fault {
        offset: 0,
        message: format!("the key \"version\" is missing; start the file with: version = {VERSION}"),
    })?;
    let settings = root.get("settings", settings)?.unwrap_or_default();
    root.planar = Planar(settings.planar);
    let mut shapes = Shapes::new(folder, library);
    let mut made = Made::default();
    let declared = shapes.models.count_copies(&root).and_then(|()| shapes.declare(root.tables("shape")?));
    let scene = declared.and_then(|()| contents(root, Scene::with_settings(settings), &mut shapes, &mut made));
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

/// What the file has made so far: items, by placing assemblies, and particles.
#[derive(Default)]
struct Made {
    copied: usize,
    particles: usize,
    /// The name and the offset of each in the last list to be finished, which in the end is the outermost.
    assemblies: Vec<(String, usize)>,
}

/// Adds the items of the file or of an assembly.
fn contents(mut table: Table, mut scene: Scene, shapes: &mut Shapes, made: &mut Made) -> Result<Scene, Fault> {
    let keys = ["collider", "body", "assembly", "joint", "actuator", "imu", "keyframe"];
    let [colliders, bodies, assemblies, joints, actuators, imus, keyframes] = keys.map(|key| table.tables(key));
    let [systems, sets, visuals] = ["particle_system", "particles", "visual"].map(|key| table.tables(key));
    let [exclusions, pairs, sites, sensors] =
        ["exclusion", "contact_pair", "site", "sensor"].map(|key| table.tables(key));
    table.finish()?;
    for (index, table) in colliders?.into_iter().enumerate() {
        scene.add_collider(collider(table, index, None, shapes)?);
    }
    for (index, table) in visuals?.into_iter().enumerate() {
        scene.visuals.push(visual(table, label("visual", None, index), shapes)?);
    }
    let mut names = HashSet::from_iter(scene.bodies().filter_map(|(_, body)| body.name.clone()));
    for (index, table) in bodies?.into_iter().enumerate() {
        scene.add_body(body(table, index, &scene.settings, &mut names, shapes)?);
    }
    place_assemblies(&mut scene, assemblies?, names, shapes, made)?;
    read_particles::systems(&mut scene, systems?)?;
    read_particles::sets(&mut scene, sets?, shapes, &mut made.particles)?;
    let mut directory = Directory::of(&scene);
    read_joints::joints(&mut scene, &mut directory, joints?, actuators?)?;
    read_joints::imus(&mut scene, &directory, imus?)?;
    exceptions::read_exclusions(&mut scene, &directory, exclusions?)?;
    exceptions::read_pairs(&mut scene, pairs?)?;
    sensors::read_sites(&mut scene, &directory, sites?)?;
    sensors::read_sensors(&mut scene, &directory, sensors?)?;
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
    let entries = |each: &Keyframe| each.states.len() + each.axes.len() + each.commands.len();
    let counts: [usize; _] = [
        scene.bodies().map(|(_, body)| named(body.name.as_deref())).sum(),
        scene.colliders().map(|(.., collider)| named(collider.name.as_deref())).sum(),
        scene.joints().map(|(_, joint)| named(joint.name.as_deref()) + joint.kind.terms().len() / 16).sum(),
        scene.actuators.iter().map(|actuator| named(actuator.name.as_deref())).sum(),
        scene.imus.iter().map(|imu| named(imu.name.as_deref())).sum(),
        scene.sites.iter().map(|site| named(site.name.as_deref())).sum(),
        scene.sensors.iter().map(|sensor| named(sensor.name.as_deref()) + listed(sensor)).sum(),
        scene.keyframes().map(|(name, keyframe)| named(Some(name)) + entries(keyframe)).sum(),
        scene.particle_sets().map(|(_, set)| of_set(set)).sum(),
        scene.exclusions.iter().map(|exclusion| exclusion.bodies.len().max(1)).sum(),
        scene.contact_pairs.len() + scene.all_visuals().count(),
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
            material(table, collider)?;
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
        entry.set("angular_velocity", &mut state.angular_velocity, |field| field.vector())?;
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
    table.set("substeps", &mut settings.substeps, |field| field.integer::<u32>("from 1 to 1024"))?;
    table.set("gravity", &mut settings.gravity, |field| field.vector())?;
    table.set("contact_model", &mut settings.contact_model, |field| {
        field.choice(&ContactModel::ALL, ContactModel::name)
    })?;
    table.set("cone", &mut settings.cone, |field| field.choice(&FrictionCone::ALL, FrictionCone::name))?;
    table.set("integrator", &mut settings.integrator, |field| field.choice(&Integrator::ALL, Integrator::name))?;
    table.set("friction_model", &mut settings.friction_model, |field| {
        field.choice(&[FrictionModel::Coulomb, FrictionModel::Simplified], FrictionModel::name)
    })?;
    table.set("friction_combine", &mut settings.friction_combine, combine_rule)?;
    table.set("restitution_combine", &mut settings.restitution_combine, combine_rule)?;
    table.set("contact_frequency", &mut settings.contact_frequency, |field| field.number())?;
    table.set("particle_density", &mut settings.particle_density, |field| field.number())?;
    table.set("sleep", &mut settings.sleep, |field| rest::sleep(field, Sleep::off()))?;
    table.set("selective_wake", &mut settings.selective_wake, rest::selective_wake)?;
    table.set("merge", &mut settings.merge, |field| rest::merge(field, Merge::off()))?;
    table.set("water", &mut settings.water, media::water)?;
    table.set("air", &mut settings.air, media::air)?;
    table.set_numbers([
        ("time_step", &mut settings.time_step),
        ("length_unit", &mut settings.length_unit),
        ("impratio", &mut settings.impratio),
        ("contact_damping_ratio", &mut settings.contact_damping_ratio),
        ("max_push_speed", &mut settings.max_push_speed),
        ("contact_slop", &mut settings.contact_slop),
        ("contact_margin", &mut settings.contact_margin),
        ("contact_recycling", &mut settings.contact_recycling),
        ("restitution_threshold", &mut settings.restitution_threshold),
    ])?;
    table.finish()?;
    for key in Settings::KEYS {
        table.get(key, |_| Ok(()))?.into_iter().for_each(|()| settings.mark_set(key));
    }
    table.check(validate::settings(&settings))?;
    Ok(settings)
}

fn body(
    mut table: Table,
    index: usize,
    settings: &Settings,
    names: &mut HashSet<String>,
    shapes: &mut Shapes,
) -> Result<Body, Fault> {
    let mut body = Body::dynamic();
    table.item = label("body", None, index);
    table.set("name", &mut body.name, |field| field.string())?;
    table.check(validate::unique_name(&body, names))?;
    table.item = label("body", body.name.as_deref(), index);
    table.set("kind", &mut body.kind, body_kind)?;
    table.set("enabled", &mut body.enabled, |field| field.boolean())?;
    body.rotation = table.rotation()?.unwrap_or(body.rotation);
    for (key, target) in [
        ("position", &mut body.position),
        ("linear_velocity", &mut body.linear_velocity),
        ("angular_velocity", &mut body.angular_velocity),
        ("force", &mut body.force),
        ("linear_factor", &mut body.linear_factor),
        ("angular_factor", &mut body.angular_factor),
    ] {
        table.set(key, target, |field| field.vector())?;
    }
    table.set("mass", &mut body.mass, |field| field.number())?;
    table.set("center_of_mass", &mut body.center_of_mass, |field| field.vector())?;
    table.set("inertia", &mut body.inertia, inertia)?;
    table.set("added_mass", &mut body.added_mass, media::added_mass)?;
    table.set("sleep", &mut body.sleep, |field| rest::sleep(field, settings.sleep))?;
    table.set("merge", &mut body.merge, |field| rest::merge(field, settings.merge))?;
    table.set("linear_damping", &mut body.linear_damping, damping)?;
    table.set("angular_damping", &mut body.angular_damping, damping)?;
    table.set("gravity_scale", &mut body.gravity_scale, |field| field.number())?;
    table.set("dominance", &mut body.dominance, |field| field.integer::<i8>("from -128 to 127"))?;
    table.set("ccd", &mut body.ccd, |field| field.boolean())?;
    table.set("ccd_radius", &mut body.ccd_radius, |field| field.number())?;
    table.set("ccd_threshold", &mut body.ccd_threshold, |field| field.number())?;
    table.set("particle_coupling", &mut body.particle_coupling, |field| {
        field.choice(
            &[ParticleCoupling::TwoWay, ParticleCoupling::OneWay, ParticleCoupling::None],
            ParticleCoupling::name,
        )
    })?;
    let (colliders, visuals) = (table.tables("collider")?, table.tables("visual")?);
    table.finish()?;
    for (index, child) in visuals.into_iter().enumerate() {
        body.visuals.push(visual(child, format!("{}: {}", table.item, label("visual", None, index)), shapes)?);
    }
    table.check(validate::body(&body, table.planar))?;
    for (index, child) in colliders.into_iter().enumerate() {
        body.colliders.push(collider(child, index, Some((&table.item, body.kind)), shapes)?);
    }
    table.check(mass::of_body(&body, &Vec::from_iter(&body.colliders), settings))?;
    Ok(body)
}

fn collider(
    mut table: Table,
    index: usize,
    parent: Option<(&str, BodyKind)>,
    shapes: &mut Shapes,
) -> Result<Collider, Fault> {
    let owner = parent.map_or(String::new(), |(body, _)| format!("{body}: "));
    table.item = owner.clone() + &label("collider", None, index);
    let name = table.get("name", |field| field.string())?;
    table.item = owner + &label("collider", name.as_deref(), index);
    let (shape, position, rotation) = shapes.read(&mut table)?;
    let mut collider = Collider { name, position, rotation, ..Collider::new(shape) };
    material(&mut table, &mut collider)?;
    table.set("surface_velocity", &mut collider.surface_velocity, |field| field.vector())?;
    table.set("color", &mut collider.color, color)?;
    table.finish()?;
    table.check(validate::collider(&collider, parent.map(|(_, kind)| kind), table.planar))?;
    Ok(collider)
}

fn visual(mut table: Table, item: String, shapes: &mut Shapes) -> Result<Visual, Fault> {
    (table.item, table.planar) = (item, Planar(false));
    let (shape, position, rotation) = shapes.read(&mut table)?;
    let visual = Visual { shape, position, rotation, color: table.get("color", color)? };
    table.finish()?;
    table.check(validate::visual(&visual))?;
    Ok(visual)
}

fn material(table: &mut Table, collider: &mut Collider) -> Result<(), Fault> {
    table.set("density", &mut collider.density, |field| field.number())?;
    table.set("friction", &mut collider.friction, |field| field.number())?;
    table.set("restitution", &mut collider.restitution, |field| field.number())?;
    table.set("friction_combine", &mut collider.friction_combine, combine_rule)?;
    table.set("restitution_combine", &mut collider.restitution_combine, combine_rule)?;
    table.set("rolling_resistance", &mut collider.rolling_resistance, |field| field.number())?;
    table.set("priority", &mut collider.priority, |field| field.integer::<i8>("from -128 to 127"))?;
    table.set("lubricated", &mut collider.lubricated, |field| field.boolean())?;
    table.set("collision", &mut collider.collision, |field| field.boolean())?;
    table.set("buoyancy", &mut collider.buoyancy, |field| field.boolean())?;
    table.set_numbers([
        ("drag", &mut collider.drag),
        ("lift", &mut collider.lift),
        ("skin_drag", &mut collider.skin_drag),
        ("solmix", &mut collider.solmix),
        ("margin", &mut collider.margin),
        ("spinning_friction", &mut collider.spinning_friction),
        ("rolling_friction", &mut collider.rolling_friction),
    ])?;
    table.set("condim", &mut collider.condim, soft::condim)?;
    soft::read(table, OWN_KEYS, &mut collider.softness)?;
    table.set("groups", &mut collider.collision_groups.memberships, groups)?;
    table.set("collides_with", &mut collider.collision_groups.filter, groups)?;
    table.set("solver_groups", &mut collider.solver_groups.memberships, groups)?;
    table.set("pushes", &mut collider.solver_groups.filter, groups)?;
    table.set("rest_offset", &mut collider.rest_offset, |field| field.number())?;
    table.set("contact_offset", &mut collider.contact_offset, |field| field.number())?;
    table.set("sensor", &mut collider.sensor, |field| field.boolean())
}

fn color(field: Field) -> Result<[f32; 4], Fault> {
    let opaque = || field.numbers().map(|[red, green, blue]| [red, green, blue, 1.0]);
    field.numbers().or_else(opaque).ok_or_else(|| field.expected("3 or 4 numbers: red, green, blue and opacity"))
}

fn body_kind(field: Field) -> Result<BodyKind, Fault> {
    field.choice(&[BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed], BodyKind::name)
}

fn combine_rule(field: Field) -> Result<CombineRule, Fault> {
    field.choice(&[CombineRule::Average, CombineRule::Min, CombineRule::Multiply, CombineRule::Max], CombineRule::name)
}

fn inertia(field: Field) -> Result<Mat3, Fault> {
    let full = || {
        let rows: Option<Vec<[f32; 3]>> = field.items()?.into_iter().map(Field::numbers).collect();
        Some(Mat3::from_cols_array_2d(&rows?.try_into().ok()?).transpose())
    };
    let moment = field.number().ok().filter(|_| field.planar.0).map(Vec3::splat);
    let diagonal = moment.or(field.numbers().map(Vec3::from_array)).map(Mat3::from_diagonal);
    let what = if field.planar.0 { "a number" } else { "three principal moments, or three rows of three numbers" };
    diagonal.or_else(full).ok_or_else(|| field.expected(what))
}

fn damping(field: Field) -> Result<Damping, Fault> {
    let Some(mut table) = field.table() else {
        return field.number().map(Damping::Rate).map_err(|_| field.expected("a rate in 1/s, or { fraction = 0.5 }"));
    };
    let fraction = table.require("fraction", |field| field.number())?;
    table.finish()?;
    Ok(Damping::Fraction(fraction))
}

pub fn groups(field: Field) -> Result<u32, Fault> {
    let expected = || field.expected("a list of group numbers from 0 to 31");
    field.items().ok_or_else(expected)?.into_iter().try_fold(0, |mask, item| {
        let bit = item.integer("").ok().and_then(|group| 1u32.checked_shl(group));
        Ok(mask | bit.ok_or_else(expected)?)
    })
}

//! From TOML to a checked scene.

use super::VERSION;
use super::table::{Fault, Field, Table};
use crate::validate::{self, label};
use crate::{Body, BodyHandle, BodyKind, BodyState, Collider, CombineRule, Damping, FrictionModel, Keyframe};
use crate::{Scene, Settings, Shape, mass};
use glam::{Mat3, Quat, Vec3};
use std::collections::HashSet;
use toml::de::DeTable;

pub fn scene(text: &str) -> Result<Scene, Fault> {
    let document = DeTable::parse(text).map_err(|error| Fault {
        offset: error.span().map_or(0, |span| span.start),
        message: format!("not valid TOML: {}", error.message()),
    })?;
    let mut root = Table::root(text, document.get_ref());
    root.get("version", version)?.ok_or_else(|| Fault {
        offset: 0,
        message: format!("the key \"version\" is missing; start the file with: version = {VERSION}"),
    })?;
    let mut scene = Scene::with_settings(root.get("settings", settings)?.unwrap_or_default());
    let (colliders, bodies, keyframes) = (root.tables("collider")?, root.tables("body")?, root.tables("keyframe")?);
    root.finish()?;
    for (index, table) in colliders.into_iter().enumerate() {
        scene.add_collider(collider(table, index, None)?);
    }
    let mut names = HashSet::new();
    for (index, table) in bodies.into_iter().enumerate() {
        scene.add_body(body(table, index, &scene.settings, &mut names)?);
    }
    for (index, table) in keyframes.into_iter().enumerate() {
        let (name, keyframe) = keyframe(table, index, &scene)?;
        scene.set_keyframe(name, keyframe);
    }
    Ok(scene)
}

fn keyframe(mut table: Table, index: usize, scene: &Scene) -> Result<(String, Keyframe), Fault> {
    table.item = label("keyframe", None, index);
    let name = table.require("name", |field| field.string())?;
    let is_new = scene.keyframes().all(|(taken, _)| taken != name);
    table.check(validate::require(is_new, "name", &name, "another keyframe has that name"))?;
    table.item = label("keyframe", Some(&name), index);
    let states = table.tables("state")?;
    table.finish()?;
    let bodies = Vec::from_iter(scene.bodies());
    let mut keyframe = Keyframe::new();
    for mut entry in states {
        entry.item = table.item.clone();
        let (handle, body) = entry.require("body", |field| listed_body(field, &bodies, &keyframe))?;
        entry.item += &format!(": {}", label("body", body.name.as_deref(), handle.index()));
        let mut state = BodyState::of(body);
        entry.set("position", &mut state.position, |field| field.vector())?;
        entry.set("rotation", &mut state.rotation, rotation)?;
        entry.set("linear_velocity", &mut state.linear_velocity, |field| field.vector())?;
        entry.set("angular_velocity", &mut state.angular_velocity, |field| field.vector())?;
        entry.finish()?;
        entry.check(validate::state(&state, body.kind))?;
        keyframe = keyframe.body(handle, state);
    }
    Ok((name, keyframe))
}

fn listed_body<'a>(
    field: Field,
    bodies: &[(BodyHandle, &'a Body)],
    so_far: &Keyframe,
) -> Result<(BodyHandle, &'a Body), Fault> {
    let found = match field.string() {
        Ok(name) => bodies.iter().find(|(_, body)| body.name.as_ref() == Some(&name)),
        Err(_) => field.integer::<usize>("").ok().and_then(|index| bodies.get(index)),
    };
    match found {
        None => Err(field.expected("the name of a body, or its number from 0")),
        Some((handle, _)) if so_far.states.contains_key(handle) => Err(field.expected("listed only once")),
        Some(&found) => Ok(found),
    }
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
    table.set("substeps", &mut settings.substeps, |field| field.integer::<u32>("from 1 to 1024"))?;
    table.set("gravity", &mut settings.gravity, |field| field.vector())?;
    table.set("friction_model", &mut settings.friction_model, |field| {
        field.choice(&[FrictionModel::Coulomb, FrictionModel::Simplified], FrictionModel::name)
    })?;
    table.set("friction_combine", &mut settings.friction_combine, combine_rule)?;
    table.set("restitution_combine", &mut settings.restitution_combine, combine_rule)?;
    table.set("contact_frequency", &mut settings.contact_frequency, |field| field.number())?;
    for (key, target) in [
        ("time_step", &mut settings.time_step),
        ("length_unit", &mut settings.length_unit),
        ("contact_damping_ratio", &mut settings.contact_damping_ratio),
        ("max_push_speed", &mut settings.max_push_speed),
        ("contact_slop", &mut settings.contact_slop),
        ("contact_margin", &mut settings.contact_margin),
        ("contact_recycling", &mut settings.contact_recycling),
        ("restitution_threshold", &mut settings.restitution_threshold),
    ] {
        table.set(key, target, |field| field.number())?;
    }
    table.finish()?;
    table.check(validate::settings(&settings))?;
    Ok(settings)
}

fn body(mut table: Table, index: usize, settings: &Settings, names: &mut HashSet<String>) -> Result<Body, Fault> {
    let mut body = Body::dynamic();
    table.item = label("body", None, index);
    table.set("name", &mut body.name, |field| field.string())?;
    table.check(validate::unique_name(&body, names))?;
    table.item = label("body", body.name.as_deref(), index);
    table.set("kind", &mut body.kind, |field| {
        field.choice(&[BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed], BodyKind::name)
    })?;
    table.set("enabled", &mut body.enabled, |field| field.boolean())?;
    table.set("rotation", &mut body.rotation, rotation)?;
    for (key, target) in [
        ("position", &mut body.position),
        ("linear_velocity", &mut body.linear_velocity),
        ("angular_velocity", &mut body.angular_velocity),
        ("linear_factor", &mut body.linear_factor),
        ("angular_factor", &mut body.angular_factor),
    ] {
        table.set(key, target, |field| field.vector())?;
    }
    table.set("mass", &mut body.mass, |field| field.number())?;
    table.set("center_of_mass", &mut body.center_of_mass, |field| field.vector())?;
    table.set("inertia", &mut body.inertia, inertia)?;
    table.set("linear_damping", &mut body.linear_damping, damping)?;
    table.set("angular_damping", &mut body.angular_damping, damping)?;
    table.set("gravity_scale", &mut body.gravity_scale, |field| field.number())?;
    table.set("dominance", &mut body.dominance, |field| field.integer::<i8>("from -128 to 127"))?;
    let colliders = table.tables("collider")?;
    table.finish()?;
    table.check(validate::body(&body))?;
    for (index, child) in colliders.into_iter().enumerate() {
        body.colliders.push(collider(child, index, Some((&table.item, body.kind)))?);
    }
    table.check(mass::of_body(&body, &Vec::from_iter(&body.colliders), settings.length_unit).map(drop))?;
    Ok(body)
}

fn collider(mut table: Table, index: usize, parent: Option<(&str, BodyKind)>) -> Result<Collider, Fault> {
    let owner = parent.map_or(String::new(), |(body, _)| format!("{body}: "));
    table.item = owner.clone() + &label("collider", None, index);
    let name = table.get("name", |field| field.string())?;
    table.item = owner + &label("collider", name.as_deref(), index);
    let mut collider = Collider { name, ..Collider::new(shape(&mut table)?) };
    table.set("position", &mut collider.position, |field| field.vector())?;
    table.set("rotation", &mut collider.rotation, rotation)?;
    table.set("density", &mut collider.density, |field| field.number())?;
    table.set("friction", &mut collider.friction, |field| field.number())?;
    table.set("restitution", &mut collider.restitution, |field| field.number())?;
    table.set("friction_combine", &mut collider.friction_combine, combine_rule)?;
    table.set("restitution_combine", &mut collider.restitution_combine, combine_rule)?;
    table.set("rolling_resistance", &mut collider.rolling_resistance, |field| field.number())?;
    table.set("groups", &mut collider.collision_groups.memberships, groups)?;
    table.set("collides_with", &mut collider.collision_groups.filter, groups)?;
    table.set("solver_groups", &mut collider.solver_groups.memberships, groups)?;
    table.set("pushes", &mut collider.solver_groups.filter, groups)?;
    table.set("sensor", &mut collider.sensor, |field| field.boolean())?;
    table.set("surface_velocity", &mut collider.surface_velocity, |field| field.vector())?;
    table.finish()?;
    table.check(validate::collider(&collider, parent.map(|(_, kind)| kind)))?;
    Ok(collider)
}

fn shape(table: &mut Table) -> Result<Shape, Fault> {
    let name = table.require("shape", |field| field.choice(&["ball", "cuboid", "capsule", "plane"], |name| name))?;
    Ok(match name {
        "ball" => Shape::Ball { radius: table.require("radius", |field| field.number())? },
        "cuboid" => Shape::Cuboid { half_extents: table.require("half_extents", |field| field.vector())? },
        "capsule" => Shape::Capsule {
            half_height: table.require("half_height", |field| field.number())?,
            radius: table.require("radius", |field| field.number())?,
        },
        _ => Shape::Plane { normal: table.get("normal", |field| field.vector())?.unwrap_or(Vec3::Y) },
    })
}

fn combine_rule(field: Field) -> Result<CombineRule, Fault> {
    field.choice(&[CombineRule::Average, CombineRule::Min, CombineRule::Multiply, CombineRule::Max], CombineRule::name)
}

fn rotation(field: Field) -> Result<Quat, Fault> {
    let Some(mut table) = field.table() else {
        let expected = || field.expected("a quaternion [x, y, z, w], or { axis = [x, y, z], degrees = angle }");
        return field.numbers().map(Quat::from_array).ok_or_else(expected);
    };
    let axis =
        table.require("axis", |axis| axis.vector()?.try_normalize().ok_or_else(|| axis.expected("a direction")))?;
    let degrees = table.require("degrees", |degrees| degrees.number())?;
    table.finish()?;
    Ok(Quat::from_axis_angle(axis, degrees.to_radians()))
}

fn inertia(field: Field) -> Result<Mat3, Fault> {
    let full = || {
        let rows: Option<Vec<[f32; 3]>> = field.items()?.into_iter().map(Field::numbers).collect();
        Some(Mat3::from_cols_array_2d(&rows?.try_into().ok()?).transpose())
    };
    let diagonal = field.vector().ok().map(Mat3::from_diagonal);
    diagonal.or_else(full).ok_or_else(|| field.expected("three principal moments, or three rows of three numbers"))
}

fn damping(field: Field) -> Result<Damping, Fault> {
    let Some(mut table) = field.table() else {
        return field.number().map(Damping::Rate).map_err(|_| field.expected("a rate in 1/s, or { fraction = 0.5 }"));
    };
    let fraction = table.require("fraction", |field| field.number())?;
    table.finish()?;
    Ok(Damping::Fraction(fraction))
}

fn groups(field: Field) -> Result<u32, Fault> {
    let expected = || field.expected("a list of group numbers from 0 to 31");
    field.items().ok_or_else(expected)?.into_iter().try_fold(0, |mask, item| {
        let bit = item.integer("").ok().and_then(|group| 1u32.checked_shl(group));
        Ok(mask | bit.ok_or_else(expected)?)
    })
}

//! `tumble inspect`

use crate::input::ImportOptions;
use crate::options::{columns, contents, named_bodies, named_joints, named_sets, printed};
use crate::terminal::json_line;
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use tumble::internal::printable;
use tumble::{BodyHandle, ContactModel, Scene, Settings};
use tumble_import::{Imported, Warning};

#[derive(clap::Args)]
pub struct Arguments {
    /// A Tumble scene (.toml), or an MJCF, URDF, USD or FhSim file
    file: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    import: ImportOptions,
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let Imported { scene, warnings, .. } = arguments.import.load(&arguments.file, &[])?;
    if arguments.json {
        writeln!(out, "{}", json_line(&report(&scene, &warnings)?))?;
        return Ok(ExitCode::SUCCESS);
    }
    let settings = &scene.settings;
    writeln!(out, "{}: {}", printable(&arguments.file.to_string_lossy()), contents(&scene))?;
    let (step, substeps, gravity) = (settings.time_step, scene.substeps(), settings.effective_gravity());
    writeln!(out, "step {step} s in {} substeps, gravity {gravity}, {}", substeps.count, contacts(settings))?;
    if substeps.count != settings.substeps {
        writeln!(out, "the scene gives no substeps, and gets {}", printable(&substeps.to_string()))?;
    }
    let bodies = printed(named_bodies(&scene));
    let width = bodies.iter().map(|(.., name)| name.chars().count()).fold(4, usize::max);
    writeln!(out, "\n{:width$}  {:9} {:>11} {:>27}  colliders", "body", "kind", "mass", "position")?;
    for (handle, body, name) in bodies {
        let shape = |&collider| scene.collider(collider).map(|collider| collider.shape.name());
        let shapes = scene.colliders_of(handle)?.iter().map(shape).collect::<Result<Vec<_>, _>>()?.join(", ");
        let mass = scene.mass_properties(handle)?.mass;
        let mass = if (1e-2..1e7).contains(&mass) { format!("{mass:.3}") } else { format!("{mass:.3e}") };
        writeln!(out, "{name:width$}  {:9} {mass:>11} {}  {shapes}", body.kind.name(), columns(body.position))?;
    }
    list_joints(&scene, out)?;
    list_particles(&scene, out)?;
    Ok(ExitCode::SUCCESS)
}

/// The contact model, with the choices that act in it.
pub fn contacts(settings: &Settings) -> String {
    let (model, cone, integrator) = (settings.contact_model.name(), settings.cone.name(), settings.integrator.name());
    match settings.contact_model {
        ContactModel::Mujoco => format!("{model} contact model, {cone} cone, {integrator} integrator"),
        _ => format!("{model} contact model, {} friction", settings.friction_model.name()),
    }
}

fn list_joints(scene: &Scene, out: &mut impl Write) -> anyhow::Result<()> {
    let (joints, bodies) = (printed(named_joints(scene)), printed(named_bodies(scene)));
    let width = joints.iter().map(|(.., name)| name.chars().count()).fold(5, usize::max);
    if !joints.is_empty() {
        writeln!(out, "\n{:width$}  {:12} {:12} joins", "joint", "kind", "solver")?;
    }
    for (_, joint, name) in &joints {
        let body = |body: Option<BodyHandle>| body.map_or("the world", |body| &bodies[body.index()].2);
        let terms = Vec::from_iter(joint.kind.terms().iter().map(|(axis, _)| joints[axis.joint.index()].2.as_str()));
        let joined = if terms.is_empty() { vec![body(joint.parent), body(joint.child)] } else { terms };
        let solver = if joint.articulated { "articulated" } else { "free-form" };
        writeln!(out, "{name:width$}  {:12} {solver:12} {}", joint.kind.name(), joined.join(", "))?;
    }
    Ok(())
}

fn list_particles(scene: &Scene, out: &mut impl Write) -> anyhow::Result<()> {
    let sets = printed(named_sets(scene));
    let width = sets.iter().map(|(.., name)| name.chars().count()).fold(9, usize::max);
    if !sets.is_empty() {
        writeln!(out, "\n{:width$}  {:9} {:>9} {:>11}", "particles", "kind", "count", "mass each")?;
    }
    for (handle, set, name) in sets {
        writeln!(
            out,
            "{name:width$}  {:9} {:>9} {:>11.4e}",
            set.kind.name(),
            set.count(),
            scene.particle_mass(handle)?
        )?;
    }
    Ok(())
}

/// Widening 0.1 from f32 would print it as 0.10000000149011612.
pub fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn report(scene: &Scene, warnings: &[Warning]) -> anyhow::Result<Value> {
    let (mut bodies, names, joints) = (Vec::new(), named_bodies(scene), named_joints(scene));
    for (handle, body, name) in &names {
        let properties = scene.mass_properties(*handle)?;
        bodies.push(json!({
            "name": name,
            "kind": body.kind.name(),
            "mass": number(properties.mass),
            "center_of_mass": properties.center_of_mass.to_array().map(number),
            "inertia": properties.inertia.to_cols_array_2d().map(|row| row.map(number)),
            "position": body.position.to_array().map(number),
            "rotation": body.rotation.normalize().to_array().map(number),
        }));
    }
    let body = |body: Option<BodyHandle>| body.map(|body| &names[body.index()].2);
    let actuators = Vec::from_iter(scene.actuators.iter().map(|actuator| {
        let axis = actuator.driven_axis();
        json!({
            "name": actuator.name, "kind": actuator.kind.name(), "joint": axis.map(|axis| &joints[axis.joint.index()].2),
            "axis": axis.map(|axis| axis.index), "range": actuator.range.map(number),
        })
    }));
    let joints = Vec::from_iter(joints.iter().map(|(_, joint, name)| {
        json!({
            "name": name, "kind": joint.kind.name(), "parent": body(joint.parent), "child": body(joint.child),
            "articulated": joint.articulated,
            "axes": Vec::from_iter(joint.axes.iter().map(|axis| json!({
                "limits": axis.limits.map(number), "max_speed": number(axis.max_speed),
            }))),
        })
    }));
    let mut sets = Vec::new();
    for (handle, set, name) in named_sets(scene) {
        sets.push(json!({"name": name, "kind": set.kind.name(), "count": set.count(), "particle_mass": number(scene.particle_mass(handle)?)}));
    }
    let warnings = Vec::from_iter(warnings.iter().map(Warning::to_string));
    let substeps = scene.substeps();
    let mut report = json!({
        "substeps": substeps.count, "substeps_reason": substeps.reason,
        "bodies": bodies, "joints": joints, "actuators": actuators, "particle_sets": sets, "warnings": warnings,
        "contact_model": scene.settings.contact_model.name(),
    });
    if scene.settings.contact_model == ContactModel::Mujoco {
        report["cone"] = scene.settings.cone.name().into();
        report["integrator"] = scene.settings.integrator.name().into();
    }
    Ok(report)
}

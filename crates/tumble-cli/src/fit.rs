//! `tumble fit`

use crate::inspect::number;
use crate::options::counted;
use crate::output::{refuse_clashes, save_scene};
use crate::terminal::{json_line, tell};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use tumble::glam::{Quat, Vec3};
use tumble::internal::{printable, with_inputs};
use tumble::{Body, Fit, Fitted, MassProperties, Model, Scene, Shape};

#[derive(clap::Args)]
pub struct Arguments {
    /// A 3D model (.stl, .obj, .dae, .gltf or .glb)
    model: PathBuf,
    /// What to make of it; "best" is the primitive that fits best
    #[arg(long = "as", value_name = "NAME", default_value = "best", value_parser = fits())]
    fit: Fit,
    /// One factor, or three as X,Y,Z; 0.001 turns millimetres into metres, and a negative one mirrors
    #[arg(long, default_value = "1", allow_hyphen_values = true, value_parser = scale)]
    scale: Vec3,
    /// Mass per cubic unit of length, after scaling
    #[arg(long, default_value_t = 1000.0, allow_negative_numbers = true, value_parser = density)]
    density: f32,
    /// For a decomposition: a gap narrower than the model's breadth over this may be filled [default: 64]
    #[arg(long, value_parser = clap::value_parser!(u32).range(8..=256))]
    resolution: Option<u32>,
    /// For a decomposition: how far a piece may reach into a cavity, as a share of its width [default: 0.02]
    #[arg(long, value_parser = share)]
    concavity: Option<f32>,
    /// For a decomposition: the most pieces [default: 256]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=512))]
    max_hulls: Option<u32>,
    /// For a mesh: collide from both sides of the triangles
    #[arg(long)]
    two_sided: bool,
    /// Make one body for each named node
    #[arg(long)]
    nodes: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Write the bodies as a scene file
    #[arg(long, value_name = "SCENE.toml", value_parser = scene_path)]
    out: Option<PathBuf>,
}

fn fits() -> impl TypedValueParser<Value = Fit> {
    let named = |name: String| Fit::all().into_iter().find(|fit| fit.name() == name).unwrap_or_default();
    PossibleValuesParser::new(Fit::all().iter().map(Fit::name)).map(named)
}

fn scale(text: &str) -> Result<Vec3, &'static str> {
    let factor = |word: &str| word.trim().parse().ok().filter(|factor: &f32| factor.is_normal());
    match text.split(',').map(factor).collect::<Option<Vec<f32>>>().as_deref() {
        Some(&[all]) => Ok(Vec3::splat(all)),
        Some(&[x, y, z]) => Ok(Vec3::new(x, y, z)),
        _ => Err("it must be one number, or three as X,Y,Z, and none may be zero"),
    }
}

fn density(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&density| density > 0.0 && density <= 1e9).ok_or("it must be positive, and at most 1e9")
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("it must be from 0 to 1")
}

fn scene_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_ascii_lowercase().ends_with(".toml").then(|| text.into()).ok_or("it must end in .toml")
}

impl Arguments {
    /// A flag that would do nothing is bad usage.
    fn chosen_fit(&self) -> Fit {
        let refuse = |message| clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
        if self.two_sided && self.fit != Fit::Mesh {
            refuse("--two-sided needs --as mesh\n");
        }
        let mut fit = self.fit.clone();
        if let Fit::Decomposition(parameters) = &mut fit {
            parameters.resolution = self.resolution.unwrap_or(parameters.resolution);
            parameters.concavity = self.concavity.unwrap_or(parameters.concavity);
            parameters.max_hulls = self.max_hulls.unwrap_or(parameters.max_hulls);
        } else if self.resolution.or(self.max_hulls).is_some() || self.concavity.is_some() {
            refuse("--resolution, --concavity and --max-hulls need --as decomposition\n");
        }
        fit
    }
}

/// What is told of one body.
struct Report {
    name: String,
    position: Vec3,
    rotation: Quat,
    fitted: Fitted,
    collider_mass: MassProperties,
    model_mass: MassProperties,
    is_closed: bool,
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let (fit, file) = (arguments.chosen_fit(), printable(&arguments.model.to_string_lossy()));
    let (model, inputs) = with_inputs(|| Model::load(&arguments.model));
    refuse_clashes(&Vec::from_iter(arguments.out.as_deref().map(|path| ("--out", Some(path)))), &inputs)?;
    let model = model?.scaled(arguments.scale)?.two_sided(arguments.two_sided);
    model.warnings().iter().for_each(|warning| tell("warning", warning));
    let parts = if arguments.nodes {
        model.nodes().map(|node| (node.name, node.position, node.rotation, node.model)).collect()
    } else {
        let name = arguments.model.file_stem().unwrap_or_default().to_string_lossy();
        vec![(name.into_owned(), Vec3::ZERO, Quat::IDENTITY, model)]
    };
    let (mut scene, mut reports) = (Scene::new(), Vec::new());
    let in_file = |cause| anyhow::anyhow!("{file}: {cause}");
    for (name, position, rotation, model) in parts {
        let fitted = model.fit(&fit)?;
        let body = Body::dynamic().name(&name).position(position).rotation(rotation);
        let body = scene.add_body(body.collider(fitted.collider.clone().density(arguments.density)));
        let collider_mass = scene.mass_properties(body).map_err(in_file)?;
        let model_mass = model.mass_properties(arguments.density)?;
        reports.push(Report {
            name,
            position,
            rotation,
            fitted,
            collider_mass,
            model_mass,
            is_closed: model.is_closed(),
        });
    }
    if let Some(path) = &arguments.out {
        scene.validate().map_err(in_file)?;
        save_scene(&scene, path)?;
    }
    if arguments.json {
        writeln!(out, "{}", json_line(&json!({"bodies": Vec::from_iter(reports.iter().map(body_json))})))?;
    } else if arguments.nodes {
        writeln!(out, "{file}: {}", counted(reports.len(), "node", "nodes"))?;
        for report in &reports {
            write!(out, "\nnode {:?}, at {}", report.name, pose(report.position, report.rotation))?;
            describe(report, out)?;
        }
    } else {
        write!(out, "{file}")?;
        reports.iter().try_for_each(|report| describe(report, out))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Five significant digits, since a model may be of any size.
fn short(value: f32) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or_default();
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// What is small beside the largest entry, or beside `scale`, is rounding and shows as 0.
fn list(values: &[f32], scale: f32) -> String {
    let least = 1e-6 * values.iter().fold(scale, |most, value| most.max(value.abs()));
    let words = values.iter().map(|&value| short(if value.abs() < least { 0.0 } else { value }));
    format!("[{}]", Vec::from_iter(words).join(", "))
}

fn pose(position: Vec3, rotation: Quat) -> String {
    format!("position {}, rotation {}", list(&position.to_array(), 0.0), list(&rotation.to_array(), 0.0))
}

enum Size {
    Length(f32),
    Lengths(Vec3),
    Count(usize),
}

/// A primitive's sizes go by their keys in the scene file.
fn sizes(shape: &Shape) -> Vec<(&'static str, Size)> {
    match shape {
        &Shape::Ball { radius } => vec![("radius", Size::Length(radius))],
        &Shape::Cuboid { half_extents } => vec![("half_extents", Size::Lengths(half_extents))],
        &Shape::Ellipsoid { radii } => vec![("radii", Size::Lengths(radii))],
        &(Shape::Capsule { half_height, radius }
        | Shape::Cylinder { half_height, radius }
        | Shape::Cone { half_height, radius }) => {
            vec![("half_height", Size::Length(half_height)), ("radius", Size::Length(radius))]
        }
        Shape::Hull(hull) => vec![("vertices", Size::Count(hull.vertices().len()))],
        Shape::Mesh(mesh) => vec![("triangles", Size::Count(mesh.triangles().len()))],
        Shape::Compound(compound) => vec![("hulls", Size::Count(compound.parts().len()))],
        _ => Vec::new(),
    }
}

fn summary(Fitted { collider, error, .. }: &Fitted) -> String {
    let sizes = sizes(&collider.shape).into_iter().map(|(key, size)| match size {
        Size::Length(length) => format!("{key} {}", short(length)),
        Size::Lengths(lengths) => format!("{key} {}", list(&lengths.to_array(), 0.0)),
        Size::Count(count) => format!("{key} {count}"),
    });
    format!("{}, {}; error {:.1}%", collider.shape.name(), Vec::from_iter(sizes).join(", "), 100.0 * error)
}

fn describe(report: &Report, out: &mut impl Write) -> std::io::Result<()> {
    let Report { fitted, collider_mass, model_mass, .. } = report;
    writeln!(out, ": {}", summary(fitted))?;
    writeln!(out, "  {:10}  {}", "pose", pose(fitted.collider.position, fitted.collider.rotation))?;
    for (index, other) in fitted.runners_up.iter().enumerate() {
        writeln!(out, "  {:10}  {}", if index == 0 { "runners-up" } else { "" }, summary(other))?;
    }
    for (label, MassProperties { mass, center_of_mass, inertia, .. }) in
        [("collider", collider_mass), ("model", model_mass)]
    {
        let largest = inertia.diagonal().max_element();
        let center = list(&center_of_mass.to_array(), (largest / mass).sqrt());
        writeln!(out, "  {label:10}  mass {}, centre of mass {center}", short(*mass))?;
        writeln!(
            out,
            "  {:10}  inertia [{}]",
            "",
            inertia.to_cols_array_2d().map(|row| list(&row, largest)).join(", ")
        )?;
    }
    if !report.is_closed {
        writeln!(out, "  {:10}  its surface has holes, so it is weighed as a thin shell", "")?;
    }
    Ok(())
}

fn collider_json(Fitted { collider, error, .. }: &Fitted) -> Value {
    let mut object = json!({"shape": collider.shape.name()});
    for (key, size) in sizes(&collider.shape) {
        object[key] = match size {
            Size::Length(length) => number(length),
            Size::Lengths(lengths) => json!(lengths.to_array().map(number)),
            Size::Count(count) => json!(count),
        };
    }
    object["position"] = json!(collider.position.to_array().map(number));
    object["rotation"] = json!(collider.rotation.to_array().map(number));
    object["error"] = number(*error);
    object
}

fn mass_json(properties: &MassProperties) -> Value {
    json!({
        "mass": number(properties.mass),
        "center_of_mass": properties.center_of_mass.to_array().map(number),
        "inertia": properties.inertia.to_cols_array_2d().map(|row| row.map(number)),
    })
}

fn body_json(report: &Report) -> Value {
    json!({
        "name": report.name,
        "position": report.position.to_array().map(number),
        "rotation": report.rotation.to_array().map(number),
        "collider": collider_json(&report.fitted),
        "runners_up": Vec::from_iter(report.fitted.runners_up.iter().map(collider_json)),
        "collider_mass": mass_json(&report.collider_mass),
        "model_mass": mass_json(&report.model_mass),
        "closed": report.is_closed,
    })
}

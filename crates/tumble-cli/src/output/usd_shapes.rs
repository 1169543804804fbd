//! Colliders, names and numbers as USD spells them.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::io::{self, Write};
use tumble::glam::{Quat, Vec3};
use tumble::{Collider, Settings, Shape};

/// How wide an endless plane is drawn, in metres.
const PLANE_WIDTH: f32 = 100.0;
/// How thick a flat shape is drawn, over its smaller side.
const FLAT_SHARE: f32 = 0.1;

/// USD reads `nan`, and not Rust's `NaN`.
struct Number(f32);

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_nan() { f.write_str("nan") } else { write!(f, "{}", self.0) }
    }
}

pub struct Tuple(pub Vec3);

impl Display for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [x, y, z] = self.0.to_array().map(Number);
        write!(f, "({x}, {y}, {z})")
    }
}

pub struct Quaternion(pub Quat);

impl Display for Quaternion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [x, y, z, w] = self.0.to_array().map(Number);
        write!(f, "({w}, {x}, {y}, {z})")
    }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " "))
}

/// Makes identifiers that differ among siblings.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    pub fn take(&mut self, label: &str) -> String {
        let mut stem = label.trim_start_matches('/').replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            stem.insert(0, '_');
        }
        let (mut name, repeats) = (stem.clone(), self.repeats.entry(stem.clone()).or_default());
        while !self.taken.insert(name.clone()) {
            *repeats += 1;
            name = format!("{stem}_{repeats}");
        }
        name
    }
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", "))
}

fn mesh<'a>(points: &[Vec3], faces: impl Iterator<Item = &'a [u32]>) -> (&'static str, String) {
    let faces = Vec::from_iter(faces);
    let (points, counts) = (list(points.iter().copied().map(Tuple)), list(faces.iter().map(|face| face.len())));
    let indices = list(faces.into_iter().flatten());
    let arrays =
        format!("point3f[] points = {points}\nint[] faceVertexCounts = {counts}\nint[] faceVertexIndices = {indices}");
    ("Mesh", arrays + "\nuniform token subdivisionScheme = \"none\"")
}

fn write_shape(out: &mut impl Write, name: &str, part: (&Shape, Vec3, Quat), settings: &Settings) -> io::Result<()> {
    let (shape, position, mut rotation) = part;
    let round = |half_height: f32, radius: f32| {
        format!("uniform token axis = \"Y\"\ndouble height = {}\ndouble radius = {radius}", 2.0 * half_height)
    };
    let scale = match *shape {
        Shape::Cuboid { half_extents: size } | Shape::Ellipsoid { radii: size } => size,
        Shape::Rectangle { half_extents } => half_extents.extend(FLAT_SHARE * half_extents.min_element()),
        _ => Vec3::ONE,
    };
    let (kind, attributes) = match shape {
        Shape::Ball { radius } => ("Sphere", format!("double radius = {radius}")),
        Shape::Ellipsoid { .. } => ("Sphere", "double radius = 1".into()),
        Shape::Cuboid { .. } | Shape::Rectangle { .. } => ("Cube", "double size = 2".into()),
        &Shape::Capsule { half_height, radius } => ("Capsule", round(half_height, radius)),
        &Shape::Cylinder { half_height, radius } => ("Cylinder", round(half_height, radius)),
        &Shape::Cone { half_height, radius } => ("Cone", round(half_height, radius)),
        Shape::Plane { normal } => {
            rotation *= Quat::from_rotation_arc(Vec3::Z, normal.normalize());
            ("Plane", format!("double width = {0}\ndouble length = {0}", PLANE_WIDTH * settings.length_unit))
        }
        Shape::Hull(hull) => mesh(hull.vertices(), hull.faces()),
        Shape::Polygon(polygon) => mesh(polygon.prism().vertices(), polygon.prism().faces()),
        Shape::Mesh(own) => mesh(own.vertices(), own.triangles().iter().map(|triangle| &triangle[..])),
        Shape::Polyline(line) => {
            mesh(line.wall().vertices(), line.wall().triangles().iter().map(|triangle| &triangle[..]))
        }
        Shape::HeightField(field) => mesh(&field.vertices(), field.cells().iter().map(|cell| &cell[..])),
        _ => ("Xform", String::new()),
    };
    writeln!(out, "def {kind} \"{name}\" {{\n{attributes}")?;
    writeln!(out, "float3 xformOp:translate = {}", Tuple(position))?;
    writeln!(out, "quatf xformOp:orient = {}", Quaternion(rotation.normalize()))?;
    writeln!(out, "float3 xformOp:scale = {}", Tuple(scale))?;
    writeln!(out, "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\", \"xformOp:scale\"]")?;
    if let Shape::Compound(compound) = shape {
        for (index, (shape, position, rotation)) in compound.parts().iter().enumerate() {
            write_shape(out, &format!("part_{index}"), (shape, *position, *rotation), settings)?;
        }
    }
    writeln!(out, "}}")
}

pub fn write_colliders<'a>(
    out: &mut impl Write,
    mut colliders: impl Iterator<Item = &'a Collider>,
    settings: &Settings,
) -> io::Result<()> {
    let mut names = Names::default();
    colliders.try_for_each(|collider| {
        let name = names.take(collider.name.as_deref().unwrap_or(collider.shape.name()));
        write_shape(out, &name, (&collider.shape, collider.position, collider.rotation), settings)
    })
}

//! `<link>`

use super::extensions::{self, Surface};
use super::geometry;
use super::inertia::of_shapes;
use super::meshes::Meshes;
use super::notes::Notes;
use super::values::{finite, not_negative, read_pose, required};
use crate::report::Error;
use crate::xml::Element;
use glam::{DMat3, DVec3};
use tumble_scene::internal::{Pose, Solid, turned};
use tumble_scene::{Collider, Visual};

/// For drawing and for planners.
const WITHOUT_DYNAMICS: [&str; 3] = ["visual", "self_filter", "collision_checking"];

pub struct Link<'a> {
    pub element: Element<'a>,
    pub name: &'a str,
    pub inertial: Solid,
    pub colliders: Vec<Collider>,
    pub visuals: Vec<Collider>,
    pub surface: Surface,
}

impl<'a> Link<'a> {
    pub fn read(element: Element<'a>, meshes: &mut Meshes, notes: &mut Notes) -> Result<Self, Error> {
        let name = required(element, "name")?;
        notes.expect(element, &["type", "concave"]);
        let others = [&WITHOUT_DYNAMICS[..], &["collision"]].concat();
        let [inertial, contact] = notes.children(element, ["inertial", "contact"], &others);
        let surface = contact.map(|contact| extensions::contact(contact, notes)).transpose()?;
        let mut colliders = Vec::new();
        for collision in element.children().filter(|child| child.tag() == "collision") {
            let is_concave = [element, collision].iter().any(|each| each.attribute("concave").is_some_and(is_yes));
            let label = collision.attribute("name").unwrap_or(name);
            let read = geometry::colliders(collision, is_concave, meshes, notes)?;
            colliders.extend(read.into_iter().map(|collider| collider.name(label)));
        }
        let inertial = inertial.map(|inertial| read_inertial(element, inertial, &colliders, notes)).transpose()?;
        Ok(Self {
            element,
            name,
            inertial: inertial.unwrap_or(Solid::NOTHING),
            colliders,
            visuals: Vec::new(),
            surface: surface.unwrap_or_default(),
        })
    }

    /// For a file that names `world` as a parent and never declares it.
    pub fn world(element: Element<'a>) -> Self {
        let (colliders, visuals, surface) = Default::default();
        Self { element, name: "world", inertial: Solid::NOTHING, colliders, visuals, surface }
    }

    pub fn visuals_at(&self, pose: Pose) -> impl Iterator<Item = Visual> {
        self.visuals.iter().map(move |shape| geometry::posed(shape.clone(), pose).into())
    }

    /// In a frame in which the link has this pose.
    pub fn colliders_at(&self, pose: Pose) -> impl Iterator<Item = Collider> {
        self.colliders.iter().map(move |collider| geometry::posed(self.surface.apply(collider.clone()), pose))
    }
}

pub fn is_yes(word: &str) -> bool {
    ["1", "true", "yes"].iter().any(|yes| word.trim().eq_ignore_ascii_case(yes))
}

fn read_inertial(link: Element, inertial: Element, shapes: &[Collider], notes: &mut Notes) -> Result<Solid, Error> {
    let [origin, mass, density, inertia] = notes.children(inertial, ["origin", "mass", "density", "inertia"], &[]);
    let (pose, inertia) = (read_pose(origin, notes)?, inertia.map(|own| read_inertia(own, notes)).transpose()?);
    let element = mass.or(density).ok_or_else(|| inertial.error("it needs a <mass>"))?;
    required(element, "value")?;
    if mass.is_none() {
        // Isaac Gym's addition: what the file leaves out comes from the collision shapes.
        let weighed = of_shapes(shapes, not_negative(element, "value")?.unwrap_or_default());
        let center = if origin.is_some() { pose.position } else { weighed.center };
        let inertia = inertia.map_or(weighed.inertia, |inertia| turned(inertia, pose.rotation));
        return Ok(Solid { center, inertia, ..weighed });
    }
    let mass = finite(element, "value")?.unwrap_or_default();
    if mass < 0.0 {
        let place = crate::report::Place { line: element.place().line, ..link.place() };
        return Err(place.error(format!("mass is {mass} kg; it must be positive")));
    }
    Ok(Solid { mass, center: DVec3::ZERO, inertia: inertia.unwrap_or(DMat3::ZERO) }.posed(pose))
}

fn read_inertia(inertia: Element, notes: &mut Notes) -> Result<DMat3, Error> {
    const MOMENTS: [&str; 6] = ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"];
    notes.expect(inertia, &MOMENTS);
    let mut moments = [0.0; 6];
    for (moment, name) in moments.iter_mut().zip(MOMENTS) {
        *moment = finite(inertia, name)?.unwrap_or_default();
    }
    let [xx, yy, zz, xy, xz, yz] = moments;
    Ok(DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]))
}

//! `<link>`

use super::extensions::{self, Surface};
use super::geometry;
use super::meshes::Meshes;
use super::notes::Notes;
use super::values::{finite, read_pose, required};
use crate::report::Error;
use crate::xml::Element;
use glam::{DMat3, DVec3};
use tumble_scene::internal::{Pose, Solid};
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
        let inertial = inertial.map(|inertial| read_inertial(element, inertial, notes)).transpose()?;
        let surface = contact.map(|contact| extensions::contact(contact, notes)).transpose()?;
        let mut colliders = Vec::new();
        for collision in element.children().filter(|child| child.tag() == "collision") {
            let is_concave = [element, collision].iter().any(|each| each.attribute("concave").is_some_and(is_yes));
            let label = collision.attribute("name").unwrap_or(name);
            let read = geometry::colliders(collision, is_concave, meshes, notes)?;
            colliders.extend(read.into_iter().map(|collider| collider.name(label)));
        }
        Ok(Self {
            element,
            name,
            inertial: inertial.unwrap_or(Solid::NOTHING),
            colliders,
            visuals: Vec::new(),
            surface: surface.unwrap_or_default(),
        })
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

fn read_inertial(link: Element, inertial: Element, notes: &mut Notes) -> Result<Solid, Error> {
    const MOMENTS: [&str; 6] = ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"];
    let [origin, mass, inertia] = notes.children(inertial, ["origin", "mass", "inertia"], &[]);
    let element = mass.ok_or_else(|| inertial.error("it needs a <mass>"))?;
    required(element, "value")?;
    let mass = finite(element, "value")?.unwrap_or_default();
    if mass < 0.0 {
        let place = crate::report::Place { line: element.place().line, ..link.place() };
        return Err(place.error(format!("mass is {mass} kg; it must be positive")));
    }
    let mut moments = [0.0; 6];
    if let Some(inertia) = inertia {
        notes.expect(inertia, &MOMENTS);
        for (moment, name) in moments.iter_mut().zip(MOMENTS) {
            *moment = finite(inertia, name)?.unwrap_or_default();
        }
    }
    let [xx, yy, zz, xy, xz, yz] = moments;
    let inertia = DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]);
    Ok(Solid { mass, center: DVec3::ZERO, inertia }.posed(read_pose(origin, notes)?))
}

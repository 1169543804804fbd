//! The shapes of a `<collision>` or a `<visual>`.

use super::meshes::Meshes;
use super::notes::Notes;
use super::values::{list, not_negative, numbers, read_pose, required};
use crate::report::Error;
use crate::xml::Element;
use glam::{DVec3, Quat, Vec3};
use std::f32::consts::FRAC_PI_2;
use tumble_scene::internal::Pose;
use tumble_scene::{Collider, Shape};

/// Half of a smaller size is less than a scene takes.
const SMALLEST: f32 = 4e-9;

/// In the link's frame.
pub fn colliders(
    collision: Element,
    is_concave: bool,
    meshes: &mut Meshes,
    notes: &mut Notes,
) -> Result<Vec<Collider>, Error> {
    notes.expect(collision, &["concave"]);
    let [origin, geometry] = notes.children(collision, ["origin", "geometry"], &["material", "verbose"]);
    let pose = read_pose(origin, notes)?;
    let mut shapes = geometry.ok_or_else(|| collision.error("it needs a <geometry>"))?.children();
    let shape = shapes.next().ok_or_else(|| collision.error("its <geometry> is empty"))?;
    shapes.for_each(|extra| notes.warn_once(extra, "a <geometry> has one shape, so this one is ignored"));
    let colliders = match shape.tag() {
        "mesh" => {
            notes.expect(shape, &["filename", "scale"]);
            meshes.colliders(shape, collision.tag(), scale(shape)?, is_concave)?
        }
        _ => Vec::from_iter(primitive(shape, notes)?),
    };
    Ok(colliders.into_iter().map(|collider| posed(collider, pose)).collect())
}

pub fn posed(collider: Collider, frame: Pose) -> Collider {
    let pose = frame * Pose { position: collider.position.as_dvec3(), rotation: collider.rotation.as_dquat() };
    collider.position(pose.position.as_vec3()).rotation(pose.rotation.as_quat())
}

pub fn scale(mesh: Element) -> Result<Vec3, Error> {
    match list(mesh, "scale")?.as_deref() {
        Some(&[all]) => Ok(Vec3::splat(all as f32)),
        _ => Ok(numbers(mesh, "scale")?.map_or(Vec3::ONE, |factors| DVec3::from(factors).as_vec3())),
    }
}

fn primitive(shape: Element, notes: &mut Notes) -> Result<Option<Collider>, Error> {
    let size = |name| required(shape, name).and(not_negative(shape, name)).map(|size| size.unwrap_or_default() as f32);
    let along_z = |collider: Collider| collider.rotation(Quat::from_rotation_x(FRAC_PI_2));
    let (collider, thinnest, attributes): (_, _, &[_]) = match shape.tag() {
        "sphere" => (Collider::ball(size("radius")?), size("radius")?, &["radius"]),
        "cylinder" => {
            let (length, radius) = (size("length")?, size("radius")?);
            (along_z(Collider::cylinder(length / 2.0, radius)), length.min(radius), &["length", "radius"])
        }
        "capsule" => {
            let (length, radius) = (size("length")?, size("radius")?);
            (along_z(Collider::capsule(length / 2.0, radius)), radius, &["length", "radius"])
        }
        "box" => {
            required(shape, "size")?;
            let size = DVec3::from(numbers(shape, "size")?.unwrap_or_default()).as_vec3();
            if size.min_element() < 0.0 {
                return Err(shape.error(format!("size is {size}; it must not be negative")));
            }
            (Collider::new(Shape::Cuboid { half_extents: size / 2.0 }), size.min_element(), &["size"])
        }
        "plane" => {
            let normal = numbers(shape, "normal")?.map_or(DVec3::Z, DVec3::from).as_vec3();
            (Collider::new(Shape::Plane { normal }), normal.length(), &["normal"])
        }
        _ => {
            notes.warn_once(shape, "this shape is not supported, so nothing collides with it");
            return Ok(None);
        }
    };
    notes.expect(shape, attributes);
    if thinnest < SMALLEST {
        notes.warn_once(shape, "it has a size of 0, so nothing collides with it");
        return Ok(None);
    }
    Ok(Some(collider))
}

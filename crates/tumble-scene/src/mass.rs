//! Mass, centre of mass and inertia, summed in double precision.

use crate::validate::{Problem, require};
use crate::{Body, BodyKind, Collider, Shape};
use glam::{DMat3, DVec3, Mat3, Vec3};
use std::f64::consts::PI;
use std::ops::RangeInclusive;

/// Water, in kg/m³.
const DEFAULT_DENSITY: f64 = 1000.0;
/// Masses and moments whose inverses the solver can still multiply in 32-bit floats.
const USABLE: RangeInclusive<f64> = 1e-24..=1e24;

/// How a body resists being pushed and turned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// The total mass.
    pub mass: f32,
    /// In the body's frame.
    pub center_of_mass: Vec3,
    /// About the centre of mass, in the body's axes.
    pub inertia: Mat3,
}

impl MassProperties {
    /// Mass properties from their three parts.
    pub fn new(mass: f32, center_of_mass: Vec3, inertia: Mat3) -> Self {
        Self { mass, center_of_mass, inertia }
    }
}

struct Solid {
    mass: f64,
    center: DVec3,
    inertia: DMat3,
}

/// The volume of a shape, and its principal moments at unit density.
fn measure(shape: &Shape) -> (f64, DVec3) {
    let capsule = |half_height: f64, radius: f64| {
        let square = radius * radius;
        let (shaft, caps) = (2.0 * PI * square * half_height, 4.0 / 3.0 * PI * square * radius);
        let along = (shaft / 2.0 + 0.4 * caps) * square;
        let across = shaft * (square / 4.0 + half_height * half_height / 3.0)
            + caps * (0.4 * square + half_height * (half_height + 0.75 * radius));
        (shaft + caps, DVec3::new(across, along, across))
    };
    match *shape {
        Shape::Ball { radius } => capsule(0.0, radius.into()),
        Shape::Capsule { half_height, radius } => capsule(half_height.into(), radius.into()),
        Shape::Cuboid { half_extents } => {
            let half = half_extents.as_dvec3();
            let (volume, square) = (8.0 * half.element_product(), half * half);
            (volume, DVec3::new(square.y + square.z, square.z + square.x, square.x + square.y) * volume / 3.0)
        }
        Shape::Plane { .. } => (0.0, DVec3::ZERO),
    }
}

/// The colliders as one solid, or `None` if they weigh nothing.
fn combine(colliders: &[&Collider], density_of: impl Fn(&Collider) -> f64) -> Option<Solid> {
    let solid = |collider: &&Collider| {
        let (volume, moments) = measure(&collider.shape);
        let axes = DMat3::from_quat(collider.rotation.as_dquat().normalize());
        let density = density_of(collider);
        let inertia = axes * DMat3::from_diagonal(moments * density) * axes.transpose();
        Solid { mass: volume * density, center: collider.position.as_dvec3(), inertia }
    };
    let parts: Vec<Solid> = colliders.iter().map(solid).collect();
    let mass: f64 = parts.iter().map(|part| part.mass).sum();
    let center = parts.iter().map(|part| part.center * (part.mass / mass)).sum::<DVec3>();
    let about_center = |part: &Solid| {
        let arm = part.center - center;
        let outer = DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        part.inertia + (DMat3::IDENTITY * arm.length_squared() - outer) * part.mass
    };
    (mass > 0.0).then(|| Solid { mass, center, inertia: parts.iter().map(about_center).sum() })
}

pub(crate) fn of_body(body: &Body, colliders: &[&Collider], length_unit: f32) -> Result<MassProperties, Problem> {
    let is_solid = |collider: &&Collider| !collider.sensor || collider.density.is_some_and(|density| density > 0.0);
    let colliders = &Vec::from_iter(colliders.iter().copied().filter(is_solid));
    let default_density = DEFAULT_DENSITY / f64::from(length_unit).powi(3);
    let weighed = combine(colliders, |collider| collider.density.map_or(default_density, f64::from));
    let dynamic = body.kind == BodyKind::Dynamic;
    let has_mass = weighed.is_some() || body.mass.is_some() || colliders.is_empty() || !dynamic;
    require(has_mass, "mass", 0, "give the body a mass, or one of its colliders a density")?;

    let unit = Solid { mass: 1.0, center: DVec3::ZERO, inertia: DMat3::IDENTITY };
    let solid = weighed.or_else(|| combine(colliders, |_| default_density)).unwrap_or(unit);
    let mass = body.mass.map_or(solid.mass, f64::from);
    let inertia = body.inertia.map_or(solid.inertia * (mass / solid.mass), |given| given.as_dmat3());
    if dynamic {
        let reason = "it must be from 1e-24 to 1e24, so choose other units";
        require(USABLE.contains(&mass), "mass", mass, reason)?;
        let moments = inertia.diagonal().to_array();
        require(moments.iter().all(|moment| USABLE.contains(moment)), "inertia", moments, reason)?;
    }
    Ok(MassProperties {
        mass: mass as f32,
        center_of_mass: body.center_of_mass.unwrap_or(solid.center.as_vec3()),
        inertia: ((inertia + inertia.transpose()) * 0.5).as_mat3(),
    })
}

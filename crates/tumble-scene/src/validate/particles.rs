//! The range of every value in particle systems and sets.

use super::{Check, Planar, Problem, Range, each, label, properties, require};
use crate::particles::{MOST_PARTICLES, MOST_SYSTEMS, TOO_MANY};
use crate::{Emitter, ParticleKind, ParticleSet, ParticleSystem, Scene, SceneError, Settings};
use glam::Vec3;
use std::collections::HashSet;

/// In spacings.
const WIDEST_EMITTER: f32 = 256.0;

pub(crate) fn particle_system(system: &ParticleSystem, settings: &Settings) -> Check {
    let (offsets, planar) = (system.offsets(settings.length_unit), Planar(settings.planar));
    let p = offsets.particle_contact;
    properties(system, planar)?;
    let reason = format!("it must be at most the contact offset, {}", offsets.contact);
    require(offsets.rest <= offsets.contact, "rest_offset", offsets.rest, &reason)?;
    for (field, radius, most) in
        [("solid_rest_offset", offsets.solid_rest, 1.0), ("fluid_rest_offset", offsets.fluid_rest, 0.99)]
    {
        let reason = format!("it must be from 0.25 to {most} times the particle contact offset, {p}");
        require((0.25 * p..=most * p).contains(&radius), field, radius, &reason)?;
    }
    if let Some(substeps) = system.substeps {
        require(
            system.depth.is_none(),
            "substeps",
            substeps,
            "the depth only serves to choose it, so give one of them",
        )?;
    }
    system.drains.iter().try_for_each(|drain| {
        planar.pose(drain.position, drain.rotation)?;
        Range::Positive
            .vector("drain.half_extents", if planar.0 { drain.half_extents.with_z(1.0) } else { drain.half_extents })
    })
}

fn emitter(emitter: &Emitter, spacing: f32, planar: Planar) -> Check {
    properties(emitter, planar)?;
    let fits = emitter.radius <= WIDEST_EMITTER * spacing;
    require(fits, "emitter.radius", emitter.radius, "it must be at most 256 spacings")
}

/// `is_solid` says whether corners that exist span an area or a volume.
fn elements<const N: usize>(
    field: &'static str,
    list: &[[u32; N]],
    set: &ParticleSet,
    is_solid: impl Fn([u32; N], f32) -> bool,
) -> Check {
    require(!list.is_empty(), field, format_args!("empty"), "there must be at least one")?;
    let mut used = vec![false; set.points.len()];
    each(field, list.iter(), |corners| {
        if corners.iter().any(|&corner| corner as usize >= set.points.len()) {
            return Some("each corner must be a place among the points, counted from 0");
        }
        let edge = |&corner: &u32| set.points[corner as usize].distance_squared(set.points[corners[0] as usize]);
        (!is_solid(**corners, corners[1..].iter().map(edge).fold(0.0, f32::max).sqrt()))
            .then_some("it must not be flat")
    })?;
    list.iter().flatten().for_each(|&corner| used[corner as usize] = true);
    match used.iter().position(|used| !used) {
        Some(loose) => Err(Problem::new(
            "points",
            format_args!("loose at index {loose}"),
            &format!("each must be in one of the {field}"),
        )),
        None => Ok(()),
    }
}

fn structure(set: &ParticleSet, planar: Planar) -> Check {
    let kind = set.kind.name();
    if !set.kind.is_deformable() {
        return require(set.pins.is_empty(), "pin", format_args!("given"), "only cloth and soft bodies can be pinned");
    }
    require(!planar.0, "kind", kind, "a planar scene has only fluid and granular sets")?;
    require(set.spare == 0, "spare", set.spare, "only fluid and grains can be spare")?;
    require(set.emitter.is_none(), "emitter", format_args!("given"), "only fluid and grains can be emitted")?;
    if let ParticleKind::Cloth(cloth) = &set.kind {
        properties(cloth, planar)?;
        elements("triangles", &cloth.triangles, set, |corners, edge| {
            let [a, b, c] = corners.map(|corner| set.points[corner as usize]);
            edge > 1e-9 && ((b - a) / edge).cross((c - a) / edge).length() > 1e-4
        })?;
    } else if let ParticleKind::Soft(soft) = &set.kind {
        properties(soft, planar)?;
        let is_solid = |corners, edge| edge > 1e-9 && set.volume_of(corners).abs() > 1e-5 * f64::from(edge).powi(3);
        elements("tetrahedra", &soft.tetrahedra, set, is_solid)?;
    }
    let mut pinned = HashSet::new();
    for pin in &set.pins {
        require(!pin.points.is_empty(), "pin", format_args!("empty"), "it must hold at least one point")?;
        for &point in &pin.points {
            require((point as usize) < set.points.len(), "pin.points", point, "it must be a place among the points")?;
            require(pinned.insert(point), "pin.points", point, "a point can be pinned only once")?;
        }
    }
    Ok(())
}

fn motions(points: &[Vec3], velocities: &[Vec3], planar: Planar) -> Check {
    for (field, list) in [("points", points), ("velocities", velocities)] {
        each(field, list.iter().map(Vec3::to_array), |value| {
            let leaves = (planar.0 && value[2] != 0.0).then_some("in a planar scene its z must be 0");
            value.iter().find_map(|&number| Range::Any.objection(number)).or(leaves)
        })?;
    }
    let (given_count, reason) = (velocities.len(), format!("there must be 0, 1 or {}, as the points", points.len()));
    require(given_count <= 1 || given_count == points.len(), "velocities", format_args!("{given_count} long"), &reason)
}

/// A keyframe's entry for a set.
pub(crate) fn particle_state(set: &ParticleSet, points: &[Vec3], velocities: &[Vec3], planar: Planar) -> Check {
    let (count, is_whole) = (set.count(), set.kind.is_deformable());
    let reason = format!("there must be {}{count}, as the set's particles", if is_whole { "" } else { "at most " });
    let fits = points.len() == count || (points.len() < count && !is_whole);
    require(fits, "points", format_args!("{} long", points.len()), &reason)?;
    motions(points, velocities, planar)
}

/// Returns the mass of a particle. The system must be valid.
pub(crate) fn particle_set(set: &ParticleSet, system: &ParticleSystem, settings: &Settings) -> Result<f32, Problem> {
    let planar = Planar(settings.planar);
    let field = if set.spare > set.points.len() { "spare" } else { "points" };
    require(set.count() <= MOST_PARTICLES, field, set.count(), TOO_MANY)?;
    motions(&set.points, &set.velocities, planar)?;
    properties(set, planar)?;
    if let Some(mass) = set.mass {
        require(set.count() > 0, "mass", mass, "the set has no particles to share it")?;
    }
    let spacing = 2.0 * set.radius(system.offsets(settings.length_unit));
    set.emitter.as_ref().map_or(Ok(()), |own| emitter(own, spacing, planar))?;
    structure(set, planar)?;
    let mass = set.particle_mass(system, settings);
    require(
        (1e-18..=1e18).contains(&mass),
        "mass",
        format_args!("{mass} a particle"),
        "that must be from 1e-18 to 1e18",
    )?;
    Ok(mass)
}

impl Scene {
    pub(crate) fn validate_particles(&self) -> Result<(), SceneError> {
        let mut names = HashSet::new();
        let mut unique = |noun: &'static str, name: &Option<String>, index| {
            let is_new = name.clone().is_none_or(|name| names.insert((noun, name)));
            require(is_new, "name", name.as_deref().unwrap_or(""), &format!("another {noun} has that name"))
                .map_err(|problem| problem.of(label(noun, None, index)))
        };
        for (number, (handle, system)) in self.particle_systems().enumerate() {
            unique("particle system", &system.name, handle.index())?;
            let fits = require(number < MOST_SYSTEMS, "their number", number + 1, "a scene holds 32 particle systems");
            fits.and(particle_system(system, &self.settings))
                .map_err(|problem| problem.of(self.system_label(handle)))?;
        }
        let mut total = 0;
        for (handle, set) in self.particle_sets() {
            unique("particle set", &set.name, handle.index())?;
            self.particle_mass(handle)?;
            total += set.count();
            require(total <= MOST_PARTICLES, "points", format_args!("{total} with the earlier sets'"), TOO_MANY)
                .map_err(|problem| problem.of(self.set_label(handle)))?;
        }
        for (name, keyframe) in self.keyframes() {
            for (set, points, velocities) in keyframe.particle_sets() {
                particle_state(self.particle_set(set)?, points, velocities, Planar(self.settings.planar))
                    .map_err(|problem| problem.of(format!("keyframe {name:?}: {}", self.set_label(set))))?;
            }
        }
        Ok(())
    }
}

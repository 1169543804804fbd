//! What servos need, so that their links stop at cloth or a soft body. A link feels particles one substep late, and a servo
//! that saturates meanwhile flings it open.

use super::boxes::{corners_of, join, moved, pose};
use super::{Cause, Demand};
use crate::{BodyHandle, JointKind, Scene};
use std::collections::HashMap;

/// Substeps a second, for the square root of a link's acceleration over a particle's radius.
const PINCHING_PACE: f32 = 2.6;
/// A link counts for the mass that this many joints above it move.
const MOST_ANCESTORS: usize = 8;

pub fn demands(scene: &Scene) -> Vec<Demand> {
    let systems = scene.particle_sets().filter(|(_, set)| set.kind.is_deformable()).map(|(_, set)| set.system);
    let radii = systems.filter_map(|system| scene.particle_system(system).ok());
    let Some(radius) = radii.map(|system| system.offsets(scene.settings.length_unit).rest).reduce(f32::min) else {
        return Vec::new();
    };
    let links = || scene.joints().filter(|(_, joint)| joint.articulated).filter_map(|own| Some((own, own.1.child?)));
    let parents = HashMap::<_, _>::from_iter(links().filter_map(|((_, joint), child)| Some((child, joint.parent?))));
    let mut moved_masses = HashMap::<BodyHandle, f32>::new();
    for (_, child) in links() {
        let mass = scene.mass_properties(child).map_or(0.0, |own| own.mass);
        let ancestors = std::iter::successors(Some(child), |link| parents.get(link).copied());
        ancestors.take(MOST_ANCESTORS).for_each(|link| *moved_masses.entry(link).or_default() += mass);
    }
    let of_link = |((handle, joint), child): ((_, &crate::Joint), BodyHandle)| {
        let axis = joint.axes.first().filter(|axis| axis.motor.stiffness + axis.motor.damping > 0.0)?;
        let boxes =
            scene.attached(child).map(|(_, own)| moved(corners_of(&own.shape), pose(own.position, own.rotation)));
        let [low, high] = boxes.fold(None, join)?;
        let (mass, length) = (moved_masses[&child], (high - low).max_element());
        let per_effort = match joint.kind {
            JointKind::Prismatic => 1.0 / (mass + axis.armature),
            JointKind::Revolute if axis.is_limited() => length / (mass * length * length / 3.0 + axis.armature),
            _ => return None,
        };
        let rate = PINCHING_PACE * (axis.motor.max_effort * per_effort / radius).sqrt();
        rate.is_finite().then_some(Demand { rate, cause: Cause::Pinch(handle) })
    };
    links().filter_map(of_link).collect()
}

//! What fingers need, so that they stop at what they grip.

use super::parts::{Part, Parts};
use super::{Cause, Demand};
use crate::{JointKind, Motor, Scene};

/// Substeps a second, for the square root of a force over the mass and the thickness that bear it.
const GRIPPING_PACE: f32 = 8.0;
/// The same for a link that slides. Its contacts stiffen and are swept again, so only a speck needs more substeps.
const LINK_PACE: f32 = 0.1;
/// A finger grips bodies that are at least this share of its own length across.
const LEAST_SIZE_SHARE: f32 = 0.1;
/// It is compared with this many bodies: those that the least force dents.
const MOST_COMPARED: usize = 256;

fn strongest(motor: Motor) -> f32 {
    if motor.max_effort.is_finite() {
        return motor.max_effort.max(-motor.min_effort.unwrap_or(0.0));
    }
    motor.effort.abs() + motor.damping * motor.target_velocity.abs() + motor.stiffness * motor.target_position.abs()
}

pub fn demands(scene: &Scene, parts: &Parts) -> Vec<Demand> {
    let mut is_jointed = vec![false; parts.all.len()];
    let ends = scene.joints().flat_map(|(_, joint)| [joint.parent, joint.child]);
    ends.filter_map(|body| parts.find(body)).for_each(|part| is_jointed[part] = true);
    let mut loose =
        Vec::from_iter(parts.all.iter().zip(is_jointed).filter(|(part, is)| part.is_solid() && !is).map(|own| own.0));
    loose.sort_by(|a, b| (a.mass * a.thickness()).total_cmp(&(b.mass * b.thickness())));
    loose.truncate(MOST_COMPARED);

    let sliding = scene.joints().filter(|(_, joint)| joint.articulated && joint.kind == JointKind::Prismatic);
    let mut demands = Vec::from_iter(sliding.filter_map(|(handle, joint)| {
        let (force, held) = (strongest(joint.axes.first()?.motor), loose.first()?);
        let rate = LINK_PACE * (force / (held.mass * held.thickness())).sqrt();
        Some(Demand { rate, cause: Cause::Grip(handle, held.handle) })
    }));
    for (handle, joint) in scene.joints().filter(|(_, joint)| !joint.articulated) {
        let Some(finger) = parts.find(joint.child).map(|part| &parts.all[part]).filter(|part| part.is_solid()) else {
            continue;
        };
        let length = 2.0 * finger.half.max_element();
        // A hinge with no limits is a wheel's.
        let (axis, lever) = match (&joint.kind, joint.axes.first()) {
            (JointKind::Prismatic, Some(axis)) => (axis, 1.0),
            (JointKind::Revolute, Some(axis)) if axis.is_limited() => (axis, length),
            _ => continue,
        };
        let force = strongest(axis.motor) / lever;
        let of_held = |held: &&Part| {
            let give = (1.0 / held.mass + 1.0 / finger.mass) / held.thickness();
            Demand { rate: GRIPPING_PACE * (force * give).sqrt(), cause: Cause::Grip(handle, held.handle) }
        };
        let held = loose.iter().filter(|held| 2.0 * held.half.max_element() >= LEAST_SIZE_SHARE * length);
        demands.extend(held.map(of_held).max_by(|a, b| a.rate.total_cmp(&b.rate)));
    }
    demands
}

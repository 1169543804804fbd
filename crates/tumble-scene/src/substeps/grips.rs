//! What fingers need, so that they stop at what they grip.

use super::parts::{Part, Parts};
use super::{Cause, Demand};
use crate::{Joint, JointHandle, JointKind, Motor, Scene};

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

/// A motor that may press a body.
pub struct Finger {
    joint: JointHandle,
    pace: f32,
    force: f32,
    /// Both are 0 for a link.
    inverse_mass: f32,
    length: f32,
}

impl Finger {
    fn of(handle: JointHandle, joint: &Joint, parts: &Parts) -> Option<Self> {
        let axis = joint.axes.first()?;
        let own = Self { joint: handle, pace: LINK_PACE, force: strongest(axis.motor), inverse_mass: 0.0, length: 0.0 };
        if joint.articulated {
            return (joint.kind == JointKind::Prismatic).then_some(own);
        }
        let part = parts.solid(joint.child?.index())?;
        let length = 2.0 * part.half.max_element();
        // A hinge with no limits is a wheel's.
        let lever = match joint.kind {
            JointKind::Prismatic => 1.0,
            JointKind::Revolute if axis.is_limited() => length,
            _ => return None,
        };
        Some(Self { pace: GRIPPING_PACE, force: own.force / lever, inverse_mass: 1.0 / part.mass, length, ..own })
    }

    fn demand(&self, held: &Part) -> Option<Demand> {
        let give = (1.0 / held.mass + self.inverse_mass) / held.thickness();
        let demand =
            Demand { rate: self.pace * (self.force * give).sqrt(), cause: Cause::Grip(self.joint, held.handle) };
        (2.0 * held.half.max_element() >= LEAST_SIZE_SHARE * self.length).then_some(demand)
    }
}

pub fn fingers(scene: &Scene, parts: &Parts) -> Vec<Finger> {
    let all = scene.joints().filter_map(|(handle, joint)| Finger::of(handle, joint, parts));
    all.filter(|own| own.force > 0.0).collect()
}

/// What each finger needs for the loose ones of some parts.
pub fn demands<'a>(fingers: &[Finger], parts: impl Iterator<Item = &'a Part>) -> Vec<Demand> {
    if fingers.is_empty() {
        return Vec::new();
    }
    let mut loose = Vec::from_iter(parts.filter(|part| part.is_solid() && part.is_loose));
    loose.sort_by(|a, b| (a.mass * a.thickness()).total_cmp(&(b.mass * b.thickness())));
    loose.truncate(MOST_COMPARED);
    fingers.iter().filter_map(|own| Demand::greatest(loose.iter().filter_map(|held| own.demand(held)))).collect()
}

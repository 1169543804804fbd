//! A scene's generalised velocities, in MuJoCo's order.

use crate::{AxisHandle, BodyHandle, BodyKind, Scene};
use std::collections::BTreeMap;

/// Some entries of what MuJoCo calls `qvel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Freedom {
    /// Six of a dynamic body that no articulated joint holds: the velocity of its origin in world axes, and then its spin in
    /// its own.
    Body(BodyHandle),
    /// The velocity of an articulated joint's axis.
    Axis(AxisHandle),
}

impl Freedom {
    /// Its number of entries.
    pub fn width(self) -> usize {
        if let Self::Body(_) = self { 6 } else { 1 }
    }
}

impl Scene {
    /// Body by body, the axes of its articulated joints or else its own freedom. Jacobians, the mass matrix and the bias
    /// forces have their entries in this order.
    pub fn freedoms(&self) -> Vec<Freedom> {
        let mut links = BTreeMap::<_, Vec<_>>::new();
        for (handle, joint) in self.joints().filter(|(_, joint)| joint.articulated) {
            let axes = (0..joint.axes.len()).map(|index| Freedom::Axis(handle.axis(index)));
            links.entry(joint.child).or_default().extend(axes);
        }
        let of_body = |(handle, body): (_, &crate::Body)| {
            let own = (body.kind == BodyKind::Dynamic).then_some(Freedom::Body(handle));
            links.remove(&Some(handle)).unwrap_or(Vec::from_iter(own))
        };
        self.bodies().flat_map(of_body).collect()
    }
}

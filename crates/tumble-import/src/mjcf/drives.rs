//! The importer's choice of actuators, in the place of the file's.

use super::Reader;
use super::actuators::{Drive, Input};
use super::item::{Item, UNLIMITED};
use super::joints::Freedom;
use crate::report::Error;
use std::collections::HashSet;
use tumble_scene::{ActuatorKind, Integrator, JointKind};

/// The least and greatest effort that one of the file's actuators can put on its axis.
fn efforts(drive: &Drive) -> [f64; 2] {
    let forces = match &drive.inputs[..] {
        [only] if drive.is_plain() && only.gain != 0.0 => only.range.map(|control| only.gain * control + only.constant),
        _ => UNLIMITED,
    };
    let [a, b] = forces.map(|force| drive.gear * force.clamp(drive.forces[0], drive.forces[1]));
    [a.min(b), a.max(b)]
}

impl<'a> Reader<'a> {
    /// One for each axis that the file drives, in its order and with its strength. A file that drives no axis gets one for
    /// each hinge and slide.
    pub fn replace_drives(
        &mut self,
        mut drives: Vec<Drive<'a>>,
        choice: crate::Drive,
    ) -> Result<Vec<Drive<'a>>, Error> {
        let (kind, stiffness, damping) = match choice {
            crate::Drive::None => (ActuatorKind::Idle, 0.0, 0.0),
            crate::Drive::Effort => (ActuatorKind::Effort, 0.0, 0.0),
            crate::Drive::Velocity { damping } => (ActuatorKind::Velocity, 0.0, damping.into()),
            crate::Drive::Position { stiffness, damping } => (ActuatorKind::Position, stiffness.into(), damping.into()),
        };
        if drives.iter().all(|drive| drive.shaft.is_none()) && kind != ActuatorKind::Idle {
            // They are still there for the sensors that name them.
            drives.iter_mut().for_each(|drive| drive.inputs.clear());
            drives.extend(self.shafts_as_drives());
        }
        let mut taken = HashSet::new();
        for drive in &mut drives {
            let (forces, name) = (efforts(drive), drive.item.name());
            let own = drive.shaft.take().filter(|_| kind != ActuatorKind::Idle);
            let Some(shaft) = own.filter(|shaft| taken.insert(shaft.axis)) else {
                drive.inputs.truncate(usize::from(kind != ActuatorKind::Idle));
                if !drive.inputs.is_empty() {
                    let cause =
                        if own.is_some() { "an earlier actuator drives its axis" } else { "it reaches no axis" };
                    drive.item.warn(format!("{cause}, so it takes its action and does nothing"));
                }
                continue;
            };
            drive.shaft = Some(shaft);
            // A thruster has no position or speed to aim for.
            if matches!(self.scene.joint(shaft.axis.joint).map(|joint| &joint.kind), Ok(JointKind::Thruster { .. })) {
                continue;
            }
            let (gain, range) = match kind {
                ActuatorKind::Position => (stiffness, shaft.range.unwrap_or(UNLIMITED)),
                ActuatorKind::Velocity => (damping, UNLIMITED),
                _ => (1.0, UNLIMITED),
            };
            if !(gain > 0.0 && damping >= 0.0) {
                return Err(self.tree.root().error(format!("the drive is {choice:?}; its gains must be positive")));
            }
            drive.inputs = vec![Input { name, kind, gain, constant: 0.0, range }];
            (drive.gear, drive.stiffness, drive.damping, drive.forces) = (1.0, stiffness, damping, forces);
        }
        if taken.is_empty() && kind != ActuatorKind::Idle {
            return Err(self.tree.root().error("the drive has nothing to act on: no hinge, slide or actuator"));
        }
        if damping > 0.0 && self.is_soft() {
            // The other integrators take a motor's damping explicitly, and the user's gain may be far too high for that.
            self.scene.settings.integrator = Integrator::Implicit;
        }
        self.holds_poses = kind == ActuatorKind::Position;
        Ok(drives)
    }

    fn shafts_as_drives(&self) -> Vec<Drive<'a>> {
        let joints = self.bodies.iter().flat_map(|body| &body.joints).map(|(item, _)| *item);
        let as_drive = |item: Item<'a>| match self.freedoms.get(&item.index)? {
            &Freedom::Shaft(shaft) => Some(Drive {
                dynamics: Default::default(),
                item,
                shaft: Some(shaft),
                gear: 1.0,
                stiffness: 0.0,
                damping: 0.0,
                forces: UNLIMITED,
                inputs: Vec::new(),
            }),
            _ => None,
        };
        joints.filter_map(as_drive).collect()
    }
}

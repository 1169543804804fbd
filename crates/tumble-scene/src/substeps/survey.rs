//! Applies the rules to a scene, and again to what changes in it.

use super::columns::Columns;
use super::grips::{self, Finger};
use super::parts::{Change, Parts};
use super::stacks::Stacks;
use super::{Demand, Substeps, chains, pinches};
use crate::{BodyHandle, ContactModel, Scene};

/// What the rules know of a scene. It follows a body's change at the cost of the stack under that, and a joint's at the cost
/// of the joints. It depends only on the scene as it is, so a simulation from a snapshot decides as the saved one would.
pub struct Survey {
    parts: Parts,
    stacks: Stacks,
    columns: Columns,
    fingers: Vec<Finger>,
}

impl Survey {
    /// It comes with the scene's substeps. A scene whose number is not for the rules to choose has none.
    pub fn of(scene: &Scene) -> Option<(Self, Substeps)> {
        if scene.settings.is_set("substeps") || scene.settings.contact_model != ContactModel::Rigid {
            return None;
        }
        let (stacks, columns, fingers) = Default::default();
        let mut own = Self { parts: Parts::new(&scene.settings), stacks, columns, fingers };
        own.parts.retie(scene);
        let demands = own.follow(scene, scene.bodies().map(|(handle, _)| handle), true);
        Some((own, Substeps::meeting(scene, pinches::demands(scene).into_iter().chain(demands))))
    }

    /// Takes up a body that has come, gone, or gained or lost a collider. Returns what the bodies that this affects need.
    pub fn follow_body(&mut self, scene: &Scene, body: BodyHandle) -> Substeps {
        Substeps::meeting(scene, self.follow(scene, [body], self.parts.is_tied(body)))
    }

    /// The same for any change to the joints.
    pub fn follow_joints(&mut self, scene: &Scene) -> Substeps {
        let bodies = self.parts.retie(scene);
        Substeps::meeting(scene, self.follow(scene, bodies, true))
    }

    fn follow(&mut self, scene: &Scene, bodies: impl IntoIterator<Item = BodyHandle>, joints: bool) -> Vec<Demand> {
        let changes: Vec<Change> = bodies.into_iter().map(|body| self.parts.renew(scene, body)).collect();
        let parts = &self.parts;
        let mut demands = if joints { chains::demands(scene, parts) } else { Vec::new() };
        // A contact that has been given a frequency is as stiff at any number.
        if scene.settings.contact_frequency.is_some() {
            return demands;
        }
        demands.extend(self.stacks.follow(parts, &changes).into_iter().chain(self.columns.follow(parts, &changes)));
        if joints {
            self.fingers = grips::fingers(scene, parts);
            demands.extend(grips::demands(&self.fingers, parts.iter()));
        } else {
            demands.extend(grips::demands(&self.fingers, changes.iter().filter_map(|own| parts.get(own.index))));
        }
        demands
    }
}

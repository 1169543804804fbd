//! The importer's `base`: holds the articulations of a stage, or lets them float.

use super::articulations::Articulation;
use super::joints::{Draft, Kind, is_joint};
use super::{Builder, axes};
use crate::Base;
use crate::report::Error;
use glam::Vec3;
use std::collections::{HashMap, HashSet};
use tumble_scene::BodyKind;

impl Builder<'_> {
    /// The prims of bodies that are dynamic whatever they say. A file may hold a base by making it kinematic.
    pub fn released_bodies(&self) -> HashSet<usize> {
        let joints = self.prims.iter().filter(|&&prim| self.options.base == Base::Floating && is_joint(prim));
        let named = joints.flat_map(|joint| ["physics:body0", "physics:body1"].map(|side| joint.target(side)));
        let bodies =
            named.flatten().flatten().filter_map(|end| end.lineage().find(|own| own.has("PhysicsRigidBodyAPI")));
        let links = bodies.filter(|body| body.lineage().any(|own| own.has("PhysicsArticulationRootAPI")));
        links.map(|link| link.index).collect()
    }

    /// Takes away the joints to the ground that stand in the way: welds for a floating base, and joints that leave
    /// every axis free for a fixed one.
    pub fn release_bases(&self, articulations: &mut [Articulation], drafts: &mut Vec<Draft>) -> Result<(), Error> {
        let (option, count) = match self.options.base {
            Base::FromFile => return Ok(()),
            Base::Fixed => ("base (--fixed-base)", 6),
            Base::Floating => ("base (--floating-base)", 0),
        };
        if articulations.is_empty() {
            return Err(self.refusal(option, "no dynamic body is under a PhysicsArticulationRootAPI"));
        }
        let numbered = articulations.iter().enumerate();
        let owners =
            HashMap::<_, _>::from_iter(numbered.flat_map(|(at, own)| own.links.iter().map(move |&link| (link, at))));
        let mut holders = HashMap::new();
        for draft in std::mem::take(drafts) {
            if let [Some(link), None] | [None, Some(link)] =
                draft.ends.map(|end| end.moving().map(|body| body.prim.index))
                && let Some(&owner) = owners.get(&link).filter(|_| draft.is_enabled && draft.kind != Kind::Distance)
            {
                if axes::freedoms(draft.prim, draft.kind)?.len() == count {
                    articulations[owner].base = Some(link);
                    draft.prim.pass_all();
                    continue;
                }
                holders.insert(owner, draft.prim);
            }
            drafts.push(draft);
        }
        let held = drafts.iter().map(|draft| draft.prim).filter(|prim| holders.values().any(|holder| holder == prim));
        for joint in held.filter(|_| self.options.base == Base::Floating) {
            let reason = format!("the joint {} moves, and has no body at its other end to float", joint.path());
            if holders.len() == articulations.len() && articulations.iter().all(|own| own.base.is_none()) {
                return Err(self.refusal(option, &reason));
            }
            joint.warn("", format!("the option {option} leaves its articulation on the ground: {reason}"));
        }
        Ok(())
    }

    /// `bases` are the prims of those that would float.
    pub fn hold_bases(&mut self, bases: &[usize]) -> Result<(), Error> {
        for base in bases.iter().filter(|_| self.options.base == Base::Fixed) {
            let body = self.scene.body_mut(self.bodies[base].handle)?;
            (body.kind, body.ccd, body.asleep) = (BodyKind::Fixed, false, false);
            (body.linear_velocity, body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        }
        Ok(())
    }
}

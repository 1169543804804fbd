//! Joints: their ends and frames, and the scene's joint for each.

use super::axes::{self, Freedom};
use super::{Builder, Rigid};
use crate::report::Error;
use crate::usd::prim::Prim;
use crate::usd::transform::cycle;
use glam::{DQuat, DVec3, Vec3};
use std::collections::HashMap;
use tumble_scene::internal::Pose;
use tumble_scene::{BodyKind, Joint, JointHandle};

/// Files write the largest 32-bit float for a strength with no limit.
pub const ENDLESS: f64 = 1e18;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Fixed,
    Revolute,
    Prismatic,
    Spherical,
    Distance,
    SixAxis,
}

#[derive(Clone, Copy)]
pub struct End<'a> {
    /// The prim that the joint names, which may be a part of the body.
    named: Option<Prim<'a>>,
    /// `None` is the world.
    pub body: Option<Rigid<'a>>,
    /// The joint's frame in the body's.
    pub frame: Pose,
}

impl<'a> End<'a> {
    pub fn moving(self) -> Option<Rigid<'a>> {
        self.body.filter(|body| body.kind == BodyKind::Dynamic)
    }

    pub fn in_world(self) -> Pose {
        self.body.map_or(self.frame, |body| body.pose * self.frame)
    }
}

/// A joint before it is known whether it is in a tree, and which way round.
pub struct Draft<'a> {
    pub prim: Prim<'a>,
    pub kind: Kind,
    pub ends: [End<'a>; 2],
    pub is_enabled: bool,
    /// The force and the torque that break it.
    pub strength: [Option<f32>; 2],
    pub is_articulated: bool,
    /// Whether `body1` is the parent.
    pub is_reversed: bool,
}

/// A joint of the scene.
pub struct Added {
    pub handle: JointHandle,
    pub freedoms: Vec<Freedom>,
    /// The indices of the axes that have a drive.
    pub driven: Vec<usize>,
}

fn kind(prim: Prim) -> Option<Kind> {
    Some(match prim.type_name() {
        "PhysicsFixedJoint" => Kind::Fixed,
        "PhysicsRevoluteJoint" => Kind::Revolute,
        "PhysicsPrismaticJoint" => Kind::Prismatic,
        "PhysicsSphericalJoint" => Kind::Spherical,
        "PhysicsDistanceJoint" => Kind::Distance,
        "PhysicsJoint" => Kind::SixAxis,
        _ => return None,
    })
}

pub fn is_joint(prim: Prim) -> bool {
    kind(prim).is_some()
}

impl<'a> Builder<'a> {
    fn end(&self, joint: Prim<'a>, side: usize, named: Option<Prim<'a>>, turn: DQuat) -> Result<End<'a>, Error> {
        let position = joint.vector(&format!("physics:localPos{side}"))?.unwrap_or_default();
        let rotation = joint.rotation(&format!("physics:localRot{side}"))? * turn;
        let Some(prim) = named else { return Ok(End { named, body: None, frame: Pose { position, rotation } }) };
        let frame =
            Pose { position: prim.world()?.transform_point3(position), rotation: prim.pose()?.rotation * rotation };
        let body = self.body_of(prim);
        Ok(End { named, body, frame: body.map_or(frame, |body| frame.seen_from(body.pose)) })
    }

    fn draft(&self, prim: Prim<'a>, kind: Kind) -> Result<Option<Draft<'a>>, Error> {
        let has_axis = matches!(kind, Kind::Revolute | Kind::Prismatic | Kind::Spherical);
        let turn = cycle(if has_axis { prim.axis("physics:axis")?.unwrap_or(0) } else { 0 });
        let leave_out = |property, reason: &str| {
            prim.warn(property, format!("{reason}; it is left out"));
            prim.pass_all();
            Ok(None)
        };
        let named = match ["physics:body0", "physics:body1"].map(|side| prim.target(side).map_err(|path| (side, path)))
        {
            [Ok(first), Ok(second)] => [first, second],
            [Err((side, path)), _] | [_, Err((side, path))] => {
                return leave_out(side, &format!("{side} names {path}, and there is no such prim"));
            }
        };
        let ends = [self.end(prim, 0, named[0], turn)?, self.end(prim, 1, named[1], turn)?];
        let [first, second] = ends.map(|end| end.body.map(|body| body.handle));
        if first == second || named.into_iter().flatten().any(|named| !self.is_simulated(named)) {
            return leave_out("", "it does not join a simulated rigid body to something else");
        }
        let strength = |name| {
            let given = prim.amount(name)?.filter(|&strength| strength < ENDLESS);
            Ok::<_, Error>(given.map(|strength| (strength * self.kilograms) as f32))
        };
        let strength = [strength("physics:breakForce")?, strength("physics:breakTorque")?];
        let (is_enabled, is_reversed) = (prim.flag("physics:jointEnabled", true)?, second.is_none());
        Ok(Some(Draft { prim, kind, ends, is_enabled, strength, is_articulated: false, is_reversed }))
    }

    pub fn add_joints(&mut self) -> Result<(), Error> {
        let drafts = self.prims.iter().filter_map(|&prim| self.draft(prim, kind(prim)?).transpose());
        let mut drafts = drafts.collect::<Result<Vec<_>, _>>()?;
        let floating = self.articulate(&mut drafts)?;
        let mut added = HashMap::new();
        for draft in &drafts {
            added.insert(draft.prim.index, self.add_joint(draft)?);
        }
        self.settle_links(&drafts)?;
        self.hold_bases(&floating)?;
        self.add_actuators(&added)?;
        drafts.iter().try_for_each(|draft| self.add_mimics(draft.prim, &added))
    }

    fn add_joint(&mut self, draft: &Draft<'a>) -> Result<Added, Error> {
        let Draft { prim, kind, mut ends, .. } = *draft;
        let mut freedoms = axes::freedoms(prim, kind)?;
        if draft.is_reversed && kind != Kind::Distance {
            let half_turn = axes::reverse(prim, &mut freedoms);
            ends.iter_mut().for_each(|end| end.frame.rotation *= half_turn);
        }
        let [parent, child] = if draft.is_reversed { [ends[1], ends[0]] } else { ends };
        let [on, Some(of)] = [parent, child].map(|end| end.body.map(|body| body.handle)) else {
            return Err(prim.place().error("it has no body"));
        };
        let mut joint = match kind {
            Kind::Fixed => Joint::fixed(on, of),
            Kind::Revolute => Joint::revolute(on, of, Vec3::X),
            Kind::Prismatic => Joint::prismatic(on, of, Vec3::X),
            Kind::Spherical => Joint::spherical(on, of),
            Kind::SixAxis => {
                Joint::six_axis(on, of, std::array::from_fn(|row| freedoms.iter().any(|own| own.row == row)))
            }
            Kind::Distance => axes::distance(prim, on, of, self.kilograms)?,
        };
        let mut driven = Vec::new();
        if kind != Kind::Distance {
            let [x, y] = [DVec3::X, DVec3::Y].map(|axis| (child.frame.rotation * axis).as_vec3());
            let rest = parent.frame.rotation * child.frame.rotation.inverse();
            joint = joint.direction(x).second_direction(y).rest_rotation(rest.as_quat());
            for (index, freedom) in freedoms.iter().enumerate() {
                let motor = self.motor(draft, freedom, freedoms.len())?;
                joint.axes[index] = self.axis(prim, freedom)?.motor(motor.unwrap_or_default());
                driven.extend(motor.map(|_| index));
            }
        }
        if kind == Kind::Spherical {
            axes::limit_swing(prim, &mut joint)?;
        }
        if draft.is_articulated {
            self.start_link(prim, &freedoms, [parent, child], &mut joint)?;
        }
        let collides = prim.flag("physics:collisionEnabled", false)?;
        // A scene's joint does not keep its body from the world's colliders.
        if let (None, Some(ground), Some(body), false) = (parent.body, parent.named, child.body, collides)
            && ground.has("PhysicsCollisionAPI")
        {
            self.filters.separate([ground, body.prim]);
        }
        [joint.break_force, joint.break_torque] = draft.strength;
        let joint = joint
            .name(prim.path())
            .parent_anchor(parent.frame.position.as_vec3())
            .child_anchor(child.frame.position.as_vec3())
            .contacts(collides && !(draft.is_articulated && freedoms.is_empty()))
            .enabled(draft.is_enabled)
            .articulated(draft.is_articulated);
        Ok(Added { handle: self.scene.add_joint(joint), freedoms, driven })
    }

    /// PhysX holds `position + gearing * reference + offset` at 0, with angles in degrees.
    fn add_mimics(&mut self, prim: Prim, added: &HashMap<usize, Added>) -> Result<(), Error> {
        let find = |joint: Prim, wanted: &str| {
            let Added { handle, freedoms, .. } = added.get(&joint.index)?;
            let index = freedoms.iter().position(|own| freedoms.len() == 1 || own.name == wanted)?;
            Some((handle.axis(index), freedoms[index].unit()))
        };
        for instance in prim.instances("PhysxMimicJointAPI") {
            let name = |field| format!("physxMimicJoint:{instance}:{field}");
            let wanted = prim.words(&name("referenceJointAxis"))?.first().map_or("rotX", String::as_str);
            let leader = prim.target(&name("referenceJoint")).ok().flatten().and_then(|other| find(other, wanted));
            let (Some((follower, unit)), Some((leader, leader_unit))) = (find(prim, instance), leader) else {
                prim.warn(
                    &name("referenceJoint"),
                    format!("the mimic {instance} lacks an axis or a joint; it is left out"),
                );
                continue;
            };
            let ratio = -prim.number_or(&name("gearing"), 1.0)? * unit / leader_unit;
            let offset = -prim.number_or(&name("offset"), 0.0)? * unit;
            let gear = Joint::gear(leader, follower, ratio as f32, offset as f32);
            self.scene.add_joint(gear.name(format!("{}:mimic:{instance}", prim.path())));
        }
        Ok(())
    }
}

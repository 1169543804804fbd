//! Rigid bodies.

use super::{Builder, Rigid};
use crate::report::Error;
use crate::usd::prim::Prim;
use glam::{BVec3, Vec3};
use tumble_scene::{Body, BodyKind, Damping};

/// What `PhysxRigidBodyAPI` gives a body that does not say, in 1/s.
const PHYSX_ANGULAR_DAMPING: f64 = 0.05;

fn kind(prim: Prim) -> Result<BodyKind, Error> {
    Ok(match (prim.flag("physics:rigidBodyEnabled", true)?, prim.flag("physics:kinematicEnabled", false)?) {
        (false, _) => BodyKind::Fixed,
        (true, true) => BodyKind::Kinematic,
        (true, false) => BodyKind::Dynamic,
    })
}

/// From a bit for each locked axis.
fn factors(prim: Prim, name: &str) -> Result<Vec3, Error> {
    let locks = prim.number_or(name, 0.0)? as u32;
    Ok(Vec3::select(BVec3::from_array([1, 2, 4].map(|bit| locks & bit != 0)), Vec3::ZERO, Vec3::ONE))
}

fn with_physx(prim: Prim, body: Body) -> Result<Body, Error> {
    let spin_damping = if prim.has("PhysxRigidBodyAPI") { PHYSX_ANGULAR_DAMPING } else { 0.0 };
    let is_swept = prim.flag("physxRigidBody:enableCCD", false)? && body.kind == BodyKind::Dynamic;
    let damping = |name, fallback| Ok::<_, Error>(Damping::Rate(prim.amount(name)?.unwrap_or(fallback) as f32));
    Ok(body
        .linear_damping(damping("physxRigidBody:linearDamping", 0.0)?)
        .angular_damping(damping("physxRigidBody:angularDamping", spin_damping)?)
        .gravity_scale(if prim.flag("physxRigidBody:disableGravity", false)? { 0.0 } else { 1.0 })
        .linear_factor(factors(prim, "physxRigidBody:lockedPosAxis")?)
        .angular_factor(factors(prim, "physxRigidBody:lockedRotAxis")?)
        .ccd(is_swept))
}

impl Builder<'_> {
    pub fn add_bodies(&mut self) -> Result<(), Error> {
        let released = self.released_bodies();
        for prim in self.prims_where(|prim| prim.has("PhysicsRigidBodyAPI")) {
            let (kind, pose) = (kind(prim)?, prim.pose()?);
            // A disabled body within an enabled one is a part of that.
            if kind == BodyKind::Fixed && self.body_of(prim).is_some_and(|outer| outer.kind != BodyKind::Fixed) {
                let own = ["physics:velocity", "physics:angularVelocity"].into_iter();
                own.chain(prim.property_names("physxRigidBody:")).for_each(|name| prim.pass(name));
                continue;
            }
            let kind = if released.contains(&prim.index) { BodyKind::Dynamic } else { kind };
            let body = Body::new(kind).position(pose.position.as_vec3()).rotation(pose.rotation.as_quat());
            let handle = self.scene.add_body(with_physx(prim, body.name(prim.path()))?);
            self.bodies.insert(prim.index, Rigid { prim, handle, kind, pose });
        }
        self.add_colliders()?;
        self.weigh_bodies()?;
        self.set_velocities()?;
        for Rigid { prim, handle, kind, .. } in Vec::from_iter(self.bodies.values().copied()) {
            let body = self.scene.body_mut(handle)?;
            body.asleep = prim.flag("physics:startsAsleep", false)? && kind == BodyKind::Dynamic;
            if body.asleep && [body.linear_velocity, body.angular_velocity] != [Vec3::ZERO; 2] {
                prim.warn("physics:startsAsleep", "a body that starts asleep has no velocity, so its own is ignored");
                (body.linear_velocity, body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
            }
        }
        Ok(())
    }
}

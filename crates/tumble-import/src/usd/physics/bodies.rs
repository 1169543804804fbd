//! Rigid bodies.

use super::{Builder, Rigid, blame};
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
    Ok(body
        .linear_damping(Damping::Rate(prim.number_or("physxRigidBody:linearDamping", 0.0)? as f32))
        .angular_damping(Damping::Rate(prim.number_or("physxRigidBody:angularDamping", spin_damping)? as f32))
        .gravity_scale(if prim.flag("physxRigidBody:disableGravity", false)? { 0.0 } else { 1.0 })
        .linear_factor(factors(prim, "physxRigidBody:lockedPosAxis")?)
        .angular_factor(factors(prim, "physxRigidBody:lockedRotAxis")?)
        .ccd(is_swept))
}

impl Builder<'_> {
    pub fn add_bodies(&mut self) -> Result<(), Error> {
        for prim in self.prims_where(|prim| prim.has("PhysicsRigidBodyAPI")) {
            let (kind, pose) = (kind(prim)?, prim.pose()?);
            let body = Body::new(kind).position(pose.position.as_vec3()).rotation(pose.rotation.as_quat());
            let handle = self.scene.add_body(with_physx(prim, body.name(prim.path()))?);
            self.bodies.insert(prim.index, Rigid { prim, handle, kind, pose });
        }
        self.add_colliders()?;
        self.weigh_bodies()?;
        Vec::from_iter(self.bodies.values().copied()).into_iter().try_for_each(|rigid| self.set_velocity(rigid))
    }

    /// A file gives the velocity of the centre of mass, in the body's axes.
    fn set_velocity(&mut self, Rigid { prim, handle, kind, pose }: Rigid) -> Result<(), Error> {
        let velocity = pose.rotation * prim.vector("physics:velocity")?.unwrap_or_default();
        let spin = pose.rotation * prim.vector("physics:angularVelocity")?.unwrap_or_default().map(f64::to_radians);
        if kind != BodyKind::Fixed {
            let center = self.scene.mass_properties(handle).map_err(|cause| blame(self.stage, cause))?.center_of_mass;
            let body = self.scene.body_mut(handle)?;
            body.linear_velocity = (velocity - spin.cross(pose.rotation * center.as_dvec3())).as_vec3();
            body.angular_velocity = spin.as_vec3();
        }
        Ok(())
    }
}

//! The velocities of bodies, and of their surfaces. PhysX's reading counts, since its tools write the files.

use super::{Builder, Rigid, blame};
use crate::report::Error;
use crate::usd::layer::LOCAL_VELOCITIES;
use crate::usd::prim::Prim;
use crate::usd::transform::scale_of;
use glam::DVec3;
use std::collections::HashMap;
use tumble_scene::{BodyKind, Collider, Shape};

const SPIN: &str = "physics:angularVelocity";
const SURFACE_SPIN: &str = "physxSurfaceVelocity:surfaceAngularVelocity";

/// In the world's axes, and in radians.
#[derive(Clone, Copy, Default)]
struct Motion {
    velocity: DVec3,
    spin: DVec3,
}

impl Motion {
    fn read(prim: Prim, velocity: &str, spin: &str) -> Result<Self, Error> {
        let spin = prim.vector(spin)?.unwrap_or_default().map(f64::to_radians);
        Ok(Self { velocity: prim.vector(velocity)?.unwrap_or_default(), spin })
    }

    /// That of a body's centre of mass.
    fn of_body(Rigid { prim, pose, .. }: Rigid) -> Result<Self, Error> {
        let Self { velocity, spin } = Self::read(prim, "physics:velocity", SPIN)?;
        if !prim.flag(LOCAL_VELOCITIES, prim.metadata_flag(LOCAL_VELOCITIES).unwrap_or(false))? {
            return Ok(Self { velocity, spin });
        }
        // PhysX scales this one after it has turned it.
        Ok(Self { velocity: scale_of(prim.world()?) * (pose.rotation * velocity), spin: pose.rotation * spin })
    }

    /// That of a conveyor, if the prim has the schema of one.
    fn of_surface(prim: Prim) -> Result<Option<Self>, Error> {
        if !prim.has("PhysxSurfaceVelocityAPI") {
            return Ok(None);
        }
        let Self { velocity, spin } = Self::read(prim, "physxSurfaceVelocity:surfaceVelocity", SURFACE_SPIN)?;
        let is_local = prim.flag("physxSurfaceVelocity:surfaceVelocityLocalSpace", true)?;
        Ok(Some(match prim.flag("physxSurfaceVelocity:surfaceVelocityEnabled", true)? {
            true if is_local => {
                Self { velocity: prim.world()?.transform_vector3(velocity), spin: prim.pose()?.rotation * spin }
            }
            true => Self { velocity, spin },
            false => Self::default(),
        }))
    }
}

/// Whether turning about an axis through its body's origin leaves a collider where it is.
fn is_round_about(collider: &Collider, axis: DVec3) -> bool {
    const TOLERANCE: f64 = 1e-4;
    let (radius, own_axis) = match collider.shape {
        Shape::Ball { radius } => (radius, axis),
        Shape::Cylinder { radius, .. } | Shape::Capsule { radius, .. } | Shape::Cone { radius, .. } => {
            (radius, collider.rotation.as_dquat() * DVec3::Y)
        }
        _ => return false,
    };
    let offset = collider.position.as_dvec3().cross(axis).length();
    own_axis.cross(axis).length() < TOLERANCE && offset < TOLERANCE * f64::from(radius)
}

impl Builder<'_> {
    pub fn set_velocities(&mut self) -> Result<(), Error> {
        let mut surfaces = HashMap::new();
        for rigid in Vec::from_iter(self.bodies.values().copied()) {
            let (own, surface) = (Motion::of_body(rigid)?, Motion::of_surface(rigid.prim)?);
            if rigid.kind == BodyKind::Dynamic {
                self.set_velocity(rigid, own)?;
            }
            // A kinematic body moves only by animation. Its velocity is the older way to make a conveyor.
            let conveyor = surface.or((rigid.kind == BodyKind::Kinematic).then_some(own)).unwrap_or_default();
            self.turn_surface(rigid, conveyor, if surface.is_some() { SURFACE_SPIN } else { SPIN })?;
            surfaces.insert(rigid.prim.index, conveyor.velocity);
        }
        for &(prim, handle) in &self.colliders {
            let body = self.body_of(prim);
            let velocity = match body {
                Some(body) => body.pose.rotation.inverse() * surfaces[&body.prim.index],
                None => {
                    let conveyor = Motion::of_surface(prim)?.unwrap_or_default();
                    if conveyor.spin != DVec3::ZERO {
                        prim.warn(SURFACE_SPIN, format!("{SURFACE_SPIN} needs a kinematic body; it is ignored"));
                    }
                    conveyor.velocity
                }
            };
            let collider = self.scene.collider_mut(handle)?;
            collider.surface_velocity = (collider.rotation.as_dquat().inverse() * velocity).as_vec3();
        }
        Ok(())
    }

    fn set_velocity(&mut self, Rigid { handle, pose, .. }: Rigid, motion: Motion) -> Result<(), Error> {
        let center = self.scene.mass_properties(handle).map_err(|cause| blame(self.stage, cause))?.center_of_mass;
        let body = self.scene.body_mut(handle)?;
        body.linear_velocity = (motion.velocity - motion.spin.cross(pose.rotation * center.as_dvec3())).as_vec3();
        body.angular_velocity = motion.spin.as_vec3();
        Ok(())
    }

    /// A collider's surface runs only in a straight line. A roller or a turntable can turn as a whole instead.
    fn turn_surface(&mut self, rigid: Rigid, conveyor: Motion, property: &str) -> Result<(), Error> {
        let Some(axis) = (rigid.pose.rotation.inverse() * conveyor.spin).try_normalize() else { return Ok(()) };
        let is_round = |&collider| self.scene.collider(collider).is_ok_and(|collider| is_round_about(collider, axis));
        let is_roller = self.scene.colliders_of(rigid.handle)?.iter().all(is_round);
        if is_roller && rigid.kind == BodyKind::Kinematic && conveyor.velocity == DVec3::ZERO {
            self.scene.body_mut(rigid.handle)?.angular_velocity = conveyor.spin.as_vec3();
            rigid.prim.warn(property, format!("{property} should turn the surface alone; the whole body turns"));
        } else {
            let reason = "only that of a round kinematic body can, about its own axis";
            rigid.prim.warn(property, format!("{property} should turn the surface, but {reason}; it is ignored"));
        }
        Ok(())
    }
}

//! Colliders, each on the nearest body above it.

use super::meshes::Meshes;
use super::{Builder, Rigid, primitives};
use crate::report::Error;
use crate::usd::prim::Prim;
use glam::DVec3;
use tumble_scene::internal::Pose;
use tumble_scene::{Collider, CollisionGroups, Shape};

pub const SHAPES: [&str; 7] = ["Mesh", "Cube", "Sphere", "Capsule", "Cylinder", "Cone", "Plane"];

/// Tumble's offsets act on particles alone.
fn with_offsets(prim: Prim, mut collider: Collider) -> Result<Collider, Error> {
    const REST: &str = "physxCollision:restOffset";
    let given = |name| Ok::<_, Error>(prim.number(name)?.filter(|offset| offset.is_finite()));
    if let Some(offset) = given(REST)?.filter(|&offset| offset != 0.0) {
        prim.warn(REST, format!("{REST} is {offset}; other colliders still rest on this one's surface"));
        collider.rest_offset = offset.max(0.0) as f32;
    }
    let contact = given("physxCollision:contactOffset")?;
    collider.contact_offset = contact.map(|offset| collider.rest_offset.max(offset as f32));
    Ok(collider)
}

/// That of a conveyor, in the world's axes.
fn surface_velocity(prim: Prim) -> Result<DVec3, Error> {
    let velocity = prim.vector("physxSurfaceVelocity:surfaceVelocity")?.unwrap_or_default();
    let is_local = prim.flag("physxSurfaceVelocity:surfaceVelocityLocalSpace", true)?;
    Ok(match prim.flag("physxSurfaceVelocity:surfaceVelocityEnabled", true)? {
        true if is_local && velocity != DVec3::ZERO => prim.pose()?.rotation * velocity,
        true => velocity,
        false => DVec3::ZERO,
    })
}

/// The shapes that a prim with `PhysicsCollisionAPI` stands for. Some exporters put that on a group of them.
fn shapes(marked: Prim) -> Vec<Prim> {
    if !["Xform", "Scope", ""].contains(&marked.type_name()) {
        return vec![marked];
    }
    marked.pass("physics:collisionEnabled");
    if marked.subtree().skip(1).any(|part| part.has("PhysicsCollisionAPI")) {
        return Vec::new();
    }
    let shapes = Vec::from_iter(marked.subtree().filter(|part| SHAPES.contains(&part.type_name())));
    marked.warn("", "PhysicsCollisionAPI belongs on a shape; the shapes below this group are taken as its colliders");
    shapes
}

impl<'a> Builder<'a> {
    pub fn add_colliders(&mut self) -> Result<(), Error> {
        let mut meshes = Meshes::default();
        let marked = self.prims_where(|prim| prim.has("PhysicsCollisionAPI"));
        for (marked, prim) in
            marked.into_iter().flat_map(|marked| shapes(marked).into_iter().map(move |prim| (marked, prim)))
        {
            let body = self.body_of(prim);
            let Some(collider) = self.collider(prim, marked, body, &mut meshes)? else { continue };
            let handle = match body {
                Some(body) => self.scene.attach_collider(body.handle, collider)?,
                None => self.scene.add_collider(collider),
            };
            self.colliders.push((prim, handle));
        }
        Ok(())
    }

    /// A prim's shape, with its pose in the world and on its body.
    pub fn placed(
        prim: Prim,
        marked: Prim,
        body: Option<Rigid>,
        meshes: &mut Meshes,
    ) -> Result<Option<(Shape, Pose, Pose)>, Error> {
        let (world, pose) = (prim.world()?, prim.pose()?);
        let stretch = glam::DMat3::from_quat(pose.rotation.inverse()) * world.matrix3;
        let shaped = match prim.type_name() {
            "Mesh" => meshes.shape(prim, marked, stretch)?,
            _ => primitives::shape(prim, stretch)?,
        };
        let Some((shape, within)) = shaped else { return Ok(None) };
        let pose = pose * within;
        Ok(Some((shape, pose, pose.seen_from(body.map(|body| body.pose).unwrap_or_default()))))
    }

    fn collider(
        &self,
        prim: Prim<'a>,
        marked: Prim,
        body: Option<Rigid>,
        meshes: &mut Meshes,
    ) -> Result<Option<Collider>, Error> {
        let Some((shape, pose, Pose { position, rotation })) = Self::placed(prim, marked, body, meshes)? else {
            return Ok(None);
        };
        let running = surface_velocity(body.map_or(prim, |body| body.prim))?;
        let collides = marked.flag("physics:collisionEnabled", true)?;
        let collider = Collider::new(shape)
            .name(prim.path())
            .position(position.as_vec3())
            .rotation(rotation.as_quat())
            .surface_velocity((pose.rotation.inverse() * running).as_vec3())
            .collision_groups(if collides { CollisionGroups::ALL } else { CollisionGroups::NONE })
            .sensor(prim.has("PhysxTriggerAPI"));
        with_offsets(prim, self.with_material(prim, collider)?).map(Some)
    }
}

//! Colliders, each on the nearest body above it.

use super::meshes::{Meshes, count_copies};
use super::subsets::Piece;
use super::{Builder, Rigid, materials, primitives};
use crate::report::Error;
use crate::usd::prim::Prim;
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

fn collider(prim: Prim, marked: Prim, piece: Piece, pose: Pose) -> Result<Collider, Error> {
    let mut collider = Collider::new(piece.shape)
        .name(piece.prim.path())
        .position(pose.position.as_vec3())
        .rotation(pose.rotation.as_quat())
        .sensor(prim.has("PhysxTriggerAPI"));
    if !marked.flag("physics:collisionEnabled", true)? {
        (collider.collision_groups, collider.density) = (CollisionGroups::NONE, Some(0.0));
    }
    with_offsets(prim, materials::apply(piece.material, collider)?)
}

impl Builder<'_> {
    pub fn add_colliders(&mut self) -> Result<(), Error> {
        let mut meshes = Meshes::default();
        let marked = self.prims_where(|prim| prim.has("PhysicsCollisionAPI") && !super::deformables::holds(prim));
        let all = marked.into_iter().flat_map(|marked| shapes(marked).into_iter().map(move |prim| (marked, prim)));
        let all = Vec::from_iter(all);
        count_copies(all.iter().map(|&(_, prim)| prim))?;
        for (marked, prim) in all {
            let body = self.body_of(prim);
            let Some((shape, pose)) = Self::placed(prim, marked, body, &mut meshes)? else { continue };
            let pieces = self.pieces(prim, shape.clone(), body, &mut meshes)?;
            if pieces.len() > 1 {
                self.split_meshes.insert(prim.index, shape);
            }
            for piece in pieces {
                let collider = collider(prim, marked, piece, pose)?;
                let handle = match body {
                    Some(body) => self.scene.attach_collider(body.handle, collider)?,
                    None => self.scene.add_collider(collider),
                };
                self.colliders.push((prim, handle));
            }
        }
        Ok(())
    }

    /// A prim's shape, with its pose on its body or else in the world.
    pub fn placed(
        prim: Prim,
        marked: Prim,
        body: Option<Rigid>,
        meshes: &mut Meshes,
    ) -> Result<Option<(Shape, Pose)>, Error> {
        let shaped = match prim.type_name() {
            "Mesh" => meshes.shape(prim, marked)?,
            _ => primitives::shape(prim, prim.stretch()?)?,
        };
        let (pose, frame) = (prim.pose()?, body.map(|body| body.pose).unwrap_or_default());
        Ok(shaped.map(|(shape, within)| (shape, (pose * within).seen_from(frame))))
    }
}

//! Changes to what a scene consists of. A fit can take seconds, so they are made off the window's thread.

use super::models::Node;
use super::selection::Selection;
use super::sizes::corners_of;
use tumble::glam::{Quat, Vec3};
use tumble::internal::Triangles;
use tumble::{AxisHandle, Keyframe, SceneError, Shape, Visual};
use tumble::{Body, BodyHandle, Collider, ColliderHandle, Fit, Fitted, Joint, JointHandle, Model, Scene};

/// The colour of a geometry whose model is drawn in its place.
const HIDDEN: [f32; 4] = [0.5, 0.5, 0.5, 0.0];

#[derive(Clone, Debug)]
pub enum Change {
    /// One for each node.
    AddParts(Vec<Node>, Fit),
    /// As another geometry of a part.
    AddNode(BodyHandle, Box<Node>, Fit),
    AddPart(Shape, Vec3),
    AddGeometry(BodyHandle, Shape),
    /// Under all the geometries.
    AddGround,
    Fit(ColliderHandle, Fit),
    /// A hinge between a parent and a child.
    AddJoint(Option<BodyHandle>, BodyHandle),
    /// For a joint that is to join other bodies, or in another way.
    Rejoin(JointHandle, Box<Joint>),
    Remove(Selection),
}

#[derive(Default)]
pub struct Made {
    pub item: Option<Selection>,
    pub fits: Vec<Fitted>,
}

impl Made {
    /// The fit that a geometry came from, unless it has been moved or resized since.
    pub fn fit_of(&self, geometry: &Collider) -> Option<&Fitted> {
        let form = |own: &Collider| (own.position, own.rotation, own.shape.clone());
        self.fits.iter().rfind(|own| form(&own.collider) == form(geometry))
    }

    /// Gives a part a node's looks, and a geometry that is fitted to it.
    fn add_node(
        &mut self,
        scene: &mut Scene,
        part: BodyHandle,
        node: &Node,
        fit: &Fit,
    ) -> Result<ColliderHandle, SceneError> {
        let body = scene.body(part)?;
        let back = body.rotation.normalize().inverse();
        let turn = if body.rotation == node.rotation { Quat::IDENTITY } else { back * node.rotation };
        let (position, rotation) = (back * (node.position - body.position) + 0.0, turn);
        let name = unused(&node.name, |name| body.visuals.iter().any(|own| own.name.as_deref() == Some(name)));
        let mut fitted = node.model.fit(fit)?;
        let geometry = &mut fitted.collider;
        (geometry.position, geometry.rotation) =
            (position + rotation * geometry.position, rotation * geometry.rotation);
        for look in node.model.looks()? {
            let visual = look.add_to(scene).name(&name).position(position).rotation(rotation);
            scene.body_mut(part)?.visuals.push(visual);
        }
        let geometry = fitted.collider.clone().name(name).color(HIDDEN);
        self.fits.push(fitted);
        scene.attach_collider(part, geometry)
    }
}

/// A name, with a number if it is taken.
fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|count| format!("{name} {count}")));
    names.find(|own| !is_taken(own)).unwrap_or_default()
}

fn add_part(scene: &mut Scene, name: &str, position: Vec3, rotation: Quat) -> BodyHandle {
    // A slash would make an assembly of it.
    let name = unused(&name.replace('/', "_"), |name| scene.find_body(name).is_some());
    scene.add_body(Body::dynamic().name(name).position(position).rotation(rotation))
}

/// What a geometry stands for, in its part's frame: the visuals of its name, or else all the part's, or else itself.
fn model_of(scene: &Scene, handle: ColliderHandle) -> Result<Model, SceneError> {
    let geometry = scene.collider(handle)?;
    let all = scene.parent(handle)?.map_or(Ok(&[][..]), |part| scene.body(part).map(|own| &own.visuals[..]))?;
    let named = Vec::from_iter(all.iter().filter(|own| own.name.is_some() && own.name == geometry.name).cloned());
    let shown = [&named[..], all].into_iter().find(|own| !own.is_empty()).map(<[_]>::to_vec);
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for Visual { shape, position, rotation, .. } in shown.unwrap_or_else(|| vec![geometry.clone().into()]) {
        let (points, corners) = match &shape {
            Shape::Mesh(mesh) => (mesh.vertices().to_vec(), mesh.triangles().to_vec()),
            _ => {
                let own = Triangles::of(&shape, false).placed(&shape, Vec3::ZERO, Quat::IDENTITY);
                (own.vertices.iter().map(|vertex| vertex.core).collect(), own.indices.as_chunks().0.to_vec())
            }
        };
        triangles.extend(corners.iter().map(|own| own.map(|corner| corner + vertices.len() as u32)));
        vertices.extend(points.iter().map(|&point| position + rotation.normalize() * point));
    }
    Model::from_triangles(&vertices, &triangles)
}

/// Drops the materials that only what was removed had, and their textures.
fn drop_unused_looks(scene: &mut Scene, before: &Scene) {
    let uses = |scene: &Scene, name: &str| {
        let of_visuals = scene.all_visuals().map(|(_, own)| &own.material);
        of_visuals.chain(scene.colliders().map(|(_, _, own)| &own.material)).any(|own| own.as_deref() == Some(name))
    };
    let (gone, kept): (Vec<_>, Vec<_>) =
        scene.materials.iter().cloned().partition(|own| uses(before, &own.name) && !uses(scene, &own.name));
    let has = |all: &[tumble::Material], name: &str| all.iter().any(|own| own.texture.as_deref() == Some(name));
    scene.textures.retain(|own| has(&kept, &own.name) || !has(&gone, &own.name));
    scene.materials = kept;
}

/// Drops the actuators and the keyframes' entries that a joint no longer suits.
fn drop_stale_uses(scene: &mut Scene, handle: JointHandle, old: &Joint) -> Result<(), SceneError> {
    let new = scene.joint(handle)?.clone();
    let is_driven = |axis: AxisHandle| axis.joint != handle || new.kind == old.kind;
    let is_posed = |axis: AxisHandle| axis.joint != handle || (new.kind == old.kind && new.articulated);
    scene.actuators.retain(|own| is_driven(own.axis));
    for (name, keyframe) in Vec::from_iter(scene.keyframes().map(|(name, own)| (name.to_owned(), own.clone()))) {
        let bodies = keyframe.bodies().filter(|&(body, _)| !new.articulated || Some(body) != new.child);
        let kept = bodies.fold(Keyframe::new(), |kept, (body, state)| kept.body(body, state));
        let kept = keyframe
            .axes()
            .filter(|own| is_posed(own.0))
            .fold(kept, |kept, (axis, [at, speed])| kept.axis(axis, at, speed));
        let kept = keyframe
            .commands()
            .filter(|own| is_driven(own.0))
            .fold(kept, |kept, (axis, kind, value)| kept.command(axis, kind, value));
        let kept = keyframe
            .particle_sets()
            .fold(kept, |kept, (set, points, speeds)| kept.particles(set, points.into(), speeds.into()));
        scene.set_keyframe(name, kept);
    }
    Ok(())
}

impl Change {
    pub fn make(self, scene: &mut Scene) -> Result<Made, SceneError> {
        let mut made = Made::default();
        made.item = match self {
            Self::AddParts(nodes, fit) => {
                let mut parts = Vec::new();
                for node in &nodes {
                    let part = add_part(scene, &node.name, node.position + node.rotation * node.center, node.rotation);
                    // One flat node, such as a decal, must not hold up the others.
                    let is_flat = nodes.len() > 1 && node.model.hull().is_err();
                    made.add_node(scene, part, node, if is_flat { &Fit::Mesh } else { &fit })?;
                    parts.push(part);
                }
                parts.first().copied().map(Selection::Body)
            }
            Self::AddNode(part, node, fit) => Some(Selection::Collider(made.add_node(scene, part, &node, &fit)?)),
            Self::AddPart(shape, position) => {
                let part = add_part(scene, "part", position, Quat::IDENTITY);
                scene.attach_collider(part, Collider::new(shape))?;
                Some(Selection::Body(part))
            }
            Self::AddGeometry(part, shape) => {
                Some(Selection::Collider(scene.attach_collider(part, Collider::new(shape))?))
            }
            Self::AddGround => {
                let normal = scene.settings.up();
                let corners = scene.bodies().flat_map(|(part, own)| {
                    corners_of(scene, part).map(|corner| own.position + own.rotation.normalize() * corner)
                });
                let level = corners.map(|corner| corner.dot(normal)).fold(0.0, f32::min);
                Some(Selection::Collider(
                    scene.add_collider(Collider::new(Shape::Plane { normal }).position(level * normal + 0.0)),
                ))
            }
            Self::Fit(handle, fit) => {
                let (fitted, geometry) = (model_of(scene, handle)?.fit(&fit)?, scene.collider_mut(handle)?);
                let Collider { shape, position, rotation, .. } = fitted.collider.clone();
                (geometry.shape, geometry.position, geometry.rotation) = (shape, position, rotation);
                made.fits.push(fitted);
                None
            }
            Self::AddJoint(parent, child) => {
                let name = unused("joint", |name| scene.find_joint(name).is_some());
                Some(Selection::Joint(scene.add_joint(Joint::revolute(parent, child, Vec3::Z).name(name))))
            }
            Self::Rejoin(handle, joint) => {
                let old = std::mem::replace(scene.joint_mut(handle)?, *joint);
                drop_stale_uses(scene, handle, &old)?;
                None
            }
            Self::Remove(item) => {
                let before = scene.clone();
                match item {
                    Selection::Assembly(name) => scene.remove_assembly(&name)?,
                    Selection::Body(part) => scene.remove_body(part)?,
                    Selection::Collider(geometry) => scene.remove_collider(geometry)?,
                    Selection::Joint(joint) => scene.remove_joint(joint)?,
                    Selection::Scene | Selection::Model(_) | Selection::Node(..) => {}
                }
                drop_unused_looks(scene, &before);
                None
            }
        };
        Ok(made)
    }
}

//! The tree of bodies, with what is on each.

use super::Reader;
use super::base::LOCKED_JOINT;
use super::geoms::Geom;
use super::inertia::usable;
use super::item::Item;
use super::joints::Freedom;
use super::pose::{read_pose, read_span};
use super::tree::MAIN_MODEL;
use crate::report::Error;
use tumble_scene::internal::{Pose, Solid};
use tumble_scene::{BodyHandle, BodyKind};

pub const WORLD: usize = 0;

/// Parents come before their children.
pub struct Body<'a> {
    pub item: Item<'a>,
    pub parent: usize,
    /// The first body of those that it cannot move against.
    pub weld: usize,
    /// In the world, with every joint at its reference.
    pub pose: Pose,
    pub is_mocap: bool,
    /// Each with the frame that it is given in.
    pub joints: Vec<(Item<'a>, Pose)>,
    pub inertial: Option<(Item<'a>, Pose)>,
    pub geoms: Vec<usize>,
    /// In its own frame.
    pub solid: Solid,
    /// The world has none.
    pub handle: Option<BodyHandle>,
}

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub item: Item<'a>,
    pub body: usize,
    /// In its body's frame.
    pub pose: Pose,
}

/// Where an element stands.
#[derive(Clone, Copy)]
struct Context {
    body: usize,
    frame: Pose,
    class: usize,
}

impl<'a> Body<'a> {
    fn new(item: Item<'a>, parent: usize, pose: Pose) -> Result<Self, Error> {
        let (joints, inertial, geoms, handle) = Default::default();
        let is_mocap = item.flag("mocap", false)?;
        Ok(Self { item, parent, weld: WORLD, pose, is_mocap, joints, inertial, geoms, solid: Solid::NOTHING, handle })
    }
}

impl<'a> Reader<'a> {
    pub fn gather_bodies(&mut self) -> Result<(), Error> {
        let root = self.tree.root();
        self.bodies.push(Body::new(root, WORLD, Pose::default())?);
        self.body_names.add(root, Some("world".into()), WORLD)?;
        let world = Context { body: WORLD, frame: Pose::default(), class: self.tree.models[MAIN_MODEL].main_class };
        let mut waiting = Vec::from_iter(root.children_called("worldbody").map(|item| (item, world)));
        waiting.reverse();
        while let Some((item, context)) = waiting.pop() {
            if let Some(inside) = self.visit(item, context)? {
                waiting.extend(item.children().rev().map(|child| (child, inside)));
            }
        }
        for index in 1..self.bodies.len() {
            let Body { item, parent, is_mocap, ref joints, .. } = self.bodies[index];
            if is_mocap && (self.bodies[parent].weld != WORLD || !joints.is_empty()) {
                return Err(item.error("a mocap body must be a child of the world, with no joints"));
            }
            self.bodies[index].weld = if is_mocap || !joints.is_empty() { index } else { self.bodies[parent].weld };
        }
        Ok(())
    }

    /// Returns the context of the element's children, if they count.
    fn visit(&mut self, item: Item<'a>, context: Context) -> Result<Option<Context>, Error> {
        let Context { body, frame, class } = context;
        match item.tag() {
            "worldbody" | "frame" => {
                let frame = frame * read_pose(item)?;
                return Ok(Some(Context { body, frame, class: item.child_class(class)? }));
            }
            "body" => {
                let (index, local) = (self.bodies.len(), frame * read_pose(item)?);
                self.body_names.add(item, item.name(), index)?;
                self.bodies.push(Body::new(item, body, self.bodies[body].pose * local)?);
                let class = item.child_class(class)?;
                return Ok(Some(Context { body: index, frame: Pose::default(), class }));
            }
            "joint" | "freejoint" | "inertial" if body == WORLD => return Err(item.error("it must be in a body")),
            "joint" => self.bodies[body].joints.push((item.with_class(class)?, frame)),
            "freejoint" => self.bodies[body].joints.push((item, frame)),
            "inertial" if self.bodies[body].inertial.is_some() => return Err(item.error("a body may have only one")),
            "inertial" => self.bodies[body].inertial = Some((item, frame)),
            LOCKED_JOINT => self.joint_names.add(item, item.name(), Freedom::Locked)?,
            "camera" => {
                self.camera_names.add(item, item.name(), item.with_class(class)?)?;
                self.cameras.push(Site { item: item.with_class(class)?, body, pose: frame });
            }
            "light" => self.lights.push(Site { item: item.with_class(class)?, body, pose: frame }),
            "geom" => {
                self.geom_names.add(item, item.name(), self.geoms.len())?;
                self.bodies[body].geoms.push(self.geoms.len());
                self.geoms.push(Geom::read(self, item.with_class(class)?, body, frame)?);
            }
            "site" => {
                let item = item.with_class(class)?;
                self.site_names.add(item, item.name(), self.sites.len())?;
                self.sites.push(Site { item, body, pose: frame * read_span(item)?.0 });
            }
            _ => {}
        }
        Ok(None)
    }

    pub fn add_bodies(&mut self) -> Result<(), Error> {
        for body in &mut self.bodies[1..] {
            let kind = match body.weld {
                WORLD => BodyKind::Fixed,
                _ if body.is_mocap => BodyKind::Kinematic,
                _ => BodyKind::Dynamic,
            };
            let compensation = if self.flags.allow_passive_forces() { body.item.number("gravcomp", 0.0)? } else { 0.0 };
            let solid = usable(body.solid);
            let mut made = tumble_scene::Body::new(kind)
                .position(body.pose.position.as_vec3())
                .rotation(body.pose.rotation.as_quat())
                .mass(solid.mass as f32)
                .center_of_mass(solid.center.as_vec3())
                .inertia(solid.inertia.as_mat3())
                .gravity_scale((1.0 - compensation) as f32);
            made.name = body.item.name();
            let handle = self.scene.add_body(made);
            self.scene.mass_properties(handle).map_err(|cause| body.item.error(cause))?;
            body.handle = Some(handle);
        }
        Ok(())
    }
}

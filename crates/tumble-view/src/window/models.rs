//! The 3D models that are open, from which parts are made.

use crate::framing::around;
use tumble::glam::{Quat, Vec3};
use tumble::{Model, ModelNode, SceneError, Settings};

/// The most triangles of a model that are outlined.
const MOST_OUTLINED: usize = 3000;

/// Triangles with a name, and the pose of their frame in the world.
#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub position: Vec3,
    pub rotation: Quat,
    /// Where in that frame its part has its origin.
    pub center: Vec3,
    pub model: Model,
}

pub struct Opened {
    pub name: String,
    pub model: Model,
    pub scale: f32,
    /// Whether the model's Z points up, and not its Y.
    pub is_z_up: bool,
    /// Each node's name, and some of its triangles in the model's frame.
    pub nodes: Vec<(String, Vec<[Vec3; 3]>)>,
}

impl Opened {
    pub fn new(name: String, model: Model, settings: &Settings) -> Self {
        let stride = model.size().div_ceil(MOST_OUTLINED);
        let outline = |node: ModelNode| {
            let (vertices, triangles) = node.model.as_written();
            let corner = |index: u32| node.position + node.rotation * vertices[index as usize];
            (node.name.clone(), triangles.iter().step_by(stride).map(|own| own.map(corner)).collect())
        };
        Self { name, scale: settings.length_unit, is_z_up: false, nodes: model.nodes().map(outline).collect(), model }
    }

    fn turn(&self, settings: &Settings) -> Quat {
        Quat::from_rotation_arc(if self.is_z_up { Vec3::Z } else { Vec3::Y }, settings.up())
    }

    pub fn whole(&self, settings: &Settings) -> Result<Node, SceneError> {
        let model = self.model.scaled(Vec3::splat(self.scale))?;
        Ok(Node {
            name: self.name.clone(),
            position: Vec3::ZERO,
            rotation: self.turn(settings),
            center: Vec3::ZERO,
            model,
        })
    }

    pub fn placed_nodes(&self, settings: &Settings) -> Result<Vec<Node>, SceneError> {
        let Node { rotation: turn, model, .. } = self.whole(settings)?;
        // Only glTF gives nodes poses. Without them, every part would turn about the model's origin.
        let lacks_poses = self.nodes.len() > 1 && model.nodes().all(|own| own.position == Vec3::ZERO);
        let middle = |own: &Model| around(own.as_written().0).map(|[low, high]| low.midpoint(high));
        let placed = |own: ModelNode| Node {
            center: lacks_poses.then(|| middle(&own.model)).flatten().unwrap_or_default(),
            name: if own.name == "unnamed" { self.name.clone() } else { own.name },
            position: turn * own.position,
            rotation: turn * own.rotation,
            model: own.model,
        };
        Ok(model.nodes().map(placed).collect())
    }

    /// Some triangles of one node or of all, in the world.
    pub fn outline(&self, node: Option<usize>, settings: &Settings) -> impl Iterator<Item = [Vec3; 3]> {
        let (chosen, turn) = (node.map_or(&self.nodes[..], |at| &self.nodes[at..=at]), self.turn(settings));
        chosen.iter().flat_map(|(_, all)| all).map(move |own| own.map(|corner| turn * corner * self.scale))
    }

    /// The lowest and the highest corner of that outline.
    pub fn bounds(&self, node: Option<usize>, settings: &Settings) -> [Vec3; 2] {
        around(self.outline(node, settings).flatten()).unwrap_or_default()
    }
}

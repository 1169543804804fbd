//! What can be selected.

use tumble::{BodyHandle, ColliderHandle, JointHandle, Scene};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Scene,
    Assembly(String),
    Body(BodyHandle),
    Collider(ColliderHandle),
    Joint(JointHandle),
    /// By its place among the open models.
    Model(usize),
    /// By its model's place, and its own in that.
    Node(usize, usize),
}

impl Selection {
    /// Models and their nodes are not in the scene, and have none here.
    pub fn label(&self, scene: &Scene) -> String {
        match *self {
            Self::Scene => "Scene".into(),
            Self::Assembly(ref name) => name.clone(),
            Self::Body(body) => {
                let name = scene.body(body).ok().and_then(|own| own.name.clone());
                name.unwrap_or_else(|| format!("body{}", body.index()))
            }
            Self::Collider(collider) => scene.collider(collider).map_or(String::new(), |own| match &own.name {
                Some(name) => format!("{name} ({})", own.shape.name()),
                None => own.shape.name().into(),
            }),
            Self::Joint(joint) => {
                let name = scene.joint(joint).ok().and_then(|own| own.name.clone());
                name.unwrap_or_else(|| format!("joint{}", joint.index()))
            }
            Self::Model(_) | Self::Node(..) => String::new(),
        }
    }

    pub fn exists(&self, scene: &Scene) -> bool {
        match *self {
            Self::Assembly(ref name) => scene.assembly(name).is_ok(),
            Self::Body(body) => scene.body(body).is_ok(),
            Self::Collider(collider) => scene.collider(collider).is_ok(),
            Self::Joint(joint) => scene.joint(joint).is_ok(),
            Self::Scene | Self::Model(_) | Self::Node(..) => true,
        }
    }

    pub fn is_removable(&self) -> bool {
        !matches!(self, Self::Scene | Self::Model(_) | Self::Node(..))
    }

    /// The model's place, and the node's if this is one.
    pub fn in_model(&self) -> Option<(usize, Option<usize>)> {
        match *self {
            Self::Model(model) => Some((model, None)),
            Self::Node(model, node) => Some((model, Some(node))),
            _ => None,
        }
    }

    pub fn colliders(&self, scene: &Scene) -> Vec<ColliderHandle> {
        let of = |body: &BodyHandle| scene.colliders_of(*body).unwrap_or_default().to_vec();
        match self {
            Self::Assembly(name) => {
                let members = scene.assembly(name).unwrap_or_default();
                members.bodies.iter().flat_map(of).chain(members.colliders.clone()).collect()
            }
            Self::Body(body) => of(body),
            Self::Collider(collider) => vec![*collider],
            Self::Scene | Self::Joint(_) | Self::Model(_) | Self::Node(..) => Vec::new(),
        }
    }
}

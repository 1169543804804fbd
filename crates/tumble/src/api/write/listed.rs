//! The items that calls name by their place in one of the scene's lists.

use crate::{Error, Items, Scene};
use tumble_scene::internal::label;

#[derive(Clone, Copy)]
pub enum Listed {
    Effectors,
    Materials,
    Lights,
    Cameras,
}

impl Listed {
    /// For one, and for several.
    pub fn nouns(self) -> [&'static str; 2] {
        match self {
            Self::Effectors => ["effector", "end effectors"],
            Self::Materials => ["material", "materials"],
            Self::Lights => ["light", "lights"],
            Self::Cameras => ["camera", "cameras"],
        }
    }

    fn names(self, scene: &Scene) -> Vec<Option<&str>> {
        match self {
            Self::Effectors => scene.effectors.iter().map(|own| own.name.as_deref()).collect(),
            Self::Materials => scene.materials.iter().map(|own| Some(&*own.name)).collect(),
            Self::Lights => scene.lights.iter().map(|own| own.name.as_deref()).collect(),
            Self::Cameras => scene.cameras.iter().map(|own| own.name.as_deref()).collect(),
        }
    }

    pub fn label(self, scene: &Scene, place: u32) -> String {
        label(self.nouns()[0], self.names(scene)[place as usize], place as usize)
    }

    pub fn places(self, scene: &Scene, items: &Items<usize>) -> Result<Vec<u32>, Error> {
        let (count, [one, several]) = (self.names(scene).len(), self.nouns());
        let checked = |place| match place < count {
            true => Ok(place as u32),
            false => Err(Error::invalid(one, "its place", place, format!("the scene has {count} {several}"))),
        };
        items.0.clone().unwrap_or_else(|| (0..count).collect()).into_iter().map(checked).collect()
    }
}

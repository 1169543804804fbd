//! The parameters of contact pairs in MuJoCo's contact model, which are held in the order of the scene's list.

use crate::device::download::Wait;
use crate::layout::config::{Capacity, Config};
use crate::layout::registry::Section;
use crate::runtime::group::Group;
use crate::runtime::job::{Input, Source};
use crate::{ColliderHandle, Error, Items, Scene};
use std::sync::Arc;
use tumble_scene::internal::label;
use tumble_shaders::Region;

impl Group {
    fn collider_name(&self, handle: ColliderHandle) -> Result<String, Error> {
        Ok(label("collider", self.scene.collider(handle)?.name.as_deref(), handle.index()))
    }

    pub(super) fn pair_label(&self, number: u32) -> String {
        let [a, b] =
            self.scene.contact_pairs[number as usize].colliders.map(|own| self.collider_name(own).unwrap_or_default());
        format!("the contact pair of {a} and {b}")
    }

    pub(super) fn pair_numbers(&self, pairs: &Items<(ColliderHandle, ColliderHandle)>) -> Result<Vec<u32>, Error> {
        let (all, Some(chosen)) = (&self.scene.contact_pairs, &pairs.0) else {
            return Ok(Vec::from_iter(0..self.scene.contact_pairs.len() as u32));
        };
        let name = |handle| self.collider_name(handle);
        let number = |&(a, b): &(ColliderHandle, ColliderHandle)| match all
            .iter()
            .position(|pair| pair.colliders == [a, b] || pair.colliders == [b, a])
        {
            Some(number) => Ok(number as u32),
            None => Err(Error::invalid(name(a)?, "its partner", name(b)?, "the scene has no such contact pair")),
        };
        chosen.iter().map(number).collect()
    }

    /// Drops the contact pairs of colliders that are about to be removed. The other pairs keep each environment's
    /// parameters.
    pub(super) fn drop_pairs(&mut self, going: &[ColliderHandle]) -> Result<(), Error> {
        let stays = |colliders: &[ColliderHandle; 2]| !colliders.iter().any(|own| going.contains(own));
        let staying = Vec::from_iter(self.scene.contact_pairs.iter().map(|pair| stays(&pair.colliders)));
        if !staying.contains(&false) {
            return Ok(());
        }
        let is_theirs = |section: &Section| section.name == Region::SoftPairs.constant();
        let Some(old) = self.buffers.layout.sections().into_iter().find(is_theirs) else { return Ok(()) };
        self.settle()?;
        let everyone = self.everyone();
        let words: Vec<u32> = pollster::block_on(self.fetch(&self.exporting(old), &everyone, Wait::Blocking))?;
        let quads = words.chunks(4 * old.quads as usize).zip(staying.iter().cycle()).filter(|(_, stays)| **stays);
        let words = Vec::from_iter(quads.flat_map(|(quad, _)| quad).copied());

        let mut scene = Scene::clone(&self.scene);
        scene.contact_pairs.retain(|pair| stays(&pair.colliders));
        let new = Section { items: scene.contact_pairs.len() as u32, ..old };
        self.rebuild(Arc::new(scene), Config { contact_pairs: new.items, ..self.buffers.config }, Capacity::default())?;
        self.import(new, &everyone, Input { source: Source::Host(&words), row_words: new.words(), first_row: 0 })
    }
}

//! Brings a group's [`crate::runtime::mirror::Mirror`] up to date with what a restore has put there.

use super::{Part, Quads, fields};
use crate::layout::observed::Observed;
use crate::runtime::group::Group;
use crate::runtime::mirror::Gain;
use crate::runtime::selection::Selection;

/// The first word of one named field, in each item of each environment.
struct Saved<'a> {
    words: &'a [u32],
    offset: usize,
    item_words: usize,
    items: usize,
}

impl Saved<'_> {
    fn word(&self, env: usize, item: usize) -> u32 {
        self.words[(env * self.items + item) * self.item_words + self.offset]
    }
}

impl Part {
    fn saved<'a>(&self, quads: &'a Quads, name: &str) -> Option<Saved<'a>> {
        quads.iter().find_map(|(section, words)| {
            let array = fields::array_of(*section, self.config.features);
            let offset = array.fields.iter().find(|field| field.name == name)?.words.start;
            Some(Saved { words, offset, item_words: array.item_words as usize, items: array.items as usize })
        })
    }

    /// `source` gives the part's environment that each row has got.
    pub(super) fn update_mirror(
        &self,
        quads: &Quads,
        group: &mut Group,
        envs: &Selection,
        source: &dyn Fn(usize) -> usize,
    ) {
        let lacking = group.buffers.config.observed.without(self.config.observed);
        if (lacking != Observed::default() || !self.unrecorded.is_empty() || group.has_unrecorded())
            && let Some(steps) = self.saved(quads, "status.steps")
        {
            group.note_unrecorded(envs, |row| match steps.word(source(row), 0) {
                0 => Observed::default(),
                _ => lacking.union(self.unrecorded.get(source(row)).copied().unwrap_or_default()),
            });
        }
        if !group.buffers.config.varied {
            return;
        }
        if let Some(time_steps) = self.saved(quads, "settings.time_step") {
            group.note_time_steps(envs, |row| Some(f32::from_bits(time_steps.word(source(row), 0))));
        }
        for gain in Gain::ALL {
            for index in 0..self.config.features.axes_per_joint() as usize {
                let Some(saved) = self.saved(quads, &format!("axis.{}[{index}]", gain.name())) else { continue };
                let is_set = |slot| (0..self.env_count).any(|env| f32::from_bits(saved.word(env, slot)) > 0.0);
                let joints =
                    group.scene.joints().filter(|(handle, own)| index < own.axes.len() && is_set(handle.index()));
                group.mirror.gains.extend(joints.map(|(handle, _)| (handle.axis(index), gain)));
            }
        }
    }
}

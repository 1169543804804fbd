//! Writes whose values get noise on the device.

use super::{Field, Write};
use crate::runtime::data::Form;
use crate::{Error, Keys, Noise};

impl Write<'_> {
    /// The reach and the deviation of each word of a row.
    pub(super) fn spreads(
        &self,
        (noise, keys): &(Noise, Keys),
        rows: usize,
        items: usize,
    ) -> Result<Vec<[f32; 2]>, Error> {
        let Form { width, checked, takes_noise, .. } = self.form;
        if !takes_noise {
            return Err(Error::invalid(self.field.name, "its noise", "given", "such values cannot have any"));
        }
        let numbers = checked.count_ones() as usize;
        noise.check(self.field.name, &[numbers, numbers * items])?;
        keys.check(rows)?;
        let mut places = 0..;
        let of_word = |word| (checked >> word & 1 == 1).then(|| places.next()).flatten();
        let all = (0..items).flat_map(|_| 0..width).map(of_word);
        Ok(all.map(|place| place.map_or([0.0; 2], |place| noise.spread(place))).collect())
    }
}

impl Field {
    /// Checks one value at both ends of its uniform noise.
    pub(super) fn check_with_noise(
        &self,
        mut form: Form,
        words: &[u32],
        spreads: &[[f32; 2]],
        item: impl Fn() -> String,
    ) -> Result<(), Error> {
        let is_drawn = |word: u32| spreads[word as usize] != [0.0; 2];
        if (0..form.width).any(|word| form.zeros >> word & 1 == 1 && is_drawn(word)) {
            return Err(Error::invalid(item(), self.name, "noisy out of the plane", "the scene is planar"));
        }
        // A quaternion of noise alone is a random rotation.
        form.quaternion = form.quaternion.filter(|&start| !(start..start + 4).any(is_drawn));
        [-1.0, 1.0].into_iter().try_for_each(|side| {
            let end = |(&word, [reach, _]): (&u32, &[f32; 2])| (f32::from_bits(word) + side * reach).to_bits();
            self.check(form, &Vec::from_iter(words.iter().zip(spreads).map(end)), &item)
        })
    }
}

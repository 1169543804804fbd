//! Random numbers that the device draws.

use crate::Error;
use crate::runtime::selection::Selection;
use std::sync::Arc;

/// Random numbers that the device adds to values or readings: uniform ones, normal ones, or the sum of both.
///
/// For [values](crate::Values::noisy), each list of spreads has one for all numbers, one for each number of a value, or one for
/// each number of each item's value. Every number gets a draw of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Noise {
    pub(crate) reaches: Vec<f32>,
    pub(crate) deviations: Vec<f32>,
}

impl Noise {
    /// Uniform from minus each reach to that reach.
    pub fn uniform(reaches: impl Into<Vec<f32>>) -> Self {
        Self { reaches: reaches.into(), deviations: Vec::new() }
    }

    /// Normal about 0, with these standard deviations.
    pub fn normal(deviations: impl Into<Vec<f32>>) -> Self {
        Self::default().and_normal(deviations)
    }

    /// Sets the standard deviations of a normal part, beside the uniform one.
    #[must_use]
    pub fn and_normal(self, deviations: impl Into<Vec<f32>>) -> Self {
        Self { deviations: deviations.into(), ..self }
    }

    /// `counts` are the lengths that a list may have, beside 1.
    pub(crate) fn check(&self, what: &str, counts: &[usize]) -> Result<(), Error> {
        for list in [&self.reaches, &self.deviations] {
            if list.len() > 1 && !counts.contains(&list.len()) {
                let allowed = std::collections::BTreeSet::from_iter(counts.iter().chain(&[1]));
                let reason = format!("it must be one of {:?}", Vec::from_iter(allowed));
                return Err(Error::invalid(what, "the number of its noise's spreads", list.len(), reason));
            }
            if let Some(spread) = list.iter().find(|spread| !(0.0..=1e18).contains(*spread)) {
                return Err(Error::invalid(what, "a spread of its noise", spread, "it must be from 0 to 1e18"));
            }
        }
        Ok(())
    }

    /// The reach and the deviation for the number at this place in a row.
    pub(crate) fn spread(&self, number: usize) -> [f32; 2] {
        [&self.reaches, &self.deviations].map(|list| list.get(number % list.len().max(1)).copied().unwrap_or(0.0))
    }
}

/// What [`Noise`] is drawn from. The same key gives the same numbers on any adapter, apart from rounding, so use
/// a new one for each call. It converts from:
///
/// - a `u64`, from which each environment gets a key by its index;
/// - a slice or a vector with a `u64` for each [row](crate::Envs). The numbers then do not depend on an environment's index.
#[derive(Clone, Debug)]
pub struct Keys(Choice);

#[derive(Clone, Debug)]
enum Choice {
    Seed(u64),
    Rows(Arc<[u64]>),
}

impl From<u64> for Keys {
    fn from(seed: u64) -> Self {
        Self(Choice::Seed(seed))
    }
}

impl From<&[u64]> for Keys {
    fn from(rows: &[u64]) -> Self {
        Self(Choice::Rows(rows.into()))
    }
}

impl From<Vec<u64>> for Keys {
    fn from(rows: Vec<u64>) -> Self {
        Self(Choice::Rows(rows.into()))
    }
}

impl Keys {
    pub(crate) fn have_rows(&self) -> bool {
        matches!(self.0, Choice::Rows(_))
    }

    pub(crate) fn check(&self, rows: usize) -> Result<(), Error> {
        match &self.0 {
            Choice::Rows(own) if own.len() != rows => Err(Error::invalid(
                "the keys",
                "their number",
                own.len(),
                format!("it must be {rows}, one for each row"),
            )),
            _ => Ok(()),
        }
    }

    /// Two words for each of a selection's rows. Its environments are counted from `first_env`.
    pub(crate) fn words(&self, envs: &Selection, first_env: usize) -> Vec<u32> {
        let mut keys = vec![[0; 2]; envs.rows.len()];
        for (env, row) in envs.pairs() {
            let key = match &self.0 {
                // An odd factor keeps the keys of neighbouring seeds apart.
                Choice::Seed(seed) => seed.wrapping_add(((first_env + env) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
                Choice::Rows(rows) => rows[row],
            };
            keys[row - envs.rows.start] = [key as u32, (key >> 32) as u32];
        }
        keys.into_flattened()
    }
}

//! One line of a file can make a thousand prims, and gets one warning.

use crate::report::{Place, Report};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::PathBuf;
use std::rc::Rc;

#[derive(Default)]
struct Lists {
    /// Each with the prims that it is about.
    entries: Vec<(Place, String, HashSet<String>)>,
    indices: HashMap<(PathBuf, Option<usize>, String), usize>,
}

/// Clones share them.
#[derive(Clone, Default)]
pub struct Warnings(Rc<RefCell<Lists>>);

impl Warnings {
    pub fn warn(&self, place: Place, message: impl Display) {
        let (Lists { entries, indices }, message) = (&mut *self.0.borrow_mut(), message.to_string());
        let at = *indices.entry((place.path.clone(), place.line, message.clone())).or_insert(entries.len());
        if at == entries.len() {
            entries.push((place.clone(), message, HashSet::new()));
        }
        entries[at].2.insert(place.element);
    }

    pub fn report(self, report: &Report) {
        for (place, message, prims) in self.0.take().entries {
            match prims.len() {
                1 => report.warn(place, message),
                count => report.warn(place, format!("{message} ({count} prims in all)")),
            }
        }
    }
}

//! Lists the files that a scene comes from, so that a command can keep its outputs off them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

thread_local! {
    /// `None` unless someone has asked.
    static INPUTS: RefCell<Option<BTreeSet<PathBuf>>> = const { RefCell::new(None) };
}

/// Also returns the files that `load` reads, and those that they refer to.
pub fn with_inputs<T>(load: impl FnOnce() -> T) -> (T, BTreeSet<PathBuf>) {
    INPUTS.set(Some(BTreeSet::new()));
    (load(), INPUTS.take().unwrap_or_default())
}

/// For files that are referred to and may stay unread, such as textures. `find` runs only if someone has asked.
pub fn note_inputs<I: IntoIterator<Item = PathBuf>>(find: impl FnOnce() -> I) {
    if let Some(mut inputs) = INPUTS.take() {
        inputs.extend(find());
        INPUTS.set(Some(inputs));
    }
}

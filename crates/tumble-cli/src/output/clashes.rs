//! Keeps outputs off the inputs and off each other, however their paths are spelt or linked.

use crate::BadUsage;
use same_file::Handle;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use tumble::internal::real_path;

/// A flag, and the file that it names. `None` is standard output.
pub type Output<'a> = (&'a str, Option<&'a Path>);

/// Opening a pipe would wait for its other end, so only plain files are asked who they are.
fn handle(path: Option<&Path>) -> Option<Handle> {
    match path {
        Some(path) => path.is_file().then(|| Handle::from_path(path).ok())?,
        None => Handle::stdout().ok(),
    }
}

/// For files that do not exist yet. The usual file systems of Windows and macOS ignore case.
fn name(path: Option<&Path>) -> Option<PathBuf> {
    let path = real_path(path.unwrap_or(Path::new("/dev/stdout"))).ok()?;
    Some(if cfg!(any(windows, target_os = "macos")) { path.to_string_lossy().to_lowercase().into() } else { path })
}

fn spelt((flag, path): Output) -> String {
    format!("{flag} {}", path.unwrap_or(Path::new("-")).display())
}

pub fn refuse_clashes(outputs: &[Output], inputs: &BTreeSet<PathBuf>) -> Result<(), BadUsage> {
    for (index, &output) in outputs.iter().enumerate() {
        let (own_handle, own_name) = (handle(output.1), name(output.1));
        let is_same_file = |other| own_handle.is_some() && handle(other) == own_handle;
        let is_same =
            |other| other == output.1 || is_same_file(other) || (own_name.is_some() && name(other) == own_name);
        if let Some(&other) = outputs[..index].iter().find(|other| is_same(other.1)) {
            return Err(BadUsage(format!("{} and {} must not go to the same place", spelt(other), spelt(output))));
        }
        if let Some(input) = inputs.iter().find(|input| is_same_file(Some(input))) {
            let input = input.display();
            return Err(BadUsage(format!("{} would overwrite the input {input}; choose another name", spelt(output))));
        }
    }
    Ok(())
}

//! Files that appear whole or not at all: each is written under another name, and then renamed.

use std::io::{self, Write};
use std::path::Path;
use tempfile::NamedTempFile;

/// The folder that a file is in, which is never empty.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file that can take the place of `path`. It is removed if it is dropped before that.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    // Created as any new file is, rather than with a temporary file's private permissions.
    let create = |name: &Path| std::fs::File::create_new(name);
    let draft = tempfile::Builder::new().prefix(".tumble-").make_in(folder_of(path), create);
    // The error would name the draft, which means nothing to the user.
    draft.map_err(|error| error.kind().into())
}

/// A failure leaves an older file untouched.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_beside(path)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

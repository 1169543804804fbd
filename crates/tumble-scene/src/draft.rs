//! Files that appear whole or not at all.
//!
//! A draft has no name until it is whole, so a process that is killed leaves nothing behind. It then takes the place of
//! the file's contents alone: links, owner and mode stay. A pipe or a device is written directly.

use std::fs::{File, Metadata};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Linux's own limit.
const MOST_LINKS: usize = 40;
/// Of the files that Tumble reads or writes, and of those that go with them.
const EXTENSIONS: [&str; 21] = [
    "toml", "xml", "mjcf", "urdf", "xacro", "usd", "usda", "usdc", "usdz", "stl", "obj", "mtl", "dae", "gltf", "glb",
    "msh", "png", "gif", "csv", "npz", "json",
];

/// It is never empty.
fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The one spelling of a path, behind all its links. The file need not exist, but its folder must.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        let name = path.file_name().ok_or_else(|| io::Error::other("it names no file"))?;
        let own = folder_of(&path).canonicalize()?.join(name);
        if !own.is_symlink() {
            return Ok(own);
        }
        path = folder_of(&own).join(own.read_link()?);
    }
    Err(io::Error::other("its links lead in a circle"))
}

/// The extension of a path, or of the file behind it, if that stands for a known format other than `own`.
pub fn foreign_extension(path: &Path, own: &str) -> Option<&'static str> {
    let known = |path: &Path| {
        let extension = path.extension()?;
        EXTENSIONS.into_iter().find(|known| extension.eq_ignore_ascii_case(known) && *known != own)
    };
    known(path).or_else(|| known(&real_path(path).ok()?))
}

enum Target {
    /// A pipe or a device.
    Stream,
    /// A real path, with no file or with one that can be replaced.
    Name(PathBuf),
    /// A file that a new one could not stand for, since it has other names or another owner.
    Contents(PathBuf, File),
}

/// What is to become a file. Dropping it leaves an older file untouched.
pub struct Draft {
    file: File,
    target: Target,
}

/// A draft that is whole and on the disk.
pub struct Finished(Draft);

/// Gives a draft the owner of a file. Returns whether it then differs from the file in nothing but its contents.
#[cfg(unix)]
fn can_replace(draft: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(draft, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn can_replace(_: &File, _: &Metadata) -> bool {
    true
}

/// Gives a file with no name a hidden one. Only Linux can do that without a copy, and not on every file system.
fn named(mut file: &File, folder: &Path, permissions: Option<std::fs::Permissions>) -> io::Result<NamedTempFile<()>> {
    tempfile::Builder::new().prefix(".tumble-").make_in(folder, |name| {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, CWD, linkat};
            let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
            if linkat(CWD, own, CWD, name, AtFlags::SYMLINK_FOLLOW).is_ok() {
                return Ok(());
            }
        }
        let mut copy = File::create_new(name)?;
        let mut fill = || {
            if permissions.is_some() {
                can_replace(&copy, &file.metadata()?);
            }
            permissions.clone().map_or(Ok(()), |permissions| copy.set_permissions(permissions))?;
            file.rewind()?;
            io::copy(&mut file, &mut copy)?;
            copy.sync_all()
        };
        fill().inspect_err(|_| drop(std::fs::remove_file(name)))
    })
}

impl Draft {
    /// Finds out at once whether the file can be written.
    pub fn new(path: &Path) -> io::Result<Self> {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
        }
        let old = match File::options().write(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Ok(file) if !file.metadata()?.is_file() => return Ok(Self { file, target: Target::Stream }),
            file => Some(file?),
        };
        let path = real_path(path)?;
        // The error might name the draft, which means nothing to the user.
        let file = tempfile::tempfile_in(folder_of(&path)).map_err(|error| error.kind())?;
        let target = match old {
            Some(old) if !can_replace(&file, &old.metadata()?) => Target::Contents(path, old),
            _ => Target::Name(path),
        };
        Ok(Self { file, target })
    }

    /// Where to write. Only a draft that is no [stream](Self::is_stream) can seek.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Whether what is written goes out at once.
    pub fn is_stream(&self) -> bool {
        matches!(self.target, Target::Stream)
    }

    /// A file with no name, for what must wait until the end. It is on the disk that the result is for.
    pub fn spool(&self) -> io::Result<File> {
        match &self.target {
            Target::Stream => tempfile::tempfile(),
            Target::Name(path) | Target::Contents(path, _) => tempfile::tempfile_in(folder_of(path)),
        }
    }

    /// Does what is slow and may fail, so that several files can then take their places together.
    pub fn finish(self) -> io::Result<Finished> {
        if !self.is_stream() {
            self.file.sync_all()?;
        }
        Ok(Finished(self))
    }
}

impl Finished {
    /// Puts it in its place.
    pub fn commit(self) -> io::Result<()> {
        let Draft { mut file, target } = self.0;
        match target {
            Target::Stream => Ok(()),
            Target::Name(path) => {
                let permissions = path.metadata().ok().map(|old| old.permissions());
                permissions.clone().map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
                named(&file, folder_of(&path), permissions)?.persist(&path).map_err(|failure| failure.error)
            }
            Target::Contents(_, mut old) => {
                file.rewind()?;
                let length = io::copy(&mut file, &mut old)?;
                old.set_len(length).and_then(|()| old.sync_all())
            }
        }
    }
}

/// A failure leaves an older file untouched.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = Draft::new(path)?;
    draft.file().write_all(bytes)?;
    draft.finish()?.commit()
}

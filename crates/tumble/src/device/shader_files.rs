//! Keeps composed and flattened shaders, and the driver's pipelines, on disk, so that later processes start sooner.
//!
//! A file is named by a hash of all that went into it, and ends with a checksum. One that is missing or damaged is made
//! again, so the folder may be shared or deleted at any time.

use crate::Error;
use std::path::{Path, PathBuf};
use std::{fs, io};
use twox_hash::XxHash3_128;

const VARIABLE: &str = "TUMBLE_CACHE_DIR";
const EXTENSION: &str = "tumble-shader";
/// Beyond this, the older half is deleted.
const MOST_BYTES: u64 = 1 << 30;
/// The folder is measured after about one write in this many.
const WRITES_A_PRUNING: u128 = 64;

pub fn hash(bytes: &[u8]) -> u128 {
    XxHash3_128::oneshot(bytes)
}

/// From a value to the bytes of its file, and back.
type Codec<T> = (fn(&T) -> Option<Vec<u8>>, fn(&[u8]) -> Option<T>);

/// With no folder, nothing is kept.
#[derive(Clone, Default)]
pub struct ShaderFiles(Option<PathBuf>);

impl ShaderFiles {
    pub fn from_environment() -> Result<Self, Error> {
        let Some(folder) = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) else {
            return Ok(Self(None));
        };
        Self::in_folder(folder.as_ref(), "environment", VARIABLE)
    }

    /// `item` and `field` say who gave the folder.
    pub fn in_folder(folder: &Path, item: &str, field: &'static str) -> Result<Self, Error> {
        let made = fs::create_dir_all(folder).and_then(|()| std::path::absolute(folder));
        let refusal =
            |cause| Error::invalid(item, field, format!("{folder:?}"), format!("it must be a folder: {cause}"));
        made.map(|folder| Self(Some(folder))).map_err(refusal)
    }

    pub fn keeps(&self) -> bool {
        self.0.is_some()
    }

    fn file(&self, key: &[u8]) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(format!("{:032x}.{EXTENSION}", hash(key))))
    }

    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        read(&self.file(key)?)
    }

    /// A full disk costs only time.
    pub fn put(&self, key: &[u8], bytes: Vec<u8>) {
        drop(self.file(key).map(|file| write(&file, bytes)));
    }

    /// What was kept under a key, or else what `make` gives, which is then kept.
    pub fn get_or_make<T, E>(
        &self,
        key: &[u8],
        (encode, decode): Codec<T>,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let Some(folder) = &self.0 else { return make() };
        if let Some(kept) = self.get(key).as_deref().and_then(decode) {
            return Ok(kept);
        }
        let made = make()?;
        encode(&made).into_iter().for_each(|bytes| self.put(key, bytes));
        if hash(key).is_multiple_of(WRITES_A_PRUNING) {
            drop(prune(folder, MOST_BYTES));
        }
        Ok(made)
    }
}

fn read(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(file).ok()?;
    let checksum = bytes.split_off(bytes.len().checked_sub(size_of::<u128>())?);
    (checksum == hash(&bytes).to_le_bytes()).then_some(bytes)
}

/// A reader that finds the file half written takes it for damaged.
fn write(file: &Path, mut bytes: Vec<u8>) -> io::Result<()> {
    bytes.extend(hash(&bytes).to_le_bytes());
    fs::write(file, bytes)
}

fn prune(folder: &Path, most_bytes: u64) -> io::Result<()> {
    let own =
        fs::read_dir(folder)?.flatten().filter(|entry| entry.path().extension().is_some_and(|end| end == EXTENSION));
    let mut files = Vec::from_iter(own.filter_map(|entry| {
        let facts = entry.metadata().ok()?;
        Some((facts.modified().ok()?, facts.len(), entry.path()))
    }));
    let mut total: u64 = files.iter().map(|&(_, bytes, _)| bytes).sum();
    if total > most_bytes {
        files.sort();
        for (_, bytes, file) in files {
            if total > most_bytes / 2 && fs::remove_file(file).is_ok() {
                total -= bytes;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(files: &ShaderFiles, key: &str, made: &str) -> Vec<u8> {
        let make = || Ok::<_, ()>(made.as_bytes().to_vec());
        files
            .get_or_make(key.as_bytes(), (|bytes: &Vec<u8>| Some(bytes.clone()), |bytes| Some(bytes.to_vec())), make)
            .unwrap()
    }

    #[test]
    fn a_file_is_used_again_unless_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let files = ShaderFiles(Some(folder.path().into()));
        assert_eq!(get(&files, "key", "first"), b"first");
        assert_eq!(get(&files, "key", "second"), b"first");
        let file = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let whole = fs::read(&file).unwrap();
        for damaged in [&whole[..3], &whole[..whole.len() - 1], &[b"F", &whole[1..]].concat()] {
            fs::write(&file, damaged).unwrap();
            assert_eq!(get(&files, "key", "anew"), b"anew");
        }
        assert_eq!(get(&files, "other key", "other"), b"other");
    }

    #[test]
    fn pruning_halves_the_folder_and_leaves_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let files = ShaderFiles(Some(folder.path().into()));
        fs::write(folder.path().join("notes.txt"), [0; 1000]).unwrap();
        (0..10).for_each(|key| drop(get(&files, &key.to_string(), "four")));
        let count = || fs::read_dir(folder.path()).unwrap().count();
        prune(folder.path(), 200).unwrap();
        assert_eq!(count(), 11);
        prune(folder.path(), 160).unwrap();
        assert_eq!(count(), 5);
        assert!(folder.path().join("notes.txt").exists());
    }
}

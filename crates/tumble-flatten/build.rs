//! Gives the crate a number that changes with its sources.

use std::hash::{DefaultHasher, Hash, Hasher};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut files = std::fs::read_dir("src")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    let mut hasher = DefaultHasher::new();
    files.iter().try_for_each(|file| std::fs::read(file).map(|text| text.hash(&mut hasher)))?;
    println!("cargo::rustc-env=FINGERPRINT={:x}", hasher.finish());
    Ok(())
}

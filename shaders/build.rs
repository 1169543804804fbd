//! Embeds every `folder/file.wgsl` as the module `package::folder::file`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    println!("cargo::rerun-if-changed={}", root.display());
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut list = String::new();
    for folder in sorted_entries(&root)?.iter().filter(|path| path.is_dir()) {
        for file in sorted_entries(folder)?.iter().filter(|path| path.extension().is_some_and(|end| end == "wgsl")) {
            list += &format!("(\"package::{}::{}\", include_str!({file:?})),\n", stem(folder), stem(file));
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("sources.rs"), format!("&[{list}]"))?)
}

//! Embeds every `folder/file.wgsl` as the module `package::folder::file`, and gives each entry point a constant.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A Rust module with the file's kernels, or nothing if it has none.
fn kernels(name: &str, file: &Path) -> io::Result<String> {
    let source = fs::read_to_string(file)?;
    let entries = source.split("@compute").skip(1).filter_map(|rest| rest.split_once("fn ")?.1.split_once('('));
    let entries = Vec::from_iter(entries.map(|(entry, _)| entry));
    let all = format!("pub const ALL: &[crate::Kernel] = &[{}];", entries.join(", ").to_uppercase());
    let constants = String::from_iter(entries.iter().map(|entry| {
        let constant = entry.to_uppercase();
        format!("pub const {constant}: crate::Kernel = crate::Kernel {{ module: MODULE, entry: {entry:?} }};\n")
    }));
    let module = format!("pub const MODULE: crate::Module = crate::Module({name:?});");
    Ok(if constants.is_empty() {
        constants
    } else {
        format!("pub mod {} {{\n{module}\n{all}\n{constants}}}\n", stem(file))
    })
}

/// Hashes the files in a folder and below it.
fn fingerprint(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    for path in sorted_entries(folder)? {
        if path.is_dir() { fingerprint(&path, hasher)? } else { (stem(&path), fs::read(&path)?).hash(hasher) }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (root, out) = (PathBuf::from(env::var("CARGO_MANIFEST_DIR")?), PathBuf::from(env::var("OUT_DIR")?));
    println!("cargo::rerun-if-changed={}", root.display());
    let (mut sources, mut folders, mut hasher) = (String::new(), String::new(), DefaultHasher::new());
    fingerprint(&root.join("src"), &mut hasher)?;
    for folder in sorted_entries(&root)?.iter().filter(|path| path.is_dir()) {
        let mut files = String::new();
        for file in sorted_entries(folder)?.iter().filter(|path| path.extension().is_some_and(|end| end == "wgsl")) {
            let name = format!("package::{}::{}", stem(folder), stem(file));
            sources += &format!("({name:?}, include_str!({file:?})),\n");
            (&name, fs::read(file)?).hash(&mut hasher);
            files += &kernels(&name, file)?;
        }
        if !files.is_empty() {
            folders += &format!("pub mod {} {{\n{files}}}\n", stem(folder));
        }
    }
    println!("cargo::rustc-env=FINGERPRINT={:x}", hasher.finish());
    fs::write(out.join("kernels.rs"), folders)?;
    Ok(fs::write(out.join("sources.rs"), format!("&[{sources}]"))?)
}

//! The host's folders import only from those below them.

use std::path::{Path, PathBuf};

/// From the bottom up.
const LAYERS: [&str; 6] = ["device", "layout", "pack", "step", "runtime", "api"];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// A file's statements, without its comments.
fn statements(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let code = String::from_iter(text.lines().flat_map(|line| [line.split("//").next().unwrap(), " "]));
    code.split(';').map(String::from).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The names that a statement takes from the root of the crate.
fn taken_from_root(statement: &str) -> impl Iterator<Item = &str> {
    let paths = statement.split("crate::").skip(1);
    paths.flat_map(|path| words(path).take(if path.starts_with('{') { usize::MAX } else { 1 }))
}

#[test]
fn no_layer_imports_from_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = statements(&source.join("lib.rs"));
    let exports_of = |layer: &'static str| {
        let lists = root.iter().filter_map(move |statement| statement.split_once(&format!("pub use {layer}::")));
        lists.flat_map(|(_, list)| words(list)).filter(|word| word.starts_with(char::is_uppercase)).chain([layer])
    };
    assert!(exports_of("api").any(|name| name == "Simulation"));
    let mut faults = Vec::new();
    for (level, layer) in LAYERS.into_iter().enumerate() {
        let above = Vec::from_iter(LAYERS[level + 1..].iter().copied().flat_map(exports_of));
        for file in files_in(&source.join(layer)) {
            for statement in statements(&file) {
                let names = taken_from_root(&statement).filter(|name| above.contains(name));
                faults.extend(names.map(|name| format!("{} uses {name}", file.display())));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_file_is_in_a_layer() {
    let outside = ["lib.rs", "error.rs", "internal.rs", "layouts.wgsl", "oracles"];
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap() {
        let name = entry.unwrap().file_name();
        assert!(LAYERS.iter().chain(&outside).any(|known| name == *known), "{name:?}");
    }
}

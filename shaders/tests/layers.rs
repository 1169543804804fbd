//! The folders of WGSL import only from those below them.

use std::path::Path;

/// From the bottom up, as in docs/architecture.md.
const LAYERS: [&str; 25] = [
    "common",
    "state",
    "shapes",
    "looks",
    "media",
    "bodies",
    "sort",
    "scan",
    "trees",
    "joints",
    "kinematics",
    "broadphase",
    "rest",
    "narrowphase",
    "colouring",
    "query",
    "solver",
    "multibody",
    "articulation",
    "impacts",
    "observe",
    "particles",
    "fused",
    "wide",
    "jobs",
];

#[test]
fn no_folder_imports_from_one_above_it() {
    let entries = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let level =
        |name: &str| LAYERS.iter().position(|&layer| layer == name).unwrap_or_else(|| panic!("{name} is no layer"));
    let (mut imports, mut faults) = (0, Vec::new());
    for folder in entries(Path::new(env!("CARGO_MANIFEST_DIR"))).filter(|path| path.is_dir()) {
        for file in entries(&folder).filter(|path| path.extension().is_some_and(|end| end == "wgsl")) {
            let (own, text) =
                (level(folder.file_name().unwrap().to_str().unwrap()), std::fs::read_to_string(&file).unwrap());
            let paths = text.split("package::").skip(1).map(|rest| rest.split([':', ';']).next().unwrap());
            for other in paths.filter(|&name| name != "variant") {
                imports += 1;
                faults.extend((level(other) > own).then(|| format!("{} imports from {other}", file.display())));
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
    assert!(faults.is_empty(), "{faults:#?}");
}

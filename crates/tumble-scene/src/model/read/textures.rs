//! The materials and textures that a model names. Tumble must not overwrite them, even if it does not read them.

use crate::inputs::note_inputs;
use crate::text::{decode, read_file};
use std::path::{Path, PathBuf};

/// `None` for what is not relative to the file that names it.
fn beside(file: &Path, written: &str) -> Option<PathBuf> {
    let written = written.trim().replace('\\', "/");
    (!written.contains(':') && !written.starts_with('/')).then(|| file.with_file_name(written))
}

/// For glTF and COLLADA.
pub fn note_uris<'a>(model: &Path, uris: impl Iterator<Item = &'a str>) {
    let find = |uri: &str| {
        beside(
            model,
            &percent_encoding::percent_decode_str(uri.strip_prefix("file://").unwrap_or(uri)).decode_utf8_lossy(),
        )
    };
    note_inputs(|| uris.filter(|uri| !uri.starts_with("data:")).filter_map(find));
}

/// For OBJ. A name may have spaces, or follow options, so both readings count.
pub fn note_material_libraries(model: &Path, text: &str) {
    let named = |file: &Path, text: &str, is_wanted: fn(&str) -> bool| {
        let statements = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
        let values = statements.filter(|(key, _)| is_wanted(key)).map(|(_, value)| value);
        let names = values.flat_map(|value| value.split_whitespace().chain([value]));
        std::collections::BTreeSet::from_iter(names.filter_map(|name| beside(file, name)))
    };
    note_inputs(|| {
        let mut files = named(model, text, |key| key == "mtllib");
        for library in files.clone() {
            let text = decode(&library, &read_file(&library).unwrap_or_default(), &mut Vec::new());
            files.extend(named(&library, &text, |key| {
                key.starts_with("map_") || ["bump", "disp", "norm"].contains(&key)
            }));
        }
        files
    });
}

//! Files as people save them.

mod decode;
#[cfg(feature = "models")]
pub mod xml;

#[cfg(feature = "models")]
pub use decode::decode_xml;
pub use decode::{TextWarning, decode};

#[cfg(feature = "models")]
use std::borrow::Cow;
use std::path::Path;

const MOST_BYTES: u64 = 1 << 30;

/// Refuses a device or a pipe, which could be endless, and a file that could exhaust the memory.
pub fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    crate::inputs::note_inputs(|| [path.into()]);
    match path.metadata()? {
        metadata if !metadata.is_file() => Err(std::io::Error::other("it is not a file")),
        metadata if metadata.len() > MOST_BYTES => Err(std::io::Error::other("it is larger than 1 GiB")),
        _ => std::fs::read(path),
    }
}

/// A path that was written on Windows, as any system reads it.
#[cfg(feature = "models")]
pub fn with_slashes(path: &Path) -> Cow<'_, Path> {
    match path.to_str() {
        Some(written) if written.contains('\\') && !path.exists() => Cow::Owned(written.replace('\\', "/").into()),
        _ => path.into(),
    }
}

/// Whether the word is a number with a comma for its point, such as `-0,5`.
fn has_decimal_comma(word: &str) -> bool {
    word.split_once(',').is_some_and(|(whole, fraction)| {
        whole.ends_with(|letter: char| letter.is_ascii_digit())
            && fraction.starts_with(|letter: char| letter.is_ascii_digit())
            && format!("{whole}.{fraction}").parse::<f64>().is_ok()
    })
}

/// What to add to an error about these numbers, if one of them has a decimal comma.
pub fn comma_advice(numbers: &str) -> String {
    let found = numbers.split_whitespace().map(|word| word.trim_matches(',')).find(|word| has_decimal_comma(word));
    found.map_or(String::new(), |word| format!("; {word} has a decimal comma, so write {}", word.replace(',', ".")))
}

/// Whether a terminal would obey a character rather than show it. Some break the line, or turn its direction.
pub fn is_control_code(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With each control code spelt out, as in `\n` or `\u{1b}`.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars()
        .for_each(|own| if is_control_code(own) { shown.extend(own.escape_default()) } else { shown.push(own) });
    shown
}

/// Counted from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

//! From bytes to text: by the byte-order mark, or XML's declared encoding, or else as UTF-8. Nothing is guessed.

use super::line_at;
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use std::fmt;
use std::path::{Path, PathBuf};

/// Something in the text of a file that could not be read as written. The rest of the file is unharmed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TextWarning {
    /// The file.
    pub path: PathBuf,
    /// Counted from 1.
    pub line: usize,
    /// The cause, and what was done instead.
    pub message: String,
}

impl TextWarning {
    pub(crate) fn new(path: &Path, line: usize, message: String) -> Self {
        Self { path: path.into(), line, message }
    }
}

impl fmt::Display for TextWarning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path.display(), self.line, self.message)
    }
}

/// The text of the file at `path`. Every line ends in `\n`.
pub fn decode(path: &Path, bytes: &[u8], warnings: &mut Vec<TextWarning>) -> String {
    decode_as(UTF_8, path, bytes, warnings)
}

/// Like [`decode`], in the encoding that the XML declaration names.
#[cfg(feature = "models")]
pub fn decode_xml(path: &Path, bytes: &[u8], warnings: &mut Vec<TextWarning>) -> String {
    let declared = super::xml::declared_encoding(bytes).map(|(line, label)| {
        Encoding::for_label_no_replacement(label.as_bytes()).unwrap_or_else(|| {
            let message = format!("the encoding {label:?} is not known, so the file is read as if it declared none");
            warnings.push(TextWarning::new(path, line, message));
            UTF_8
        })
    });
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    decode_as(declared.map_or(UTF_8, Encoding::output_encoding), path, bytes, warnings)
}

/// A byte-order mark overrides `encoding`.
fn decode_as(encoding: &'static Encoding, path: &Path, bytes: &[u8], warnings: &mut Vec<TextWarning>) -> String {
    let (mut decoder, mut text, mut read) = (encoding.new_decoder(), String::with_capacity(bytes.len()), 0);
    let (mut buffer, mut first_fault, mut faults) = ("\0".repeat(1024), None, 0);
    loop {
        let (result, length, written) = decoder.decode_to_str_without_replacement(&bytes[read..], &mut buffer, true);
        read += length;
        text += &buffer[..written];
        match result {
            DecoderResult::InputEmpty => break,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(length, beyond) => {
                let end = read - usize::from(beyond);
                first_fault.get_or_insert_with(|| (last_line(&text), &bytes[end - usize::from(length)..end]));
                faults += 1;
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
    }
    if let Some((line, stray)) = first_fault {
        let stray = Vec::from_iter(stray.iter().map(|byte| format!("0x{byte:02X}"))).join(" ");
        let more = if faults > 1 { format!(" (here and in {} more places)", faults - 1) } else { String::new() };
        let name = decoder.encoding().name();
        let message = format!("{stray} is not valid {name}, and is read as U+FFFD{more}; save the file as UTF-8");
        warnings.push(TextWarning::new(path, line, message));
    }
    // Some writers end the file as they would a C string.
    if let Some(zero) = text.trim_end_matches(|letter: char| letter == '\0' || letter.is_whitespace()).find('\0') {
        let message = "it has a zero byte, as UTF-16 has without a byte-order mark; save the file as UTF-8";
        warnings.push(TextWarning::new(path, last_line(&text[..zero]), message.into()));
    }
    with_line_feeds(text)
}

fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

fn last_line(text: &str) -> usize {
    line_at(&with_line_feeds(text.into()), usize::MAX)
}

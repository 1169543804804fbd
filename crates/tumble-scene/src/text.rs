//! Files as people save them.

mod markup;

pub use markup::plain_xml;

use std::borrow::Cow;
use std::path::Path;

const MOST_BYTES: u64 = 1 << 30;

/// Refuses a device or a pipe, which could be endless, and a file that could exhaust the memory.
pub fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    match path.metadata()? {
        metadata if !metadata.is_file() => Err(std::io::Error::other("it is not a file")),
        metadata if metadata.len() > MOST_BYTES => Err(std::io::Error::other("it is larger than 1 GiB")),
        _ => std::fs::read(path),
    }
}

/// UTF-8 or UTF-16, with or without a byte-order mark. Other bytes are taken as Latin-1. Every line ends in `\n`.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        Cow::Owned(String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit))))
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => wide(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => wide(bytes, u16::from_be_bytes),
        _ => {
            let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
            std::str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::Borrowed)
        }
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

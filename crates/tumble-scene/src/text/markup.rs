//! XML as people write it, made fit for a strict parser.

/// Twice what MuJoCo's parser takes.
const DEEPEST: usize = 1024;
const MOST_ELEMENTS: usize = 4_000_000;
/// The parser compares each of an element's attributes with all the others.
const MOST_ATTRIBUTES: usize = 1024;

/// The same elements at the same offsets, or the offset and the cause of a refusal.
///
/// Robots' files have `--` in comments, comments before the declaration, and prefixes that nobody declared. So
/// comments and declarations become spaces, and a colon in a name becomes a dot.
pub fn plain_xml(text: &str) -> Result<String, (usize, String)> {
    // Some writers end the file as they would a C string.
    let text = text.trim_end_matches(|letter: char| letter == '\0' || letter.is_whitespace());
    let mut plain = text.as_bytes().to_vec();
    let (mut at, mut depth, mut elements) = (0, 0usize, 0);
    while let Some(start) = text[at..].find('<').map(|found| at + found) {
        let rest = &text[start..];
        let past = |opening: &str, closing: &str| {
            let found = rest[opening.len()..].find(closing).map(|found| start + opening.len() + found + closing.len());
            found.ok_or_else(|| (start, format!("not valid XML: {opening} is never closed by {closing}")))
        };
        if rest.starts_with("<![CDATA[") {
            at = past("<![CDATA[", "]]>")?;
        } else if rest.starts_with("<!") || rest.starts_with("<?") {
            at = match rest.as_bytes()[1..] {
                [b'?', ..] => past("<?", "?>")?,
                [b'!', b'-', b'-', ..] => past("<!--", "-->")?,
                _ => {
                    let end = past("<!", ">")?;
                    if text[start..end].contains("<!ENTITY") {
                        return Err((start, "it declares entities, which are never expanded; write them out".into()));
                    }
                    if text[start..end].contains('[') { past("<!", "]>")? } else { end }
                }
            };
            plain[start..at].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        } else {
            let (length, attributes) = tidy_tag(&mut plain[start..]);
            at = start + length;
            if rest.starts_with("</") {
                depth = depth.saturating_sub(1);
            } else {
                elements += 1;
                depth += usize::from(!text[..at].ends_with("/>"));
            }
            for (count, limit, what) in [
                (depth, DEEPEST, "levels of nesting"),
                (elements, MOST_ELEMENTS, "elements"),
                (attributes, MOST_ATTRIBUTES, "attributes on one element"),
            ] {
                if count > limit {
                    return Err((start, format!("it has more than {limit} {what}")));
                }
            }
        }
    }
    String::from_utf8(plain).map_err(|error| (error.utf8_error().valid_up_to(), error.to_string()))
}

/// Returns the length of the tag that `bytes` start with, and the number of its attributes.
fn tidy_tag(bytes: &mut [u8]) -> (usize, usize) {
    let (mut quote, mut attributes) = (None, 0);
    for (index, byte) in bytes.iter_mut().enumerate() {
        match (quote, *byte) {
            (None, b'>') => return (index + 1, attributes),
            (None, b':') => *byte = b'.',
            (None, b'"' | b'\'') => (quote, attributes) = (Some(*byte), attributes + 1),
            (Some(opening), closing) if opening == closing => quote = None,
            _ => {}
        }
    }
    (bytes.len(), attributes)
}

//! XML as a tree of elements, read with quick-xml.
//!
//! It takes what tinyxml2 takes, since MuJoCo and ROS read their files with that. So a prefix is only part of a name,
//! an `&` that starts no reference is itself, and what stands around the root is skipped.

#![allow(missing_docs, reason = "it is only exported as part of `internal`")]

use super::line_at;
use quick_xml::errors::{Error, SyntaxError};
use quick_xml::events::Event;
use quick_xml::events::attributes::{AttrError, Attributes};
use quick_xml::{Reader, escape};
use std::borrow::Cow;
use std::ops::Range;

/// Twice what MuJoCo's parser takes.
const DEEPEST: usize = 1024;
const MOST_ELEMENTS: usize = 4_000_000;
/// An attribute is found by a search through its element's.
const MOST_ATTRIBUTES: usize = 1024;
/// Room for a licence in a comment before the declaration.
const LONGEST_PROLOG: usize = 1 << 16;

/// The offset of what is wrong, and the cause.
pub type Fault = (usize, String);

/// The line of the XML declaration, and the encoding that it names.
pub(super) fn declared_encoding(bytes: &[u8]) -> Option<(usize, String)> {
    let prolog = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_PROLOG)]);
    let mut reader = lenient_reader(&prolog);
    loop {
        match reader.read_event().ok()? {
            Event::Decl(declaration) => {
                let line = line_at(&prolog, reader.buffer_position() as usize);
                return Some((line, declaration.encoding()?.ok()?.into_owned()));
            }
            Event::Start(_) | Event::Empty(_) | Event::Eof => return None,
            _ => {}
        }
    }
}

fn lenient_reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    // The tree matches the end tags, since it knows where each element began.
    (config.allow_dangling_amp, config.allow_unmatched_ends, config.check_end_names) = (true, true, false);
    reader
}

struct Record<'a> {
    tag: &'a str,
    offset: usize,
    attributes: Range<usize>,
    text: Cow<'a, str>,
    /// The index after its last descendant.
    end: usize,
}

#[derive(Default)]
pub struct Document<'a> {
    /// In the order of their start tags.
    elements: Vec<Record<'a>>,
    attributes: Vec<(&'a str, Cow<'a, str>)>,
    declares_entities: bool,
    /// A second root, which is not read.
    pub warning: Option<Fault>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let (mut document, mut events, mut open) = (Self::default(), Events::new(text, 0), Vec::<usize>::new());
        while document.elements.is_empty() || !open.is_empty() {
            let (event, offset, written) = events.next()?;
            let inner = open.last().copied();
            let step = match (event, inner) {
                (Event::Start(_) | Event::Empty(_) | Event::End(_), _) => document.add_tag(written, offset, &mut open),
                (Event::DocType(_), _) => {
                    document.declares_entities |= written.contains("<!ENTITY");
                    Ok(())
                }
                (Event::Text(_) | Event::GeneralRef(_), Some(inner)) => {
                    document.unescape(written).map(|text| document.add_text(inner, text))
                }
                (Event::CData(data), Some(inner)) => {
                    document.add_text(inner, data.into_inner());
                    Ok(())
                }
                (Event::Eof, _) => {
                    let cause = inner.map_or("it has no element".into(), |inner| {
                        let Record { tag, offset, .. } = document.elements[inner];
                        format!("it ends before the <{tag}> of line {} is closed", line_at(text, offset))
                    });
                    return Err((text.trim_end().len(), invalid(cause)));
                }
                _ => Ok(()),
            };
            step.map_err(|cause| (offset, cause))?;
        }
        let rest = std::iter::from_fn(|| events.next().ok().filter(|(event, ..)| *event != Event::Eof));
        let mut roots = rest.filter(|(event, ..)| matches!(event, Event::Start(_) | Event::Empty(_)));
        let message = format!("it follows the end of <{}>, so it and the rest are ignored", document.elements[0].tag);
        document.warning = roots.next().map(|(_, offset, tag)| (offset, format!("{}: {message}", name_in(&tag[1..]))));
        Ok(document)
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: self, index: 0 }
    }

    /// `written` is a start tag, an end tag or an empty element, with its brackets.
    fn add_tag(&mut self, written: &'a str, offset: usize, open: &mut Vec<usize>) -> Result<(), String> {
        let content = written[1..written.len() - 1].trim_ascii_start();
        if let Some(tag) = content.strip_prefix('/').map(str::trim_ascii_start).map(name_in) {
            let index = open.pop().ok_or_else(|| invalid(format!("</{tag}> closes nothing")))?;
            self.elements[index].end = self.elements.len();
            let expected = self.elements[index].tag;
            return if tag == expected {
                Ok(())
            } else {
                Err(invalid(format!("expected </{expected}>, and found </{tag}>")))
            };
        }
        let (content, is_empty) = content.strip_suffix('/').map_or((content, false), |content| (content, true));
        let tag = name_in(content);
        if tag.is_empty() {
            return Err(invalid("a < starts no tag; in text, write &lt;"));
        }
        let (index, attributes) = (self.elements.len(), self.add_attributes(content, tag)?);
        self.elements.push(Record { tag, offset, attributes, text: "".into(), end: index + 1 });
        open.extend((!is_empty).then_some(index));
        within(open.len(), DEEPEST, "levels of nesting")?;
        within(self.elements.len(), MOST_ELEMENTS, "elements")
    }

    fn add_attributes(&mut self, content: &'a str, tag: &str) -> Result<Range<usize>, String> {
        let first = self.attributes.len();
        let fault = |cause: String| invalid(format!("in <{tag}>, {cause}"));
        for attribute in Attributes::new(content, tag.len()) {
            let attribute = attribute.map_err(|cause| {
                let previous = self.attributes[first..].last().map(|(name, _)| format!(" after {name}"));
                fault(match cause {
                    AttrError::Duplicated(at, _) => format!("{} is given twice", name_in(&content[at..])),
                    _ => format!("expected name=\"value\" or the tag's end{}", previous.unwrap_or_default()),
                })
            })?;
            let name = attribute.key.into_inner();
            if name_in(name) != name {
                return Err(fault(format!("{name:?} is not a name")));
            }
            let value = match attribute.value {
                Cow::Borrowed(plain) if !plain.contains(['\n', '\t']) => self.unescape(plain)?,
                spread => self.unescape(&spread.replace(['\n', '\t'], " "))?.into_owned().into(),
            };
            self.attributes.push((name, value));
            within(self.attributes.len() - first, MOST_ATTRIBUTES, "attributes on one element")?;
        }
        Ok(first..self.attributes.len())
    }

    fn add_text(&mut self, index: usize, text: Cow<'a, str>) {
        match &mut self.elements[index].text {
            held if held.trim_start().is_empty() => *held = text,
            held => held.to_mut().push_str(&text),
        }
    }

    fn unescape<'t>(&self, written: &'t str) -> Result<Cow<'t, str>, String> {
        if !written.contains('&') {
            return Ok(written.into());
        }
        let mut parts = written.split('&');
        let mut plain = String::from_iter(parts.next());
        for part in parts {
            let (name, rest) = part.split_once(';').unwrap_or(("", part));
            match escape::unescape(&format!("&{name};")) {
                Ok(letter) => plain.extend([&*letter, rest]),
                Err(_) if self.declares_entities && !name.is_empty() && name_in(name) == name => {
                    return Err(format!("it declares entities, which are never expanded; write &{name}; out"));
                }
                Err(_) => plain.extend(["&", part]),
            }
        }
        Ok(plain.into())
    }
}

/// The name that `text` starts with.
fn name_in(text: &str) -> &str {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || ":_.-".contains(letter) || !letter.is_ascii();
    &text[..text.find(|letter| !is_part(letter)).unwrap_or(text.len())]
}

fn invalid(cause: impl std::fmt::Display) -> String {
    format!("not valid XML: {cause}")
}

fn within(count: usize, limit: usize, what: &str) -> Result<(), String> {
    if count > limit { Err(format!("it has more than {limit} {what}")) } else { Ok(()) }
}

/// The reader's events, each with its offset and its text as written.
struct Events<'a> {
    text: &'a str,
    /// Where the reader began.
    start: usize,
    reader: Reader<&'a [u8]>,
}

impl<'a> Events<'a> {
    fn new(text: &'a str, start: usize) -> Self {
        // The reader would skip a second byte-order mark without counting it.
        let rest = text[start..].trim_start_matches('\u{feff}');
        Self { text, start: text.len() - rest.len(), reader: lenient_reader(rest) }
    }

    fn next(&mut self) -> Result<(Event<'a>, usize, &'a str), Fault> {
        loop {
            let offset = self.start + self.reader.buffer_position() as usize;
            let rest = &self.text[offset..];
            // Other markup that starts with "<!", such as a comment with a dash too few, ends at the next ">".
            if rest.starts_with("<!")
                && !["<!--", "<![CDATA[", "<!DOCTYPE "].iter().any(|known| rest.starts_with(known))
                && let Some(end) = rest.find('>')
                && !rest[..end].contains("<!ENTITY")
            {
                *self = Self::new(self.text, offset + end + 1);
                continue;
            }
            let event = self.reader.read_event().map_err(|cause| match cause {
                Error::Syntax(SyntaxError::UnclosedComment) => (offset, invalid("<!-- is never closed by -->")),
                Error::Syntax(cause) => (offset, invalid(cause)),
                cause => (offset, invalid(cause)),
            })?;
            return Ok((event, offset, &self.text[offset..self.start + self.reader.buffer_position() as usize]));
        }
    }
}

/// An element of a [`Document`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document<'a>,
    index: usize,
}

impl<'a> Node<'a> {
    fn record(self) -> &'a Record<'a> {
        &self.document.elements[self.index]
    }

    /// With its prefix, if it has one.
    pub fn tag(self) -> &'a str {
        self.record().tag
    }

    /// Where its start tag is in the text.
    pub fn offset(self) -> usize {
        self.record().offset
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.record().end).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.record().end))
    }

    /// Itself and all that is within it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.record().end).map(move |index| Self { index, ..self })
    }

    /// Each name with its value.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.document.attributes[self.record().attributes.clone()].iter().map(|(name, value)| (*name, &**value))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// What stands between its tags and in no child, without the space around it.
    pub fn text(self) -> &'a str {
        self.record().text.trim()
    }
}

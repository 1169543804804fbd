//! XML elements that know where they stand.

use crate::report::{Error, Place};
use crate::source::Source;
use std::fmt::Display;

pub struct Document<'a> {
    source: &'a Source,
    tree: roxmltree::Document<'a>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, Error> {
        let tree = roxmltree::Document::parse(source.plain_xml()?).map_err(|cause| {
            use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
            let line = match cause {
                UnclosedRootNode | UnexpectedEndOfStream => source.line_at(source.text.trim_end().len()),
                _ => cause.pos().row as usize,
            };
            let place = Place { line: Some(line), ..Place::file(source.path.clone()) };
            place.error(format!("not valid XML: {cause}"))
        })?;
        Ok(Self { source, tree })
    }

    pub fn root(&self) -> Element<'_> {
        Element { source: self.source, node: self.tree.root_element() }
    }
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub source: &'a Source,
    node: roxmltree::Node<'a, 'a>,
}

impl<'a> Element<'a> {
    /// With its prefix, if it has one.
    pub fn tag(self) -> &'a str {
        self.as_written(self.node.range().start + 1, self.node.tag_name().name())
    }

    /// The parser sees a dot for each colon in a name.
    fn as_written(self, offset: usize, name: &'a str) -> &'a str {
        self.source.text.get(offset..offset + name.len()).unwrap_or(name)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(|node| node.is_element()).map(move |node| Self { node, ..self })
    }

    /// Itself and all that is within it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().filter(|node| node.is_element()).map(move |node| Self { node, ..self })
    }

    /// Each name with its value.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let all =
            self.node.attributes().map(move |each| (self.as_written(each.range().start, each.name()), each.value()));
        all.filter(|(name, _)| !name.starts_with("xmlns:") && !name.starts_with("xsi:"))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    /// What stands between the tags, without the space around it.
    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    pub fn place(self) -> Place {
        let name = self.attribute("name").or(self.attribute("Name"));
        let element = name.map_or_else(|| self.tag().into(), |name| format!("{} {name:?}", self.tag()));
        Place { path: self.source.path.clone(), line: Some(self.source.line_at(self.node.range().start)), element }
    }

    pub fn error(self, message: impl Display) -> Error {
        self.place().error(message)
    }

    /// The numbers in the value of an attribute, between spaces or commas. None is NaN.
    pub fn numbers_in(self, name: &str, value: &str) -> Result<Vec<f64>, Error> {
        let words = value.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty());
        let number = |word: &str| word.parse().ok().filter(|number: &f64| !number.is_nan());
        words
            .map(|word| number(word).ok_or_else(|| self.error(format!("{name} has {word:?}; it must be a number"))))
            .collect()
    }
}

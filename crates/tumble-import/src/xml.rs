//! XML elements that know where they stand.

use crate::report::{Error, Place, Report};
use crate::source::Source;
use std::fmt::Display;
use tumble_scene::internal::{comma_advice, xml};

pub struct Document<'a> {
    source: &'a Source,
    tree: xml::Document<'a>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source, report: &Report) -> Result<Self, Error> {
        let tree =
            xml::Document::parse(&source.text).map_err(|(offset, cause)| source.place_at(offset).error(cause))?;
        tree.warning.iter().for_each(|(offset, cause)| report.warn(source.place_at(*offset), cause));
        Ok(Self { source, tree })
    }

    pub fn root(&self) -> Element<'_> {
        Element { source: self.source, node: self.tree.root() }
    }
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub source: &'a Source,
    node: xml::Node<'a>,
}

impl<'a> Element<'a> {
    /// With its prefix, if it has one.
    pub fn tag(self) -> &'a str {
        self.node.tag()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().map(move |node| Self { node, ..self })
    }

    /// Itself and all that is within it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().map(move |node| Self { node, ..self })
    }

    /// Each name with its value.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.node.attributes().filter(|(name, _)| !["xmlns", "xsi"].contains(&name.split(':').next().unwrap_or(name)))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    /// What stands between the tags, without the space around it.
    pub fn text(self) -> &'a str {
        self.node.text()
    }

    pub fn place(self) -> Place {
        let name = self.attribute("name").or(self.attribute("Name"));
        let element = name.map_or_else(|| self.tag().into(), |name| format!("{} {name:?}", self.tag()));
        Place { element, ..self.source.place_at(self.node.offset()) }
    }

    pub fn error(self, message: impl Display) -> Error {
        self.place().error(message)
    }

    /// The error for a value with the wrong count or size of numbers.
    pub fn misread(self, name: &str, value: &str, expected: &str) -> Error {
        self.error(format!("{name} is {value:?}; it must be {expected}{}", comma_advice(value)))
    }

    /// A comma between digits is a decimal one if a bare space parts other numbers, as in `0,5 0`.
    pub fn refuse_decimal_commas(self, name: &str, value: &str) -> Result<(), Error> {
        let is_spaced = value.split(',').any(|part| part.trim().contains(char::is_whitespace));
        match comma_advice(value) {
            advice if is_spaced && !advice.is_empty() => Err(self.error(format!("{name} is {value:?}{advice}"))),
            _ => Ok(()),
        }
    }

    /// The numbers in the value of an attribute, between spaces or commas. None is NaN.
    pub fn numbers_in(self, name: &str, value: &str) -> Result<Vec<f64>, Error> {
        self.refuse_decimal_commas(name, value)?;
        let words = value.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty());
        let number = |word: &str| word.parse().ok().filter(|number: &f64| !number.is_nan());
        words
            .map(|word| number(word).ok_or_else(|| self.error(format!("{name} has {word:?}; it must be a number"))))
            .collect()
    }
}

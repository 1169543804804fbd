//! An element's attributes as values, with its defaults filled in.

use super::defaults::family;
use super::options::Compiler;
use super::tree::{Node, Tree};
use crate::report::Error;
use glam::DVec3;
use std::collections::HashMap;
use std::fmt::Display;

/// The scene's own bound on lengths and coefficients.
pub const LARGEST: f64 = 1e9;
pub const UNLIMITED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub tree: &'a Tree,
    pub index: usize,
    pub class: Option<usize>,
    /// Which of the class's entries apply.
    pub family: &'a str,
}

impl<'a> Item<'a> {
    pub fn new(tree: &'a Tree, index: usize) -> Self {
        Self { tree, index, class: None, family: family(&tree.nodes[index].tag) }
    }

    pub fn node(self) -> &'a Node {
        &self.tree.nodes[self.index]
    }

    pub fn tag(self) -> &'a str {
        &self.node().tag
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.node().children.iter().map(move |&index| Self::new(self.tree, index))
    }

    pub fn children_called(self, tag: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    /// The children of each child with this tag.
    pub fn section(self, tag: &'a str) -> impl Iterator<Item = Self> {
        self.children_called(tag).flat_map(Self::children)
    }

    /// That of the model that it was written in.
    pub fn compiler(self) -> &'a Compiler {
        &self.tree.models[self.node().model].compiler
    }

    pub fn error(self, message: impl Display) -> Error {
        self.node().place.error(message)
    }

    pub fn warn(self, message: impl Display) {
        self.tree.warn(self.node(), message.to_string());
    }

    /// The element and then its defaults, the nearest first. Each stands alone.
    pub fn layers(self) -> impl Iterator<Item = Self> {
        let entries = self.class_entries().flat_map(|entries| entries.iter().rev());
        let defaults = entries.map(move |&index| Self::new(self.tree, index));
        let own = Self::new(self.tree, self.index);
        std::iter::once(own).chain(defaults.filter(move |entry| entry.family == self.family))
    }

    pub fn own(self, name: &str) -> Option<&'a str> {
        self.node().attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The nearest layer that has an attribute, and its value. Errors point there.
    fn find(self, name: &str) -> Option<(Self, &'a str)> {
        self.layers().find_map(|layer| Some((layer, layer.own(name)?)))
    }

    pub fn text(self, name: &str) -> Option<&'a str> {
        self.find(name).map(|(_, value)| value).filter(|value| !value.trim().is_empty())
    }

    pub fn has(self, name: &str) -> bool {
        self.text(name).is_some()
    }

    pub fn name(self) -> Option<String> {
        self.own("name").filter(|name| !name.is_empty()).map(String::from)
    }

    pub fn required(self, name: &str) -> Result<&'a str, Error> {
        self.text(name).ok_or_else(|| self.error(format!("it needs the attribute {name}")))
    }

    /// One of some words.
    pub fn choice(self, name: &str, words: &[&'static str]) -> Result<Option<&'static str>, Error> {
        let Some((layer, value)) = self.find(name) else { return Ok(None) };
        let word = words.iter().find(|&&word| word == value.trim()).copied();
        word.map(Some)
            .ok_or_else(|| layer.error(format!("{name} is {value:?}; it must be one of {}", words.join(", "))))
    }

    pub fn flag(self, name: &str, default: bool) -> Result<bool, Error> {
        Ok(self.choice(name, &["true", "false"])?.map_or(default, |word| word == "true"))
    }

    fn parse(self, name: &str, value: &str, largest: f64) -> Result<Vec<f64>, Error> {
        let number = |word: &str| match word.parse::<f64>() {
            Ok(number) if number.abs() <= largest => Ok(number),
            Ok(number) if !number.is_nan() => Err(self.error(format!("{name} has {word}; the most is {largest:e}"))),
            _ => Err(self.error(format!("{name} has {word:?}; it must be numbers with spaces between them"))),
        };
        value.split_whitespace().map(number).collect()
    }

    /// Any count of numbers; none if the attribute is absent.
    pub fn list(self, name: &str) -> Result<Vec<f64>, Error> {
        self.find(name).map_or(Ok(Vec::new()), |(layer, value)| layer.parse(name, value, LARGEST))
    }

    fn exactly_within<const N: usize>(self, name: &str, largest: f64) -> Result<Option<[f64; N]>, Error> {
        let Some((layer, value)) = self.find(name).filter(|(_, value)| !value.trim().is_empty()) else {
            return Ok(None);
        };
        let wrong = |found: Vec<f64>| layer.error(format!("{name} has {} numbers; it must have {N}", found.len()));
        layer.parse(name, value, largest)?.try_into().map(Some).map_err(wrong)
    }

    pub fn exactly<const N: usize>(self, name: &str) -> Result<Option<[f64; N]>, Error> {
        self.exactly_within(name, LARGEST)
    }

    /// A list that may be cut short. The rest comes from the layers behind it.
    pub fn up_to<const N: usize>(self, name: &str, values: [f64; N]) -> Result<[f64; N], Error> {
        self.up_to_within(name, values, LARGEST)
    }

    /// Like [`Item::up_to`], for stiffnesses and dampings, which may be far larger than other numbers.
    pub fn gains<const N: usize>(self, name: &str, values: [f64; N]) -> Result<[f64; N], Error> {
        self.up_to_within(name, values, LARGEST * LARGEST)
    }

    fn up_to_within<const N: usize>(self, name: &str, mut values: [f64; N], largest: f64) -> Result<[f64; N], Error> {
        let mut filled = 0;
        for layer in self.layers() {
            let given = layer.parse(name, layer.own(name).unwrap_or(""), largest)?;
            if given.len() > N {
                return Err(layer.error(format!("{name} has {} numbers; it may have {N}", given.len())));
            }
            if given.len() > filled {
                values[filled..given.len()].copy_from_slice(&given[filled..]);
                filled = given.len();
            }
        }
        Ok(values)
    }

    pub fn number(self, name: &str, default: f64) -> Result<f64, Error> {
        Ok(self.exactly(name)?.map_or(default, |[number]| number))
    }

    pub fn not_negative(self, name: &str, number: f64) -> Result<f64, Error> {
        let layer = self.find(name).map_or(self, |(layer, _)| layer);
        if number < 0.0 { Err(layer.error(format!("{name} is {number}; it must not be negative"))) } else { Ok(number) }
    }

    /// A number that must not be negative.
    pub fn amount(self, name: &str, default: f64) -> Result<f64, Error> {
        self.not_negative(name, self.number(name, default)?)
    }

    /// The linear term of a stiffness or a damping, which may be a polynomial.
    pub fn coefficient(self, name: &str) -> Result<f64, Error> {
        let [linear, higher @ ..] = self.gains(name, [0.0; 3])?;
        if higher != [0.0; 2] {
            self.warn(format!("only the linear term of {name} is honoured"));
        }
        self.not_negative(name, linear)
    }

    pub fn integer(self, name: &str, default: i64) -> Result<i64, Error> {
        let Some((layer, value)) = self.find(name) else { return Ok(default) };
        value.trim().parse().map_err(|_| layer.error(format!("{name} is {value:?}; it must be a whole number")))
    }

    pub fn vector(self, name: &str, default: DVec3) -> Result<DVec3, Error> {
        Ok(self.exactly(name)?.map_or(default, DVec3::from))
    }

    /// A range, if its switch is on, or is left to follow from whether the range holds anything.
    pub fn range(self, name: &str, switch: &str) -> Result<Option<[f64; 2]>, Error> {
        let range = self.exactly_within(name, f64::INFINITY)?.unwrap_or([0.0; 2]);
        let automatic = self.compiler().auto_limits;
        match self.choice(switch, &["true", "false", "auto"])? {
            Some("false") => return Ok(None),
            Some("true") => {}
            _ if range == [0.0; 2] => return Ok(None),
            _ if automatic && range[0] >= range[1] => return Ok(None),
            _ if automatic => {}
            _ => return Err(self.error(format!("it has {name} but not {switch}, and autolimits is false"))),
        }
        let [lower, upper] = range;
        if lower >= upper || lower > LARGEST || upper < -LARGEST {
            return Err(self.error(format!("{name} is {lower} to {upper}; the first must be below the second")));
        }
        Ok(Some(range.map(|end| if end.abs() >= LARGEST { end * f64::INFINITY } else { end })))
    }
}

/// The elements of one kind that have names.
pub struct Names<T> {
    kind: &'static str,
    known: HashMap<String, T>,
}

impl<T: Copy> Names<T> {
    pub fn of(kind: &'static str) -> Self {
        Self { kind, known: HashMap::new() }
    }

    pub fn add(&mut self, item: Item, name: Option<String>, value: T) -> Result<(), Error> {
        match name {
            Some(name) if self.known.insert(name.clone(), value).is_some() => {
                Err(item.error(format!("there is another {} called {name:?}", self.kind)))
            }
            _ => Ok(()),
        }
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.known.get(name).copied()
    }

    /// What an attribute refers to.
    pub fn find(&self, item: Item, attribute: &str) -> Result<T, Error> {
        let name = item.required(attribute)?;
        self.get(name).ok_or_else(|| item.error(format!("{attribute} is {name:?}, but no {} has that name", self.kind)))
    }

    pub fn find_optional(&self, item: Item, attribute: &str) -> Result<Option<T>, Error> {
        item.has(attribute).then(|| self.find(item, attribute)).transpose()
    }
}

/// The assets of one kind. Each model has names of its own.
pub struct Assets<T> {
    kind: &'static str,
    known: HashMap<usize, HashMap<String, T>>,
}

impl<T> Assets<T> {
    pub fn of(kind: &'static str) -> Self {
        Self { kind, known: HashMap::new() }
    }

    pub fn add(&mut self, item: Item, name: Option<String>, asset: T) -> Result<(), Error> {
        match name {
            Some(name) if self.known.entry(item.node().model).or_default().insert(name.clone(), asset).is_some() => {
                Err(item.error(format!("there is another {} called {name:?}", self.kind)))
            }
            _ => Ok(()),
        }
    }

    pub fn get(&self, user: Item, name: &str) -> Option<&T> {
        user.tree.resolve(user.node().model, name, |model, name| self.known.get(&model)?.get(name))
    }

    /// What an attribute refers to.
    pub fn find(&self, user: Item, attribute: &str) -> Result<&T, Error> {
        let name = user.required(attribute)?;
        self.get(user, name)
            .ok_or_else(|| user.error(format!("{attribute} is {name:?}, but no {} has that name", self.kind)))
    }
}

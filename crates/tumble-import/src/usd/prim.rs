//! A prim's resolved properties. Asking for one marks it as dealt with.

use super::compose::Opinion;
use super::layer::{Property, Value};
use super::stage::{self, Composed, Stage};
use crate::report::{Error, Place};
use glam::{DQuat, DVec3};
use std::collections::BTreeSet;
use std::fmt::Display;

#[derive(Clone, Copy)]
pub struct Prim<'a> {
    pub stage: &'a Stage,
    /// Its place in the order of the file.
    pub index: usize,
    pub composed: &'a Composed,
}

impl PartialEq for Prim<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Prim<'a> {
    pub fn new(stage: &'a Stage, index: usize) -> Self {
        Self { stage, index, composed: &stage.composed[index] }
    }

    pub fn path(self) -> &'a str {
        &self.composed.path
    }

    pub fn type_name(self) -> &'a str {
        let mut names = self.composed.opinions.iter().map(|opinion| opinion.spec.type_name.as_str());
        names.find(|name| !name.is_empty()).unwrap_or_default()
    }

    pub fn has(self, schema: &str) -> bool {
        self.composed.schemas.iter().any(|applied| applied == schema)
    }

    /// The names under which a schema is applied several times.
    pub fn instances(self, schema: &str) -> impl Iterator<Item = &'a str> {
        self.composed.schemas.iter().filter_map(move |applied| applied.strip_prefix(schema)?.strip_prefix(':'))
    }

    pub fn parent(self) -> Option<Self> {
        self.composed.parent.map(|index| Self::new(self.stage, index))
    }

    /// Itself, and then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |prim| prim.parent())
    }

    /// Itself, and then its descendants.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.composed.end).map(move |index| Self::new(self.stage, index))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.composed.end).then(|| Self::new(self.stage, index));
        std::iter::successors(at(self.index + 1), move |child| at(child.composed.end))
    }

    pub fn metadata_flag(self, key: &str) -> Option<bool> {
        stage::flag(&self.composed.opinions, key)
    }

    /// Where it was given its type, which all its copies share.
    pub fn place(self) -> Place {
        let opinions = &self.composed.opinions;
        opinions
            .iter()
            .find(|opinion| !opinion.spec.type_name.is_empty())
            .unwrap_or(&opinions[0])
            .spec
            .place(self.path())
    }

    /// Where a property was given, or else the prim.
    pub fn place_of(self, name: &str) -> Place {
        let Some((opinion, property)) = self.properties(name).next() else { return self.place() };
        Place { line: property.line.or(opinion.spec.line), ..opinion.spec.place(self.path()) }
    }

    pub fn warn(self, name: &str, message: impl Display) {
        self.stage.warn(self.place_of(name), message);
    }

    pub fn error(self, name: &str, message: impl Display) -> Error {
        self.place_of(name).error(format!("{name} {message}"))
    }

    pub fn properties(self, name: &str) -> impl DoubleEndedIterator<Item = (&'a Opinion, &'a Property)> {
        self.composed.opinions.iter().filter_map(move |opinion| Some((opinion, opinion.spec.properties.get(name)?)))
    }

    /// Those that start with a prefix: first the ones that the prim reorders, and then as in a dictionary.
    pub fn property_names(self, prefix: &str) -> Vec<&'a str> {
        let specs = || self.composed.opinions.iter().map(|opinion| &opinion.spec);
        let all = specs().flat_map(|spec| spec.properties.keys()).map(String::as_str);
        let mut names = Vec::from_iter(BTreeSet::from_iter(all.filter(|name| name.starts_with(prefix))));
        let order = specs().find_map(|spec| spec.order("propertyOrder")).unwrap_or_default();
        names.sort_by_cached_key(|name| {
            (order.iter().position(|own| own == name).unwrap_or(usize::MAX), dictionary_key(name))
        });
        names
    }

    pub fn pass(self, name: &str) {
        if self.properties(name).next().is_some() {
            self.composed.asked.borrow_mut().insert(name.into());
        }
    }

    /// For a prim that is left out, whose warning speaks for its properties.
    pub fn pass_all(self) {
        self.unasked().into_iter().for_each(|name| self.pass(name));
    }

    /// The names of the properties that have not been asked for.
    pub fn unasked(self) -> BTreeSet<&'a str> {
        let (asked, opinions) = (self.composed.asked.borrow(), &self.composed.opinions);
        let names = opinions.iter().flat_map(|opinion| opinion.spec.properties.keys());
        names.map(String::as_str).filter(|name| !asked.contains(*name)).collect()
    }

    /// The value at the start, and whether it changes later. This does not count as asking.
    pub fn peek(self, name: &str) -> Option<(&'a Value, bool)> {
        let value = |(_, held): (_, &'a Property)| {
            Some((held.first_sample.as_deref().or(held.default.as_deref())?, held.is_animated))
        };
        self.properties(name).find_map(value).filter(|(value, _)| **value != Value::Blocked)
    }

    /// A property whose schema is not applied has none, and stays for the audit to name.
    pub fn value(self, name: &str) -> Option<&'a Value> {
        if self.properties(name).next().is_none() || self.missing_schema(name).is_some() {
            return None;
        }
        self.pass(name);
        let (value, is_animated) = self.peek(name)?;
        if is_animated {
            self.warn(name, format!("{name} is animated; it keeps its first value"));
        }
        Some(value)
    }

    /// None is NaN.
    pub fn numbers(self, name: &str) -> Result<Option<&'a [f64]>, Error> {
        match self.value(name) {
            None => Ok(None),
            Some(Value::Numbers(numbers)) if !numbers.iter().any(|number| number.is_nan()) => Ok(Some(numbers)),
            Some(Value::Numbers(_)) => Err(self.error(name, "has nan; it must be a number")),
            Some(_) => Err(self.error(name, "must be made of numbers")),
        }
    }

    pub fn array<const N: usize>(self, name: &str) -> Result<Option<[f64; N]>, Error> {
        let Some(numbers) = self.numbers(name)? else { return Ok(None) };
        let miscounted = |_| self.error(name, format!("has {} numbers; it must have {N}", numbers.len()));
        numbers.try_into().map(Some).map_err(miscounted)
    }

    pub fn number(self, name: &str) -> Result<Option<f64>, Error> {
        Ok(self.array(name)?.map(|[number]| number))
    }

    pub fn number_or(self, name: &str, fallback: f64) -> Result<f64, Error> {
        Ok(self.number(name)?.unwrap_or(fallback))
    }

    /// USD's own readers take a negative amount as none.
    pub fn amount(self, name: &str) -> Result<Option<f64>, Error> {
        let given = self.number(name)?;
        if let Some(number) = given.filter(|&number| number < 0.0) {
            self.warn(name, format!("{name} is {}, which is negative; it is ignored", number as f32));
        }
        Ok(given.filter(|&number| number >= 0.0))
    }

    /// For an amount whose 0 means that it is not given.
    pub fn positive(self, name: &str) -> Result<Option<f64>, Error> {
        Ok(self.amount(name)?.filter(|&number| number > 0.0))
    }

    pub fn flag(self, name: &str, fallback: bool) -> Result<bool, Error> {
        Ok(self.number(name)?.map_or(fallback, |number| number != 0.0))
    }

    pub fn vector(self, name: &str) -> Result<Option<DVec3>, Error> {
        Ok(self.array(name)?.map(DVec3::from_array))
    }

    pub fn vectors(self, name: &str) -> Result<Vec<DVec3>, Error> {
        match self.numbers(name)?.unwrap_or_default().as_chunks() {
            (vectors, []) => Ok(vectors.iter().copied().map(DVec3::from_array).collect()),
            _ => Err(self.error(name, "must be a list of vectors of 3 numbers")),
        }
    }

    /// Files write a zero quaternion for one that is not given.
    pub fn rotation(self, name: &str) -> Result<DQuat, Error> {
        Ok(self.array(name)?.map_or(DQuat::IDENTITY, unit_quaternion))
    }

    pub fn words(self, name: &str) -> Result<&'a [String], Error> {
        match self.value(name) {
            Some(Value::Words(words)) => Ok(words),
            Some(Value::Numbers(none)) if none.is_empty() => Ok(&[]),
            None => Ok(&[]),
            Some(_) => Err(self.error(name, "must be in quotes")),
        }
    }

    /// What the property's word stands for.
    pub fn choice<T: Copy>(self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, Error> {
        let Some(word) = self.words(name)?.first() else { return Ok(None) };
        let chosen = choices.iter().find(|(known, _)| known == word).map(|&(_, chosen)| Some(chosen));
        chosen.ok_or_else(|| {
            let known = Vec::from_iter(choices.iter().map(|(known, _)| *known)).join(", ");
            self.error(name, format!("is {word:?}; it must be one of {known}"))
        })
    }

    /// X, Y or Z, counted from 0.
    pub fn axis(self, name: &str) -> Result<Option<usize>, Error> {
        self.choice(name, &[("X", 0), ("Y", 1), ("Z", 2)])
    }

    /// The paths in a relationship, as the stage names them.
    pub fn targets(self, name: &str) -> Vec<String> {
        let mut targets = Vec::new();
        if self.properties(name).next().is_none() || self.missing_schema(name).is_some() {
            return targets;
        }
        self.pass(name);
        let is_for_drawing = name.starts_with("material:binding") && !name.contains(":physics");
        for (opinion, property) in self.properties(name).rev() {
            property.targets.apply(&mut targets, |path| {
                let renamed = opinion.on_stage(path);
                if renamed.is_none() && !path.is_empty() && !is_for_drawing {
                    self.warn(
                        name,
                        format!("{name} names {path}, which is outside the referenced prim; it is ignored"),
                    );
                }
                renamed.filter(|path| !path.is_empty())
            });
        }
        targets
    }

    /// The first prim in a relationship, or else its path if the stage has no such prim.
    pub fn target(self, name: &str) -> Result<Option<Self>, String> {
        self.targets(name).into_iter().next().map(|path| self.stage.find(&path).ok_or(path)).transpose()
    }
}

/// Sorts without regard to case, and runs of digits by their value.
fn dictionary_key(name: &str) -> String {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_utf8_lossy);
    let is_number = |run: &str| run.starts_with(|first: char| first.is_ascii_digit());
    runs.map(|run| if is_number(&run) { format!("{run:0>20}") } else { run.to_ascii_lowercase() }).collect()
}

pub fn unit_quaternion([w, x, y, z]: [f64; 4]) -> DQuat {
    glam::dvec4(x, y, z, w).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

//! A TOML value, whether it was parsed from text or handed over as a table.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    /// With the text that it stands in.
    Parsed(&'a str, &'a Spanned<DeValue<'a>>),
    Given(&'a toml::Value),
}

/// The keys and values of a table.
#[derive(Clone, Copy)]
pub enum Entries<'a> {
    Parsed(&'a str, &'a DeTable<'a>),
    Given(&'a toml::Table),
}

impl<'a> Node<'a> {
    /// In bytes. A value that has no text is at 0.
    pub fn offset(self) -> usize {
        match self {
            Self::Parsed(_, value) => value.span().start,
            Self::Given(_) => 0,
        }
    }

    /// The first line of how it is written.
    pub fn first_line(self) -> String {
        let first = |text: &str| text.lines().next().unwrap_or_default().into();
        match self {
            Self::Parsed(text, value) => first(text.get(value.span()).unwrap_or_default()),
            Self::Given(value) => first(&value.to_string()),
        }
    }

    pub fn boolean(self) -> Option<bool> {
        match self {
            Self::Parsed(_, value) => value.get_ref().as_bool(),
            Self::Given(value) => value.as_bool(),
        }
    }

    pub fn string(self) -> Option<&'a str> {
        match self {
            Self::Parsed(_, value) => value.get_ref().as_str(),
            Self::Given(value) => value.as_str(),
        }
    }

    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Parsed(_, value) => {
                let integer = value.get_ref().as_integer()?;
                i64::from_str_radix(integer.as_str(), integer.radix()).ok()
            }
            Self::Given(value) => value.as_integer(),
        }
    }

    /// Text is parsed straight to `f32`: going through `f64` would round twice.
    pub fn float(self) -> Option<f32> {
        match self {
            Self::Parsed(_, value) => value.get_ref().as_float()?.as_str().parse().ok(),
            Self::Given(value) => value.as_float().map(|float| float as f32),
        }
    }

    pub fn items(self) -> Option<impl Iterator<Item = Self>> {
        let (text, parsed, given): (_, &[_], &[_]) = match self {
            Self::Parsed(text, value) => (text, value.get_ref().as_array()?, &[]),
            Self::Given(value) => ("", &[], value.as_array()?),
        };
        Some(parsed.iter().map(move |item| Self::Parsed(text, item)).chain(given.iter().map(Self::Given)))
    }

    /// The items of an array, or else the value itself.
    pub fn one_or_many(self) -> impl Iterator<Item = Self> {
        let items = self.items();
        items.is_none().then_some(self).into_iter().chain(items.into_iter().flatten())
    }

    pub fn entries(self) -> Option<Entries<'a>> {
        match self {
            Self::Parsed(text, value) => Some(Entries::Parsed(text, value.get_ref().as_table()?)),
            Self::Given(value) => value.as_table().map(Entries::Given),
        }
    }
}

impl<'a> Entries<'a> {
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        match self {
            Self::Parsed(text, table) => table.get(key).map(|value| Node::Parsed(text, value)),
            Self::Given(table) => table.get(key).map(Node::Given),
        }
    }

    /// Each key, with its offset and its value.
    pub fn all(self) -> Vec<(&'a str, usize, Node<'a>)> {
        match self {
            Self::Parsed(text, table) => Vec::from_iter(
                table.iter().map(|(key, value)| (&**key.get_ref(), key.span().start, Node::Parsed(text, value))),
            ),
            Self::Given(table) => {
                Vec::from_iter(table.iter().map(|(key, value)| (key.as_str(), 0, Node::Given(value))))
            }
        }
    }
}

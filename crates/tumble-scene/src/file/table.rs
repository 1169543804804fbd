//! Typed access to a TOML table that remembers where each value stands and which keys were asked for.

use crate::validate::Check;
use glam::Vec3;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Something wrong at a byte offset of the file.
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

/// A value, with what an error must say to point at it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    text: &'a str,
    item: &'a str,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

pub struct Table<'a> {
    text: &'a str,
    /// How errors refer to this table; empty at the top of the file.
    pub item: String,
    offset: usize,
    entries: &'a DeTable<'a>,
    known: Vec<&'static str>,
}

fn fault(offset: usize, item: &str, message: String) -> Fault {
    Fault { offset, message: if item.is_empty() { message } else { format!("{item}: {message}") } }
}

/// Advice for a word that is not one of `choices`.
fn suggest(word: &str, choices: &[&str]) -> String {
    let word = word.to_lowercase();
    let likeness = |choice: &&str| {
        let contained = word.len() > 2 && (choice.contains(&word) || word.contains(choice));
        strsim::normalized_damerau_levenshtein(&word, choice) + if contained { 0.5 } else { 0.0 }
    };
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) >= 0.5 => format!("did you mean {nearest:?}?"),
        Some(nearest) => format!("the nearest is {nearest:?}, of: {}", choices.join(", ")),
        None => "nothing belongs here".into(),
    }
}

impl<'a> Table<'a> {
    pub fn root(text: &'a str, entries: &'a DeTable<'a>) -> Self {
        Self { text, item: String::new(), offset: 0, entries, known: Vec::new() }
    }

    /// Converts the value of `key`, if there is one, and counts the key as known.
    pub fn get<T>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(Field) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        self.known.push(key);
        self.entries.get(key).map(|value| convert(Field { text: self.text, item: &self.item, key, value })).transpose()
    }

    /// Overwrites `target` if the key is there.
    pub fn set<T: Into<U>, U>(
        &mut self,
        key: &'static str,
        target: &mut U,
        convert: impl FnOnce(Field) -> Result<T, Fault>,
    ) -> Result<(), Fault> {
        if let Some(value) = self.get(key, convert)? {
            *target = value.into();
        }
        Ok(())
    }

    pub fn set_numbers<const N: usize>(&mut self, targets: [(&'static str, &mut f32); N]) -> Result<(), Fault> {
        targets.into_iter().try_for_each(|(key, target)| self.set(key, target, |field| field.number()))
    }

    /// Like [`Table::get`], for a key that must be there.
    pub fn require<T>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(Field) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.get(key, convert)?.ok_or_else(|| {
            // A misspelling of the key explains more than its absence does.
            let misspelt = |found: &str| {
                !self.known.contains(&found) && strsim::normalized_damerau_levenshtein(&found.to_lowercase(), key) > 0.6
            };
            match self.entries.keys().find(|found| misspelt(found.get_ref())) {
                Some(found) => self.unknown(found.get_ref(), found.span().start),
                None => fault(self.offset, &self.item, format!("the key {key:?} is missing")),
            }
        })
    }

    /// The tables under `key`, which may hold one table or an array of them.
    pub fn tables(&mut self, key: &'static str) -> Result<Vec<Table<'a>>, Fault> {
        self.known.push(key);
        let Some(value) = self.entries.get(key) else { return Ok(Vec::new()) };
        let values = value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array);
        let table = |value: &'a Spanned<DeValue<'a>>| match value.get_ref().as_table() {
            Some(entries) => Ok(Table { offset: value.span().start, ..Table::root(self.text, entries) }),
            None => Err(Field { text: self.text, item: &self.item, key, value }.expected("a table")),
        };
        values.iter().map(table).collect()
    }

    /// Refuses the first key that nobody asked for.
    pub fn finish(&self) -> Result<(), Fault> {
        let unknown = self.entries.keys().filter(|key| !self.known.contains(&key.get_ref().as_ref()));
        unknown
            .min_by_key(|key| key.span().start)
            .map_or(Ok(()), |key| Err(self.unknown(key.get_ref(), key.span().start)))
    }

    fn unknown(&self, key: &str, offset: usize) -> Fault {
        fault(offset, &self.item, format!("unknown key {key:?}; {}", suggest(key, &self.known)))
    }

    /// Where a field stands, or else the table. That of an `axis` may be in the axis's own table.
    pub fn offset_of(&self, field: &str, axis: Option<usize>) -> usize {
        let key = field.split('.').next().unwrap_or(field);
        let own = axis.and_then(|axis| self.entries.get("axis")?.get_ref().as_array()?.get(axis)?.get_ref().as_table());
        let value = own.and_then(|own| own.get(key)).or(self.entries.get(key));
        value.map_or(self.offset, |value| value.span().start)
    }

    /// Places a failed check on the line of the field that it is about.
    pub fn check(&self, check: Check) -> Result<(), Fault> {
        check.map_err(|problem| Fault {
            offset: self.offset_of(problem.field, None),
            message: problem.of(self.item.clone()).to_string(),
        })
    }
}

impl<'a> Field<'a> {
    fn refuse(self, advice: &str) -> Fault {
        let written = self.text.get(self.value.span()).and_then(|text| text.lines().next()).unwrap_or_default();
        fault(self.value.span().start, self.item, format!("{} is {written}; {advice}", self.key))
    }

    pub fn expected(self, what: &str) -> Fault {
        self.refuse(&format!("it must be {what}"))
    }

    pub fn boolean(self) -> Result<bool, Fault> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn string(self) -> Result<String, Fault> {
        self.value.get_ref().as_str().map(Into::into).ok_or_else(|| self.expected("text in quotes"))
    }

    fn whole(self) -> Option<i64> {
        let integer = self.value.get_ref().as_integer()?;
        i64::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    pub fn integer<T: TryFrom<i64>>(self, range: &str) -> Result<T, Fault> {
        let value = self.whole().and_then(|value| T::try_from(value).ok());
        value.ok_or_else(|| self.expected(&format!("a whole number {range}")))
    }

    /// Parsed straight to `f32`: going through `f64` would round twice.
    pub fn number(self) -> Result<f32, Fault> {
        let float = self.value.get_ref().as_float().and_then(|float| float.as_str().parse().ok());
        float.or(self.whole().map(|value| value as f32)).ok_or_else(|| self.expected("a number"))
    }

    pub fn items(self) -> Option<Vec<Field<'a>>> {
        Some(self.value.get_ref().as_array()?.iter().map(|value| Field { value, ..self }).collect())
    }

    pub fn numbers<const N: usize>(self) -> Option<[f32; N]> {
        let numbers: Option<Vec<f32>> = self.items()?.into_iter().map(|item| item.number().ok()).collect();
        numbers?.try_into().ok()
    }

    pub fn vector(self) -> Result<Vec3, Fault> {
        self.numbers().map(Vec3::from_array).ok_or_else(|| self.expected("three numbers, [x, y, z]"))
    }

    pub fn table(self) -> Option<Table<'a>> {
        let item = if self.item.is_empty() { self.key.into() } else { format!("{}: {}", self.item, self.key) };
        Some(Table {
            item,
            offset: self.value.span().start,
            ..Table::root(self.text, self.value.get_ref().as_table()?)
        })
    }

    /// The option whose name the value spells.
    pub fn choice<T: Clone>(self, options: &[T], name: impl Fn(T) -> &'static str) -> Result<T, Fault> {
        let names: Vec<&str> = options.iter().cloned().map(name).collect();
        let word = self.string()?;
        let index = names.iter().position(|name| *name == word);
        index.map(|index| options[index].clone()).ok_or_else(|| self.refuse(&suggest(&word, &names)))
    }
}

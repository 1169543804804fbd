//! Typed access to a TOML table that remembers where each value stands and which keys were asked for.

use super::node::{Entries, Node};
use crate::planar::rotation_of;
use crate::property::{PlanarForm, Properties};
use crate::validate::{Planar, Problem};
use glam::{Quat, Vec3};

/// An error quotes this many characters of a value: a mesh may stand on one line.
const LONGEST_QUOTE: usize = 100;

/// Something wrong at a byte offset of the file.
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

/// A value, with what an error must say to point at it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    item: &'a str,
    key: &'a str,
    value: Node<'a>,
    pub planar: Planar,
}

pub struct Table<'a> {
    /// How errors refer to this table; empty at the top of the file.
    pub item: String,
    offset: usize,
    entries: Entries<'a>,
    known: Vec<&'static str>,
    /// The tables within it inherit this.
    pub planar: Planar,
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
    pub fn root(entries: Entries<'a>) -> Self {
        Self { item: String::new(), offset: 0, entries, known: Vec::new(), planar: Planar(false) }
    }

    /// Converts the value of `key`, if there is one, and counts the key as known.
    pub fn get<T>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(Field) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        if !self.known.contains(&key) {
            self.known.push(key);
        }
        self.entries
            .get(key)
            .map(|value| convert(Field { item: &self.item, key, value, planar: self.planar }))
            .transpose()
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

    /// Overwrites each of an item's properties whose key is there.
    pub fn properties(&mut self, item: &mut impl Properties) -> Result<(), Fault> {
        item.values_mut().try_for_each(|(property, value)| value.read(self, property))
    }

    /// Like [`Table::get`], for a key that must be there.
    pub fn require<T>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(Field) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.get(key, convert)?.ok_or_else(|| {
            // A misspelling of the key, or of one that would stand in for it, explains more than its absence does.
            let misspelt = |found: &str| {
                let is_slip = self.known.iter().any(|known| strsim::damerau_levenshtein(found, known) == 1);
                !self.known.contains(&found)
                    && (is_slip || strsim::normalized_damerau_levenshtein(&found.to_lowercase(), key) > 0.6)
            };
            match self.entries.all().into_iter().find(|(found, ..)| misspelt(found)) {
                Some((found, offset, _)) => self.unknown(found, offset),
                None => fault(self.offset, &self.item, format!("the key {key:?} is missing")),
            }
        })
    }

    /// Reads the key `rotation`, or a planar file's `angle`.
    pub fn rotation(&mut self) -> Result<Option<Quat>, Fault> {
        self.rotation_as("rotation", "angle")
    }

    pub fn rotation_as(&mut self, key: &'static str, angle_key: &'static str) -> Result<Option<Quat>, Fault> {
        let angle = if self.planar.0 { self.get(angle_key, |field| field.angle())? } else { None };
        let rotation = self.get(key, |field| match angle {
            Some(_) => Err(field.expected(&format!("left out, since {angle_key:?} is given"))),
            None => field.rotation(),
        })?;
        Ok(rotation.or(angle.map(rotation_of)))
    }

    /// The tables under `key`, which may hold one table or an array of them.
    pub fn tables(&mut self, key: &'static str) -> Result<Vec<Table<'a>>, Fault> {
        self.known.push(key);
        let Some(value) = self.entries.get(key) else { return Ok(Vec::new()) };
        let table = |value: Node<'a>| match value.entries() {
            Some(entries) => Ok(Table { offset: value.offset(), planar: self.planar, ..Table::root(entries) }),
            None => Err(Field { item: &self.item, key, value, planar: self.planar }.expected("a table")),
        };
        value.one_or_many().map(table).collect()
    }

    /// The tables at any depth within it that have this key, in no set order.
    pub fn holders_of(&self, key: &str) -> Vec<Table<'a>> {
        let (mut found, mut waiting) = (Vec::new(), vec![self.entries]);
        while let Some(entries) = waiting.pop() {
            for inner in entries.all().into_iter().flat_map(|(.., value)| value.one_or_many().map_while(Node::entries))
            {
                waiting.push(inner);
                if inner.get(key).is_some() {
                    found.push(Table { planar: self.planar, ..Table::root(inner) });
                }
            }
        }
        found
    }

    /// Refuses the first key that nobody asked for.
    pub fn finish(&self) -> Result<(), Fault> {
        let unknown = self.entries.all().into_iter().filter(|(key, ..)| !self.known.contains(key));
        unknown.min_by_key(|&(_, offset, _)| offset).map_or(Ok(()), |(key, offset, _)| Err(self.unknown(key, offset)))
    }

    fn unknown(&self, key: &str, offset: usize) -> Fault {
        fault(offset, &self.item, format!("unknown key {key:?}; {}", suggest(key, &self.known)))
    }

    /// Where a field stands, or else the table. That of an `axis` may be in the axis's own table.
    pub fn offset_of(&self, field: &str, axis: Option<usize>) -> usize {
        let key = field.split('.').next().unwrap_or(field);
        let own = axis.and_then(|axis| self.entries.get("axis")?.items()?.nth(axis)?.entries());
        let value = own.and_then(|own| own.get(key)).or(self.entries.get(key));
        let value = value.or_else(|| self.entries.get(key.replace("rotation", "angle").as_str()));
        value.map_or(self.offset, Node::offset)
    }

    /// Places a failed check on the line of the field that it is about.
    pub fn check<T>(&self, check: Result<T, Problem>) -> Result<T, Fault> {
        check.map_err(|problem| Fault {
            offset: self.offset_of(problem.field, None),
            message: problem.of(self.item.clone()).to_string(),
        })
    }
}

impl<'a> Field<'a> {
    fn quote(self) -> String {
        let written = self.value.first_line();
        written.char_indices().nth(LONGEST_QUOTE).map_or(written.clone(), |(end, _)| format!("{}...", &written[..end]))
    }

    fn refuse(self, advice: &str) -> Fault {
        fault(self.value.offset(), self.item, format!("{} is {}; {advice}", self.key, self.quote()))
    }

    /// Like [`Field::expected`], for one of the [`Field::items`].
    pub fn expected_entry(self, what: &str) -> Fault {
        let message = format!("{} has {}; each entry must be {what}", self.key, self.quote());
        fault(self.value.offset(), self.item, message)
    }

    pub fn expected(self, what: &str) -> Fault {
        self.refuse(&format!("it must be {what}"))
    }

    pub fn boolean(self) -> Result<bool, Fault> {
        self.value.boolean().ok_or_else(|| self.expected("true or false"))
    }

    pub fn string(self) -> Result<String, Fault> {
        self.value.string().map(Into::into).ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn integer<T: TryFrom<i64>>(self, range: &str) -> Result<T, Fault> {
        let value = self.value.integer().and_then(|value| T::try_from(value).ok());
        value.ok_or_else(|| self.expected(&format!("a whole number {range}")))
    }

    pub fn number(self) -> Result<f32, Fault> {
        self.value.float().or(self.value.integer().map(|value| value as f32)).ok_or_else(|| self.expected("a number"))
    }

    pub fn items(self) -> Option<Vec<Field<'a>>> {
        Some(self.value.items()?.map(|value| Field { value, ..self }).collect())
    }

    pub fn numbers<const N: usize>(self) -> Option<[f32; N]> {
        let numbers: Option<Vec<f32>> = self.items()?.into_iter().map(|item| item.number().ok()).collect();
        numbers?.try_into().ok()
    }

    pub fn vector(self) -> Result<Vec3, Fault> {
        self.vector_as(PlanarForm::Linear)
    }

    /// A planar file may also use the 3D form, for what its own cannot spell.
    pub fn vector_as(self, form: PlanarForm) -> Result<Vec3, Fault> {
        let rest = form.filler();
        let (flat, what) = match (self.planar.0, form.is_angular()) {
            (false, _) => (None, "three numbers, [x, y, z]"),
            (true, false) => (self.numbers().map(|[x, y]| Vec3::new(x, y, rest)), "two numbers, [x, y]"),
            (true, true) => (self.number().ok().map(|z| Vec3::new(rest, rest, z)), "a number"),
        };
        flat.or_else(|| self.numbers().map(Vec3::from_array)).ok_or_else(|| self.expected(what))
    }

    fn rotation(self) -> Result<Quat, Fault> {
        let Some(mut table) = self.table() else {
            let advice = if self.planar.0 { "; in 2D, give an angle instead" } else { "" };
            let what = format!("a quaternion [x, y, z, w], or {{ axis = [x, y, z], degrees = angle }}{advice}");
            return self.numbers().map(Quat::from_array).ok_or_else(|| self.expected(&what));
        };
        let axis =
            table.require("axis", |axis| axis.vector()?.try_normalize().ok_or_else(|| axis.expected("a direction")))?;
        let degrees = table.require("degrees", |degrees| degrees.number())?;
        table.finish()?;
        Ok(Quat::from_axis_angle(axis, degrees.to_radians()))
    }

    fn angle(self) -> Result<f32, Fault> {
        let radians = match self.table() {
            Some(mut table) => {
                let degrees = table.require("degrees", |degrees| degrees.number())?;
                table.finish().map(|()| Some(degrees.to_radians()))?
            }
            None => self.number().ok(),
        };
        let expected = || self.expected("a finite number of radians, or { degrees = angle }");
        radians.filter(|radians| radians.is_finite()).ok_or_else(expected)
    }

    pub fn table(self) -> Option<Table<'a>> {
        let item = if self.item.is_empty() { self.key.into() } else { format!("{}: {}", self.item, self.key) };
        Some(Table { item, offset: self.value.offset(), ..Table::root(self.value.entries()?) })
    }

    /// The option whose name the value spells.
    pub fn choice<T: Clone>(self, options: &[T], name: impl Fn(T) -> &'static str) -> Result<T, Fault> {
        let names: Vec<&str> = options.iter().cloned().map(name).collect();
        let word = self.string()?;
        let index = names.iter().position(|name| *name == word);
        index.map(|index| options[index].clone()).ok_or_else(|| self.refuse(&suggest(&word, &names)))
    }
}

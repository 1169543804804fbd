//! Takes arrays of raw quads apart into named columns and caches, and puts them together again.

use borsh::{BorshDeserialize, BorshSerialize};
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

/// Some words of each item of an array, or some bits of one word.
#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub words: Range<usize>,
    pub mask: u32,
}

impl Field {
    pub fn new(name: &str, words: Range<usize>, bits: Range<u32>) -> Self {
        Self { name: name.into(), words, mask: u32::MAX >> (32 - bits.len()) << bits.start }
    }
}

/// `fields! { body: mass 3, moments 4..7, asleep 8[0], kind 8[1..3] }` has the field `body.mass` in word 3 of an item,
/// and so on. Brackets choose bits.
macro_rules! fields {
    ($item:ident: $($name:ident $word:literal $(..$end:literal)? $([$($bits:tt)*])?),* $(,)?) => {
        vec![$($crate::api::snapshot::columns::Field::new(
            concat!(stringify!($item), ".", stringify!($name)),
            fields!(@range $word $(..$end)?),
            fields!(@range $($($bits)*)?),
        )),*]
    };
    (@range) => { 0..32 };
    (@range $only:literal) => { $only..$only + 1 };
    (@range $start:literal..$end:literal) => { $start..$end };
}
pub(super) use fields;

/// Like [`fields`], for a struct of the shaders' contract. Each name is that of a field, or is followed by the path of
/// one. `with TABLE, ...` adds the properties that have a setter in those tables.
macro_rules! parameters {
    ($item:ident in $type:ty $(, with $($table:ident),+)?: $($name:ident $(= $($path:ident).+)?),* $(,)?) => {{
        let mut all = Vec::from([$(parameters!(@field $item $type, $name $($($path).+)?)),*]);
        $($({ parameters!(@table all $item $type, $table); })+)?
        // The caches' key follows this order, and must not change with that of a table's lines.
        all.sort_by_key(|field| field.words.start);
        all
    }};
    (@table $all:ident $item:ident $type:ty, $table:ident) => {
        macro_rules! line {
            ($doc:tt $field:ident: $own:tt $form:tt []) => {};
            ($doc:tt $field:ident: $own:tt $form:tt [$name:ident($value:ty, $effect:ident, $packed:ident)]) => {
                $all.push(parameters!(@field $item $type, $packed));
            };
        }
        tumble_scene::$table!(line);
    };
    (@field $item:ident $type:ty, $name:ident) => { parameters!(@field $item $type, $name $name) };
    (@field $item:ident $type:ty, $name:ident $($path:ident).+) => {{
        let (start, size) = (std::mem::offset_of!($type, $($path).+), size_of_val(&<$type>::default().$($path).+));
        let name = concat!(stringify!($item), ".", stringify!($name));
        $crate::api::snapshot::columns::Field::new(name, start / 4..(start + size) / 4, 0..32)
    }};
}
pub(super) use parameters;

/// The fields of a joint's axes, whose words start at `first` and lie `stride` apart. Each axis has its own names, so
/// that they hold whatever the number of axes that a slot has room for.
pub fn per_axis(axes: u32, first: usize, stride: usize, fields: Vec<Field>) -> Vec<Field> {
    let of_axis = |axis: usize| {
        let start = first + axis * stride;
        fields.iter().map(move |Field { name, words, mask }| Field {
            name: format!("{name}[{axis}]"),
            words: start + words.start..start + words.end,
            mask: *mask,
        })
    };
    (0..axes as usize).flat_map(of_axis).collect()
}

/// The layout of one section of an environment.
pub struct Array {
    pub name: &'static str,
    pub items: u32,
    pub item_words: u32,
    pub fields: Vec<Field>,
}

/// One field of every item, environment after environment. Bits are shifted down to the first.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct Column {
    pub name: String,
    /// The number of items in each environment.
    pub items: u32,
    /// Words an item.
    pub width: u32,
    pub words: Vec<u32>,
}

pub type ByName<'a> = HashMap<&'a str, &'a Column>;

pub fn by_name(columns: &[Column]) -> ByName<'_> {
    columns.iter().map(|column| (column.name.as_str(), column)).collect()
}

/// The solver's caches: all the bits that no field names. Only a release with the same key knows what they mean.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct Caches<'a> {
    /// One for each array.
    pub blocks: Vec<Cow<'a, [u32]>>,
    pub key: Key,
}

#[derive(Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Key {
    version: u32,
    layout: u32,
}

impl Key {
    pub fn new(version: u32, arrays: &[Array]) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        for Array { name, items, item_words, fields } in arrays {
            hasher.update(format!("{name} {items} {item_words};").as_bytes());
            for Field { name, words, mask } in fields {
                hasher.update(format!("{name} {} {} {mask};", words.start, words.end).as_bytes());
            }
        }
        Self { version, layout: hasher.finalize() }
    }
}

/// Splits each array's quads, for any number of environments, into named columns and caches.
pub fn split<'a>(
    cache_version: u32,
    arrays: &[Array],
    quads: impl IntoIterator<Item = Cow<'a, [u32]>>,
) -> (Vec<Column>, Caches<'a>) {
    let (mut columns, mut blocks) = (Vec::new(), Vec::new());
    for (array, quads) in arrays.iter().zip(quads) {
        columns.extend(array.fields.iter().map(|field| array.column(field, &quads)));
        blocks.push(if array.fields.is_empty() { quads } else { array.block(&quads).into() });
    }
    (columns, Caches { blocks, key: Key::new(cache_version, arrays) })
}

impl Array {
    fn column(&self, field: &Field, quads: &[u32]) -> Column {
        let (items, shift) = (quads.chunks_exact(self.item_words as usize), field.mask.trailing_zeros());
        let mut words = Vec::with_capacity(items.len() * field.words.len());
        for item in items {
            words.extend(item[field.words.clone()].iter().map(|word| (word & field.mask) >> shift));
        }
        Column { name: field.name.clone(), items: self.items, width: field.words.len() as u32, words }
    }

    /// Each word of an item that has bits with no name, and those bits.
    fn unnamed(&self) -> Vec<(usize, u32)> {
        let mut masks = vec![u32::MAX; self.item_words as usize];
        for field in &self.fields {
            masks[field.words.clone()].iter_mut().for_each(|mask| *mask &= !field.mask);
        }
        masks.into_iter().enumerate().filter(|&(_, mask)| mask != 0).collect()
    }

    fn block(&self, quads: &[u32]) -> Vec<u32> {
        let (items, unnamed) = (quads.chunks_exact(self.item_words as usize), self.unnamed());
        let mut block = Vec::with_capacity(items.len() * unnamed.len());
        for item in items {
            block.extend(unnamed.iter().map(|&(word, mask)| item[word] & mask));
        }
        block
    }

    /// The quads of some environments, or `None` if the block has another size. The columns must suit the fields.
    pub fn join(&self, env_count: usize, columns: &ByName, block: Vec<u32>) -> Option<Vec<u32>> {
        let (items, unnamed) = ((self.items as usize).checked_mul(env_count)?, self.unnamed());
        if block.len() != items.checked_mul(unnamed.len())? {
            return None;
        }
        if self.fields.is_empty() {
            return Some(block);
        }
        let mut quads = vec![0; items * self.item_words as usize];
        for (item, cached) in quads.chunks_exact_mut(self.item_words as usize).zip(block.chunks(unnamed.len().max(1))) {
            unnamed.iter().zip(cached).for_each(|(&(word, _), &value)| item[word] = value);
        }
        self.overlay(columns, env_count, &mut quads);
        Some(quads)
    }

    /// Writes the fields that have a column, and leaves all other bits. The quads may have room for more items.
    pub fn overlay(&self, columns: &ByName, env_count: usize, quads: &mut [u32]) {
        let item_words = self.item_words as usize;
        for field in &self.fields {
            let Some(column) = columns.get(field.name.as_str()) else { continue };
            let (width, shift) = (field.words.len(), field.mask.trailing_zeros());
            let envs = quads.chunks_exact_mut(self.items as usize * item_words);
            for (env, values) in envs.zip(column.words.chunks((column.words.len() / env_count).max(1))) {
                for (item, values) in env.chunks_exact_mut(item_words).zip(values.chunks_exact(width)) {
                    for (word, value) in item[field.words.clone()].iter_mut().zip(values) {
                        *word = (*word & !field.mask) | ((value << shift) & field.mask);
                    }
                }
            }
        }
    }
}

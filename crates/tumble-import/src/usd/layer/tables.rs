//! The tables of a binary layer. Every count and index is checked, and what is unpacked is paid for in advance.

use std::cell::Cell;

/// What a layer may unpack to: so many bytes, and so many more for each of its own. Packing and sharing would
/// otherwise let a short file exhaust the memory.
const BASE_BYTES: usize = 256 << 20;
const BYTES_PER_BYTE: usize = 100;
/// About what a string takes besides its text, and what a prim or a property does.
const STRING_BYTES: usize = 40;
const SPEC_BYTES: usize = 400;
/// The most that LZ4 shrinks anything.
const MOST_PACKING: usize = 255;
/// Where the header gives the place of the table of contents.
const CONTENTS_AT: usize = 16;
const CUT_SHORT: &str = "is cut short, or has a wrong size or offset";
const STRAY_INDEX: &str = "has an index that is out of range";

/// The error follows the name of what is at fault.
pub type Decoded<T> = Result<T, &'static str>;

pub fn entry<T>(table: &[T], index: usize) -> Decoded<&T> {
    table.get(index).ok_or(STRAY_INDEX)
}

/// A place in a layer, and the bytes that the layer may still unpack to.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    allowance: &'a Cell<usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], allowance: &'a Cell<usize>) -> Self {
        allowance.set(bytes.len().saturating_mul(BYTES_PER_BYTE).saturating_add(BASE_BYTES));
        Self { bytes, at: 0, allowance }
    }

    pub fn at(self, at: usize) -> Self {
        Self { at, ..self }
    }

    pub fn spend(self, count: usize, bytes_each: usize) -> Decoded<()> {
        let left = self.allowance.get().checked_sub(count.saturating_mul(bytes_each));
        left.map(|left| self.allowance.set(left)).ok_or("makes it unpack to more than 256 MiB and 100 times its size")
    }

    pub fn copy(self, text: &str) -> Decoded<String> {
        self.spend(1, STRING_BYTES + text.len()).map(|()| text.into())
    }

    pub fn take(&mut self, length: usize) -> Decoded<&'a [u8]> {
        let taken = self.bytes.get(self.at..).and_then(|rest| rest.get(..length)).ok_or(CUT_SHORT)?;
        self.at += length;
        Ok(taken)
    }

    pub fn integer(&mut self, width: usize) -> Decoded<u64> {
        self.take(width).map(little_endian)
    }

    /// A count, an index or an offset.
    pub fn size(&mut self, width: usize) -> Decoded<usize> {
        self.integer(width)?.try_into().map_err(|_| CUT_SHORT)
    }

    /// Follows an offset from here. It leads onward, so there can be no cycle.
    pub fn jump(&mut self) -> Decoded<()> {
        let passed = self.size(8)?.checked_sub(8).ok_or(CUT_SHORT)?;
        self.take(passed).map(drop)
    }

    /// A count of this width, and so many items.
    pub fn list<T>(&mut self, width: usize, mut item: impl FnMut(&mut Self) -> Decoded<T>) -> Decoded<Vec<T>> {
        (0..self.size(width)?).map(|_| self.spend(1, 8).and_then(|()| item(self))).collect()
    }

    /// A length, and an LZ4 block of it that unpacks to no more than `most` bytes.
    fn unpack(&mut self, most: usize) -> Decoded<Vec<u8>> {
        let length = self.size(8)?;
        // Only data of over 2 GB has a count of chunks here.
        let [0, block @ ..] = self.take(length)? else { return Err("has damaged LZ4 data") };
        let most = most.min(length.saturating_mul(MOST_PACKING));
        self.spend(most, 1)?;
        lz4_flex::block::decompress(block, most).map_err(|_| "has damaged LZ4 data")
    }

    /// Each is the last plus a difference. Two bits tell whether that is the common one, or of 1, 2 or 4 bytes.
    pub fn packed_integers(&mut self, count: usize) -> Decoded<Vec<i32>> {
        self.spend(count, 4)?;
        let bytes = self.unpack(4 + count.div_ceil(4) + 4 * count)?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let mut rest = Cursor { bytes: &bytes, at: 0, allowance: self.allowance };
        let (common, codes, mut last) = (rest.integer(4)? as i32, rest.take(count.div_ceil(4))?, 0_i32);
        let next = |index: usize| {
            last = last.wrapping_add(match codes[index / 4] >> (2 * (index % 4)) & 3 {
                0 => common,
                1 => (rest.integer(1)? as i8).into(),
                2 => (rest.integer(2)? as i16).into(),
                _ => rest.integer(4)? as i32,
            });
            Ok(last)
        };
        (0..count).map(next).collect()
    }

    /// A count, and then each column of a table with so many rows.
    fn columns<const N: usize>(&mut self, bytes_each: usize) -> Decoded<[Vec<i32>; N]> {
        let (count, mut columns) = (self.size(8)?, [const { Vec::new() }; N]);
        self.spend(count, bytes_each)?;
        columns.iter_mut().try_for_each(|column| self.packed_integers(count).map(|read| *column = read))?;
        Ok(columns)
    }

    fn section(self, wanted: &str) -> Decoded<Self> {
        let mut contents = self.at(self.at(CONTENTS_AT).size(8)?);
        for _ in 0..contents.size(8)? {
            let (name, start) = (contents.take(16)?, contents.size(8)?);
            if name.split(|&byte| byte == 0).next() == Some(wanted.as_bytes()) {
                return Ok(self.at(start));
            }
            contents.take(8)?;
        }
        Err("is missing")
    }

    fn table<T>(self, name: &str, read: impl FnOnce(Self) -> Decoded<T>) -> Result<T, String> {
        self.section(name).and_then(read).map_err(|cause| format!("the binary layer's table {name} {cause}"))
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

pub struct Tables {
    pub tokens: Vec<String>,
    /// The token of each.
    pub strings: Vec<usize>,
    pub paths: Vec<String>,
    /// The token of each one's key, and the code of its value.
    fields: Vec<(i32, u64)>,
    /// Lists of fields, each ended by -1.
    field_sets: Vec<i32>,
    /// The columns of paths, field sets and kinds.
    specs: [Vec<i32>; 3],
}

impl Tables {
    pub fn read(layer: Cursor) -> Result<Self, String> {
        let tokens = layer.table("TOKENS", tokens)?;
        Ok(Self {
            strings: layer.table("STRINGS", |mut table| table.list(8, |table| table.size(4)))?,
            paths: layer.table("PATHS", |table| paths(table, &tokens))?,
            fields: layer.table("FIELDS", fields)?,
            field_sets: layer.table("FIELDSETS", |mut table| table.columns(0).map(|[only]| only))?,
            specs: layer.table("SPECS", |mut table| table.columns(SPEC_BYTES))?,
            tokens,
        })
    }

    /// The path, the kind and the field set of each.
    pub fn specs(&self) -> impl Iterator<Item = Decoded<(&str, i32, &[i32])>> {
        let [paths, sets, kinds] = &self.specs;
        paths.iter().zip(sets).zip(kinds).map(|((&path, &set), &kind)| {
            let set = self.field_sets.get(set as usize..).and_then(|rest| rest.split(|&field| field == -1).next());
            Ok((entry(&self.paths, path as usize)?.as_str(), kind, set.ok_or(STRAY_INDEX)?))
        })
    }

    /// Its key, and the code of its value.
    pub fn field(&self, index: i32) -> Decoded<(&str, u64)> {
        let &(key, code) = entry(&self.fields, index as usize)?;
        Ok((entry(&self.tokens, key as usize)?, code))
    }
}

fn tokens(mut table: Cursor) -> Decoded<Vec<String>> {
    let (count, length) = (table.size(8)?, table.size(8)?);
    let text = String::from_utf8(table.unpack(length)?).map_err(|_| "is not UTF-8")?;
    let tokens = text.split_terminator('\0').map(|token| table.copy(token)).collect::<Decoded<Vec<_>>>()?;
    if tokens.len() == count { Ok(tokens) } else { Err(CUT_SHORT) }
}

fn fields(mut table: Cursor) -> Decoded<Vec<(i32, u64)>> {
    let [keys] = table.columns(16)?;
    let codes = table.unpack(8 * keys.len())?;
    Ok(keys.into_iter().zip(codes.chunks_exact(8).map(little_endian)).collect())
}

/// They are listed depth first, each with its last element. Its jump is -2 for a last leaf, -1 if it has only
/// children, 0 if it has only a next sibling, and otherwise the distance to that.
fn paths(mut table: Cursor, tokens: &[String]) -> Decoded<Vec<String>> {
    let count = table.size(8)?;
    table.spend(count, STRING_BYTES)?;
    let [places, elements, jumps] = table.columns(0)?;
    // `waiting` has the parents of the siblings that are still to come.
    let (mut paths, mut parent, mut waiting) = (vec![String::new(); count], None::<usize>, Vec::new());
    for ((place, element), jump) in places.into_iter().map(|place| place as usize).zip(elements).zip(jumps) {
        let pieces = match parent {
            None => ["/", "", ""],
            Some(parent) => {
                let (above, name) = (paths[parent].as_str(), entry(tokens, element.unsigned_abs() as usize)?);
                let is_joined = above == "/" || name.starts_with(['{', '[']);
                [
                    above,
                    if element < 0 {
                        "."
                    } else if is_joined {
                        ""
                    } else {
                        "/"
                    },
                    name,
                ]
            }
        };
        table.spend(pieces.iter().map(|piece| piece.len()).sum(), 1)?;
        let path = pieces.concat();
        *paths.get_mut(place).ok_or(STRAY_INDEX)? = path;
        match jump {
            0 => {}
            -1 => parent = Some(place),
            1.. => waiting.push(parent.replace(place)),
            _ => parent = waiting.pop().flatten(),
        }
    }
    Ok(paths)
}

//! Checks the counts in a binary layer. The library allocates what they ask for, and failing to would end the process.

use super::MOST_NESTING;

/// Of any one table or array.
const MOST_ENTRIES: u64 = 1 << 25;
/// Integers pack four to a byte, and LZ4 shrinks those 255 times at best.
const MOST_PACKING: u64 = 1020;
/// Where the header gives the place of the table of contents.
const CONTENTS_AT: u64 = 16;

/// `None` from any method means that the file is damaged.
#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    bytes: &'a [u8],
    at: u64,
}

impl<'a> Sizes<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    fn pass(&mut self, length: u64) -> Option<&'a [u8]> {
        let start = usize::try_from(self.at).ok()?;
        self.at = self.at.checked_add(length)?;
        self.bytes.get(start..usize::try_from(self.at).ok()?)
    }

    fn integer(&mut self, width: u64) -> Option<u64> {
        Some(self.pass(width)?.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
    }

    fn count_of_width(&mut self, width: u64) -> Option<u64> {
        self.integer(width).filter(|&count| count <= MOST_ENTRIES.min(MOST_PACKING * self.bytes.len() as u64))
    }

    fn count(&mut self) -> Option<u64> {
        self.count_of_width(8)
    }

    /// A count, and then so many entries of this width.
    fn run(&mut self, width: u64) -> Option<()> {
        let count = self.integer(8)?;
        self.pass(count.checked_mul(width)?).map(drop)
    }

    /// Follows an offset from here.
    fn jump(&mut self) -> Option<()> {
        let (from, offset) = (self.at, self.integer(8)?);
        self.at = from.checked_add(offset).filter(|_| offset >= 8)?;
        Some(())
    }

    pub fn check_tables(mut self) -> Option<()> {
        self.at = CONTENTS_AT;
        self.at = self.integer(8)?;
        for _ in 0..self.count()? {
            let name = self.pass(16)?.split(|&byte| byte == 0).next()?;
            let mut table = Self { at: self.integer(8)?, ..self };
            self.pass(8)?;
            let (counts, runs, width) = match name {
                b"TOKENS" => (2, 1, 1),
                b"STRINGS" => (0, 1, 4),
                b"FIELDS" => (1, 2, 1),
                b"FIELDSETS" => (1, 1, 1),
                b"PATHS" => (2, 3, 1),
                b"SPECS" => (1, 3, 1),
                _ => continue,
            };
            (0..counts).try_for_each(|_| table.count().map(drop))?;
            (0..runs).try_for_each(|_| table.run(width))?;
        }
        Some(())
    }

    /// `code` holds a value's flags, its type and its place.
    pub fn check_value(self, code: u64) -> Option<()> {
        self.value(code, 0, &mut (self.bytes.len() / 8))
    }

    /// `allowance` ends values that hold each other many times over.
    fn value(mut self, code: u64, depth: usize, allowance: &mut usize) -> Option<()> {
        *allowance = allowance.checked_sub(1).filter(|_| depth < MOST_NESTING)?;
        let [is_array, is_inline, is_packed] = [63, 62, 61].map(|bit| code >> bit & 1 == 1);
        let kind = (code >> 48) as u8;
        self.at = code & ((1 << 48) - 1);
        match kind {
            _ if is_array && self.at == 0 => Some(()),
            0..=30 | 56.. if is_array => self.array(kind, is_packed),
            31 if is_inline => Some(()),
            31 => self.dictionary(depth, allowance),
            32..=39 | 54 | 55 => self.edits(kind, depth, allowance),
            40 | 41 | 45 | 48..=50 | 58 => self.run(4),
            46 => {
                self.jump()?;
                let times = self.integer(8)?;
                self.value(times, depth + 1, allowance)?;
                self.jump()?;
                (0..self.count()?).try_for_each(|_| {
                    let sample = self.integer(8)?;
                    self.value(sample, depth + 1, allowance)
                })
            }
            _ => Some(()),
        }
    }

    fn array(&mut self, kind: u8, is_packed: bool) -> Option<()> {
        let count = self.count_of_width(if *self.bytes.get(9)? < 7 { 4 } else { 8 })?;
        if !is_packed {
            return self.pass(count).map(drop);
        }
        // Packed floats are either whole numbers, or places in a table.
        if matches!(kind, 7..=9 | 56) && self.pass(1)? == b"t" {
            let entries = self.integer(4)?;
            self.pass(entries << (kind.min(9) - 6))?;
        }
        self.run(1)
    }

    fn dictionary(&mut self, depth: usize, allowance: &mut usize) -> Option<()> {
        (0..self.count()?).try_for_each(|_| {
            self.pass(4)?;
            self.jump()?;
            let entry = self.integer(8)?;
            self.value(entry, depth + 1, allowance)
        })
    }

    fn edits(&mut self, kind: u8, depth: usize, allowance: &mut usize) -> Option<()> {
        // Each bit but the first announces a list.
        (0..(self.integer(1)? & 0x7e).count_ones()).try_for_each(|_| match kind {
            35 => (0..self.count()?).try_for_each(|_| self.pass(24).and_then(|_| self.dictionary(depth, allowance))),
            37 | 39 => self.run(8),
            55 => self.run(24),
            _ => self.run(4),
        })
    }
}

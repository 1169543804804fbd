//! The values of a binary layer's fields. Each has a *code*: three flags, a type, and 48 bits that are its place in the
//! file or, if it is inline, the value itself.

use super::tables::{Cursor, Decoded, Tables, entry, little_endian};
use super::{Edits, Target, Value};
use std::collections::HashMap;
use std::rc::Rc;

/// A shorter array is stored plainly, whatever its flag says.
const SHORTEST_PACKED: usize = 16;
const WRONG_TYPE: &str = "has the wrong type";

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Byte,
    Int,
    Uint,
    Half,
    Float,
    Double,
}

impl Scalar {
    fn width(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Half => 2,
            Self::Int | Self::Uint | Self::Float => 4,
            Self::Double => 8,
        }
    }

    /// From the lowest of the bits.
    fn number(self, bits: u64) -> f64 {
        match self {
            Self::Byte => (bits as u8).into(),
            Self::Int => (bits as i32).into(),
            Self::Uint => (bits as u32).into(),
            Self::Half => half(bits as u16),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    fn read(self, cursor: &mut Cursor, count: usize) -> Decoded<Vec<f64>> {
        let bytes = cursor.take(count.saturating_mul(self.width()))?;
        cursor.spend(count, 8)?;
        Ok(bytes.chunks_exact(self.width()).map(|bytes| self.number(little_endian(bytes))).collect())
    }

    /// Floats are packed as whole numbers, or as places in a table.
    fn unpack(self, cursor: &mut Cursor, count: usize) -> Decoded<Vec<f64>> {
        cursor.spend(count, 8)?;
        let is_whole = matches!(self, Self::Int | Self::Uint);
        match if is_whole { b"i" } else { cursor.take(1)? } {
            b"i" => {
                let whole = if is_whole { self } else { Self::Int };
                Ok(cursor.packed_integers(count)?.into_iter().map(|bits| whole.number(bits as u64)).collect())
            }
            b"t" => {
                let table = cursor.size(4).and_then(|length| self.read(cursor, length))?;
                cursor.packed_integers(count)?.into_iter().map(|place| entry(&table, place as usize).copied()).collect()
            }
            _ => Err("is packed in an unknown way"),
        }
    }
}

fn half(bits: u16) -> f64 {
    let size = match (i32::from(bits >> 10 & 31), f64::from(bits & 1023)) {
        (0, fraction) => fraction / f64::from(1 << 24),
        (31, 0.0) => f64::INFINITY,
        (31, _) => f64::NAN,
        (exponent, fraction) => (1024.0 + fraction) * f64::from(1 << (exponent - 1)) / f64::from(1 << 24),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// The types that physics reads.
#[derive(Clone, Copy, PartialEq)]
enum Type {
    /// With so many in each entry: a scalar, a vector of 3, a quaternion, or a matrix of 4 by 4.
    Numbers(Scalar, usize),
    String,
    Token,
    Strings,
    Tokens,
    StringEdits,
    TokenEdits,
    PathEdits,
    ReferenceEdits,
    PayloadEdits,
    Payload,
    Selections,
    Samples,
    Spline,
    Dictionary,
    Block,
    Other,
}

fn type_of(code: u64) -> Type {
    use Scalar::*;
    match (code >> 48) as u8 {
        1 | 2 => Type::Numbers(Byte, 1),
        3 => Type::Numbers(Int, 1),
        4 => Type::Numbers(Uint, 1),
        7 => Type::Numbers(Half, 1),
        8 => Type::Numbers(Float, 1),
        9 => Type::Numbers(Double, 1),
        10 => Type::String,
        // An asset's path is held as a token. An array of them is not, and is not needed.
        12 if code >> 62 == 1 => Type::Token,
        11 => Type::Token,
        15 => Type::Numbers(Double, 16),
        16 => Type::Numbers(Double, 4),
        17 => Type::Numbers(Float, 4),
        18 => Type::Numbers(Half, 4),
        23 => Type::Numbers(Double, 3),
        24 => Type::Numbers(Float, 3),
        25 => Type::Numbers(Half, 3),
        31 => Type::Dictionary,
        32 => Type::TokenEdits,
        33 => Type::StringEdits,
        34 => Type::PathEdits,
        35 => Type::ReferenceEdits,
        41 => Type::Tokens,
        45 => Type::Selections,
        46 => Type::Samples,
        47 => Type::Payload,
        50 => Type::Strings,
        51 => Type::Block,
        55 => Type::PayloadEdits,
        59 => Type::Spline,
        _ => Type::Other,
    }
}

fn place_of(code: u64) -> usize {
    (code & ((1 << 48) - 1)).try_into().unwrap_or(usize::MAX)
}

/// An inline double is a float. An inline vector, or a matrix's diagonal, has a byte for each number.
fn inline(code: u64, scalar: Scalar, width: usize) -> Vec<f64> {
    let byte = |index: usize| f64::from((code >> (8 * index)) as i8);
    match width {
        1 => vec![if scalar == Scalar::Double { Scalar::Float } else { scalar }.number(code)],
        16 => (0..16).map(|index| if index % 5 == 0 { byte(index / 5) } else { 0.0 }).collect(),
        _ => (0..width).map(byte).collect(),
    }
}

pub struct Fields<'a> {
    layer: Cursor<'a>,
    tables: &'a Tables,
    /// The format's version is 0 and this.
    minor: u8,
    /// By their codes. A file holds equal values once, and so must the memory.
    known: HashMap<u64, Rc<Value>>,
}

impl<'a> Fields<'a> {
    pub fn new(layer: Cursor<'a>, tables: &'a Tables, minor: u8) -> Self {
        Self { layer, tables, minor, known: HashMap::new() }
    }

    fn text(&self, index: usize, kind: Type) -> Decoded<String> {
        self.layer.copy(match kind {
            Type::Token | Type::Tokens | Type::TokenEdits => entry(&self.tables.tokens, index)?,
            Type::PathEdits => entry(&self.tables.paths, index)?,
            _ => entry(&self.tables.tokens, *entry(&self.tables.strings, index)?)?,
        })
    }

    fn word(&self, cursor: &mut Cursor, kind: Type) -> Decoded<String> {
        self.text(cursor.size(4)?, kind)
    }

    pub fn shared(&mut self, code: u64) -> Decoded<Rc<Value>> {
        if !self.known.contains_key(&code) {
            self.known.insert(code, Rc::new(self.value(code)?));
        }
        Ok(self.known[&code].clone())
    }

    pub fn value(&self, code: u64) -> Decoded<Value> {
        let [is_array, is_inline, is_packed] = [63, 62, 61].map(|bit| code >> bit & 1 == 1);
        let (kind, mut cursor) = (type_of(code), self.layer.at(place_of(code)));
        let count_width = if is_array && self.minor < 7 { 4 } else { 8 };
        Ok(match kind {
            Type::Block => Value::Blocked,
            Type::Numbers(..) if is_array && place_of(code) == 0 => Value::Numbers(Vec::new()),
            Type::Numbers(scalar, width) if is_inline => Value::Numbers(inline(code, scalar, width)),
            Type::Numbers(scalar, width) => {
                let count = if is_array { cursor.size(count_width)? } else { 1 };
                let mut numbers = match is_packed && width == 1 && count >= SHORTEST_PACKED {
                    true => scalar.unpack(&mut cursor, count)?,
                    false => scalar.read(&mut cursor, count.saturating_mul(width))?,
                };
                if width == 4 {
                    numbers.chunks_exact_mut(4).for_each(|real_last| real_last.rotate_right(1));
                }
                Value::Numbers(numbers)
            }
            Type::String | Type::Token if !is_array => Value::Words(vec![self.text(place_of(code), kind)?]),
            Type::String | Type::Token if place_of(code) == 0 => Value::Words(Vec::new()),
            Type::String | Type::Token | Type::Strings | Type::Tokens => {
                Value::Words(cursor.list(count_width, |cursor| self.word(cursor, kind))?)
            }
            _ => Value::Other,
        })
    }

    /// Where a value starts, if it has the type that its key needs.
    fn start(&self, code: u64, kinds: &[Type]) -> Decoded<Cursor<'a>> {
        if kinds.contains(&type_of(code)) { Ok(self.layer.at(place_of(code))) } else { Err(WRONG_TYPE) }
    }

    /// The first, and whether any other differs from it.
    pub fn samples(&mut self, code: u64) -> Decoded<(Option<Rc<Value>>, bool)> {
        let mut cursor = self.start(code, &[Type::Samples])?;
        // The times come first.
        cursor.jump().and_then(|()| cursor.take(8)).and_then(|_| cursor.jump())?;
        let codes = cursor.list(8, |cursor| cursor.integer(8))?;
        let Some(first) = codes.first().map(|&first| self.shared(first)).transpose()? else { return Ok((None, false)) };
        for &other in codes.iter().filter(|&&other| other != codes[0]) {
            if self.value(other)? != *first {
                return Ok((Some(first), true));
            }
        }
        Ok((Some(first), false))
    }

    /// The value of its first knot, and whether it goes on from there.
    pub fn spline(&self, code: u64) -> Decoded<(Option<Rc<Value>>, bool)> {
        const SLOPED: u64 = 3;
        let mut cursor = self.start(code, &[Type::Spline])?;
        // Without knots it may end with its header.
        if cursor.size(8)? <= 2 {
            return Ok((None, false));
        }
        let (format, ends) = (cursor.integer(1)?, cursor.integer(1)?);
        if format & 15 > 2 {
            return Err("is a spline of a format that is too new; save the layer as text");
        }
        let scalar = [Scalar::Double, Scalar::Double, Scalar::Float, Scalar::Half][(format >> 4 & 3) as usize];
        // The slopes before and after it, and its inner loop, are there only if it has them.
        let slopes = [ends & 7, ends >> 3 & 7].into_iter().filter(|&mode| mode == SLOPED).count();
        cursor.take(8 * slopes + if ends >> 6 & 1 == 1 { 32 } else { 0 })?;
        let count = cursor.integer(4)?;
        if count == 0 {
            return Ok((None, false));
        }
        // A knot has flags, a time, a value and, if it jumps, the value before.
        let jumps = cursor.integer(1)? & 1 == 1;
        cursor.take(8 + if jumps { scalar.width() } else { 0 })?;
        Ok((Some(Value::Numbers(scalar.read(&mut cursor, 1)?).into()), count > 1 || jumps))
    }

    /// An entry of a dictionary. A colon in the key stands for a dictionary within it.
    pub fn entry(&self, code: u64, key: &str) -> Decoded<Option<Value>> {
        // An empty one is inline.
        if type_of(code) != Type::Dictionary || code >> 62 & 1 == 1 {
            return Ok(None);
        }
        let pair = |cursor: &mut Cursor| {
            Ok((self.word(cursor, Type::String)?, cursor.jump().and_then(|()| cursor.integer(8))?))
        };
        for (name, code) in self.layer.at(place_of(code)).list(8, pair)? {
            match key.split_once(':') {
                _ if name == key => return self.value(code).map(Some),
                Some((outer, inner)) if name == outer => return self.entry(code, inner),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Of tokens, strings or paths.
    pub fn names<T>(&self, code: u64, convert: impl Fn(String) -> Decoded<T>) -> Decoded<Edits<T>> {
        let cursor = self.start(code, &[Type::TokenEdits, Type::StringEdits, Type::PathEdits])?;
        edits(cursor, |cursor| convert(self.word(cursor, type_of(code))?))
    }

    /// References or payloads.
    pub fn arcs(&self, code: u64) -> Decoded<Edits<Target>> {
        let mut cursor = self.start(code, &[Type::ReferenceEdits, Type::PayloadEdits, Type::Payload])?;
        let target = |cursor: &mut Cursor| {
            Ok(Target { asset: self.word(cursor, Type::String)?, path: self.word(cursor, Type::PathEdits)? })
        };
        if type_of(code) == Type::Payload {
            let only = Some(target(&mut cursor)?).filter(|only| *only != Target::default());
            return Ok(Edits { explicit: Some(Vec::from_iter(only)), ..Edits::default() });
        }
        edits(cursor, |cursor| {
            // An offset in time follows, and for a reference a dictionary.
            let target = target(cursor)?;
            cursor.take(16)?;
            if type_of(code) == Type::ReferenceEdits {
                cursor.list(8, |cursor| cursor.take(4).and_then(|_| cursor.jump()).and_then(|()| cursor.take(8)))?;
            }
            Ok(target)
        })
    }

    /// Each variant set, with its choice.
    pub fn selections(&self, code: u64) -> Decoded<Vec<(String, String)>> {
        let pair = |cursor: &mut Cursor| Ok((self.word(cursor, Type::String)?, self.word(cursor, Type::String)?));
        self.start(code, &[Type::Selections])?.list(8, pair)
    }
}

/// The first byte's lowest bit tells whether the list is explicit, and each of the others announces a list.
fn edits<T>(mut cursor: Cursor, item: impl Fn(&mut Cursor) -> Decoded<T>) -> Decoded<Edits<T>> {
    let flags = cursor.integer(1)?;
    let mut list = |bit: u8| if flags >> bit & 1 == 1 { cursor.list(8, |cursor| item(cursor)) } else { Ok(Vec::new()) };
    let (explicit, mut added, prepended, appended, deleted) = (list(1)?, list(2)?, list(5)?, list(6)?, list(3)?);
    added.extend(appended);
    Ok(Edits { explicit: (flags & 1 == 1).then_some(explicit), prepended, appended: added, deleted })
}

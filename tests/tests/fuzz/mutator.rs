//! Seeded damage to a file. It knows no format, only what they share: numbers, words, lines, brackets and tags.

use fastrand::Rng;
use std::ops::Range;

const NUMBERS: &str = "0 0 -0.0 1 -1 2 3 7 0.5 nan inf -inf 1e38 -3e38 1e39 1e308 1e-38 1e-45 1e-320 1e9 -1e9 1e-9 1e19 \
    1e-20 255 65536 2147483647 -2147483648 4294967295 4294967296 9223372036854775807 -9223372036854775808 \
    18446744073709551615";
const FACTORS: [f64; 12] = [0.0, -1.0, 0.5, 2.0, 1.000_001, 1e-4, 1e-8, 1e-20, 1e4, 1e8, 1e18, 1e37];
const INTEGERS: [u64; 12] = [0, 1, 2, 8, 0x7f, 0xff, 0xffff, 1 << 20, (1 << 31) - 1, 1 << 31, (1 << 63) - 1, u64::MAX];
const FLOATS: [f32; 8] = [f32::NAN, f32::INFINITY, f32::MAX, -1e38, 1e9, 1e-9, 1e-45, -1.0];
const ODD_WORDS: [&str; 10] = ["", " ", "é", "€𝄞", "/", ".", "..", "a/b", "\\u0000", "world"];
/// Repeats stop short of adding more bytes than this.
const MOST_GROWTH: usize = 200_000;

type Span = Range<usize>;

pub struct Mutator {
    pub rng: Rng,
}

impl Mutator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).cloned()
    }

    /// A few changes. `donor` is another file of the format, which lends words and pieces.
    pub fn mutate(&mut self, original: &[u8], donor: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3, 6]).unwrap() {
            match str::from_utf8(&bytes) {
                Ok(text) if !text.contains('\0') && self.rng.u8(..12) > 0 => {
                    let changed = self.text(text, str::from_utf8(donor).unwrap_or(text));
                    bytes = changed.map_or(bytes, String::into_bytes);
                }
                _ if bytes.is_empty() => {}
                _ => self.binary(&mut bytes),
            }
        }
        bytes
    }

    fn binary(&mut self, bytes: &mut Vec<u8>) {
        let at = self.rng.usize(..bytes.len());
        let run = at..bytes.len().min(at + self.rng.usize(1..64));
        let patch = match self.rng.u8(..16) {
            0 => return bytes.truncate(at),
            1 => return drop(bytes.drain(run)),
            2 => return drop(bytes.splice(at..at, bytes[run].to_vec())),
            3 => bytes[self.rng.usize(..bytes.len())..].iter().take(self.rng.usize(1..16)).copied().collect(),
            4 | 5 => vec![bytes[at] ^ 1 << self.rng.u8(..8)],
            6 | 7 => vec![bytes[at].wrapping_add_signed(self.rng.i8(-4..5))],
            8 | 9 => vec![self.rng.u8(..)],
            10..=12 => self.pick(&INTEGERS).unwrap().to_le_bytes()[..1 << self.rng.u8(..4)].into(),
            _ => self.pick(&FLOATS).unwrap().to_le_bytes().into(),
        };
        let at = if patch.len() >= 4 && self.rng.bool() { at & !3 } else { at };
        bytes[at..].iter_mut().zip(patch).for_each(|(byte, new)| *byte = new);
    }

    /// `None` if the text has nothing for the chosen change to act on.
    fn text(&mut self, text: &str, donor: &str) -> Option<String> {
        let source = if self.rng.bool() { text } else { donor };
        let (numbers, words) = numbers_and_words(text);
        match self.rng.u8(..10) {
            0..=2 => {
                let value = self.pick(&Vec::from_iter(NUMBERS.split_whitespace()))?;
                Some(self.change_some(text, &numbers, |_| value.into())?)
            }
            3 => {
                let factor = self.pick(&FACTORS)?;
                self.change_some(text, &numbers, |old| format!("{:?}", factor * old.parse::<f64>().unwrap()))
            }
            4 if self.rng.bool() => {
                let value = match self.rng.u8(..16) {
                    0 => "x".repeat(10_000),
                    1..=3 => self.pick(&ODD_WORDS)?.into(),
                    _ => source[self.pick(&numbers_and_words(source).1)?].into(),
                };
                self.change_some(text, &words, |_| value.clone())
            }
            4..=6 => {
                // Another value of the same key, which is how a reference comes to point at its own ancestor.
                let (key, old) = self.pick(&values(text))?;
                let is_any = self.rng.u8(..4) == 0;
                let others = Vec::from_iter(values(source).into_iter().filter(|(own, _)| is_any || *own == key));
                Some(replaced(text, old, &source[self.pick(&others)?.1]))
            }
            _ => self.rearrange(text, source),
        }
    }

    /// One token, a run of them, or all that are spelled the same.
    fn change_some(&mut self, text: &str, tokens: &[Span], change: impl Fn(&str) -> String) -> Option<String> {
        let (first, count) = (self.rng.choice(0..tokens.len())?, self.pick(&[1, 1, 1, 1, 3, 4, 12, 200, 0, 0])?);
        let (mut changed, mut from) = (String::new(), 0);
        for (index, token) in tokens.iter().enumerate() {
            let is_twin = count == 0 && text[token.clone()] == text[tokens[first].clone()];
            if (is_twin || (first..first + count).contains(&index)) && changed.len() < text.len() + MOST_GROWTH {
                changed.extend([&text[from..token.start], &change(&text[token.clone()])]);
                from = token.end;
            }
        }
        Some(changed + &text[from..])
    }

    fn rearrange(&mut self, text: &str, source: &str) -> Option<String> {
        let kind = self.pick(&[lines, paragraphs, entries, blocks, blocks])?;
        let own = kind(text);
        let (span, lent) = (self.pick(&own)?, &source[self.pick(&kind(source))?]);
        let piece = &text[span.clone()];
        let times = if self.rng.u8(..16) == 0 { self.pick(&[40, 5000])? } else { 2 };
        let repeated = |part: &str| part.repeat(times.min(2 + MOST_GROWTH / (1 + piece.len())));
        let new = match self.rng.u8(..6) {
            0 => String::new(),
            1 => repeated(piece),
            2 => lent.into(),
            3 => [lent, piece].concat(),
            4 => {
                let later = self.pick(&Vec::from_iter(own.into_iter().filter(|other| other.start >= span.end)))?;
                return Some(replaced(&replaced(text, later.clone(), piece), span, &text[later]));
            }
            _ => {
                let within = |inner: &Span| span.start < inner.start && inner.end < span.end;
                let inner = self.pick(&Vec::from_iter(blocks(text).into_iter().filter(within))).unwrap_or_else(|| {
                    let mut edges = piece.char_indices().map(|(at, _)| span.start + at).skip(1);
                    let start = edges.next().unwrap_or(span.end);
                    start..edges.last().unwrap_or(start)
                });
                let [opening, closing] = [span.start..inner.start, inner.end..span.end].map(|end| repeated(&text[end]));
                [&opening, &text[inner], &closing].concat()
            }
        };
        Some(replaced(text, span, &new))
    }
}

fn replaced(text: &str, span: Span, new: &str) -> String {
    [&text[..span.start], new, &text[span.end..]].concat()
}

fn spans<'a>(pieces: impl Iterator<Item = &'a str>, text: &str) -> Vec<Span> {
    let start = |piece: &str| piece.as_ptr().addr() - text.as_ptr().addr();
    pieces.filter(|piece| !piece.is_empty()).map(|piece| start(piece)..start(piece) + piece.len()).collect()
}

fn numbers_and_words(text: &str) -> (Vec<Span>, Vec<Span>) {
    let tokens = spans(text.split(|letter: char| !letter.is_alphanumeric() && !"_.-".contains(letter)), text);
    tokens.into_iter().partition(|token| text[token.clone()].parse::<f64>().is_ok())
}

/// What follows each `=` or `":`, with the word before that.
fn values(text: &str) -> Vec<(&str, Span)> {
    let signs = text.match_indices('=').chain(text.match_indices("\":"));
    let value = |(at, sign): (usize, &str)| {
        let rest = text[at + sign.len()..].trim_start();
        let close = match rest.bytes().next()? {
            b'"' => "\"",
            b'<' => ">",
            b'[' => "]",
            b'(' => ")",
            _ => "",
        };
        let length = if close.is_empty() { rest.find([',', '\n', '}', ')'])? } else { rest.get(1..)?.find(close)? + 2 };
        let key = text[..at].trim_end().rsplit([' ', '\n', '"']).next()?;
        // Whatever is likely to be a name or to use one counts as the same key.
        let is_name = rest.starts_with('<') || ["name", "parent", "child", "link", "body", "joint"].contains(&key);
        Some((if is_name { "" } else { key }, text.len() - rest.len()..text.len() - rest.len() + length))
    };
    signs.filter_map(value).collect()
}

fn lines(text: &str) -> Vec<Span> {
    spans(text.split_inclusive('\n'), text)
}

fn paragraphs(text: &str) -> Vec<Span> {
    spans(text.split_inclusive("\n\n"), text)
}

/// The attributes of XML, or else the entries of lists.
fn entries(text: &str) -> Vec<Span> {
    if !text.starts_with('<') {
        return spans(text.split_inclusive([',', ';', '[', '{']), text);
    }
    let attribute = |(_, value): (_, Span)| Some(text[..value.start].rfind(' ')?..value.end);
    values(text).into_iter().filter_map(attribute).collect()
}

/// Each element, and each pair of brackets. In USD, a prim's braces come with all since its keyword.
fn blocks(text: &str) -> Vec<Span> {
    let (bytes, is_xml) = (text.as_bytes(), text.starts_with('<'));
    let (mut open, mut found, mut prim) = (Vec::new(), Vec::new(), None);
    for at in 0..bytes.len() {
        match (is_xml, &bytes[at..]) {
            (true, [b'<', b'/', ..] | [b'/', b'>', ..]) => {
                found.extend(open.pop().zip(text[at..].find('>')).map(|(start, end)| start..at + end + 1));
            }
            (true, [b'<', b'A'..=b'z', ..]) | (false, [b'[' | b'(', ..]) => open.push(at),
            (false, [b'd', b'e', b'f', b' ', ..] | [b'o', b'v', b'e', b'r', b' ', ..]) => prim = Some((at, open.len())),
            (false, [b'{', ..]) => open.push(prim.take_if(|prim| prim.1 == open.len()).map_or(at, |prim| prim.0)),
            (false, [b']' | b')' | b'}', ..]) => found.extend(open.pop().map(|start| start..at + 1)),
            _ => {}
        }
    }
    found
}

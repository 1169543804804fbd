//! The words of a text layer.

use super::place;
use crate::report::Error;
use crate::source::Source;
use std::fmt::{self, Display};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    Quoted(&'a str),
    Asset(&'a str),
    Path(&'a str),
    Mark(char),
    End,
}

impl Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Quoted(text) | Self::Asset(text) | Self::Path(text) => write!(f, "\"{text:.60}\""),
            Self::Mark(mark) => write!(f, "{mark:?}"),
            Self::End => write!(f, "the end of the file"),
        }
    }
}

pub struct Tokens<'a> {
    source: &'a Source,
    /// The next one, and where it starts and ends.
    pub next: Token<'a>,
    start: usize,
    end: usize,
    /// The path of the prim that is being read.
    pub prim: String,
}

/// The length of the text before `close`. A backslash takes the next byte with it.
fn until(text: &str, close: &str, has_escapes: bool) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        match bytes[at] {
            b'\\' if has_escapes => at += 2,
            b'\n' if close.len() == 1 => return None,
            _ if bytes[at..].starts_with(close.as_bytes()) => return Some(at),
            _ => at += 1,
        }
    }
    None
}

fn word_length(text: &str) -> usize {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first));
    // A colon ends the time of a sample, and is a part of any other word.
    let marks = if is_number || text.starts_with(':') { "+-." } else { "_:." };
    let belongs = |letter: char| letter.is_alphanumeric() || marks.contains(letter);
    text.find(|letter| !belongs(letter)).unwrap_or(text.len())
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a Source) -> Result<Self, Error> {
        let mut tokens = Self { source, next: Token::End, start: 0, end: 0, prim: String::new() };
        tokens.take()?;
        Ok(tokens)
    }

    pub fn line(&self) -> usize {
        self.source.line_at(self.start.min(self.source.text.trim_end().len()))
    }

    pub fn error(&self, message: impl Display) -> Error {
        place(&self.source.path, Some(self.line()), &self.prim).error(message)
    }

    pub fn unexpected(&self, wanted: impl Display) -> Error {
        self.error(format!("expected {wanted}, and found {}", self.next))
    }

    fn skip_comments(&mut self) -> Result<&'a str, Error> {
        let text = self.source.text.as_str();
        loop {
            let rest = text[self.end..].trim_start_matches(|letter: char| letter.is_whitespace() || letter == ';');
            self.start = text.len() - rest.len();
            let length = match rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").ok_or_else(|| self.error("this comment has no end"))? + 4,
                _ => return Ok(rest),
            };
            self.end = self.start + length;
        }
    }

    pub fn take(&mut self) -> Result<Token<'a>, Error> {
        let rest = self.skip_comments()?;
        let enclosed = |close: &str, has_escapes, token: fn(&'a str) -> Token<'a>| {
            let inside = &rest[close.len()..];
            let length = until(inside, close, has_escapes);
            let length = length.ok_or_else(|| self.error(format!("the closing {close} is missing")))?;
            Ok::<_, Error>((token(&inside[..length]), length + 2 * close.len()))
        };
        let (token, length) = match rest.as_bytes() {
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => enclosed(&rest[..3], true, Token::Quoted)?,
            [b'"' | b'\'', ..] => enclosed(&rest[..1], true, Token::Quoted)?,
            [b'@', b'@', b'@', ..] => enclosed("@@@", false, Token::Asset)?,
            [b'@', ..] => enclosed("@", false, Token::Asset)?,
            [b'<', ..] => enclosed(">", false, Token::Path)?,
            _ => match (word_length(rest), rest.chars().next()) {
                (_, None) => (Token::End, 0),
                (0, Some(mark)) => (Token::Mark(mark), mark.len_utf8()),
                (length, _) => (Token::Word(&rest[..length]), length),
            },
        };
        self.end = self.start + length;
        Ok(std::mem::replace(&mut self.next, token))
    }

    /// Takes the next token if it is this one.
    pub fn accept(&mut self, token: Token) -> Result<bool, Error> {
        if self.next == token { self.take().map(|_| true) } else { Ok(false) }
    }

    pub fn mark(&mut self, mark: char) -> Result<bool, Error> {
        self.accept(Token::Mark(mark))
    }

    pub fn expect(&mut self, mark: char) -> Result<(), Error> {
        if self.mark(mark)? { Ok(()) } else { Err(self.unexpected(Token::Mark(mark))) }
    }

    pub fn word(&mut self, wanted: &str) -> Result<&'a str, Error> {
        let Token::Word(word) = self.next else { return Err(self.unexpected(wanted)) };
        self.take().map(|_| word)
    }

    pub fn quoted(&mut self, wanted: &str) -> Result<&'a str, Error> {
        let Token::Quoted(text) = self.next else { return Err(self.unexpected(format!("{wanted} in quotes"))) };
        self.take().map(|_| text)
    }
}

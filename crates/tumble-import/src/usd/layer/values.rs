//! The values and lists of a text layer.

use super::tokens::{Token, Tokens};
use super::{Edits, MOST_NESTING, Target, Value, absolute};
use crate::report::Error;

#[derive(Default)]
struct Leaves {
    numbers: Vec<f64>,
    words: Vec<String>,
}

impl<T> Edits<T> {
    /// `verb` is empty for an explicit list.
    pub(super) fn set(&mut self, verb: &str, items: Vec<T>) {
        match verb {
            "prepend" => self.prepended = items,
            "append" | "add" => self.appended.extend(items),
            "delete" => self.deleted = items,
            "reorder" => {}
            _ => self.explicit = Some(items),
        }
    }
}

impl<'a> Tokens<'a> {
    /// The word before an edit of a list, or nothing.
    pub fn verb(&mut self) -> Result<&'a str, Error> {
        match self.next {
            Token::Word("prepend" | "append" | "add" | "delete" | "reorder") => self.word("a verb"),
            _ => Ok(""),
        }
    }

    /// Passes over the next token, with all that it encloses.
    pub fn skip(&mut self) -> Result<(), Error> {
        let mut depth = 0_usize;
        loop {
            match self.next {
                Token::Mark('(' | '[' | '{') => depth += 1,
                Token::Mark(')' | ']' | '}') if depth > 0 => depth -= 1,
                Token::End => return Err(self.unexpected("a closing bracket")),
                _ => {}
            }
            self.take()?;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Items between commas, up to and with the closing bracket.
    pub fn items(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        while !self.mark(close)? {
            item(self)?;
            if !self.mark(',')? && self.next != Token::Mark(close) {
                return Err(self.unexpected(format!("',' or {close:?}")));
            }
        }
        Ok(())
    }

    /// `None`, one item, or several in brackets.
    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut list = Vec::new();
        if self.mark('[')? {
            self.items(']', |tokens| item(tokens).map(|item| list.push(item)))?;
        } else if !self.accept(Token::Word("None"))? {
            list.push(item(self)?);
        }
        Ok(list)
    }

    pub fn names(&mut self) -> Result<Vec<String>, Error> {
        self.list(|tokens| tokens.quoted("a name").map(String::from))
    }

    pub fn path(&mut self) -> Result<String, Error> {
        let Token::Path(path) = self.next else { return Err(self.unexpected("a path such as </World>")) };
        self.take().map(|_| absolute(&self.prim, path.trim()))
    }

    pub fn target(&mut self) -> Result<Target, Error> {
        let mut target = Target::default();
        if let Token::Asset(asset) = self.next {
            self.take()?;
            target.asset = asset.into();
        }
        if target.asset.is_empty() || matches!(self.next, Token::Path(_)) {
            target.path = self.path()?;
        }
        // An offset in time, which does not change the first sample.
        if self.next == Token::Mark('(') {
            self.skip()?;
        }
        Ok(target)
    }

    pub fn number(&mut self) -> Result<f64, Error> {
        let number = match self.next {
            Token::Word("true" | "True") => Some(1.0),
            Token::Word("false" | "False") => Some(0.0),
            Token::Word(word) => word.parse().ok(),
            _ => None,
        };
        let number = number.ok_or_else(|| self.unexpected("a value"))?;
        self.take().map(|_| number)
    }

    pub fn value(&mut self) -> Result<Value, Error> {
        match self.next {
            Token::Word("None") => return self.take().map(|_| Value::Blocked),
            Token::Mark('{') => return self.skip().map(|()| Value::Other),
            _ => {}
        }
        let mut leaves = Leaves::default();
        self.flatten(&mut leaves, 0)?;
        Ok(match (leaves.numbers.is_empty(), leaves.words.is_empty()) {
            (_, true) => Value::Numbers(leaves.numbers),
            (true, false) => Value::Words(leaves.words),
            (false, false) => Value::Other,
        })
    }

    fn flatten(&mut self, leaves: &mut Leaves, depth: usize) -> Result<(), Error> {
        let close = match self.next {
            Token::Mark('(') => ')',
            Token::Mark('[') => ']',
            Token::Quoted(text) | Token::Asset(text) | Token::Path(text) => {
                return self.take().map(|_| leaves.words.push(text.into()));
            }
            _ => return self.number().map(|number| leaves.numbers.push(number)),
        };
        if depth == MOST_NESTING {
            return Err(self.error(format!("lists are nested more than {MOST_NESTING} deep")));
        }
        self.take()?;
        let mut first_width = None;
        self.items(close, |tokens| {
            let before = leaves.numbers.len();
            tokens.flatten(leaves, depth + 1)?;
            let width = leaves.numbers.len() - before;
            match *first_width.get_or_insert(width) {
                first if first == width => Ok(()),
                first => Err(tokens.error(format!("an entry has {width} numbers, and the list's first has {first}"))),
            }
        })
    }
}

//! A row for each time, environment and item.

use super::{Format, Table};
use crate::terminal::Pipe;
use std::io::{self, BufWriter, Write};
use tumble::internal::printable;

pub struct Csv<W: Write> {
    /// The fields that name each item.
    items: Vec<String>,
    width: usize,
    out: BufWriter<Pipe<W>>,
}

/// A name as a field that stays text, in a spreadsheet and on a terminal.
fn field(name: &str, is_for_terminal: bool) -> String {
    const BLANKS: [char; 3] = ['\t', '\n', '\r'];
    let is_kept = |letter: char| !is_for_terminal && BLANKS.contains(&letter);
    let shown = |letter: char| if is_kept(letter) { letter.into() } else { printable(letter.encode_utf8(&mut [0; 4])) };
    let mut text = String::from_iter(name.chars().map(shown));
    // Spreadsheets take an apostrophe as the mark of text. A name's own apostrophes do not count, so that names stay apart.
    let start = text.trim_start_matches(['\'', ' ']);
    if start.starts_with(BLANKS) || start.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        text.insert(0, '\'');
    }
    if text.contains([',', ';', '"']) || text.contains(BLANKS) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

impl<W: Write> Csv<W> {
    pub fn new(table: &Table, out: W, is_for_terminal: bool) -> io::Result<Self> {
        // The particles of a set share one name.
        let runs = table.names.chunk_by(|a, b| a == b);
        let mut items = Vec::from_iter(runs.flat_map(|run| vec![field(&run[0], is_for_terminal); run.len()]));
        let mut naming = table.noun.to_string();
        if let Some((name, numbers)) = &table.numbers {
            items.iter_mut().zip(numbers).for_each(|(item, number)| *item += &format!(",{number}"));
            naming += &format!(",{name}");
        }
        let mut out = BufWriter::new(Pipe::new(out));
        writeln!(out, "time,env,{naming},{}", table.columns)?;
        Ok(Self { items, width: table.width(), out })
    }
}

impl<W: Write> Format for Csv<W> {
    fn record(&mut self, time: f32, numbers: &[f32]) -> anyhow::Result<()> {
        let (out, count) = (&mut self.out, self.items.len());
        for (row, values) in numbers.chunks_exact(self.width).enumerate().filter(|(_, values)| !values[0].is_nan()) {
            // `Debug` prints the shortest digits that read back as the same f32.
            write!(out, "{time:?},{},{}", row / count, self.items[row % count])?;
            for value in values {
                write!(out, ",{value:?}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> anyhow::Result<()> {
        Ok(self.out.flush()?)
    }

    fn is_unread(&self) -> bool {
        self.out.get_ref().is_closed()
    }
}

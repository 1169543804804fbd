//! A row for each time, environment and item.

use super::{Format, Table};
use std::io::{self, BufWriter, Write};

pub struct Csv<W: Write> {
    /// The fields that name each item.
    items: Vec<String>,
    width: usize,
    out: BufWriter<W>,
}

impl<W: Write> Csv<W> {
    pub fn new(table: &Table, out: W) -> io::Result<Self> {
        let mut items = table.names.clone();
        for name in items.iter_mut().filter(|name| name.contains([',', '"', '\n', '\r'])) {
            *name = format!("\"{}\"", name.replace('"', "\"\""));
        }
        let mut naming = table.noun.to_string();
        if let Some((name, numbers)) = &table.numbers {
            items.iter_mut().zip(numbers).for_each(|(item, number)| *item += &format!(",{number}"));
            naming += &format!(",{name}");
        }
        let mut out = BufWriter::new(out);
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
}

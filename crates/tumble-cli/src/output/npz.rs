//! NumPy's zip of arrays, each `[time, environment, item, ...]`. They wait in files, not in memory.

use super::{Format, Table};
use crate::terminal::Pipe;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use tumble::internal::Draft;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub struct Npz {
    table: Table,
    times: Vec<f32>,
    env_count: usize,
    spools: Vec<BufWriter<File>>,
    archive: File,
    /// A pipe cannot go back to fill in the sizes.
    is_stream: bool,
}

/// The start of a version 1.0 `.npy` file.
fn header(dtype: &str, shape: &[usize]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape})}}");
    let length = (text.len() + 11).next_multiple_of(64) - 10;
    [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], format!("{text:0$}\n", length - 1).as_bytes()].concat()
}

impl Npz {
    pub fn new(table: Table, env_count: usize, draft: &Draft) -> io::Result<Self> {
        let spools = table.arrays.iter().map(|_| draft.spool().map(BufWriter::new)).collect::<io::Result<_>>()?;
        let (archive, is_stream) = (draft.file().try_clone()?, draft.is_stream());
        Ok(Self { table, times: Vec::new(), env_count, spools, archive, is_stream })
    }

    fn fill(&mut self, mut zip: ZipWriter<impl Write + Seek>) -> anyhow::Result<()> {
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored).large_file(true);
        zip.start_file("time.npy", options)?;
        zip.write_all(&header("<f4", &[self.times.len()]))?;
        zip.write_all(bytemuck::cast_slice(&self.times))?;

        let Table { noun, names, numbers, arrays, .. } = &self.table;
        let width = names.iter().map(|name| name.chars().count()).fold(1, usize::max);
        zip.start_file(format!("{noun}.npy"), options)?;
        zip.write_all(&header(&format!("<U{width}"), &[names.len()]))?;
        for name in names {
            let padded: Vec<u32> = name.chars().map(u32::from).chain(std::iter::repeat(0)).take(width).collect();
            zip.write_all(bytemuck::cast_slice(&padded))?;
        }

        if let Some((name, numbers)) = numbers {
            zip.start_file(format!("{name}.npy"), options)?;
            zip.write_all(&header("<u4", &[numbers.len()]))?;
            zip.write_all(bytemuck::cast_slice(numbers))?;
        }

        for (spool, (name, shape)) in self.spools.iter_mut().zip(*arrays) {
            zip.start_file(format!("{name}.npy"), options)?;
            zip.write_all(&header("<f4", &[&[self.times.len(), self.env_count, names.len()], *shape].concat()))?;
            spool.rewind()?;
            io::copy(spool.get_mut(), &mut zip)?;
        }
        zip.finish()?;
        Ok(())
    }
}

impl Format for Npz {
    fn record(&mut self, time: f32, numbers: &[f32]) -> anyhow::Result<()> {
        self.times.push(time);
        for mut rest in numbers.chunks_exact(self.table.width()) {
            for (spool, (_, shape)) in self.spools.iter_mut().zip(self.table.arrays) {
                let values;
                (values, rest) = rest.split_at(shape.iter().product());
                spool.write_all(bytemuck::cast_slice(values))?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> anyhow::Result<()> {
        let archive = self.archive.try_clone()?;
        if self.is_stream {
            self.fill(ZipWriter::new_stream(Pipe::new(archive)))
        } else {
            self.fill(ZipWriter::new(archive))
        }
    }
}

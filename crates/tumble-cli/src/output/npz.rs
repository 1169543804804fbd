//! NumPy's zip of arrays, each `[time, environment, body, component]`. They wait in files, not in memory.

use super::Format;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;
use tumble::{BodyHandle, State};
use zip::write::SimpleFileOptions;

const ARRAYS: [(&str, usize); 4] = [("position", 3), ("rotation", 4), ("linear_velocity", 3), ("angular_velocity", 3)];

pub struct Npz {
    bodies: Vec<(BodyHandle, String)>,
    times: Vec<f32>,
    env_count: usize,
    spools: Vec<BufWriter<File>>,
    archive: File,
}

/// The start of a version 1.0 `.npy` file.
fn header(dtype: &str, shape: &[usize]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape})}}");
    let length = (text.len() + 11).next_multiple_of(64) - 10;
    [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], format!("{text:0$}\n", length - 1).as_bytes()].concat()
}

impl Npz {
    pub fn new(bodies: Vec<(BodyHandle, String)>, archive: File, folder: &Path) -> io::Result<Self> {
        let spools =
            ARRAYS.iter().map(|_| tempfile::tempfile_in(folder).map(BufWriter::new)).collect::<io::Result<_>>()?;
        Ok(Self { bodies, times: Vec::new(), env_count: 0, spools, archive })
    }
}

impl Format for Npz {
    fn record(&mut self, time: f32, state: &State) -> anyhow::Result<()> {
        self.times.push(time);
        self.env_count = state.envs().len();
        for &env in state.envs() {
            for (handle, _) in &self.bodies {
                let body = state.body(env, *handle)?;
                for (spool, values) in self.spools.iter_mut().zip(super::fields(&body)) {
                    spool.write_all(bytemuck::cast_slice(values))?;
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> anyhow::Result<()> {
        let mut zip = zip::ZipWriter::new(&mut self.archive);
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored).large_file(true);
        zip.start_file("time.npy", options)?;
        zip.write_all(&header("<f4", &[self.times.len()]))?;
        zip.write_all(bytemuck::cast_slice(&self.times))?;

        let width = self.bodies.iter().map(|(_, name)| name.chars().count()).fold(1, usize::max);
        zip.start_file("body.npy", options)?;
        zip.write_all(&header(&format!("<U{width}"), &[self.bodies.len()]))?;
        for (_, name) in &self.bodies {
            let padded: Vec<u32> = name.chars().map(u32::from).chain(std::iter::repeat(0)).take(width).collect();
            zip.write_all(bytemuck::cast_slice(&padded))?;
        }

        for (spool, (name, components)) in self.spools.iter_mut().zip(ARRAYS) {
            zip.start_file(format!("{name}.npy"), options)?;
            zip.write_all(&header("<f4", &[self.times.len(), self.env_count, self.bodies.len(), components]))?;
            spool.rewind()?;
            io::copy(spool.get_mut(), &mut zip)?;
        }
        zip.finish()?;
        Ok(())
    }
}

//! Output files. A file is written under another name and renamed when it is whole.

mod csv;
mod npz;
mod surface;
mod table;
mod usd;
mod usd_shapes;

pub use surface::Surface;
pub use table::Table;

use anyhow::{Context, bail};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;
use tumble::internal::folder_of;
use tumble::{Scene, Simulation, State};

#[derive(Clone, PartialEq)]
pub enum Destination {
    StandardOutput,
    Csv(PathBuf),
    Npz(PathBuf),
    Usd(PathBuf),
}

impl Destination {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match Path::new(text).extension().map(|extension| extension.to_ascii_lowercase()) {
            _ if text == "-" => Ok(Self::StandardOutput),
            Some(extension) if extension == "csv" => Ok(Self::Csv(text.into())),
            Some(extension) if extension == "npz" => Ok(Self::Npz(text.into())),
            _ => Err("it must end in .csv or .npz, or be - for standard output"),
        }
    }

    /// For the one output that can also hold a whole run.
    pub fn parse_with_usd(text: &str) -> Result<Self, &'static str> {
        if Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("usda")) {
            return Ok(Self::Usd(text.into()));
        }
        Self::parse(text).or(Err("it must end in .csv or .npz, or in .usda, or be - for standard output"))
    }
}

trait Format {
    fn record(&mut self, time: f32, numbers: &[f32]) -> anyhow::Result<()>;
    fn finish(&mut self) -> anyhow::Result<()>;
}

pub struct Recorder {
    tables: Vec<Table>,
    format: Box<dyn Format>,
    /// The unfinished file, and where it goes.
    draft: Option<(NamedTempFile, PathBuf)>,
}

fn draft_beside(path: &Path) -> anyhow::Result<NamedTempFile> {
    if path.is_dir() {
        bail!("it is a folder");
    }
    Ok(tumble::internal::draft_beside(path)?)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn write_whole(path: &Path, text: &str) -> anyhow::Result<()> {
    fill_whole(path, |file| Ok(file.write_all(text.as_bytes())?))
}

pub fn fill_whole(path: &Path, fill: impl FnOnce(&mut std::fs::File) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let write = || {
        let mut draft = draft_beside(path)?;
        fill(draft.as_file_mut())?;
        anyhow::Ok(draft.persist(path).map(drop).map_err(|failure| failure.error)?)
    };
    write().with_context(|| cannot_write(path))
}

impl Recorder {
    pub fn open(destination: &Destination, table: Table, scene: &Scene, env_count: usize) -> anyhow::Result<Self> {
        let mut tables = vec![table.clone()];
        let (Destination::Csv(path) | Destination::Npz(path) | Destination::Usd(path)) = destination else {
            return Ok(Self { format: Box::new(csv::Csv::new(&table, io::stdout().lock())?), tables, draft: None });
        };
        let draft = draft_beside(path).with_context(|| cannot_write(path))?;
        let file = draft.as_file().try_clone()?;
        let format: Box<dyn Format> = match destination {
            Destination::Npz(_) => {
                Box::new(npz::Npz::new(table, env_count, file, folder_of(path)).with_context(|| cannot_write(path))?)
            }
            Destination::Usd(_) => {
                tables.push(Table::of_particles(scene));
                let usd = usd::Usd::new(scene, &tables, env_count, file, folder_of(path));
                Box::new(usd.with_context(|| cannot_write(path))?)
            }
            _ => Box::new(csv::Csv::new(&table, file)?),
        };
        Ok(Self { tables, format, draft: Some((draft, path.clone())) })
    }

    fn target(&self) -> String {
        cannot_write(self.draft.as_ref().map_or(Path::new("to standard output"), |(_, path)| path))
    }

    pub fn record(&mut self, time: f32, sim: &mut Simulation, state: &State) -> anyhow::Result<()> {
        let numbers = self.tables.iter().map(|table| table.read(sim, state)).collect::<Result<Vec<_>, _>>()?;
        self.format.record(time, &numbers.concat()).with_context(|| self.target())
    }

    /// No file takes its place until all are whole.
    pub fn finish_all(mut recorders: Vec<Self>) -> anyhow::Result<()> {
        for recorder in &mut recorders {
            recorder.format.finish().with_context(|| recorder.target())?;
        }
        for (draft, path) in Vec::from_iter(recorders.into_iter().filter_map(|recorder| recorder.draft)) {
            draft.persist(&path).map_err(|failure| failure.error).with_context(|| cannot_write(&path))?;
        }
        Ok(())
    }
}

//! Output files. Each appears whole or not at all.

mod clashes;
mod csv;
mod npz;
mod surface;
mod table;
mod usd;
mod usd_shapes;

pub use clashes::{Output, refuse_clashes};
pub use surface::Surface;
pub use table::Table;

use anyhow::Context;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use tumble::internal::Draft;
use tumble::{Scene, SceneError, Simulation, State};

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

    pub fn path(&self) -> Option<&Path> {
        if let Self::Csv(path) | Self::Npz(path) | Self::Usd(path) = self { Some(path) } else { None }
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

    /// Whether it goes to a pipe whose reader has left.
    fn is_unread(&self) -> bool {
        false
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn write_whole(path: &Path, text: &str) -> anyhow::Result<()> {
    tumble::internal::write_whole(path, text.as_bytes()).with_context(|| cannot_write(path))
}

pub fn save_scene(scene: &Scene, path: &Path) -> anyhow::Result<()> {
    scene.save(path).map_err(|error| match error {
        SceneError::Io { cause, .. } => anyhow::Error::new(cause).context(cannot_write(path)),
        error => error.into(),
    })
}

/// A draft, with the name that the user gave its file.
pub struct OutputFile {
    pub draft: Draft,
    path: PathBuf,
}

impl OutputFile {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        Ok(Self { draft: Draft::new(path).with_context(|| cannot_write(path))?, path: path.into() })
    }

    pub fn failure(&self) -> String {
        cannot_write(&self.path)
    }

    /// No file takes its place until all are whole.
    pub fn commit_all(files: impl IntoIterator<Item = Self>) -> anyhow::Result<()> {
        let finish = |Self { draft, path }| Ok((draft.finish().with_context(|| cannot_write(&path))?, path));
        let finished = files.into_iter().map(finish).collect::<anyhow::Result<Vec<_>>>()?;
        finished.into_iter().try_for_each(|(file, path)| file.commit().with_context(|| cannot_write(&path)))
    }
}

pub struct Recorder {
    tables: Vec<Table>,
    format: Box<dyn Format>,
    /// `None` for standard output.
    file: Option<OutputFile>,
}

impl Recorder {
    pub fn open(destination: &Destination, table: Table, scene: &Scene, env_count: usize) -> anyhow::Result<Self> {
        let mut tables = vec![table.clone()];
        let Some(path) = destination.path() else {
            let csv = csv::Csv::new(&table, io::stdout().lock(), io::stdout().is_terminal())?;
            return Ok(Self { format: Box::new(csv), tables, file: None });
        };
        let file = OutputFile::open(path)?;
        let open = |draft: &Draft| -> io::Result<Box<dyn Format>> {
            Ok(match destination {
                Destination::Npz(_) => Box::new(npz::Npz::new(table, env_count, draft)?),
                Destination::Usd(_) => {
                    tables.push(Table::of_particles(scene));
                    Box::new(usd::Usd::new(scene, &tables, env_count, draft)?)
                }
                _ => Box::new(csv::Csv::new(&table, draft.file().try_clone()?, draft.file().is_terminal())?),
            })
        };
        let format = open(&file.draft).with_context(|| file.failure())?;
        Ok(Self { tables, format, file: Some(file) })
    }

    fn failure(&self) -> String {
        self.file.as_ref().map_or("cannot write to standard output".into(), OutputFile::failure)
    }

    pub fn is_unread(&self) -> bool {
        self.format.is_unread()
    }

    pub fn record(&mut self, time: f32, sim: &mut Simulation, state: &State) -> anyhow::Result<()> {
        if self.is_unread() {
            return Ok(());
        }
        let numbers = self.tables.iter().map(|table| table.read(sim, state)).collect::<Result<Vec<_>, _>>()?;
        self.format.record(time, &numbers.concat()).with_context(|| self.failure())
    }

    /// Returns its file, which is whole and yet to be committed.
    pub fn finish(mut self) -> anyhow::Result<Option<OutputFile>> {
        self.format.finish().with_context(|| self.failure())?;
        Ok(self.file)
    }
}

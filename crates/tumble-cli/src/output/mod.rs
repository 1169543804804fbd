//! Trajectory files. A file is written under another name and renamed when it is whole.

mod csv;
mod npz;

use crate::options::named_bodies;
use anyhow::{Context, bail};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;
use tumble::{BodyState, Scene, State};

#[derive(Clone)]
pub enum Destination {
    StandardOutput,
    Csv(PathBuf),
    Npz(PathBuf),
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
}

/// In the order of the CSV columns.
fn fields(body: &BodyState) -> [&[f32]; 4] {
    [body.position.as_ref(), body.rotation.as_ref(), body.linear_velocity.as_ref(), body.angular_velocity.as_ref()]
}

trait Format {
    fn record(&mut self, time: f32, state: &State) -> anyhow::Result<()>;
    fn finish(&mut self) -> anyhow::Result<()>;
}

pub struct Recorder<'a> {
    format: Box<dyn Format + 'a>,
    /// The unfinished file, and where it goes.
    draft: Option<(NamedTempFile, PathBuf)>,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn draft_beside(path: &Path) -> anyhow::Result<NamedTempFile> {
    if path.is_dir() {
        bail!("it is a folder");
    }
    // Created as any new file is, rather than with a temporary file's private permissions.
    let create = |name: &Path| std::fs::File::create_new(name);
    let draft = tempfile::Builder::new().prefix(".tumble-").make_in(folder_of(path), create);
    Ok(draft.map_err(|error| io::Error::from(error.kind()))?)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl<'a> Recorder<'a> {
    pub fn open(destination: &Destination, scene: &Scene, stdout: &'a mut impl Write) -> anyhow::Result<Self> {
        let bodies = named_bodies(scene).into_iter().map(|(handle, _, name)| (handle, name)).collect();
        let (Destination::Csv(path) | Destination::Npz(path)) = destination else {
            return Ok(Self { format: Box::new(csv::Csv::new(bodies, stdout)?), draft: None });
        };
        let draft = draft_beside(path).with_context(|| cannot_write(path))?;
        let file = draft.as_file().try_clone()?;
        let format: Box<dyn Format> = match destination {
            Destination::Npz(_) => {
                Box::new(npz::Npz::new(bodies, file, folder_of(path)).with_context(|| cannot_write(path))?)
            }
            _ => Box::new(csv::Csv::new(bodies, file)?),
        };
        Ok(Self { format, draft: Some((draft, path.clone())) })
    }

    fn target(&self) -> String {
        cannot_write(self.draft.as_ref().map_or(Path::new("to standard output"), |(_, path)| path))
    }

    pub fn record(&mut self, time: f32, state: &State) -> anyhow::Result<()> {
        self.format.record(time, state).with_context(|| self.target())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        let target = self.target();
        self.format.finish().context(target.clone())?;
        drop(self.format);
        if let Some((draft, path)) = self.draft {
            draft.persist(path).map_err(|failure| failure.error).context(target)?;
        }
        Ok(())
    }
}

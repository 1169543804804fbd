//! `tumble view`

use crate::BadUsage;
use crate::input::ImportOptions;
use anyhow::bail;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use tumble::Scene;
use tumble_view::{Error, Viewer};

#[derive(clap::Args)]
pub struct Arguments {
    /// A Tumble scene (.toml), or an MJCF, URDF, USD or FhSim file
    file: PathBuf,
    /// Copies of the scene to simulate side by side
    #[arg(long, default_value = "1", value_name = "N")]
    envs: NonZeroUsize,
    /// Start from this keyframe of the file
    #[arg(long, value_name = "NAME")]
    keyframe: Option<String>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Where edits are saved [default: beside FILE, ending in .edited.toml]
    #[arg(long, value_name = "SCENE.toml")]
    out: Option<PathBuf>,
    #[command(flatten)]
    import: ImportOptions,
}

pub fn run(mut arguments: Arguments) -> anyhow::Result<ExitCode> {
    arguments.import.visuals = true;
    let file = &arguments.file;
    // Saving over the file would lose its comments, and its references to other files, so that must be asked for.
    let is_copy = file.to_string_lossy().ends_with(".edited.toml");
    let out = arguments.out.unwrap_or_else(|| if is_copy { file.clone() } else { file.with_extension("edited.toml") });
    Scene::check_file_name(&out).map_err(|cause| BadUsage(cause.to_string()))?;
    let scene = arguments.import.load(file, &[])?.scene;
    let viewer = Viewer::new(scene).env_count(arguments.envs.get()).paused(arguments.paused).save_path(out);
    let viewer = arguments.keyframe.into_iter().fold(viewer, Viewer::keyframe);
    match viewer.title(format!("{} - Tumble", file.display())).run() {
        Err(error @ Error::NoDisplay) => {
            bail!("{error}; `tumble render {} --out picture.png` draws the scene without one", file.display())
        }
        outcome => Ok(outcome.map(|()| ExitCode::SUCCESS)?),
    }
}

//! `tumble view`

use crate::BadUsage;
use crate::input::ImportOptions;
use anyhow::bail;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use tumble::{Model, Scene, Settings};
use tumble_view::{Error, Viewer};

#[derive(clap::Args)]
pub struct Arguments {
    /// A Tumble scene (.toml); an MJCF, URDF, USD or FhSim file; or a 3D model to make parts from
    file: Option<PathBuf>,
    /// Copies of the scene to simulate side by side
    #[arg(long, default_value = "1", value_name = "N")]
    envs: NonZeroUsize,
    /// Start from this keyframe of the file
    #[arg(long, value_name = "NAME")]
    keyframe: Option<String>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Where edits are saved [default: beside a scene, ending in .edited.toml; else a new file]
    #[arg(long, value_name = "SCENE.toml")]
    out: Option<PathBuf>,
    #[command(flatten)]
    import: ImportOptions,
}

/// The first name for a new scene that no file has.
fn unused(stem: &Path) -> PathBuf {
    let numbered =
        |count: u32| stem.with_added_extension(if count > 1 { format!("{count}.toml") } else { "toml".into() });
    (1..).map(numbered).find(|own| own.symlink_metadata().is_err()).unwrap_or_default()
}

pub fn run(mut arguments: Arguments) -> anyhow::Result<ExitCode> {
    let file = arguments.file.as_deref();
    let (model, scene) = (file.filter(|own| Model::can_load(own)), file.filter(|own| !Model::can_load(own)));
    let out = arguments.out.unwrap_or_else(|| match scene {
        // Saving over the file would lose its comments, and its references to other files, so that must be asked for.
        Some(file) if !file.to_string_lossy().ends_with(".edited.toml") => file.with_extension("edited.toml"),
        Some(copy) => copy.into(),
        None => unused(&model.map_or("machine".into(), |own| own.with_extension(""))),
    });
    Scene::check_file_name(&out).map_err(|cause| BadUsage(cause.to_string()))?;
    let start = match (scene, arguments.import.flag_for_files()) {
        (Some(file), _) => {
            arguments.import.visuals = true;
            arguments.import.load(file, &[])?.scene
        }
        (None, Some(flag)) => return Err(BadUsage(format!("{flag} needs a scene to read")).into()),
        (None, None) => Scene::with_settings(
            arguments.import.contact_model.into_iter().fold(Default::default(), Settings::contact_model),
        ),
    };
    let title = format!("{} - Tumble", file.unwrap_or(&out).display());
    let mut viewer = Viewer::new(start).env_count(arguments.envs.get()).save_path(out).title(title);
    if let Some(path) = model {
        viewer = viewer.model(path.file_stem().unwrap_or_default().to_string_lossy(), Model::load_with_looks(path)?);
    }
    // A first part would fall out of sight.
    let viewer = viewer.paused(arguments.paused || scene.is_none());
    match (arguments.keyframe.into_iter().fold(viewer, Viewer::keyframe).run(), scene) {
        (Err(error @ Error::NoDisplay), Some(file)) => {
            bail!("{error}; `tumble render {} --out picture.png` draws the scene without one", file.display())
        }
        (outcome, _) => Ok(outcome.map(|()| ExitCode::SUCCESS)?),
    }
}

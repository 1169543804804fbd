//! `tumble convert`

use crate::input::ImportOptions;
use crate::output::write_whole;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Tumble scene (.toml), or an MJCF, URDF, USD or FhSim file
    file: PathBuf,
    /// The scene to write, which needs no other file
    #[arg(value_name = "OUT.toml", value_parser = scene_path)]
    out: PathBuf,
    #[command(flatten)]
    import: ImportOptions,
}

/// With the two names swapped, a robot's own file would be overwritten.
fn scene_path(text: &str) -> Result<PathBuf, &'static str> {
    if text.to_ascii_lowercase().ends_with(".toml") { Ok(text.into()) } else { Err("it must end in .toml") }
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let scene = arguments.import.load(&arguments.file)?.scene;
    write_whole(&arguments.out, &scene.to_toml()?)?;
    Ok(ExitCode::SUCCESS)
}

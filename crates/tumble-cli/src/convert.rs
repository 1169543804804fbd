//! `tumble convert`

use crate::input::ImportOptions;
use crate::output::save_scene;
use crate::terminal::tell;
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
    let imported = arguments.import.load(&arguments.file, &[("the output", Some(&arguments.out))])?;
    save_scene(&imported.scene, &arguments.out)?;
    if let Some(end) = imported.output_times.last() {
        tell("note", format!("a scene holds no output times, so run it with --seconds {end}"));
    }
    Ok(ExitCode::SUCCESS)
}

//! `tumble render`

use crate::input::{ImportOptions, vector};
use crate::options::{SolverOptions, named_bodies};
use crate::output::OutputFile;
use crate::report_faults;
use crate::run::seconds;
use crate::terminal::Pipe;
use crate::timetable::as_meant;
use anyhow::Context;
use indicatif::ProgressBar;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use tumble::glam::Vec3;
use tumble::{Gpu, Scene};
use tumble_view::{Camera, Renderer};

const GIF_SECONDS: f64 = 3.0;
/// From 1, the best and slowest choice of colours, to 30.
const PALETTE_SPEED: i32 = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Tumble scene (.toml), or an MJCF, URDF, USD or FhSim file
    file: PathBuf,
    /// A .png file for the last moment, or a .gif file for the whole run
    #[arg(long, value_name = "PICTURE", value_parser = picture_path)]
    out: PathBuf,
    /// Copies of the scene to simulate, and to draw in a grid
    #[arg(long, default_value = "1", value_name = "N")]
    envs: NonZeroUsize,
    /// Simulated time [default: 0 for a PNG, and 3 for a GIF]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Start from this keyframe of the file
    #[arg(long, value_name = "NAME")]
    keyframe: Option<String>,
    /// In pixels [default: 1280x720 for a PNG, and 640x360 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u16; 2]>,
    /// A GIF's frames a second
    #[arg(long, default_value = "25", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=50))]
    fps: u16,
    #[command(flatten)]
    solver: SolverOptions,
    #[command(flatten)]
    camera: CameraOptions,
    #[command(flatten)]
    import: ImportOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The camera, which otherwise frames the scene as it starts")]
struct CameraOptions {
    /// A body to keep in the middle
    #[arg(long, value_name = "BODY")]
    follow: Option<String>,
    /// The point to look at, from the followed body if there is one
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// From that point
    #[arg(long, value_name = "D")]
    distance: Option<f32>,
    /// About the up axis; at 0, X runs to the right
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    azimuth: Option<f32>,
    /// Above the level, from -90 to 90
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = elevation)]
    elevation: Option<f32>,
}

fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_picture = [".png", ".gif"].iter().any(|ending| text.to_ascii_lowercase().ends_with(ending));
    is_picture.then(|| text.into()).ok_or("it must end in .png or .gif")
}

fn size(text: &str) -> Result<[u16; 2], &'static str> {
    let side = |word: &str| word.parse().ok().filter(|&side| side > 0);
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("it must be a width and a height, as in 800x600")
}

fn elevation(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|degrees: &f32| degrees.abs() <= 90.0).ok_or("it must be from -90 to 90")
}

impl CameraOptions {
    fn camera(&self, scene: &Scene, [width, height]: [u16; 2]) -> anyhow::Result<Camera> {
        let mut camera = Camera::new(width.into(), height.into());
        if let Some(name) = &self.follow {
            let found = named_bodies(scene).into_iter().find(|(.., own)| own == name);
            camera.follow =
                Some(found.with_context(|| format!("there is no body {name:?}; `tumble inspect` lists them"))?.0);
        }
        (camera.target, camera.distance) = (self.target, self.distance);
        (camera.azimuth, camera.elevation) = (self.azimuth.map(f32::to_radians), self.elevation.map(f32::to_radians));
        Ok(camera)
    }
}

pub fn run(mut arguments: Arguments) -> anyhow::Result<ExitCode> {
    arguments.import.visuals = true;
    let mut scene = arguments.import.load(&arguments.file, &[("--out", Some(&arguments.out))])?.scene;
    let output = OutputFile::open(&arguments.out)?;
    let is_gif = arguments.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
    let [width, height] = arguments.size.unwrap_or(if is_gif { [640, 360] } else { [1280, 720] });
    let (camera, time_step) = (arguments.camera.camera(&scene, [width, height])?, as_meant(scene.settings.time_step));
    let mut sim = arguments.solver.builder(&mut scene, arguments.envs).build(&Gpu::new()?)?;
    if let Some(name) = &arguments.keyframe {
        sim.reset_to_keyframe(.., name)?;
    }
    let mut renderer = Renderer::new();
    let mut picture_at = |time: f64| {
        sim.step(((time / time_step).round() as u64).saturating_sub(sim.steps()))?;
        anyhow::Ok(renderer.render(&mut sim, 0..arguments.envs.get(), &camera)?)
    };
    let mut draw = || {
        let mut file = BufWriter::new(Pipe::new(output.draft.file()));
        if is_gif {
            let rate = f64::from(arguments.fps);
            let frames = (arguments.seconds.unwrap_or(GIF_SECONDS) * rate).round() as u64;
            let mut encoder = gif::Encoder::new(&mut file, width, height, &[])?;
            encoder.set_repeat(gif::Repeat::Infinite)?;
            // A GIF counts in hundredths of a second, so frames fall on those.
            let hundredths = |frame: u64| (100.0 * frame as f64 / rate).round();
            let progress = ProgressBar::new(frames.saturating_add(1));
            for frame in progress.wrap_iter(0..=frames) {
                let pixels = picture_at(hundredths(frame) / 100.0)?;
                let delay = (hundredths(frame + 1) - hundredths(frame)) as u16;
                encoder.write_frame(&gif::Frame {
                    delay,
                    ..gif::Frame::from_rgb_speed(width, height, &pixels, PALETTE_SPEED)
                })?;
            }
            progress.finish_and_clear();
            encoder.into_inner()?;
        } else {
            let mut encoder = png::Encoder::new(&mut file, width.into(), height.into());
            encoder.set_color(png::ColorType::Rgb);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&picture_at(arguments.seconds.unwrap_or_default())?)?;
            writer.finish()?;
        }
        anyhow::Ok(file.flush()?)
    };
    draw().with_context(|| output.failure())?;
    OutputFile::commit_all([output])?;
    Ok(report_faults(&sim.read()?))
}

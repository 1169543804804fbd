//! How every command loads its file.

use crate::output::{Output, refuse_clashes};
use crate::terminal::tell;
use std::path::{Path, PathBuf};
use tumble::glam::Vec3;
use tumble::internal::{printable, with_inputs};
use tumble::{ContactModel, Fit};
use tumble_import::{Base, Drive, Imported, Importer};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct ImportOptions {
    /// Refuse a file that draws a warning
    #[arg(long)]
    strict: bool,
    /// Gravity, in the file's axes and units [default: the file's; for URDF 0,0,-9.81; for FhSim 0,0,9.81]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    gravity: Option<Vec3>,
    /// Nearly rigid contacts and limits, or MuJoCo's soft ones [default: mujoco for MJCF; a scene's own; else rigid]
    #[arg(long, value_name = "rigid|mujoco", value_parser = contact_model)]
    pub contact_model: Option<ContactModel>,
    /// Read colours and visual shapes too, as render and view always do
    #[arg(long)]
    pub visuals: bool,
    #[command(flatten)]
    robot: RobotOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading a robot (a format that a flag does not suit refuses it)")]
struct RobotOptions {
    /// Hold the base where it starts [default: as the file says; in URDF, if the root is world or has no mass]
    #[arg(long, conflicts_with = "floating_base")]
    fixed_base: bool,
    /// Let the base move
    #[arg(long)]
    floating_base: bool,
    /// URDF: keep a body for each link on a fixed joint, instead of merging it into its parent
    #[arg(long)]
    keep_fixed_links: bool,
    /// URDF: let links that no joint joins collide with each other
    #[arg(long)]
    self_collision: bool,
    /// URDF: a package, or a folder of packages, for package:// paths; may repeat. ROS_PACKAGE_PATH is searched next
    #[arg(long, value_name = "FOLDER")]
    package_path: Vec<PathBuf>,
    /// URDF: what a collision mesh becomes, as for `tumble fit --as` [default: hull]
    #[arg(long, value_name = "NAME", value_parser = fit)]
    mesh_fit: Option<Fit>,
    /// Each joint's actuator: none, effort, velocity:DAMPING or position:STIFFNESS,DAMPING [default: the file's; URDF effort]
    #[arg(long, value_name = "KIND", value_parser = drive)]
    drive: Option<Drive>,
}

fn numbers(text: &str) -> Option<Vec<f32>> {
    text.split(',').map(|word| word.trim().parse().ok().filter(|number: &f32| number.is_finite())).collect()
}

pub fn vector(text: &str) -> Result<Vec3, &'static str> {
    numbers(text)
        .and_then(|all| all.try_into().ok())
        .map(Vec3::from_array)
        .ok_or("it must be three numbers, with commas")
}

fn contact_model(text: &str) -> Result<ContactModel, &'static str> {
    ContactModel::ALL.into_iter().find(|model| model.name() == text).ok_or("it must be rigid or mujoco")
}

fn fit(text: &str) -> Result<Fit, String> {
    let names = || Vec::from_iter(Fit::all().iter().map(Fit::name)).join(", ");
    Fit::all().into_iter().find(|fit| fit.name() == text).ok_or_else(|| format!("it must be one of {}", names()))
}

fn drive(text: &str) -> Result<Drive, &'static str> {
    let (kind, gains) = text.split_once(':').map_or((text, Some(Vec::new())), |(kind, gains)| (kind, numbers(gains)));
    match (kind, gains.as_deref()) {
        ("none", Some([])) => Ok(Drive::None),
        ("effort", Some([])) => Ok(Drive::Effort),
        ("velocity", Some(&[damping])) if damping > 0.0 => Ok(Drive::Velocity { damping }),
        ("position", Some(&[stiffness, damping])) if stiffness > 0.0 && damping >= 0.0 => {
            Ok(Drive::Position { stiffness, damping })
        }
        _ => Err("it must be none, effort, velocity:DAMPING or position:STIFFNESS,DAMPING, with positive gains"),
    }
}

impl RobotOptions {
    fn apply(&self, importer: Importer) -> Importer {
        let base = match (self.fixed_base, self.floating_base) {
            (true, _) => Base::Fixed,
            (_, true) => Base::Floating,
            _ => Base::FromFile,
        };
        let importer = self.package_path.iter().fold(importer.base(base).ros_package_path(), Importer::package_path);
        let importer = if self.keep_fixed_links { importer.keep_fixed_links(true) } else { importer };
        let importer = if self.self_collision { importer.self_collision(true) } else { importer };
        let importer = self.drive.into_iter().fold(importer, Importer::drive);
        self.mesh_fit.clone().into_iter().fold(importer, Importer::mesh_fit)
    }
}

impl ImportOptions {
    /// The first flag that has been given and that only a file can honour.
    pub fn flag_for_files(&self) -> Option<&'static str> {
        let RobotOptions { fixed_base, floating_base, keep_fixed_links, self_collision, package_path, mesh_fit, drive } =
            &self.robot;
        let flags = [
            (self.gravity.is_some(), "--gravity"),
            (self.visuals, "--visuals"),
            (*fixed_base, "--fixed-base"),
            (*floating_base, "--floating-base"),
            (*keep_fixed_links, "--keep-fixed-links"),
            (*self_collision, "--self-collision"),
            (!package_path.is_empty(), "--package-path"),
            (mesh_fit.is_some(), "--mesh-fit"),
            (drive.is_some(), "--drive"),
        ];
        flags.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag))
    }

    /// Prints the warnings. It refuses outputs that would overwrite the file, what that refers to, or each other.
    pub fn load(&self, path: &Path, outputs: &[Output]) -> anyhow::Result<Imported> {
        let importer = self.robot.apply(Importer::new().strict(self.strict).visuals(self.visuals));
        let importer = self.contact_model.into_iter().fold(importer, Importer::contact_model);
        let importer = self.gravity.into_iter().fold(importer, Importer::gravity);
        let load = || importer.load(path);
        let (imported, inputs) = if outputs.is_empty() { (load(), Default::default()) } else { with_inputs(load) };
        refuse_clashes(outputs, &inputs)?;
        let imported = imported.map_err(|error| match error {
            // Its only lines of its own are a model's warnings. Any other break comes from a name.
            tumble_import::Error::Scene(cause) => {
                anyhow::Error::msg(printable(&cause.to_string()).replace("\\nwarning: ", "\nwarning: "))
            }
            error => error.into(),
        })?;
        imported.warnings.iter().for_each(|warning| tell("warning", warning));
        Ok(imported)
    }
}

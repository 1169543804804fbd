//! The options that only some formats take. One that the user gives either acts, or is refused by name.

use crate::Importer;
use crate::report::{Error, Place};
use std::path::{Path, PathBuf};
use tumble_scene::Fit;

/// Whether a URDF robot's base moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Base {
    /// It floats, unless the root link is named `world` or the base has no mass.
    #[default]
    FromFile,
    /// It stays where it starts. So does a link that has a floating joint to `world`.
    Fixed,
    /// It floats. So does a link that has a fixed joint to `world`.
    Floating,
}

/// The actuator that each of a URDF robot's hinges and sliders gets. Its effort stays within the joint's `effort`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Drive {
    /// No actuator.
    None,
    /// The action is a force or a torque.
    #[default]
    Effort,
    /// The action is a target velocity, within the joint's `velocity`.
    Velocity {
        /// Effort for each unit of velocity error.
        damping: f32,
    },
    /// The action is a target position, within the joint's limits.
    Position {
        /// Effort for each unit of position error.
        stiffness: f32,
        /// Effort against each unit of velocity.
        damping: f32,
    },
}

/// What the user gave. Each format has its own defaults for the rest.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// [`Base::FromFile`] asks for nothing.
    pub base: Base,
    pub drive: Option<Drive>,
    pub keep_fixed_links: Option<bool>,
    pub self_collision: Option<bool>,
    pub mesh_fit: Option<Fit>,
    pub package_paths: Vec<PathBuf>,
    /// From the environment, so never refused.
    pub ambient_package_paths: Vec<PathBuf>,
}

/// Names one of the [`Options`].
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    Base,
    Drive,
    KeepFixedLinks,
    SelfCollision,
    MeshFit,
    PackagePath,
}

/// A format, and the options that its reader honours.
pub struct Format {
    /// Such as "a URDF file".
    pub name: &'static str,
    pub takes: &'static [Choice],
}

impl Options {
    pub fn check(&self, format: &Format, path: &Path) -> Result<(), Error> {
        let base = if self.base == Base::Fixed { "base (--fixed-base)" } else { "base (--floating-base)" };
        let options = [
            (Choice::Base, self.base != Base::FromFile, base),
            (Choice::Drive, self.drive.is_some(), "drive (--drive)"),
            (Choice::KeepFixedLinks, self.keep_fixed_links.is_some(), "keep_fixed_links (--keep-fixed-links)"),
            (Choice::SelfCollision, self.self_collision.is_some(), "self_collision (--self-collision)"),
            (Choice::MeshFit, self.mesh_fit.is_some(), "mesh_fit (--mesh-fit)"),
            (Choice::PackagePath, !self.package_paths.is_empty(), "package_paths (--package-path)"),
        ];
        let refused = options.iter().filter(|(choice, is_given, _)| *is_given && !format.takes.contains(choice));
        let message = match &Vec::from_iter(refused.map(|&(.., name)| name))[..] {
            [] => return Ok(()),
            [only] => format!("the option {only} does not apply to {}; leave it out", format.name),
            several => format!("the options {} do not apply to {}; leave them out", several.join(", "), format.name),
        };
        Err(Place::file(path.into()).error(message))
    }
}

/// Options that only some formats take. [`Importer::load`] refuses one that the file's format does not.
impl Importer {
    /// Sets whether the base moves.
    pub fn base(mut self, base: Base) -> Self {
        self.options.base = base;
        self
    }

    /// Sets the actuator of each hinge and slider that mimics no other.
    pub fn drive(mut self, drive: Drive) -> Self {
        self.options.drive = Some(drive);
        self
    }

    /// Sets whether a URDF link on a fixed joint stays a body. By default it is merged into its parent, which is faster.
    pub fn keep_fixed_links(mut self, keep: bool) -> Self {
        self.options.keep_fixed_links = Some(keep);
        self
    }

    /// Sets whether URDF links that no joint joins collide with each other. By default they do not.
    pub fn self_collision(mut self, collide: bool) -> Self {
        self.options.self_collision = Some(collide);
        self
    }

    /// Sets what a URDF collision mesh becomes. By default it is a hull.
    pub fn mesh_fit(mut self, fit: Fit) -> Self {
        self.options.mesh_fit = Some(fit);
        self
    }

    /// Adds a package, or a folder of packages, to search for a URDF file's meshes before the folders above the file.
    pub fn package_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.package_paths.push(folder.into());
        self
    }

    /// Also searches the folders in the environment's `ROS_PACKAGE_PATH`, after those of [`Importer::package_path`].
    /// Formats that have no packages ignore it.
    pub fn ros_package_path(mut self) -> Self {
        let listed = std::env::var_os("ROS_PACKAGE_PATH");
        self.options.ambient_package_paths = listed.iter().flat_map(std::env::split_paths).collect();
        self
    }
}

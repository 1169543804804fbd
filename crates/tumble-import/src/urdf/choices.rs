//! What a URDF file leaves open.

use crate::Importer;
use std::path::PathBuf;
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

#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub base: Base,
    pub drive: Drive,
    pub keep_fixed_links: bool,
    pub self_collision: bool,
    /// Unset, a hull.
    pub mesh_fit: Option<Fit>,
    pub package_paths: Vec<PathBuf>,
}

/// Choices for URDF files. Other formats state these things themselves.
impl Importer {
    /// Sets whether the base moves.
    pub fn base(mut self, base: Base) -> Self {
        self.urdf.base = base;
        self
    }

    /// Sets the actuator of each hinge and slider that mimics no other.
    pub fn drive(mut self, drive: Drive) -> Self {
        self.urdf.drive = drive;
        self
    }

    /// Sets whether a link on a fixed joint stays a body. By default it is merged into its parent, which is faster.
    pub fn keep_fixed_links(mut self, keep: bool) -> Self {
        self.urdf.keep_fixed_links = keep;
        self
    }

    /// Sets whether links that no joint joins collide with each other. By default they do not.
    pub fn self_collision(mut self, collide: bool) -> Self {
        self.urdf.self_collision = collide;
        self
    }

    /// Sets what a collision mesh becomes. By default it is a hull.
    pub fn mesh_fit(mut self, fit: Fit) -> Self {
        self.urdf.mesh_fit = Some(fit);
        self
    }

    /// Adds a package, or a folder of packages, to search for `package://` paths before the folders above the file.
    pub fn package_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.urdf.package_paths.push(folder.into());
        self
    }
}

//! What a URDF file leaves open.

use crate::options::{Base, Drive, Options};
use std::path::PathBuf;
use tumble_scene::Fit;

/// The user's options, with URDF's defaults for the rest.
#[derive(Clone)]
pub struct Choices {
    pub base: Base,
    pub drive: Drive,
    pub keep_fixed_links: bool,
    pub self_collision: bool,
    pub mesh_fit: Fit,
    pub package_paths: Vec<PathBuf>,
}

impl Choices {
    pub fn new(options: &Options) -> Self {
        Self {
            base: options.base,
            drive: options.drive.unwrap_or_default(),
            keep_fixed_links: options.keep_fixed_links.unwrap_or(false),
            self_collision: options.self_collision.unwrap_or(false),
            mesh_fit: options.mesh_fit.clone().unwrap_or(Fit::Hull),
            package_paths: [&options.package_paths[..], &options.ambient_package_paths].concat(),
        }
    }
}

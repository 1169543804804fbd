//! Finds the file that a `<mesh>` names.

use super::link::is_yes;
use super::notes::Notes;
use crate::source::resolve;
use crate::xml::Element;
use std::path::{Path, PathBuf};

/// How far above a robot's file the folder of its package may be, if that has been renamed.
const RENAMED_PACKAGE_DEPTH: usize = 3;
/// How far above it the asset root may be, from which Isaac Gym and Bullet start a relative path.
const ASSET_ROOT_DEPTH: usize = 5;

pub struct Search<'a> {
    folder: &'a Path,
    /// That folder and those above it.
    ancestors: Vec<PathBuf>,
    package_paths: &'a [PathBuf],
    /// MuJoCo's `meshdir`.
    mesh_folder: Option<PathBuf>,
    /// MuJoCo's `strippath`: only the name of a file counts.
    strips_paths: bool,
}

impl<'a> Search<'a> {
    /// Reads the robot's `<mujoco>`, which says where MuJoCo finds its meshes.
    pub fn new(robot: Element<'a>, package_paths: &'a [PathBuf], notes: &mut Notes) -> Self {
        let folder = robot.source.folder();
        let here = folder.join(".").canonicalize().unwrap_or_else(|_| folder.into());
        let ancestors = here.ancestors().map(Into::into).collect();
        let mut search = Self { folder, ancestors, package_paths, mesh_folder: None, strips_paths: false };
        for mujoco in robot.children().filter(|child| child.tag() == "mujoco") {
            let [Some(compiler)] = notes.children(mujoco, ["compiler"], &["visual"]) else { continue };
            notes.expect(compiler, &["meshdir", "assetdir", "strippath", "texturedir", "discardvisual", "fusestatic"]);
            let written = compiler.attribute("meshdir").or(compiler.attribute("assetdir"));
            search.mesh_folder = written.map(|written| resolve(folder, written));
            search.strips_paths = compiler.attribute("strippath").is_some_and(is_yes);
        }
        search
    }

    /// `role` is "collision" or "visual".
    pub fn find(&self, written: &str, role: &str) -> Result<PathBuf, String> {
        let written = written.trim().replace('\\', "/");
        let (candidates, advice) = match written.split_once("://") {
            None => (self.plain(&written), "the folder that its path starts from".into()),
            Some(("file", path)) => (self.plain(path), "the folder that its path starts from".into()),
            Some(("package" | "model", path)) => {
                let path = path.trim_start_matches('/');
                let (package, inner) = path.split_once('/').unwrap_or(("", path));
                (self.in_package(package, inner), format!("the folder of the package {package:?}"))
            }
            Some(_) => {
                return Err(format!("filename is {written:?}; it must be a local path, or start with package://"));
            }
        };
        let name = written.rsplit('/').next().unwrap_or_default();
        let stripped = spellings(self.mesh_folder.as_deref().unwrap_or(self.folder), name);
        let candidates = match (self.strips_paths, &self.mesh_folder) {
            (true, _) => [stripped, candidates].concat(),
            // Older versions of MuJoCo strip a URDF file's paths unasked.
            (false, Some(_)) => [candidates, stripped].concat(),
            (false, None) => candidates,
        };
        candidates.into_iter().find(|path| path.is_file()).ok_or_else(|| {
            format!("the {role} mesh {written:?} was not found; give {advice} as a package path (--package-path)")
        })
    }

    fn plain(&self, path: &str) -> Vec<PathBuf> {
        let own = self.mesh_folder.as_deref().into_iter().chain([self.folder]);
        let roots = self.package_paths.iter().chain(self.ancestors.iter().take(ASSET_ROOT_DEPTH));
        own.chain(roots.map(PathBuf::as_path)).flat_map(|folder| spellings(folder, path)).collect()
    }

    fn in_package(&self, package: &str, inner: &str) -> Vec<PathBuf> {
        let given = self.package_paths.iter();
        let is_package = |folder: &&PathBuf| folder.canonicalize().is_ok_and(|folder| folder.ends_with(package));
        // A folder of the package's name comes first, since packages have files of the same names.
        let named = given.clone().map(|folder| folder.join(package)).chain(given.clone().filter(is_package).cloned());
        let named = named.chain(self.ancestors.iter().map(|folder| folder.join(package)));
        let renamed = given.chain(self.ancestors.iter().take(RENAMED_PACKAGE_DEPTH)).cloned();
        named.chain(renamed).flat_map(|folder| spellings(&folder, inner)).collect()
    }
}

/// A URI spells a space as `%20`.
fn spellings(folder: &Path, path: &str) -> Vec<PathBuf> {
    vec![resolve(folder, path), resolve(folder, &path.replace("%20", " "))]
}

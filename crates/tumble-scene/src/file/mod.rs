//! The TOML scene file. docs/scene-file.md describes the format.

mod directory;
mod effectors;
mod exceptions;
pub(crate) mod library;
mod looks;
mod node;
mod output;
mod read;
mod read_colliders;
mod read_joints;
mod read_models;
mod read_particles;
mod read_shapes;
mod sensors;
mod table;
mod values;
mod write;
mod write_joints;
mod write_particles;
mod write_shapes;

use library::Library;
pub(crate) use values::Stored;
pub(crate) use write_joints::references;

use crate::{Joint, JointKind, Scene, SceneError, Settings, TextWarning, draft, text};
use glam::Vec3;
use std::path::Path;

/// The newest version of the format. Every older one stays readable.
const VERSION: i64 = 1;

impl Scene {
    /// Reads and checks the text of a scene file. The paths of models are relative to the working directory.
    pub fn from_toml(text: &str) -> Result<Self, SceneError> {
        parse(text, None, Some(Path::new("")), &mut Vec::new())
    }

    /// Like [`Scene::from_toml`], but it refuses every `file` key, and so reads no other file.
    pub fn from_standalone_toml(text: &str) -> Result<Self, SceneError> {
        parse(text, None, None, &mut Vec::new())
    }

    /// Reads and checks a scene file. The paths of models are relative to it. Bytes that do not decode are read as
    /// U+FFFD; [`Scene::load_with_warnings`] says where.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::load_with_warnings(path, &mut Vec::new())
    }

    /// Like [`Scene::load`], and adds the warnings about the text of the file and of its models, even if it fails.
    pub fn load_with_warnings(path: impl AsRef<Path>, warnings: &mut Vec<TextWarning>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let bytes = text::read_file(path).map_err(|cause| SceneError::Io { path: path.into(), cause })?;
        Self::from_toml_at(&text::decode(path, &bytes, warnings), path, warnings)
    }

    /// Reads a text as if it were the file at `path`.
    #[doc(hidden)]
    pub fn from_toml_at(text: &str, path: &Path, warnings: &mut Vec<TextWarning>) -> Result<Self, SceneError> {
        parse(text, Some(path), path.parent(), warnings)
    }

    /// Checks the scene and writes it as the text of a scene file, which reads back equal.
    pub fn to_toml(&self) -> Result<String, SceneError> {
        self.validate()?;
        Ok(write::scene(self, None))
    }

    /// Writes that text to a file, which appears whole or not at all. It may be the scene file that was loaded. A name
    /// that stands for another format, such as `ant.xml`, is refused, so an imported file is never overwritten.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        Self::check_file_name(path)?;
        draft::write_whole(path, self.to_toml()?.as_bytes())
            .map_err(|cause| SceneError::Io { path: path.into(), cause })
    }

    /// Whether [`Scene::save`] takes this name.
    pub fn check_file_name(path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        let Some(extension) = draft::foreign_extension(path, "toml") else { return Ok(()) };
        let reason =
            format!("a scene is saved as TOML, and that is a .{extension} file; choose a name that ends in .toml");
        Err(SceneError::Invalid { item: "scene file".into(), field: "path", value: format!("{path:?}"), reason })
    }
}

/// The value of a setting that is set, as a file spells it.
pub(crate) fn setting(settings: &Settings, key: &str) -> String {
    let mut out = output::Output { planar: settings.planar, ..Default::default() };
    write::settings(&mut out, settings);
    out.text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = ")).unwrap_or_default().into()
}

/// `folder` is where models are sought, if they may be.
fn parse(
    text: &str,
    path: Option<&Path>,
    folder: Option<&Path>,
    warnings: &mut Vec<TextWarning>,
) -> Result<Scene, SceneError> {
    let document = toml::de::DeTable::parse(text).map_err(|error| table::Fault {
        offset: error.span().map_or(0, |span| span.start),
        message: format!("not valid TOML: {}", error.message()),
    });
    let read = |document: toml::Spanned<_>| {
        read::scene(node::Entries::Parsed(text, document.get_ref()), folder, &Library::new(), warnings)
    };
    document.and_then(read).map_err(|fault| SceneError::File {
        path: path.map(Into::into),
        line: text::line_at(text, fault.offset),
        message: fault.message,
    })
}

/// The joint whose fields a file need not give. In 2D, a hinge has only one direction to choose from.
fn default_joint(kind: JointKind, planar: bool) -> Joint {
    let direction = if planar && kind == JointKind::Revolute { Vec3::Z } else { Vec3::X };
    Joint::new(kind, None, None).direction(direction)
}

use std::path::PathBuf;

/// Why a scene, a handle or a scene file was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A value is out of its range.
    #[error("{item}: {field} is {value}; {reason}")]
    #[non_exhaustive]
    Invalid {
        /// What holds the value, such as `body "arm"`.
        item: String,
        /// The name of the field.
        field: &'static str,
        /// The value, as text.
        value: String,
        /// What the value must be.
        reason: String,
    },
    /// A handle does not belong to this scene.
    #[error("the handle of {kind} {index} is from another scene, or its {kind} was removed")]
    #[non_exhaustive]
    UnknownHandle {
        /// Such as `"body"`, `"collider"` or `"joint"`.
        kind: &'static str,
        /// The slot that the handle names.
        index: usize,
    },
    /// A scene file has a fault on some line.
    #[error("{}{line}: {message}", path.as_ref().map_or("line ".into(), |path| format!("{}:", path.display())))]
    #[non_exhaustive]
    File {
        /// The file, if the text came from one.
        path: Option<PathBuf>,
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
    /// A model is damaged, or cannot be fitted as asked.
    #[error("{}: {message}", path.as_ref().map_or("model".into(), |path| path.display().to_string()))]
    #[non_exhaustive]
    Model {
        /// The file, if the model came from one.
        path: Option<PathBuf>,
        /// What is wrong with it.
        message: String,
    },
    /// A scene file or a model could not be read, or a scene file not written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: std::io::Error,
    },
}

//! Why a call failed.

use std::path::{Path, PathBuf};
use tumble_scene::SceneError;

const HOW_TO_GET_AN_ADAPTER: &str = "install your GPU's Vulkan, Metal or Direct3D 12 driver. Without a GPU, install \
    the software driver lavapipe: `apt-get install mesa-vulkan-drivers libvulkan1`, `dnf install \
    mesa-vulkan-drivers`, or conda-forge's faster `mesa-lavapipe` with VK_DRIVER_FILES set to its lvp_icd*.json";

/// Why a call failed. A call that is refused changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene or a handle was refused.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// No adapter can run compute shaders.
    #[error("no graphics adapter was found; {HOW_TO_GET_AN_ADAPTER}")]
    NoAdapter,
    /// An argument is out of its range.
    #[error("{item}: {field} is {value}; {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The item that the value belongs to, such as a body or an environment.
        item: String,
        /// The name of the argument or field.
        field: &'static str,
        /// The value, as text.
        value: String,
        /// What the value must be.
        reason: String,
    },
    /// Something does not fit the device.
    #[error("{what} needs {needed}, but the device's {limit} is {available}")]
    #[non_exhaustive]
    Limit {
        /// What does not fit.
        what: String,
        /// The name of the limit.
        limit: &'static str,
        /// How much is needed, in the limit's unit.
        needed: u64,
        /// How much the device has, in the limit's unit.
        available: u64,
    },
    /// A snapshot cannot be read or written, or does not suit the simulation.
    #[error("{}: {reason}", path.as_ref().map_or("the snapshot".into(), |path| path.display().to_string()))]
    #[non_exhaustive]
    Snapshot {
        /// The file, if there is one.
        path: Option<PathBuf>,
        /// What is wrong.
        reason: String,
    },
    /// A call has to wait for the GPU where nothing can: in a [`crate::Recording`], or in a browser.
    #[error("the call has to wait for the GPU, and {0}")]
    WouldWait(&'static str),
    /// A [`crate::Ticket`]'s answer will never come.
    #[error("the encoder that Simulation::record was given has been dropped, and the request with it")]
    EncoderDropped,
    /// The device failed, ran out of memory, was lost, or lacks something that the call needs.
    #[error("the device failed: {0}")]
    Device(String),
}

impl Error {
    pub(crate) fn invalid(
        item: impl Into<String>,
        field: &'static str,
        value: impl ToString,
        reason: impl Into<String>,
    ) -> Self {
        Self::Invalid { item: item.into(), field, value: value.to_string(), reason: reason.into() }
    }

    pub(crate) fn device(cause: impl ToString) -> Self {
        Self::Device(cause.to_string())
    }

    pub(crate) fn snapshot(reason: impl ToString) -> Self {
        Self::Snapshot { path: None, reason: reason.to_string() }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Snapshot { reason, .. } => Self::Snapshot { path: Some(path.into()), reason },
            other => other,
        }
    }

    pub(crate) fn check_limit(what: &str, needed: u64, limit: &'static str, available: u64) -> Result<(), Self> {
        if needed <= available { Ok(()) } else { Err(Self::Limit { what: what.into(), limit, needed, available }) }
    }
}

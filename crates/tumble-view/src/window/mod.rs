//! The interactive viewer.

mod app;
mod browser;
mod carry;
mod edit;
mod handles;
mod history;
mod inspector;
mod lens;
mod loading;
mod models;
mod outlines;
mod overlays;
mod plots;
mod selection;
mod session;
mod sizes;
mod sliders;
mod structure;
mod studio;
mod task;
#[cfg(test)]
mod tests;
mod toolbar;
mod tree;
mod viewport;

use crate::Error;
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use std::path::PathBuf;
use std::sync::Arc;
use tumble::{Gpu, Model, Scene};

/// A window in which a scene runs in real time, and can be inspected, edited, added to and saved.
///
/// ```no_run
/// tumble_view::Viewer::new(tumble::catalogue::pyramid(5)).env_count(16).run()?;
/// # Ok::<(), tumble_view::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Viewer {
    scene: Scene,
    envs: usize,
    title: String,
    keyframe: Option<String>,
    save_path: PathBuf,
    paused: bool,
    models: Vec<(String, Model)>,
}

impl Viewer {
    /// One that runs one environment of the scene.
    pub fn new(scene: Scene) -> Self {
        let (title, save_path) = ("Tumble".into(), "scene.toml".into());
        Self { scene, envs: 1, title, keyframe: None, save_path, paused: false, models: Vec::new() }
    }

    /// Sets the number of environments.
    pub fn env_count(self, env_count: usize) -> Self {
        Self { envs: env_count, ..self }
    }

    /// Sets the window's title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Has it start from a keyframe, and reset to that.
    pub fn keyframe(self, name: impl Into<String>) -> Self {
        Self { keyframe: Some(name.into()), ..self }
    }

    /// Sets the file that it offers to save to.
    pub fn save_path(self, path: impl Into<PathBuf>) -> Self {
        Self { save_path: path.into(), ..self }
    }

    /// Sets whether it starts paused.
    pub fn paused(self, paused: bool) -> Self {
        Self { paused, ..self }
    }

    /// Lists a model under a name, for parts to be made from.
    pub fn model(mut self, name: impl Into<String>, model: Model) -> Self {
        self.models.push((name.into(), model));
        self
    }

    /// Opens the window, and returns when it is closed. Only the main thread may call it.
    pub fn run(self) -> Result<(), Error> {
        if cfg!(all(unix, not(target_os = "macos"))) && std::env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
            return Err(Error::NoDisplay);
        }
        self.scene.validate()?;
        let mut options = eframe::NativeOptions::default();
        options.viewport = options.viewport.with_title(&self.title).with_inner_size([1280.0, 800.0]);
        let preferred = Gpu::adapters()?.iter().map(|adapter| adapter.get_info().name).collect::<Vec<_>>();
        options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(WgpuSetupCreateNew {
            device_descriptor: Arc::new(Gpu::device_descriptor),
            native_adapter_selector: Some(Arc::new(move |adapters, surface| {
                let shows =
                    |adapter: &&tumble::wgpu::Adapter| surface.is_none_or(|own| adapter.is_surface_supported(own));
                let named = |name: &String| adapters.iter().filter(shows).find(|own| own.get_info().name == *name);
                preferred.iter().find_map(named).cloned().ok_or("no adapter can draw to this display".into())
            })),
            ..WgpuSetupCreateNew::without_display_handle()
        });
        let mut refusal = None;
        let noted = &mut refusal;
        let open: eframe::AppCreator =
            Box::new(move |context| Ok(Box::new(loading::Loading::new(self, context, noted)?)));
        eframe::run_native("tumble", options, open).map_err(|failure| match failure {
            eframe::Error::AppCreation(cause) => {
                cause.downcast().map_or_else(|other| Error::Window(other.to_string()), |own| *own)
            }
            eframe::Error::WinitEventLoop(_) => Error::NoDisplay,
            other => Error::Window(other.to_string()),
        })?;
        refusal.map_or(Ok(()), Err)
    }
}

//! Tumble in a browser. `cargo xtask web` builds the demo and serves it.
#![cfg(target_arch = "wasm32")]

mod checks;
mod demo;
#[path = "../../yard/game.rs"]
mod game;
#[path = "../../yard/level.rs"]
mod level;
mod yard;

use tumble::{Gpu, wgpu};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

async fn open() -> Result<(wgpu::Instance, wgpu::Adapter, Gpu), JsError> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&Default::default()).await?;
    let gpu = Gpu::open_async(&adapter).await?;
    Ok((instance, adapter, gpu))
}

async fn open_on(canvas: HtmlCanvasElement) -> Result<(Gpu, wgpu::Surface<'static>), JsError> {
    let ((instance, adapter, gpu), width, height) = (open().await?, canvas.width(), canvas.height());
    let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
    let configuration = surface.get_default_config(&adapter, width, height);
    surface.configure(gpu.device(), &configuration.ok_or(JsError::new("the adapter cannot draw to a canvas"))?);
    Ok((gpu, surface))
}

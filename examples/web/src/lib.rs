//! Tumble in a browser. `cargo xtask web` builds the demo and serves it.
#![cfg(target_arch = "wasm32")]

mod checks;
mod demo;

use tumble::{Gpu, wgpu};
use wasm_bindgen::prelude::*;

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

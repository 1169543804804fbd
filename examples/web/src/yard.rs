//! The game of `examples/yard` on a canvas.

use crate::game::Game;
use std::time::Duration;
use tumble::{Progress, wgpu};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, HtmlElement};

#[wasm_bindgen]
pub struct Yard(Game, wgpu::Surface<'static>);

#[wasm_bindgen]
impl Yard {
    /// `caption` shows how far loading has come.
    pub async fn start(canvas: HtmlCanvasElement, caption: HtmlElement) -> Result<Yard, JsError> {
        let (gpu, surface) = crate::open_on(canvas).await?;
        let report =
            |progress: Progress| caption.set_inner_text(&format!("Loading, {:.0}%", 100.0 * progress.fraction()));
        let format = surface.get_configuration().ok_or(JsError::new("the canvas is not configured"))?.format;
        Ok(Self(Game::load(&gpu, format, report).await?, surface))
    }

    pub fn key(&mut self, code: &str, is_down: bool) {
        self.0.key(code, is_down);
    }

    /// Resolves to the game's status when the GPU has caught up, so that a slow one is not given more and more frames.
    pub async fn frame(&mut self, seconds: f64) -> Result<String, JsError> {
        if let wgpu::CurrentSurfaceTexture::Success(frame) = self.1.get_current_texture() {
            self.0.frame(Duration::try_from_secs_f64(seconds)?, &frame.texture.create_view(&Default::default()))?;
            self.0.sim.gpu().queue().present(frame);
        }
        self.0.sim.wait_async().await?;
        Ok(self.0.status())
    }
}

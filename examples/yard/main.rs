//! A small game: walk, jump and shoot, drive the car, and work the crane. The window's title lists the keys.
//!
//! `cargo run --release --example yard`; or in a browser, `yard.html` of `cargo xtask web`.

mod game;
mod level;
#[path = "../window.rs"]
mod window;

use game::Game;
use std::time::Duration;
use tumble::{Gpu, Progress, wgpu};
use window::{Content, Outcome};

impl Content for Game {
    fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
        tell: &dyn Fn(&str),
    ) -> Outcome<Self> {
        let report = |progress: Progress| tell(&format!("Tumble: loading, {:.0}%", 100.0 * progress.fraction()));
        Ok(pollster::block_on(Self::load(&Gpu::from_device(device.clone(), queue.clone())?, format, report))?)
    }

    fn frame(&mut self, elapsed: Duration, target: &wgpu::TextureView) -> Outcome<String> {
        Self::frame(self, elapsed, target)?;
        Ok(format!("Tumble: {}", self.status()))
    }

    fn key(&mut self, name: &str, is_down: bool) {
        Self::key(self, name, is_down);
    }

    fn summary(&mut self) -> Outcome<String> {
        Ok(self.status())
    }
}

fn main() -> Outcome {
    window::run::<Game>()
}

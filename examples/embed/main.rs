//! An application with a device and a window of its own. Each frame is one encoder: its shader works out forces,
//! Tumble steps, and its other shader draws from the poses. Nothing is read back, and nothing waits.
//!
//! `cargo run --release --example embed [FRAMES]`

mod swirl;
#[path = "../window.rs"]
mod window;

fn main() -> window::Outcome {
    window::run::<swirl::Swirl>()
}

//! An application with a device and a window of its own. Each frame is one encoder: its shader works out forces,
//! Tumble steps, and its other shader draws from the poses. Nothing is read back, and nothing waits.
//!
//! `cargo run --release --example embed [FRAMES]`

mod swirl;

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;
use swirl::Swirl;
use tumble::wgpu;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    swirl: Swirl,
    last_frame: Instant,
}

impl Screen {
    async fn open(events: &ActiveEventLoop) -> Outcome<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Tumble, embedded"))?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        // WebGPU's default limits, and no optional feature.
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let configuration =
            surface.get_default_config(&adapter, 0, 0).ok_or("the adapter cannot draw to the window")?;
        let swirl = Swirl::new(&device, &queue, configuration.format)?;
        Ok(Self { window, surface, configuration, device, queue, swirl, last_frame: Instant::now() })
    }

    fn frame(&mut self) -> Outcome {
        self.window.request_redraw();
        let size = <(u32, u32)>::from(self.window.inner_size());
        if size.0 == 0 || size.1 == 0 {
            return Ok(());
        }
        if size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
            self.surface.configure(&self.device, &self.configuration);
        }
        // The texture comes first, since an encoder that holds steps must be submitted.
        let (wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) =
            self.surface.get_current_texture()
        else {
            self.configuration.width = 0;
            return Ok(());
        };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.swirl.record(&mut encoder, elapsed, &frame.texture.create_view(&Default::default()))?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

struct App {
    screen: Option<Screen>,
    frames_left: u64,
    outcome: Outcome,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = pollster::block_on(Screen::open(events)).map(|screen| self.screen = Some(screen));
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let (WindowEvent::RedrawRequested, Some(screen), false) = (&event, &mut self.screen, events.exiting()) {
            (self.outcome, self.frames_left) = (screen.frame(), self.frames_left.saturating_sub(1));
        }
        if event == WindowEvent::CloseRequested || self.outcome.is_err() || self.frames_left == 0 {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let (Some(mut screen), true) = (self.screen.take(), self.outcome.is_ok()) {
            self.outcome = screen.swirl.summary().map(|summary| println!("{summary}"));
        }
    }
}

fn main() -> Outcome {
    let frames_left = std::env::args().nth(1).map_or(Ok(u64::MAX), |count| count.parse())?;
    let mut app = App { screen: None, frames_left, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

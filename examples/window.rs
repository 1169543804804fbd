//! A window with a device of its own, for the examples that are applications.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tumble::wgpu;
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::{Window, WindowId};

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// What a window shows.
pub trait Content: Sized {
    /// `tell` sets the window's title.
    fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
        tell: &dyn Fn(&str),
    ) -> Outcome<Self>;

    /// Submits a frame, and returns the window's title.
    fn frame(&mut self, elapsed: Duration, target: &wgpu::TextureView) -> Outcome<String>;

    /// A key has gone down or up. Its name is as in a browser, such as `KeyW`.
    fn key(&mut self, _name: &str, _is_down: bool) {}

    /// What to print when the window has closed.
    fn summary(&mut self) -> Outcome<String>;
}

struct Screen<C> {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    content: C,
    last_frame: Instant,
}

impl<C: Content> Screen<C> {
    async fn open(events: &ActiveEventLoop) -> Outcome<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Tumble"))?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        // WebGPU's default limits, and no optional feature.
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let configuration =
            surface.get_default_config(&adapter, 0, 0).ok_or("the adapter cannot draw to the window")?;
        let content = C::new(&device, &queue, configuration.format, &|title| window.set_title(title))?;
        Ok(Self { window, surface, configuration, device, queue, content, last_frame: Instant::now() })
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
        let (wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) =
            self.surface.get_current_texture()
        else {
            self.configuration.width = 0;
            return Ok(());
        };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.window.set_title(&self.content.frame(elapsed, &frame.texture.create_view(&Default::default()))?);
        self.queue.present(frame);
        Ok(())
    }
}

struct App<C> {
    screen: Option<Screen<C>>,
    frames_left: u64,
    outcome: Outcome,
}

impl<C: Content> ApplicationHandler for App<C> {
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
        if let (WindowEvent::KeyboardInput { event, .. }, Some(screen)) = (&event, &mut self.screen)
            && let KeyEvent { physical_key: PhysicalKey::Code(code), repeat: false, state, .. } = event
        {
            screen.content.key(&format!("{code:?}"), state.is_pressed());
        }
        if event == WindowEvent::CloseRequested || self.outcome.is_err() || self.frames_left == 0 {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let (Some(mut screen), true) = (self.screen.take(), self.outcome.is_ok()) {
            self.outcome = screen.content.summary().map(|summary| println!("{summary}"));
        }
    }
}

/// Runs until the window is closed, or for as many frames as the first argument says.
pub fn run<C: Content>() -> Outcome {
    let frames_left = std::env::args().nth(1).map_or(Ok(u64::MAX), |count| count.parse())?;
    let mut app = App::<C> { screen: None, frames_left, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

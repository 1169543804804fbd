//! The game's frame, for a window and for a browser alike. Nothing in it waits for the GPU, or compiles.

use super::level::{self, CRATE, Level, PAID_OUT, SHOT};
use std::collections::{HashSet, VecDeque};
use std::time::Duration;
use tumble::glam::{Quat, Vec3, vec3};
use tumble::{Answer, BodyHandle, BodyState, Event, EventKind, FixedStep, Gpu, Needs, Progress, Query, Simulation};
use tumble::{State, Ticket, wgpu};
use tumble_view::{Camera, Error, Renderer};

const MOST_SHOTS: usize = 12;
const KEYS: &str = "WASD move, Space jump, F fire, C car, arrows look, IJKL crane";

pub struct Game {
    pub sim: Simulation,
    level: Level,
    clock: FixedStep,
    renderer: Renderer,
    /// The keys that are down, and those that went down since the last frame.
    held: HashSet<String>,
    struck: HashSet<String>,
    heading: f32,
    drives: bool,
    paid_out: f32,
    shots: VecDeque<BodyHandle>,
    hits: usize,
    /// What is on its way from the GPU, oldest first; and the last state that came.
    tickets: VecDeque<(Ticket<State>, Ticket<Answer<Event>>)>,
    state: State,
}

impl Game {
    /// `format` is that of the targets that its frames will be given.
    pub async fn load(gpu: &Gpu, format: wgpu::TextureFormat, report: impl FnMut(Progress)) -> Result<Self, Error> {
        let level = level::level()?;
        let needs = Needs::new().body(level::shot()).room(MOST_SHOTS, MOST_SHOTS, 0).query(&Query::events());
        let builder = Simulation::builder(&level.scene, 1).needs(&needs).contact_capacity(400);
        let mut sim = builder.on_progress(report).build_async(gpu).await?;
        let (state, mut clock) = (sim.read_async().await?, FixedStep::new());
        clock.max_steps = 4;
        let (renderer, held, struck, shots, tickets) = Default::default();
        let (heading, drives, paid_out, hits) = (0.0, false, PAID_OUT, 0);
        let mut game =
            Self { sim, level, clock, renderer, held, struck, heading, drives, paid_out, shots, hits, tickets, state };
        // A renderer compiles at its first picture, so one is drawn out of sight.
        let unseen = gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: Some("the first picture"),
            size: wgpu::Extent3d { width: 64, height: 36, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        game.frame(Duration::ZERO, &unseen.create_view(&Default::default()))?;
        game.sim.wait_async().await?;
        Ok(game)
    }

    /// Keys have their names in a browser, such as `KeyW`.
    pub fn key(&mut self, name: &str, is_down: bool) {
        if is_down {
            self.held.insert(name.into());
            self.struck.insert(name.into());
        } else {
            self.held.remove(name);
        }
    }

    fn lever(&self, less: &str, more: &str) -> f32 {
        f32::from(self.held.contains(more)) - f32::from(self.held.contains(less))
    }

    fn body(&self, body: BodyHandle) -> BodyState {
        self.state.body(0, body).unwrap_or_default()
    }

    fn receive(&mut self) -> Result<(), Error> {
        while let Some((state, events)) = self.tickets.pop_front_if(|own| own.0.is_ready() && own.1.is_ready()) {
            self.state = state.take()?;
            let is_hit =
                |own: &&Event| own.kind == EventKind::Begin && matches!(own.body_data, [SHOT, CRATE] | [CRATE, SHOT]);
            self.hits += events.take()?.values().iter().filter(is_hit).count();
        }
        Ok(())
    }

    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, elapsed: Duration) -> Result<(), Error> {
        let (struck, seconds) = (std::mem::take(&mut self.struck), elapsed.as_secs_f32().min(4.0 / 60.0));
        self.drives ^= struck.contains("KeyC");
        self.heading += 2.0 * seconds * self.lever("ArrowRight", "ArrowLeft");
        self.paid_out = (self.paid_out + 3.0 * seconds * self.lever("KeyI", "KeyK")).clamp(7.0, 25.0);
        let (facing, player) = (Quat::from_rotation_y(self.heading), self.body(self.level.player));
        let stick = vec3(self.lever("KeyA", "KeyD"), 0.0, self.lever("KeyW", "KeyS"));
        let (walking, driving) = if self.drives { (Vec3::ZERO, stick) } else { (stick, Vec3::ZERO) };
        let wheels = [1.0, -1.0, 1.0, -1.0].map(|side| 8.0 * side * driving.x - 15.0 * driving.z);
        let slewing = 0.4 * self.lever("KeyL", "KeyJ") * Vec3::Y;

        let (level, mut sim) = (&self.level, self.sim.record(encoder)?);
        sim.set_walk(.., level.player, 4.0 * (facing * walking.normalize_or_zero()))?;
        sim.set_target_velocity(.., level.wheels, wheels)?;
        sim.set_angular_velocity(.., level.jib, slewing)?;
        sim.set_joint_limits(.., level.cable, (f32::NEG_INFINITY, self.paid_out))?;
        if struck.contains("Space") {
            sim.jump(.., level.player, 5.0)?;
        }
        if struck.contains("KeyF") {
            if self.shots.len() == MOST_SHOTS {
                self.shots.pop_front().into_iter().try_for_each(|oldest| sim.remove_body(oldest))?;
            }
            let shot = level::shot().position(player.position + facing * vec3(0.0, 0.3, -0.9));
            self.shots.push_back(sim.add_body(.., shot.linear_velocity(facing * vec3(0.0, 0.0, -25.0)))?);
        }
        self.clock.advance(&mut sim, elapsed)?;
        self.tickets.push_back((sim.request_state(..)?, sim.request(.., &Query::events())?));
        Ok(())
    }

    /// Submits the steps that are due, and a picture from the buffers that they leave.
    pub fn frame(&mut self, elapsed: Duration, target: &wgpu::TextureView) -> Result<(), Error> {
        self.receive()?;
        let mut encoder = self.sim.gpu().device().create_command_encoder(&Default::default());
        self.record(&mut encoder, elapsed)?;
        self.sim.gpu().queue().submit([encoder.finish()]);
        let followed = if self.drives { self.level.car } else { self.level.player };
        let camera = Camera::new(target.texture().width(), target.texture().height()).follow(followed);
        let camera =
            camera.target(1.5 * Vec3::Y).distance(9.0).azimuth(self.heading).elevation(0.25).field_of_view(1.0);
        self.renderer.draw(&mut self.sim, 0..1, &camera, target)
    }

    pub fn status(&self) -> String {
        let Level { scene, player, car, load, .. } = &self.level;
        let moved = |body| scene.body(body).map_or(Vec3::ZERO, |start| self.body(body).position - start.position);
        let (walked, driven, lifted) = (moved(*player).length(), moved(*car).length(), moved(*load).y);
        format!("walked {walked:.1} m, driven {driven:.1} m, lifted {lifted:.1} m, hit {} crates | {KEYS}", self.hits)
    }
}

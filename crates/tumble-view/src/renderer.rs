//! From an environment to pixels.

use crate::canvas::{self, Canvas};
use crate::pipelines::Pipelines;
use crate::stage::{Draw, Stage};
use crate::{Camera, Error};
use tumble::glam::Vec3;
use tumble::{BodyState, Gpu, Simulation, wgpu};

/// Draws colliders, at the sizes that they have in each environment, and particles as balls. It keeps the meshes and
/// textures of the last picture for the next.
#[derive(Default)]
pub struct Renderer {
    pipelines: Option<(Gpu, Pipelines)>,
    stage: Option<Stage>,
    canvas: Option<Canvas>,
}

/// What a cache holds, made anew unless it still suits.
fn renewed<T>(
    cache: &mut Option<T>,
    suits: impl FnOnce(&T) -> bool,
    make: impl FnOnce() -> Result<T, tumble::Error>,
) -> Result<&T, tumble::Error> {
    let kept = cache.take().filter(suits).map_or_else(make, Ok)?;
    Ok(cache.insert(kept))
}

fn draw_colliders(
    pass: &mut wgpu::RenderPass,
    stage: &Stage,
    pipeline: &wgpu::RenderPipeline,
    which: fn(&&Draw) -> bool,
) {
    pass.set_pipeline(pipeline);
    for (slot, buffer) in (0..).zip([&stage.vertices, &stage.placements, &stage.looks]) {
        pass.set_vertex_buffer(slot, buffer.slice(..));
    }
    pass.set_index_buffer(stage.indices.slice(..), wgpu::IndexFormat::Uint32);
    for draw in stage.draws.iter().filter(which) {
        pass.draw_indexed(draw.indices.clone(), 0, draw.instances.clone());
    }
}

fn draw_particles(pass: &mut wgpu::RenderPass, stage: &Stage, pipeline: &wgpu::RenderPipeline) {
    for swarm in &stage.swarms {
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, swarm.particles.slice(..));
        pass.set_vertex_buffer(1, swarm.look.slice(..));
        pass.draw(0..4, 0..swarm.count);
    }
}

fn draw(encoder: &mut wgpu::CommandEncoder, stage: &Stage, pipelines: &Pipelines, canvas: &Canvas) {
    let mut pass = canvas::begin(encoder, &pipelines.shadows, &[]);
    pass.set_bind_group(0, &pipelines.view_group, &[]);
    draw_colliders(&mut pass, stage, &pipelines.collider_shadows, |draw| draw.casts_shadow);
    draw_particles(&mut pass, stage, &pipelines.particle_shadows);
    drop(pass);

    let mut pass = canvas.begin(encoder);
    pass.set_bind_group(0, &pipelines.view_group, &[]);
    pass.set_bind_group(1, &pipelines.shadow_group, &[]);
    draw_colliders(&mut pass, stage, &pipelines.solid_colliders, |draw| !draw.is_clear);
    draw_particles(&mut pass, stage, &pipelines.particles);
    draw_colliders(&mut pass, stage, &pipelines.clear_colliders, |draw| draw.is_clear);
}

impl Renderer {
    /// It compiles nothing until its first picture.
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits for the queued steps, and draws one environment: a byte each of red, green and blue, row by row from the
    /// top left.
    pub fn render(&mut self, sim: &mut Simulation, env: usize, camera: &Camera) -> Result<Vec<u8>, Error> {
        let gpu = sim.gpu().clone();
        camera.check(gpu.device().limits().max_texture_dimension_2d)?;
        // This refuses an environment that is not there, and brings one that has stalled up to date.
        sim.read_envs(env)?;
        if self.pipelines.as_ref().is_some_and(|(known, _)| !known.is(&gpu)) {
            *self = Self::new();
        }
        let compile = || Ok((gpu.clone(), gpu.catching(|| Pipelines::new(gpu.device()))?));
        let (_, pipelines) = renewed(&mut self.pipelines, |_| true, compile)?;
        let size = [camera.width, camera.height];
        let canvas = renewed(&mut self.canvas, |canvas| canvas.size == size, || Canvas::new(&gpu, size))?;
        let group = &sim.groups()[sim.groups().partition_point(|group| group.envs().end <= env)];
        let scene = group.scene();
        let stage = renewed(&mut self.stage, |stage| stage.shows(scene), || Stage::new(&gpu, scene))?;

        gpu.queue().write_buffer(&pipelines.view, 0, bytemuck::bytes_of(&camera.view(&scene.settings, stage.subject)));
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        if let Some(body) = camera.follow {
            scene.body(body).map_err(tumble::Error::from)?;
            let place = (env - group.envs().start) * group.body_slots() + body.index();
            let start = (place * size_of::<BodyState>()) as u64;
            encoder.copy_buffer_to_buffer(group.state_buffer(), start, &pipelines.view, 0, size_of::<Vec3>() as u64);
        }
        stage.pose(sim, env)?;
        draw(&mut encoder, stage, pipelines, canvas);
        Ok(canvas.finish(&gpu, encoder)?)
    }
}

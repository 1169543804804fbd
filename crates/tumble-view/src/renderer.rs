//! From environments to pixels.

use crate::canvas::{self, Canvas};
#[cfg(not(target_arch = "wasm32"))]
use crate::picture::Picture;
use crate::pipelines::{Pipelines, Solids};
use crate::stage::{Cast, Draw, Stage};
use crate::swarms::Swarm;
use crate::{Camera, Error};
use std::ops::Range;
use tumble::glam::{Quat, Vec3};
use tumble::{BodyState, Gpu, Group, Simulation, wgpu};

/// Draws colliders at the sizes that they have in each environment, visuals, particles and water, under the scene's lights
/// and sky. Several environments stand in a grid. It keeps the meshes and textures of the last picture for the next.
///
/// ```no_run
/// use tumble_view::{Camera, Renderer};
///
/// # let scene = tumble::catalogue::pyramid(2);
/// # let mut sim = tumble::Simulation::new(&tumble::Gpu::new()?, &scene, 1)?;
/// let (mut renderer, mut frames) = (Renderer::new(), Vec::new());
/// for _ in 0..30 {
///     sim.step(2)?;
///     frames.push(renderer.render(&mut sim, 0..1, &Camera::new(320, 240))?);
/// }
/// # Ok::<(), tumble_view::Error>(())
/// ```
#[derive(Default)]
pub struct Renderer {
    pub(crate) cast: Cast,
    /// The pose of the frame in which the camera is given.
    pub(crate) carrier: (Vec3, Quat),
    gpu: Option<Gpu>,
    pipelines: Option<Pipelines>,
    pub(crate) stage: Option<Stage>,
    canvas: Option<Canvas>,
    #[cfg(not(target_arch = "wasm32"))]
    picture: Option<Picture>,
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

fn group_of<'a>(sim: &'a Simulation, envs: &Range<usize>) -> Result<&'a Group, Error> {
    let holds = |group: &&Group| group.envs().contains(&envs.start) && envs.end <= group.envs().end;
    let reason = || format!("it must be one or more of the {} that there are, all of one scene", sim.env_count());
    sim.groups().iter().find(holds).filter(|_| !envs.is_empty()).ok_or_else(|| Error::invalid("envs", envs, reason()))
}

fn draw_shapes(pass: &mut wgpu::RenderPass, stage: &Stage, pipeline: &wgpu::RenderPipeline, which: fn(&&Draw) -> bool) {
    pass.set_pipeline(pipeline);
    pass.set_vertex_buffer(0, stage.vertices.slice(..));
    pass.set_index_buffer(stage.indices.slice(..), wgpu::IndexFormat::Uint32);
    for draw in stage.draws.iter().filter(which) {
        pass.draw_indexed(draw.indices.clone(), 0, draw.instances.clone());
    }
}

fn draw_balls(pass: &mut wgpu::RenderPass, swarm: &Swarm, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(1, &swarm.group, &[]);
    pass.draw(0..4, 0..swarm.count);
}

/// All but fluids.
fn draw_swarms(pass: &mut wgpu::RenderPass, stage: &Stage, pipelines: &Solids) {
    for swarm in stage.swarms.iter().filter(|swarm| swarm.fluid_radius.is_none()) {
        let Some((skin, corners)) = &swarm.skin else {
            draw_balls(pass, swarm, &pipelines.balls);
            continue;
        };
        pass.set_pipeline(&pipelines.skins);
        pass.set_bind_group(1, &swarm.group, &[]);
        pass.set_index_buffer(skin.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..*corners, 0, 0..stage.grid.count);
    }
}

fn draw_screen(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, distances: &wgpu::BindGroup) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(1, distances, &[]);
    pass.draw(0..4, 0..1);
}

fn draw_all(
    encoder: &mut wgpu::CommandEncoder,
    (stage, pipelines, canvas): (&Stage, &Pipelines, &Canvas),
    target: &wgpu::TextureView,
) {
    let mut pass = canvas::begin(encoder, Some(&pipelines.shadows), None);
    pass.set_bind_group(0, &stage.group, &[]);
    let shapes = if stage.has_cutouts { &pipelines.cutouts_in_sun } else { &pipelines.in_sun.shapes };
    draw_shapes(&mut pass, stage, shapes, |draw| draw.casts_shadow);
    draw_swarms(&mut pass, stage, &pipelines.in_sun);
    drop(pass);

    if let Some(fluid) = &canvas.fluid {
        let fluids = stage.swarms.iter().filter(|swarm| swarm.fluid_radius.is_some());
        let mut pass = canvas::begin(encoder, Some(&fluid.depths), Some(canvas::zeroed(&fluid.thicknesses)));
        pass.set_bind_group(0, &stage.group, &[]);
        draw_shapes(&mut pass, stage, &pipelines.shapes_before_fluid, |draw| !draw.is_clear);
        fluids.clone().for_each(|swarm| draw_balls(&mut pass, swarm, &pipelines.fluid_thicknesses));
        drop(pass);
        let mut pass = canvas::begin(encoder, Some(&fluid.depths), Some(canvas::zeroed(&fluid.distances[0].0)));
        pass.set_bind_group(0, &stage.group, &[]);
        fluids.for_each(|swarm| draw_balls(&mut pass, swarm, &pipelines.fluid_distances));
        drop(pass);
        for way in [0, 1, 0, 1] {
            let mut pass = canvas::begin(encoder, None, Some(canvas::zeroed(&fluid.distances[1 - way].0)));
            pass.set_bind_group(0, &stage.group, &[]);
            draw_screen(&mut pass, &pipelines.fluid_smoothing[way], &fluid.distances[way].1);
        }
    }

    let mut pass = canvas.begin(encoder, target);
    pass.set_bind_group(0, &stage.group, &[]);
    pass.set_bind_group(2, &pipelines.shadow_group, &[]);
    draw_shapes(&mut pass, stage, &pipelines.seen.shapes, |draw| !draw.is_clear);
    draw_swarms(&mut pass, stage, &pipelines.seen);
    pass.set_pipeline(&pipelines.sky);
    pass.draw(0..4, 0..1);
    canvas.fluid.iter().for_each(|fluid| draw_screen(&mut pass, &pipelines.fluid_surface, &fluid.distances[0].1));
    draw_shapes(&mut pass, stage, &pipelines.clear_shapes, |draw| draw.is_clear);
}

impl Renderer {
    /// It compiles nothing until its first picture.
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits for the queued steps, and draws environments of one scene: a byte each of red, green and blue, row by row
    /// from the top left.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn render(&mut self, sim: &mut Simulation, envs: Range<usize>, camera: &Camera) -> Result<Vec<u8>, Error> {
        let (gpu, size) = (self.adopt(sim.gpu(), camera)?, [camera.width, camera.height]);
        sim.wait()?;
        let picture = renewed(&mut self.picture, |picture| picture.size == size, || Picture::new(&gpu, size))?;
        let target = picture.view.clone();
        self.draw(sim, envs, camera, &target)?;
        Ok(self.picture.as_ref().map_or(Ok(Vec::new()), |picture| picture.read(&gpu))?)
    }

    /// Queues the same picture into a texture of the camera's size, such as a window's. The view must have its
    /// texture's format. Nothing is read back, and nothing waits. It submits, so it is refused in a recording.
    pub fn draw(
        &mut self,
        sim: &mut Simulation,
        envs: Range<usize>,
        camera: &Camera,
        target: &wgpu::TextureView,
    ) -> Result<(), Error> {
        sim.check_not_recording()?;
        let (gpu, group) = (self.adopt(sim.gpu(), camera)?, group_of(sim, &envs)?);
        let (size, format) = ([target.texture().width(), target.texture().height()], target.texture().format());
        if size != [camera.width, camera.height] {
            return Err(Error::invalid("the target's size", size, "it must be the camera's"));
        }
        if self.pipelines.as_ref().is_some_and(|pipelines| pipelines.format != format) {
            (self.pipelines, self.stage, self.canvas) = (None, None, None);
        }
        let pipelines =
            renewed(&mut self.pipelines, |_| true, || gpu.catching(|| Pipelines::new(gpu.device(), format)))?;
        let (count, cast) = (envs.len() as u32, self.cast);
        let build = || Stage::new(&gpu, pipelines, group, count, cast);
        let stage = renewed(&mut self.stage, |stage| stage.shows(group, count, cast), build)?;
        let fluid_radius = stage.swarms.iter().filter_map(|swarm| swarm.fluid_radius).reduce(f32::max);
        let suits = |canvas: &Canvas| canvas.size == size && canvas.fluid.is_some() == fluid_radius.is_some();
        let build = || gpu.catching(|| Canvas::new(gpu.device(), pipelines, size, fluid_radius.is_some()));
        let canvas = renewed(&mut self.canvas, suits, build)?;

        let mut view =
            camera.shot(&group.scene().settings, &stage.grid).carried(self.carrier).view(group.scene(), &stage.grid);
        view.places = stage.places();
        (view.fluid_radius, view.encodes_srgb) = (fluid_radius.unwrap_or_default(), (!format.is_srgb()).into());
        gpu.queue().write_buffer(&pipelines.view, 0, bytemuck::bytes_of(&view));
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        if let Some(body) = camera.follow {
            group.scene().body(body)?;
            let slot = (envs.start - group.envs().start) * group.body_slots() + body.index();
            let start = (slot * size_of::<BodyState>()) as u64;
            encoder.copy_buffer_to_buffer(group.state_buffer(), start, &pipelines.view, 0, size_of::<Vec3>() as u64);
        }
        stage.pose(sim, envs)?;
        draw_all(&mut encoder, (stage, pipelines, canvas), target);
        gpu.catching(|| gpu.queue().submit([encoder.finish()]))?;
        Ok(())
    }

    /// Checks the camera, and forgets what was made on any other device.
    fn adopt(&mut self, gpu: &Gpu, camera: &Camera) -> Result<Gpu, Error> {
        camera.check(gpu.device().limits().max_texture_dimension_2d)?;
        if !self.gpu.as_ref().is_some_and(|known| known.is(gpu)) {
            *self = Self { cast: self.cast, carrier: self.carrier, gpu: Some(gpu.clone()), ..Self::default() };
        }
        Ok(gpu.clone())
    }
}

//! Balls on a floor that a whirlwind drives round, seen from above.

use crate::window::{Content, Outcome};
use std::time::Duration;
use tumble::glam::vec3;
use tumble::{Body, Collider, FixedStep, Gpu, Scene, Simulation, wgpu};

/// As in `swirl.wgsl`.
const RADIUS: f32 = 0.25;
const SIDE: u32 = 7;
const BALLS: u32 = SIDE * SIDE;

pub struct Swirl {
    sim: Simulation,
    clock: FixedStep,
    forces: wgpu::Buffer,
    frame: wgpu::Buffer,
    wind: (wgpu::ComputePipeline, wgpu::BindGroup),
    balls: (wgpu::RenderPipeline, wgpu::BindGroup),
}

impl Content for Swirl {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat, _: &dyn Fn(&str)) -> Outcome<Self> {
        let mut scene = Scene::new();
        scene.add_collider(Collider::plane());
        for ball in 0..BALLS {
            let position = vec3((ball % SIDE) as f32 - 3.2, RADIUS, (ball / SIDE) as f32 - 3.1);
            scene.add_body(Body::dynamic().position(position).mass(1.0).collider(Collider::ball(RADIUS)));
        }
        // With room for all the contacts that there can be, it never stalls for a frame.
        let gpu = Gpu::from_device(device.clone(), queue.clone())?;
        let mut sim = Simulation::builder(&scene, 1).contact_capacity(8 * BALLS as usize).build(&gpu)?;
        let mut clock = FixedStep::new();
        clock.snap(&mut sim)?;

        let buffer = |size, usage| {
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        };
        let forces = buffer(12 * u64::from(BALLS), wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        let frame = buffer(8, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let source = wgpu::ShaderSource::Wgsl([tumble::WGSL, include_str!("swirl.wgsl")].concat().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let wind = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let (entry_point, targets) = (None, &[Some(format.into())]);
        let balls = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState { module, entry_point, compilation_options: Default::default(), buffers: &[] },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: Default::default(),
                targets,
            }),
            multiview_mask: None,
            cache: None,
        });

        // These buffers stay where they are unless bodies are added, so they are bound once.
        let (states, previous) = (sim.groups()[0].state_buffer(), clock.previous_buffer(0).ok_or("there is no group")?);
        let bind = |layout, buffers: &[(u32, &wgpu::Buffer)]| {
            let entries = buffers
                .iter()
                .map(|&(binding, own)| wgpu::BindGroupEntry { binding, resource: own.as_entire_binding() });
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &Vec::from_iter(entries),
            })
        };
        let wind_group = bind(wind.get_bind_group_layout(0), &[(0, states), (1, &forces)]);
        let ball_group = bind(balls.get_bind_group_layout(0), &[(0, states), (2, previous), (3, &frame)]);
        Ok(Self { sim, clock, forces, frame, wind: (wind, wind_group), balls: (balls, ball_group) })
    }

    fn frame(&mut self, elapsed: Duration, target: &wgpu::TextureView) -> Outcome<String> {
        let mut encoder = self.sim.gpu().device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.wind.0);
        pass.set_bind_group(0, &self.wind.1, &[]);
        pass.dispatch_workgroups(BALLS.div_ceil(64), 1, 1);
        drop(pass);

        let mut recording = self.sim.record(&mut encoder)?;
        recording.set_force(.., .., &self.forces)?;
        self.clock.advance(&mut recording, elapsed)?;
        drop(recording);

        let aspect = target.texture().width() as f32 / target.texture().height() as f32;
        self.sim.gpu().queue().write_buffer(
            &self.frame,
            0,
            [self.clock.blend(), aspect].map(f32::to_ne_bytes).as_flattened(),
        );
        let colors = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colors)],
            ..Default::default()
        });
        pass.set_pipeline(&self.balls.0);
        pass.set_bind_group(0, &self.balls.1, &[]);
        pass.draw(0..4, 0..BALLS);
        drop(pass);
        self.sim.gpu().queue().submit([encoder.finish()]);
        Ok("Tumble, embedded".into())
    }

    /// The only readback, when the window has closed.
    fn summary(&mut self) -> Outcome<String> {
        let state = self.sim.read()?;
        let circling = state.bodies(0)?.iter().filter(|ball| ball.position.cross(ball.linear_velocity).y > 0.0).count();
        Ok(format!("{circling} of {BALLS} balls go with the wind after {} steps", self.sim.steps()))
    }
}

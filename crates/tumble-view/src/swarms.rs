//! Sets of particles: grains as balls, fluids as a surface over balls, and cloth and soft bodies as their skins.

use crate::pipelines::{Pipelines, bind};
use crate::stage::storage;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use tumble::wgpu::{BindGroup, Buffer, BufferUsages};
use tumble::{Error, Gpu, ParticleSetHandle, Query, Scene, Simulation};

const PARTICLE_BYTES: u64 = 32;

/// `Swarm` in `draw.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Look {
    color: [f32; 4],
    radius: f32,
    count: u32,
}

pub struct Swarm {
    set: ParticleSetHandle,
    /// In all the drawn environments.
    pub count: u32,
    pub fluid_radius: Option<f32>,
    /// The corners of its triangles, and their number.
    pub skin: Option<(Buffer, u32)>,
    particles: Buffer,
    pub group: BindGroup,
}

impl Swarm {
    pub fn all(gpu: &Gpu, pipelines: &Pipelines, scene: &Scene, envs: u32) -> Result<Vec<Self>, Error> {
        let swarm = |own: tumble::internal::Swarm| {
            let look = Look { color: own.color, radius: own.radius, count: own.count };
            let look = gpu.buffer_with("a look", bytemuck::bytes_of(&look), BufferUsages::UNIFORM)?;
            let particles =
                storage(gpu, "the drawn particles", u64::from(own.count) * u64::from(envs) * PARTICLE_BYTES)?;
            let skin = || gpu.buffer_with("a skin", bytemuck::cast_slice(&own.faces), BufferUsages::INDEX);
            Ok(Self {
                set: own.set,
                count: own.count * envs,
                fluid_radius: own.is_fluid.then_some(own.radius),
                skin: (!own.faces.is_empty()).then(skin).transpose()?.map(|skin| (skin, 3 * own.faces.len() as u32)),
                group: bind(gpu, &pipelines.swarm_layout, [&look, &particles])?,
                particles,
            })
        };
        tumble::internal::swarms(scene).into_iter().map(swarm).collect()
    }

    pub fn pose(&self, sim: &mut Simulation, envs: Range<usize>) -> Result<(), Error> {
        let target = self.particles.slice(..u64::from(self.count) * PARTICLE_BYTES);
        sim.query_into(envs, &Query::particles(self.set), target)
    }
}

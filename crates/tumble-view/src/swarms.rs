//! Sets of particles: grains as balls, fluids as a surface over balls, and cloth and soft bodies as their skins.

use crate::pipelines::{Pipelines, bind};
use crate::stage::storage;
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeMap;
use std::ops::Range;
use tumble::wgpu::{BindGroup, Buffer, BufferUsages};
use tumble::{Error, Gpu, ParticleKind, ParticleSet, ParticleSetHandle, Query, Scene, Simulation};

const PARTICLE_BYTES: u64 = 32;
/// A fluid's balls are this much larger than its particles, so that no gaps show between them.
const FLUID_SWELL: f32 = 1.6;
const SKINS: [[f32; 4]; 3] = [[0.8, 0.3, 0.4, 1.0], [0.45, 0.7, 0.45, 1.0], [0.6, 0.5, 0.85, 1.0]];
const SAND: [f32; 4] = [0.85, 0.72, 0.45, 1.0];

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

/// The faces that only one tetrahedron has.
fn boundary(tetrahedra: &[[u32; 4]]) -> Vec<[u32; 3]> {
    let mut uses = BTreeMap::new();
    for &[a, b, c, d] in tetrahedra {
        for mut face in [[a, b, c], [a, b, d], [a, c, d], [b, c, d]] {
            face.sort_unstable();
            *uses.entry(face).or_insert(0) += 1;
        }
    }
    uses.into_iter().filter_map(|(face, uses)| (uses == 1).then_some(face)).collect()
}

impl Swarm {
    pub fn all(gpu: &Gpu, pipelines: &Pipelines, scene: &Scene, envs: u32) -> Result<Vec<Self>, Error> {
        let swarm = |(number, (handle, set)): (usize, (_, &ParticleSet))| {
            let triangles = match &set.kind {
                ParticleKind::Cloth(cloth) => cloth.triangles.clone(),
                ParticleKind::Soft(solid) => boundary(&solid.tetrahedra),
                _ => Vec::new(),
            };
            let radius = set.radius(scene.particle_system(set.system)?.offsets(scene.settings.length_unit));
            let fluid_radius = (set.kind == ParticleKind::Fluid).then_some(FLUID_SWELL * radius);
            let color = if triangles.is_empty() { SAND } else { SKINS[number % SKINS.len()] };
            let look = Look { color, radius: fluid_radius.unwrap_or(radius), count: set.count() as u32 };
            let look = gpu.buffer_with("a look", bytemuck::bytes_of(&look), BufferUsages::UNIFORM)?;
            let particles = storage(gpu, "the drawn particles", set.count() as u64 * u64::from(envs) * PARTICLE_BYTES)?;
            let skin = || gpu.buffer_with("a skin", bytemuck::cast_slice(&triangles), BufferUsages::INDEX);
            Ok(Self {
                set: handle,
                count: set.count() as u32 * envs,
                fluid_radius,
                skin: (!triangles.is_empty()).then(skin).transpose()?.map(|skin| (skin, 3 * triangles.len() as u32)),
                group: bind(gpu, &pipelines.swarm_layout, [&look, &particles])?,
                particles,
            })
        };
        scene.particle_sets().filter(|(_, set)| set.count() > 0).enumerate().map(swarm).collect()
    }

    pub fn pose(&self, sim: &mut Simulation, envs: Range<usize>) -> Result<(), Error> {
        let target = self.particles.slice(..u64::from(self.count) * PARTICLE_BYTES);
        sim.query_into(envs, &Query::particles(self.set), target)
    }
}

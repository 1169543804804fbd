//! What is drawn of one scene, and the buffers that hold it.

use crate::camera::Subject;
use crate::meshes::{Triangles, dimensions};
use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use std::ops::Range;
use tumble::glam::{Quat, Vec3};
use tumble::wgpu::{Buffer, BufferUsages};
use tumble::{BodyHandle, BodyKind, Collider, ColliderHandle, Error, Gpu, ParticleKind, ParticleSetHandle};
use tumble::{Query, Scene, Shape, Simulation};

pub const PLACEMENT_BYTES: u64 = 48;
pub const PARTICLE_BYTES: u64 = 32;
/// Scenery that is larger than this many times all that moves is left out of the frame.
const LARGEST_SCENERY: f32 = 4.0;

const PALETTE: [[f32; 3]; 6] =
    [[0.92, 0.55, 0.2], [0.3, 0.58, 0.85], [0.42, 0.72, 0.4], [0.85, 0.36, 0.36], [0.62, 0.5, 0.82], [0.9, 0.78, 0.3]];
const SCENERY: [f32; 3] = [0.66, 0.67, 0.66];

/// As in `draw.wgsl`.
const AS_IT_IS: u32 = 0;
const SIZED: u32 = 1;
const ENDLESS: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Look {
    color: [f32; 4],
    /// For a collider, how it is sized. For a set of particles, the bits of their radius.
    form: u32,
}

/// Colliders that share a mesh.
pub struct Draw {
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub is_clear: bool,
    pub casts_shadow: bool,
}

pub struct Swarm {
    set: ParticleSetHandle,
    pub count: u32,
    pub particles: Buffer,
    pub look: Buffer,
}

pub struct Stage {
    scene: Scene,
    pub subject: Subject,
    colliders: Vec<ColliderHandle>,
    pub draws: Vec<Draw>,
    pub swarms: Vec<Swarm>,
    pub vertices: Buffer,
    pub indices: Buffer,
    pub placements: Buffer,
    pub looks: Buffer,
}

fn is_endless(collider: &Collider) -> bool {
    matches!(collider.shape, Shape::Plane { .. })
}

fn moves(scene: &Scene, body: Option<BodyHandle>) -> bool {
    body.and_then(|body| scene.body(body).ok()).is_some_and(|body| body.kind != BodyKind::Fixed)
}

fn look(scene: &Scene, body: Option<BodyHandle>, collider: &Collider) -> Look {
    let [red, green, blue] =
        body.filter(|_| moves(scene, body)).map_or(SCENERY, |body| PALETTE[body.index() % PALETTE.len()]);
    let color = collider.color.unwrap_or([red, green, blue, if collider.sensor { 0.25 } else { 1.0 }]);
    let form = if is_endless(collider) { ENDLESS } else { dimensions(&collider.shape).map_or(AS_IT_IS, |_| SIZED) };
    Look { color, form }
}

fn pose(scene: &Scene, body: Option<BodyHandle>, collider: &Collider) -> (Vec3, Quat) {
    let owner = body.and_then(|body| scene.body(body).ok());
    let (origin, turn) = owner.map_or((Vec3::ZERO, Quat::IDENTITY), |body| (body.position, body.rotation.normalize()));
    (origin + turn * collider.position, turn * collider.rotation.normalize())
}

fn around(points: impl IntoIterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    points.into_iter().map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}

/// What moves, the scenery of like size, and the nearest point of each plane.
fn subject(scene: &Scene) -> Subject {
    let (mut moving, mut scenery, mut planes) = (Vec::new(), Vec::new(), Vec::new());
    for (_, body, collider) in scene.colliders() {
        let (position, rotation) = pose(scene, body, collider);
        let corners = match (&collider.shape, dimensions(&collider.shape)) {
            (Shape::Plane { normal }, _) => {
                planes.push((position, rotation * normal.normalize()));
                continue;
            }
            (_, Some((size, radius))) => {
                let reach = Vec3::AXES.iter().map(|&axis| (rotation * (axis * size)).abs()).sum::<Vec3>() + radius;
                Some([position - reach, position + reach])
            }
            (shape, None) => {
                let mesh = Triangles::of(shape, scene.settings.planar).placed(shape, position, rotation);
                around(mesh.vertices.iter().map(|vertex| vertex.core))
            }
        };
        if moves(scene, body) { &mut moving } else { &mut scenery }.extend(corners);
    }
    let particles = scene
        .particle_sets()
        .flat_map(|(_, set)| set.points.iter().copied().chain(set.emitter.map(|emitter| emitter.position)));
    let core = around(moving.into_iter().flatten().chain(particles));
    let span = |[low, high]: [Vec3; 2]| low.distance(high);
    scenery.retain(|&bounds| core.is_none_or(|core| span(bounds) <= LARGEST_SCENERY * span(core)));
    let [low, high] = around(scenery.into_iter().chain(core).flatten()).unwrap_or_default();
    let middle = low.midpoint(high);
    let feet = planes.into_iter().map(|(point, normal)| middle - normal * normal.dot(middle - point));
    let [low, high] = around(feet.chain([low, high])).unwrap_or_default();
    let size = if scene.settings.planar { (high - low).truncate().length() } else { span([low, high]) };
    Subject { center: low.midpoint(high), radius: if size > 0.0 { 0.5 * size } else { scene.settings.length_unit } }
}

fn swarms(gpu: &Gpu, scene: &Scene) -> Result<Vec<Swarm>, Error> {
    let swarm = |(handle, set): (_, &tumble::ParticleSet)| {
        let color = match set.kind {
            ParticleKind::Fluid => [0.2, 0.5, 0.9, 1.0],
            ParticleKind::Granular => [0.85, 0.72, 0.45, 1.0],
            _ => [0.8, 0.3, 0.4, 1.0],
        };
        let radius = set.radius(scene.particle_system(set.system)?.offsets(scene.settings.length_unit));
        let look = Look { color, form: radius.to_bits() };
        Ok(Swarm {
            set: handle,
            count: set.count() as u32,
            particles: gpu.buffer("drawn particles", set.count() as u64 * PARTICLE_BYTES, BufferUsages::VERTEX)?,
            look: gpu.buffer_with("their look", bytemuck::bytes_of(&look), BufferUsages::VERTEX)?,
        })
    };
    scene.particle_sets().filter(|(_, set)| set.count() > 0).map(swarm).collect()
}

impl Stage {
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self, Error> {
        let (mut all, mut known, mut entries) = (Triangles::default(), HashMap::new(), Vec::new());
        for (handle, body, collider) in scene.colliders() {
            let (shape, look) = (&collider.shape, look(scene, body, collider));
            let key = (shape.name(), shape.identity(), is_endless(collider).then_some(handle));
            let mesh = known.entry(key).or_insert_with(|| {
                let start = all.indices.len() as u32;
                all.append(Triangles::of(shape, scene.settings.planar));
                start..all.indices.len() as u32
            });
            if look.color[3] > 0.0 {
                entries.push((look.color[3] < 1.0, mesh.clone(), handle, look));
            }
        }
        entries.sort_by_key(|(is_clear, mesh, ..)| (*is_clear, mesh.start));
        let mut draws = Vec::<Draw>::new();
        for run in entries.chunk_by(|a, b| a.0 == b.0 && a.1 == b.1) {
            let ((is_clear, indices, _, look), first) =
                (run[0].clone(), draws.last().map_or(0, |draw| draw.instances.end));
            let casts_shadow = !is_clear && look.form != ENDLESS;
            draws.push(Draw { indices, instances: first..first + run.len() as u32, is_clear, casts_shadow });
        }
        let (colliders, looks): (Vec<_>, Vec<Look>) =
            entries.into_iter().map(|(.., handle, look)| (handle, look)).unzip();
        Ok(Self {
            scene: scene.clone(),
            subject: subject(scene),
            draws,
            swarms: swarms(gpu, scene)?,
            vertices: gpu.buffer_with("drawn vertices", bytemuck::cast_slice(&all.vertices), BufferUsages::VERTEX)?,
            indices: gpu.buffer_with("drawn triangles", bytemuck::cast_slice(&all.indices), BufferUsages::INDEX)?,
            placements: gpu.buffer(
                "drawn colliders",
                colliders.len() as u64 * PLACEMENT_BYTES,
                BufferUsages::VERTEX,
            )?,
            looks: gpu.buffer_with("their looks", bytemuck::cast_slice(&looks), BufferUsages::VERTEX)?,
            colliders,
        })
    }

    /// Equal scenes may still have different handles.
    pub fn shows(&self, scene: &Scene) -> bool {
        let handles = |scene: &Scene| {
            (
                Vec::from_iter(scene.colliders().map(|entry| entry.0)),
                Vec::from_iter(scene.particle_sets().map(|entry| entry.0)),
            )
        };
        self.scene == *scene && handles(&self.scene) == handles(scene)
    }

    /// Has the simulation fill in where everything is in one environment.
    pub fn pose(&self, sim: &mut Simulation, env: usize) -> Result<(), Error> {
        if !self.colliders.is_empty() {
            let target = self.placements.slice(..self.colliders.len() as u64 * PLACEMENT_BYTES);
            sim.query_into(env, &Query::placements(self.colliders.clone()), target)?;
        }
        self.swarms.iter().try_for_each(|swarm| {
            let target = swarm.particles.slice(..u64::from(swarm.count) * PARTICLE_BYTES);
            sim.query_into(env, &Query::particles(swarm.set), target)
        })
    }
}

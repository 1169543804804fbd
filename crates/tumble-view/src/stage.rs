//! What is drawn of some environments of one scene, and the buffers that hold it.

use crate::framing::{Grid, Subject, upright};
use crate::meshes::{Triangles, dimensions};
use crate::pipelines::{Pipelines, bind};
use crate::swarms::Swarm;
use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use std::ops::Range;
use tumble::glam::{Quat, Vec3, Vec4};
use tumble::wgpu::{BindGroup, Buffer, BufferUsages};
use tumble::{BodyHandle, BodyKind, BodyState, ColliderHandle, Error, Gpu, Group, Scene, Shape};
use tumble::{Simulation, Visual};

const PLACEMENT_BYTES: u64 = 48;
const PALETTE: [[f32; 3]; 6] =
    [[0.92, 0.55, 0.2], [0.3, 0.58, 0.85], [0.42, 0.72, 0.4], [0.85, 0.36, 0.36], [0.62, 0.5, 0.82], [0.9, 0.78, 0.3]];
const SCENERY: [f32; 3] = [0.66, 0.67, 0.66];
const WATER: [f32; 4] = [0.15, 0.45, 0.7, 0.55];

/// As in `draw.wgsl`: what gives an item its pose, and its size.
const IN_WORLD: u32 = 0;
const ON_BODY: u32 = 1;
const AS_COLLIDER: u32 = 2;
const AS_GIVEN: u32 = 0;
const AS_SIMULATED: u32 = 1;
const ENDLESS: u32 = 2;

/// `Item` in `draw.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Item {
    rotation: Quat,
    /// With the radius. A plane has its normal here.
    size: Vec4,
    color: [f32; 4],
    position: Vec3,
    posing: u32,
    sizing: u32,
    /// The body's slot, or the place among the drawn colliders.
    source: u32,
    padding: [u32; 2],
}

/// Items that share a mesh.
pub struct Draw {
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub is_clear: bool,
    pub casts_shadow: bool,
}

pub struct Stage {
    scene: Scene,
    bare: bool,
    pub body_slots: u32,
    pub grid: Grid,
    pub colliders: Vec<ColliderHandle>,
    pub draws: Vec<Draw>,
    pub swarms: Vec<Swarm>,
    pub vertices: Buffer,
    pub indices: Buffer,
    placements: Buffer,
    /// A copy of the drawn environments' part of the state buffer, which may itself be too large to bind.
    pub states: Buffer,
    pub group: BindGroup,
}

pub fn moves(scene: &Scene, body: Option<BodyHandle>) -> bool {
    body.and_then(|body| scene.body(body).ok()).is_some_and(|body| body.kind != BodyKind::Fixed)
}

/// The colliders, the visuals, and the water's mean surface.
pub fn drawn(scene: &Scene) -> impl Iterator<Item = (Option<BodyHandle>, Option<ColliderHandle>, Visual)> {
    let colliders = scene.colliders().map(|(handle, body, collider)| (body, Some(handle), collider.clone().into()));
    let up = upright(&scene.settings) * Vec3::Y;
    let surface = |level| Visual::new(Shape::Plane { normal: up }).position(level * up).color(WATER);
    let water = scene.settings.water.map(|water| (None, None, surface(water.level)));
    colliders.chain(scene.all_visuals().map(|(body, visual)| (body, None, visual.clone()))).chain(water)
}

pub fn usual_color(scene: &Scene, body: Option<BodyHandle>, collider: Option<ColliderHandle>) -> [f32; 4] {
    let is_sensor = collider.is_some_and(|handle| scene.collider(handle).is_ok_and(|collider| collider.sensor));
    let [red, green, blue] =
        body.filter(|_| moves(scene, body)).map_or(SCENERY, |body| PALETTE[body.index() % PALETTE.len()]);
    [red, green, blue, if is_sensor { 0.25 } else { 1.0 }]
}

/// A buffer that a shader reads whole.
pub fn storage(gpu: &Gpu, label: &str, bytes: u64) -> Result<Buffer, Error> {
    let limit = gpu.device().limits().max_storage_buffer_binding_size;
    if bytes > limit {
        return Err(Error::Device(format!(
            "{label} need {bytes} bytes, and it binds {limit}; draw fewer environments"
        )));
    }
    gpu.buffer(label, bytes.max(size_of::<Item>() as u64), BufferUsages::STORAGE | BufferUsages::COPY_SRC)
}

impl Item {
    fn of(body: Option<BodyHandle>, collider: Option<usize>, visual: &Visual, color: [f32; 4]) -> Self {
        let (size, sizing) = match (&visual.shape, dimensions(&visual.shape)) {
            (Shape::Plane { normal }, _) => (normal.normalize().extend(0.0), ENDLESS),
            (_, Some((size, radius))) => (size.extend(radius), collider.map_or(AS_GIVEN, |_| AS_SIMULATED)),
            (_, None) => (Vec3::ONE.extend(0.0), AS_GIVEN),
        };
        let on_body = body.map_or((IN_WORLD, 0), |body| (ON_BODY, body.index() as u32));
        let (posing, source) = collider.map_or(on_body, |place| (AS_COLLIDER, place as u32));
        let (position, rotation) = (visual.position, visual.rotation.normalize());
        Self { rotation, size, color, position, posing, sizing, source, padding: [0; 2] }
    }
}

impl Stage {
    /// A `bare` one has every collider in its usual colour, and no visuals.
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, group: &Group, envs: u32, bare: bool) -> Result<Self, Error> {
        let (scene, mut all, mut known) = (group.scene(), Triangles::default(), HashMap::new());
        let (mut entries, mut colliders) = (Vec::new(), Vec::new());
        for (body, collider, visual) in drawn(scene).filter(|(_, collider, _)| !bare || collider.is_some()) {
            let color = visual.color.filter(|_| !bare).unwrap_or_else(|| usual_color(scene, body, collider));
            if color[3] == 0.0 {
                continue;
            }
            let (shape, item) = (&visual.shape, Item::of(body, collider.map(|_| colliders.len()), &visual, color));
            let key = (shape.name(), shape.identity(), (item.sizing == ENDLESS).then_some(entries.len()));
            let mesh = known.entry(key).or_insert_with(|| {
                let start = all.indices.len() as u32;
                all.append(Triangles::of(shape, scene.settings.planar));
                start..all.indices.len() as u32
            });
            entries.push((color[3] < 1.0, mesh.clone(), item));
            colliders.extend(collider);
        }
        entries.sort_by_key(|(is_clear, mesh, _)| (*is_clear, mesh.start));
        let buffer = |label, count: usize, each: u64| storage(gpu, label, count as u64 * u64::from(envs) * each);
        let placements = buffer("the drawn colliders", colliders.len(), PLACEMENT_BYTES)?;
        let states = buffer("the drawn bodies", group.body_slots(), size_of::<BodyState>() as u64)?;
        let items = storage(gpu, "the drawn shapes", (entries.len() * size_of::<Item>()) as u64)?;
        let described = Vec::from_iter(entries.iter().map(|(.., item)| *item));
        gpu.catching(|| gpu.queue().write_buffer(&items, 0, bytemuck::cast_slice(&described)))?;

        let mut draws = Vec::<Draw>::new();
        for run in entries.chunk_by(|a, b| a.0 == b.0 && a.1 == b.1) {
            let ((is_clear, indices, item), first) =
                (run[0].clone(), draws.last().map_or(0, |draw| draw.instances.end));
            let instances = first..first.saturating_add((run.len() as u32).saturating_mul(envs));
            draws.push(Draw { indices, instances, is_clear, casts_shadow: !is_clear && item.sizing != ENDLESS });
        }
        Ok(Self {
            scene: scene.clone(),
            bare,
            body_slots: group.body_slots() as u32,
            grid: Subject::of(scene).grid(envs),
            colliders,
            draws,
            swarms: Swarm::all(gpu, pipelines, scene, envs)?,
            vertices: gpu.buffer_with("drawn vertices", bytemuck::cast_slice(&all.vertices), BufferUsages::VERTEX)?,
            indices: gpu.buffer_with("drawn triangles", bytemuck::cast_slice(&all.indices), BufferUsages::INDEX)?,
            group: bind(gpu, &pipelines.stage_layout, [&pipelines.view, &items, &placements, &states])?,
            placements,
            states,
        })
    }

    pub fn shows(&self, group: &Group, envs: u32, bare: bool) -> bool {
        // Equal scenes may still have different handles.
        let (own, other) = (&self.scene, group.scene());
        (self.grid.count, self.bare, self.body_slots) == (envs, bare, group.body_slots() as u32)
            && own.bodies().map(|entry| entry.0).eq(other.bodies().map(|entry| entry.0))
            && own.colliders().map(|entry| entry.0).eq(other.colliders().map(|entry| entry.0))
            && own.particle_sets().map(|entry| entry.0).eq(other.particle_sets().map(|entry| entry.0))
            && own == other
    }

    /// Has the simulation fill in where its colliders and particles are.
    pub fn pose(&self, sim: &mut Simulation, envs: Range<usize>) -> Result<(), Error> {
        if !self.colliders.is_empty() {
            let target = self.placements.slice(..(envs.len() * self.colliders.len()) as u64 * PLACEMENT_BYTES);
            sim.query_into(envs.clone(), &tumble::internal::placements(self.colliders.clone()), target)?;
        }
        self.swarms.iter().try_for_each(|swarm| swarm.pose(sim, envs.clone()))
    }
}

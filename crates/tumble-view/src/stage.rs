//! What is drawn of some environments of one scene, and the buffers that hold it.

use crate::framing::{Grid, Subject};
use crate::pipelines::{Pipelines, bind};
use crate::sea;
use crate::swarms::Swarm;
use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use tumble::internal::{self, Prop, Triangles, dimensions, look};
use tumble::wgpu::{BindGroup, Buffer, BufferUsages};
use tumble::{BodyHandle, Drawn, Error, Gpu, Group, Scene, Shape, Simulation};

const PLACED_BYTES: u64 = 4 * look::PLACED_WORDS as u64;
/// An environment's lights come first, in the room of this many shapes.
const LIGHT_PLACES: u32 = look::MOST_LIGHTS * look::LIGHT_WORDS / look::PLACED_WORDS;

/// As in `draw.wgsl`: how an item's mesh gets its size.
const PRIMITIVE: u32 = 0;
const SCALED: u32 = 1;
const TERRAIN: u32 = 2;
const ENDLESS: u32 = 3;
const WATER: u32 = 4;
const DEEP_WATER: u32 = 5;

/// `Item` in `draw.wgsl`. It is drawn in the environments where its place holds its source, which is one of its variants.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Item {
    place: u32,
    source: u32,
    sizing: u32,
}

/// Items that share a mesh.
pub struct Draw {
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub is_clear: bool,
    pub casts_shadow: bool,
}

/// What is drawn of a scene.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cast {
    /// Every collider in its usual colour, and no visuals.
    pub bare: bool,
    /// One body, and nothing else.
    pub only: Option<BodyHandle>,
}

pub struct Stage {
    scene: Scene,
    cast: Cast,
    pub grid: Grid,
    props: Arc<[Prop]>,
    pub draws: Vec<Draw>,
    /// Whether some texture is not opaque.
    pub has_cutouts: bool,
    pub swarms: Vec<Swarm>,
    pub vertices: Buffer,
    pub indices: Buffer,
    placements: Buffer,
    pub group: BindGroup,
}

/// A buffer that a shader reads whole.
pub fn storage(gpu: &Gpu, label: &str, bytes: u64) -> Result<Buffer, Error> {
    let limit = gpu.device().limits().max_storage_buffer_binding_size;
    if bytes > limit {
        return Err(Error::Device(format!(
            "{label} need {bytes} bytes, and it binds {limit}; draw fewer environments"
        )));
    }
    gpu.buffer(label, bytes.max(PLACED_BYTES), BufferUsages::STORAGE | BufferUsages::COPY_SRC)
}

/// It starts with the first quad of each.
fn textures(scene: &Scene) -> Vec<u32> {
    let mut words = vec![0; scene.textures.len().next_multiple_of(4).max(4)];
    for (place, texture) in scene.textures.iter().enumerate() {
        words[place] = words.len() as u32 / 4;
        words.extend(internal::pack_texture(texture).as_flattened());
    }
    words
}

impl Stage {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, group: &Group, envs: u32, cast: Cast) -> Result<Self, Error> {
        let (scene, mut all, mut known) = (group.scene(), Triangles::default(), HashMap::new());
        let props =
            internal::props(scene, cast.bare).into_iter().filter(|own| cast.only.is_none() || own.body == cast.only);
        let (props, mut entries) = (Arc::<[Prop]>::from_iter(props), Vec::new());
        let visuals = (LIGHT_PLACES..)
            .zip(&*props)
            .flat_map(|(place, own)| own.choices.iter().flatten().map(move |visual| (place, own.drawn, visual)));
        for (source, (place, drawn, visual)) in (0..).zip(visuals) {
            let shape = &visual.shape;
            let sizing = match shape {
                _ if drawn == Drawn::Water => WATER,
                Shape::Plane { .. } => ENDLESS,
                Shape::HeightField(_) => TERRAIN,
                _ => dimensions(shape).map_or(SCALED, |_| PRIMITIVE),
            };
            let key = (shape.name(), shape.identity(), (sizing >= ENDLESS).then_some(source));
            let mesh = known.entry(key).or_insert_with(|| {
                let start = all.indices.len() as u32;
                let own = Triangles::of(shape, scene.settings.planar);
                all.append(if sizing == WATER { sea::divided(&own, scene.settings.planar, envs) } else { own });
                start..all.indices.len() as u32
            });
            entries.push((internal::opacity(scene, visual) < 1.0, mesh.clone(), Item { place, source, sizing }));
            entries
                .extend((sizing == WATER).then(|| (false, mesh.clone(), Item { place, source, sizing: DEEP_WATER })));
        }
        entries.sort_by_key(|(is_clear, mesh, _)| (*is_clear, mesh.start));
        let places = u64::from(LIGHT_PLACES) + props.len() as u64;
        let placements = storage(gpu, "the drawn shapes", places * u64::from(envs) * PLACED_BYTES)?;
        let filled = |label, bytes: &[u8]| {
            let buffer = storage(gpu, label, bytes.len() as u64)?;
            gpu.catching(|| gpu.queue().write_buffer(&buffer, 0, bytes)).map(|()| buffer)
        };
        let items = filled("the drawn meshes", bytemuck::cast_slice(&Vec::from_iter(entries.iter().map(|own| own.2))))?;
        let textures = filled("the textures", bytemuck::cast_slice(&textures(scene)))?;

        let mut draws = Vec::<Draw>::new();
        for run in entries.chunk_by(|a, b| a.0 == b.0 && a.1 == b.1) {
            let ((is_clear, indices, item), first) =
                (run[0].clone(), draws.last().map_or(0, |draw| draw.instances.end));
            let instances = first..first.saturating_add((run.len() as u32).saturating_mul(envs));
            draws.push(Draw { indices, instances, is_clear, casts_shadow: !is_clear && item.sizing < ENDLESS });
        }
        Ok(Self {
            scene: scene.clone(),
            cast,
            grid: Subject::of(scene).grid(envs),
            props,
            draws,
            has_cutouts: scene.textures.iter().any(|own| !own.is_opaque()),
            swarms: if cast.only.is_none() { Swarm::all(gpu, pipelines, scene, envs)? } else { Vec::new() },
            vertices: gpu.buffer_with("drawn vertices", bytemuck::cast_slice(&all.vertices), BufferUsages::VERTEX)?,
            indices: gpu.buffer_with("drawn triangles", bytemuck::cast_slice(&all.indices), BufferUsages::INDEX)?,
            group: bind(gpu, &pipelines.stage_layout, [&pipelines.view, &items, &placements, &placements, &textures])?,
            placements,
        })
    }

    pub fn shows(&self, group: &Group, envs: u32, cast: Cast) -> bool {
        // Equal scenes may still have different handles.
        let (own, other) = (&self.scene, group.scene());
        (self.grid.count, self.cast) == (envs, cast)
            && own.bodies().map(|entry| entry.0).eq(other.bodies().map(|entry| entry.0))
            && own.colliders().map(|entry| entry.0).eq(other.colliders().map(|entry| entry.0))
            && own.particle_sets().map(|entry| entry.0).eq(other.particle_sets().map(|entry| entry.0))
            && own == other
    }

    /// The places in an environment's row of lights and shapes.
    pub fn places(&self) -> u32 {
        LIGHT_PLACES + self.props.len() as u32
    }

    /// Has the simulation fill in where its lights, shapes and particles are.
    pub fn pose(&self, sim: &mut Simulation, envs: Range<usize>) -> Result<(), Error> {
        sim.query_into(envs.clone(), &internal::placements(self.props.clone()), self.placements.slice(..))?;
        self.swarms.iter().try_for_each(|swarm| swarm.pose(sim, envs.clone()))
    }
}

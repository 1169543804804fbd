//! Decides whether a scene's step is written out for it alone, and lists the pairs that such a kernel tests.

use super::segments::Trees;
use crate::Collider;
use crate::layout::config::Config;
use crate::pack::geometry::{CUBOID, PLANE, ROUNDED};
use crate::pack::topology::SlottedScene;
use crate::{Gpu, Shape};
use tumble_shaders::contract::multibody::IS_OTHER;
use tumble_shaders::contract::{CandidateRecord, DedicatedRecord};
use tumble_shaders::{BlockLayout, Features, Mapping, Unrolled};

/// Compiling takes about a second for each ten segments.
const MOST_SEGMENTS: u32 = 96;
/// A collider's candidates are a mask of two words, with a bit for each collider.
const MOST_COLLIDERS: u32 = 64;
/// Each quad of a block that is kept in private memory costs code to copy it in and out.
const MOST_CACHED_QUADS: u32 = 256;
const MOST_CACHED_BLOCKS: u32 = 12;
/// Each dedicated block has its own code. With an ant's 25 blocks, a step is a fifth faster, but compiling takes a
/// third longer.
const MOST_DEDICATED_BLOCKS: u32 = 16;

pub struct Candidates {
    /// One for each collider.
    quads: Vec<CandidateRecord>,
    pub pairs: u32,
    /// One for each point that could touch.
    points: Vec<DedicatedRecord>,
    /// Whether every pair is so cheap to collide that it needs no culling.
    is_simple: bool,
    meets: [bool; 3],
}

/// Whether the driver and the mapping suit an unrolled kernel. Mesa 22 would cut its loops short, and takes many
/// minutes to compile its private arrays.
fn driver_unrolls(gpu: &Gpu, config: &Config) -> bool {
    gpu.tailors_to_cpu(config.mapping) && gpu.loop_budget().is_none() && config.mapping == Mapping::Fused { lanes: 1 }
}

fn may_unroll(gpu: &Gpu, config: &Config) -> bool {
    let is_plain = !config.features.has_parts() && !config.features.cables;
    driver_unrolls(gpu, config) && config.collider_slots <= MOST_COLLIDERS && is_plain
}

/// The sizes of the rigid model's unrolled kernel, if articulations with so many segments can have one.
pub fn of_articulations(gpu: &Gpu, config: &Config, segments: u32) -> Option<Unrolled> {
    let suits = !config.features.mujoco && driver_unrolls(gpu, config) && (1..=MOST_SEGMENTS).contains(&segments);
    suits.then(|| Unrolled::of_trees(segments))
}

/// The most quads of candidates, and entries in a block.
pub fn most_needed(gpu: &Gpu, config: &Config) -> (u32, u32) {
    if may_unroll(gpu, config) { (config.collider_slots + MOST_DEDICATED_BLOCKS, MOST_SEGMENTS) } else { (0, 0) }
}

impl Candidates {
    /// Lists the candidate pairs, if the step may be unrolled. It also marks the segments that their contacts can
    /// reach.
    pub fn of(gpu: &Gpu, slotted: SlottedScene, trees: &mut Trees) -> Option<Self> {
        if !may_unroll(gpu, slotted.config) {
            return None;
        }
        let slots = 0..slotted.config.collider_slots;
        // The kernel is written out for each collider's kind of shape.
        let keeps_kind =
            |own: &&Collider| own.variants().iter().all(|variant| variant.shape.name() == own.shape.name());
        let shapes = slots
            .clone()
            .map(|slot| Some(&slotted.collider(slot).filter(keeps_kind)?.shape))
            .collect::<Option<Vec<_>>>()?;
        let kinds = Vec::from_iter(shapes.iter().map(|shape| slotted.atlas.geometry(shape).shape));
        let quads = slots.map(|slot| CandidateRecord {
            link: trees.link(slotted.parent(slot)) as u32,
            shape: kinds[slot as usize],
            others: [0; 2],
        });
        let (list, mut own) = (
            slotted.candidates().0,
            Self { quads: quads.collect(), pairs: 0, points: Vec::new(), is_simple: true, meets: [false; 3] },
        );
        for owner in 0..shapes.len() {
            for other in list[list[owner] as usize..list[owner + 1] as usize].iter().map(|&other| other as usize) {
                if kinds[owner] == PLANE {
                    return None;
                }
                own.quads[owner].others[other / 32] |= 1 << (other % 32);
                own.quads[other].shape |= IS_OTHER;
                own.pairs += 1;
                let balls = [owner, other].iter().any(|&slot| matches!(shapes[slot], Shape::Ball { .. }));
                let pair = [kinds[owner], kinds[other]];
                let is_rounded = matches!(pair, [ROUNDED, ROUNDED | PLANE]);
                let (first, count) = (own.points.len() as u32, if balls { 1 } else { 4 - 2 * u32::from(is_rounded) });
                own.points.extend((0..count).map(|_| DedicatedRecord {
                    owner: owner as u32,
                    other: other as u32,
                    first,
                    end: first + count,
                }));
                own.is_simple &= is_rounded || pair == [CUBOID, PLANE];
                if pair.iter().all(|kind| [ROUNDED, CUBOID].contains(kind)) {
                    own.meets[pair.iter().filter(|&&kind| kind == CUBOID).count()] = true;
                }
                [owner, other].into_iter().for_each(|slot| trees.include(slotted.parent(slot as u32)));
            }
        }
        Some(own)
    }

    /// `sizes` counts the segments, the axes, the freedoms on all paths, and those that blocks can reach.
    pub fn unrolled(&self, features: Features, sizes: [u32; 4], attachments: u32) -> Option<Unrolled> {
        // An array cannot be empty.
        let [segments, axes, paths, entries] = sizes.map(|size| size.max(1));
        let blocks = self.points.len() as u32 + 2 * attachments;
        let dedicated = self.is_simple && attachments == 0 && (1..=MOST_DEDICATED_BLOCKS).contains(&blocks);
        let room = MOST_CACHED_BLOCKS.min(MOST_CACHED_QUADS / BlockLayout::of(features).unrolled_quads(entries));
        let cached_blocks = if dedicated { blocks } else { blocks.min(room).max(1) };
        let (colliders, meets) = ((self.quads.len() as u32).max(1), self.meets);
        (segments <= MOST_SEGMENTS).then_some(Unrolled {
            segments,
            axes,
            paths,
            entries,
            colliders,
            cached_blocks,
            dedicated,
            meets,
        })
    }

    /// The colliders, and then any dedicated blocks.
    pub fn into_quads(self, unrolled: Unrolled) -> Vec<[u32; 4]> {
        [bytemuck::cast_slice(&self.quads), if unrolled.dedicated { bytemuck::cast_slice(&self.points) } else { &[] }]
            .concat()
    }
}

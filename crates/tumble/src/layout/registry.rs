//! The registry of per-environment buffers. Allocation, addressing, growth, reset, snapshots and copies all follow
//! from it.

use crate::layout::config::{Capacity, Config};
use crate::layout::hierarchies;
use std::ops::Range;
use tumble_shaders::contract::ClearedRegion;
use tumble_shaders::contract::space;
use tumble_shaders::{Arena, COLOURS, Region, SORT_RUN, Variant, WORD_HEADER};

/// How long a region's contents matter.
#[derive(Clone, Copy, PartialEq)]
enum Life {
    Step,
    /// Zero between steps, unless a fault struck.
    Sum,
    /// The contents affect only speed. They survive growth, but any environment's would do.
    Hint,
    /// Part of a snapshot, and zeroed by a reset.
    Episode,
    /// Part of a snapshot. A reset keeps it, or derives it anew.
    Lasting,
}

struct Entry {
    region: Region,
    items: u64,
    quads: Range<u64>,
    life: Life,
}

/// What the sizes of regions depend on beyond a group's configuration. Packing a scene finds these.
#[derive(Clone, Copy)]
pub struct Counts {
    /// The quads of the topology, which lie before the parameters.
    pub topology_quads: u32,
    pub moving_colliders: u32,
    /// The segments of the rigid model's articulations.
    pub segments: u32,
    pub cable_points: u32,
    /// In MuJoCo's model: the scratch quads of an environment, and those of each contact slot.
    pub work_quads: u32,
    pub block_quads: u32,
}

/// Where each region lies within one environment's share of its arena.
pub struct Layout {
    pub room: Capacity,
    pub tile: u64,
    config: Config,
    topology_quads: u64,
    entries: Vec<Entry>,
    quads: [u64; 4],
}

/// One array of what makes up an environment, as `shaders/jobs/transfer.wgsl` moves it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    pub name: &'static str,
    pub space: u32,
    pub region: u32,
    pub items: u32,
    /// Quads an item.
    pub quads: u32,
}

impl Section {
    pub fn words(&self) -> usize {
        4 * self.items as usize * self.quads as usize
    }
}

/// The items of a region, and how long they matter.
fn demand(region: Region, config: &Config, counts: Counts, variant: Variant, room: Capacity) -> (u64, Life) {
    let [moving, segments, joints] = [counts.moving_colliders, counts.segments, config.joint_slots].map(u64::from);
    let (bodies, colliders) = (u64::from(config.body_slots) + 1, u64::from(config.collider_slots));
    let (fixed, contacts, observed) = (colliders - moving, u64::from(room.contacts), config.observed);
    let only_if = |wanted: bool, items| if wanted { items } else { 0 };
    let if_wide = |items| only_if(variant.is_wide(), items);
    let mujoco = config.features.mujoco;
    let if_coloured = |items| only_if(variant.coloured() && !mujoco, items);
    let if_trees = |items| only_if(config.features.articulations && !mujoco, items);
    let sort_runs = moving.max(fixed).div_ceil(SORT_RUN.into());
    let (sizes, features) = (config.particles, config.features);
    let [particles, cells, entries] = [sizes.count, sizes.cells, sizes.list_entries].map(u64::from);
    let faces = u64::from(config.colliding_faces());
    let if_particles = |items| only_if(particles > 0, items);
    match region {
        Region::Settings => (1, Life::Lasting),
        Region::BodyTable | Region::Bodies | Region::Starts | Region::Nodes => (bodies, Life::Lasting),
        Region::ColliderTable | Region::Boxes => (colliders, Life::Lasting),
        Region::Forces | Region::Torques => (bodies, Life::Episode),
        Region::JointTable | Region::JointStates => (joints, Life::Lasting),
        Region::JointWork => (joints, Life::Step),
        Region::Segments => (segments, Life::Step),
        Region::ChainLinks => (if_trees(contacts), Life::Step),
        Region::Chains => (if_trees(segments + 1), Life::Step),
        Region::Claims => (if_trees(bodies), Life::Step),
        Region::FixedBvh => (if_wide(hierarchies::broadphase_nodes(fixed)), Life::Hint),
        Region::MovingBvh => (if_wide(hierarchies::broadphase_nodes(moving)), Life::Step),
        Region::Contacts => (contacts, Life::Lasting),
        Region::Accelerations => (only_if(observed.accelerations || observed.events, bodies), Life::Episode),
        Region::Touches => (only_if(observed.contacts, contacts), Life::Lasting),
        Region::Events => (only_if(observed.events, config.most_events(room).into()), Life::Lasting),
        Region::Totals => (only_if(observed.contacts, contacts), Life::Step),
        Region::Found | Region::Stash => (contacts, Life::Step),
        Region::Unsorted => (if_wide(contacts), Life::Step),
        Region::Counters => (4, Life::Episode),
        Region::Awaited => (1, Life::Step),
        Region::TouchCount => (only_if(observed.contacts, 1), Life::Episode),
        Region::EventCounts => (only_if(observed.events, 2), Life::Episode),
        Region::BvhOrder => (if_wide(colliders), Life::Hint),
        Region::Overflow => (only_if(variant.overflows() && !mujoco, bodies), Life::Sum),
        Region::NodeColours => (if_coloured(bodies), Life::Step),
        Region::ListCounts => (2 * (u64::from(COLOURS) + 2), Life::Step),
        Region::Lists if variant.packs_contacts() => (0, Life::Step),
        Region::Lists => (contacts + if_coloured(u64::from(COLOURS) * bodies + contacts), Life::Step),
        Region::Buckets => (config.buckets().into(), Life::Step),
        Region::Census => (only_if(config.buckets() > 0, 2), Life::Sum),
        Region::Impacts => (only_if(variant.packs_contacts() && features.restitution, contacts), Life::Step),
        Region::PairStarts => (only_if(variant.coloured(), colliders + 1), Life::Step),
        Region::SortItems => (if_wide(moving.max(fixed)), Life::Step),
        Region::SortCounts => (if_wide(sort_runs), Life::Step),
        Region::ScanTotals => {
            (if_wide(hierarchies::scan_totals((colliders + 1).max(16 * sort_runs).max(cells + 1))), Life::Step)
        }
        Region::SystemTable => (sizes.systems.into(), Life::Lasting),
        Region::SetTable => (sizes.sets.into(), Life::Lasting),
        Region::ParticleStates => (particles, Life::Lasting),
        Region::ParticleForces => (only_if(features.particle_loads, particles), Life::Lasting),
        Region::Shears => (only_if(features.grains, particles), Life::Lasting),
        Region::Pins => (only_if(features.pins_vary, particles), Life::Episode),
        Region::Lifetimes => (only_if(features.lifetimes_run, particles), Life::Episode),
        Region::FaceImpulses => (faces, Life::Episode),
        Region::FacePoints => (faces, Life::Step),
        Region::CornerLoads => (only_if(faces > 0, particles), Life::Step),
        Region::Walls => (particles + faces, Life::Step),
        Region::Flows => (sizes.sets.into(), Life::Episode),
        Region::Carriers => (if_particles(bodies), Life::Episode),
        Region::CarrierSums => (if_particles(bodies), Life::Sum),
        Region::Motions | Region::Pushes | Region::Places | Region::Stresses => (particles, Life::Step),
        Region::CellKeys | Region::CellMembers => (particles, Life::Step),
        Region::Neighbours => (particles * entries / 2, Life::Step),
        Region::Mutual => (particles * entries, Life::Step),
        Region::Surroundings => (if_particles(hierarchies::query_quads(config)), Life::Step),
        Region::Cells => (if_particles(cells + 1), Life::Step),
        Region::Ranks => (only_if(features.deformables, particles), Life::Step),
        Region::Capped => (if_particles(1), Life::Step),
        Region::RestTable => (only_if(features.has_rest(), bodies), Life::Lasting),
        Region::Histories | Region::Marks => (only_if(features.has_rest(), bodies), Life::Episode),
        Region::RestFlags => (only_if(features.has_rest(), 1), Life::Episode),
        Region::Sets => (only_if(features.has_rest(), bodies), Life::Step),
        Region::Clusters => (only_if(features.merging, bodies), Life::Episode),
        Region::ClusterSums => (only_if(features.merging, bodies), Life::Step),
        Region::ClusterLoads => (only_if(features.merging, bodies), Life::Sum),
        Region::MediaTable => (only_if(features.has_media(), 1), Life::Lasting),
        Region::RoleTable => (only_if(features.has_media(), colliders), Life::Lasting),
        Region::WavePhase => (only_if(features.water, 1), Life::Episode),
        Region::AddedMasses => (only_if(features.added_mass, bodies), Life::Lasting),
        Region::StartForceTable => (only_if(features.start_forces, bodies), Life::Lasting),
        Region::SoftColliders => (only_if(mujoco, colliders), Life::Lasting),
        Region::SoftJoints | Region::AxisWeights => (only_if(mujoco, joints), Life::Lasting),
        Region::SoftPairs => (config.contact_pairs.into(), Life::Lasting),
        Region::BodyWeights => (only_if(mujoco, bodies), Life::Lasting),
        Region::AxisImpulses => (only_if(mujoco, joints), Life::Episode),
        Region::MinEfforts => (only_if(features.min_efforts, joints), Life::Lasting),
        Region::MotorTable => (only_if(features.motor_dynamics, joints), Life::Lasting),
        Region::MotorStates => (only_if(features.motor_dynamics, joints), Life::Episode),
        Region::ContactTracks => (config.tracks.quads.into(), Life::Episode),
        Region::VariantChoices => (only_if(features.variants, colliders), Life::Lasting),
        Region::ColliderColors => (only_if(features.looks_vary, colliders), Life::Lasting),
        Region::BodyColors => (only_if(features.looks_vary, bodies), Life::Lasting),
        Region::MaterialLooks => (only_if(features.looks_vary, config.listed.materials.into()), Life::Lasting),
        Region::LightLooks => (only_if(features.looks_vary, config.listed.lights.into()), Life::Lasting),
        Region::CameraLooks => (only_if(features.looks_vary, config.listed.cameras.into()), Life::Lasting),
        Region::EffectorTargets => (config.listed.effectors.into(), Life::Episode),
        Region::CharacterTable => (only_if(features.characters, bodies), Life::Lasting),
        Region::Characters => (only_if(features.characters, bodies), Life::Episode),
        Region::VelocityResiduals => (only_if(features.leapfrog, bodies), Life::Episode),
        Region::AxisStarts => (only_if(features.continuous_links, joints), Life::Step),
        Region::CableWork => (counts.cable_points.into(), Life::Step),
        Region::Strikes => (only_if(features.restitution && !mujoco, bodies + 4), Life::Sum),
        Region::MultibodyWork => (u64::from(counts.work_quads) + contacts * u64::from(counts.block_quads), Life::Step),
    }
}

impl Layout {
    pub fn new(config: &Config, counts: Counts, room: Capacity) -> Self {
        let variant = Variant::new(config.mapping, config.features);
        let mut quads = [0; 4];
        let place = |&region: &Region| {
            let (items, life) = demand(region, config, counts, variant, room);
            let end = &mut quads[region.arena() as usize];
            let start = *end;
            *end += items * u64::from(region.quads(config.features));
            Entry { region, items, quads: start..*end, life }
        };
        let entries = Region::ALL.iter().map(place).collect();
        quads[Arena::Scratch as usize] = quads[Arena::Scratch as usize].max(hierarchies::query_quads(config));
        Self {
            room,
            tile: variant.tile().into(),
            config: *config,
            topology_quads: counts.topology_quads.into(),
            entries,
            quads,
        }
    }

    /// Everything that a snapshot holds.
    pub fn sections(&self) -> Vec<Section> {
        let public = [("STATES", space::STATES, self.config.body_slots, 4), ("STATUS", space::STATUSES, 1, 1)];
        let public = public.map(|(name, space, items, quads)| Section { name, space, region: 0, items, quads });
        let saved = self.entries.iter().filter(|entry| matches!(entry.life, Life::Episode | Life::Lasting));
        let private = saved.map(|&Entry { region, items, .. }| Section {
            name: region.constant(),
            space: region.arena() as u32,
            region: region as u32,
            items: items as u32,
            quads: region.quads(self.config.features),
        });
        public.into_iter().chain(private).filter(|section| section.items > 0).collect()
    }

    /// What a reset zeroes. None of it depends on the capacity.
    pub fn cleared(&self) -> Vec<u32> {
        self.filled(&[Life::Episode, Life::Sum], 0)
    }

    /// The regions that a step must write before it reads them. They are filled with a word that is a NaN as a float,
    /// and far out of range as a count or an index.
    pub fn poisoned(&self) -> Vec<u32> {
        self.filled(&[Life::Step], 0x7fff_dead)
    }

    /// The input of `clear_regions`: a count, and then a record for each region that has one of these lives.
    fn filled(&self, lives: &[Life], word: u32) -> Vec<u32> {
        let chosen = self.entries.iter().filter(|entry| lives.contains(&entry.life) && entry.items > 0);
        let records = Vec::from_iter(chosen.map(|Entry { region, quads, .. }| {
            let quads = (quads.end - quads.start) as u32;
            ClearedRegion { region: *region as u32, space: region.arena() as u32, quads, word }
        }));
        [&[records.len() as u32], bytemuck::cast_slice(&records)].concat()
    }

    /// The bytes at the start of an arena that belong to no environment.
    pub fn header_bytes(&self, arena: Arena) -> u64 {
        match arena {
            Arena::Tables => 16 * (self.topology_quads + self.quads[arena as usize] - self.stride(arena)),
            Arena::Words => 4 * u64::from(WORD_HEADER),
            Arena::Kept | Arena::Scratch => 0,
        }
    }

    /// The quads from one environment to the next. It is 0 for parameters that all environments share.
    pub fn stride(&self, arena: Arena) -> u64 {
        if arena == Arena::Tables && !self.config.varied { 0 } else { self.quads[arena as usize] }
    }

    pub fn tile_bytes(&self, arena: Arena) -> u64 {
        self.stride(arena) * self.tile * arena.quad_bytes()
    }

    pub fn start(&self, region: Region) -> u32 {
        self.entries[region as usize].quads.start as u32
    }

    /// The shaders' `regions` table.
    pub fn starts(&self) -> Vec<[u32; 4]> {
        Region::ALL.iter().map(|&region| [self.start(region), 0, 0, 0]).collect()
    }

    /// What to copy within a tile to carry an arena over to a roomier layout: source bytes, and where they go.
    pub fn moves_to(&self, roomier: &Self, arena: Arena) -> Vec<(Range<u64>, u64)> {
        let scale = self.tile * arena.quad_bytes();
        let mut moves: Vec<(Range<u64>, u64)> = Vec::new();
        for (old, new) in self.entries.iter().zip(&roomier.entries) {
            if old.life == Life::Step || old.region.arena() != arena || old.quads.is_empty() || self.stride(arena) == 0
            {
                continue;
            }
            let (from, to) = (old.quads.start * scale..old.quads.end * scale, new.quads.start * scale);
            match moves.last_mut() {
                Some((last, last_to)) if last.end == from.start && *last_to + (last.end - last.start) == to => {
                    last.end = from.end
                }
                _ => moves.push((from, to)),
            }
        }
        moves
    }
}

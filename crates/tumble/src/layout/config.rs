//! What a group's buffers and pipelines are made for. Changing any of it rebuilds them.

use crate::layout::observed::Observed;
use tumble_scene::{FrictionModel, Scene};
use tumble_shaders::contract::domains::GRIDS;
use tumble_shaders::{COLOURS, Features, Mapping, Variant};

/// Few of the cubes that hold bodies then share a domain.
const BODIES_A_DOMAIN: u32 = 256;

/// Which bodies may have another kind than the scene gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinds {
    AsDescribed,
    MoversVary,
    AllVary,
}

/// How much room and how many substeps a scene's particles get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParticleSizes {
    pub count: u32,
    pub systems: u32,
    pub sets: u32,
    /// The triangles of all cloth.
    pub faces: u32,
    pub has_emitters: bool,
    /// The cells of the hashed grid, which are a power of two.
    pub cells: u32,
    pub list_entries: u32,
    /// The rounds in each of the bodies' substeps.
    pub rounds: u32,
    pub round_substeps: u32,
}

impl ParticleSizes {
    /// What one cell along Y, and one along Z, add to a cell's hash key. Cells above each other stay near in memory,
    /// slabs are spread by the golden ratio, and no two of the nine runs of cells around a particle share a key.
    pub fn cell_steps(self, planar: bool) -> [u32; 2] {
        let cells = i64::from(self.cells.max(128));
        let golden = (0.618_034 * cells as f64) as i64;
        let along_y = if planar { golden } else { (6.0 * (cells as f64).cbrt()) as i64 | 1 };
        let is_apart = |along_z: &i64| {
            let mut keys = (0..25).filter(|&at| at != 12).map(|at| (at % 5 - 2) * along_y + (at / 5 - 2) * along_z);
            keys.all(|key| (key + 2).rem_euclid(cells) > 4)
        };
        [along_y as u32, (golden..golden + cells).find(is_apart).unwrap_or(golden) as u32]
    }
}

/// The contact sensors that every step keeps track of, and the quads that they need in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tracks {
    pub count: u32,
    pub quads: u32,
}

/// The lengths of the scene's lists whose items have a place in each environment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ListedCounts {
    pub effectors: u32,
    pub materials: u32,
    pub lights: u32,
    pub cameras: u32,
}

impl ListedCounts {
    pub fn of(scene: &Scene) -> Self {
        let lengths = [scene.effectors.len(), scene.materials.len(), scene.lights.len(), scene.cameras.len()];
        let [effectors, materials, lights, cameras] = lengths.map(|length| length as u32);
        Self { effectors, materials, lights, cameras }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub mapping: Mapping,
    pub features: Features,
    /// The body slots, not counting the world's.
    pub body_slots: u32,
    pub collider_slots: u32,
    pub joint_slots: u32,
    /// The number of the scene's contact pairs in MuJoCo's contact model, and otherwise 0.
    pub contact_pairs: u32,
    pub tracks: Tracks,
    pub listed: ListedCounts,
    pub substeps: u32,
    pub particles: ParticleSizes,
    /// Whether each environment has parameters of its own.
    pub varied: bool,
    pub kinds: Kinds,
    pub observed: Observed,
}

impl Config {
    /// Whether steps work out what joints carry. A sleeping joint keeps its last force, and it may be observed only
    /// later.
    pub fn records_joint_forces(&self) -> bool {
        self.observed.joint_forces || (self.features.sleeping && self.features.has_joints())
    }

    /// With those that only the kernels of a step have.
    pub fn features_of_step(&self, friction: FrictionModel) -> Features {
        let reactions = self.features.mujoco && self.records_joint_forces();
        Features { simplified_friction: friction == FrictionModel::Simplified, reactions, ..self.features }
    }

    /// The faces of cloth that have contacts of their own.
    pub fn colliding_faces(&self) -> u32 {
        if self.features.has_face_contacts() { self.particles.faces } else { 0 }
    }

    /// The domains in each grid of `shaders/colouring/domains.wgsl`, if an environment may be large enough to need any.
    pub fn domains(&self) -> u32 {
        let is_large = self.body_slots > Variant::new(self.mapping, self.features).most_undivided();
        if is_large && !self.features.mujoco { self.body_slots.div_ceil(BODIES_A_DOMAIN) } else { 0 }
    }

    /// The buckets that contacts are sorted into, or 0 if they are appended to their lists.
    pub fn buckets(&self) -> u32 {
        let are_sorted = self.domains() > 0 || Variant::new(self.mapping, self.features).packs_contacts();
        if are_sorted { (COLOURS + 1) * (1 + GRIDS * self.domains()) } else { 0 }
    }

    /// The events that an environment may hold after a step.
    pub fn most_events(&self, room: Capacity) -> u32 {
        room.events.saturating_add(2 * room.contacts + self.breakable_joints())
    }

    pub fn breakable_joints(&self) -> u32 {
        if self.features.breakable { self.joint_slots } else { 0 }
    }

    pub fn is_fused(&self) -> bool {
        matches!(self.mapping, Mapping::Fused { .. })
    }
}

/// What grows by itself in each environment: contact slots, and the events that may wait to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capacity {
    pub contacts: u32,
    pub events: u32,
}

impl Capacity {
    pub fn max(self, other: Self) -> Self {
        Self { contacts: self.contacts.max(other.contacts), events: self.events.max(other.events) }
    }

    pub fn holds(self, needed: Self) -> bool {
        self.max(needed) == self
    }
}

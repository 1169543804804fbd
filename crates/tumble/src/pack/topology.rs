//! Packs what all of a group's environments share, as `shaders/common/tables.wgsl` reads it: a record for each
//! collider slot, each body's first collider, the broadphase's list, the thresholds of events, the exceptions, the tracks, the end effectors, the
//! particles, the model in joint space and the joints.

use crate::Gpu;
use crate::device::pipelines::Known;
use crate::layout::config::{Config, Kinds};
use crate::layout::constants::NONE;
use crate::layout::registry::Counts;
use crate::pack::atlas::Atlas;
use crate::pack::exceptions::Exceptions;
use crate::pack::joints::joint_graph::{self, JointGraph};
use crate::pack::joints::rows::FAR;
use crate::pack::multibody::model::Model;
use crate::pack::slot_map::{Class, SlotMap, body_index};
use crate::pack::{effectors, geometry, particles, tables, tracks};
use std::sync::Arc;
use tumble_scene::{BodyHandle, BodyKind, Collider, CollisionGroups, CombineRule, Scene, Shape};
use tumble_shaders::Unrolled;
use tumble_shaders::contract::collider::*;
use tumble_shaders::contract::{ColliderRecord, Words};

/// A word offset in the topology, and the words to write there.
pub type Patch = (u32, Vec<u32>);

/// What the host needs to know about the packed words.
#[derive(Clone, Debug, Default)]
pub struct Topology {
    /// The collider slots that the wide schedule has in its moving BVH.
    pub moving_colliders: u32,
    /// Those that it has in its fixed BVH, in rising order.
    pub fixed_slots: Arc<[u32]>,
    /// How many of the moving colliders have collision groups that let them collide.
    pub colliding_movers: u32,
    /// The pairs of colliders that could ever meet.
    pub most_pairs: u64,
    pub first_colliders: u32,
    pub candidate_table: u32,
    pub event_thresholds: u32,
    pub exception_quad: u32,
    pub track_quad: u32,
    pub effector_quad: u32,
    pub particles: particles::tables::Places,
    pub model: Model,
    pub model_quad: u32,
    pub joint_graph: JointGraph,
    pub joint_graph_quad: u32,
    /// The segments that the trees may grow to.
    pub segment_capacity: u32,
    /// The ends and sheaves that all cables together may grow to.
    pub cable_capacity: u32,
    /// The quads that are set aside for the topology, with room for spare joints.
    pub quads: u32,
    pub cell_size: f32,
}

impl Topology {
    pub fn counts(&self) -> Counts {
        Counts {
            topology_quads: self.quads,
            moving_colliders: self.moving_colliders,
            segments: self.segment_capacity,
            cable_points: self.cable_capacity,
            work_quads: self.model.room.work_quads,
            block_quads: self.model.room.block_quads,
        }
    }

    /// The sizes of the step if it is unrolled, and the table that it is then written out for.
    pub fn unrolled(&self, config: &Config) -> (Option<Unrolled>, &Known) {
        if config.features.mujoco {
            (self.model.unrolled, &self.model.quads)
        } else {
            (self.joint_graph.unrolled, &self.joint_graph.table)
        }
    }

    /// The most contact slots that an environment can ever need.
    pub fn most_contacts(&self, config: &Config) -> u64 {
        match config.features {
            features if features.has_parts() && self.most_pairs > 0 => u64::MAX,
            // In MuJoCo's model each point has a slot of its own, and so does each half of a weld.
            features if features.mujoco => 4 * self.most_pairs + 2 * u64::from(self.model.attachment_count),
            _ => self.most_pairs,
        }
    }
}

/// A scene with its slots.
#[derive(Clone, Copy)]
pub struct SlottedScene<'a> {
    pub scene: &'a Scene,
    pub slot_map: &'a SlotMap,
    pub config: &'a Config,
    pub atlas: &'a Atlas,
}

impl<'a> SlottedScene<'a> {
    pub fn collider(self, slot: u32) -> Option<&'a Collider> {
        let entry = &self.slot_map.colliders[slot as usize];
        self.scene.collider(entry.collider).ok().filter(|_| entry.taken)
    }

    /// The index of the body that a slot's collider is on.
    pub fn parent(self, slot: u32) -> u32 {
        let entry = &self.slot_map.colliders[slot as usize];
        entry.parent.filter(|_| entry.taken).map_or(0, body_index)
    }

    pub fn slots_of(self, body: BodyHandle) -> impl Iterator<Item = u32> {
        let colliders = self.scene.colliders_of(body).unwrap_or_default();
        colliders.iter().filter_map(move |&collider| self.slot_map.collider_slot(collider).ok())
    }

    fn may_move(self, slot: u32) -> bool {
        self.slot_map.colliders[slot as usize].class.may_move(self.config.kinds)
    }

    fn rank(self, slot: u32) -> u32 {
        match self.slot_map.colliders[slot as usize].class {
            Class::Moving => {
                self.collider(slot).map_or(0, |collider| self.atlas.geometry(&collider.shape).extent.to_bits())
            }
            Class::FixedBody => FIXED_RANK,
            Class::World => FIXED_RANK + 1,
        }
    }

    fn may_be_dynamic(self, slot: u32) -> bool {
        let body = self.slot_map.colliders[slot as usize].parent.and_then(|body| self.scene.body(body).ok());
        let varies = self.config.kinds != Kinds::AsDescribed && self.may_move(slot);
        varies || body.is_some_and(|body| body.kind == BodyKind::Dynamic)
    }

    pub fn collider_patch(self, slot: u32, next: u32) -> Patch {
        let (body, rank) = (self.parent(slot), self.rank(slot));
        let mut packed = ColliderRecord { body, rank, next, record: NONE, pieces: NONE, ..ColliderRecord::default() };
        if let Some(collider) = self.collider(slot) {
            let settings = &self.scene.settings;
            let rule = |own: Option<CombineRule>, default| own.unwrap_or(default) as u32;
            let own = self.atlas.geometry(&collider.shape);
            let parent = self.slot_map.colliders[slot as usize].parent.and_then(|body| self.scene.body(body).ok());
            // A character grips its ground by its own rules, and slides along all else.
            let walks = parent.is_some_and(|body| body.character.is_some());
            packed.form = own.shape
                | if collider.sensor { IS_SENSOR } else { 0 }
                | if collider.lubricated || walks { IS_LUBRICATED } else { 0 }
                | rule(collider.friction_combine, settings.effective_friction_combine()) << FRICTION_RULE_SHIFT
                | rule(collider.restitution_combine, settings.effective_restitution_combine())
                    << RESTITUTION_RULE_SHIFT
                | u32::from(if walks { i8::MAX } else { collider.priority } as u8) << PRIORITY_SHIFT;
            [packed.collision_groups, packed.solver_groups] =
                [collider.effective_groups(), collider.solver_groups].map(|groups| [groups.memberships, groups.filter]);
            let kind = geometry::kind_of(self.scene, self.slot_map.colliders[slot as usize].parent);
            (packed.record, packed.pieces, packed.extent) = (own.record, self.atlas.pieces(collider, kind), own.extent);
            if let Some(record) = self.atlas.variants(collider) {
                (packed.form, packed.record, packed.pieces) =
                    (packed.form | HAS_VARIANTS, record, collider.variants().len() as u32);
            }
            packed.contact_offset = collider.contact_offset.unwrap_or(collider.rest_offset);
        }
        (slot * ColliderRecord::WORDS, packed.words().into())
    }

    /// A collider's threshold for events, if those are observed.
    fn threshold(self, slot: u32) -> Option<u32> {
        let given = self.collider(slot).and_then(|collider| collider.event_threshold);
        self.config.observed.events.then(|| given.map_or(-1.0, |speed| speed.min(FAR)).to_bits())
    }

    pub fn threshold_patch(self, slot: u32, topology: &Topology) -> Option<Patch> {
        Some((topology.event_thresholds + slot, vec![self.threshold(slot)?]))
    }

    /// The records of a body's colliders, as a linked list in their order. A body that has been removed has none.
    pub fn body_patches(self, body: BodyHandle) -> Vec<Patch> {
        let links = Vec::from_iter(self.slots_of(body).chain([NONE]));
        let first = (self.config.collider_slots * ColliderRecord::WORDS + body_index(body), vec![links[0]]);
        links.windows(2).map(|pair| self.collider_patch(pair[0], pair[1])).chain([first]).collect()
    }

    /// The fused schedule's list: where each collider's candidates start, and then the candidates. It holds every pair
    /// that `may_collide` in the shaders could accept, and comes with the number of pairs once every slot is taken.
    pub fn candidates(self) -> (Vec<u32>, u64) {
        let (slots, apart) = (self.config.collider_slots, joint_graph::always_apart(self.scene));
        let exceptions = Exceptions::of(self);
        let taken =
            Vec::from_iter((0..slots).filter_map(|slot| {
                Some((slot, self.collider(slot)?, (self.rank(slot), slot), self.may_be_dynamic(slot)))
            }));
        let is_plane = |collider: &Collider| matches!(collider.shape, Shape::Plane { .. });
        let mut list = vec![0; slots as usize + 1];
        let mut owners = taken.iter().peekable();
        for slot in 0..=slots {
            list[slot as usize] = list.len() as u32;
            let Some(&(_, a, rank, dynamic)) = owners.next_if(|owner| owner.0 == slot) else { continue };
            for &(other, b, _, other_dynamic) in taken.iter().filter(|other| rank < other.2) {
                let sensed = (a.sensor || b.sensor) && (self.may_move(slot) || self.may_move(other));
                let (bodies, is_paired) =
                    ([self.parent(slot), self.parent(other)], exceptions.partners(slot).any(|own| own == other));
                let meet =
                    a.effective_groups().meets(b.effective_groups()) && !exceptions.excludes(bodies[0], bodies[1]);
                if (dynamic || other_dynamic || sensed)
                    && (is_paired || meet)
                    && !apart(bodies[0], bodies[1], is_paired)
                    && !(is_plane(a) && is_plane(b))
                {
                    list.push(other);
                }
            }
        }
        let pairs = list.len() as u64 - u64::from(slots) - 1;
        let (taken, vacant) = (taken.len() as u64, u64::from(slots) - taken.len() as u64);
        (list, pairs + vacant * taken + vacant * vacant.saturating_sub(1) / 2)
    }

    pub fn pack(self, gpu: &Gpu) -> (Topology, Vec<u32>) {
        let slots = self.config.collider_slots;
        let (moving, fixed): (Vec<u32>, Vec<u32>) =
            (0..slots).partition(|&slot| self.may_move(slot) || self.collider(slot).is_none());
        let (movers, stayers) = (moving.len() as u64, fixed.len() as u64);
        let is_shy = |collider: &Collider| !collider.effective_groups().meets(CollisionGroups::ALL);
        let colliding_movers = moving.iter().filter(|&&slot| !self.collider(slot).is_some_and(is_shy)).count() as u32;
        let fixed_slots = if self.config.is_fused() { Arc::default() } else { fixed[..].into() };
        let (list, list_capacity, most_pairs) = if self.config.is_fused() {
            let (list, pairs) = self.candidates();
            (list, 1 + slots * (slots + 1) / 2, pairs)
        } else {
            ([moving, fixed].concat(), slots, movers * movers.saturating_sub(1) / 2 + movers * stayers)
        };
        let first_colliders = slots * ColliderRecord::WORDS;
        let candidate_table = first_colliders + self.config.body_slots + 1;
        let event_thresholds = candidate_table + list_capacity;
        let thresholds = Vec::from_iter((0..slots).filter_map(|slot| self.threshold(slot)));
        let exception_quad = (event_thresholds + thresholds.len() as u32).div_ceil(4);
        let exceptions = Exceptions::of(self).pack(exception_quad);
        let track_quad = exception_quad + exceptions.len() as u32 / 4;
        let tracks = tracks::pack(self.scene, self.slot_map, track_quad);
        let effector_quad = track_quad + tracks.len() as u32 / 4;
        let effectors = effectors::pack(self.scene, effector_quad);
        let particle_quad = effector_quad + effectors.len() as u32 / 4;
        let (particles, particle_words) = particles::tables::pack(self.scene, self.config.particles, particle_quad);
        let (model_quad, model) = (particle_quad + particle_words.len() as u32 / 4, Model::of(gpu, self));
        let joint_graph_quad = model_quad + model.room.quads;
        let (joint_graph, joints) = JointGraph::pack(gpu, self, joint_graph_quad);
        // Each spare joint slot may bring a segment and a base with their levels, two exclusions and a place in a
        // colour.
        let spare = self.config.joint_slots - self.scene.joints().count() as u32;
        let quads = joint_graph_quad + joints.len() as u32 / 4 + 24 * spare;
        let segment_capacity =
            joint_graph.segment_count + if self.config.features.articulations { 2 * spare } else { 0 };
        let cable_capacity = joint_graph.cable_points + if self.config.features.cables { 6 * spare } else { 0 };
        let mut words = vec![NONE; 4 * quads as usize];
        let unlinked = (0..slots).filter(|&slot| self.parent(slot) == 0).map(|slot| self.collider_patch(slot, NONE));
        let linked = self.scene.bodies().flat_map(|(body, _)| self.body_patches(body));
        for (start, patch) in unlinked.chain(linked).chain([
            (candidate_table, list),
            (event_thresholds, thresholds),
            (4 * exception_quad, exceptions),
            (4 * track_quad, tracks),
            (4 * effector_quad, effectors),
            (4 * particle_quad, particle_words),
            (4 * model_quad, model.quads.as_flattened().to_vec()),
            (4 * joint_graph_quad, joints),
        ]) {
            words[start as usize..][..patch.len()].copy_from_slice(&patch);
        }
        let (moving_colliders, cell_size) = (movers as u32, tables::cell_size(self.scene, self.atlas));
        let topology = Topology {
            moving_colliders,
            fixed_slots,
            colliding_movers,
            most_pairs,
            first_colliders,
            candidate_table,
            event_thresholds,
            exception_quad,
            track_quad,
            effector_quad,
            particles,
            model,
            model_quad,
            joint_graph,
            joint_graph_quad,
            segment_capacity,
            cable_capacity,
            quads,
            cell_size,
        };
        (topology, words)
    }
}

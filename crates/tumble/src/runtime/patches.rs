//! Changes to what a group's environments share: the words of the topology, and the uniform block.
//!
//! A change goes into the stream of commands like any job, so nothing waits for it. It also keeps what it overwrote,
//! since a replay must find the topology as it was.

use crate::layout::config::Kinds;
use crate::pack::joints::joint_graph::JointGraph;
use crate::pack::multibody::model::Model;
use crate::pack::params::Params;
use crate::pack::slot_map::SlotMap;
use crate::pack::topology::{Patch, Topology};
use crate::runtime::buffers::Buffers;
use crate::{Error, Scene};
use tumble_shaders::Arena;

#[derive(Default)]
pub struct Patches {
    /// The topology and the uniform block as they will be once all that has been queued is done.
    words: Vec<u32>,
    params: Params,
    /// The changes that have yet to be queued, each with the words that it replaces.
    waiting: Vec<(Patch, Vec<u32>)>,
}

impl Patches {
    pub fn of(words: Vec<u32>, params: Params) -> Self {
        Self { words, params, waiting: Vec::new() }
    }
}

/// Changes that have been queued together.
pub struct Patching {
    changes: Vec<(Patch, Vec<u32>)>,
    /// Before and after.
    params: [Params; 2],
}

impl Buffers {
    /// Notes words of the topology to overwrite. [`Buffers::take_patching`] must follow.
    pub fn patch_topology(&mut self, patches: impl IntoIterator<Item = Patch>) {
        for (start, words) in patches {
            let held = &mut self.patches.words[start as usize..][..words.len()];
            let differs = |&at: &usize| held[at] != words[at];
            let Some((first, last)) = (0..words.len()).find(differs).zip((0..words.len()).rfind(differs)) else {
                continue;
            };
            let (new, held) = (&words[first..=last], &mut held[first..=last]);
            self.patches.waiting.push(((start + first as u32, new.into()), held.into()));
            held.copy_from_slice(new);
        }
    }

    pub fn take_patching(&mut self) -> Option<Patching> {
        let params = [std::mem::replace(&mut self.patches.params, self.params), self.params];
        let changes = std::mem::take(&mut self.patches.waiting);
        (!changes.is_empty() || params[0] != params[1]).then_some(Patching { changes, params })
    }

    pub fn record_patching(
        &mut self,
        own: &Patching,
        encoder: &mut wgpu::CommandEncoder,
        undoes: bool,
    ) -> Result<(), Error> {
        let mut changes =
            Vec::from_iter(own.changes.iter().map(|((start, new), old)| (*start, if undoes { old } else { new })));
        if undoes {
            changes.reverse();
        }
        let upload =
            self.staging.upload(&self.gpu, encoder, &Vec::from_iter(changes.iter().map(|(_, words)| &words[..])))?;
        for tables in self.chunks.iter().map(|chunk| chunk.arena(Arena::Tables)) {
            let mut from = 0;
            for (start, words) in &changes {
                encoder.copy_buffer_to_buffer(&upload, from, tables, 4 * u64::from(*start), 4 * words.len() as u64);
                from += 4 * words.len() as u64;
            }
        }
        let Params { substeps, kinds_vary, .. } = own.params[usize::from(!undoes)];
        self.change_params(encoder, |params| (params.substeps, params.kinds_vary) = (substeps, kinds_vary))
    }

    /// Changes each chunk's uniform block. Nothing is recorded if nothing changes.
    pub fn change_params(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        change: impl Fn(&mut Params),
    ) -> Result<(), Error> {
        for chunk in &mut self.chunks {
            let mut params = chunk.params;
            change(&mut params);
            if params != chunk.params || chunk.has_lost_params {
                let upload = self.staging.upload(&self.gpu, encoder, &[bytemuck::cast_slice(&[params])])?;
                encoder.copy_buffer_to_buffer(&upload, 0, &chunk.uniform, 0, size_of::<Params>() as u64);
                (chunk.params, chunk.has_lost_params) = (params, false);
            }
        }
        Ok(())
    }

    /// Takes up a scene with other joints and the same configuration, if there is room for it. Unless it returns true,
    /// nothing has changed.
    pub fn relink(&mut self, scene: &Scene, slot_map: &SlotMap) -> Result<bool, Error> {
        let (joint_graph, words) =
            JointGraph::pack(&self.gpu, self.slotted(scene, slot_map), self.topology.joint_graph_quad);
        let Topology { joint_graph_quad, quads, segment_capacity, .. } = self.topology;
        let fits = joint_graph_quad + words.len() as u32 / 4 <= quads && joint_graph.segment_count <= segment_capacity;
        let fits = fits && joint_graph.cable_points <= self.topology.cable_capacity;
        // The model in joint space has room only for its own joints.
        if !fits || self.config.features.mujoco {
            return Ok(false);
        }
        let topology = Topology { joint_graph, ..self.topology.clone() };
        (self.programs, self.topology) = (self.recompile(&topology, &self.layout)?, topology);
        self.patch_topology([(4 * joint_graph_quad, words)]);
        self.list_candidates(scene, slot_map).map(|()| true)
    }

    /// Lets bodies change their kinds, if that needs no other layout. Unless it returns true, nothing has changed.
    pub fn vary_kinds(&mut self, kinds: Kinds, scene: &Scene, slot_map: &SlotMap) -> Result<bool, Error> {
        // The wide schedule would have to move the fixed bodies into its other BVH.
        if kinds == Kinds::AllVary && !self.config.is_fused() {
            return Ok(false);
        }
        let old = (self.config.kinds, self.params.kinds_vary);
        (self.config.kinds, self.params.kinds_vary) = (kinds, 1);
        let outcome = self.relink(scene, slot_map);
        if !matches!(outcome, Ok(true)) {
            (self.config.kinds, self.params.kinds_vary) = old;
        }
        outcome
    }

    pub fn set_substeps(&mut self, substeps: u32) -> Result<(), Error> {
        (self.config.substeps, self.params.substeps) = (substeps, substeps);
        self.programs = self.recompile(&self.topology, &self.layout)?;
        Ok(())
    }

    /// Brings the fused schedule's list of candidate pairs up to date, and the model in joint space.
    pub fn list_candidates(&mut self, scene: &Scene, slot_map: &SlotMap) -> Result<(), Error> {
        let model = Model::of(&self.gpu, self.slotted(scene, slot_map));
        if model != self.topology.model {
            let topology = Topology { model, ..self.topology.clone() };
            self.programs = self.recompile(&topology, &self.layout)?;
            self.patch_topology([(4 * topology.model_quad, topology.model.quads.as_flattened().to_vec())]);
            self.topology = topology;
        }
        if self.config.is_fused() {
            let (list, pairs) = self.slotted(scene, slot_map).candidates();
            self.topology.most_pairs = pairs;
            self.patch_topology([(self.topology.candidate_table, list)]);
        }
        Ok(())
    }
}

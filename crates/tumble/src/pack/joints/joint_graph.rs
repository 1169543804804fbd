//! Packs the joints' part of the topology, as `shaders/state/joint_graph.wgsl` reads it.

use super::colours::{self, Key, Run};
use super::rows::{Rows, axis_id};
pub use super::segments::Role;
use super::segments::Segments;
use crate::device::pipelines::Known;
use crate::layout::config::Kinds;
use crate::layout::constants::NONE;
use crate::layout::plan;
use crate::pack::multibody::{table, unrolling};
use crate::pack::slot_map::body_index;
use crate::pack::topology::SlottedScene;
use crate::{BodyHandle, BodyKind, Gpu, Joint, JointHandle, JointKind, Plan, Scene};
use std::collections::{HashMap, HashSet};
use tumble_shaders::contract::joint::{
    ARTICULATED, CABLE, COUPLING, DISTANCE, HINGE_SHIFT, IS_COLOURED, PRESENT, THRUSTER,
};
use tumble_shaders::contract::{
    BodyJoints, CablePoint, CableRecord, CouplingTerm, JointExclusion, JointGraphHeader, JointRecord, Thrust, Words,
};
use tumble_shaders::{Unrolled, contract};

const AXIS_SHIFT: usize = contract::joint::AXIS_SHIFT as usize;
const NO_AXIS: usize = contract::joint::NO_AXIS as usize;
/// Any two bodies that may merge can come to share a node, so they all have one key.
const MERGEABLE: Key = 0;

/// What the host needs to know about the packed words.
#[derive(Clone, Debug, Default)]
pub struct JointGraph {
    pub tree_count: u32,
    pub segment_count: u32,
    pub cable_points: u32,
    /// The articulations' table, and the sizes of a kernel that is written out for it.
    pub table: Known,
    pub unrolled: Option<Unrolled>,
    /// How many runs each colour has.
    pub colours: Vec<u32>,
    /// A bound on the loop iterations of one sweep over the colours.
    pub sweep_iterations: u32,
    roles: HashMap<u32, Role>,
}

fn ends(joint: &Joint) -> [u32; 2] {
    [joint.parent, joint.child].map(|body| body.map_or(0, body_index))
}

/// The joints that rule out contacts, each with its bodies.
fn exclusions(scene: &Scene) -> impl Iterator<Item = (JointHandle, &Joint, [u32; 2])> {
    let excluding = scene.joints().filter(|(_, joint)| !joint.contacts && joint.parent.is_some());
    excluding.map(|(handle, joint)| (handle, joint, ends(joint)))
}

/// Tells whether the articulations keep two bodies from ever colliding. For a contact pair, only welds do.
pub fn always_apart(scene: &Scene) -> impl Fn(u32, u32, bool) -> bool {
    let lasting = exclusions(scene).filter(|(_, joint, _)| joint.articulated);
    let (pairs, segments) = (HashSet::<[u32; 2]>::from_iter(lasting.map(|(.., bodies)| bodies)), Segments::of(scene));
    move |a, b, is_paired| {
        segments.weld(a) == segments.weld(b) || (!is_paired && (pairs.contains(&[a, b]) || pairs.contains(&[b, a])))
    }
}

struct Packer<'a> {
    slotted: SlottedScene<'a>,
    segments: Segments,
    /// The bodies with more joints than there are colours.
    hubs: HashSet<BodyHandle>,
    cable_points: u32,
    first_quad: u32,
    quads: Vec<[u32; 4]>,
}

impl Packer<'_> {
    fn next_quad(&self) -> u32 {
        self.first_quad + self.quads.len() as u32
    }

    fn push(&mut self, record: impl Words) {
        self.quads.extend(record.quads());
    }

    fn record(&mut self, slot: u32) -> &mut JointRecord {
        let at = (JointGraphHeader::QUADS + JointRecord::QUADS * slot) as usize;
        bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.quads[at..][..JointRecord::QUADS as usize]))
    }

    /// Appends words in whole quads, and returns the word of the topology at which they start.
    fn append_words(&mut self, words: &[u32]) -> u32 {
        let start = 4 * self.next_quad();
        self.quads.extend(words.chunks(4).map(|quad| std::array::from_fn(|index| *quad.get(index).unwrap_or(&NONE))));
        start
    }

    fn is_coloured(&self, handle: JointHandle, joint: &Joint) -> bool {
        let may_have_limits = self.slotted.config.features.ball_limits && joint.kind.turns_freely();
        !joint.articulated || (may_have_limits && self.segments.alone.contains(&handle))
    }

    fn key(&self, body: BodyHandle) -> Option<Key> {
        let Segments { of_bodies, all, .. } = &self.segments;
        if let Some(&segment) = of_bodies.get(&body_index(body)) {
            let base = all[segment as usize].base as usize;
            return Some(all[base + usize::from(all[base].form & table::IN_FLOATING_TREE == 0)].body);
        }
        let (own, features) = (self.slotted.scene.body(body).ok()?, self.slotted.config.features);
        let merges = own.effective_merge(&self.slotted.scene.settings).enabled;
        if features.merging && (merges || (features.merges_vary && own.bars_merging().is_none())) {
            return Some(MERGEABLE);
        }
        let is_still = match own.kind {
            BodyKind::Dynamic => false,
            BodyKind::Fixed => self.slotted.config.kinds != Kinds::AllVary,
            _ => self.slotted.config.kinds == Kinds::AsDescribed,
        };
        // A body that cannot move is a key too, unless it has more joints than there are colours. Changing its kind
        // then does not change the order of the joints.
        (!is_still || !self.hubs.contains(&body)).then(|| body_index(body))
    }

    fn runs(&self) -> Vec<Vec<Run>> {
        let scene = self.slotted.scene;
        let solved = scene.joints().filter(|&(handle, joint)| self.is_coloured(handle, joint));
        let with_keys = solved.map(|(handle, joint)| {
            let terms = joint.kind.terms().iter().filter_map(|(axis, _)| scene.joint(axis.joint).ok());
            let bodies = terms.chain([joint]).flat_map(Joint::bodies);
            (handle.index() as u32, bodies.filter_map(|body| self.key(body)).collect())
        });
        colours::arrange(with_keys)
    }

    fn add_joint(&mut self, handle: JointHandle, joint: &Joint) {
        let rows = Rows::of(joint);
        let mut form = PRESENT | (rows.hinges() as u32) << HINGE_SHIFT;
        form |= if self.is_coloured(handle, joint) { IS_COLOURED } else { 0 };
        form |= match joint.kind {
            JointKind::Coupling { .. } => COUPLING,
            JointKind::Cable { .. } => CABLE,
            JointKind::Thruster { .. } => THRUSTER,
            _ if joint.articulated => ARTICULATED,
            _ if joint.kind.free().is_none() => DISTANCE,
            _ => (0..6).filter(|&row| rows.axes[row].is_none()).map(|row| 1 << row).sum(),
        };
        form |= (0..6).map(|row| (rows.axes[row].unwrap_or(NO_AXIS) as u32) << (AXIS_SHIFT + 3 * row)).sum::<u32>();
        let first_term = self.next_quad();
        if let JointKind::Thruster { force, torque } = joint.kind {
            let parts = [(force, joint.world_force), (torque, joint.world_torque)];
            parts.into_iter().for_each(|(vector, is_world)| self.push(Thrust { vector, in_world: is_world.into() }));
        }
        for &(axis, weight) in joint.kind.terms() {
            let of_term = self.slotted.scene.joint(axis.joint).ok().map(Rows::of);
            let row = of_term.and_then(|rows| rows.axes.iter().position(|&own| own == Some(axis.index))).unwrap_or(0);
            let segment = *self.segments.of_axes.get(&axis).unwrap_or(&NONE);
            self.push(CouplingTerm { axis: axis_id(axis), row: row as u32, segment, weight });
        }
        let ([parent, child], terms, axis_count) =
            (ends(joint), [first_term, self.next_quad()], joint.axes.len() as u32);
        *self.record(handle.index() as u32) = JointRecord {
            parent,
            child,
            form,
            next: NONE,
            terms,
            axis_count,
            is_rope: (joint.kind == JointKind::Rope || (joint.kind.is_cable() && !joint.bilateral)).into(),
        };
        if joint.kind.is_cable() {
            self.add_cable(joint);
        }
    }

    fn add_cable(&mut self, joint: &Joint) {
        let (scene, first_point) = (self.slotted.scene, self.cable_points);
        let is_dynamic = |&body: &BodyHandle| scene.body(body).is_ok_and(|own| own.kind == BodyKind::Dynamic);
        let (route, mover) = (scene.route(joint), joint.bodies().max_by_key(is_dynamic).map_or(0, body_index));
        let is_linked = joint.bodies().any(|body| self.segments.of_bodies.contains_key(&body_index(body))).into();
        self.cable_points += route.len() as u32;
        self.push(CableRecord { point_count: route.len() as u32, first_point, mover, is_linked });
        for (own, gradient) in route {
            let (body, axis) = (own.body.map_or(0, body_index), own.axis.unwrap_or_default());
            self.push(CablePoint { position: own.position, body, axis, radius: own.radius, gradient, padding: 0 });
        }
    }

    fn add_bodies(&mut self, first: usize) {
        let mut lists = vec![Vec::new(); self.slotted.config.body_slots as usize + 1];
        for (handle, _, [parent, child]) in exclusions(self.slotted.scene) {
            for (own, other) in [(parent, child), (child, parent)] {
                lists[own as usize].push(JointExclusion { other, joint: handle.index() as u32, padding: [0; 2] });
            }
        }
        for (body, list) in (0..).zip(lists) {
            let (segment, start) = (*self.segments.of_bodies.get(&body).unwrap_or(&NONE), self.next_quad());
            list.into_iter().for_each(|exclusion| self.push(exclusion));
            let own = BodyJoints { segment, weld: self.segments.weld(body), exclusions: [start, self.next_quad()] };
            self.quads[first + body as usize] = bytemuck::cast(own);
        }
    }

    /// Appends the colours' runs and a list of where each colour starts, and returns the word at which that list
    /// starts.
    fn add_colours(&mut self, colours: &[Vec<Run>]) -> u32 {
        for pair in colours.iter().flatten().flat_map(|run| run.slots.windows(2)) {
            self.record(pair[0]).next = pair[1];
        }
        let mut starts = vec![self.append_words(&Vec::from_iter(colours.iter().flatten().map(|run| run.slots[0])))];
        colours.iter().for_each(|colour| starts.push(starts[starts.len() - 1] + colour.len() as u32));
        self.append_words(&starts)
    }
}

impl JointGraph {
    /// Packs the joints' words, for the topology from `first_quad` on.
    pub fn pack(gpu: &Gpu, slotted: SlottedScene, first_quad: u32) -> (Self, Vec<u32>) {
        let (scene, config) = (slotted.scene, slotted.config);
        if !config.features.has_joints() && config.joint_slots == 0 {
            return Default::default();
        }
        let segments = Segments::of(scene);
        let table = segments.pack(plan::of(config.mapping) == Plan::Gpu);
        let first_body = (JointGraphHeader::QUADS + JointRecord::QUADS * config.joint_slots) as usize;
        let mut quads = vec![[0; 4]; first_body + config.body_slots as usize + 1];
        quads.extend(&table);
        let mut counts = HashMap::<BodyHandle, usize>::new();
        let joined = scene.joints().flat_map(|(_, joint)| joint.bodies());
        joined.for_each(|body| *counts.entry(body).or_default() += 1);
        let hubs =
            counts.into_iter().filter(|&(_, count)| count > colours::MOST_COLOURS).map(|(body, _)| body).collect();
        let mut packer = Packer { slotted, segments, hubs, cable_points: 0, first_quad, quads };
        scene.joints().for_each(|(handle, joint)| packer.add_joint(handle, joint));
        packer.add_bodies(first_body);
        let (colours, segment_count) = (packer.runs(), packer.segments.all.len() as u32);
        let header = JointGraphHeader {
            colour_count: colours.len() as u32,
            colours: packer.add_colours(&colours),
            padding: [0; 2],
        };
        packer.quads[0] = bytemuck::cast(header);
        let visits = scene.joints().filter(|(_, joint)| !joint.articulated).map(|(_, joint)| {
            16 + 5 * joint.kind.terms().len()
                + if joint.kind.is_cable() { 12 * (2 + joint.kind.sheaves().len()) } else { 0 }
        });
        let joint_graph = Self {
            tree_count: packer.segments.bases().count() as u32,
            segment_count,
            cable_points: packer.cable_points,
            table: table.into(),
            unrolled: unrolling::of_articulations(gpu, config, segment_count),
            colours: colours.iter().map(|colour| colour.len() as u32).collect(),
            sweep_iterations: visits.sum::<usize>() as u32,
            roles: packer.segments.roles,
        };
        (joint_graph, packer.quads.into_flattened())
    }

    /// The role in the articulations of the body with this index on the GPU.
    pub fn role(&self, body: u32) -> Role {
        self.roles.get(&body).copied().unwrap_or_default()
    }

    /// The bodies that have a role, the world perhaps among them.
    pub fn members(&self) -> impl Iterator<Item = u32> {
        self.roles.keys().copied()
    }
}

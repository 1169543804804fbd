//! What a write is for: from handles to the GPU's numbers, and to the names in errors.

use super::{Field, Listed, Scope};
use crate::layout::config::Kinds;
use crate::layout::constants::NONE;
use crate::pack::joints::joint_graph::Role;
use crate::pack::slot_map::body_index;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{AxisHandle, BodyHandle, ColliderHandle, Error, Items, JointHandle, JointKind};
use crate::{ParticleSetHandle, ParticleSystemHandle, Particles};
use tumble_scene::internal::label;

pub enum Targets {
    Bodies(Items<BodyHandle>),
    Colliders(Items<ColliderHandle>),
    Pairs(Items<(ColliderHandle, ColliderHandle)>),
    Joints(Items<JointHandle>),
    Axes(Items<AxisHandle>),
    Particles(Particles),
    /// So many new particles of a set.
    Emissions(ParticleSetHandle, usize),
    Systems(Items<ParticleSystemHandle>),
    Sets(Items<ParticleSetHandle>),
    Listed(Listed, Items<usize>),
    Actuators,
    Environment,
}

impl Targets {
    pub(super) fn emitted_set(&self) -> Option<ParticleSetHandle> {
        if let Self::Emissions(set, _) = self { Some(*set) } else { None }
    }

    /// Whether the caller has named each item.
    pub(super) fn is_listed(&self) -> bool {
        match self {
            Self::Bodies(items) => items.0.is_some(),
            Self::Colliders(items) => items.0.is_some(),
            Self::Pairs(items) => items.0.is_some(),
            Self::Joints(items) => items.0.is_some(),
            Self::Axes(items) => items.0.is_some(),
            Self::Systems(items) => items.0.is_some(),
            Self::Sets(items) => items.0.is_some(),
            Self::Listed(_, items) => items.0.is_some(),
            Self::Particles(_) | Self::Emissions(..) => true,
            Self::Actuators | Self::Environment => false,
        }
    }
}

impl Group {
    pub(in crate::api) fn body_label(&self, index: u32) -> String {
        label("body", self.body_at(index).and_then(|body| body.name.as_deref()), index as usize - 1)
    }

    pub(in crate::api) fn label(&self, targets: &Targets, item: u32) -> String {
        match targets {
            Targets::Bodies(_) => self.body_label(item),
            Targets::Colliders(_) => {
                let name = self.slotted().collider(item).and_then(|collider| collider.name.as_deref());
                label("collider", name, self.slot_map.colliders[item as usize].collider.index())
            }
            Targets::Joints(_) => {
                self.axis_at(8 * item).map(|(axis, _)| self.scene.joint_label(axis.joint)).unwrap_or_default()
            }
            Targets::Axes(_) => self.axis_at(item).map(|(axis, _)| self.scene.axis_label(axis)).unwrap_or_default(),
            Targets::Pairs(_) => self.pair_label(item),
            Targets::Listed(list, _) => list.label(&self.scene, item),
            Targets::Actuators => label("actuator", self.scene.actuators[item as usize].name.as_deref(), item as usize),
            Targets::Particles(particles) => particles.label(self, item),
            Targets::Emissions(set, _) => format!("{}: emission {item}", self.scene.set_label(*set)),
            Targets::Systems(_) => self
                .scene
                .particle_systems()
                .nth(item as usize)
                .map(|(system, _)| self.scene.system_label(system))
                .unwrap_or_default(),
            Targets::Sets(_) => self
                .scene
                .particle_sets()
                .nth(item as usize)
                .map(|(set, _)| self.scene.set_label(set))
                .unwrap_or_default(),
            Targets::Environment => "settings".into(),
        }
    }

    /// Each body's index on the GPU, or [`NONE`] for an empty slot.
    pub(in crate::api) fn body_indices(&self, bodies: &Items<BodyHandle>) -> Result<Vec<u32>, Error> {
        match &bodies.0 {
            Some(list) => list.iter().map(|&body| Ok(self.slot_map.body_index(body)?)).collect(),
            None => Ok(self.slot_map.bodies.iter().map(|slot| slot.map_or(NONE, body_index)).collect()),
        }
    }

    pub(in crate::api) fn collider_slots(&self, colliders: &Items<ColliderHandle>) -> Result<Vec<u32>, Error> {
        let slot = |collider| Ok(self.slot_map.collider_slot(collider)?);
        match &colliders.0 {
            Some(list) => list.iter().copied().map(slot).collect(),
            None => self.scene.colliders().map(|(collider, ..)| slot(collider)).collect(),
        }
    }

    /// The property that puts an item outside a field's scope, its value, and the reason.
    fn outside(
        &self,
        targets: &Targets,
        field: &Field,
        item: u32,
    ) -> Option<(&'static str, &'static str, &'static str)> {
        if let Some((_, reason)) = field.refuses.filter(|&(least, _)| self.role(item) >= least) {
            return Some(("its role", if self.role(item) == Role::Link { "a link" } else { "a base" }, reason));
        }
        match field.scope {
            Scope::Joints(fits, reason) => self
                .axis_at(if matches!(targets, Targets::Joints(_)) { 8 * item } else { item })
                .filter(|(_, joint)| !fits(joint))
                .map(|(_, joint)| ("articulated", if joint.articulated { "true" } else { "false" }, reason)),
            Scope::Positions => self
                .axis_at(item)
                .filter(|(_, joint)| matches!(joint.kind, JointKind::Thruster { .. }))
                .map(|(_, joint)| ("kind", joint.kind.name(), "a thruster has no position")),
            Scope::Kinds(kinds, reason) if self.buffers.config.kinds == Kinds::AsDescribed => self
                .body_at(item)
                .filter(|body| !kinds.contains(&body.kind))
                .map(|body| ("kind", body.kind.name(), reason)),
            Scope::Bodies(property, bars) => self.body_at(item).and_then(bars).map(|reason| (property, "set", reason)),
            Scope::Sets(lacks, reason) => self
                .scene
                .particle_sets()
                .nth(item as usize)
                .and_then(|(_, set)| lacks(set))
                .map(|[property, value]| (property, value, reason)),
            Scope::Shapes(fits, reason) => {
                self.slotted().collider(item).and_then(|collider| match collider.variants() {
                    [] => (!fits(&collider.shape)).then(|| ("shape", collider.shape.name(), reason)),
                    _ => Some(("variant", "set", "its size follows its body's variant and scale")),
                })
            }
            Scope::Unless(objection) => objection(self, item),
            _ => None,
        }
    }

    /// The items, with [`NONE`] for empty slots.
    fn items(&self, targets: &Targets) -> Result<Vec<u32>, Error> {
        match targets {
            Targets::Bodies(bodies) => self.body_indices(bodies),
            Targets::Colliders(colliders) => self.collider_slots(colliders),
            Targets::Pairs(pairs) => self.pair_numbers(pairs),
            Targets::Joints(joints) => self.joint_slots(joints),
            Targets::Axes(axes) => self.axis_ids(axes),
            Targets::Listed(list, items) => list.places(&self.scene, items),
            Targets::Actuators => Ok(Vec::from_iter(0..self.scene.actuators.len() as u32)),
            Targets::Particles(particles) => Ok(particles.ids(self)?.into()),
            Targets::Emissions(set, count) => self.emissions(*set, *count),
            Targets::Systems(systems) => self.system_numbers(systems),
            Targets::Sets(sets) => self.set_numbers(sets),
            Targets::Environment => Ok(vec![0]),
        }
    }

    /// Why the first item that a write skips does not suit it.
    pub(super) fn first_objection(&self, targets: &Targets, field: &Field) -> Option<String> {
        self.items(targets).ok()?.into_iter().filter(|&item| item != NONE).find_map(|item| {
            let (property, value, reason) = self.outside(targets, field, item)?;
            Some(format!("{reason} ({}: {property} is {value})", self.label(targets, item)))
        })
    }

    /// The items, with [`NONE`] for those that are skipped.
    pub(in crate::api) fn resolve(&self, targets: &Targets, field: &Field) -> Result<Vec<u32>, Error> {
        let (mut items, listed) = (self.items(targets)?, targets.is_listed());
        if matches!(targets, Targets::Particles(particles) if !particles.may_repeat()) {
            return Ok(items);
        }
        for item in items.iter_mut().filter(|item| **item != NONE) {
            match self.outside(targets, field, *item) {
                Some((field, value, reason)) if listed => {
                    return Err(Error::invalid(self.label(targets, *item), field, value, reason));
                }
                Some(_) => *item = NONE,
                None => {}
            }
            // In a choice of `..`, an axis without the gain still takes the value, since it may get the gain later.
            if let Some((gain, reason)) = field.acts_by.filter(|_| listed && !self.acts_on(field, *item)) {
                return Err(Error::invalid(self.label(targets, *item), gain.name(), gain.unset(), reason));
            }
        }
        let mut sorted = if listed { items.clone() } else { Vec::new() };
        sorted.sort_unstable();
        match sorted.windows(2).find(|pair| pair[0] == pair[1] && pair[0] != NONE) {
            Some(pair) => Err(Error::invalid(
                self.label(targets, pair[0]),
                if matches!(targets, Targets::Particles(_)) { "the index" } else { "the handle" },
                "repeated",
                "it must be listed only once",
            )),
            None => Ok(items),
        }
    }

    /// The bodies and colliders that a write to some items affects.
    pub(super) fn affected(&self, targets: &Targets, items: &[u32], effect: Effect) -> Option<(Vec<u32>, Vec<u32>)> {
        let (slotted, items) = (self.slotted(), Vec::from_iter(items.iter().copied().filter(|&item| item != NONE)));
        match targets {
            Targets::Bodies(_) => {
                let handles = items
                    .iter()
                    .filter(|_| effect.moves_boxes())
                    .filter_map(|&index| self.slot_map.bodies[index as usize - 1]);
                let colliders = handles.flat_map(|body| slotted.slots_of(body)).collect();
                Some((items, colliders))
            }
            Targets::Colliders(_) => {
                let mut bodies = Vec::from_iter(items.iter().map(|&slot| slotted.parent(slot)));
                bodies.sort_unstable();
                bodies.dedup();
                Some((bodies, items))
            }
            Targets::Axes(_) if effect != Effect::Nothing => {
                // One link is enough to have every tree follow its joints.
                let link = items.first().and_then(|&axis| self.axis_at(axis)?.1.child);
                Some((Vec::from_iter(link.map(body_index)), Vec::new()))
            }
            _ => None,
        }
    }
}

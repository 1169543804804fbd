//! Exclusions and contact pairs, as `shaders/common/exceptions.wgsl` reads them.

use crate::pack::slot_map::body_index;
use crate::pack::topology::SlottedScene;
use crate::{BodyHandle, ContactPair, Scene};
use std::collections::HashMap;
use tumble_shaders::contract::{Exception, SoftException, Words};

/// A sorted list for each body slot, and then for each collider slot.
pub struct Exceptions {
    lists: Vec<Vec<[u32; 4]>>,
    first_collider: usize,
}

/// The contact pairs whose colliders collide at all, with their places in the scene's list.
pub fn pairs(scene: &Scene) -> impl Iterator<Item = (u32, &ContactPair)> {
    let collides = |&collider| scene.collider(collider).is_ok_and(|collider| collider.collision);
    (0..).zip(&scene.contact_pairs).filter(move |(_, pair)| pair.colliders.iter().all(collides))
}

impl Exceptions {
    pub fn of(slotted: SlottedScene) -> Self {
        let (config, first_collider) = (slotted.config, slotted.config.body_slots as usize + 1);
        let count = if config.features.exceptions { first_collider + config.collider_slots as usize } else { 0 };
        let mut lists = vec![Vec::<[u32; 4]>::new(); count];
        for (number, exclusion) in (0..).zip(&slotted.scene.exclusions) {
            let members = exclusion.bodies.iter().copied().map(body_index).chain(exclusion.world.then_some(0));
            members.for_each(|body| {
                lists[body as usize].extend(Exception { key: number, ..Exception::default() }.quads())
            });
        }
        for (number, pair) in pairs(slotted.scene) {
            let [Ok(a), Ok(b)] = pair.colliders.map(|collider| slotted.slot_map.collider_slot(collider)) else {
                continue;
            };
            let material = glam::vec3(pair.friction, pair.restitution, pair.rolling_resistance);
            for (own, key) in [(a, b), (b, a)] {
                let (rigid, soft) = (Exception { key, material }, SoftException { key, pair: number, padding: [0; 2] });
                lists[first_collider + own as usize].extend(if config.features.mujoco {
                    soft.quads()
                } else {
                    rigid.quads()
                });
            }
        }
        lists.iter_mut().for_each(|list| list.sort_unstable());
        Self { lists, first_collider }
    }

    fn keys(&self, list: usize) -> impl Iterator<Item = u32> {
        self.lists.get(list).into_iter().flatten().map(|&quad| bytemuck::cast::<_, Exception>(quad).key)
    }

    /// Whether one exclusion holds both bodies, which are given by their indices on the GPU.
    pub fn excludes(&self, a: u32, b: u32) -> bool {
        self.keys(a as usize).any(|own| self.keys(b as usize).any(|other| own == other))
    }

    /// The slots of the colliders that form a contact pair with the collider in `slot`.
    pub fn partners(&self, slot: u32) -> impl Iterator<Item = u32> {
        self.keys(self.first_collider + slot as usize)
    }

    /// Packs the lists as whole quads, for the topology from `first_quad` on. While a simulation runs, the quads can
    /// only become fewer.
    pub fn pack(&self, first_quad: u32) -> Vec<u32> {
        if self.lists.is_empty() {
            return Vec::new();
        }
        let index_words = (self.lists.len() + 1).next_multiple_of(4);
        let mut words = vec![first_quad + index_words as u32 / 4];
        self.lists.iter().for_each(|list| words.push(words[words.len() - 1] + list.len() as u32));
        words.resize(index_words, 0);
        words.extend(self.lists.iter().flatten().flatten());
        words
    }
}

/// Whether two links of one tree might touch.
pub fn allow_self_contacts(scene: &Scene) -> bool {
    let trees = scene.trees();
    let members = trees.iter().enumerate().flat_map(|(number, tree)| {
        let links = tree.links.iter().map(|link| link.body);
        links.chain(tree.base.filter(|_| tree.floats)).map(move |body| (body, number))
    });
    let tree_of = HashMap::<BodyHandle, usize>::from_iter(members);
    let tree_with = |collider| tree_of.get(&scene.parent(collider).ok()??);
    if pairs(scene).map(|(_, pair)| pair.colliders.map(tree_with)).any(|[a, b]| a.is_some() && a == b) {
        return true;
    }
    let (mut groups, mut solid) = (vec![[0; 2]; trees.len()], HashMap::new());
    for (_, body, collider) in scene.colliders() {
        let (Some((body, &tree)), own) =
            (body.and_then(|body| tree_of.get_key_value(&body)), collider.effective_groups())
        else {
            continue;
        };
        groups[tree] = [groups[tree][0] | own.memberships, groups[tree][1] | own.filter];
        solid.insert(*body, tree);
    }
    let mut sizes = vec![0; trees.len()];
    solid.values().for_each(|&tree| sizes[tree] += 1);
    for exclusion in &scene.exclusions {
        let mut counts = HashMap::<usize, usize>::new();
        exclusion
            .bodies
            .iter()
            .filter_map(|body| solid.get(body))
            .for_each(|&tree| *counts.entry(tree).or_default() += 1);
        counts.into_iter().filter(|&(tree, count)| count == sizes[tree]).for_each(|(tree, _)| groups[tree] = [0; 2]);
    }
    groups.iter().any(|[memberships, filter]| memberships & filter != 0)
}

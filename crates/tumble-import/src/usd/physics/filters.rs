//! Collision groups and filtered pairs, as the scene's 32 group bits. A pair of bodies needs none: it is an exclusion.
//!
//! Each rule is between *tags*. Colliders with the same tags form a class, and each class gets a bit.

use super::Builder;
use super::collections::Reach;
use crate::report::Error;
use crate::usd::prim::Prim;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use tumble_scene::{BodyHandle, CollisionGroups, Exclusion};

const BITS: usize = 32;
/// When classes must share bits, so many of those that never move keep theirs to themselves.
const RESERVED: usize = 16;

/// The index of a prim, and what about it is meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tag {
    Group(usize),
    Subtree(usize),
}

#[derive(Default)]
pub struct Filters {
    /// By prim: the tags that it and its descendants have, or have not. The nearest prim decides.
    marks: HashMap<usize, Vec<(Tag, Reach)>>,
    /// Both ways round.
    barred: HashMap<Tag, BTreeSet<Tag>>,
    /// For a tag that meets only these, and perhaps the colliders in no group.
    allowed: HashMap<Tag, BTreeSet<Tag>>,
}

impl Filters {
    fn mark(&mut self, prim: usize, tag: Tag, reach: Reach) {
        self.marks.entry(prim).or_default().push((tag, reach));
    }

    fn bar(&mut self, a: Tag, b: Tag) {
        self.barred.entry(a).or_default().insert(b);
        self.barred.entry(b).or_default().insert(a);
    }

    /// Nothing at or below the one prim meets anything at or below the other.
    pub fn separate(&mut self, pair: [Prim; 2]) {
        let [a, b] = pair.map(|prim| {
            self.mark(prim.index, Tag::Subtree(prim.index), Reach::Descendants);
            Tag::Subtree(prim.index)
        });
        self.bar(a, b);
    }

    fn tags(&self, prim: Prim) -> Vec<Tag> {
        let mut tags = BTreeMap::new();
        for owner in prim.lineage() {
            let marks = self.marks.get(&owner.index).into_iter().flatten();
            for &(tag, reach) in marks.filter(|(_, reach)| *reach != Reach::Itself || owner == prim) {
                tags.entry(tag).or_insert(reach != Reach::Excluded);
            }
        }
        let has_rule = |tag: &Tag| matches!(tag, Tag::Group(_)) || self.barred.contains_key(tag);
        tags.into_iter().filter(|(tag, is_in)| *is_in && has_rule(tag)).map(|(tag, _)| tag).collect()
    }
}

fn targets<'a>(prim: Prim<'a>, name: &str) -> Vec<Prim<'a>> {
    let find = |path: String| {
        let found = prim.stage.find(&path);
        if found.is_none() {
            prim.warn(name, format!("{name} names {path}, which is not a prim of the stage; it is ignored"));
        }
        found
    };
    prim.targets(name).into_iter().filter_map(find).collect()
}

impl<'a> Builder<'a> {
    /// Returns whether the scene inverts all groups, which leaves alone the colliders that are in none.
    fn read_groups(&mut self) -> Result<bool, Error> {
        let inverts_all = self.physics_scene.map(|scene| scene.flag("physxScene:invertCollisionGroupFilter", false));
        let inverts_all = inverts_all.transpose()?.unwrap_or(false);
        let groups = self.prims_where(|prim| prim.type_name() == "PhysicsCollisionGroup");
        let (mut merged, mut tags) = (HashMap::new(), HashMap::new());
        for &group in &groups {
            let name = group.words("physics:mergeGroup")?.first().filter(|name| !name.is_empty());
            let first = name.map_or(group.index, |name| *merged.entry(name).or_insert(group.index));
            tags.insert(group.index, Tag::Group(first));
        }
        for group in groups {
            let members = self.collection(group, "colliders")?;
            members.warn(group);
            let (tag, filters) = (tags[&group.index], &mut self.filters);
            members.marks.iter().for_each(|(&prim, &reach)| filters.mark(prim, tag, reach));
            let listed = targets(group, "physics:filteredGroups");
            let listed = Vec::from_iter(listed.iter().filter_map(|other| tags.get(&other.index).copied()));
            if group.flag("physics:invertFilteredGroups", false)? || inverts_all {
                filters.allowed.entry(tag).or_default().extend(&listed);
                for &other in listed.iter().filter(|_| inverts_all) {
                    filters.allowed.entry(other).or_default().insert(tag);
                }
            } else {
                listed.into_iter().for_each(|other| filters.bar(tag, other));
            }
        }
        Ok(inverts_all)
    }

    /// The prim's own body, unless there are others below it.
    fn lone_body(&self, prim: Prim) -> Option<BodyHandle> {
        let is_alone = || prim.subtree().filter(|below| self.bodies.contains_key(&below.index)).nth(1).is_none();
        self.bodies.get(&prim.index).filter(|_| is_alone()).map(|rigid| rigid.handle)
    }

    pub fn apply_filters(&mut self) -> Result<(), Error> {
        let spares_ungrouped = self.read_groups()?;
        for prim in self.prims_where(|prim| prim.has("PhysicsFilteredPairsAPI")) {
            for other in targets(prim, "physics:filteredPairs") {
                match [prim, other].map(|side| self.lone_body(side)) {
                    [Some(a), Some(b)] if a != b => self.scene.exclusions.push(Exclusion::among([a, b])),
                    _ => self.filters.separate([prim, other]),
                }
            }
        }
        if self.filters.barred.is_empty() && self.filters.allowed.is_empty() {
            return Ok(());
        }
        let named = |(handle, system): (_, &tumble_scene::ParticleSystem)| {
            Some((self.stage.find(system.name.as_deref()?)?, handle))
        };
        let systems = Vec::from_iter(self.scene.particle_systems().filter_map(named));
        let members = Vec::from_iter(self.colliders.iter().map(|held| held.0).chain(systems.iter().map(|held| held.0)));
        let groups = self.groups_of(&members, spares_ungrouped);
        let narrow = |held: &mut CollisionGroups, groups| *held = if held.filter == 0 { *held } else { groups };
        for (&(_, handle), &groups) in self.colliders.iter().zip(&groups) {
            narrow(&mut self.scene.collider_mut(handle)?.collision_groups, groups);
        }
        for (&(_, handle), &groups) in systems.iter().zip(&groups[self.colliders.len()..]) {
            narrow(&mut self.scene.particle_system_mut(handle)?.collision_groups, groups);
        }
        Ok(())
    }

    fn groups_of(&self, members: &[Prim], spares_ungrouped: bool) -> Vec<CollisionGroups> {
        let tags = Vec::from_iter(members.iter().map(|&prim| self.filters.tags(prim)));
        let mut order = Vec::from_iter(members.iter().zip(&tags));
        order.sort_by_cached_key(|(prim, tags)| (!tags.is_empty(), self.body_of(**prim).is_some()));
        let (mut bits, mut reserved) = (HashMap::<&[Tag], u32>::new(), 0);
        for (&prim, tags) in order {
            let number = bits.len();
            if bits.contains_key(tags.as_slice()) {
                continue;
            }
            reserved += usize::from(number < RESERVED && (tags.is_empty() || self.body_of(prim).is_none()));
            if number == BITS {
                let message = "the filters need more than 32 kinds of collider; from this one on kinds share a group, \
                               so some pairs are filtered wrongly";
                prim.warn("", message);
            }
            let bit = if number < BITS { number } else { reserved + (number - reserved) % (BITS - reserved) };
            bits.insert(tags, 1 << bit);
        }
        let (mut of_tag, mut ungrouped) = (HashMap::<Tag, u32>::new(), 0);
        for (tags, bit) in &bits {
            tags.iter().for_each(|&tag| *of_tag.entry(tag).or_default() |= bit);
            ungrouped |= if spares_ungrouped && !matches!(tags.first(), Some(Tag::Group(_))) { *bit } else { 0 };
        }
        let union = |tags: &BTreeSet<Tag>| tags.iter().filter_map(|tag| of_tag.get(tag)).fold(0, |sum, bit| sum | bit);
        let accepted = HashMap::<Tag, u32>::from_iter(of_tag.keys().map(|tag| {
            let allowed = self.filters.allowed.get(tag).map_or(u32::MAX, |tags| union(tags) | ungrouped);
            (*tag, allowed & !self.filters.barred.get(tag).map_or(0, union))
        }));
        let filter = |tags: &[Tag]| tags.iter().fold(u32::MAX, |filter, tag| filter & accepted[tag]);
        tags.iter().map(|tags| CollisionGroups::new(bits[tags.as_slice()], filter(tags))).collect()
    }
}

//! Colliders, explicit pairs, and the bodies that must not collide.

use super::Reader;
use super::bodies::WORLD;
use super::filter;
use super::geoms::Surface;
use super::item::Item;
use crate::report::Error;
use std::collections::HashSet;
use tumble_scene::{ColliderHandle, ContactPair, Exclusion};

type Pair<'a> = (Item<'a>, [usize; 2]);

impl<'a> Reader<'a> {
    fn pairs(&self) -> Result<Vec<Pair<'a>>, Error> {
        let pair = |item: Item<'a>| {
            let item = item.with_defaults()?;
            Ok((item, [self.geom_names.find(item, "geom1")?, self.geom_names.find(item, "geom2")?]))
        };
        self.tree.section("contact").filter(|item| item.tag() == "pair").map(pair).collect()
    }

    /// Returns each geom's, if it collides.
    pub fn add_colliders(&mut self) -> Result<Vec<Option<ColliderHandle>>, Error> {
        let pairs = self.pairs()?;
        let paired = HashSet::<usize>::from_iter(pairs.iter().flat_map(|&(_, geoms)| geoms));
        let masks = Vec::from_iter(self.geoms.iter().map(|geom| geom.masks));
        let too_many = "its contype and conaffinity sort the geoms into more than 32 classes";
        let groups = filter::groups(&masks).ok_or_else(|| self.tree.root().error(too_many))?;
        let mut handles = Vec::new();
        for (index, geom) in self.geoms.iter().enumerate() {
            if geom.masks == [0; 2] && !paired.contains(&index) || !self.flags.allow("contact") {
                geom.check_visual(self)?;
                handles.push(None);
                continue;
            }
            let collider = geom.collider(self)?.collision_groups(groups[index]);
            handles.push(Some(match self.bodies[geom.body].handle {
                Some(body) => self.scene.attach_collider(body, collider).map_err(|cause| geom.item.error(cause))?,
                None => self.scene.add_collider(collider),
            }));
        }
        self.add_pairs(&pairs, &handles)?;
        self.part_welded_neighbours(&handles)?;
        for item in self.tree.section("contact").filter(|item| item.tag() == "exclude") {
            let [a, b] = [self.body_names.find(item, "body1")?, self.body_names.find(item, "body2")?];
            self.scene
                .exclusions
                .extend((a != b).then(|| Exclusion::among([a, b].map(|body| self.bodies[body].handle))));
        }
        Ok(handles)
    }

    fn add_pairs(&mut self, pairs: &[Pair], handles: &[Option<ColliderHandle>]) -> Result<(), Error> {
        let mut taken = HashSet::new();
        for &(item, [a, b]) in pairs {
            let (surface, geoms) = (Surface::read(self, item)?, [&self.geoms[a], &self.geoms[b]]);
            let [Some(first), Some(second)] = [handles[a], handles[b]] else { continue };
            if self.bodies[geoms[0].body].weld == self.bodies[geoms[1].body].weld {
                continue;
            }
            if !taken.insert([a.min(b), a.max(b)]) {
                item.warn("its geoms have another pair, so it is left out");
                continue;
            }
            if self.is_soft() {
                self.scene.contact_pairs.push(surface.soft_pair(item, ContactPair::new(first, second))?);
                continue;
            }
            if surface.margin != geoms[0].surface.margin + geoms[1].surface.margin {
                item.warn("its margin is the sum of those of its geoms, and not its own");
            }
            let radius = geoms.iter().filter_map(|geom| geom.radius()).reduce(f64::max);
            let pair = ContactPair::new(first, second).rolling_resistance(surface.rolling_resistance(item, radius));
            let friction = if surface.dimensions == 1 { 0.0 } else { surface.sliding };
            self.scene.contact_pairs.push(pair.friction(friction as f32));
        }
        Ok(())
    }

    /// A joint parts only its own two bodies. MuJoCo also parts all that are welded to them.
    fn part_welded_neighbours(&mut self, handles: &[Option<ColliderHandle>]) -> Result<(), Error> {
        let mut welded = vec![Vec::new(); self.bodies.len()];
        for (index, body) in self.bodies.iter().enumerate() {
            welded[body.weld].extend(body.geoms.iter().any(|&geom| handles[geom].is_some()).then_some(index));
        }
        for (index, body) in self.bodies.iter().enumerate().filter(|_| self.flags.allow("filterparent")) {
            let above = self.bodies[body.parent].weld;
            if above == WORLD || welded[index].is_empty() || welded[above].is_empty() {
                continue;
            }
            let members = welded[index].iter().chain(&welded[above]);
            if !members.clone().eq(&[index, body.parent]) {
                self.count_listed(body.item, welded[index].len() + welded[above].len())?;
                self.scene.exclusions.push(Exclusion::among(members.map(|&member| self.bodies[member].handle)));
            }
        }
        Ok(())
    }
}

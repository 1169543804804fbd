//! Colliders, explicit pairs, and the bodies that must not collide.

use super::Reader;
use super::defaults::MAIN;
use super::filter::{self, Partners};
use super::geoms::Surface;
use super::item::Item;
use crate::report::Error;

struct Pair<'a> {
    item: Item<'a>,
    geoms: [usize; 2],
    surface: Surface,
}

impl<'a> Reader<'a> {
    fn pairs(&self) -> Result<Vec<Pair<'a>>, Error> {
        let pair = |item: Item<'a>| {
            let item = item.with_defaults(MAIN)?;
            let geoms = [self.geom_names.find(item, "geom1")?, self.geom_names.find(item, "geom2")?];
            Ok(Pair { item, geoms, surface: Surface::read(item)? })
        };
        self.tree.section("contact").filter(|item| item.tag() == "pair").map(pair).collect()
    }

    pub fn add_colliders(&mut self) -> Result<(), Error> {
        let (pairs, mut partners) = (self.pairs()?, Partners::new());
        for &Pair { geoms: [a, b], item, surface } in &pairs {
            partners.entry(a).or_default().insert(b);
            partners.entry(b).or_default().insert(a);
            if surface != self.geoms[a].surface {
                item.warn("its friction and margin are those of its geoms");
            }
        }
        let masks = Vec::from_iter(self.geoms.iter().map(|geom| geom.masks));
        let too_many = "its contype, conaffinity and pairs sort the geoms into more than 32 classes";
        let groups = filter::groups(&masks, &partners).ok_or_else(|| self.tree.root().error(too_many))?;
        for (index, geom) in self.geoms.iter().enumerate() {
            if geom.masks == [0; 2] && !partners.contains_key(&index) || !self.flags.allow("contact") {
                geom.check_visual(self)?;
                continue;
            }
            let collider = geom.collider(self)?.collision_groups(groups[index]);
            match self.bodies[geom.body].handle {
                Some(body) => self.scene.attach_collider(body, collider).map_err(|cause| geom.item.error(cause))?,
                None => self.scene.add_collider(collider),
            };
        }
        self.tree.section("contact").filter(|item| item.tag() == "exclude").for_each(|item| item.warn("not supported"));
        Ok(())
    }
}

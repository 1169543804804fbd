//! Contact sensors. MuJoCo's lists single points, and the scene's sums them, so only some forms are the same in both.

use super::Reader;
use super::item::Item;
use super::transmissions::Outcome;
use crate::report::Error;
use tumble_scene::{ColliderHandle, ContactReading, Contacts, Party, Sensor};

/// The reading that equals a word of `data` under a `reduce`.
fn reading(word: &str, reduce: &str) -> Option<ContactReading> {
    match (word, reduce) {
        ("found", _) => Some(ContactReading::Found),
        ("force", "netforce") => Some(ContactReading::Force),
        ("dist", "mindist") => Some(ContactReading::Distance),
        ("pos", "mindist") => Some(ContactReading::Point),
        ("normal", "mindist") => Some(ContactReading::Normal),
        _ => None,
    }
}

impl Reader<'_> {
    /// The colliders of side 1 or 2, or None for anything. `colliders` has each geom's, if it collides.
    fn side(&self, item: Item, side: u32, colliders: &[Option<ColliderHandle>]) -> Result<Option<Vec<Party>>, Error> {
        let [geom, body, subtree] = ["geom", "body", "subtree"].map(|kind| format!("{kind}{side}"));
        let bodies = if item.has(&geom) {
            return Ok(Some(Vec::from_iter(colliders[self.geom_names.find(item, &geom)?].map(Party::from))));
        } else if item.has(&body) {
            self.body_names.find(item, &body).map(|own| own..own + 1)?
        } else if item.has(&subtree) {
            self.subtree(self.body_names.find(item, &subtree)?)
        } else {
            return Ok(None);
        };
        self.count_listed(item, bodies.len())?;
        let mut parties =
            Vec::from_iter(self.bodies[bodies.clone()].iter().filter_map(|own| own.handle).map(Party::from));
        if bodies.contains(&super::bodies::WORLD) {
            self.count_listed(item, self.geoms.len())?;
            let of_world = self.geoms.iter().zip(colliders).filter(|(geom, _)| self.bodies[geom.body].handle.is_none());
            parties.extend(of_world.filter_map(|(_, collider)| collider.map(Party::from)));
        }
        Ok(Some(parties))
    }

    pub(super) fn contact_sensor(&self, item: Item, colliders: &[Option<ColliderHandle>]) -> Outcome<Sensor> {
        let reduce = item.choice("reduce", &["none", "mindist", "maxforce", "netforce"])?.unwrap_or("none");
        if item.has("site") || item.amount("num", 1.0)? != 1.0 {
            return Ok(Err("a contact sensor with a site or several slots is not supported".into()));
        }
        let mut readings = Vec::new();
        for word in item.text("data").unwrap_or("found").split_whitespace() {
            match reading(word, reduce).filter(|own| !readings.contains(own)) {
                Some(own) => readings.push(own),
                None => return Ok(Err(format!("its {word} is not supported with the reduce {reduce}"))),
            }
        }
        let mut sides = [self.side(item, 1, colliders)?, self.side(item, 2, colliders)?];
        // What collides with nothing finds nothing.
        if readings.is_empty() || sides.iter().flatten().any(Vec::is_empty) {
            return Ok(Ok(Sensor::blank(self.sensor_width(item)?.unwrap_or(1))));
        }
        // MuJoCo's force is the one on the second side.
        if reduce == "netforce" {
            sides.reverse();
        }
        let [own, against] = sides.map(Option::unwrap_or_default);
        Ok(Ok(Sensor::contact(Contacts::of(own).against(against).readings(readings))))
    }
}

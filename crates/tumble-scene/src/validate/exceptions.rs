//! The range of every value in a scene's exclusions and contact pairs.

use super::{Check, Planar, Problem, label, properties, require};
use crate::{BodyHandle, ColliderHandle, ContactPair, Exclusion, Scene, SceneError};
use std::collections::HashSet;

const MISSING: &str = "it is from another scene, or it was removed";

impl Scene {
    pub(crate) fn check_body_handle(&self, field: &'static str, body: BodyHandle) -> Check {
        require(self.body(body).is_ok(), field, format_args!("body {}", body.index()), MISSING)
    }

    pub(crate) fn check_collider_handle(&self, field: &'static str, collider: ColliderHandle) -> Check {
        require(self.collider(collider).is_ok(), field, format_args!("collider {}", collider.index()), MISSING)
    }

    pub(crate) fn check_body_list(&self, bodies: &[BodyHandle]) -> Check {
        let mut listed = HashSet::new();
        bodies.iter().try_for_each(|&body| match listed.insert(body) {
            true => self.check_body_handle("bodies", body),
            false => Err(Problem::new("bodies", format_args!("{} twice", self.body_label(body)), "list it once")),
        })
    }

    pub(crate) fn check_exclusion(&self, exclusion: &Exclusion) -> Check {
        self.check_body_list(&exclusion.bodies)?;
        let count = exclusion.bodies.len();
        require(exclusion.has_a_pair(), "bodies", format_args!("{count} long"), "it needs two, or one and the world")
    }

    /// `taken` holds the pairs so far.
    pub(crate) fn check_contact_pair(&self, pair: &ContactPair, taken: &mut HashSet<[ColliderHandle; 2]>) -> Check {
        let [a, b] = pair.colliders;
        let parent = |own| self.check_collider_handle("colliders", own).map(|()| self.parent(own).ok());
        require(parent(a)? != parent(b)?, "colliders", format_args!("on one body"), "they must be on two")?;
        require(taken.insert([a.min(b), a.max(b)]), "colliders", format_args!("repeated"), "they have another pair")?;
        properties(pair, Planar(self.settings.planar))
    }

    pub(crate) fn validate_exceptions(&self) -> Result<(), SceneError> {
        for (number, exclusion) in self.exclusions.iter().enumerate() {
            self.check_exclusion(exclusion).map_err(|problem| problem.of(label("exclusion", None, number)))?;
        }
        let mut taken = HashSet::new();
        self.contact_pairs.iter().enumerate().try_for_each(|(number, pair)| {
            self.check_contact_pair(pair, &mut taken).map_err(|problem| problem.of(label("contact pair", None, number)))
        })
    }
}

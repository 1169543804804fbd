//! Finds the bodies, joints and particle sets that a file refers to, by name or by number.

use super::table::{Fault, Field, Table};
use crate::{AxisHandle, BodyHandle, ColliderHandle, JointHandle, ParticleSetHandle, Scene};
use std::collections::HashMap;

pub struct Index<H> {
    kind: &'static str,
    all: Vec<H>,
    named: HashMap<String, H>,
}

impl<H: Copy> Index<H> {
    pub fn of<'a>(kind: &'static str, items: impl Iterator<Item = (H, &'a Option<String>)>) -> Self {
        let mut index = Self { kind, all: Vec::new(), named: HashMap::new() };
        items.for_each(|(handle, name)| index.push(handle, name));
        index
    }

    pub fn push(&mut self, handle: H, name: &Option<String>) {
        self.all.push(handle);
        if let Some(name) = name {
            self.named.entry(name.clone()).or_insert(handle);
        }
    }

    pub fn find_each(&self, field: Field) -> Result<Vec<H>, Fault> {
        let items = field.items().ok_or_else(|| field.expected("a list of names, or of numbers from 0"))?;
        items.into_iter().map(|item| self.find(item)).collect()
    }

    pub fn find(&self, field: Field) -> Result<H, Fault> {
        let found = match field.string() {
            Ok(name) => self.named.get(&name),
            Err(_) => field.integer::<usize>("").ok().and_then(|number| self.all.get(number)),
        };
        found.copied().ok_or_else(|| field.expected(&format!("the name of a {}, or its number from 0", self.kind)))
    }
}

impl Index<ColliderHandle> {
    pub fn of_colliders(scene: &Scene) -> Self {
        Self::of("collider", scene.colliders().map(|(handle, _, collider)| (handle, &collider.name)))
    }
}

pub struct Directory {
    pub bodies: Index<BodyHandle>,
    pub joints: Index<JointHandle>,
    pub particle_sets: Index<ParticleSetHandle>,
}

impl Directory {
    pub fn of(scene: &Scene) -> Self {
        Self {
            bodies: Index::of("body", scene.bodies().map(|(handle, body)| (handle, &body.name))),
            joints: Index::of("joint", scene.joints().map(|(handle, joint)| (handle, &joint.name))),
            particle_sets: Index::of("particle set", scene.particle_sets().map(|(handle, set)| (handle, &set.name))),
        }
    }

    /// Reads the keys `joint` and `axis`.
    pub fn axis(&self, table: &mut Table) -> Result<AxisHandle, Fault> {
        let joint = table.require("joint", |field| self.joints.find(field))?;
        Ok(joint.axis(table.get("axis", |field| field.integer("from 0 to 5"))?.unwrap_or(0)))
    }
}

//! Exclusions and contact pairs, from and to TOML.

use super::directory::{Directory, Index};
use super::output::Output;
use super::table::{Fault, Table};
use super::write_joints::Names;
use crate::validate::label;
use crate::{ContactPair, Exclusion, Scene};
use std::collections::HashSet;

pub fn read_exclusions(scene: &mut Scene, directory: &Directory, tables: Vec<Table>) -> Result<(), Fault> {
    for (index, mut table) in tables.into_iter().enumerate() {
        table.item = label("exclusion", None, index);
        let bodies = table.require("bodies", |field| directory.bodies.find_each(field))?;
        let exclusion = Exclusion { bodies, world: table.get("world", |field| field.boolean())?.unwrap_or(false) };
        table.finish()?;
        table.check(scene.check_exclusion(&exclusion))?;
        scene.exclusions.push(exclusion);
    }
    Ok(())
}

pub fn read_pairs(scene: &mut Scene, tables: Vec<Table>) -> Result<(), Fault> {
    if tables.is_empty() {
        return Ok(());
    }
    let colliders = Index::of_colliders(scene);
    let sorted = |&ContactPair { colliders: [a, b], .. }: &ContactPair| [a.min(b), a.max(b)];
    let mut taken = HashSet::from_iter(scene.contact_pairs.iter().map(sorted));
    for (index, mut table) in tables.into_iter().enumerate() {
        table.item = label("contact pair", None, index);
        let mut pair = table.require("colliders", |field| match colliders.find_each(field)?[..] {
            [first, second] => Ok(ContactPair::new(first, second)),
            _ => Err(field.expected("a list of two colliders")),
        })?;
        table.properties(&mut pair)?;
        table.finish()?;
        table.check(scene.check_contact_pair(&pair, &mut taken))?;
        scene.contact_pairs.push(pair);
    }
    Ok(())
}

pub fn write(out: &mut Output, scene: &Scene, names: &Names) {
    for exclusion in &scene.exclusions {
        out.table("exclusion");
        names.bodies(out, "bodies", &exclusion.bodies);
        if exclusion.world {
            out.put("world", &true);
        }
    }
    for pair in &scene.contact_pairs {
        out.table("contact_pair");
        names.colliders(out, "colliders", &pair.colliders);
        out.properties(pair, &ContactPair::new(pair.colliders[0], pair.colliders[1]));
    }
}

//! End effectors, from and to TOML.

use super::directory::Directory;
use super::output::{Output, changed_fields};
use super::read_joints::name;
use super::sensors::{inline_site, site_reader};
use super::table::{Fault, Table};
use super::write_joints::Names;
use crate::validate::new_name;
use crate::{EffectorControl, EndEffector, Scene, Site};
use std::collections::HashSet;

pub fn read(scene: &mut Scene, directory: &Directory, tables: Vec<Table>) -> Result<(), Fault> {
    let mut names = HashSet::from_iter(scene.effectors.iter().filter_map(|own| own.name.clone()));
    let mut driven = scene.effectors.iter().flat_map(|own| scene.axes_moving(&own.site, &own.joints)).collect();
    let (site, mut effectors) = (site_reader(scene, directory), Vec::new());
    for (index, mut table) in tables.into_iter().enumerate() {
        let name = name(&mut table, "effector", index)?;
        table.check(new_name("effector", &name, &mut names))?;
        let control = table.require("control", |field| field.choice(&EffectorControl::ALL, EffectorControl::name))?;
        let mut effector = EndEffector { name, ..EndEffector::new(control, table.require("site", &site)?) };
        table.set("joints", &mut effector.joints, |field| match directory.joints.find_each(field)? {
            none if none.is_empty() => Err(field.expected("a list of at least one; leave it out for all")),
            joints => Ok(joints),
        })?;
        table.properties(&mut effector)?;
        table.finish()?;
        table.check(scene.check_effector(&effector, &mut driven))?;
        effectors.push(effector);
    }
    drop(site);
    scene.effectors.extend(effectors);
    Ok(())
}

pub fn write(out: &mut Output, scene: &Scene, names: &Names) {
    for effector in &scene.effectors {
        out.table("effector");
        out.put("control", &effector.control.name().to_string());
        out.entry("site", &inline_site(&effector.site, out.planar, names));
        if !effector.joints.is_empty() {
            names.joints(out, "joints", &effector.joints);
        }
        let usual = EndEffector::new(effector.control, Site::default());
        changed_fields!(out, effector, usual, EndEffector { name } and properties);
    }
}

//! Sites and sensors, from and to TOML.

use super::directory::{Directory, Index};
use super::output::{Output, changed_fields};
use super::read_joints::name;
use super::table::{Fault, Field, Table};
use super::write_joints::Names;
use crate::validate::new_name;
use crate::{ColliderHandle, ContactReading, Contacts, Party, Scene, Sensor, SensorKind, Site, Subject};
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

fn read_frame(table: &mut Table, scene: &Scene, directory: &Directory) -> Result<Site, Fault> {
    let mut site = Site::on(table.get("body", |field| directory.bodies.find(field))?);
    table.set("position", &mut site.position, |field| field.vector())?;
    site.rotation = table.rotation()?.unwrap_or(site.rotation);
    table.finish()?;
    table.check(scene.check_site("body", &site)).map(|()| site)
}

pub fn read_sites(scene: &mut Scene, directory: &Directory, tables: Vec<Table>) -> Result<(), Fault> {
    let mut names = HashSet::from_iter(scene.sites.iter().filter_map(|site| site.name.clone()));
    for (index, mut table) in tables.into_iter().enumerate() {
        let name = name(&mut table, "site", index)?;
        table.check(new_name("site", &name, &mut names))?;
        scene.sites.push(Site { name, ..read_frame(&mut table, scene, directory)? });
    }
    Ok(())
}

/// The keys for the bodies and for the colliders of each side of a contact sensor.
const SIDES: [[&str; 2]; 2] = [["bodies", "colliders"], ["against_bodies", "against_colliders"]];

fn read_contacts(table: &mut Table, directory: &Directory, index: &Index<ColliderHandle>) -> Result<Contacts, Fault> {
    let mut contacts = Contacts::default();
    for (side, [bodies, colliders]) in [&mut contacts.own, &mut contacts.against].into_iter().zip(SIDES) {
        // An empty list would stand for anything, which is never what a search that found nothing meant.
        let some = |field: Field| match field.items() {
            Some(items) if items.is_empty() => Err(field.expected("a list of at least one; leave it out for anything")),
            _ => Ok(()),
        };
        let bodies = table.get(bodies, |field| some(field).and(directory.bodies.find_each(field)))?;
        let colliders = table.get(colliders, |field| some(field).and(index.find_each(field)))?;
        side.extend(bodies.into_iter().flatten().map(Party::Body));
        side.extend(colliders.into_iter().flatten().map(Party::Collider));
    }
    table.set("readings", &mut contacts.readings, |field| {
        let words = field.items().ok_or_else(|| field.expected("a list of words, such as [\"found\", \"force\"]"))?;
        let reading = |word: Field| word.choice(ContactReading::ALL, ContactReading::name);
        words.into_iter().map(reading).collect::<Result<Vec<_>, _>>()
    })?;
    let range = format!("from 1 to {}", Contacts::LONGEST_HISTORY);
    table.set("history", &mut contacts.history, |field| field.integer::<u32>(&range))?;
    Ok(contacts)
}

fn write_contacts(out: &mut Output, contacts: &Contacts, names: &Names) {
    for (side, [body_key, collider_key]) in [&contacts.own, &contacts.against].into_iter().zip(SIDES) {
        let (mut bodies, mut colliders) = (Vec::new(), Vec::new());
        side.iter().for_each(|party| match *party {
            Party::Body(body) => bodies.push(body),
            Party::Collider(collider) => colliders.push(collider),
        });
        if !bodies.is_empty() {
            names.bodies(out, body_key, &bodies);
        }
        if !colliders.is_empty() {
            names.colliders(out, collider_key, &colliders);
        }
    }
    out.entry("readings", &format!("{:?}", Vec::from_iter(contacts.readings.iter().map(|reading| reading.name()))));
    if contacts.history != Contacts::default().history {
        out.entry("history", &contacts.history.to_string());
    }
}

/// Reads a value that names one of the scene's sites, or spells one out.
pub fn site_reader(scene: &Scene, directory: &Directory) -> impl Fn(Field) -> Result<Site, Fault> {
    let sites = HashMap::<_, _>::from_iter(scene.sites.iter().filter_map(|site| Some((site.name.as_ref()?, site))));
    move |field: Field| match field.table() {
        Some(mut table) => read_frame(&mut table, scene, directory),
        None => {
            let named = field.string().ok().and_then(|name| sites.get(&name));
            let expected = || field.expected("the name of a site, or a table such as { body = \"hand\" }");
            named.map(|&site| site.clone()).ok_or_else(expected)
        }
    }
}

pub fn read_sensors(scene: &mut Scene, directory: &Directory, tables: Vec<Table>) -> Result<(), Fault> {
    let mut names = HashSet::from_iter(scene.sensors.iter().filter_map(|sensor| sensor.name.clone()));
    let site = site_reader(scene, directory);
    let (mut sensors, colliders) = (Vec::new(), LazyCell::new(|| Index::of_colliders(scene)));
    for (index, mut table) in tables.into_iter().enumerate() {
        let name = name(&mut table, "sensor", index)?;
        table.check(new_name("sensor", &name, &mut names))?;
        let kind = table.require("kind", |field| field.choice(SensorKind::ALL, SensorKind::name))?;
        let subject = match kind.subject() {
            "joint" => Subject::Axis(directory.axis(&mut table)?),
            "bodies" => Subject::Bodies(table.require("bodies", |field| directory.bodies.find_each(field))?),
            "contacts" => Subject::Contacts(read_contacts(&mut table, directory, &colliders)?),
            "width" => Subject::Nothing { width: table.require("width", |field| field.integer("from 0 up"))? },
            key => Subject::Site(table.require(key, &site)?),
        };
        let mut sensor = Sensor { name, ..Sensor::new(kind, subject) };
        table.set("reference", &mut sensor.reference, &site)?;
        table.properties(&mut sensor)?;
        table.finish()?;
        table.check(scene.check_sensor(&sensor))?;
        sensors.push(sensor);
    }
    drop((site, colliders));
    scene.sensors.extend(sensors);
    Ok(())
}

pub fn write_frame(out: &mut Output, site: &Site, names: &Names) {
    site.body.into_iter().for_each(|body| names.body(out, "body", body));
    changed_fields!(out, site, Site::default(), Site { position, rotation } except name, body);
}

pub fn inline_site(site: &Site, planar: bool, names: &Names) -> String {
    let mut lines = Output { planar, ..Output::default() };
    write_frame(&mut lines, site, names);
    lines.inline()
}

pub fn write(out: &mut Output, scene: &Scene, names: &Names) {
    for site in &scene.sites {
        out.table("site");
        site.name.iter().for_each(|name| out.put("name", name));
        write_frame(out, site, names);
    }
    let planar = out.planar;
    let inline = |site: &Site| inline_site(site, planar, names);
    for sensor in &scene.sensors {
        out.table("sensor");
        out.put("kind", &sensor.kind.name().to_string());
        match &sensor.subject {
            Subject::Site(site) => out.entry("site", &inline(site)),
            Subject::Axis(axis) => names.axis(out, *axis),
            Subject::Bodies(bodies) => names.bodies(out, "bodies", bodies),
            Subject::Contacts(contacts) => write_contacts(out, contacts, names),
            Subject::Nothing { width } => out.entry("width", &width.to_string()),
        }
        if inline(&sensor.reference) != inline(&Site::default()) {
            out.entry("reference", &inline(&sensor.reference));
        }
        changed_fields!(out, sensor, Sensor::new(sensor.kind, Site::default()), Sensor { name } and properties);
    }
}

//! Sites and sensors, from and to TOML.

use super::directory::Directory;
use super::output::{Output, changed_fields};
use super::read_joints::name;
use super::table::{Fault, Field, Table};
use super::write_joints::Names;
use crate::validate::new_name;
use crate::{Scene, Sensor, SensorKind, Site, Subject};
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

pub fn read_sensors(scene: &mut Scene, directory: &Directory, tables: Vec<Table>) -> Result<(), Fault> {
    let mut names = HashSet::from_iter(scene.sensors.iter().filter_map(|sensor| sensor.name.clone()));
    let sites = HashMap::<_, _>::from_iter(scene.sites.iter().filter_map(|site| Some((site.name.as_ref()?, site))));
    let site = |field: Field| match field.table() {
        Some(mut table) => read_frame(&mut table, scene, directory),
        None => {
            let named = field.string().ok().and_then(|name| sites.get(&name));
            let expected = || field.expected("the name of a site, or a table such as { body = \"hand\" }");
            named.map(|&site| site.clone()).ok_or_else(expected)
        }
    };
    let mut sensors = Vec::new();
    for (index, mut table) in tables.into_iter().enumerate() {
        let name = name(&mut table, "sensor", index)?;
        table.check(new_name("sensor", &name, &mut names))?;
        let kind = table.require("kind", |field| field.choice(SensorKind::ALL, SensorKind::name))?;
        let subject = match kind.subject() {
            "joint" => Subject::Axis(directory.axis(&mut table)?),
            "bodies" => Subject::Bodies(table.require("bodies", |field| directory.bodies.find_each(field))?),
            "width" => Subject::Nothing { width: table.require("width", |field| field.integer("from 0 up"))? },
            key => Subject::Site(table.require(key, site)?),
        };
        let mut sensor = Sensor { name, ..Sensor::new(kind, subject) };
        table.set("reference", &mut sensor.reference, site)?;
        table.properties(&mut sensor)?;
        table.finish()?;
        table.check(scene.check_sensor(&sensor))?;
        sensors.push(sensor);
    }
    scene.sensors.extend(sensors);
    Ok(())
}

fn write_frame(out: &mut Output, site: &Site, names: &Names) {
    site.body.into_iter().for_each(|body| names.body(out, "body", body));
    changed_fields!(out, site, Site::default(), Site { position, rotation } except name, body);
}

pub fn write(out: &mut Output, scene: &Scene, names: &Names) {
    for site in &scene.sites {
        out.table("site");
        site.name.iter().for_each(|name| out.put("name", name));
        write_frame(out, site, names);
    }
    let planar = out.planar;
    let inline = |site: &Site| {
        let mut lines = Output { planar, ..Output::default() };
        write_frame(&mut lines, site, names);
        lines.inline()
    };
    for sensor in &scene.sensors {
        out.table("sensor");
        out.put("kind", &sensor.kind.name().to_string());
        match &sensor.subject {
            Subject::Site(site) => out.entry("site", &inline(site)),
            Subject::Axis(axis) => names.axis(out, *axis),
            Subject::Bodies(bodies) => names.bodies(out, bodies),
            Subject::Nothing { width } => out.entry("width", &width.to_string()),
        }
        if inline(&sensor.reference) != inline(&Site::default()) {
            out.entry("reference", &inline(&sensor.reference));
        }
        changed_fields!(out, sensor, Sensor::new(sensor.kind, Site::default()), Sensor { name } and properties);
    }
}

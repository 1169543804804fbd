//! From a scene to TOML, leaving out what is at its default, apart from settings that were given.

use super::output::{Output, changed_fields};
use super::write_shapes::Shapes;
use super::{Library, VERSION, values};
use crate::Damping;
use crate::property::Properties;
use crate::{Body, Collider, Merge, Scene, Settings, Sleep, Variant, Visual};
use std::borrow::Cow;

/// With a library, the shapes that have data go there.
pub fn scene(scene: &Scene, library: Option<&mut Library>) -> String {
    let mut out = Output { text: format!("version = {VERSION}\n"), planar: scene.settings.planar };
    if Settings::PROPERTIES.iter().any(|property| scene.settings.is_set(property.name)) {
        out.text += "\n[settings]\n";
        settings(&mut out, &scene.settings);
    }
    let shapes = &match library {
        Some(library) => Shapes::lend(scene.shapes(), library),
        None => Shapes::declare(&mut out, scene),
    };
    super::looks::write_materials(&mut out, scene);
    for (_, loose) in scene.loose() {
        collider(&mut out, shapes, "collider", loose);
    }
    scene.visuals.iter().for_each(|loose| visual(&mut out, shapes, "visual", loose));
    for (handle, description) in scene.bodies() {
        body(&mut out, description, &scene.settings);
        for (_, attached) in scene.attached(handle) {
            collider(&mut out, shapes, "body.collider", attached);
        }
        description.visuals.iter().for_each(|own| visual(&mut out, shapes, "body.visual", own));
    }
    out.text + &super::references(scene)
}

pub fn settings(out: &mut Output, settings: &Settings) {
    for (property, value) in settings.values().filter(|(property, _)| settings.is_set(property.name)) {
        value.write(out, property);
    }
}

fn body(out: &mut Output, body: &Body, settings: &Settings) {
    out.table("body");
    // Where a plain number is a fraction, a rate must be called one.
    let (mut plain, mut rates) = (Cow::Borrowed(body), Vec::new());
    for (key, own) in settings.like_bullet.then(|| values::dampings(plain.to_mut())).into_iter().flatten() {
        if matches!(*own, Damping::Rate(rate) if rate != 0.0) {
            rates.push((key, std::mem::replace(own, Damping::Rate(0.0)).rate()));
        }
    }
    let plain = &*plain;
    changed_fields!(out, plain, Body::dynamic(), Body { name, kind, rotation } and properties);
    rates.into_iter().for_each(|(key, rate)| out.entry(key, &format!("{{ rate = {rate:?} }}")));
    if let Some(own) = &body.sleep {
        out.entry("sleep", &values::spell_rule(own, own.enabled, settings.sleep, Sleep::enabled));
    }
    if let Some(own) = &body.merge {
        out.entry("merge", &values::spell_rule(own, own.enabled, settings.merge, Merge::enabled));
    }
}

fn collider(out: &mut Output, shapes: &Shapes, header: &str, collider: &Collider) {
    out.table(header);
    if collider.variants.is_none() {
        return shapes.write(out, header, &collider.shape, &|out| {
            changed_fields!(out, collider, Collider::plane(), Collider { name, position, rotation, material } and properties);
        });
    }
    changed_fields!(out, collider, Collider::plane(), Collider { name, material } and properties);
    let header = &format!("{header}.variant");
    for variant in collider.variants() {
        out.table(header);
        shapes.write(out, header, &variant.shape, &|out| {
            let usual = Variant::new(Collider::plane().shape);
            changed_fields!(out, variant, usual, Variant { name, position, rotation, mass, color } except shape, visuals);
        });
        variant.visuals.iter().for_each(|own| visual(out, shapes, &format!("{header}.visual"), own));
    }
}

fn visual(out: &mut Output, shapes: &Shapes, header: &str, visual: &Visual) {
    // A visual is in 3D whatever the scene.
    let planar = std::mem::take(&mut out.planar);
    out.table(header);
    shapes.write(out, header, &visual.shape, &|out| {
        let usual = Visual::from(Collider::plane());
        changed_fields!(out, visual, usual, Visual { name, position, rotation, color, material, extent } except shape);
    });
    out.planar = planar;
}

//! From particle systems and sets to TOML.

use super::output::{Output, changed_fields};
use super::write_joints::Names;
use crate::{Cloth, Drain, Emitter, Keyframe, ParticleKind, ParticleSet, ParticleSystem, Scene, SoftBody};
use glam::Vec3;

pub fn particles(out: &mut Output, scene: &Scene, names: &Names) {
    scene.particle_systems().for_each(|(_, each)| system(out, each));
    for (_, each) in scene.particle_sets() {
        out.table("particles");
        let place = scene.particle_systems().position(|(handle, _)| handle == each.system);
        out.entry("system", &place.unwrap_or_default().to_string());
        set(out, each, names);
    }
}

pub fn of_keyframe(out: &mut Output, scene: &Scene, keyframe: &Keyframe) {
    for (set, points, velocities) in keyframe.particle_sets() {
        out.table("keyframe.particles");
        let place = scene.particle_sets().position(|(handle, _)| handle == set);
        out.entry("set", &place.unwrap_or_default().to_string());
        if points.is_empty() {
            out.entry("points", "[]");
        }
        vectors(out, "points", points);
        vectors(out, "velocities", velocities);
    }
}

fn system(out: &mut Output, system: &ParticleSystem) {
    out.table("particle_system");
    changed_fields!(out, system, ParticleSystem::new(), ParticleSystem { name } and properties);
    for drain in &system.drains {
        out.table("particle_system.drain");
        changed_fields!(out, drain, Drain::new(Vec3::ZERO, Vec3::ZERO), Drain { position, rotation, half_extents });
    }
}

fn vectors(out: &mut Output, key: &str, list: &[Vec3]) {
    match out.planar {
        _ if list.is_empty() => {}
        true => out.list(key, list.iter().map(|vector| [vector.x, vector.y])),
        false => out.list(key, list.iter().map(Vec3::to_array)),
    }
}

fn set(out: &mut Output, set: &ParticleSet, names: &Names) {
    out.put("kind", &set.kind.name().to_string());
    changed_fields!(out, set, ParticleSet::fluid(set.system), ParticleSet { name, spare } and properties);
    vectors(out, "points", &set.points);
    vectors(out, "velocities", &set.velocities);
    if let ParticleKind::Cloth(cloth) = &set.kind {
        out.properties(cloth, &Cloth::default());
        out.list("triangles", &cloth.triangles);
    } else if let ParticleKind::Soft(soft) = &set.kind {
        out.properties(soft, &SoftBody::new(0.0));
        out.list("tetrahedra", &soft.tetrahedra);
    }
    if let Some(emitter) = &set.emitter {
        out.text += "\n[particles.emitter]\n";
        emitter.body.into_iter().for_each(|body| names.body(out, "body", body));
        // Nothing equals NaN, so every key is written.
        out.properties(emitter, &Emitter::new(Vec3::NAN, Vec3::NAN, f32::NAN, f32::NAN));
    }
    for pin in &set.pins {
        out.table("particles.pin");
        pin.body.into_iter().for_each(|body| names.body(out, "body", body));
        out.entry("points", &format!("{:?}", pin.points));
    }
}

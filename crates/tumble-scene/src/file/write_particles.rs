//! From particle systems and sets to TOML.

use super::output::{Output, changed_fields};
use super::write_joints::Names;
use crate::{Cloth, Drain, Emitter, ParticleKind, ParticleSet, ParticleSystem, Scene, SoftBody};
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
    changed_fields!(out, set, ParticleSet::fluid(set.system), ParticleSet {
        name, spare, density, mass
    } except system, kind, points, velocities, emitter, pins);
    vectors(out, "points", &set.points);
    vectors(out, "velocities", &set.velocities);
    if let ParticleKind::Cloth(cloth) = &set.kind {
        changed_fields!(out, cloth, Cloth::default(), Cloth { stretch_stiffness, bend_stiffness, self_collision } except triangles);
        out.list("triangles", &cloth.triangles);
    } else if let ParticleKind::Soft(soft) = &set.kind {
        changed_fields!(out, soft, SoftBody::new(0.0), SoftBody { youngs_modulus, poissons_ratio, self_collision } except tetrahedra);
        out.list("tetrahedra", &soft.tetrahedra);
    }
    if let Some(Emitter { body, position, direction, radius, speed }) = set.emitter {
        out.text += "\n[particles.emitter]\n";
        body.into_iter().for_each(|body| names.body(out, "body", body));
        out.put("position", &position);
        out.put("direction", &direction);
        out.put("radius", &radius);
        out.put("speed", &speed);
    }
    for pin in &set.pins {
        out.table("particles.pin");
        pin.body.into_iter().for_each(|body| names.body(out, "body", body));
        out.entry("points", &format!("{:?}", pin.points));
    }
}

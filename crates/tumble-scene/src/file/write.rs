//! From a scene to TOML, leaving out what is at its default, apart from settings that were given.

use super::output::{Output, changed_fields};
use super::write_shapes::Shapes;
use super::{Library, VERSION, rest, soft};
use crate::soft::OWN_KEYS;
use crate::{Body, Collider, CollisionGroups, Merge, Scene, Settings, Sleep, Visual};

/// With a library, the shapes that have data go there.
pub fn scene(scene: &Scene, library: Option<&mut Library>) -> String {
    let mut out = Output { text: format!("version = {VERSION}\n"), planar: scene.settings.planar };
    if Settings::KEYS.iter().any(|key| scene.settings.is_set(key)) {
        out.text += "\n[settings]\n";
        settings(&mut out, &scene.settings);
    }
    let of_colliders = scene.colliders().map(|(.., collider)| &collider.shape);
    let shapes = match library {
        Some(library) => Shapes::lend(of_colliders.chain(scene.all_visuals().map(|(_, own)| &own.shape)), library),
        None => Shapes::declare(&mut out, scene),
    };
    let collider = |out: &mut Output, header: &str, collider: &Collider| {
        out.table(header);
        shapes.write(out, header, &collider.shape, &|out| pose_and_material(out, collider));
    };
    let visual = |out: &mut Output, header: &str, visual: &Visual| {
        // A visual is in 3D whatever the scene.
        let planar = std::mem::take(&mut out.planar);
        out.table(header);
        shapes.write(out, header, &visual.shape, &|out| {
            changed_fields!(out, visual, Visual::from(Collider::plane()), Visual { position, rotation, color } except shape);
        });
        out.planar = planar;
    };
    for (_, loose) in scene.loose() {
        collider(&mut out, "collider", loose);
    }
    scene.visuals.iter().for_each(|loose| visual(&mut out, "visual", loose));
    for (handle, description) in scene.bodies() {
        body(&mut out, description, &scene.settings);
        for (_, attached) in scene.attached(handle) {
            collider(&mut out, "body.collider", attached);
        }
        description.visuals.iter().for_each(|own| visual(&mut out, "body.visual", own));
    }
    out.text + &super::references(scene)
}

pub fn settings(out: &mut Output, settings: &Settings) {
    // The pattern has no `..`, so that a new field cannot be forgotten.
    macro_rules! set_fields {
        ($($field:ident),*) => {
            let Settings { $($field,)* sleep: _, merge: _, given: _ } = settings;
            $(if settings.is_set(stringify!($field)) {
                out.put(stringify!($field), $field);
            })*
        };
    }
    set_fields! {
        planar, time_step, substeps, gravity, length_unit, friction_model, friction_combine, restitution_combine,
        contact_frequency, contact_damping_ratio, max_push_speed, contact_slop, contact_margin, contact_recycling,
        restitution_threshold, particle_density, selective_wake, water, air, contact_model, cone, integrator, impratio
    }
    let sleep = settings.is_set("sleep").then_some(settings.sleep);
    let merge = settings.is_set("merge").then_some(settings.merge);
    rest::write(out, (sleep, Sleep::off()), (merge, Merge::off()));
}

fn body(out: &mut Output, body: &Body, settings: &Settings) {
    out.table("body");
    changed_fields!(out, body, Body::dynamic(), Body {
        name, kind, enabled, position, rotation, linear_velocity, angular_velocity, mass, center_of_mass, inertia,
        linear_damping, angular_damping, linear_factor, angular_factor, gravity_scale, dominance, ccd, ccd_radius,
        ccd_threshold, particle_coupling, added_mass, force
    } except colliders, visuals, sleep, merge);
    rest::write(out, (body.sleep, settings.sleep), (body.merge, settings.merge));
}

fn pose_and_material(out: &mut Output, collider: &Collider) {
    changed_fields!(out, collider, Collider::plane(), Collider {
        name, position, rotation, density, friction, restitution, friction_combine, restitution_combine,
        rolling_resistance, sensor, surface_velocity, rest_offset, contact_offset, collision, buoyancy, drag, lift,
        skin_drag, priority, lubricated, color, condim, margin, spinning_friction, rolling_friction, solmix
    } except shape, collision_groups, solver_groups, softness);
    soft::write(out, OWN_KEYS, collider.softness);
    groups(out, ["groups", "collides_with"], collider.collision_groups);
    groups(out, ["solver_groups", "pushes"], collider.solver_groups);
}

pub fn groups(out: &mut Output, keys: [&str; 2], groups: CollisionGroups) {
    for (key, mask) in keys.into_iter().zip([groups.memberships, groups.filter]) {
        if mask != u32::MAX {
            out.entry(key, &format!("{:?}", Vec::from_iter((0..32).filter(|bit| mask >> bit & 1 == 1))));
        }
    }
}

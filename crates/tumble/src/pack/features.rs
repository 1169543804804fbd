//! The features that a scene needs, which decide what code is compiled for it.

use crate::Error;
use crate::pack::{exceptions, geometry, joints, media, multibody, particles, rest};
use glam::{Mat3, Vec3};
use tumble_scene::{BodyHandle, BodyKind, CollisionGroups, Scene};
use tumble_shaders::Features;

/// What a valid scene uses.
pub fn of(scene: &Scene) -> Result<Features, Error> {
    let mut features = Features { planar: scene.settings.planar, ..Features::default() };
    for (handle, _) in scene.bodies().filter(|(_, body)| body.kind == BodyKind::Dynamic) {
        note_dynamic_body(&mut features, scene, handle)?;
    }
    for (_, parent, collider) in scene.colliders() {
        geometry::note_features(&mut features, collider, geometry::kind_of(scene, parent))?;
        features.restitution |= collider.restitution > 0.0;
        features.rolling |= collider.rolling_resistance > 0.0;
        features.priorities |= collider.priority != 0 || collider.lubricated;
        features.belts |= collider.surface_velocity != Vec3::ZERO;
        features.passive |= collider.sensor || collider.solver_groups != CollisionGroups::ALL;
    }
    exceptions::note_features(&mut features, scene);
    rest::note_features(&mut features, scene);
    media::note_features(&mut features, &scene.settings);
    joints::rows::note_features(&mut features, scene);
    particles::sizes::note_features(&mut features, scene);
    multibody::features::note(&mut features, scene);
    Ok(features)
}

pub fn note_dynamic_body(features: &mut Features, scene: &Scene, handle: BodyHandle) -> Result<(), Error> {
    let (body, inertia) = (scene.body(handle)?, scene.mass_properties(handle)?.inertia);
    // Rounding leaves a turned cube a hair off.
    let is_even = inertia.abs_diff_eq(Mat3::IDENTITY * inertia.x_axis.x, 2e-7 * inertia.x_axis.x);
    features.factors |= body.linear_factor != Vec3::ONE || body.angular_factor != Vec3::ONE || scene.settings.planar;
    features.continuous |= body.ccd;
    features.added_mass |= body.added_mass.is_some();
    features.start_forces |= body.force != Vec3::ZERO;
    features.sleeping |= body.effective_sleep(&scene.settings).enabled;
    features.full_inertia |= features.factors || features.added_mass || !is_even;
    features.damping |= body.linear_damping.rate() > 0.0 || body.angular_damping.rate() > 0.0;
    features.dominance |= body.dominance != 0;
    Ok(())
}

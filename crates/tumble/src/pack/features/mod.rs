//! The features that a scene needs, which decide what code is compiled for it.
//!
//! A setter asks the same functions, about an item whose property has its [`Sample`] value. So a property's rule is
//! written once, for both.

pub mod calls;
pub mod joints;
pub mod mujoco;

use crate::Error;
use crate::pack::{exceptions, geometry};
use glam::{Mat3, Vec3};
use tumble_scene::{
    Body, BodyHandle, BodyKind, Collider, CollisionGroups, ContactModel, Damping, ParticleKind, Scene, Settings, Shape,
};
use tumble_shaders::Features;

/// A value that needs all the code that any value of its property could.
pub trait Sample {
    const SAMPLE: Self;
}

impl Sample for f32 {
    const SAMPLE: Self = 0.5;
}

impl Sample for Vec3 {
    const SAMPLE: Self = Self::splat(0.5);
}

impl Sample for Damping {
    const SAMPLE: Self = Self::Rate(0.5);
}

/// What a valid scene uses.
pub fn of(scene: &Scene) -> Result<Features, Error> {
    let settings = &scene.settings;
    let mut features = Features {
        planar: settings.planar,
        leapfrog: settings.leapfrog,
        water: settings.water.is_some(),
        air: settings.air.is_some_and(|air| !air.by_inertia),
        box_drag: settings.air.is_some_and(|air| air.by_inertia),
        merging: scene.bodies().any(|(_, body)| body.effective_merge(settings).enabled),
        exceptions: !scene.exclusions.is_empty() || !scene.contact_pairs.is_empty(),
        cutouts: scene.textures.iter().any(|own| !own.is_opaque()),
        ..Features::default()
    };
    features.full_inertia |= features.merging;
    for (handle, _) in scene.bodies().filter(|(_, body)| body.kind == BodyKind::Dynamic) {
        note_dynamic_body(&mut features, scene, handle)?;
    }
    for (_, parent, collider) in scene.colliders() {
        let is_decomposed = geometry::is_decomposed(collider, geometry::kind_of(scene, parent));
        features.compounds |= is_decomposed;
        features.hulls |= is_decomposed;
        note_shape(&mut features, &collider.shape)?;
        note_collider(&mut features, collider);
        for variant in collider.variants() {
            let is_mesh = matches!(variant.shape, Shape::Mesh(_));
            (features.variants, features.full_inertia) = (true, true);
            (features.compounds, features.hulls) = (features.compounds || is_mesh, features.hulls || is_mesh);
            note_shape(&mut features, &variant.shape)?;
        }
    }
    for (_, pair) in exceptions::pairs(scene) {
        features.restitution |= pair.restitution > 0.0;
        features.rolling |= pair.rolling_resistance > 0.0;
    }
    note_hubs(&mut features, &[scene]);
    joints::note(&mut features, scene);
    note_particles(&mut features, scene);
    mujoco::note(&mut features, scene);
    Ok(features)
}

/// With every feature that a setter could switch on.
pub fn with_all_options(features: Features, has_balls: bool, settings: &Settings) -> Features {
    if features.mujoco { mujoco::with_all_options(features, settings) } else { features.with_all_options(has_balls) }
}

/// Notes whether the free bodies of these scenes, taken together, may have a hub among them.
pub fn note_hubs(features: &mut Features, scenes: &[&Scene]) {
    let (mut bodies, mut shapes) = (0, Vec::new());
    for scene in scenes.iter().filter(|scene| scene.settings.contact_model == ContactModel::Rigid) {
        let links = joints::links(scene);
        for (handle, _) in scene.bodies().filter(|(own, body)| body.kind == BodyKind::Dynamic && !links.contains(own)) {
            let colliders = scene.colliders_of(handle).into_iter().flatten();
            shapes.extend(colliders.filter_map(|&own| Some(&scene.collider(own).ok()?.shape)));
            bodies += 1;
        }
    }
    features.hubs |= bodies > 1 && (features.variants || shapes.windows(2).any(|pair| pair[0] != pair[1]));
}

/// Adds what a dynamic body's properties use.
pub fn note_body(features: &mut Features, body: &Body) {
    features.factors |= body.linear_factor != Vec3::ONE || body.angular_factor != Vec3::ONE;
    features.characters |= body.character.is_some();
    features.factors |= features.characters;
    features.priorities |= features.characters;
    features.continuous |= body.ccd;
    features.starts_asleep |= body.asleep;
    features.sleeping |= body.asleep;
    if let Some(own) = body.selective_wake.filter(|own| own.enabled) {
        features.own_wakes = true;
        features.deep_wakes |= own.depth > crate::pack::rest::SHALLOW_WAKE;
    }
    features.added_mass |= body.added_mass.is_some();
    features.start_forces |= body.force != Vec3::ZERO;
    features.full_inertia |= features.factors || features.added_mass;
    features.damping |= body.linear_damping.rate() > 0.0 || body.angular_damping.rate() > 0.0;
    features.dominance |= body.dominance != 0;
}

/// Adds what a collider's properties use.
pub fn note_collider(features: &mut Features, collider: &Collider) {
    features.restitution |= collider.restitution > 0.0;
    features.rolling |= collider.rolling_resistance > 0.0;
    features.priorities |= collider.priority != 0 || collider.lubricated;
    features.surface_velocity |= collider.surface_velocity != Vec3::ZERO;
    features.passive |= collider.sensor || collider.solver_groups != CollisionGroups::ALL;
}

/// Adds all that a body uses if it is dynamic.
pub fn note_dynamic_body(features: &mut Features, scene: &Scene, handle: BodyHandle) -> Result<(), Error> {
    let (body, inertia) = (scene.body(handle)?, scene.mass_properties(handle)?.inertia);
    // Rounding leaves a turned cube a hair off.
    features.full_inertia |= !inertia.abs_diff_eq(Mat3::IDENTITY * inertia.x_axis.x, 2e-7 * inertia.x_axis.x);
    features.factors |= scene.settings.planar;
    features.sleeping |= body.effective_sleep(&scene.settings).enabled;
    note_body(features, body);
    Ok(())
}

fn note_shape(features: &mut Features, shape: &Shape) -> Result<(), Error> {
    match shape {
        Shape::Ball { .. } => features.rounded_shapes = true,
        Shape::Capsule { half_height, .. } => {
            (features.rounded_shapes, features.capsules) = (true, features.capsules || *half_height > 0.0)
        }
        Shape::Cuboid { .. } | Shape::Rectangle { .. } => features.cuboids = true,
        Shape::Plane { .. } => features.planes = true,
        Shape::Cylinder { .. } | Shape::Cone { .. } | Shape::Ellipsoid { .. } => features.curves = true,
        Shape::Hull(_) | Shape::Polygon(_) => features.hulls = true,
        Shape::Mesh(_) | Shape::Polyline(_) => features.meshes = true,
        Shape::HeightField(_) => features.height_fields = true,
        Shape::Compound(compound) => {
            features.compounds = true;
            compound.parts().iter().try_for_each(|(part, ..)| note_shape(features, part))?;
        }
        _ => return Err(Error::invalid("collider", "shape", shape.name(), "update tumble to simulate it")),
    }
    Ok(())
}

pub fn note_particles(features: &mut Features, scene: &Scene) {
    for (_, set) in scene.particle_sets().filter(|(_, set)| set.count() > 0) {
        let is_fluid = set.kind == ParticleKind::Fluid;
        features.fluids |= is_fluid;
        features.grains |= set.kind == ParticleKind::Granular;
        features.deformables |= set.kind.is_deformable();
        features.cloth |= matches!(set.kind, ParticleKind::Cloth(_));
        features.lifetimes_run |= set.emitter.is_some_and(|emitter| emitter.lifetime.is_some());
        features.systems |= scene.particle_systems().nth(1).is_some();
        let material = scene.particle_system(set.system).map(|system| system.material).unwrap_or_default();
        features.fluid_fields |= is_fluid && material.vorticity_confinement + material.surface_tension > 0.0;
    }
}

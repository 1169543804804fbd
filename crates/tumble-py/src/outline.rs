//! What Python must know of a scene to address it: names, sizes and the order of `qpos`.

use crate::items::{Handle, Places};
use pyo3::prelude::*;
use std::collections::{BTreeMap, HashSet};
use tumble::{
    AxisHandle, BodyHandle, ColliderHandle, Drawn, Freedom, JointHandle, JointKind, ParticleSystemHandle, Scene,
};

#[derive(IntoPyObject)]
pub struct Outline {
    names: BTreeMap<&'static str, Vec<String>>,
    /// For each joint.
    axis_counts: Vec<usize>,
    /// For each set.
    particle_counts: Vec<usize>,
    /// For each axis.
    references: Vec<f32>,
    /// The kind and the number of readings.
    sensors: Vec<(&'static str, usize)>,
    action_ranges: Vec<[f32; 2]>,
    /// The scene's sleep and merge rules and each system's material, in the order that `writes` takes.
    records: BTreeMap<&'static str, Vec<(&'static str, Vec<f32>)>>,
    /// `"free"` with a body's place, or `"ball"` or `"axis"` with an axis's.
    coordinates: Vec<(&'static str, i64)>,
    /// The place of each one's body or -1, its position and its rotation.
    sites: Vec<(i64, [f32; 3], [f32; 4])>,
    /// For each camera.
    resolutions: Vec<Option<[u32; 2]>>,
    /// For each number of a segmentation: a name, and the place of its body or -1.
    drawn: Vec<(String, i64)>,
    time_step: f32,
    planar: bool,
    up: [f32; 3],
}

/// An item with no name goes by its kind and its slot, as in the command's outputs.
fn names<'a>(kind: &str, items: impl Iterator<Item = (usize, &'a Option<String>)>) -> Vec<String> {
    let items = Vec::from_iter(items);
    let taken = HashSet::<&String>::from_iter(items.iter().filter_map(|(_, name)| name.as_ref()));
    let spare = |slot| {
        let mut name = format!("{kind}{slot}");
        while taken.contains(&name) {
            name.push('_');
        }
        name
    };
    items.iter().map(|&(slot, name)| name.clone().unwrap_or_else(|| spare(slot))).collect()
}

fn body_names(scene: &Scene) -> Vec<String> {
    names("body", scene.bodies().map(|(handle, body)| (handle.index(), &body.name)))
}

fn joint_names(scene: &Scene) -> Vec<String> {
    names("joint", scene.joints().map(|(handle, joint)| (handle.index(), &joint.name)))
}

fn system_names(scene: &Scene) -> Vec<String> {
    names("particle_system", scene.particle_systems().map(|(handle, system)| (handle.index(), &system.name)))
}

fn collider_names(scene: &Scene) -> Vec<String> {
    names("collider", scene.colliders().map(|(handle, _, collider)| (handle.index(), &collider.name)))
}

/// A copy whose bodies, colliders, joints and particle systems all have names, so that what refers to them survives a change of their numbers.
pub fn named(scene: &Scene) -> Scene {
    let mut copy = scene.clone();
    for (handle, name) in BodyHandle::all(scene).into_iter().zip(body_names(scene)) {
        if let Ok(body) = copy.body_mut(handle) {
            body.name = Some(name);
        }
    }
    for (handle, name) in JointHandle::all(scene).into_iter().zip(joint_names(scene)) {
        if let Ok(joint) = copy.joint_mut(handle) {
            joint.name = Some(name);
        }
    }
    for (handle, name) in ColliderHandle::all(scene).into_iter().zip(collider_names(scene)) {
        if let Ok(collider) = copy.collider_mut(handle) {
            collider.name = Some(name);
        }
    }
    for (handle, name) in ParticleSystemHandle::all(scene).into_iter().zip(system_names(scene)) {
        if let Ok(system) = copy.particle_system_mut(handle) {
            system.name = Some(name);
        }
    }
    copy
}

fn records(scene: &Scene) -> BTreeMap<&'static str, Vec<(&'static str, Vec<f32>)>> {
    macro_rules! fields {
        ($records:expr => $($field:ident)*) => {
            vec![$((stringify!($field), $records.iter().map(|record| f64::from(record.$field) as f32).collect())),*]
        };
    }
    let (sleep, merge) = ([scene.settings.sleep.enabled(true)], [scene.settings.merge.enabled(true)]);
    let materials = Vec::from_iter(scene.particle_systems().map(|(_, system)| system.material));
    let mut material_fields = Vec::new();
    macro_rules! line {
        ($doc:tt $field:ident: $type:tt $form:tt $setter:tt) => {
            material_fields.extend(fields!(materials => $field));
        };
    }
    tumble::particle_material_properties!(line);
    BTreeMap::from([
        (
            "set_sleep",
            fields!(sleep => enabled linear_speed linear_acceleration angular_speed angular_acceleration steps),
        ),
        ("set_merge", fields!(merge => enabled unmerge linear_acceleration angular_acceleration contact_scale)),
        ("set_particle_material", material_fields),
    ])
}

/// The fields that each call with a record takes.
pub fn record_fields() -> BTreeMap<&'static str, Vec<&'static str>> {
    let names = |(call, fields): (_, Vec<(_, _)>)| (call, fields.into_iter().map(|(name, _)| name).collect());
    records(&Scene::new()).into_iter().map(names).collect()
}

/// A pair goes by its two colliders.
fn pair_names(scene: &Scene) -> Vec<String> {
    let (names, places) = (collider_names(scene), Places::<ColliderHandle>::of(scene));
    let name = |handle: ColliderHandle| names[places.get(handle) as usize].as_str();
    scene.contact_pairs.iter().map(|pair| pair.colliders.map(name).join(":")).collect()
}

fn coordinates(scene: &Scene) -> Vec<(&'static str, i64)> {
    let (bodies, axes) = (Places::<BodyHandle>::of(scene), Places::<AxisHandle>::of(scene));
    let entry = |freedom| match freedom {
        Freedom::Axis(axis) if scene.joint(axis.joint).is_ok_and(|joint| joint.kind == JointKind::Spherical) => {
            (axis.index == 0).then(|| ("ball", axes.get(axis)))
        }
        Freedom::Axis(axis) => Some(("axis", axes.get(axis))),
        Freedom::Body(body) => Some(("free", bodies.get(body))),
        _ => None,
    };
    scene.freedoms().into_iter().filter_map(entry).collect()
}

fn drawn(scene: &Scene, known: &BTreeMap<&str, Vec<String>>, bodies: &Places<BodyHandle>) -> Vec<(String, i64)> {
    let visuals = names("visual", scene.all_visuals().map(|(_, own)| &own.name).enumerate());
    let ropes =
        scene.joints().zip(&known["joint"]).filter(|((_, own), _)| own.kind == JointKind::Rope || own.kind.is_cable());
    let all = known["collider"].iter().chain(&visuals).chain(&known["particles"]).map(String::as_str);
    let all = all.chain(scene.settings.water.map(|_| "water")).chain(ropes.map(|(_, name)| name.as_str()));
    let owner = |drawn| match drawn {
        Drawn::Collider(collider) => scene.parent(collider).ok().flatten(),
        Drawn::Visual(body, _) => body,
        _ => None,
    };
    all.zip(scene.drawn()).map(|(name, own)| (name.into(), bodies.get(owner(own)))).collect()
}

impl Outline {
    pub fn of(scene: &Scene) -> Self {
        let sets = scene.particle_sets().map(|(handle, set)| (handle.index(), &set.name));
        let names = BTreeMap::from([
            ("body", body_names(scene)),
            ("collider", collider_names(scene)),
            ("contact_pair", pair_names(scene)),
            ("joint", joint_names(scene)),
            ("actuator", names("actuator", scene.actuators.iter().map(|actuator| &actuator.name).enumerate())),
            ("site", names("site", scene.sites.iter().map(|site| &site.name).enumerate())),
            ("effector", names("effector", scene.effectors.iter().map(|own| &own.name).enumerate())),
            ("imu", names("imu", scene.imus.iter().map(|imu| &imu.name).enumerate())),
            ("sensor", names("sensor", scene.sensors.iter().map(|sensor| &sensor.name).enumerate())),
            ("particle_system", system_names(scene)),
            ("particles", names("particles", sets)),
            ("camera", names("camera", scene.cameras.iter().map(|own| &own.name).enumerate())),
            ("light", names("light", scene.lights.iter().map(|own| &own.name).enumerate())),
            ("material", scene.materials.iter().map(|own| own.name.clone()).collect()),
            ("texture", scene.textures.iter().map(|own| own.name.clone()).collect()),
            ("keyframe", scene.keyframes().map(|(name, _)| name.into()).collect()),
        ]);
        let bodies = Places::<BodyHandle>::of(scene);
        let site = |own: &tumble::Site| (bodies.get(own.body), own.position.into(), own.rotation.normalize().into());
        Self {
            drawn: drawn(scene, &names, &bodies),
            resolutions: scene.cameras.iter().map(|own| own.resolution).collect(),
            names,
            sites: scene.sites.iter().map(site).collect(),
            axis_counts: scene.joints().map(|(_, joint)| joint.axes.len()).collect(),
            particle_counts: scene.particle_sets().map(|(_, set)| set.count()).collect(),
            references: scene.joints().flat_map(|(_, joint)| joint.axes.iter().map(|axis| axis.reference)).collect(),
            sensors: scene.sensors.iter().map(|sensor| (sensor.kind.name(), sensor.width())).collect(),
            records: records(scene),
            action_ranges: scene.actuators.iter().map(|actuator| actuator.range).collect(),
            coordinates: coordinates(scene),
            time_step: scene.settings.time_step,
            planar: scene.settings.planar,
            up: scene.settings.up().into(),
        }
    }
}

//! Converts files of version 1, which hold the shaders' raw quads, to version 2.
//!
//! The layouts here are those of release 0.1. They must never follow the shaders.

use super::columns::{self, Array, Field, fields, per_axis};
use super::file::{self, damaged};
use crate::{Error, Scene};
use borsh::BorshDeserialize;

/// What the words with no name mean in these files.
const CACHE_VERSION: u32 = 1;
/// A last section, which only a part with joints has: its joint slots, whether their forces are observed, and the slot
/// of each joint.
const JOINT_SLOTS: &str = "JOINT_SLOTS";

#[derive(BorshDeserialize)]
pub struct Stored {
    envs: Vec<u32>,
    steps: u64,
    parts: Vec<StoredPart>,
}

/// The codes of its settings are those of version 2.
#[derive(BorshDeserialize)]
struct StoredPart {
    env_count: u32,
    scene: String,
    /// The slot of each body, and of each collider.
    slots: [Vec<u32>; 2],
    body_slots: u32,
    collider_classes: Vec<u8>,
    quarantined: Vec<u32>,
    mapping: u8,
    schedule_is_given: bool,
    friction: u8,
    features: Vec<String>,
    varied: bool,
    kinds: u8,
    /// Whether contacts, events and accelerations are observed.
    observed: [bool; 3],
    room: [u32; 2],
    /// Each section's name and words, environment after environment.
    sections: Vec<(String, Vec<u32>)>,
}

impl Stored {
    pub fn migrate(self) -> Result<file::Stored<'static>, Error> {
        let parts = self.parts.into_iter().map(StoredPart::migrate).collect::<Result<_, _>>()?;
        Ok(file::Stored { envs: self.envs, steps: self.steps, parts })
    }
}

impl StoredPart {
    fn migrate(mut self) -> Result<file::StoredPart<'static>, Error> {
        let joints = self.sections.pop_if(|(name, _)| name == JOINT_SLOTS).map_or(vec![0, 0], |(_, words)| words);
        let [joint_slots, joint_forces, ref joints @ ..] = joints[..] else {
            return Err(damaged("its joints are cut short"));
        };
        let mut arrays = self.arrays().ok_or_else(|| damaged("its sections do not suit its scene"))?;
        for (array, (_, words)) in arrays.iter_mut().zip(&mut self.sections) {
            match array.name {
                "CONTACTS" => add_anchors(array, words),
                // A damaged scene is refused later, as in any version.
                "REST_TABLE" => add_wakes(array, words, &Scene::from_toml(&self.scene).unwrap_or_default()),
                _ => {}
            }
        }
        let quads = self.sections.into_iter().map(|(_, words)| words.into());
        let (columns, caches) = columns::split(CACHE_VERSION, &arrays, quads);
        let ([bodies, colliders], [contacts, events, accelerations]) = (self.slots, self.observed);
        Ok(file::StoredPart {
            env_count: self.env_count,
            scene: self.scene,
            slots: [bodies, colliders, joints.to_vec()],
            body_slots: self.body_slots,
            joint_slots,
            collider_classes: self.collider_classes,
            quarantined: self.quarantined,
            mapping: self.mapping,
            schedule_is_given: self.schedule_is_given,
            friction: self.friction,
            features: self.features,
            varied: self.varied,
            kinds: self.kinds,
            observed: [contacts, events, accelerations, joint_forces != 0],
            room: self.room,
            columns: columns.into(),
            caches: Some(caches),
        })
    }

    /// The layout of each section, if they are those that release 0.1 wrote for such a part.
    fn arrays(&self) -> Option<Vec<Array>> {
        let has = |feature: &str| self.features.iter().any(|used| used == feature);
        let first_of = |choices: &[(&str, u32)], otherwise| {
            choices.iter().find(|(feature, _)| has(feature)).map_or(otherwise, |&(_, count)| count)
        };
        let axes = first_of(&[("six_axes", 6), ("three_axes", 3)], 1);
        let node_quads = first_of(&[("added_mass", 14), ("full_inertia", 11)], 9);
        let contact_quads = first_of(&[("belts", 14), ("restitution", 14), ("rolling", 12)], 11);
        // A file leaves out the sections that have no items, and has the rest in this order.
        let mut known = section_quads(axes, node_quads, contact_quads).into_iter();
        let array = |(name, words): &(String, Vec<u32>)| {
            let (name, quads) = known.find(|(known, _)| known == name)?;
            let each = (4 * quads as usize).checked_mul(self.env_count as usize)?;
            let items = words.len().checked_div(each).filter(|&items| items > 0 && items * each == words.len())?;
            Some(Array { name, items: items.try_into().ok()?, item_words: 4 * quads, fields: fields_of(name, axes) })
        };
        self.sections.iter().map(array).collect()
    }
}

/// In version 2, a contact has two quads of anchors after its first 11, and no quad of impact speeds, which was its
/// 13th.
fn add_anchors(array: &mut Array, words: &mut Vec<u32>) {
    let old = array.item_words as usize;
    let converted =
        |contact: &[u32]| [&contact[..44], &[0; 8], &contact[44..old.min(48)], &contact[old.min(52)..]].concat();
    *words = words.chunks_exact(old).flat_map(converted).collect();
    array.item_words = converted(&vec![0; old]).len() as u32;
}

/// In version 2, a body's rules end with the scale and the depth of its selective wake, which were the scene's.
fn add_wakes(array: &mut Array, words: &mut Vec<u32>, scene: &Scene) {
    let (scale, depth) = scene.settings.selective_wake.map_or((0.0, 0), |own| (own.scale, own.depth));
    let wake = [f32::to_bits(scale), depth, 0, 0, 0];
    *words = words.chunks_exact(12).flat_map(|rules| [&rules[..11], &wake].concat()).collect();
    array.item_words = 16;
}

/// Each section's quads an item.
#[rustfmt::skip]
fn section_quads(axes: u32, node_quads: u32, contact_quads: u32) -> Vec<(&'static str, u32)> {
    vec![
        ("STATES", 4), ("STATUS", 1), ("SETTINGS", 3), ("BODY_TABLE", 6), ("COLLIDER_TABLE", 5),
        ("JOINT_TABLE", 5 + 4 * axes), ("BODIES", 2), ("STARTS", 4), ("FORCES", 1), ("TORQUES", 1),
        ("NODES", node_quads), ("JOINT_STATES", 6 + 2 * axes), ("BOXES", 2), ("CONTACTS", contact_quads),
        ("ACCELERATIONS", 4), ("TOUCHES", 4), ("EVENTS", 1), ("COUNTERS", 1), ("TOUCH_COUNT", 1), ("EVENT_COUNTS", 1),
        ("SYSTEM_TABLE", 4), ("SET_TABLE", 1), ("PARTICLE_STATES", 2), ("PARTICLE_FORCES", 1), ("SHEARS", 12),
        ("FLOWS", 1), ("CARRIERS", 31), ("REST_TABLE", 3), ("HISTORIES", 3), ("CLUSTERS", 5), ("REST_FLAGS", 1),
        ("MARKS", 2), ("MEDIA_TABLE", 5), ("ROLE_TABLE", 1), ("WAVE_PHASE", 1), ("ADDED_MASSES", 6),
        ("START_FORCE_TABLE", 1),
    ]
}

fn fields_of(section: &str, axes: u32) -> Vec<Field> {
    match section {
        "STATES" => fields! { state:
            position 0..3, kind 3[0..2], enabled 3[2], asleep 3[3], rotation 4..8, linear_velocity 8..11,
            angular_velocity 12..15,
        },
        "STATUS" => fields! { status: steps 0, faults 1, notices 3 },
        "SETTINGS" => fields! { settings: gravity 0..3, time_step 3 },
        "BODY_TABLE" => fields! { body:
            center_of_mass 0..3, mass 3, moments 4..7, gravity_scale 7, products 8..11, linear_factor 12..15,
            linear_damping 15, angular_factor 16..19, angular_damping 19, sweep 22..24, mass_is_given 21[0],
            center_is_given 21[1], inertia_is_given 21[2],
        },
        "COLLIDER_TABLE" => fields! { collider:
            size 0..3, radius 3, enabled 7, friction 12, restitution 13, rolling_resistance 14, density 15,
            surface_velocity 16..19,
        },
        "JOINT_TABLE" => {
            let joint = fields! { joint:
                parent_anchor 0..3, parent_frame 4..8, child_anchor 8..11, child_frame 12..16, starts_enabled 17,
            };
            let axis = fields! { axis:
                limits 0..2, friction 2, armature 3, stiffness 4, rest_position 5, damping 6, max_effort 7,
                motor_stiffness 8, motor_damping 9,
            };
            [joint, per_axis(axes, 20, 16, axis)].concat()
        }
        "SYSTEM_TABLE" => fields! { system:
            friction 0, particle_friction_scale 1, damping 2, viscosity 3, vorticity_confinement 4, surface_tension 5,
            cohesion 6, adhesion 7, gravity_scale 8, enabled 9, max_velocity 10, wind 12..15, has_wind 15,
        },
        "SET_TABLE" => fields! { emitter: speed 0 },
        "REST_TABLE" => {
            let sleep = fields! { sleep:
                linear_speed 0, linear_acceleration 1, angular_speed 2, angular_acceleration 3, steps 4, enabled 5,
            };
            let merge = fields! { merge:
                enabled 6, unmerge 7, linear_acceleration 8, angular_acceleration 9, contact_scale 10,
            };
            [sleep, merge].concat()
        }
        "MEDIA_TABLE" => fields! { media:
            current 0..3, water_density 3, water_level 4, wave_amplitude 5, wavelength 6, wave_direction 8..11,
            wind 12..15, air_density 15,
        },
        "ADDED_MASSES" => fields! { added_mass:
            masses 0..3, mass_products 4..7, moments 8..11, products 12..15, coupling_xx 3, coupling_yx 7,
            coupling_zx 11, coupling_y 16..19, coupling_z 20..23,
        },
        "BODIES" => fields! { body: has_force 3[3], has_torque 3[4], is_steered 3[5], asleep 3[7] },
        "STARTS" => fields! { start:
            position 0..3, kind 3[0..2], enabled 3[2], rotation 4..8, linear_velocity 8..11, angular_velocity 12..15,
        },
        "FORCES" => fields! { body: force 0..3 },
        "TORQUES" => fields! { body: torque 0..3, steered_steps 3 },
        "ACCELERATIONS" => fields! { body: linear_acceleration 0..3, angular_acceleration 4..7 },
        "JOINT_STATES" => {
            let joint = fields! { joint: enabled 0, force 16..19, torque 19..22 };
            let axis = fields! { axis:
                position 0, turns 1, velocity 2, mean_effort 3, target_position 4, target_velocity 5, effort 6,
            };
            [joint, per_axis(axes, 24, 8, axis)].concat()
        }
        "TOUCHES" => fields! { touch:
            colliders 0..2, part 2, touching 3[0], sensor 3[1], point 4..7, gap 7, normal 8..11, force 12..15,
        },
        "TOUCH_COUNT" => fields! { touch: count 0 },
        "EVENTS" => fields! { event: colliders 0..2, step 2, begins 3[0], sensor 3[1] },
        "EVENT_COUNTS" => fields! { event: held_and_taken 0 },
        "PARTICLE_STATES" => fields! { particle:
            position 0..3, shrink 3[0..16], swollen 3[16], off 3[17], embedded 3[18], velocity 4..7, compression 7,
        },
        "PARTICLE_FORCES" => fields! { particle: force 0..3 },
        "FLOWS" => fields! { emitter: gap 0, earlier_gap 1, travel 2, layers 3 },
        "CARRIERS" => fields! { body: particle_impulse 24..27, particle_angular_impulse 27..30 },
        "HISTORIES" => fields! { history:
            linear_velocity 0..3, still_steps 3, angular_velocity 4..7, fluid_acceleration 7,
        },
        "MARKS" => fields! { pending: roused 0[0], restless 0[1], edited 0[2], detached 0[3], pushed 0[4] },
        "REST_FLAGS" => fields! { pending: disturbed 0[0] },
        "WAVE_PHASE" => fields! { media: wave_phase 0 },
        _ => Vec::new(),
    }
}

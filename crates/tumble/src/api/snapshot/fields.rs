//! The names under which a snapshot file holds state and parameters, and where each lies in the shaders' quads.
//!
//! The names are the file format: each keeps its meaning, its width and its number of items for good. Its region and
//! its place there are free to change. Name all that a call can set or read, and all that a step must carry on from.
//! A word with no name is a cache, or the same as in the scene.

use super::columns::{Array, Field, fields, parameters, per_axis};
use crate::layout::registry::Section;
use std::mem::offset_of;
use tumble_shaders::contract::{
    self, MotorParameters, SetParameters, SettingParameters, SystemParameters, Words, body,
};
use tumble_shaders::contract::{AxisParameters, BodyParameters, ColliderParameters, JointParameters, MediaParameters};
use tumble_shaders::{Features, Region};

/// Raise this when a word with no name changes its place or its meaning. Older files then lose their caches.
/// A change of an array's size or of its named fields has that effect by itself.
pub const CACHE_VERSION: u32 = 1;

/// The columns that say whether a call has changed the environment since its last step, and which bodies are to wake in
/// the next step.
pub const DISTURBED: &str = "pending.disturbed";
pub const ROUSED: &str = "pending.roused";
/// The observations that began after an environment's last step. The column is there only if some did, and is in no
/// region.
pub const UNRECORDED: &str = "status.unrecorded";
/// The number of substeps, as one word for the whole part. The column is there only if it differs from the number in
/// the scene's settings.
pub const SUBSTEPS: &str = "settings.substeps";
/// For each removed collider that unread events may name: that number, and its own and its body's user data.
pub const FORMER_DATA: &str = "events.former_user_data";

pub fn array_of(section: Section, features: Features) -> Array {
    let fields = match section.name {
        "STATES" => fields! { state:
            position 0..3, kind 3[0..2], enabled 3[2], asleep 3[3], rotation 4..8, linear_velocity 8..11,
            angular_velocity 12..15,
        },
        "STATUS" => fields! { status: steps 0, faults 1, notices 3 },
        _ => fields_of(Region::ALL[section.region as usize], features),
    };
    Array { name: section.name, items: section.items, item_words: 4 * section.quads, fields }
}

/// The named fields of a region's item. A quad counts as four words, even in the arena of single words.
fn fields_of(region: Region, features: Features) -> Vec<Field> {
    use Region::*;
    let axes = features.axes_per_joint();
    match region {
        Settings => parameters! { settings in SettingParameters: gravity, time_step },
        BodyTable => {
            let given = |name, flag: u32| {
                let (word, bit) = (offset_of!(BodyParameters, given) / 4, flag.trailing_zeros());
                Field::new(name, word..word + 1, bit..bit + 1)
            };
            let mut all = parameters! { body in BodyParameters, with body_properties:
                center_of_mass, mass, moments, products, linear_factor, angular_factor, sweep
            };
            all.push(given("body.mass_is_given", body::GIVEN_MASS));
            all.push(given("body.center_is_given", body::GIVEN_CENTER));
            all.push(given("body.inertia_is_given", body::GIVEN_INERTIA));
            all
        }
        ColliderTable => {
            let mut all =
                parameters! { collider in ColliderParameters, with collider_properties: size, radius, enabled };
            // Only a choice of variants changes a collider's pose.
            all.extend(
                parameters! { collider in ColliderParameters: position, rotation }
                    .into_iter()
                    .filter(|_| features.variants),
            );
            all
        }
        JointTable => {
            let joint = parameters! { joint in JointParameters:
                parent_anchor = parent.anchor, parent_frame = parent.rotation, child_anchor = child.anchor,
                child_frame = child.rotation, starts_enabled,
            };
            let axis = parameters! { axis in AxisParameters, with axis_properties, motor_properties: limits };
            [joint, per_axis(axes, JointParameters::WORDS as usize, AxisParameters::WORDS as usize, axis)].concat()
        }
        SoftColliders => fields! { collider:
            solref 0..2, solimp 2..7, solmix 7, margin 8, spinning_friction 10, rolling_friction 11,
        },
        SoftJoints => {
            let axis = fields! { axis:
                limit_solref 0..2, limit_solimp 2..7, friction_solref 8..10, friction_solimp 10..15,
            };
            [fields! { joint: solref 0..2, solimp 2..7 }, per_axis(axes, 8, 16, axis)].concat()
        }
        MinEfforts => per_axis(axes, 0, 4, fields! { axis: min_effort 0 }),
        MotorTable => {
            let motor = parameters! { motor in MotorParameters, with motor_dynamics_properties: target_limits };
            per_axis(axes, 0, MotorParameters::WORDS as usize, motor)
        }
        MotorStates => {
            let motor = fields! { motor:
                applied 0..4, first_commands 4..8, begun 8, lagged 12..20, asked 20..148, posture 151,
            };
            per_axis(axes, 0, 4 * contract::motor::AXIS_QUADS as usize, motor)
        }
        ContactTracks => fields! { contact_sensor: track 0..4 },
        VariantChoices => fields! { collider: variant 0, scale 1, collider_density 2 },
        ColliderColors => fields! { collider: color 0..3, has_color 3 },
        BodyColors => fields! { body: color 0..3, has_color 3 },
        MaterialLooks => fields! { material: color 0..3, has_color 3, texture 4, has_texture 5 },
        LightLooks => fields! { light:
            color 0..3, has_color 3, position 4..7, has_position 7, direction 8..11, has_direction 11,
        },
        CameraLooks => fields! { camera:
            position 0..3, has_position 3, rotation 4..8, has_rotation 8, field_of_view 9, has_field_of_view 10,
        },
        EffectorTargets => fields! { effector: target_position 0..3, has_target 3, target_rotation 4..8 },
        SoftPairs => fields! { pair: solref 0..2, solimp 2..7, margin 7, friction 8..13 },
        SystemTable => {
            let mut all = Vec::new();
            macro_rules! of_material {
                ($doc:tt $field:ident: $type:tt $form:tt $setter:tt) => {
                    all.extend(parameters! { system in SystemParameters: $field = material.$field });
                };
            }
            tumble_scene::particle_material_properties!(of_material);
            all.extend(parameters! { system in SystemParameters, with particle_system_properties: wind, has_wind });
            // As in `parameters`, so that the caches' key does not follow the order of the table's lines.
            all.sort_by_key(|field| field.words.start);
            all
        }
        SetTable => [
            parameters! { emitter in SetParameters, with emitter_properties: },
            parameters! { set in SetParameters, with cloth_properties, soft_body_properties: is_absent },
        ]
        .concat(),
        RestTable => {
            let sleep = fields! { sleep:
                linear_speed 0, linear_acceleration 1, angular_speed 2, angular_acceleration 3, steps 4, enabled 5,
            };
            let merge = fields! { merge:
                enabled 6, unmerge 7, linear_acceleration 8, angular_acceleration 9, contact_scale 10,
            };
            [sleep, merge].concat()
        }
        MediaTable => {
            parameters! { media in MediaParameters, with water_properties, waves_properties, air_properties: }
        }
        AddedMasses => fields! { added_mass:
            masses 0..3, mass_products 4..7, moments 8..11, products 12..15, coupling_xx 3, coupling_yx 7,
            coupling_zx 11, coupling_y 16..19, coupling_z 20..23,
        },

        Bodies => fields! { body: has_force 3[3], has_torque 3[4], is_steered 3[5], asleep 3[7] },
        Starts => fields! { start:
            position 0..3, kind 3[0..2], enabled 3[2], rotation 4..8, linear_velocity 8..11, angular_velocity 12..15,
        },
        Forces => fields! { body: force 0..3 },
        Torques => fields! { body: torque 0..3, steered_steps 3 },
        Accelerations => fields! { body: linear_acceleration 0..3, angular_acceleration 4..7 },
        JointStates => {
            let joint = fields! { joint: enabled 0, force 16..19, torque 19..22 };
            let axis = fields! { axis:
                position 0, turns 1, velocity 2, mean_effort 3, target_position 4, target_velocity 5, effort 6,
            };
            [joint, per_axis(axes, 24, 8, axis)].concat()
        }
        // Without the last step's touches, every pair would begin to touch again.
        Touches => fields! { touch:
            colliders 0..2, part 2, touching 3[0], sensor 3[1], point 4..7, gap 7, normal 8..11, force 12..15,
            silent 15,
        },
        TouchCount => fields! { touch: count 0 },
        Events => fields! { event:
            colliders 0..2, step 2, begins 3[0], sensor 3[1], breaks 3[2], point 4..7, speed 7, normal 8..11, impulse 11,
        },
        EventCounts => fields! { event: held_and_taken 0 },
        ParticleStates => fields! { particle:
            position 0..3, shrink 3[0..16], swollen 3[16], off 3[17], embedded 3[18], velocity 4..7, compression 7,
        },
        ParticleForces => fields! { particle: force 0..3 },
        Pins => fields! { particle: pin_point 0..3, pin_holder 3 },
        Lifetimes => fields! { particle: lifetime 0 },
        Flows => fields! { emitter: gap 0, earlier_gap 1, travel 2, layers 3 },
        Carriers => fields! { body: particle_impulse 24..27, particle_angular_impulse 27..30 },
        Histories => fields! { history:
            linear_velocity 0..3, still_steps 3, angular_velocity 4..7, fluid_acceleration 7,
        },
        Marks => fields! { pending: roused 0[0], restless 0[1], edited 0[2], detached 0[3], pushed 0[4] },
        RestFlags => fields! { pending: disturbed 0[0] },
        Characters => fields! { character:
            walk 0..3, jump 3, carried_velocity 4..7, footing 7, velocity 8..11, standing 11[0], climbing 11[1],
            sinking 11[2],
        },
        WavePhase => fields! { media: wave_phase 0 },

        // Caches. Clusters are among them, since only their contacts hold them together.
        Nodes | Boxes | Contacts | Counters | Shears | FaceImpulses | Clusters | BodyWeights | AxisWeights
        | AxisImpulses | VelocityResiduals => Vec::new(),
        // No call changes these, so the scene has them.
        RoleTable | StartForceTable | CharacterTable => Vec::new(),
        // The registry keeps these out of snapshots.
        FixedBvh | MovingBvh | Totals | Found | Unsorted | Stash | JointWork | Segments | ChainLinks | Awaited
        | Impacts | Buckets | Census | BvhOrder | Overflow | NodeColours | ListCounts | Lists | Chains | Claims
        | PairStarts | SortItems | SortCounts | ScanTotals | Motions | Pushes | Walls | Places | Stresses
        | FacePoints | CornerLoads | Neighbours | Surroundings | Cells | CellKeys | CellMembers | Ranks | Mutual
        | Capped | CarrierSums | Sets | ClusterSums | ClusterLoads | MultibodyWork | Strikes | CableWork
        | AxisStarts => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn every_field_has_a_name_and_bits_of_its_own_within_its_quads() {
        for features in [Features::ALL, Features::default()] {
            let public = [("STATES", 0, 4), ("STATUS", 0, 1)];
            let private = Region::ALL.iter().map(|&region| (region.constant(), region as u32, region.quads(features)));
            let mut names = HashSet::new();
            for (name, region, quads) in public.into_iter().chain(private) {
                let array = array_of(Section { name, space: 0, region, items: 1, quads }, features);
                let mut taken = vec![0; array.item_words as usize];
                for field in array.fields {
                    assert!(names.insert(field.name.clone()), "{} is named twice", field.name);
                    assert!(field.words.end <= taken.len(), "{} lies beyond {name}", field.name);
                    for word in &mut taken[field.words.clone()] {
                        assert_eq!(*word & field.mask, 0, "{} overlaps another field", field.name);
                        *word |= field.mask;
                    }
                }
            }
            assert!(names.contains(DISTURBED) && names.contains(ROUSED));
        }
    }
}

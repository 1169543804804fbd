use crate::contract::{
    AxisParameters, BodyParameters, ColliderParameters, JointParameters, MediaParameters, MotorParameters,
    RestParameters, SetParameters, SoftAxisParameters, SoftColliderParameters, SoftPairParameters, SoftnessParameters,
    SystemParameters, Words, motor,
};
use crate::contract::{CameraLook, CharacterParameters, LightLook, MaterialLook};
use crate::{BlockLayout, Features};

/// One of the buffers that hold every environment's private data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arena {
    /// Quads of parameters, which a step only reads. They are stored once until environments differ.
    Tables,
    /// Quads, most of which outlast a step.
    Kept,
    /// Quads that never do.
    Scratch,
    /// 4-byte atomic words.
    Words,
}

impl Arena {
    pub const ALL: [Self; 4] = [Self::Tables, Self::Kept, Self::Scratch, Self::Words];

    pub fn quad_bytes(self) -> u64 {
        if self == Self::Words { 4 } else { 16 }
    }
}

macro_rules! regions {
    (|$features:ident| $($name:ident $constant:literal in $arena:ident: $quads:expr,)*) => {
        /// An array that each environment has in an arena. The shader module that uses one describes its quads.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Region {
            $($name,)*
        }

        impl Region {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn arena(self) -> Arena {
                match self {
                    $(Self::$name => Arena::$arena,)*
                }
            }

            /// Quads an item.
            pub fn quads(self, $features: Features) -> u32 {
                match self {
                    $(Self::$name => $quads,)*
                }
            }

            /// Its name in WGSL and in snapshot files.
            pub fn constant(self) -> &'static str {
                match self {
                    $(Self::$name => $constant,)*
                }
            }
        }
    };
}

regions! { |features|
    Settings "SETTINGS" in Tables: 3,
    BodyTable "BODY_TABLE" in Tables: BodyParameters::QUADS,
    ColliderTable "COLLIDER_TABLE" in Tables: ColliderParameters::QUADS,
    JointTable "JOINT_TABLE" in Tables: JointParameters::QUADS + AxisParameters::QUADS * features.axes_per_joint(),
    Bodies "BODIES" in Kept: 2,
    Starts "STARTS" in Kept: 4,
    Forces "FORCES" in Kept: 1,
    Torques "TORQUES" in Kept: 1,
    Nodes "NODES" in Kept: node_quads(features),
    JointStates "JOINT_STATES" in Kept: 6 + 2 * features.axes_per_joint(),
    Boxes "BOXES" in Kept: 2,
    FixedBvh "FIXED_BVH" in Kept: 2,
    MovingBvh "MOVING_BVH" in Kept: 2,
    Contacts "CONTACTS" in Kept: contact_quads(features),
    Accelerations "ACCELERATIONS" in Kept: 4,
    Touches "TOUCHES" in Kept: 4,
    Events "EVENTS" in Kept: 3,
    Totals "TOTALS" in Scratch: 2,
    Found "FOUND" in Scratch: 1,
    Unsorted "UNSORTED" in Scratch: 1,
    Stash "STASH" in Scratch: contact_quads(features),
    Impacts "IMPACTS" in Scratch: 8,
    JointWork "JOINT_WORK" in Scratch: 5 + features.axes_per_joint(),
    Segments "SEGMENTS" in Scratch: 58 + 2 * u32::from(features.restitution) + 13 * u32::from(features.added_to_links),
    ChainLinks "CHAIN_LINKS" in Scratch: 2,
    Counters "COUNTERS" in Words: 1,
    Awaited "AWAITED" in Words: 1,
    TouchCount "TOUCH_COUNT" in Words: 1,
    EventCounts "EVENT_COUNTS" in Words: 1,
    BvhOrder "BVH_ORDER" in Words: 1,
    Overflow "OVERFLOW" in Words: 14,
    NodeColours "NODE_COLOURS" in Words: 3,
    ListCounts "LIST_COUNTS" in Words: 1,
    Lists "LISTS" in Words: 1,
    Buckets "BUCKETS" in Words: 3,
    Census "CENSUS" in Words: 1,
    Chains "CHAINS" in Words: 1,
    Claims "CLAIMS" in Words: 1,
    PairStarts "PAIR_STARTS" in Words: 1,
    SortItems "SORT_ITEMS" in Words: 4,
    SortCounts "SORT_COUNTS" in Words: 16,
    ScanTotals "SCAN_TOTALS" in Words: 1,
    SystemTable "SYSTEM_TABLE" in Tables: SystemParameters::QUADS,
    SetTable "SET_TABLE" in Tables: SetParameters::QUADS,
    ParticleStates "PARTICLE_STATES" in Kept: 2,
    ParticleForces "PARTICLE_FORCES" in Kept: 1,
    Shears "SHEARS" in Kept: 12,
    Pins "PINS" in Kept: 1,
    Lifetimes "LIFETIMES" in Words: 1,
    FaceImpulses "FACE_IMPULSES" in Kept: 1,
    Flows "FLOWS" in Kept: 1,
    Carriers "CARRIERS" in Kept: 34,
    // A step's quads for particles are split between two arenas, so that a million fit the default bindings.
    Motions "MOTIONS" in Kept: 1,
    Pushes "PUSHES" in Kept: 1,
    Walls "WALLS" in Kept: 4,
    Places "PLACES" in Scratch: 1,
    Stresses "STRESSES" in Scratch: 1,
    FacePoints "FACE_POINTS" in Scratch: 2,
    CornerLoads "CORNER_LOADS" in Scratch: 1,
    Neighbours "NEIGHBOURS" in Scratch: 1,
    Surroundings "SURROUNDINGS" in Scratch: 1,
    Cells "CELLS" in Words: 1,
    CellKeys "CELL_KEYS" in Words: 2,
    CellMembers "CELL_MEMBERS" in Words: 1,
    Ranks "RANKS" in Words: 1,
    Mutual "MUTUAL" in Words: 1,
    Capped "CAPPED" in Words: 1,
    CarrierSums "CARRIER_SUMS" in Words: 22,
    RestTable "REST_TABLE" in Tables: RestParameters::QUADS,
    Histories "HISTORIES" in Kept: 3,
    Clusters "CLUSTERS" in Kept: 5,
    RestFlags "REST_FLAGS" in Words: 1,
    Marks "MARKS" in Words: 2,
    Sets "SETS" in Words: 7,
    ClusterSums "CLUSTER_SUMS" in Words: 36,
    ClusterLoads "CLUSTER_LOADS" in Words: 24,
    MediaTable "MEDIA_TABLE" in Tables: MediaParameters::QUADS,
    RoleTable "ROLE_TABLE" in Tables: 1,
    WavePhase "WAVE_PHASE" in Kept: 1,
    AddedMasses "ADDED_MASSES" in Tables: 6,
    StartForceTable "START_FORCE_TABLE" in Tables: 1,
    SoftColliders "SOFT_COLLIDERS" in Tables: SoftColliderParameters::QUADS,
    SoftJoints "SOFT_JOINTS" in Tables: SoftnessParameters::QUADS + SoftAxisParameters::QUADS * features.axes_per_joint(),
    SoftPairs "SOFT_PAIRS" in Tables: SoftPairParameters::QUADS,
    BodyWeights "BODY_WEIGHTS" in Tables: 1,
    AxisWeights "AXIS_WEIGHTS" in Tables: features.axes_per_joint(),
    AxisImpulses "AXIS_IMPULSES" in Kept: 1 + features.axes_per_joint(),
    MultibodyWork "MULTIBODY_WORK" in Scratch: 1,
    MinEfforts "MIN_EFFORTS_TABLE" in Tables: features.axes_per_joint(),
    Strikes "STRIKES" in Words: 1,
    MotorTable "MOTOR_TABLE" in Tables: MotorParameters::QUADS * features.axes_per_joint(),
    MotorStates "MOTOR_STATES" in Kept: motor::AXIS_QUADS * features.axes_per_joint(),
    ContactTracks "CONTACT_TRACKS" in Kept: 1,
    VariantChoices "VARIANT_CHOICES" in Tables: 1,
    ColliderColors "COLLIDER_COLORS" in Tables: 1,
    BodyColors "BODY_COLORS" in Tables: 1,
    MaterialLooks "MATERIAL_LOOKS" in Tables: MaterialLook::QUADS,
    LightLooks "LIGHT_LOOKS" in Tables: LightLook::QUADS,
    CameraLooks "CAMERA_LOOKS" in Tables: CameraLook::QUADS,
    EffectorTargets "EFFECTOR_TARGETS" in Kept: 2,
    CharacterTable "CHARACTER_TABLE" in Tables: CharacterParameters::QUADS,
    Characters "CHARACTER_STATES" in Kept: 4,
    CableWork "CABLE_WORK" in Scratch: 4,
    VelocityResiduals "VELOCITY_RESIDUALS" in Kept: 1,
    AxisStarts "AXIS_STARTS" in Kept: features.axes_per_joint(),
}

fn node_quads(features: Features) -> u32 {
    match features {
        Features { added_mass: true, .. } => 14,
        Features { full_inertia: true, .. } => 11,
        _ => 9,
    }
}

fn contact_quads(features: Features) -> u32 {
    match features {
        Features { mujoco: true, .. } => 2 + 2 * BlockLayout::of(features).impulse_quads,
        Features { surface_velocity: true, .. } | Features { restitution: true, .. } => 15,
        Features { rolling: true, .. } => 14,
        _ => 13,
    }
}

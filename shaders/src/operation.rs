use crate::Region;
use crate::contract::{
    AxisParameters, JointParameters, MotorParameters, SoftAxisParameters, SoftnessParameters, Words,
};

macro_rules! operations {
    ($($name:ident $constant:literal,)*) => {
        /// What a job does with its values. In WGSL each is a constant.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operation {
            $($name,)*
        }

        impl Operation {
            pub(crate) const ALL: &[Self] = &[$(Self::$name,)*];

            pub(crate) fn constant(self) -> &'static str {
                match self {
                    $(Self::$name => $constant,)*
                }
            }
        }
    };
}

operations! {
    Force "SET_FORCE",
    Torque "SET_TORQUE",
    ForceAtPoint "ADD_FORCE_AT_POINT",
    ClearForces "CLEAR_FORCES",
    Impulse "APPLY_IMPULSE",
    AngularImpulse "APPLY_ANGULAR_IMPULSE",
    ImpulseAtPoint "APPLY_IMPULSE_AT_POINT",
    Position "SET_POSITION",
    Pose "SET_POSE",
    LinearVelocity "SET_LINEAR_VELOCITY",
    AngularVelocity "SET_ANGULAR_VELOCITY",
    State "SET_STATE",
    NextPose "SET_NEXT_POSE",
    Kind "SET_KIND",
    Enabled "SET_ENABLED",
    Start "SET_START",
    Setting "WRITE_SETTING",
    BodyParameter "WRITE_BODY",
    Inertia "WRITE_INERTIA",
    ColliderParameter "WRITE_COLLIDER",
    JointParameter "WRITE_JOINT",
    AxisParameter "WRITE_AXIS",
    Limits "WRITE_LIMITS",
    AxisPosition "SET_AXIS_POSITION",
    AxisVelocity "SET_AXIS_VELOCITY",
    AxisState "SET_AXIS_STATE",
    Command "SET_COMMAND",
    Actions "APPLY_ACTIONS",
    JointEnabled "SET_JOINT_ENABLED",
    SystemParameter "WRITE_SYSTEM",
    SetParameter "WRITE_SET",
    Pin "PIN",
    Release "RELEASE",
    Emit "EMIT",
    Rules "WRITE_RULES",
    AddedMass "WRITE_ADDED_MASS",
    StartForce "WRITE_START_FORCE",
    Roles "WRITE_ROLES",
    Media "WRITE_MEDIA",
    ForgetMass "FORGET_MASS",
    Wake "WAKE",
    SoftCollider "WRITE_SOFT_COLLIDER",
    SoftJoint "WRITE_SOFT_JOINT",
    SoftPair "WRITE_SOFT_PAIR",
    SoftAxis "WRITE_SOFT_AXIS",
    MinEffort "WRITE_MIN_EFFORT",
    MotorParameter "WRITE_MOTOR",
    Variant "CHOOSE_VARIANT",
    Scale "CHOOSE_SCALE",
    VariantChoice "WRITE_VARIANT_CHOICE",
    ColliderColor "WRITE_COLLIDER_COLOR",
    BodyColor "WRITE_BODY_COLOR",
    MaterialLook "WRITE_MATERIAL_LOOK",
    LightLook "WRITE_LIGHT_LOOK",
    CameraLook "WRITE_CAMERA_LOOK",
    EffectorPose "SET_EFFECTOR_POSE",
    EffectorAction "SET_EFFECTOR_ACTION",
    EffectorRelease "RELEASE_EFFECTOR",
    CharacterParameter "WRITE_CHARACTER",
    Walk "SET_WALK",
    Jump "JUMP",
    PutToSleep "PUT_TO_SLEEP",
}

/// Where in the parameter arena an operation writes.
#[derive(Clone, Copy)]
pub struct Table {
    pub region: Region,
    /// If its items are axes: the quads of a joint before the first, and the quads of each.
    pub axis_quads: Option<(u32, u32)>,
}

impl Operation {
    /// None for one that changes the state.
    pub fn table(self) -> Option<Table> {
        use Operation::*;
        let of_items = |region| Some(Table { region, axis_quads: None });
        let of_axes = |region, before, each| Some(Table { region, axis_quads: Some((before, each)) });
        match self {
            Setting => of_items(Region::Settings),
            BodyParameter | Inertia | ForgetMass => of_items(Region::BodyTable),
            ColliderParameter => of_items(Region::ColliderTable),
            JointParameter => of_items(Region::JointTable),
            AxisParameter | Limits => of_axes(Region::JointTable, JointParameters::QUADS, AxisParameters::QUADS),
            SystemParameter => of_items(Region::SystemTable),
            SetParameter => of_items(Region::SetTable),
            Rules => of_items(Region::RestTable),
            AddedMass => of_items(Region::AddedMasses),
            StartForce => of_items(Region::StartForceTable),
            Roles => of_items(Region::RoleTable),
            Media => of_items(Region::MediaTable),
            SoftCollider => of_items(Region::SoftColliders),
            SoftJoint => of_items(Region::SoftJoints),
            SoftPair => of_items(Region::SoftPairs),
            SoftAxis => of_axes(Region::SoftJoints, SoftnessParameters::QUADS, SoftAxisParameters::QUADS),
            MinEffort => of_axes(Region::MinEfforts, 0, 1),
            MotorParameter => of_axes(Region::MotorTable, 0, MotorParameters::QUADS),
            Variant | Scale | VariantChoice => of_items(Region::VariantChoices),
            ColliderColor => of_items(Region::ColliderColors),
            BodyColor => of_items(Region::BodyColors),
            MaterialLook => of_items(Region::MaterialLooks),
            LightLook => of_items(Region::LightLooks),
            CameraLook => of_items(Region::CameraLooks),
            CharacterParameter => of_items(Region::CharacterTable),
            Pin | Release | Emit | EffectorPose | EffectorAction | EffectorRelease | Walk | Jump => None,
            Force | Torque | ForceAtPoint | ClearForces | Impulse | AngularImpulse | ImpulseAtPoint => None,
            Position | Pose | LinearVelocity | AngularVelocity | State | NextPose | Kind | Enabled | Start | Wake => {
                None
            }
            AxisPosition | AxisVelocity | AxisState | Command | Actions | JointEnabled | PutToSleep => None,
        }
    }
}

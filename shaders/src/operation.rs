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
}

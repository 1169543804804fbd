//! The parameters of each kind of item, as the parameter arena holds them.

use glam::Vec3;

structs! {
    pub struct SettingParameters in "common::arena" {
        gravity: Vec3,
        time_step: f32,
    }

    pub struct BodyParameters in "common::tables" {
        center_of_mass: Vec3,
        mass: f32,
        /// The diagonal of the inertia.
        moments: Vec3,
        gravity_scale: f32,
        /// Its xy, xz and yz.
        products: Vec3,
        /// How far from the centre of mass turning can move a surface. A centred ball's is 0.
        reach: f32,
        linear_factor: Vec3,
        linear_damping: f32,
        angular_factor: Vec3,
        angular_damping: f32,
        dominance: i32,
        /// The flags of [`super::body`].
        given: u32,
        /// The radius of the swept sphere, and the travel that sets off a sweep. Each is negative if the shape decides it.
        sweep: [f32; 2],
    }

    pub struct ColliderParameters in "common::tables" {
        /// Half extents, or a plane's normal. A capsule, a cylinder and a cone have only their half height, in Y.
        size: Vec3,
        radius: f32,
        position: Vec3,
        enabled: f32,
        rotation: [f32; 4],
        friction: f32,
        restitution: f32,
        rolling_resistance: f32,
        density: f32,
        surface_velocity: Vec3,
        /// Against particles.
        rest_offset: f32,
    }

    /// Of a collider that has variants.
    pub struct VariantChoice in "common::tables" {
        variant: f32,
        scale: f32,
        /// The collider's own.
        density: f32,
        padding: f32,
    }

    /// A joint's frame on one of its bodies.
    pub struct JointFrame in "state::joint_state" {
        anchor: Vec3,
        /// What breaks the joint: a force in the parent's frame, and a torque in the child's.
        strength: f32,
        rotation: [f32; 4],
    }

    /// Those of its axes follow.
    pub struct JointParameters in "state::joint_state" {
        parent: JointFrame,
        child: JointFrame,
        /// The half angle.
        cone: f32,
        starts_enabled: f32,
        padding: [f32; 2],
    }

    pub struct AxisParameters in "state::joint_state" {
        limits: [f32; 2],
        friction: f32,
        armature: f32,
        stiffness: f32,
        rest_position: f32,
        damping: f32,
        max_effort: f32,
        motor_stiffness: f32,
        motor_damping: f32,
        start_position: f32,
        start_velocity: f32,
        /// The motor's commands at the start.
        target_position: f32,
        target_velocity: f32,
        effort: f32,
        max_speed: f32,
    }

    pub struct MotorParameters in "state::motor_state" {
        delay: f32,
        filter_time: f32,
        integration: f32,
        padding: f32,
        stall_effort: f32,
        no_load_speed: f32,
        target_limits: [f32; 2],
    }

    pub struct SoftnessParameters in "state::softness" {
        solref: [f32; 2],
        /// MuJoCo's `solimp`: the impedance at no violation and at a full one, and the spline between them.
        impedances: [f32; 2],
        width: f32,
        midpoint: f32,
        power: f32,
        /// A collider's `solmix`, a pair's margin or a joint's torque scale.
        own: f32,
    }

    pub struct SoftColliderParameters in "state::softness" {
        softness: SoftnessParameters,
        margin: f32,
        condim: f32,
        spinning_friction: f32,
        rolling_friction: f32,
    }

    pub struct SoftPairParameters in "state::softness" {
        softness: SoftnessParameters,
        /// MuJoCo's five frictions: along the two tangents; then about the normal and the two tangents.
        sliding: [f32; 2],
        turning: Vec3,
        condim: f32,
        padding: [f32; 2],
    }

    /// A joint's own softness comes before those of its axes.
    pub struct SoftAxisParameters in "state::softness" {
        limits: SoftnessParameters,
        friction: SoftnessParameters,
    }

    pub struct SleepParameters in "state::rules" {
        /// Speed, acceleration, spin and angular acceleration.
        thresholds: [f32; 4],
        steps: f32,
        enabled: f32,
    }

    /// Lengths that are not given are negative.
    pub struct CharacterParameters in "state::character" {
        /// 0 for any other body.
        is_character: f32,
        /// Of the steepest slope.
        cosine: f32,
        step_height: f32,
        snap: f32,
        acceleration: f32,
        air_acceleration: f32,
        padding: [f32; 2],
    }

    pub struct MergeParameters in "state::rules" {
        enabled: f32,
        unmerges: f32,
        /// The linear and the angular one at which the body leaves its cluster.
        accelerations: [f32; 2],
        contact_scale: f32,
    }

    pub struct RestParameters in "state::rules" {
        sleep: SleepParameters,
        merge: MergeParameters,
        /// Of selective waking. The scale is 0 for a body that wakes with its island.
        wake_scale: f32,
        wake_depth: u32,
        padding: Vec3,
    }

    pub struct MediaParameters in "state::water" {
        current: Vec3,
        water_density: f32,
        water_level: f32,
        wave_amplitude: f32,
        wavelength: f32,
        first_padding: f32,
        wave_direction: Vec3,
        second_padding: f32,
        wind: Vec3,
        air_density: f32,
        viscosity: f32,
        last_padding: Vec3,
    }

    pub struct MaterialParameters in "particles::systems" {
        friction: f32,
        particle_friction_scale: f32,
        damping: f32,
        viscosity: f32,
        vorticity_confinement: f32,
        surface_tension: f32,
        cohesion: f32,
        adhesion: f32,
        gravity_scale: f32,
    }

    pub struct SystemParameters in "particles::systems" {
        material: MaterialParameters,
        enabled: f32,
        max_velocity: f32,
        padding: f32,
        wind: Vec3,
        has_wind: f32,
    }

    pub struct SetParameters in "particles::sets" {
        /// Of its emitter. A lifetime of 0 has no end.
        speed: f32,
        lifetime: f32,
        /// Whether the set was added to other environments only.
        is_absent: f32,
        first_padding: f32,
        stretch_stiffness: f32,
        bend_stiffness: f32,
        youngs_modulus: f32,
        last_padding: f32,
    }
}

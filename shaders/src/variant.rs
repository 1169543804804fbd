use crate::{FUSED_TILE, Unrolled, WORKGROUP};

macro_rules! features {
    (|$own:ident, $has_balls:ident| $($(#[$doc:meta])* $name:ident $(as $stored:literal)?: $is_option:expr,)*) => {
        /// What a scene uses. Code for the rest is compiled out. In WGSL each is a constant, in capitals.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Features {
            $($(#[$doc])* pub $name: bool,)*
        }

        impl Features {
            /// Everything at once.
            pub const ALL: Self = Self { $($name: true,)* };

            pub fn named(self) -> Vec<(&'static str, bool)> {
                vec![$((stringify!($name), self.$name),)*]
            }

            /// By the names that snapshot files have for them, which never change.
            pub fn stored(self) -> Vec<(&'static str, bool)> {
                vec![$(([$($stored,)? stringify!($name)][0], self.$name),)*]
            }

            pub fn from_stored(has: impl Fn(&str) -> bool) -> Self {
                Self { $($name: has([$($stored,)? stringify!($name)][0]),)* }
            }

            /// With every feature that a call could switch on in a scene that has these. `has_balls` is for the rigid
            /// model, in which a ball joint may be given limits.
            pub fn with_all_options(self, $has_balls: bool) -> Self {
                let $own = self;
                Self { $($name: self.$name || $is_option,)* }
            }

            pub fn union(self, other: Self) -> Self {
                Self { $($name: self.$name || other.$name,)* }
            }
        }
    };
}

// After each name is whether it is an *option*: one that `every_feature` compiles in ahead of the call that would need it.
features! {
    |own, has_balls|
    /// Balls or capsules.
    rounded_shapes as "rounds": true,
    capsules: true,
    cuboids: true,
    planes: true,
    /// Cylinders, cones or ellipsoids.
    curves: false,
    hulls: false,
    /// Compounds, or meshes that are decomposed.
    compounds: false,
    meshes: false,
    height_fields: false,
    /// Some collider has variants.
    variants: false,
    /// Calls have set colours, textures, lights or cameras.
    looks_vary: false,
    /// Some texture is not opaque.
    cutouts: false,
    /// Some body has continuous collision.
    continuous: false,
    /// Some body of an articulation has it.
    continuous_links: false,
    /// Free bodies move by leapfrog.
    leapfrog: false,
    /// Some body is a character.
    characters: false,
    /// Everything stays in the XY plane.
    planar: false,
    /// Some inverse inertia is not a plain number, because of unequal moments or factors.
    full_inertia: true,
    factors: !own.mujoco,
    damping: true,
    dominance: !own.mujoco,
    /// Free bodies differ in shape, so one may be a hub that carries many others.
    hubs: !own.mujoco,
    restitution: !own.mujoco,
    rolling: !own.mujoco,
    surface_velocity as "belts": !own.mujoco,
    /// Sensors or solver groups: contacts that are found but not solved.
    passive: true,
    /// Some collider has a priority, or is lubricated.
    priorities: true,
    /// Exclusions or contact pairs.
    exceptions: false,
    simplified_friction: false,
    /// Anything that is solved in the colours of joints: free-form joints, couplings and the limits of balls.
    joints: has_balls,
    articulations: false,
    /// Beside articulations, there are bodies that move by themselves.
    mixed: own.articulations || !own.mujoco,
    /// Links of one tree may touch each other.
    self_contacts: !own.mujoco,
    /// Some joint has more than one axis, or more than three.
    three_axes: false,
    six_axes: false,
    /// Limits, friction, springs or motors on an axis.
    drives: own.has_joints(),
    /// Some axis has a `max_speed`.
    speed_limits: own.has_joints(),
    /// Some motor has a `min_effort`.
    min_efforts: own.has_joints(),
    /// Some motor has a delay, a filter, an integration or a torque-speed curve.
    motor_dynamics: own.has_joints(),
    ball_limits: has_balls,
    distances: false,
    couplings: false,
    cables: false,
    thrusters: false,
    breakable: false,
    /// Some particles are fluid; some are loose grains; some belong to cloth or a soft body.
    fluids: false,
    grains: false,
    deformables: false,
    cloth: false,
    /// There are several particle systems.
    systems: false,
    /// Vorticity confinement or surface tension, which need a pass over the neighbours first.
    fluid_fields: own.fluids,
    /// Particles have forces of their own.
    particle_loads: own.has_particles(),
    /// Calls pin and release particles; some particles have a lifetime.
    pins_vary: own.deformables,
    lifetimes_run: own.fluids || own.grains,
    /// Some body may sleep; some may merge; and which of them may is set for each environment.
    sleeping: false,
    merging: false,
    merges_vary: false,
    /// Some body starts asleep.
    starts_asleep: false,
    /// Some body has a selective wake of its own; and one of those is deeper than `SHALLOW_WAKE`.
    own_wakes: false,
    deep_wakes: false,
    water: false,
    /// Air that meets the colliders; air that drags the bodies' inertia boxes.
    air: false,
    box_drag: false,
    /// Some body has added mass; some body of an articulation has.
    added_mass: false,
    added_to_links: false,
    start_forces: false,
    /// MuJoCo's contact model, which is solved in joint space. The rest are of that model alone.
    mujoco: false,
    elliptic: false,
    /// Some contact has four rows, or six.
    spinning_friction: false,
    rolling_friction: false,
    /// Some free-form joint is neither a weld nor a ball with nothing on its axes.
    general_joints: false,
    /// Some axis has friction.
    dry_friction: own.mujoco && own.has_joints(),
    /// Some `solimp` has a power other than 2.
    impedance_powers: own.mujoco,
    runge_kutta: false,
    /// Motors' damping and free bodies' gyroscopic torque are implicit; some axis has damping that is.
    implicit: false,
    implicit_damping: false,
    /// The step works out what each joint carries.
    reactions: false,
}

impl Features {
    /// Everything that the rigid model has.
    pub const ALL_RIGID: Self = Self {
        mujoco: false,
        elliptic: false,
        spinning_friction: false,
        rolling_friction: false,
        general_joints: false,
        dry_friction: false,
        impedance_powers: false,
        runge_kutta: false,
        implicit: false,
        implicit_damping: false,
        reactions: false,
        ..Self::ALL
    };

    /// The axes that each joint slot has room for.
    pub fn axes_per_joint(self) -> u32 {
        match self {
            Self { six_axes: true, .. } => 6,
            Self { three_axes: true, .. } => 3,
            _ => 1,
        }
    }

    /// Whether any body may move that is not in a tree.
    pub fn has_free_bodies(self) -> bool {
        !self.articulations || self.mixed
    }

    pub fn has_surfaces(self) -> bool {
        self.meshes || self.height_fields
    }

    /// Whether a pair of colliders may need several contact slots.
    pub fn has_parts(self) -> bool {
        self.has_surfaces() || self.compounds
    }

    /// Whether some pair of shapes has no closed form.
    pub fn has_general_shapes(self) -> bool {
        self.curves || self.hulls || self.has_surfaces()
    }

    pub fn has_particles(self) -> bool {
        self.fluids || self.has_solids()
    }

    pub fn has_solids(self) -> bool {
        self.grains || self.deformables
    }

    /// Whether some shape could get between a cloth's particles, as a plane cannot.
    pub fn has_face_contacts(self) -> bool {
        self.cloth && (self.rounded_shapes || self.cuboids || self.compounds || self.has_general_shapes())
    }

    pub fn has_rest(self) -> bool {
        self.sleeping || self.merging
    }

    pub fn has_media(self) -> bool {
        self.water || self.air || self.box_drag
    }

    pub fn has_joints(self) -> bool {
        self.joints || self.articulations
    }
}

/// How invocations map to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mapping {
    Fused {
        /// Invocations for each environment.
        lanes: u32,
    },
    Wide {
        /// Whether an invocation takes several items of a list, which suits a CPU driver.
        cpu_plan: bool,
    },
}

impl Mapping {
    pub fn has_cpu_plan(self) -> bool {
        matches!(self, Self::Fused { lanes: 1 } | Self::Wide { cpu_plan: true })
    }
}

/// Everything that the shaders are specialised to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub mapping: Mapping,
    /// Whether quads move as 64-bit integers, which the device must support.
    pub long_words: bool,
    /// Whether buffers through which a workgroup's invocations talk are declared coherent, which the device must support.
    pub coherent: bool,
    /// Whether the atlas of shapes is too large for a buffer, and so is in a texture.
    pub atlas_texture: bool,
    pub features: Features,
    /// If the step is written out for one scene's trees.
    pub unrolled: Option<Unrolled>,
}

impl Variant {
    pub fn new(mapping: Mapping, features: Features) -> Self {
        Self { mapping, long_words: false, coherent: false, atlas_texture: false, features, unrolled: None }
    }

    /// Environments whose quads are interleaved.
    pub fn tile(self) -> u32 {
        if self.is_wide() { 1 } else { FUSED_TILE }
    }

    pub fn is_wide(self) -> bool {
        matches!(self.mapping, Mapping::Wide { .. })
    }

    /// The invocations of a workgroup that runs over a list, and the most items that it takes.
    pub fn list_workgroup(self) -> (u32, u32) {
        if self.mapping == (Mapping::Wide { cpu_plan: true }) { (8, 256) } else { (2 * WORKGROUP, 2 * WORKGROUP) }
    }

    /// Whether the sweeps work on copies of the contacts, which are packed field by field.
    pub fn packs_contacts(self) -> bool {
        self.mapping == Mapping::Wide { cpu_plan: false } && !self.features.mujoco
    }

    /// Up to this many dynamic bodies, one workgroup takes all of an environment's contacts through a sweep. A CPU driver
    /// would take longer to wake its threads.
    pub fn most_undivided(self) -> u32 {
        if self.mapping.has_cpu_plan() { 2048 } else { 1024 }
    }

    /// A single lane solves its contacts in turn, and needs no colours.
    pub fn coloured(self) -> bool {
        self.mapping != Mapping::Fused { lanes: 1 }
    }

    /// Whether some contacts may be solved by Jacobi iteration.
    pub fn overflows(self) -> bool {
        self.coloured() || self.features.hubs
    }

    /// Each schedule and plan, with every feature, with all but joints and with none; the step in joint space; the
    /// unrolled steps; and a large atlas. They hold all the code that needs no optional capability.
    pub fn samples() -> impl Iterator<Item = Self> {
        let fused = [1, 16, 32].map(|lanes| Mapping::Fused { lanes });
        let mappings = fused.into_iter().chain([true, false].map(|cpu_plan| Mapping::Wide { cpu_plan }));
        let plain = mappings.flat_map(|mapping| {
            [Features::ALL_RIGID, Features::default().with_all_options(false), Features::default()]
                .map(|features| Self::new(mapping, features))
        });
        let all = Features { merging: false, added_to_links: false, ..Features::ALL };
        let few = Features { mujoco: true, ..Features::default() };
        let reacting = Features { reactions: true, ..few };
        let looped = [(Mapping::Fused { lanes: 16 }, all), (Mapping::Wide { cpu_plan: true }, few)];
        let unrolled = |own| Self { unrolled: Some(Unrolled::SAMPLE), ..Self::new(Mapping::Fused { lanes: 1 }, own) };
        plain
            .chain(looped.map(|(mapping, own)| Self::new(mapping, own)))
            .chain([few, Features::ALL_RIGID].map(unrolled))
            .chain([Self { unrolled: Some(Unrolled { dedicated: true, ..Unrolled::SAMPLE }), ..unrolled(reacting) }])
            .chain([Self { atlas_texture: true, ..Self::new(Mapping::Fused { lanes: 1 }, Features::ALL_RIGID) }])
    }
}

use crate::{FUSED_TILE, Unrolled, WORKGROUP};

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident $(as $stored:literal)?),* $(,)?) => {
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

            pub fn union(self, other: Self) -> Self {
                Self { $($name: self.$name || other.$name,)* }
            }
        }
    };
}

features! {
    /// Balls or capsules.
    rounded_shapes as "rounds",
    capsules,
    cuboids,
    planes,
    /// Cylinders, cones or ellipsoids.
    curves,
    hulls,
    /// Compounds, or meshes that are decomposed.
    compounds,
    meshes,
    height_fields,
    /// Some body has continuous collision.
    continuous,
    /// Everything stays in the XY plane.
    planar,
    /// Some inverse inertia is not a plain number, because of unequal moments or factors.
    full_inertia,
    factors,
    damping,
    dominance,
    /// Free bodies differ in shape, so one may be a hub that carries many others.
    hubs,
    restitution,
    rolling,
    surface_velocity as "belts",
    /// Sensors or solver groups: contacts that are found but not solved.
    passive,
    /// Some collider has a priority, or is lubricated.
    priorities,
    /// Exclusions or contact pairs.
    exceptions,
    simplified_friction,
    /// Anything that is solved in the colours of joints: free-form joints, couplings and the limits of balls.
    joints,
    articulations,
    /// Beside articulations, there are bodies that move by themselves.
    mixed,
    /// Links of one tree may touch each other.
    self_contacts,
    /// Some joint has more than one axis, or more than three.
    three_axes,
    six_axes,
    /// Limits, friction, springs or motors on an axis.
    drives,
    /// Some axis has a `max_speed`.
    speed_limits,
    /// Some motor has a `min_effort`.
    min_efforts,
    ball_limits,
    distances,
    couplings,
    thrusters,
    breakable,
    /// Some particles are fluid; some are loose grains; some belong to cloth or a soft body.
    fluids,
    grains,
    deformables,
    /// There are several particle systems.
    systems,
    /// Vorticity confinement or surface tension, which need a pass over the neighbours first.
    fluid_fields,
    /// Particles have forces of their own.
    particle_loads,
    /// Some body may sleep; some may merge; and which of them may is set for each environment.
    sleeping,
    merging,
    merges_vary,
    water,
    /// Air that meets the colliders; air that drags the bodies' inertia boxes.
    air,
    box_drag,
    added_mass,
    start_forces,
    /// MuJoCo's contact model, which is solved in joint space. The rest are of that model alone.
    mujoco,
    elliptic,
    /// Some contact has four rows, or six.
    spinning_friction,
    rolling_friction,
    /// Some free-form joint is neither a weld nor a ball with nothing on its axes.
    general_joints,
    /// Some axis has friction.
    dry_friction,
    /// Some `solimp` has a power other than 2.
    impedance_powers,
    runge_kutta,
    /// Motors' damping and free bodies' gyroscopic torque are implicit; some axis has damping that is.
    implicit,
    implicit_damping,
    /// The step works out what each joint carries.
    reactions,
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

    pub fn has_rest(self) -> bool {
        self.sleeping || self.merging
    }

    pub fn has_media(self) -> bool {
        self.water || self.air || self.box_drag
    }

    pub fn has_joints(self) -> bool {
        self.joints || self.articulations
    }

    /// Every feature that a call can switch on without adding a shape that has no closed form or a body with
    /// continuous collision, sleep, merging, added mass or a starting force, and without adding or changing a joint.
    pub fn with_all_options(self, has_balls: bool) -> Self {
        let Self { articulations, three_axes, six_axes, distances, couplings, breakable, .. } = self;
        let fixed = Self { articulations, three_axes, six_axes, distances, couplings, breakable, ..Self::ALL_RIGID };
        let (joints, drives) = (self.joints || has_balls, self.has_joints());
        let Self { curves, hulls, compounds, meshes, height_fields, continuous, planar, .. } = self;
        let fixed = Self { curves, hulls, compounds, meshes, height_fields, continuous, planar, ..fixed };
        let Self { fluids, grains, deformables, systems, .. } = self;
        let (fluid_fields, particle_loads) = (fluids, self.has_particles());
        let fixed = Self { fluids, grains, deformables, systems, fluid_fields, particle_loads, ..fixed };
        let Self { sleeping, merging, merges_vary, water, air, box_drag, added_mass, start_forces, .. } = self;
        let fixed = Self { sleeping, merging, merges_vary, water, air, box_drag, added_mass, start_forces, ..fixed };
        let Self { thrusters, exceptions, .. } = self;
        let (speed_limits, min_efforts) = (drives, drives);
        Self {
            joints,
            drives,
            speed_limits,
            min_efforts,
            thrusters,
            exceptions,
            ball_limits: has_balls,
            simplified_friction: false,
            ..fixed
        }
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

/// Everything that the shaders are specialised to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub mapping: Mapping,
    /// Whether quads move as 64-bit integers, which the device must support.
    pub long_words: bool,
    /// Whether the atlas of shapes is too large for a buffer, and so is in a texture.
    pub atlas_texture: bool,
    pub features: Features,
    /// If the step is written out for one scene's trees.
    pub unrolled: Option<Unrolled>,
}

impl Variant {
    pub fn new(mapping: Mapping, features: Features) -> Self {
        Self { mapping, long_words: false, atlas_texture: false, features, unrolled: None }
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
        if self.mapping == (Mapping::Wide { cpu_plan: true }) { (8, 256) } else { (WORKGROUP, WORKGROUP) }
    }

    pub fn has_cpu_plan(self) -> bool {
        matches!(self.mapping, Mapping::Fused { lanes: 1 } | Mapping::Wide { cpu_plan: true })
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
        let all = Features { merging: false, ..Features::ALL };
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

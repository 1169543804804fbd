use crate::FUSED_TILE;

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {
        /// What a scene uses. Code for the rest is compiled out. In WGSL each is a constant, in capitals.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Features {
            $($(#[$doc])* pub $name: bool,)*
        }

        impl Features {
            /// Everything at once.
            pub const ALL: Self = Self { $($name: true,)* };

            pub(crate) fn named(self) -> Vec<(&'static str, bool)> {
                vec![$((stringify!($name), self.$name),)*]
            }
        }
    };
}

features! {
    /// Balls or capsules.
    rounds,
    capsules,
    cuboids,
    planes,
    /// Some inverse inertia is not a plain number, because of unequal moments or factors.
    full_inertia,
    factors,
    damping,
    dominance,
    restitution,
    rolling,
    simplified_friction,
}

/// Everything that the shaders are specialised to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Invocations for each environment in the fused schedule, or `None` for the wide one.
    pub lanes: Option<u32>,
    pub features: Features,
}

impl Variant {
    /// Environments whose rows are interleaved.
    pub fn tile(self) -> u32 {
        if self.lanes.is_some() { FUSED_TILE } else { 1 }
    }

    /// A single lane solves its contacts in turn, and needs no colours.
    pub fn coloured(self) -> bool {
        self.lanes != Some(1)
    }

    /// Each schedule and plan, with every feature and with none. Features are plain constants, so these hold all code.
    pub fn samples() -> impl Iterator<Item = Self> {
        let schedules = [Some(1), Some(16), Some(32), None].into_iter();
        schedules.flat_map(|lanes| [Features::ALL, Features::default()].map(|features| Self { lanes, features }))
    }
}

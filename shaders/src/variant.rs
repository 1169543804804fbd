use crate::{FUSED_TILE, WORKGROUP};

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

            pub fn named(self) -> Vec<(&'static str, bool)> {
                vec![$((stringify!($name), self.$name),)*]
            }

            pub fn from_names(has: impl Fn(&str) -> bool) -> Self {
                Self { $($name: has(stringify!($name)),)* }
            }

            pub fn union(self, other: Self) -> Self {
                Self { $($name: self.$name || other.$name,)* }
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
    /// Surface velocity.
    belts,
    /// Sensors or solver groups: contacts that are found but not solved.
    passive,
    simplified_friction,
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
        batched: bool,
    },
}

/// Everything that the shaders are specialised to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub mapping: Mapping,
    /// Whether rows move as 64-bit integers, which the device must support.
    pub long_words: bool,
    pub features: Features,
}

impl Variant {
    /// Environments whose rows are interleaved.
    pub fn tile(self) -> u32 {
        if self.is_wide() { 1 } else { FUSED_TILE }
    }

    pub fn is_wide(self) -> bool {
        matches!(self.mapping, Mapping::Wide { .. })
    }

    /// The invocations of a workgroup that runs over a list, and the most items that it takes.
    pub fn list_workgroup(self) -> (u32, u32) {
        if self.mapping == (Mapping::Wide { batched: true }) { (8, 256) } else { (WORKGROUP, WORKGROUP) }
    }

    /// A single lane solves its contacts in turn, and needs no colours.
    pub fn coloured(self) -> bool {
        self.mapping != Mapping::Fused { lanes: 1 }
    }

    /// Each schedule and plan, with every feature and with none. Features are plain constants, so these hold all the
    /// code that needs no optional capability.
    pub fn samples() -> impl Iterator<Item = Self> {
        let fused = [1, 16, 32].map(|lanes| Mapping::Fused { lanes });
        let mappings = fused.into_iter().chain([true, false].map(|batched| Mapping::Wide { batched }));
        mappings.flat_map(|mapping| {
            [Features::ALL, Features::default()].map(|features| Self { mapping, long_words: false, features })
        })
    }
}

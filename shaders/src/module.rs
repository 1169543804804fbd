//! The files with entry points, and which of them a variant has.

use crate::kernels::{articulation, fused, jobs, kinematics, multibody, query, solver, sort, wide};
use crate::{Mapping, Unrolled, Variant};

pub(crate) const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// A file with entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(pub(crate) &'static str);

/// An entry point. [`crate::kernels`] has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Kernel {
    pub module: Module,
    pub entry: &'static str,
}

impl Module {
    /// Every file with entry points that belongs to a variant's schedule.
    pub fn all_for(variant: Variant) -> impl Iterator<Item = Self> {
        let other_schedule = if variant.is_wide() { "package::fused::" } else { "package::wide::" };
        let roots = SOURCES.iter().filter(|(_, source)| source.contains("@compute"));
        let has_particles = variant.is_wide() && variant.features.has_particles();
        roots.map(|(name, _)| Self(name)).filter(move |&own| {
            !own.0.starts_with(other_schedule)
                && own.suits_model_of(variant)
                && (has_particles || !(own.0.contains("::particles") || own == jobs::emission::MODULE))
                && (variant.mapping.has_cpu_plan() || own != jobs::chain::MODULE)
                && (variant.features.characters || !matches!(own, solver::walking::MODULE | jobs::characters::MODULE))
                && (variant.features.continuous_links || own != articulation::rewind::MODULE)
                && (variant.features.has_rest() || !own.0.ends_with("::rest"))
        })
    }

    fn suits_model_of(self, variant: Variant) -> bool {
        let mujoco = variant.features.mujoco;
        match self {
            multibody::unrolled::MODULE => mujoco && variant.unrolled.is_some(),
            fused::unrolled::MODULE => !mujoco && variant.unrolled.is_some(),
            multibody::looped::MODULE | jobs::weights::MODULE => mujoco,
            fused::solve::MODULE
            | wide::narrowphase::MODULE
            | wide::colouring::MODULE
            | wide::solver::MODULE
            | wide::impacts::MODULE
            | wide::joints::MODULE
            | wide::trees::MODULE => !mujoco,
            _ => true,
        }
    }

    /// The invocations that share an environment.
    pub(crate) fn lanes(self, variant: Variant) -> u32 {
        match variant.mapping {
            _ if self == multibody::looped::MODULE && !variant.mapping.has_cpu_plan() => crate::GPU_LANES,
            Mapping::Wide { cpu_plan: true } if self == wide::impacts::MODULE => crate::WORKGROUP,
            Mapping::Wide { .. } if self == wide::impacts::MODULE => 4 * crate::WORKGROUP,
            Mapping::Fused { lanes } if !self.runs_jobs() => lanes,
            _ => 1,
        }
    }

    /// Whether invocations of a workgroup read what others of it have written to buffers in the same dispatch.
    pub(crate) fn talks_through_buffers(self, variant: Variant) -> bool {
        match self {
            wide::solver::MODULE | sort::long_runs::MODULE => true,
            wide::colouring::MODULE | wide::rest::MODULE => variant.mapping.has_cpu_plan(),
            _ => {
                self.lanes(variant) > 1
                    && (self.0.starts_with("package::fused::")
                        || matches!(self, multibody::looped::MODULE | wide::impacts::MODULE))
            }
        }
    }

    /// The nodes of each environment whose velocities stay in workgroup memory, within WebGPU's 16 KiB. Trees need some of
    /// that for their sums.
    pub(crate) fn shared_nodes(self, variant: Variant) -> u32 {
        match variant.mapping {
            _ if self != fused::solve::MODULE => 0,
            Mapping::Fused { lanes: 16 } => 33,
            Mapping::Fused { lanes: 32 } if variant.features.articulations => 63,
            Mapping::Fused { lanes: 32 } => 81,
            _ => 0,
        }
    }

    /// Whether it reaches links through the articulations' table, in either contact model.
    pub(crate) fn goes_by_articulations(self) -> bool {
        use jobs::{chain, drive, dynamics, inverse_kinematics, rest, trees};
        let of_jobs =
            [chain::MODULE, drive::MODULE, dynamics::MODULE, inverse_kinematics::MODULE, rest::MODULE, trees::MODULE];
        let of_steps = [kinematics::effectors::MODULE, articulation::rewind::MODULE, query::continuous::MODULE];
        of_jobs.contains(&self) || of_steps.contains(&self)
    }

    /// Whether its kernels run between steps, with a job's bindings and with tables that they may write.
    pub fn runs_jobs(self) -> bool {
        self.0.starts_with("package::jobs::")
    }

    /// Whether its kernels are written out for the quads of one scene's trees.
    pub fn is_unrolled(self) -> bool {
        matches!(self, multibody::unrolled::MODULE | fused::unrolled::MODULE)
    }

    /// The rigid step's collision needs to know whether the solver is unrolled, but not for what.
    pub fn specialised_to(self, variant: Variant) -> Variant {
        let unrolled = match self {
            fused::collide::MODULE if !variant.features.mujoco => variant.unrolled.map(|_| Unrolled::SAMPLE),
            _ => variant.unrolled.filter(|_| self.is_unrolled()),
        };
        let mut features = variant.features;
        if self == jobs::images::MODULE {
            // Visuals may be any primitive, and what is not one is triangles.
            (features.rounded_shapes, features.capsules, features.cuboids) = (true, true, true);
            (features.planes, features.curves, features.hulls) = (true, true, false);
        }
        if self == jobs::shape_probes::MODULE {
            (features.rounded_shapes, features.curves, features.hulls) = (true, true, true);
        }
        Variant { unrolled, features, ..variant }
    }

    pub fn name(self) -> &'static str {
        self.0.trim_start_matches("package::")
    }
}

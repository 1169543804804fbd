//! Schedules and plans, and the mapping of work to invocations that a pair of them gives.

use crate::{Error, Gpu};
use tumble_shaders::Mapping;

/// Up to this many bodies and colliders, testing every candidate pair costs less than the wide schedule's dispatches,
/// and even with all of them touching, no invocation reaches the 65,535 loop iterations at which Mesa 22 gives up.
pub const FUSED_BY_DEFAULT: usize = 80;
pub const FUSED_AT_MOST: usize = 256;

/// How a step is cut into dispatches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Schedule {
    /// A few dispatches, in which several environments share a workgroup. The default up to 80 bodies and
    /// colliders, and possible up to 256.
    Fused,
    /// A dispatch for each stage and colour, spread over all of an environment's bodies or contacts. Particles need it.
    Wide,
}

/// The kind of processor that the work is arranged for. Either plan runs on any adapter.
/// Results repeat to the bit for one adapter, driver, schedule and plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Plan {
    /// Few invocations, each with much to do: in the fused schedule, one for each environment. The default on software
    /// adapters.
    Cpu,
    /// Many invocations: in the fused schedule, 16 or 32 for each environment. The default on real GPUs.
    Gpu,
}

impl Plan {
    /// What a simulation on this device gets unless it is given another.
    pub fn default_for(gpu: &Gpu) -> Self {
        if gpu.is_software() { Self::Cpu } else { Self::Gpu }
    }

    /// In what form a device gets this plan's shaders, for a report.
    #[doc(hidden)]
    pub fn shaders_on(self, gpu: &Gpu) -> &'static str {
        let mapping = mapping(Schedule::Wide, self, 0);
        match (gpu.flattens(mapping), gpu.declares_coherence(mapping)) {
            (true, true) => "flattened, coherent",
            (true, false) => "flattened",
            (false, true) => "coherent",
            (false, false) => "plain",
        }
    }
}

/// `items` is the number of body slots or of colliders, whichever is larger.
pub fn choose_schedule(wanted: Option<Schedule>, items: usize) -> Result<Schedule, Error> {
    if wanted == Some(Schedule::Fused) && items > FUSED_AT_MOST {
        let reason = format!("it takes at most {FUSED_AT_MOST} bodies and colliders, and the scene has {items}");
        return Err(Error::invalid("simulation", "schedule", "fused", reason));
    }
    Ok(wanted.unwrap_or(if items <= FUSED_BY_DEFAULT { Schedule::Fused } else { Schedule::Wide }))
}

pub fn schedule_for_particles(wanted: Option<Schedule>) -> Result<Schedule, Error> {
    if wanted == Some(Schedule::Fused) {
        return Err(Error::invalid("simulation", "schedule", "fused", "a scene with particles needs the wide one"));
    }
    Ok(Schedule::Wide)
}

pub fn mapping(schedule: Schedule, plan: Plan, items: usize) -> Mapping {
    match (schedule, plan) {
        (Schedule::Wide, _) => Mapping::Wide { cpu_plan: plan == Plan::Cpu },
        (Schedule::Fused, Plan::Cpu) => Mapping::Fused { lanes: 1 },
        (Schedule::Fused, Plan::Gpu) => Mapping::Fused { lanes: if items <= 32 { 16 } else { 32 } },
    }
}

pub fn of(mapping: Mapping) -> Plan {
    if matches!(mapping, Mapping::Fused { lanes: 1 } | Mapping::Wide { cpu_plan: true }) {
        Plan::Cpu
    } else {
        Plan::Gpu
    }
}

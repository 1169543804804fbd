//! One dispatch of a step, as data, and an estimate of its time.

use tumble_shaders::{FUSED_TILE, Kernel, UNROLLED_WORKGROUP, Variant, WORKGROUP};

/// For `Extent::Turns`: the environments that an invocation takes, if that leaves enough workgroups for every thread.
const MOST_TURNS: u32 = 8;
const LEAST_WORKGROUPS: u32 = 16;

/// Times are estimated in *visits*. One is what an invocation takes to solve a contact: a few microseconds on a GPU. A
/// submit gets some tens of milliseconds, and watchdogs allow hundreds.
pub const VISITS_A_SUBMIT: u64 = 1 << 14;
/// What a dispatch costs by itself.
const VISITS_A_DISPATCH: u64 = 2;

/// What a pass runs over.
#[derive(Clone, Copy)]
pub enum Extent {
    /// A workgroup for each tile of environments.
    Tiles,
    /// A workgroup for each `FUSED_TILE` environments, whether or not the schedule interleaves their quads.
    Teams,
    /// An invocation for each environment, which keeps its trees in registers.
    Environments,
    /// An invocation for each environment, except that in a large batch an invocation takes several in turn.
    Turns,
    /// An invocation for each of this many items in each environment.
    Items(u32),
    /// A list in each environment with room for this many items.
    List(u32),
    /// This many workgroups in each environment.
    Workgroups(u32),
}

#[derive(Clone, Copy)]
pub struct Pass {
    /// Passes with one label add up to one line of a profile.
    pub label: &'static str,
    pub kernel: Kernel,
    pub extent: Extent,
    pub arguments: [u32; 3],
    /// About the longest that an invocation takes.
    pub visits: u64,
}

impl Pass {
    pub fn over(label: &'static str, kernel: Kernel, extent: Extent, arguments: [u32; 3]) -> Self {
        Self { label, kernel, extent, arguments, visits: 1 }
    }

    pub fn new(label: &'static str, kernel: Kernel, items: u32, arguments: [u32; 3]) -> Self {
        Self::over(label, kernel, Extent::Items(items), arguments)
    }

    pub fn over_list(label: &'static str, kernel: Kernel, room: u32, arguments: [u32; 3]) -> Self {
        Self::over(label, kernel, Extent::List(room), arguments)
    }

    pub fn taking(self, visits: impl Into<u64>) -> Self {
        Self { visits: visits.into().max(1), ..self }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.extent, Extent::Items(0) | Extent::List(0) | Extent::Workgroups(0))
    }

    /// The workgroups along x and y.
    pub fn workgroups(&self, variant: Variant, envs: u32) -> [u32; 2] {
        let (tiles, teams) = (envs.div_ceil(variant.tile()), envs.div_ceil(FUSED_TILE));
        match self.extent {
            Extent::Tiles => [tiles, 1],
            Extent::Teams => [teams, 1],
            Extent::Environments => [envs.div_ceil(UNROLLED_WORKGROUP), 1],
            Extent::Turns => [teams.div_ceil(MOST_TURNS).max(LEAST_WORKGROUPS).min(teams), 1],
            Extent::Items(items) => {
                [(u64::from(items) * u64::from(variant.tile())).div_ceil(WORKGROUP.into()) as u32, tiles]
            }
            Extent::List(room) => [room.div_ceil(variant.list_workgroup().1), tiles],
            Extent::Workgroups(count) => [count, tiles],
        }
    }

    /// About how many invocations it starts.
    pub fn invocations(&self, variant: Variant, envs: u32) -> u64 {
        let size = match self.extent {
            Extent::Items(_) | Extent::List(_) => WORKGROUP,
            _ => 2 * WORKGROUP,
        };
        self.workgroups(variant, envs).into_iter().chain([size]).map(u64::from).product()
    }

    /// Its time in visits, on a device that runs so many invocations at once.
    pub fn time(&self, variant: Variant, envs: u32, width: u64) -> u64 {
        VISITS_A_DISPATCH + self.visits * self.invocations(variant, envs).div_ceil(width)
    }
}

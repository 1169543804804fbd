//! One dispatch of a step, as data.

use tumble_shaders::Kernel;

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
}

#[derive(Clone, Copy)]
pub struct Pass {
    /// Passes with one label add up to one line of a profile.
    pub label: &'static str,
    pub kernel: Kernel,
    pub extent: Extent,
    pub arguments: [u32; 3],
}

impl Pass {
    pub fn new(label: &'static str, kernel: Kernel, items: u32, arguments: [u32; 3]) -> Self {
        Self { label, kernel, extent: Extent::Items(items), arguments }
    }

    pub fn over_list(label: &'static str, kernel: Kernel, room: u32, arguments: [u32; 3]) -> Self {
        Self { label, kernel, extent: Extent::List(room), arguments }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.extent, Extent::Items(0) | Extent::List(0))
    }
}

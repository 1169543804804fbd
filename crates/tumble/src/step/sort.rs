//! The passes of a stable radix sort of each environment's `SortItems` by their 32-bit keys, and of sorting
//! long runs.

use crate::layout::registry::Layout;
use crate::step::pass::{Extent, Pass};
use crate::step::scan;
use tumble_shaders::contract::runs::LONG_RUN;
use tumble_shaders::{Kernel, Region, SORT_RUN, kernels};

const DIGITS: u32 = 8;
const RADIX: u32 = 16;

pub fn passes(label: &'static str, layout: &Layout, count: u32) -> Vec<Pass> {
    let runs = count.div_ceil(SORT_RUN);
    let mut list = Vec::new();
    for digit in 0..if count > 1 { DIGITS } else { 0 } {
        let pass = |kernel| Pass::new(label, kernel, runs, [count, digit, 0]);
        list.push(pass(kernels::sort::kernels::COUNT_DIGITS));
        list.extend(scan::passes(
            label,
            layout.start(Region::SortCounts),
            RADIX * runs,
            layout.start(Region::ScanTotals),
        ));
        list.push(pass(kernels::sort::kernels::PLACE_ITEMS));
    }
    list
}

/// Sorts the long ones among some runs of `items` in all, whose starts are words from `starts` on.
pub fn long_runs(label: &'static str, kernel: Kernel, starts: u32, runs: u32, items: u32) -> Pass {
    let workgroups = if items > LONG_RUN { items.div_ceil(LONG_RUN) } else { 0 };
    Pass::over(label, kernel, Extent::Workgroups(workgroups), [starts, runs, 0])
}

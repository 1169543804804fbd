//! The passes of a stable sort of each environment's `SortItems` by their 32-bit keys.

use crate::device::pipelines::Kernel;
use crate::layout::registry::Layout;
use crate::step::pass::Pass;
use crate::step::scan;
use tumble_shaders::{Module, Region, SORT_RUN};

const ROUNDS: u32 = 8;
const DIGITS: u32 = 16;

pub fn passes(label: &'static str, layout: &Layout, count: u32) -> Vec<Pass> {
    let runs = count.div_ceil(SORT_RUN);
    let mut list = Vec::new();
    for round in 0..if count > 1 { ROUNDS } else { 0 } {
        let pass = |entry| Pass::new(label, Kernel(Module::SORT, entry), runs, [count, round, 0]);
        list.push(pass("count_digits"));
        list.extend(scan::passes(
            label,
            layout.start(Region::SortCounts),
            DIGITS * runs,
            layout.start(Region::ScanTotals),
        ));
        list.push(pass("place_items"));
    }
    list
}

//! The passes of an exclusive prefix sum over words of each environment.

use crate::step::pass::Pass;
use tumble_shaders::{SCAN_BLOCK, WORKGROUP, kernels};

/// `words` and `totals` are offsets in the word arena.
pub fn passes(label: &'static str, words: u32, count: u32, totals: u32) -> Vec<Pass> {
    let blocks = count.div_ceil(SCAN_BLOCK);
    let pass = |kernel, items| Pass::new(label, kernel, items, [words, count, totals]);
    let mut list = vec![pass(kernels::scan::kernels::SCAN_BLOCKS, blocks * WORKGROUP)];
    if blocks > 1 {
        list.extend(passes(label, totals, blocks, totals + blocks));
        list.push(pass(kernels::scan::kernels::ADD_BLOCK_STARTS, blocks * WORKGROUP));
    }
    list
}

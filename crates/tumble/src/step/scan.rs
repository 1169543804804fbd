//! The passes of an exclusive prefix sum over words of each environment.

use crate::device::pipelines::Kernel;
use crate::step::pass::Pass;
use tumble_shaders::{Module, SCAN_BLOCK, WORKGROUP};

/// `words` and `totals` are offsets in the word arena.
pub fn passes(label: &'static str, words: u32, count: u32, totals: u32) -> Vec<Pass> {
    let blocks = count.div_ceil(SCAN_BLOCK);
    let pass = |entry, items| Pass::new(label, Kernel(Module::SCAN, entry), items, [words, count, totals]);
    let mut list = vec![pass("scan_blocks", blocks * WORKGROUP)];
    if blocks > 1 {
        list.extend(passes(label, totals, blocks, totals + blocks));
        list.push(pass("add_block_starts", count));
    }
    list
}

//! The sizes of the bounding volume hierarchies and of the prefix sums, which both their memory and their passes
//! follow.

use crate::layout::config::Config;
use tumble_shaders::SCAN_BLOCK;

/// The most nodes at the top level of the query BVH. A query tests each of them in turn.
const MOST_QUERY_ROOTS: u32 = 16;
pub const MOST_QUERY_LEVELS: usize = 5;

/// The levels of a broadphase BVH, whose nodes have four children.
pub fn broadphase_depth(leaves: u64) -> u32 {
    (leaves.max(2) - 1).ilog2() / 2 + 1
}

/// The nodes of a broadphase BVH. Every level above the leaves has room for a full BVH.
pub fn broadphase_nodes(leaves: u64) -> u64 {
    (4u64.pow(broadphase_depth(leaves)) - 4) / 3 + leaves.next_multiple_of(4)
}

/// Each level of the BVH of `shaders/query` with its count of nodes, from the leaves up. Queries, continuous collision
/// and particles search that BVH.
pub fn query_levels(config: &Config) -> impl Iterator<Item = (u32, u32)> {
    let above = |&nodes: &u32| (nodes > MOST_QUERY_ROOTS).then(|| nodes.div_ceil(8));
    (0..).zip(std::iter::successors(Some(config.collider_slots), above).take(MOST_QUERY_LEVELS))
}

/// The scratch quads of the query BVH. Without particles it is used only between steps, and so shares the quads of
/// every other region of scratch.
pub fn query_quads(config: &Config) -> u64 {
    u64::from(config.body_slots) + 1 + query_levels(config).map(|(_, nodes)| 2 * u64::from(nodes)).sum::<u64>()
}

/// The words of working space for a scan of `count` words.
pub fn scan_totals(count: u64) -> u64 {
    let blocks = count.div_ceil(SCAN_BLOCK.into());
    blocks + if blocks > 1 { scan_totals(blocks) } else { 0 }
}

//! The registry of per-environment buffers. Allocation, growth and the shaders' addressing all follow from it.

use crate::tables::Topology;
use crate::{scan, wide};
use std::ops::Range;
use tumble_shaders::{Arena, COLOURS, Region, SORT_RUN, Variant};

struct Entry {
    region: Region,
    rows: Range<u64>,
    /// Whether the contents matter from one step to the next, and so must survive growth.
    lasts: bool,
}

/// Where each region lies within one environment's share of its arena.
pub struct Layout {
    pub contact_capacity: u32,
    pub tile: u64,
    entries: Vec<Entry>,
    strides: [u64; 3],
}

/// The items of a region, and whether they last.
fn demand(region: Region, topology: &Topology, variant: Variant, contacts: u64) -> (u64, bool) {
    let (bodies, colliders) = (u64::from(topology.body_slots), topology.colliders.len() as u64);
    let (moving, fixed) = (u64::from(topology.moving_colliders), colliders - u64::from(topology.moving_colliders));
    let if_wide = |items| if variant.is_wide() { items } else { 0 };
    let if_coloured = |items| if variant.coloured() { items } else { 0 };
    let sort_runs = moving.max(fixed).div_ceil(SORT_RUN.into());
    match region {
        Region::Bodies | Region::Nodes => (bodies + 1, true),
        Region::Boxes => (colliders, true),
        Region::FixedTree => (if_wide(wide::tree_nodes(fixed)), true),
        Region::MovingTree => (if_wide(wide::tree_nodes(moving)), false),
        Region::Contacts => (contacts, true),
        // Between steps, scratch carries two rows of bounds for each collider to the host.
        Region::Found => (contacts.max(2 * colliders), false),
        Region::Unsorted => (if_wide(contacts), false),
        Region::Stash => (contacts, false),
        Region::Counters => (3, true),
        Region::TreeOrder => (if_wide(colliders), true),
        Region::Leftovers | Region::NodeColours => (if_coloured(bodies + 1), false),
        Region::ListCounts => (u64::from(COLOURS) + 2, false),
        Region::Lists => (contacts + if_coloured(u64::from(COLOURS) * bodies + contacts), false),
        Region::PairStarts => (if_coloured(colliders + 1), false),
        Region::SortItems => (if_wide(moving.max(fixed)), false),
        Region::SortCounts => (if_wide(sort_runs), false),
        Region::ScanTotals => (if_wide(scan::totals_needed((colliders + 1).max(16 * sort_runs))), false),
    }
}

impl Layout {
    pub fn new(topology: &Topology, variant: Variant, contact_capacity: u32) -> Self {
        let mut strides = [0; 3];
        let place = |&region: &Region| {
            let (items, lasts) = demand(region, topology, variant, contact_capacity.into());
            let stride = &mut strides[region.arena() as usize];
            let start = *stride;
            *stride += items * u64::from(region.rows(variant.features));
            Entry { region, rows: start..*stride, lasts }
        };
        let entries = Region::ALL.iter().map(place).collect();
        Self { contact_capacity, tile: variant.tile().into(), entries, strides }
    }

    /// Rows an environment.
    pub fn stride(&self, arena: Arena) -> u64 {
        self.strides[arena as usize]
    }

    pub fn tile_bytes(&self, arena: Arena) -> u64 {
        self.stride(arena) * self.tile * arena.row_bytes()
    }

    pub fn start(&self, region: Region) -> u32 {
        self.entries[region as usize].rows.start as u32
    }

    /// The shaders' `regions` table.
    pub fn starts(&self) -> Vec<[u32; 4]> {
        Region::ALL.iter().map(|&region| [self.start(region), 0, 0, 0]).collect()
    }

    /// What to copy within a tile to carry an arena over to a roomier layout: source bytes, and where they go.
    pub fn moves_to(&self, roomier: &Self, arena: Arena) -> Vec<(Range<u64>, u64)> {
        let scale = self.tile * arena.row_bytes();
        let mut moves: Vec<(Range<u64>, u64)> = Vec::new();
        for (old, new) in self.entries.iter().zip(&roomier.entries) {
            if !old.lasts || old.region.arena() != arena || old.rows.is_empty() {
                continue;
            }
            let (from, to) = (old.rows.start * scale..old.rows.end * scale, new.rows.start * scale);
            match moves.last_mut() {
                Some((last, last_to)) if last.end == from.start && *last_to + (last.end - last.start) == to => {
                    last.end = from.end
                }
                _ => moves.push((from, to)),
            }
        }
        moves
    }
}

//! Cuts a set of voxels along the grid into nearly convex blocks, after V-HACD (Mamou 2016).
//!
//! parry's V-HACD panics on meshes as plain as a turned box, and exceeds its limit on pieces.

use super::bounds::Bounds;
use super::outline::rim;
use super::quickhull::{self, Simplex};
use glam::{DVec3, IVec3};

/// How many cuts across a block are tried along each axis, before the best is refined.
const TRIES: usize = 8;
/// The share of a block's excess that the best cut must remove, or else the block is halved.
const LEAST_GAIN: f64 = 0.1;

/// The voxels within a box of the grid. Each reaches from its coordinates to one more.
pub struct Block {
    pub min: IVec3,
    pub max: IVec3,
    voxels: Vec<IVec3>,
    /// The volume that their hull adds to them.
    excess: f64,
}

/// The voxels at one level along an axis.
struct Layer {
    level: i32,
    count: usize,
    /// The corners of their hull.
    corners: Vec<DVec3>,
}

fn layers(voxels: &[IVec3], axis: usize) -> Vec<Layer> {
    let mut turned = Vec::from_iter(voxels.iter().map(|voxel| [0, 1, 2].map(|step| voxel[(axis + step) % 3])));
    turned.sort_unstable();
    let layer = |voxels: &[[i32; 3]]| {
        let level = voxels[0][0];
        let ends = voxels.chunk_by(|a, b| a[1] == b[1]).flat_map(|row| {
            let ([_, x, low], [.., high]) = (row[0], row[row.len() - 1]);
            [[x, low], [x, high + 1], [x + 1, low], [x + 1, high + 1]]
        });
        let mut ends = Vec::from_iter(ends);
        ends.sort_unstable();
        let ends = Vec::from_iter(ends.into_iter().map(|[x, y]| IVec3::new(x, y, level).as_dvec3()));
        let corners = rim(&ends).into_iter().flat_map(|end| [ends[end], ends[end] + DVec3::Z]);
        Layer { level, count: voxels.len(), corners: corners.collect() }
    };
    turned.chunk_by(|a, b| a[0] == b[0]).map(layer).collect()
}

/// There must be at least one layer.
fn excess(layers: &[Layer]) -> f64 {
    let points = Vec::from_iter(layers.iter().flat_map(|layer| layer.corners.iter().copied()));
    let bounds = points.iter().copied().fold(Bounds::EMPTY, Bounds::with);
    let facets = quickhull::facets(&points, &Simplex::of(&points), bounds, usize::MAX).unwrap_or_default();
    let corners = facets.iter().map(|facet| facet.corners.map(|corner| points[corner]));
    let volume = corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() / 6.0;
    volume - layers.iter().map(|layer| layer.count as f64).sum::<f64>()
}

#[derive(Clone, Copy)]
struct Cut {
    axis: usize,
    /// The first layer on the upper side.
    place: usize,
    level: i32,
    excesses: [f64; 2],
}

impl Cut {
    fn at(layers: &[Layer], axis: usize, place: usize) -> Self {
        let excesses = [excess(&layers[..place]), excess(&layers[place..])];
        Self { axis, place, level: layers[place].level, excesses }
    }

    fn cost(&self) -> f64 {
        self.excesses[0] + self.excesses[1]
    }

    fn best(cuts: impl Iterator<Item = Self>) -> Option<Self> {
        cuts.min_by(|a, b| a.cost().total_cmp(&b.cost()))
    }

    fn of(block: &Block) -> Option<Self> {
        let stacks = [0, 1, 2].map(|axis| layers(&block.voxels, axis));
        let best = Self::best((0..3).filter_map(|axis| Self::across(&stacks[axis], axis)))?;
        if best.cost() <= (1.0 - LEAST_GAIN) * block.excess {
            return Some(best);
        }
        // No one cut empties a shell or a ring, and the best would only shave it.
        let longest = (0..3).max_by_key(|&axis| stacks[axis].len())?;
        Some(Self::at(&stacks[longest], longest, stacks[longest].len() / 2))
    }

    fn across(layers: &[Layer], axis: usize) -> Option<Self> {
        let at = |place: usize| Self::at(layers, axis, place);
        let mut stride = layers.len().div_ceil(TRIES);
        let mut best = Self::best((stride..layers.len()).step_by(stride).map(at))?;
        while stride > 1 {
            stride = stride.div_ceil(2);
            let near = [best.place.saturating_sub(stride), best.place + stride];
            best =
                Self::best(near.into_iter().filter(|place| (1..layers.len()).contains(place)).map(at).chain([best]))?;
        }
        Some(best)
    }
}

/// Cuts the most concave block until there are `most`, or none exceeds its voxels by `concavity` times the whole
/// hull. The blocks fill a box that has room to spare around the voxels.
pub fn blocks(voxels: Vec<IVec3>, concavity: f64, most: usize) -> Vec<Block> {
    let Some(max) = voxels.iter().copied().reduce(IVec3::max) else { return Vec::new() };
    let excess = excess(&layers(&voxels, 0));
    let allowed = concavity * (excess + voxels.len() as f64);
    let mut blocks = vec![Block { min: IVec3::NEG_ONE, max: max + 2, voxels, excess }];
    while blocks.len() < most {
        let worst = blocks.iter_mut().filter(|block| block.excess > allowed);
        let Some(lower) = worst.max_by(|a, b| a.excess.total_cmp(&b.excess)) else { break };
        let Some(cut) = Cut::of(lower) else { break };
        let voxels = lower.voxels.extract_if(.., |voxel| voxel[cut.axis] >= cut.level).collect();
        let mut upper = Block { voxels, excess: cut.excesses[1], ..*lower };
        (lower.max[cut.axis], upper.min[cut.axis], lower.excess) = (cut.level, cut.level, cut.excesses[0]);
        blocks.push(upper);
    }
    blocks
}

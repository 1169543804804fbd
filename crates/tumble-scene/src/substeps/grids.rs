//! Finds the boxes near a place. Each lies in a grid whose cells are at least as large as it, a power of two along each axis.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// At most 27 boxes touch a cell without overlapping. Past this many they are a *crowd*, as at a place where a game spawns
/// thousands. No search finds those.
const CROWD: usize = 64;
/// A search below a large box looks into this many cells of each grid.
const MOST_CELLS: usize = 256;

/// The lowest and the highest corner.
pub type Bounds = [Vec3; 2];

struct Grid {
    side: Vec3,
    /// Around all that it has held.
    bounds: Bounds,
    cells: FxHashMap<IVec3, Vec<usize>>,
}

fn meets(a: Bounds, b: Bounds) -> bool {
    a[0].cmple(b[1]).all() && a[1].cmpge(b[0]).all()
}

fn cells([low, high]: [IVec3; 2]) -> impl Iterator<Item = IVec3> {
    let layer = move |y| (low.x..=high.x).flat_map(move |x| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)));
    (low.y..=high.y).flat_map(layer)
}

fn side_for([low, high]: Bounds) -> Vec3 {
    (high - low).max(Vec3::splat(f32::MIN_POSITIVE)).map(|size| size.log2().ceil().exp2())
}

impl Grid {
    fn span(&self, bounds: Bounds) -> [IVec3; 2] {
        bounds.map(|corner| (corner / self.side).floor().as_ivec3())
    }

    /// The members of the cells that some bounds touch, by the shorter way.
    fn all_in(&self, bounds: Bounds) -> Vec<&Vec<usize>> {
        let [low, high] = self.span(bounds);
        if (high.as_dvec3() - low.as_dvec3() + 1.0).element_product() < self.cells.len() as f64 {
            return cells([low, high]).filter_map(|cell| self.cells.get(&cell)).collect();
        }
        let within = self.cells.iter().filter(|(cell, _)| cell.cmpge(low).all() && cell.cmple(high).all());
        within.map(|(_, members)| members).collect()
    }
}

#[derive(Default)]
pub struct Grids {
    /// By the bits of their cells' sides.
    grids: FxHashMap<[u32; 3], Grid>,
    /// For each box, its bounds and the number of crowds that it is in.
    boxes: Vec<(Bounds, u32)>,
}

impl Grids {
    /// Returns the other boxes that this one has made a crowd of.
    pub fn insert(&mut self, index: usize, bounds: Bounds) -> Vec<usize> {
        self.boxes.resize(self.boxes.len().max(index + 1), Default::default());
        self.boxes[index] = (bounds, 0);
        let (side, mut crowded) = (side_for(bounds), Vec::new());
        let new = || Grid { side, bounds, cells: FxHashMap::default() };
        let grid = self.grids.entry(side.to_array().map(f32::to_bits)).or_insert_with(new);
        grid.bounds = [grid.bounds[0].min(bounds[0]), grid.bounds[1].max(bounds[1])];
        for cell in cells(grid.span(bounds)) {
            let members = grid.cells.entry(cell).or_default();
            if members.len() == CROWD {
                crowded.extend(&*members);
            }
            self.boxes[index].1 += u32::from(members.len() >= CROWD);
            members.push(index);
        }
        crowded.iter().for_each(|&own: &usize| self.boxes[own].1 += 1);
        crowded
    }

    /// Returns the boxes that are no crowd without this one.
    pub fn remove(&mut self, index: usize) -> Vec<usize> {
        let (bounds, mut freed) = (self.boxes[index].0, Vec::new());
        let Some(grid) = self.grids.get_mut(&side_for(bounds).to_array().map(f32::to_bits)) else { return freed };
        for cell in cells(grid.span(bounds)) {
            let members = grid.cells.entry(cell).or_default();
            members.retain(|&own| own != index);
            match members.len() {
                0 => drop(grid.cells.remove(&cell)),
                CROWD => freed.extend(&*members),
                _ => {}
            }
        }
        freed.iter().for_each(|&own: &usize| self.boxes[own].1 -= 1);
        freed
    }

    pub fn is_in_crowd(&self, index: usize) -> bool {
        self.boxes[index].1 > 0
    }

    /// The boxes that reach into the space under a box, down to some depth. They are in rising order.
    pub fn below(&self, [low, high]: Bounds, depth: f32) -> Vec<usize> {
        let (space, mut found) = ([low.with_y(low.y - depth), high.with_y(low.y)], Vec::new());
        for grid in self.grids.values().filter(|grid| meets(grid.bounds, space)) {
            let lists = cells(grid.span(space)).take(MOST_CELLS).filter_map(|cell| grid.cells.get(&cell));
            found.extend(self.meeting(lists, space));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// All the boxes that would find this one within so many of their own heights below them, and some others.
    pub fn above(&self, [low, high]: Bounds, heights: f32) -> Vec<usize> {
        let mut found = Vec::new();
        for grid in self.grids.values() {
            // A further cell's height allows for rounding.
            let space = [low, high.with_y(high.y + (heights + 1.0) * grid.side.y)];
            let lists = if meets(grid.bounds, space) { grid.all_in(space) } else { Vec::new() };
            found.extend(self.meeting(lists.into_iter(), space).filter(|&own| self.boxes[own].0[0].y > low.y));
        }
        found
    }

    fn meeting<'a>(&self, lists: impl Iterator<Item = &'a Vec<usize>>, space: Bounds) -> impl Iterator<Item = usize> {
        let members = lists.filter(|members| members.len() <= CROWD).flatten().copied();
        members.filter(move |&own| !self.is_in_crowd(own) && meets(self.boxes[own].0, space))
    }
}

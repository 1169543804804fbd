//! The triangles of a cloth and the tetrahedra of a soft body, made fit for particles.

use glam::DVec3;
use std::collections::HashMap;

/// A point's position and velocity.
pub type Node = [DVec3; 2];

/// Each element has `N` corners, which are places among the nodes.
pub struct Elements<const N: usize> {
    pub nodes: Vec<Node>,
    pub corners: Vec<[u32; N]>,
}

fn pairs<const N: usize>(corners: [u32; N]) -> impl Iterator<Item = [u32; 2]> {
    (0..N).flat_map(move |first| (first + 1..N).map(move |second| [corners[first], corners[second]]))
}

impl<const N: usize> Elements<N> {
    fn position(&self, corner: u32) -> DVec3 {
        self.nodes[corner as usize][0]
    }

    fn edges(&self, corners: [u32; N]) -> impl Iterator<Item = f64> {
        pairs(corners).map(|[a, b]| self.position(a).distance(self.position(b)))
    }

    /// The length that this share of the edges do not exceed.
    pub fn edge_at(&self, share: f64) -> f64 {
        let mut all = Vec::from_iter(self.corners.iter().flat_map(|&own| self.edges(own)));
        let place = (share * all.len().saturating_sub(1) as f64) as usize;
        if all.is_empty() { 0.0 } else { *all.select_nth_unstable_by(place, f64::total_cmp).1 }
    }

    /// An element's area, or its volume.
    pub fn measure(&self, corners: [u32; N]) -> f64 {
        let side = |number: usize| self.position(corners[number]) - self.position(corners[0]);
        let across = side(1).cross(side(2));
        if N == 3 { across.length() / 2.0 } else { across.dot(side(N - 1)).abs() / 6.0 }
    }

    /// Makes one node of all that are at one place, as along the seams of a texture.
    pub fn weld(&mut self) {
        let mut firsts = HashMap::new();
        let place = |node: &Node| (node[0] + DVec3::ZERO).to_array().map(f64::to_bits);
        let first = Vec::from_iter(self.nodes.iter().zip(0..).map(|(own, at)| *firsts.entry(place(own)).or_insert(at)));
        self.corners.as_flattened_mut().iter_mut().for_each(|own| *own = first[*own as usize]);
    }

    /// Drops the elements that are flat and the nodes that none uses. The others keep their order.
    pub fn tidy(&mut self) {
        let is_solid =
            |&own: &[u32; N]| self.measure(own) > 1e-4 * self.edges(own).fold(0.0, f64::max).powi(N as i32 - 1);
        self.corners = self.corners.iter().copied().filter(is_solid).collect();
        let (mut places, mut kept) = (vec![None; self.nodes.len()], Vec::new());
        self.corners.as_flattened().iter().for_each(|&own| places[own as usize] = Some(0));
        for (place, &node) in places.iter_mut().zip(&self.nodes).filter(|(place, _)| place.is_some()) {
            *place = Some(kept.len() as u32);
            kept.push(node);
        }
        self.corners.as_flattened_mut().iter_mut().for_each(|own| *own = places[*own as usize].unwrap_or(0));
        self.nodes = kept;
    }

    /// Halves every edge. The new nodes come after the old.
    pub fn refine(&mut self) {
        let (mut middles, mut finer) = (HashMap::new(), Vec::new());
        for corners in std::mem::take(&mut self.corners) {
            let mut all = corners.to_vec();
            for [a, b] in pairs(corners) {
                all.push(*middles.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                    self.nodes
                        .push([0, 1].map(|part| self.nodes[a as usize][part].midpoint(self.nodes[b as usize][part])));
                    self.nodes.len() as u32 - 1
                }));
            }
            // Places among the corners and then the middles. This order of Bey's keeps tetrahedra from growing thin.
            let pattern: &[usize] = if N == 3 {
                &[0, 3, 4, 3, 1, 5, 4, 5, 2, 3, 5, 4]
            } else {
                &[0, 4, 5, 6, 4, 1, 7, 8, 5, 7, 2, 9, 6, 8, 9, 3, 4, 5, 6, 8, 4, 5, 7, 8, 5, 6, 8, 9, 5, 7, 8, 9]
            };
            finer.extend(pattern.as_chunks::<N>().0.iter().map(|own| own.map(|place| all[place])));
        }
        self.corners = finer;
    }
}

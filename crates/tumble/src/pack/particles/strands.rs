//! Long-range constraints that keep a cloth from stretching, after Müller's hierarchical PBD (2008) and the long-range
//! attachments of Kim et al. (2012).
//!
//! A pass over the edges carries a pull only one edge further, so a long cloth sags like a chain of springs. A *strand*
//! joins the ends of a straight run of edges, and pulls when they are further apart than the run is long. Folding the
//! cloth leaves it slack, so it adds no resistance to bending.

use glam::Vec3;
use std::collections::BTreeMap;
use tumble_scene::ParticleSet;

const EDGES_IN_A_STRAND: usize = 4;
/// The most edges in a strand from a pin in the world. It also bounds the work on a cloth that is closed on itself.
const EDGES_FROM_A_PIN: usize = 256;
/// A run of edges strays from its heading by under about 35 degrees.
const LEAST_COSINE: f32 = 0.82;
/// The hub of a fan may have thousands of edges, and looking at all of them from each would take quadratic time.
const MOST_CHOICES: usize = 32;

struct Weave<'a> {
    points: &'a [Vec3],
    neighbours: Vec<Vec<u32>>,
    is_pinned: Vec<bool>,
}

impl Weave<'_> {
    fn span(&self, from: u32, to: u32) -> Vec3 {
        self.points[to as usize] - self.points[from as usize]
    }

    /// The particles beyond `second` on the straightest run from `start`, each with the run's length so far. The run ends
    /// at a pin or at the cloth's border.
    fn run(&self, start: u32, second: u32) -> impl Iterator<Item = (u32, f32)> {
        let onward = move |&(end, length): &(u32, f32)| {
            let heading = self.span(start, end).normalize_or_zero();
            let choices = self.neighbours[end as usize].iter().take(MOST_CHOICES);
            let cosines = choices.map(|&next| (self.span(end, next).normalize_or_zero().dot(heading), next));
            let (cosine, next) = cosines.max_by(|a, b| a.0.total_cmp(&b.0))?;
            (cosine > LEAST_COSINE && !self.is_pinned[end as usize])
                .then(|| (next, length + self.span(end, next).length()))
        };
        std::iter::successors(Some((second, self.span(start, second).length())), onward).skip(1)
    }
}

/// Whether each particle is pinned to the world.
pub fn fixed(set: &ParticleSet) -> Vec<bool> {
    let mut is_fixed = vec![false; set.count()];
    for pin in &set.pins {
        pin.points.iter().for_each(|&place| is_fixed[place as usize] = pin.body.is_none());
    }
    is_fixed
}

/// The ends and the length of each strand. A pin in the world can bear any number, so it has one to every particle in line.
pub fn of(set: &ParticleSet, edges: impl Iterator<Item = [u32; 2]>) -> BTreeMap<[u32; 2], f32> {
    let (neighbours, is_pinned) = (vec![Vec::new(); set.count()], vec![false; set.count()]);
    let mut weave = Weave { points: &set.points, neighbours, is_pinned };
    for [a, b] in edges {
        weave.neighbours[a as usize].push(b);
        weave.neighbours[b as usize].push(a);
    }
    set.pins.iter().flat_map(|pin| &pin.points).for_each(|&place| weave.is_pinned[place as usize] = true);
    let mut strands = BTreeMap::new();
    for (start, is_fixed) in (0..).zip(fixed(set)) {
        let keyed = |(end, length): (u32, f32)| ([end.min(start), end.max(start)], length);
        for run in weave.neighbours[start as usize].iter().map(|&second| weave.run(start, second)) {
            if is_fixed {
                strands.extend(run.take(EDGES_FROM_A_PIN - 1).map(keyed));
            } else if !weave.is_pinned[start as usize] {
                strands.extend(run.take(EDGES_IN_A_STRAND - 1).last().map(keyed));
            }
        }
    }
    strands
}

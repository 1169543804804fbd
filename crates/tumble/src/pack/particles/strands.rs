//! Long-range constraints that keep a cloth from stretching, after Müller's hierarchical PBD (2008) and the long-range
//! attachments of Kim et al. (2012).
//!
//! A pass over the edges carries a pull only one edge further, so a long cloth sags like a chain of springs. A *strand*
//! joins the ends of a straight run of edges, and pulls when they are further apart than the run is long. Folding the
//! cloth leaves it slack, so it adds no resistance to bending.

use glam::Vec3;
use std::collections::{BTreeMap, HashSet};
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
}

impl Weave<'_> {
    fn span(&self, from: u32, to: u32) -> Vec3 {
        self.points[to as usize] - self.points[from as usize]
    }

    /// The particles from `second` on, along the straightest run from `start` to the cloth's border. Each has the run's length
    /// so far.
    fn run(&self, start: u32, second: u32) -> impl Iterator<Item = (u32, f32)> {
        let onward = move |&(end, length): &(u32, f32)| {
            let heading = self.span(start, end).normalize_or_zero();
            let choices = self.neighbours[end as usize].iter().take(MOST_CHOICES);
            let cosines = choices.map(|&next| (self.span(end, next).normalize_or_zero().dot(heading), next));
            let (cosine, next) = cosines.max_by(|a, b| a.0.total_cmp(&b.0))?;
            (cosine > LEAST_COSINE).then(|| (next, length + self.span(end, next).length()))
        };
        std::iter::successors(Some((second, self.span(start, second).length())), onward)
    }

    fn runs(&self, start: u32) -> impl Iterator<Item = impl Iterator<Item = (u32, f32)>> {
        self.neighbours[start as usize].iter().map(move |&second| self.run(start, second))
    }
}

pub struct Strand {
    pub ends: [u32; 2],
    pub length: f32,
    /// Whether its first end is a pin in the world, without which it is left out.
    pub is_anchored: bool,
}

/// A pin in the world can bear any number of strands, so it has one to every particle in line. The short ones take no notice
/// of such pins, since a call may release them.
pub fn of(set: &ParticleSet, edges: impl Iterator<Item = [u32; 2]>) -> Vec<Strand> {
    let mut weave = Weave { points: &set.points, neighbours: vec![Vec::new(); set.count()] };
    for [a, b] in edges {
        weave.neighbours[a as usize].push(b);
        weave.neighbours[b as usize].push(a);
    }
    let pinned = HashSet::<u32>::from_iter(set.pins.iter().flat_map(|pin| &pin.points).copied());
    let (mut short, mut strands) = (BTreeMap::new(), Vec::new());
    for start in 0..set.count() as u32 {
        let ends = weave.runs(start).filter_map(|run| run.take(EDGES_IN_A_STRAND).skip(1).last());
        short.extend(ends.map(|(end, length)| ([end.min(start), end.max(start)], length)));
    }
    for &start in set.pins.iter().filter(|pin| pin.body.is_none()).flat_map(|pin| &pin.points) {
        let free = weave
            .runs(start)
            .flat_map(|run| run.take(EDGES_FROM_A_PIN).take_while(|(end, _)| !pinned.contains(end)).skip(1));
        strands.extend(free.map(|(end, length)| Strand { ends: [start, end], length, is_anchored: true }));
    }
    strands.extend(short.into_iter().map(|(ends, length)| Strand { ends, length, is_anchored: false }));
    strands
}

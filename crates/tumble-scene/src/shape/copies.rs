//! A bound on scaled copies of meshes. Each has triangles of its own, so a short file could exhaust the memory.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// With the largest mesh, as many still fit the 1 GiB that any device has for shapes.
const MOST_COPIED_TRIANGLES: usize = 10_000_000;

/// Counts the copies that a file asks for. A reader does so before it makes any.
pub struct Copies<Mesh, Scale> {
    scales: HashMap<Mesh, HashSet<Scale>>,
    triangles: usize,
}

impl<Mesh, Scale> Default for Copies<Mesh, Scale> {
    fn default() -> Self {
        Self { scales: HashMap::new(), triangles: 0 }
    }
}

impl<Mesh: Hash + Eq, Scale: Hash + Eq> Copies<Mesh, Scale> {
    /// Notes one use of a mesh. Its first scale is no copy, and uses at one scale share their triangles.
    pub fn count(&mut self, mesh: Mesh, scale: Scale, triangles: usize) -> Result<(), String> {
        let scales = self.scales.entry(mesh).or_default();
        if scales.insert(scale) && scales.len() > 1 {
            self.triangles += triangles;
        }
        if self.triangles <= MOST_COPIED_TRIANGLES {
            return Ok(());
        }
        Err(format!(
            "its mesh of {triangles} triangles is used at {} scales so far, and a file's scaled copies may have \
             10,000,000 triangles in all; use fewer scales, or a coarser mesh",
            scales.len()
        ))
    }
}

//! Makes a mesh's triangles agree about which side is the front.
//!
//! Nothing here but the flips depends on how the triangles were wound, so a second pass flips none.

use super::bounds::Bounds;
use super::repair::tolerance;
use glam::{DVec3, Vec3};
use std::collections::BTreeMap;

/// Only the largest parts can hold others, which keeps a mesh of many parts from taking quadratic time.
const MOST_CONTAINERS: usize = 256;

/// Disjoint sets in which each member knows whether it is flipped against its set's root.
struct Sets(Vec<(usize, bool)>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count).map(|member| (member, false)).collect())
    }

    fn find(&mut self, mut member: usize) -> (usize, bool) {
        let mut is_flipped = false;
        while self.0[member].0 != member {
            let (parent, step) = self.0[member];
            self.0[member] = (self.0[parent].0, step ^ self.0[parent].1);
            is_flipped ^= self.0[member].1;
            member = self.0[member].0;
        }
        (member, is_flipped)
    }

    fn join(&mut self, a: usize, b: usize, disagree: bool) {
        let ((a, a_flipped), (b, b_flipped)) = (self.find(a), self.find(b));
        if a != b {
            self.0[a.max(b)] = (a.min(b), a_flipped ^ b_flipped ^ disagree);
        }
    }
}

/// A side of a triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The lower first.
    ends: [u32; 2],
    triangle: u32,
    rises: bool,
}

/// Triangles that hang together by edges which only two of them share.
#[derive(Clone)]
struct Part {
    bounds: Bounds,
    /// Of the triangles that agree with the first, and of those that do not.
    areas: [f64; 2],
    /// Wound like the first triangle.
    volume: f64,
    is_closed: bool,
}

impl Part {
    fn majority_flips(&self) -> bool {
        self.areas[1] > self.areas[0]
    }

    fn faces_inward(&self) -> bool {
        self.is_closed && if self.majority_flips() { self.volume > 0.0 } else { self.volume < 0.0 }
    }

    fn is_consistent(&self) -> bool {
        self.areas[1] == 0.0
    }
}

/// Returns whether the mesh is closed.
pub fn orient(vertices: &[Vec3], triangles: &mut [[u32; 3]]) -> bool {
    let sides = triangles.iter().zip(0..).flat_map(|(&[a, b, c], triangle)| {
        [(a, b), (b, c), (c, a)].map(|(from, to)| Side {
            ends: [from.min(to), from.max(to)],
            triangle,
            rises: from < to,
        })
    });
    let mut sides = Vec::from_iter(sides);
    sides.sort_unstable_by_key(|side| u64::from(side.ends[0]) << 32 | u64::from(side.ends[1]));
    let mut sets = Sets::new(triangles.len());
    for edge in sides.chunk_by(|a, b| a.ends == b.ends) {
        if let [a, b] = edge {
            sets.join(a.triangle as usize, b.triangle as usize, a.rises == b.rises);
        }
    }
    let (mut parts, mut places) = (Vec::new(), Vec::<(usize, bool)>::new());
    for (triangle, corners) in triangles.iter().enumerate() {
        let (root, is_flipped) = sets.find(triangle);
        if root == triangle {
            parts.push(Part { bounds: Bounds::EMPTY, areas: [0.0; 2], volume: 0.0, is_closed: true });
        }
        places.push((if root == triangle { parts.len() - 1 } else { places[root].0 }, is_flipped));
        let (part, origin) = (&mut parts[places[triangle].0], vertices[triangles[root][0] as usize].as_dvec3());
        let [a, b, c] = corners.map(|corner| vertices[corner as usize].as_dvec3());
        let area = (b - a).cross(c - a);
        part.bounds = part.bounds.with(a).with(b).with(c);
        part.areas[usize::from(is_flipped)] += area.length();
        part.volume += area.dot(a - origin) * if is_flipped { -1.0 } else { 1.0 };
    }
    for part in leaking(vertices, &sides, |triangle| places[triangle]) {
        parts[part].is_closed = false;
    }

    let is_everted = everted(&parts);
    let flips = |triangle: usize| {
        let (part, is_flipped) = places[triangle];
        is_flipped ^ parts[part].majority_flips() ^ is_everted[part]
    };
    (0..triangles.len()).filter(|&triangle| flips(triangle)).for_each(|triangle| triangles[triangle].swap(1, 2));
    leaking(vertices, &sides, |triangle| (0, flips(triangle))).is_empty()
}

/// Which parts face inward by mistake.
fn everted(parts: &[Part]) -> Vec<bool> {
    let all_are_rooms = parts.iter().all(|part| part.faces_inward() && part.is_consistent());
    let mut containers = Vec::from_iter((0..parts.len()).filter(|&part| parts[part].is_closed));
    containers.sort_by(|&a, &b| parts[b].bounds.diagonal().total_cmp(&parts[a].bounds.diagonal()));
    containers.truncate(MOST_CONTAINERS);
    let holds = |outer: usize, inner: usize| outer != inner && parts[outer].bounds.contains(parts[inner].bounds);
    let is_cavity = |part: usize| containers.iter().any(|&outer| holds(outer, part));
    let is_furnished = |part: usize| containers.contains(&part) && (0..parts.len()).any(|inner| holds(part, inner));
    let is_room = |part: usize| all_are_rooms || parts[part].is_consistent() && is_furnished(part);
    (0..parts.len()).map(|part| parts[part].faces_inward() && !is_room(part) && !is_cavity(part)).collect()
}

/// The groups that have a hole. `place` gives a triangle's group, and whether it counts as flipped.
///
/// A rim that surrounds no area is a crack, such as a T-junction or a dropped sliver leaves, and not a hole.
fn leaking(vertices: &[Vec3], sides: &[Side], place: impl Fn(usize) -> (usize, bool)) -> Vec<usize> {
    let (mut unmatched, mut turns) = (Vec::new(), Vec::new());
    for edge in sides.chunk_by(|a, b| a.ends == b.ends) {
        turns.clear();
        turns.extend(edge.iter().map(|side| {
            let (group, is_flipped) = place(side.triangle as usize);
            (group, if side.rises ^ is_flipped { 1 } else { -1 })
        }));
        turns.sort_unstable();
        for own in turns.chunk_by(|a, b| a.0 == b.0) {
            let surplus: i32 = own.iter().map(|(_, turn)| turn).sum();
            unmatched.extend((surplus != 0).then_some((own[0].0, edge[0].ends.map(|end| end as usize), surplus)));
        }
    }
    unmatched.sort_by_key(|&(group, ..)| group);
    let (mut rims, tolerance) = (Sets::new(vertices.len()), tolerance(Bounds::of(vertices.iter().copied())));
    let has_hole = |edges: &&[(usize, [usize; 2], i32)]| {
        edges.iter().flat_map(|(_, ends, _)| *ends).for_each(|end| rims.0[end] = (end, false));
        edges.iter().for_each(|&(_, [a, b], _)| rims.join(a, b, false));
        let mut measures = BTreeMap::<usize, (DVec3, f64)>::new();
        for &(_, ends, surplus) in *edges {
            let rim = rims.find(ends[0]).0;
            let [a, b] = ends.map(|end| vertices[end].as_dvec3() - vertices[rim].as_dvec3());
            let (area, length) = measures.entry(rim).or_default();
            *area += a.cross(b) * f64::from(surplus);
            *length += a.distance(b);
        }
        measures.values().any(|(area, length)| area.length() > tolerance * length)
    };
    unmatched.chunk_by(|a, b| a.0 == b.0).filter(has_hole).map(|edges| edges[0].0).collect()
}

//! Grows a tree of joints from each articulation root. A joint that would close a loop stays free-form.

use super::Builder;
use super::joints::{Draft, Kind};
use crate::report::Error;
use crate::usd::prim::Prim;
use std::collections::{HashMap, HashSet, VecDeque};
use tumble_scene::{BodyKind, Exclusion};

/// Bodies that are joined to each other, under one root.
pub struct Articulation<'a> {
    root: Prim<'a>,
    /// The indices of their prims, in the order of the file.
    pub links: Vec<usize>,
    /// The one that must be the base, if no joint holds any.
    pub base: Option<usize>,
}

/// The joints that may be in a tree, by the indices of the prims that they join.
struct Graph {
    /// For each draft, its dynamic bodies. Anything else is ground.
    ends: Vec<[Option<usize>; 2]>,
    joints_of: HashMap<usize, Vec<usize>>,
    by_prim: HashMap<usize, usize>,
}

impl Graph {
    fn new(drafts: &[Draft]) -> Result<Self, Error> {
        let ends = drafts.iter().map(|draft| draft.ends.map(|end| end.moving().map(|body| body.prim.index)));
        let mut graph = Self { ends: ends.collect(), joints_of: HashMap::new(), by_prim: HashMap::new() };
        for (number, draft) in drafts.iter().enumerate() {
            let is_excluded = draft.prim.flag("physics:excludeFromArticulation", false)?;
            if !is_excluded && draft.is_enabled && draft.kind != Kind::Distance && draft.strength == [None; 2] {
                graph.by_prim.insert(draft.prim.index, number);
                graph.ends[number]
                    .iter()
                    .flatten()
                    .for_each(|&body| graph.joints_of.entry(body).or_default().push(number));
            }
        }
        Ok(graph)
    }

    fn joints(&self, body: usize) -> impl Iterator<Item = usize> {
        self.joints_of.get(&body).into_iter().flatten().copied()
    }

    /// The bodies that are joined to one, in the order of the file.
    fn component(&self, seed: usize, taken: &mut HashSet<usize>) -> Vec<usize> {
        let (mut bodies, mut waiting) = (Vec::new(), vec![seed]);
        while let Some(body) = waiting.pop() {
            if taken.insert(body) {
                bodies.push(body);
                waiting.extend(self.joints(body).flat_map(|joint| self.ends[joint]).flatten());
            }
        }
        bodies.sort_unstable();
        bodies
    }

    /// Joints that lead from `body0` to `body1` are taken before any that must be reversed. Returns the base, if
    /// it floats.
    fn grow(&self, articulation: &Articulation, drafts: &mut [Draft]) -> Option<usize> {
        let (root, bodies) = (articulation.root, &articulation.links);
        let joints = bodies.iter().flat_map(|&body| self.joints(body));
        let grounded = joints.filter(|&joint| self.ends[joint].contains(&None));
        let anchor =
            grounded.min_by_key(|&joint| (drafts[joint].prim != root, drafts[joint].kind != Kind::Fixed, joint));
        let is_child = |body| self.joints(body).any(|joint| self.ends[joint][1] == Some(body));
        let base =
            articulation.base.or(bodies.iter().copied().min_by_key(|&body| (body != root.index, is_child(body))));
        // Each entry is a body, and the joint that leads to it.
        let first = anchor.map_or(base, |joint| self.ends[joint].into_iter().flatten().next());
        let (mut waiting, mut reached) = (VecDeque::from_iter(first.map(|body| (body, anchor))), HashSet::new());
        let mut against = VecDeque::new();
        while let Some((body, through)) = waiting.pop_front().or_else(|| against.pop_front()) {
            if !reached.insert(body) {
                continue;
            }
            if let Some(joint) = through {
                (drafts[joint].is_articulated, drafts[joint].is_reversed) = (true, self.ends[joint][0] == Some(body));
            }
            for joint in self.joints(body) {
                match self.ends[joint] {
                    [Some(from), Some(to)] if from == body => waiting.push_back((to, Some(joint))),
                    [Some(from), Some(_)] => against.push_back((from, Some(joint))),
                    _ => {}
                }
            }
        }
        base.filter(|_| anchor.is_none())
    }
}

impl<'a> Builder<'a> {
    fn articulations(&mut self, graph: &Graph) -> Result<Vec<Articulation<'a>>, Error> {
        let (mut all, mut taken) = (Vec::new(), HashSet::new());
        for root in self.prims_where(|prim| prim.has("PhysicsArticulationRootAPI")) {
            let collides = root.flag("physxArticulation:enabledSelfCollisions", true)?;
            if !root.flag("physxArticulation:articulationEnabled", true)? {
                continue;
            }
            let joined = root.subtree().flat_map(|prim| match graph.by_prim.get(&prim.index) {
                Some(&joint) => graph.ends[joint],
                None => [graph.joints_of.contains_key(&prim.index).then_some(prim.index), None],
            });
            let mut seeds = Vec::from_iter(joined.flatten());
            // A robot may be one body, such as a drone.
            if seeds.is_empty() {
                let is_dynamic =
                    |index: &usize| self.bodies.get(index).is_some_and(|own| own.kind == BodyKind::Dynamic);
                seeds.extend(root.subtree().map(|prim| prim.index).filter(is_dynamic));
            }
            let components = seeds.into_iter().map(|seed| graph.component(seed, &mut taken));
            let components = Vec::from_iter(components.filter(|links| !links.is_empty()));
            let joined = components.iter().flatten().filter(|link| graph.joints_of.contains_key(link));
            let links = Vec::from_iter(joined.map(|link| self.bodies[link].handle));
            if !collides && links.len() > 1 {
                self.scene.exclusions.push(Exclusion::among(links));
            }
            all.extend(components.into_iter().map(|links| Articulation { root, links, base: None }));
        }
        Ok(all)
    }

    /// Returns the indices of the prims of the bases that float.
    pub fn articulate(&mut self, drafts: &mut Vec<Draft>) -> Result<Vec<usize>, Error> {
        let mut articulations = self.articulations(&Graph::new(drafts)?)?;
        self.release_bases(&mut articulations, drafts)?;
        let graph = Graph::new(drafts)?;
        Ok(articulations.iter().filter_map(|articulation| graph.grow(articulation, drafts)).collect())
    }
}

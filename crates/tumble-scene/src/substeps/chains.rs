//! What free-form joints need, so that each stays closed under all that hangs from it.

use super::parts::Parts;
use super::{Cause, Demand};
use crate::{Joint, JointHandle, JointKind, Scene};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A joint's stiffness, over its reduced mass times the square of the substep rate.
const STIFFNESS: f32 = 2.2;
/// Of the distance between its bodies, how far a joint may open.
const OPENING: f32 = 0.008;
/// A load that swings down from the level pulls with three times its weight.
const SWINGING_WEIGHTS: f32 = 3.0;

fn bears_load(joint: &Joint) -> bool {
    let holds = match joint.kind {
        JointKind::Distance | JointKind::Rope | JointKind::Cable { .. } => true,
        ref kind => kind.free().is_some_and(|free| free[..3] != [true; 3]),
    };
    holds && joint.enabled && !joint.articulated
}

/// How a part hangs in the spanning forest of the joints.
#[derive(Clone, Copy)]
struct Hanging {
    part: usize,
    /// The part above it, unless that is held by something else.
    from: Option<usize>,
    joint: Option<JointHandle>,
    /// The place that it swings about, if its tree is held.
    pivot: Option<Vec3>,
}

/// Breadth first from what is held, so that each load takes the shortest way up; then from the heaviest of what is left.
fn forest(scene: &Scene, parts: &Parts) -> Vec<Hanging> {
    let (mut neighbours, mut queue) = (FxHashMap::<_, Vec<_>>::default(), VecDeque::new());
    // Each span of a cable is like a rope.
    let spans = scene.joints().filter(|(_, joint)| bears_load(joint)).flat_map(|(handle, joint)| {
        let sheaves = joint.kind.sheaves().iter().map(|own| (own.body, Some(own.position)));
        let stops = Vec::from_iter(
            [(joint.parent, joint.parent_anchor)].into_iter().chain(sheaves).chain([(joint.child, None)]),
        );
        Vec::from_iter(stops.windows(2).map(|pair| (handle, [pair[0].0, pair[1].0], pair[0].1)))
    });
    for (handle, ends, anchor) in spans {
        match ends.map(|body| parts.find(body)) {
            [Some(a), Some(b)] => [(a, b), (b, a)]
                .into_iter()
                .for_each(|(own, other)| neighbours.entry(own).or_default().push((other, handle))),
            [Some(part), None] | [None, Some(part)] => {
                let holder = ends.into_iter().flatten().find(|&body| body != parts[part].handle);
                let place = holder.and_then(|body| scene.body(body).ok()).map(|body| body.position).or(anchor);
                let pivot = place.map_or(parts[part].center, |place| parts.upright * place);
                queue.push_back(Hanging { part, from: None, joint: Some(handle), pivot: Some(pivot) });
            }
            [None, None] => {}
        }
    }
    let mut roots = Vec::from_iter(neighbours.keys().copied());
    roots.sort_by(|&a, &b| parts[a].mass.total_cmp(&parts[b].mass).then(a.cmp(&b)));
    let (mut order, mut reached) = (Vec::new(), FxHashSet::default());
    let loose = |part| Hanging { part, from: None, joint: None, pivot: None };
    while let Some(own) = queue.pop_front().or_else(|| roots.pop().map(loose)) {
        if reached.insert(own.part) {
            let below = |&(part, joint): &(usize, JointHandle)| Hanging {
                part,
                from: Some(own.part),
                joint: Some(joint),
                ..own
            };
            queue.extend(neighbours.get(&own.part).into_iter().flatten().map(below));
            order.push(own);
        }
    }
    order
}

pub fn demands(scene: &Scene, parts: &Parts) -> Vec<Demand> {
    let (mut pulls, mut demands) = (FxHashMap::<usize, f32>::default(), Vec::new());
    for Hanging { part: index, from, joint, pivot } in forest(scene, parts).into_iter().rev() {
        let part = &parts[index];
        let size = 2.0 * part.half.max_element();
        let swinging = |pivot: Vec3| {
            let radius = pivot.distance(part.center).max(size);
            SWINGING_WEIGHTS * part.gravity + if radius > 0.0 { part.speed * part.speed / radius } else { 0.0 }
        };
        let pull = pulls.remove(&index).unwrap_or(0.0) + part.mass * pivot.map_or(part.gravity, swinging);
        from.into_iter().for_each(|above| *pulls.entry(above).or_default() += pull);
        let above = from.map(|above| &parts[above]);
        let mass = 1.0 / (1.0 / part.mass + above.map_or(0.0, |above| 1.0 / above.mass));
        let length = above.map(|above| above.center).or(pivot).map_or(0.0, |place| place.distance(part.center));
        let length = length.max(size).max(above.map_or(0.0, |above| 2.0 * above.half.max_element()));
        let rate = (pull / (STIFFNESS * mass * OPENING * length)).sqrt();
        demands.extend(joint.filter(|_| length > 0.0).map(|joint| Demand { rate, cause: Cause::Chain(joint) }));
    }
    demands
}

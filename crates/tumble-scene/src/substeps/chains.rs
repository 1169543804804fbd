//! What free-form joints need, so that each stays closed under all that hangs from it.

use super::parts::Parts;
use super::{Cause, Demand};
use crate::{Joint, JointHandle, JointKind, Scene};
use glam::Vec3;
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
    let (mut neighbours, mut queue) = (vec![Vec::new(); parts.all.len()], VecDeque::new());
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
            [Some(a), Some(b)] => {
                [(a, b), (b, a)].into_iter().for_each(|(own, other)| neighbours[own].push((other, handle)))
            }
            [Some(part), None] | [None, Some(part)] => {
                let holder = ends.into_iter().flatten().find(|&body| body != parts.all[part].handle);
                let place = holder.and_then(|body| scene.body(body).ok()).map(|body| body.position).or(anchor);
                let pivot = place.map_or(parts.all[part].center, |place| parts.upright * place);
                queue.push_back(Hanging { part, from: None, joint: Some(handle), pivot: Some(pivot) });
            }
            [None, None] => {}
        }
    }
    let mut roots = Vec::from_iter((0..parts.all.len()).filter(|&part| !neighbours[part].is_empty()));
    roots.sort_by(|&a, &b| parts.all[a].mass.total_cmp(&parts.all[b].mass));
    let (mut order, mut is_reached) = (Vec::new(), vec![false; parts.all.len()]);
    let loose = |part| Hanging { part, from: None, joint: None, pivot: None };
    while let Some(own) = queue.pop_front().or_else(|| roots.pop().map(loose)) {
        if !std::mem::replace(&mut is_reached[own.part], true) {
            let below = |&(part, joint): &(usize, JointHandle)| Hanging {
                part,
                from: Some(own.part),
                joint: Some(joint),
                ..own
            };
            queue.extend(neighbours[own.part].iter().map(below));
            order.push(own);
        }
    }
    order
}

pub fn demands(scene: &Scene, parts: &Parts) -> Vec<Demand> {
    let (mut pulls, mut demands) = (vec![0.0f32; parts.all.len()], Vec::new());
    for Hanging { part: index, from, joint, pivot } in forest(scene, parts).into_iter().rev() {
        let part = &parts.all[index];
        let size = 2.0 * part.half.max_element();
        let swinging = |pivot: Vec3| {
            let radius = pivot.distance(part.center).max(size);
            SWINGING_WEIGHTS * part.gravity + if radius > 0.0 { part.speed * part.speed / radius } else { 0.0 }
        };
        pulls[index] += part.mass * pivot.map_or(part.gravity, swinging);
        let (pull, above) = (pulls[index], from.map(|above| &parts.all[above]));
        from.into_iter().for_each(|above| pulls[above] += pull);
        let mass = 1.0 / (1.0 / part.mass + above.map_or(0.0, |above| 1.0 / above.mass));
        let length = above.map(|above| above.center).or(pivot).map_or(0.0, |place| place.distance(part.center));
        let length = length.max(size).max(above.map_or(0.0, |above| 2.0 * above.half.max_element()));
        let rate = (pull / (STIFFNESS * mass * OPENING * length)).sqrt();
        demands.extend(joint.filter(|_| length > 0.0).map(|joint| Demand { rate, cause: Cause::Chain(joint) }));
    }
    demands
}

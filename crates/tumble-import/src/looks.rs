//! What every format's reader of visuals needs.

use std::collections::HashSet;
use tumble_scene::{BodyHandle, ColliderHandle, Scene, Visual};

pub const HIDDEN: [f32; 4] = [0.0; 4];

pub fn color(rgba: [f64; 4]) -> [f32; 4] {
    rgba.map(|part| if part > 0.0 { part.min(1.0) as f32 } else { 0.0 })
}

pub fn add(scene: &mut Scene, body: Option<BodyHandle>, visual: Visual) {
    match body.map(|body| scene.body_mut(body)) {
        Some(Ok(body)) => body.visuals.push(visual),
        _ => scene.visuals.push(visual),
    }
}

pub fn paint(scene: &mut Scene, collider: ColliderHandle, color: Option<[f32; 4]>) {
    if let Ok(collider) = scene.collider_mut(collider) {
        collider.color = color;
    }
}

/// Hides colliders, unless nothing would then be seen of their body.
pub fn hide(scene: &mut Scene, colliders: &[ColliderHandle]) {
    let hidden = HashSet::<_>::from_iter(colliders);
    let shown = scene.colliders().filter(|(collider, ..)| !hidden.contains(collider)).map(|(_, body, _)| body);
    let seen = HashSet::<_>::from_iter(shown.chain(scene.all_visuals().map(|(body, _)| body)));
    for &collider in colliders {
        if scene.parent(collider).is_ok_and(|body| seen.contains(&body)) {
            paint(scene, collider, Some(HIDDEN));
        }
    }
}

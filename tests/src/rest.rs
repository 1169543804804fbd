//! Scenes that sleep, merge or float. Each kind has the same features whatever is in it, so that they share pipelines.

use crate::{Run, body_at, cube, key_runs};
use tumble::glam::{Vec3, vec3};
use tumble::{
    AddedMass, Air, Body, BodyHandle, BodyState, Collider, Damping, Joint, Merge, Motor, Scene, Sleep, Water,
};

/// A body that is switched off, on a joint with a motor.
fn add_spare(scene: &mut Scene, body: Body) {
    let shapes = body.enabled(false).collider(cube(0.1)).collider(Collider::ball(0.1).position(Vec3::X));
    let spare = scene.add_body(shapes.linear_damping(Damping::Rate(1.0)));
    scene.add_joint(Joint::revolute(None, spare, Vec3::Z).motor(Motor::effort(1.0)));
}

pub fn with_rest(scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    add_spare(&mut scene, Body::dynamic().sleep(Sleep::on()).merge(Merge::on()));
    scene
}

pub fn rest_runs(scene: &Scene) -> impl Iterator<Item = Run> {
    Vec::from_iter(key_runs(&with_rest(scene))).into_iter()
}

/// With water and air, whether or not the scene has any that matter.
pub fn with_media(scene: &Scene) -> Scene {
    let mut scene = crate::with_every_shape(scene);
    scene.settings.water.get_or_insert(Water::new(-1e4));
    scene.settings.air.get_or_insert(Air::new(0.0));
    add_spare(&mut scene, Body::dynamic().added_mass(AddedMass::diagonal(Vec3::ONE, Vec3::ONE)));
    scene
}

pub fn media_runs(scene: &Scene) -> impl Iterator<Item = Run> {
    Vec::from_iter(key_runs(&with_media(scene))).into_iter()
}

/// Half-metre cubes on top of each other, the lowest with its base at a point.
pub fn add_column(scene: &mut Scene, base: Vec3, count: usize) -> Vec<BodyHandle> {
    Vec::from_iter(
        (0..count).map(|level| scene.add_body(body_at(base + vec3(0.0, 0.25 + 0.5 * level as f32, 0.0), cube(0.25)))),
    )
}

impl crate::Moment {
    /// A letter for each body: `w` awake, `s` asleep, `m` merged, and `z` merged and asleep.
    pub fn letters(&self, env: usize, bodies: &[BodyHandle]) -> String {
        let letter =
            |state: BodyState| [['w', 's'], ['m', 'z']][usize::from(state.is_merged())][usize::from(state.is_asleep())];
        bodies.iter().map(|&body| letter(self.at(env, body))).collect()
    }
}

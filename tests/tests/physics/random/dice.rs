//! Random values, a few of which are ones that no user should pass.

use crate::prelude::*;

const WILD: [f32; 9] = [0.0, -1.0, 1e-30, 1e-6, 1e5, 1e30, f32::MAX, f32::INFINITY, f32::NAN];

#[derive(Clone)]
pub struct Dice {
    pub rng: fastrand::Rng,
    /// The chance that a number is wild.
    pub wildness: f32,
}

impl Dice {
    pub fn chance(&mut self, chance: f32) -> bool {
        self.rng.f32() < chance
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    pub fn number(&mut self, low: f32, high: f32) -> f32 {
        if self.chance(self.wildness) { self.pick(&WILD) } else { low + (high - low) * self.rng.f32() }
    }

    pub fn size(&mut self) -> f32 {
        self.number(0.08, 0.3)
    }

    pub fn vector(&mut self, most: f32) -> Vec3 {
        vec3(self.number(-most, most), self.number(-most, most), self.number(-most, most))
    }

    /// In a space small enough that bodies often meet.
    pub fn place(&mut self) -> Vec3 {
        self.vector(0.7) + Vec3::Y
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(self.vector(2.0))
    }

    /// Changes a builder, now and then.
    pub fn maybe<T>(&mut self, item: T, change: impl FnOnce(T, &mut Self) -> T) -> T {
        if self.chance(0.15) { change(item, self) } else { item }
    }
}

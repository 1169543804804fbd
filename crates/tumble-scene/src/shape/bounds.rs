use glam::{DVec3, Vec3};

/// One rounding of an `f32`, relative to its size.
pub const ROUNDING: f64 = f32::EPSILON as f64;

/// A box along the axes.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.with(point.as_dvec3()))
    }

    pub fn with(self, point: DVec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    pub fn center(self) -> DVec3 {
        0.5 * (self.min + self.max)
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn diagonal(self) -> f64 {
        self.size().length()
    }

    pub fn contains(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    /// How far rounding may have moved points in this box off a line or a plane that they were meant to share.
    pub fn noise(self) -> f64 {
        ROUNDING * (8.0 * self.diagonal() + 2.0 * self.min.abs().max(self.max.abs()).length())
    }
}

//! The mass of links that move as one: summed, repaired, and shared out again.

use super::values::Pose;
use glam::{DMat3, DVec3};
use tumble_scene::internal::{ShapeExt, principal_axes};
use tumble_scene::{Body, Collider};

/// In kg. Files mark a frame that has no substance with a mass such as 1e-16.
pub const LEAST_MASS: f64 = 1e-12;
/// In kg m².
const LEAST_MOMENT: f64 = 1e-16;
/// A smaller share of the largest principal moment is lost in 32-bit floats.
const LEAST_MOMENT_SHARE: f64 = 1e-6;
/// Of the largest principal moment, what a repaired one has at least.
const REPAIRED_MOMENT_SHARE: f64 = 1e-2;
/// In metres: the ball that stands in for a link of unknown shape.
const STAND_IN_RADIUS: f64 = 0.05;
/// Of the mass that it is welded to, what a kept link with none is given, since every body needs some.
const TOKEN_SHARE: f64 = 1e-8;
/// In kg/m³.
const WATER: f64 = 1000.0;

#[derive(Clone, Copy)]
pub struct Inertial {
    pub mass: f64,
    pub center: DVec3,
    /// About the centre.
    pub inertia: DMat3,
}

impl Inertial {
    pub const NONE: Self = Self { mass: 0.0, center: DVec3::ZERO, inertia: DMat3::ZERO };

    pub fn posed(self, pose: Pose) -> Self {
        let turn = DMat3::from_quat(pose.rotation);
        Self { center: pose.position + turn * self.center, inertia: turn * self.inertia * turn.transpose(), ..self }
    }

    fn seen_from(self, pose: Pose) -> Self {
        let rotation = pose.rotation.inverse();
        self.posed(Pose { position: rotation * -pose.position, rotation })
    }

    fn times(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, inertia: self.inertia * factor, ..self }
    }

    pub fn sum(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let mass: f64 = parts.clone().map(|part| part.mass).sum();
        let center = parts.clone().map(|part| part.center * part.mass).sum::<DVec3>() / mass.max(f64::MIN_POSITIVE);
        let about_center = |part: Self| {
            let arm = part.center - center;
            let outer = DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            part.inertia + (DMat3::IDENTITY * arm.length_squared() - outer) * part.mass
        };
        Self { mass, center, inertia: parts.map(about_center).sum() }
    }

    fn of_colliders(colliders: &[Collider]) -> Option<Self> {
        let solid = |collider: &Collider| {
            let (mass, center, inertia) = collider.shape.solid(false);
            let pose = Pose { position: collider.position.as_dvec3(), rotation: collider.rotation.as_dquat() };
            Self { mass, center, inertia }.times(WATER).posed(pose)
        };
        Some(Self::sum(colliders.iter().map(solid))).filter(|whole| whole.is_usable())
    }

    fn ball(mass: f64, center: DVec3) -> Self {
        Self { mass, center, inertia: DMat3::IDENTITY * (0.4 * mass * STAND_IN_RADIUS.powi(2)) }
    }

    pub fn is_usable(self) -> bool {
        let (moments, _) = principal_axes(self.inertia);
        self.mass >= LEAST_MASS && moments.min_element() >= LEAST_MOMENT.max(LEAST_MOMENT_SHARE * moments.max_element())
    }

    /// What a body can have, and what to tell the user. `spare_mass` is for a link with neither mass nor shape.
    pub fn repaired(self, colliders: &[Collider], spare_mass: f64) -> (Self, Option<String>) {
        let (moments, rotation) = principal_axes(self.inertia);
        let (largest, shown) =
            (moments.max_element(), format!("{:.3e}, {:.3e}, {:.3e}", moments.x, moments.y, moments.z));
        if self.is_usable() {
            // Rounded moments of a thin plate miss the triangle inequality by a little.
            let is_possible = 2.0 * largest <= 1.01 * moments.element_sum();
            let doubt = || format!("no solid has the principal moments {shown}; they are used as they are");
            return (self, (!is_possible).then(doubt));
        }
        let (repaired, message) = match (self.mass >= LEAST_MASS, Self::of_colliders(colliders)) {
            (false, Some(solid)) => {
                (solid, format!("it moves but has no mass, so it weighs {:.3e} kg, as its shapes of water", solid.mass))
            }
            (false, None) => {
                let message = format!("it moves but has no mass, so it is given {spare_mass:.3e} kg");
                (Self::ball(spare_mass, DVec3::ZERO), message)
            }
            (true, _) if REPAIRED_MOMENT_SHARE * largest > 2.0 * LEAST_MOMENT => {
                let least = REPAIRED_MOMENT_SHARE * largest;
                let axes = DMat3::from_quat(rotation);
                let inertia = axes * DMat3::from_diagonal(moments.max(DVec3::splat(least))) * axes.transpose();
                let message = format!(
                    "its inertia is not positive definite: the principal moments {shown} are raised to at least {least:.3e}"
                );
                (Self { inertia, ..self }, message)
            }
            (true, Some(solid)) => {
                let inertia = solid.inertia * (self.mass / solid.mass);
                (Self { inertia, ..self }, "it has no positive inertia, so it takes that of its shapes".into())
            }
            (true, None) => {
                let message =
                    format!("it has no positive inertia, so it takes that of a ball of radius {STAND_IN_RADIUS} m");
                (Self::ball(self.mass, self.center), message)
            }
        };
        (repaired, Some(message))
    }

    /// A share for each part, in its own frame, such that they sum to `self`. The parts keep their own mass
    /// properties if those will do, and otherwise each is a copy of the whole, scaled to its mass.
    pub fn shared(self, parts: &[(Self, Pose)]) -> Vec<Self> {
        let token = self.times(TOKEN_SHARE);
        // A point mass or a rod needs just enough inertia to be a body.
        let padded = |own: Self| {
            let padding = 2.0 * LEAST_MOMENT_SHARE * own.inertia.diagonal().element_sum().abs();
            let least = TOKEN_SHARE * self.inertia.diagonal().min_element();
            Self { inertia: own.inertia + DMat3::IDENTITY * padding.max(least).max(2.0 * LEAST_MOMENT), ..own }
        };
        let own = |&(own, pose): &(Self, Pose)| match own {
            _ if own.is_usable() => Some(own),
            _ if own.mass < token.mass.max(LEAST_MASS) => Some(token.seen_from(pose)),
            _ => Some(padded(own)).filter(|own| own.is_usable()),
        };
        let kept = parts.iter().map(own).collect::<Option<Vec<_>>>().filter(|kept| {
            let whole = Self::sum(kept.iter().zip(parts).map(|(own, (_, pose))| own.posed(*pose)));
            let tolerance = 1e-5 * self.inertia.diagonal().max_element();
            (whole.mass / self.mass - 1.0).abs() < 1e-5 && whole.inertia.abs_diff_eq(self.inertia, tolerance)
        });
        kept.unwrap_or_else(|| {
            let weight = |index: usize| parts[index].0.mass.max(if index == 0 { LEAST_MASS } else { 0.0 });
            let total: f64 = (0..parts.len()).map(weight).sum();
            let share = |index| self.times((weight(index) / total).max(TOKEN_SHARE)).seen_from(parts[index].1);
            (0..parts.len()).map(share).collect()
        })
    }

    pub fn give_to(self, body: Body) -> Body {
        let symmetric = (self.inertia + self.inertia.transpose()) * 0.5;
        body.mass(self.mass as f32).center_of_mass(self.center.as_vec3()).inertia(symmetric.as_mat3())
    }
}

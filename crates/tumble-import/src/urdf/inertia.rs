//! The mass of links that move as one: summed, repaired, and shared out again.

use glam::{DMat3, DVec3};
use tumble_scene::internal::{Pose, Solid, principal_axes, turned};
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

pub fn of_shapes(colliders: &[Collider], density: f64) -> Solid {
    let solid = |collider: &Collider| {
        Solid::of(&collider.shape, false).times(density).posed(Pose::widened(collider.position, collider.rotation))
    };
    Solid::sum(colliders.iter().map(solid))
}

fn ball(mass: f64, center: DVec3) -> Solid {
    Solid { mass, center, inertia: DMat3::IDENTITY * (0.4 * mass * STAND_IN_RADIUS.powi(2)) }
}

pub fn is_usable(whole: Solid) -> bool {
    let (moments, _) = principal_axes(whole.inertia);
    whole.mass >= LEAST_MASS && moments.min_element() >= LEAST_MOMENT.max(LEAST_MOMENT_SHARE * moments.max_element())
}

/// What a body can have, and what to tell the user. `spare_mass` is for a link with neither mass nor shape.
pub fn repaired(whole: Solid, colliders: &[Collider], spare_mass: f64) -> (Solid, Option<String>) {
    let (moments, rotation) = principal_axes(whole.inertia);
    let (largest, shown) = (moments.max_element(), format!("{:.3e}, {:.3e}, {:.3e}", moments.x, moments.y, moments.z));
    if is_usable(whole) {
        // Rounded moments of a thin plate miss the triangle inequality by a little.
        let is_possible = 2.0 * largest <= 1.01 * moments.element_sum();
        let doubt = || format!("no solid has the principal moments {shown}; they are used as they are");
        return (whole, (!is_possible).then(doubt));
    }
    let (repaired, message) = match (
        whole.mass >= LEAST_MASS,
        Some(of_shapes(colliders, WATER)).filter(|&solid| is_usable(solid)),
    ) {
        (false, Some(solid)) => {
            (solid, format!("it moves but has no mass, so it weighs {:.3e} kg, as its shapes of water", solid.mass))
        }
        (false, None) => {
            let message = format!("it moves but has no mass, so it is given {spare_mass:.3e} kg");
            (ball(spare_mass, DVec3::ZERO), message)
        }
        (true, _) if REPAIRED_MOMENT_SHARE * largest > 2.0 * LEAST_MOMENT => {
            let least = REPAIRED_MOMENT_SHARE * largest;
            let inertia = turned(DMat3::from_diagonal(moments.max(DVec3::splat(least))), rotation);
            let message = format!(
                "its inertia is not positive definite: the principal moments {shown} are raised to at least {least:.3e}"
            );
            (Solid { inertia, ..whole }, message)
        }
        (true, Some(solid)) => {
            let inertia = solid.inertia * (whole.mass / solid.mass);
            (Solid { inertia, ..whole }, "it has no positive inertia, so it takes that of its shapes".into())
        }
        (true, None) => {
            let message =
                format!("it has no positive inertia, so it takes that of a ball of radius {STAND_IN_RADIUS} m");
            (ball(whole.mass, whole.center), message)
        }
    };
    (repaired, Some(message))
}

/// A share for each part, in its own frame, such that they sum to `whole`. The parts keep their own mass
/// properties if those will do, and otherwise each is a copy of the whole, scaled to its mass.
pub fn shared(whole: Solid, parts: &[(Solid, Pose)]) -> Vec<Solid> {
    let token = whole.times(TOKEN_SHARE);
    // A point mass or a rod needs just enough inertia to be a body.
    let padded = |own: Solid| {
        let padding = 2.0 * LEAST_MOMENT_SHARE * own.inertia.diagonal().element_sum().abs();
        let least = TOKEN_SHARE * whole.inertia.diagonal().min_element();
        Solid { inertia: own.inertia + DMat3::IDENTITY * padding.max(least).max(2.0 * LEAST_MOMENT), ..own }
    };
    let own = |&(own, pose): &(Solid, Pose)| match own {
        _ if is_usable(own) => Some(own),
        _ if own.mass < token.mass.max(LEAST_MASS) => Some(token.posed(pose.inverse())),
        _ => Some(padded(own)).filter(|&own| is_usable(own)),
    };
    let kept = parts.iter().map(own).collect::<Option<Vec<_>>>().filter(|kept| {
        let sum = Solid::sum(kept.iter().zip(parts).map(|(own, (_, pose))| own.posed(*pose)));
        let tolerance = 1e-5 * whole.inertia.diagonal().max_element();
        (sum.mass / whole.mass - 1.0).abs() < 1e-5 && sum.inertia.abs_diff_eq(whole.inertia, tolerance)
    });
    kept.unwrap_or_else(|| {
        let weight = |index: usize| parts[index].0.mass.max(if index == 0 { LEAST_MASS } else { 0.0 });
        let total: f64 = (0..parts.len()).map(weight).sum();
        let share = |index| whole.times((weight(index) / total).max(TOKEN_SHARE)).posed(parts[index].1.inverse());
        (0..parts.len()).map(share).collect()
    })
}

pub fn give_to(whole: Solid, body: Body) -> Body {
    let symmetric = (whole.inertia + whole.inertia.transpose()) * 0.5;
    body.mass(whole.mass as f32).center_of_mass(whole.center.as_vec3()).inertia(symmetric.as_mat3())
}

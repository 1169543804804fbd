//! Mass, centre of mass and inertia, summed in double precision.

use crate::pose::Pose;
use crate::shape::Solid;
use crate::validate::{Problem, require};
use crate::{Body, BodyKind, Collider, Settings};
use glam::{DMat3, DQuat, DVec3, Mat3, Vec3};
use std::ops::RangeInclusive;

/// Masses and moments whose inverses the solver can still multiply in 32-bit floats.
const USABLE: RangeInclusive<f64> = 1e-24..=1e24;

/// How a body resists being pushed and turned.
///
/// ```
/// use tumble_scene::{Body, Collider, Scene};
///
/// let mut scene = Scene::new();
/// let block = scene.add_body(Body::dynamic().collider(Collider::cuboid(0.5, 0.5, 0.5).density(600.)));
/// let own = scene.mass_properties(block)?;
/// assert_eq!((own.mass, own.inertia.x_axis.x), (600., 100.));
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// The total mass.
    pub mass: f32,
    /// The centre of mass, in the body's frame.
    pub center_of_mass: Vec3,
    /// The inertia about the centre of mass, in the body's axes.
    pub inertia: Mat3,
}

/// 1 kg and unit inertia about the origin, which a body with no colliders has.
impl Default for MassProperties {
    fn default() -> Self {
        Self::new(1.0, Vec3::ZERO, Mat3::IDENTITY)
    }
}

impl MassProperties {
    /// Mass properties from their three parts.
    pub fn new(mass: f32, center_of_mass: Vec3, inertia: Mat3) -> Self {
        Self { mass, center_of_mass, inertia }
    }
}

/// The colliders as one solid, or `None` if they weigh nothing.
fn combine(colliders: &[&Collider], planar: bool, density_of: impl Fn(&Collider) -> f64) -> Option<Solid> {
    let solid = |collider: &&Collider| {
        Solid::of(&collider.shape, planar)
            .times(density_of(collider))
            .posed(Pose::widened(collider.position, collider.rotation))
    };
    let whole = Solid::sum(colliders.iter().map(solid));
    (whole.mass > 0.0).then(|| if planar { whole.flattened() } else { whole })
}

pub(crate) fn of_body(body: &Body, colliders: &[&Collider], settings: &Settings) -> Result<MassProperties, Problem> {
    let is_solid = |collider: &&Collider| !collider.sensor || collider.density.is_some_and(|density| density > 0.0);
    let first = |own: &&Collider| own.variants().first().map(|first| own.as_variant(first, settings.planar));
    let firsts = Vec::from_iter(colliders.iter().map(first));
    let colliders = colliders.iter().zip(&firsts).map(|(&own, first)| first.as_ref().unwrap_or(own));
    let colliders = &Vec::from_iter(colliders.filter(is_solid));
    let default_density = settings.default_density();
    let weighed = combine(colliders, settings.planar, |collider| collider.density.map_or(default_density, f64::from));
    let dynamic = body.kind == BodyKind::Dynamic;
    let has_mass = weighed.is_some() || body.mass.is_some() || colliders.is_empty() || !dynamic;
    require(has_mass, "mass", 0, "give the body a mass, or one of its colliders a density")?;

    let unit = Solid { mass: 1.0, center: DVec3::ZERO, inertia: DMat3::IDENTITY };
    let solid = weighed.or_else(|| combine(colliders, settings.planar, |_| default_density)).unwrap_or(unit);
    let mass = body.mass.map_or(solid.mass, f64::from);
    let inertia = body.inertia.map_or(solid.inertia * (mass / solid.mass), |given| given.as_dmat3());
    let inertia = if settings.planar { Solid { inertia, ..solid }.flattened().inertia } else { inertia };
    if dynamic {
        let reason = "it must be from 1e-24 to 1e24, so choose other units";
        require(USABLE.contains(&mass), "mass", mass, reason)?;
        let moments = inertia.diagonal().to_array();
        require(moments.iter().all(|moment| USABLE.contains(moment)), "inertia", moments, reason)?;
    }
    let own = MassProperties {
        mass: mass as f32,
        center_of_mass: body.center_of_mass.unwrap_or(solid.center.as_vec3()),
        inertia: ((inertia + inertia.transpose()) * 0.5).as_mat3(),
    };
    let objection =
        body.added_mass.and_then(|added| Some(Problem::new("added_mass", added.rows(), added.objection(&own)?)));
    objection.map_or(Ok(own), Err)
}

/// A symmetric tensor's principal moments, largest first, and the rotation from its principal axes. By Jacobi's method.
pub fn principal_axes(tensor: DMat3) -> (DVec3, DQuat) {
    const SWEEPS: usize = 12;
    let seen_from = |rotation: DQuat| {
        let turn = DMat3::from_quat(rotation.inverse());
        turn * tensor * turn.transpose()
    };
    let mut rotation = DQuat::IDENTITY;
    for about in (0..3).cycle().take(3 * SWEEPS) {
        let (local, i, j) = (seen_from(rotation), (about + 1) % 3, (about + 2) % 3);
        if local.col(i)[j].abs() > 1e-14 * local.diagonal().abs().max_element() {
            let angle = 0.5 * (2.0 * local.col(i)[j] / (local.col(i)[i] - local.col(j)[j])).atan();
            rotation = (rotation * DQuat::from_axis_angle(DVec3::AXES[about], angle)).normalize();
        }
    }
    let (moments, mut order) = (seen_from(rotation).diagonal(), [0, 1, 2]);
    order.sort_by(|&a, &b| moments[b].total_cmp(&moments[a]));
    let [x, y, _] = order.map(|axis| rotation * DVec3::AXES[axis]);
    (order.map(|axis| moments[axis]).into(), DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
}

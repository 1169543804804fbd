//! What a scene uses of MuJoCo's contact model, and what it may not use with it.

use crate::pack::joints::rows::{axis_id, is_idle};
use crate::pack::multibody::is_attached;
use crate::{Actuator, ContactModel, Error, FrictionCone, Integrator};
use crate::{Joint, JointAxis, JointKind, Scene, Settings, Softness};
use tumble_shaders::Features;

const ADVICE: &str = "so set the scene's contact_model to \"rigid\"";

fn note_softness(features: &mut Features, softness: Softness) {
    features.impedance_powers |= softness.solimp[4] != 2.0;
}

fn note_dimensions(features: &mut Features, condim: u8) {
    features.spinning_friction |= condim >= 4;
    features.rolling_friction |= condim == 6;
}

/// Notes that some axis has damping of its own, or in its motor.
fn note_damping(features: &mut Features, settings: &Settings, is_in_motor: bool) {
    let is_implicit =
        settings.integrator == Integrator::Implicit || (settings.integrator == Integrator::Euler && !is_in_motor);
    features.implicit_damping |= is_implicit;
}

pub fn note_axis(features: &mut Features, axis: &JointAxis, settings: &Settings) {
    if settings.contact_model == ContactModel::Mujoco {
        note_softness(features, axis.limit_softness);
        features.dry_friction |= axis.friction > 0.0;
        let dampers = [(axis.damping, false), (axis.motor.damping + axis.motor.dynamics.no_load_speed.recip(), true)]
            .into_iter()
            .filter(|own| own.0 > 0.0);
        dampers.for_each(|(_, is_in_motor)| note_damping(features, settings, is_in_motor));
    }
}

/// Whether MuJoCo has it: as a weld, or as a connect.
fn is_equality(joint: &Joint) -> bool {
    let is_bare = joint.cone.is_none() && joint.axes.iter().all(is_idle);
    matches!(joint.kind, JointKind::Fixed | JointKind::Spherical) && is_bare
}

/// Notes that a call drives these axes, or sets their parameters.
pub fn note_driven_axes(features: &mut Features, scene: &Scene, axes: &[u32]) {
    if features.mujoco && !features.general_joints {
        let mut balls = scene.joints().filter(|(_, joint)| is_attached(joint) && !joint.axes.is_empty());
        features.general_joints = balls.any(|(handle, _)| axes.iter().any(|axis| axis / 8 == handle.index() as u32));
    }
}

/// Adds what a valid scene uses.
pub fn note(features: &mut Features, scene: &Scene) {
    let settings = &scene.settings;
    if settings.contact_model != ContactModel::Mujoco {
        return;
    }
    features.mujoco = true;
    features.elliptic = settings.cone == FrictionCone::Elliptic;
    features.runge_kutta = settings.integrator == Integrator::Rk4;
    features.implicit = settings.integrator == Integrator::Implicit;
    let actuated = Vec::from_iter(scene.actuators.iter().filter_map(Actuator::driven_axis).map(axis_id));
    note_driven_axes(features, scene, &actuated);
    let of_colliders = scene.colliders().map(|(.., collider)| (collider.softness, collider.condim));
    for (softness, condim) in of_colliders.chain(scene.contact_pairs.iter().map(|pair| (pair.softness, pair.condim))) {
        note_softness(features, softness);
        note_dimensions(features, condim);
    }
    for (_, joint) in scene.joints() {
        note_softness(features, joint.softness);
        features.general_joints |= is_attached(joint) && !is_equality(joint);
    }
}

/// Every feature that a call can switch on in this model.
pub fn with_all_options(own: Features, settings: &Settings) -> Features {
    let mut all = own.with_all_options(false);
    note_damping(&mut all, settings, false);
    all
}

/// Why the model has no place for a joint, if it has none.
fn objection(scene: &Scene, joint: &Joint) -> Option<&'static str> {
    let is_in_tree = |axis: &crate::AxisHandle| scene.joint(axis.joint).is_ok_and(|own| own.articulated);
    match &joint.kind {
        _ if joint.break_force.or(joint.break_torque).is_some() => Some("a joint that breaks"),
        _ if is_attached(joint) && joint.axes.iter().any(|axis| axis.max_speed.is_finite()) => {
            Some("a max_speed on a joint that is not articulated")
        }
        JointKind::Spherical if joint.articulated => {
            // A ball's range in MJCF comes as a cone with equal limits on the twist.
            let twist = joint.cone.map(|cone| [-cone, cone]);
            let is_whole =
                |(index, axis): (usize, &JointAxis)| !axis.is_limited() || (index == 0 && Some(axis.limits) == twist);
            (!joint.axes.iter().enumerate().all(is_whole)).then_some("limits on a ball other than its cone")
        }
        kind if joint.articulated => {
            let is_limited = joint.cone.is_some() || joint.axes.iter().rev().take(3).any(JointAxis::is_limited);
            (kind.turns_freely() && is_limited).then_some("limits on three free angles, other than a ball's cone")
        }
        JointKind::Coupling { terms } => {
            (!terms.iter().all(|(axis, _)| is_in_tree(axis))).then_some("a coupling of joints that are not articulated")
        }
        _ => None,
    }
}

/// Refuses what only the rigid model has.
pub fn check(scene: &Scene, features: Features) -> Result<(), Error> {
    if !features.mujoco {
        return Ok(());
    }
    let refusal = |item: String, what| {
        Error::invalid(item, "contact_model", "mujoco", format!("it does not have {what}, {ADVICE}"))
    };
    let lacking = [
        (features.planar, "2D scenes"),
        (features.sleeping && crate::pack::rest::wake_stages(&scene.settings, features) > 0, "selective waking"),
        (features.leapfrog, "leapfrog"),
        (features.characters, "characters"),
        (features.merging, "merging"),
        (features.added_mass, "added mass"),
        (features.factors, "linear and angular factors"),
        (features.dominance, "dominance"),
        (features.restitution, "restitution (a solref with little damping bounces)"),
        (features.rolling, "rolling resistance (a condim of 6 has rolling friction)"),
        (features.surface_velocity, "surface velocity"),
    ];
    if let Some((_, what)) = lacking.into_iter().find(|&(is_used, _)| is_used) {
        return Err(refusal("the scene".into(), what));
    }
    let joint = scene.joints().find_map(|(handle, joint)| Some((handle, objection(scene, joint)?)));
    joint.map_or(Ok(()), |(handle, what)| Err(refusal(scene.joint_label(handle), what)))
}

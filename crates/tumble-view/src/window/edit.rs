//! The values that the viewer edits, in the scene and in the running simulation alike.

use std::collections::BTreeSet;
use tumble::glam::{Mat3, Quat, Vec3};
use tumble::{ActuatorKind, AxisHandle, BodyHandle, BodyKind, Collider, ColliderHandle, Error, MassProperties};
use tumble::{Body, Joint, JointHandle, Keyframe, Merge, Scene, SceneError, Settings, Simulation, Sleep};

#[derive(Clone, Debug)]
pub enum Edit {
    Body(BodyHandle, BodyEdit),
    /// For the fields that have no edit of their own.
    Part(BodyHandle, Box<Body>),
    Collider(ColliderHandle, Box<Collider>),
    /// One that joins the same bodies in the same way.
    Joint(JointHandle, Box<Joint>),
    Settings(Box<Settings>),
    /// A turn about the world's origin, and then a shift.
    Assembly(String, Vec3, Quat),
    Command(AxisHandle, ActuatorKind, f32),
    JointPosition(AxisHandle, f32),
}

#[derive(Clone, Copy, Debug)]
pub enum BodyEdit {
    Kind(BodyKind),
    Pose(Vec3, Quat),
    LinearVelocity(Vec3),
    AngularVelocity(Vec3),
    Mass(f32),
    CenterOfMass(Vec3),
    Inertia(Mat3),
    ComputeMass,
    ResetMass,
    Awake(bool),
    Sleep(Sleep),
    Merge(Merge),
}

/// What a joint leaves unset follows from where its bodies start, so that must be fixed before one of them moves.
fn pin_joints(scene: &mut Scene, body: BodyHandle) -> Result<(), SceneError> {
    let own = scene.joints().filter(|(_, joint)| joint.bodies().any(|own| own == body));
    let framed = own.filter(|(_, joint)| joint.kind.free().is_some());
    for (handle, mounting) in Vec::from_iter(framed.map(|(handle, joint)| (handle, scene.mounting(joint)))) {
        let joint = scene.joint_mut(handle)?;
        (joint.parent_anchor, joint.child_anchor) = (Some(mounting.parent_anchor), Some(mounting.child_anchor));
        joint.rest_rotation = Some(mounting.rest_rotation);
    }
    Ok(())
}

/// A pin keeps the place on its body that it starts at. Sets that only this body holds go along whole, and so keep their
/// shape; one that is held elsewhere too keeps its own place.
fn carry_pinned(scene: &mut Scene, handle: BodyHandle, position: Vec3, rotation: Quat) -> Result<(), SceneError> {
    let (origin, turn) =
        scene.body(handle).map(|body| (body.position, rotation * body.rotation.normalize().inverse()))?;
    let held = scene
        .particle_sets()
        .filter(|(_, set)| !set.pins.is_empty() && set.pins.iter().all(|pin| pin.body == Some(handle)));
    for set in Vec::from_iter(held.map(|(set, _)| set)) {
        scene.particle_set_mut(set)?.points.iter_mut().for_each(|point| *point = position + turn * (*point - origin));
    }
    Ok(())
}

/// A body, and all that articulated joints connect it to.
fn articulation_of(scene: &Scene, body: BodyHandle) -> BTreeSet<BodyHandle> {
    let (mut found, mut count) = (BTreeSet::from([body]), 0);
    while std::mem::replace(&mut count, found.len()) < found.len() {
        for (_, joint) in scene.joints().filter(|(_, own)| own.articulated) {
            if joint.bodies().any(|own| found.contains(&own)) {
                found.extend(joint.bodies());
            }
        }
    }
    found
}

impl BodyEdit {
    fn describe(self, scene: &mut Scene, handle: BodyHandle) -> Result<(), SceneError> {
        if let Self::Pose(position, rotation) = self {
            pin_joints(scene, handle)?;
            carry_pinned(scene, handle, position, rotation)?;
        }
        // One link that starts asleep takes all its articulation along.
        if let Self::Awake(true) = self {
            for link in articulation_of(scene, handle) {
                scene.body_mut(link)?.asleep = false;
            }
        }
        let body = scene.body_mut(handle)?;
        if let Self::Kind(BodyKind::Fixed | BodyKind::Kinematic) = self {
            (body.asleep, body.ccd, body.ccd_radius, body.ccd_threshold) = (false, false, None, None);
        }
        body.asleep &= !matches!(self, Self::LinearVelocity(_) | Self::AngularVelocity(_));
        match self {
            Self::Kind(BodyKind::Fixed) => {
                (body.kind, body.linear_velocity, body.angular_velocity) = (BodyKind::Fixed, Vec3::ZERO, Vec3::ZERO);
            }
            Self::Kind(kind) => body.kind = kind,
            Self::Pose(position, rotation) => (body.position, body.rotation) = (position, rotation),
            Self::LinearVelocity(velocity) => body.linear_velocity = velocity,
            Self::AngularVelocity(spin) => body.angular_velocity = spin,
            Self::Mass(mass) => body.mass = Some(mass),
            Self::CenterOfMass(center) => body.center_of_mass = Some(center),
            Self::Inertia(inertia) => body.inertia = Some(inertia),
            Self::ComputeMass => (body.mass, body.center_of_mass, body.inertia) = (None, None, None),
            Self::ResetMass => {
                let MassProperties { mass, center_of_mass, inertia, .. } = MassProperties::default();
                (body.mass, body.center_of_mass, body.inertia) = (Some(mass), Some(center_of_mass), Some(inertia));
            }
            Self::Awake(true) => {}
            Self::Awake(false) => {
                (body.asleep, body.linear_velocity, body.angular_velocity) = (true, Vec3::ZERO, Vec3::ZERO)
            }
            Self::Sleep(rule) => body.sleep = Some(rule),
            Self::Merge(rule) => body.merge = Some(rule),
        }
        Ok(())
    }

    fn make(self, sim: &mut Simulation, body: BodyHandle) -> Option<Result<(), Error>> {
        Some(match self {
            Self::Kind(_) => return None,
            Self::Pose(position, rotation) => sim.set_pose(.., body, (position, rotation)),
            Self::LinearVelocity(velocity) => sim.set_linear_velocity(.., body, velocity),
            Self::AngularVelocity(spin) => sim.set_angular_velocity(.., body, spin),
            Self::Mass(mass) => sim.set_mass(.., body, mass),
            Self::CenterOfMass(center) => sim.set_center_of_mass(.., body, center),
            Self::Inertia(inertia) => sim.set_inertia(.., body, inertia),
            Self::ComputeMass => sim.recompute_mass(.., body),
            Self::ResetMass => sim.reset_mass(.., body),
            Self::Awake(true) => sim.wake(.., body),
            Self::Awake(false) => sim.put_to_sleep(.., body),
            Self::Sleep(rule) => sim.set_sleep(.., body, rule),
            Self::Merge(rule) => sim.set_merge(.., body, rule),
        })
    }
}

impl Edit {
    /// Changes how the scene starts.
    pub fn describe(&self, scene: &mut Scene) -> Result<(), SceneError> {
        match *self {
            Self::Body(body, edit) => edit.describe(scene, body)?,
            Self::Part(handle, ref body) => *scene.body_mut(handle)? = (**body).clone(),
            Self::Joint(handle, ref joint) => *scene.joint_mut(handle)? = (**joint).clone(),
            Self::Settings(ref settings) => scene.settings = (**settings).clone(),
            Self::Collider(handle, ref collider) => *scene.collider_mut(handle)? = (**collider).clone(),
            Self::Assembly(ref name, shift, turn) => scene.transform_assembly(name, shift, turn)?,
            Self::Command(axis, kind, value) => {
                let motor = &mut scene.joint_mut(axis.joint)?.axes[axis.index].motor;
                *match kind {
                    ActuatorKind::Position => &mut motor.target_position,
                    ActuatorKind::Velocity => &mut motor.target_velocity,
                    _ => &mut motor.effort,
                } = value;
            }
            Self::JointPosition(axis, value) => scene.joint_mut(axis.joint)?.axes[axis.index].start_position = value,
        }
        Ok(())
    }

    /// Changes what a keyframe lists in the same way, or a reset to it would undo the edit.
    pub fn amend(&self, keyframe: Keyframe) -> Keyframe {
        match *self {
            Self::Body(body, edit) => {
                let Some((_, state)) = keyframe.bodies().find(|(own, _)| *own == body) else { return keyframe };
                let state = match edit {
                    BodyEdit::Kind(BodyKind::Fixed) | BodyEdit::Awake(false) => {
                        state.linear_velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO)
                    }
                    BodyEdit::Pose(position, rotation) => state.position(position).rotation(rotation),
                    BodyEdit::LinearVelocity(velocity) => state.linear_velocity(velocity),
                    BodyEdit::AngularVelocity(spin) => state.angular_velocity(spin),
                    _ => state,
                };
                keyframe.body(body, state)
            }
            Self::Command(axis, kind, value) => keyframe.command(axis, kind, value),
            Self::JointPosition(axis, value) => keyframe.axis(axis, value, 0.0),
            Self::Part(..) | Self::Collider(..) | Self::Joint(..) | Self::Settings(_) | Self::Assembly(..) => keyframe,
        }
    }

    /// Changes every environment of a simulation of the scene as it was. Nothing means that no call does that.
    pub fn make(&self, sim: &mut Simulation, before: &Scene) -> Option<Result<(), Error>> {
        Some(match *self {
            Self::Body(body, edit) => return edit.make(sim, body),
            Self::Collider(handle, ref new) => {
                let old = before.collider(handle).ok()?;
                let with = |change: fn(&mut Collider, &Collider)| {
                    let mut changed = old.clone();
                    change(&mut changed, new);
                    changed == **new
                };
                if with(|own, new| own.friction = new.friction) {
                    sim.set_friction(.., handle, new.friction)
                } else if with(|own, new| own.restitution = new.restitution) {
                    sim.set_restitution(.., handle, new.restitution)
                } else if with(|own, new| own.rolling_resistance = new.rolling_resistance) {
                    sim.set_rolling_resistance(.., handle, new.rolling_resistance)
                } else if with(|own, new| own.density = new.density) {
                    sim.set_density(.., handle, new.density?)
                } else {
                    return None;
                }
            }
            Self::Part(..) | Self::Joint(..) | Self::Settings(_) | Self::Assembly(..) => return None,
            Self::Command(axis, ActuatorKind::Position, value) => sim.set_target_position(.., axis, value),
            Self::Command(axis, ActuatorKind::Velocity, value) => sim.set_target_velocity(.., axis, value),
            Self::Command(axis, _, value) => sim.set_motor_effort(.., axis, value),
            Self::JointPosition(axis, value) => sim.set_joint_position(.., axis, value),
        })
    }
}

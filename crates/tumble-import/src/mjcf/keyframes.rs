//! Keyframes. A list that is cut short leaves the rest as the model starts.

use super::Reader;
use super::item::{Item, Names};
use super::joints::Coordinate;
use super::pose::quaternion;
use crate::report::Error;
use glam::{DQuat, DVec3};
use tumble_scene::{ActuatorKind, BodyHandle, BodyState, Keyframe};

/// Hands out an attribute's numbers a few at a time.
struct Numbers<'a> {
    item: Item<'a>,
    name: &'static str,
    listed: Vec<f64>,
    taken: usize,
}

impl<'a> Numbers<'a> {
    fn of(item: Item<'a>, name: &'static str) -> Result<Self, Error> {
        Ok(Self { item, name, listed: item.list(name)?, taken: 0 })
    }

    fn is_spent(&self) -> bool {
        self.taken >= self.listed.len()
    }

    fn take<const N: usize>(&mut self, usual: [f64; N]) -> [f64; N] {
        self.taken += N;
        std::array::from_fn(|index| self.listed.get(self.taken - N + index).copied().unwrap_or(usual[index]))
    }

    fn vector(&mut self, usual: DVec3) -> DVec3 {
        self.take(usual.to_array()).into()
    }

    fn rotation(&mut self, usual: DQuat) -> Result<DQuat, Error> {
        quaternion(self.item, self.name, &self.take([usual.w, usual.x, usual.y, usual.z]))
    }

    fn finish(&self) -> Result<(), Error> {
        let Self { item, name, listed, taken } = self;
        let surplus = || item.error(format!("{name} has {} numbers; the model has {taken}", listed.len()));
        self.is_spent().then_some(()).ok_or_else(surplus)
    }
}

impl Reader<'_> {
    pub fn add_keyframes(&mut self) -> Result<(), Error> {
        let mut names = Names::of("key");
        let mocaps = Vec::from_iter(self.bodies.iter().filter(|body| body.is_mocap).filter_map(|body| body.handle));
        for (number, item) in self.tree.section("keyframe").filter(|item| item.tag() == "key").enumerate() {
            let name = item.name().unwrap_or_else(|| number.to_string());
            names.add(item, Some(name.clone()), ())?;
            let keyframe = self.pose_mocaps(item, &mocaps, self.pose_joints(item)?)?;
            self.scene.set_keyframe(name, self.command_motors(item, keyframe)?);
        }
        Ok(())
    }

    fn start_of(&self, item: Item, body: BodyHandle) -> Result<(DVec3, DQuat), Error> {
        let body = self.scene.body(body).map_err(|cause| item.error(cause))?;
        Ok((body.position.as_dvec3(), body.rotation.as_dquat()))
    }

    fn pose_joints(&self, item: Item) -> Result<Keyframe, Error> {
        let (mut positions, mut velocities) = (Numbers::of(item, "qpos")?, Numbers::of(item, "qvel")?);
        let mut keyframe = Keyframe::new();
        for &coordinate in &self.coordinates {
            match coordinate {
                _ if positions.is_spent() && velocities.is_spent() => break,
                Coordinate::Free(body) => {
                    let (position, rotation) = self.start_of(item, body)?;
                    let (position, rotation) = (positions.vector(position), positions.rotation(rotation)?);
                    let state = BodyState::default().position(position.as_vec3()).rotation(rotation.as_quat());
                    let (linear, spin) = (velocities.vector(DVec3::ZERO), rotation * velocities.vector(DVec3::ZERO));
                    keyframe =
                        keyframe.body(body, state.linear_velocity(linear.as_vec3()).angular_velocity(spin.as_vec3()));
                }
                Coordinate::Ball(joint) => {
                    let rotation = positions.rotation(DQuat::IDENTITY)?;
                    let turn = if rotation.w < 0.0 { -rotation } else { rotation }.to_scaled_axis();
                    for (index, velocity) in velocities.take([0.0; 3]).into_iter().enumerate() {
                        keyframe = keyframe.axis(joint.axis(index), turn[index] as f32, velocity as f32);
                    }
                }
                Coordinate::Axis(axis) => {
                    let joint = self.scene.joint(axis.joint).map_err(|cause| item.error(cause))?;
                    let reference = joint.axes[axis.index].reference;
                    let ([position], [velocity]) = (positions.take([reference.into()]), velocities.take([0.0]));
                    keyframe = keyframe.axis(axis, position as f32 - reference, velocity as f32);
                }
            }
        }
        positions.finish().and(velocities.finish()).map(|()| keyframe)
    }

    fn command_motors(&self, item: Item, mut keyframe: Keyframe) -> Result<Keyframe, Error> {
        let mut controls = Numbers::of(item, "ctrl")?;
        for slot in self.controls.iter().take(controls.listed.len()) {
            let ([control], Some(own)) = (controls.take([0.0]), slot.map(|slot| &self.scene.actuators[slot])) else {
                continue;
            };
            let value = own.gain * (control as f32).clamp(own.range[0], own.range[1]) + own.offset;
            let geared = if own.kind == ActuatorKind::Effort { value * own.gear } else { value / own.gear };
            keyframe = keyframe.command(own.axis, own.kind, geared);
        }
        controls.finish().map(|()| keyframe)
    }

    fn pose_mocaps(&self, item: Item, mocaps: &[BodyHandle], mut keyframe: Keyframe) -> Result<Keyframe, Error> {
        let (mut positions, mut rotations) = (Numbers::of(item, "mpos")?, Numbers::of(item, "mquat")?);
        for &body in mocaps {
            if positions.is_spent() && rotations.is_spent() {
                break;
            }
            let (position, rotation) = self.start_of(item, body)?;
            let state = BodyState::default().position(positions.vector(position).as_vec3());
            keyframe = keyframe.body(body, state.rotation(rotations.rotation(rotation)?.as_quat()));
        }
        positions.finish().and(rotations.finish()).map(|()| keyframe)
    }
}

//! Keyframes. A list that is cut short leaves the rest as the model starts.

use super::Reader;
use super::item::{Item, Names};
use super::joints::{Freedom, Shaft};
use super::layout::{Key, Layout};
use super::pose::quaternion;
use super::tree::MAIN_MODEL;
use crate::report::Error;
use glam::{DQuat, DVec3};
use std::collections::{HashMap, HashSet};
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
        let handles = HashMap::from_iter(self.bodies.iter().filter_map(|body| Some((body.item.index, body.handle?))));
        for Key { node, name, layout } in &self.tree.models[MAIN_MODEL].keys {
            let item = Item::new(self.tree, *node);
            names.add(item, Some(name.clone()), ())?;
            let keyframe = self.pose_mocaps(item, layout, &handles, self.pose_joints(item, layout)?)?;
            self.scene.set_keyframe(name, self.command_motors(item, layout, keyframe)?);
        }
        Ok(())
    }

    fn start_of(&self, item: Item, body: BodyHandle) -> Result<(DVec3, DQuat), Error> {
        let body = self.scene.body(body).map_err(|cause| item.error(cause))?;
        Ok((body.position.as_dvec3(), body.rotation.as_dquat()))
    }

    fn pose_joints(&self, item: Item, layout: &Layout) -> Result<Keyframe, Error> {
        let (mut positions, mut velocities) = (Numbers::of(item, "qpos")?, Numbers::of(item, "qvel")?);
        let mut keyframe = Keyframe::new();
        for &(node, freedoms) in &layout.joints {
            match node.and_then(|node| self.freedoms.get(&node)).copied().unwrap_or(Freedom::Locked) {
                _ if positions.is_spent() && velocities.is_spent() => break,
                Freedom::Locked => {
                    positions.taken += freedoms + usize::from(freedoms > 1);
                    velocities.taken += freedoms;
                }
                Freedom::Free(body) => {
                    let (position, rotation) = self.start_of(item, body)?;
                    let (position, rotation) = (positions.vector(position), positions.rotation(rotation)?);
                    let state = BodyState::default().position(position.as_vec3()).rotation(rotation.as_quat());
                    let (linear, spin) = (velocities.vector(DVec3::ZERO), rotation * velocities.vector(DVec3::ZERO));
                    keyframe =
                        keyframe.body(body, state.linear_velocity(linear.as_vec3()).angular_velocity(spin.as_vec3()));
                }
                Freedom::Ball(joint) => {
                    let rotation = positions.rotation(DQuat::IDENTITY)?;
                    let turn = if rotation.w < 0.0 { -rotation } else { rotation }.to_scaled_axis();
                    for (index, velocity) in velocities.take([0.0; 3]).into_iter().enumerate() {
                        keyframe = keyframe.axis(joint.axis(index), turn[index] as f32, velocity as f32);
                    }
                }
                Freedom::Shaft(Shaft { axis, reference, .. }) => {
                    let ([position], [velocity]) = (positions.take([reference]), velocities.take([0.0]));
                    keyframe = keyframe.axis(axis, position as f32 - reference as f32, velocity as f32);
                }
            }
        }
        positions.finish().and(velocities.finish()).map(|()| keyframe)
    }

    fn command_motors(&self, item: Item, layout: &Layout, keyframe: Keyframe) -> Result<Keyframe, Error> {
        let (mut controls, mut actions) = (Numbers::of(item, "ctrl")?, HashMap::new());
        for &(node, count) in &layout.actuators[..if controls.is_spent() { 0 } else { layout.actuators.len() }] {
            let first = node.and_then(|node| self.controls.get(&node));
            for number in 0..count {
                let [control] = controls.take([0.0]);
                actions.extend(first.map(|first| (first + number, control as f32)));
            }
        }
        let mut commands = HashMap::new();
        if self.holds_poses {
            let servos = HashSet::<_>::from_iter(self.scene.actuators.iter().map(|own| (own.axis, own.kind)));
            let poses = keyframe.axes().map(|(axis, [position, _])| ((axis, ActuatorKind::Position), position));
            commands.extend(poses.filter(|(command, _)| servos.contains(command)));
        }
        for (slot, own) in self.scene.actuators.iter().enumerate().take_while(|_| !actions.is_empty()) {
            if let Some(axis) = own.driven_axis() {
                *commands.entry((axis, own.kind)).or_default() +=
                    own.command(actions.get(&slot).copied().unwrap_or(0.0));
            }
        }
        let with_commands = |keyframe: Keyframe, ((axis, kind), value)| keyframe.command(axis, kind, value);
        controls.finish().map(|()| commands.into_iter().fold(keyframe, with_commands))
    }

    fn pose_mocaps(
        &self,
        item: Item,
        layout: &Layout,
        handles: &HashMap<usize, BodyHandle>,
        mut keyframe: Keyframe,
    ) -> Result<Keyframe, Error> {
        let (mut positions, mut rotations) = (Numbers::of(item, "mpos")?, Numbers::of(item, "mquat")?);
        for &(node, _) in &layout.mocaps {
            if positions.is_spent() && rotations.is_spent() {
                break;
            }
            let Some(&body) = node.and_then(|node| handles.get(&node)) else {
                (positions.taken, rotations.taken) = (positions.taken + 3, rotations.taken + 4);
                continue;
            };
            let (position, rotation) = self.start_of(item, body)?;
            let state = BodyState::default().position(positions.vector(position).as_vec3());
            keyframe = keyframe.body(body, state.rotation(rotations.rotation(rotation)?.as_quat()));
        }
        positions.finish().and(rotations.finish()).map(|()| keyframe)
    }
}

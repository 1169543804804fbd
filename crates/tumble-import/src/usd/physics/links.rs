//! Where links start. A file poses and moves its bodies, while a tree takes both from its joints.

use super::Builder;
use super::axes::Freedom;
use super::joints::{Draft, End};
use crate::report::Error;
use crate::usd::prim::Prim;
use glam::{DMat3, DQuat, DVec3, Vec3};
use std::f64::consts::TAU;
use tumble_scene::Joint;

/// The angles about X, Y and Z that make up a rotation, and their rates under a spin. `free` lists the axes that turn.
fn angles(rotation: DQuat, spin: DVec3, free: &[usize]) -> [DVec3; 2] {
    let (rotation, child) = (if rotation.w < 0.0 { -rotation } else { rotation }, DMat3::from_quat(rotation));
    let [mut positions, mut rates] = [DVec3::ZERO; 2];
    match *free {
        [] => {}
        [axis] => (positions[axis], rates[axis]) = (2.0 * rotation.xyz()[axis].atan2(rotation.w), spin[axis]),
        [low, high] => {
            let [first, second, third] = [0, 1, 2].map(|step| (if high == low + 1 { low } else { high } + step) % 3);
            positions[first] = child.col(second)[third].atan2(child.col(second)[second]);
            positions[second] = child.col(third)[first].atan2(child.col(first)[first]);
            (rates[first], rates[second]) = (spin[first], spin.dot(child.col(second)));
        }
        _ => [positions, rates] = [rotation.to_scaled_axis(), rotation.inverse() * spin],
    }
    [positions, rates]
}

impl Builder<'_> {
    /// The velocity of a point that moves with an end, and its spin.
    fn motion(&self, end: End, point: DVec3) -> Result<[DVec3; 2], Error> {
        let Some(rigid) = end.body else { return Ok([DVec3::ZERO; 2]) };
        let body = self.scene.body(rigid.handle)?;
        let spin = body.angular_velocity.as_dvec3();
        Ok([body.linear_velocity.as_dvec3() + spin.cross(point - rigid.pose.position), spin])
    }

    /// `PhysicsJointStateAPI` wins over the bodies, even with the zeros that it has by default.
    pub fn start_link(&self, prim: Prim, freedoms: &[Freedom], ends: [End; 2], joint: &mut Joint) -> Result<(), Error> {
        let [parent, child] = ends.map(End::in_world);
        let [from, to] = [self.motion(ends[0], child.position)?, self.motion(ends[1], child.position)?];
        // A link that is given no velocity moves with its parent.
        let is_given = to != [DVec3::ZERO; 2];
        let [velocity, spin] =
            [0, 1].map(|part| parent.rotation.inverse() * (to[part] - from[part]) * f64::from(is_given));
        let turning = Vec::from_iter(freedoms.iter().filter_map(|freedom| freedom.row.checked_sub(3)));
        let relative = child.seen_from(parent);
        let rows = [[relative.position, velocity], angles(relative.rotation, spin, &turning)];
        for (freedom, axis) in freedoms.iter().zip(&mut joint.axes) {
            let [mut position, rate] = rows[freedom.row / 3].map(|part| part[freedom.row % 3]);
            // A pose does not tell whole turns apart, so the limits choose.
            if freedom.is_angle() && turning.len() < 3 {
                let [low, high] = axis.limits.map(f64::from);
                let excess = |angle: f64| (low - angle).max(angle - high).max(0.0);
                let nearer = |best: f64, other: f64| if excess(other) < excess(best) { other } else { best };
                position = [position - TAU, position + TAU].into_iter().fold(position, nearer);
            }
            let has_state = prim.instances("PhysicsJointStateAPI").any(|name| name == freedom.name);
            let state = |field, fallback| {
                let given = prim.number_or(&format!("state:{}:physics:{field}", freedom.name), 0.0)?;
                Ok::<_, Error>(if has_state { given * freedom.unit() } else { fallback } as f32)
            };
            (axis.start_position, axis.start_velocity) = (state("position", position)?, state("velocity", rate)?);
        }
        Ok(())
    }

    /// Takes from the bodies of trees what they cannot have.
    pub fn settle_links(&mut self, drafts: &[Draft]) -> Result<(), Error> {
        for draft in drafts.iter().filter(|draft| draft.is_articulated) {
            for (side, rigid) in draft.ends.iter().enumerate().filter_map(|(side, end)| Some((side, end.moving()?))) {
                let body = self.scene.body_mut(rigid.handle)?;
                if [body.linear_factor, body.angular_factor] != [Vec3::ONE; 2] {
                    rigid.prim.warn("", "a body in an articulation cannot have locked axes; they are ignored");
                    (body.linear_factor, body.angular_factor) = (Vec3::ONE, Vec3::ONE);
                }
                if (side == 0) == draft.is_reversed {
                    (body.linear_velocity, body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
                }
            }
        }
        Ok(())
    }
}

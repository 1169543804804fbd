//! Random calls. The same dice make the same call on any simulation of a scene.

use super::dice::Dice;
use super::scenes;
use crate::prelude::*;

/// What calls can name. Some of it may have been removed.
pub struct Cast {
    pub bodies: Vec<BodyHandle>,
    colliders: Vec<ColliderHandle>,
    joints: Vec<JointHandle>,
    sets: Vec<ParticleSetHandle>,
}

impl Cast {
    pub fn of(scene: &Scene, bodies: Vec<BodyHandle>) -> Self {
        Self {
            colliders: bodies.iter().flat_map(|&body| scene.colliders_of(body).unwrap().to_vec()).collect(),
            joints: scene.joints().map(|(joint, _)| joint).collect(),
            sets: scene.particle_sets().map(|(set, _)| set).collect(),
            bodies,
        }
    }

    /// A call that should touch only one environment.
    pub fn drive(&self, sim: &mut Simulation, env: usize, is_watched: bool, dice: &mut Dice) -> Result<(), Error> {
        let (body, collider) = (dice.pick(&self.bodies), dice.pick(&self.colliders));
        // The last are those between the scene's own bodies.
        let joint = dice.pick(&self.joints[self.joints.len() - 6..]);
        let (axis, set) = (joint.axis(dice.pick(&[0, 0, 0, 2])), self.sets.last().copied());
        let kind = dice.rng.u8(..35);
        println!("  drive {kind} in environment {env}: {body:?}, {collider:?}, {axis:?}");
        match kind {
            0 => sim.set_force(env, body, dice.vector(500.0)),
            1 => sim.set_torque(env, body, dice.vector(20.0)),
            2 => sim.apply_impulse_at_point(env, body, (dice.vector(50.0), dice.place())),
            3 => sim.set_pose(env, body, (dice.place(), dice.rotation())),
            4 => sim.set_linear_velocity(env, body, dice.vector(30.0)),
            5 => sim.set_angular_velocity(env, .., dice.vector(30.0)),
            6 => sim.set_next_pose(env, body, (dice.place(), dice.rotation()), dice.rng.u32(..4)),
            // Once kinds vary in a group, a call that does not suit a body is skipped and no longer refused.
            7 if is_watched => {
                sim.set_kind(env, body, dice.pick(&[BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed]))
            }
            8 => sim.set_enabled(env, body, dice.rng.bool()),
            9 => sim.set_mass(env, body, dice.number(0.1, 100.0)),
            10 => sim.set_center_of_mass(env, body, dice.vector(0.2)),
            11 => sim.recompute_mass(env, body),
            12 => sim.set_gravity_scale(env, body, dice.number(-2.0, 2.0)),
            13 => sim.set_friction(env, .., dice.number(0.0, 2.0)),
            14 => sim.set_restitution(env, collider, dice.number(0.0, 1.0)),
            15 => sim.set_radius(env, collider, dice.size()),
            16 => sim.set_half_extents(env, collider, vec3(dice.size(), dice.size(), dice.size())),
            17 => sim.set_density(env, collider, dice.number(10.0, 1e4)),
            18 => sim.set_collider_enabled(env, collider, dice.rng.bool()),
            19 => sim.set_gravity(env, dice.vector(20.0)),
            20 => sim.set_time_step(env, dice.number(0.002, 0.03)),
            21 => sim.set_water_level(env, dice.number(-1.0, 2.0)),
            22 => sim.set_joint_position(env, axis, dice.number(-2.0, 2.0)),
            23 => sim.set_target_velocity(env, axis, dice.number(-9.0, 9.0)),
            24 => sim.set_joint_limits(env, axis, (dice.number(-1.0, 0.1), dice.number(0.0, 1.0))),
            25 => sim.set_joint_stiffness(env, axis, dice.number(0.0, 1e3)),
            26 => sim.set_joint_enabled(env, joint, dice.rng.bool()),
            27 => sim.wake(env, body),
            28 => sim.set_sleep(env, body, Sleep::on().linear_speed(dice.number(0.0, 3.0))),
            29 => sim.set_force(env, body, &upload(&[dice.vector(500.0)])),
            30 => {
                sim.query(env, &Query::ray_hits(Probes::new([Ray::new(dice.place(), dice.vector(1.0), 9.0)]))).map(drop)
            }
            31 => sim.query(env, &Query::contacts()).map(drop),
            32 => set.map_or(Ok(()), |set| sim.set_particle_velocities(env, set, dice.vector(3.0))),
            _ => sim.reset(env),
        }
    }

    /// A call that changes the scene, and switches what it adds on in one environment.
    pub fn edit(&mut self, sim: &mut Simulation, env: usize, dice: &mut Dice) -> Result<(), Error> {
        let kind = dice.rng.u8(..7);
        println!("  edit {kind}");
        match kind {
            0 | 1 => sim.add_body(env, scenes::body(dice)).map(|body| self.bodies.push(body)),
            2 => sim
                .attach_collider(env, dice.pick(&self.bodies), scenes::collider(dice))
                .map(|own| self.colliders.push(own)),
            3 => {
                let joint = scenes::joint(dice, &self.bodies);
                let envs = if joint.articulated { 0..sim.env_count() } else { env..env + 1 };
                sim.add_joint(envs, joint).map(|joint| self.joints.push(joint))
            }
            4 => sim.remove_body(dice.pick(&self.bodies)),
            5 => sim.remove_collider(dice.pick(&self.colliders)),
            // The first are those that keep every feature in the scene.
            _ => self.joints.get(15..).and_then(<[_]>::last).map_or(Ok(()), |&joint| sim.remove_joint(joint)),
        }
    }
}

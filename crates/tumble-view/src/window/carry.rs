//! Going on with a run in a simulation that has been built anew.

use tumble::glam::{Quat, Vec3};
use tumble::{Assembly, BodyKind, Error, Query, Scene, Simulation};

/// Gives a new simulation the bodies, joints and particles of an old one, with those of an assembly moved.
pub fn carry_over(
    old: &mut Simulation,
    new: &mut Simulation,
    scene: &Scene,
    &(ref assembly, shift, turn): &(Assembly, Vec3, Quat),
) -> Result<(), Error> {
    let links = scene.links();
    let free = Vec::from_iter(scene.bodies().filter(|(body, _)| !links.contains(body)));
    let (state, mut states) = (old.read()?, Vec::new());
    for env in 0..old.env_count() {
        for &(handle, body) in &free {
            let mut own = state.body(env, handle)?;
            if assembly.bodies.binary_search(&handle).is_ok() {
                (own.position, own.rotation) = (shift + turn * own.position, turn * own.rotation);
                (own.linear_velocity, own.angular_velocity) = (turn * own.linear_velocity, turn * own.angular_velocity);
            }
            let is_fixed = body.kind == BodyKind::Fixed;
            states.push(if is_fixed { own.linear_velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO) } else { own });
        }
    }
    if !free.is_empty() {
        new.set_state(.., Vec::from_iter(free.iter().map(|(handle, _)| *handle)), states)?;
    }
    let axes = Vec::from_iter(scene.axes().filter(|axis| scene.joint(axis.joint).is_ok_and(|joint| joint.articulated)));
    if !axes.is_empty() {
        let joints = old.query(.., &Query::joint_states(&axes))?;
        new.set_joint_position(.., &axes, Vec::from_iter(joints.values().iter().map(|axis| axis.position)))?;
        new.set_joint_velocity(.., &axes, Vec::from_iter(joints.values().iter().map(|axis| axis.velocity)))?;
    }
    let breakable = scene.joints().filter(|(_, own)| own.break_force.or(own.break_torque).is_some());
    let breakable = Vec::from_iter(breakable.map(|(handle, _)| handle));
    if !breakable.is_empty() {
        new.set_joint_enabled(.., &breakable, old.query(.., &Query::joints_enabled(&breakable))?.values())?;
    }
    for (set, _) in scene.particle_sets().filter(|(_, set)| set.count() > 0) {
        let (shift, turn) = if assembly.particle_sets.contains(&set) { (shift, turn) } else { Default::default() };
        let answer = old.query(.., &Query::particles(set))?;
        let all = answer.values().iter();
        if !scene.particle_set(set)?.kind.is_deformable() {
            new.set_particles_enabled(.., set, Vec::from_iter(all.clone().map(|own| own.enabled)))?;
        }
        new.set_particle_positions(.., set, Vec::from_iter(all.clone().map(|own| shift + turn * own.position)))?;
        new.set_particle_velocities(.., set, Vec::from_iter(all.map(|own| turn * own.velocity)))?;
    }
    Ok(())
}

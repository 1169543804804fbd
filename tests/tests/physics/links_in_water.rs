//! The added mass of links, against closed forms and conservation laws.

use crate::prelude::*;

fn added() -> AddedMass {
    AddedMass::diagonal(vec3(1.0, 9.0, 5.0), vec3(0.1, 0.8, 1.5))
}

/// A rotor about Z on a floating hull, and a pendulum. Each has the same added mass.
fn machines(current: Vec3) -> (Scene, [BodyHandle; 3], JointHandle) {
    let mut scene = Scene::with_settings(Settings::default().water(Water::new(100.0).current(current)));
    let part = |at, mass| lump(at, mass, 0.3).added_mass(added());
    let hull = part(5.0 * Vec3::Z, 3.0).gravity_scale(0.0).linear_velocity(vec3(1.0, 0.3, 0.2) + current);
    let hull = scene.add_body(hull.angular_velocity(vec3(0.3, 0.2, 0.5)));
    let fin = scene.add_body(part(vec3(1.0, 0.0, 5.0), 1.0).gravity_scale(0.0));
    scene.add_joint(
        Joint::revolute(hull, fin, Vec3::Z).child_anchor(-0.5 * Vec3::X).start_velocity(1.5).articulated(true),
    );
    let bob = scene.add_body(part(Vec3::NEG_Y, 2.0));
    let pivot = Joint::revolute(None, bob, Vec3::Z).child_anchor(Vec3::Y).start_position(0.05).articulated(true);
    let pivot = scene.add_joint(pivot);
    (scene, [hull, fin, bob], pivot)
}

/// The impulse of bodies and water together, its moment about the origin, and their energy.
fn kept(scene: &Scene, state: &Moment, bodies: &[BodyHandle], current: Vec3, time: f32) -> (Vec3, Vec3, f32) {
    bodies.iter().fold(Default::default(), |(impulse, moment, energy): (Vec3, Vec3, f32), &body| {
        let (own, mass) = (state.of(body), scene.body(body).unwrap().mass.unwrap());
        let [velocity, spin] =
            [own.linear_velocity - current, own.angular_velocity].map(|it| own.rotation.inverse() * it);
        let (linear, angular) = ((vec3(1.0, 9.0, 5.0) + mass) * velocity, (vec3(0.1, 0.8, 1.5) + 0.3) * spin);
        let about =
            own.rotation * angular + (own.position - time * current - 5.0 * Vec3::Z).cross(own.rotation * linear);
        (impulse + own.rotation * linear, moment + about, energy + 0.5 * (linear.dot(velocity) + angular.dot(spin)))
    })
}

#[test]
fn a_swimmer_keeps_its_impulse_and_energy_and_a_pendulum_swings_by_its_added_mass() {
    for current in [Vec3::ZERO, 0.7 * Vec3::Z] {
        let (scene, [hull, fin, _], pivot) = machines(current);
        let rate = (2.0 * G / (2.0 + 1.0 + 0.3 + 1.5)).sqrt();
        for mut run in key_runs(&scene) {
            let (impulse, moment, energy) = kept(&scene, &run.steps(0), &[hull, fin], current, 0.0);
            for time in [1.0, 2.0, 3.0, 4.0, 5.0] {
                let now = kept(&scene, &run.seconds(1.0), &[hull, fin], current, time);
                assert_near_vector(("impulse", time), now.0, impulse, 0.02 * impulse.length());
                assert_near_vector(("moment", time), now.1, moment, 0.02 * time * impulse.length());
                assert_near(("energy", time), now.2, energy, 0.02 * energy);
                assert_near(("swing", time), run.axis(pivot).position, 0.05 * (rate * time).cos(), 5e-4);
            }
        }
    }
}

#[test]
fn a_call_gives_a_link_added_mass_which_its_joint_then_drives() {
    let mut scene = weightless();
    let cart = scene.add_body(lump(Vec3::ZERO, 2.0, 0.3));
    let load = scene.add_body(lump(Vec3::X, 1.0, 0.3));
    let rail = scene.add_joint(Joint::prismatic(None, cart, Vec3::Y).motor(Motor::effort(6.0)).articulated(true));
    let weld = scene.add_joint(Joint::fixed(cart, load).articulated(true));
    let mut run = ARRANGEMENTS[0].start_batch(&scene, 2);
    run.sim.set_added_mass(0, load, added()).and_then(|()| run.sim.observe(Observation::JointForces)).unwrap();
    let after = run.seconds(1.0);
    assert_near("with", after.at(0, cart).linear_velocity.y, 0.5, 1e-4);
    assert_near("without", after.at(1, cart).linear_velocity.y, 2.0, 1e-4);
    let forces = run.sim.query(0, &Query::joint_forces([rail, weld])).unwrap();
    assert_near("the weld", forces.values()[1].force.length(), 5.0, 0.01);
    run.sim.apply_impulse(0, cart, -6.0 * Vec3::Y).unwrap();
    assert_near("stopped", run.steps(0).of(load).linear_velocity.y, 0.0, 1e-4);
}

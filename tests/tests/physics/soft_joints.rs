//! Free-form joints in MuJoCo's contact model, of the kinds that MuJoCo itself does not have.

use crate::prelude::*;
use std::f32::consts::TAU;

const MASS: f32 = 2.0;
const MOMENT: f32 = 0.05;

fn weight(scene: &mut Scene, position: Vec3) -> BodyHandle {
    scene.add_body(lump(position, MASS, MOMENT))
}

#[test]
fn hinges_and_slides_move_only_along_their_axes_and_obey_their_drives() {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    let (askew, slope) = (vec3(0.6, 0.0, 0.8), vec3(0.8, -0.6, 0.0));
    let [bob, sled, wheel, lift] = [(); 4].map(|()| weight(&mut scene, Vec3::ZERO));
    let swing = Joint::revolute(None, bob, askew).child_anchor(0.5 * Vec3::Y);
    let joints = [
        swing,
        Joint::prismatic(None, sled, slope).friction(0.2 * MASS * G).limits(-1.0, 1.5),
        Joint::revolute(None, wheel, askew).motor(Motor::velocity(30.0, 100.0).max_effort(1.0)),
        Joint::cylindrical(None, lift, Vec3::Y).axis(0, JointAxis::new().motor(Motor::position(0.3, 2000.0, 120.0))),
    ];
    let [swing, rail, axle, ram] = joints.map(|joint| scene.add_joint(joint));
    // A thin rod that falls onto its limit, beside its articulated twin.
    let stops = [false, true].map(|articulated| {
        let rod = scene.add_body(lump(0.2 * Vec3::X, 0.4, 1.0).inertia(Mat3::from_diagonal(vec3(4e-6, 5e-3, 5e-3))));
        let hinge = Joint::revolute(None, rod, Vec3::Z).child_anchor(-0.2 * Vec3::X).limits(-0.4, 0.2);
        scene.add_joint(hinge.articulated(articulated))
    });
    let own = scene.body_mut(bob).unwrap();
    (own.angular_velocity, own.linear_velocity) = (0.3 * askew, (0.3 * askew).cross(-0.5 * Vec3::Y));
    let rate = (MASS * G * 0.5 / (MOMENT + MASS * 0.25)).sqrt();
    for mut run in key_runs(&scene) {
        run.seconds(0.5);
        assert_near("slide", run.axis(rail).velocity, 0.4 * G * 0.5, 0.03);
        assert_near("spin", run.axis(axle).velocity, 0.5 / MOMENT, 0.02);
        assert_near("effort", run.axis(axle).effort, 1.0, 1e-3);
        let state = run.seconds(2.5);
        assert_near("swing", run.axis(swing).position, 0.3 / rate * (3.0 * rate).sin(), 0.002);
        assert_near("off its plane", state.of(bob).position.dot(askew), 0.0, 1e-4);
        assert_near_vector("at its limit", state.of(sled).position, 1.5 * slope, 0.002);
        stops.into_iter().for_each(|stop| assert_near("stop", run.axis(stop).position, -0.4, 0.002));
        assert_near("turns", run.axis(axle).position / TAU, (22.5 + 45.0) / TAU, 0.02);
        assert_near("servo", run.axis(ram.axis(0)).position, 0.3 - MASS * G / 2000.0, 2e-4);
        assert_near("its effort", run.axis(ram.axis(0)).effort, MASS * G, 0.05);
    }
}

#[test]
fn rods_ropes_springs_universals_and_cones_hold_what_hangs_from_them() {
    let mut scene = soft_scene(FrictionCone::Elliptic);
    let [on_rod, on_rope, on_spring, on_cross] = [(); 4].map(|()| weight(&mut scene, Vec3::NEG_Y));
    let in_cone = weight(&mut scene, Vec3::X);
    let from_origin = |joint: Joint| joint.parent_anchor(Vec3::ZERO).child_anchor(Vec3::ZERO);
    scene.add_joint(from_origin(Joint::distance(None, on_rod, 1.0)));
    let rope = scene.add_joint(from_origin(Joint::rope(None, on_rope, 1.3)));
    scene.add_joint(from_origin(Joint::spring(None, on_spring, 1.0, 400.0, 40.0)));
    scene.add_joint(Joint::universal(None, on_cross, Vec3::X, Vec3::Z).child_anchor(Vec3::Y));
    scene.add_joint(Joint::spherical(None, in_cone).child_anchor(Vec3::NEG_X).cone(0.4));
    scene.body_mut(on_rod).unwrap().linear_velocity = vec3(0.1, 0.0, 0.2);
    scene.body_mut(on_cross).unwrap().angular_velocity = 0.5 * Vec3::Y;
    for arrangement in key_arrangements() {
        let mut run = arrangement.start(&scene);
        run.sim.observe(Observation::JointForces).unwrap();
        assert_near("slack", run.seconds(0.2).of(on_rope).linear_velocity.y, -0.2 * G, 1e-3);
        let state = run.seconds(1.8);
        let swung = vec3(0.1, 0.0, 0.2) * (2.0 * G.sqrt()).sin() / G.sqrt();
        assert_near_vector("rod", state.of(on_rod).position, swung + Vec3::NEG_Y, 0.002);
        assert_near("rope", state.of(on_rope).position.y, -1.3, 0.001);
        assert_near("spring", state.of(on_spring).position.y, -1.0 - MASS * G / 400.0, 2e-4);
        assert_near_vector("universal", state.of(on_cross).rotation.to_scaled_axis(), Vec3::ZERO, 1e-3);
        assert_near("cone", state.of(in_cone).rotation.to_scaled_axis().z, -0.4, 0.01);
        let pull = run.sim.query(0, &Query::joint_forces(rope)).unwrap().values()[0].force;
        assert_near_vector("pull", pull, MASS * G * Vec3::Y, 0.1);
    }
}

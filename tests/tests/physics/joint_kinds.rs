//! What each kind of joint lets move, with both solvers.

use crate::prelude::*;

const FREE: [bool; 6] = [false, true, true, false, true, false];

/// Each joint holds a lopsided body to a tumbling one, in a weightless scene.
fn tumbling_pairs(articulated: bool) -> (Scene, Vec<JointHandle>) {
    let (mut scene, mut joints) = (weightless(), Vec::new());
    let (x, y) = (vec3(2.0, 1.0, 2.0) / 3.0, vec3(1.0, 2.0, -2.0) / 3.0);
    let kinds: [&dyn Fn(BodyHandle, BodyHandle) -> Joint; 9] = [
        &|a, b| Joint::fixed(a, b),
        &|a, b| Joint::revolute(a, b, x),
        &|a, b| Joint::prismatic(a, b, x),
        &|a, b| Joint::spherical(a, b),
        &|a, b| Joint::universal(a, b, x, y),
        &|a, b| Joint::cylindrical(a, b, x),
        &|a, b| Joint::six_axis(a, b, FREE).direction(x).second_direction(y),
        &|a, b| Joint::six_axis(a, b, [true, false, false, true, false, true]),
        &|a, b| Joint::six_axis(a, b, [true; 6]),
    ];
    for kind in kinds {
        let inertia = Mat3::from_diagonal(vec3(0.1, 0.15, 0.2));
        let parent =
            scene.add_body(Body::dynamic().mass(3.0).inertia(3.0 * inertia).rotation(Quat::from_rotation_x(0.4)));
        let child = lump(vec3(0.5, 0.2, 0.0), 1.0, 1.0).inertia(inertia).center_of_mass(0.1 * Vec3::Y);
        let child = scene.add_body(child.rotation(Quat::from_rotation_y(0.7)));
        let joint = kind(parent, child).child_anchor(vec3(-0.2, 0.0, 0.1)).stiffness(0.3).articulated(articulated);
        joints.push(scene.add_joint(joint));
    }
    (scene, joints)
}

/// Where a joint's positions put its child in its parent's frame.
fn implied_pose(scene: &Scene, joint: &Joint, positions: &[f32]) -> (Vec3, Quat) {
    let [parent, child] = [joint.parent, joint.child].map(|body| scene.body(body.unwrap()).unwrap());
    let (rest, anchor) = (parent.rotation.inverse() * child.rotation, joint.child_anchor.unwrap());
    let mut positions = positions.iter();
    let all = joint.kind.free().unwrap().map(|is_free| if is_free { *positions.next().unwrap() } else { 0.0 });
    let (slide, angles, basis) = (Vec3::from_slice(&all), Vec3::from_slice(&all[3..]), joint.basis());
    let turn = match joint.kind.free().unwrap()[3..] {
        [true, true, true] => Quat::from_scaled_axis(angles),
        [true, false, true] => Quat::from_rotation_z(angles.z) * Quat::from_rotation_x(angles.x),
        _ => Quat::from_rotation_x(angles.x) * Quat::from_rotation_y(angles.y) * Quat::from_rotation_z(angles.z),
    };
    let rotation = rest * basis * turn * basis.inverse();
    let pivot = parent.rotation.inverse() * (child.position - parent.position) + rest * (anchor + basis * slide);
    (pivot - rotation * anchor, rotation)
}

#[test]
fn every_kind_moves_only_as_its_positions_say_and_both_solvers_agree() {
    for arrangement in key_arrangements() {
        let ends = [true, false].map(|articulated| {
            let (scene, joints) = tumbling_pairs(articulated);
            let mut run = arrangement.start(&scene);
            let children = Vec::from_iter(joints.iter().map(|&joint| scene.joint(joint).unwrap().child.unwrap()));
            run.sim.set_force(.., &children, vec3(0.3, -0.5, 0.4)).unwrap();
            run.sim.set_torque(.., &children, vec3(0.3, 0.2, -0.25)).unwrap();
            let state = run.seconds(1.5);
            for &handle in &joints {
                let (joint, axes) = (scene.joint(handle).unwrap(), run.axes(handle));
                assert!(axes.iter().all(|axis| axis.position.abs() > 2e-3), "{joint:?}: {axes:?}");
                let (position, rotation) =
                    implied_pose(&scene, joint, &Vec::from_iter(axes.iter().map(|axis| axis.position)));
                let [parent, child] = [joint.parent, joint.child].map(|body| state.of(body.unwrap()));
                let within = if articulated { 1e-5 } else { 5e-4 };
                assert_near_vector(&joint.kind, parent.position + parent.rotation * position, child.position, within);
                let error = (parent.rotation * rotation).inverse() * child.rotation;
                assert_near_vector(&joint.kind, error.xyz(), Vec3::ZERO, within);
            }
            run.axes(..)
        });
        for (number, (tree, free)) in ends[0].iter().zip(&ends[1]).enumerate() {
            assert_near(number, free.position, tree.position, 0.02);
            assert_near(number, free.velocity, tree.velocity, 0.04);
        }
    }
}

#[test]
fn a_ball_keeps_within_its_cone_and_its_twist() {
    for articulated in [true, false] {
        let mut scene = weightless();
        let bodies = [(); 2].map(|()| scene.add_body(lump(0.4 * Vec3::X, 1.0, 0.02)));
        let ball = |body| Joint::spherical(None, body).parent_anchor(Vec3::ZERO).damping(0.3).articulated(articulated);
        scene.add_joint(ball(bodies[0]).cone(0.6).twist_limits(-0.2, 0.9));
        scene.add_joint(ball(bodies[1]).axis(2, JointAxis::new().limits(-0.1, 0.4).damping(0.3)));
        for arrangement in key_arrangements() {
            let mut run = arrangement.start_batch(&scene, 3);
            let pulls = [vec3(0.0, 20.0, 0.0), vec3(-20.0, -30.0, 0.0), vec3(0.0, 12.0, 16.0)];
            run.sim.set_force(.., bodies, pulls.map(|pull| [pull; 2]).as_flattened()).unwrap();
            run.sim.set_torque(.., bodies[0], [0.5, -0.5, 0.0].map(|torque| torque * Vec3::X)).unwrap();
            for turn in 0..40 {
                let state = run.steps(3);
                for env in 0..3 {
                    let rotation = state.at(env, bodies[0]).rotation;
                    let (cone, twist) =
                        ((rotation * Vec3::X).angle_between(Vec3::X), 2.0 * rotation.x.atan2(rotation.w));
                    assert!(cone < 0.61 && (-0.21..0.91).contains(&twist), "{cone}, {twist} in {env} at {turn}");
                    if turn == 39 {
                        assert_near("cone", cone, 0.6, 2e-3);
                    }
                    if turn == 39 && env < 2 {
                        assert_near("twist", twist, [0.9, -0.2][env], 2e-3);
                        assert_near(
                            "swing",
                            state.at(env, bodies[1]).rotation.to_scaled_axis().z,
                            [0.4, -0.1][env],
                            2e-3,
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn rods_ropes_and_springs_keep_their_lengths() {
    let mut scene = Scene::new();
    let whirled = scene.add_body(lump(Vec3::X, 1.0, 0.01).gravity_scale(0.0).linear_velocity(10.0 * Vec3::Z));
    let [dropped, hung] = [(); 2].map(|()| scene.add_body(lump(Vec3::NEG_Y, 2.0, 0.01)));
    let rod = scene.add_joint(Joint::distance(None, whirled, 1.0));
    let rope = scene.add_joint(Joint::rope(None, dropped, 2.0));
    let spring = scene.add_joint(Joint::spring(None, hung, 0.5, 40.0, 16.0));
    for mut run in key_runs(&scene) {
        run.sim.observe(Observation::JointForces).unwrap();
        assert_near("slack", run.seconds(0.25).of(dropped).linear_velocity.y, -0.25 * G, 1e-3);
        let state = run.seconds(4.0);
        assert_near("speed", state.of(whirled).linear_velocity.length(), 10.0, 0.1);
        for (joint, body, length) in [(rod, whirled, 1.0), (rope, dropped, 2.0), (spring, hung, 0.5 + 2.0 * G / 40.0)] {
            assert_near(length, state.of(body).position.length(), length, 1e-3);
            assert_near(length, run.axis(joint).position, length, 1e-3);
        }
        let forces = run.sim.query(0, &Query::joint_forces(..)).unwrap();
        for (found, tension) in forces.values().iter().zip([100.0, 2.0 * G, 2.0 * G]) {
            assert_near("tension", found.force.length(), tension, 0.02 * tension);
        }
    }
}

#[test]
fn couplings_tie_axes_together() {
    for solvers in [[true, true], [true, false], [false, false]] {
        let mut scene = weightless();
        let mut pair = |second: fn(Option<BodyHandle>, BodyHandle, Vec3) -> Joint| {
            let [a, b] = [0.5, 0.1].map(|inertia| scene.add_body(lump(Vec3::ZERO, inertia, inertia)));
            let leader = Joint::revolute(None, a, Vec3::Z).articulated(solvers[0]);
            [leader, second(None, b, Vec3::X).articulated(solvers[1])].map(|joint| scene.add_joint(joint))
        };
        let (gears, tendon) = (pair(Joint::revolute), pair(Joint::prismatic));
        scene.joint_mut(gears[0]).unwrap().axes[0].motor = Motor::effort(14.0);
        let gear = scene.add_joint(Joint::gear(gears[0], gears[1], -3.0, 0.0));
        let pulled = Joint::coupling([(tendon[0], 0.5), (tendon[1], 2.0)]).limits(-1.0, 30.0).motor(Motor::effort(1.0));
        let pulled = scene.add_joint(pulled);
        for mut run in key_runs(&scene) {
            run.sim.observe(Observation::JointForces).unwrap();
            run.seconds(1.0);
            // The leader moves 0.5 + 9 x 0.1 kg m².
            let [leader, follower] = gears.map(|joint| run.axis(joint));
            assert_near(solvers, leader.velocity, 10.0, 0.01);
            assert_near(solvers, follower.position, -3.0 * leader.position, 1e-3);
            assert_near("teeth", run.sim.query(0, &Query::joint_forces(gear)).unwrap().values()[0].force.x, -3.0, 0.03);
            assert_near("hinge", run.axis(tendon[0]).velocity, 1.0, 1e-3);
            assert_near("slider", run.axis(tendon[1]).velocity, 20.0, 0.02);
            assert_near("effort", run.axis(pulled).effort, 1.0, 1e-4);
            run.seconds(1.0);
            assert_near("tendon's limit", run.axis(pulled).position, 30.0, 1e-3);
        }
    }
}

#[test]
fn a_chain_of_plain_spherical_joints_swings_as_its_tree_does() {
    for arrangement in key_arrangements() {
        let [tree, free] = [true, false].map(|articulated| {
            let (mut scene, mut above) = (Scene::with_settings(Settings::default().substeps(64)), None);
            for at in [vec3(0.3, -0.3, 0.0), vec3(0.6, -0.7, 0.3)] {
                let body = scene.add_body(lump(at, 1.0, 1.0).inertia(Mat3::from_diagonal(vec3(0.05, 0.02, 0.04))));
                scene.add_joint(
                    Joint::spherical(above, body).child_anchor(vec3(-0.2, 0.2, -0.1)).articulated(articulated),
                );
                above = Some(body);
            }
            let mut run = arrangement.start(&scene);
            run.sim.observe(Observation::JointForces).unwrap();
            run.seconds(1.0);
            (run.axes(..), run.sim.query(0, &Query::joint_forces(..)).unwrap().values()[0].force)
        });
        for (tree, free) in tree.0.iter().zip(&free.0) {
            assert_near("position", free.position, tree.position, 0.003);
            assert_near("velocity", free.velocity, tree.velocity, 0.02);
        }
        assert_near_vector("force", free.1, tree.1, 0.01 * tree.1.length());
    }
}

#[test]
fn a_hub_with_more_spokes_than_rounds_carries_them_all() {
    let mut scene = Scene::new();
    let hub = scene.add_body(lump(Vec3::ZERO, 40.0, 10.0));
    let hook = scene.add_joint(Joint::spherical(None, hub).child_anchor(Vec3::Y));
    for spoke in 0..40 {
        let tip = scene.add_body(lump(
            Quat::from_rotation_y(spoke as f32 / 40.0 * std::f32::consts::TAU) * Vec3::X,
            0.5,
            0.05,
        ));
        scene.add_joint(Joint::fixed(hub, tip));
    }
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start(&scene);
        run.sim.observe(Observation::JointForces).unwrap();
        assert!(run.seconds(1.0).0.bodies(0).unwrap().iter().all(|body| body.position.y.abs() < 1e-3));
        assert_near("load", run.sim.query(0, &Query::joint_forces(hook)).unwrap().values()[0].force.y, 60.0 * G, 1.0);
    }
}

//! What acts along one axis, with both solvers. The mechanisms share a scene, so that they share its kernels.

use crate::prelude::*;
use std::f32::consts::{PI, TAU};

const SPEEDS: [f32; 3] = [1.0, 5.0, 100.0];

struct Rig {
    scene: Scene,
    articulated: bool,
    pendulum: JointHandle,
    limited: JointHandle,
    arm: JointHandle,
    wheel: JointHandle,
    servo: JointHandle,
    slider: JointHandle,
}

fn rigs(substeps: u32) -> [Rig; 2] {
    [true, false].map(|articulated| {
        let mut scene = Scene::with_settings(Settings::default().substeps(substeps));
        let mut hinge = |body: Body, direction, tune: &dyn Fn(Joint) -> Joint| {
            let body = scene.add_body(body);
            scene.add_joint(tune(
                Joint::revolute(None, body, direction).parent_anchor(Vec3::ZERO).articulated(articulated),
            ))
        };
        let swung = Quat::from_rotation_z(5f32.to_radians());
        let bob = lump(swung * Vec3::NEG_Y, 1.0, 4e-5).rotation(swung);
        let pendulum = hinge(bob, Vec3::Z, &|joint| joint.rest_rotation(Quat::IDENTITY).with_start(5f32.to_radians()));
        let limited = hinge(lump(0.3 * Vec3::X, 1.0, 0.02), Vec3::Y, &|joint| joint.limits(-1.5 * PI, 1.5 * PI));
        let arm =
            hinge(lump(0.5 * Vec3::X, 1.0, 0.083), Vec3::Z, &|joint| joint.motor(Motor::position(0.0, 100.0, 10.0)));
        let wheel =
            hinge(lump(Vec3::ZERO, 1.0, 0.5), Vec3::Z, &|joint| joint.motor(Motor::effort(0.0).max_effort(2.0)));
        let servo =
            hinge(lump(Vec3::ZERO, 0.1, 1e-4), Vec3::Y, &|joint| joint.motor(Motor::position(1.0, 4500.0, 0.0)));
        let block = scene.add_body(lump(Vec3::ZERO, 2.0, 0.1));
        let slider = scene.add_joint(Joint::prismatic(None, block, Vec3::X).articulated(articulated));
        Rig { scene, articulated, pendulum, limited, arm, wheel, servo, slider }
    })
}

trait Starting {
    fn with_start(self, position: f32) -> Self;
}

impl Starting for Joint {
    /// A free-form joint starts where its bodies do.
    fn with_start(self, position: f32) -> Self {
        if self.articulated { self.start_position(position) } else { self }
    }
}

impl Rig {
    fn runs(&self, envs: usize) -> impl Iterator<Item = Run> {
        println!("articulated: {}", self.articulated);
        key_arrangements().into_iter().map(move |arrangement| arrangement.start_batch(&self.scene, envs))
    }

    /// An impulse about the world's origin, where every hinge is.
    fn spin_up(&self, run: &mut Run, env: usize, joint: JointHandle, speed: f32) {
        let joint_now = self.scene.joint(joint).unwrap();
        let body = joint_now.child.unwrap();
        if self.articulated {
            return run.sim.set_joint_velocity(env, joint, speed).unwrap();
        }
        let (state, spin) = (run.steps(0).at(env, body), joint_now.direction * speed);
        run.sim.set_state(env, body, state.angular_velocity(spin).linear_velocity(spin.cross(state.position))).unwrap();
    }
}

fn in_each(run: &mut Run, joint: JointHandle) -> Vec<JointState> {
    run.sim.query(.., &Query::joint_states(joint)).unwrap().values().to_vec()
}

#[test]
fn a_pendulum_keeps_its_period_and_its_swing() {
    for rig in rigs(4) {
        for mut run in rig.runs(1) {
            let (mut crossings, mut last) = (Vec::new(), run.axis(rig.pendulum));
            assert_near("start", last.position, 5f32.to_radians(), 1e-5);
            for step in 0..length(300, 600) {
                run.sim.step(1).unwrap();
                let now = run.axis(rig.pendulum);
                if last.position > 0.0 && now.position <= 0.0 {
                    crossings.push((step as f32 + last.position / (last.position - now.position)) / 60.0);
                }
                last = now;
            }
            let period = (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32;
            assert_near("period", period, 2.007, 0.005 * 2.007);
            let energy = |angle: f32, speed: f32| G * (1.0 - angle.cos()) + 0.5 * speed * speed;
            assert_near("energy", energy(last.position, last.velocity) / energy(5f32.to_radians(), 0.0), 1.0, 0.05);
        }
    }
}

#[test]
fn a_limit_holds_past_half_a_turn_and_at_speed() {
    for rig in rigs(4) {
        for mut run in rig.runs(6) {
            for env in 0..6 {
                rig.spin_up(&mut run, env, rig.limited, SPEEDS[env % 3] * if env < 3 { 1.0 } else { -1.0 });
            }
            for step in 0..300 {
                run.sim.step(1).unwrap();
                for axis in in_each(&mut run, rig.limited) {
                    assert!(axis.position.abs() < 1.5 * PI + 0.05, "{axis:?} at step {step}");
                }
            }
            for (env, axis) in in_each(&mut run, rig.limited).into_iter().enumerate() {
                assert_near(env, axis.position, if env < 3 { 1.5 * PI } else { -1.5 * PI }, 0.01);
            }
        }
    }
}

#[test]
fn servos_settle_where_their_gains_say_and_joints_report_their_loads() {
    for rig in [1, 4, 16].into_iter().flat_map(rigs) {
        for mut run in rig.runs(1) {
            run.sim.observe(Observation::JointForces).unwrap();
            let mut angle = 0.0;
            for _ in 0..30 {
                run.sim.step(1).unwrap();
                let next = run.axis(rig.servo).position;
                assert!((next - 1.0).abs() <= (angle - 1.0f32).abs() + 1e-5 && next < 1.001, "from {angle} to {next}");
                angle = next;
            }
            assert_near("stiff servo", angle, 1.0, 1e-3);
            run.seconds(2.5);
            let arm = run.axis(rig.arm);
            assert_near("sag", arm.position, -0.049, 0.01 * 0.049);
            assert_near("speed", arm.velocity, 0.0, 1e-3);
            assert_near("effort", arm.effort, 4.9, 0.049);
            let forces = run.sim.query(0, &Query::joint_forces([rig.wheel, rig.arm])).unwrap();
            assert_near_vector("hanging", forces.values()[0].force, G * Vec3::Y, 0.005 * G);
            assert_near_vector("arm", forces.values()[1].force, G * Vec3::Y, 0.005 * G);
            assert_near_vector("arm's torque", forces.values()[1].torque, 4.9 * Vec3::Z, 0.049);
        }
    }
}

#[test]
fn motors_keep_to_their_effort_limits() {
    for rig in rigs(4) {
        for mut run in rig.runs(5) {
            let sim = &mut run.sim;
            sim.set_motor_effort(.., rig.wheel, [20.0, 0.0, 0.0, -1.0, 0.0]).unwrap();
            sim.set_motor_damping(.., rig.wheel, [0.0, 50.0, 20.0, 0.0, 1e4]).unwrap();
            sim.set_target_velocity(.., rig.wheel, [0.0, 100.0, 0.0, 0.0, 1.5]).unwrap();
            sim.set_motor_stiffness(2, rig.wheel, 1e3).unwrap();
            sim.set_target_position(2, rig.wheel, -100.0).unwrap();
            // Too weak to hold the arm, which needs 4.9.
            sim.set_max_effort(.., rig.arm, [2.0, 4.0, 5.0, 1e3, f32::INFINITY]).unwrap();
            run.seconds(1.0);
            let expected = [(4.0, 2.0), (4.0, 2.0), (-4.0, -2.0), (-2.0, -1.0), (1.5, 0.0)];
            for (axis, (speed, effort)) in in_each(&mut run, rig.wheel).into_iter().zip(expected) {
                assert_near("speed", axis.velocity, speed, 0.005 * speed.abs());
                assert_near("effort", axis.effort, effort, 0.01);
            }
            let arms = in_each(&mut run, rig.arm);
            assert!(arms[0].position < -0.5 && arms[0].effort.abs() <= 2.0001 && arms[1].position < -0.3, "{arms:?}");
            arms[3..].iter().for_each(|arm| assert_near("sag", arm.position, -0.049, 1e-3));
        }
    }
}

#[test]
fn friction_damping_springs_and_armature_act_as_their_laws_say() {
    for rig in rigs(4) {
        for mut run in rig.runs(6) {
            let (sim, joint) = (&mut run.sim, rig.slider);
            let block = rig.scene.joint(joint).unwrap().child.unwrap();
            sim.set_force(.., block, [3.0, 7.0, 6.0, 0.0, 6.0, 6.0].map(|force| force * Vec3::X)).unwrap();
            sim.set_joint_friction(0..2, joint, 4.0).unwrap();
            sim.set_joint_damping(2, joint, 4.0).unwrap();
            sim.set_joint_stiffness(3, joint, 2.0 * TAU * TAU).unwrap();
            sim.set_rest_position(3, joint, 0.1).unwrap();
            sim.set_armature(4, joint, 4.0).unwrap();
            sim.set_joint_limits(5, joint, (f32::NEG_INFINITY, 0.2)).unwrap();
            rig.spin_up(&mut run, 0, rig.wheel, 300.0);
            run.seconds(2.5);
            let axes = in_each(&mut run, joint);
            assert_near("stuck", axes[0].position, 0.0, 1e-5);
            assert_near("sliding", axes[1].velocity, 1.5 * 2.5, 1e-3);
            assert_near("damped", axes[2].velocity, 1.5 * (1.0 - (-5f32).exp()), 2e-3);
            assert_near("two and a half swings", axes[3].position, 0.2, 2e-3);
            assert_near("armature", axes[4].velocity, 2.5, 1e-3);
            assert_near("limit", axes[5].position, 0.2, 1e-4);
            assert_near("turns", run.axis(rig.wheel).position, 750.0, 0.05);
        }
    }
}

/// The crank, coupler and rocker are 0.2, 0.6 and 0.4 m long, and the pivots 0.6 m apart.
#[test]
fn a_driven_four_bar_stays_closed() {
    for articulated in [true, false] {
        let mut scene = Scene::new();
        let corners = [Vec3::ZERO, 0.2 * Vec3::X, vec3(0.65, 0.1575f32.sqrt(), 0.0), 0.6 * Vec3::X];
        let bars = [0, 1, 2].map(|bar| scene.add_body(lump(corners[bar].midpoint(corners[bar + 1]), 1.0, 0.02)));
        let local = |bar: usize, corner: usize| corners[corner] - corners[bar].midpoint(corners[bar + 1]);
        let pin =
            |parent, bar: usize, corner| Joint::revolute(parent, bars[bar], Vec3::Z).child_anchor(local(bar, corner));
        let crank = scene.add_joint(pin(None, 0, 0).motor(Motor::velocity(TAU, 1e3)).articulated(articulated));
        scene.add_joint(pin(Some(bars[0]), 1, 1).articulated(articulated));
        scene.add_joint(pin(None, 2, 3).articulated(articulated));
        scene.add_joint(pin(Some(bars[1]), 2, 2));
        for mut run in key_runs(&scene) {
            let (turns, mut widest) = (length(4, 100), 0f32);
            for _ in 0..turns * 60 / 7 {
                let state = run.steps(7);
                let at = |bar: usize, corner| {
                    state.of(bars[bar]).position + state.of(bars[bar]).rotation * local(bar, corner)
                };
                let ends = [(corners[0], at(0, 0)), (at(0, 1), at(1, 1)), (at(1, 2), at(2, 2)), (at(2, 3), corners[3])];
                widest = ends.into_iter().fold(widest, |widest, (a, b)| widest.max(a.distance(b)));
            }
            assert_near(("gap", articulated), widest, 0.0, 1e-3);
            assert_near("turns", run.axis(crank).position / TAU, turns as f32, 0.15);
        }
    }
}

/// Two links of half a metre follow a lead that jumps from place to place.
#[test]
fn an_arm_that_is_led_out_of_its_reach_points_at_the_lead_and_comes_back() {
    let mut scene = Scene::with_settings(Settings::default().time_step(0.002).substeps(1));
    let [upper, lower] = [0.25, 0.75].map(|x| scene.add_body(lump(x * Vec3::X, 1.0, 0.02)));
    let pin = |parent, link| Joint::revolute(parent, link, Vec3::Z).child_anchor(-0.25 * Vec3::X).damping(5.0);
    scene.add_joint(pin(None, upper).articulated(true));
    scene.add_joint(pin(Some(upper), lower).articulated(true));
    let lead = scene.add_body(Body::kinematic().position(Vec3::X));
    scene.add_joint(Joint::spherical(lead, lower).child_anchor(0.25 * Vec3::X));
    let way = vec3(0.6, 0.8, 0.0);
    for mut run in key_runs(&scene) {
        for distance in [0.7, 1.0, 1.002, 1.05, 2.0, 0.5] {
            run.sim.set_position(.., lead, distance * way).unwrap();
            let BodyState { position, rotation, linear_velocity, .. } = run.seconds(2.0).of(lower);
            let tip = position + rotation * (0.25 * Vec3::X);
            assert_near_vector(("tip", distance), tip, distance.min(1.0) * way, 2e-3);
            assert_near(("speed", distance), linear_velocity.length(), 0.0, 0.1);
        }
    }
}

//! Jacobians, dynamics, inverse kinematics and end effectors, on an arm whose closed forms are in every textbook.

use tumble::glam::{Quat, Vec3, vec3};
use tumble::{EndEffector, Ik, Joint, Query, Reading, Scene, Site};
use tumble_tests::*;

const MASSES: [f32; 2] = [2.0, 0.7];
const MOMENT: f32 = 0.01;
const ANGLES: [f32; 2] = [0.4, 1.1];

/// Two links of 1 m along X, each with its mass at its end.
fn arm() -> (Scene, Site) {
    let (mut scene, mut last) = (Scene::new(), None);
    for (reach, mass) in [1.0, 2.0].into_iter().zip(MASSES) {
        let link = scene.add_body(lump(reach * Vec3::X, mass, MOMENT));
        scene.add_joint(Joint::revolute(last, link, Vec3::Z).child_anchor(Vec3::NEG_X).articulated(true));
        last = Some(link);
    }
    (scene, Site::on(last))
}

fn tip([first, second]: [f32; 2]) -> Vec3 {
    [first, first + second].map(|angle| vec3(angle.cos(), angle.sin(), 0.0)).into_iter().sum()
}

#[test]
fn a_two_link_arm_has_its_jacobian_mass_matrix_and_bias_forces() {
    let ((scene, site), [near, far], [first, second]) = (arm(), MASSES, ANGLES);
    let (gravity, [slow, fast]) = (scene.settings.effective_gravity().length(), [0.5, -2.0]);
    let (whole, forearm) = (tip(ANGLES), tip(ANGLES) - vec3(first.cos(), first.sin(), 0.0));
    let jacobian = [-whole.y, -forearm.y, whole.x, forearm.x, 0., 0., 0., 0., 0., 0., 1., 1.];
    let (own, mixed) = (far + MOMENT, far * second.cos());
    let masses = [near + MOMENT + far + own + 2.0 * mixed, own + mixed, own + mixed, own];
    let swing = far * second.sin();
    let biases = [
        gravity * (near * first.cos() + far * whole.x) - swing * fast * (2.0 * slow + fast),
        gravity * far * forearm.x + swing * slow * slow,
    ];
    for mut run in ARRANGEMENTS.map(|own| own.start(&scene)) {
        run.sim.set_joint_state(.., .., [(first, slow), (second, fast)]).unwrap();
        let query = Query::readings([Reading::jacobian(&site), Reading::mass_matrix(), Reading::bias_forces()]);
        let (answer, expected) = (run.sim.query(0, &query).unwrap(), [&jacobian[..], &masses, &biases].concat());
        assert_eq!(answer.values().len(), expected.len());
        (0..expected.len()).for_each(|at| assert_near(at, answer.values()[at], expected[at], 1e-4));
    }
}

#[test]
fn inverse_kinematics_reaches_what_is_within_reach_and_says_so() {
    let (scene, site) = arm();
    let targets = [tip(ANGLES), tip([-2.5, 2.6]), vec3(0.0, 2.5, 0.0)];
    for mut run in key_arrangements().into_iter().map(|own| own.start_batch(&scene, 3)) {
        let found = run.sim.solve_ik(.., &Ik::position(&site, targets)).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|own| own.converged)), [true, true, false]);
        (0..2).for_each(|env| {
            assert_near_vector(env, tip([0, 1].map(|at| found[env].positions[at])), targets[env], 2e-4)
        });
        assert_near("the shortfall", found[2].position_error, 0.5, 0.01);
    }
}

#[test]
fn operational_space_control_moves_the_tip_like_a_critically_damped_spring() {
    let (mut scene, site) = arm();
    scene.settings.time_step = 0.002;
    scene.effectors.push(EndEffector::operational_space(&site).tracks_rotation(false).stiffness(25.0));
    let (link, stride) = (site.body.unwrap(), vec3(-0.3, 0.2, 0.0));
    for mut run in key_runs(&scene) {
        run.sim.set_joint_position(.., .., ANGLES).unwrap();
        run.sim.set_effector_pose(.., 0, (tip(ANGLES) + stride, Quat::IDENTITY)).unwrap();
        for time in [0.3f32, 0.6, 0.9, 1.2] {
            let share = 1.0 - (1.0 + 5.0 * time) * (-5.0 * time).exp();
            assert_near_vector(time, run.seconds(0.3).of(link).position, tip(ANGLES) + share * stride, 0.004);
        }
    }
}

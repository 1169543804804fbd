//! Rotors in trees, which turn by up to many radians in a substep.

use crate::prelude::*;

const MASS: f32 = 0.6;
/// A disc's, about its axle.
const MOMENT: f32 = 0.003;
const ARM: f32 = 0.1;

/// Its axle is X.
fn disc(position: Vec3) -> Body {
    Body::dynamic().position(position).mass(MASS).inertia(Mat3::from_diagonal(MOMENT * vec3(1.0, 0.5, 0.5)))
}

fn spinning(joint: Joint, spin: f32) -> Joint {
    joint.axis(0, JointAxis::new().start_velocity(spin)).articulated(true)
}

#[test]
fn a_gyroscope_on_a_ball_or_in_gimbals_precesses_and_keeps_level() {
    let mut scene = Scene::new();
    let [on_ball, in_gimbals] = [(); 2].map(|()| scene.add_body(disc(ARM * Vec3::X)));
    let ball = scene.add_joint(Joint::spherical(None, on_ball).child_anchor(-ARM * Vec3::X).articulated(true));
    let [outer, inner] = [(); 2].map(|()| scene.add_body(lump(Vec3::ZERO, 0.01, 1e-6)));
    scene.add_joint(Joint::revolute(None, outer, Vec3::Y).articulated(true));
    scene.add_joint(Joint::revolute(outer, inner, Vec3::Z).articulated(true));
    let axle = scene.add_joint(Joint::revolute(inner, in_gimbals, Vec3::X).articulated(true));
    let spins = [[150.0, 150.0], [-310.0, 700.0], [600.0, -3000.0]];
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, spins.len());
        run.sim.set_joint_velocity(.., [ball.axis(0), axle.axis(0)], spins.as_flattened()).unwrap();
        run.sim.observe(Observation::JointForces).unwrap();
        let (mut readings, mut borne) = (Vec::new(), [0.0; 3]);
        for _ in 0..120 {
            readings.push(run.steps(1));
            let forces = run.sim.query(.., &Query::joint_forces(ball)).unwrap();
            borne.iter_mut().zip(forces.values()).for_each(|(mean, own)| *mean += own.force.y / 120.0);
        }
        borne.into_iter().for_each(|mean| assert_near("weight", mean, MASS * G, 0.01 * MASS * G));
        for (env, (rotor, spin)) in
            (0..).zip(spins).flat_map(|(env, own)| [(env, (on_ball, own[0])), (env, (in_gimbals, own[1]))])
        {
            let (last, rate) = (readings[119].at(env, rotor), MASS * G * ARM / (MOMENT * spin));
            assert_near(("precession", spin), (-last.position.z).atan2(last.position.x) / (2.0 * rate), 1.0, 0.02);
            assert_near(("spin", spin), last.angular_velocity.length() / spin.abs(), 1.0, 0.002);
            // Let go from rest, it nods by twice the angle at which its precession balances.
            let nod = 2.0 * rate * (0.5 * MOMENT + MASS * ARM * ARM) / (MOMENT * spin);
            let dip = readings.iter().map(|state| -state.at(env, rotor).position.y / ARM).fold(0.0, f32::max);
            assert_near(("dip", spin), dip, nod, 0.05 * nod + 0.005);
        }
    }
}

/// Both bodies are symmetric about the axle, so the spins along it and the spin across it are all constant.
#[test]
fn a_body_with_a_flywheel_keeps_its_wobble_and_the_wheel_its_speed() {
    let mut scene = weightless();
    let cases = [(50.0, 0.0), (500.0, 0.0), (3000.0, 0.0), (200.0, 10.0), (500.0, 1.0), (3000.0, -1.0), (-2000.0, 7.0)];
    let pairs = cases.map(|(spin, roll)| {
        let hull = scene.add_body(lump(Vec3::ZERO, 1.0, 0.002).angular_velocity(vec3(roll, 1.0, 0.0)));
        let wheel = scene.add_body(disc(Vec3::ZERO));
        (hull, scene.add_joint(spinning(Joint::revolute(hull, wheel, Vec3::X), spin)))
    });
    for mut run in key_runs(&scene) {
        let state = run.seconds(length(3.0, 10.0));
        for ((spin, roll), (hull, axle)) in cases.into_iter().zip(pairs) {
            let own = state.of(hull).rotation.inverse() * state.of(hull).angular_velocity;
            assert_near(("wobble", spin, roll), own.with_x(0.0).length(), 1.0, 0.01);
            assert_near(("roll", spin, roll), own.x, roll, 0.05);
            assert_near(("spin", spin, roll), run.axis(axle).velocity / spin, 1.0, 0.002);
        }
    }
}

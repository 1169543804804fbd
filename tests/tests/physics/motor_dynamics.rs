//! A motor's delay, filter, integration and torque-speed curve, against their closed forms.

use crate::prelude::*;

const STEP: f32 = 0.005;

/// Sliders of 2 kg, each with one of the motors: in a tree, on a free-form joint, and in MuJoCo's model with two integrators.
fn sliders(motors: &[Motor]) -> [Scene; 4] {
    let [implicit, explicit] = [Integrator::Implicit, Integrator::Euler]
        .map(|own| soft_scene(FrictionCone::Pyramidal).settings.integrator(own));
    [(Settings::default(), true), (Settings::default(), false), (implicit, true), (explicit, true)].map(
        |(settings, articulated)| {
            let mut scene = Scene::with_settings(settings.gravity(Vec3::ZERO).time_step(STEP));
            for (place, &motor) in motors.iter().enumerate() {
                let load = scene.add_body(lump(place as f32 * Vec3::Z, 2.0, 1.0));
                scene.add_joint(Joint::prismatic(None, load, Vec3::X).motor(motor).articulated(articulated));
            }
            assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
            scene
        },
    )
}

fn with(change: impl Fn(MotorDynamics) -> MotorDynamics) -> Motor {
    Motor::default().dynamics(change(MotorDynamics::default()))
}

#[test]
fn a_command_arrives_after_its_delay_and_follows_its_filter() {
    let delays = [0.0, STEP, 0.0123, 30.0 * STEP];
    let lags = [0.02, 0.3];
    let motors = [
        &delays.map(|delay| with(|own| own.delay(delay)))[..],
        &lags.map(|lag| with(|own| own.delay(0.01).filter_time(lag))),
    ]
    .concat();
    for mut run in sliders(&motors).iter().flat_map(key_runs) {
        // The second pulse goes round the ring of commands.
        for _ in 0..2 {
            run.sim.set_motor_effort(.., .., 6.0).unwrap();
            let before = run.axes(..);
            for time in [0.1, 0.2] {
                run.seconds(0.1);
                let now = run.axes(..);
                for (at, delay) in delays.into_iter().enumerate() {
                    let gained = now[at].velocity - before[at].velocity;
                    assert_near("the speed after a delay", gained, 3.0 * (time - delay).max(0.0), 1e-4);
                }
                for (now, lag) in now[delays.len()..].iter().zip(lags) {
                    let expected = 6.0 * (1.0 - (-(time - 0.01 - STEP) / lag).exp());
                    assert_near("the effort after a filter", now.effort, expected, 1e-3);
                }
            }
            run.sim.set_motor_effort(.., .., 0.0).unwrap();
            run.seconds(3.0);
        }
    }
}

#[test]
fn an_integrated_velocity_moves_the_target_as_far_as_its_limits() {
    let dynamics = MotorDynamics::default().integration(2.0).target_limits(-0.1, 0.5);
    for mut run in sliders(&[Motor::position(0.1, 5000.0, 200.0).dynamics(dynamics)]).iter().flat_map(key_runs) {
        for (velocity, seconds, position) in [(0.1, 1.0, 0.3), (1.0, 1.0, 0.5), (-0.1, 0.5, 0.4), (-3.0, 0.5, -0.1)] {
            run.sim.set_target_velocity(.., .., velocity).unwrap();
            run.seconds(seconds);
            run.sim.set_target_velocity(.., .., 0.0).unwrap();
            run.seconds(0.4);
            assert_near("the position", run.axes(..)[0].position, position, 1e-3);
        }
    }
}

#[test]
fn a_motor_gathers_speed_along_its_curve() {
    let curve = |stall, speed| with(|own| own.stall_effort(stall).no_load_speed(speed));
    // The last two would reach their speed within a fraction of a step.
    let motors = [curve(10.0, 2.0), curve(10.0, 2.0).max_effort(4.0), curve(1e4, 2.0), curve(1e4, 0.1)];
    for mut run in sliders(&motors).iter().flat_map(key_runs) {
        for sign in [1.0, -1.0] {
            run.sim.reset(..).unwrap();
            run.sim.set_motor_effort(.., .., sign * 1e5).unwrap();
            run.seconds(0.4);
            let speeds = Vec::from_iter(run.axes(..).iter().map(|axis| sign * axis.velocity));
            assert_near("the speed after one time constant", speeds[0], 2.0 * (1.0 - (-1f32).exp()), 0.01);
            assert_near("the speed under max_effort", speeds[1], 0.8, 1e-3);
            assert_near("a strong motor's speed", speeds[2], 2.0, 1e-3);
            assert_near("a strong, slow motor's speed", speeds[3], 0.1, 1e-3);
            run.seconds(4.0);
            assert_near("the speed with no load", sign * run.axes(..)[1].velocity, 2.0, 1e-3);
        }
    }
}

/// The motor asks for less than the curve gives at rest, and for more than it gives at the speed that one step would bring.
#[test]
fn a_light_load_does_not_overshoot_the_speed_at_which_its_motor_gives_out() {
    let dynamics = MotorDynamics::default().stall_effort(1e4).no_load_speed(2.0);
    let motors =
        [Motor::effort(5e3), Motor::position(-10.0, 500.0, 1.0), Motor::position(0.01, 2e4, 300.0), Motor::effort(1.0)];
    for mut run in sliders(&motors.map(|motor| motor.dynamics(dynamics))).iter().flat_map(key_runs) {
        for _ in 0..40 {
            run.steps(1);
            assert!(run.axes(..).iter().all(|axis| axis.velocity.abs() < 2.02), "{:?}", run.axes(..));
        }
        let axes = run.axes(..);
        assert_near("the speed under an effort", axes[0].velocity, 2.0, 1e-3);
        assert_near("the speed of a servo that is far off", axes[1].velocity, -2.0, 1e-3);
        assert_near("a stiff servo's position", axes[2].position, 0.01, 1e-5);
        assert_near("the speed under a slight effort", axes[3].velocity, 0.1, 1e-5);
    }
}

#[test]
fn each_environment_has_its_own_delay_and_starts_from_its_keyframes_commands() {
    for mut scene in sliders(&[Motor::default()]) {
        let axis = scene.axes().next().unwrap();
        scene.set_keyframe("pushed", Keyframe::new().command(axis, ActuatorKind::Effort, 2.0));
        let mut run = ARRANGEMENTS[0].start_batch(&scene, 3);
        let delays = Query::readings([Reading::of_axes("motor_delay", axis), Reading::of_axes("no_load_speed", axis)]);
        assert_eq!(run.sim.query(0, &delays).unwrap().values(), [0.0, f32::INFINITY]);
        for episode in 0..2 {
            run.sim.reset_to_keyframe(.., "pushed").unwrap();
            if episode == 0 {
                run.sim.set_motor_delay(.., axis, [0.0, 0.02, 0.05]).unwrap();
            }
            run.sim.set_motor_effort(.., axis, -4.0).unwrap();
            run.steps(2);
            let bytes = run.sim.snapshot(..).unwrap().to_bytes().unwrap();
            run.steps(7);
            run.sim.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();
            run.steps(18);
            let speeds = run.sim.query(.., &Query::readings([Reading::joint_velocities(axis)])).unwrap();
            for (&speed, delay) in speeds.values().iter().zip([0.0, 0.02, 0.05]) {
                assert_near("the speed", speed, delay - 2.0 * (0.1 - delay), 1e-5);
            }
        }
        assert_eq!(run.sim.query(2, &delays).unwrap().values(), [0.05, f32::INFINITY]);
        assert_refused(run.sim.set_motor_delay(1, axis, 0.2), "delay is 0.2");
        run.sim.set_time_step(2, 0.001).unwrap();
        run.sim.step(1).unwrap();
        assert_eq!(Vec::from_iter(run.sim.read().unwrap().faults()), [(2, Fault::InvalidInput)]);
    }
}

#[test]
fn a_delayed_command_wakes_a_sleeper_and_outlasts_a_stall() {
    let mut scene = heap(12);
    scene.settings.sleep = Sleep::on();
    let wheel = scene.add_body(lump(vec3(9.0, 1.0, 0.0), 1.0, 0.5));
    let motor = with(|own| own.delay(0.4).filter_time(0.05));
    let axle = scene.add_joint(Joint::revolute(None, wheel, Vec3::Z).motor(motor).articulated(true));
    let [tight, roomy] = [1, 200].map(|slots| {
        let mut sim = ARRANGEMENTS[2].builder(&scene, 1).contact_capacity(slots).build(gpu()).unwrap();
        sim.set_motor_effort(.., axle, 1.0).unwrap();
        sim.step(60).unwrap();
        sim.read().unwrap()
    });
    assert_eq!(bits(&tight, 0), bits(&roomy, 0));
    // The filter's steps lag by half of one more.
    assert_near("the spin", tight.body(0, wheel).unwrap().angular_velocity.z, 2.0 * (0.55 - 1.0 / 120.0), 5e-3);
}

#[test]
fn dynamics_that_could_not_act_are_refused() {
    let own = MotorDynamics::default();
    for (dynamics, cause) in [
        (own.delay(0.6), "at most 30 steps"),
        (own.no_load_speed(3.0), "needs a stall_effort"),
        (own.integration(1.0), "needs a stiffness"),
        (own.target_limits(0.0, 1.0), "need an integration"),
    ] {
        let mut scene = Scene::new();
        let wheel = scene.add_body(lump(Vec3::ZERO, 1.0, 1.0));
        scene.add_joint(Joint::revolute(None, wheel, Vec3::Z).motor(Motor::default().dynamics(dynamics)));
        assert_refused(Simulation::new(gpu(), &scene, 1), cause);
    }
    let scene = sliders(&[Motor::default()]).into_iter().next().unwrap();
    let (mut sim, axis) = (Simulation::new(gpu(), &scene, 1).unwrap(), scene.axes().next().unwrap());
    assert_refused(sim.set_no_load_speed(.., axis, 3.0), "max_effort is inf; a no-load speed needs a stall_effort");
    sim.set_stall_effort(.., axis, 2.0).and_then(|()| sim.set_no_load_speed(.., axis, 3.0)).unwrap();
}

//! Sleep in MuJoCo's contact model.

use crate::prelude::*;

#[test]
fn islands_sleep_with_their_forces_and_wake_for_a_blow_a_target_or_a_lost_support() {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    scene.settings.sleep = Sleep::on();
    scene.add_collider(Collider::plane());
    let [below, above] = [0.1, 0.3].map(|y| scene.add_body(body_at(y * Vec3::Y, cube(0.1)).mass(1.0)));
    let floating = |x| body_at(vec3(x, 2.0, 0.0), Collider::ball(0.1)).mass(1.0).gravity_scale(0.0);
    let [cue, struck] = [0.0, 0.5].map(|x| scene.add_body(floating(x)));
    let arm = scene.add_body(lump(Vec3::Z, 1.0, 0.01));
    let servo = Joint::revolute(None, arm, Vec3::Y).motor(Motor::position(0.0, 4.0, 0.4));
    let servo = scene.add_joint(servo.articulated(true));
    let all = [below, above, cue, struck, arm];
    for arrangement in key_arrangements() {
        let outcomes = length(vec![None], vec![None, Some(1)]).into_iter().map(|room| {
            let builder = arrangement.builder(&scene, 4).observe(Observation::Contacts);
            let mut sim = room.into_iter().fold(builder, |own, room| own.contact_capacity(room)).build(gpu()).unwrap();
            let after = |sim: &mut Simulation, steps| sim.step(steps).and_then(|()| sim.read()).map(Moment).unwrap();
            let asleep = after(&mut sim, 500);
            assert_eq!(asleep.letters(0, &all), "sssss");
            let borne = sim.query(0, &Query::contact_forces(above)).unwrap().values()[0];
            assert_near_vector("the force on a sleeper", borne, G * Vec3::Y, 0.02 * G);

            sim.set_linear_velocity(1, cue, 3.0 * Vec3::X).unwrap();
            sim.set_target_position(2, servo, 1.0).unwrap();
            sim.set_enabled(3, below, false).unwrap();
            let state = after(&mut sim, 75);
            assert_eq!([0, 1, 2, 3].map(|env| state.letters(env, &[above, struck, arm])), ["sss", "sws", "ssw", "wss"]);
            assert!(bits(&state.0, 0) == bits(&asleep.0, 0) && state.at(1, above) == asleep.at(1, above));
            let momentum = state.at(1, cue).linear_velocity + state.at(1, struck).linear_velocity;
            assert_near_vector("momentum", momentum, 3.0 * Vec3::X, 1e-3);
            assert_near("fall", state.at(3, above).linear_velocity.y, -0.15 * G, 0.02);

            let state = after(&mut sim, 600);
            assert_eq!([2, 3].map(|env| state.letters(env, &[above, arm])), ["ss", "ss"]);
            assert_near("arm", state.at(2, arm).rotation.to_scaled_axis().y, 1.0, 0.01);
            assert_eq!(state.0.status(0).unwrap().steps, 1175);
            sim.set_solref(0, .., [0.05, 1.0]).unwrap();
            assert_eq!(after(&mut sim, 1).letters(0, &[above]), "w");
            Vec::from_iter((0..4).map(|env| bits(&state.0, env)))
        });
        let outcomes = Vec::from_iter(outcomes);
        assert!(outcomes.iter().all(|own| *own == outcomes[0]));
    }
}

use crate::prelude::*;

#[test]
fn a_reset_environment_is_a_new_one_and_the_others_never_notice() {
    let scene = heap(14);
    for arrangement in ARRANGEMENTS {
        let [mut run, mut undisturbed] = [(); 2].map(|()| arrangement.start_varied(&scene, 11, kick));
        let start = undisturbed.steps(0).0;
        let [young, old] = [45, 37].map(|steps| undisturbed.steps(steps).0);
        let chosen = [1, 4, 7, 10];
        run.sim.set_force(chosen, .., Vec3::splat(300.0)).unwrap();
        run.sim.set_enabled(chosen, nth_body(&scene, 2), false).unwrap();
        run.sim.step(37).unwrap();
        run.sim.reset([10, 1]).unwrap();
        run.sim.reset(Vec::from_iter((0..11).map(|env| env == 4))).unwrap();
        run.sim.reset(&upload(&Vec::from_iter((0..11).map(|env| if env == 7 { 5u32 } else { 0 })))).unwrap();
        let [at_once, later] = [0, 45].map(|steps| run.steps(steps).0);
        for env in 0..11 {
            let expected = if chosen.contains(&env) { &young } else { &old };
            assert_eq!(bits(&at_once, env) == bits(&start, env), chosen.contains(&env));
            assert!(bits(&later, env) == bits(expected, env), "environment {env}");
            assert_eq!(later.status(env).unwrap(), expected.status(env).unwrap());
        }
    }
}

#[test]
fn a_reset_to_mid_air_reads_no_force_at_once() {
    let mut scene = catalogue::pyramid(2);
    let lifted =
        |(body, described): (_, &Body)| (body, BodyState::of(described).position(described.position * 2.0 + Vec3::Y));
    let (bodies, states): (Vec<_>, Vec<_>) = scene.bodies().map(lifted).unzip();
    let keyframe = bodies.iter().zip(&states).fold(Keyframe::new(), |frame, (&body, &state)| frame.body(body, state));
    scene.set_keyframe("lifted", keyframe);
    for arrangement in ARRANGEMENTS {
        let mut run = arrangement.start_batch(&scene, 8);
        run.sim.observe(Observation::Contacts).unwrap();
        run.sim.step(30).unwrap();
        run.sim.reset_to_keyframe(2, "lifted").unwrap();
        run.sim.reset_to(5, &bodies, &states).unwrap();
        let forces = run.sim.query(.., &Query::contact_forces(..)).unwrap();
        for env in 0..8 {
            assert_eq!(forces.env(env).unwrap() == [Vec3::ZERO; 3], [2, 5].contains(&env));
        }
        let after = run.steps(200).0;
        let stayed = arrangement.start(&scene).steps(230).0;
        let dropped = arrangement.start_varied(&scene, 1, |_, body, state| *state = states[body.index()]).steps(200).0;
        for env in 0..8 {
            assert!(
                bits(&after, env) == bits(if [2, 5].contains(&env) { &dropped } else { &stayed }, 0),
                "environment {env}"
            );
        }
        run.sim.reset(2).unwrap();
        assert_eq!(run.steps(0).at(2, bodies[0]).position.y, 0.5);
    }
}

//! A write that could have no effect is refused.

use crate::prelude::*;

const NONE: &str = "the number of items that it reaches is 0";

#[test]
fn a_choice_of_all_items_must_hold_one_that_the_call_suits() {
    let mut balls = Scene::new();
    balls.add_body(Body::kinematic().name("buoy").collider(Collider::ball(0.5).name("skin")));
    let sim = &mut ARRANGEMENTS[0].start_batch(&balls, 2).sim;
    for (outcome, reason) in [
        (sim.set_half_extents(.., .., Vec3::ONE), "has half extents (collider \"skin\": shape is ball)"),
        (sim.set_half_height(.., .., 1.0), "has a half height"),
        (sim.set_force(.., .., Vec3::X), "only a dynamic body can be pushed"),
        (sim.set_force(.., .., &upload(&[Vec3::X; 2])), "only a dynamic body can be pushed"),
        (sim.set_joint_damping(.., .., 1.0), "the scene has no joint axes"),
        (sim.set_joint_enabled(.., .., false), "the scene has no joints"),
        (sim.set_actions(.., 1.0), "the scene has no actuators"),
        (sim.set_emitter_speed(.., .., 1.0), "the scene has no particle sets"),
        (sim.set_particle_wind(.., .., Vec3::X), "the scene has no particle systems"),
        (sim.set_friction(.., Vec::<ColliderHandle>::new(), 1.0), "the list of colliders is empty"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(NONE) && message.contains(reason), "{message}");
    }
    // None of these loses a value.
    sim.set_actions(.., Vec::<f32>::new()).unwrap();
    sim.apply_impulse(.., Vec::<BodyHandle>::new(), Vec3::X).unwrap();
    sim.set_half_extents([false; 2], .., Vec3::ONE).unwrap();
    sim.clear_forces(.., ..).and(sim.wake(.., ..)).unwrap();

    let boxes = catalogue::pyramid(2);
    let mut mixed = ARRANGEMENTS[0].builder(&balls, 1).scene(&boxes, 1).build(gpu()).unwrap();
    assert_refused(mixed.set_half_extents(0, .., Vec3::ONE), NONE);
    mixed.set_half_extents(.., .., Vec3::ONE).unwrap();
    assert_near("mass", mixed.query(1, &Query::mass_properties(..)).unwrap().values()[0].mass, 8000.0, 0.01);
}

#[test]
fn a_target_needs_a_gain_from_the_scene_or_from_a_call() {
    let mut scene = weightless();
    let [wheel, boat] = [0.0, 5.0].map(|x| scene.add_body(lump(x * Vec3::X, 1.0, 1.0)));
    let axle = scene.add_joint(Joint::revolute(None, wheel, Vec3::Z).name("axle"));
    let jet = scene.add_joint(Joint::thruster(boat, Vec3::X, Vec3::ZERO));
    let run = &mut ARRANGEMENTS[0].start_batch(&scene, 2);
    let sim = &mut run.sim;
    assert_refused(sim.set_target_position(.., axle, 1.0), "motor_stiffness is 0; a target position acts only");
    assert_refused(sim.set_target_position(.., .., 1.0), NONE);
    assert_refused(sim.set_target_velocity(.., axle, &upload(&[1f32; 2])), "motor_damping is 0");
    assert_refused(sim.set_rest_position(.., axle, 1.0), "stiffness is 0; a rest position");
    assert_refused(sim.set_motor_stiffness(.., jet, 1.0), "a thruster has no position");
    assert_refused(sim.set_joint_limits(.., jet, (0.0, 1.0)), "a thruster has no position");

    sim.set_motor_stiffness(.., axle, 100.0).and(sim.set_joint_damping(.., axle, 20.0)).unwrap();
    let saved = Snapshot::from_bytes(&sim.snapshot(..).unwrap().to_bytes().unwrap()).unwrap();
    sim.set_target_position(.., .., 1.0).unwrap();
    run.seconds(2.0);
    assert_near("angle", run.axis(axle).position, 1.0, 1e-3);

    let mut revived = Simulation::from_snapshot(gpu(), &saved).unwrap();
    let same_axle = revived.groups()[0].scene().find_joint("axle").unwrap();
    revived.set_target_position(.., same_axle, 1.0).unwrap();
    assert_refused(revived.set_target_velocity(.., same_axle, 1.0), "motor_damping is 0");

    run.sim.replace_joint(axle, Joint::revolute(None, wheel, Vec3::Z)).unwrap();
    assert_refused(run.sim.set_target_position(.., axle, 1.0), "motor_stiffness is 0");
}

#[test]
fn soft_parameters_need_a_constraint_that_uses_them() {
    let mut scene = soft_scene(FrictionCone::Pyramidal);
    let arm = scene.add_body(body_at(Vec3::Y, cube(0.1)));
    scene.add_joint(Joint::revolute(None, arm, Vec3::Z).articulated(true));
    let sim = &mut WIDE.start(&scene).sim;
    assert_refused(sim.set_spinning_friction(.., .., 0.1), "largest condim is 3");
    assert_refused(sim.set_rolling_friction(.., .., 0.1), "at least 6");
    assert_refused(sim.set_joint_solref(.., .., [0.02, 1.0]), "an articulated joint does not give way");
    assert_refused(sim.set_pair_margin(.., .., 0.1), "the scene has no contact pairs");
}

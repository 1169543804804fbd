//! Joints that come, change, break and go while running, and the contacts between their bodies.

use crate::prelude::*;

fn is_on(run: &mut Run, joint: JointHandle) -> Vec<bool> {
    run.sim.query(.., &Query::joints_enabled(joint)).unwrap().values().to_vec()
}

#[test]
fn a_joint_breaks_above_its_strength_and_then_its_bodies_collide() {
    let mut scene = Scene::new();
    let shelf = scene.add_body(Body::fixed().collider(cube(0.5)));
    // They overlap while they are joined.
    let load = scene.add_body(body_at(0.6 * Vec3::Y, cube(0.2)).mass(1.0));
    let weld = scene.add_joint(Joint::fixed(shelf, load).break_force(20.0).break_torque(3.0));
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 4);
        run.sim.set_force(0..2, load, [-9.0 * Vec3::Y, -12.0 * Vec3::Y]).unwrap();
        run.sim.set_torque(2..4, load, [2.8 * Vec3::Y, 3.2 * Vec3::Y]).unwrap();
        run.steps(5);
        run.sim.clear_forces(.., load).unwrap();
        assert_eq!(is_on(&mut run, weld), [true, false, true, false]);
        run.sim.set_joint_enabled(2, weld, false).unwrap();
        let state = run.seconds(1.5);
        (0..4).for_each(|env| assert_near(env, state.at(env, load).position.y, if env == 0 { 0.6 } else { 0.7 }, 2e-3));
        run.sim.reset(1..3).unwrap();
        assert_eq!(is_on(&mut run, weld), [true, true, true, false]);
        assert_near("mended", run.seconds(0.5).at(1, load).position.y, 0.6, 2e-3);
        assert_refused(run.sim.set_joint_position(.., weld.axis(0), 0.0), "the joint has 0");
    }
}

#[test]
fn joints_are_added_changed_and_removed_while_running() {
    let mut scene = Scene::new();
    let weight = scene.add_body(lump(Vec3::ZERO, 1.0, 0.1));
    let below = scene.add_body(lump(Vec3::NEG_Y, 1.0, 0.1));
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 3);
        run.sim.set_linear_velocity(1, [weight, below], Vec3::X).unwrap();
        let caught = run.steps(6);
        let rail = Joint::prismatic(None, weight, Vec3::Y).motor(Motor::position(0.0, 981.0, 60.0));
        let slide = run.sim.add_joint(0..2, rail.clone()).unwrap();
        let weld = run.sim.add_joint(.., Joint::fixed(weight, below)).unwrap();
        let state = run.seconds(1.5);
        for env in 0..2 {
            assert_near_vector(
                env,
                state.at(env, below).position,
                caught.at(env, below).position - 0.02 * Vec3::Y,
                1e-3,
            );
        }
        assert!(state.at(2, weight).position.y < -10.0);

        run.sim.replace_joint(slide, rail.motor(Motor::position(0.5, 981.0, 60.0))).unwrap();
        assert_near("raised", run.seconds(1.5).at(1, weight).position.y - caught.of(weight).position.y, 0.48, 1e-3);
        assert_eq!(is_on(&mut run, slide), [true, true, false]);
        assert_refused(run.sim.set_joint_position(.., slide, 0.0), "articulated is false");

        run.sim.remove_joint(slide).unwrap();
        let reopened = Snapshot::from_bytes(&run.sim.snapshot(..).unwrap().to_bytes().unwrap()).unwrap();
        let mut twin = Simulation::from_snapshot(gpu(), &reopened).unwrap();
        twin.step(30).unwrap();
        let state = run.steps(30);
        assert_eq!(bits(&twin.read().unwrap(), 1), bits(&state.0, 1));
        assert_near("falling", state.of(below).linear_velocity.y, -0.5 * G, 1e-2);

        run.sim.remove_body(below).unwrap();
        assert_refused(run.sim.remove_joint(weld), "its joint was removed");
        assert_refused(run.sim.add_joint(.., Joint::fixed(weight, below)), "child is body 1");
        assert_eq!(run.sim.groups()[0].scene().joints().count(), 0);
    }
}

#[test]
fn a_tree_grows_and_sheds_links_while_running() {
    let mut scene = catalogue::ground();
    let [first, second] = [1.0, 2.0].map(|x| scene.add_body(body_at(vec3(x, 1.0, 0.0), cube(0.1)).mass(1.0)));
    let held = |parent, child| Joint::revolute(parent, child, Vec3::Z).child_anchor(Vec3::NEG_X).articulated(true);
    let stiff = |joint: Joint| joint.motor(Motor::position(0.0, 1e4, 300.0));
    scene.add_joint(stiff(held(None, first)));
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 2);
        assert_near("dropped", run.seconds(1.0).of(second).position.y, 0.1, 2e-3);
        assert_refused(run.sim.add_joint(0, held(Some(first), second)), "add the joint to all");
        let elbow = run.sim.add_joint(.., stiff(held(Some(first), second))).unwrap();
        assert_near("snapped", run.steps(0).of(second).position.y, 1.0, 3e-3);
        assert_refused(run.sim.add_joint(.., held(Some(second), first)), "must form a tree");
        run.seconds(1.0);
        assert_near("shoulder", run.axes(..)[0].effort, 3.0 * G, 0.05);
        run.sim.remove_joint(elbow).unwrap();
        assert_near("dropped again", run.seconds(1.0).of(second).position.y, 0.1, 2e-3);
        assert_near("shoulder", run.axes(..)[0].effort, G, 0.05);
    }
}

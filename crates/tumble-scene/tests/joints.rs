use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::*;

const VERSION_1: &str = include_str!("fixtures/version-1-joints.toml");

#[test]
fn the_fixture_reads_as_its_builders_make_it_and_survives_a_round_trip() {
    let mut finger = Scene::new();
    let tip = finger.add_body(Body::dynamic().name("tip").position(Vec3::Z));
    let knuckle = finger.add_joint(Joint::revolute(None, tip, Vec3::Y).name("knuckle").articulated(true));
    finger.set_keyframe("bent", Keyframe::new().axis(knuckle, 0.5, -1.0));
    let mut hand = Scene::new();
    hand.add_assembly("finger", &finger, Vec3::ZERO, Quat::IDENTITY).unwrap();

    let mut scene = Scene::new();
    let cart = scene.add_body(Body::dynamic().name("cart"));
    let top = scene.add_body(Body::dynamic().position(2.0 * Vec3::Y));
    let left = scene.add_assembly("left", &hand, Vec3::X, Quat::IDENTITY).unwrap();
    let right = scene.add_assembly("right", &hand, Vec3::ZERO, Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)).unwrap();
    let placeholder = scene.add_joint(Joint::fixed(cart, top));
    let first = JointAxis::new().limits(f32::NEG_INFINITY, 3.0).friction(1.0).stiffness(4.0).rest_position(0.5);
    let mast = Joint::six_axis(cart, top, [false, true, false, true, true, true])
        .name("mast")
        .parent_anchor(Vec3::Y)
        .child_anchor(Vec3::NEG_Y)
        .direction(Vec3::Z)
        .second_direction(Vec3::X)
        .rest_rotation(Quat::from_xyzw(0.0, 0.6, 0.0, 0.8))
        .cone(0.5)
        .contacts(true)
        .enabled(false)
        .break_force(100.0)
        .break_torque(50.0);
    let mast = scene.add_joint(mast.axis(0, first.armature(0.25)).damping(2.0));
    *scene.joint_mut(placeholder).unwrap() =
        Joint::coupling([(mast.axis(1), 2.0), (left.joints[0].into(), -1.0)]).limits(0.0, 0.0);
    let mut motor = Motor::position(4.0, 10.0, 3.0).max_effort(70.0);
    (motor.target_velocity, motor.effort) = (5.0, 6.0);
    let rail = Joint::prismatic(None, cart, Vec3::X).articulated(true).start_position(1.0).start_velocity(2.0);
    let rail = scene.add_joint(rail.motor(motor));
    scene.add_joint(Joint::rope(cart, right.bodies[0], 3.0));
    scene.actuators.push(Actuator::position(rail).name("drive").gear(2.0).gain(3.0).offset(0.5).range(-1.0, 1.0));
    scene.imus.push(Imu::on(top).name("top").position(Vec3::Y).rotation(Quat::from_xyzw(1.0, 0.0, 0.0, 0.0)));

    assert_eq!(Scene::from_toml(VERSION_1).unwrap().to_toml().unwrap(), scene.to_toml().unwrap());
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    scene.joint_mut(mast).unwrap().axes[3].damping = 0.0;
    assert_ne!(Scene::from_toml(VERSION_1).unwrap(), scene);
}

#[test]
fn bad_joints_are_refused_by_name() {
    let mut base = Scene::new();
    let [a, b, c] = ["a", "b", "c"].map(|name| base.add_body(Body::dynamic().name(name)));
    let wall = base.add_body(Body::fixed());
    let hinge = |parent, child| Joint::revolute(parent, child, Vec3::Z).articulated(true);
    let first = base.add_joint(hinge(a, b));
    let stranger = Scene::new().add_body(Body::dynamic());
    for (joint, expected) in [
        (hinge(a, stranger), "child is body 0; it is from another scene"),
        (hinge(b, c).limits(1.0, -1.0), "limits is [1.0, -1.0]; the lower must not be above the upper"),
        (hinge(b, c).limits(f32::NAN, 1.0), "limits is [NaN, 1.0]"),
        (hinge(b, c).direction(Vec3::ZERO), "direction is [0.0, 0.0, 0.0]; it must not be zero"),
        (hinge(c, b), "body \"b\" already has another parent"),
        (hinge(c, c), "it is also the parent"),
        (hinge(b, wall), "must be dynamic"),
        (hinge(b, c).break_force(1.0), "an articulated joint cannot break"),
        (hinge(b, c).cone(1.0), "cone is 1.0"),
        (hinge(b, c).axis(1, JointAxis::new()), "the number of axes is 2"),
        (hinge(b, c).motor(Motor::velocity(1.0, -2.0)), "motor.damping is -2.0"),
        (hinge(a, b).parent_anchor(Vec3::X).child_anchor(Vec3::Y), "disagrees with the link's first joint"),
        (Joint::revolute(b, c, Vec3::Z).start_position(1.0), "starts as its bodies do"),
        (Joint::universal(b, c, Vec3::X, Vec3::ONE), "it must be square"),
        (Joint::distance(b, c, 0.0), "its length must be positive"),
        (Joint::rope(b, c, 1.0).articulated(true), "cannot be part of a tree"),
        (Joint::gear(first, first.axis(1), 1.0, 0.0), "axis is 1; joint 0 has 1 axes"),
    ] {
        let mut scene = base.clone();
        scene.add_joint(joint.name("it"));
        let message = scene.validate().unwrap_err().to_string();
        assert!(message.starts_with("joint \"it\": ") && message.contains(expected), "{message}");
    }
    let mut cycle = base.clone();
    cycle.add_joint(hinge(b, c));
    cycle.add_joint(hinge(c, a));
    assert!(cycle.validate().unwrap_err().to_string().contains("is its own ancestor"));
    base.actuators.push(Actuator::position(first));
    assert!(base.validate().unwrap_err().to_string().starts_with("actuator 0: kind is \"position\""));
}

#[test]
fn a_file_names_the_line_of_a_bad_joint() {
    for (old, new, expected) in [
        ("parent = \"cart\"\nchild = 1", "parent = \"kart\"\nchild = 1", "line 34: joint \"mast\": parent is \"kart\""),
        ("[-inf, 3]", "[4, 3]", "line 47: joint \"mast\": axis 0: limits is [4.0, 3.0]"),
        ("max_effort = 70", "max_effort = -1", "line 55: joint 4: motor.max_effort is -1.0"),
        ("copy = \"left\"", "copy = \"right\"", "line 22: assembly \"right\": copy is \"right\""),
        ("gear = 2", "gear = 0", "line 67: actuator \"drive\": gear is 0.0"),
    ] {
        let message = Scene::from_toml(&VERSION_1.replace(old, new)).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    let doubling = |inner, _| format!("assembly = [{{ name = 'a', {inner} }}, {{ name = 'b', copy = 'a' }}]");
    let bomb = (0..30).fold("body = [{}]".into(), doubling);
    assert!(Scene::from_toml(&format!("version = 1\n{bomb}")).unwrap_err().to_string().contains("more than"));
}

#[test]
fn an_assembly_is_copied_moved_and_removed_as_a_unit() {
    let (mut robot, turn) = (catalogue::ant(), Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let torso = robot.find_body("torso").unwrap();
    robot.body_mut(torso).unwrap().linear_velocity = Vec3::X;
    robot.add_joint(Joint::rope(None, torso, 2.0).name("leash"));
    let mut scene = catalogue::pyramid(1);
    scene.add_assembly("herd/first", &robot, Vec3::X, Quat::IDENTITY).unwrap();
    let second = scene.copy_assembly("herd/first", "herd/second", 5.0 * Vec3::X, turn).unwrap();
    scene.transform_assembly("herd", Vec3::Y, Quat::IDENTITY).unwrap();
    assert_eq!(scene.assembly("herd/second").unwrap(), second);
    assert_eq!((scene.assembly("herd").unwrap().bodies.len(), scene.actuators.len()), (18, 16));

    let torso = scene.body(second.bodies[0]).unwrap();
    assert!(
        torso.position.abs_diff_eq(vec3(5.0, 1.75, -1.0), 1e-6) && torso.linear_velocity.abs_diff_eq(Vec3::NEG_Z, 1e-6)
    );
    let leash = scene.joint(scene.find_joint("herd/second/leash").unwrap()).unwrap();
    assert!(
        leash.child == Some(second.bodies[0]) && leash.parent_anchor.unwrap().abs_diff_eq(vec3(5.0, 1.0, -1.0), 1e-6)
    );
    assert!(scene.add_assembly("herd", &robot, Vec3::ZERO, turn).is_err());

    scene.remove_assembly("herd/first").unwrap();
    assert_eq!((scene.bodies().count(), scene.joints().count()), (10, 9));
    assert!(scene.actuators.iter().map(|actuator| actuator.axis.joint).eq(second.joints[..8].iter().copied()));
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
}

//! Joints, their actuators, and the tree that they must form.

use super::folder::*;
use tumble_import::{Drive, Importer};
use tumble_scene::glam::{Vec3, vec3};
use tumble_scene::{ActuatorKind, JointKind, Scene};

const FREE: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

fn pair(kind: &str, inner: &str) -> String {
    robot(&[&unit_link("a"), &unit_link("b"), &joint(kind, "a", "b", inner)])
}

#[test]
fn every_type_has_its_axes() {
    let inner = "<axis xyz='0 0 2'/><limit lower='-1' upper='2' effort='7'/><dynamics damping='3' friction='4'/>";
    for (kind, name, limits) in
        [("revolute", "revolute", [-1., 2.]), ("continuous", "revolute", FREE), ("prismatic", "prismatic", [-1., 2.])]
    {
        let built = scene(&pair(kind, inner));
        let (joint, axis) = (joint_of(&built, "b"), joint_of(&built, "b").axes[0]);
        assert_eq!((joint.kind.name(), joint.direction, joint.articulated), (name, Vec3::Z, true));
        assert_eq!((axis.limits, axis.damping, axis.friction, axis.motor.max_effort), (limits, 3.0, 4.0, 7.0));
    }
    assert_eq!(joint_of(&scene(&pair("continuous", "")), "b").direction, Vec3::X);
    assert_eq!(joint_of(&scene(&pair("spherical", "")), "b").kind, JointKind::Spherical);
    let planar = scene(&pair("planar", "<axis xyz='0 0 1'/>"));
    let planar = joint_of(&planar, "b");
    assert_eq!(planar.kind.free(), Some([false, true, true, true, false, false]));
    assert!((planar.basis() * vec3(1., 2., 3.)).abs_diff_eq(vec3(2., 3., 1.), 1e-6));
    let floating = scene(&pair("floating", "<origin xyz='1 2 3'/>"));
    assert_eq!((floating.joints().count(), floating.bodies().last().unwrap().1.position), (0, vec3(1., 2., 3.)));
}

#[test]
fn a_joint_below_a_merged_link_keeps_its_place() {
    let arm = scene(ARM);
    let names = Vec::from_iter(arm.bodies().map(|(_, body)| body.name.as_deref().unwrap()));
    assert_eq!(names, ["pedestal", "upper_arm", "flange", "left_finger", "right_finger"]);
    let (left, finger) = (joint_of(&arm, "left"), arm.body(arm.find_body("left_finger").unwrap()).unwrap());
    assert!(
        left.parent == arm.find_body("flange") && left.parent_anchor.unwrap().abs_diff_eq(vec3(0.07, 0.01, 0.), 1e-6)
    );
    assert!(finger.position.abs_diff_eq(vec3(0.37, 0.01, 0.5), 1e-6));
    assert_eq!(Scene::from_toml(&arm.to_toml().unwrap()).unwrap(), arm);
}

#[test]
fn each_drive_takes_its_range_from_the_limits_and_skips_followers() {
    for (drive, kind, range) in [
        (Drive::Effort, ActuatorKind::Effort, [-40., 40.]),
        (Drive::Velocity { damping: 2.0 }, ActuatorKind::Velocity, [-3., 3.]),
        (Drive::Position { stiffness: 9.0, damping: 2.0 }, ActuatorKind::Position, [-1.5, 1.2]),
    ] {
        let arm = load_with(Importer::new().drive(drive), ARM).unwrap().scene;
        let names = Vec::from_iter(arm.actuators.iter().map(|actuator| actuator.name.as_deref().unwrap()));
        assert_eq!(
            (names, arm.actuators[0].kind, arm.actuators[0].range),
            (vec!["shoulder", "wrist", "left"], kind, range)
        );
        assert_eq!(joint_of(&arm, "shoulder").axes[0].motor.max_effort, 40.0);
    }
    assert!(load_with(Importer::new().drive(Drive::None), ARM).unwrap().scene.actuators.is_empty());
}

#[test]
fn followers_start_where_their_leaders_put_them() {
    let follow = |leader, name| {
        joint("continuous", "a", name, &format!("<mimic joint='{leader}' multiplier='2' offset='0.25'/>"))
    };
    let links = ["a", "b", "c", "d"].map(unit_link).concat();
    let chain = scene(&robot(&[&links, &follow("c", "d"), &follow("b", "c"), &joint("continuous", "a", "b", "")]));
    assert_eq!(["b", "c", "d"].map(|name| joint_of(&chain, name).axes[0].start_position), [0.0, 0.25, 0.75]);
    assert_refused(&robot(&[&links, &follow("c", "d"), &follow("b", "c"), &follow("d", "b")]), "form a cycle");
}

#[test]
fn doubtful_limits_draw_warnings() {
    let axis = |inner, warning| joint_of(&warned(&pair("revolute", inner), warning), "b").axes[0];
    assert_eq!(axis("<limit lower='-1' upper='1' effort='0'/>", "effort").motor.max_effort, f32::INFINITY);
    assert_eq!(axis("<limit effort='1'/>", "locked").limits, [0.0; 2]);
    assert_eq!(axis("<limit lower='1' upper='-1'/>", "above its upper").limits, FREE);
    assert_eq!(axis("", "a.xml:4: joint \"b\": it has no <limit>").limits, FREE);
    assert_eq!(axis("<limit lower='-1e16' upper='1e16'/><safety_controller/>", "safety_controller").limits, FREE);
}

#[test]
fn an_error_names_the_line_the_element_and_the_cause() {
    let links = ["a", "b", "c"].map(unit_link).concat();
    let welds = |pairs: &[(&str, &str)]| {
        robot(&[&links, &pairs.iter().map(|(parent, child)| joint("fixed", parent, child, "")).collect::<String>()])
    };
    for (text, cause) in [
        (pair("screw", ""), "a.xml:4: joint \"b\": type is \"screw\""),
        (pair("continuous", "<axis xyz='0 0 0'/>"), "a.xml:4: joint \"b\": its axis must not be zero"),
        (pair("fixed", "<origin xyz='0 0'/>"), "a.xml:4: origin: xyz has 2 numbers; it must have 3"),
        (pair("fixed", "<origin xyz='0 0 nan'/>"), "xyz has \"nan\""),
        (pair("fixed", "<origin xyz='0 0 inf'/>"), "at most 1e9"),
        (pair("continuous", "<dynamics damping='-1'/>"), "damping is -1; it must not be negative"),
        (pair("continuous", "<mimic joint='z'/>"), "mimic: there is no joint named \"z\""),
        (pair("fixed", "<origin xyz='${reach} 0 0'/>"), "a.xml:4: origin: this is a xacro template"),
        (robot(&["<xacro:include filename='leg.xacro'/>"]), "a.xml:2: xacro:include: this is a xacro template"),
        (robot(&[&unit_link("a"), &unit_link("a")]), "a.xml:3: link \"a\": another link has that name"),
        (robot(&[]), "it has no <link>"),
        (welds(&[("a", "b"), ("z", "c")]), "parent: there is no link named \"z\""),
        (welds(&[("a", "b")]), "a robot has one root"),
        (welds(&[("c", "b"), ("b", "c")]), "cycle"),
        (welds(&[("a", "b"), ("a", "c"), ("b", "c")]), "link \"c\" is already the child"),
    ] {
        assert_refused(&text, cause);
    }
}

#[test]
fn a_chain_of_many_links_needs_no_deep_stack() {
    let count = 20_000;
    let step = |index: usize| {
        let (parent, child) = (format!("{}", index - 1), format!("{index}"));
        unit_link(&child) + &joint(["fixed", "continuous"][index % 2], &parent, &child, "")
    };
    let chain = scene(&robot(&[&unit_link("0"), &(1..count).map(step).collect::<String>()]));
    assert_eq!(chain.joints().count(), count / 2);
}

#[test]
fn a_drive_needs_a_joint_and_its_damping_stays_implicit_in_mujocos_model() {
    let folder = tempfile::tempdir().unwrap();
    let load = |text: String| {
        std::fs::write(folder.path().join("robot.urdf"), text).unwrap();
        let importer = Importer::new().contact_model(tumble_scene::ContactModel::Mujoco);
        importer.drive(Drive::Velocity { damping: 30.0 }).load(folder.path().join("robot.urdf"))
    };
    let imported = load(pair("continuous", "<limit effort='1' velocity='-1'/>")).unwrap();
    assert_eq!(imported.scene.settings.integrator, tumble_scene::Integrator::Implicit);
    assert!(imported.warnings[0].message.contains("its velocity limit is negative"));
    assert!(load(pair("fixed", "")).unwrap_err().to_string().contains("the drive has nothing to act on"));
}

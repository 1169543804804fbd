//! `<replicate>` and `<attach>`. The names, orders and poses are those that MuJoCo 4.2 gives.

use crate::{WEIGHT, actuator_names, assert_has, load, load_files, names, try_load};
use tumble_import::Imported;
use tumble_scene::Scene;
use tumble_scene::glam::{Quat, vec3};

const CHILD: &str = "<mujoco model='kid'><compiler angle='radian' meshdir='meshes'/>
    <default><geom friction='0.3'/><default class='k'><joint damping='7'/><geom type='mesh' mesh='wedge'/></default></default>
    <asset><mesh file='wedge.obj'/></asset>
    <worldbody><geom name='floor' type='plane' size='1 1 1'/>
      <frame name='f' pos='0 0 5' childclass='k'><body name='a' pos='1 0 0'><joint name='ja' range='-1 1'/><geom name='ga'/>
        <body name='b' pos='0 1 0'><joint name='jb'/><geom/></body></body></frame>
      <body name='loose' pos='0 0 2'><freejoint/><geom size='.1'/></body></worldbody>
    <contact><pair geom1='floor' geom2='ga'/></contact>
    <actuator><motor name='ma' joint='ja'/><motor name='mb' joint='jb'/></actuator>
    <sensor><jointpos name='s' joint='jb'/></sensor>
    <keyframe><key name='home' qpos='.1 .2 1 2 3 1 0 0 0' ctrl='5 6'/></keyframe></mujoco>";
const WEDGE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn with_child(child: &str, contents: &str) -> Result<Imported, tumble_import::Error> {
    let main = format!("<mujoco><asset><model file='parts/kid.xml'/></asset>{contents}</mujoco>");
    let files = [("main.xml", &*main), ("parts/kid.xml", child), ("parts/meshes/wedge.obj", WEDGE)];
    load_files(&files.map(|(name, text)| (name, text.as_bytes())))
}

fn attaching(contents: &str) -> Scene {
    let imported = with_child(CHILD, contents).unwrap();
    assert_eq!(imported.warnings, []);
    imported.scene
}

fn body_names(scene: &Scene) -> String {
    names(scene.bodies().map(|(_, body)| &body.name))
}

/// A keyframe's positions and commands, each with its joint's name.
fn key(scene: &Scene, name: &str) -> String {
    let keyframe = scene.keyframes().find(|(own, _)| *own == name).unwrap().1;
    let commands = keyframe.commands().map(|(axis, _, value)| (axis, value)).filter(|(_, value)| *value != 0.0);
    let entries = keyframe.axes().map(|(axis, [position, _])| (axis, position)).chain(commands);
    let joint = |axis: tumble_scene::AxisHandle| scene.joint(axis.joint).unwrap().name.clone().unwrap();
    Vec::from_iter(entries.map(|(axis, value)| format!("{}={value}", joint(axis)))).join(" ")
}

#[test]
fn replicas_step_along_the_last_one_and_multiply_its_angles() {
    let scene = load(
        "<worldbody><replicate count='10' offset='1 0 0' euler='10 20 30'><body name='r'/></replicate></worldbody>",
    )
    .scene;
    let fourth = scene.bodies().nth(3).unwrap().1;
    assert_eq!(fourth.name.as_deref(), Some("r03"));
    assert!(fourth.position.abs_diff_eq(vec3(2.197, 1.468, -0.211), 1e-3));
    assert!(fourth.rotation.abs_diff_eq(Quat::from_xyzw(0.5, 0.183, 0.683, 0.5), 1e-3));
}

#[test]
fn what_refers_to_a_replicated_part_is_replicated_after_the_rest() {
    let scene = load(&format!(
        "<worldbody><geom name='floor' size='1'/><body name='own'><joint name='o'/>{WEIGHT}</body>
           <replicate count='2' offset='0 1 0'><replicate count='2' sep='-' offset='1 0 0'>
             <body name='r'><joint name='j'/><geom name='g' size='.1'/></body></replicate></replicate></worldbody>
         <contact><pair geom1='floor' geom2='g'/></contact>
         <tendon><fixed name='t'><joint joint='j' coef='1'/><joint joint='o' coef='1'/></fixed></tendon>
         <actuator><motor name='m' tendon='t'/><motor name='mo' joint='o'/><motor name='one' joint='j-11'/></actuator>
         <sensor><actuatorfrc name='f' actuator='m'/></sensor><keyframe><key name='k' qpos='1 2 3 4 5'/></keyframe>"
    ))
    .scene;
    assert_eq!(body_names(&scene), "own r-00 r-10 r-01 r-11");
    assert_eq!(actuator_names(&scene), "mo one m-00 m-10 m-01 m-11");
    assert_eq!(names(scene.sensors.iter().map(|sensor| &sensor.name)), "f-00 f-10 f-01 f-11");
    assert_eq!(scene.contact_pairs.len(), 4);
    assert_eq!(key(&scene, "k"), "o=1 j-00=2 j-10=3 j-01=4 j-11=5");
}

#[test]
fn an_attached_model_keeps_its_own_units_classes_assets_and_keyframes() {
    let scene = attaching(&format!(
        "<default><joint damping='1'/></default><worldbody><frame pos='10 0 0'><attach model='kid' prefix='x_'/></frame>
           <body name='own'><joint name='o' class='x_k'/>{WEIGHT}<geom type='mesh' mesh='x_wedge'/></body></worldbody>
         <actuator><motor name='mo' joint='o'/></actuator><keyframe><key name='mine' qpos='9' ctrl='8'/></keyframe>"
    ));
    assert_eq!((&*body_names(&scene), &*actuator_names(&scene)), ("x_a x_b x_loose own", "mo x_ma x_mb"));
    assert_eq!(scene.bodies().next().unwrap().1.position, vec3(11.0, 0.0, 5.0));
    assert!(scene.joints().all(|(_, joint)| joint.axes[0].damping == 7.0));
    assert_eq!(scene.joints().next().unwrap().1.axes[0].limits, [-1.0, 1.0]);
    assert_eq!((scene.contact_pairs.len(), scene.colliders().filter(|(.., own)| own.friction == 0.3).count()), (1, 4));
    assert_eq!(key(&scene, "x_home"), "x_ja=0.1 x_jb=0.2 x_ja=5 x_jb=6");
    assert_eq!(key(&scene, "mine"), "x_ja=9 o=8");
}

#[test]
fn a_part_is_attached_with_its_own_users_only() {
    let scene = attaching(
        "<worldbody><attach model='kid' body='b' prefix='y_'/><attach model='kid' frame='f' prefix='z_'/>
           <replicate count='2' offset='3 0 0'><attach model='kid' body='a' prefix='r_'/></replicate>
           <frame pos='0 0 1'><attach body='y_b' prefix='again_'/></frame></worldbody>",
    );
    assert_eq!(body_names(&scene), "y_b z_a z_b r_a0 r_b0 r_a1 r_b1 again_y_b");
    assert_eq!(actuator_names(&scene), "y_mb z_ma z_mb r_ma0 r_mb0 r_ma1 r_mb1 again_y_mb");
    let positions = Vec::from_iter(scene.bodies().map(|(_, body)| body.position));
    assert_eq!(
        [0, 1, 5, 7].map(|index| positions[index].to_array()),
        [[0., 1., 0.], [1., 0., 5.], [4., 0., 0.], [0., 1., 1.]]
    );
    assert!(scene.contact_pairs.is_empty() && scene.joints().all(|(_, joint)| joint.axes[0].damping == 7.0));
    assert_eq!(key(&scene, "y_home"), "y_jb=0.2 y_jb=6");
    assert_eq!(key(&scene, "r_home"), "r_ja0=0.1 r_jb0=0.2 r_ja0=5 r_jb0=6");
}

#[test]
fn an_attached_models_options_follow_the_conflict_policy() {
    let child = "<mujoco model='kid'><option timestep='0.001' gravity='0 0 -1'/><worldbody/></mujoco>";
    let with = |own| with_child(child, &format!("{own}<worldbody><attach model='kid' prefix=''/></worldbody>"));
    let kept = with("<option gravity='0 0 -1.0'/>").unwrap();
    assert_eq!((kept.scene.settings.time_step, kept.warnings.len()), (0.002, 1));
    assert_has(&kept.warnings[0], "timestep is 0.001, but the model that attaches this one has 0.002");
    let merged = with("<compiler conflict='merge'/><option timestep='0.004'/>").unwrap().scene.settings;
    assert_eq!((merged.time_step, merged.gravity), (0.001, Some(vec3(0.0, 0.0, -1.0))));
    assert_has(with("<compiler conflict='error'/><option timestep='0.004'/>").unwrap_err(), "timestep is 0.001");
}

#[test]
fn floods_and_cycles_of_copies_are_refused() {
    let nested = format!("{}<site/>{}", "<replicate count='1000'>".repeat(40), "</replicate>".repeat(40));
    let doubling = (0..40).map(|level| {
        format!(
            "<frame name='{level}'><attach frame='{0}' prefix='a'/><attach frame='{0}' prefix='b'/></frame>",
            level - 1
        )
    });
    for flood in [nested, format!("<frame name='-1'><site/></frame>{}", String::from_iter(doubling))] {
        assert_has(
            try_load(&format!("<worldbody>{flood}</worldbody>")).unwrap_err(),
            "may copy at most 1000000 elements",
        );
    }
    assert_has(with_child("<mujoco><asset><model file='../main.xml'/></asset></mujoco>", "").unwrap_err(), "a cycle");
}

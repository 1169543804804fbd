//! Joints, constraints, actuators and keyframes.

use crate::{WEIGHT, load};
use std::f32::consts::FRAC_PI_2;
use tumble_import::Coordinate;
use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::{BodyKind, JointKind};

#[test]
fn both_spellings_of_a_free_joint_give_six_degrees_of_freedom() {
    for joint in ["<freejoint/>", "<joint type='free'/>"] {
        let imported = load(&format!("<worldbody><body>{joint}{WEIGHT}</body></worldbody>"));
        let (handle, body) = imported.scene.bodies().next().unwrap();
        assert_eq!((body.kind, imported.scene.joints().count()), (BodyKind::Dynamic, 0));
        assert_eq!(imported.coordinates, [Coordinate::Free(handle)]);
        assert_eq!((imported.coordinates[0].positions(), imported.coordinates[0].velocities()), (7, 6));
        assert_eq!((imported.scene.colliders().count(), imported.scene.settings.gravity), (1, Some(-9.81 * Vec3::Z)));
    }
}

#[test]
fn only_the_long_spelling_of_a_free_joint_takes_defaults() {
    for (joint, damped) in [("<freejoint/>", 0), ("<joint type='free'/>", 6)] {
        let model =
            format!("<default><joint damping='2'/></default><worldbody><body>{joint}{WEIGHT}</body></worldbody>");
        let scene = load(&model).scene;
        assert_eq!(
            scene.joints().flat_map(|(_, joint)| &joint.axes).filter(|axis| axis.damping == 2.0).count(),
            damped
        );
    }
}

#[test]
fn limits_and_keyframes_count_from_the_reference() {
    let imported = load(&format!(
        "<worldbody><body mocap='true'/><body><joint ref='90' range='0 270' margin='.1'/>{WEIGHT}</body></worldbody>
         <keyframe><key qpos='2' qvel='3' mpos='1 2 3'/></keyframe>"
    ));
    let [Coordinate::Axis(axis)] = imported.coordinates[..] else { panic!() };
    let own = imported.scene.joint(axis.joint).unwrap().axes[0];
    let ([lower, upper], reference) = (own.limits, own.reference);
    assert!(vec3(reference, lower - 0.1, upper + 0.1).abs_diff_eq(FRAC_PI_2 * vec3(1.0, -1.0, 2.0), 1e-6));
    let (name, keyframe) = imported.scene.keyframes().next().unwrap();
    assert_eq!((name, Vec::from_iter(keyframe.axes())), ("0", vec![(axis, [2.0 - FRAC_PI_2, 3.0])]));
    let (mocap, state) = keyframe.bodies().next().unwrap();
    assert_eq!((imported.scene.body(mocap).unwrap().kind, state.position), (BodyKind::Kinematic, vec3(1.0, 2.0, 3.0)));
}

#[test]
fn equalities_hold_what_the_reference_pose_has() {
    let scene = load(&format!(
        "<default><equality active='false'/></default>
         <worldbody>
           <body name='a' pos='1 0 0' euler='0 0 90'><joint name='a'/>{WEIGHT}</body>
           <body name='b' pos='0 2 0'><joint name='b'/>{WEIGHT}</body>
         </worldbody>
         <equality>
           <connect name='pin' body1='b' body2='a' anchor='0 0 3' active='true'/>
           <weld name='weld' body1='a' relpose='1 0 0 0 1 0 0'/>
           <joint name='a' joint1='a' joint2='b' polycoef='.5 2'/>
         </equality>"
    ))
    .scene;
    let [pin, weld, gear] = [2, 3, 4].map(|index| scene.joints().nth(index).unwrap().1);
    assert!(pin.kind == JointKind::Spherical && pin.enabled && pin.contacts && !pin.articulated);
    assert!(
        pin.parent_anchor.unwrap().abs_diff_eq(vec3(2.0, 1.0, 3.0), 1e-6) && pin.child_anchor == Some(3.0 * Vec3::Z)
    );
    assert!(
        weld.kind == JointKind::Fixed && !weld.enabled && weld.parent.is_none() && weld.child_anchor == Some(Vec3::X)
    );
    assert!(weld.rest_rotation.unwrap().angle_between(Quat::from_rotation_x(2.0 * FRAC_PI_2)) < 1e-3);
    let [a, b] = ["a", "b"].map(|name| scene.find_joint(name).unwrap().axis(0));
    assert_eq!((gear.kind.terms(), gear.axes[0].limits, gear.enabled), (&[(a, 1.0), (b, -2.0)][..], [0.5; 2], false));
}

#[test]
fn flags_switch_off_what_they_name() {
    let scene = load(&format!(
        "<option><flag gravity='disable' constraint='disable' spring='disable' actuation='disable'/></option>
         <worldbody><body><joint name='j' range='0 1' frictionloss='1' stiffness='1' damping='3'/>{WEIGHT}</body></worldbody>
         <actuator><position joint='j'/></actuator>"
    ))
    .scene;
    assert_eq!(scene.joints().next().unwrap().1.axes, [tumble_scene::JointAxis::new().damping(3.0)]);
    assert_eq!(
        (scene.colliders().count(), scene.settings.gravity, scene.actuators[0].gain),
        (0, Some(Vec3::ZERO), 0.0)
    );
}

#[test]
fn a_tendon_that_does_nothing_costs_nothing() {
    for (attributes, joints) in [("", 1), ("range='0 1'", 2)] {
        let tendon = format!("<tendon><fixed {attributes}><joint joint='j' coef='2'/></fixed></tendon>");
        let scene = load(&format!("<worldbody><body><joint name='j'/>{WEIGHT}</body></worldbody>{tendon}")).scene;
        assert_eq!(scene.joints().count(), joints);
    }
}

#[test]
fn a_springdamper_follows_the_mass_that_it_moves() {
    let scene = load("<worldbody><body><joint type='slide' springdamper='.1 .5' springref='2'/><geom size='1' mass='3'/></body></worldbody>").scene;
    let axis = scene.joints().next().unwrap().1.axes[0];
    assert_eq!([axis.stiffness, axis.damping, axis.rest_position], [1200.0, 60.0, 2.0]);
}

#[test]
fn a_later_default_section_does_not_reach_earlier_classes() {
    let scene = load(&format!(
        "<default><default class='early'/><joint armature='1'/></default><default><joint damping='2'/><default class='late'/></default>
         <worldbody><body><joint class='early'/><joint class='late'/><joint/>{WEIGHT}</body></worldbody>"
    ))
    .scene;
    let found = scene.joints().map(|(_, joint)| [joint.axes[0].armature, joint.axes[0].damping]);
    assert!(found.eq([[1.0, 0.0], [1.0, 2.0], [1.0, 2.0]]));
}

//! The robot of the benchmark `humanoid`: 13 capsules and 19 driven axes, of a man's size and weight.

use tumble::glam::{Quat, Vec3, vec3};
use tumble::{Actuator, Body, BodyHandle, Collider, ContactModel, Joint, Scene, Settings};

/// A capsule from `from` to `to`, whose frame is at `from`.
fn limb(scene: &mut Scene, from: Vec3, to: Vec3, radius: f32) -> BodyHandle {
    let along = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
    let capsule = Collider::capsule(0.5 * from.distance(to), radius).position(0.5 * (to - from)).rotation(along);
    scene.add_body(Body::dynamic().position(from).collider(capsule.friction(1.0)))
}

/// Each axis gets an actuator with this largest torque.
fn drive(scene: &mut Scene, joint: Joint, [lower, upper]: [f32; 2], torque: f32) {
    let axes = joint.axes.len();
    let joint = scene.add_joint(joint.limits(lower, upper).armature(0.02).damping(2.0).articulated(true));
    scene.actuators.extend((0..axes).map(|axis| Actuator::effort(joint.axis(axis)).gear(torque).range(-1.0, 1.0)));
}

/// It stands on a plane and faces +X. Its limbs collide with each other.
pub fn scene() -> Scene {
    let mut scene = Scene::with_settings(Settings::default().time_step(0.005).contact_model(ContactModel::Mujoco));
    let own = &mut scene;
    own.add_collider(Collider::plane().friction(1.0));
    let pelvis = limb(own, vec3(0.0, 0.95, -0.06), vec3(0.0, 0.95, 0.06), 0.09);
    let belly = limb(own, vec3(0.0, 1.12, 0.0), vec3(0.0, 1.16, 0.0), 0.08);
    let chest = limb(own, vec3(0.0, 1.33, 0.0), vec3(0.0, 1.6, 0.0), 0.11);
    drive(own, Joint::universal(pelvis, belly, Vec3::X, Vec3::Z), [-0.5, 0.5], 40.0);
    drive(own, Joint::revolute(belly, chest, Vec3::Y), [-0.7, 0.7], 40.0);
    for side in [-1.0, 1.0] {
        let [hip, knee, ankle] = [0.86, 0.48, 0.1].map(|height| vec3(0.0, height, 0.1 * side));
        let (thigh, shin) = (limb(own, hip, knee, 0.06), limb(own, knee, ankle, 0.05));
        let foot = limb(own, ankle - 0.05 * Vec3::Y, ankle + vec3(0.16, -0.05, 0.0), 0.04);
        drive(own, Joint::universal(pelvis, thigh, Vec3::X, Vec3::Z), [-0.8, 0.8], 60.0);
        drive(own, Joint::revolute(thigh, shin, Vec3::Z), [-2.4, 0.05], 60.0);
        drive(own, Joint::universal(shin, foot, Vec3::X, Vec3::Z), [-0.6, 0.6], 15.0);
        let [shoulder, elbow, wrist] = [1.46, 1.18, 0.92].map(|height| vec3(0.0, height, 0.22 * side));
        let (arm, forearm) = (limb(own, shoulder, elbow, 0.04), limb(own, elbow, wrist, 0.035));
        drive(own, Joint::universal(chest, arm, Vec3::X, Vec3::Z), [-1.3, 1.3], 15.0);
        drive(own, Joint::revolute(arm, forearm, Vec3::Z), [-0.05, 2.3], 10.0);
    }
    scene
}

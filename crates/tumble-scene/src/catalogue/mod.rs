//! Ready-made scenes, to try things on.
//!
//! ```
//! let pyramid = tumble_scene::catalogue::pyramid(5);
//! assert_eq!(pyramid.bodies().count(), 15);
//! ```

pub(crate) mod fixtures;
mod particles;
mod shapes;

pub use particles::{dam, tank};
pub use shapes::{faceted_ball, terrain, terrain_height};

use crate::{
    Actuator, Body, BodyHandle, Collider, CollisionGroups, CombineRule, Joint, JointHandle, Merge, Motor, Scene,
    Settings,
};
use glam::{Quat, Vec3, vec3};

/// An empty scene on a 400 m slab whose top is at y = 0.
pub fn ground() -> Scene {
    let mut scene = Scene::new();
    scene.add_collider(Collider::cuboid(200.0, 0.5, 200.0).position(vec3(0.0, -0.5, 0.0)));
    scene
}

fn unit_cube(at: Vec3) -> Body {
    Body::dynamic().position(at).collider(Collider::cuboid(0.5, 0.5, 0.5))
}

/// A flat pyramid of unit cubes on the ground, `base` cubes wide.
pub fn pyramid(base: usize) -> Scene {
    let mut scene = ground();
    for row in 0..base {
        for k in 0..base - row {
            scene.add_body(unit_cube(vec3(1.05 * (k as f32 + 0.5 * row as f32), 0.5 + row as f32, 0.0)));
        }
    }
    scene
}

/// Up to ten brick-laid layers of unit cubes, dropped 5 cm onto each other; the lowest is `side` cubes square.
pub fn pile(side: usize) -> Scene {
    let mut scene = ground();
    for layer in 0..side.min(10) {
        let inset = 0.55 * (layer as f32 - side as f32);
        let width = side - layer;
        for cell in 0..width * width {
            let (x, z) = (1.1 * (cell / width) as f32 + inset, 1.1 * (cell % width) as f32 + inset);
            scene.add_body(unit_cube(vec3(x, 0.55 + 1.05 * layer as f32, z)));
        }
    }
    scene
}

/// Balls, capsules and cubes in a closed kinematic box that turns at 0.5 rad/s. The box is the first body.
pub fn churn(bodies: usize) -> Scene {
    fixtures::churn_of(
        bodies,
        &[Collider::ball(0.25), Collider::capsule(0.15, 0.15), Collider::cuboid(0.25, 0.25, 0.25)],
    )
}

/// `side` x `side` balls that do not collide, a metre apart and joined by spherical joints. They start level, and
/// swing down from the first row, which is fixed. It is given 4 substeps, as other engines run it.
pub fn joint_grid(side: usize) -> Scene {
    let (mut scene, mut balls) = (Scene::with_settings(Settings::default().substeps(4)), Vec::new());
    for i in 0..side * side {
        let body = if i < side { Body::fixed() } else { Body::dynamic() };
        let ball = Collider::ball(0.4).collision_groups(CollisionGroups::NONE);
        balls.push(scene.add_body(body.position(vec3((i % side) as f32, 0.0, (i / side) as f32)).collider(ball)));
        for (linked, back, along) in [(i % side > 0, 1, Vec3::X), (i >= side, side, Vec3::Z)] {
            if linked {
                let joint = Joint::spherical(balls[i - back], balls[i]);
                scene.add_joint(joint.parent_anchor(0.5 * along).child_anchor(-0.5 * along));
            }
        }
    }
    scene
}

/// A four-legged robot with no ground: a floating torso, and eight actuators whose actions go from -1 to 1. Its parts
/// do not collide with each other.
///
/// Its sizes, masses, limits, gears and step are those of Gymnasium's Ant (Schulman et al. 2015), with Y up. The
/// ankles start within their limits.
pub fn ant() -> Scene {
    let mut scene = Scene::with_settings(Settings::default().time_step(0.01));
    let part = |collider: Collider| collider.density(5.0).friction(1.0).collision_groups(CollisionGroups::new(2, 1));
    let limb = |to: Vec3| {
        let along = Quat::from_rotation_arc(Vec3::Y, to.normalize());
        part(Collider::capsule(0.5 * to.length(), 0.08).position(0.5 * to).rotation(along))
    };
    let (center, degrees) = (0.75 * Vec3::Y, f32::to_radians);
    let legs = [(1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, z)| 0.2 * vec3(x, 0.0, z));
    let torso = Body::dynamic().name("torso").position(center).collider(part(Collider::ball(0.25)));
    let torso = scene.add_body(legs.map(limb).into_iter().fold(torso, Body::collider));
    for (number, out) in (1..).zip(legs) {
        let mut link = |name, at, to| {
            scene.add_body(Body::dynamic().name(format!("{name}_{number}")).position(center + at).collider(limb(to)))
        };
        let (thigh, shin) = (link("thigh", out, out), link("shin", 2.0 * out, 2.0 * out));
        let hip = Joint::revolute(torso, thigh, Vec3::Y).limits(degrees(-30.0), degrees(30.0));
        let ankle = Joint::revolute(thigh, shin, Vec3::Y.cross(out)).limits(degrees(30.0), degrees(70.0));
        for (name, joint) in [("hip", hip), ("ankle", ankle.start_position(degrees(50.0)))] {
            let name = format!("{name}_{number}");
            let joint = scene.add_joint(joint.name(&name).armature(1.0).damping(1.0).articulated(true));
            scene.actuators.push(Actuator::effort(joint).name(name).gear(150.0).range(-1.0, 1.0));
        }
    }
    scene
}

/// The [`ant`] over a plane.
pub fn ant_on_ground() -> Scene {
    let mut scene = ant();
    scene.add_collider(Collider::plane().friction(1.0));
    scene
}

/// A kinematic platform that moves at 0.5 m/s under a block of half-metre boxes, in up to ten layers. The platform is
/// the first body. It is given 4 substeps, which suffice since its columns are exactly straight.
pub fn platform(boxes: usize) -> Scene {
    let mut scene = Scene::with_settings(Settings::default().substeps(4));
    let (side, velocity) = ((boxes as f64 / 10.0).sqrt().ceil() as usize, 0.5 * Vec3::X);
    let half = 0.3 * side as f32 + 1.0;
    let deck = Collider::cuboid(half, 0.25, half).position(-0.25 * Vec3::Y);
    scene.add_body(Body::kinematic().linear_velocity(velocity).collider(deck));
    for index in 0..boxes {
        let [x, z] = [index % side, index / side % side].map(|place| 0.55 * (place as f32 - 0.5 * (side - 1) as f32));
        let body = Body::dynamic().position(vec3(x, 0.25 + 0.5 * (index / (side * side)) as f32, z));
        scene.add_body(body.linear_velocity(velocity).collider(Collider::cuboid(0.25, 0.25, 0.25)));
    }
    scene
}

/// A flatbed lorry that faces +X, with crates that merge with its chassis. It comes with its wheels' joints, whose
/// motors take a target velocity, and the crates.
pub fn lorry() -> (Scene, Vec<JointHandle>, Vec<BodyHandle>) {
    let mut scene = ground();
    let bed = Collider::cuboid(2.0, 0.15, 1.0).density(1200.0);
    // New targets for its wheels would otherwise part it from its load.
    let chassis = Body::dynamic().name("chassis").position(0.9 * Vec3::Y).merge(Merge::on().unmerge(false));
    let chassis = scene.add_body(chassis.collider(bed));
    let wheels = [(-1.5, -1.6), (-1.5, 1.6), (1.5, -1.6), (1.5, 1.6)].map(|(x, z)| {
        let tyre = Collider::ball(0.5).density(200.0).friction(1.0).friction_combine(CombineRule::Max);
        let wheel = scene.add_body(Body::dynamic().position(vec3(x, 0.5, z)).collider(tyre));
        scene.add_joint(Joint::revolute(chassis, wheel, Vec3::Z).motor(Motor::velocity(0.0, 2e4)))
    });
    let crates = (0..12).map(|index| {
        let place = vec3(
            0.55 * (index % 3) as f32 + 0.4,
            1.3 + 0.5 * (index / 6) as f32,
            0.55 * (index / 3 % 2) as f32 - 0.275,
        );
        let wood = Collider::cuboid(0.25, 0.25, 0.25).density(400.0);
        scene.add_body(Body::dynamic().position(place).merge(Merge::on()).collider(wood))
    });
    let crates = crates.collect();
    (scene, wheels.into(), crates)
}

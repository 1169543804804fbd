//! A builder's yard among hills: a player, crates, a car, a crane and a pond. Units are SI, and Y is up.

use tumble::glam::{Quat, Vec2, Vec3, vec2, vec3};
use tumble::{Body, BodyHandle, Character, Collider, HeightField, Joint, JointHandle, Motor, Scene, SceneError};
use tumble::{Settings, Sheave, Water, catalogue};

const POND: Vec2 = vec2(-9.0, -7.0);
const MAST: Vec3 = vec3(7.0, 0.0, -7.0);
const JIB_HEIGHT: f32 = 7.0;
/// Of cable, at the start.
pub const PAID_OUT: f32 = 15.0;
/// The `user_data` of the bodies whose hits are counted.
pub const CRATE: u64 = 1;
pub const SHOT: u64 = 2;

pub struct Level {
    pub scene: Scene,
    pub player: BodyHandle,
    pub car: BodyHandle,
    /// On the left, on the right, on the left and on the right.
    pub wheels: [JointHandle; 4],
    pub jib: BodyHandle,
    pub cable: JointHandle,
    pub load: BodyHandle,
}

/// Level in the middle, hilly around that, and with a hollow for the pond.
fn height(at: Vec2) -> f32 {
    let hills =
        ((at.length() - 13.0) / 6.0).clamp(0.0, 1.0) * (1.5 + catalogue::terrain_height(2.0 * at.x, 2.0 * at.y));
    hills - 2.0 * (1.0 - (at.distance(POND) / 5.0).powi(2)).max(0.0)
}

fn wooden_crate(position: Vec3) -> Body {
    let wood = Collider::cuboid(0.3, 0.3, 0.3).density(150.0).color([0.75, 0.55, 0.3, 1.0]);
    Body::dynamic().position(position).collider(wood).user_data(CRATE)
}

pub fn shot() -> Body {
    let ball = Collider::ball(0.12).restitution(0.4).color([0.85, 0.2, 0.15, 1.0]);
    Body::dynamic().mass(5.0).ccd(true).collider(ball).user_data(SHOT)
}

/// It faces -Z, and steers like a tank.
fn add_car(scene: &mut Scene, at: Vec3) -> (BodyHandle, [JointHandle; 4]) {
    let shell = Collider::cuboid(0.7, 0.2, 1.1).color([0.2, 0.4, 0.8, 1.0]);
    let car = scene.add_body(Body::dynamic().position(at + 0.6 * Vec3::Y).mass(400.0).collider(shell));
    let wheels = [(-0.9, -0.7), (0.9, -0.7), (-0.9, 0.7), (0.9, 0.7)].map(|(x, z)| {
        let tyre = Collider::cylinder(0.12, 0.4).rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
        let wheel = Body::dynamic().position(at + vec3(x, 0.4, z)).mass(40.0);
        let wheel = scene.add_body(wheel.collider(tyre.friction(1.2).color([0.15, 0.15, 0.15, 1.0])));
        scene.add_joint(Joint::revolute(car, wheel, Vec3::NEG_X).motor(Motor::velocity(0.0, 500.0).max_effort(700.0)))
    });
    (car, wheels)
}

/// The cable runs from the jib's root over its tip, down round a block on the load, and back up.
fn add_crane(scene: &mut Scene) -> (BodyHandle, JointHandle, BodyHandle) {
    let steel = |collider: Collider| collider.color([0.9, 0.7, 0.1, 1.0]);
    scene.add_collider(steel(Collider::cuboid(0.3, 0.5 * JIB_HEIGHT, 0.3)).position(MAST + 0.5 * JIB_HEIGHT * Vec3::Y));
    let jib = Body::kinematic().position(MAST + JIB_HEIGHT * Vec3::Y);
    let jib = scene.add_body(jib.collider(steel(Collider::cuboid(3.0, 0.15, 0.2)).position(vec3(-2.0, 0.15, 0.0))));
    let load = Body::dynamic().position(MAST + vec3(-4.6, 0.9, 0.0)).mass(2000.0);
    let load = scene.add_body(load.collider(Collider::cuboid(0.6, 0.4, 0.6).color([0.6, 0.6, 0.6, 1.0])));
    let tip = Sheave::on(jib).position(vec3(-4.2, -0.4, 0.0)).radius(0.2);
    let block = Sheave::on(load).position(0.7 * Vec3::Y).radius(0.2);
    let cable =
        Joint::cable(jib, jib, PAID_OUT).parent_anchor(vec3(-0.6, -0.2, 0.0)).child_anchor(vec3(-4.8, 0.0, 0.0));
    (jib, scene.add_joint(cable.over(tip).over(block)), load)
}

pub fn level() -> Result<Level, SceneError> {
    let mut scene = Scene::with_settings(Settings::default().water(Water::new(-0.4)));
    let heights = Vec::from_iter((0..61 * 61).map(|at| height(vec2((at % 61) as f32, (at / 61) as f32) - 30.0)));
    scene.add_collider(Collider::new(HeightField::new(61, &heights, Vec2::splat(60.0))?).color([0.4, 0.55, 0.3, 1.0]));
    for step in 1..=5 {
        let half = vec3(1.0, 0.1 * step as f32, 0.25);
        scene.add_collider(Collider::cuboid(half.x, half.y, half.z).position(vec3(
            -4.0,
            half.y,
            2.0 - 0.5 * step as f32,
        )));
    }
    for (row, column) in (0..3).flat_map(|row| (row..3).map(move |column| (row as f32, column as f32))) {
        scene.add_body(wooden_crate(vec3(0.65 * (column - 0.5 * row - 1.0), 0.3 + 0.6 * row, -3.0)));
    }
    for x in [-1.0, 1.0] {
        scene.add_body(wooden_crate(vec3(POND.x + x, 0.0, POND.y)));
    }
    let player = Body::dynamic().position(vec3(0.0, 0.9, 5.0)).mass(80.0).character(Character::new());
    let player = scene.add_body(player.collider(Collider::capsule(0.6, 0.3).color([0.9, 0.4, 0.1, 1.0])));
    let ((car, wheels), (jib, cable, load)) = (add_car(&mut scene, vec3(4.0, 0.0, 3.0)), add_crane(&mut scene));
    Ok(Level { scene, player, car, wheels, jib, cable, load })
}

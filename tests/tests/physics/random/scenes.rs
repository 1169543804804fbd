//! Random scenes. All have every feature in them, switched off if need be, so that they share their pipelines.

use super::dice::Dice;
use crate::prelude::*;

pub fn collider(dice: &mut Dice) -> Collider {
    let (a, b, c) = (dice.size(), dice.size(), dice.size());
    let own = match dice.rng.u8(..9) {
        0 => Collider::ball(a),
        1 => Collider::capsule(a, 0.5 * b),
        2 => Collider::cylinder(a, b),
        3 => Collider::cone(a, b),
        4 => Collider::ellipsoid(a, b, c),
        5 => Hull::new(&Vec::from_iter((0..9).map(|_| dice.vector(0.3)))).map_or(cube(a), Collider::new),
        6 => box_mesh(vec3(0.2, 0.1, 0.15)),
        _ => Collider::cuboid(a, b, c),
    };
    let own = own.friction(dice.number(0.0, 1.0));
    let own = dice.maybe(own, |own, dice| own.position(dice.vector(0.2)).rotation(dice.rotation()));
    let own = dice.maybe(own, |own, dice| own.restitution(dice.number(0.0, 1.0)));
    let own = dice.maybe(own, |own, dice| own.rolling_resistance(dice.number(0.0, 0.1)));
    let own = dice.maybe(own, |own, dice| own.density(dice.number(100.0, 5000.0)));
    let own = dice.maybe(own, |own, dice| own.surface_velocity(dice.vector(1.0)));
    dice.maybe(own, |own, dice| own.sensor(dice.rng.bool()).priority(dice.rng.i8(-1..2)))
}

pub fn body(dice: &mut Dice) -> Body {
    let own = Body::dynamic().position(dice.place()).rotation(dice.rotation()).collider(collider(dice));
    let own = dice.maybe(own, |own, dice| own.collider(collider(dice)));
    let own = dice.maybe(own, |own, dice| own.linear_velocity(dice.vector(8.0)).angular_velocity(dice.vector(20.0)));
    let own = dice.maybe(own, |own, dice| own.mass(dice.number(0.1, 100.0)));
    let own = dice.maybe(own, |own, dice| own.linear_damping(Damping::Rate(dice.number(0.0, 5.0))));
    let own = dice.maybe(own, |own, dice| own.gravity_scale(dice.number(-1.0, 2.0)).force(dice.vector(50.0)));
    let own = dice.maybe(own, |own, _| own.ccd(true));
    let own = dice.maybe(own, |own, _| own.sleep(Sleep::on().steps(2)));
    match dice.rng.u8(..16) {
        0 => own.linear_factor(vec3(1.0, dice.number(0.0, 1.0), 0.0)).angular_factor(Vec3::Y),
        1 => own.dominance(dice.rng.i8(-2..3)),
        2 => own.added_mass(AddedMass::diagonal(dice.vector(9.0).abs(), dice.vector(1.0).abs())),
        3 => Body::kinematic().position(dice.place()).angular_velocity(dice.vector(2.0)).collider(collider(dice)),
        4 => Body::fixed().position(dice.place()).collider(collider(dice)),
        5..9 => own.merge(Merge::on()),
        _ => own,
    }
}

pub fn joint(dice: &mut Dice, bodies: &[BodyHandle]) -> Joint {
    let (parent, child) = (Some(dice.pick(bodies)).filter(|_| dice.chance(0.8)), dice.pick(bodies));
    let (direction, other) = (dice.vector(1.0), dice.vector(1.0));
    let own = match dice.rng.u8(..11) {
        0 => Joint::fixed(parent, child),
        1 => Joint::prismatic(parent, child, direction),
        2 => dice.maybe(Joint::spherical(parent, child), |own, dice| own.cone(dice.number(0.2, 2.0))),
        3 => Joint::universal(parent, child, direction, direction.cross(other)),
        4 => Joint::cylindrical(parent, child, direction),
        5 => Joint::rope(parent, child, dice.number(0.5, 2.0)),
        6 => Joint::spring(parent, child, dice.number(0.2, 1.0), dice.number(1.0, 1e3), dice.number(0.0, 9.0)),
        7 => Joint::six_axis(parent, child, [(); 6].map(|()| dice.rng.bool())),
        8 => Joint::thruster(child, 20.0 * direction, other),
        _ => Joint::revolute(parent, child, direction),
    };
    let own = dice.maybe(own, |own, dice| own.limits(dice.number(-1.0, 0.0), dice.number(0.0, 1.0)));
    let own =
        dice.maybe(own, |own, dice| own.motor(Motor::position(dice.number(-1.0, 1.0), dice.number(0.0, 500.0), 5.0)));
    let own = dice.maybe(own, |own, dice| own.friction(dice.number(0.0, 2.0)));
    dice.maybe(own, |own, dice| own.break_force(dice.number(10.0, 1e4))).articulated(dice.chance(0.4))
}

/// One of everything, far from the rest. The chain has too many links to be given a kernel of its own.
fn add_every_feature(scene: &mut Scene) {
    let mut spare = |body: Body| scene.add_body(body.position(100.0 * Vec3::ONE).enabled(false));
    let with_mass = Body::dynamic().added_mass(AddedMass::diagonal(Vec3::ONE, Vec3::ONE)).force(Vec3::X);
    let [a, b] = [Body::dynamic().sleep(Sleep::on()).merge(Merge::on()), with_mass].map(&mut spare);
    let links = [(); 10].map(|()| spare(Body::dynamic().collider(cube(0.1))));
    for pair in links.windows(2) {
        scene.add_joint(Joint::spherical(pair[0], pair[1]).articulated(true).cone(1.0));
    }
    let [first, second] = [a, b].map(|body| scene.add_joint(Joint::revolute(None, body, Vec3::X).break_force(1.0)));
    scene.add_joint(Joint::gear(first, second, 2.0, 0.0));
    scene.add_joint(Joint::six_axis(a, b, [true; 6]));
    scene.add_joint(Joint::rope(a, b, 1.0));
    scene.add_joint(Joint::thruster(a, Vec3::X, Vec3::X));
}

/// Each item is kept if the scene is valid with it, and so the share that is refused tests validation too.
pub fn scene(dice: &mut Dice, has_particles: bool) -> (Scene, Vec<BodyHandle>) {
    let water = Water::new(dice.pick(&[-50.0, 0.5])).waves(Waves::new(0.05, 3.0, Vec3::X));
    let settings = Settings::default().substeps(dice.rng.u32(1..6)).water(water).air(Air::new(1.2));
    let mut scene = Scene::with_settings(settings);
    add_every_feature(&mut scene);
    scene = if has_particles { with_every_particle(&scene) } else { with_every_shape(&scene) };
    let hills = HeightField::new(9, &Vec::from_iter((0..81).map(|_| 0.2 * dice.rng.f32())), vec2(9.0, 9.0)).unwrap();
    scene.add_collider([Collider::plane(), slab(), Collider::new(hills)][dice.rng.usize(..3)].clone());
    let mut keep = |add: &mut dyn FnMut(&mut Scene)| {
        let mut with = scene.clone();
        add(&mut with);
        with.validate().map(|()| scene = with).is_ok()
    };
    let mut bodies = Vec::new();
    while bodies.len() < 9 {
        let mut added = None;
        if keep(&mut |scene| added = Some(scene.add_body(body(dice)))) {
            bodies.extend(added);
        }
    }
    for _ in 0..dice.rng.usize(..9) {
        keep(&mut |scene| _ = scene.add_joint(joint(dice, &bodies)));
    }
    if has_particles {
        let system = scene.add_particle_system(ParticleSystem::with_spacing(0.1).substeps(8));
        for (set, x) in [(ParticleSet::fluid(system), -0.5), (ParticleSet::granular(system), 0.1)] {
            block(&mut scene, set, vec3(x, 0.4, -0.2), Vec3::splat(0.4));
        }
    }
    (scene, bodies)
}

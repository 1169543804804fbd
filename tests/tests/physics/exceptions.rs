//! Exclusions, contact pairs, priorities and lubrication. The scenarios share one scene, and so their pipelines.

use crate::prelude::*;

const SPEED: f32 = 3.0;

struct Yard {
    scene: Scene,
    floor: ColliderHandle,
}

impl Yard {
    fn new() -> Self {
        let mut scene = Scene::new();
        let floor = scene.add_collider(Collider::plane().friction(0.6).lubricated(true));
        Self { scene, floor }
    }

    /// Each column has a lane of its own.
    fn add(&mut self, lane: usize, level: usize, collider: Collider) -> (BodyHandle, ColliderHandle) {
        let body = self.scene.add_body(body_at(vec3(0.0, 0.25 + 0.5 * level as f32, 2.0 * lane as f32), collider));
        (body, self.scene.colliders_of(body).unwrap()[0])
    }
}

#[test]
fn excluded_bodies_pass_through_each_other_and_paired_colliders_do_not() {
    let mut yard = Yard::new();
    let shy = cube(0.25).collision_groups(CollisionGroups::NONE);
    let [low, middle, high] = [0, 1, 2].map(|level| yard.add(0, level, cube(0.25)));
    let [under, over] = [0, 1].map(|level| yard.add(1, level, cube(0.25)));
    let (ghost, paired, off) =
        (yard.add(2, 0, cube(0.25)), yard.add(3, 0, shy), yard.add(4, 0, cube(0.25).collision(false)));
    let Yard { mut scene, floor } = yard;
    scene
        .exclusions
        .extend([Exclusion::among([low.0, middle.0, under.0, over.0]), Exclusion::among([Some(ghost.0), None])]);
    scene
        .contact_pairs
        .extend([(under.1, over.1), (paired.1, floor), (floor, off.1)].map(|(a, b)| ContactPair::new(a, b)));
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    for mut run in key_runs(&scene) {
        let state = run.seconds(1.0);
        for (body, height) in [(low, 0.25), (middle, 0.25), (high, 0.75), (over, 0.75), (paired, 0.25)] {
            assert_near(body.0, state.of(body.0).position.y, height, 0.005);
        }
        assert!(state.of(ghost.0).position.y < -4.0 && state.of(off.0).position.y < -4.0);

        // What takes over a slot inherits nothing.
        run.sim.remove_body(ghost.0).unwrap();
        run.sim.remove_collider(over.1).unwrap();
        run.steps(1);
        let heir = run.sim.add_body(.., body_at(vec3(0.0, 0.25, 4.0), cube(0.25))).unwrap();
        run.sim.attach_collider(.., over.0, cube(0.25)).unwrap();
        assert_eq!(heir.index(), ghost.0.index());
        let state = run.seconds(1.0);
        assert_near("heir", state.of(heir).position.y, 0.25, 0.005);
        assert_near("without its pair", state.of(over.0).position.y, 0.25, 0.005);
    }
}

#[test]
fn pairs_priorities_and_lubrication_decide_the_friction() {
    let mut yard = Yard::new();
    let own = || cube(0.25).friction(0.2);
    let cases = [
        (own(), 0.4),
        (own().priority(1), 0.2),
        (own().lubricated(true), 0.0),
        (own().priority(-1), 0.0),
        (own().priority(1).lubricated(true), 0.0),
        (own().priority(1), 0.3),
    ];
    let sliders =
        Vec::from_iter(cases.iter().enumerate().map(|(lane, (collider, _))| yard.add(lane, 0, collider.clone())));
    yard.scene.contact_pairs.push(ContactPair::new(sliders[5].1, yard.floor).friction(0.3));
    for mut run in key_runs(&yard.scene) {
        run.sim.set_linear_velocity(.., .., SPEED * Vec3::X).unwrap();
        let state = run.seconds(0.5);
        for (&(body, _), (_, friction)) in sliders.iter().zip(&cases) {
            assert_near(body, state.of(body).linear_velocity.x, SPEED - 0.5 * G * friction, 0.02);
        }
    }
}

#[test]
fn a_pair_overrides_the_joint_between_two_links() {
    let mut yard = Yard::new();
    let [low, high] = [0, 2].map(|level| yard.add(0, level, cube(0.25)));
    yard.scene.add_joint(Joint::prismatic(low.0, high.0, Vec3::Y).articulated(true));
    yard.scene.exclusions.push(Exclusion::among([low.0, high.0]));
    yard.scene.contact_pairs.push(ContactPair::new(low.1, high.1));
    for arrangement in length(vec![ARRANGEMENTS[0]], ARRANGEMENTS.to_vec()) {
        assert_near("height", arrangement.start(&yard.scene).seconds(1.0).of(high.0).position.y, 0.75, 0.005);
    }
}

#[test]
fn bad_exceptions_are_refused() {
    let mut yard = Yard::new();
    let (body, collider) = yard.add(0, 0, cube(0.25));
    let refused = |change: &dyn Fn(&mut Scene), expected| {
        let mut scene = yard.scene.clone();
        change(&mut scene);
        assert_refused(Simulation::new(gpu(), &scene, 1).map(drop), expected);
    };
    refused(&|scene| scene.exclusions.push(Exclusion::among([body])), "it needs two, or one and the world");
    refused(&|scene| scene.exclusions.push(Exclusion::among([body, body])), "list it once");
    refused(&|scene| scene.contact_pairs.push(ContactPair::new(collider, collider)), "they must be on two");
    refused(&|scene| scene.contact_pairs.push(ContactPair::new(collider, yard.floor).friction(-1.0)), "friction is -1");
}

//! A step's result does not depend on what scratch memory held before it.

use crate::prelude::*;

fn assert_unmoved_by_poison(arrangement: Arrangement, scene: &Scene, steps: u64) {
    let outcome = |is_poisoned: bool| {
        let mut run = arrangement.start_batch(scene, 3);
        for _ in 0..steps {
            if is_poisoned {
                run.sim.poison_scratch().unwrap();
            }
            run.sim.step(1).unwrap();
        }
        let mut words = bits(&run.steps(0).0, 1);
        for (set, _) in scene.particle_sets() {
            let particles = run.sim.query(1, &Query::particles(set)).unwrap();
            words.extend(particles.values().iter().flat_map(|own| own.position.to_array().map(f32::to_bits)));
        }
        words
    };
    assert!(outcome(true) == outcome(false), "{arrangement:?}");
}

#[test]
fn rigid_bodies() {
    ARRANGEMENTS.into_iter().for_each(|arrangement| assert_unmoved_by_poison(arrangement, &heap(14), 40));
}

#[test]
fn every_shape() {
    let scene = with_every_shape(&heap(6));
    key_arrangements().into_iter().for_each(|arrangement| assert_unmoved_by_poison(arrangement, &scene, 30));
}

#[test]
fn sleeping_and_merging_with_a_joint() {
    let mut scene = catalogue::pyramid(2);
    scene.settings = scene.settings.sleep(Sleep::on().steps(20)).merge(Merge::on());
    let scene = with_rest(&scene);
    key_arrangements().into_iter().for_each(|arrangement| assert_unmoved_by_poison(arrangement, &scene, 60));
}

#[test]
fn robots_in_both_contact_models() {
    for scene in [catalogue::ant_on_ground(), crate::joint_space::walker()] {
        key_arrangements().into_iter().for_each(|arrangement| assert_unmoved_by_poison(arrangement, &scene, 40));
    }
}

#[test]
fn particles() {
    let (mut scene, system, _) = pool(ParticleSystem::with_spacing(0.05), Vec3::splat(0.2));
    block(&mut scene, ParticleSet::granular(system), 0.22 * Vec3::Y, Vec3::splat(0.1));
    scene.add_body(body_at(vec3(0.1, 0.02, 0.1), cube(0.02).density(300.0)));
    scene.add_collider(Collider::capsule(0.1, 0.002).position(vec3(0.118, 0.38, 0.118)));
    light_sheet(
        &mut scene,
        ParticleSystem::with_spacing(0.05),
        vec3(0.025, 0.51, 0.025),
        [0.15 * Vec3::X, 0.15 * Vec3::Z],
        |_| false,
    );
    assert_unmoved_by_poison(WIDE, &with_every_particle(&scene), 10);
}

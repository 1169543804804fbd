use super::*;
use crate::{Body, BodyKind, CollisionGroups, Scene, Settings};

/// Bodies of every kind and of sizes a hundredfold apart, some with several colliders, in random groups.
fn jumble(rng: &mut Rng, bodies: usize) -> Scene {
    let width = 0.6 * (bodies as f32).cbrt();
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::ZERO));
    scene.add_collider(Collider::plane().position(Vec3::NEG_Y * width));
    scene.add_collider(Collider::plane().position(Vec3::X * width).rotation(Quat::from_rotation_z(1.2)));
    for index in 0..bodies {
        let kind = [BodyKind::Fixed, BodyKind::Kinematic].get(rng.usize(..8)).copied().unwrap_or(BodyKind::Dynamic);
        let mut body = Body::new(kind)
            .position(random_vector(rng) * width)
            .rotation(random_rotation(rng))
            .enabled(index % 17 != 3);
        if kind != BodyKind::Fixed {
            body = body.linear_velocity(random_vector(rng) * 3.0).angular_velocity(random_vector(rng) * 3.0);
        }
        for _ in 0..1 + usize::from(index % 5 == 0) {
            let size = [0.02, 0.2, 0.2, 0.3, 0.4][index % 5] * if index % 97 == 4 { 5.0 } else { 1.0 };
            let collider =
                [Collider::ball(size), Collider::cuboid(size, 0.5 * size, size), Collider::capsule(size, 0.4 * size)];
            let groups = CollisionGroups::new(rng.u32(1..8), rng.u32(3..8));
            body = body.collider(
                collider[rng.usize(..3)].clone().position(random_vector(rng) * size).collision_groups(groups),
            );
        }
        scene.add_body(body);
    }
    scene
}

/// The slots must be exactly the allowed pairs whose fattened boxes overlap, sorted, and must include every pair
/// whose tight boxes, as parry works them out, overlapped when the step began.
fn check(scene: &Scene, schedule: Schedule, plan: Plan, envs: usize) {
    let mut sim = Simulation::builder(scene, envs)
        .schedule(schedule)
        .plan(plan)
        .starting_state(|env, _, state| state.position *= 1.0 - 0.03 * env as f32)
        .build(&GPU)
        .unwrap();
    let colliders: Vec<_> = scene.colliders().map(|(_, parent, collider)| (parent, collider)).collect();
    let body = |index: usize| colliders[index].0.map(|handle| scene.body(handle).unwrap());
    let allowed = |a: usize, b: usize| {
        colliders[a].0 != colliders[b].0
            && colliders[a].1.collision_groups.meets(colliders[b].1.collision_groups)
            && [a, b].iter().all(|&index| body(index).is_none_or(|body| body.enabled))
            && [a, b].iter().any(|&index| body(index).is_some_and(|body| body.kind == BodyKind::Dynamic))
    };
    for skipped in [0, 0, 5, 12] {
        sim.step(skipped).unwrap();
        let before = sim.read().unwrap();
        sim.step(1).unwrap();
        let after = sim.read().unwrap();
        assert_eq!(after.faults().next(), None);
        let kept = Dump::of(&sim, Arena::Kept);
        for env in 0..envs {
            let slots = after.status(env).unwrap().contact_slots as usize;
            let keys: Vec<[usize; 2]> = (0..slots)
                .map(|slot| kept.bits(env, Region::Contacts, slot, 0))
                .map(|[a, b, ..]| [a as usize, b as usize])
                .collect();
            assert!(keys.is_sorted(), "{schedule:?} {plan:?}: slots are out of order");
            let mut found: Vec<_> = keys.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
            found.sort_unstable();

            let fat: Vec<_> = (0..colliders.len()).map(|index| kept.vectors(env, Region::Boxes, index, 0)).collect();
            for (index, &(parent, collider)) in colliders.iter().enumerate().skip(2) {
                let pose = parry_pose(parent.map(|handle| before.body(env, handle).unwrap()), collider);
                let tight = parry_shape(collider).compute_aabb(&pose);
                let holds = fat[index].0.cmple(tight.mins).all() && fat[index].1.cmpge(tight.maxs).all();
                assert_eq!(holds, body(index).unwrap().enabled, "{schedule:?} {plan:?}: the box of collider {index}");
            }
            let pairs = (0..colliders.len()).flat_map(|a| (a + 1..colliders.len()).map(move |b| [a, b]));
            let overlap = |a: usize, b: usize| fat[a].0.cmple(fat[b].1).all() && fat[b].0.cmple(fat[a].1).all();
            let expected: Vec<_> = pairs.filter(|&[a, b]| overlap(a, b) && allowed(a, b)).collect();
            assert!(expected.len() > colliders.len() / 2);
            assert!(found == expected, "{schedule:?} {plan:?}: {} pairs instead of {}", found.len(), expected.len());
        }
    }
}

#[test]
fn small_environments_match_brute_force() {
    let scene = jumble(&mut Rng::with_seed(1), 60);
    for (schedule, plan) in ARRANGEMENTS {
        check(&scene, schedule, plan, 11);
    }
}

#[test]
fn large_environments_match_brute_force() {
    check(&jumble(&mut Rng::with_seed(2), 1300), Schedule::Wide, Plan::Gpu, 2);
}

#[test]
fn the_sort_is_stable_and_puts_neighbours_together() {
    // A full lattice of 16³ cells, in shuffled order, with two balls in each. The radius sets the side of a cell.
    let mut cells: Vec<Vec3> =
        (0..8192).map(|i| Vec3::new((i % 16) as f32, (i / 16 % 16) as f32, (i / 256 % 16) as f32)).collect();
    Rng::with_seed(3).shuffle(&mut cells);
    let mut scene = Scene::new();
    for &cell in &cells {
        scene.add_body(Body::kinematic().position(cell + 0.5).collider(Collider::ball(1.0)));
    }
    let mut sim = Simulation::new(&GPU, &scene, 1).unwrap();
    sim.step(1).unwrap();
    sim.read().unwrap();
    let words = Dump::of(&sim, Arena::Words);
    let order: Vec<usize> = (0..cells.len()).map(|place| words.word(0, Region::BvhOrder, place, 0) as usize).collect();
    for twins in order.chunks(2) {
        assert!(twins[0] < twins[1] && cells[twins[0]] == cells[twins[1]], "{twins:?}");
    }
    // A Hilbert curve only ever steps to the next cell.
    for step in order[1..].chunks_exact(2) {
        assert_eq!(cells[step[0]].distance(cells[step[1]]), 1.0);
    }
}

//! The particles' neighbour lists, against brute force.

use super::{Dump, GPU, random_vector};
use crate::{ParticleSet, ParticleSystem, Scene, Settings, Simulation};
use fastrand::Rng;
use glam::Vec3;
use std::collections::BTreeSet;
use tumble_shaders::{Arena, Region};

const RANGE: f32 = 0.1;

/// The listed pairs of ids in the last of two environments, and whether it was capped. They are found once, before
/// anything moves.
fn listed(points: &[Vec3], max_neighborhood: u32, planar: bool) -> (BTreeSet<(usize, usize)>, bool) {
    let mut scene = Scene::with_settings(Settings::default().gravity(Vec3::ZERO).substeps(1).planar(planar));
    let system = scene.add_particle_system(ParticleSystem::new().max_neighborhood(max_neighborhood).substeps(1));
    scene.add_particle_set(ParticleSet::fluid(system).points(points.iter().copied()));
    let mut sim = Simulation::new(&GPU, &scene, 2).unwrap();
    let capped = sim.step(1).and_then(|()| sim.read()).unwrap().status(1).unwrap().neighborhood_capped;
    let (kept, scratch) = (Dump::of(&sim, Arena::Kept), Dump::of(&sim, Arena::Scratch));
    let id = |place: usize| kept.bits(1, Region::Motions, place, 0)[3] as usize & 0x3f_ffff;
    let mut pairs = BTreeSet::new();
    for place in 0..points.len() {
        let quads = (0..).map(|quad| scratch.bits(1, Region::Neighbours, quad * points.len() + place, 0));
        for (first, bits) in quads.flat_map(|[a, b, c, d]| [(a, b), (c, d)]).take_while(|entry| entry.1 != 0) {
            for bit in (0..32).filter(|bit| bits >> bit & 1 == 1) {
                assert!(pairs.insert((id(place), id((first + bit) as usize))), "a neighbour is listed twice");
            }
        }
    }
    (pairs, capped)
}

fn within_range(points: &[Vec3]) -> BTreeSet<(usize, usize)> {
    let all = (0..points.len()).flat_map(|a| (0..points.len()).map(move |b| (a, b)));
    all.filter(|&(a, b)| a != b && points[a].distance_squared(points[b]) < RANGE * RANGE).collect()
}

#[test]
fn neighbours_are_those_of_brute_force_anywhere_in_space() {
    let rng = &mut Rng::with_seed(5);
    for (count, planar) in [(7, false), (2500, false), (900, true)] {
        let flat = Vec3::new(1.0, 1.0, f32::from(!planar));
        let clouds = [Vec3::ZERO, Vec3::new(-3000.0, 70.0, 900.0), Vec3::new(5e4, -2.0, -1e3)];
        let half = 0.03 * (count as f32 / 3.0).powf(if planar { 0.5 } else { 1.0 / 3.0 });
        let points = Vec::from_iter((0..count).map(|index| flat * (clouds[index % 3] + half * random_vector(rng))));
        let expected = within_range(&points);
        assert!(expected.len() > count / 2);
        assert!(listed(&points, 96, planar) == (expected, false), "{count} points");
    }
}

#[test]
fn a_pair_beyond_the_cap_is_in_neither_list() {
    let rng = &mut Rng::with_seed(6);
    let points = Vec::from_iter((0..600).map(|_| 0.2 * random_vector(rng)));
    let (pairs, capped) = listed(&points, 20, false);
    assert!(capped && pairs.len() > 600 * 5 && pairs.is_subset(&within_range(&points)));
    assert!(pairs.iter().all(|&(a, b)| pairs.contains(&(b, a))));
    assert!((0..600).all(|a| pairs.range((a, 0)..(a + 1, 0)).count() <= 20));
}

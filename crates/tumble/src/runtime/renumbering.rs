//! Where the items of a section go when particle sets or systems are added or removed.

use crate::layout::registry::Section;
use crate::{ParticleSet, Scene};
use std::collections::HashMap;
use std::hash::Hash;
use tumble_shaders::Region;

/// Items that stay side by side: where they start in the old group and in the new, and their number.
pub struct Stretch {
    pub from: u32,
    pub to: u32,
    pub count: u32,
}

/// Each list has the owners of the items in order, with the number that each owns.
fn common<H: Copy + Eq + Hash>([old, new]: [Vec<(H, usize)>; 2]) -> Vec<Stretch> {
    let placed = |owners: Vec<(H, usize)>| {
        owners.into_iter().scan(0, |end, (owner, count)| {
            *end += count as u32;
            Some((owner, (*end - count as u32, count as u32)))
        })
    };
    let (places, mut stretches) = (HashMap::<_, _>::from_iter(placed(new)), Vec::<Stretch>::new());
    for (owner, (from, count)) in placed(old) {
        let Some(&(to, _)) = places.get(&owner).filter(|_| count > 0) else { continue };
        match stretches.last_mut() {
            Some(last) if (last.from + last.count, last.to + last.count) == (from, to) => last.count += count,
            _ => stretches.push(Stretch { from, to, count }),
        }
    }
    stretches
}

/// The items of the first scene's section that the second scene has too.
pub fn stretches(section: Section, scenes: [&Scene; 2]) -> Vec<Stretch> {
    let by_set = |items: fn(&ParticleSet) -> usize| {
        common(scenes.map(|scene| scene.particle_sets().map(|(handle, set)| (handle, items(set))).collect()))
    };
    match Region::ALL[section.region as usize] {
        Region::ParticleStates | Region::ParticleForces | Region::Shears | Region::Pins | Region::Lifetimes => {
            by_set(ParticleSet::count)
        }
        Region::FaceImpulses => by_set(|set| set.triangles().len()),
        Region::SetTable | Region::Flows => by_set(|_| 1),
        Region::SystemTable => {
            common(scenes.map(|scene| scene.particle_systems().map(|(handle, _)| (handle, 1)).collect()))
        }
        _ => vec![Stretch { from: 0, to: 0, count: section.items }],
    }
}

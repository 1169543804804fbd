//! Which of a robot's links collide with each other.

use super::Choices;
use super::link::Link;
use super::notes::Notes;
use super::tree::Tree;
use tumble_scene::CollisionGroups;

/// Counted from the top, since users number their own groups from the bottom.
fn group_bit(number: usize) -> Option<u32> {
    (number < 32).then(|| 1 << (31 - number))
}

/// Those of each cluster's colliders. Clusters that a joint joins never collide, whether or not links are kept.
pub fn groups(links: &[Link], tree: &Tree, choices: &Choices, notes: &mut Notes) -> Vec<CollisionGroups> {
    let count = tree.clusters.len();
    // The world's shapes are scenery, and what floats free is a robot of its own.
    let above = |cluster| tree.cluster_above(cluster).filter(|&above| !(tree.has_world && above == 0));
    let has_shapes = |cluster: &usize| {
        tree.clusters[*cluster].iter().any(|&node| !links[tree.nodes[node].link].colliders.is_empty())
    };
    // The clusters of a party pass through each other. It has the number of its first.
    let mut parties = Vec::from_iter(0..count);
    if !choices.self_collision {
        (0..count).for_each(|cluster| parties[cluster] = above(cluster).map_or(cluster, |above| parties[above]));
    } else if !choices.keep_fixed_links || tree.nodes.len() == count {
        return vec![CollisionGroups::ALL; count];
    }
    let mut sizes = vec![0; count];
    (0..count).filter(has_shapes).for_each(|cluster| sizes[parties[cluster]] += 1);
    let needy = Vec::from_iter((0..count).filter(|&party| sizes[party] > usize::from(!choices.self_collision)));
    let mut bits = vec![0; count];
    for (number, &party) in needy.iter().enumerate() {
        let Some(bit) = group_bit(number) else {
            let link = &links[tree.nodes[tree.clusters[party][0]].link];
            notes.warn(
                link.element,
                "there are only 32 collision groups, so from here on more links collide than should",
            );
            break;
        };
        bits[party] = bit;
    }
    // A joint only parts its own two bodies, and not the links that are welded to them.
    let mut shunned = bits.clone();
    for (cluster, above) in (0..count).filter_map(|cluster| Some((cluster, above(cluster)?))) {
        shunned[parties[cluster]] |= bits[parties[above]];
    }
    let of_party = |&party: &usize| match bits[party] {
        0 => CollisionGroups::ALL,
        bit => CollisionGroups::new(bit, !shunned[party]),
    };
    parties.iter().map(of_party).collect()
}

//! Which of a robot's links collide with each other.

use super::Choices;
use super::tree::Tree;
use tumble_scene::{BodyHandle, Exclusion, Scene};

/// `bodies` has each node's. Clusters that a joint joins never collide, whether or not links are kept.
pub fn exclusions(scene: &Scene, tree: &Tree, bodies: &[Option<BodyHandle>], choices: &Choices) -> Vec<Exclusion> {
    // The world's shapes are scenery, and what floats free is a robot of its own.
    let above = |cluster| tree.cluster_above(cluster).filter(|&above| !(tree.has_world && above == 0));
    let own = |cluster: usize| tree.clusters[cluster].iter().filter_map(|&node| bodies[node]);
    let mut parties = vec![Vec::new(); tree.clusters.len()];
    let mut heads = Vec::from_iter(0..tree.clusters.len());
    for cluster in 0..tree.clusters.len() {
        if !choices.self_collision {
            heads[cluster] = above(cluster).map_or(cluster, |above| heads[above]);
            parties[heads[cluster]].extend(own(cluster));
        } else if let Some(above) = above(cluster).filter(|&above| own(cluster).chain(own(above)).count() > 2) {
            // A joint parts only its own two bodies, and not the links that are welded to them.
            parties[cluster].extend(own(cluster).chain(own(above)));
        }
    }
    let has_shapes = |body: &BodyHandle| scene.colliders_of(*body).is_ok_and(|held| !held.is_empty());
    parties.iter_mut().for_each(|party| party.retain(has_shapes));
    parties.into_iter().filter(|party| party.len() > 1).map(Exclusion::among).collect()
}

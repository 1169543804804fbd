//! MuJoCo's rule for which geoms collide, as collision groups.
//!
//! Two geoms collide if either's `contype` has a bit of the other's `conaffinity`.
//! That is a union of *meetings*, in each of which every geom of one set collides with every geom of another. A group
//! is one meeting, with the first set as its members and the second accepting it. As the union is the same both ways
//! round, that the scene asks both colliders changes nothing.

use std::collections::{BTreeMap, BTreeSet};
use tumble_scene::CollisionGroups;

const GROUPS: usize = u32::BITS as usize;

type Meeting = [Vec<usize>; 2];

fn masks_meet(a: [u32; 2], b: [u32; 2]) -> bool {
    a[0] & b[1] != 0 || b[0] & a[1] != 0
}

/// Two meetings for each bit in use.
fn by_bits(masks: &[[u32; 2]]) -> BTreeSet<Meeting> {
    let mut meetings = BTreeSet::new();
    for bit in 0..GROUPS {
        let [types, affinities] =
            [0, 1].map(|side| Vec::from_iter((0..masks.len()).filter(|&geom| masks[geom][side] >> bit & 1 == 1)));
        if !types.is_empty() && !affinities.is_empty() {
            meetings.extend([[types.clone(), affinities.clone()], [affinities, types]]);
        }
    }
    meetings
}

/// One meeting for each class of geoms that collide with the same others, if there are few enough.
fn by_classes(masks: &[[u32; 2]]) -> Option<BTreeSet<Meeting>> {
    let mut classes = BTreeMap::<_, Vec<usize>>::new();
    for (geom, &own) in masks.iter().enumerate() {
        classes.entry(own).or_default().push(geom);
    }
    classes.remove(&[0; 2]);
    (classes.len() <= GROUPS).then(|| {
        let meeting =
            |(own, members)| [members, (0..masks.len()).filter(|&geom| masks_meet(own, masks[geom])).collect()];
        classes.into_iter().map(meeting).collect()
    })
}

/// Each geom's groups, unless more are needed than there are.
pub fn groups(masks: &[[u32; 2]]) -> Option<Vec<CollisionGroups>> {
    let meetings = Some(by_bits(masks)).filter(|meetings| meetings.len() <= GROUPS);
    let mut groups = vec![CollisionGroups::NONE; masks.len()];
    for (bit, [members, accepting]) in meetings.or_else(|| by_classes(masks))?.into_iter().enumerate() {
        members.into_iter().for_each(|geom| groups[geom].memberships |= 1 << bit);
        accepting.into_iter().for_each(|geom| groups[geom].filter |= 1 << bit);
    }
    Some(groups)
}

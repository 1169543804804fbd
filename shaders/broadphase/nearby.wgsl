// An AABB query on the broadphase: iterates over the colliders whose fat AABBs meet a box, in either schedule. Their
// order may depend on that of the BVHs.
import package::variant;
import package::broadphase::{boxes, bvh};
import package::common::arena;
import package::common::bindings::params;
import package::common::constants::NONE;

struct Search {
    box: boxes::Box,
    // The BVH that is being searched. The fused schedule has none, and counts through the colliders in `place.index`.
    bvh: u32,
    place: bvh::Place,
}

fn begin(box: boxes::Box) -> Search {
    return Search(box, select(bvh::MOVING, bvh::FIXED, variant::WIDE && bvh::leaf_count(bvh::FIXED) != 0u), bvh::Place(1u, 0u));
}

fn is_over(search: Search) -> bool {
    return select(search.place.index >= params.collider_count, search.place.level == 0u, variant::WIDE);
}

// Visits one box. Returns its collider if it is a leaf that meets the search's box, and otherwise NONE.
fn visit(search: ptr<function, Search>) -> u32 {
    let now = *search;
    if !variant::WIDE {
        (*search).place.index++;
        return select(NONE, now.place.index, boxes::overlap(now.box, boxes::load(now.place.index)));
    }
    let at = bvh::quad(now.bvh, now.place.level, now.place.index);
    let meets = boxes::overlap(now.box, boxes::load_at(at));
    let is_leaf = now.place.level == bvh::depth(now.bvh);
    (*search).place = bvh::after(now.place, meets && !is_leaf);
    if (*search).place.level == 0u && now.bvh == bvh::FIXED {
        *search = Search(now.box, bvh::MOVING, bvh::Place(1u, 0u));
    }
    return select(NONE, arena::load_bits(at + 1u).z, meets && is_leaf);
}

// Collision filtering beyond the collision groups: exclusions between bodies, and contact pairs between colliders.
// Words of the topology give the first quad of each body's list, then of each collider's, and the end. Each list is
// sorted by key, for a binary search.
import package::variant;
import package::common::bindings::params;
import package::common::constants::NONE;
import package::common::tables::{topology_word, Collider};

fn list_of_body(index: u32) -> vec2u {
    return vec2u(topology_word(params.exceptions + index), topology_word(params.exceptions + index + 1u));
}

fn list_of_collider(slot: u32) -> vec2u {
    return list_of_body(params.body_slots + slot);
}

// The quad with this key, or NONE.
fn find(list: vec2u, key: u32) -> u32 {
    var low = list.x;
    for (var size = list.y - list.x; size > 1u; size -= size / 2u) {
        low = select(low + size / 2u, low, key < load_exception(low + size / 2u).key);
    }
    return select(NONE, low, list.x < list.y && load_exception(low).key == key);
}

fn excludes(a: u32, b: u32) -> bool {
    if !variant::EXCEPTIONS {
        return false;
    }
    let lists = vec4u(list_of_body(a), list_of_body(b));
    // Loop over the shorter list, since the world's may be very long.
    let shorter_first = select(lists, lists.zwxy, lists.w - lists.z < lists.y - lists.x);
    var found = false;
    for (var at = shorter_first.x; at < shorter_first.y && !found; at++) {
        found = find(shorter_first.zw, load_exception(at).key) != NONE;
    }
    return found;
}

// Whether the collider is enabled, and has a contact pair or collision groups that some other collider could meet.
fn may_touch(collider: Collider) -> bool {
    let has_pairs = variant::EXCEPTIONS && list_of_collider(collider.slot).x < list_of_collider(collider.slot).y;
    return collider.enabled && (has_pairs || all(collider.collision_groups != vec2u()));
}

// The quad of the contact pair that names both colliders, or NONE.
fn pair_of(a: u32, b: u32) -> u32 {
    if !variant::EXCEPTIONS {
        return NONE;
    }
    return find(list_of_collider(a), b);
}

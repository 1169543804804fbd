// The radix sort's ping-pong buffer, which has two sides. Items are a key and a value; they start and end on side 0.
import package::variant;
import package::common::arena;

fn offset(side: u32, index: u32) -> u32 {
    return arena::start(variant::SORT_ITEMS) + index * variant::SORT_ITEMS_QUADS + 2u * side;
}

fn load(side: u32, index: u32) -> vec2u {
    return vec2u(arena::load_word(offset(side, index)), arena::load_word(offset(side, index) + 1u));
}

fn store(side: u32, index: u32, item: vec2u) {
    arena::store_word(offset(side, index), item.x);
    arena::store_word(offset(side, index) + 1u, item.y);
}

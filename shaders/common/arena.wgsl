// Addressing. An arena is laid out (tile, row, environment in the tile), so neighbouring lanes read neighbouring words.
import package::plan;
import package::common::bindings::{kept, pack, params, regions, scratch, unpack, words};

// The environment that this invocation works on, counted within the chunk.
var<private> env: u32;
var<private> kept_base: u32;
var<private> scratch_base: u32;
var<private> word_base: u32;

// Every kernel calls this first.
fn enter(index: u32) {
    env = index;
    let tile_start = index - index % plan::TILE;
    let within = index % plan::TILE;
    kept_base = tile_start * params.kept_stride + within;
    scratch_base = tile_start * params.scratch_stride + within;
    word_base = plan::WORD_HEADER + tile_start * params.word_stride + within;
}

fn start(region: u32) -> u32 {
    return regions[region].x;
}

fn load_bits(row: u32) -> vec4u {
    return unpack(kept[kept_base + row * plan::TILE]);
}

fn store_bits(row: u32, value: vec4u) {
    kept[kept_base + row * plan::TILE] = pack(value);
}

fn load(row: u32) -> vec4f {
    return bitcast<vec4f>(load_bits(row));
}

fn store(row: u32, value: vec4f) {
    store_bits(row, bitcast<vec4u>(value));
}

// Writes x and y, and leaves z and w.
fn store_front(row: u32, value: vec2f) {
    let at = kept_base + row * plan::TILE;
    let packed = pack(bitcast<vec4u>(value.xyxy));
    kept[at].x = packed.x;
    @if(!long_words) {
        kept[at].y = packed.y;
    }
}

fn load_scratch(row: u32) -> vec4u {
    return unpack(scratch[scratch_base + row * plan::TILE]);
}

fn store_scratch(row: u32, value: vec4u) {
    scratch[scratch_base + row * plan::TILE] = pack(value);
}

// The index into `words`, for atomic operations.
fn word(offset: u32) -> u32 {
    return word_base + offset * plan::TILE;
}

fn load_word(offset: u32) -> u32 {
    return atomicLoad(&words[word(offset)]);
}

fn store_word(offset: u32, value: u32) {
    atomicStore(&words[word(offset)], value);
}

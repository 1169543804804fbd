// Loads and stores in an environment's share of the arenas. An arena is laid out (tile, quad, environment in the tile),
// so neighbouring lanes read neighbouring words.
import package::variant;
import package::common::bindings::{kept, pack, params, regions, scratch, tables, unpack, words};
import package::common::settings;

// The environment that this invocation works on, counted within the chunk.
var<private> env: u32;
var<private> table_base: u32;
var<private> kept_base: u32;
var<private> scratch_base: u32;
var<private> word_base: u32;

// Every kernel calls this first.
fn enter(index: u32) {
    env = index;
    let tile_start = index - index % variant::TILE;
    let within = index % variant::TILE;
    kept_base = tile_start * params.kept_stride + within;
    scratch_base = tile_start * params.scratch_stride + within;
    word_base = variant::WORD_HEADER + tile_start * params.word_stride + within;
    table_base = params.table_start + select(0u, tile_start * params.table_stride + within, params.table_stride != 0u);
    let quad = start(variant::SETTINGS);
    let given = load_setting_parameters(quad);
    settings::adopt(given.gravity, given.time_step, load_table(quad + 1u), load_table(quad + 2u));
}

// Enters the environment of an invocation that runs over (environment, item), with a tile in y. Returns its item.
fn enter_item(id: vec3u) -> u32 {
    enter(id.y * variant::TILE + id.x % variant::TILE);
    return id.x / variant::TILE;
}

fn table_index(quad: u32) -> u32 {
    return table_base + quad * select(1u, variant::TILE, params.table_stride != 0u);
}

fn load_table_bits(quad: u32) -> vec4u {
    return unpack(tables[table_index(quad)]);
}

fn load_table(quad: u32) -> vec4f {
    return bitcast<vec4f>(load_table_bits(quad));
}

// Parameters that are shared are written by the first environment alone.
fn owns_tables() -> bool {
    return params.table_stride != 0u || env == 0u;
}

fn store_table_bits(quad: u32, value: vec4u) {
    tables[table_index(quad)] = pack(value);
}

fn store_table(quad: u32, value: vec4f) {
    store_table_bits(quad, bitcast<vec4u>(value));
}

fn start(region: u32) -> u32 {
    return regions[region].x;
}

fn load_bits(quad: u32) -> vec4u {
    return unpack(kept[kept_base + quad * variant::TILE]);
}

fn store_bits(quad: u32, value: vec4u) {
    kept[kept_base + quad * variant::TILE] = pack(value);
}

fn load(quad: u32) -> vec4f {
    return bitcast<vec4f>(load_bits(quad));
}

fn store(quad: u32, value: vec4f) {
    store_bits(quad, bitcast<vec4u>(value));
}

// Writes x and y, and leaves z and w.
fn store_front(quad: u32, value: vec2f) {
    let at = kept_base + quad * variant::TILE;
    let packed = pack(bitcast<vec4u>(value.xyxy));
    kept[at].x = packed.x;
    @if(!long_words) {
        kept[at].y = packed.y;
    }
}

// Writes z and w, and leaves x and y.
fn store_back(quad: u32, value: vec2f) {
    let at = kept_base + quad * variant::TILE;
    let packed = pack(bitcast<vec4u>(value.xyxy));
    @if(long_words) {
        kept[at].y = packed.y;
    }
    @if(!long_words) {
        kept[at].z = packed.z;
        kept[at].w = packed.w;
    }
}

// One of the two pairs of words in a quad.
fn load_half(quad: u32, half: u32) -> vec2u {
    let at = kept_base + quad * variant::TILE;
    @if(long_words) return unpack(vec2(kept[at][half])).xy;
    @if(!long_words) return vec2u(kept[at][2u * half], kept[at][2u * half + 1u]);
}

fn store_half(quad: u32, half: u32, value: vec2u) {
    let at = kept_base + quad * variant::TILE;
    @if(long_words) {
        kept[at][half] = pack(value.xyxy).x;
    }
    @if(!long_words) {
        kept[at][2u * half] = value.x;
        kept[at][2u * half + 1u] = value.y;
    }
}

fn load_scratch_half(quad: u32, half: u32) -> vec2u {
    let at = scratch_base + quad * variant::TILE;
    @if(long_words) return unpack(vec2(scratch[at][half])).xy;
    @if(!long_words) return vec2u(scratch[at][2u * half], scratch[at][2u * half + 1u]);
}

fn store_scratch_half(quad: u32, half: u32, value: vec2u) {
    let at = scratch_base + quad * variant::TILE;
    @if(long_words) {
        scratch[at][half] = pack(value.xyxy).x;
    }
    @if(!long_words) {
        scratch[at][2u * half] = value.x;
        scratch[at][2u * half + 1u] = value.y;
    }
}

fn load_scratch(quad: u32) -> vec4u {
    return unpack(scratch[scratch_base + quad * variant::TILE]);
}

fn store_scratch(quad: u32, value: vec4u) {
    scratch[scratch_base + quad * variant::TILE] = pack(value);
}

// The index into `words`, for atomic operations.
fn word(offset: u32) -> u32 {
    return word_base + offset * variant::TILE;
}

fn load_word(offset: u32) -> u32 {
    return atomicLoad(&words[word(offset)]);
}

fn store_word(offset: u32, value: u32) {
    atomicStore(&words[word(offset)], value);
}

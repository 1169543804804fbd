// Everything that a kernel can reach. Only the accessor modules index these buffers.
import package::variant;

// Quads are 16 bytes. A software driver pays the same to fetch 64 bits for each lane as 32, so where it has 64-bit
// integers, quads are read and written as two of those.
@if(long_words) alias Quad = vec2<u64>;
@if(!long_words) alias Quad = vec4u;

@if(long_words)
fn unpack(quad: Quad) -> vec4u {
    return vec4u(u32(quad.x), u32(quad.x >> 32u), u32(quad.y), u32(quad.y >> 32u));
}

@if(long_words)
fn pack(bits: vec4u) -> Quad {
    return Quad(bits.xz) | (Quad(bits.yw) << vec2u(32u));
}

@if(!long_words)
fn unpack(quad: Quad) -> vec4u {
    return quad;
}

@if(!long_words)
fn pack(bits: vec4u) -> Quad {
    return bits;
}

// The pose and velocity of a body's own frame, as users read them.
struct BodyState {
    position: vec3f,
    // The body's kind, and whether it is enabled, asleep and merged.
    flags: u32,
    rotation: vec4f,
    linear_velocity: vec3f,
    angular_velocity: vec3f,
}

@group(0) @binding(0) var<uniform> params: Params;
// The x of an entry is where that region starts within an environment's share of its arena.
@group(0) @binding(1) var<uniform> regions: array<vec4u, variant::REGION_COUNT>;
// The topology, then the arena of parameters.
@if(!jobs) @group(0) @binding(2) var<storage, read> tables: array<Quad>;
@if(jobs) @group(0) @binding(2) var<storage, read_write> tables: array<Quad>;
@group(0) @binding(3) var<storage, read_write> states: array<BodyState>;
@group(0) @binding(4) var<storage, read_write> statuses: array<Status>;
// The other arenas: quads that outlast a step, quads that do not, and single words.
@group(0) @binding(5) var<storage, read_write> kept: array<Quad>;
@group(0) @binding(6) var<storage, read_write> scratch: array<Quad>;
@group(0) @binding(7) var<storage, read_write> words: array<atomic<u32>>;
// The shapes of `shapes/atlas.wgsl`, in one or the other.
@group(0) @binding(8) var<storage, read> atlas: array<Quad>;
@group(0) @binding(9) var large_atlas: texture_2d<u32>;
// What sets one dispatch of a kernel apart from the next: a colour, a level of a BVH, a range of substeps.
@group(1) @binding(0) var<uniform> arguments: vec4u;

fn atlas_quad(quad: u32) -> vec4u {
    @if(atlas_texture) return textureLoad(large_atlas, vec2u(quad % ATLAS_LINE, quad / ATLAS_LINE), 0);
    @if(!atlas_texture) return unpack(atlas[quad]);
}

// The records of shapes that are more than a few numbers: hulls, compounds, meshes and height fields. Each is stored
// once, about the centre of its bounding box, and known by its first quad. `pack/atlas` in the host packs them.
import package::common::bindings::{atlas, atlas_quad};

fn bits(quad: u32) -> vec4u {
    return atlas_quad(quad);
}

fn floats(quad: u32) -> vec4f {
    return bitcast<vec4f>(bits(quad));
}

fn hull(record: u32) -> HullLayout {
    return load_hull_layout(record + LAYOUT);
}

fn compound(record: u32) -> CompoundLayout {
    return load_compound_layout(record + LAYOUT);
}

fn surface(record: u32) -> SurfaceLayout {
    return load_surface_layout(record + LAYOUT);
}

fn mass(record: u32) -> ShapeMass {
    return load_shape_mass(record + MASS);
}

fn bounds(record: u32) -> BvhBounds {
    return load_bvh_bounds(record + BOUNDS);
}

fn grid(record: u32) -> HeightGrid {
    return load_height_grid(record + GRID);
}

// Reads one word of a list that starts at a quad.
fn word(first_quad: u32, index: u32) -> u32 {
    let at = first_quad + index / 4u;
    @if(atlas_texture) return bits(at)[index & 3u];
    @if(!atlas_texture && long_words) return u32(atlas[at][(index >> 1u) & 1u] >> (32u * (index & 1u)));
    @if(!atlas_texture && !long_words) return atlas[at][index & 3u];
}

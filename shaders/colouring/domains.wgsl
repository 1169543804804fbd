// Domain decomposition, so that a sweep of the wide schedule takes a few dispatches instead of one for each colour.
//
// Space is cut into cubes by three grids, each a third of a side from the last. A contact belongs to the first grid in
// which both of its dynamic nodes are in one cube. Cubes of a grid then share no dynamic node, so a workgroup takes its
// own through all colours. The few contacts that every grid cuts are the *remainder*, which one workgroup takes. In a
// small environment that is all of them.
//
// Cubes are hashed to *domains*, one for each workgroup. Which cubes share one cannot affect the result.
import package::variant;
import package::common::{arena, pool, tables};
import package::common::bindings::params;
import package::state::{body, contact};

// A cube's side, in the geometric mean of the bodies' reaches. It then holds some hundreds of piled bodies.
const SIDE = 9.0f;

// The census of the dynamic bodies: how many have a shape, and the sum of the logarithms of their reaches.
const COUNT = 0u;
const LOGARITHMS = 1u;
// A float's high bits are its logarithm, in sixteenths of an octave. Reaches count from 2^-20 to 2^20.
const LOGARITHM_SHIFT = 19u;
const LEAST_LOGARITHM = 107u * 16u;
const MOST_LOGARITHM = 147u * 16u;

// The pool must be open.
fn count_body(index: u32) {
    let reach = tables::body(index).reach;
    if body::load(index).kind == body::DYNAMIC && reach > 0.0 {
        let census = pool::place(arena::start(variant::CENSUS));
        _ = pool::add(census, COUNT, 1u);
        _ = pool::add(census, LOGARITHMS, clamp(bitcast<u32>(reach) >> LOGARITHM_SHIFT, LEAST_LOGARITHM, MOST_LOGARITHM) - LEAST_LOGARITHM);
    }
}

fn clear_census() {
    arena::store_word(arena::start(variant::CENSUS) + COUNT, 0u);
    arena::store_word(arena::start(variant::CENSUS) + LOGARITHMS, 0u);
}

// The number of a workgroup's domain among those of all grids. The remainder's is 0.
fn number(grid: u32, domain: u32) -> u32 {
    return select(0u, 1u + grid * params.domain_count + domain, grid < GRIDS);
}

// A node's place in thirds of a side. One product rounds alike for every contact of the node, as a longer formula might not.
fn thirds(tagged: u32, scale: f32) -> vec3u {
    let scaled = clamp(body::load(tagged & contact::NODE_BITS).center * scale, vec3f(-1e9), vec3f(1e9));
    return bitcast<vec3u>(vec3i(floor(scaled))) + 0x40000000u;
}

fn hashed(cube: vec3u) -> u32 {
    let mixed = (cube.x * 0x9e3779b1u) ^ (cube.y * 0x85ebca77u) ^ (cube.z * 0xc2b2ae3du);
    return (((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 8u) % params.domain_count;
}

// The number of a contact's domain. It follows from the environment's own bodies alone.
fn of_contact(head: vec4u) -> u32 {
    let count = arena::load_word(arena::start(variant::CENSUS) + COUNT);
    if params.domain_count == 0u || count <= variant::MOST_UNDIVIDED {
        return 0u;
    }
    let logarithm = arena::load_word(arena::start(variant::CENSUS) + LOGARITHMS) / count + LEAST_LOGARITHM;
    let scale = (f32(GRIDS) / SIDE) / bitcast<f32>(logarithm << LOGARITHM_SHIFT);
    let ends = select(head.yx, head.xy, (head.xy & vec2u(contact::DYNAMIC)) != vec2u());
    let a = thirds(ends.x, scale);
    let b = thirds(ends.y, scale);
    let is_whole = vec3(all(a / GRIDS == b / GRIDS), all((a + 1u) / GRIDS == (b + 1u) / GRIDS), all((a + 2u) / GRIDS == (b + 2u) / GRIDS));
    let grid = select(select(select(GRIDS, 2u, is_whole.z), 1u, is_whole.y), 0u, is_whole.x);
    return number(grid, hashed((a + grid) / GRIDS));
}

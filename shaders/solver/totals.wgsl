// Each contact's impulse, added up over the substeps of one step.
import package::variant;
import package::common::arena;
import package::common::bindings::params;
import package::state::{contact, manifold, turning};

fn row(slot: u32) -> u32 {
    return arena::start(variant::TOTALS) + slot * variant::TOTALS_ROWS;
}

fn load(slot: u32) -> manifold::Split {
    return manifold::Split(bitcast<vec3f>(arena::load_scratch(row(slot)).xyz), bitcast<vec3f>(arena::load_scratch(row(slot) + 1u).xyz));
}

fn store(slot: u32, total: manifold::Split) {
    arena::store_scratch(row(slot), bitcast<vec4u>(vec4f(total.pressing, 0.0)));
    arena::store_scratch(row(slot) + 1u, bitcast<vec4u>(vec4f(total.sliding, 0.0)));
}

// For a contact whose frame has turned about its normal.
fn twist(slot: u32, by: vec2f) {
    let old = load(slot);
    store(slot, manifold::Split(vec3f(old.pressing.x, turning::twisted(old.pressing.yz, by)), vec3f(turning::twisted(old.sliding.xy, by), old.sliding.z)));
}

// What a contact that is no longer solved would add up to, had it gone on as it was.
fn held(slot: u32, geometry: contact::Geometry, simplified: bool) -> manifold::Split {
    let impulses = contact::impulses(slot, simplified);
    let sliding = manifold::sliding_total(geometry, impulses.first, impulses.second);
    return manifold::Split(manifold::pressing_total(geometry, impulses.loads) * f32(params.substeps), sliding * f32(params.substeps));
}

// Rolling resistance is left out, so that the moments give the centre of pressure.
fn add(slot: u32, geometry: contact::Geometry, impulses: contact::Impulses) {
    let old = load(slot);
    let pressing = manifold::pressing_total(geometry, impulses.loads);
    let sliding = manifold::sliding_total(geometry, impulses.first, impulses.second);
    store(slot, manifold::Split(old.pressing + pressing, old.sliding + sliding));
}

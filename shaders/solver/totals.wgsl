// Each contact's impulse, added up over the substeps of one step, for observations of contact forces.
import package::variant;
import package::common::arena;
import package::common::bindings::params;
import package::state::{contact, manifold, turning};

fn quad(slot: u32) -> u32 {
    return arena::start(variant::TOTALS) + contact::home(slot) * variant::TOTALS_QUADS;
}

fn load(slot: u32) -> manifold::Split {
    return manifold::Split(bitcast<vec3f>(arena::load_scratch(quad(slot)).xyz), bitcast<vec3f>(arena::load_scratch(quad(slot) + 1u).xyz));
}

fn store(slot: u32, total: manifold::Split) {
    arena::store_scratch(quad(slot), bitcast<vec4u>(vec4f(total.pressing, 0.0)));
    arena::store_scratch(quad(slot) + 1u, bitcast<vec4u>(vec4f(total.sliding, 0.0)));
}

// Takes a total to another frame. The impulse keeps its direction in the world, and the centre of pressure its place
// among the points, which `twist` turns about the normal.
fn reframed(total: manifold::Split, old: mat3x3f, frame: mat3x3f, twist: vec2f) -> manifold::Split {
    let linear = (old * vec3f(total.sliding.xy, total.pressing.x)) * frame;
    let moments = turning::twisted(total.pressing.yz, twist) * select(0.0, linear.z / total.pressing.x, abs(total.pressing.x) > 1e-30);
    return manifold::Split(vec3f(linear.z, moments), vec3f(linear.xy, total.sliding.z));
}

// Rolling resistance is left out, so that the moments give the centre of pressure.
fn of_impulses(geometry: contact::Geometry, impulses: contact::Impulses) -> manifold::Split {
    return manifold::Split(manifold::pressing_total(geometry, impulses.loads), manifold::sliding_total(geometry, impulses.first, impulses.second));
}

// The total of a contact that is no longer solved: its last impulses, as if they had acted in every substep.
fn held(slot: u32, geometry: contact::Geometry, simplified: bool) -> manifold::Split {
    let each = of_impulses(geometry, contact::impulses(slot, simplified));
    return manifold::Split(each.pressing * f32(params.substeps), each.sliding * f32(params.substeps));
}

fn add(slot: u32, more: manifold::Split) {
    let old = load(slot);
    store(slot, manifold::Split(old.pressing + more.pressing, old.sliding + more.sliding));
}

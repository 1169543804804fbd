// Clusters: bodies that have merged into one. Between steps each member has its own pose and velocity, like any body.
// Within a step the leader's node stands for the whole, at the common centre of mass, and the rest then follow it. A
// kinematic leader carries the others, and its node stays its own.
import package::variant;
import package::common::{arena, math, sums, tables};
import package::common::bindings::params;
import package::state::{body, node};

// Each member has the arm from the leader's node to its own centre, in its own axes, and its rotation in the leader's
// frame.
const ARM = 0u;
const ROTATION = 1u;
// A leader has three more quads, in its own axes: the offset from its centre to the common one, with the total mass;
// the moments, with the linear damping; and the products, with the angular damping.
const CENTER = 2u;
const MOMENTS = 3u;
const PRODUCTS = 4u;

// Sums of the members' forces and torques: those that last the step, and those of one substep.
const STEADY = 0u;
const PASSING = 2u * sums::WORDS;

fn quad(index: u32, field: u32) -> u32 {
    return arena::start(variant::CLUSTERS) + index * variant::CLUSTERS_QUADS + field;
}

fn arm(owner: body::Body) -> vec3f {
    if !owner.merged {
        return vec3f();
    }
    return arena::load(quad(owner.node, ARM)).xyz;
}

// The arm from the leader's node to a member's centre, in world axes.
fn shift(owner: body::Body) -> vec3f {
    return select(vec3f(), math::rotate(owner.rotation, arm(owner)), variant::MERGING);
}

// For a body that is stepped: whether its node stands for a cluster.
fn is_whole(owner: body::Body) -> bool {
    return owner.merged && owner.kind == body::DYNAMIC;
}

// The parameters of a stepped body, with its cluster's mass properties and damping if its node stands for one.
fn parameters(owner: body::Body) -> tables::BodyParameters {
    var whole = tables::body(owner.node);
    if is_whole(owner) {
        let moments = arena::load(quad(owner.node, MOMENTS));
        let products = arena::load(quad(owner.node, PRODUCTS));
        whole.mass = arena::load(quad(owner.node, CENTER)).w;
        whole.moments = moments.xyz;
        whole.products = products.xyz;
        whole.linear_damping = moments.w;
        whole.angular_damping = products.w;
    }
    return whole;
}

// The body where the substeps so far have taken it.
fn posed(owner: body::Body, has_moved: bool) -> body::Body {
    var result = owner;
    if has_moved {
        let turn = arena::load(node::quad(owner.leader) + node::TURN);
        result.center += node::load(owner.leader, node::TRAVEL).linear + math::rotation_change(turn, shift(owner));
        result.rotation = math::compose(turn, owner.rotation);
    }
    return result;
}

// A field of the leader's node, at a member's own centre.
fn motion(owner: body::Body, field: u32) -> node::Motion {
    return node::velocity_at(node::load(owner.leader, field), shift(owner));
}

fn load_word(leader: u32, which: u32) -> u32 {
    return arena::start(variant::CLUSTER_LOADS) + leader * variant::CLUSTER_LOADS_QUADS + which;
}

// The units of force and torque in the fixed-point sums, chosen to suit a body of any size.
fn load_units(leader: u32) -> vec2f {
    return tables::body(leader).mass * params.length_unit * vec2f(1.0, params.length_unit);
}

// Adds a force on a member's centre of mass, and a torque, to its cluster's sums.
fn add_load(owner: body::Body, which: u32, load: node::Motion) {
    let units = load_units(owner.leader);
    sums::add(load_word(owner.leader, which), load.linear / units.x);
    sums::add(load_word(owner.leader, which) + sums::WORDS, (load.angular + cross(shift(owner), load.linear)) / units.y);
}

fn load(leader: u32, which: u32) -> node::Motion {
    let units = load_units(leader);
    return node::Motion(sums::read(load_word(leader, which)) * units.x, sums::read(load_word(leader, which) + sums::WORDS) * units.y);
}

fn clear_load(leader: u32, which: u32) {
    sums::clear(load_word(leader, which));
    sums::clear(load_word(leader, which) + sums::WORDS);
}

// Finds the clusters anew, by union-find. A cluster is the dynamic bodies that bonded contacts connect, with a
// kinematic body that any of them is bonded to. Mass properties are summed again only for clusters whose members have
// changed.
import package::variant;
import package::common::{arena, math, sums, tables};
import package::rest::{sets, sides};
import package::state::{body, cluster, contact, marks, node};

// A leader's fixed-point sums. They are about its own centre, in world axes, relative to its own velocity, and in the
// units of `units_of`. MASS has the mass, and the mass times each damping.
const MASS = 0u;
const FIRST_MOMENT = 1u;
const MOMENTS = 2u;
const PRODUCTS = 3u;
const MOMENTUM = 4u;
const ANGULAR_MOMENTUM = 5u;

// A damping that stops a body at once would overflow a sum.
const FASTEST_DAMPING = 1e4f;

fn sum_word(leader: u32, which: u32) -> u32 {
    return arena::start(variant::CLUSTER_SUMS) + leader * variant::CLUSTER_SUMS_QUADS + which * sums::WORDS;
}

fn join_contact(slot: u32) {
    let head = contact::head(slot);
    if (head.w & contact::BONDED) == 0u {
        return;
    }
    let pair = sides::bodies(slot, head);
    let dynamic = vec2(body::load(pair.x).kind, body::load(pair.y).kind) == vec2u(body::DYNAMIC);
    if marks::has(pair.x, marks::LEAVES) || marks::has(pair.y, marks::LEAVES) || any(pair == vec2u(body::WORLD)) {
        contact::set_flags(slot, head, head.w & (~contact::LASTING | contact::BEARING));
    } else if all(dynamic) {
        sets::join(pair.x, pair.y, sets::CLUSTER);
    } else {
        sets::maximise(select(pair.y, pair.x, dynamic.x), sets::CARRIER, select(pair.x, pair.y, dynamic.x));
    }
}

fn find_carrier(index: u32) {
    let root = sets::root(index, sets::CLUSTER);
    sets::maximise(root, sets::CARRIER, sets::read(index, sets::CARRIER));
    if root == index {
        arena::store_word(sets::word(index, sets::HEAVIEST), 0u);
        arena::store_word(sets::word(index, sets::FURTHEST), 0u);
        for (var which = MASS; which <= ANGULAR_MOMENTUM; which++) {
            sums::clear(sum_word(index, which));
        }
    }
}

fn choose_leader(index: u32) {
    let owner = body::load(index);
    let root = sets::root(index, sets::CLUSTER);
    let carrier = sets::read(root, sets::CARRIER);
    let leader = select(carrier, root, carrier == 0u);
    arena::store_word(sets::word(index, sets::LEADER), leader);
    if leader != index {
        sets::judge(leader, sets::LEADS);
    }
    if leader != owner.leader || (owner.merged && marks::has(index, marks::EDITED | marks::LEAVES)) {
        sets::judge(leader, sets::REFORMED);
        sets::judge(owner.leader, sets::REFORMED);
    }
    if owner.kind == body::DYNAMIC {
        let parameters = tables::body(index);
        let reach = distance(owner.center, body::load(leader).center) + sqrt(math::max3(parameters.moments) / parameters.mass);
        sets::maximise(leader, sets::HEAVIEST, bitcast<u32>(parameters.mass));
        sets::maximise(leader, sets::FURTHEST, bitcast<u32>(reach));
    }
}

// The units of a leader's sums: the largest mass and the furthest reach among its members.
fn units_of(leader: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(sets::read(leader, sets::HEAVIEST), sets::read(leader, sets::FURTHEST)));
}

fn weigh(index: u32) {
    let owner = body::load(index);
    let leader = sets::read(index, sets::LEADER);
    if owner.kind != body::DYNAMIC || !sets::is_judged(leader, sets::REFORMED) || !sets::is_judged(leader, sets::LEADS) {
        return;
    }
    let units = units_of(leader);
    let parameters = tables::body(index);
    let mass = parameters.mass / units.x;
    let place = (owner.center - body::load(leader).center) / units.y;
    let velocity = node::load(index, node::VELOCITY);
    let momentum = mass * (velocity.linear - node::load(leader, node::VELOCITY).linear) / units.y;
    let axes = math::axes_of(owner.rotation);
    let own = axes * math::symmetric(parameters.moments, parameters.products) * transpose(axes) * (1.0 / units.x / units.y / units.y);
    let inertia = own - math::skew(place) * math::skew(mass * place);
    sums::add(sum_word(leader, MASS), mass * min(vec3f(1.0, parameters.linear_damping, parameters.angular_damping), vec3f(FASTEST_DAMPING)));
    sums::add(sum_word(leader, FIRST_MOMENT), mass * place);
    sums::add(sum_word(leader, MOMENTS), vec3f(inertia[0].x, inertia[1].y, inertia[2].z));
    sums::add(sum_word(leader, PRODUCTS), vec3f(inertia[0].y, inertia[0].z, inertia[1].z));
    sums::add(sum_word(leader, MOMENTUM), momentum);
    sums::add(sum_word(leader, ANGULAR_MOMENTUM), own * velocity.angular + cross(place, momentum));
}

// The cluster's centre of mass, from the leader's and in the sums' unit of length.
fn center_of(leader: u32) -> vec3f {
    return sums::read(sum_word(leader, FIRST_MOMENT)) / sums::read_one(sum_word(leader, MASS));
}

// Stores the cluster's mass properties, and returns the velocity that keeps the members' momentum.
fn combine(owner: body::Body) -> node::Motion {
    let index = owner.node;
    let units = units_of(index);
    let masses = sums::read(sum_word(index, MASS));
    let center = center_of(index);
    let about_leader = math::symmetric(sums::read(sum_word(index, MOMENTS)), sums::read(sum_word(index, PRODUCTS)));
    let inertia = about_leader + math::skew(center) * math::skew(masses.x * center);
    let axes = math::axes_of(owner.rotation);
    let own = transpose(axes) * inertia * axes * (units.x * units.y * units.y);
    arena::store(cluster::quad(index, cluster::CENTER), vec4f(center * units.y * axes, masses.x * units.x));
    arena::store(cluster::quad(index, cluster::MOMENTS), vec4f(own[0].x, own[1].y, own[2].z, masses.y / masses.x));
    arena::store(cluster::quad(index, cluster::PRODUCTS), vec4f(own[0].y, own[0].z, own[1].z, masses.z / masses.x));
    let momentum = sums::read(sum_word(index, MOMENTUM));
    let spin = math::inverse(inertia) * (sums::read(sum_word(index, ANGULAR_MOMENTUM)) - cross(center, momentum));
    return node::Motion(node::load(index, node::VELOCITY).linear + momentum * (units.y / masses.x), spin);
}

fn is_reformed(index: u32) -> bool {
    return variant::MERGING && marks::is_raised(marks::REGROUP) && sets::is_judged(sets::read(index, sets::LEADER), sets::REFORMED);
}

// Stores a body's arm and rotation in a cluster that has changed, and returns its cluster flags.
fn entry(owner: body::Body) -> u32 {
    let leader = sets::read(owner.node, sets::LEADER);
    if !sets::is_judged(leader, sets::LEADS) {
        return 0u;
    }
    let head = body::load(leader);
    let is_carried = head.kind != body::DYNAMIC;
    let shift = (owner.center - head.center) - select(center_of(leader) * units_of(leader).y, vec3f(), is_carried);
    arena::store(cluster::quad(owner.node, cluster::ARM), vec4f(math::rotate(math::conjugate(owner.rotation), shift), 0.0));
    arena::store(cluster::quad(owner.node, cluster::ROTATION), math::compose(math::conjugate(head.rotation), owner.rotation));
    return body::MERGED | (leader << body::LEADER_SHIFT) | select(0u, body::CARRIED, is_carried && leader != owner.node);
}

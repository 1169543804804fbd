// Builds a block's whitened Jacobian rows from its description, and visits them in a Gauss-Seidel sweep. The rows are
// MuJoCo's soft constraints: a *goal* is the reference acceleration times the substep, and *give* is the regulariser R.
import package::variant;
import package::broadphase::pairs;
import package::common::{math, settings, tables};
import package::common::bindings::params;
import package::common::constants::{FAR, NONE};
import package::joints::drive;
import package::multibody::{attachments, cone, history, records, weights};
import package::narrowphase::clip;
import package::state::{joint_graph, node, softness, spatial};
import package::trees::{dynamics, kinematics, lanes, model, work};
import package::trees::model::unrolled;

// The least slope of a motor's impulse against speed. A plain effort has none, which would make its give infinite.
const LEAST_SLOPE = 1e-12f;

// A unit impulse along each row, about a segment's origin.
alias Units = array<node::Motion, cone::ROWS>;

// Impulses act on the second side, and their opposites on the first.
struct Rows {
    bodies: vec2u,
    points: mat2x3f,
    frame: mat3x3f,
    // The first three rows are forces along the frame's axes, and the rest torques; unless those three turn.
    turns: bool,
    scales: node::Motion,
}

fn is_attachment(key: vec4u) -> bool {
    return variant::JOINTS && model::header().attachment_count != 0u && key.x == NONE;
}

fn contact_rows(bodies: vec2u, point: vec3f, normal: vec3f, tangent: vec3f, scales: node::Motion) -> Rows {
    return Rows(bodies, mat2x3f(point, point), mat3x3f(normal, tangent, cross(normal, tangent)), false, scales);
}

// The rows of a block, with the scales that `records::store_scales` last stored.
fn rows_of(block: u32) -> Rows {
    let key = records::load_bits(block, records::KEY);
    let point = records::load(block, records::POINT).xyz;
    let normal = records::load(block, records::NORMAL).xyz;
    let tangent = records::load(block, records::TANGENT).xyz;
    let scales = node::Motion(records::load(block, records::SCALES).xyz, records::load(block, records::SCALES + 1u).xyz);
    if is_attachment(key) {
        let joint = joint_graph::joint(key.y);
        let turns = attachments::turns(key.z);
        if variant::GENERAL_JOINTS && key.w != attachments::ALL {
            return Rows(vec2u(joint.parent, joint.child), mat2x3f(point, point), attachments::frame_along(tangent), turns, scales);
        }
        // Twice the rate of a quaternion's vector part, for each unit of angular velocity.
        let turn = select(math::NO_ROTATION, records::load(block, records::TANGENT), turns);
        let frame = mat3x3f(vec3f(turn.w, turn.z, -turn.y), vec3f(-turn.z, turn.w, turn.x), vec3f(turn.y, -turn.x, turn.w));
        return Rows(vec2u(joint.parent, joint.child), mat2x3f(tangent, point), frame, turns, scales);
    }
    return contact_rows(vec2u(tables::collider(key.x).body, tables::collider(key.y).body), point, normal, tangent, scales);
}

// A unit impulse along one row, about the block's point.
fn unit(rows: Rows, row: u32) -> node::Motion {
    let direction = rows.frame[row % 3u] * spatial::component(rows.scales, row);
    let turns = rows.turns || row >= 3u;
    return node::Motion(select(direction, vec3f(), turns), select(vec3f(), direction, turns));
}

// A block's whole impulse on its second side, in world axes.
fn impulse_of(rows: Rows, impulses: cone::Impulses) -> node::Motion {
    let net = cone::net(impulses);
    var sum = node::Motion();
    for (var row = 0u; unrolled(row < cone::ROWS); row++) {
        sum = spatial::plus_scaled(sum, unit(rows, row), net[row]);
    }
    return sum;
}

fn units_on(rows: Rows, arm: vec3f, sign: f32) -> Units {
    var units = Units();
    for (var row = 0u; unrolled(row < cone::ROWS); row++) {
        units[row] = spatial::scale(spatial::impulse_about(unit(rows, row), arm), sign);
    }
    return units;
}

// A dedicated block is known to move only the paths of its own links.
fn may_move(block: u32, segment: model::Segment) -> bool {
    @if(dedicated) return model::leads_to(segment, model::dedicated(block).links.x) || model::leads_to(segment, model::dedicated(block).links.y);
    @if(!dedicated) return true;
}

// Takes the rows' unit impulses from a segment to its parent, and records the whitened rates that its freedom gains.
fn hand_up(block: u32, segment: model::Segment, entry: u32, units: ptr<function, Units>, response: ptr<function, cone::Matrix>) {
    var gained = cone::Vector();
    for (var row = 0u; unrolled(row < cone::ROWS); row++) {
        let handed = dynamics::hand_up(segment, (*units)[row], 0.0);
        (*units)[row] = handed.remainder;
        gained[row] = handed.whitened;
        for (var column = 0u; unrolled(column <= row); column++) {
            (*response)[cone::at(row, column)] += gained[row] * gained[column];
        }
    }
    if model::has_freedom(segment) && may_move(block, segment) {
        records::store_entry(block, entry, gained);
    }
}

// Lanes that step different environments cannot follow different paths cheaply, so this walks all of them.
@if(unrolled)
fn whiten(block: u32, rows: Rows, links: vec2u, arms: mat2x3f) -> cone::Matrix {
    var response = cone::Matrix();
    for (var left = model::segment_count(); unrolled(left > 0u); left--) {
        let segment = model::segment(left - 1u);
        if model::has(segment, model::REACHED) {
            var units = Units();
            if model::has(segment, model::HAS_BODY) {
                let signs = vec2f(links == vec2u(segment.index)) * vec2f(-1.0, 1.0);
                for (var row = 0u; unrolled(row < cone::ROWS); row++) {
                    let own = unit(rows, row);
                    units[row] = spatial::scale(own, signs.x + signs.y);
                    units[row].angular += cross(arms * signs, own.linear);
                }
            }
            for (var child = left; unrolled(child < segment.end); child = model::segment(child).end) {
                for (var row = 0u; unrolled(row < cone::ROWS && model::has(model::segment(child), model::REACHED)); row++) {
                    units[row] = node::add(units[row], work::motion(child, work::HANDED_ROWS + 2u * row));
                }
            }
            hand_up(block, segment, segment.entry, &units, &response);
            for (var row = 0u; unrolled(row < cone::ROWS); row++) {
                work::store_motion(segment.index, work::HANDED_ROWS + 2u * row, units[row]);
            }
        }
    }
    return response;
}

// Three walks share one loop body: from each link to where its path joins the other's, and from there to the base.
@if(!unrolled)
fn whiten(block: u32, rows: Rows, links: vec2u, arms: mat2x3f) -> cone::Matrix {
    var response = cone::Matrix();
    var joined = Units();
    var segment = model::Segment();
    var shared_depth = 0u;
    for (var walk = 0u; walk < model::rolled(3u); walk++) {
        var units = joined;
        if walk < 2u {
            units = units_on(rows, select(arms[0], arms[1], walk == 1u), select(-1.0, 1.0, walk == 1u));
            segment = model::segment(select(links.x, links.y, walk == 1u));
        } else {
            shared_depth = segment.depth;
        }
        while model::climbs(segment) && (walk == 2u || !model::leads_to(segment, select(links.y, links.x, walk == 1u))) {
            hand_up(block, segment, 2u * (segment.depth - 1u) + walk % 2u, &units, &response);
            segment = model::segment(segment.parent);
        }
        for (var row = 0u; unrolled(row < cone::ROWS); row++) {
            joined[row] = node::add(joined[row], units[row]);
        }
    }
    records::store_bits(block, records::SIDES, vec4u(links, model::segment(links.x).depth, shared_depth));
    return response;
}

// All that a block's rows need beside their directions.
struct Law {
    spring: softness::Spring,
    // The position error of each of the first three rows, and then their length.
    violations: vec3f,
    violation: f32,
    inverse_weight: f32,
    // MuJoCo's `condim`; 0 for a contact that is only reported, or EQUALITY.
    dimensions: f32,
    scales: node::Motion,
}

// One over a link's own inertia about a line, or its inverse weight if that is less.
fn weight_about(of_body: u32, point: vec3f, direction: vec3f) -> f32 {
    let link = model::segment_of(of_body);
    let arm = work::load(link, work::ARM);
    let lever = cross(direction, work::vector(link, work::ORIGIN) + arm.xyz - point);
    let inertia = dot(direction, work::tensor(link, work::MOMENTS) * direction) + arm.w * dot(lever, lever);
    let mean = weights::of_body(of_body).y;
    return select(0.0, min(mean, 1.0 / inertia), mean > 0.0);
}

fn contact_law(a: tables::Collider, b: tables::Collider, violation: f32) -> Law {
    let material = softness::between(a, b);
    let share = select(1.0, 0.0, pairs::is_passive(a, b));
    let scales = spatial::scale(node::Motion(vec3f(1.0, material.sliding), material.turning), share);
    let inverse_weight = weights::of_body(a.body).x + weights::of_body(b.body).x;
    return Law(softness::spring(material.softness), vec3f(violation, 0.0, 0.0), violation, inverse_weight, share * material.dimensions, scales);
}

fn law_of(block: u32, key: vec4u, rows: Rows) -> Law {
    let violation = records::load(block, records::POINT).w;
    if !is_attachment(key) {
        let a = tables::collider(key.x);
        let b = tables::collider(key.y);
        var law = contact_law(a, b, violation);
        // MuJoCo has a spring at each of up to eight corners of two cuboids' overlap. Our four are as stiff together.
        if variant::CUBOIDS && variant::MEETS_CUBOIDS && a.shape == tables::CUBOID && b.shape == tables::CUBOID {
            law.inverse_weight *= 4.0 / f32(4u + (key.w >> (clip::SURPLUS_SHIFT - 12u)));
        }
        return law;
    }
    let weight = weights::of_body(rows.bodies.x) + weights::of_body(rows.bodies.y);
    var given = softness::of_joint(key.y);
    var law = Law(softness::Spring(), records::load(block, records::NORMAL).xyz, violation, select(weight.x, weight.y, rows.turns), cone::EQUALITY, node::Motion());
    // The error of a weld is the vector part of a quaternion, which is half of the angle.
    law.scales.linear = vec3f(select(1.0, 0.5 * given.own, rows.turns));
    if variant::GENERAL_JOINTS && key.w != attachments::ALL {
        law.scales.linear = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 1.0), key.w == attachments::ACROSS);
        law.dimensions = select(cone::EQUALITY, 1.0, key.w == attachments::ONLY_ALONG);
        // A slender body's mean weight is that about its length, and would make a hinge at its end far too soft.
        if rows.turns {
            let direction = select(rows.frame[0], normalize(rows.frame[1] + rows.frame[2]), key.w == attachments::ACROSS);
            law.inverse_weight = weight_about(rows.bodies.x, rows.points[0], direction) + weight_about(rows.bodies.y, rows.points[1], direction);
        }
    }
    if attachments::role(key.z) != NONE {
        given = softness::of_limits_or_friction(attachments::axis_of(key), attachments::role(key.z) == attachments::FRICTION);
    }
    law.spring = softness::spring(given);
    return law;
}

// The give of the normal and of the other rows, as `cone` scales them; then how many rows of friction are in use.
fn give_of(law: Law, impedance: f32) -> vec3f {
    let own = softness::give(impedance) * law.inverse_weight;
    if law.dimensions == cone::EQUALITY {
        return vec3f(own, own, cone::EQUALITY);
    }
    let frictions = max(law.dimensions - 1.0, 1.0);
    let square = law.scales.linear.y * law.scales.linear.y;
    var across = own * square / model::header().impratio;
    if !variant::ELLIPTIC {
        across *= 1.0 + square;
    }
    // Without friction, a pyramid has two edges that coincide.
    across = select(own, across, law.dimensions > 1.0);
    return vec3f(select(across / frictions, own, variant::ELLIPTIC), across, frictions);
}

// The goal, the give, and the lowest and highest impulse of a row that drives a free-form joint's axis. Springs and
// motors are implicit.
fn drive_row(key: vec4u, law: Law, rate: f32) -> vec4f {
    let axis = attachments::axis_of(key);
    let own = drive::of_free_axis(axis, law.violations.x, rate);
    if attachments::role(key.z) == attachments::FRICTION {
        let give = softness::give(law.spring.gains.z) * law.inverse_weight;
        return vec4f(softness::goal(law.spring, 0.0, 0.0, rate), give, -own.friction, min(own.friction, drive::most_push(axis)));
    }
    let is_motor = attachments::role(key.z) == attachments::MOTOR;
    let line = select(own.passive, own.motor, is_motor);
    let give = 1.0 / max(line.y, LEAST_SLOPE);
    return vec4f((line.x - line.y * rate) * give, give, select(vec2f(-FAR, drive::most_push(axis)), own.range, is_motor));
}

// Fills the open block with its rows, their goals and their give.
fn assemble(block: u32, key: vec4u, rows: Rows, law: Law, links: vec2u) {
    let arms = rows.points - mat2x3f(work::vector(links.x, work::ORIGIN), work::vector(links.y, work::ORIGIN));
    let velocity = node::subtract(node::velocity_at(work::motion(links.y, work::VELOCITY), arms[1]), node::velocity_at(work::motion(links.x, work::VELOCITY), arms[0]));
    // MuJoCo allows for the curve of an attachment's path, but not for that of a contact's.
    var coasting = node::Motion();
    if is_attachment(key) && attachments::role(key.z) == NONE {
        coasting = node::subtract(kinematics::coasting_at(links.y, arms[1]), kinematics::coasting_at(links.x, arms[0]));
        // Rows across a slide turn with the parent.
        if variant::GENERAL_JOINTS && key.w != attachments::ALL {
            coasting.linear -= 2.0 * cross(work::motion(links.x, work::VELOCITY).angular, velocity.linear);
        }
    }
    let impedance = softness::impedance(law.spring, law.violation);
    let give = give_of(law, impedance);
    var head = cone::Block(whiten(block, rows, links, arms), cone::Vector(), give.xy, give.z);
    for (var row = 0u; unrolled(row < cone::ROWS); row++) {
        let violation = select(law.violations[row % 3u], 0.0, row >= 3u || (variant::PASSIVE && law.dimensions == 0.0));
        head.goal[row] = softness::goal(law.spring, impedance, violation, spatial::inner(unit(rows, row), velocity))
            - settings::substep * spatial::inner(unit(rows, row), coasting);
    }
    if is_attachment(key) && attachments::role(key.z) < attachments::LIMIT {
        let own = drive_row(key, law, spatial::inner(unit(rows, 0u), velocity));
        head = cone::Block(head.response, cone::Vector(), own.yw, cone::BOUNDED);
        head.goal[0] = own.x;
        head.goal[1] = own.z;
    }
    records::store_head(block, head);
}

// Stores the impulses that the sweeps start from, and closes the block's record.
fn warm_start(block: u32, impulses: cone::Impulses) {
    records::store_impulses(block, records::LATEST, impulses);
    records::store_impulses(block, records::EARLIER, impulses);
    records::close(block);
}

fn build(block: u32, old: history::List) {
    let key = records::load_bits(block, records::KEY);
    var rows = rows_of(block);
    let law = law_of(block, key, rows);
    rows.scales = law.scales;
    if variant::REACTIONS || params.observes_contacts != 0u {
        records::store_scales(block, law.scales);
    }
    assemble(block, key, rows, law, vec2u(model::segment_of(rows.bodies.x), model::segment_of(rows.bodies.y)));
    warm_start(block, history::find(old, key, block, u32(records::load(block, records::TANGENT).w)));
}

// Adds `change` of impulse to the whitened rates if `pushes`, and otherwise returns this lane's part of the change of
// each row's rate. A lane has the same depths in every block, so no two lanes share a rate.
fn exchange(block: u32, is_used: bool, pushes: bool, change: cone::Vector) -> cone::Vector {
    var gained = cone::Vector();
    @if(unrolled) {
        for (var index = 0u; unrolled(index < model::segment_count()); index++) {
            let segment = model::segment(index);
            if model::has(segment, model::REACHED) && model::has_freedom(segment) && may_move(block, segment) {
                exchange_one(records::entry(block, segment.entry), index, pushes, change, &gained);
            }
        }
    }
    @if(!unrolled) {
        let sides = select(vec4u(), records::load_bits(block, records::SIDES), is_used);
        for (var side = 0u; unrolled(side < 2u); side++) {
            let link = model::segment(sides[side]);
            let first = select(0u, sides.w, side == 1u);
            let skipped = (first + variant::LANES - 1u - min(lanes::first(), first)) / variant::LANES * variant::LANES;
            for (var depth = lanes::first() + select(0u, skipped, lanes::first() < first); depth < link.depth; depth += variant::LANES) {
                exchange_one(records::entry(block, 2u * depth + side), model::on_path(link.path, depth), pushes, change, &gained);
            }
        }
    }
    return gained;
}

fn exchange_one(entry: cone::Vector, index: u32, pushes: bool, change: cone::Vector, gained: ptr<function, cone::Vector>) {
    if pushes {
        work::store_whitened(index, work::whitened(index) + cone::inner(entry, change, 0u));
    } else {
        *gained = cone::plus(*gained, entry, work::whitened(index));
    }
}

fn pooled(own: cone::Vector) -> cone::Vector {
    var sum = own;
    for (var part = 0u; unrolled(part < records::ENTRY_QUADS); part++) {
        var packed = vec4f();
        for (var row = 4u * part; unrolled(row < cone::ROWS && row < 4u * part + 4u); row++) {
            packed[row % 4u] = own[row];
        }
        packed = lanes::sum(packed);
        for (var row = 4u * part; unrolled(row < cone::ROWS && row < 4u * part + 4u); row++) {
            sum[row] = packed[row % 4u];
        }
    }
    return sum;
}

// One visit of block Gauss-Seidel, by all lanes. Returns the energies of the change of impulse and of the impulse.
fn visit(block: u32, is_used: bool, warming: bool, momentum: f32) -> vec2f {
    records::open(block);
    let latest = records::impulses(block, records::LATEST);
    var old = records::impulses(block, records::EARLIER);
    for (var word = 0u; unrolled(word < cone::IMPULSES); word++) {
        old[word] = latest[word] + momentum * (latest[word] - old[word]);
    }
    let head = records::head(block);
    var change = cone::net(old);
    var energies = vec2f();
    if !warming {
        lanes::sync();
        var next = cone::solve(head, old, cone::plus(head.goal, pooled(exchange(block, is_used, false, change)), -1.0));
        // A block between sleeping bodies keeps the force that it last had.
        if variant::SLEEPING && head.response[0] == 0.0 && head.response[cone::at(1u, 1u)] == 0.0 {
            next = latest;
        }
        let total = cone::net(next);
        change = cone::plus(total, change, -1.0);
        energies = vec2f(cone::inner(change, cone::times(head.response, change), 0u), cone::inner(total, cone::times(head.response, total), 0u));
        if lanes::leads() && is_used {
            records::store_impulses(block, records::LATEST, next);
            records::store_impulses(block, records::EARLIER, latest);
            records::close_impulses(block);
        }
    }
    _ = exchange(block, is_used, true, change);
    return select(vec2f(), energies, is_used);
}

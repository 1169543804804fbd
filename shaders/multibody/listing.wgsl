// Lists an evaluation's blocks, in the order of their keys: the points at which pairs touch, and then the attachments.
// An attachment is a free-form joint that holds two points together, and perhaps two frames.
import package::plan;
import package::bodies::body;
import package::broadphase::{pairing, pairs};
import package::common::{arena, math, progress, tables};
import package::common::bindings::params;
import package::common::constants::{FAR, NONE};
import package::joints::{linkage, state};
import package::multibody::{culling, kinematics, lanes, model, points, records, softness};
import package::narrowphase::collide;
import package::narrowphase::geometry::Manifold;
import package::shapes::parts;

// Of a length: a few units in the last place.
const ROUNDING = 5e-7f;

// The points are from `origin`, the normal is from the key's owner to its other collider, and the gaps are less the margin.
struct Touching {
    manifold: Manifold,
    origin: vec3f,
    tangent: vec3f,
    margin: f32,
}

struct Side {
    part: parts::Part,
    up: vec3f,
}

fn side(slot: u32, part: u32, is_inner: bool) -> Side {
    let collider = tables::collider(slot);
    let frame = kinematics::frame_on(model::segment_of(collider.body), collider.position, collider.rotation);
    let placement = body::Placement(frame.position, math::axes_of(frame.rotation));
    let own = parts::part(collider, placement, pairing::leaf_of(collider, is_inner, part), !is_inner);
    return Side(own, select(vec3f(), placement.axes[1], tables::is_height_field(collider)));
}

fn touching(key: vec3u) -> Touching {
    let owner = tables::collider(key.x);
    let other = tables::collider(key.y);
    let is_inner = pairing::owner_is_inner(owner, other);
    let owner_kind = parts::kind_of(owner, pairing::leaf_of(owner, is_inner, key.z), !is_inner);
    let is_first = collide::goes_first(owner_kind, parts::kind_of(other, pairing::leaf_of(other, !is_inner, key.z), is_inner));
    var a = side(select(key.y, key.x, is_first), key.z, is_inner == is_first);
    var b = side(select(key.x, key.y, is_first), key.z, is_inner != is_first).part;
    let origin = b.shape.center;
    a.part.shape.center -= origin;
    b.shape.center = vec3f();
    let margin = softness::margin_between(key.x, key.y);
    var found = points::between(a.part, b, a.up, margin);
    let tangent = points::tangent(a.part.shape, b.shape, found.normal);
    found.points -= mat4x3f(found.normal * found.gaps.x, found.normal * found.gaps.y, found.normal * found.gaps.z, found.normal * found.gaps.w) * 0.5;
    // A ball that is held at exactly its radius above a floor must not rub on it by rounding.
    found.gaps = select(found.gaps - margin, vec4f(FAR), abs(found.gaps - margin) < vec4f(ROUNDING * b.thickness));
    found.normal *= select(-1.0, 1.0, is_first);
    // The host has ruled out all that it can, which is everything unless kinds change or joints can switch off.
    if plan::UNROLLED && (plan::JOINTS || params.kinds_vary != 0u) && !pairs::may_collide(owner, other) {
        found.gaps = vec4f(FAR);
    }
    return Touching(found, origin, tangent, margin);
}

fn point_count(found: Touching) -> u32 {
    let each = vec4u(found.manifold.gaps < vec4f());
    return each.x + each.y + each.z + each.w;
}

fn describe(block: u32, key: vec4u, point: vec4f, normal: vec4f, tangent: vec4f) {
    if block < params.contact_capacity {
        records::store_bits(block, records::KEY, key);
        records::store(block, records::POINT, point);
        records::store(block, records::NORMAL, normal);
        records::store(block, records::TANGENT, tangent);
    }
}

// A point's feature is its own four bits, under those of the faces that they are relative to.
fn describe_points(key: vec3u, found: Touching, first: u32) {
    let own = found.manifold;
    var left = own.gaps < vec4f();
    for (var place = 0u; any(left); place++) {
        let number = select(select(select(3u, 2u, left.z), 1u, left.y), 0u, left.x);
        let is_it = vec4u(number) == vec4u(0u, 1u, 2u, 3u);
        let point = select(math::choose(number, own.points[0], own.points[1], own.points[2]), own.points[3], is_it.w);
        let feature = ((own.ids >> (4u * number)) & 15u) | ((own.ids >> 16u) << 4u);
        let gap = math::min4(select(vec4f(FAR), own.gaps, is_it));
        describe(first + place, vec4u(key, feature), vec4f(found.origin + point, gap), vec4f(own.normal, found.margin), vec4f(found.tangent, f32(place)));
        left &= !is_it;
    }
}

fn contacts() -> u32 {
    var count = 0u;
    @if(unrolled) {
        if model::header().pair_count != 0u {
            var cursor = culling::begin();
            while culling::has_next(cursor) {
                let key = culling::next(&cursor);
                let found = touching(key);
                describe_points(key, found, count);
                count += point_count(found);
            }
        }
    }
    @if(!unrolled) {
        let pair_count = progress::contact_count();
        let end = lanes::most(pair_count);
        for (var first = 0u; first < end; first += plan::LANES) {
            var key = vec3u();
            var found = Touching();
            if first + lanes::first() < pair_count {
                key = arena::load_scratch(pairs::found_row(first + lanes::first())).xyz;
                found = touching(key);
            }
            let places = lanes::places(point_count(found));
            describe_points(key, found, count + places.x);
            count += places.y;
        }
    }
    return count;
}

fn end_of(slot: u32, of_body: u32, frame: u32) -> kinematics::Frame {
    return kinematics::frame_on(model::segment_of(of_body), state::parameter(slot, frame).xyz, state::parameter(slot, frame + 1u));
}

// Returns the block after its last. Every lane counts them, and one describes them.
fn attachment(slot: u32, first: u32) -> u32 {
    let joint = linkage::joint(slot);
    if !state::is_enabled(slot) || !body::load(joint.parent).enabled || !body::load(joint.child).enabled {
        return first;
    }
    let a = end_of(slot, joint.parent, state::PARENT_FRAME);
    let b = end_of(slot, joint.child, state::CHILD_FRAME);
    let is_weld = !linkage::is_spherical(joint);
    let turn = math::compose(b.rotation, math::conjugate(a.rotation));
    let scale = select(0.0, softness::at_row(softness::joint_row(slot)).second.w * math::side_of(turn.w), is_weld);
    let errors = mat2x3f(b.position - a.position, turn.xyz * scale);
    let size = sqrt(dot(errors[0], errors[0]) + dot(errors[1], errors[1]));
    let count = 1u + u32(is_weld);
    for (var part = 0u; part < count && lanes::leads(); part++) {
        let own = select(vec4f(a.position, 0.0), turn * math::side_of(turn.w), part != 0u);
        describe(first + part, vec4u(NONE, slot, part, 0u), vec4f(b.position, size), vec4f(select(errors[0], errors[1], part != 0u), 0.0), own);
    }
    return first + count;
}

// Returns how many there are, which may be more than there is room for.
fn all_blocks() -> u32 {
    var count = contacts();
    for (var number = 0u; plan::JOINTS && number < model::rolled(model::header().attachment_count); number++) {
        count = attachment(model::known_row(model::header().attachments + number).x, count);
    }
    return count;
}

// Lists an evaluation's blocks in MuJoCo's model, in the order of their keys: the points at which pairs touch, and then
// the blocks of free-form joints (`attachments.wgsl`).
import package::variant;
import package::broadphase::{pairing, pairs};
import package::common::{arena, math, tables};
import package::common::bindings::params;
import package::common::constants::FAR;
import package::multibody::{attachments, culling, points, records};
import package::narrowphase::collide;
import package::narrowphase::geometry::Manifold;
import package::shapes::parts;
import package::state::{body, progress, softness};
import package::trees::{kinematics, lanes, model};

// The rounding error of a length, as a share of it: a few units in the last place.
const ROUNDING = 5e-7f;

// The points are from `origin`, the normal is from the key's owner to its other collider, and the gaps are less the
// margin.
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

// Collides two parts. `first` is the one that `collide::goes_first`, and is the key's owner if `is_first`.
fn meet(first: Side, second: parts::Part, is_first: bool, margin: f32) -> Touching {
    var a = first.part;
    var b = second;
    let origin = b.shape.center;
    a.shape.center -= origin;
    b.shape.center = vec3f();
    var found = points::between(a, b, first.up, margin);
    let tangent = points::tangent(a.shape, b.shape, found.normal);
    found.points -= mat4x3f(found.normal * found.gaps.x, found.normal * found.gaps.y, found.normal * found.gaps.z, found.normal * found.gaps.w) * 0.5;
    // A ball that is held at exactly its radius above a floor must not rub on it by rounding.
    found.gaps = select(found.gaps - margin, vec4f(FAR), abs(found.gaps - margin) < vec4f(ROUNDING * b.thickness));
    found.normal *= select(-1.0, 1.0, is_first);
    return Touching(found, origin, tangent, margin);
}

// The host has filtered the candidate pairs. Its answer is final unless body kinds change or joints can switch off.
fn host_may_be_wrong() -> bool {
    return variant::UNROLLED && (variant::JOINTS || params.kinds_vary != 0u);
}

fn touching(key: vec3u) -> Touching {
    let owner = tables::collider(key.x);
    let other = tables::collider(key.y);
    let is_inner = pairing::owner_is_inner(owner, other);
    let owner_kind = parts::kind_of(owner, pairing::leaf_of(owner, is_inner, key.z), !is_inner);
    let is_first = collide::goes_first(owner_kind, parts::kind_of(other, pairing::leaf_of(other, !is_inner, key.z), is_inner));
    let a = side(select(key.y, key.x, is_first), key.z, is_inner == is_first);
    let b = side(select(key.x, key.y, is_first), key.z, is_inner != is_first).part;
    var found = meet(a, b, is_first, softness::margin_between(key.x, key.y));
    if host_may_be_wrong() && !pairs::may_collide(owner, other) {
        found.manifold.gaps = vec4f(FAR);
    }
    return found;
}

fn point_count(found: Touching) -> u32 {
    let each = vec4u(found.manifold.gaps < vec4f());
    return each.x + each.y + each.z + each.w;
}

// A point's feature id is its own four bits, below the bits of the faces that those are relative to.
fn describe_points(key: vec3u, found: Touching, first: u32) {
    let own = found.manifold;
    var left = own.gaps < vec4f();
    for (var place = 0u; any(left); place++) {
        let number = select(select(select(3u, 2u, left.z), 1u, left.y), 0u, left.x);
        let is_it = vec4u(number) == vec4u(0u, 1u, 2u, 3u);
        let point = select(math::choose(number, own.points[0], own.points[1], own.points[2]), own.points[3], is_it.w);
        let feature = ((own.ids >> (4u * number)) & 15u) | ((own.ids >> 16u) << 4u);
        let gap = math::min4(select(vec4f(FAR), own.gaps, is_it));
        records::describe(first + place, vec4u(key, feature), vec4f(found.origin + point, gap), vec4f(own.normal, found.margin), vec4f(found.tangent, f32(place)));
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
        for (var first = 0u; first < end; first += variant::LANES) {
            var key = vec3u();
            var found = Touching();
            if first + lanes::first() < pair_count {
                key = arena::load_scratch(pairs::found_quad(first + lanes::first())).xyz;
                found = touching(key);
            }
            let places = lanes::places(point_count(found));
            describe_points(key, found, count + places.x);
            count += places.y;
        }
    }
    return count;
}

// Returns how many blocks there are, which may be more than there is room for.
fn all_blocks() -> u32 {
    var count = contacts();
    for (var number = 0u; variant::JOINTS && number < model::rolled(model::header().attachment_count); number++) {
        let own = model::attachment(number);
        count = attachments::describe(own.joint, own.part, count);
    }
    return count;
}

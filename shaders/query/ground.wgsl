// Finds what a character stands on, by casting its *foot* down. That is its ball, or the lower end of its capsule.
import package::variant;
import package::broadphase::{boxes, pairs};
import package::common::{math, settings, tables};
import package::common::bindings::{params, states};
import package::common::constants::{FAR, NONE};
import package::query::{bvh, casts, probes};
import package::shapes::{convex, leaves, parts, rays, triangle};
import package::shapes::convex::Shape;
import package::state::{body, character, node, water};

// These are shares of the foot's radius. The ball that is cast is smaller by SKIN, so that it clears the walls beside it.
const SKIN = 0.05f;
// It touches ground that is nearer than this.
const TOUCH = 0.03f;
// A body that is smaller is kicked aside, and not stood on.
const PEBBLE = 0.5f;
// A contact is on a face if its normal and the surface's have this cosine.
const ON_FACE = 0.999f;

struct Walker {
    index: u32,
    // Its solid collider, or NONE if the body does not walk.
    collider: u32,
    center: vec3f,
    // From the centre of mass.
    foot: vec3f,
    radius: f32,
    cosine: f32,
    step_height: f32,
    snap: f32,
}

fn walker(index: u32) -> Walker {
    let owner = body::load(index);
    let given = character::parameters(index);
    var own = Walker(index, NONE, owner.center, vec3f(), 0.0, given.cosine, 0.0, 0.0);
    for (var walk = tables::colliders_of(index); given.is_character != 0.0 && owner.kind == body::DYNAMIC && tables::has_more(walk); walk = tables::after(walk)) {
        let collider = tables::collider(walk.slot);
        if !collider.sensor && collider.enabled {
            let placement = body::place(owner, collider);
            own.collider = walk.slot;
            own.foot = placement.offset - placement.axes[1] * (collider.size.y * math::side_of(dot(placement.axes[1], water::up())));
            own.radius = collider.radius;
        }
    }
    own.step_height = select(given.step_height, own.radius, given.step_height < 0.0);
    own.snap = select(given.snap, 1.1 * max(own.radius, own.step_height), given.snap < 0.0);
    return own;
}

fn level(vector: vec3f) -> vec3f {
    return vector - water::up() * dot(vector, water::up());
}

// Points and heights count from the centre of the foot as it is now.
struct Search {
    // Where the foot is to go.
    shift: vec3f,
    // How far above and below that to look.
    rise: f32,
    drop: f32,
    // The height that a step is measured from.
    base: f32,
    // Whether an edge counts as a floor, as on the way down steep stairs.
    sinks: bool,
}

struct Ground {
    // NONE if there is none.
    collider: u32,
    point: vec3f,
    // That of the contact, and that of the surface. They differ on an edge.
    normal: vec3f,
    surface: vec3f,
    // How far the foot must rise to rest on it.
    lift: f32,
    // Whether some face is within reach, and not only edges.
    has_floor: bool,
    // The most that any edge of walkable ground would lift it.
    edge_lift: f32,
    // The level normal of a slope or an edge that it may not climb, and the lift that this would give.
    wall: vec3f,
    wall_lift: f32,
}

// The normal of the surface just beyond the point that the foot has met. It is 0 at the foot of a wall.
fn surface_at(part: Shape, met: casts::Meeting, radius: f32) -> vec3f {
    if convex::is_triangle(part) {
        let normal = triangle::normal_of(part.axes);
        return normal * select(1.0, math::side_of(dot(normal, water::up())), convex::is_two_sided(part));
    }
    var moved = part;
    moved.center -= met.point + radius * (water::up() - SKIN * water::unit_or(level(met.normal), vec3f()));
    let hit = rays::at_part(moved, vec3f(), -water::up());
    return select(vec3f(), water::unit_or(hit.xyz, vec3f()), hit.w > 0.0 && hit.w < 2.0 * radius);
}

// Judges one part that the cast from `start` has met.
fn note(found: ptr<function, Ground>, own: Walker, search: Search, collider: tables::Collider, part: Shape, met: casts::Meeting, start: vec3f) {
    let up = water::up();
    let point = start + met.point;
    let upness = dot(met.normal, up);
    let surface = surface_at(part, met, own.radius);
    let is_face = dot(surface, met.normal) > ON_FACE;
    let across = level(point - search.shift);
    let on_edge = dot(point, up) + sqrt(max(own.radius * own.radius - dot(across, across), 0.0));
    let lift = select(on_edge, (own.radius + dot(point - search.shift, surface)) / max(dot(surface, up), 1e-3), is_face);
    let is_dynamic = body::load(collider.body).kind == body::DYNAMIC;
    let highest = search.base + own.step_height + 0.1 * TOUCH * own.radius;
    let is_low = dot(point, up) <= highest;
    let is_small = !convex::is_plane(part) && !convex::is_triangle(part) && dot(start + convex::support(part, up), up) + part.radius <= highest;
    let is_flat = dot(surface, up) >= own.cosine;
    // What is lighter than the character is pushed, unless it is already under it.
    let is_step = (is_flat || is_small) && (!is_dynamic || tables::body(collider.body).mass >= tables::body(own.index).mass);
    let bears = met.distance > 0.0 && ((is_face && is_flat) || (is_low && (is_step || upness >= own.cosine)));
    (*found).has_floor |= bears && (is_face || search.sinks);
    (*found).edge_lift = max((*found).edge_lift, select(-FAR, lift, bears && !is_face));
    if bears && (lift > (*found).lift || (lift == (*found).lift && collider.slot < (*found).collider)) {
        (*found).collider = collider.slot;
        (*found).point = point;
        (*found).normal = select(met.normal, surface, is_face);
        (*found).surface = select(met.normal, surface, is_flat);
        (*found).lift = lift;
    } else if !bears && !is_dynamic && upness > TOUCH && lift > (*found).wall_lift {
        (*found).wall = water::unit_or(level(met.normal), vec3f());
        (*found).wall_lift = lift;
    }
}

fn find(own: Walker, search: Search) -> Ground {
    let down = -water::up();
    let ball = probes::ball(vec3f(), (1.0 - SKIN) * own.radius);
    // Ahead by its skin, the ball meets an edge as soon as the foot would.
    let start = search.shift + SKIN * own.radius * water::unit_or(search.shift, vec3f()) - down * search.rise;
    let limit = search.rise + search.drop + 3.0 * SKIN * own.radius;
    let origin = own.center + own.foot + start;
    var found = Ground(NONE, vec3f(), vec3f(), vec3f(), -FAR, false, -FAR, vec3f(), -FAR);
    var walk = bvh::begin(boxes::widen(boxes::Box(origin, origin), own.radius), down, limit);
    while !bvh::is_over(walk) {
        let slot = bvh::visit(&walk);
        if slot == NONE {
            continue;
        }
        let collider = tables::collider(slot);
        let other = body::load(collider.body);
        let is_pebble = other.kind == body::DYNAMIC && tables::body(collider.body).reach + collider.radius < PEBBLE * own.radius;
        if is_pebble || !pairs::may_collide(tables::collider(own.collider), collider) || pairs::is_passive(tables::collider(own.collider), collider) {
            continue;
        }
        var placement = body::place(other, collider);
        placement.offset += (other.center - own.center) - (own.foot + start);
        var within = probes::begin(collider, placement, vec3f(own.radius), down, limit);
        loop {
            let leaf = leaves::next(&within);
            if leaf == NONE {
                break;
            }
            let part = parts::walked(collider, placement, leaf);
            let met = casts::at_part(part.shape, ball, down, limit, probes::tie_for(part, min(params.slop, TOUCH * own.radius)));
            if met.distance < FAR {
                note(&found, own, search, collider, part.shape, met, start);
            }
        }
    }
    return found;
}

// The search for the ground that it has now. On its way up a step, the last ground may be far below.
fn under(own: Walker, state: character::State) -> Search {
    let drop = select(own.snap, max(own.snap, own.step_height), (state.flags & character::CLIMBING) != 0u);
    return Search(vec3f(), SKIN * own.radius, drop, state.footing - own.radius, (state.flags & character::SINKING) != 0u);
}

fn touches(own: Walker, found: Ground) -> bool {
    return found.lift > -TOUCH * own.radius;
}

// The velocity that takes the foot along with its ground in one step.
fn carried(own: Walker, found: Ground) -> vec3f {
    let collider = tables::collider(found.collider);
    let other = body::load(collider.body);
    // Another character's node is being written meanwhile.
    if character::parameters(collider.body).is_character != 0.0 {
        return states[body::state_index(collider.body)].linear_velocity;
    }
    let motion = node::load(collider.body, node::VELOCITY);
    let arm = (own.center - other.center) + own.foot;
    let running = body::place(other, collider).axes * collider.surface_velocity;
    let along = running - found.surface * dot(running, found.surface);
    return motion.linear + along + math::rotation_change(math::exponential(motion.angular * settings::time_step), arm) / settings::time_step;
}

// Whether it stands on the ground that `under` has found. It stays on ground that falls away, unless something has thrown
// or lifted it.
fn stands(own: Walker, state: character::State, found: Ground) -> bool {
    if found.collider == NONE {
        return false;
    }
    let velocity = node::load(own.index, node::VELOCITY).linear;
    let climbs = (state.flags & character::CLIMBING) != 0u;
    // Its ground may have slowed its way down.
    let expected = max(dot(state.velocity, water::up()), dot(state.carried, water::up()));
    let is_thrown = dot(velocity, water::up()) - expected > 1.01 * length(settings::gravity) * settings::time_step;
    let stays = (state.flags & character::STANDING) != 0u && !is_thrown;
    let parts_from_it = dot(velocity - carried(own, found), found.normal) * settings::time_step > TOUCH * own.radius;
    return select(stays && (climbs || (found.has_floor && found.lift >= -own.snap)), stays || !parts_from_it, touches(own, found));
}

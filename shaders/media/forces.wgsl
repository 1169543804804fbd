// Sums the buoyancy, drag and lift of the water and the air on a body, collider by collider.
import package::variant;
import package::common::{arena, math, settings, tables};
import package::common::constants::{FAR, NONE};
import package::media::{facets, inertia_box, revolved};
import package::media::wetted::{Bath, Wetted};
import package::shapes::{atlas, parts};
import package::state::{body, node, progress, spatial, water};

// The quad has whether the collider is buoyant, then its coefficients of drag, lift and skin drag.
fn roles_quad(collider: u32) -> u32 {
    return arena::start(variant::ROLE_TABLE) + collider;
}

struct Totals {
    buoyancy: node::Motion,
    drag: node::Motion,
    rate: f32,
}

struct Swimmer {
    center: vec3f,
    velocity: node::Motion,
    inverse_mass: f32,
    inverse_inertia: mat3x3f,
}

fn add_part(totals: ptr<function, Totals>, swimmer: Swimmer, part: parts::Part, record: u32, roles: vec4f) {
    let shape = part.shape;
    let axes = shape.axes;
    var around = water::Around(water::up(), -FAR, vec3f(), vec3f());
    if variant::WATER {
        around = water::around(swimmer.center + shape.center, axes, shape.size, shape.radius);
    }
    let own = node::velocity_at(swimmer.velocity, shape.center);
    for (var medium = u32(!variant::WATER); medium < 1u + u32(variant::AIR); medium++) {
        let is_air = medium != 0u;
        let side = select(1.0, -1.0, is_air);
        let fluid = select(vec4f(around.flow, water::parameters().water_density), vec4f(water::parameters().wind, water::parameters().air_density), is_air);
        if side * around.depth <= -part.extent || fluid.w == 0.0 {
            continue;
        }
        // A surface far away would cost the volume its precision.
        let bath = Bath(
            side * around.normal * axes, min(side * around.depth, 1.5 * part.extent), (fluid.xyz - own.linear) * axes, own.angular * axes,
            0.5 * fluid.w * roles.yzw, shape.center * axes, swimmer.inverse_mass, transpose(axes) * swimmer.inverse_inertia * axes,
        );
        var wet = Wetted();
        if shape.kind == tables::CUBOID || shape.kind >= tables::HULL {
            if variant::CUBOIDS || variant::HULLS || variant::MESHES {
                wet = facets::wetted_part(shape, record, bath);
            }
        } else if variant::ROUNDED_SHAPES || variant::CURVES {
            wet = revolved::wetted_part(shape, bath, roles.x != 0.0);
        }
        let upthrust = select(around.upthrust, -settings::gravity, is_air) * (fluid.w * roles.x);
        let moment = shape.center * wet.displaced.w + axes * wet.displaced.xyz;
        (*totals).buoyancy = node::add((*totals).buoyancy, node::Motion(upthrust * wet.displaced.w, cross(moment, upthrust)));
        (*totals).drag = node::add((*totals).drag, node::Motion(axes * wet.drag.linear, axes * wet.drag.angular));
        (*totals).rate += wet.rate;
    }
}

// The force and torque about the body's centre of mass, which has `velocity`. `moved` is what they will move: the body,
// or its cluster.
fn on_body(posed: body::Body, velocity: node::Motion, moved: tables::BodyParameters) -> node::Motion {
    var totals = Totals();
    let axes = math::axes_of(posed.rotation);
    let swimmer = Swimmer(posed.center, velocity, 1.0 / moved.mass, axes * math::inverse(math::symmetric(moved.moments, moved.products)) * transpose(axes));
    for (var walk = tables::colliders_of(posed.node); (variant::WATER || variant::AIR) && tables::has_more(walk); walk = tables::after(walk)) {
        let collider = tables::collider(walk.slot);
        var roles = arena::load_table(roles_quad(walk.slot));
        let is_compound = variant::COMPOUNDS && collider.shape == tables::COMPOUND;
        var count = u32(collider.enabled && any(roles != vec4f()));
        if is_compound {
            count *= parts::piece_count(collider.pieces);
            roles.x *= atlas::compound(collider.pieces).solid_share;
        }
        for (var piece = 0u; piece < count; piece++) {
            let part = parts::part(collider, body::place(posed, collider), select(NONE, piece, is_compound), true);
            add_part(&totals, swimmer, part, select(part.shape.detail.x, collider.record, part.shape.kind == tables::MESH), roles);
        }
    }
    // Drag is explicit, so it is held to what would bring the body to the flow's speed within the substep.
    var load = spatial::plus_scaled(totals.buoyancy, totals.drag, 1.0 / max(1.0, totals.rate * settings::substep));
    if variant::BOX_DRAG {
        load = node::add(load, inertia_box::drag(tables::body(posed.node), posed.rotation, velocity));
    }
    if variant::PARTS || variant::HULLS {
        progress::check_loops_ran();
    }
    return load;
}

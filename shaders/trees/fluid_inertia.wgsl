// The added mass of links, by Kirchhoff's equations. Only the rigid model has it.
import package::variant;
import package::common::math;
import package::state::{added_mass, node, spatial, water};
import package::trees::{model, work};

// Each segment's last quads: six with its link's added mass in its own axes, and six with that in the world's. In the one
// after them, a base notes whether any link of its tree has some.
const OWN = variant::SEGMENTS_QUADS - 13u;
const TURNED = OWN + 6u;
const OF_TREE = OWN + 12u;

fn take_up(segment: model::Segment) {
    @if(added_to_links) {
        work::store_matrix(segment.index, OWN, added_mass::added(segment.body));
        var has_any = false;
        for (var index = segment.index; index < select(0u, segment.end, model::is_base(segment)); index++) {
            has_any |= model::has(model::segment(index), model::HAS_BODY) && added_mass::applies_to(model::segment(index).body);
        }
        work::store(segment.index, OF_TREE, vec4f(f32(has_any)));
    }
}

fn is_in_tree(base: u32) -> bool {
    @if(added_to_links) return work::load(base, OF_TREE).x != 0.0;
    @if(!added_to_links) return false;
}

// About the link's centre of mass.
fn turned_by(index: u32, rotation: vec4f) -> node::Response {
    @if(added_to_links) {
        let back = transpose(math::axes_of(rotation));
        return spatial::along(work::matrix(index, OWN), back, back);
    }
    @if(!added_to_links) return node::Response();
}

fn turn(index: u32) {
    @if(added_to_links) work::store_matrix(index, TURNED, turned_by(index, work::load(index, work::ROTATION)));
}

fn turned(index: u32) -> node::Response {
    @if(added_to_links) return work::matrix(index, TURNED);
    @if(!added_to_links) return node::Response();
}

fn through_water(velocity: node::Motion) -> node::Motion {
    return node::Motion(velocity.linear - water::current(), velocity.angular);
}

// The fluid's load on a link whose centre of mass has this velocity and this acceleration.
fn load(index: u32, velocity: node::Motion, acceleration: node::Motion) -> node::Motion {
    let own = through_water(velocity);
    let impulse = spatial::apply(turned(index), own);
    // The tensor is constant in the link's axes, and those turn.
    let gained = spatial::apply(turned(index), node::Motion(acceleration.linear - cross(own.angular, own.linear), acceleration.angular));
    let turning = node::Motion(cross(own.angular, impulse.linear), cross(own.angular, impulse.angular) + cross(own.linear, impulse.linear));
    return spatial::scale(node::add(gained, turning), -1.0);
}

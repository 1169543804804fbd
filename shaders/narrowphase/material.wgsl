// Combines two colliders' materials into a contact's friction, restitution and rolling resistance, in that order.
import package::variant;
import package::common::constants::NONE;
import package::common::{exceptions, tables};
import package::state::character;

fn of_one(collider: tables::Collider) -> vec3f {
    return vec3f(collider.friction, collider.restitution, collider.rolling_resistance);
}

fn between(a: tables::Collider, b: tables::Collider) -> vec3f {
    var mixed = vec3f(
        tables::combine(a.friction, b.friction, a.friction_rule, b.friction_rule),
        tables::combine(a.restitution, b.restitution, a.restitution_rule, b.restitution_rule),
        max(a.rolling_resistance, b.rolling_resistance),
    );
    if variant::PRIORITIES {
        mixed = select(select(of_one(b), of_one(a), a.priority > b.priority), mixed, a.priority == b.priority);
        let slips = (a.lubricated || a.priority < b.priority) && (b.lubricated || b.priority < a.priority);
        mixed = select(mixed, vec3f(0.0, mixed.y, 0.0), slips);
    }
    if variant::CHARACTERS {
        mixed.x = max(mixed.x, max(character::friction(a.body), character::friction(b.body)));
    }
    let pair = exceptions::pair_of(a.slot, b.slot);
    if pair != NONE {
        mixed = exceptions::load_exception(pair).material;
    }
    return mixed;
}

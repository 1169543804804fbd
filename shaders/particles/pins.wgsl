// Pins, which hold particles of cloth and soft bodies to a body or to the world.
import package::variant;
import package::common::{arena, math, tables};
import package::common::constants::NONE;
import package::particles::{state, walls};
import package::particles::state::Particle;
import package::state::{body, carriers, node};

// A particle's quad holds what calls have made of its pin: the point, and one more than the body. In place of that number,
// NONE means that it was released, and this that it is as the scene has it.
const AS_DESCRIBED = 0u;

fn quad(id: u32) -> u32 {
    return arena::start(variant::PINS) + id;
}

fn is_as_described(id: u32) -> bool {
    return !variant::PINS_VARY || arena::load_bits(quad(id)).w == AS_DESCRIBED;
}

// A free particle's pin has NONE for its body.
fn load(tag: u32) -> PinRecord {
    var pin = PinRecord(vec3f(), NONE);
    if state::is_joined(tag) {
        if !is_as_described(state::id_of(tag)) {
            let bits = arena::load_bits(quad(state::id_of(tag)));
            pin = PinRecord(bitcast<vec3f>(bits.xyz), select(bits.w - 1u, NONE, bits.w == NONE));
        } else if state::joins(tag).pin != NONE {
            pin = load_pin_record(state::joins(tag).pin);
        }
    }
    return pin;
}

fn store(id: u32, pin: PinRecord) {
    arena::store_bits(quad(id), vec4u(bitcast<vec3u>(pin.point), select(pin.body + 1u, NONE, pin.body == NONE)));
}

// Adds the pin's pull to a particle's push, and hands the reaction to its holder.
fn held(index: u32, own: Particle, push: vec3f, pin: PinRecord) -> vec3f {
    let h = state::substep();
    let holder = carriers::posed(pin.body);
    let arm = math::rotate(holder.rotation, pin.point - tables::body(pin.body).center_of_mass);
    let moved = node::velocity_at(carriers::motion(pin.body, carriers::MOVED), arm).linear + node::velocity_at(carriers::motion(pin.body, carriers::VELOCITY), arm).linear * h;
    let mobility = arena::load(walls::quad(index, 0u)).x * carriers::sharers(pin.body, vec3f());
    let pull = ((holder.center - own.position) + arm + moved - push - own.velocity * ((1.0 - state::LOOK_AHEAD) * h)) * (own.inverse_mass / (own.inverse_mass + mobility));
    if mobility != 0.0 || (carriers::listens(pin.body) && pin.body != body::WORLD) {
        carriers::receive(pin.body, arm, -pull / (own.inverse_mass * h));
    }
    return push + pull;
}

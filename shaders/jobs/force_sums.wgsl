// Net contact forces. Each touch, the record of one contact, looks up the sums that it belongs to, and adds to them in
// fixed point, in units of each sum's largest term. So the work follows the contacts, and the result does not depend on
// their order.
//
// `job.records` leads to `job.key_count` sorted keys: who is pushed, and by whom. An item is the number of its key.
import package::variant;
import package::common::{arena, fixed_point, math, tables};
import package::common::constants::{COLLIDER, NONE};
import package::jobs::job::{enter, enter_item, io, job, put_vector, row, value_start, word, Invocation};
import package::observe::touches;

fn sum_start(key: u32) -> u32 {
    return job.workspace + SUM_WORDS * (row * job.key_count + key);
}

fn key_at(index: u32) -> vec2u {
    return vec2u(word(job.records + 2u * index), word(job.records + 2u * index + 1u));
}

fn find(key: vec2u) -> u32 {
    var low = 0u;
    for (var size = job.key_count; size > 1u; size -= size / 2u) {
        let middle = key_at(low + size / 2u);
        low += select(size / 2u, 0u, select(key.y < middle.y, key.x < middle.x, key.x != middle.x));
    }
    return select(NONE, low, all(key_at(low) == key));
}

// The unit of a fixed-point sum: its largest term, rounded down to a power of two so that scaling by it is exact.
fn unit(sum: u32) -> f32 {
    return bitcast<f32>(max(word(sum) & 0x7f800000u, 0x10000000u));
}

fn add_component(at: u32, value: f32) {
    let term = fixed_point::from_float(value);
    atomicAdd(&io[at + 1u], fixed_point::with_carry(term, atomicAdd(&io[at], term.x)));
}

fn visit(at: Invocation, adding: bool) {
    let slot = enter(at, job.collider_count);
    if slot == NONE || slot >= touches::count() {
        return;
    }
    let on_second = arena::load(touches::quad(slot) + touches::FORCE).xyz;
    if all(on_second == vec3f()) {
        return;
    }
    let colliders = arena::load_bits(touches::quad(slot) + touches::KEY).xy;
    let bodies = vec2u(tables::collider(colliders.x).body, tables::collider(colliders.y).body);
    // A key names either side as a body or as a collider, and what pushes it as a body, a collider or anything.
    // `job.key_forms` has a bit for each of those six forms that some key has.
    for (var choice = 0u; choice < 12u; choice++) {
        if (job.key_forms & (1u << (choice / 2u))) == 0u {
            continue;
        }
        let own = select(bodies, colliders | vec2u(COLLIDER), (choice & 2u) != 0u);
        let other = select(select(bodies, colliders | vec2u(COLLIDER), choice >= 4u), vec2u(NONE), choice >= 8u);
        let second = (choice & 1u) != 0u;
        let key = find(select(vec2u(own.x, other.y), vec2u(own.y, other.x), second));
        if key == NONE {
            continue;
        }
        let sum = sum_start(key);
        if adding {
            let term = select(-on_second, on_second, second) / unit(sum);
            add_component(sum + 1u, term.x);
            add_component(sum + 3u, term.y);
            add_component(sum + 5u, term.z);
        } else {
            atomicMax(&io[sum], bitcast<u32>(math::max3(abs(on_second))));
        }
    }
}

// Finds each sum's largest term. Like `add_forces`, it runs over contact slots, whose count is in `job.collider_count`.
@compute @workgroup_size(variant::WORKGROUP)
fn size_forces(at: Invocation) {
    visit(at, false);
}

@compute @workgroup_size(variant::WORKGROUP)
fn add_forces(at: Invocation) {
    visit(at, true);
}

fn component(at: u32) -> f32 {
    return fixed_point::to_float(vec2u(word(at), word(at + 1u)));
}

@compute @workgroup_size(variant::WORKGROUP)
fn export_forces(at: Invocation) {
    let key = enter_item(at);
    if key != NONE {
        let sum = sum_start(key);
        put_vector(value_start, vec3f(component(sum + 1u), component(sum + 3u), component(sum + 5u)) * unit(sum));
    }
}

// The jobs that command characters, and tell what they stand on. Items are bodies.
import package::variant;
import package::common::constants::NONE;
import package::jobs::{probes, values};
import package::jobs::job::{enter, enter_item, entry, job, Invocation};
import package::query::ground;
import package::state::character;

@compute @workgroup_size(variant::WORKGROUP)
fn command_characters(at: Invocation) {
    let index = enter_item(at);
    if index == NONE || !values::is_sound() {
        return;
    }
    var state = character::load(index);
    if job.operation == variant::JUMP {
        state.jump = values::number(0u);
    } else {
        state.walk = values::vector(0u);
    }
    character::store(index, state);
}

// The BVH of `probes.wgsl` must have been built.
@compute @workgroup_size(variant::WORKGROUP)
fn export_grounds(at: Invocation) {
    let place = enter(at, job.item_count);
    if place == NONE {
        return;
    }
    let index = entry(job.items, place);
    let own = ground::walker(select(index, 0u, index == NONE));
    var hit = probes::Hit(vec3f(), 0.0, NONE);
    var point = vec3f();
    if own.collider != NONE {
        let found = ground::find(own, ground::under(own, character::load(index)));
        if ground::stands(own, character::load(index), found) {
            hit = probes::Hit(found.surface, select(-found.lift, 0.0, ground::touches(own, found)), found.collider);
            point = own.center + own.foot + found.point;
        }
    }
    probes::put_hit(hit, point);
}

// Kernels outside the step, for either schedule. They run over (environment, item), a tile of environments in y.
import package::plan;
import package::bodies::{body, derive};
import package::broadphase::boxes;
import package::common::{arena, progress, tables};
import package::common::bindings::{pack, params, scratch};

// Enters the invocation's environment and returns its item.
fn enter(id: vec3u) -> u32 {
    arena::enter(id.y * plan::TILE + id.x % plan::TILE);
    return id.x / plan::TILE;
}

@compute @workgroup_size(plan::WORKGROUP)
fn derive_bodies(@builtin(global_invocation_id) id: vec3u) {
    let index = enter(id);
    if arena::env < params.env_count && index <= params.body_slots {
        derive::from_state(index);
    }
}

@compute @workgroup_size(plan::WORKGROUP)
fn derive_boxes(@builtin(global_invocation_id) id: vec3u) {
    let index = enter(id);
    if arena::env < params.env_count && index < params.collider_count {
        boxes::reset(index);
    }
}

// Scratch is idle between steps, so the boxes go there, untiled, for the host to copy out.
@compute @workgroup_size(plan::WORKGROUP)
fn export_bounds(@builtin(global_invocation_id) id: vec3u) {
    let index = enter(id);
    if arena::env < params.env_count && index < params.collider_count {
        let collider = tables::collider(index);
        let owner = body::load(collider.body);
        let bounds = boxes::around(collider, owner.center, body::place(owner, collider));
        let at = 2u * (arena::env * params.collider_count + index);
        scratch[at] = pack(bitcast<vec4u>(vec4f(bounds.low, 0.0)));
        scratch[at + 1u] = pack(bitcast<vec4u>(vec4f(bounds.high, 0.0)));
    }
}

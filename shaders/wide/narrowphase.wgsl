// The wide schedule's narrowphase and colouring.
import package::plan;
import package::broadphase::pairs;
import package::colouring::colours;
import package::common::{arena, progress};
import package::common::bindings::arguments;
import package::narrowphase::update;

@compute @workgroup_size(plan::WORKGROUP)
fn update_contacts(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < progress::contact_count() && progress::running() {
        if progress::counter(progress::PAIRS_STALE) != 0u {
            pairs::adopt(id.x);
        }
        colours::enlist(id.x, update::update(id.x));
    }
}

// Arguments: the round. An environment that is not running has empty lists.
@compute @workgroup_size(plan::WORKGROUP)
fn colour_contacts(@builtin(global_invocation_id) id: vec3u) {
    arena::enter(id.y);
    if id.x < colours::count(colours::PENDING) {
        colours::contend(id.x, arguments.x);
    }
}

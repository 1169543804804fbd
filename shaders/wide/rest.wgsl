// The wide schedule's kernels for sleeping and merging, which run the stages of `rest/stages.wgsl`.
import package::variant;
import package::common::arena;
import package::common::bindings::arguments;
import package::rest::stages;
import package::state::progress;
import package::wide::spread;

// Arguments: the stage's number.
@compute @workgroup_size(variant::LIST_LANES)
fn rest(at: spread::Invocation) {
    arena::enter(at.workgroup_index.y);
    let running = progress::running();
    for (var number = arguments.x; number <= spread::last_part(); number++) {
        let stage = stages::stage(number, running);
        let items = spread::items(stage.ends.z, at);
        stages::visit(stage, items.first, items.end, variant::LIST_LANES);
        spread::finish_part();
    }
}

// All that is left of a step when the host knows every environment to be dormant.
@compute @workgroup_size(1)
fn count_step(@builtin(workgroup_id) id: vec3u) {
    arena::enter(id.y);
    if progress::is_due() {
        progress::finish_step();
    }
}

// The wide schedule's stages of sleeping and merging, a dispatch each.
import package::plan;
import package::common::{arena, progress};
import package::common::bindings::arguments;
import package::rest::stages;
import package::wide::spread;

// Arguments: the stage's number.
@compute @workgroup_size(plan::LIST_LANES)
fn rest(at: spread::Invocation) {
    arena::enter(at.group.y);
    let stage = stages::stage(arguments.x, progress::running());
    let items = spread::items(stage.ends.z, at);
    stages::visit(stage, items.first, items.end, plan::LIST_LANES);
}

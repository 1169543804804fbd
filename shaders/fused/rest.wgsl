// The fused schedule's kernel for sleeping and merging. It runs the stages of `rest/stages.wgsl` from `arguments.x` up
// to `arguments.y`.
import package::variant;
import package::common::team;
import package::common::bindings::arguments;
import package::rest::stages;
import package::state::progress;

@compute @workgroup_size(variant::TILE * variant::LANES)
fn rest(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) invocation: u32) {
    team::enter(tile.x, invocation);
    let running = progress::running();
    for (var number = arguments.x; number < arguments.y; number++) {
        let stage = stages::stage(number, running);
        stages::visit(stage, team::lane, stage.ends.z, variant::LANES);
        team::sync();
    }
}

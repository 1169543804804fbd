// The wide schedule's kernel for restitution, which resolves impacts as a series of reflections
// (`impacts/reflections.wgsl`). One workgroup takes a whole environment, since the host cannot know how many passes it
// needs.
import package::variant;
import package::colouring::colours;
import package::common::team;
import package::common::bindings::arguments;
import package::impacts::reflections;
import package::state::progress;

// Arguments: the substep.
@compute @workgroup_size(variant::LANES)
fn resolve_impacts(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) invocation: u32) {
    team::enter(workgroup.y, invocation);
    @if(restitution) {
        reflections::resolve(progress::running(), colours::OVERFLOW + 1u, arguments.x == 0u);
    }
}

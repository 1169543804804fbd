// The wide schedule's impacts. One workgroup takes an environment, since only it knows how many passes they need.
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

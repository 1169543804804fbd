// The job that gives end effectors their targets, or takes them away. Its items are effectors.
import package::variant;
import package::common::{arena, math};
import package::common::constants::NONE;
import package::jobs::job::{enter_item, job, Invocation};
import package::jobs::values;
import package::joints::commit;
import package::observe::readings;
import package::state::{effector_state, joint_state, motor_state};

@compute @workgroup_size(variant::WORKGROUP)
fn aim_effectors(at: Invocation) {
    let number = enter_item(at);
    if number == NONE || !values::is_sound() {
        return;
    }
    let own = effector_state::record(number);
    let quad = effector_state::quad(number);
    let has_target = job.operation != variant::RELEASE_EFFECTOR;
    if has_target != (arena::load(quad).w != 0.0) {
        for (var listed = 0u; listed < own.axis_count; listed++) {
            let axis = effector_state::driven(own, listed).axis;
            motor_state::steer(axis, motor_state::UNSTEERED, vec2f(), joint_state::position(joint_state::reading(axis)));
            commit::announce(axis / 8u);
        }
    }
    if job.operation == variant::SET_EFFECTOR_POSE {
        arena::store(quad, vec4f(values::vector(0u), 1.0));
        arena::store(quad + 1u, values::quaternion());
    } else if has_target {
        let now = readings::frame_on(own.body, own.position, own.rotation);
        arena::store(quad, vec4f(now.position + values::vector(0u), 1.0));
        arena::store(quad + 1u, normalize(math::compose(math::exponential(values::vector(3u)), now.rotation)));
    } else {
        arena::store(quad, vec4f());
    }
}

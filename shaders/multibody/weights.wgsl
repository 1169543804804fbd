// MuJoCo's inverse weights (`invweight0`): the inverse effective mass of each body and axis, with every joint at
// position 0. They set how soft a constraint is. `jobs/weights.wgsl` derives them.
import package::variant;
import package::common::arena;
import package::common::bindings::params;
import package::state::body;

// The quad with the mean response of a body's centre of mass to a force, and of its spin to a torque.
fn body_quad(index: u32) -> u32 {
    return arena::start(variant::BODY_WEIGHTS) + index;
}

fn of_body(index: u32) -> vec2f {
    var own = arena::load_table(body_quad(index)).xy;
    // Kinds may differ between environments that share their parameters.
    if params.kinds_vary != 0u && body::load(index).kind != body::DYNAMIC {
        own = vec2f();
    }
    return own;
}

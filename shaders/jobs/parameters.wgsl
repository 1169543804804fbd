// Jobs that write parameters. The kernels of `derive` follow them.
import package::plan;
import package::bodies::loads;
import package::common::{arena, math, tables};
import package::common::constants::NONE;
import package::jobs::job::{enter_item, job, Invocation};
import package::jobs::values;
import package::joints::{commit, state};
import package::media::{forces, water};
import package::multibody::softness;
import package::particles::systems;
import package::rest::rules;
import package::solver::added_mass;

fn write_word(first_row: u32, index: u32, value: u32) {
    let row = first_row + index / 4u;
    arena::store_table_bits(row, select(arena::load_table_bits(row), vec4u(value), vec4u(index % 4u) == vec4u(0u, 1u, 2u, 3u)));
}

// Returns whether the tensor is symmetric and positive definite.
fn write_inertia(index: u32) -> bool {
    let given = mat3x3f(values::vector(0u), values::vector(3u), values::vector(6u));
    let moments = vec3f(given[0].x, given[1].y, given[2].z);
    let upper = vec3f(given[1].x, given[2].x, given[2].y);
    let lower = vec3f(given[0].y, given[0].z, given[1].z);
    let products = 0.5 * (upper + lower);
    if math::max3(abs(upper - lower)) > 1e-5 * math::max3(moments) || !math::is_positive_definite(math::symmetric(moments, products)) {
        return false;
    }
    let row = tables::body_row(index);
    arena::store_table(row + 1u, vec4f(moments, tables::body(index).gravity_scale));
    arena::store_table(row + 2u, vec4f(products, 0.0));
    return true;
}

// Only its last number, the gravity scale, may be negative.
fn is_bad_material() -> bool {
    return plan::PARTICLES && job.operation == plan::WRITE_SYSTEM && job.width == 9u
        && math::min3(min(min(values::vector(0u), values::vector(3u)), values::vector(5u))) < 0.0;
}

// Its two numbers must both be positive, or neither.
fn is_bad_solref() -> bool {
    let is_soft = job.operation == plan::WRITE_SOFT_COLLIDER || job.operation == plan::WRITE_SOFT_JOINT
        || job.operation == plan::WRITE_SOFT_AXIS || job.operation == plan::WRITE_SOFT_PAIR;
    return plan::MUJOCO && is_soft && job.width == 2u && (values::number(0u) > 0.0) != (values::number(1u) > 0.0);
}

// `job.argument` is the first word to write in the item's rows, and `job.flags` what a body has thereby been given,
// or the word of a particle system's switch that is thereby turned on.
@compute @workgroup_size(plan::WORKGROUP)
fn write_parameters(at: Invocation) {
    let index = enter_item(at);
    let is_of_axis = job.operation == plan::WRITE_AXIS || job.operation == plan::WRITE_LIMITS || job.operation == plan::WRITE_SOFT_AXIS;
    if index != NONE && (is_of_axis || job.operation == plan::WRITE_SOFT_JOINT) {
        commit::announce(select(index, index / 8u, is_of_axis));
    }
    if index == NONE || !arena::owns_tables() || !values::is_sound() {
        return;
    }
    if job.operation == plan::FORGET_MASS {
        write_word(tables::body_row(index) + 5u, 1u, tables::body(index).given & ~(tables::GIVEN_MASS | tables::GIVEN_CENTER | tables::GIVEN_INERTIA));
        return;
    }
    var row = select(tables::body_row(index), tables::collider_row(index), job.operation == plan::WRITE_COLLIDER);
    row = select(row, arena::start(plan::SETTINGS), job.operation == plan::WRITE_SETTING);
    row = select(row, state::table_row(index, 0u), job.operation == plan::WRITE_JOINT);
    row = select(row, state::axis_table_row(index, 0u), job.operation == plan::WRITE_AXIS || job.operation == plan::WRITE_LIMITS);
    row = select(row, rules::table_row(index), plan::RESTING && job.operation == plan::WRITE_RULES);
    row = select(row, added_mass::table_row(index), plan::ADDED_MASS && job.operation == plan::WRITE_ADDED_MASS);
    row = select(row, loads::start_row(index), plan::START_FORCES && job.operation == plan::WRITE_START_FORCE);
    row = select(row, forces::roles_row(index), plan::MEDIA && job.operation == plan::WRITE_ROLES);
    row = select(row, water::table_row(0u), plan::MEDIA && job.operation == plan::WRITE_MEDIA);
    if plan::MUJOCO {
        row = select(row, softness::collider_row(index), job.operation == plan::WRITE_SOFT_COLLIDER);
        row = select(row, softness::joint_row(index), job.operation == plan::WRITE_SOFT_JOINT);
        row = select(row, softness::pair_row(index), job.operation == plan::WRITE_SOFT_PAIR);
        row = select(row, softness::axis_row(index), job.operation == plan::WRITE_SOFT_AXIS);
    }
    if plan::PARTICLES {
        row = select(row, systems::table_row(index), job.operation == plan::WRITE_SYSTEM);
        row = select(row, arena::start(plan::SET_TABLE) + index, job.operation == plan::WRITE_SET);
    }
    if (job.operation == plan::WRITE_LIMITS && values::number(0u) > values::number(1u)) || is_bad_material() || is_bad_solref() {
        values::refuse();
    } else if job.operation != plan::WRITE_INERTIA {
        for (var word = 0u; word < job.width; word++) {
            write_word(row, job.argument + word, select(values::bits(word), bitcast<u32>(values::number(word)), job.whole != 0u));
        }
        // A rectangle collides as a prism that is as deep as its diagonal is long.
        if plan::PLANAR && job.operation == plan::WRITE_COLLIDER && job.argument == 0u && job.width == 3u {
            write_word(row, 2u, bitcast<u32>(length(values::vector(0u).xy)));
        }
    } else if !write_inertia(index) {
        values::refuse();
        return;
    }
    if plan::PARTICLES && job.operation == plan::WRITE_SYSTEM && job.flags != 0u {
        write_word(row, job.flags, bitcast<u32>(1.0f));
    } else if job.flags != 0u {
        write_word(row + 5u, 1u, tables::body(index).given | job.flags);
    }
}

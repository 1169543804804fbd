// The job that checks values and writes them to the parameter tables. The kernels of `derive.wgsl` follow it.
import package::variant;
import package::common::{arena, math, tables};
import package::common::constants::NONE;
import package::jobs::job::{enter_item, job, Invocation};
import package::jobs::values;
import package::joints::commit;

fn write_word(first_quad: u32, index: u32, value: u32) {
    let quad = first_quad + index / 4u;
    arena::store_table_bits(quad, select(arena::load_table_bits(quad), vec4u(value), vec4u(index % 4u) == vec4u(0u, 1u, 2u, 3u)));
}

// Writes a body's inertia tensor if it is symmetric and positive definite, and returns whether it was.
fn write_inertia(index: u32) -> bool {
    let given = mat3x3f(values::vector(0u), values::vector(3u), values::vector(6u));
    let upper = vec3f(given[1].x, given[2].x, given[2].y);
    let lower = vec3f(given[0].y, given[0].z, given[1].z);
    var own = tables::body(index);
    own.moments = vec3f(given[0].x, given[1].y, given[2].z);
    own.products = 0.5 * (upper + lower);
    if math::max3(abs(upper - lower)) > 1e-5 * math::max3(own.moments) || !math::is_positive_definite(math::symmetric(own.moments, own.products)) {
        return false;
    }
    tables::store_body_parameters(tables::body_quad(index), own);
    return true;
}

// Whether the value breaks a rule other than the range of each number, which `values::is_sound` checks.
fn is_invalid() -> bool {
    if variant::PARTICLES && job.meaning == MATERIAL {
        return math::min3(min(min(values::vector(0u), values::vector(3u)), values::vector(5u))) < 0.0;
    }
    if variant::MUJOCO && job.meaning == SOLREF {
        return (values::number(0u) > 0.0) != (values::number(1u) > 0.0);
    }
    return job.operation == variant::WRITE_LIMITS && values::number(0u) > values::number(1u);
}

// WGSL lets `log` be off by more than a small share is.
fn rate_of(share: f32) -> f32 {
    let series = share * (1.0 + share * (0.5 + share * (1.0 / 3.0 + share * 0.25)));
    return select(select(-log(max(1.0 - share, 1e-30)), 1e9, share >= 1.0), series, share < 0.03);
}

@compute @workgroup_size(variant::WORKGROUP)
fn write_parameters(at: Invocation) {
    let index = enter_item(at);
    let is_of_axis = job.axis_quads != 0u;
    let item = select(index, index / 8u, is_of_axis);
    if index != NONE && (is_of_axis || job.operation == variant::WRITE_SOFT_JOINT) {
        commit::announce(item);
    }
    if index == NONE || !arena::owns_tables() || !values::is_sound() {
        return;
    }
    let quad = arena::start(job.region) + item * job.item_quads + index % 8u * job.axis_quads;
    if job.operation == variant::FORGET_MASS {
        write_word(quad, tables::BODY_PARAMETERS_GIVEN, tables::body(index).given & ~(tables::GIVEN_MASS | tables::GIVEN_CENTER | tables::GIVEN_INERTIA));
        return;
    }
    if is_invalid() {
        values::refuse();
    } else if job.operation != variant::WRITE_INERTIA {
        for (var word = 0u; word < job.width; word++) {
            write_word(quad, job.first_word + word, select(values::bits(word), bitcast<u32>(values::number(word)), job.whole != 0u));
        }
        if job.meaning == FRACTION {
            write_word(quad, job.first_word, bitcast<u32>(rate_of(values::number(0u))));
        }
        if variant::PLANAR && job.meaning == HALF_EXTENTS {
            write_word(quad, job.first_word + 2u, bitcast<u32>(length(values::vector(0u).xy)));
        }
    } else if !write_inertia(index) {
        values::refuse();
        return;
    }
    if job.switch_word != 0u {
        write_word(quad, job.switch_word, bitcast<u32>(1.0f));
    }
    if job.given != 0u {
        write_word(quad, tables::BODY_PARAMETERS_GIVEN, tables::body(index).given | job.given);
    }
}

// The water and the air of an environment, and Airy's linear waves on deep water.
import package::plan;
import package::common::{arena, math, settings};

// Rows of the table. The current and the water's density; the level, and the waves' amplitude and length; their
// direction; the wind and the air's density; the air's viscosity.
const WATER = 0u;
const SURFACE = 1u;
const DIRECTION = 2u;
const AIR = 3u;
const VISCOSITY = 4u;

// The water around a shape, as if the waves' pressure changed evenly across it.
struct Around {
    // Of the surface.
    normal: vec3f,
    depth: f32,
    // The force on a unit of mass that is displaced.
    lift: vec3f,
    flow: vec3f,
}

fn table_row(field: u32) -> u32 {
    return arena::start(plan::MEDIA_TABLE) + field;
}

fn parameter(field: u32) -> vec4f {
    return arena::load_table(table_row(field));
}

fn current() -> vec3f {
    if !plan::WATER {
        return vec3f();
    }
    return parameter(WATER).xyz;
}

fn unit_or(v: vec3f, otherwise: vec3f) -> vec3f {
    return select(otherwise, v * inverseSqrt(max(dot(v, v), 1e-30)), dot(v, v) > 1e-30);
}

fn up() -> vec3f {
    return unit_or(-settings::gravity, vec3f(0.0, 1.0, 0.0));
}

fn has_waves() -> bool {
    return parameter(SURFACE).y != 0.0;
}

// Whether a crest could touch a ball.
fn may_reach(center: vec3f, radius: f32) -> bool {
    return dot(center, up()) - radius < parameter(SURFACE).x + parameter(SURFACE).y;
}

fn wave_number() -> f32 {
    return math::TAU / parameter(SURFACE).z;
}

fn frequency() -> f32 {
    return sqrt(length(settings::gravity) * wave_number());
}

// The phase at the origin stays within a turn, so that waves are as smooth after a day.
fn advance_waves() {
    let at = arena::start(plan::WAVE_PHASE);
    arena::store(at, vec4f(wrapped(arena::load(at).x + frequency() * settings::time_step)));
}

fn wrapped(angle: f32) -> f32 {
    return angle - math::TAU * round(angle / math::TAU);
}

// The cosine and the sine.
fn circle(angle: f32) -> vec2f {
    return math::exact_exponential(vec3f(2.0 * wrapped(angle), 0.0, 0.0)).wx;
}

// What is left of a wave's height and of its slope, in the mean over `angle` of its phase either way.
fn averaged(angle: f32) -> vec2f {
    let turn = circle(angle);
    let square = angle * angle;
    let exact = vec2f(turn.y, 3.0 * (turn.y - angle * turn.x) / max(square, 0.04)) / max(angle, 0.2);
    return select(exact, 1.0 - square * vec2f(1.0 / 6.0, 0.1), angle < 0.2);
}

// For a box with these half extents, and a radius around it.
fn around(center: vec3f, axes: mat3x3f, half: vec3f, radius: f32) -> Around {
    let upward = up();
    let surface = parameter(SURFACE);
    var result = Around(upward, surface.x - dot(center, upward), -settings::gravity, current());
    if !has_waves() {
        return result;
    }
    let given = parameter(DIRECTION).xyz;
    let onward = unit_or(given - upward * dot(given, upward), vec3f());
    let k = wave_number();
    let elapsed = f32(settings::substep_number) * settings::substep;
    let phase = circle(k * dot(center, onward) - arena::load(arena::start(plan::WAVE_PHASE)).x - frequency() * elapsed);
    let heights = surface.y * exp(-k * clamp(result.depth, 0.0, 80.0 / k)) * averaged(k * (dot(abs(onward * axes), half) + radius));
    // The square is Bernoulli's term, without which a neutral body would sink. Steeper waves would break.
    let rising = upward * max(1.0 + k * heights.x * (k * heights.x - phase.x), 0.1) + onward * (k * heights.y * phase.y);
    result.normal = normalize(rising);
    result.depth = (result.depth + heights.x * phase.x) / length(rising);
    result.lift = rising * length(settings::gravity);
    result.flow += (onward * phase.x + upward * phase.y) * (heights.x * frequency());
    return result;
}

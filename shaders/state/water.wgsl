// The water and the air of an environment, and Airy's linear waves on deep water.
import package::variant;
import package::common::{arena, math, settings};

// The water around a shape, as if the waves' pressure changed evenly across it.
struct Around {
    // The normal of the water's surface, and the depth of the shape's centre below it.
    normal: vec3f,
    depth: f32,
    // The buoyant force for each unit of displaced mass.
    upthrust: vec3f,
    flow: vec3f,
}

fn parameters() -> MediaParameters {
    return load_media_parameters(arena::start(variant::MEDIA_TABLE));
}

fn current() -> vec3f {
    if !variant::WATER {
        return vec3f();
    }
    return parameters().current;
}

fn unit_or(v: vec3f, otherwise: vec3f) -> vec3f {
    return select(otherwise, v * inverseSqrt(max(dot(v, v), 1e-30)), dot(v, v) > 1e-30);
}

fn up() -> vec3f {
    return unit_or(-settings::gravity, vec3f(0.0, 1.0, 0.0));
}

fn has_waves() -> bool {
    return parameters().wave_amplitude != 0.0;
}

// Whether a crest could touch a ball.
fn may_reach(center: vec3f, radius: f32) -> bool {
    return dot(center, up()) - radius < parameters().water_level + parameters().wave_amplitude;
}

fn wave_number() -> f32 {
    return math::TAU / parameters().wavelength;
}

// The way that the waves travel.
fn onward() -> vec3f {
    let given = parameters().wave_direction;
    return unit_or(given - up() * dot(given, up()), vec3f());
}

fn phase() -> f32 {
    return arena::load(arena::start(variant::WAVE_PHASE)).x;
}

fn frequency() -> f32 {
    return sqrt(length(settings::gravity) * wave_number());
}

// The phase at the origin stays within a turn, so that waves are as smooth after a day.
fn advance_waves() {
    arena::store(arena::start(variant::WAVE_PHASE), vec4f(wrapped(phase() + frequency() * settings::time_step)));
}

fn wrapped(angle: f32) -> f32 {
    return angle - math::TAU * round(angle / math::TAU);
}

// The cosine and the sine.
fn circle(angle: f32) -> vec2f {
    return math::exact_exponential(vec3f(2.0 * wrapped(angle), 0.0, 0.0)).wx;
}

// The shares of a wave's height and slope that remain in the mean over a phase of `angle` either way.
fn averaged(angle: f32) -> vec2f {
    let turn = circle(angle);
    let square = angle * angle;
    let exact = vec2f(turn.y, 3.0 * (turn.y - angle * turn.x) / max(square, 0.04)) / max(angle, 0.2);
    return select(exact, 1.0 - square * vec2f(1.0 / 6.0, 0.1), angle < 0.2);
}

// The water around a box with these half extents, rounded by `radius`.
fn around(center: vec3f, axes: mat3x3f, half: vec3f, radius: f32) -> Around {
    let upward = up();
    let own = parameters();
    var result = Around(upward, own.water_level - dot(center, upward), -settings::gravity, current());
    if !has_waves() {
        return result;
    }
    let way = onward();
    let k = wave_number();
    let elapsed = f32(settings::substep_number) * settings::substep;
    let wave = circle(k * dot(center, way) - phase() - frequency() * elapsed);
    let heights = own.wave_amplitude * exp(-k * clamp(result.depth, 0.0, 80.0 / k)) * averaged(k * (dot(abs(way * axes), half) + radius));
    // The square is Bernoulli's term, without which a neutral body would sink. Steeper waves would break.
    let rising = upward * max(1.0 + k * heights.x * (k * heights.x - wave.x), 0.1) + way * (k * heights.y * wave.y);
    result.normal = normalize(rising);
    result.depth = (result.depth + heights.x * wave.x) / length(rising);
    result.upthrust = rising * length(settings::gravity);
    result.flow += (way * wave.x + upward * wave.y) * (heights.x * frequency());
    return result;
}

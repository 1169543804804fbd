// 32.32 fixed point as a low and a high word, for sums that must not depend on their order.

// Magnitudes are converted and then negated, so that small negative values keep their precision.
fn negated(value: vec2u) -> vec2u {
    return vec2u(0u - value.x, ~value.y + u32(value.x == 0u));
}

fn from_float(value: f32) -> vec2u {
    let size = min(abs(value), 1e9);
    let magnitude = vec2u(u32(fract(size) * 4294967296.0), u32(size));
    return select(magnitude, negated(magnitude), value < 0.0);
}

fn to_float(value: vec2u) -> f32 {
    let negative = bitcast<i32>(value.y) < 0;
    let magnitude = select(value, negated(value), negative);
    return select(1.0, -1.0, negative) * (f32(magnitude.y) + f32(magnitude.x) / 4294967296.0);
}

// What to add to a sum's high word, once the term's low word has been added to `old_low`.
fn with_carry(term: vec2u, old_low: u32) -> u32 {
    return term.y + u32(old_low + term.x < old_low);
}

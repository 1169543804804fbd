// Random numbers from a key and a counter, with no state: Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw,
// "Parallel random numbers: as easy as 1, 2, 3", 2011).
import package::common::math;

fn round_of(x: vec2u, shift: u32) -> vec2u {
    let sum = x.x + x.y;
    return vec2u(sum, ((x.y << shift) | (x.y >> (32u - shift))) ^ sum);
}

fn threefry(key: vec2u, counter: vec2u) -> vec2u {
    var keys = vec3u(key, 0x1bd11bdau ^ key.x ^ key.y);
    var x = counter + key;
    for (var block = 1u; block <= 5u; block++) {
        let shifts = select(vec4u(17u, 29u, 16u, 24u), vec4u(13u, 15u, 26u, 6u), block % 2u == 1u);
        keys = keys.yzx;
        x = round_of(round_of(round_of(round_of(x, shifts.x), shifts.y), shifts.z), shifts.w) + keys.xy + vec2u(0u, block);
    }
    return x;
}

// Uniform between -1 and 1, at the middles of 2^23 equal parts.
fn symmetric(bits: vec2u) -> vec2f {
    return (vec2f(bits >> vec2u(9u)) + 0.5) / 4194304.0 - 1.0;
}

// A uniform number within `reach` of 0, plus a normal one. `time` must be below 2^31.
fn noise(key: vec2u, number: u32, time: u32, reach: f32, deviation: f32) -> f32 {
    var sum = 0.0;
    if reach != 0.0 {
        sum += reach * symmetric(threefry(key, vec2u(number, 2u * time))).x;
    }
    if deviation != 0.0 {
        // Box and Muller's transform. The logarithm of nearly 1 may come out positive.
        let drawn = symmetric(threefry(key, vec2u(number, 2u * time + 1u)));
        sum += deviation * sqrt(max(-2.0 * log(0.5 + 0.5 * drawn.x), 0.0)) * cos(0.5 * math::TAU * drawn.y);
    }
    return sum;
}

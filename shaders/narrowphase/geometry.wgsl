// The types and helpers that the collision functions share. Those functions are pure, and work near B's origin to keep
// their precision. A *gap* is a separation, which is negative in an overlap.
import package::common::constants::FAR;
import package::common::settings;

struct Tolerances {
    // The speculative distance: points that are further apart are dropped.
    reach: f32,
    // Lengths that differ by less are a tie.
    tie: f32,
}

// Up to four points on B's surface. An unused one has the gap FAR.
struct Manifold {
    // From A to B.
    normal: vec3f,
    // The separation of the whole shapes along the normal. It is set even if there are no points.
    distance: f32,
    points: mat4x3f,
    gaps: vec4f,
    // Feature ids: four bits for each point, and above them the pair of features that these are relative to.
    ids: u32,
}

// How A moves relative to B, and what is known of them from the last step.
struct Approach {
    velocity: vec3f,
    // The relative acceleration.
    pull: vec3f,
    // The sideways travel that is worth advancing A for.
    swerve: f32,
    // The axis from which GJK starts.
    guess: vec3f,
    // If the search from `guess` ends deeper than this, EPA looks for a shorter way out.
    trusted_depth: f32,
    // A is a triangle that acts as its plane: it stands for a flat region, or B's centre is under it in a height field.
    is_plane: bool,
    // A is a triangle that moves by less than B's thickness in the step.
    is_slow: bool,
}

struct Swept {
    // The normal and the gaps are those at `time`, with A advanced.
    manifold: Manifold,
    // A lower bound on the present distance.
    distance: f32,
    // How far A was advanced, in seconds from now.
    time: f32,
    // The axis along which `distance` is measured.
    axis: vec3f,
}

// One step of conservative advancement. The normal between shapes that are still apart is not the one that they will
// meet with: taking it would skew a glancing blow, and deflect a near miss. So A is advanced along the relative
// velocity, each time by no more than closes the gap. Returns the time to advance by, or 0.
fn worthwhile_wait(approach: Approach, normal: vec3f, gap: f32, time: f32, tie: f32) -> f32 {
    let closing = dot(approach.velocity, normal);
    let wait = gap / max(closing, 1e-12);
    let sideways = length(approach.velocity - normal * closing) * wait;
    return select(0.0, wait, gap > tie && time + wait < settings::time_step && sideways > approach.swerve);
}

const IDS_IN_ORDER = 0x3210u;
// A flag among the ids, in the rigid model: the points leave out a part of the overlap.
const REDUCED = 0x80000000u;

fn single_point(normal: vec3f, point: vec3f, gap: f32) -> Manifold {
    return Manifold(normal, gap, mat4x3f(point, point, point, point), vec4f(gap, FAR, FAR, FAR), IDS_IN_ORDER);
}

// Where two segments come closest, as a distance along each from its centre. Directions have unit length.
fn closest_on_segments(a_to_b: vec3f, along_a: vec3f, half_a: f32, along_b: vec3f, half_b: f32) -> vec2f {
    let cosine = dot(along_a, along_b);
    let square = cross(along_a, along_b);
    let sine2 = dot(square, square);
    let on_lines = select(0.0, dot(cross(a_to_b, along_b), square) / max(sine2, 1e-12), sine2 > 1e-12);
    let on_b = clamp(cosine * clamp(on_lines, -half_a, half_a) - dot(a_to_b, along_b), -half_b, half_b);
    return vec2f(clamp(cosine * on_b + dot(a_to_b, along_a), -half_a, half_a), on_b);
}
